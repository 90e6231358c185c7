"""What can be written in one context, and the agent's law that this gives under any weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import lcm, prod
from operator import mul
from typing import TypeAlias

from uiai.evaluator.coins import AGENT, WORLD
from uiai.evaluator.states import Vector
from uiai.evaluator.tokens import Kind, Label
from uiai.model.divergence import BOTTOM

Law: TypeAlias = tuple[Sequence[int], int]
"""A numerator for each column, and their denominator."""

NOWHERE, ENDS = -1, -2
"""In place of a context or a belief: the move has no chance, or it ends the run."""

HALT = Label(BOTTOM, peeked=None)


@dataclass(slots=True, eq=False)
class Sheet:
    """A column is a group of tokens. If anybody may halt, the first column is ⊥."""

    kind: Kind
    states: Vector
    denominator: int
    chances: Sequence[Vector]
    """By column and generator."""
    labels: Sequence[Label]
    targets: tuple[Vector, ...] = ()
    """By side and column, the next context."""

    @property
    def has_halt(self) -> bool:
        return self.labels[0].token is BOTTOM

    def target(self) -> Law:
        """T."""
        return next(zip(*self.chances)), self.denominator

    def policy(self, weights: Sequence[int]) -> Law:
        """P, under these weights."""
        if self.kind.policy.likeliest == "hypothesis":
            weights = _ties(weights)
        unit = sum(weights) * self.denominator
        counts = [sum(map(mul, weights, column[1:])) for column in self.chances]
        if self.kind.is_convex:
            return counts, unit
        if self.kind.by_symbol:
            counts, unit = self._by_symbol(weights)
        counts = counts[self.has_halt :]
        if self.kind.policy.likeliest == "token":
            counts = _ties(counts)
            unit = sum(counts) or 1
        return [unit - sum(counts), *counts] if self.has_halt else counts, unit

    def _by_symbol(self, weights: Sequence[int]) -> tuple[list[int], int]:
        longest, total, counts = max(len(each.steps) for each in self.labels), sum(weights), []
        for label in self.labels:
            means = [sum(map(mul, weights, step[1:])) for step in label.steps]
            counts.append(label.scale * prod(means) * total ** (longest - len(means)))
        return counts, total**longest * self.denominator

    def writes(self, side: int) -> Sequence[int]:
        """By column, whether that side may write it. If the kind is steady, it always may."""
        if side == WORLD:
            return self.written_by_the_world()[0]
        if self.kind.by_symbol:
            return self.policy((1,) * (len(self.states) - 1))[0]
        return [self.kind.writes_anything or any(column[1:]) for column in self.chances]

    def written_by_the_world(self, rho: tuple[int, int] = (0, 1)) -> Law:
        """(1 − ρ) · T, for a ρ given as a ratio. A coin that peeks has its own for each column."""
        if not self.kind.peeks:
            left = rho[1] - rho[0]
            return [left * column[0] for column in self.chances], rho[1] * self.denominator
        lefts = [1 - self.kind.coin.rho(label.peeked, 0) for label in self.labels]
        unit = lcm(*[left.denominator for left in lefts])
        pairs = zip(lefts, self.chances)
        return [int(left * unit) * column[0] for left, column in pairs], unit * self.denominator

    def evidence(self, side: int) -> Sequence[Vector]:
        """By column and generator, the likelihood of what that side writes."""
        if side == AGENT or not self.kind.shown:
            return self.chances
        pairs = zip(self.labels, self.chances)
        return [label.shown[0] if label.shown else column for label, column in pairs]

    def world_halts(self) -> bool:
        return self.has_halt and self.chances[0][0] > 0

    def agent_may_halt(self) -> bool:
        return self.has_halt and self.targets[AGENT][0] == ENDS

    def may_differ(self) -> bool:
        """Whether P may be other than T. It cannot if every hypothesis has the law T."""
        for column in self.chances:
            if column.count(column[0]) < len(column):
                return True
        steps = (step for label in self.labels for step in label.steps)
        return not self.kind.may_merge or any(len(set(step)) > 1 for step in steps)

    def is_uncertain(self) -> bool:
        """Whether T is other than a point mass on a token."""
        return not any(
            column[0] == self.denominator and label.squares == label.scale**2 and label != HALT
            for column, label in zip(self.chances, self.labels)
        )


Test: TypeAlias = Callable[[Sheet], bool]


class Table:
    """The sheets of one kind of token, by context."""

    def __init__(self, kind: Kind) -> None:
        self.kind, self.columns = kind, 0
        """`columns` is the most that a sheet has."""
        self.sheets: dict[int, Sheet] = {}
        self._found: dict[object, set[int]] = {}

    def where(self, test: Test) -> set[int]:
        """The contexts whose sheets pass this test."""
        if test not in self._found:
            self._found[test] = set(compress(self.sheets, map(test, self.sheets.values())))
        return self._found[test]


def _ties(values: Sequence[int]) -> list[int]:
    """1 for each largest entry, if that is positive, and 0 for the rest."""
    most = max([1, *values])
    return [int(value == most) for value in values]
