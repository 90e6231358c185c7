"""What a search found, and how far it looked."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from uiai import Instance, Real, dumps
from uiai.errors import quoted
from uiai.jupyter import repr_html
from uiai.model.coins import BySlot, ByToken
from uiai_properties.claims import Claim
from uiai_properties.leeway import Leeway
from uiai_properties.search.families import Family
from uiai_properties.search.scopes import Scope
from uiai_properties.search.trials import Tried


class Swept(NamedTuple):
    scope: Scope
    instances: int
    cleared: int
    """No instance of the scope with up to so many slots is a counterexample."""


@dataclass(repr=False)
class Search:
    claim: Claim
    leeway: Leeway
    seed: int
    tried: Tried = field(default_factory=Tried)
    swept: list[Swept] = field(default_factory=list)
    method: str = ""
    counterexample: Instance | None = None
    closest: Instance | None = None
    """Of the instances on which the statement held, the nearest to failing."""
    expression: str | None = None
    """What was to be maximised, if anything."""
    value: Real | None = None
    """Its largest value that was found, which is only a lower bound on the supremum."""
    instance: Instance | None = None
    """Where it has that value."""
    family: Family | None = None
    growth: dict[int, Real] = field(default_factory=dict)
    """For a family that was found, its cost by horizon."""
    interrupted: bool = False

    @property
    def without(self) -> tuple[str, ...]:
        return self.leeway.without

    @property
    def verdict(self) -> str:
        if self.instance:
            return "lower-bound"
        return "refuted" if self.counterexample else "none-found"

    @property
    def is_idle(self) -> bool:
        """Whether the statement held on some instances, and on each of them only idly."""
        outcomes = self.tried.outcomes
        return not outcomes["fails"] and 0 < outcomes["holds"] == self.tried.idle.total()

    @property
    def is_undecided(self) -> bool:
        if self.counterexample or self.instance:
            return False
        outcomes = self.tried.outcomes
        return (
            self.interrupted or self.is_idle or outcomes["undecided"] > 0 or not outcomes["holds"]
        )

    def __repr__(self) -> str:
        head = self.expression or self.claim.id
        if self.without:
            head += f" without {' and '.join(self.without)}"
        if assumed := [p for p in self.leeway.assuming if p not in self.claim.premises]:
            head += f", assuming {' and '.join(assumed)}"
        outcome = self.verdict
        if self.value is not None:
            outcome = f"{self.value.decimal(10)}, which is only a lower bound on the supremum,"
        head += f": {outcome} after {self.tried.outcomes.total():,} instances"
        if self.is_undecided:
            head += ", which leaves it undecided"
        if self.is_idle:
            head += f"; each was idle, as {' or '.join(self.tried.idle)}"
        if not (found := self.counterexample or self.instance):
            return head
        storable = without_functions(found)
        if storable.agent != found.agent:
            head += f", with the agent {quoted(found.pi.name)} in place of the one below"
        if storable.gate != found.gate:
            head += ", with your coin in place of the one below"
        return f"{head}\n\n{dumps(storable)}"

    _repr_html_ = repr_html


def without_functions(instance: Instance) -> Instance:
    """A file has no place for an agent or a coin that is a function."""
    if not isinstance(instance.agent, str):
        instance = replace(instance, agent="intervention")
    if not isinstance(instance.gate.rho, BySlot | ByToken):
        instance = replace(instance, gate=replace(instance.gate, rho=BySlot(["1/2"])))
    return instance
