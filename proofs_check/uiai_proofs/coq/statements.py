"""The file of statements. It is what a reader trusts, so it is written to be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from uiai_proofs import consistency, glossary
from uiai_proofs.catalogue import PROPOSITIONS, Proposition
from uiai_proofs.coq import limits
from uiai_proofs.coq.contents import BUNDLES, Contents, Hypothesis, bundled, hypotheses
from uiai_proofs.coq.syntax import TYPES, Syntax, by_hand, comment, conjunction, folded, result
from uiai_proofs.kernel.definitions import SUMMANDS
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import Function, Term, functions, subterms, term
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.mixture import A, h
from uiai_proofs.theory.premises import premise_ids
from uiai_proofs.theory.process import in_agent_slot, in_world_slot, onward

CONSISTENT = "premises_consistent"
_MEANINGS = {part.head: (part, said) for part, said in glossary.MEANINGS}
_WORTH_SHARING = 6
"""Neighbouring theorems with so many assumptions in common state them once."""
_HALTS = """(* the chance of ⊥, which takes the mass that a law leaves over *)
Notation halts law h := (1 - Σ (a < A h) law h a).
"""
_EXPECTATIONS = {
    "expected": """(* E Σ cost, over the n tokens after h *)
Fixpoint expected (cost : History -> R) (n : nat) (h : History) : R :=
  match n with 0 => 0
  | S n => cost h + (Σ (a < A h) move h agent a * expected cost n (extend h agent a)
                   + Σ (a < A h) move h world a * expected cost n (extend h world a)) end.""",
    "over_agent_slots": """Definition over_agent_slots (cost : History -> R) :=
    expected (fun h => ρ h * (If scored h then cost h else 0)).""",
    "over_world_slots": """Definition over_world_slots (cost : History -> R) :=
    expected (fun h => (1 - ρ h) * (If slot h then cost h else 0)).""",
}


class Group(NamedTuple):
    """Some assumptions, and all that is claimed under them."""

    assumed: list[Hypothesis]
    parts: "list[Theorem | Group]"


def grouped(theorems: Sequence[Theorem], given: frozenset[Theorem] = frozenset()) -> Group:
    """Each theorem comes to stand under exactly the assumptions that its proof uses."""

    def shared(some: Sequence[Theorem]) -> set[Theorem]:
        return set.intersection(*(set(hypotheses(theorem)) for theorem in some))

    known, runs = given | shared(theorems), [[theorems[0]]]
    assumed = bundled([each for each in hypotheses(*theorems) if each in known - given])
    if len(theorems) == 1:
        return Group(assumed, [*theorems])
    for theorem in theorems[1:]:
        if len(shared([*runs[-1], theorem]) - known) < _WORTH_SHARING:
            runs.append([])
        runs[-1].append(theorem)
    return Group(assumed, [grouped(run, known) for run in runs])


class Statements:
    """Declares each function and assumption once, just before its first use."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.syntax = contents, Syntax()
        self._declared: set[object] = set()
        # The first to ask for a name gets it without a prime.
        for name in (*BUNDLES, *limits.NAMES, CONSISTENT):
            self.syntax.name(name, name)
        for proposition in (*contents.main, *contents.rest):
            if proposition.claim in PROPOSITIONS:
                self.syntax.name(proposition, proposition.claim)
        for thing in (*contents.functions, *contents.assumed):
            if thing not in SUMMANDS:
                self.syntax.name(thing)

        self.of_any_model: dict[str, str] = {}
        self.of_their_own: dict[str, str] = {}
        """The text of each claim, by its name. Those of the second kind bind their own model."""
        self.text = "\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        contents = self.contents
        yield by_hand("Preamble.v")
        yield from self._model()
        yield "Section ForAnyModel.\nContext {model : Model}.\n"
        yield from map(self._proposition, contents.main)
        if contents.main:
            yield "(** * An infinite horizon and a countable class *)\n"
            yield from (*self._assumptions(limits.ASSUMED), *self.definitions(*limits.DEFINED))
            yield limits.DEFINITIONS
            for limit in limits.LIMITS:
                yield _claim(self.of_any_model, limit.name, limit.statement, limit.text)
            yield "(* The main results end here. *)\n"
        yield from map(self._proposition, contents.rest)
        yield from self._assumptions(bundled(contents.assumed))
        yield from self.definitions(*(each.statement for each in contents.positive))
        yield "End ForAnyModel.\n"
        if contents.main:
            yield limits.CONSTRUCTION
            for limit in limits.COROLLARIES:
                yield _claim(self.of_their_own, limit.name, limit.statement, limit.text)
        yield "(** * The assumptions can all hold at once *)\n"
        said, text = "one model meets every assumption", f"exists model : Model,\n  {self.met()}"
        if contents.positive:
            said = consistency.CONSISTENT.statement
            text = f"forall {self.syntax.name(consistency.c.head)} : R, {text}"
        yield _claim(self.of_their_own, CONSISTENT, said, text)
        if contents.main:
            limit = limits.CONSISTENT
            yield _claim(self.of_their_own, limit.name, limit.statement, limit.text)
        every = " /\\ ".join(self.of_any_model) or "True"
        whole = "\n  /\\ ".join([f"(forall model : Model, {every})", *self.of_their_own])
        yield folded(f"Definition all_claims :=\n  {whole}.\n")

    def _model(self) -> Iterator[str]:
        yield "(** * A model gives a meaning to each of these *)\n\nClass Model : Type := {"
        for field in self.contents.fields:
            kind = " -> ".join([*(TYPES[sort] for sort in field.domain), result(field)])
            if field in _MEANINGS:
                value = self.syntax.text(_MEANINGS[field][0])
                yield "  " + comment(f"{value}: {_meaning(field)}")
            yield f"  {self.syntax.name(field)} : {kind};"
        yield "}.\n"
        if A in self.contents.fields:
            yield _HALTS

    def _proposition(self, proposition: Proposition) -> str:
        name, group = (
            self.syntax.name(proposition, proposition.claim),
            grouped(proposition.theorems),
        )
        needed = "\n".join(self._needed(group)).rstrip()
        claim = _claim(self.of_any_model, name, proposition.statement, self.stated(group))
        return "\n\n".join(filter(None, [f"(** * {name} *)", needed, claim]))

    def _needed(self, part: Theorem | Group) -> Iterator[str]:
        if isinstance(part, Theorem):
            yield from self.definitions(part.statement)
        else:
            yield from self._assumptions(part.assumed)
            yield from (line for each in part.parts for line in self._needed(each))

    def definitions(self, *terms: Term) -> Iterator[str]:
        for function in functions(*terms):
            if function.equations and function not in SUMMANDS and self._is_new(function):
                names, cost = _expectation(function)
                yield from (_EXPECTATIONS[name] for name in names if self._is_new(name))
                if function in _MEANINGS:
                    yield comment(_meaning(function))
                if names:
                    body = (
                        f"{names[-1]} (fun {self.syntax.name(h.head)} => {self.syntax.text(cost)})"
                    )
                    yield folded(f"Definition {self.syntax.name(function)} := {body}.")
                else:
                    yield folded(self.syntax.definition(function))

    def _assumptions(self, assumed: Iterable[Hypothesis]) -> Iterator[str]:
        for each in filter(self._is_new, assumed):
            if isinstance(each, str):
                yield from self._assumptions(BUNDLES[each])
                body = " /\\ ".join(map(self.syntax.name, BUNDLES[each]))
                yield folded(f"Definition {each} := {body}.\n")
                continue
            yield from self.definitions(each.statement)
            if ids := sorted(premise_ids(each)):
                yield comment(f"premise: {', '.join(ids)}")
            body = self.syntax.closed(each.statement)
            yield folded(f"Definition {self.syntax.name(each)} := {body}.")

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._declared
        self._declared.add(thing)
        return is_new

    def stated(self, part: Theorem | Group) -> str:
        if isinstance(part, Theorem):
            return self.syntax.closed(part.statement)
        parts = [self.stated(each) for each in part.parts]
        if len(parts) > 1:
            notes = (_note(each) for each in part.parts)
            parts = [f"{note}({text})" for note, text in zip(notes, parts, strict=True)]
        given = " ".join(f"{self.syntax.name(each)} ->" for each in part.assumed)
        return "\n  ".join(filter(None, [given, " /\\\n  ".join(parts)]))

    def proof(self, part: Theorem | Group, proofs: Mapping[Theorem, str]) -> str:
        """Of what is `stated`, from proofs that use each assumption under its `given` name."""
        if isinstance(part, Theorem):
            return proofs[part]
        proof = conjunction([self.proof(each, proofs) for each in part.parts])
        for each in reversed(part.assumed):
            if isinstance(each, str):
                members = conjunction([self.given(member) for member in BUNDLES[each]])
                proof = f"let '{members} := {self.given(each)} in {proof}"
            proof = f"(fun {self.given(each)} : {self.syntax.name(each)} => {proof})"
        return proof

    def given(self, hypothesis: Hypothesis) -> str:
        return self.syntax.name((hypothesis, "given"), f"given {self.syntax.name(hypothesis)}")

    def met(self) -> str:
        """What the model of `premises_consistent` makes true."""
        names = " /\\ ".join(map(self.syntax.name, bundled(self.contents.assumed))) or "True"
        positive = (self.syntax.text(theorem.statement) for theorem in self.contents.positive)
        return "\n  /\\ ".join([names, *positive])


def _expectation(function: Function) -> tuple[list[str], Term]:
    """If it is E Σ of a cost: the definitions that say so, its own last, and the cost."""
    first, later = (function.equations[i].arguments[1] for i in (0, -1))
    if first is not term(0) or function.domain != ("Nat", "History") or later.head != "+":
        return [], later
    cost, rest = later.arguments
    if rest is not onward(function(n, h)) or n in cost.variables:
        return [], later
    for name, paid in (("over_agent_slots", in_agent_slot), ("over_world_slots", in_world_slot)):
        for part in subterms(cost):
            if part.sort in ("Nat", "Real") and paid(part) is cost:
                return ["expected", name], part
    return ["expected"], cost


def _meaning(function: Function) -> str:
    return _MEANINGS[function][1].replace("`by`", "`who`").replace("(by,", "(who,")


def _note(part: Theorem | Group) -> str:
    (first, *others) = part.parts if isinstance(part, Group) else [part]
    return f"{comment(first.name)}\n  " if isinstance(first, Theorem) and not others else ""


def _claim(claims: dict[str, str], name: str, said: str, text: str) -> str:
    claims[name] = text
    return f"{comment(said)}\n" + folded(f"Definition {name} :=\n  {text}.\n")
