"""From theorems to verdicts: a proof stands once a solver has refuted each negated obligation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Literal

from uiai.errors import InvalidInput, unknown
from uiai_proofs import solvers
from uiai_proofs.catalogue import ENTRIES, Entry
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.rules import Theorem, ancestors
from uiai_proofs.kernel.terms import Term, Variable
from uiai_proofs.shapes import shape
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims import CLAIMS, CONJECTURES

PROVED_CLAIMS = tuple(dict.fromkeys(entry.claim for entry in ENTRIES))


@dataclass(frozen=True)
class Proof:
    claim: str
    verdict: Literal["proved", "refuted", "unknown"]
    scope: str
    """`every` for all finite alphabets, classes and horizons; or else the shape that it covers."""
    statement: str
    obligations: int
    premises: frozenset[str]
    """The premises that it relies on. It holds without the others."""
    solver: str
    failure: str | None = None
    """The first obligation that did not go through, and why."""
    counterexample: Mapping[str, Fraction] | None = field(default=None, hash=False)
    """Inputs on which the reference, run exactly, breaks the claim."""
    theorems: tuple[Theorem, ...] = field(default=(), repr=False, compare=False)


def obligations(theorems: Sequence[Theorem]) -> list[Theorem]:
    return [step for step in ancestors(*theorems) if step.rule == "show"]


def _conditions(step: Theorem) -> list[Term]:
    """Its facts, and the conditions in its statement. Unless all can hold, it says nothing."""
    conditions, goal = [fact.statement for fact in step.parents], step.statement
    while goal.head == "=>":
        condition, goal = goal.arguments
        conditions.append(condition)
    return conditions


class Checker:
    """Proofs share lemmas, so one checker asks each question once."""

    def __init__(self, solver: str = "z3") -> None:
        self.solver = solver
        self._answer = cache(solvers.solver_named(solver))
        self._satisfy = cache(solvers.z3_answer)
        self.fault = cache(self._fault)

    def _fault(self, step: Theorem) -> str | None:
        answer = self._answer(smtlib.obligation(step).text)
        if answer != "unsat":
            return "it does not follow" if answer == "sat" else f"{self.solver} gave up"
        given = _conditions(step)
        searches = (smtlib.script(*hints, *given).text for hints in (shape.at_samples(step), ()))
        if "sat" not in map(self._satisfy, searches):
            return "its premises were not shown to be satisfiable"
        return None

    def check(self, entry: Entry) -> Proof:
        theorems = tuple(entry.theorems())
        steps = obligations(theorems)
        assumed = (premise_ids(step) for step in ancestors(*theorems) if step.rule == "assume")
        failed = next((step for step in steps if self.fault(step)), None)
        found = _replay(entry.code, failed) if failed and entry.code else None
        failure = f"{failed.name}: {self.fault(failed)}" if failed else None
        if not steps:
            failure = "its start: there is no obligation to check"
        return Proof(
            entry.claim,
            "refuted" if found else "unknown" if failure else "proved",
            entry.scope,
            entry.statement,
            len(steps),
            entry.built_in.union(*assumed),
            self.solver,
            failure,
            found,
            theorems,
        )


def _replay(code: shape.Claim, failed: Theorem) -> dict[str, Fraction] | None:
    """A model knows nothing of ln, or of the other steps, so only an exact run can refute."""
    script = smtlib.obligation(failed)
    model = solvers.z3_model(script.text)
    heads = {name: script.unknowns[name].head for name in model if name in script.unknowns}
    values = {head.name: model[name] for name, head in heads.items() if isinstance(head, Variable)}
    return shape.counterexample(code, values) or shape.counterexample(code, {})


def prove(
    claims: Iterable[str] | None = None,
    solver: str = "z3",
    *,
    progress: Callable[[str], None] = lambda _claim: None,
) -> list[Proof]:
    """Check each proof of these claims, or of all. A claim that has no proof gives no entry."""
    chosen = dict.fromkeys(PROVED_CLAIMS if claims is None else claims)
    for claim in chosen:
        if claim not in CLAIMS and claim not in CONJECTURES:
            raise InvalidInput(unknown("claim", claim, CLAIMS))
    checker, proofs = Checker(solver), []
    for claim in chosen:
        progress(claim)
        proofs += [checker.check(entry) for entry in ENTRIES if entry.claim == claim]
    return proofs
