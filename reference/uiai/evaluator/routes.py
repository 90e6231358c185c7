"""The moves of a belief: each column that either side may write, its chance, and where it leads."""

from collections.abc import Iterator

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.arrays import Array, Memo
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import AGENT, SIDES, WORLD, Part
from uiai.evaluator.contexts import NOWHERE
from uiai.evaluator.laws import Laws, laws_at


def writers(
    answers: Answers, part: Part, ids: Array, arithmetic: Arithmetic
) -> Iterator[tuple[int, Array, Laws]]:
    """Each side, with the places of beliefs at which it has a chance to write, and their laws."""
    numbers, every = answers.shares(part, ids), np.arange(len(ids))
    for side in SIDES:
        writes = answers.beliefs.contexts.coins.writes(side, numbers)
        if writes.any():
            some = every if writes.all() else every[writes]
            for places, at in laws_at(answers, part, side == AGENT, ids[some], arithmetic):
                yield side, some[places], at


def next_contexts(side: int, at: Laws) -> Array:
    """By column, the context that follows, or else `NOWHERE` or `ENDS`."""
    targets = at.table.targets_in(at.sheet, side, at.contexts)
    if side == AGENT and not at.sheet.kind.is_steady:
        return np.where(at.exact_policy[0] > 0, targets, NOWHERE)
    return targets


def next_beliefs(side: int, at: Laws) -> Array:
    return at.answers.beliefs.after(at.table, side, at.sheet, at.ids, next_contexts(side, at))


def chances(side: int, at: Laws) -> Numbers:
    """By column, the chance that this side writes it: (1 − ρ) · T for the world, or ρ · P."""
    if side == WORLD:
        return at.arithmetic.ratios(*at.sheet.written_by_the_world(at.shares))
    return at.policy * _rho(at)


def _rho(at: Laws) -> Numbers:
    return at.arithmetic.rationals([shares.agent for shares in at.shares])


class Routes:
    """The moves of each belief in one part, which are worked out when the flow first needs them."""

    keeps_count = False

    def __init__(self, answers: Answers, part: Part, arithmetic: Arithmetic) -> None:
        self.answers, self.part, self.arithmetic = answers, part, arithmetic
        contexts = answers.beliefs.contexts
        self.error = 0.0
        """The largest relative error of a chance."""
        self._targets = Memo(contexts.work, np.int32, NOWHERE)
        self._chances = Memo(contexts.work, arithmetic.dtype)
        world_writes = part.share is None or contexts.coins.shares[part.share].agent != 1
        self.first_rows = 0, contexts.table(part.stage).columns if world_writes else 0
        """By side, where its moves begin."""

    def of(self, ids: Array) -> tuple[Array, Array]:
        """By move and belief, the next belief and its chance."""
        self.fill(ids)
        return self._targets[ids], self._chances[ids]

    def fill(self, ids: Array) -> None:
        if len(new := self._targets.missing(ids)):
            for side, _, at in writers(self.answers, self.part, new, self.arithmetic):
                self.add(side, at)
            self._targets.finish(new)

    def add(self, side: int, at: Laws) -> None:
        targets = next_beliefs(side, at)
        if side == AGENT:
            one = targets.max(axis=0)
            if ((targets == one) | (targets == NOWHERE)).all() and one.min() >= 0:
                # Whatever the agent writes leads to the same belief, so P is not needed.
                self.write(self.first_rows[side], at, one[None], _rho(at)[None])
                return
        self.write(self.first_rows[side], at, targets, chances(side, at))

    def write(self, first_row: int, at: Laws, targets: Array, numbers: Numbers) -> None:
        plain, error = self.arithmetic.plain(numbers)
        self.error = max(self.error, error)
        self.answers.beliefs.work.bytes += plain.size * self.arithmetic.size
        self._targets.write(at.ids, targets, first_row)
        self._chances.write(at.ids, plain, first_row)
