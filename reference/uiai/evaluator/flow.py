"""The flow of chance from belief to belief, stage by stage, in any arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import numpy as np

from uiai import limits
from uiai.errors import InternalError, LimitExceeded
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.costs import BeliefLaws
from uiai.evaluator.laws import ContextLaws, Ratios
from uiai.evaluator.situations import REST, Situation
from uiai.evaluator.tokens import primitive
from uiai.evaluator.work import Array, Work
from uiai.model.quantities import Shares
from uiai.model.schedule import Stage
from uiai.numbers.doubles import ROUNDING

_LAYER_MOVES = 300  # what a stage costs however few beliefs it has
_NARROW = 256  # with so few beliefs, dropping some saves nothing


class Part(NamedTuple):
    """The moments that every quantity weighs alike; with `slot`, only those of one slot."""

    slot: int | None
    shares: Shares


@dataclass(frozen=True)
class _AgentChances:
    """The chances of a situation's moves that depend on P, and then of the agent's halting."""

    situation: Situation

    @property
    def places(self) -> list[int]:
        moves, halts = self.situation.moves, self.situation.agent_may_halt
        return [place for place, move in enumerate(moves) if move.columns] + [len(moves)] * halts

    def __call__(self, _: ContextLaws, counts: Array, units: Array) -> Ratios:
        situation = self.situation
        scale, (share, world) = primitive([situation.shares.agent, situation.world_halts])
        columns = [counts[:, m.columns].sum(axis=1) * share for m in situation.moves if m.columns]
        if situation.agent_may_halt:
            columns.append(counts[:, -1] * share + units * world)
        return np.column_stack(columns) * int(scale.p), units * int(scale.q)


def chances(situation: Situation, at: BeliefLaws) -> Iterator[tuple[list[int], Numbers]]:
    """Places among the moves, with halting last, and by belief or for all alike their chances."""
    memo, form = situation.demanded.memo, _AgentChances(situation)
    if (situation, at.arithmetic) not in memo:
        given = [*(move.chance for move in situation.moves), situation.world_halts]
        fixed = sorted(set(range(len(given))).difference(form.places))
        numbers = at.constant([given[place] for place in fixed])[None] if fixed else None
        memo[situation, at.arithmetic] = fixed, numbers, form.places
    fixed, numbers, varying = memo[situation, at.arithmetic]
    if fixed:
        yield fixed, numbers
    if varying:
        yield varying, at.of(form)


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

    def __init__(self, beliefs: Beliefs, stage: Stage, slot: int, arithmetic: Arithmetic) -> None:
        self.beliefs, self.stage, self.slot, self.arithmetic = beliefs, stage, slot, arithmetic
        self.epoch = beliefs.situations.epoch(stage, slot)
        self.error = 0.0
        """The largest relative error of a chance."""
        self.can_halt = self.is_ragged = False
        self._known = np.zeros(0, dtype=bool)
        self._targets = np.zeros((0, 0), dtype=np.int32)
        self._chances = np.zeros((0, 0), dtype=arithmetic.dtype)
        self.halts = np.zeros(0, dtype=arithmetic.dtype)

    def of(self, ids: Array) -> tuple[Array, Array]:
        """By move and belief, the next belief and its chance. No move is −1."""
        beliefs, room = self.beliefs, self.beliefs.work.with_room
        if ids[-1] >= len(self._known):
            self._known = room(self._known, ids[-1] + 1)
            size = len(self._known)
            self._targets = room(self._targets, size, 1, -1, spare=False)
            self._chances = room(self._chances, size, 1, spare=False)
            self.halts = room(self.halts, size, spare=False)
        if len(new := ids[~self._known[ids]]):
            for context, places in beliefs.by_context(new):
                situation = beliefs.situations.at(context, self.stage, self.slot)
                every = BeliefLaws(beliefs, situation.demanded, new[places], self.arithmetic)
                for _, at in every.blocks():
                    self._fill(situation, at)
            self._known[new] = True
        return self._targets.take(ids, axis=1), self._chances.take(ids, axis=1)

    def _fill(self, situation: Situation, at: BeliefLaws) -> None:
        work, width, ids = self.beliefs.work, len(situation.moves), at.ids
        mask = possible(situation, at)
        if width != len(self._targets) or mask is not None:
            self.is_ragged |= bool(len(self._targets)) or mask is not None
            self._targets = work.with_room(self._targets, width, 0, -1, spare=False)
            self._chances = work.with_room(self._chances, width, spare=False)
        self.is_ragged |= not width
        self._targets[:width, ids] = self.beliefs.after(situation, ids, mask)
        self.can_halt |= bool(situation.world_halts or situation.agent_may_halt)
        for places, numbers in chances(situation, at):
            plain, error = self.arithmetic.plain(numbers)
            self.error = max(self.error, error)
            if places[-1] == width:
                self.halts[ids], places, plain = plain[:, -1], places[:-1], plain[:, :-1]
            self._chances[np.array(places, int)[:, None], ids] = plain.T
            work.spend(size=plain.size * self.arithmetic.size)


class Tally:
    """The chance of meeting each belief, added up over the stages at which it is met."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._first: tuple[Array, Array] | None = None
        self._sums: Array | None = None
        self._met = np.zeros(0, dtype=bool)

    def add(self, ids: Array, mass: Array) -> None:
        if self._first is None:
            self._first = ids, mass
            self._work.spend(size=len(ids) * (16 if mass.dtype != object else 100))
            return
        if self._sums is None:
            self._sums = np.zeros(0, dtype=mass.dtype)
            self.add(*self._first)
        if ids[-1] >= len(self._met):
            before = len(self._met)
            self._sums, self._met = (
                self._work.with_room(a, ids[-1] + 1) for a in (self._sums, self._met)
            )
            self._work.spend(size=(len(self._met) - before) * 60 * (mass.dtype == object))
        np.add.at(self._sums, ids, mass)
        self._met[ids] = True

    def result(self) -> tuple[Array, Array]:
        if self._sums is None:
            return self._first or (np.zeros(0, dtype=int), np.zeros(0))
        ids = self._met.nonzero()[0]
        return ids, self._sums[ids]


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
    ) -> None:
        self.beliefs, self.arithmetic, self._pruning = beliefs, arithmetic, pruning
        situations, work = beliefs.situations, beliefs.work
        self.tallies: dict[Part, Tally] = defaultdict(lambda: Tally(work))
        self.dropped = Tally(work)
        self.layers = self.moves = self.visits = 0
        self.is_whole, self.gave_up = True, False
        self.last: tuple[Stage, int] | None = None
        """The last stage of all, where `ids` and `mass` stand, if any run gets so far."""
        self._routes: dict[Stage, Routes] = {}
        self._roundings, self._kept, self._width, self._step_work = 0.0, _NARROW, 1, 0.0
        self.ids, self.mass = np.zeros(1, dtype=np.intp), arithmetic.plain(arithmetic.one())[0]
        self._gone = self.mass[0] * 0
        slots = situations.instance.slots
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
                self._check_sum(slot)
                work.end_slot(None if slots == inf else slots)

    def routes(self, stage: Stage, slot: int) -> Routes:
        routes = self._routes.get(stage)
        if routes is None or routes.epoch != self.beliefs.situations.epoch(stage, slot):
            routes = self._routes[stage] = Routes(self.beliefs, stage, slot, self.arithmetic)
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
            self._gone += self.mass @ routes.halts[self.ids]
        if routes.is_ragged:
            real = targets >= 0
            targets, moved = targets[real], chances[real] * self.mass[real.nonzero()[1]]
        else:
            targets, moved = targets.ravel(), (chances * self.mass).ravel()
        if not len(targets):
            self.ids, self.mass = self.ids[:0], self.mass[:0]
            return
        least = int(targets.min())
        targets = np.subtract(targets, least, dtype=np.intp)
        arrivals = np.bincount(targets)
        reached = (arrivals > 0).nonzero()[0]
        self.ids, self.mass = reached + least, self.arithmetic.gathered(targets, moved, reached)
        # A product, a sum of so many arrivals, and the sum into a tally.
        self._roundings += routes.error + (int(arrivals.max()) + 1) * ROUNDING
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
