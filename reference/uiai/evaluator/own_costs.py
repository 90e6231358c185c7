"""A user's cost: a function of two completed laws, with no token merged.

It is called on each belief. Where a context has many, it is first tried once on `Chances`, which
stand for all of them. That works for plain arithmetic, and anything else ends the try.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from uiai.errors import InvalidInput, quoted
from uiai.evaluator.arithmetic import EXACT, Numbers
from uiai.evaluator.costs import BeliefLaws, Scoring
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import ContextLaws
from uiai.model.divergence import BOTTOM
from uiai.model.quantities import Cost
from uiai.numbers.precision import START_BITS
from uiai.numbers.real import Real

_MANY = 500
_CALL_MOVES = 150  # for each token


class _NotArithmetic(BaseException):
    """Not an Exception, so that no handler in the cost can take it for an answer."""


def _refuse(*_: object) -> Any:
    raise _NotArithmetic


def _binary(operation: Callable[[Any, Any], Any], swap: bool = False) -> Any:
    def method(self: Chances, other: object) -> Chances:
        left, right = self.values, _numbers(self.at, other)
        return Chances(self.at, operation(right, left) if swap else operation(left, right))

    return method


class Chances:
    """One number at each of many beliefs."""

    __slots__ = ("at", "values")

    def __init__(self, at: BeliefLaws, values: Numbers) -> None:
        self.at, self.values = at, values

    __add__ = __radd__ = _binary(operator.add)
    __mul__ = __rmul__ = _binary(operator.mul)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, swap=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, swap=True)
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
    __float__ = __str__ = __repr__ = __format__ = __getattr__ = _refuse
    __class__ = property(_refuse)  # `isinstance` asks for it

    def __bool__(self) -> bool:
        return self._is_positive() or _refuse()

    def __neg__(self) -> Chances:
        return Chances(self.at, -self.values)

    def __abs__(self) -> Chances:
        return Chances(self.at, abs(self.values))

    def __pow__(self, exponent: object) -> Any:
        if type(exponent) is not int or not 0 < exponent <= 8:
            _refuse()
        return self * self ** (exponent - 1) if exponent != 1 else self  # type: ignore[operator]

    def _is_positive(self) -> bool:
        values = self.values
        return bool(
            np.all(values.mid > values.rad if self.at.arithmetic is IN_DOUBLES else values > 0)
        )

    def applied(self, function: str) -> Chances:
        if function != "exp" and not self._is_positive():
            _refuse()
        return Chances(self.at, self.at.arithmetic.apply(function, self.values))


def _numbers(at: BeliefLaws, value: Any) -> Numbers:
    if type(value) is Chances:
        return value.values
    if type(value) not in (int, Fraction, Real) or not Real(value).is_finite:
        _refuse()
    return at.arithmetic.of_reals([Real(value)])


class OwnCost:
    def __init__(self, cost: Cost) -> None:
        self._cost = cost
        self._values: dict[tuple[ContextLaws, int], Real] = {}
        self.scoring = Scoring(
            self.values,
            is_zero=lambda _: False,
            stays_positive=lambda _: False,
            per_kl=None,
            infinities=self.infinities,
            is_capped=False,
            is_rational=False,
        )

    def values(self, at: BeliefLaws) -> Numbers:
        together = self._together(at)
        return at.arithmetic.of_reals(self._one_by_one(at)) if together is None else together

    def infinities(self, at: BeliefLaws) -> set[int]:
        if self._together(at.among(at.ids, IN_DOUBLES)) is not None:
            return set()
        return {value.sign() for value in self._one_by_one(at) if not value.is_finite}

    def _one_by_one(self, at: BeliefLaws) -> list[Real]:
        laws, known, work = at.laws.spelled, self._values, at.beliefs.work
        if new := [belief for belief in at.ids.tolist() if (laws, belief) not in known]:
            counts, units = BeliefLaws(at.beliefs, laws, np.array(new), EXACT).counts
            work.spend(_CALL_MOVES * counts.size, size=700 * counts.size)
            for belief, row, unit in zip(new, counts.tolist(), units.tolist(), strict=True):
                known[laws, belief] = self._checked(
                    _call(self._cost, laws, [Fraction(n, unit) for n in row])
                )
        return [known[laws, belief] for belief in at.ids.tolist()]

    def _checked(self, value: object) -> Real:
        if isinstance(value, Real | Fraction | int | np.integer):
            return Real(int(value) if isinstance(value, int | np.integer) else value)
        name = getattr(self._cost, "__name__", type(self._cost).__name__)
        kind = (
            "a float, which is inexact"
            if isinstance(value, float | np.floating)
            else "no exact number"
        )
        raise InvalidInput(
            f"the cost {quoted(name)} gave {quoted(value)}, {kind}; work with Fractions and "
            "integers, and with uiai.ln, uiai.sqrt and uiai.exp"
        )

    def _together(self, at: BeliefLaws) -> Numbers | None:
        if at.arithmetic is EXACT or len(at.ids) < _MANY or not at.laws.acting.is_steady:
            return None
        laws = at.laws.spelled
        policy = BeliefLaws(at.beliefs, laws, at.ids, at.arithmetic).policy
        written = [*(group.is_explained for group in laws.groups), laws.agent_may_halt]
        row = [
            Chances(at, policy[:, c]) if written[c] else Fraction(0)
            for c in range(len(laws.target))
        ]
        try:
            values = _numbers(at, _call(self._cost, laws, row))
        except (_NotArithmetic, Exception):  # a real error comes again when called on one belief
            return None
        values = values + at.constant([0])[np.zeros(len(at.ids), dtype=int)]
        (first,) = self._one_by_one(at.among(at.ids[:1]))
        one = at.arithmetic.one()
        agrees = at.arithmetic.total(one, values[:1]).overlaps(first.ball(START_BITS))
        return (
            values
            if agrees
            and at.arithmetic.total(one[np.zeros(len(at.ids), dtype=int)], values).is_finite()
            else None
        )


def _call(cost: Cost, laws: ContextLaws, chances: list[Any]) -> Any:
    """Both laws get the outcomes that either gives a chance, and ⊥."""
    target, policy = {}, {}
    for outcome, count, chance in zip(laws.outcomes, laws.target, chances, strict=True):
        if count or type(chance) is Chances or chance:
            target[outcome], policy[outcome] = Fraction(count, laws.denominator), chance
    target.setdefault(BOTTOM, Fraction(0))
    policy.setdefault(BOTTOM, Fraction(0))
    return cost(target, policy)
