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

    The second counts a moment if the coin really gave it to the side that the sum is over. The
    first counts every moment by the chance of that, and so it varies less.
    """

    def __init__(self, instance: Instance, quantities: Sequence[Quantity], runs: int) -> None:
        self.instance, self.quantities = instance, quantities
        self.sums = np.zeros((len(quantities), 2, runs))
        self._weights = lru_cache(maxsize=2**16)(self._weigh)

    def _weigh(self, stage: Stage, top: int, bottom: int) -> Array:
        """Each quantity's two weights at this ρ, given as integers since those hash quickly."""
        rho, pairs = Fraction(top, bottom), np.zeros((len(self.quantities), 2))
        for k, quantity in enumerate(self.quantities):
            if exact := weight(self.instance, quantity, stage, rho):
                holds = rho if quantity.over.by_agent else 1 - rho
                # A weight above 0 must stay so, as ∞ times it is ∞. One over 1e300 is never paid.
                pairs[k] = max(float(exact), _TINIEST), min(exact / holds, _HUGE) if holds else 0
        return pairs

    def add(self, now: Round, batch: Batch) -> None:
        by_rho = np.array([self._weights(now.stage, *rho.as_integer_ratio()) for rho in now.rhos])
        by_run, by_formula = by_rho.transpose(1, 2, 0).take(now.which_rho, axis=2), {}
        sides = np.array([[now.live, now.live & ~now.by_agent], [now.live, now.by_agent]], float)
        for k in np.flatnonzero(by_rho.any(axis=(0, 2))).tolist():
            quantity = self.quantities[k]
            side = int(quantity.over.by_agent)
            if has_formula(quantity):
                laws = now.laws[side]
                if (key := (quantity.cost, id(laws))) not in by_formula:
                    by_formula[key] = laws.costs[quantity.cost](laws)
                cost = by_formula[key]
            else:
                cost = batch.exact.costs(quantity, now.stage, now.live & (by_run[k, 0] > 0))
            if quantity.cost is mismatch and side:  # a run pays a whole one, or none
                cost = np.array([cost, ~now.agrees])
            if not cost.any():  # as is usual for large deviations
                continue
            terms = by_run[k] * sides[side]
            with np.errstate(invalid="ignore", over="ignore"):  # `estimate` reports ∞ − ∞
                terms *= cost
                terms[np.isnan(terms)] = 0  # 0 · ∞
                self.sums[k, :, batch.runs] += terms
