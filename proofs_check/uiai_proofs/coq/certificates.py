"""A certificate that a formula of real arithmetic always holds. `Checker.v` checks it.

The solver proposes comparisons that would make the formula false. Each such set is refuted and
ruled out, until propositional logic alone leaves none.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from operator import add, mul, sub
from typing import NamedTuple, TypeAlias

import z3
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from uiai_proofs.coq import signs
from uiai_proofs.coq.refutations import NoCertificate, Refutation, Refuter
from uiai_proofs.kernel.terms import Term, subterms

_ARITHMETIC: dict[str, tuple[str, Callable[..., fmpq_mpoly]]] = {
    "+": ("Plus", add),
    "-": ("Minus", sub),
    "*": ("Times", mul),
}
_COMPARISONS = {"=": "Eq", "<=": "Le", "<": "Lt", ">=": "Ge", ">": "Gt"}
_CONNECTIVES = {"not": "Not", "and": "And", "or": "Or", "=>": "Implies", "=": "Iff"}

Clauses: TypeAlias = "int | tuple[str, Clauses, Clauses]"
"""A literal as `Checker.v` numbers it, or `and` or `or` with two parts."""


class Certificate(NamedTuple):
    pairs: str
    formula: str
    conflicts: str
    failure: str | None
    """Why there are no conflicts, if none were found. Coq then refuses the certificate."""


def listed(items: Sequence[str]) -> str:
    return f"[{'; '.join(items)}]"


def _compares(part: Term) -> bool:
    return part.head in _COMPARISONS and part.arguments[0].sort != "Bool"


def certify(
    formula: Term, reals: Sequence[Term], atoms: Sequence[Term], context: z3.Context
) -> Certificate:
    """The formula is made of these reals and atoms, with constants and operators only."""
    ring = fmpq_mpoly_ctx.get(("x", max(len(reals), 1)), "deglex")
    place = {part: i for parts in (reals, atoms) for i, part in enumerate(parts, 1)}
    compared = dict.fromkeys(part.arguments for part in subterms(formula) if _compares(part))
    pairs = {tuple(map(id, pair)): i for i, pair in enumerate(compared, 1)}

    @cache
    def polynomial(part: Term) -> fmpq_mpoly:
        if part in place:
            return ring.gen(place[part] - 1)
        if isinstance(part.head, Fraction):
            return ring.constant(fmpq(part.head.numerator, part.head.denominator))
        return _ARITHMETIC[str(part.head)][1](*map(polynomial, part.arguments))

    def text(part: Term) -> str:
        if part in place:
            return f"({'Atom' if part.sort == 'Bool' else 'Var'} {place[part]})"
        if isinstance(part.head, Fraction):
            return signs.number(part.head.numerator, part.head.denominator)
        head = str(part.head)
        if _compares(part):
            return f"({_COMPARISONS[head]} {pairs[tuple(map(id, part.arguments))]})"
        name = _CONNECTIVES[head] if part.sort == "Bool" else _ARITHMETIC[head][0]
        return f"({name} {' '.join(map(text, part.arguments))})"

    @cache
    def normal(part: Term, true: bool) -> Clauses:
        both, either = ("and", "or") if true else ("or", "and")
        if part in place:
            return 4 * place[part] + 2 + (not true)
        if part.head == "not":
            return normal(part.arguments[0], not true)
        if _compares(part):
            at_most = 8 * pairs[tuple(map(id, part.arguments))] + (not true)
            at_least = at_most + 4
            literals = {"<=": at_most, ">=": at_least, ">": at_most ^ 1, "<": at_least ^ 1}
            return literals.get(str(part.head), (both, at_most, at_least))
        f, g = part.arguments
        if part.head == "=":
            onward = "or", normal(f, False), normal(g, true)
            return "and", onward, ("or", normal(f, True), normal(g, not true))
        first = normal(f, true != (part.head == "=>"))
        return both if part.head == "and" else either, first, normal(g, true)

    meanings = {}
    for i, (left, right) in enumerate(compared, 1):
        gap = polynomial(right) - polynomial(left)
        for literal, side in ((8 * i, gap), (8 * i + 4, -gap)):
            meanings[literal] = signs.known(literal, side, signs.WEAK)
            meanings[literal + 1] = signs.known(literal + 1, -side, signs.STRICT)
    try:
        conflicts, failure = _conflicts(normal(formula, False), meanings, context), None
    except NoCertificate as error:
        conflicts, failure = [], str(error)
    return Certificate(
        listed([f"({text(left)}, {text(right)})" for left, right in compared]),
        text(formula),
        listed(
            [f"({listed(list(map(str, sorted(uses))))}%positive, {how})" for how, uses in conflicts]
        ),
        failure,
    )


def _conflicts(
    negation: Clauses, meanings: dict[int, signs.Sign], context: z3.Context
) -> list[Refutation]:
    refuter = Refuter(context, max(meanings, default=0) + 1)
    names = {literal // 2 for literal in _literals(negation)}
    solver = z3.SimpleSolver(context)
    solver.set(ctrl_c=False)  # or else Ctrl-C would read as `unknown`
    solver.from_string(
        "".join(f"(declare-const v{v} Bool)" for v in names) + f"(assert {_smt(negation)})"
    )
    truths = {v: z3.Bool(f"v{v}", context) for v in sorted(names)}
    conflicts: dict[int, Refutation] = {}
    marks: list[z3.BoolRef] = []
    while solver.check(*marks) == z3.sat:
        model = solver.model()
        true = {2 * v + (not z3.is_true(model[truth])) for v, truth in truths.items()}
        needed = sorted((_witness(negation, true) or set()).intersection(meanings))
        conflict = refuter.refute([meanings[literal] for literal in needed])
        marks.append(z3.Bool(len(marks), context))
        conflicts[marks[-1].get_id()] = conflict
        excluded = (truths[u // 2] if u % 2 else z3.Not(truths[u // 2]) for u in conflict.uses)
        solver.add(z3.Or(z3.Not(marks[-1]), *excluded))
    core = {mark.get_id() for mark in solver.unsat_core()}
    return [conflict for mark, conflict in conflicts.items() if mark in core]


def _literals(clauses: Clauses) -> Iterator[int]:
    if isinstance(clauses, int):
        yield clauses
    else:
        yield from (literal for part in clauses[1:] for literal in _literals(part))


def _smt(clauses: Clauses) -> str:
    if isinstance(clauses, int):
        return f"(not v{clauses // 2})" if clauses % 2 else f"v{clauses // 2}"
    return f"({clauses[0]} {_smt(clauses[1])} {_smt(clauses[2])})"


def _witness(clauses: Clauses, true: set[int]) -> set[int] | None:
    """A few of the true literals that are enough to meet the clauses, if they are met."""
    if isinstance(clauses, int):
        return {clauses} if clauses in true else None
    met = [found for part in clauses[1:] if (found := _witness(part, true)) is not None]
    if clauses[0] == "or":
        return min(met, key=len, default=None)
    return met[0] | met[1] if len(met) == 2 else None
