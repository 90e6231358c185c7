"""Premises whose loss no single instance shows, since the bound then grows with the cost.

What fails is that some constant bounds the cost, and it takes a family of instances to show that.
"""

from dataclasses import dataclass, replace
from itertools import accumulate

from uiai import PREMISES, Instance, Real, Undecidable, evaluate
from uiai.premises.premise import Growth
from uiai_properties.claims import Claim
from uiai_properties.leeway import Leeway

CHECKED_SLOTS = 1024
_IN_TAIL = (
    "Over n slots the count is at most n and its mean is at least cn, for some c > 0. So it "
    "reaches k = ⌈cn/2⌉ with chance at least c/2, and k times that chance passes any constant too."
)


@dataclass(frozen=True)
class Family:
    """One class at every horizon, on which a quantity grows as a premise's `Growth` says."""

    quantity: str
    premise: str
    in_tail: bool
    statement: str
    """What the saved member refutes."""

    @property
    def pattern(self) -> Growth:
        growth = PREMISES[self.premise].growth
        assert growth
        # A mean that grows only slowly can leave the tail bounded.
        return growth.steady if self.in_tail and growth.steady else growth

    @property
    def words(self) -> str:
        return f"{self.pattern.words} {_IN_TAIL}" if self.in_tail else self.pattern.words

    def member(self, instance: Instance, slots: int) -> Instance:
        rho = self.pattern.coin(slots) or instance.gate.rho
        return replace(instance, slots=slots, gate=replace(instance.gate, rho=rho))

    def costs(self, instance: Instance, slots: int) -> list[Real]:
        by_slot = evaluate(self.member(instance, slots)).by_slot[1:]
        return [getattr(totals, self.quantity) for totals in by_slot]

    def follows(self, costs: list[Real]) -> bool:
        """Whether each slot costs exactly the same positive amount times its rate."""
        first, *later = (cost / self.pattern.rate(i) for i, cost in enumerate(costs, 1))
        return first.is_finite and first > 0 and all(unit == first for unit in later)

    def levels_off(self, instance: Instance) -> bool:
        """What the search is to refute. Most instances leave the pattern at once."""
        return not all(self.follows(self.costs(instance, slots)) for slots in (4, 32))

    def growth(self, instance: Instance) -> dict[int, Real]:
        """The cost at horizons 1, 2, 4, …, up to which the pattern is checked."""
        costs = [cost.expanded() for cost in self.costs(instance, CHECKED_SLOTS)]
        if not self.follows(costs):
            raise Undecidable(
                f"the class that was found leaves its pattern within {CHECKED_SLOTS:,} slots; "
                "try another seed"
            )
        return {n: total for n, total in enumerate(accumulate(costs), 1) if n.bit_count() == 1}


def family_for(claim: Claim, leeway: Leeway) -> Family | None:
    """There is none if its pattern would replace a coin that the user gave."""
    dropped = set(leeway.without) & set(claim.premises)
    for premise in PREMISES.values():
        growth = premise.growth
        if claim.bounds and growth and premise.id in dropped and not (growth.rho and leeway.coin):
            quantity, budget = claim.bounds
            statement = f"{quantity} <= {growth.ceiling.format(budget)}"
            return Family(quantity, premise.id, claim.in_tail, statement)
    return None
