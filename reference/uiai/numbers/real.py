"""The numbers r + Σ c·ln q and ±∞, with decidable equality and order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, Undefined
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.rational import Number, brief, from_flint, rational, to_flint

START_BITS = 128
_TRIES_BEFORE_EXACT = 4
_READABLE_TERMS = 100


class Deferred(Protocol):
    """A finite Real whose exact form is long, and is worked out only if enclosures fall short."""

    @property
    def cheap(self) -> bool:
        """Whether the exact form costs about as little as an enclosure."""

    def enclose(self, bits: int) -> arb: ...

    def exact(self) -> Real: ...


Term: TypeAlias = int | Deferred
"""An integer n stands for ln n."""


class Real:
    """An exact real. Build one from a rational, `ln` and `INFINITY`, with + − and scaling.

    >>> ln(6) - ln(2) == ln(3)
    True
    >>> print(ln(8) / 4)
    3/4*ln(2)
    """

    __slots__ = ("_constant", "_infinite", "_terms")

    def __init__(self, value: Number | fmpq = 0, terms: Mapping[Term, fmpq] | None = None) -> None:
        self._constant = value if isinstance(value, fmpq) else to_flint(rational(value))
        self._terms = {term: c for term, c in (terms or {}).items() if c and term != 1}
        self._infinite = 0

    @staticmethod
    def sum(values: Iterable[Real | Fraction | int]) -> Real:
        """Like `sum`, in time linear in the number of terms."""
        reals = [_real(value) for value in values]
        if signs := {real._infinite for real in reals} - {0}:
            if len(signs) > 1:
                raise Undefined("∞ − ∞ has no value")
            return _infinity(*signs)
        terms: dict[Term, fmpq] = {}
        for real in reals:
            for term, c in real._terms.items():
                terms[term] = terms[term] + c if term in terms else c
        return Real(pairwise_sum([real._constant for real in reals]), terms)

    def __add__(self, other: Real | Fraction | int) -> Real:
        return Real.sum((self, other))

    __radd__ = __add__

    def __neg__(self) -> Real:
        return self * -1

    def __abs__(self) -> Real:
        return self * self.sign()

    def __sub__(self, other: Real | Fraction | int) -> Real:
        return self + -_real(other)

    def __rsub__(self, other: Fraction | int) -> Real:
        return -self + other

    def __mul__(self, other: Real | Fraction | int) -> Real:
        """One factor must be rational or infinite. 0 · ∞ is 0."""
        factor = _real(other)
        if self._infinite or factor._infinite:
            return _infinity(self.sign() * factor.sign())
        if factor._terms and not self._terms:
            return factor * self
        c = to_flint(factor.to_fraction()) if factor._terms else factor._constant
        return Real(self._constant * c, {term: d * c for term, d in self._terms.items()})

    __rmul__ = __mul__

    def __truediv__(self, other: Fraction | int) -> Real:
        return self * (1 / rational(other))

    def sign(self) -> int:
        """−1, 0 or 1. Always decided: a nonzero sum of logarithms is never rational."""
        ball = self._refine(lambda ball: not ball.contains(arb(0)), START_BITS)
        return (ball > 0) - (ball < 0)

    def _compare(self, other: Real | Fraction | int) -> int:
        if self._infinite == _real(other)._infinite != 0:
            return 0
        return (self - other).sign()

    def __eq__(self, other: Any) -> bool:
        return self._compare(other) == 0 if _is_exact(other) else NotImplemented

    def __lt__(self, other: Real | Fraction | int) -> bool:
        return self._compare(other) < 0 if _is_exact(other) else NotImplemented

    def __le__(self, other: Real | Fraction | int) -> bool:
        return self._compare(other) <= 0 if _is_exact(other) else NotImplemented

    def __ge__(self, other: Real | Fraction | int) -> bool:
        return self._compare(other) >= 0 if _is_exact(other) else NotImplemented

    def __gt__(self, other: Real | Fraction | int) -> bool:
        return self._compare(other) > 0 if _is_exact(other) else NotImplemented

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __hash__(self) -> int:
        # Equal numbers have the same rational part, however their logarithms are written.
        return hash(from_flint(self.expanded()._constant))

    @property
    def is_finite(self) -> bool:
        return not self._infinite

    @property
    def is_cheap(self) -> bool:
        """Whether `str` is quick. If not, it may run to millions of digits."""
        return all(isinstance(term, int) or term.cheap for term in self._terms)

    @property
    def is_plain(self) -> bool:
        """Whether this is written as a rational alone."""
        return not (self._infinite or self._terms)

    def expanded(self) -> Real:
        """The same number with every deferred sum worked out."""
        logs = self._logs()
        if len(logs) == len(self._terms):
            return self
        deferred = ((t, c) for t, c in self._terms.items() if not isinstance(t, int))
        sums = (t.exact().expanded() * Real(c) for t, c in deferred)
        return Real.sum([Real(self._constant, dict(logs)), *sums])

    def reduced(self) -> Real:
        """The same number over a coprime base: it has a logarithm only if it is irrational."""
        if self._infinite:
            return self
        number = self.expanded()
        return Real(number._constant, dict(over_coprime_base(number._logs()).items()))

    def _logs(self) -> list[tuple[int, fmpq]]:
        return [(term, c) for term, c in self._terms.items() if isinstance(term, int)]

    def ball(self, bits: int) -> arb:
        """A certified enclosure, computed at this working precision."""
        if self._infinite:
            return arb.pos_inf() * self._infinite
        with ctx.workprec(bits):
            total = arb(self._constant)
            for term, c in self._terms.items():
                total += arb(c) * (arb(term).log() if isinstance(term, int) else term.enclose(bits))
            return total

    def _refine(self, enough: Callable[[arb], bool], bits: int) -> arb:
        """Raise the precision until the enclosure is enough, or is exactly 0."""
        number = self
        tries = 1 if self.is_cheap else _TRIES_BEFORE_EXACT
        while not ((ball := number.ball(bits)).is_zero() or enough(ball)):
            tries -= 1
            if tries == 0:  # it may be 0, which no enclosure of the parts would ever show
                number = number.reduced()
            else:
                bits *= 2 if tries < 0 else 3
        return ball

    def _accurate(self, bits: int) -> arb:
        start = max(START_BITS, bits + 16)
        return self._refine(lambda ball: ball.rel_accuracy_bits() >= bits, start)

    def enclosure(self, bits: int = 100) -> tuple[Fraction, Fraction]:
        """Rationals on both sides of this number, which agree with it to so many bits."""
        if self._infinite:
            raise Undefined("no rational lies beyond ∞")
        ball = self._accurate(bits)
        middle, radius = from_flint(ball.mid().fmpq()), from_flint(ball.rad().fmpq())
        return middle - radius, middle + radius

    def decimal(self, digits: int = 30) -> str:
        """So many significant digits, off by less than one unit in the last; or "0" or "inf"."""
        if digits < 1:
            raise InvalidInput(f"digits must be at least 1, not {digits}")
        if digits > limits.DIGITS:
            raise LimitExceeded(f"digits: the limit is {limits.DIGITS:,}; ask for fewer")
        if self._infinite:
            return str(self)
        return decimal_text(self._accurate(digits * 10 // 3 + 6), digits)

    def to_mpmath(self) -> Any:
        """An `mpmath.mpf` at mpmath's current precision."""
        import mpmath  # here, so that the commands start without it

        if self._infinite:
            return mpmath.inf * self._infinite
        mantissa, exponent = self._accurate(mpmath.mp.prec + 10).mid().man_exp()
        return mpmath.mpf((int(mantissa), int(exponent)))

    def _mpmath_(self, _precision: int, _rounding: str) -> Any:
        return self.to_mpmath()

    def to_fraction(self) -> Fraction:
        number = self.reduced()
        if not number.is_plain:
            raise Undefined(f"{number.decimal(6)} is not rational")
        return from_flint(number._constant)

    def __float__(self) -> float:
        return float(self.decimal(20))

    def __str__(self) -> str:
        if self._infinite:
            return "inf" if self._infinite > 0 else "-inf"
        number = self.expanded()
        logs = number._logs()
        if len(logs) <= _READABLE_TERMS:
            factors = ((int(p), c * k) for n, c in logs for p, k in fmpz(n).factor_smooth(10))
            logs = list(over_coprime_base(factors).items())
        parts = [str(number._constant)] if number._constant or not logs else []
        for n, c in sorted(logs):
            scale = {1: "", -1: "-"}.get(int(c.p), f"{c}*") if c.q == 1 else f"{c}*"
            parts.append(f"{scale}ln({fmpz(n)})")
        return " + ".join(parts).replace("+ -", "- ")

    def short(self, length: int = 200) -> str | None:
        """The exact form, or None where it would be slow to find or longer than this."""
        if not self.is_cheap or len(self.expanded()._terms) > _READABLE_TERMS:
            return None
        text = str(self)
        return text if len(text) <= length else None

    def __repr__(self) -> str:
        return self.short(60) or f"{self.decimal(20)}…"


