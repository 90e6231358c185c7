"""Refutations of polynomial inequalities, as `Checker.v` reads them. Nothing here is trusted.

Variables are eliminated one by one, with a split into cases wherever the sign of a factor or of a
coefficient matters. Each branch ends in a sum of known signs that is absurd.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations_with_replacement, count, islice, product
from math import factorial
from operator import add, sub
from typing import NamedTuple, TypeAlias

import z3
from flint import fmpq, fmpq_mpoly

ZERO, WEAK, STRICT = range(3)
CORE_STEPS = 20_000
MAX_MOVES = 2_000
"""How many sets of signs may be looked at for one step of a proof."""


class NoCertificate(Exception):
    """The step does not follow, or the search could not show that it does."""


@dataclass(frozen=True, eq=False)
class Sign:
    """A polynomial that is 0, at least 0, or above 0, and how that follows."""

    polynomial: fmpq_mpoly
    kind: int
    derivation: str
    uses: frozenset[int]

    def __add__(self, other: Sign) -> Sign:
        kind, total = max(self.kind, other.kind), self.polynomial + other.polynomial
        return Sign(total, kind, f"(Add {self.derivation} {other.derivation})", self.uses | other.uses)

    def __mul__(self, other: Sign) -> Sign:
        if self.kind == STRICT and self.polynomial.is_one():
            return other
        kind, total = min(self.kind, other.kind), self.polynomial * other.polynomial
        return Sign(total, kind, f"(Mul {self.derivation} {other.derivation})", self.uses | other.uses)

    def times(self, factor: fmpq_mpoly | fmpq) -> Sign:
        """Any multiple of a zero, or a positive constant times any other sign."""
        if factor == 1:
            return self
        exact = self.polynomial.context().constant(1) * factor
        if self.kind == ZERO:
            how = f"Multiple {expression(exact)}"
        else:
            constant = exact.leading_coefficient()
            how = f"Mul (Positive {constant.p} {constant.q})"
        return Sign(self.polynomial * exact, self.kind, f"({how} {self.derivation})", self.uses)

    @property
    def is_absurd(self) -> bool:
        if not self.polynomial.is_constant():
            return False
        value = self.polynomial.leading_coefficient()
        return bool((value != 0, value < 0, value <= 0)[self.kind])


Settled: TypeAlias = dict[str, Sign]


class Refutation(NamedTuple):
    text: str
    uses: frozenset[int]


def known(name: int, polynomial: fmpq_mpoly, kind: int) -> Sign:
    return Sign(polynomial, kind, f"(Known {name})", frozenset([name]))


def number(top: object, bottom: object) -> str:
    return f"(Num ({top}) {bottom})"


def expression(polynomial: fmpq_mpoly) -> str:
    def term(powers: Sequence[int], coefficient: fmpq) -> str:
        factors = [f"(Var {i})" for i, power in enumerate(powers, 1) for _ in range(power)]
        constant = [number(coefficient.p, coefficient.q)] * (coefficient != 1 or not factors)
        return reduce("(Times {} {})".format, constant + factors)

    terms = [term(*pair) for pair in polynomial.terms()]
    return reduce("(Plus {} {})".format, terms or [number(0, 1)])


def _monic(polynomial: fmpq_mpoly) -> str:
    return str(polynomial / polynomial.leading_coefficient())


def _coefficient(polynomial: fmpq_mpoly, variable: int, power: int) -> fmpq_mpoly:
    """That of the highest power of the variable."""
    for _ in range(power):
        polynomial = polynomial.derivative(variable)
    return polynomial / factorial(power)


def _smt(coefficient: fmpq, *factors: str) -> str:
    return f"(* (/ {coefficient.p} {coefficient.q}) {' '.join(factors)})"


class Refuter:
    def __init__(self, context: z3.Context, first_name: int) -> None:
        self._context, self._names, self._spent = context, count(first_name), 0

    def refute(self, signs: Sequence[Sign]) -> Refutation:
        """These signs cannot all hold."""
        return self._sum(signs) or self._refute(signs, {}, is_core=False)

    def _sum(self, signs: Sequence[Sign]) -> Refutation | None:
        """An absurd linear combination, if there is one. This is Farkas's lemma."""
        total = next((sign for sign in signs if sign.is_absurd), None)
        if total is None:
            weights = self._weights(signs := _cancellable(signs))
            if not weights:
                return None
            total = reduce(Sign.__add__, [signs[i].times(weights[i]) for i in sorted(weights)])
        return Refutation(f"(Absurd {total.derivation})", total.uses)

    def _weights(self, signs: Sequence[Sign]) -> dict[int, fmpq]:
        if not signs:
            return {}
        rows: dict[tuple[int, ...], list[str]] = {}
        for i, sign in enumerate(signs):
            for powers, coefficient in sign.polynomial.terms():
                rows.setdefault(powers if any(powers) else (), []).append(_smt(coefficient, f"k{i}"))
        constant = f"(+ 0.0 {' '.join(rows.pop((), []))})"
        strict = " ".join(f"k{i}" for i, sign in enumerate(signs) if sign.kind == STRICT)
        solver = z3.SimpleSolver(self._context)
        solver.set(ctrl_c=False)
        solver.from_string(
            "".join(f"(declare-const k{i} Real)" for i in range(len(signs)))
            + "".join(f"(assert (>= k{i} 0.0))" for i, s in enumerate(signs) if s.kind != ZERO)
            + "".join(f"(assert (= (+ {' '.join(row)}) 0.0))" for row in rows.values())
            + f"(assert (<= {constant} 0.0)) (assert (= (- (+ 0.0 {strict}) {constant}) 1.0))"
        )
        if solver.check() != z3.sat:
            return {}
        model = solver.model()
        weights = {int(k.name()[1:]): fmpq(model[k].as_string()) for k in model}
        return {i: weight for i, weight in weights.items() if weight}

    def _core(self, signs: Sequence[Sign]) -> list[Sign]:
        """As few of them as the solver can still refute."""
        used = {v for sign in signs for v, power in enumerate(sign.polynomial.degrees()) if power}
        text = "".join(f"(declare-const x{v} Real)" for v in sorted(used))
        for mark, sign in enumerate(signs):
            terms = (
                _smt(coefficient, *(f"x{i}" for i, power in enumerate(powers) for _ in range(power)))
                for powers, coefficient in sign.polynomial.terms()
            )
            holds = f"({('=', '>=', '>')[sign.kind]} (+ 0.0 {' '.join(terms)}) 0.0)"
            text += f"(declare-const m{mark} Bool) (assert (=> m{mark} {holds}))"
        solver = z3.Tactic("qfnra-nlsat", self._context).solver()
        solver.set(unsat_core=True, rlimit=CORE_STEPS, ctrl_c=False)
        solver.from_string(text)
        marks = [z3.Bool(f"m{i}", self._context) for i in range(len(signs))]
        kept = list(range(len(signs)))
        for left_out in (None, *reversed(kept)):
            if left_out is None or left_out in kept:
                answer = solver.check(*(marks[i] for i in kept if i != left_out))
                if answer == z3.unsat:
                    core = {mark.get_id() for mark in solver.unsat_core()}
                    kept = [i for i in kept if marks[i].get_id() in core]
                elif answer == z3.sat and left_out is None:
                    raise NoCertificate("it does not follow")
        return [signs[i] for i in kept]

    def _refute(self, signs: Sequence[Sign], settled: Settled, is_core: bool) -> Refutation:
        """`settled` has the polynomials that are known to be 0, or on which side of it they lie."""
        self._spent += 1
        if self._spent > MAX_MOVES:
            raise NoCertificate("the search for its certificate is past its limit")
        signs = _substituted(signs)
        if found := self._sum(signs) or self._sum([*signs, *_useful_products(signs)]):
            return found
        signs = signs if is_core else self._core(signs)
        settled = {_monic(s.polynomial): s for s in signs if s.kind != WEAK} | settled
        move = min(_moves(signs, settled), key=lambda move: move.cost, default=None)
        unsettled = _unsettled(move.needs if move else _slopes(signs), settled)
        if move and not unsettled:
            relied_on = [settled[_monic(p)] for p in move.needs if not p.is_constant()]
            return self._refute([*move.make(), *relied_on], settled, is_core=True)
        if not move and (found := self._sum(_products([*signs, *settled.values()]))):
            return found
        if not unsettled:
            raise NoCertificate("no certificate was found for it; split it into smaller steps")
        return self._cases(unsettled[0], signs, settled)

    def _cases(self, polynomial: fmpq_mpoly, signs: Sequence[Sign], settled: Settled) -> Refutation:
        name, branches = next(self._names), []
        for side, kind in ((-polynomial, STRICT), (polynomial, ZERO), (polynomial, STRICT)):
            case = known(name, side, kind)
            branch = self._refute([case, *signs], settled | {_monic(side): case}, is_core=False)
            if name not in branch.uses:
                return branch
            branches.append(branch)
        texts, uses = zip(*branches, strict=True)
        text = f"(Cases {name} {expression(polynomial)} {' '.join(texts)})"
        return Refutation(text, frozenset[int]().union(*uses) - {name})


