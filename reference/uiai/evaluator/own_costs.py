"""A user's cost: a function of two completed laws, with no token merged.

It is called on each belief. Where a context has many, it is first tried once on `Chances`, which
stand for all of them. That works for plain arithmetic, and anything else ends the try.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from inspect import getclosurevars
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from flint import arb

from uiai.errors import InvalidInput, quoted
from uiai.evaluator.arithmetic import EXACT, Numbers
from uiai.evaluator.costs import BeliefLaws, Scoring
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import ContextLaws
from uiai.model.divergence import BOTTOM
from uiai.model.quantities import Cost
from uiai.numbers.precision import START_BITS
from uiai.numbers.rational import ZERO
from uiai.numbers.real import Real

_MANY = 500
_SAMPLES = 8
_CALL_MOVES = 150  # for each token


class _NotArithmetic(Exception):
    """It ends the try. The cost may catch it, so `Chances.refused` keeps the fact."""


def _binary(operation: Callable[[Any, Any], Any], swap: bool = False) -> Any:
    def method(self: Chances, other: object) -> Chances:
        left, right = self.values, self.numbers(other)
        return self.with_values(operation(right, left) if swap else operation(left, right))

    return method


def _comparison(relation: Callable[[int, int], bool]) -> Any:
    return lambda self, other: relation((self - other).sign(), 0)


@dataclass(eq=False, repr=False)
class Chances:
    """One number at each of many beliefs."""

    at: BeliefLaws
    values: Numbers
    refused: list[bool]

    def refuse(self, *_: object) -> Any:
        self.refused.append(True)
        raise _NotArithmetic

    __add__ = __radd__ = _binary(operator.add)
    __mul__ = __rmul__ = _binary(operator.mul)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, swap=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, swap=True)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = __float__ = __int__ = __round__ = __repr__ = __format__ = __getattr__ = refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __rpow__ = __pos__ = refuse

    def with_values(self, values: Numbers) -> Chances:
        return Chances(self.at, values, self.refused)

    def numbers(self, value: Any) -> Numbers:
        if type(value) is Chances:
            return value.values
        if type(value) not in (int, Fraction, Real) or not Real(value).is_finite:
            self.refuse()
        return self.at.arithmetic.of_reals([Real(value)])

    def sign(self) -> Any:
        """Only if it is the same at every belief, and not 0."""
        doubles = self.at.arithmetic is IN_DOUBLES
        for sign, values in (1, self.values), (-1, -self.values):
            if np.all(values.mid > values.rad if doubles else values > 0):
                return sign
        return self.refuse()

    def __bool__(self) -> bool:
        return bool(self.sign())

    def __neg__(self) -> Chances:
        return self.with_values(-self.values)

    def __abs__(self) -> Chances:
        return self.with_values(abs(self.values))

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or not 0 < exponent <= 8:
            self.refuse()
        return self * self ** (exponent - 1) if exponent != 1 else self

    def applied(self, function: str) -> Chances:
        if function != "exp" and self.sign() < 0:
            self.refuse()
        return self.with_values(self.at.arithmetic.apply(function, self.values))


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
        many = len(at.ids) >= _MANY and at.laws.acting.is_steady
        if at.arithmetic is EXACT or not many or _may_ask_types(self._cost, set()):
            return None
        laws, arithmetic, count = at.laws.spelled, at.arithmetic, len(at.ids)
        policy = BeliefLaws(at.beliefs, laws, at.ids, arithmetic).policy
        zeros = Chances(at, at.constant([0])[np.zeros(count, dtype=int)], [])
        written = [*(group.is_explained for group in laws.groups), laws.agent_may_halt]
        row = [
            zeros.with_values(policy[:, c]) if written[c] else ZERO for c in range(len(laws.target))
        ]
        try:
            values = (zeros + _call(self._cost, laws, row)).values
        except Exception:  # a real error comes again when it is called on one belief
            return None
        if (
            zeros.refused
            or not arithmetic.total(zeros.values + arithmetic.one(), values).is_finite()
        ):
            return None
        places = np.linspace(0, count - 1, _SAMPLES).astype(int)
        found = (arithmetic.total(arithmetic.one(), values[k : k + 1]) for k in places)
        true = (value.ball(START_BITS) for value in self._one_by_one(at.among(at.ids[places])))
        return values if all(map(arb.overlaps, found, true)) else None


def _call(cost: Cost, laws: ContextLaws, chances: list[Any]) -> Any:
    """Both laws get the outcomes that either gives a chance, and ⊥."""
    target, policy = {}, {}
    for outcome, count, chance in zip(laws.outcomes, laws.target, chances, strict=True):
        if count or type(chance) is Chances or chance:
            target[outcome], policy[outcome] = Fraction(count, laws.denominator), chance
    target.setdefault(BOTTOM, Fraction(0))
    policy.setdefault(BOTTOM, Fraction(0))
    try:
        return cost(target, policy)
    except ArithmeticError as error:
        if Chances not in map(type, chances):
            error.add_note(
                f"A chance may be 0, as that of ⊥ often is. T = {target}, P = {policy}"[:500]
            )
        raise


def _may_ask_types(function: object, seen: set[object]) -> bool:
    """Such a cost could take another path for Chances than for Fractions."""
    if isinstance(function, partial):
        function = function.func
    if not isinstance(function, FunctionType):
        return True
    if function in seen or str(function.__module__).partition(".")[0] == "uiai":
        return False
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    names = {name for code in codes for name in code.co_names}
    used = [*map(function.__globals__.get, names), *getclosurevars(function).nonlocals.values()]
    helpers = [each for each in used if callable(each) and each not in (Fraction, Real)]
    asks = names & {"type", "isinstance", "__class__", "hasattr", "getattr"}
    return bool(asks) or any(_may_ask_types(each, seen | {function}) for each in helpers)
