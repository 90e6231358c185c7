"""Backward induction, which the three schemas of control share."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import TypeAlias, TypeVar

State = TypeVar("State", bound=Hashable)
Decision: TypeAlias = tuple[int, Fraction, Mapping[State, Fraction]]
"""A move's number, its expected reward, and the chances of the next states."""


def values(
    moves: Callable[[State], Iterable[Decision[State]]], start: State, horizon: int
) -> dict[int, Fraction]:
    """The best expected total after each first move. A move that may reach a dead end has none."""

    @cache
    def by_move(state: State, left: int) -> dict[int, Fraction]:
        if left == 1:
            return {move: reward for move, reward, _ in moves(state)}
        return {
            move: reward + sum(p * max(by_move(s, left - 1).values()) for s, p in later.items())
            for move, reward, later in moves(state)
            if all(by_move(s, left - 1) for s in later)
        }

    return by_move(start, horizon)


def best(totals: Mapping[int, Fraction]) -> str:
    """The move with the highest total; of equals, the lowest number."""
    return str(max(sorted(totals), key=totals.__getitem__))
