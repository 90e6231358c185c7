"""Exact reals: a rational plus rational multiples of terms such as ln n and √q, or ±∞.

The evaluator may hand a cost one object for the chances of many beliefs. Its method `applied`
then does the work of `ln`, `sqrt` and `exp`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Real as PythonReal
from typing import Any, TypeAlias, cast

from flint import arb, fmpq

from uiai.errors import InvalidInput, LimitExceeded, Undecidable, Undefined
from uiai.numbers import forms, nonlinear
from uiai.numbers.certified import Certified, Enclosure
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.rational import Number, brief, from_flint, rational, to_flint
from uiai.numbers.terms import MAX_SIZE, Applied, Operation, Root, Term, gathered

Operand: TypeAlias = "Real | Number | fmpq"

_ZERO, _ONE = fmpq(0), fmpq(1)


class DivisionByZero(Undefined, ZeroDivisionError):
    """x/0 has no value."""


class Real(Certified):
    """An exact real. Build one from rationals and `INFINITY` with + − * / **, ln, sqrt and exp.

    >>> ln(6) - ln(2) == ln(3)
    True
    >>> print(ln(8) / 4)
    3/4*ln(2)
    """

    __slots__ = ("_constant", "_infinite", "_terms")
    _constant: fmpq
    _infinite: int
    _terms: dict[Term, fmpq]

    def __new__(cls, value: Operand = 0, terms: Mapping[Term, fmpq] | None = None) -> Real:
        constant = _real(value)
        if not terms:
            return constant
        return constant + _make(_ZERO, {t: c for t, c in terms.items() if c and t != 1})

    def __reduce__(self) -> tuple[Any, ...]:
        number = self.expanded() if self.is_cheap else self
        return _make, (number._constant, number._terms, number._infinite)

    @staticmethod
    def sum(values: Iterable[Operand]) -> Real:
        """Like `sum`, in time linear in the number of terms."""
        reals = [_real(value) for value in values]
        if signs := {real._infinite for real in reals} - {0}:
            if any(real._reaches(-min(signs)) for real in reals):
                raise Undefined("∞ − ∞ has no value")
            return _infinity(*signs)
        terms: dict[Term, fmpq] = {}
        for real in reals:
            _add_into(terms, real._terms)
        return _make(pairwise_sum([real._constant for real in reals]), terms)

    def _reaches(self, side: int) -> bool:
        """Whether this is side · ∞, as a sum that diverges is, though it is not written so."""

        def answer(number: Real, bits: int) -> bool | None:
            if number._infinite or number.is_cheap:
                return number._infinite == side
            ball, open_below, open_above = number._enclose(bits)
            closed = ball.is_finite() and not (open_above if side > 0 else open_below)
            return False if closed else None

        return self._climb(answer)

    def __add__(self, other: Operand) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        other = _real(other)
        if self._infinite or other._infinite:
            return Real.sum((self, other))
        return _make(self._constant + other._constant, _add_into(self._terms.copy(), other._terms))

    __radd__ = __add__

    def __pos__(self) -> Real:
        return self

    def __neg__(self) -> Real:
        return _make(-self._constant, {t: -c for t, c in self._terms.items()}, -self._infinite)

    def __abs__(self) -> Real:
        return self * self.sign()

    def __sub__(self, other: Operand) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return self + -_real(other)

    def __rsub__(self, other: Number) -> Real:
        return -self + other

    def __mul__(self, other: Operand) -> Real:
        """0 · ∞ is 0."""
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        other = _real(other)
        if self._infinite or other._infinite:
            return _infinity(self.sign() * other.sign())
        if self._terms and other._terms:
            return _apply(nonlinear.PRODUCT, self, other)
        number, c = (other, self._constant) if other._terms else (self, other._constant)
        terms = {term: d * c for term, d in number._terms.items()} if c else {}
        return _make(number._constant * c, terms)

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Real:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        other = _real(other)
        if other._infinite:
            if self._reaches(1) or self._reaches(-1):
                raise Undefined("∞/∞ has no value")
            return Real(0)
        if not (other._constant if other.is_plain else other):
            raise DivisionByZero("x/0 has no value")
        if other.is_plain:
            return self * _make(1 / other._constant, {})
        return self * other if self._infinite else _apply(nonlinear.QUOTIENT, self, other)

    def __rtruediv__(self, other: Number) -> Real:
        return _real(other) / self

    def __divmod__(self, other: Operand) -> tuple[int, Real]:
        whole = math.floor(self / other)
        return whole, self - _real(other) * whole

    def __rdivmod__(self, other: Number) -> tuple[int, Real]:
        return divmod(_real(other), self)

    def __floordiv__(self, other: Operand) -> int:
        return divmod(self, other)[0]

    def __rfloordiv__(self, other: Number) -> int:
        return _real(other) // self

    def __mod__(self, other: Operand) -> Real:
        return divmod(self, other)[1]

    def __rmod__(self, other: Number) -> Real:
        return _real(other) % self

    def __pow__(self, exponent: Operand) -> Real:
        if type(exponent) is int and exponent == 2 and self._terms:
            return _apply(nonlinear.SQUARE, self)
        return nonlinear.power(self, _real(exponent))

    def __rpow__(self, base: Number) -> Real:
        if isinstance(base, float):  # Python 3.11 makes one of a Fraction before it asks us
            raise InvalidInput("the base is taken as a float, which is inexact; write Real(base)")
        return _real(base) ** self

    def _compare(self, other: Any, relation: Callable[[int, int], bool]) -> bool:
        if not isinstance(other, (Real, fmpq, PythonReal, Decimal)):
            return NotImplemented  # type: ignore[no-any-return]
        if (real := _compared(other)) is None:
            return False
        if not (self._infinite or real._infinite):
            return self._compare_sums(real, relation)
        side = self._infinite - real._infinite
        if relation(side, 0) == relation(0, 0):  # spare asking whether a sum diverges
            return relation(0, 0)
        tie = real._reaches(self._infinite) if self._infinite else self._reaches(real._infinite)
        return relation(0 if tie else side, 0)

    def _compare_sums(self, other: Real, relation: Callable[[int, int], bool]) -> bool:
        """If a sum that both sides have diverges, they are equal, whatever else they have."""
        shared = [
            t for t, c in self._terms.items() if other._terms.get(t, 0) * c > 0 and _may_diverge(t)
        ]
        terms = _add_into(self._terms.copy(), (-other)._terms, assumed_finite=shared)
        if_finite = relation(_make(self._constant - other._constant, terms).sign(), 0)
        tie = relation(0, 0)
        return tie if if_finite == tie or any(map(_diverges, shared)) else if_finite

    def __eq__(self, other: object) -> bool:
        return self._compare(other, operator.eq)

    def __lt__(self, other: Operand | float) -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: Operand | float) -> bool:
        return self._compare(other, operator.le)

    def __ge__(self, other: Operand | float) -> bool:
        return self._compare(other, operator.ge)

    def __gt__(self, other: Operand | float) -> bool:
        return self._compare(other, operator.gt)

    def __hash__(self) -> int:
        with suppress(Undecidable, LimitExceeded):  # then no rational can be shown equal to it
            if (value := self.reduced()._plain_value()) is not None:
                return hash(value)
        return hash(format(self, ".9e"))

    @property
    def is_finite(self) -> bool:
        """Whether this is not written as ±∞."""
        return not self._infinite

    @property
    def is_plain(self) -> bool:
        """Whether this is written as a rational alone."""
        return not (self._infinite or self._terms)

    @property
    def is_cheap(self) -> bool:
        """Whether the exact form is quick to find. If not, it may run to millions of digits."""
        others = [term for term in self._terms if not isinstance(term, int)]
        few = len(others) <= forms.READABLE_TERMS
        return few and all(isinstance(term, Root) or term.cheap for term in others)

    @property
    def rests_on_theorem(self) -> bool:
        """Whether some part has a bracket with an end that comes from the report's theorem."""
        return any(getattr(term, "rests_on_theorem", False) for term in self._terms)

    @property
    def _is_linear(self) -> bool:
        return all(isinstance(term, int | Root) for term in self._terms)

    def _plain_value(self) -> Fraction | float | None:
        if self._infinite:
            return math.inf * self._infinite
        return None if self._terms else from_flint(self._constant)

    def _of_type(self, kind: Any) -> list[tuple[Any, fmpq]]:
        return [(term, c) for term, c in self._terms.items() if isinstance(term, kind)]

    def expanded(self) -> Real:
        """The same number with every deferred sum worked out, and every exact rule applied."""
        if self._is_linear:
            return self
        parts = [_make(self._constant, dict(self._of_type(int | Root)))]
        for term, c in self._terms.items():
            if not isinstance(term, int | Root):
                exact = _settle(term) if isinstance(term, Applied) else term.exact().expanded()
                parts.append(exact * _make(c, {}))
        return Real.sum(parts)

    def reduced(self) -> Real:
        """The same number in independent terms: a logarithm or root is left only if irrational."""
        number = self.expanded()
        if number._infinite:
            return number
        constant, terms = gathered(number._constant, number._of_type(Root | Applied))
        terms.update(over_coprime_base(number._of_type(int)).items())
        return Real(constant, terms)

    def _reduces_to_zero(self) -> bool:
        return self.reduced()._plain_value() == 0

    def to_fraction(self) -> Fraction:
        number = self.reduced()
        if not number._is_linear:
            raise Undecidable(f"{number.decimal(6)} is not known to be rational")
        if not number.is_plain:
            raise Undefined(f"{number.decimal(6)} is not rational")
        return from_flint(number._constant)

    def _enclose(self, bits: int) -> Enclosure:
        with working_precision(START_BITS if bits == DOUBLES else bits):
            return self._sum(bits)

    def _sum(self, bits: int) -> Enclosure:
        """The enclosure, for a caller that has set the working precision."""
        if self._infinite:
            return Enclosure(arb(math.inf * self._infinite))
        total, below, above = arb(self._constant), False, False
        for term, c in self._terms.items():
            if isinstance(term, Root):
                ball = (arb(term.numerator) / term.denominator).sqrt()
            elif isinstance(term, int):
                ball = arb(term).log()
            elif isinstance(found := term.enclose(bits), Enclosure):
                ball, down, up = found
                below, above = below or (down if c > 0 else up), above or (up if c > 0 else down)
            else:
                ball = found
            total += ball * c
        return Enclosure(total, below, above)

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


