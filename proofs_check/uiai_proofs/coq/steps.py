"""Each solver step as a lemma of pure arithmetic, with its certificate."""

from collections.abc import Iterator
from functools import cache, reduce

import z3

from uiai_proofs.coq.certificates import Certificate, certify, listed
from uiai_proofs.coq.syntax import TIGHT, Syntax, comment, is_writer
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import (
    FALSE,
    TRUE,
    Function,
    Term,
    Variable,
    bottom_up,
    build,
    implies,
)

_HEADER = """(* The solver's steps, with each value of a function made an unknown. *)
From Coq Require Import Reals List.
From Uiai Require Import Checker.
Import ListNotations.
Open Scope R_scope.
"""

_FOUND: dict[Term, Certificate] = {}
"""Projects share most of their steps, so no certificate is looked for twice in a process."""


def _is_opaque(part: Term) -> bool:
    """Whether arithmetic takes it for an unknown."""
    return (
        isinstance(part.head, Variable | Function)
        or part.head == "ite"
        or is_writer(part)
        or (part.head == "=" and all(map(is_writer, part.arguments)))
    )


def _parts(part: Term) -> tuple[Term, ...]:
    return () if isinstance(part.head, Function) else part.arguments


@cache
def _unknown(is_formula: bool, number: int) -> Term:
    return Function(f"p{number}", (), "Bool")() if is_formula else Function(f"x{number}", ())()


class Steps:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._plain, self._context = syntax, Syntax(), z3.Context()
        self._names: dict[Term, str] = {}
        self.lemmas = [_HEADER]
        self.gaps: list[str] = []
        """Each step for which no certificate was found, and why."""

    def applied(self, step: Theorem) -> str:
        """A proof that the facts of the step, one after the other, imply its statement."""
        stated = [*(fact.statement for fact in step.parents), step.statement]
        opaque = [part for part in bottom_up(stated, _parts) if _is_opaque(part)]
        meanings = [meaning for part in opaque for meaning in self._meanings(part)]
        claims = [*(statement for statement, _ in meanings), *stated]
        formula = reduce(lambda then, given: implies(given, then), reversed(claims))
        found: dict[bool, list[Term]] = {False: [], True: []}

        @cache
        def abstract(part: Term) -> Term:
            if not _is_opaque(part):
                return build(part.head, *map(abstract, part.arguments))
            found[part.sort == "Bool"].append(part)
            return _unknown(part.sort == "Bool", len(found[part.sort == "Bool"]))

        plain = abstract(formula)
        if plain not in self._names:
            self._add(step, plain, *([*map(abstract, parts)] for parts in found.values()))
        values = (self._syntax.text(part, TIGHT) for parts in found.values() for part in parts)
        return " ".join([self._names[plain], *values, *(proof for _, proof in meanings)])

    def _meanings(self, part: Term) -> Iterator[tuple[Term, str]]:
        """What the solver knows of an unknown, each with its proof."""
        syntax = self._syntax
        if part.head == "ite":
            condition, value, otherwise = part.arguments
            cases = implies(condition, part == value) & implies(~condition, part == otherwise)
            yield (
                cases,
                f"(Support.if_cases {' '.join(syntax.text(t, TIGHT) for t in part.arguments)})",
            )
        elif part.sort == "Nat":
            yield part >= 0, f"(Support.real_nonnegative {syntax.argument(part, 'Nat')})"
        elif part is TRUE:
            yield part, "(eq_refl agent)"
        elif part is FALSE:
            yield ~part, "Support.world_is_not_agent"
        elif part.head == "=":
            u, v = part.arguments
            writers = " ".join(syntax.argument(writer, "Bool") for writer in part.arguments)
            yield part == (implies(u, v) & implies(v, u)), f"(Support.same_writer {writers})"

    def _add(self, step: Theorem, formula: Term, reals: list[Term], atoms: list[Term]) -> None:
        if formula not in _FOUND:
            _FOUND[formula] = certify(formula, reals, atoms, self._context)
        certificate = _FOUND[formula]
        if certificate.failure:
            self.gaps.append(f"{step.name}: {certificate.failure}")
        name = self._names[formula] = f"Steps.step_{len(self._names) + 1}"
        unknowns = [[self._plain.text(part) for part in parts] for parts in (reals, atoms)]
        kinds = zip(unknowns, ("R", "Prop"), strict=True)
        binders = "".join(f" ({' '.join(names)} : {kind})" for names, kind in kinds if names)
        lists = " ".join(map(listed, unknowns))
        self.lemmas.append(
            f"{comment(step.name)}\nLemma {name.removeprefix('Steps.')}{binders} :\n"
            f"  {self._plain.text(formula)}.\n"
            f"Proof. certified (sound {lists}\n  {certificate.pairs}\n  {certificate.formula}\n"
            f"  {certificate.conflicts}).\nQed.\n"
        )
