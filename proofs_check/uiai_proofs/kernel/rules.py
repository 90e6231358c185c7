"""The rules of proof: the only code that makes a `Theorem`.

A theorem holds for all values of its variables, given the assumptions among its ancestors, once a
solver has answered `unsat` to the obligation of every ancestor made by `show`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import InitVar, dataclass, replace
from functools import cache
from typing import Literal

from uiai_proofs.kernel.terms import (
    Function,
    Operand,
    Term,
    Unsound,
    bottom_up,
    constructors,
    implies,
    term,
)

_KEY = object()


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    key: InitVar[object]
    rule: Literal["assume", "define", "equals", "substitute", "show", "hypothesis", "induct"]
    name: str
    statement: Term
    parents: tuple[Theorem, ...] = ()
    pending: frozenset[tuple[Term, Term]] = frozenset()
    """The induction hypotheses that it still rests on, each after the variable that it fixes."""
    varied: frozenset[Term] = frozenset()
    """The variables for whose every value those hypotheses have been taken to hold."""
    values: tuple[tuple[Term, Term], ...] = ()
    """What `substitute` put for each variable, or the two values that `equals` put for one."""
    context: Term | None = None
    """The term in which `equals` put them."""
    variable: Term | None = None
    """The variable of an induction, or of its hypothesis."""

    def __post_init__(self, key: object) -> None:
        if key is not _KEY:
            raise Unsound("a theorem comes only from a rule of the kernel")
        if not isinstance(self.name, str) or term(self.statement).sort != "Bool":
            raise Unsound("a theorem has a name, and then a formula, such as x <= y")

    def __repr__(self) -> str:
        return f"{self.name}: {self.statement}"

    def at(self, values: Mapping[Term, Operand]) -> Theorem:
        """Substitution: what holds for all values holds for these."""
        _require_arbitrary(values, self.pending)
        statement = self.statement.at(values)
        varied = self.varied.union(values if self.pending else ())
        put = tuple((x, term(value)) for x, value in values.items())
        return Theorem(_KEY, "substitute", self.name, statement, (self,), self.pending, varied, put)


def assume(name: str, statement: Term) -> Theorem:
    """An assumption, for all values of its variables. Every proof that uses it lists it."""
    return Theorem(_KEY, "assume", name, statement)


def definition(function: Function, case: int = 0) -> Theorem:
    return Theorem(_KEY, "define", function.name, function.equations[case])


def equals(value: Term, x: Term, one: Term, other: Term) -> Theorem:
    """Equals may stand for x in a value. The solver is not told even this about functions."""
    statement = implies(one == other, value.at({x: one}) == value.at({x: other}))
    values = (x, one), (x, other)
    return Theorem(_KEY, "equals", "equals for equals", statement, values=values, context=value)


def show(name: str, statement: Term, *facts: Theorem) -> Theorem:
    """The statement follows from the facts by real arithmetic. This is one solver obligation."""
    for fact in facts:
        if not isinstance(fact, Theorem):
            raise Unsound(f"{name}: each fact must be a theorem, and {fact!r} is not")
    pending = frozenset[tuple[Term, Term]]().union(*(fact.pending for fact in facts))
    varied = frozenset[Term]().union(*(fact.varied for fact in facts))
    return Theorem(_KEY, "show", name, statement, facts, pending, varied)


def induct(
    name: str,
    x: Term,
    invariant: Term,
    base: Iterable[Theorem],
    step: Callable[[Theorem], Iterable[Theorem]],
) -> Theorem:
    """Induction on a natural number or a history. Both goals are made here, from the invariant.

    `base` and `step` only supply facts. The step is handed the hypothesis, and may use it inside
    further inductions. It holds for this x, and for all values of each other variable that no
    enclosing induction has fixed.
    """
    zero, successor = constructors(x)
    if (successor.variables - {x}) & invariant.variables:
        raise Unsound("the invariant may not name the last letter of a history, or its writer")
    own = frozenset([(x, invariant)])
    hypothesis = Theorem(_KEY, "hypothesis", name, invariant, (), own, variable=x)
    first = show(f"{name}: base", invariant.at({x: zero}), *base)
    later = show(f"{name}: step", invariant.at({x: successor}), *step(hypothesis))
    pending = first.pending | (later.pending - own)
    varied = first.varied | later.varied | successor.variables if pending else frozenset()
    _require_arbitrary(varied, pending)
    return Theorem(_KEY, "induct", name, invariant, (first, later), pending, varied, variable=x)


def _require_arbitrary(chosen: Iterable[Term], pending: frozenset[tuple[Term, Term]]) -> None:
    if not {x for x, _ in pending}.isdisjoint(chosen):
        raise Unsound("an induction hypothesis holds for one value of its variable, not for all")


def discharge(theorem: Theorem, *proofs: Theorem) -> Theorem:
    """The same derivation, with each assumption that one of the proofs states replaced by it."""
    ancestors(*proofs)  # none may rest on an open hypothesis
    proved = {proof.statement: proof for proof in proofs}
    new: dict[Theorem, Theorem] = {}
    for step in ancestors(theorem):
        if step.rule == "assume":
            new[step] = proved.get(step.statement, step)
        else:
            new[step] = _resting_on(step, tuple(new[fact] for fact in step.parents))
    return new[theorem]


@cache
def _resting_on(step: Theorem, parents: tuple[Theorem, ...]) -> Theorem:
    return step if parents == step.parents else replace(step, key=_KEY, parents=parents)


def ancestors(*theorems: Theorem) -> list[Theorem]:
    """All that these finished theorems rest on, themselves included, each after its parents."""
    if any(theorem.pending for theorem in theorems):
        raise Unsound("an induction hypothesis has escaped from its induction")
    return list(bottom_up(theorems, lambda theorem: theorem.parents))


def assumptions(*theorems: Theorem) -> list[Theorem]:
    return [step for step in ancestors(*theorems) if step.rule == "assume"]
