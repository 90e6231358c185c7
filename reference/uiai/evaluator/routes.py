"""The moves of a belief: each column that either side may write, its chance, and where it leads."""

from collections.abc import Iterator

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers, stacked
from uiai.evaluator.arrays import Array, grown, padded
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import AGENT, SIDES, WORLD, Part
from uiai.evaluator.laws import Laws, laws_at
from uiai.evaluator.sheets import NOWHERE, Sheet
from uiai.numbers.doubles import ROUNDING


def writers(
    answers: Answers, part: Part, ids: Array, arithmetic: Arithmetic
) -> Iterator[tuple[int, Array, Laws]]:
    """Each side, with the places of beliefs at which it has a chance to write, and their laws."""
    coins, tables = answers.contexts.coins, answers.contexts.tables_at[part.stage]
    for places, at in laws_at(answers, part, WORLD, ids, arithmetic):
        for side in SIDES:
            if tables[side] is not at.table:
                at = Laws(answers, part, tables[side], at.contexts, at.ids, arithmetic)
            writes = [side in coins.writers(share) for share in at.shares]
            if all(writes):
                yield side, places, at
            elif any(writes):
                some = np.flatnonzero(writes)
                yield side, places[some], at.among(some)


def next_contexts(side: int, at: Laws) -> Array:
    """The context that follows, or else `NOWHERE` or `ENDS`."""
    targets = padded([sheet.targets[side] for sheet in at.sheets], NOWHERE, np.intp)
    if side == AGENT and not at.table.kind.is_steady:
        return np.where(at.exact_policy[0] > 0, targets, NOWHERE)
    return targets


def next_beliefs(side: int, at: Laws) -> Array:
    targets, beliefs = next_contexts(side, at), at.answers.beliefs
    is_evidence = beliefs.contexts.is_evidence[side]
    if is_evidence or np.count_nonzero((targets != at.contexts) & (targets >= 0)):
        return beliefs.after(at.table, side, at.ids, targets)
    return np.where(targets < 0, targets, at.ids)


def chances(side: int, at: Laws) -> Numbers:
    """By column, the chance that this side writes it: (1 − ρ) · T for the world, or ρ · P."""
    if side == AGENT:
        return at.policy * at.rho
    if at.table.kind.peeks:
        return at.arithmetic.ratios(*stacked(map(Sheet.written_by_the_world, at.sheets)))
    (target, denominators), (tops, bottoms) = at.exact_target, at.exact_rho
    return at.arithmetic.ratios(target * (bottoms - tops), denominators * bottoms)


class Routes:
    """The moves of each belief in one part, which are worked out when the flow first needs them."""

    keeps_count = False

    def __init__(self, answers: Answers, arithmetic: Arithmetic, part: Part) -> None:
        self.answers, self.part, self.arithmetic = answers, part, arithmetic
        contexts, self.work = answers.contexts, answers.contexts.work
        self.error, self.uses = 0.0, 0
        """The largest relative error of a chance, and the stages that have taken these routes."""
        self.lacks = np.ones(0, bool)
        self._targets: Array = np.zeros((0, 0), np.int32)
        self._chances: Array = np.zeros((0, 0), arithmetic.dtype)
        self.tables = contexts.tables_at[part.stage]
        world_writes = part.share is None or WORLD in contexts.coins.writers(part.share)
        self.first_rows = 0, self.tables[WORLD].columns if world_writes else 0
        """By side, where its moves begin."""
        needs_policy = contexts.is_evidence[AGENT] or self.tables[AGENT].where(Sheet.agent_may_halt)
        is_fixed = len(contexts) == 1 and part.share is not None
        self._all_alike = is_fixed and not (needs_policy or self.keeps_count)
        """Whether all beliefs have the same chances, so that only the first's are kept."""

    def of(self, ids: Array) -> tuple[Array, Array]:
        """By move and belief, the next belief and its chance."""
        self.fill(ids)
        self.uses += 1
        chances = self._chances[:, :1] if self._all_alike else self._chances.take(ids, axis=1)
        return self._targets.take(ids, axis=1), chances

    def fill(self, ids: Array) -> None:
        self.lacks = grown(self.lacks, (len(self.answers.beliefs),), True, self.work)
        if len(new := ids[self.lacks.take(ids)]):
            for side, _, at in writers(self.answers, self.part, new, self.arithmetic):
                self.add(side, at)
            self.lacks[new] = False

    def add(self, side: int, at: Laws) -> None:
        targets, is_sure = next_beliefs(side, at), False
        if side == AGENT:
            one = np.maximum.reduce(targets)
            if not np.count_nonzero(((targets != one) & (targets != NOWHERE)) | (one < 0)):
                # Whatever the agent writes leads to the same belief, so P is not needed.
                targets, is_sure = one[None], True
        first_row = self.first_rows[side]
        if self._all_alike and self.uses:  # an earlier stage has written the chances
            self._targets = self._put(self._targets, first_row, at.ids, targets, NOWHERE)
        else:
            self.write(first_row, at.ids, targets, at.rho if is_sure else chances(side, at))

    def write(self, first_row: int, ids: Array, targets: Array, numbers: Numbers) -> None:
        plain, error = self.arithmetic.plain(numbers)
        self.error = max(self.error, error)
        self.work.bytes += plain.size * self.arithmetic.size
        self._targets = self._put(self._targets, first_row, ids, targets, NOWHERE)
        if self._all_alike:
            ids, plain = np.zeros(1, int), plain[:, :1]
        self._chances = self._put(self._chances, first_row, ids, plain, 0)

    def _put(self, array: Array, first_row: int, ids: Array, rows: Array, fill: int) -> Array:
        array = grown(array, (first_row + len(rows), ids.item(ids.argmax()) + 1), fill, self.work)
        for place, row in enumerate(rows, first_row):  # NumPy is far quicker along one axis
            array[place][ids] = row
        return array

    def roundings(self) -> float:
        """What the stages that took these routes have added to the relative error of the flow."""
        most_arrivals = np.bincount(self._targets[self._targets >= 0]).max(initial=0)
        # A product, the sum of what arrives, and the sum into the visits.
        return float(self.uses * (self.error + (most_arrivals + 1) * ROUNDING))
