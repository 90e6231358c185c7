"""The world's law T and the agent's law P, at many beliefs at once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import Part
from uiai.evaluator.contexts import Table
from uiai.evaluator.sheets import Ratios, Sheet
from uiai.model.quantities import Shares

_BATCH_MOVES = 200  # of a batch of beliefs, however few


@dataclass(eq=False)
class Laws:
    """Each law is by column and belief. The sheet has a context for each belief, or one for all."""

    answers: Answers
    part: Part
    table: Table
    sheet: Sheet
    contexts: Array
    ids: Array
    arithmetic: Arithmetic

    def among(self, places: Array) -> Laws:
        if len(self.contexts) == 1:
            return replace(self, ids=self.ids[places])
        sheet, contexts = self.sheet.at(places), self.contexts[places]
        return replace(self, sheet=sheet, contexts=contexts, ids=self.ids[places])

    @cached_property
    def share_numbers(self) -> Array:
        return self.answers.shares(self.part, self.ids, self.contexts)

    @property
    def shares(self) -> list[Shares]:
        """One for each belief, or one for all."""
        listed = self.answers.beliefs.contexts.coins.shares
        return [listed[number] for number in self.share_numbers.tolist()]

    @property
    def is_exact_anyway(self) -> bool:
        """Whether P is worked out exactly, and then rounded. Otherwise it is a mean of Numbers."""
        kind = self.sheet.kind
        is_linear = kind.is_convex and kind.is_steady
        return self.arithmetic is EXACT or not (is_linear and self.answers.beliefs.rounds_weights)

    @cached_property
    def exact_policy(self) -> Ratios:
        if self.sheet.kind.is_called:
            return self.answers.policy(self.table, self.part.stage, self.sheet, self.ids)
        return self.sheet.policy(self.answers.beliefs.weights(self.ids))

    @property
    def exact_gap(self) -> Ratios:
        """P − T."""
        (counts, units), sheet = self.exact_policy, self.sheet
        return counts * sheet.denominators - units * sheet.target, units * sheet.denominators

    @property
    def target(self) -> Numbers:
        return self.arithmetic.ratios(self.sheet.target, self.sheet.denominators)

    @property
    def policy(self) -> Numbers:
        if self.is_exact_anyway:
            return self.arithmetic.ratios(*self.exact_policy)
        return self._mean(self.sheet.chances[1:])

    @property
    def gap(self) -> Numbers:
        """P − T, as the mean of each hypothesis's own gap, so that a small one keeps its digits."""
        if self.is_exact_anyway:
            return self.arithmetic.ratios(*self.exact_gap)
        return self._mean(self.sheet.chances[1:] - self.sheet.target)

    def policy_and_gap(self) -> tuple[Numbers, Numbers]:
        """Both at once, for little more than the price of one."""
        if self.is_exact_anyway:
            return self.policy, self.gap
        chances, columns = self.sheet.chances[1:], len(self.sheet.target)
        both = self._mean(np.concatenate([chances, chances - self.sheet.target], axis=1))
        return both[:columns], both[columns:]

    def _mean(self, numerators: Array) -> Numbers:
        beliefs = self.answers.beliefs
        return beliefs.mean(self.ids, self.arithmetic, numerators, self.sheet.denominators)


def laws_at(
    answers: Answers, part: Part, by_agent: bool, ids: Array, arithmetic: Arithmetic
) -> Iterator[tuple[Array, Laws]]:
    """Batch by batch: places among these beliefs, and the laws there."""
    beliefs = answers.beliefs
    table = beliefs.contexts.table(part.stage, by_agent)
    for places, contexts in beliefs.batches(ids, table.columns):
        sheet = beliefs.contexts.sheet_in(table, contexts)
        at = Laws(answers, part, table, sheet, contexts, ids[places], arithmetic)
        price = max(arithmetic.price, 1) if at.is_exact_anyway else arithmetic.price
        cells = len(places) * (4 * len(sheet.target) + len(sheet.states))
        beliefs.work.charge(_BATCH_MOVES + price * cells)
        yield places, at
