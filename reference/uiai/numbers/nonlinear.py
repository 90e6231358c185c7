"""Products, quotients, logarithms and roots of Reals.

The result need not have the form r + Σ c·ln q. Enclosures still order it against any number that
it differs from; a tie that no exact rule settles raises `Undecidable`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from math import isqrt

from flint import arb, ctx, fmpq

from uiai import limits
from uiai.errors import LimitExceeded, Undecidable, Undefined
from uiai.numbers.real import INFINITY, Real, ln


@dataclass(frozen=True, eq=False)
class _Applied:
    function: Callable[..., arb]
    operands: tuple[Real, ...]
    settle: Callable[..., Real | None]
    """Gives the exact result, where it has our form."""
    cheap: bool = False
    _balls: dict[int, arb] = field(default_factory=dict)

    def enclose(self, bits: int) -> arb:
        if bits not in self._balls:
            with ctx.workprec(bits):
                self._balls[bits] = self.function(*(x.ball(bits) for x in self.operands))
        return self._balls[bits]

    def exact(self) -> Real:
        result = self.settle(*self.operands)
        if result is None:
            raise Undecidable("the two sides agree to over 3,000 bits, and may or may not be equal")
        return result


def _apply(function: Callable[..., arb], settle: Callable[..., Real | None], *xs: Real) -> Real:
    result = settle(*xs) if all(x.is_plain for x in xs) else None
    return Real(0, {_Applied(function, xs, settle): fmpq(1)}) if result is None else result


def multiply(x: Real, y: Real) -> Real:
    if x.is_plain or y.is_plain or not (x.is_finite and y.is_finite):
        return x * y
    return _apply(arb.__mul__, _product, x, y)


def _product(x: Real, y: Real) -> Real | None:
    x, y = x.reduced(), y.reduced()
    return x * y if x.is_plain or y.is_plain else None


def power(x: Real, exponent: int) -> Real:
    if x.is_plain and max(map(abs, x.to_fraction().as_integer_ratio())) > 10**limits.DIGITS:
        raise LimitExceeded(f"a power of a number with over {limits.DIGITS:,} digits")
    return multiply(x, power(x, exponent - 1)) if exponent else Real(1)


def divide(x: Real, y: Real) -> Real:
    if not y or not (x.is_finite or y.is_finite):
        raise Undefined("x/0 and ∞/∞ have no value")
    if not (x.is_finite and y.is_finite):
        return x * y.sign() if y.is_finite else Real(0)
    return x / y.to_fraction() if y.is_plain else _apply(arb.__truediv__, _ratio, x, y)


def _ratio(x: Real, y: Real) -> Real | None:
    guess = (x.enclosure(400)[0] / y.enclosure(400)[0]).limit_denominator(2**150)
    if x == y * guess:
        return Real(guess)
    return x / y.to_fraction() if y.reduced().is_plain else None


def log(x: Real) -> Real:
    if x < 0:
        raise Undefined("the logarithm of a negative number has no value")
    if not x.is_finite or not x:
        return x if x else -INFINITY
    return _apply(arb.log, lambda x: ln(x.to_fraction()) if x.reduced().is_plain else None, x)


def sqrt(x: Real) -> Real:
    if x < 0:
        raise Undefined("the root of a negative number has no value")
    if not x.is_finite or not x:
        return x if x else Real(0)
    return _apply(arb.sqrt, _root, x)


def _root(x: Real) -> Real | None:
    if not x.reduced().is_plain:
        return None
    square = x.to_fraction()
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return Real(root) if root * root == square else None
