"""What the runs of a batch pay, round by round."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from uiai.fast.arrays import Array
from uiai.fast.batch import Batch, Round
from uiai.fast.costs import Listed
from uiai.model.divergence import BOTTOM, mismatch
from uiai.model.quantities import Quantity, Shares
from uiai.model.schedule import Stage
from uiai.model.standard import Instance

_TINIEST, _HUGE = 5e-324, Fraction(10**300)


def has_formula(quantity: Quantity) -> bool:
    """Whether its cost is worked out in floats. Any other is called on exact laws."""
    return isinstance(quantity.cost, Hashable) and quantity.cost in Listed.costs


def weight(instance: Instance, quantity: Quantity, stage: Stage, rho: Fraction) -> Fraction:
    gate = instance.gate
    if_halting = stage.rho(gate, BOTTOM, 1) if gate.rho.peeks else rho
    shares = Shares(stage.is_action, stage.scored(gate), rho, 1 - rho, 1 - if_halting)
    return quantity.over.weight(shares)


class Payments:
    """Two sums of each quantity in each run, with the same mean.

    `paid` counts a moment if the coin really gave it to the side that the sum is over. `expected`
    counts every moment by the chance of that, and so it varies less.
    """

    def __init__(self, instance: Instance, sums: Sequence[Quantity], runs: int) -> None:
        self.instance, self.sums = instance, sums
        self.expected, self.paid = np.zeros((len(sums), runs)), np.zeros((len(sums), runs))
        self._weights = lru_cache(maxsize=2**16)(self._weigh)

    def _weigh(self, stage: Stage, top: int, bottom: int) -> list[tuple[float, float]]:
        """Each quantity's two weights at this ρ, given as integers since those hash quickly."""
        rho, pairs = Fraction(top, bottom), []
        for quantity in self.sums:
            exact = weight(self.instance, quantity, stage, rho)
            holds = rho if quantity.over.by_agent else 1 - rho
            # A weight above 0 must stay so, as ∞ times it is ∞. One over 1e300 is never paid.
            expected = max(float(exact), _TINIEST) if exact else 0.0
            pairs.append((expected, float(min(exact / holds, _HUGE)) if holds else 0.0))
        return pairs

    @np.errstate(invalid="ignore", over="ignore")  # `estimate` reports ∞ − ∞
    def _pay(self, sums: Array, weights: Array, costs: Array) -> None:
        terms = weights * costs
        terms[np.isnan(terms)] = 0  # 0 · ∞
        sums += terms

    def add(self, now: Round, batch: Batch) -> None:
        weights = [self._weights(now.stage, *rho.as_integer_ratio()) for rho in now.rhos]
        live, by_formula = now.live.astype(float), {}
        holds = live * ~now.by_agent, live * now.by_agent
        by_run = np.array(weights)[now.which_rho].T
        for k, quantity in enumerate(self.sums):
            if not any(pairs[k][0] for pairs in weights):
                continue
            expected, by_agent = by_run[0, k] * live, quantity.over.by_agent
            if has_formula(quantity):
                laws = now.laws[by_agent]
                if (key := (quantity.cost, id(laws))) not in by_formula:
                    by_formula[key] = laws.costs[quantity.cost](laws)
                cost = by_formula[key]
            elif expected.any():
                cost = batch.exact.costs(quantity, now.stage, expected > 0)
            else:
                continue
            self._pay(self.expected[k, batch.runs], expected, cost)
            if quantity.cost is mismatch and by_agent:  # a run pays a whole one, or none
                cost = ~now.agrees
            self._pay(self.paid[k, batch.runs], by_run[1, k] * holds[by_agent], cost)
