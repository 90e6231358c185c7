"""The flow of chance from belief to belief, stage by stage, in any arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import numpy as np

from uiai import limits
from uiai.errors import InternalError, LimitExceeded
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.routes import Routes
from uiai.evaluator.situations import REST
from uiai.evaluator.work import Array, Work
from uiai.model.quantities import Shares
from uiai.model.schedule import Stage
from uiai.numbers.doubles import ROUNDING

_LAYER_MOVES = 500  # what a stage costs however few beliefs it has
_WAITING = 2000
_NARROW = 256  # with so few beliefs, dropping some saves nothing


class Part(NamedTuple):
    """The moments that every quantity weighs alike; with `slot`, only those of one slot."""

    slot: int | None
    shares: Shares


class Tally:
    """The chance of meeting each belief, added up over the stages at which it is met."""

    def __init__(self, work: Work, arithmetic: Arithmetic) -> None:
        self._work, self._arithmetic = work, arithmetic
        self._waiting: list[tuple[Array, Array]] = []
        self._size = 0
        self._met = np.zeros(0, bool)
        self._sums: Array = np.zeros(0, arithmetic.dtype)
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
        self.sums: dict[Hashable, Any] = {}
        self.layers = self.moves = self.visits = 0
        self.is_whole, self.is_stopped, self.gave_up = True, stop is not None, False
        self.last: tuple[Stage, int] | None = None
        """The last stage of all, where `ids` and `mass` stand, if any run gets so far."""
        self._routes: dict[Stage, Routes] = {}
        self._roundings, self._kept, self._width, self._step_work = 0.0, _NARROW, 1, 0.0
        self.ids, self.mass = np.zeros(1, dtype=np.intp), arithmetic.start()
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

    @property
    def overhead(self) -> int:
        """What its stages cost apart from their beliefs, in moves."""
        return _LAYER_MOVES * self.layers

    def routes(self, stage: Stage, slot: int) -> Routes:
        routes = self._routes.get(stage)
        if routes is None or routes.epoch != self.beliefs.situations.epoch(stage, slot):
            earlier = self._earlier._routes.get(stage) if self._earlier else None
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
            self._gone += self.arithmetic.rescaled((self.mass * routes.halts(self.ids)).sum())
        if routes.is_ragged:
            real = targets >= 0
            moved = np.multiply(chances, self.mass, where=real, out=None)[real]
            targets = targets[real]
        else:
            targets, moved = targets.ravel(), (chances * self.mass).ravel()
        if not len(targets):
            self.ids, self.mass = self.ids[:0], self.mass[:0]
            return
        self.ids, sums, terms = self.arithmetic.gathered(targets, moved)
        self.mass = self.arithmetic.rescaled(sums)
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
                crowded or spent or 3 * work.bytes > limits.BELIEF_BYTES or slot >= limits.SLOTS
            )
        if not (
            self.gave_up or count > 1.1 * self._kept or (pruning.enough and self.layers % 16 == 1)
        ):
            return
        at_stake = self.arithmetic.roughly(self.mass) * pruning.stakes(self.ids)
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
