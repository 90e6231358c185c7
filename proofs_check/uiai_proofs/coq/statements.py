"""The statements of the finite claims. A reader trusts them, so they are written to be read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from uiai_proofs import consistency, glossary
from uiai_proofs.catalogue import PROPOSITIONS, Proposition
from uiai_proofs.coq.bundles import BUNDLES, Bundle, Hypothesis, assembled, bundled, hypotheses
from uiai_proofs.coq.contents import Contents
from uiai_proofs.coq.syntax import (
    IMPLICIT,
    PARTS,
    TYPES,
    Syntax,
    by_hand,
    comment,
    conjunction,
    folded,
    joined,
    noted,
    result,
)
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import SUMMANDS, Function, Term, functions
from uiai_proofs.theory.laws import kl
from uiai_proofs.theory.mixture import A, w
from uiai_proofs.theory.premises import premise_ids
from uiai_proofs.theory.process import mu

CONSISTENT = "premises_consistent"
_MEANINGS = {part.head: (part, said.replace("`by`", "`who`")) for part, said in glossary.MEANINGS}
_MEANINGS |= {f.real: (f.real(*at), said) for f, at, said in glossary.MAY_BE_INFINITE}
_HALTS = """(* The mass that a law gives to no letter below A h is that of ⊥, which ends the run. *)
Notation halts law h := (1 - Σ (a < A h) law h a)."""
_BUDGET = "Notation C := (ln (1 / w μ)).  (* the evidence budget *)"
_FINITE = r"""(** * Each finite class and horizon *)

(* A quantity that may be infinite is at most, equal to, or at least a real. *)
Notation "X ≼ x" := (X inf = 0 /\ X fin <= x) (at level 70, only parsing).
Notation "X ≐ x" := (X inf = 0 /\ X fin = x) (at level 70, only parsing).
Notation "X ≽ x" := (X inf > 0 \/ X inf = 0 /\ x <= X fin) (at level 70, only parsing).

