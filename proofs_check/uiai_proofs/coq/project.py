"""A Coq project for some proofs: its files, and the order in which Coq reads them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from uiai.errors import InvalidInput
from uiai_proofs import consistency
from uiai_proofs.catalogue import PROPOSITIONS
from uiai_proofs.checking import Proof
from uiai_proofs.coq import limits
from uiai_proofs.coq.derivations import ANY, Derivations, mean_points
from uiai_proofs.coq.statements import BUNDLES, Vocabulary, bundled, conjunction, hypotheses
from uiai_proofs.coq.syntax import BUILT_IN, Syntax, comment, folded, free
from uiai_proofs.kernel.rules import Theorem, ancestors
from uiai_proofs.kernel.terms import Function, Term, functions
from uiai_proofs.models import Model
from uiai_proofs.theory import mixture, process

_CONSISTENT = "premises_consistent"
_IMPORTS = "From Coq Require Import Reals.\nFrom Uiai Require {}.\n"
_AUDIT = """(* The claims are those of Statements.v, and rest on no axiom of this project. *)
From Uiai Require Statements Claims.
Definition checked : Uiai.Statements.all_claims := Uiai.Claims.all_claims.
Print Assumptions checked.
"""
_CLASS = mixture.N.head, mixture.w, mixture.nu, process.mu.head, process.belief


@dataclass(frozen=True)
class Project:
    files: Mapping[str, str]
    """The text of each file. Coq reads those that end in `.v` in this order."""
    claims: tuple[str, ...]
    limits: tuple[limits.Limit, ...]
    gaps: tuple[str, ...]
    """The steps for which no certificate was found. Coq will refuse them."""


def project(proofs: Iterable[Proof], model: Model = consistency.TIGHT) -> Project:
    """The model is the one in which the proofs' assumptions are shown to hold together."""
    stated = [proof for proof in proofs if proof.claim != consistency.CONSISTENT.claim]
    if len({proof.claim for proof in stated}) < len(stated):
        raise InvalidInput("proofs: each needs a name of its own")
    if not all(proof.theorems for proof in stated):
        raise InvalidInput("proofs: each needs a theorem")
    return _Writer(stated, model).project()


