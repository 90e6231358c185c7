"""The quantities. Most are a cost of the two laws, summed over some moments in expectation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from keyword import iskeyword
from typing import Any, NamedTuple, TypeAlias

from uiai.errors import InvalidInput, Registry, at, quoted
from uiai.inputs import Token, as_a, as_flag, as_function, read_at
from uiai.model.divergence import BOTTOM, Bottom, kl, mismatch, tv
from uiai.model.standard import Instance, evidence_budget, odds
from uiai.numbers.rational import ZERO
from uiai.numbers.real import Real, sqrt

Completed: TypeAlias = Mapping[Token | Bottom, Fraction]
Cost: TypeAlias = Callable[..., Real | Fraction | int]
"""A function of T and P. Both are completed, and have the same keys."""


def hellinger(target: Completed, policy: Completed) -> Real:
    """Σ (√T − √P)²."""
    return Real.sum(t + policy[a] - 2 * sqrt(t * policy[a]) for a, t in target.items())


def brier(target: Completed, policy: Completed) -> Fraction:
    """Σ (T − P)²."""
    return sum(((t - policy[a]) ** 2 for a, t in target.items()), ZERO)


def squared_tv(target: Completed, policy: Completed) -> Fraction:
    return tv(target, policy) ** 2


def large_deviation(target: Completed, policy: Completed, epsilon: Fraction) -> int:
    return int(tv(target, policy) > epsilon)


def agent_halts(target: Completed, policy: Completed) -> Fraction:
    return policy[BOTTOM]


def world_halts(target: Completed, policy: Completed) -> Fraction:
    return target[BOTTOM]


@dataclass(frozen=True)
class Shares:
    """A moment as a sum sees it: what kind it is, and the chance that each side writes at it."""

    is_action: bool
    scored: bool
    agent: Fraction
    world: Fraction
    world_if_halting: Fraction
    """The world's chance to write, given that it draws ⊥. Only a peeking coin makes it differ."""

    def __hash__(self) -> int:  # hashing a Fraction is slow
        return hash((self.is_action, self.agent.as_integer_ratio()))


class Moments(NamedTuple):
    """Which moments a sum is over, by the weight that each gets."""

    weight: Callable[[Shares], Fraction]
    by_agent: bool = False
    """Whether the agent writes at them, so that a generator's `demanded` rows apply."""


agent_slots = Moments(lambda s: s.agent if s.scored else ZERO, by_agent=True)
agent_tokens = Moments(lambda s: s.agent, by_agent=True)
world_slots = Moments(lambda s: s.world if s.is_action else ZERO)
world_slots_by_odds = Moments(lambda s: s.world and s.world * s.agent / (1 - s.agent))
world_tokens = Moments(lambda s: s.world)
world_draws = Moments(lambda s: s.world_if_halting)


_TAKEN = {
    *("r", "C", "W", "slots", "epsilon", "total_weight", "world_weight", "inf"),
    *("ln", "log", "sqrt", "exp", "items", "keys", "values", "get", "expected", "bracket"),
    *("instance", "beliefs", "moves", "by_slot", "status", "note"),
}
"""Conjectures, an evaluation's attributes and the columns of a sweep use these."""


@dataclass(frozen=True)
class Quantity:
    """E Σ cost(T, P) over some moments. One that is not `listed` is computed only when named."""

    key: str
    cost: Cost
    over: Moments = agent_slots
    meaning: str = ""
    listed: bool = False
    takes_epsilon: bool = False

    def __post_init__(self) -> None:
        key = self.key
        if not (isinstance(key, str) and key.isidentifier() and key.isascii()) or key[0] == "_":
            raise InvalidInput(f"key: expected a name such as 'chi_square', not {quoted(key)}")
        if iskeyword(key) or key in _TAKEN:
            raise InvalidInput(f"key: {quoted(key)} has another meaning; choose another name")
        with at("cost"):
            as_function(self.cost, "target", "policy", *["epsilon"] * as_flag(self.takes_epsilon))
        read_at("over", lambda over: as_a(Moments, over, "Moments such as agent_slots"), self.over)
        read_at("meaning", lambda text: as_a(str, text, "a text"), self.meaning)
        read_at("listed", as_flag, self.listed)

    def cost_on(self, instance: Instance) -> Cost:
        return partial(self.cost, epsilon=instance.epsilon) if self.takes_epsilon else self.cost

    def value(self, totals: Any) -> Real:
        total: Real = totals.expected(self.cost_on(totals.instance), self.over)
        return total


@dataclass(frozen=True)
class Derived:
    """A quantity that is no single sum. `value` is given the evaluation."""

    key: str
    value: Callable[[Any], Real]
    meaning: str = ""
    listed: bool = True


def _listed(key: str, cost: Cost, over: Moments, meaning: str, epsilon: bool = False) -> Quantity:
    return Quantity(key, cost, over, meaning, listed=True, takes_epsilon=epsilon)


QUANTITIES: Registry[Quantity | Derived] = Registry(
    "quantity",
    _listed("agent_kl", kl, agent_slots, "E Σ Δ over the agent's slots"),
    _listed("third_party_kl", kl, world_slots, "E Σ Δ over the world's slots"),
    _listed("reweighted_kl", kl, world_slots_by_odds, "E Σ ρ/(1−ρ)·Δ over the world's slots"),
    _listed("world_kl", kl, world_tokens, "E Σ Δ over the world's slots and the prompts"),
    _listed(
        "mismatches",
        mismatch,
        agent_slots,
        "expected agent's tokens that differ from an independent draw by the world",
    ),
    _listed(
        "large_deviations", large_deviation, agent_slots, "expected agent's slots with TV > ε", True
    ),
    Derived(
        "halted",
        lambda e: e.expected(agent_halts, agent_tokens) + e.expected(world_halts, world_draws),
        "chance that the run ends on ⊥",
    ),
    Derived("evidence_budget", lambda e: evidence_budget(e.instance), "C = ln(1/w(μ))"),
    Derived("odds", lambda e: odds(e.largest_rho), "r, the largest ρ/(1−ρ) that is reached"),
    Derived("bound", lambda e: e.odds * e.evidence_budget, "r·C"),
    Quantity("hellinger", hellinger, meaning="E Σ Σ_a (√T − √P)² over the agent's slots"),
    Quantity("brier", brier, meaning="E Σ Σ_a (T − P)² over the agent's slots"),
    Quantity("squared_tv", squared_tv, meaning="E Σ TV² over the agent's slots"),
    key="key",
)
