"""The moves of a belief: each column that either side may write, its chance, and where it leads."""

from collections.abc import Iterator

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.arrays import Array, Memo
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import AGENT, SIDES, Part
from uiai.evaluator.contexts import NOWHERE
from uiai.evaluator.laws import Laws, laws_at

_FIRST = np.array([0])


def writers(
    answers: Answers, part: Part, ids: Array, arithmetic: Arithmetic
) -> Iterator[tuple[int, Array, Laws]]:
    """Each side, with the places of beliefs at which it has a chance to write, and their laws."""
    contexts, numbers = answers.beliefs.contexts, answers.shares(part, ids)
    is_shared = contexts.table(part.stage) is contexts.table(part.stage, by_agent=True)
    batches: list[tuple[Array, Laws]] = []
    for side in SIDES:
        writes = contexts.coins.writes(side, numbers)
        if all(writes):
            if not (batches and is_shared):
                batches = list(laws_at(answers, part, side == AGENT, ids, arithmetic))
            yield from ((side, *batch) for batch in batches)
        elif any(writes):
            some = writes.nonzero()[0]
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
    if side == AGENT:
        return at.policy * _rho(at)
    return at.arithmetic.ratios(*at.sheet.written_by_the_world(at.shares))


def _rho(at: Laws) -> Numbers:
    return at.arithmetic.rationals([shares.agent for shares in at.shares])[None]


class Routes:
    """The moves of each belief in one part, which are worked out when the flow first needs them."""

    keeps_count = False

    def __init__(self, answers: Answers, part: Part, arithmetic: Arithmetic) -> None:
        self.answers, self.part, self.arithmetic = answers, part, arithmetic
        contexts = answers.beliefs.contexts
        self.error = 0.0
        """The largest relative error of a chance."""
        self.most_arrivals = 1
        """The most moves that lead to one belief, which bounds the terms of a sum."""
        self._arrivals = np.zeros(0, dtype=np.intp)
        self._targets = Memo(contexts.work, np.int32, NOWHERE)
        self._chances = Memo(contexts.work, arithmetic.dtype)
        self._all_alike = self._are_alike()
        """Whether all beliefs have the same chances, so that only the first's are kept."""
        self._has_filled = False
        world_writes = part.share is None or contexts.coins.shares[part.share].agent != 1
        self.first_rows = 0, contexts.table(part.stage).columns if world_writes else 0
        """By side, where its moves begin."""

    def _are_alike(self) -> bool:
        """With one context, only the agent's halting or its evidence could make P matter."""
        contexts = self.answers.beliefs.contexts
        needs_policy = contexts.table(self.part.stage, True).has_halt or contexts.is_evidence(AGENT)
        is_fixed = self.part.share is not None and not self.keeps_count
        return len(contexts) == 1 and is_fixed and not needs_policy

    def of(self, ids: Array) -> tuple[Array, Array]:
        """By move and belief, the next belief and its chance."""
        self.fill(ids)
        return self._targets[ids], self._chances[_FIRST if self._all_alike else ids]

    def known(self) -> Array:
        return (~self._targets.lacks(np.arange(len(self.answers.beliefs)))).nonzero()[0]

    def fill(self, ids: Array) -> None:
        if len(new := self._targets.missing(ids)):
            for side, _, at in writers(self.answers, self.part, new, self.arithmetic):
                self.add(side, at)
            self._targets.finish(new)
            self._has_filled = True
            self._count_arrivals(self._targets[new])

    def _count_arrivals(self, targets: Array) -> None:
        if len(self._arrivals) < (count := len(self.answers.beliefs)):
            self._arrivals = np.concatenate([self._arrivals, np.zeros(count, dtype=np.intp)])
        np.add.at(self._arrivals, targets := targets[targets >= 0], 1)
        if len(arrivals := self._arrivals.take(targets)):
            self.most_arrivals = max(self.most_arrivals, arrivals.item(arrivals.argmax()))

    def add(self, side: int, at: Laws) -> None:
        targets, is_sure = next_beliefs(side, at), False
        if side == AGENT:
            one = np.maximum.reduce(targets)
            if not np.count_nonzero(((targets != one) & (targets != NOWHERE)) | (one < 0)):
                # Whatever the agent writes leads to the same belief, so P is not needed.
                targets, is_sure = one[None], True
        self._targets.write(at.ids, targets, self.first_rows[side])
        if not (self._all_alike and self._has_filled):
            self.write_chances(
                self.first_rows[side], at, _rho(at) if is_sure else chances(side, at)
            )

    def write_chances(self, first_row: int, at: Laws, numbers: Numbers) -> None:
        plain, error = self.arithmetic.plain(numbers)
        self.error = max(self.error, error)
        self.answers.beliefs.work.bytes += plain.size * self.arithmetic.size
        self._chances.write(_FIRST if self._all_alike else at.ids, plain, first_row)
