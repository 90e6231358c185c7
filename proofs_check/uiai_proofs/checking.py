"""From theorems to verdicts: a proof stands once a solver has refuted each negated obligation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Literal

from uiai.errors import InvalidInput, unknown
from uiai_proofs import solvers
from uiai_proofs.catalogue import PROPOSITIONS, STANDING, Proposition
from uiai_proofs.consistency import CONSISTENT, TIGHT
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.rules import Theorem, ancestors, assumptions
from uiai_proofs.models import Model
from uiai_proofs.semantics import Semantics
from uiai_proofs.theory.calculus import AXIOMS, MEAN_VALUE
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims import CLAIMS, CONJECTURES

PROVED_CLAIMS = tuple(PROPOSITIONS)
KNOWN = {**PROPOSITIONS, CONSISTENT.claim: CONSISTENT}
_SAMPLES = -1, 0, Fraction(1, 4), 1, 4


@dataclass(frozen=True)
class Proof:
    claim: str
    verdict: Literal["proved", "unknown"]
    scope: str
    """`every`: all finite alphabets, classes and horizons. Coq can make it `infinite`."""
    statement: str
    obligations: int
    premises: frozenset[str]
    """The premises that it relies on. It holds without the others."""
    solver: str
    failure: str | None = None
    """The first obligation that did not go through, and why."""
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """If that step does not follow: values that make its facts true and its statement false."""
    theorems: tuple[Theorem, ...] = field(default=(), repr=False, compare=False)
    model: Model = field(default=TIGHT, repr=False, compare=False)
    """Where its assumptions were checked."""

    def __str__(self) -> str:
        if self.failure:
            values = (f"  {name} = {value}" for name, value in self.values.items())
            return "\n".join([f"unknown: it stops at {self.failure}", *values])
        standing = STANDING.union(AXIOMS)
        own = (f"assumed: {each}" for each in assumptions(*self.theorems) if each not in standing)
        premises = ", ".join(sorted(self.premises)) or "none"
        return "\n".join([f"proved: {self.statement}", f"premises: {premises}", *own])


def obligations(theorems: Sequence[Theorem]) -> list[Theorem]:
    return [step for step in ancestors(*theorems) if step.rule == "show"]


class Checker:
    """Proofs share lemmas, so one checker asks each question once."""

    def __init__(self, solver: str = "z3") -> None:
        self.solver = solver
        self._answer = cache(solvers.solver_named(solver))
        self._follows = cache(lambda step: self._answer(smtlib.obligation(step).text))

    def check(self, proposition: Proposition, model: Model = TIGHT) -> Proof:
        theorems = proposition.theorems
        failure, values = next(self._faults(theorems, model), (None, {}))
        return Proof(
            proposition.claim,
            "unknown" if failure else "proved",
            "every",
            proposition.statement,
            len(obligations(theorems)),
            premise_ids(*assumptions(*theorems)),
            self.solver,
            failure,
            values,
            theorems,
            model,
        )

    def _faults(
        self, theorems: Sequence[Theorem], model: Model
    ) -> Iterator[tuple[str, dict[str, str]]]:
        if not obligations(theorems):
            yield "its start: there is no obligation to check", {}
        for step, why, values in self._gaps(theorems):
            yield f"{step.name}: {why}", values
        witnesses = {each: model.witness(each) for each in assumptions(*theorems)}
        for axiom in assumptions(*witnesses.values()):
            if axiom in AXIOMS and (against := _against(axiom)) is not None:
                yield f"{axiom.name}: it is false of the real numbers", against
        for assumption, witness in witnesses.items():
            for _, _, values in self._gaps([witness]):
                why = "it was not shown to hold in the model, so the assumptions may contradict"
                yield f"the assumption [{assumption.name}]: {why}", values
        for theorem in theorems:
            if _is_vacuous(theorem):
                yield f"{theorem.name}: its conditions were not shown to be satisfiable", {}

    def _gaps(self, theorems: Sequence[Theorem]) -> Iterator[tuple[Theorem, str, dict[str, str]]]:
        for step in obligations(theorems):
            if self._follows(step) == "sat":
                script = smtlib.obligation(step)
                _, found = solvers.z3_solve(script.text)
                values = {str(t): found[x] for x, t in script.unknowns.items() if x in found}
                yield step, "it does not follow", values
            elif self._follows(step) != "unsat":
                yield step, f"{self.solver} gave up", {}


@cache
def _against(axiom: Theorem) -> dict[str, str] | None:
    """Values at which a fact about the reals is false. The ξ of a mean value is out of reach."""
    names = sorted(axiom.statement.variables, key=str)
    for sample in () if axiom.name == MEAN_VALUE else product(_SAMPLES, repeat=len(names)):
        values = dict(zip(names, sample, strict=True))
        if not Semantics({}).value(axiom.statement, values):
            return {str(name): str(value) for name, value in values.items()}
    return None


@cache
def _is_vacuous(theorem: Theorem) -> bool:
    """Unless its facts and the conditions in its statement can all hold, it says nothing."""
    conditions, goal = [], theorem.statement
    while goal.head == "=>":
        condition, goal = goal.arguments
        conditions.append(condition)
    script = smtlib.script(*conditions, *(fact.statement for fact in theorem.parents))
    return bool(conditions) and solvers.z3_answer(script.text) != "sat"


checker = cache(Checker)
"""The one checker for a solver, so that no answer is worked out twice in a process."""


def prove(
    claims: Iterable[str] | None = None,
    solver: str = "z3",
    *,
    progress: Callable[[str], None] = lambda _claim: None,
) -> list[Proof]:
    """Check the proofs of these claims, or else of all and then `premises-consistent`.

    A claim that has no proof gives no entry.
    """
    if isinstance(claims, str):
        raise InvalidInput(f"claims: give a list of ids, such as [{claims!r}]")
    chosen = dict.fromkeys(KNOWN if claims is None else claims)
    for claim in chosen:
        if claim not in KNOWN and claim not in CLAIMS and claim not in CONJECTURES:
            raise InvalidInput(unknown("claim", claim, KNOWN))
    check, proofs = checker(solver).check, []
    for claim in filter(KNOWN.__contains__, chosen):
        progress(claim)
        proofs.append(check(KNOWN[claim]))
    return proofs
