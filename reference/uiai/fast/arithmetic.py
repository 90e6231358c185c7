"""The two kinds of number that the simulator runs on. Both hold a chance as its logarithm."""

from fractions import Fraction
from math import inf
from math import log as log_of_integer
from typing import Any

import numpy as np

from uiai.fast.arrays import LOWEST, Array, log, log_sum

PRIME = 2_017_233_961
"""Any prime will do whose square fits in 63 bits, and that nobody would choose as a chance."""


def ln(chance: Fraction | int) -> float:
    """Also for a number outside the range of a float."""
    top, bottom = chance.numerator, chance.denominator
    if top and abs(top.bit_length() - bottom.bit_length()) < 1000:
        return log_of_integer(top / bottom)
    return log_of_integer(top) - log_of_integer(bottom) if top else -inf


class Logs:
    """Chances as their logarithms, in doubles."""

    def number(self, chance: Fraction | int) -> Any:
        return ln(chance)

    def array(self, chances: Any) -> Array:
        """From nested lists of rationals."""
        exact = np.array(chances, dtype=object)
        return np.array(list(map(self.number, exact.flat))).reshape(exact.shape)

    def counts(self, priors: list[Fraction], seen: Array) -> Array:
        """α + n, for a prior count α to each row of integers."""
        return log(np.array(priors, dtype=float)[:, None] + seen)

    def evenly(self, chosen: Array) -> Array:
        """Equal chances for the entries that are true, along the first axis."""
        counts = chosen.sum(axis=0)
        shares = self.array([Fraction(1, count + 1) for count in range(counts.max())])
        return np.asarray(np.where(chosen, shares[counts - 1], self.number(0)))

    def times(self, x: Array, y: Any) -> Array:
        product: Array = x + y
        return product

    def scaled(self, x: Array, chance: Fraction) -> Array:
        return x if chance == 1 else self.times(x, self.number(chance))

    def over(self, x: Array, y: Array) -> Array:
        """0/0 is 0."""
        quotient: Array = x - np.maximum(y, LOWEST)
        return quotient

    def sum(self, x: Array, axis: int) -> Array:
        return log_sum(x, axis)


class TaggedLogs(Logs):
    """Each logarithm has a tag: the exact chance modulo a prime, kept as the imaginary part.

    Rounding hides whether two close chances are equal, and their tags tell.
    """

    def number(self, chance: Fraction | int) -> complex:
        return complex(ln(chance), _tag(chance))

    def counts(self, priors: list[Fraction], seen: Array) -> Array:
        tags = np.array(list(map(_tag, priors)))[:, None] + seen
        return _tagged(super().counts(priors, seen), tags)

    def times(self, x: Array, y: Any) -> Array:
        return _tagged(x.real + y.real, tags(x) * tags(y))

    def over(self, x: Array, y: Array) -> Array:
        inverse, square = np.ones(y.shape, dtype=np.int64), tags(y)
        for bit in f"{PRIME - 2:b}"[::-1]:  # by Fermat's little theorem
            inverse = _reduced(inverse * square) if bit == "1" else inverse
            square = _reduced(square * square)
        return _tagged(super().over(x.real, y.real), tags(x) * inverse)

    def sum(self, x: Array, axis: int) -> Array:
        return _tagged(log_sum(x.real, axis), tags(x).sum(axis))


def tags(numbers: Any) -> Array:
    return np.asarray(numbers.imag, dtype=np.int64)


def _tag(chance: Fraction | int) -> int:
    return chance.numerator * pow(chance.denominator, PRIME - 2, PRIME) % PRIME


def _reduced(integers: Array) -> Array:
    """NumPy divides by a constant several times faster than it takes a remainder."""
    return np.asarray(integers - integers // PRIME * PRIME)


def _tagged(logs: Array, integers: Array) -> Array:
    numbers = logs.astype(complex)
    numbers.imag = _reduced(integers)
    return numbers
