"""Exact comparisons, also with floats, and with sums that may be infinite."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Real as PythonReal
from typing import Any, TypeAlias

from flint import fmpq

from uiai.numbers.linear import Linear, LinearForm
from uiai.numbers.terms import may_diverge

SignTest: TypeAlias = Callable[[int, int], bool]
"""Such as `operator.lt`. It is asked about the sign of a difference and 0."""


def compare(x: LinearForm, other: Any, relation: SignTest) -> bool:
    if not isinstance(other, (LinearForm, fmpq, PythonReal, Decimal)):
        return NotImplemented  # type: ignore[no-any-return]
    if (y := _exact_value(type(x), other)) is None:
        return False
    if x.is_finite and y.is_finite:
        return _compare_sums(x, y, relation)
    side = x._infinite - y._infinite
    if relation(side, 0) == relation(0, 0):  # spare asking whether a sum diverges
        return relation(0, 0)
    tie = y._reaches(x._infinite) if x._infinite else x._reaches(y._infinite)
    return relation(0 if tie else side, 0)


def _compare_sums(x: Linear, y: Linear, relation: SignTest) -> bool:
    """If a sum that both sides have diverges, they are equal, whatever else they have."""
    shared = [t for t, c in x._terms.items() if y._terms.get(t, 0) * c > 0 and may_diverge(t)]
    if_finite = relation(x._plus(-y, assumed_finite=shared).sign(), 0)
    if_tied = relation(0, 0)
    if if_finite == if_tied or any(x._of_term(term)._diverges() for term in shared):
        return if_tied
    return if_finite


def _exact_value(cls: type[Linear], value: Any) -> Linear | None:
    """Of any number, a float too. NaN has none."""
    if isinstance(value, (LinearForm, fmpq)):
        return cls._of(value)
    if value != value:
        return None
    if value in (math.inf, -math.inf):
        return cls._infinity(1 if value > 0 else -1)
    if hasattr(value, "as_integer_ratio") and not isinstance(value, Decimal):
        value = Fraction(*map(int, value.as_integer_ratio()))
    return cls._of(value)
