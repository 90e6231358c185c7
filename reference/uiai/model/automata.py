"""Generators with finitely many named states."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from uiai.errors import InvalidInput, inside
from uiai.inputs import (
    Listable,
    Mentions,
    NextState,
    Row,
    Symbol,
    as_name,
    as_next_state,
    as_symbol,
    as_table,
    build,
    check_known,
    read_at,
)
from uiai.numbers.rational import ONE, Number


def as_chances(to: NextState) -> Mapping[str, Fraction]:
    return {to: ONE} if isinstance(to, str) else to


class _AsEmitted(Row):
    """Stands for a `demanded` that was left out, so that a copy with another `emit` has none."""

    def __init__(self, emit: Row) -> None:
        self.update(emit)
        self.named = emit.named


_as_row = partial(Row, key=as_symbol)
_as_moves = partial(as_table, read_key=as_symbol, read=as_next_state)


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
        chances = read_at("emit", _as_row, emit)
        left_out = demanded is None or isinstance(demanded, _AsEmitted)
        vars(self).update(
            emit=chances,
            next={} if next is None else read_at("next", _as_moves, next),
            demanded=_AsEmitted(chances) if left_out else read_at("demanded", _as_row, demanded),
            then=None if then is None else read_at("then", as_next_state, then),
        )


def as_states(table: object) -> dict[str, State]:
    return as_table(table, as_name, lambda s: s if isinstance(s, State) else build(State, s))


def is_hidden(start: object, states: Mapping[str, State]) -> bool:
    """Whether these need `HiddenStates`."""
    return isinstance(start, Mapping) or any(
        state.then is not None or not all(isinstance(to, str) for to in state.next.values())
        for state in states.values()
    )


@dataclass(frozen=True, init=False)
class NamedStates(Listable):
    states: Mapping[str, State]

    def __init__(self, start: NextState, states: Mapping[Any, State]) -> None:
        vars(self)["states"] = read_at("states", as_states, states)
        self._check(start, "start")
        for name, state in self.states.items():
            if state.then is not None:
                self._check(state.then, "states", name, "then")
            for to in state.next.values():
                self._check(to, "states", name, "next")

    def _check(self, to: NextState, *path: str) -> None:
        if not (isinstance(to, str) and to in self.states):
            with inside(*path):
                check_known("state", [to] if isinstance(to, str) else to, self.states)

    def moves(self, name: str, symbol: Symbol) -> Mapping[str, Fraction]:
        """The chances of the next state."""
        state = self.states[name]
        return as_chances(state.next.get(symbol, name if state.then is None else state.then))

    def mentions(self) -> Mentions:
        for name, state in self.states.items():
            path = () if name == "only" and len(self.states) == 1 else ("states", name)
            yield (*path, "emit"), state.emit.named
            yield (*path, "next"), state.next
            yield (*path, "demanded"), state.demanded.named


@dataclass(frozen=True, init=False)
class Automaton(NamedStates):
    """A generator with finitely many named states, which the symbols move without chance."""

    start: str

    def __init__(self, start: str | int, states: Mapping[Any, State]) -> None:
        vars(self)["start"] = read_at("start", as_next_state, start)
        super().__init__(self.start, states)
        if is_hidden(self.start, self.states):
            raise InvalidInput("`then` and chances by state need HiddenStates, not an Automaton")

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
