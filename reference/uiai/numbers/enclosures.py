"""Arrays of doubles with a radius each, and arithmetic that keeps the true values inside."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from flint import arb

from uiai.numbers import doubles
from uiai.numbers.doubles import ROUNDING, Doubles

TINY = 2.0**-500
"""Stands for whatever an operation loses to underflow, and is far more than that."""
UP = 1 + 2.0**-20
"""Covers the rounding of a radius itself, and second-order terms, for up to 2³⁰ operations."""


@dataclass(slots=True)
class Enclosures:
    """An array of midpoints and one of radii. A radius of ∞ or NaN says nothing."""

    mid: Doubles
    rad: Doubles

    def __getitem__(self, index: Any) -> Enclosures:
        return Enclosures(self.mid[index], self.rad[index])

    def __abs__(self) -> Enclosures:
        return Enclosures(abs(self.mid), self.rad)

    def __add__(self, other: Enclosures) -> Enclosures:
        return rounded(self.mid + other.mid, self.rad + other.rad)

    def __sub__(self, other: Enclosures) -> Enclosures:
        return rounded(self.mid - other.mid, self.rad + other.rad)

    def __mul__(self, other: Enclosures) -> Enclosures:
        spread = abs(self.mid) * other.rad + self.rad * (abs(other.mid) + other.rad)
        return rounded(self.mid * other.mid, spread)

    def __truediv__(self, other: Enclosures) -> Enclosures:
        mid = self.mid / other.mid
        return rounded(
            mid, (self.rad + (abs(mid) + TINY) * other.rad + TINY**2) / abs(other).least()
        )

    def least(self) -> Doubles:
        """The lower end up to one rounding, if it is positive, and otherwise 0."""
        least: Doubles = np.maximum(self.mid - self.rad, 0)
        return least

    def sum(self, axis: int) -> Enclosures:
        spread = self.rad + self.mid.shape[axis] * ROUNDING * abs(self.mid)
        return rounded(self.mid.sum(axis), spread.sum(axis))

    def log(self) -> Enclosures:
        return rounded(doubles.log(self.mid), self.rad / self.least(), doubles.LOG_ERROR)

    def sqrt(self) -> Enclosures:
        """Of numbers that are known not to be negative."""
        mid = np.sqrt(abs(self.mid))
        return rounded(mid, np.fmin(self.rad / mid, np.sqrt(self.rad)))

    def excess(self) -> Enclosures:
        """x − ln(1 + x), for x above −1/2. Its slope x/(1 + x) keeps the radius in proportion."""
        log = doubles.log1p(self.mid)
        least = self.mid - self.rad
        slope = np.where(least > -0.6, (abs(self.mid) + self.rad) / (1 + least), inf)
        return rounded(self.mid - log, slope * self.rad + doubles.LOG1P_ERROR * abs(log))

    def balls(self) -> Any:
        return np.fromiter(map(arb, self.mid.tolist(), self.rad.tolist()), object)

    def replaced(self, where: Any, other: Enclosures) -> Enclosures:
        return Enclosures(
            np.where(where, other.mid, self.mid), np.where(where, other.rad, self.rad)
        )


def rounded(mid: Doubles, spread: Doubles, error: float = ROUNDING) -> Enclosures:
    """`mid` came from the midpoints with this relative error, and `spread` from the radii."""
    return Enclosures(mid, (spread + error * abs(mid)) * UP + TINY)
