"""Keys of fixed width for weights, where Bayes' rule has only a few different updates.

An update multiplies the odds between hypotheses. A few updates are the axes, and each of the others
is a product of their powers. So a posterior is the prior and a number of steps along each axis, and
those numbers are packed into one integer, its point.
"""

from collections.abc import Iterable
from math import gcd, lcm, prod
from typing import TypeAlias

import numpy as np
from flint import fmpz_mat

from uiai.evaluator.arrays import Array
from uiai.evaluator.states import Vector
from uiai.numbers.coprime import as_powers

Axis: TypeAlias = tuple[Vector, int]
"""An update, and the number of steps that apply it once, which may be negative."""

_MOST_LONG_INTEGERS = 5000
_MOST_WORK = 100_000_000
_WORD = 2**62


class Lattice:
    """For one set of hypotheses. Sums of up to `depth` shifts are equal just if the odds are."""

    def __init__(self, updates: list[Vector], exponents: list[Vector], depth: int) -> None:
        """`exponents` has a row for each factor of any odds, with its power in each update."""
        self.axes: list[Axis] = []
        self.shifts = dict.fromkeys(updates, 0)
        """What each update adds to a point."""
        self._words: list[list[int]] = [[]]
        """The radix of each axis, in groups that fit a machine word, as long integers are slow."""
        self.size = 1
        """How many points there are."""
        echelon, _, rank = fmpz_mat(exponents).rref() if exponents else (fmpz_mat(0, 0), 1, 0)
        for line in echelon.tolist()[:rank]:
            place, divisor = next(k for k, entry in enumerate(line) if entry), gcd(*line)
            steps = [int(entry) // divisor for entry in line]
            self.axes.append((updates[place], steps[place]))
            for update, step in zip(updates, steps):
                self.shifts[update] += self.size * step
            radix = 2 * depth * max(map(abs, steps)) + 1
            if prod(self._words[-1]) * radix >= _WORD:
                self._words.append([])
            self._words[-1].append(radix)
            self.size *= radix

    def steps(self, points: Array) -> list[Array]:
        """By axis, the steps that lead to each of these points."""
        steps, rest = [], points + self.size // 2
        for radixes in self._words:
            word, rest = rest, rest // prod(radixes)
            word = (word - rest * prod(radixes)).astype(
                np.int64 if prod(radixes) < _WORD else object
            )
            for radix in radixes:
                higher = word // radix
                steps.append(word - higher * radix - radix // 2)
                word = higher
        return steps

    def carried(self, points: Array, shifts: list[int]) -> Array:
        """The points on another lattice, on which the updates of our axes have these shifts."""
        unit = lcm(*[root for _, root in self.axes])
        total = np.zeros(len(points), object)
        for steps, shift, (_, root) in zip(self.steps(points), shifts, self.axes):
            total += steps.astype(object) * (shift * unit // root)
        return total // unit  # a whole number, as each point is a sum of whole updates


def lattice(updates: list[Vector], depth: int) -> Lattice | None:
    """None if the updates are too many or too long, so that nothing would be gained."""
    integers = {n for update in updates for n in update}
    if len(integers) > _MOST_LONG_INTEGERS and max(integers) >= 2**48:
        return None
    powers = as_powers(integers)
    factors = len(set().union(*powers.values()))
    if len(updates) * factors * min(len(updates), factors) > _MOST_WORK:
        return None
    rows: dict[Vector, None] = {}
    first, *others = [[powers[n] for n in each] for each in zip(*updates)] or [[]]
    for other in others:
        for factor in set().union(*first, *other):
            rows[tuple([a[factor] - b[factor] for a, b in zip(other, first)])] = None
    return Lattice(updates, list(rows), depth)


def in_lowest_terms(likelihoods: Iterable[int]) -> Vector:
    divisor = gcd(*(listed := list(likelihoods))) or 1
    return tuple([n // divisor for n in listed])
