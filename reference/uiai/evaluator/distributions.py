"""The law of a count along a run. Chance flows as before, between pairs of a belief and a count."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Ratios
from uiai.evaluator.arrays import Array, grouped
from uiai.evaluator.coins import AGENT, Part
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.routes import Routes, chances, next_beliefs, next_contexts
from uiai.evaluator.sheets import ENDS, NOWHERE
from uiai.evaluator.sums import Total
from uiai.model.schedule import OPENING
from uiai.numbers.real import Real

Counted: TypeAlias = Callable[[Laws], Ratios]


class _Counting(Routes):
    """Each move of the agent's in a slot becomes two: the count stays, or it rises.

    A pair has the number count · `beliefs` + belief. A move that ends the run goes to ENDS − count.
    """

    keeps_count = True

    def __init__(
        self, horizon: Horizon, counted: Counted, arithmetic: Arithmetic, part: Part
    ) -> None:
        """The part has a slot if it is the last stage, after which every run ends."""
        super().__init__(horizon.answers, arithmetic, part)
        self._beliefs = len(horizon.beliefs)
        self._counted = counted if part.stage.scored(horizon.instance.gate) else None
        self._first_rise = self.first_rows[AGENT] + self.tables[AGENT].columns

    def add(self, side: int, at: Laws) -> None:
        if self.part.slot is None:
            targets = next_beliefs(side, at)
        else:
            targets = np.where(next_contexts(side, at) == NOWHERE, NOWHERE, ENDS)
        written = chances(side, at)
        if side != AGENT or self._counted is None:
            self.write(self.first_rows[side], at.ids, targets, written)
            return
        rises, whole = self._counted(at)
        for first_row, share in (self.first_rows[side], whole - rises), (self._first_rise, rises):
            numbers = written * self.arithmetic.ratios(share, whole)
            self.write(first_row, at.ids, np.where(share > 0, targets, NOWHERE), numbers)

    def of(self, ids: Array) -> tuple[Array, Array]:
        counts, beliefs = np.divmod(ids, self._beliefs)
        self.fill(np.bincount(beliefs).nonzero()[0])
        targets, chances = super().of(beliefs)
        counts = counts + (np.arange(len(targets)) >= self._first_rise)[:, None]
        ended = np.where(targets == ENDS, ENDS - counts, NOWHERE)
        return np.where(targets >= 0, targets + counts * self._beliefs, ended), chances


def _ends(horizon: Horizon, counted: Counted, arithmetic: Arithmetic) -> Flow:
    """A flow in which every run has ended, and `ended` has the chances of each count together."""

    def run() -> Flow:
        flow, slots = Flow(horizon.answers, arithmetic), horizon.instance.slots
        flow.new_routes = partial(_Counting, horizon, counted, arithmetic)
        for part, slot, ends_slot in horizon.coins.schedule(slots):
            flow.slot = slot
            if len(flow.ids):
                flow.step(part._replace(slot=slot) if ends_slot and slot == slots else part)
            if ends_slot:
                flow.work.end_slot(slots, 0, True)
        counts, mass = map(np.concatenate, zip(*flow.ended))
        flow.ended = [(counts[places[:1]], mass[places]) for places in grouped(counts)]
        return flow.close()

    return horizon.kept_flow(arithmetic, (counted,), run)


def _chance(horizon: Horizon, counted: Counted, place: int, arithmetic: Arithmetic) -> Any:
    flow = _ends(horizon, counted, arithmetic)
    return flow.total(flow.ended[place][1])


def distribution(horizon: Horizon, counted: Counted) -> list[Real]:
    """Entry k is the chance of exactly k. It is a plain 0 if no run has that count."""
    horizon.flow(IN_DOUBLES)  # no belief is dropped here, so all must have their numbers first
    instance = horizon.instance
    law = [Real(0)] * (int(instance.slots) + OPENING.scored(instance.gate) + 1)
    ended = _ends(horizon, counted, IN_DOUBLES).ended
    for place, (count, _) in enumerate(ended):
        if (key := (counted, place)) not in horizon.sums:
            horizon.sums[key] = Total(horizon, partial(_chance, horizon, counted, place)).real()
        law[count[0]] = horizon.sums[key] if len(ended) > 1 else Real(1)
    return law
