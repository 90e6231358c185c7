"""Refutations of polynomial inequalities. Nothing here is trusted.

Variables are eliminated one by one, with a split into cases wherever the sign of a factor or of a
coefficient matters. Each branch ends in a sum of known signs that is absurd. The solver finds the
weights of such a sum, and the few signs that are worth splitting.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import count
from typing import NamedTuple

import z3
from flint import fmpq, fmpq_mpoly

from uiai_proofs.coq.elimination import (
    Settled,
    completing,
    monic,
    moves,
    not_settled,
    products,
    squares,
    substituted,
    useful_products,
)
from uiai_proofs.coq.signs import STRICT, WEAK, ZERO, Sign, expression, known

CORE_STEPS = 20_000
"""The solver's limit when it is asked whether a sign can be left out."""
MAX_MOVES = 2_000
"""How many sets of signs may be looked at for one step of a proof."""


class NoCertificate(Exception):
    """The step does not follow, or the search could not show that it does."""


class Refutation(NamedTuple):
    text: str
    uses: frozenset[int]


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
                rows.setdefault(powers if any(powers) else (), []).append(
                    _smt(coefficient, f"k{i}")
                )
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
                _smt(
                    coefficient, *(f"x{i}" for i, power in enumerate(powers) for _ in range(power))
                )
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
        signs = substituted(signs)
        if found := self._sum(signs) or self._sum([*signs, *useful_products(signs)]):
            return found
        signs = signs if is_core else self._core(signs)
        settled = {monic(s.polynomial): s for s in signs if s.kind != WEAK} | settled
        move = min(moves(signs, settled), key=lambda move: move.cost, default=None)
        unsettled = not_settled(move.needs if move else completing(signs), settled)
        if move and not unsettled:
            relied_on = [settled[monic(p)] for p in move.needs if not p.is_constant()]
            return self._refute([*move.make(), *relied_on], settled, is_core=True)
        if signs and not move:
            more = [*products([*signs, *settled.values()]), *squares(signs)]
            if found := self._sum(more):
                return found
        if not unsettled:
            raise NoCertificate("no certificate was found for it; split it into smaller steps")
        return self._cases(unsettled[0], signs, settled)

    def _cases(self, polynomial: fmpq_mpoly, signs: Sequence[Sign], settled: Settled) -> Refutation:
        name, branches = next(self._names), []
        for side, kind in ((-polynomial, STRICT), (polynomial, ZERO), (polynomial, STRICT)):
            case = known(name, side, kind)
            branch = self._refute([case, *signs], settled | {monic(side): case}, is_core=False)
            if name not in branch.uses:
                return branch
            branches.append(branch)
        texts, uses = zip(*branches, strict=True)
        text = f"(Cases {name} {expression(polynomial)} {' '.join(texts)})"
        return Refutation(text, frozenset[int]().union(*uses) - {name})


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
