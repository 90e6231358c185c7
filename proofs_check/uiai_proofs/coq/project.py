"""The files of a Coq project."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from uiai_proofs import consistency
from uiai_proofs.checking import Proof
from uiai_proofs.coq import report
from uiai_proofs.coq.bundles import assembled, bundled, hypotheses
from uiai_proofs.coq.contents import Contents
from uiai_proofs.coq.derivations import ANY, Derivations
from uiai_proofs.coq.statements import CONSISTENT, Statements, grouped
from uiai_proofs.coq.syntax import IMPLICIT, by_hand, conjunction, folded, free, result
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import Function

OPTIONS = "-Q", ".", "Uiai"


@dataclass(frozen=True)
class Project:
    files: Mapping[str, str]
    gaps: tuple[str, ...]
    """The steps for which no certificate was found. Coq will refuse them."""

    @property
    def sources(self) -> list[str]:
        """The files that Coq reads, in this order."""
        return [name for name in self.files if name.endswith(".v")]


def project(proofs: Sequence[Proof]) -> Project:
    contents = Contents(proofs)
    writer = _Writer(contents)
    derived = "\n".join(writer.proofs())
    sources = {
        "Checker.v": by_hand("Checker.v"),
        "Steps.v": "\n".join(writer.derivations.steps.lemmas),
        "Statements.v": writer.statements.text,
        "Calculus.v": by_hand("Calculus.v"),
        "Support.v": by_hand("Support.v"),
        **{name: by_hand(name) for name in report.FILES if contents.limits},
        "Proofs.v": derived,
        "Claims.v": "\n".join(writer.claims()),
        "Audit.v": _audit(contents.limits),
    }
    files = {"_CoqProject": "\n".join([" ".join(OPTIONS), *sources, ""]), **sources}
    return Project(files, tuple(writer.derivations.steps.gaps))


def _audit(limits: Sequence[report.Limit]) -> str:
    checks = ["(Claims.all_claims : Statements.all_claims)"]
    checks += [f"(Claims.{limit.theorem} : Report.{limit.statement})" for limit in limits]
    listed = ",\n  ".join(checks)
    return (
        "(* What is proved is what was stated. Coq then lists every axiom that the proofs use. *)\n"
        f"From Uiai Require Claims.\nDefinition checked := (\n  {listed}).\n"
        "Print Assumptions checked.\n"
    )


class _Writer:
    """The derivations stand in one section, in which each assumption and each pin is given."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.statements = contents, Statements(contents)
        self.syntax = syntax = self.statements.syntax
        self.c = syntax.name(consistency.c.head)
        self.given = {each: self.statements.given(each) for each in contents.assumed}
        self.given |= {pin: syntax.name(pin, "pin") for pin in contents.pins}
        self.derivations = Derivations(syntax, self.given)

        self.exported: list[str] = []
        self.applied: dict[Theorem, str] = {}
        """A proof of each theorem, for use outside the section."""
        for theorem in dict.fromkeys([*contents.theorems, *contents.of_model]):
            name = syntax.name((theorem, "exported"), f"theorem {len(self.applied) + 1}")
            needed = (name for each, name in self.given.items() if each in hypotheses(theorem))
            given = ["model", self.c] if theorem in contents.of_model else ["model"]
            taken = " ".join([*given, *needed])
            self.exported.append(
                f"Lemma {name} : {syntax.closed(theorem.statement)}.\n"
                f"Proof using {taken}. exact {self.derivations.name(theorem)}. Qed.\n"
            )
            self.applied[theorem] = f"(@{name} {taken})"

    def proofs(self) -> Iterator[str]:
        contents, statements, syntax = self.contents, self.statements, self.syntax
        yield "(* The kernel's derivations. Each solver step is a lemma of Steps.v. *)"
        yield "From Coq Require Import Reals.\nFrom Uiai Require Import Statements."
        yield "From Uiai Require Calculus Support Steps."
        yield f"{IMPLICIT}\n"
        yield "Section ForAnyModel.\nContext {model : Model}."
        yield from statements.definitions(*contents.terms)
        yield "End ForAnyModel.\n"
        yield from self.derivations.defaults()
        yield f"\nSection Derivations.\nContext {{model : Model}} ({self.c} : R)."
        for each, name in self.given.items():
            stated = syntax.closed(each.statement) if each in contents.pins else syntax.name(each)
            yield f"Context ({name} : {stated})."
        yield from ("", *self.derivations.lemmas, *self.exported, "End Derivations.\n")
        yield from self._the_model()
        yield from self._the_model_holds()

    def _record(self, values: Mapping[object, str]) -> str:
        return " ".join(["Build_Model", *(f"({values[field]})" for field in self.contents.fields)])

    def _the_model(self) -> Iterator[str]:
        """Each function gets its meaning in a model that has the meanings before it."""
        syntax, c = self.syntax, self.c
        values: dict[object, str] = {field: _any(field) for field in self.contents.fields}
        for field, pin in self.contents.model.pins.items():
            if pin in self.contents.pins and isinstance(field, Function):
                left, right = pin.statement.arguments
                name = syntax.name((field, "meaning"), f"meaning of {field.name}")
                yield (
                    f"Definition {name} ({c} : R){syntax.binders(left.arguments)} : {result(field)}"
                    f" := let model := {self._record(values)} in\n"
                    f"  {syntax.value(right, field.sort)}."
                )
                values[field] = f"{name} {c}"
        yield f"Definition the_model ({c} : R) := {self._record(values)}.\n"

    def _the_model_holds(self) -> Iterator[str]:
        contents, syntax, c = self.contents, self.syntax, self.c
        yield f"Lemma the_model_holds ({c} : R) : let model := the_model {c} in"
        yield f"  {self.statements.met()}.\nProof.\n  intros model."
        for pin in contents.pins:
            proof = syntax.fun(free(pin.statement), self.derivations.equation(pin.statement))
            yield f"  assert ({self.given[pin]} : {syntax.closed(pin.statement)}) by exact {proof}."
        shown = {each: self.applied[witness] for each, witness in contents.witnesses.items()}
        held = [assembled(each, shown.__getitem__) for each in bundled(contents.assumed)]
        positive = [self.applied[theorem] for theorem in contents.positive]
        yield f"  exact {conjunction([*(held or ['I']), *positive])}.\nQed.\n"

    def claims(self) -> Iterator[str]:
        contents, statements, c = self.contents, self.statements, self.c
        yield "(* Each statement, as a theorem. *)\nFrom Coq Require Import Reals."
        yield "From Uiai Require Export Statements.\nFrom Uiai Require Import Proofs."
        for module in dict.fromkeys(limit.module for limit in contents.limits):
            yield f"From Uiai Require {module}."
        yield f"{IMPLICIT}\n"
        for each in contents.claims:
            name = self.syntax.name(each)
            proof = statements.proof(grouped(each.theorems), self.applied)
            stated = f"forall model : Model,\n  {statements.claims[name]}"
            yield _theorem(name, stated, f"(fun model => {proof})")
        exhibited = f"(fun {c} => ex_intro _ (the_model {c}) (the_model_holds {c}))"
        proof = exhibited if contents.positive else f"({exhibited} 0)"
        yield _theorem(CONSISTENT, statements.consistent, proof)
        joint = conjunction([f"({name} model)" for name in statements.claims] or ["I"])
        proof = conjunction([f"(fun model => {joint})", CONSISTENT])
        yield _theorem("all_claims", "Statements.all_claims", proof)
        for limit in contents.limits:
            name = limit.statement
            yield _theorem(limit.theorem, f"Report.{name}", f"{limit.module}.{name}")


def _theorem(name: str, statement: str, proof: str) -> str:
    return folded(f"Theorem {name} : {statement}.") + f"\nProof. exact {proof}. Qed.\n"


def _any(field: Function) -> str:
    return "fun _ => " * len(field.domain) + (ANY | {"Bool": "True"})[field.sort]
