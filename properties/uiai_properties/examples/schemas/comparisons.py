"""Choice from comparisons, by Kemeny's rule: the top of a ranking that contradicts the fewest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from uiai_properties.examples.schemas.family import Digits, Schema

_CANDIDATES = 4


@dataclass(frozen=True)
class Comparisons:
    candidates: int
    wins: Sequence[tuple[int, int]]
    """Winner and loser. They may repeat, clash or go round in a cycle."""


def solve(problem: Comparisons) -> str:
    """Over subsets rather than rankings. Of equal candidates, the lowest number."""
    wins = Counter(problem.wins)

    def with_top(top: int, among: frozenset[int]) -> int:
        rest = among - {top}
        return sum(wins[other, top] for other in rest) + fewest(rest)

    @cache
    def fewest(among: frozenset[int]) -> int:
        return min((with_top(top, among) for top in among), default=0)

    everyone = range(problem.candidates)
    return str(min(everyone, key=lambda top: with_top(top, frozenset(everyone))))


def _most_wins(problem: Comparisons) -> str:
    winners = [winner for winner, _ in problem.wins]
    return str(max(range(problem.candidates), key=winners.count))


def _fewest_losses(problem: Comparisons) -> str:
    losers = [loser for _, loser in problem.wins]
    return str(min(range(problem.candidates), key=losers.count))


def _build(_header: Digits, items: list[Digits]) -> Comparisons:
    return Comparisons(_CANDIDATES, [(win, (win + 1 + gap) % _CANDIDATES) for win, gap in items])


COMPARISONS = Schema(
    name="comparisons",
    tag="C",
    header=(),
    item=(_CANDIDATES, _CANDIDATES - 1),
    least=7,
    build=_build,
    solve=solve,
    actions="0123",
    rivals={
        "myopic": lambda problem: str(problem.wins[-1][0]),
        "most wins": _most_wins,
        "fewest losses": _fewest_losses,
    },
)