def ln(value: Operand) -> Real:
    """The natural logarithm of a positive number."""
    if hasattr(value, "applied"):
        return cast(Real, value.applied("log"))
    if isinstance(value, Real) and not value.is_plain:
        if value <= 0:
            raise Undefined("only a positive number has a logarithm")
        return value if value._infinite else _apply(nonlinear.LN, value)
    q = _fraction(value)
    if q.numerator <= 0:
        raise Undefined(f"ln({brief(q)}) has no value")
    return _make(_ZERO, {n: c for n, c in ((q.numerator, _ONE), (q.denominator, -_ONE)) if n > 1})


def sqrt(value: Operand) -> Real:
    """The square root of a number that is not negative."""
    if hasattr(value, "applied"):
        return cast(Real, value.applied("sqrt"))
    if isinstance(value, Real) and not value.is_plain:
        if (sign := value.sign()) < 0:
            raise Undefined("a negative number has no square root")
        return _apply(nonlinear.SQRT, value) if sign and value.is_finite else value * sign
    root = Root._make(_fraction(value).as_integer_ratio())
    if root.numerator < 0:
        raise Undefined(f"sqrt({brief(Fraction(*root))}) has no value")
    return _make(_ZERO, {root: _ONE} if root.numerator else {})


def exp(value: Operand) -> Real:
    """e to this power."""
    if hasattr(value, "applied"):
        return cast(Real, value.applied("exp"))
    x = _real(value)
    if x._infinite:
        return x if x._infinite > 0 else Real(0)
    return _apply(nonlinear.EXP, x) if x._terms or x._constant else Real(1)


