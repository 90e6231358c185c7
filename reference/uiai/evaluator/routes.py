"""Where each belief leads at a stage, and with what chance."""

from __future__ import annotations

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.costs import BeliefLaws
from uiai.evaluator.situations import Situation
from uiai.evaluator.work import Array
from uiai.model.schedule import Stage


def agent_chances(situation: Situation, at: BeliefLaws) -> dict[int, Numbers]:
    """By belief, the chance of each move that depends on P, and under −1 that of halting."""
    if not situation.chosen:
        return {}
    written = at.policy * at.constant([situation.shares.agent])
    found = {
        place: written[:, c].sum(axis=1) if c[1:] else written[:, c[0]]
        for place, c in situation.chosen.items()
    }
    if situation.agent_may_halt and situation.world_halts:
        found[-1] = found[-1] + at.constant([situation.world_halts])
    return found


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
        self._chances: Array = np.zeros((1, 64), dtype=arithmetic.dtype)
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
        chances = self._chances[1:].take(ids, axis=1) if self._same is None else self._same[1:]
        return targets, chances

    def halts(self, ids: Array) -> Array:
        halts: Array = self._chances[0, ids] if self._same is None else self._same[0]
        return halts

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
