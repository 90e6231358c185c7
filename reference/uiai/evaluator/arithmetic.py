"""The kinds of number that the evaluator runs on. Certified doubles are the third, in `doubles`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from uiai.evaluator.arrays import Array, objects, padded
from uiai.evaluator.work import FEWER_DIGITS, SMALLER, WITHOUT_EXACT
from uiai.numbers.precision import START_BITS
from uiai.numbers.rational import pairwise_sum
from uiai.numbers.real import Real, ln, sqrt

Numbers: TypeAlias = Any
"""An array of certified numbers, with + − × ÷, `abs`, indexing and `sum`."""
Ratios: TypeAlias = tuple[Array, Array]
"""Exact numerators, and denominators that broadcast against them."""

_each: Any = partial(np.frompyfunc, nin=1, nout=1)
_ARB = _each(arb)


def stacked(laws: Iterable[tuple[Sequence[int], int]]) -> Ratios:
    """Laws side by side, each given as numerators and their denominator."""
    counts, units = zip(*laws)
    return padded(counts, 0), objects(units)


class Arithmetic:
    """Chance flows as plain arrays, which `plain` and `certified` convert from and to Numbers."""

    dtype: type = object
    price: float = 1
    """Of a multiplication and an addition, in moves."""
    size: int = 0
    """The bytes of a number, beside its place in an array."""
    accuracy: float = inf
    """In bits, what a total is good for at best."""
    bits, advice = START_BITS, SMALLER
    zero: Any = arb(0)
    ratio: Callable[[int, int], Any]
    """One chance as it flows, with one rounding at most."""
    ratios: Callable[[Array, Any], Numbers]
    of_reals: Callable[[list[Real]], Numbers]
    log: Callable[[Numbers], Numbers]
    sqrt: Callable[[Numbers], Numbers]
    where: Callable[[Array, Numbers, Numbers], Numbers] = staticmethod(np.where)
    total: Callable[[Numbers, Numbers], Any]
    """Σ mass · value, as a ball or a Real."""

    def rationals(self, values: Sequence[Fraction | int]) -> Numbers:
        return self.ratios(*objects([value.as_integer_ratio() for value in values]).T)

    def capped(self, logs: Numbers) -> Numbers:
        """Logarithms of positive chances, with some finite enclosure where one was lost."""
        return logs

    def plain(self, chances: Numbers) -> tuple[Array, float]:
        """The chances as they flow, and their relative error."""
        return chances, 0

    def certified(self, mass: Array, roundings: float, underflows: float) -> Numbers:
        return mass

    def gathered(self, targets: Array, moved: Array) -> tuple[Array, Array]:
        """The different targets in order, and the sum of what moved to each."""
        order = targets.argsort(kind="stable")
        ordered = targets.take(order)
        starts = np.concatenate([[0], (ordered[1:] != ordered[:-1]).nonzero()[0] + 1])
        return ordered.take(starts).astype(np.intp), np.add.reduceat(moved.take(order), starts)


@dataclass(unsafe_hash=True)
class Balls(Arithmetic):
    """Arb's enclosures. The caller sets the working precision to `bits`."""

    bits: int
    advice, log, sqrt = FEWER_DIGITS, _each(arb.log), _each(arb.sqrt)

    def __post_init__(self) -> None:
        self.price = max(1, (self.bits / 500) ** 1.5)
        self.size = 80 if self.bits <= 128 else 80 + self.bits // 8
        self.accuracy = self.bits - 16

    def ratio(self, numerator: int, denominator: int) -> arb:
        return arb(numerator) / denominator

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        return numerators / _ARB(denominators)

    def of_reals(self, values: list[Real]) -> Numbers:
        return np.fromiter([value.ball(self.bits) for value in values], object)

    def total(self, mass: Numbers, values: Numbers) -> Any:
        return arb((mass * values).sum())


class Exact(Arithmetic):
    """Rationals, and Reals once a function is applied."""

    size, advice, zero = 60, WITHOUT_EXACT, Real(0)
    ratio, ratios = fmpq, _each(fmpq, nin=2)
    log, sqrt = _each(lambda x: ln(Real(x))), _each(lambda x: sqrt(Real(x)))

    def __reduce__(self) -> str:
        return "EXACT"

    def of_reals(self, values: list[Real]) -> Numbers:
        return np.fromiter(values, object)

    def total(self, mass: Numbers, values: Numbers) -> Real:
        if all(isinstance(value, fmpq) for value in values) and len(mass):
            return Real(pairwise_sum((mass * values).tolist()))
        return Real.sum(Real(m) * Real(v) for m, v in np.broadcast(mass, values))


EXACT = Exact()
