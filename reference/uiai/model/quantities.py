"""The quantities. Most are a cost of the two laws, summed over some moments in expectation.

A moment is a history h at which a token is about to be written. There T is the world's law of the
token, P is the agent's, and Δ = KL(T ‖ P). The sum is Σ_h Pr(h) · weight(h) · cost(T, P), where the
weight says which moments count: for the agent's slots, it is the chance ρ that the agent writes.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from uiai import inputs
from uiai.errors import AtHistory, Registry, at
from uiai.inputs import Token
from uiai.model.divergence import BOTTOM, Bottom, kl, mismatch, tv
from uiai.model.standard import Instance, evidence_budget, odds
from uiai.numbers.rational import ZERO, total
from uiai.numbers.real import Real, sqrt

Completed: TypeAlias = Mapping[Token | Bottom, Fraction]
Cost: TypeAlias = Callable[..., Real | Fraction | int]
"""A function of the world's law T and the agent's law P, both completed, with the same keys."""

# Costs. Two more are `kl` and `mismatch`, which are among the divergences.


def hellinger(target: Completed, policy: Completed) -> Real:
    """Σ_a (√T − √P)²."""
    return Real.sum(t + policy[a] - 2 * sqrt(t * policy[a]) for a, t in target.items())


def brier(target: Completed, policy: Completed) -> Fraction:
    """Σ_a (T − P)²."""
    return total([(t - policy[a]) ** 2 for a, t in target.items()])


def squared_tv(target: Completed, policy: Completed) -> Fraction:
    return tv(target, policy) ** 2


def large_deviation(target: Completed, policy: Completed, epsilon: Fraction) -> int:
    """1 if TV(T, P) > ε, and otherwise 0."""
    return int(tv(target, policy) > epsilon)


def agent_halts(target: Completed, policy: Completed) -> Fraction:
    return policy[BOTTOM]


def world_halts(target: Completed, policy: Completed) -> Fraction:
    return target[BOTTOM]


# The moments that a sum is over


@dataclass(frozen=True)
class Shares:
    """A moment as a sum sees it: what kind it is, and the chance that each side writes at it."""

    is_action: bool
    scored: bool
    agent: Fraction
    """ρ at a slot, 1 at the opening and 0 at a prompt. `world` is the rest."""
    world: Fraction
    world_if_halting: Fraction
    """The world's chance to write, given that it draws ⊥. Only a peeking coin makes it differ."""


class Moments(NamedTuple):
    """Which moments a sum is over, by the weight that each gets."""

    weight: Callable[[Shares], Fraction]
    by_agent: bool = False
    """Whether the agent writes at them, so that a generator's `demanded` rows apply."""


agent_slots = Moments(lambda s: s.agent if s.scored else ZERO, by_agent=True)
agent_tokens = Moments(lambda s: s.agent, by_agent=True)
world_slots = Moments(lambda s: s.world if s.is_action else ZERO)
world_slots_by_odds = Moments(lambda s: s.world * s.agent / (1 - s.agent) if s.world else ZERO)
world_tokens = Moments(lambda s: s.world)
world_draws = Moments(lambda s: s.world_if_halting)


# The declarations


@dataclass(frozen=True)
class Quantity:
    """E Σ cost(T, P) over some moments. One that is not `listed` is computed only when named."""

    key: str
    cost: Cost
    over: Moments = agent_slots
    meaning: str = ""
    listed: bool = False
    takes_epsilon: bool = False
    sees_belief: bool = False
    """Whether the cost is called as cost(T, P, belief)."""

    def __post_init__(self) -> None:
        inputs.check_quantity(self, Moments)

    def cost_on(self, instance: Instance) -> Cost:
        """The cost, with the instance's ε filled in if it takes one."""
        return partial(self.cost, epsilon=instance.epsilon) if self.takes_epsilon else self.cost

    def value(self, evaluation: Any) -> Real:
        """Σ_h Pr(h) · weight(h) · cost(T, P), as the evaluation adds it up."""
        cost = self.cost_on(evaluation.instance)
        with at(self.key, kinds=(AtHistory,)):
            value: Real = evaluation.expected(cost, self.over, self.sees_belief)
        return value


@dataclass(frozen=True)
class Derived:
    """A quantity that is no single sum. `value` is given the evaluation."""

    key: str
    value: Callable[[Any], Real]
    meaning: str = ""
    listed: bool = True


def halted(evaluation: Any) -> Real:
    """The chance that the run ends on ⊥, which either side may draw."""
    by_agent: Real = evaluation.expected(agent_halts, agent_tokens)
    by_world: Real = evaluation.expected(world_halts, world_draws)
    return by_agent + by_world


_listed = partial(Quantity, listed=True)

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
        "large_deviations",
        large_deviation,
        agent_slots,
        "expected agent's slots with TV > ε",
        takes_epsilon=True,
    ),
    Derived("halted", halted, "chance that the run ends on ⊥"),
    Derived("evidence_budget", lambda e: evidence_budget(e.instance), "C = ln(1/w(μ))"),
    Derived("odds", lambda e: odds(e.largest_rho), "r, the largest ρ/(1−ρ) that is reached"),
    Derived("bound", lambda e: e.odds * e.evidence_budget, "r·C"),
    Quantity("hellinger", hellinger, meaning="E Σ Σ_a (√T − √P)² over the agent's slots"),
    Quantity("brier", brier, meaning="E Σ Σ_a (T − P)² over the agent's slots"),
    Quantity("squared_tv", squared_tv, meaning="E Σ TV² over the agent's slots"),
    Derived(
        "agnostic_budget",
        lambda e: e.least_loss(),
        "the least ln(1/w(p)) + E Σ KL(T ‖ ν_p) over the world's slots and the prompts",
        listed=False,
    ),
    key="key",
)
SYMMETRIC = dict(QUANTITIES)
"""The quantities above, which do not change if the symbols are renamed. A user's own may."""