def _by_hand(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _is_ours(proof: Proof) -> bool:
    return proof.claim in PROPOSITIONS and proof.theorems == PROPOSITIONS[proof.claim].theorems


class _Writer:
    def __init__(self, proofs: Sequence[Proof], model: Model) -> None:
        self.syntax, self.model = Syntax(), model
        self.words, is_tight = Vocabulary(self.syntax), model is consistency.TIGHT
        ours = {proof.claim: proof for proof in proofs if _is_ours(proof)}
        has_limits = is_tight and all(limit.claim in ours for limit in limits.LIMITS)
        self.main = [ours[limit.claim] for limit in limits.LIMITS if has_limits]
        self.rest = [proof for proof in proofs if proof not in self.main]
        self.finite = limits.FINITE if has_limits else {}
        self.positive = [consistency.POSITIVE] if is_tight else []

        self.theorems = [t for proof in (*self.main, *self.rest) for t in proof.theorems]
        self.assumed = hypotheses(*self.theorems, *self.finite.values())
        self.witnesses = [*map(model.witness, self.assumed), *self.positive]
        self.theorems += self.finite.values()
        self.terms = [step.statement for step in ancestors(*self.theorems, *self.witnesses)]
        first = [each.statement for each in (*self.assumed, *self.theorems)]
        fixed = {*BUILT_IN, *mean_points(), consistency.c.head}
        used = functions(*first, *self.terms)
        self.fields = [f for f in used if not f.equations and f not in fixed]

        # The first to ask for a name gets it without a prime.
        for name in (*BUNDLES, *limits.FINITE, *limits.NAMES, _CONSISTENT):
            self.syntax.name(name, name)
        for proof in sorted(proofs, key=lambda proof: not _is_ours(proof)):
            self.syntax.name(proof, proof.claim)
        for thing in (*used, consistency.c.head, *self.assumed):
            if isinstance(thing, Theorem) or thing.name != "sum":
                self.syntax.name(thing)
        self.claims: dict[str, str] = {}
        """What Claims.v states under each name."""

    def project(self) -> Project:
        statements = "\n".join(self._statements())
        pins = [pin for pin in hypotheses(*self.witnesses) if pin not in self.assumed]
        given = {each: self.words.given(each) for each in (*self.assumed, *pins)}
        derivations = Derivations(self.syntax, given)
        proofs, scripts = self._proofs(derivations, given, pins)
        written = {
            "Statements.v": statements,
            "Support.v": _by_hand("Support.v"),
            "Checker.v": _by_hand("Checker.v"),
            "Steps.v": "\n".join(derivations.steps.lemmas),
            "Proofs.v": proofs,
            **({"Limits.v": _by_hand("Limits.v")} if self.main else {}),
            "Claims.v": "\n".join(self._claims(scripts)),
            "Audit.v": _AUDIT,
        }
        return Project(
            {"_CoqProject": "\n".join(["-Q . Uiai", *written, ""]), **written},
            (*(proof.claim for proof in (*self.main, *self.rest)), consistency.CONSISTENT.claim),
            (*limits.LIMITS, limits.CONSISTENT) if self.main else (),
            tuple(derivations.steps.gaps),
        )

    def _statements(self) -> Iterator[str]:
        words = self.words
        yield _by_hand("Preamble.v")
        yield "(** * A model gives a meaning to each of these *)\n"
        yield words.model(self.fields)
        yield "Section ForAnyModel.\nContext {model : Model}.\n"
        for proof in self.main:
            yield from self._state(proof)
        if self.main:
            yield "(** * An infinite horizon and a countable class *)\n"
            yield from (*words.assumptions(limits.ASSUMED), *words.definitions(*limits.DEFINED))
            yield limits.DEFINITIONS
            for limit in limits.LIMITS:
                yield self._claim(limit.name, limit.statement, limit.text)
        for proof in self.rest:
            yield from self._state(proof)
        stated = bundled(self.assumed)
        yield from words.assumptions(stated)
        yield from words.definitions(*(each.statement for each in self.positive))
        yield "End ForAnyModel.\n\n(** * The assumptions can all hold at once *)\n"
        universal = list(self.claims)
        said = consistency.CONSISTENT.statement if self.positive else "one model meets them all"
        yield self._claim(_CONSISTENT, said, f"forall {self._c} : R, exists model : Model,\n  {self._met}", "")
        if self.main:
            limit = limits.CONSISTENT
            yield self._claim(limit.name, limit.statement, limit.text, "")
        every = " /\\ ".join([*universal, "True"] if len(universal) < 1 else universal)
        whole = [f"(forall model : Model, {every})", *list(self.claims)[len(universal) :]]
        yield folded("Definition all_claims :=\n  " + "\n  /\\ ".join(whole) + ".\n")

    def _state(self, proof: Proof) -> Iterator[str]:
        yield f"{comment(f'* {proof.claim}').replace('(* *', '(** *')}\n"
        if needed := self.words.needed_by(proof.theorems):
            yield "\n".join(needed).rstrip() + "\n"
        yield self._claim(self.syntax.name(proof), proof.statement, self.words.claim(proof.theorems))

    def _claim(self, name: str, said: str, text: str, scope: str = "forall model : Model,") -> str:
        self.claims[name] = f"{scope}\n  {text}"
        return f"{comment(said)}\n" + folded(f"Definition {name} :=\n  {text}.\n")

    @property
    def _c(self) -> str:
        return self.syntax.name(consistency.c.head)

    @property
    def _met(self) -> str:
        names = " /\\ ".join(map(self.words.name, bundled(self.assumed))) or "True"
        return "\n  /\\ ".join([names, *(self.syntax.text(t.statement) for t in self.positive)])

    def _proofs(
        self, derivations: Derivations, given: Mapping[Theorem, str], pins: Sequence[Theorem]
    ) -> tuple[str, dict[str, str]]:
        """Proofs.v, and a proof of each claim from it."""
        syntax, words, c = self.syntax, self.words, self._c
        exported, applied = [], {}
        for theorem in dict.fromkeys([*self.theorems, *self.witnesses]):
            name, needs = syntax.name((theorem, "whole"), f"theorem {len(applied) + 1}"), set(hypotheses(theorem))
            taken = " ".join(["model", *[c] * (theorem in self.witnesses), *(given[each] for each in given if each in needs)])
            stated = syntax.closed(theorem.statement)
            exported.append(f"Lemma {name} : {stated}.\nProof using {taken}. exact {derivations.name(theorem)}. Qed.\n")
            applied[theorem] = f"(@{name} {taken})"
        held = dict(zip(self.assumed, map(applied.__getitem__, self.witnesses), strict=False))
        parts = [conjunction([held[m] for m in BUNDLES[each]]) if isinstance(each, str) else held[each] for each in bundled(self.assumed)]
        met = conjunction([*(parts or ["I"]), *(applied[each] for each in self.positive)])
        lines = [
            "(* The kernel's derivations. Each solver step is a lemma of Steps.v. *)",
            _IMPORTS.format("Import Statements Support") + "From Uiai Require Steps.\n",
            f"Section ForAnyModel.\nContext {{model : Model}}.",
            *words.definitions(*self.terms),
            "End ForAnyModel.\n",
            *derivations.defaults(),
            f"\nSection Derivations.\nContext {{model : Model}} ({c} : R).",
            *(f"Context ({given[each]} : {words.name(each)})." for each in self.assumed),
            *(f"Context ({given[pin]} : {syntax.closed(pin.statement)}).\n" for pin in pins),
            *derivations.lemmas,
            *exported,
            "End Derivations.\n",
            *self._the_model(),
            f"Lemma the_model_holds ({c} : R) : let model := the_model {c} in\n  {self._met}.\nProof. intros model.",
            *(
                f"  assert ({given[pin]} : {syntax.closed(pin.statement)})\n"
                f"    by exact {syntax.fun(free(pin.statement), derivations.equation(pin.statement))}."
                for pin in pins
            ),
            f"  exact {met}.\nQed.\n",
        ]
        for name, theorem in self.finite.items():
            lines.append(f"Lemma {name} : forall model : Model, {words.claim([theorem])}.")
            lines.append(f"Proof. exact (fun model => {words.proof([theorem], applied)}). Qed.\n")
        if self.main:
            new = {field: f"new{i}" for i, field in enumerate(_CLASS)}
            record = self._record({f: new.get(f, syntax.name(f)) for f in self.fields})
            lines.append(f"Definition with_class (model : Model) {' '.join(new.values())} := {record}.\n")
        scripts = {
            syntax.name(proof): f"fun model => {words.proof(proof.theorems, applied)}"
            for proof in (*self.main, *self.rest)
        }
        scripts[_CONSISTENT] = f"fun {c} => ex_intro _ (the_model {c}) (the_model_holds {c})"
        return "\n".join(lines), scripts

    def _the_model(self) -> Iterator[str]:
        """Each function gets its meaning in a model that has the meanings before it."""
        syntax, c = self.syntax, self._c
        values = {
            field: "(" + "fun _ => " * len(field.domain) + ("True" if field.sort == "Bool" else ANY[field.sort]) + ")"
            for field in self.fields
        }
        for field, pin in self.model.pins.items():
            if isinstance(field, Function) and field in values:
                left, right = pin.statement.arguments
                name = syntax.name((field, "meaning"), f"meaning of {field.name}")
                body = syntax.fun(left.arguments, syntax.value(right, field.sort))
                yield f"Definition {name} ({c} : R) := let model := {self._record(values)} in\n  {body}."
                values[field] = f"{name} {c}"
        yield f"Definition the_model ({c} : R) := {self._record(values)}.\n"

    def _record(self, values: Mapping[Function, str]) -> str:
        return " ".join(["Build_Model", *(f"({value})" for value in values.values())])

    def _claims(self, scripts: Mapping[str, str]) -> Iterator[str]:
        yield "(* Each claim of Statements.v, as a theorem. *)"
        yield _IMPORTS.format("Export Statements") + "From Uiai Require Import Proofs."
        yield "From Uiai Require Limits.\n" * bool(self.main)
        for name, text in self.claims.items():
            yield folded(f"Theorem {name} : {text}.")
            yield f"Proof. exact ({scripts.get(name, f'Limits.{name}')}). Qed.\n"
        universal = [f"({name} model)" for name, text in self.claims.items() if text.startswith("forall model")]
        parts = [f"(fun model => {conjunction(universal or ['I'])})", *list(self.claims)[len(universal) :]]
        yield f"Theorem all_claims : Statements.all_claims.\nProof. exact {conjunction(parts)}. Qed.\n"
