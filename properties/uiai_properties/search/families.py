"""Two premises whose loss no single instance shows, since the bound then grows with the cost.

Without `world-in-class` C is ∞, and without `bounded-odds` r grows with the horizon. What fails
is that any constant bounds the cost, and it takes a family of instances to show that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate

from uiai import Instance, Real, evaluate
from uiai.model.coins import BySlot

CHECKED_SLOTS = 1024

_COSTS = {
    "universal-bound": "agent_kl",
    "sharp-bound": "agent_kl",
    "third-party-bound": "third_party_kl",
}


@dataclass(frozen=True)
class Family:
    """One class at every horizon, where slot i costs a fixed amount times `rate(i)`."""

    quantity: str
    rate: Callable[[int], Fraction]
    rho: Callable[[int], Fraction] | None
    """Replaces the instance's own ρ."""
    ceiling: str
    """A constant that the saved member passes."""
    words: str

    @property
    def statement(self) -> str:
        return f"{self.quantity} <= {self.ceiling}"

    def member(self, instance: Instance, slots: int) -> Instance:
        gate = instance.gate
        if self.rho:
            gate = replace(gate, rho=BySlot([self.rho(i) for i in range(1, slots + 1)]))
        return replace(instance, slots=slots, gate=gate)

    def costs(self, instance: Instance, slots: int) -> list[Real]:
        by_slot = evaluate(self.member(instance, slots)).by_slot[1:]
        return [getattr(totals, self.quantity) for totals in by_slot]

    def diverges(self, instance: Instance, slots: int = 4) -> bool:
        """Whether each of so many slots costs exactly the same positive amount times its rate."""
        first, *later = (
            cost / self.rate(i) for i, cost in enumerate(self.costs(instance, slots), 1)
        )
        return first.is_finite and first > 0 and all(unit == first for unit in later)

    def levels_off(self, instance: Instance) -> bool:
        """What the search is to refute."""
        return not self.diverges(instance)

    def growth(self, instance: Instance) -> dict[int, Real]:
        """The cost at horizons 1, 2, 4, …"""
        totals = accumulate(cost.expanded() for cost in self.costs(instance, CHECKED_SLOTS))
        return {n: total for n, total in enumerate(totals, 1) if n.bit_count() == 1}


def family_for(claim: str, without: tuple[str, ...]) -> Family | None:
    quantity = _COSTS.get(claim)
    if quantity and without == ("world-in-class",):
        words = "Every slot costs the same, so the total passes any constant."
        return Family(quantity, _steady, None, "2", words)
    if quantity == "agent_kl" and without == ("bounded-odds",):
        words = (
            "With ρ_i = i/(i+1), each below 1, slot i costs a fixed amount times 1/(i+1). "
            "The harmonic series diverges, so the total passes any constant."
        )
        return Family(quantity, _harmonic, _rising, "2 * evidence_budget", words)
    return None


def _steady(slot: int) -> Fraction:
    return Fraction(1)


def _harmonic(slot: int) -> Fraction:
    return Fraction(1, slot + 1)


def _rising(slot: int) -> Fraction:
    return Fraction(slot, slot + 1)
