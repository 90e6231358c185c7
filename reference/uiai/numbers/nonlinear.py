"""Products, quotients, powers, roots and logarithms of Reals, and the exact rules for each.

Enclosures order a result against any number that it differs from. The rules here are asked only
where that fails, and a tie that none of them settles raises `Undecidable`.
"""

from __future__ import annotations

from math import prod

from flint import arb, fmpq, fmpz

from uiai import limits
from uiai.errors import LimitExceeded, Undefined
from uiai.numbers import real
from uiai.numbers.rational import from_flint
from uiai.numbers.terms import COMPARED_TERMS, Applied, Operation, Root, Term


def _product(x: real.Real, y: real.Real) -> real.Real | None:
    if x.is_plain or y.is_plain:
        return x * y
    if len(x._terms) * len(y._terms) > COMPARED_TERMS:
        return None
    parts = [x * real.Real(y._constant), (y - real.Real(y._constant)) * real.Real(x._constant)]
    for a, c in x._terms.items():
        parts += [_times(a, b) * real.Real(c * d) for b, d in y._terms.items()]
    return real.Real.sum(parts)


def _times(a: Term, b: Term) -> real.Real:
    if isinstance(a, Root) and isinstance(b, Root):
        return real.sqrt(from_flint(fmpq(*a) * fmpq(*b)))
    x, y = (real.Real(0, {term: fmpq(1)}) for term in (a, b))
    if (square := _operand(x, SQRT)) is not None and (x - y)._reduces_to_zero():
        return square
    return real.settled(PRODUCT, *sorted((x, y), key=real.Real.exact_form))


def _quotient(x: real.Real, y: real.Real) -> real.Real | None:
    if (square := (y * y).reduced()).is_plain:
        return x * y / square
    guess = (x.enclosure(400)[0] / y.enclosure(400)[0]).limit_denominator(2**150)
    return real.Real(guess) if (x - y * guess)._reduces_to_zero() else None


def _root(x: real.Real) -> real.Real | None:
    return real.sqrt(x) if x.is_plain else None


def _logarithm(x: real.Real) -> real.Real | None:
    if (square := (x * x).reduced()).is_plain:
        return real.ln(square) / 2
    return _operand(x, EXP)


def _exponential(x: real.Real) -> real.Real | None:
    """exp(Σ c·ln n) is Π nᶜ, which has our form where its square is rational."""
    logs = (x * 2)._of_type(int)
    if x._constant or len(logs) < len(x._terms) or any(c.q > fmpz(n).bit_length() for n, c in logs):
        return _operand(x, LN)
    roots = [(n, fmpz(n).root(int(c.q)), c) for n, c in logs]
    if any(root**c.q != n for n, root, c in roots):
        return None
    return real.sqrt(prod(real.Real(int(root)) ** int(c.p) for _, root, c in roots))


def _operand(x: real.Real, operation: Operation) -> real.Real | None:
    """The y for which x is written as operation(y)."""
    match list(x._terms.items()):
        case [(Applied() as term, c)] if c == 1 and not x._constant and term.operation == operation:
            return term.operands[0]
    return None


def _square_ball(x: arb) -> arb:
    return x * x


def _square(x: real.Real) -> real.Real | None:
    return _product(x, x)


PRODUCT = Operation("({})*({})", arb.__mul__, _product)
SQUARE = Operation("({})**2", _square_ball, _square)
QUOTIENT = Operation("({})/({})", arb.__truediv__, _quotient)
SQRT = Operation("sqrt({})", arb.sqrt, _root)
LN = Operation("ln({})", arb.log, _logarithm)
EXP = Operation("exp({})", arb.exp, _exponential)


def power(x: real.Real, exponent: real.Real | int) -> real.Real:
    y = real.Real(exponent)
    if not y.is_plain or y._constant.q > 2:
        if x < 0:
            raise Undefined("a negative number has only whole powers")
        return real.exp(real.ln(x) * y) if x else power(x, y.sign())
    if y._constant.q == 2:
        return power(real.sqrt(x), y * 2)
    n = int(y._constant.p)
    if n < 0:
        return power(1 / x, -n)
    if x.is_plain:
        if (x._constant.height_bits() - 1) * n > (bits := 100 * limits.DIGITS):
            raise LimitExceeded(f"a power with over {bits:,} bits is past the limit")
        return real.Real(x._constant**n)
    if n < 2 or not x.is_finite:
        return x if n % 2 else abs(x) if n else real.Real(1)
    return power(x, n // 2) ** 2 * (x if n % 2 else 1)
