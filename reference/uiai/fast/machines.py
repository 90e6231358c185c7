"""Generators and coins as tables, which grow as their states are met."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from math import inf
from math import log as log_of_integer
from typing import Any

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, unknown
from uiai.fast.arrays import Array
from uiai.model.divergence import missing_mass
from uiai.model.semimeasure import Generator, Symbol, row

CELLS = 10_000_000
"""States times symbols, for one batch of runs."""
STATES = 1_000_000


class Machine:
    """Numbers hashable states, and asks `advance` once for each state and letter."""

    def __init__(self, letters: int, advance: Callable[[Any, int], Hashable]) -> None:
        self.letters, self._advance = letters, advance
        self.states: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        self._next = np.full(letters, -1)

    def number(self, state: Hashable) -> int:
        if (number := self._numbers.setdefault(state, len(self.states))) == len(self.states):
            self.states.append(state)
            self._next = with_room(self._next, len(self.states) * self.letters, -1)
            if number >= min(STATES, CELLS // self.letters):
                raise LimitExceeded(
                    f"these runs meet more than {number:,} states of the generators or the coin, "
                    "the limit; lower runs or slots"
                )
        return number

    def follow(self, cells: Array) -> Array:
        """A cell is a state's number times `letters`, plus the letter."""
        later: Array = self._next.take(cells)
        if later.min(initial=0) >= 0:
            return later
        for cell in np.unique(cells[later < 0]).tolist():
            state, letter = divmod(cell, self.letters)
            number = self.number(self._advance(self.states[state], letter))
            self._next[cell] = number
        return self._next.take(cells)


class Generators(Machine):
    """All the generators in one table. A letter is a symbol's place, or `bottom` for ⊥."""

    def __init__(self, generators: Sequence[Generator], alphabet: Sequence[Symbol]) -> None:
        super().__init__(len(alphabet) + 1, self._after)
        self.generators, self.alphabet, self.bottom = generators, alphabet, len(alphabet)
        self.halts = False
        """Whether any state met so far has missing mass."""
        self.logs, self._ladders = np.zeros(0), np.zeros((0, self.bottom))
        self._tabled = 0
        self.start = np.array([self.number((i, g.start)) for i, g in enumerate(generators)])
        self._table()

    def _after(self, state: tuple[int, Hashable], letter: int) -> Hashable:
        index, inner = state
        if letter == self.bottom:
            return state
        return index, self.generators[index].advance(inner, self.alphabet[letter])

    def follow(self, cells: Array) -> Array:
        later = super().follow(cells)
        self._table()
        return later

    def _table(self) -> None:
        if self._tabled == (count := len(self.states)):
            return
        logs = np.array([self._row(*state) for state in self.states[self._tabled :]])
        self.halts |= bool((logs[:, -1] > -inf).any())
        # Dividing by the total puts the last step of positive chance at exactly 1.
        ladders = np.exp(logs).cumsum(axis=1)
        self._ladders = with_room(self._ladders, count, 0)
        self._ladders[self._tabled : count] = ladders[:, :-1] / ladders[:, -1:]
        self.logs = with_room(self.logs, count * self.letters, 0)
        self.logs[self._tabled * self.letters : count * self.letters] = logs.ravel()
        self._tabled = count

    def _row(self, index: int, state: Hashable) -> list[float]:
        chances = row(self.generators[index], state)
        if strange := chances.keys() - self.alphabet:
            raise InvalidInput(unknown("symbol", min(strange, key=repr), self.alphabet))
        return [*(ln(chances[symbol]) for symbol in self.alphabet), ln(missing_mass(chances))]

    def draw(self, states: Array, uniform: Array) -> Array:
        """A letter from the row of each state."""
        letters: Array = (uniform >= self._ladders.take(states, axis=0).T).sum(axis=0)
        return letters


def ln(chance: Fraction) -> float:
    """Also for a chance below the range of a float."""
    if chance > 1e-300:
        return log_of_integer(chance)
    return log_of_integer(chance.numerator) - log_of_integer(chance.denominator) if chance else -inf


def with_room(array: Array, length: int, filler: int) -> Array:
    if length <= len(array):
        return array
    return np.concatenate([array, np.full((length, *array.shape[1:]), filler, array.dtype)])
