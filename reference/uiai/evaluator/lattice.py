"""Keys of fixed width for weight vectors, where Bayes' rule has only a few different updates.

Over a coprime base, the odds between hypotheses are a vector of exponents, and Bayes' rule adds to
it. A few of the exponents fix all the others, and those few are packed into one integer, a point.
"""

from collections import Counter
from itertools import compress
from math import gcd
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from uiai import limits
from uiai.evaluator.arrays import Array, filled
from uiai.evaluator.beliefs import Vector
from uiai.evaluator.coins import SIDES
from uiai.evaluator.contexts import Contexts, Table
from uiai.numbers.coprime import as_powers

_MOST_UPDATES = 5000
_MOST_WHILE_GROWING = 64  # where new contexts come up to the horizon, as with a learner
_MOST_LONG_INTEGERS = 5000
_MOST_ENTRIES = 1_000_000


class Update(NamedTuple):
    """Bayes' rule multiplies the weights of these hypotheses by these likelihoods."""

    alive: Vector
    likelihoods: Vector

    @property
    def left(self) -> Vector:
        return tuple(compress(self.alive, self.likelihoods))


class Lattice(NamedTuple):
    depth: int
    """Sums of up to so many shifts are equal just if the odds are."""
    updates: list[Update]
    numbers: dict[tuple[Table, int], Array]
    """For a table and a side, the number of the update by column and context."""
    shifts: dict[Vector, dict[int, int]]
    """For each set of hypotheses, what each update that leaves them all adds to their point."""


def lattice(contexts: Contexts) -> Lattice | None:
    """None if the updates are too many, so that nothing would be gained."""
    depth = 3 * int(min(contexts.instance.slots, limits.SLOTS)) + 3
    most = _MOST_UPDATES if contexts.is_closed else _MOST_WHILE_GROWING
    found: dict[Update, int] = {}
    numbers = {}
    for table in contexts.tables:
        for side in SIDES:
            if (grid := _numbered_updates(contexts, table, side, found, most)) is None:
                return None
            numbers[table, side] = grid
    updates = list(found)
    classes = {update.left for update in updates}
    if len(classes) * sum(len(update.alive) for update in updates) > _MOST_ENTRIES:
        return None
    integers = {n for update in updates for n in update.likelihoods if n}
    if len(integers) > _MOST_LONG_INTEGERS and max(integers) >= 2**48:
        return None
    powers = as_powers(integers)
    factors = len(set().union(*powers.values())) if powers else _MOST_ENTRIES
    if len(updates) * factors * min(len(updates), factors) > 100 * _MOST_ENTRIES or not powers:
        return None
    by_place = [dict(zip(*update, strict=True)) for update in updates]
    shifts = {}
    for alive in classes:
        leaving = [k for k, each in enumerate(by_place) if all(map(each.get, alive))]
        rows = [[powers[by_place[k][place]] for place in alive] for k in leaving]
        shifts[alive] = dict(zip(leaving, _packed(rows, depth), strict=True))
    return Lattice(depth, updates, numbers, shifts)


def _numbered_updates(
    contexts: Contexts, table: Table, side: int, found: dict[Update, int], most: int
) -> Array | None:
    numbers = filled((table.columns, len(contexts)), 0, np.int32)
    for width, sheet in table.sheets.items():
        evidence = sheet.evidence(side)
        for place, context in enumerate(table.members[width]):
            alive = tuple(contexts.hypotheses(np.array([context]))[:, 0].tolist())
            for column in (table.targets_in(sheet, side, context) >= 0).nonzero()[0]:
                likelihoods = [1] * width
                if contexts.is_evidence(side):
                    likelihoods = evidence[:, column, place].tolist()
                if not (divisor := gcd(*likelihoods)):  # one weight stays, for the mute stand-in
                    likelihoods[0] = divisor = 1
                update = Update(alive, tuple([n // divisor for n in likelihoods]))
                numbers[column, context] = found.setdefault(update, len(found))
            if len(found) > most:
                return None
    return numbers


def _packed(rows: list[list[Counter[int]]], depth: int) -> list[int]:
    """A row has each hypothesis's exponents. Those of the odds against the first are columns."""
    columns = {
        tuple(row[place][factor] - row[0][factor] for row in rows): None
        for place in range(1, len(rows[0]))
        for factor in set().union(*(row[place] for row in rows), *(row[0] for row in rows))
    }
    packed, unit = [0] * len(rows), 1
    if columns:
        listed = list(columns)
        echelon, _, rank = fmpz_mat(listed).transpose().rref()
        for line in echelon.tolist()[:rank]:
            column = next(column for column, entry in zip(listed, line, strict=True) if entry)
            packed = [key + unit * exponent for key, exponent in zip(packed, column, strict=True)]
            unit *= 2 * depth * max(map(abs, column)) + 1
    return packed