def _strongest(signs: Iterable[Sign]) -> list[Sign]:
    """One sign for each polynomial, or else an absurd one."""
    found: dict[str, Sign] = {}
    for sign in sorted(signs, key=lambda sign: (sign.kind == WEAK, len(sign.uses))):
        if sign.is_absurd:
            return [sign]
        if sign.polynomial.is_constant():
            continue
        other = found.setdefault(key := _monic(sign.polynomial), sign)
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


def _substituted(signs: Sequence[Sign]) -> list[Sign]:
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


def _useful_products(signs: Sequence[Sign]) -> Iterator[Sign]:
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


class _Move(NamedTuple):
    cost: tuple[int, ...]
    needs: Sequence[fmpq_mpoly]
    """The polynomials whose signs must be settled first."""
    make: Callable[[], list[Sign]]


def _moves(signs: list[Sign], settled: Settled) -> Iterator[_Move]:
    """Each way to a simpler set of signs that is no easier to satisfy."""
    degrees = [s.polynomial.degrees() for s in signs]
    for sign in signs:
        key, others = _monic(sign.polynomial), [s for s in signs if s is not sign]
        factors = [f for f, power in sign.polynomial.factor()[1] for _ in range(power)]
        repeated = sign.kind == WEAK and key in settled
        if len(factors) > 1 or repeated:
            rank = 0 if repeated else 3
            needs = sorted(factors, key=len)
            yield _Move((rank, len(factors)), needs, partial(_factor, sign, needs, others, settled))
    for v, powers in enumerate(zip(*degrees, strict=True)):
        with_v = [sign for sign, power in zip(signs, powers, strict=True) if power]
        for sign, power in zip(signs, powers, strict=True):
            if sign.kind == ZERO and power == 1:
                slope = sign.polynomial.derivative(v)
                cost = 4, len(sign.polynomial), len(with_v)
                yield _Move(cost, [slope], partial(_solve, sign, v, signs, settled))
        if max(powers) == 1 and all(sign.kind != ZERO for sign in with_v):
            slopes = [sign.polynomial.derivative(v) for sign in with_v]
            easy = len(with_v) <= 4 and all(slope.is_constant() for slope in slopes)
            cost = 2 if easy else 5, len(_unsettled(slopes, settled)), len(with_v)
            yield _Move(cost, slopes, partial(_project, v, signs, settled))


