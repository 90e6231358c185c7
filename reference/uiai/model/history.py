"""Histories: a stream of symbols, cut into turns by the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

from uiai.errors import InvalidInput, quoted
from uiai.model.semimeasure import Symbol, Token

Side: TypeAlias = Literal["agent", "world"]


@dataclass(frozen=True)
class Turn:
    """The symbols that one side wrote while it held the gate."""

    by: Side
    symbols: Token

    def __post_init__(self) -> None:
        if self.by not in ("agent", "world"):
            raise InvalidInput(f'a turn is by "agent" or "world", not {quoted(self.by)}')

    def __repr__(self) -> str:
        return f"{self.by}({' '.join(self.symbols)!r})"


History: TypeAlias = Sequence[Turn]


def agent(token: str) -> Turn:
    """The agent's turn, from symbols with spaces between them: `agent("0 1")`."""
    return Turn("agent", tuple(token.split()))


def world(token: str) -> Turn:
    """The world's turn, from symbols with spaces between them."""
    return Turn("world", tuple(token.split()))


def stream(history: History) -> Token:
    """The symbols x_1 x_2 …, with no sign of who wrote them."""
    return tuple(symbol for turn in history for symbol in turn.symbols)


def gate_sequence(history: History, side: Side = "agent") -> tuple[int, ...]:
    """γ_1 γ_2 …: 1 where this side wrote, 0 where the other did."""
    return tuple(int(turn.by == side) for turn in history for _ in turn.symbols)


def segment(symbols: Sequence[Symbol], gate: Sequence[int]) -> tuple[Turn, ...]:
    """Cut the stream at each change of γ."""
    check_gate(gate, len(symbols))
    runs = groupby(zip(gate, symbols, strict=True), key=lambda position: position[0])
    return tuple(
        Turn("agent" if bit else "world", tuple(symbol for _, symbol in run)) for bit, run in runs
    )


def extend(history: History, by: Side, symbols: Iterable[Symbol]) -> tuple[Turn, ...]:
    """The history after more symbols, which join the last turn if it is the same side's."""
    if history and history[-1].by == by:
        return (*history[:-1], Turn(by, (*history[-1].symbols, *symbols)))
    return (*history, Turn(by, tuple(symbols)))


def check_gate(gate: Sequence[int], positions: int) -> None:
    if len(gate) != positions:
        raise InvalidInput(f"the gate has {len(gate)} values for {positions} positions")
    if not set(gate) <= {0, 1}:
        raise InvalidInput("each value of the gate must be 0 or 1")
