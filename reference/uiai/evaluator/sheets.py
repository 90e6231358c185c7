"""The chances of the tokens in many contexts, side by side, and the agent's law that they give."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from uiai.evaluator.arrays import Array, filled, objects
from uiai.evaluator.coins import WORLD
from uiai.evaluator.tokens import Kind, Tokens
from uiai.model.quantities import Shares

Ratios: TypeAlias = tuple[Array, Array]
"""Exact numerators, and denominators that broadcast against them."""

HALT, BLANK = -1, -2
"""The spellings of ⊥, and of a column that only pads a context with few tokens."""

_BLANKS = {"chances": 0, "scales": 1, "squares": 1, "spellings": BLANK, "notes": None}
_as_integer_ratios: Any = np.frompyfunc(Fraction.as_integer_ratio, 1, 2)


@dataclass(eq=False)
class Sheet:
    """Contexts with equally many hypotheses left. A column is a group of tokens, or else ⊥."""

    kind: Kind
    states: Array
    """By generator and context. The world comes first."""
    denominators: Array
    chances: Array
    """By generator, column and context. The rest are by column and context, as in `Tokens`."""
    scales: Array
    squares: Array
    spellings: Array
    notes: Array

    def at(self, places: Array) -> Sheet:
        names = "states", "denominators", *_BLANKS
        return Sheet(self.kind, *[getattr(self, name).take(places, axis=-1) for name in names])

    @property
    def target(self) -> Array:
        """T, over the denominators."""
        target: Array = self.chances[0]
        return target

    @cached_property
    def is_halt(self) -> Array:
        is_halt: Array = self.spellings == HALT
        return is_halt

    @cached_property
    def world_halts(self) -> Array:
        halts: Array = (self.target[0] > 0) & self.is_halt[0]
        return halts

    @cached_property
    def possible(self) -> Array:
        """Whether the agent may write each column. If its kind is steady, then it always may."""
        if self.kind.writes_anything:
            possible: Array = self.spellings != BLANK
        elif self.kind.by_symbol:
            possible = self.policy(filled((len(self.states) - 1, 1), 1))[0] > 0
        else:
            possible = np.asarray((self.chances[1:] > 0).any(axis=0))
        return possible

    @property
    def agent_may_halt(self) -> Array:
        halts: Array = self.possible[0] & self.is_halt[0]
        return halts

    @cached_property
    def all_agree(self) -> Array:
        """Whether every hypothesis has the law T, and P with them."""
        agree: Array = (self.chances[1:] == self.target).all(axis=(0, 1))
        if self.kind.by_symbol:
            return np.asarray(agree & (self._steps == self._steps[:, :1]).all(axis=(0, 1, 2)))
        return agree & self.kind.is_convex

    @property
    def is_certain(self) -> Array:
        """Whether T is a point mass on a token."""
        is_single = (self.squares == self.scales * self.scales) & ~self.is_halt
        certain: Array = ((self.target == self.denominators) & is_single).any(axis=0)
        return certain

    def evidence(self, side: int) -> Array:
        """By hypothesis, column and context, the likelihood of what that side writes."""
        if not (side == WORLD and self.kind.shown):
            return self.chances[1:]
        likelihoods = self.chances.copy()
        for (column, place), note in np.ndenumerate(self.notes):
            if note and note.shown:
                likelihoods[:, column, place] = note.shown[0]
        return likelihoods[1:]

    def left_to_the_world(self) -> Array:
        """Under a coin that peeks, the chance that the world gets the slot, given each column."""
        left = [1 - self.kind.coin.rho(note and note.peeked, 0) for note in self.notes.ravel()]
        return objects(left).reshape(self.notes.shape)

    def written_by_the_world(self, shares: list[Shares]) -> Ratios:
        """The chance that the world gets to write, and writes each column."""
        left = objects([1 - each.agent for each in shares])
        if self.kind.peeks:
            left = self.left_to_the_world()
        tops, bottoms = _as_integer_ratios(left)
        return self.target * tops, self.denominators * bottoms

    def world_share(self) -> list[Fraction]:
        """Under a coin that peeks, the chance that the world gets the slot."""
        return list((self.left_to_the_world() * self.target).sum(axis=0) / self.denominators)

    def policy(self, weights: Array) -> Ratios:
        """P, completed, under integer weights by hypothesis and belief."""
        likeliest, weights = self.kind.policy.likeliest, weights[:, None]
        if likeliest == "hypothesis":
            weights = _ties(weights)
        total = weights.sum(axis=0)[0]
        if self.kind.by_symbol:
            counts = self.scales * (self.spellings >= 0)
            for step in self._steps:
                counts = counts * (weights * step).sum(axis=0)
            units = total ** len(self._steps) * self.denominators
        else:
            counts, units = (weights * self.chances[1:]).sum(axis=0), total * self.denominators
        if likeliest == "token":
            counts = _ties(counts * ~self.is_halt)
            units = np.maximum(counts.sum(axis=0), 1)
        if not self.kind.is_convex:
            counts = counts + self.is_halt * (units - counts.sum(axis=0))
        return counts, units

    @cached_property
    def _steps(self) -> Array:
        """By step, hypothesis, column and context. Steps of 1 for all pad the shorter tokens."""
        found = [note.steps if note else () for note in self.notes.ravel()]
        longest, ones = max([1, *map(len, found)]), (1,) * len(self.states)
        padded = objects([[*steps, *[ones] * (longest - len(steps))] for steps in found])
        return padded.transpose(1, 2, 0)[:, 1:].reshape(longest, -1, *self.notes.shape)


def _ties(values: Array) -> Array:
    """1 for each largest entry along the first axis, if that is positive, and 0 for the rest."""
    return objects((values == values.max(axis=0, initial=1)).astype(int))


def sheet_of(kind: Kind, states: Array, tokens: Tokens, denominators: Array) -> tuple[Sheet, Array]:
    """The sheet, with ⊥ as its first column, and the column of each group of tokens."""
    origins = tokens.origins
    columns = np.arange(1, len(origins) + 1) - origins.searchsorted(origins)
    shape = columns.max(initial=0) + 1, len(denominators)

    def spread(name: str, values: Array) -> Array:
        grid = filled((*values.shape[:-1], *shape), _BLANKS[name])
        grid[..., columns, origins] = values
        return grid

    chances = spread("chances", tokens.likelihoods * tokens.scales)
    chances[:, 0] = denominators - chances.sum(axis=1)
    others = [spread(name, getattr(tokens, name)) for name in list(_BLANKS)[1:]]
    sheet = Sheet(kind, states, denominators, chances, *others)
    sheet.spellings[0] = HALT
    return sheet, columns


def side_by_side(sheets: list[Sheet], first: int) -> Sheet:
    """All their contexts in one sheet, from this column on."""
    ends = np.cumsum([len(each.denominators) for each in sheets])
    shape = max(len(each.spellings) for each in sheets) - first, ends[-1]
    grids = []
    for name, blank in _BLANKS.items():
        grids.append(grid := filled((*getattr(sheets[0], name).shape[:-2], *shape), blank))
        for sheet, end in zip(sheets, ends.tolist(), strict=True):
            part = getattr(sheet, name)[..., first:, :]
            grid[..., : part.shape[-2], end - part.shape[-1] : end] = part
    states = np.concatenate([each.states for each in sheets], axis=1)
    denominators = np.concatenate([each.denominators for each in sheets])
    return Sheet(sheets[0].kind, states, denominators, *grids)
