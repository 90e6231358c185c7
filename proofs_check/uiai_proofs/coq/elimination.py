"""Ways to simplify a set of signs, and products that may help to refute it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, combinations_with_replacement, islice, product
from math import factorial
from operator import add, sub
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly

from uiai_proofs.coq.signs import STRICT, WEAK, ZERO, Sign, square

Settled: TypeAlias = dict[str, Sign]


def monic(polynomial: fmpq_mpoly) -> str:
    return str(polynomial / polynomial.leading_coefficient())


def _coefficient(polynomial: fmpq_mpoly, variable: int, power: int) -> fmpq_mpoly:
    """That of the highest power of the variable."""
    for _ in range(power):
        polynomial = polynomial.derivative(variable)
    return polynomial / factorial(power)


def _strongest(signs: Iterable[Sign]) -> list[Sign]:
    """One sign for each polynomial, or else an absurd one."""
    found: dict[str, Sign] = {}
    for sign in sorted(signs, key=lambda sign: (sign.kind == WEAK, len(sign.uses))):
        if sign.is_absurd:
            return [sign]
        if sign.polynomial.is_constant():
            continue
        other = found.setdefault(key := monic(sign.polynomial), sign)
        ratio = sign.polynomial.leading_coefficient() / other.polynomial.leading_coefficient()
        if other is sign or (ratio > 0 and ZERO not in (sign.kind, other.kind)):
            continue
        if sign.kind == ZERO and other.kind == STRICT:
            return [other + sign.times(-1 / ratio)]
        opposite = other.times(-ratio)
        if STRICT in (sign.kind, other.kind):
            return [sign + opposite]
        if other.kind == WEAK:
            how = f"(Opposed {sign.derivation} {opposite.derivation})"
            found[key] = Sign(sign.polynomial, ZERO, how, sign.uses | other.uses)
    return list(found.values())


def substituted(signs: Sequence[Sign]) -> list[Sign]:
    """The signs, less each variable that an equation gives outright."""
    while True:
        signs = _strongest(signs)
        equations = sorted((s for s in signs if s.kind == ZERO), key=lambda s: len(s.polynomial))
        solvable = (
            (equation, v)
            for equation in equations
            for v, power in enumerate(equation.polynomial.degrees())
            if power == 1 and equation.polynomial.derivative(v).is_constant()
        )
        if (chosen := next(solvable, None)) is None:
            return signs
        signs = _solve(*chosen, signs, {})


def useful_products(signs: Sequence[Sign]) -> Iterator[Sign]:
    """Products whose leading term can cancel a term of one of the signs."""
    present = dict.fromkeys(term for sign in signs for term in sign.polynomial.monoms())
    leading = {sign: sign.polynomial.monomial(0) for sign in signs}
    for one, other in combinations_with_replacement([s for s in signs if s.kind != ZERO], 2):
        if tuple(map(add, leading[one], leading[other])) in present:
            yield one * other
    for equation, term in product([s for s in signs if s.kind == ZERO], present):
        rest = tuple(map(sub, term, leading[equation]))
        if min(rest) >= 0 and any(rest):
            yield equation.times(equation.polynomial.context().term(1, rest))


class Move(NamedTuple):
    cost: tuple[int, ...]
    needs: Sequence[fmpq_mpoly]
    """The polynomials whose signs must be settled first."""
    make: Callable[[], list[Sign]]


def moves(signs: list[Sign], settled: Settled) -> Iterator[Move]:
    """Each way to a simpler set of signs that is no easier to satisfy."""
    degrees = [s.polynomial.degrees() for s in signs]
    for sign in signs:
        key, others = monic(sign.polynomial), [s for s in signs if s is not sign]
        factors = [f for f, power in sign.polynomial.factor()[1] for _ in range(power)]
        repeated = sign.kind == WEAK and key in settled
        if len(factors) > 1 or repeated:
            rank = 0 if repeated else 3
            needs = sorted(factors, key=len)
            yield Move((rank, len(factors)), needs, partial(_factor, sign, needs, others, settled))
    for v, powers in enumerate(zip(*degrees, strict=True)):
        with_v = [sign for sign, power in zip(signs, powers, strict=True) if power]
        for sign, power in zip(signs, powers, strict=True):
            if sign.kind == ZERO and power == 1:
                slope = sign.polynomial.derivative(v)
                cost = 4, len(sign.polynomial), len(with_v)
                yield Move(cost, [slope], partial(_solve, sign, v, signs, settled))
        if max(powers) == 1 and all(sign.kind != ZERO for sign in with_v):
            slopes = [sign.polynomial.derivative(v) for sign in with_v]
            easy = len(with_v) <= 4 and all(slope.is_constant() for slope in slopes)
            cost = 2 if easy else 5, len(not_settled(slopes, settled)), len(with_v)
            yield Move(cost, slopes, partial(_project, v, signs, settled))


def not_settled(polynomials: Iterable[fmpq_mpoly], settled: Settled) -> list[fmpq_mpoly]:
    return [p for p in polynomials if not p.is_constant() and monic(p) not in settled]


def _size(polynomial: fmpq_mpoly, settled: Settled) -> tuple[int, Sign]:
    """The sign of a settled polynomial, as −1, 0 or 1, and its absolute value."""
    lead = polynomial.leading_coefficient()
    if polynomial.is_constant():
        size = Sign(polynomial / lead, STRICT, "(Positive 1 1)", frozenset())
    else:
        size = settled[monic(polynomial)]
    ratio = lead / size.polynomial.leading_coefficient()
    if size.kind == ZERO:
        return 0, size.times(ratio)
    return 1 if ratio > 0 else -1, size.times(abs(ratio))


def _factor(
    sign: Sign, factors: list[fmpq_mpoly], others: list[Sign], settled: Settled
) -> list[Sign]:
    """The signs of its factors either imply this sign, or contradict it."""
    whole = reduce(Sign.__mul__, [_size(factor, settled)[1] for factor in factors])
    ratio = sign.polynomial.leading_coefficient() / whole.polynomial.leading_coefficient()
    if sign.kind == ZERO:
        return [*others, whole + sign.times(-1 / ratio)]
    return [*others, sign + whole.times(-ratio)] if ratio < 0 or whole.kind == ZERO else others


def _solve(equation: Sign, v: int, signs: list[Sign], settled: Settled) -> list[Sign]:
    """Use an equation that is linear in v to remove v from all the rest."""
    side, size = _size(equation.polynomial.derivative(v), settled)
    x, others = equation.polynomial.context().gen(v), [s for s in signs if s is not equation]
    if not side:
        return [*others, equation + size.times(-x)]

    def without_v(sign: Sign) -> Sign:
        while (power := sign.polynomial.degrees()[v]) > 0:
            top = _coefficient(sign.polynomial, v, power) * x ** (power - 1)
            sign = size * sign + equation.times(-side * top)
        return sign

    return list(map(without_v, others))


def _project(v: int, signs: list[Sign], settled: Settled) -> list[Sign]:
    """Fourier and Motzkin's step: each lower bound on v is below each upper bound."""
    rest: list[Sign] = []
    bounds: dict[int, list[tuple[Sign, Sign]]] = {1: [], -1: []}
    for sign in signs:
        if not sign.polynomial.degrees()[v]:
            rest.append(sign)
            continue
        side, size = _size(sign.polynomial.derivative(v), settled)
        if side:
            bounds[side].append((sign, size))
        else:
            rest.append(sign + size.times(-sign.polynomial.context().gen(v)))
    return rest + [b * lower + a * upper for (lower, a), (upper, b) in product(*bounds.values())]


