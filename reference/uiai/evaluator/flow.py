"""The flow of chance from belief to belief, stage by stage, in any arithmetic."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from flint import arb

from uiai import limits
from uiai.errors import InternalError, LimitExceeded
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array, grown
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import Part
from uiai.evaluator.routes import Routes
from uiai.evaluator.sheets import ENDS
from uiai.evaluator.work import WITHOUT_EXACT
from uiai.model.schedule import Stage
from uiai.numbers.doubles import ROUNDING

Chances: TypeAlias = tuple[Array, Array]
"""Some beliefs, and the chance of each."""

STAGE_MOVES = 150  # of a stage, however few beliefs it has
_NARROW = 256  # with so few beliefs, dropping some saves nothing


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
        self.answers, self.arithmetic, self.work = answers, arithmetic, answers.contexts.work
        self.new_routes: Callable[[Part], Routes] = partial(Routes, answers, arithmetic)
        self.ids, self.mass = np.zeros(1, np.intp), np.array([arithmetic.ratio(1, 1)])
        self.visits: dict[Part, Chances] = {}
        """The chance of meeting each belief, added up over the stages at which it is met."""
        self.dropped: list[Chances] = []
        self.ended: list[Chances] = []
        """Where a count is kept: those of the runs that have ended, and their chances."""
        self.stages = self.moves = self.met = self.slot = 0
        self.roundings, self.gone, self.gave_up = 0.0, arithmetic.ratio(0, 1), False
        self.last: Part | None = None
        """The last stage of all, if any run gets so far."""
        self.moved: dict[Part, Array] = {}
        """Beliefs that are known to move in each part. A later flow finds their moves at once."""
        self._routes: dict[Stage, Routes] = {}
        self._again: dict[Part, tuple[Array, Array]] = {}
        """For the visits after the first, by belief: whether it is met, and the sum."""
        self._kept, self._width, self._step_work = _NARROW, 1, 0.0

    def run(self, slots: float, by_slot: bool = False, pruning: Pruning | None = None) -> Self:
        """Through so many slots. The last stage of the horizon is met, but nothing follows it."""
        beliefs = self.answers.beliefs
        horizon, before = beliefs.contexts.instance.slots, len(beliefs)
        for part, slot, ends_slot in beliefs.contexts.coins.schedule(slots):
            self.slot = slot
            if pruning and slot >= pruning.first_slot:
                self._prune(pruning)
            if not len(self.ids):
                break
            self.visit(part._replace(slot=slot) if by_slot else part, self.ids, self.mass)
            if ends_slot and slot == horizon:
                self.last = part
                break
            self.step(part)
            if ends_slot:
                # On a lattice, beliefs are so quick to make that their limit needs no forecast.
                self.work.end_slot(horizon, 0 if beliefs.in_bulk else len(beliefs) - before, True)
        return self.close()

    def visit(self, part: Part, ids: Array, mass: Array) -> None:
        if part not in self.visits:
            self.visits[part] = ids, mass
            self.work.bytes += len(ids) * (16 + self.arithmetic.size)
            return
        met, sums = self._again.get(part) or (np.zeros(0, bool), mass[:0])
        if ids.item(-1) >= len(met):
            self.work.bytes += (ids.item(-1) - len(met)) * self.arithmetic.size
            shape = (ids.item(-1) + 1,)
            met, sums = grown(met, shape, False, self.work), grown(sums, shape, 0, self.work)
            self._again[part] = met, sums
        np.add.at(sums, ids, mass)
        met[ids] = True

    def routes(self, part: Part) -> Routes:
        routes = self._routes.get(part.stage)
        if routes is None or routes.part != part:
            self.roundings += routes.roundings() if routes else 0
            routes = self._routes[part.stage] = self.new_routes(part)
            if part in self.moved:
                routes.fill(self.moved[part])
        return routes

    def step(self, part: Part) -> None:
        """Send each belief's chance along its moves, and add up what arrives."""
        routes, before = self.routes(part), self.work.moves
        if self.arithmetic is EXACT:
            self._check_length()
        targets, chances = routes.of(self.ids)
        self.stages, self.met = self.stages + 1, self.met + len(self.ids)
        self.moves, self._width = self.moves + targets.size, max(self._width, len(targets))
        self.work.charge(STAGE_MOVES + self.arithmetic.price * (targets.size + len(self.ids)))
        self.work.foresee(size=(20 + self.arithmetic.size) * targets.size)
        targets, moved = targets.ravel(), (chances * self.mass).ravel()
        if targets.item(targets.argmin()) < 0:
            ends = targets <= ENDS
            if routes.keeps_count:
                self.ended.append((ENDS - targets[ends], moved[ends]))
                self.work.charge(size=len(self.ended[-1][0]) * (16 + self.arithmetic.size))
            if self.arithmetic is not EXACT:
                self.gone += moved[ends].sum()
            targets, moved = targets[targets >= 0], moved[targets >= 0]
        self.ids, self.mass = targets, moved
        if len(targets):
            self.ids, self.mass = self.arithmetic.gathered(targets, moved)
        self._step_work = self.work.moves - before

    def close(self) -> Self:
        """Finish the sums, and see that no chance was lost or made."""
        self.roundings += sum([routes.roundings() for routes in self._routes.values()])
        self.moved = {each.part: (~each.lacks).nonzero()[0] for each in self._routes.values()}
        for part in self._again:
            self.visit(part, *self.visits[part])
            met, sums = self._again[part]
            self.visits[part] = met.nonzero()[0], sums[met]
        self._routes, self._again = {}, {}
        if self.dropped:
            ids, mass = map(np.concatenate, zip(*self.dropped))
            self.dropped = [self.arithmetic.gathered(ids, mass)]
        # Balls carry their own error. Exact sums are long, so they meet the enclosures instead.
        rounding = self.roundings + (self.met + self.moves) * ROUNDING
        slack = 0 if self.arithmetic.dtype is object else 2 * rounding
        is_checked = self.arithmetic is not EXACT and slack < 2e-3
        if is_checked and not arb(self.mass.sum() + self.gone).overlaps(arb(1, slack)):
            raise InternalError(f"after slot {self.slot}, live and halted chance do not sum to 1")
        return self

    def certified(self, mass: Array) -> Numbers:
        return self.arithmetic.certified(mass, self.roundings, self.stages * self.moves)

    def total(self, mass: Array, values: Numbers | None = None) -> Any:
        """Σ chance · value for chances of this flow, or without values just their sum."""
        values = self.arithmetic.rationals([1]) if values is None else values
        return self.arithmetic.total(self.certified(mass), values)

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
            self.dropped.append((self.ids[drop], self.mass[drop]))
            work.bytes += len(self.dropped[-1][0]) * (16 + self.arithmetic.size)
            self.gone += self.mass[drop].sum()
            self.ids, self.mass = self.ids[~drop], self.mass[~drop]
        self._kept = max(len(self.ids), _NARROW)

    def _check_length(self) -> None:
        """Exact fractions only get longer, so their length now bounds the work to come."""
        slots, count = self.answers.contexts.instance.slots, len(self.ids)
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
