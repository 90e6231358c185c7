"""The kinds of number that the evaluator runs on. Certified doubles are the third, in `doubles`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq

from uiai.evaluator.laws import objects
from uiai.evaluator.work import Array
from uiai.numbers.rational import pairwise_sum
from uiai.numbers.real import Real, exp, ln, sqrt

Numbers: TypeAlias = Any
"""An array of certified numbers, with + − × ÷, `abs`, indexing and `sum(axis=1)`."""


class Arithmetic:
    """Chance flows as plain arrays, which `plain` and `certified` convert from and to Numbers."""

    dtype: ClassVar[type] = object
    price: float = 1
    """Of a multiplication and an addition, in moves."""
    size: int = 0
    """The bytes of a number, beside its place in an array."""
    accuracy: float = inf
    """In bits, what a total is good for at best."""

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        raise NotImplementedError

    def one(self) -> Numbers:
        return self.ratios(objects([1]), 1)

    def may_be_one(self, total: Any, rounding: float) -> bool:
        """For a sum of plain chances, which doubles would have off by `rounding` at most."""
        return bool(arb(total).contains(1))

    def apply(self, function: str, values: Numbers) -> Numbers:
        """`log`, `sqrt` or `exp`."""
        raise NotImplementedError

    def total(self, mass: Numbers, values: Numbers) -> Any:
        """Σ mass · value, as a ball or a Real."""
        raise NotImplementedError

    def of_reals(self, values: list[Real]) -> Numbers:
        raise NotImplementedError

    def weights(self, rows: Sequence[Sequence[int]]) -> Array:
        raise NotImplementedError

    def times(self, weights: Array, likelihoods: Array) -> Array:
        products: Array = weights * likelihoods
        return products

    def mean(self, weights: Array, depth: int, values: Numbers) -> Numbers:
        """The mean of each column under each row of weights, made in `depth` updates at most."""
        raise NotImplementedError

    def capped(self, logs: Numbers) -> Numbers:
        """Logarithms of positive chances, with some finite enclosure where one was lost."""
        return logs

    def plain(self, chances: Numbers) -> tuple[Array, float]:
        """The chances as they flow, and their relative error."""
        return chances, 0

    def start(self) -> Array:
        return self.plain(self.one())[0]

    def rescaled(self, products: Any) -> Any:
        """Sums of products of a mass and a plain chance, as a mass."""
        return products

    def roughly(self, mass: Array) -> Array:
        return mass.astype(float)

    def certified(self, mass: Array, roundings: float, underflows: float) -> Numbers:
        return mass

    def gathered(self, targets: Array, moved: Array) -> tuple[Array, Array, int]:
        """The targets in order, the sum of what moved to each, and the most terms in a sum."""
        least = targets.item(targets.argmin())  # `min` and `max` take four times as long to start
        targets = targets.astype(np.intp)
        targets -= least
        arrivals = np.bincount(targets)
        reached = arrivals.astype(bool).nonzero()[0]
        most = arrivals.item(arrivals.argmax())
        return reached + least, self._sums(targets, moved, reached), most

    def _sums(self, targets: Array, moved: Array, reached: Array) -> Array:
        # One arrival is simply kept, as adding it to 0 would be a third of all additions.
        order = np.arange(len(targets))
        keeper = np.empty(reached[-1] + 1, dtype=np.intp)
        keeper[targets] = order
        sums, others = moved[keeper[reached]], keeper[targets] != order
        keeper[reached] = order[: len(reached)]
        np.add.at(sums, keeper[targets[others]], moved[others])
        return sums


_balls: Any = np.frompyfunc(arb, 1, 1)
_rationals: Any = np.frompyfunc(fmpq, 2, 1)
_ON_BALLS = {"log": arb.log, "exp": arb.exp, "sqrt": arb.sqrt}
_ON_REALS = {"log": ln, "exp": exp, "sqrt": sqrt}


@dataclass(unsafe_hash=True)
class Balls(Arithmetic):
    """Arb's enclosures. The caller sets the working precision to `bits`."""

    bits: int

    def __post_init__(self) -> None:
        self.price = max(1, (self.bits / 500) ** 1.5)
        self.size = 80 + (self.bits > 128) * self.bits // 8
        self.accuracy = self.bits - 16

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        return _balls(numerators) / _balls(denominators)

    def apply(self, function: str, values: Numbers) -> Numbers:
        return np.frompyfunc(_ON_BALLS[function], 1, 1)(values)

    def total(self, mass: Numbers, values: Numbers) -> Any:
        return arb(mass @ values)

    def of_reals(self, values: list[Real]) -> Numbers:
        return objects([value.ball(self.bits) for value in values])

    def weights(self, rows: Sequence[Sequence[int]]) -> Array:
        return objects([[+arb(n) for n in row] for row in rows])

    def mean(self, weights: Array, depth: int, values: Numbers) -> Numbers:
        if weights.size < 20:
            return weights @ values / weights.sum(axis=1)[:, None]
        with_total = arb_mat([[*row, 1] for row in values.tolist()])
        sums = (arb_mat(len(weights), len(values), weights.ravel().tolist()) * with_total).entries()
        table = np.fromiter(sums, object, len(sums)).reshape(len(weights), -1)
        return table[:, :-1] / table[:, -1:]


@dataclass(unsafe_hash=True)
class FixedPoint(Balls):
    """Balls, but the flow is in integers, as all its chances are multiples of 1/`denominator`.

    That is three times as quick. Each sum is rounded down, and loses less than one unit.
    """

    denominator: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self.price, self._units = self.price / 2, 2 ** (self.bits + 48)

    def start(self) -> Array:
        return objects([self._units])

    def plain(self, chances: Numbers) -> tuple[Array, float]:
        return objects([int((chance * self.denominator).unique_fmpz()) for chance in chances]), 0

    def rescaled(self, products: Any) -> Any:
        return products // self.denominator

    def roughly(self, mass: Array) -> Array:
        return np.asarray(mass.astype(float) / float(self._units))

    def may_be_one(self, total: Any, rounding: float) -> bool:
        return bool(0 <= self._units - total <= rounding * self._units)

    def certified(self, mass: Array, roundings: float, underflows: float) -> Numbers:
        return (_balls(mass) + objects([arb(0, underflows)])) / objects([arb(self._units)])


class Exact(Arithmetic):
    """Rationals, and Reals once a function is applied."""

    size = 60

    def ratios(self, numerators: Array, denominators: Any) -> Numbers:
        return _rationals(numerators, denominators)

    def apply(self, function: str, values: Numbers) -> Numbers:
        return np.frompyfunc(lambda x: _ON_REALS[function](Real(x)), 1, 1)(values)

    def total(self, mass: Numbers, values: Numbers) -> Real:
        if all(isinstance(value, fmpq) for value in values):
            return Real(pairwise_sum((mass * values).tolist()))
        return Real.sum(Real(m) * Real(v) for m, v in zip(mass, values, strict=True))

    def of_reals(self, values: list[Real]) -> Numbers:
        return np.fromiter(values, object, len(values))

    def weights(self, rows: Sequence[Sequence[int]]) -> Array:
        return objects(rows)


EXACT = Exact()
