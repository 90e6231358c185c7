"""Products, quotients, powers, roots and logarithms, and the exact rules for each.

Enclosures order a result against any number that it differs from. The rules are asked only where
that fails, and a tie that none of them settles raises `Undecidable`.
"""

from fractions import Fraction
from functools import reduce

from flint import arb, fmpq, fmpz

from uiai import limits
from uiai.errors import LimitExceeded, Undefined
from uiai.numbers.forms import exact_form
from uiai.numbers.linear import Linear
from uiai.numbers.rational import brief, from_flint
from uiai.numbers.terms import COMPARED_TERMS, Applied, RealOperation, RealTerm, Root

_ZERO, _ONE = fmpq(0), fmpq(1)


class DivisionByZero(Undefined, ZeroDivisionError):
    """x/0 has no value."""


def times(x: Linear, y: Linear) -> Linear:
    """0 · ∞ is 0."""
    if x._infinite or y._infinite:
        return x._infinity(x.sign() * y.sign())
    if x._terms and y._terms:
        return _apply(PRODUCT, x, y)
    return y._scaled(x._constant) if y._terms else x._scaled(y._constant)


def divided(x: Linear, y: Linear) -> Linear:
    if y._infinite:
        if x._diverges():
            raise Undefined("∞/∞ has no value")
        return x._of(0)
    if not (y._constant if y.is_plain else y.sign()):
        raise DivisionByZero("x/0 has no value")
    if y.is_plain:
        return x._scaled(1 / y._constant)
    return times(x, y) if x._infinite else _apply(QUOTIENT, x, y)


def ln(x: Linear) -> Linear:
    if x.is_plain:
        return ln_of_rational(type(x), from_flint(x._constant))
    if x.sign() <= 0:
        raise Undefined("only a positive number has a logarithm")
    return x if x._infinite else _apply(LN, x)


def ln_of_rational(cls: type[Linear], q: Fraction) -> Linear:
    if q.numerator <= 0:
        raise Undefined(f"ln({brief(q)}) has no value")
    parts = (q.numerator, _ONE), (q.denominator, -_ONE)
    return cls._make(_ZERO, {n: c for n, c in parts if n > 1})


def sqrt(x: Linear) -> Linear:
    if x.is_plain:
        return sqrt_of_rational(type(x), from_flint(x._constant))
    if (sign := x.sign()) < 0:
        raise Undefined("a negative number has no square root")
    return _apply(SQRT, x) if sign and x.is_finite else x._scaled(fmpq(sign))


def sqrt_of_rational(cls: type[Linear], q: Fraction) -> Linear:
    root = Root._make(q.as_integer_ratio())
    if root.numerator < 0:
        raise Undefined(f"sqrt({brief(q)}) has no value")
    return cls._make(_ZERO, {root: _ONE} if root.numerator else {})


def exp(x: Linear) -> Linear:
    if x._infinite:
        return x if x._infinite > 0 else x._of(0)
    return _apply(EXP, x) if x._terms or x._constant else x._of(1)


def power(x: Linear, y: Linear) -> Linear:
    if y.is_plain and y._constant.q == 1:
        return _whole_power(x, int(y._constant.p))
    if y.is_plain and y._constant.q == 2:
        return _whole_power(sqrt(x), int(y._constant.p))
    if (sign := x.sign()) < 0:
        raise Undefined("a negative number has only whole powers")
    return exp(times(ln(x), y)) if sign else _whole_power(x, y.sign())


def _whole_power(x: Linear, n: int) -> Linear:
    if n < 0:
        return _whole_power(divided(x._of(1), x), -n)
    if x.is_plain:
        if (x._constant.height_bits() - 1) * n > (bits := 100 * limits.DIGITS):
            raise LimitExceeded(f"a power with over {bits:,} bits is past the limit")
        return x._of(x._constant**n)
    if n == 0:
        return x._of(1)
    if x._infinite:
        return x if n % 2 else x._infinity(1)
    if n == 1:
        return x
    square = _apply(SQUARE, _whole_power(x, n // 2))
    return times(square, x) if n % 2 else square


def _apply(operation: RealOperation, *operands: Linear) -> Linear:
    return operands[0]._of_term(Applied(operation, *operands))


# The exact rules. Each gets reduced operands, and gives a simpler form of the result, or None.


def _product(x: Linear, y: Linear) -> Linear | None:
    """Multiply out."""
    if x.is_plain or y.is_plain:
        return times(x, y)
    if len(x._terms) * len(y._terms) > COMPARED_TERMS:
        return None
    parts = [x._scaled(y._constant), y._make(_ZERO, y._terms)._scaled(x._constant)]
    for a, c in x._terms.items():
        parts += [_of_two_terms(type(x), a, b)._scaled(c * d) for b, d in y._terms.items()]
    return x.sum(parts)


def _of_two_terms(cls: type[Linear], a: RealTerm, b: RealTerm) -> Linear:
    if isinstance(a, Root) and isinstance(b, Root):
        return sqrt(cls._of(fmpq(*a) * fmpq(*b)))
    x, y = cls._of_term(a), cls._of_term(b)
    if (square := _operand(x, SQRT)) is not None and x._reduces_to(y):
        return square
    return cls._unsimplified(PRODUCT, *sorted((x, y), key=exact_form))


def _square(x: Linear) -> Linear | None:
    return _product(x, x)


def _quotient(x: Linear, y: Linear) -> Linear | None:
    """Make the denominator rational, or else try the simple rational that is nearest."""
    if (square := times(y, y).reduced()).is_plain:
        return divided(times(x, y), square)
    near = x._of((x.enclosure(400)[0] / y.enclosure(400)[0]).limit_denominator(2**150))
    return near if x._reduces_to(times(y, near)) else None


def _root(x: Linear) -> Linear | None:
    return sqrt(x) if x.is_plain else None


def _logarithm(x: Linear) -> Linear | None:
    if (square := times(x, x).reduced()).is_plain:
        return ln(square)._scaled(fmpq(1, 2))
    return _operand(x, EXP)


def _exponential(x: Linear) -> Linear | None:
    """exp(Σ c·ln n) is Π nᶜ, which has our form where its square is rational."""
    logs = x._scaled(fmpq(2))._of_type(int)
    if x._constant or len(logs) < len(x._terms) or any(c.q > fmpz(n).bit_length() for n, c in logs):
        return _operand(x, LN)
    roots = [(n, fmpz(n).root(int(c.q)), c) for n, c in logs]
    if any(root**c.q != n for n, root, c in roots):
        return None
    factors = [_whole_power(x._of(int(root)), int(c.p)) for _, root, c in roots]
    return sqrt(reduce(times, factors, x._of(1)))


def _operand(x: Linear, operation: RealOperation) -> Linear | None:
    """The y for which x is written as operation(y)."""
    match list(x._terms.items()):
        case [(Applied() as term, c)] if c == 1 and not x._constant and term.operation == operation:
            return x._of(term.operands[0])
    return None


def _square_ball(x: arb) -> arb:
    return x * x


PRODUCT = RealOperation("({})*({})", arb.__mul__, _product)
SQUARE = RealOperation("({})**2", _square_ball, _square)
QUOTIENT = RealOperation("({})/({})", arb.__truediv__, _quotient)
SQRT = RealOperation("sqrt({})", arb.sqrt, _root)
LN = RealOperation("ln({})", arb.log, _logarithm)
EXP = RealOperation("exp({})", arb.exp, _exponential)
