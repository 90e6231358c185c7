"""Rationals, read and written without loss."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from math import gcd, isfinite, lcm, prod
from numbers import Rational, Real
from typing import Any, Protocol, TypeAlias

from flint import fmpq, fmpz

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, Undecidable, Undefined, quoted


class MpmathNumber(Protocol):
    @property
    def _mpf_(self) -> Any: ...


Number: TypeAlias = Fraction | int | str | Decimal | MpmathNumber

ZERO, ONE = Fraction(0), Fraction(1)

_RATIO = re.compile(r"([+-]?)([0-9]+)\s*/\s*([0-9]+)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


FLOAT_SLACK = 1e-6
"""How far rounding may take a user's float past 0 or 1, or a sum of such chances from 1."""
_FLOATS_ALLOWED = ContextVar("floats_allowed", default=False)


@contextmanager
def floats_allowed(are_allowed: bool = True) -> Iterator[None]:
    """In here a float is taken at its value. It is for estimates, on which no verdict rests."""
    token = _FLOATS_ALLOWED.set(are_allowed)
    try:
        yield
    finally:
        _FLOATS_ALLOWED.reset(token)


def is_allowed_float(value: object) -> bool:
    if not _FLOATS_ALLOWED.get() or type(value) is Fraction:
        return False
    return type(value) is float or (isinstance(value, Real) and not isinstance(value, Rational))


def rational(value: Number) -> Fraction:
    """The exact value of `"3/4"`, `"0.1"`, `"1e-3"`, an integer, a Decimal or an mpmath number.

    A float is refused: 1/3 typed in Python is not a third, and nothing would show it.
    """
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value
    if is_allowed_float(value) and isfinite(number := float(value)):  # type: ignore[arg-type]
        return Fraction(*number.as_integer_ratio())
    # A Fraction keeps NumPy's integers as its parts, where they overflow, and a subclass may have
    # an arithmetic or a spelling of its own. So only the value of each is taken.
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str):
        return _parse(str.strip(value))
    if isinstance(value, Decimal):
        return _parse(str(Decimal(value)))
    if hasattr(value, "to_fraction"):  # a `uiai.Real`
        result: Any = value
        with suppress(Undecidable, Undefined):
            if result.is_cheap:
                return Fraction(result.to_fraction())
        raise InvalidInput(f"{value!r} is not known to be rational; round it, as in round(x, 9)")
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        if mantissa or not exponent:  # mpmath marks inf and nan by an exponent with no mantissa
            _within_limit(abs(exponent) // 4, value)
            return (-1 if negative else 1) * int(mantissa) * Fraction(2) ** int(exponent)
    elif isinstance(value, Real) and not isinstance(value, bool) and isfinite(value):
        raise InvalidInput(f'{value} is a float, which is inexact; write "{value}" or a Fraction')
    raise _not_a_number(value)


def probability(value: Number) -> Fraction:
    """A rational from 0 to 1."""
    chance = rational(value)
    top, bottom = chance.as_integer_ratio()
    if not 0 <= top <= bottom:
        if is_allowed_float(value) and -FLOAT_SLACK < chance < 1 + FLOAT_SLACK:
            return ONE if chance > 1 else ZERO
        shown = value if is_allowed_float(value) else brief(chance)
        raise InvalidInput(f"{shown} is not a chance: it must lie between 0 and 1")
    return chance


def _parse(text: str) -> Fraction:
    _within_limit(len(text), text)
    if match := _RATIO.fullmatch(text):
        sign, top, bottom = match.groups()
        if not fmpz(bottom):
            raise InvalidInput(f"{quoted(text)} divides by zero")
        size = Fraction(int(fmpz(top)), int(fmpz(bottom)))
    elif match := _DECIMAL.fullmatch(text):
        sign, whole, part, exponent = match.groups("")
        power = int(fmpz(exponent.lstrip("+") or "0"))
        _within_limit(abs(power), text)
        size = int(fmpz(whole + part)) * Fraction(10) ** (power - len(part))
    else:
        raise _not_a_number(text)
    return -size if sign == "-" else size


def _within_limit(digits: int, value: object) -> None:
    if digits > limits.DIGITS:
        raise LimitExceeded(
            f"{quoted(value)} needs more than {limits.DIGITS:,} digits, the limit for a number; "
            "round it to fewer"
        )


def _not_a_number(value: object) -> InvalidInput:
    return InvalidInput(f'{quoted(value)} is not a number; write one like "3/4", 0.75 or 1e-3')


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def ratio_text(value: Fraction | int) -> str:
    """`"p/q"` or an integer, at any length: `str` refuses more than 4,300 digits."""
    return str(to_flint(value))


def brief(value: Fraction) -> str:
    """A rational as it goes into a message."""
    return quoted(ratio_text(value)).strip("'")


def total(values: Collection[Fraction]) -> Fraction:
    """The sum. Reducing once, and not at each step, is quicker."""
    common = lcm(*[value.denominator for value in values])
    return Fraction(sum([v.numerator * (common // v.denominator) for v in values]), common)


def pairwise_sum(values: list[fmpq]) -> fmpq:
    """Adding halves keeps both operands short, where a running total would be long throughout."""
    if len(values) <= 2:
        return sum(values, fmpq(0))
    return pairwise_sum(values[: len(values) // 2]) + pairwise_sum(values[len(values) // 2 :])


def product(factors: Sequence[Fraction]) -> Fraction:
    """Multiplying halves keeps a long product from taking quadratic time."""
    if len(factors) > 16:
        return product(factors[: len(factors) // 2]) * product(factors[len(factors) // 2 :])
    if factors and not isinstance(factors[0], Fraction):  # the oracle's rationals and balls
        return prod(factors[1:], start=factors[0])
    # Reducing once, and not at each step, is quicker.
    return Fraction(prod([f.numerator for f in factors]), prod([f.denominator for f in factors]))


def lowest_terms(weights: Sequence[Fraction]) -> list[int]:
    """The smallest integers in the same proportions. Not all the weights may be 0."""
    scale = lcm(*(weight.denominator for weight in weights))
    whole = [weight.numerator * (scale // weight.denominator) for weight in weights]
    common = gcd(*whole)
    return [weight // common for weight in whole]
