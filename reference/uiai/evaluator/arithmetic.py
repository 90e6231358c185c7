"""The kinds of number that the evaluator runs on. Certified doubles are the third, in `doubles`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any, ClassVar, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq

from uiai.evaluator.arrays import Array, boxed, objects
from uiai.numbers.rational import pairwise_sum
from uiai.numbers.real import Real, ln, sqrt

Numbers: TypeAlias = Any
"""An array of certified numbers, with + − × ÷, `abs`, indexing and `sum`."""


class Arithmetic(ABC):
    """Chance flows as plain arrays, which `plain` and `certified` convert from and to Numbers."""

    dtype: ClassVar[type] = object
    price: float = 1
    """Of a multiplication and an addition, in moves."""
    size: int = 0
    """The bytes of a number, beside its place in an array."""
    accuracy: float = inf
    """In bits, what a total is good for at best."""

    @abstractmethod
    def ratios(self, numerators: Array, denominators: Any) -> Numbers: ...

    def rationals(self, values: Sequence[Fraction | int]) -> Numbers:
        return self.ratios(*objects([value.as_integer_ratio() for value in values]).T)

    @abstractmethod
    def of_reals(self, values: list[Real]) -> Numbers: ...

    @abstractmethod
    def log(self, values: Numbers) -> Numbers: ...

    @abstractmethod
    def sqrt(self, values: Numbers) -> Numbers: ...

    def where(self, condition: Array, these: Numbers, others: Numbers) -> Numbers:
        return np.where(condition, these, others)

    def capped(self, logs: Numbers) -> Numbers:
        """Logarithms of positive chances, with some finite enclosure where one was lost."""
        return logs

    @abstractmethod
    def total(self, mass: Numbers, values: Numbers) -> Any:
        """Σ mass · value, as a ball or a Real."""

    def add(self, totals: list[Any]) -> Any:
        return sum(totals, arb(0))

    def weights(self, vectors: Sequence[Sequence[int]]) -> Array:
        """By hypothesis and vector, in the form that `times` and `mean` take."""
        return objects(vectors).T

    def times(self, weights: Array, likelihoods: Array) -> Array:
        products: Array = weights * likelihoods
        return products

    def mean(self, weights: Array, depth: int, values: Numbers) -> Numbers:
        """The mean over the hypotheses, under weights that `depth` updates at most have made.

        The values are by hypothesis, column and belief, and their last axis may broadcast.
        """
        return (values * weights[:, None]).sum(axis=0) / weights.sum(axis=0)

    def plain(self, chances: Numbers) -> tuple[Array, float]:
        """The chances as they flow, and their relative error."""
        return chances, 0

    def certified(self, mass: Array, roundings: float, underflows: float) -> Numbers:
        return mass

    def may_be_one(self, total: Any, rounding: float) -> bool:
        """For a sum of plain chances, which doubles would have off by `rounding` at most."""
        return bool(arb(total).contains(1))

    def gathered(self, targets: Array, moved: Array) -> tuple[Array, Array]:
        """The different targets in order, and the sum of what moved to each."""
        order = targets.argsort(kind="stable")
        ordered = targets.take(order)
        starts = np.concatenate([[0], (ordered[1:] != ordered[:-1]).nonzero()[0] + 1])
        return ordered.take(starts).astype(np.intp), np.add.reduceat(moved.take(order), starts)


def _each(function: Any, *arrays: Any) -> Any:
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


@dataclass(unsafe_hash=True)
class Balls(Arithmetic):
    """Arb's enclosures. The caller sets the working precision to `bits`."""

    bits: int

    def __post_init__(self) -> None:
        self.price = max(1, (self.bits / 500) ** 1.5)
        self.size = 80 if self.bits <= 128 else 80 + self.bits // 8
        self.accuracy = self.bits - 16

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        return _each(arb, numerators) / _each(arb, denominators)

    def of_reals(self, values: list[Real]) -> Numbers:
        return boxed([value.ball(self.bits) for value in values])

    def log(self, values: Numbers) -> Numbers:
        return _each(arb.log, values)

    def sqrt(self, values: Numbers) -> Numbers:
        return _each(arb.sqrt, values)

    def total(self, mass: Numbers, values: Numbers) -> Any:
        return arb((mass * values).sum())

    def weights(self, vectors: Sequence[Sequence[int]]) -> Array:
        return objects([[+arb(n) for n in vector] for vector in vectors]).T

    def mean(self, weights: Array, depth: int, values: Numbers) -> Numbers:
        if values.shape[2] > 1 or weights.size < 20:
            return super().mean(weights, depth, values)
        with_total = arb_mat([*values[:, :, 0].T.tolist(), [1] * len(values)])
        sums = with_total * arb_mat(weights.tolist())
        table = boxed(sums.entries()).reshape(-1, weights.shape[1])
        return table[:-1] / table[-1]


class Exact(Arithmetic):
    """Rationals, and Reals once a function is applied."""

    size = 60

    def __reduce__(self) -> str:
        return "EXACT"

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        return _each(fmpq, numerators, denominators)

    def of_reals(self, values: list[Real]) -> Numbers:
        return boxed(values)

    def log(self, values: Numbers) -> Numbers:
        return _each(lambda x: ln(Real(x)), values)

    def sqrt(self, values: Numbers) -> Numbers:
        return _each(lambda x: sqrt(Real(x)), values)

    def total(self, mass: Numbers, values: Numbers) -> Real:
        if all(isinstance(value, fmpq) for value in values) and len(mass):
            return Real(pairwise_sum((mass * values).tolist()))
        return Real.sum(Real(m) * Real(v) for m, v in np.broadcast(mass, values))

    def add(self, totals: list[Any]) -> Real:
        return Real.sum(totals)


EXACT = Exact()
