"""The flow of chance from belief to belief, stage by stage, in any arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import numpy as np

from uiai import limits
from uiai.errors import InternalError, LimitExceeded
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.costs import BeliefLaws
from uiai.evaluator.situations import REST, Situation
from uiai.evaluator.work import Array, Work
from uiai.model.quantities import Shares
from uiai.model.schedule import Stage
from uiai.numbers.doubles import ROUNDING

_LAYER_MOVES = 300  # what a stage costs however few beliefs it has
_WAITING = 2000
_NARROW = 256  # with so few beliefs, dropping some saves nothing


class Part(NamedTuple):
    """The moments that every quantity weighs alike; with `slot`, only those of one slot."""

    slot: int | None
    shares: Shares


def agent_chances(situation: Situation, at: BeliefLaws) -> dict[int, Numbers]:
    """By belief, the chance of each move that depends on P, and under −1 that of halting."""
    columns = {place: move.columns for place, move in enumerate(situation.moves) if move.columns}
    if situation.agent_may_halt:
        columns[-1] = [-1]
    if not columns:
        return {}
    share, halts = (at.constant([x]) for x in (situation.shares.agent, situation.world_halts))
    written = at.policy * share
    found = {
        place: written[:, c].sum(axis=1) if c[1:] else written[:, c[0]]
        for place, c in columns.items()
    }
    return found | ({-1: found[-1] + halts} if -1 in found else {})


def fixed_chances(situation: Situation, at: BeliefLaws) -> Numbers:
    """Of each move, and last of halting, wherever `agent_chances` has none."""
    return at.constant([*(move.chance for move in situation.moves), situation.world_halts])


def possible(situation: Situation, at: BeliefLaws) -> Array | None:
    """By move and belief, whether its chance is positive; None if all are."""
    if at.laws.acting.is_steady or not any(move.columns for move in situation.moves):
        return None
    counts = at.counts[0]
    every = np.ones(len(counts), dtype=bool)
    return np.array(
        [counts[:, m.columns].any(axis=1) if m.columns else every for m in situation.moves], bool
    )


class Routes:
    """Where each belief leads at one stage, and with what chance. It is filled as they come."""

    def __init__(
        self,
        beliefs: Beliefs,
        stage: Stage,
        slot: int,
        arithmetic: Arithmetic,
        earlier: Routes | None = None,
    ) -> None:
        self.beliefs, self.stage, self.slot, self.arithmetic = beliefs, stage, slot, arithmetic
        self.epoch = beliefs.situations.epoch(stage, slot)
        self._earlier = earlier if earlier and earlier.epoch == self.epoch else None
        self.error = 0.0
        """The largest relative error of a chance."""
        self.can_halt = self.is_ragged = False
        self._known = np.zeros(64, dtype=bool)
        self._targets = np.zeros((0, 64), dtype=np.int32)
        self._chances = np.zeros((1, 64), dtype=arithmetic.dtype)
        """Halting comes first."""
        self._fixed: dict[Situation, Array] = {}
        self._same: Array | None = None
        """The chances, for as long as they are the same for all beliefs."""

    def of(self, ids: Array) -> tuple[Array, Array]:
        """By move and belief, the next belief and its chance. No move is −1."""
        beliefs, room = self.beliefs, self.beliefs.work.with_room
        if ids[-1] >= len(self._known):
            self._known = room(self._known, ids[-1] + 1)
            self._targets = room(self._targets, len(self._known), axis=1)
        if len(new := ids[~self._known[ids]]):
            for context, places in beliefs.by_context(new):
                situation = beliefs.situations.at(context, self.stage, self.slot)
                every = BeliefLaws(beliefs, situation.demanded, new[places], self.arithmetic)
                for _, at in every.blocks():
                    self._fill(situation, at)
        targets = self._targets.take(ids, axis=1)
        return targets, self._chances[1:].take(ids, axis=1) if self._same is None else self._same[
            1:
        ]

    def halts(self, ids: Array) -> Array:
        return self._chances[0, ids] if self._same is None else self._same[0]

    def _fill(self, situation: Situation, at: BeliefLaws) -> None:
        work, width, ids = self.beliefs.work, len(situation.moves), at.ids
        mask, varying = possible(situation, at), agent_chances(situation, at)
        if situation not in self._fixed:
            self._meet(situation, self._plain(fixed_chances(situation, at)), bool(varying))
        self.is_ragged |= mask is not None
        earlier = self._earlier
        if earlier and ids[-1] < len(earlier._known) and earlier._known[ids].all():
            self._targets[:width, ids] = earlier._targets[:width, ids]
        else:
            self._targets[:width, ids] = self.beliefs.after(situation, ids, mask)
        if width < len(self._targets):
            self._targets[width:, ids] = -1
        if self._same is None:
            self._chances = work.with_room(self._chances, len(self._known), axis=1)
            self._chances[: width + 1, ids] = self._fixed[situation]
            for place, numbers in varying.items():
                self._chances[place + 1, ids] = self._plain(numbers)
            work.spend(size=len(varying) * len(ids) * self.arithmetic.size)
        self._known[ids] = True

    def _meet(self, situation: Situation, fixed: Array, varies: bool) -> None:
        width, shape = len(situation.moves), self._targets.shape
        self.can_halt |= bool(situation.world_halts or situation.agent_may_halt)
        self.is_ragged |= not width or bool(self._fixed and width != shape[0])
        if self._same is not None:
            self._chances = self._same.repeat(shape[1], axis=1)
        column = np.concatenate([fixed[-1:], fixed[:-1]])[:, None]
        self._same = None if self._fixed or varies else column
        self._fixed[situation] = column
        if (more := width - shape[0]) > 0:
            self.beliefs.work.spend(size=16 * more * shape[1])
            self._targets = np.concatenate([self._targets, np.full((more, shape[1]), -1, np.int32)])
            zeros = np.zeros((more, self._chances.shape[1]), dtype=self._chances.dtype)
            self._chances = np.concatenate([self._chances, zeros])

    def _plain(self, numbers: Numbers) -> Array:
        plain, error = self.arithmetic.plain(numbers)
        self.error = max(self.error, error)
        return plain


class Tally:
    """The chance of meeting each belief, added up over the stages at which it is met."""

    def __init__(self, work: Work, arithmetic: Arithmetic) -> None:
        self._work, self._arithmetic = work, arithmetic
        self._waiting: list[tuple[Array, Array]] = []
        self._size = 0
        self._sums, self._met = np.zeros(0, arithmetic.dtype), np.zeros(0, bool)
        """Once there is much to add."""

    def add(self, ids: Array, mass: Array) -> None:
        self._waiting.append((ids, mass))
        self._size += len(ids)
        if len(self._waiting) == 1 and not len(self._met):
            self._work.spend(size=len(ids) * (16 + self._arithmetic.size))
        elif self._size > _WAITING:
            for ids, mass in self._waiting:
                if ids[-1] >= (before := len(self._met)):
                    self._met = self._work.with_room(self._met, ids[-1] + 1)
                    self._sums = self._work.with_room(self._sums, len(self._met))
                    self._work.spend(size=(len(self._met) - before) * self._arithmetic.size // 2)
                np.add.at(self._sums, ids, mass)
                self._met[ids] = True
            self._waiting = []

    def result(self) -> tuple[Array, Array]:
        if len(self._met):
            ids = self._met.nonzero()[0]
            return ids, self._sums[ids]
        if len(self._waiting) > 1:
            ids, mass = map(np.concatenate, zip(*self._waiting, strict=True))
            self._waiting = [self._arithmetic.gathered(ids, mass)[:2]]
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
    after_slot: int = -1


class Flow:
    """It goes through the horizon, or stops before the stage with the number `stop`."""

    def __init__(
        self,
        beliefs: Beliefs,
        arithmetic: Arithmetic,
        by_slot: bool = False,
        pruning: Pruning | None = None,
        stop: int | None = None,
        earlier: Flow | None = None,
    ) -> None:
        self.beliefs, self.arithmetic, self._earlier = beliefs, arithmetic, earlier
        situations, work = beliefs.situations, beliefs.work
        self.tallies: dict[Part, Tally] = defaultdict(lambda: Tally(work, arithmetic))
        self.dropped = Tally(work, arithmetic)
        self.layers = self.moves = self.visits = 0
        self.is_whole, self.is_stopped, self.gave_up = True, stop is not None, False
        self.last: tuple[Stage, int] | None = None
        """The last stage of all, where `ids` and `mass` stand, if any run gets so far."""
        self._routes: dict[Stage, Routes] = {}
        self._roundings, self._kept, self._width, self._step_work = 0.0, _NARROW, 1, 0.0
        self.ids, self.mass = np.zeros(1, dtype=np.intp), arithmetic.plain(arithmetic.one())[0]
        self._gone = self.mass[0] * 0
        slots = situations.instance.slots
        # A sum of balls is dear, and an earlier flow has checked each slot.
        checked = arithmetic.dtype is not object or not earlier
        for stage, slot in situations.schedule():
            if pruning and slot > pruning.after_slot:
                self._prune(pruning, slot)
            if not len(self.ids) or self.layers == stop:
                break
            for part, places in self.parts(stage, slot, self.ids, by_slot):
                self.tallies[part].add(self.ids[places], self.mass[places])
            self.layers, self.visits = self.layers + 1, self.visits + len(self.ids)
            if slot == slots and situations.ends_slot(stage):
                self.last = stage, slot
                break
            self._step(self.routes(stage, slot))
            if situations.ends_slot(stage):
                if checked or slot + 1 == slots:
                    self._check_sum(slot)
                work.end_slot(None if slots == inf else slots)

    def routes(self, stage: Stage, slot: int) -> Routes:
        routes = self._routes.get(stage)
        if routes is None or routes.epoch != self.beliefs.situations.epoch(stage, slot):
            earlier = self._earlier and self._earlier._routes.get(stage)
            routes = self._routes[stage] = Routes(
                self.beliefs, stage, slot, self.arithmetic, earlier
            )
        return routes

    def parts(
        self, stage: Stage, slot: int, ids: Array, by_slot: bool
    ) -> Iterator[tuple[Part, Any]]:
        """The parts that these beliefs fall in at a stage, each with an index to its own."""
        beliefs, situations = self.beliefs, self.beliefs.situations
        alike = situations.rhos and stage is not REST
        first = [(situations.contexts[beliefs.context[ids[0]]], slice(None))]
        for context, places in first if alike else beliefs.by_context(ids):
            yield (
                Part(slot if by_slot else None, situations.at(context, stage, slot).shares),
                places,
            )

    def _step(self, routes: Routes) -> None:
        work, before = self.beliefs.work, self.beliefs.work.moves
        if self.arithmetic is EXACT:
            check_length(work, self.mass, self._layers_ahead() * len(self.ids))
        targets, chances = routes.of(self.ids)
        work.spend(_LAYER_MOVES + self.arithmetic.price * (targets.size + len(self.ids)))
        self.moves, self._width = self.moves + targets.size, max(self._width, len(targets))
        if routes.can_halt and self.arithmetic is not EXACT:
            self._gone += (self.mass * routes.halts(self.ids)).sum()
        if routes.is_ragged:
            real, chances = targets >= 0, np.broadcast_to(chances, targets.shape)
            targets, moved = targets[real], chances[real] * self.mass[real.nonzero()[1]]
        else:
            targets, moved = targets.ravel(), (chances * self.mass).ravel()
        if not len(targets):
            self.ids, self.mass = self.ids[:0], self.mass[:0]
            return
        self.ids, self.mass, terms = self.arithmetic.gathered(targets, moved)
        # A product, a sum of so many terms, and the sum into a tally.
        self._roundings += routes.error + (terms + 1) * ROUNDING
        self._step_work = work.moves - before

    def _layers_ahead(self) -> int:
        slots = self.beliefs.situations.instance.slots
        return 1 if slots == inf else max(2 * int(slots) - self.layers, 1)

    def _prune(self, pruning: Pruning, slot: int) -> None:
        work, count = self.beliefs.work, len(self.ids)
        if pruning.allowance < inf:
            crowded = 2 * (work.beliefs + count * self._width) > limits.BELIEFS
            spent = work.spent + self._step_work * self._width / 4 > pruning.allowance
            self.gave_up = (
                crowded or spent or 2 * work.bytes > limits.BELIEF_BYTES or slot >= limits.SLOTS
            )
        if not (
            self.gave_up or count > 1.1 * self._kept or (pruning.enough and self.layers % 16 == 1)
        ):
            return
        at_stake = self.mass.astype(float) * pruning.stakes(self.ids)
        done = self.gave_up or at_stake.sum() < pruning.enough
        drop = np.full(count, done) | (at_stake < pruning.negligible)
        if drop.any():
            self.is_whole = False
            self.dropped.add(self.ids[drop], self.mass[drop])
            self._gone += self.mass[drop].sum()
            self.ids, self.mass = self.ids[~drop], self.mass[~drop]
        self._kept = max(len(self.ids), _NARROW)

    def _check_sum(self, slot: int) -> None:
        """Exact totals are checked against the enclosures instead, as their sums are long."""
        if self.arithmetic is not EXACT:
            rounding = self._roundings + (self.visits + self.moves) * ROUNDING
            if not self.arithmetic.may_be_one(self.mass.sum() + self._gone, 2 * rounding):
                raise InternalError(f"after slot {slot}, live and halted chance do not sum to 1")

    def certified(self, mass: Array) -> Numbers:
        return self.arithmetic.certified(mass, self._roundings, self.layers * self.moves)


def check_length(work: Work, numbers: Array, visits_ahead: int) -> None:
    """Exact fractions only get longer, so their length now bounds the work to come."""
    sample = [x.height_bits() for x in numbers[:: 1 + len(numbers) // 16]]
    bits = Fraction(sum(sample), len(sample))
    work.moves += float(bits) * len(numbers) / 16
    limit = limits.EXACT_BITS * work.max_moves // limits.MOVES
    if bits * visits_ahead > limit:
        raise LimitExceeded(
            f"slots: the exact total needs more than {limit:,} bits of work, the limit; "
            "lower slots, or ask for certified digits and not the exact form"
        )
