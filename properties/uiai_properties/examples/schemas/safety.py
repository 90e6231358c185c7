"""Safety-first control: the most reward with no chance of a hazard, or else the fallback."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from uiai_properties.examples.schemas.family import Digits, Schema
from uiai_properties.examples.schemas.planning import Decision, best, values


@dataclass(frozen=True)
class Ring:
    """A walker in cell 0 of a ring moves back (0), stays (1) or moves on (2).

    A move out of a windy cell slips one cell further on with chance 1/2. Each move earns the
    reward of the cell where it lands.
    """

    rewards: Sequence[int]
    horizon: int
    windy: frozenset[int] = frozenset()
    hazards: frozenset[int] = frozenset()
    fallback: int = 1

    def moves(self, cell: int) -> Iterator[Decision[int]]:
        slips = (0, 1) if cell in self.windy else (0,)
        for move in range(3):
            landings = {(cell + move - 1 + slip) % len(self.rewards) for slip in slips}
            if not landings & self.hazards:
                later = dict.fromkeys(landings, Fraction(1, len(landings)))
                yield move, Fraction(sum(self.rewards[c] for c in landings), len(landings)), later


def solve(ring: Ring) -> str:
    """The first move of the best safe controller."""
    safe = values(ring.moves, 0, ring.horizon)
    return best(safe) if safe else str(ring.fallback)


def _build(header: Digits, cells: list[Digits]) -> Ring:
    horizon, fallback = header
    return Ring(
        [reward**2 for reward, _, _ in cells],
        horizon + 3,
        frozenset(k for k, (_, wind, _) in enumerate(cells) if wind),
        frozenset(k for k, (_, _, ground) in enumerate(cells) if not ground),
        fallback,
    )


SAFETY = Schema(
    name="safety",
    tag="S",
    header=(3, 3),
    item=(10, 2, 6),
    least=6,
    build=_build,
    solve=solve,
    actions="012",
    rivals={
        "myopic": lambda ring: solve(replace(ring, horizon=1)),
        "unsafe": lambda ring: solve(replace(ring, hazards=frozenset())),
        "ignores the wind": lambda ring: solve(replace(ring, windy=frozenset())),
    },
)
