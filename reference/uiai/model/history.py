"""Histories: a stream of symbols, cut into turns by the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from uiai.inputs import (
    Side,
    Symbol,
    Symbols,
    Token,
    as_a,
    as_gate,
    as_list,
    as_prefix,
    as_side,
    as_token,
    check_gate,
)
from uiai.model.semimeasure import Generator, Resumed, resume


@dataclass(frozen=True, init=False)
class Turn:
    """The symbols that one side wrote while it held the gate."""

    by: Side
    symbols: Token

    def __init__(self, by: Side, symbols: Symbols) -> None:
        vars(self).update(by=as_side(by), symbols=as_token(symbols))

    def __repr__(self) -> str:
        return f"{self.by}({' '.join(self.symbols)!r})"


History: TypeAlias = Sequence[Turn]


def agent(token: Symbols) -> Turn:
    """The agent's turn, such as `agent("0 1")`."""
    return Turn("agent", token)


def world(token: Symbols) -> Turn:
    """The world's turn."""
    return Turn("world", token)


def as_history(value: object) -> tuple[Turn, ...]:
    kind = 'a list of turns, such as [agent("0"), world("1 1")]'
    turns = [value] if isinstance(value, Turn) else value
    return as_list(turns, lambda turn: as_a(Turn, turn, 'a turn, such as agent("0")'), kind)


def stream(history: History) -> Token:
    """The symbols x_1 x_2 …, with no sign of who wrote them."""
    return tuple(symbol for turn in history for symbol in turn.symbols)


def gate_sequence(history: History, side: Side = "agent") -> tuple[int, ...]:
    """γ_1 γ_2 …: 1 where this side wrote, 0 where the other did."""
    return tuple(int(turn.by == side) for turn in history for _ in turn.symbols)


def follow(
    generator: Generator, history: History, side: Side = "agent", on_demand: bool = False
) -> Resumed:
    """The generator as it goes on after a history, with this side's turns as interventions."""
    return resume(generator, stream(history), on_demand, gate_sequence(history, side))


def segment(symbols: Symbols, gate: Sequence[int]) -> tuple[Turn, ...]:
    """Cut the stream at each change of γ."""
    gate, symbols = as_gate(gate), as_prefix(symbols, known=())
    check_gate(gate, len(symbols))
    edges = [t for t, bit in enumerate(gate) if not t or bit != gate[t - 1]] + [len(gate)]
    return tuple([Turn("agent" if gate[a] else "world", symbols[a:b]) for a, b in pairwise(edges)])


def extend(history: History, by: Side, symbols: Iterable[Symbol]) -> tuple[Turn, ...]:
    """The history after more symbols, which join the last turn if it is the same side's."""
    if history and history[-1].by == by:
        return (*history[:-1], Turn(by, (*history[-1].symbols, *symbols)))
    return (*history, Turn(by, tuple(symbols)))
