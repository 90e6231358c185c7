"""Exact reals, with Python's operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Real as PythonReal
from typing import Any

from flint import fmpq

from uiai.errors import InvalidInput, LimitExceeded, Undecidable
from uiai.numbers import forms, nonlinear
from uiai.numbers.linear import LinearForm, RealLike
from uiai.numbers.order import compare
from uiai.numbers.rational import Number, rational
from uiai.numbers.terms import RealTerm

_NUMBERS = (LinearForm, int, Fraction, fmpq, str, Decimal, PythonReal)
"""A float is among them so that it is refused with our reason, and not with a TypeError."""


class Real(LinearForm):
    """An exact real. Build one from rationals and `INFINITY` with + − * / **, ln, sqrt and exp.

    >>> ln(6) - ln(2) == ln(3)
    True
    >>> print(ln(8) / 4)
    3/4*ln(2)
    """

    __slots__ = ()

    def __new__(cls, value: RealLike = 0, terms: Mapping[RealTerm, fmpq] | None = None) -> Real:
        if not terms:
            return cls._of(value)
        return cls._make(fmpq(0), {t: c for t, c in terms.items() if c and t != 1}) + value

    def __reduce__(self) -> tuple[Any, ...]:
        number = self.expanded() if self.is_cheap else self
        return Real._make, (number._constant, number._terms, number._infinite)

    def __add__(self, other: RealLike) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return self._plus(self._of(other))

    __radd__ = __add__

    def __pos__(self) -> Real:
        return self

    def __abs__(self) -> Real:
        return self * self.sign()

    def __sub__(self, other: RealLike) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return self._plus(-self._of(other))

    def __rsub__(self, other: Number) -> Real:
        return -self + other

    def __mul__(self, other: RealLike) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return nonlinear.times(self, self._of(other))

    __rmul__ = __mul__

    def __truediv__(self, other: RealLike) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return nonlinear.divided(self, self._of(other))

    def __rtruediv__(self, other: Number) -> Real:
        return Real(other) / self

    def __divmod__(self, other: RealLike) -> tuple[int, Real]:
        whole = math.floor(self / other)
        return whole, self - Real(other) * whole

    def __rdivmod__(self, other: Number) -> tuple[int, Real]:
        return divmod(Real(other), self)

    def __floordiv__(self, other: RealLike) -> int:
        return divmod(self, other)[0]

    def __rfloordiv__(self, other: Number) -> int:
        return Real(other) // self

    def __mod__(self, other: RealLike) -> Real:
        return divmod(self, other)[1]

    def __rmod__(self, other: Number) -> Real:
        return Real(other) % self

    def __pow__(self, exponent: RealLike) -> Real:
        return nonlinear.power(self, Real(exponent))

    def __rpow__(self, base: Number) -> Real:
        if isinstance(base, float):  # Python 3.11 makes one of a Fraction before it asks us
            raise InvalidInput("the base is taken as a float, which is inexact; write Real(base)")
        return Real(base) ** self

    def __eq__(self, other: object) -> bool:
        return compare(self, other, operator.eq)

    def __lt__(self, other: RealLike | float) -> bool:
        return compare(self, other, operator.lt)

    def __le__(self, other: RealLike | float) -> bool:
        return compare(self, other, operator.le)

    def __ge__(self, other: RealLike | float) -> bool:
        return compare(self, other, operator.ge)

    def __gt__(self, other: RealLike | float) -> bool:
        return compare(self, other, operator.gt)

    def __hash__(self) -> int:
        with suppress(Undecidable, LimitExceeded):  # then no rational can be shown equal to it
            if (value := self.reduced()._plain_value()) is not None:
                return hash(value)
        return hash(format(self, ".9e"))

    def exact_form(self) -> str:
        """The number written out in full, however long that is."""
        return forms.exact_form(self)

    def short(self, length: int = 200) -> str | None:
        """The exact form, or None where it would be slow to find or longer than this."""
        return forms.short(self, length)

    def __str__(self) -> str:
        return forms.shown(self, 200)

    def __repr__(self) -> str:
        return forms.shown(self, 60)


INFINITY = Real._infinity(1)


def ln(value: RealLike) -> Real:
    """The natural logarithm of a positive number."""
    if isinstance(value, Fraction):
        return nonlinear.ln_of_rational(Real, rational(value))
    return nonlinear.ln(Real._of(value))


def sqrt(value: RealLike) -> Real:
    """The square root of a number that is not negative."""
    if isinstance(value, Fraction):
        return nonlinear.sqrt_of_rational(Real, rational(value))
    return nonlinear.sqrt(Real._of(value))


def exp(value: RealLike) -> Real:
    """e to this power."""
    return nonlinear.exp(Real._of(value))
