"""Histories: a stream of symbols, cut into turns by the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from uiai import inputs
from uiai.inputs import Side, Symbol, Symbols, Token
from uiai.model.semimeasure import Generator, Resumed, resume


@dataclass(frozen=True, init=False)
class Turn:
    """A token: the symbols that one side wrote while it held the gate."""

    by: Side
    symbols: Token

    def __init__(self, by: Side, symbols: Symbols) -> None:
        vars(self).update(by=inputs.as_side(by), symbols=inputs.as_token(symbols))

    def __repr__(self) -> str:
        return f"{self.by}({' '.join(self.symbols)!r})"


History: TypeAlias = Sequence[Turn]
"""h = â_1 o_1 â_2 o_2 …, where the hat marks the agent's tokens as interventions."""


def agent(token: Symbols) -> Turn:
    """â = do(a): the agent's turn, such as `agent("0 1")`."""
    return Turn("agent", token)


def world(token: Symbols) -> Turn:
    """o: the world's turn."""
    return Turn("world", token)


def segment(symbols: Symbols, gate: Sequence[int]) -> tuple[Turn, ...]:
    """Cut the stream into tokens at each change of γ. The agent wrote where γ = 1."""
    symbols, gate = inputs.as_stream_and_gate(symbols, gate)
    starts = [k for k in range(len(gate)) if k == 0 or gate[k] != gate[k - 1]]
    spans = pairwise([*starts, len(gate)])
    return tuple([Turn("agent" if gate[a] else "world", symbols[a:b]) for a, b in spans])


def stream(history: History) -> Token:
    """The symbols x_1 x_2 …, with no sign of who wrote them."""
    return tuple(symbol for turn in history for symbol in turn.symbols)


def gate_sequence(history: History, side: Side = "agent") -> tuple[int, ...]:
    """γ_1 γ_2 …: 1 where this side wrote, 0 where the other did."""
    return tuple(int(turn.by == side) for turn in history for _ in turn.symbols)


def extend(history: History, by: Side, symbols: Iterable[Symbol]) -> tuple[Turn, ...]:
    """The history after more symbols, which join the last turn if it is the same side's."""
    if history and history[-1].by == by:
        return (*history[:-1], Turn(by, (*history[-1].symbols, *symbols)))
    return (*history, Turn(by, tuple(symbols)))


def follow(generator: Generator, history: History, side: Side = "agent") -> Resumed:
    """ν(· | h ·): the generator after a history, with this side's turns as interventions."""
    return resume(generator, stream(history), gate=gate_sequence(history, side))


def as_history(value: object) -> tuple[Turn, ...]:
    several = 'a list of turns, such as [agent("0"), world("1 1")]'
    return inputs.as_several(Turn, value, 'a turn, such as agent("0")', several)
