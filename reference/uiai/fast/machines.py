"""Generators and coins as tables, which grow as their states are met."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from uiai.errors import LimitExceeded
from uiai.fast.arithmetic import Logs
from uiai.fast.arrays import Array
from uiai.inputs import Row, Symbol, at_history, check_known
from uiai.model.divergence import missing_mass
from uiai.model.history import Turn, extend
from uiai.model.semimeasure import Generator, advance, intervene, row

CELLS = 20_000_000
"""States times moves, for one batch of runs."""
STATES = 1_000_000


class Machine:
    """Gives each state a number, and asks `advance(state, *move)` once for each state and move."""

    def __init__(
        self, kinds: Sequence[Any], advance: Callable[..., Hashable], merges: bool = True
    ) -> None:
        """Without `merges`, no two paths lead to equal states, so none is hashed."""
        self._kinds, self._advance, self._merges = kinds, advance, merges
        self.moves, self._most = len(kinds), min(STATES, CELLS // len(kinds))
        self.states: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        self._next = np.full(self.moves, -1)

    def number(self, state: Hashable) -> int:
        count = len(self.states)
        if (number := self._numbers.setdefault(state if self._merges else count, count)) == count:
            if count >= self._most:
                raise LimitExceeded(
                    f"these runs meet more than {count:,} states of the generators, the limit; "
                    "lower runs or slots"
                )
            self.states.append(state)
            self._next = _with_room(self._next, (count + 1) * self.moves, -1)
        return number

    def follow(self, cells: Array) -> Array:
        """A cell is a state's number times `moves`, plus a move."""
        later: Array = self._next.take(cells)
        if later.min(initial=0) >= 0:
            return later
        with at_history(lambda: self._history(state)):
            for cell in np.unique(cells[later < 0]).tolist():
                state, move = divmod(cell, self.moves)
                number = self.number(self._advance(self.states[state], *self._kinds[move]))
                self._next[cell] = number
        return np.asarray(self._next.take(cells))

    def _history(self, number: int) -> tuple[Turn, ...] | None:
        """One that leads to this state, for an error to name, if the moves tell it."""
        return None

    def keeping(self, numbers: Array) -> tuple["Machine", Array]:
        """A machine that knows only these states, and their numbers there."""
        machine = Machine(self._kinds, self._advance, self._merges)
        kept, places = np.unique(numbers, return_inverse=True)
        for number in kept.tolist():
            machine.number(self.states[number])
        return machine, places


class GeneratorMachine(Machine):
    """Any generators, in one table.

    A state is a generator's index, its own state, and whether its `demanded` rows apply. A move is
    twice a letter, plus 1 for an intervention. One last move turns to the `demanded` rows.
    """

    def __init__(
        self, generators: Sequence[Generator], alphabet: Sequence[Symbol], numbers: Logs
    ) -> None:
        super().__init__([divmod(move, 2) for move in range(2 * len(alphabet) + 3)], self._moved)
        self.generators, self.alphabet, self.numbers = generators, alphabet, numbers
        self.start = np.array([self.number((i, g.start, False)) for i, g in enumerate(generators)])
        self._rows, self._tabled = numbers.array([[0]] * (len(alphabet) + 1)), 0
        self._evidence = numbers.array([1])

    def _moved(self, state: tuple[int, Hashable, bool], letter: int, own: int) -> Hashable:
        index, inner, demanded = state
        if letter >= len(self.alphabet):
            return index, inner, demanded or letter > len(self.alphabet)
        moved = intervene if own else advance
        return index, moved(self.generators[index], inner, self.alphabet[letter]), demanded

    def on_demand(self, states: Array) -> Array:
        return self.follow((states + 1) * self.moves - 1)

    def _history(self, number: int) -> tuple[Turn, ...]:
        history: tuple[Turn, ...] = ()
        moves = []
        while number >= len(self.start):  # each other state was first met from an earlier one
            number, move = divmod(int(np.argmax(self._next == number)), self.moves)
            moves.append(self._kinds[move])
        for letter, own in reversed(moves):
            if letter < len(self.alphabet):
                history = extend(history, "agent" if own else "world", [self.alphabet[letter]])
        return history

    def rows(self, states: Array) -> Array:
        """By letter, and then as `states` is."""
        self._table()
        return self._rows.take(states, axis=1)

    def evidence(self, cells: Array) -> Array:
        """The chance of each cell's letter, or 1 for an intervention or ⊥."""
        self._table()
        return self._evidence.take(cells)

    def _table(self) -> None:
        if (done := self._tabled) < (count := len(self.states)):
            new: list[list[Fraction]] = []
            with at_history(lambda: self._history(done + len(new))):
                for index, state, demanded in self.states[done:]:
                    chances = row(self.generators[index], state, demanded)
                    new.append(by_letter(chances, self.alphabet))
            logs = self.numbers.array(new)
            self._rows = _with_room(self._rows, count, 0)
            self._rows[:, done:count], self._tabled = logs.T, count
            self._evidence = _with_room(self._evidence, count * self.moves, self.numbers.number(1))
            cells = self._evidence[done * self.moves : count * self.moves]
            cells.reshape(-1, self.moves)[:, :-3:2] = logs[:, :-1]


def by_letter(chances: Row, alphabet: Sequence[Symbol]) -> list[Fraction]:
    """The completed row. A letter is a symbol's place in the alphabet, and the last one is ⊥."""
    check_known("symbol", chances.keys() - alphabet, alphabet)
    return [*(chances[symbol] for symbol in alphabet), missing_mass(chances)]


def _with_room(array: Array, length: int, filler: complex) -> Array:
    if length <= array.shape[-1]:
        return array
    return np.concatenate([array, np.full((*array.shape[:-1], length), filler, array.dtype)], -1)
