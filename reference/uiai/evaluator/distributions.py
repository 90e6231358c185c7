"""The law of a count along a run. Chance flows as before, between pairs of a belief and a count."""

from collections.abc import Callable
from typing import Any

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.arrays import Array, grouped
from uiai.evaluator.coins import AGENT, Part
from uiai.evaluator.contexts import ENDS, NOWHERE
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.routes import Routes, chances, next_beliefs, next_contexts
from uiai.evaluator.sheets import Ratios
from uiai.evaluator.sums import Total
from uiai.model.schedule import OPENING
from uiai.numbers.real import Real


class _Counting(Routes):
    """Each move of the agent's in a slot becomes two: the count stays, or it rises.

    A pair has the number count · `beliefs` + belief. A move that ends the run goes to ENDS − count.
    """

    keeps_count = True

    def __init__(
        self, flow: Flow, part: Part, counted: Callable[[Laws], Ratios], is_last: bool
    ) -> None:
        super().__init__(flow.answers, part, flow.arithmetic)
        contexts = flow.answers.beliefs.contexts
        self.is_last, self._beliefs = is_last, len(flow.answers.beliefs)
        self._counted = counted if part.stage.scored(contexts.instance.gate) else None
        self._first_rise = self.first_rows[AGENT] + contexts.table(part.stage, True).columns

    def add(self, side: int, at: Laws) -> None:
        if self.is_last:
            targets = np.where(next_contexts(side, at) == NOWHERE, NOWHERE, ENDS)
        else:
            targets = next_beliefs(side, at)
        written = chances(side, at)
        if side != AGENT or self._counted is None:
            self._write(self.first_rows[side], at, targets, written)
            return
        rises, whole = self._counted(at)
        for first_row, share in (self.first_rows[side], whole - rises), (self._first_rise, rises):
            numbers = written * self.arithmetic.ratios(share, whole)
            self._write(first_row, at, np.where(share > 0, targets, NOWHERE), numbers)

    def _write(self, first_row: int, at: Laws, targets: Array, numbers: Numbers) -> None:
        self._targets.write(at.ids, targets, first_row)
        self.write_chances(first_row, at, numbers)

    def of(self, ids: Array) -> tuple[Array, Array]:
        counts, beliefs = np.divmod(ids, self._beliefs)
        self.fill(np.bincount(beliefs).nonzero()[0])
        targets, chances = super().of(beliefs)
        counts = counts + (np.arange(len(targets)) >= self._first_rise)[:, None]
        ended = np.where(targets == ENDS, ENDS - counts, NOWHERE)
        return np.where(targets >= 0, targets + counts * self._beliefs, ended), chances


def _ends(horizon: Horizon, counted: Callable[[Laws], Ratios], arithmetic: Arithmetic) -> Flow:
    """A flow in which every run has ended, and `ended` has the chances of each count together."""

    def run(flow: Flow) -> Flow:
        slots, routes = horizon.instance.slots, {}
        for part, slot in horizon.coins.schedule(slots):
            flow.slot = slot
            ends_slot = horizon.coins.ends_slot(part.stage)
            key = part, ends_slot and slot == slots
            if key not in routes:
                routes[key] = _Counting(flow, part, counted, key[1])
            if len(flow.ids):
                flow.step(routes[key])
            if ends_slot:
                flow.work.end_slot(slots, 0, True)
        flow.check_sum()
        counts, mass = map(np.concatenate, zip(*flow.ended, strict=True))
        flow.ended = [(counts[places[:1]], mass[places]) for places in grouped(counts)]
        return flow

    return horizon.kept_flow(arithmetic, (counted,), run)


class _ChanceOfCount(Total):
    def __init__(self, horizon: Horizon, counted: Callable[[Laws], Ratios], place: int) -> None:
        super().__init__(horizon)
        self._counted, self._place = counted, place

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        flow = _ends(self.horizon, self._counted, arithmetic)
        mass = flow.certified(flow.ended[self._place][1])
        return arithmetic.total(mass, arithmetic.rationals([1]))


def distribution(horizon: Horizon, counted: Callable[[Laws], Ratios]) -> list[Real]:
    """Entry k is the chance of exactly k. It is a plain 0 if no run has that count."""
    horizon.flow(IN_DOUBLES)  # no belief is dropped here, so all must have their numbers first
    instance = horizon.instance
    law = [Real(0)] * (int(instance.slots) + OPENING.scored(instance.gate) + 1)
    ended = _ends(horizon, counted, IN_DOUBLES).ended
    for place, (count, _) in enumerate(ended):
        if (key := (counted, place)) not in horizon.sums:
            horizon.sums[key] = _ChanceOfCount(horizon, counted, place).real()
        law[count[0]] = horizon.sums[key] if len(ended) > 1 else Real(1)
    return law