Section Finite.
Context {model : Model}.
"""


class Group(NamedTuple):
    """Some assumptions, and all that is claimed under them."""

    assumed: list[Hypothesis]
    parts: "list[Theorem | Group]"


def grouped(theorems: Sequence[Theorem], given: frozenset[Theorem] = frozenset()) -> Group:
    """Each theorem comes to stand under exactly the assumptions that its proof uses."""
    shared = frozenset.intersection(*(frozenset(hypotheses(theorem)) for theorem in theorems))
    assumed = bundled([each for each in hypotheses(*theorems) if each in shared - given])
    if len(theorems) == 1:
        return Group(assumed, [*theorems])
    return Group(assumed, [grouped([theorem], shared) for theorem in theorems])


class Statements:
    """Declares each function and assumption once, just before its first use."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.syntax = contents, Syntax()
        self._declared: set[object] = set()
        # The first to ask for a name gets it without a prime.
        for name in (*(limit.theorem for limit in contents.limits), CONSISTENT):
            self.syntax.name(name, name)
        for proposition in contents.claims:
            if proposition.claim in PROPOSITIONS:
                self.syntax.name(proposition, proposition.claim)
        for thing in (*BUNDLES, *contents.functions, *contents.assumed):
            if thing not in SUMMANDS:
                self.syntax.name(thing)

        self.claims: dict[str, str] = {}
        """The text of each claim by its name. It holds of every model."""
        self.consistent = f"exists model : Model,\n  {self.met()}"
        if contents.positive:
            self.consistent = (
                f"forall {self.syntax.name(consistency.c.head)} : R, {self.consistent}"
            )
        self.text = re.sub("\n{3,}", "\n\n", "\n".join(self._paragraphs()))

    def _paragraphs(self) -> Iterator[str]:
        contents = self.contents
        yield f"{by_hand('Preamble.v')}{IMPLICIT}\n"
        yield from self._model()
        yield _FINITE
        for proposition in contents.claims:
            yield from self._proposition(proposition)
        yield from self._assumptions(bundled(contents.assumed))
        yield from self.definitions(*(each.statement for each in contents.positive))
        yield "End Finite.\n\n(** * The assumptions can all hold at once *)\n"
        if contents.positive:
            yield "(* As c may be near 1, the sharp bound has no smaller constant. *)"
        yield _defined(CONSISTENT, self.consistent) + "\n"
        joint = " /\\ ".join([*self.claims] or ["True"])
        yield _defined("all_claims", f"(forall model : Model, {joint})\n  /\\ {CONSISTENT}") + "\n"

    def _model(self) -> Iterator[str]:
        fields = self.contents.fields
        yield "(** * A model gives a meaning to each of these *)\n\nClass Model : Type := {"
        for field in fields:
            if field in _MEANINGS:
                value, said = _MEANINGS[field]
                head = self.syntax.name(field) + self.syntax.binders(value.arguments)
                yield noted(f"  {head} : {result(field)};", said)
            else:
                kind = " -> ".join([*(TYPES[sort] for sort in field.domain), result(field)])
                yield f"  {self.syntax.name(field)} : {kind};"
        yield "}."
        if A in fields:
            yield _HALTS
        if w in fields and mu.head in fields:
            yield _BUDGET
        yield ""

    def _proposition(self, proposition: Proposition) -> Iterator[str]:
        name, group = (
            self.syntax.name(proposition, proposition.claim),
            grouped(proposition.theorems),
        )
        yield from self._needed(group)
        # A paraphrase that is itself a formula would only say the claim twice.
        if len(proposition.theorems) == 1 and not re.search("[≤≥<>=]", proposition.statement):
            yield comment(proposition.statement)
        self.claims[name] = self.stated(group)
        yield _defined(name, self.claims[name]) + "\n"

    def _needed(self, part: Theorem | Group) -> Iterator[str]:
        if isinstance(part, Theorem):
            yield from self.definitions(part.statement)
            return
        yield from self._assumptions(part.assumed)
        yield from (line for each in part.parts for line in self._needed(each))

    def _assumptions(self, assumed: Iterable[Hypothesis]) -> Iterator[str]:
        name = self.syntax.name
        for each in filter(self._is_new, assumed):
            if isinstance(each, Bundle):
                yield from self._assumptions(each.members)
                yield _defined(name(each), " /\\ ".join(map(name, each.members)))
            else:
                yield from self.definitions(each.statement)
                text = _defined(name(each), self.syntax.closed(each.statement))
                ids = ", ".join(sorted(premise_ids(each)))
                yield noted(text, f"premise {ids}") if ids else text

    def definitions(self, *terms: Term) -> Iterator[str]:
        for function in functions(*terms):
            if function in PARTS and function is not PARTS[function].real:
                yield from self.definitions(*PARTS[function].real.equations)
            elif function.equations and function not in SUMMANDS and self._is_new(function):
                text = folded(self._definition(function))
                yield noted(text, _MEANINGS[function][1]) if function in _MEANINGS else text

    def _definition(self, function: Function) -> str:
        """That of the finite part of a quantity defines its infinite part too."""
        syntax = self.syntax
        lefts, rights = zip(*(equation.arguments for equation in function.equations), strict=True)
        parameters = list(lefts[-1].arguments)
        if len(lefts) > 1:
            parameters[0] = parameters[0].arguments[0]
        head = syntax.name(function) + syntax.binders(parameters)
        bodies = [syntax.value(right, function.sort) for right in rights]
        if function is kl.real:
            infinite = syntax.text(kl.inf.equations[0].arguments[1])
            cases = f"fin => {bodies[0]} | inf => {infinite}"
            return f"Definition {head} part := match part with {cases} end."
        if function in PARTS:
            head, bodies = f"{head} (part : Part)", [re.sub(r" fin\b", " part", b) for b in bodies]
        head += f" : {result(function)}"
        if len(lefts) == 1:
            return f"Definition {head} := {bodies[0]}."
        first, later = (syntax.argument(x.arguments[0], function.domain[0], level=0) for x in lefts)
        return joined(
            f"Fixpoint {head} := match {syntax.text(parameters[0])} with {first} => {bodies[0]}",
            f"| {later} => {bodies[1]} end.",
        )

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._declared
        self._declared.add(thing)
        return is_new

    def stated(self, part: Theorem | Group) -> str:
        if isinstance(part, Theorem):
            return self.syntax.closed(part.statement)
        parts = [self.stated(each) for each in part.parts]
        if len(parts) > 1:
            parts = [_part(each, text) for each, text in zip(part.parts, parts, strict=True)]
        body = " /\\\n  ".join(parts)
        given = " ".join(f"{self.syntax.name(each)} ->" for each in part.assumed)
        return joined(given, body) if given else body

    def proof(self, part: Theorem | Group, proofs: Mapping[Theorem, str]) -> str:
        """Of what is `stated`, from proofs that use each assumption under its `given` name."""
        if isinstance(part, Theorem):
            return proofs[part]
        proof = conjunction([self.proof(each, proofs) for each in part.parts])
        for each in reversed(part.assumed):
            if isinstance(each, Bundle):
                proof = f"let '{assembled(each, self.given)} := {self.given(each)} in {proof}"
            proof = f"(fun {self.given(each)} : {self.syntax.name(each)} => {proof})"
        return proof

    def given(self, hypothesis: Hypothesis) -> str:
        return self.syntax.name((hypothesis, "given"), f"given {self.syntax.name(hypothesis)}")

    def met(self) -> str:
        """What the model of `premises_consistent` makes true."""
        names = " /\\ ".join(map(self.syntax.name, bundled(self.contents.assumed))) or "True"
        positive = (self.syntax.text(theorem.statement) for theorem in self.contents.positive)
        return "\n  /\\ ".join([names, *positive])


def _defined(name: str, text: str) -> str:
    gap = "\n  " if text.startswith("(") else " "
    return folded(f"Definition {name} :={gap}{text}.")


def _part(part: Theorem | Group, text: str) -> str:
    """One of several parts of a claim, under the name of its theorem."""
    (first, *others) = part.parts if isinstance(part, Group) else [part]
    if isinstance(first, Theorem) and not others:
        return joined(comment(first.name), f"({text})")
    return f"({text})" if " " in text else text