def ln(value: Number) -> Real:
    """The natural logarithm of a positive rational."""
    q = rational(value)
    if q <= 0:
        raise Undefined(f"ln({brief(q)}) has no value")
    return Real(0, {q.numerator: fmpq(1), q.denominator: fmpq(-1)})


def pairwise_sum(values: list[fmpq]) -> fmpq:
    """Adding halves keeps both operands short, where a running total would be long throughout."""
    if len(values) <= 2:
        return sum(values, fmpq(0))
    return pairwise_sum(values[: len(values) // 2]) + pairwise_sum(values[len(values) // 2 :])


def decimal_text(ball: arb, digits: int) -> str:
    """The middle of an enclosure, rounded to so many significant digits."""
    if ball.is_zero():
        return "0"
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    value = context.plus(Decimal(ball.mid().str(digits + 5, radius=False)))
    unit = Decimal((0, (1,), value.adjusted() - digits + 1))
    return str(context.quantize(value, unit)).replace("E", "e")


def _is_exact(value: object) -> bool:
    return isinstance(value, Real | Fraction | int) or hasattr(value, "_mpf_")


def _real(value: Real | Number) -> Real:
    return value if isinstance(value, Real) else Real(value)


def _infinity(sign: int) -> Real:
    number = Real()
    number._infinite = sign
    return number


INFINITY = _infinity(1)
