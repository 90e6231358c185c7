"""The flow of chance from belief to belief, stage by stage, in any arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from uiai import limits
from uiai.errors import InternalError, LimitExceeded
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import Part
from uiai.evaluator.contexts import ENDS
from uiai.evaluator.routes import Routes
from uiai.evaluator.work import WITHOUT_EXACT, Work
from uiai.model.schedule import Stage
from uiai.numbers.doubles import ROUNDING

STAGE_MOVES = 150  # of a stage, however few beliefs it has
_WAITING = 2000
_NARROW = 256  # with so few beliefs, dropping some saves nothing


class Visits:
    """The chance of meeting each belief, added up over the stages at which it is met."""

    def __init__(self, work: Work, arithmetic: Arithmetic) -> None:
        self._work, self._arithmetic = work, arithmetic
        self._waiting: list[tuple[Array, Array]] = []
        self._size = 0
        self._met = np.zeros(0, bool)
        self._sums: Array = np.zeros(0, arithmetic.dtype)
        """By belief, once there is much to add."""

    def add(self, ids: Array, mass: Array) -> None:
        self._waiting.append((ids, mass))
        self._size += len(ids)
        if len(self._waiting) == 1 and not len(self._met):
            self._work.bytes += len(ids) * (16 + self._arithmetic.size)
        elif self._size > _WAITING:
            for ids, mass in self._waiting:
                if ids[-1] >= len(self._met):
                    self._work.bytes += int(ids[-1]) * (9 + self._arithmetic.size // 2)
                    self._met = np.concatenate([self._met, np.zeros(ids[-1] + 1, bool)])
                    self._sums = np.concatenate([self._sums, np.zeros(ids[-1] + 1, mass.dtype)])
                np.add.at(self._sums, ids, mass)
                self._met[ids] = True
            self._waiting = []

    def result(self) -> tuple[Array, Array]:
        if len(self._met):
            ids = self._met.nonzero()[0]
            return ids, self._sums[ids]
        if len(self._waiting) > 1:
            ids, mass = map(np.concatenate, zip(*self._waiting, strict=True))
            self._waiting = [self._arithmetic.gathered(ids, mass)]
        return self._waiting[0] if self._waiting else (np.zeros(0, dtype=int), self._sums)


class Pruning(NamedTuple):
    """A belief is dropped if its chance times its stake is negligible. Only speed rests on this."""

    stakes: Callable[[Array], Any]
    """Roughly, the most that each belief can still cost."""
    negligible: float
    enough: float = 0
    """All are dropped once they have so little at stake together."""
    allowance: float = inf
    """And once the work passes this."""
    first_slot: int = 0
    last_slot: float = inf
    """And after this slot."""


class Flow:
    """Chance as it stands before a stage: `ids` are beliefs, and `mass` has the chance of each."""

    def __init__(self, answers: Answers, arithmetic: Arithmetic) -> None:
        self.answers, self.arithmetic = answers, arithmetic
        self.guide: dict[Part, Array] = {}
        """Beliefs that are known to move in each part. Their moves are found in one go."""
        self.work, self.coins = answers.beliefs.work, answers.beliefs.contexts.coins
        self.ids, self.mass = np.zeros(1, np.intp), arithmetic.plain(arithmetic.rationals([1]))[0]
        self.visits: dict[Part, Visits] = {}
        self.dropped = Visits(self.work, arithmetic)
        self.ended: list[tuple[Array, Array]] = []
        """Where a count is kept: those of the runs that have ended, and their chances."""
        self.stages = self.moves = self.met = self.slot = 0
        self.is_whole, self.gave_up = True, False
        self.last: Part | None = None
        """The last stage of all, if any run gets so far."""
        self.moved_from: dict[Part, Array] = {}
        self._routes: dict[Stage, Routes] = {}
        self._roundings, self._kept, self._width, self._step_work = 0.0, _NARROW, 1, 0.0
        self._gone = self.mass[0] * 0

    def run(self, slots: float, by_slot: bool = False, pruning: Pruning | None = None) -> Flow:
        """Through so many slots. The last stage of the horizon is met, but nothing follows it."""
        beliefs = self.answers.beliefs
        horizon, before = beliefs.contexts.instance.slots, len(beliefs)
        for part, slot in self.coins.schedule(slots):
            self.slot = slot
            if pruning and self.slot >= pruning.first_slot:
                self._prune(pruning)
            if not len(self.ids):
                break
            self.visit(part._replace(slot=self.slot) if by_slot else part, self.ids, self.mass)
            ends_slot = self.coins.ends_slot(part.stage)
            if ends_slot and self.slot == horizon:
                self.last = part
                break
            self.step(self.routes(part))
            if ends_slot:
                # A sum of balls is dear, so they are checked at the end alone.
                if self.arithmetic.dtype is not object or self.slot + 1 == horizon:
                    self.check_sum()
                # On a lattice, beliefs are so quick to make that their limit needs no forecast.
                made = 0 if beliefs.rounds_weights else len(beliefs) - before
                self.work.end_slot(None if horizon == inf else horizon, made, True)
        if not self.guide:
            self.moved_from = {each.part: each.known() for each in self._routes.values()}
        self._routes = {}
        return self

    def visit(self, part: Part, ids: Array, mass: Array) -> None:
        if part not in self.visits:
            self.visits[part] = Visits(self.work, self.arithmetic)
        self.visits[part].add(ids, mass)

    def routes(self, part: Part) -> Routes:
        if part.stage not in self._routes or self._routes[part.stage].part != part:
            self._routes[part.stage] = Routes(self.answers, part, self.arithmetic)
            if part in self.guide:
                self._routes[part.stage].fill(self.guide[part])
        return self._routes[part.stage]

    def step(self, routes: Routes) -> None:
        """Send each belief's chance along its moves, and add up what arrives."""
        before = self.work.moves
        if self.arithmetic is EXACT:
            self._check_length()
        targets, chances = routes.of(self.ids)
        self.stages, self.met = self.stages + 1, self.met + len(self.ids)
        self.moves, self._width = self.moves + targets.size, max(self._width, len(targets))
        self.work.charge(STAGE_MOVES + self.arithmetic.price * (targets.size + len(self.ids)))
        targets, moved = targets.ravel(), (chances * self.mass).ravel()
        if targets.item(targets.argmin()) < 0:
            ends = targets <= ENDS
            if routes.keeps_count:
                self.ended.append((ENDS - targets[ends], moved[ends]))
                self.work.charge(size=len(self.ended[-1][0]) * (16 + self.arithmetic.size))
            if self.arithmetic is not EXACT:
                self._gone += moved[ends].sum()
            targets, moved = targets[targets >= 0], moved[targets >= 0]
        self.ids, self.mass = targets, moved
        if len(targets):
            self.ids, self.mass = self.arithmetic.gathered(targets, moved)
        # A product, the sum of what arrives, and the sum into `visits`.
        self._roundings += routes.error + (routes.most_arrivals + 1) * ROUNDING
        self._step_work = self.work.moves - before

    def certified(self, mass: Array) -> Numbers:
        return self.arithmetic.certified(mass, self._roundings, self.stages * self.moves)

    def _prune(self, pruning: Pruning) -> None:
        work, count = self.work, len(self.ids)
        if pruning.allowance < inf:
            self.gave_up = (
                self.slot > pruning.last_slot
                or work.spent + self._step_work * self._width / 4 > pruning.allowance
                or 2 * (work.beliefs + count * self._width) > limits.BELIEFS
                or 3 * work.bytes > limits.BELIEF_BYTES
            )
        is_due = count > 1.1 * self._kept or (pruning.enough and self.stages % 16 == 1)
        if not count or not (self.gave_up or is_due):
            return
        at_stake = self.mass.astype(float) * pruning.stakes(self.ids)
        is_done = self.gave_up or at_stake.sum() < pruning.enough
        drop = (at_stake < pruning.negligible) | is_done
        if drop.any():
            self.is_whole = False
            self.dropped.add(self.ids[drop], self.mass[drop])
            self._gone += self.mass[drop].sum()
            self.ids, self.mass = self.ids[~drop], self.mass[~drop]
        self._kept = max(len(self.ids), _NARROW)

    def check_sum(self) -> None:
        """Exact totals are checked against the enclosures instead, as their sums are long."""
        if self.arithmetic is not EXACT:
            rounding = self._roundings + (self.met + self.moves) * ROUNDING
            if not self.arithmetic.may_be_one(self.mass.sum() + self._gone, 2 * rounding):
                raise InternalError(
                    f"after slot {self.slot}, live and halted chance do not sum to 1"
                )

    def _check_length(self) -> None:
        """Exact fractions only get longer, so their length now bounds the work to come."""
        slots, count = self.answers.beliefs.contexts.instance.slots, len(self.ids)
        sample = [chance.height_bits() for chance in self.mass[:: 1 + count // 16]]
        bits = sum(sample) / len(sample)
        self.work.moves += bits * count / 16
        limit = limits.EXACT_BITS * self.work.max_moves // limits.MOVES
        stages_ahead = 1 if slots == inf else max(2 * slots - self.stages, 1)
        if bits * count * stages_ahead > limit:
            raise LimitExceeded(
                f"slots: the exact total needs more than {limit:,} bits of work, the limit; "
                f"{WITHOUT_EXACT}"
            )