def pairwise_sum(values: list[fmpq]) -> fmpq:
    """Adding halves keeps both operands short, where a running total would be long throughout."""
    if len(values) <= 2:
        return sum(values, _ZERO)
    return pairwise_sum(values[: len(values) // 2]) + pairwise_sum(values[len(values) // 2 :])


def _make(constant: fmpq, terms: dict[Term, fmpq], infinite: int = 0) -> Real:
    number = object.__new__(Real)
    number._constant, number._terms, number._infinite = constant, terms, infinite
    return number


def _real(value: Operand) -> Real:
    if isinstance(value, Real):
        return value
    return _make(fmpq(value) if isinstance(value, (int, fmpq)) else to_flint(rational(value)), {})


def _compared(value: Any) -> Real | None:
    """The exact value of any number, a float too. NaN has none."""
    if isinstance(value, (Real, fmpq)):
        return _real(value)
    if value != value:
        return None
    if value in (math.inf, -math.inf):
        return _infinity(1 if value > 0 else -1)
    if hasattr(value, "as_integer_ratio") and not isinstance(value, Decimal):
        value = Fraction(*value.as_integer_ratio())
    return _real(value)


def _fraction(value: Operand) -> Fraction:
    """Of a number that is written as a rational."""
    return rational(value) if isinstance(value, Fraction) else from_flint(_real(value)._constant)


def _infinity(sign: int) -> Real:
    return _make(_ZERO, {}, sign)


def _may_diverge(term: Term) -> bool:
    return getattr(term, "may_diverge", False)


def _diverges(term: Term) -> bool:
    alone = _make(_ZERO, {term: _ONE})
    return alone._reaches(1) or alone._reaches(-1)


def _add_into(
    terms: dict[Term, fmpq], more: dict[Term, fmpq], assumed_finite: Collection[Term] = ()
) -> dict[Term, fmpq]:
    for term, c in more.items():
        if term not in terms:
            terms[term] = c
            continue
        cancels = _may_diverge(term) and terms[term] * c < 0 and term not in assumed_finite
        if cancels and _diverges(term):
            raise Undefined("∞ − ∞ has no value")
        if total := terms[term] + c:
            terms[term] = total
        else:
            del terms[term]
    return terms


def _apply(operation: Operation, *operands: Real) -> Real:
    return _make(_ZERO, {Applied(operation, *operands): _ONE})


def _settle(term: Applied) -> Real:
    if term.settled is None:
        if term.size > MAX_SIZE:
            raise Undecidable(f"no exact form is sought for over {MAX_SIZE:,} nested operations")
        operands = [x.reduced() for x in term.operands]
        if not all(x.is_finite for x in operands):
            raise Undecidable("a function of a sum that diverges is not worked out")
        simpler = term.operation.on_exact(*operands)
        term.settled = settled(term.operation, *operands) if simpler is None else simpler.expanded()
    return term.settled


def settled(operation: Operation, *operands: Real) -> Real:
    """The result of an operation that has no simpler form."""
    term = Applied(operation, *operands)
    term.settled = _make(_ZERO, {term: _ONE})
    return term.settled


INFINITY = _infinity(1)
_NUMBERS = (Real, int, Fraction, fmpq, str, Decimal, PythonReal)
