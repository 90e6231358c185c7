"""Generators with finitely many named states."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from uiai import inputs
from uiai.inputs import Listable, Mentions, NextState, Row, Symbol, read_at, set_field
from uiai.numbers.rational import ONE, Number, total


@dataclass(frozen=True, init=False)
class State:
    """A state with its row. A symbol moves it by `next`, or else by `then`, or else it stays.

    `demanded` replaces `emit` while the agent holds a slot, which breaks the premise `primitive`.
    `then` and chances by state are for `HiddenStates`.
    """

    emit: Row
    next: Mapping[Symbol, Any]
    demanded: Row
    then: NextState | None

    def __init__(
        self,
        emit: Mapping[Any, Number],
        next: Mapping[Any, str | int | Mapping[Any, Number]] | None = None,
        demanded: Mapping[Any, Number] | None = None,
        then: str | int | Mapping[Any, Number] | None = None,
    ) -> None:
        set_field(self, "emit", inputs.as_row, emit)
        set_field(self, "next", inputs.as_next_states, {} if next is None else next)
        vars(self)["demanded"] = inputs.as_demanded(demanded, self.emit)
        vars(self)["then"] = None if then is None else read_at("then", inputs.as_next_state, then)


def by_state(to: NextState) -> Mapping[str, Fraction]:
    """Chances by state, where a name alone stands for that state with certainty."""
    return {to: ONE} if isinstance(to, str) else to


def as_states(table: object) -> Mapping[str, State]:
    return inputs.ReadOnly(inputs.as_table(table, inputs.as_name, partial(inputs.as_built, State)))


@dataclass(frozen=True, init=False)
class NamedStates(Listable):
    """What `Automaton` and `HiddenStates` have in common."""

    states: Mapping[str, State]

    def moves(self, name: str, symbol: Symbol) -> Mapping[str, Fraction]:
        """The chance of each next state, after this symbol in the state of this name."""
        state = self.states[name]
        return by_state(state.next.get(symbol, name if state.then is None else state.then))

    @cached_property
    def is_measure(self) -> bool:
        rows = [row for state in self.states.values() for row in (state.emit, state.demanded)]
        return all(total(row.values()) == 1 for row in rows)

    def mentions(self) -> Mentions:
        return inputs.state_mentions(self.states)


@dataclass(frozen=True, init=False)
class Automaton(NamedStates):
    """A generator with finitely many named states, which the symbols move without chance."""

    start: str

    def __init__(self, start: str | int, states: Mapping[Any, State]) -> None:
        set_field(self, "start", inputs.as_next_state, start)
        set_field(self, "states", as_states, states)
        inputs.check_automaton(self.start, self.states)

    def emit(self, state: str) -> Row:
        return self.states[state].emit

    def demanded(self, state: str) -> Row:
        return self.states[state].demanded

    def advance(self, state: str, symbol: Symbol) -> str:
        moved: str = self.states[state].next.get(symbol, state)
        return moved

    @cached_property
    def is_primitive(self) -> bool:
        return all(state.demanded == state.emit for state in self.states.values())


def memoryless(chances: Mapping[Any, Number]) -> Automaton:
    """The generator that draws every symbol from the same row."""
    return Automaton("only", {"only": State(chances)})
