"""What a premise declares: how it is tested on an instance, broken, and put back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Protocol, TypeAlias

from uiai.errors import Registry, at, quoted
from uiai.evaluator.evaluation import Evaluation
from uiai.inputs import as_a, as_function, ask
from uiai.model import standard
from uiai.model.coins import BySlot
from uiai.model.runs import Moment
from uiai.model.standard import Instance
from uiai.words import history_text

Dial: TypeAlias = Callable[[Hashable, Fraction], Fraction]
"""`dial(name, default)` is a number from 0 to 1 that a search tunes, or leaves at `default`."""

Freedom: TypeAlias = Literal["any weights", "any world", "any rows", "any ρ"]
"""Limits on the parts from which a search builds its instances, each of which it can lift."""


class Examined(Protocol):
    """What the test of a premise is given."""

    instance: Instance

    @property
    def evaluation(self) -> Evaluation:
        """It is worked out when it is first used."""

    @property
    def earliest(self) -> Iterable[Moment]:
        """A few of the first moments, so that a breach can name its place."""


@dataclass(frozen=True)
class Growth:
    """How a cost passes any constant, where losing a premise lets its bound grow with it.

    Slot i costs a fixed amount times `rate(i)`, under `rho(i)` if that is given.
    """

    rate: Callable[[int], Fraction]
    rho: Callable[[int], Fraction] | None
    ceiling: str
    """A constant for the saved instance to pass. `{}` stands for what r multiplies."""
    words: str
    idle: str
    """Why the bound as stated then says nothing."""
    steady: Growth | None = None
    """Where this rate falls to 0, a pattern whose rate does not."""

    def coin(self, slots: int) -> BySlot | None:
        return BySlot([self.rho(i) for i in range(1, slots + 1)]) if self.rho else None


@dataclass(frozen=True)
class Premise:
    id: str
    words: str
    breach: Callable[[Examined], str | None]
    """Where an instance breaks it and by how much, or None if it does not."""
    loosen: Callable[[Instance, Dial], Instance] | None = None
    """Changes an instance of a search, which meets the premise, so that it may break it."""
    restore: Callable[[Instance], Instance] = lambda instance: instance
    """The nearest instance that meets it."""
    instead: str = "The instances need not meet it."
    """What the instances of a search without it are like."""
    agent: str | None = None
    """For a premise about the agent, the one that a search without it takes."""
    shortest_action: int = 1
    """How many symbols an action must have for its loss to show."""
    follows_from: str | None = None
    """A stronger premise. What breaks this one breaks both, so waiving either waives both."""
    growth: Growth | None = None
    frees: Freedom | None = None
    """In place of `loosen`, where what breaks it need not be a change to a standard instance."""

    def __post_init__(self) -> None:
        with at(f"the premise {quoted(self.id)}"):
            as_function(self.breach, "case")
            as_function(self.restore, "instance")
            if self.loosen is not None:
                as_function(self.loosen, "instance", "dial")

    @property
    def is_standard(self) -> bool:
        """Whether every instance of a search meets it, unless it is dropped."""
        return bool(self.loosen or self.frees or self.agent or self.growth)

    def breach_in(self, case: Examined) -> str | None:
        return ask("premise", self.breach, (case,), _as_breach, self.id)

    def loosened(self, instance: Instance, dial: Dial) -> Instance:
        if self.loosen is None:
            return instance
        return ask("premise", self.loosen, (instance, dial), _as_instance, self.id)


def _as_breach(answer: object) -> str | None:
    if answer is None:
        return None
    return as_a(str, answer, "None if the premise is met, or else a text that says what breaks it")


def _as_instance(answer: object) -> Instance:
    return as_a(Instance, answer, "an Instance")


PREMISES: Registry[Premise] = standard.PREMISES


def waived(instance: Instance) -> set[str]:
    """The premises whose absence does not excuse a claim on this instance."""
    ids = set(instance.waive)
    for premise in PREMISES.values():
        if premise.follows_from and ids & {premise.id, premise.follows_from}:
            ids |= {premise.id, premise.follows_from}
    return ids


def place(moment: Moment) -> str:
    after = history_text(moment.history)
    return f"at slot {moment.slot}, after {after}" if moment.slot else "at the start"