def completing(signs: list[Sign]) -> list[fmpq_mpoly]:
    """Where no move is left, the signs of these let products complete a square."""
    found = []
    for polynomial in (sign.polynomial for sign in signs):
        for v, power in enumerate(polynomial.degrees()):
            if power:
                x = polynomial.context().gen(v)
                found += [x, _coefficient(polynomial, v, power), polynomial.derivative(v)]
    return sorted(found, key=len)


def squares(signs: list[Sign]) -> list[Sign]:
    """Those of the variables, and of simple combinations of two of their first powers."""
    ring = signs[0].polynomial.context()
    used = [x for v, x in enumerate(ring.gens()) if any(s.polynomial.degrees()[v] for s in signs)]
    parts = [ring.constant(1), *used, *(x * x for x in used)]
    pairs = product(combinations(parts, 2), [fmpq(k, 2) for k in (2, -2, 4, -4, 1, -1)])
    return [square(p) for p in (*used, *(one + k * other for (one, other), k in pairs))]


def products(signs: list[Sign]) -> list[Sign]:
    distinct = list(dict.fromkeys(signs))
    chosen = (some for size in (1, 2, 3) for some in combinations_with_replacement(distinct, size))
    return [reduce(Sign.__mul__, some) for some in islice(chosen, 500)]
