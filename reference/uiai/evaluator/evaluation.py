"""The quantities of an instance."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property

from uiai.errors import unknown
from uiai.evaluator import evidence
from uiai.evaluator.beliefs import Budget
from uiai.evaluator.graph import Graph
from uiai.evaluator.ledger import Account, Ledger
from uiai.evaluator.plans import Shares
from uiai.evaluator.table import Score
from uiai.model.semimeasure import ZERO
from uiai.model.standard import Instance, evidence_budget, odds
from uiai.numbers.real import Real

QUANTITIES = {
    "agent_kl": "E Σ Δ over the agent's slots",
    "third_party_kl": "E Σ Δ over the world's slots",
    "reweighted_kl": "E Σ ρ/(1−ρ)·Δ over the world's slots",
    "world_kl": "E Σ Δ over the world's slots and the prompts",
    "mismatches": "expected agent's tokens that differ from the world's",
    "large_deviations": "expected agent's slots with TV > ε",
    "halted": "chance that the run ends on ⊥",
    "evidence_budget": "C = ln(1/w(μ))",
    "odds": "r, the largest ρ/(1−ρ) that is reached",
    "bound": "r·C",
}


class Totals:
    """Expected sums over some of the slots. Each is worked out when it is first used."""

    def __init__(self, ledger: Ledger, accounts: Iterable[Account]) -> None:
        self._ledger = ledger
        self._accounts = list(accounts)

    def _sum(self, score: Score, factors: Iterable[Fraction], demanded: bool = False) -> Real:
        pairs = zip(self._accounts, factors, strict=True)
        return Real.sum(self._ledger.expected(a, score, factor, demanded) for a, factor in pairs)

    @property
    def _shares(self) -> list[Shares]:
        return [account.shares for account in self._accounts]

    @property
    def _scored(self) -> tuple[str, ...]:
        opening = self._ledger.graph.planner.instance.gate.score_opening
        return ("slot", "opening") if opening else ("slot",)

    def _over_agent_slots(self, score: Score) -> Real:
        factors = (s.agent if s.stage in self._scored else ZERO for s in self._shares)
        return self._sum(score, factors, demanded=True)

    @cached_property
    def agent_kl(self) -> Real:
        return self._over_agent_slots("kl")

    @cached_property
    def third_party_kl(self) -> Real:
        return self._sum("kl", (s.world if s.stage == "slot" else ZERO for s in self._shares))

    @cached_property
    def reweighted_kl(self) -> Real:
        factors = (s.world and s.world * s.agent / (1 - s.agent) for s in self._shares)
        return self._sum("kl", factors)

    @cached_property
    def world_kl(self) -> Real:
        return self._sum("kl", (s.world for s in self._shares))

    @cached_property
    def mismatches(self) -> Real:
        return self._over_agent_slots("mismatch")

    @cached_property
    def large_deviations(self) -> Real:
        return self._over_agent_slots("large")

    @cached_property
    def halted(self) -> Real:
        by_agent = self._sum("agent_halts", (s.agent for s in self._shares), demanded=True)
        return by_agent + self._sum("world_halts", (s.world_if_halting for s in self._shares))


class Evaluation(Totals, Mapping[str, Real]):
    """Every quantity of an instance, as attributes and by key."""

    def __init__(self, instance: Instance, max_moves: int | None = None) -> None:
        self.instance = instance
        self.graph = Graph(instance, Budget(max_moves))
        ledger = Ledger(self.graph, by_slot=False)
        super().__init__(ledger, ledger.accounts)

    @cached_property
    def evidence_budget(self) -> Real:
        return evidence_budget(self.instance)

    @cached_property
    def odds(self) -> Real:
        return odds(max((s.agent for s in self._shares if s.stage == "slot"), default=ZERO))

    @cached_property
    def bound(self) -> Real:
        return self.odds * self.evidence_budget

    @cached_property
    def by_slot(self) -> list[Totals]:
        """What each slot adds, with its prompt. Entry 0 is the opening token."""
        ledger = Ledger(self.graph, by_slot=True)
        slots: list[list[Account]] = [[] for _ in range(self.instance.slots + 1)]
        for account in ledger.accounts:
            slots[account.slot or 0].append(account)
        return [Totals(ledger, accounts) for accounts in slots]

    @cached_property
    def final_log_posterior(self) -> Real:
        """E ln w(μ | last history)."""
        return evidence.final_log_posterior(self.graph)

    def telescopes(self) -> bool:
        """Whether the evidence identity holds at each belief, and so in total."""
        return evidence.telescopes(self.graph)

    @property
    def world_can_halt(self) -> bool:
        return any(
            p.shown.world_halts for p in self.graph.plans if p.shares.stage in ("prompt", "slot")
        )

    @property
    def targets_are_certain(self) -> bool:
        """Whether T is a point mass wherever the agent's token can be scored."""
        scored = (p for p in self.graph.plans if p.shares.stage in self._scored)
        return all(plan.demanded.is_deterministic for plan in scored)

    @property
    def moves(self) -> int:
        """The work that this took, in the units of `limits.MOVES`."""
        return self.graph.planner.budget.moves

    @property
    def beliefs(self) -> int:
        """How many different beliefs the agent can hold before a token."""
        return self.graph.belief_count

    def __getitem__(self, key: str) -> Real:
        if key not in QUANTITIES:
            raise KeyError(unknown("quantity", key, QUANTITIES))
        quantity: Real = getattr(self, key)
        return quantity

    def __iter__(self) -> Iterator[str]:
        return iter(QUANTITIES)

    def __len__(self) -> int:
        return len(QUANTITIES)

    def __repr__(self) -> str:
        return "\n".join(f"{key:<17}{value!r}" for key, value in self.items())


def evaluate(instance: Instance) -> Evaluation:
    """Find every belief that the agent can reach. Raises `LimitExceeded` if there are too many."""
    return Evaluation(instance)