def _unsettled(polynomials: Iterable[fmpq_mpoly], settled: Settled) -> list[fmpq_mpoly]:
    return [p for p in polynomials if not p.is_constant() and _monic(p) not in settled]


def _size(polynomial: fmpq_mpoly, settled: Settled) -> tuple[int, Sign]:
    """The sign of a settled polynomial, as −1, 0 or 1, and its absolute value."""
    lead = polynomial.leading_coefficient()
    if polynomial.is_constant():
        size = Sign(polynomial / lead, STRICT, "(Positive 1 1)", frozenset())
    else:
        size = settled[_monic(polynomial)]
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


def _slopes(signs: list[Sign]) -> list[fmpq_mpoly]:
    """Where no move is left, the signs of these let products complete a square."""
    found = []
    for polynomial in (sign.polynomial for sign in signs):
        for v, power in enumerate(polynomial.degrees()):
            if power:
                x = polynomial.context().gen(v)
                found += [x, _coefficient(polynomial, v, power), polynomial.derivative(v)]
    return sorted(found, key=len)


def _products(signs: list[Sign]) -> list[Sign]:
    distinct = list(dict.fromkeys(signs))
    chosen = (some for size in (1, 2, 3) for some in combinations_with_replacement(distinct, size))
    return [reduce(Sign.__mul__, some) for some in islice(chosen, 500)]


def _cancellable(signs: Sequence[Sign]) -> Sequence[Sign]:
    """Those that may take part in an absurd sum: each of their terms has one to cancel it."""
    terms = [{(m, c > 0) for m, c in sign.polynomial.terms() if any(m)} for sign in signs]
    kept = range(len(signs)) if signs else []
    while True:
        offered = Counter(term for i in kept for term in terms[i])
        for i in kept:
            if signs[i].kind == ZERO:
                offered.update((m, not up) for m, up in terms[i])
        left = [
            i
            for i in kept
            if all(
                offered[m, up] + offered[m, not up] > 2
                if signs[i].kind == ZERO
                else offered[m, not up]
                for m, up in terms[i]
            )
        ]
        if len(left) == len(kept):
            return [signs[i] for i in kept]
        kept = left
