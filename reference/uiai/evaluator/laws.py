"""The world's law T and the agent's law P, at many beliefs at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from typing import Self

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers, Ratios, stacked
from uiai.evaluator.arrays import Array, objects
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import Part
from uiai.evaluator.sheets import Law, Sheet, Table
from uiai.model.schedule import SLOT

_BATCH_MOVES = 300  # of a batch of beliefs, however few


@dataclass(eq=False)
class Laws:
    """Each law is by column and belief. There is a context for each belief, or one for all."""

    answers: Answers
    part: Part
    table: Table
    contexts: list[int]
    ids: Array
    arithmetic: Arithmetic
    stand_in: Callable[[Sheet], Law] | None = None
    """A law that takes the place of P."""

    def among(self, places: Array) -> Self:
        contexts = [self.contexts[k] for k in places] if len(self.contexts) > 1 else self.contexts
        return replace(self, contexts=contexts, ids=self.ids[places])

    @cached_property
    def sheets(self) -> list[Sheet]:
        return [*map(self.table.sheets.__getitem__, self.contexts)]

    @cached_property
    def shares(self) -> list[int]:
        """The number of each belief's shares, or one for all."""
        answers, part = self.answers, self.part
        if answers.coin and part.stage is SLOT:
            return [answers.share(part, belief) for belief in self.ids.tolist()]
        if part.share is None:
            return [answers.contexts.share(part, context) for context in self.contexts]
        return [part.share]

    @property
    def exact_rho(self) -> Array:
        """The numerators, and the denominators."""
        return objects([self.answers.contexts.coins.ratios[share] for share in self.shares]).T

    @property
    def rho(self) -> Numbers:
        return self.arithmetic.ratios(*self.exact_rho)[None]

    @property
    def is_exact_anyway(self) -> bool:
        """Whether P is worked out exactly, and then rounded. Otherwise it is a mean of Numbers."""
        is_linear = self.table.kind.is_convex and self.table.kind.is_steady and not self.stand_in
        return self.arithmetic is EXACT or not (is_linear and self.answers.beliefs.in_bulk)

    @cached_property
    def exact_target(self) -> Ratios:
        return stacked(map(Sheet.target, self.sheets))

    @cached_property
    def exact_policy(self) -> Ratios:
        if self.stand_in:
            return stacked(map(self.stand_in, self.sheets))
        stage, policy = self.part.stage, self.answers.policy
        pairs = zip(cycle(self.sheets), self.ids.tolist())
        return stacked([policy(stage, sheet, belief) for sheet, belief in pairs])

    @property
    def exact_gap(self) -> Ratios:
        """P − T."""
        (counts, units), (target, denominators) = self.exact_policy, self.exact_target
        return counts * denominators - units * target, units * denominators

    @property
    def target(self) -> Numbers:
        return self.arithmetic.ratios(*self.exact_target)

    @property
    def policy(self) -> Numbers:
        if self.is_exact_anyway:
            return self.arithmetic.ratios(*self.exact_policy)
        (sheet,) = self.sheets
        rows = [column[1:] for column in sheet.chances], sheet.denominator
        return self.answers.beliefs.mean(self.ids, self.arithmetic, [rows])

    def policy_and_gap(self) -> tuple[Numbers, Numbers]:
        """P − T is the mean of each hypothesis's own gap, so that a small one keeps its digits."""
        if self.is_exact_anyway:
            return self.policy, self.arithmetic.ratios(*self.exact_gap)
        (sheet,) = self.sheets
        gaps = [[chance - column[0] for chance in column[1:]] for column in sheet.chances]
        rows = [*(column[1:] for column in sheet.chances), *gaps], sheet.denominator
        both = self.answers.beliefs.mean(self.ids, self.arithmetic, [rows])
        return both[: len(gaps)], both[len(gaps) :]


def laws_at(
    answers: Answers, part: Part, side: int, ids: Array, arithmetic: Arithmetic
) -> Iterator[tuple[Array, Laws]]:
    """Batch by batch: places among these beliefs, and the laws there for that side's tokens."""
    table = answers.contexts.tables_at[part.stage][side]
    for places, contexts in answers.beliefs.batches(ids, table.columns):
        at = Laws(answers, part, table, contexts, ids.take(places), arithmetic)
        price = max(arithmetic.price, 1) if at.is_exact_anyway else arithmetic.price
        sheet = table.sheets[contexts[0]]
        cells = len(places) * (4 * len(sheet.labels) + len(sheet.states))
        answers.contexts.work.charge(_BATCH_MOVES + price * cells)
        yield places, at
