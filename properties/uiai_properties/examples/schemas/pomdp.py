"""Bayes-optimal control of a finite POMDP. The prompts are variants of the Tiger problem."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from uiai.model.mixture import mix, normalise
from uiai_properties.examples.schemas.family import Digits, Schema
from uiai_properties.examples.schemas.planning import Decision, best, values

Belief: TypeAlias = tuple[Fraction, ...]
Matrix: TypeAlias = Sequence[Sequence[Fraction]]
LISTEN, OPEN_LEFT, OPEN_RIGHT = range(3)


@dataclass(frozen=True)
class Pomdp:
    """Each table is indexed by the move first. `past` has the moves and observations so far."""

    prior: Belief
    rewards: Matrix
    transitions: Sequence[Matrix]
    observations: Sequence[Matrix]
    """By move, next state and observation."""
    horizon: int
    past: Sequence[tuple[int, int]] = ()

    def joint(self, belief: Belief, move: int, seen: int) -> list[Fraction]:
        """The chance of each next state together with this observation."""
        columns = zip(*self.transitions[move], strict=True)
        rows = zip(columns, self.observations[move], strict=True)
        return [mix(belief, column) * sensor[seen] for column, sensor in rows]

    def moves(self, belief: Belief) -> Iterator[Decision[Belief]]:
        for move, rewards in enumerate(self.rewards):
            later: dict[Belief, Fraction] = defaultdict(Fraction)
            for seen in range(len(self.observations[move][0])):
                if any(joint := self.joint(belief, move, seen)):
                    later[tuple(normalise(joint))] += sum(joint)
            yield move, mix(belief, rewards), later

    def values(self) -> dict[int, Fraction]:
        belief = self.prior
        for move, seen in self.past:
            belief = tuple(normalise(self.joint(belief, move, seen)))
        return values(self.moves, belief, self.horizon)


def solve(problem: Pomdp) -> str:
    """The next move of a Bayes-optimal controller."""
    return best(problem.values())


def tiger(
    horizon: int,
    left: Fraction = Fraction(1, 2),
    accuracy: Fraction = Fraction(17, 20),
    fee: int = 1,
    treasure: int = 10,
    injury: int = 100,
    heard: Sequence[int] = (),
) -> Pomdp:
    """A tiger is behind the left door or the right. Opening either one places it afresh."""
    even = [[Fraction(1, 2)] * 2] * 2
    stays = [[Fraction(1), Fraction(0)], [Fraction(0), Fraction(1)]]
    growls = [[accuracy, 1 - accuracy], [1 - accuracy, accuracy]]
    payoffs = [-fee, -fee], [-injury, treasure], [treasure, -injury]
    rewards = [list(map(Fraction, row)) for row in payoffs]
    past = [(LISTEN, side) for side in heard]
    return Pomdp(
        (left, 1 - left), rewards, [stays, even, even], [growls, even, even], horizon, past
    )


def _build(header: Digits, items: list[Digits]) -> Pomdp:
    horizon, left, accuracy, fee, treasure, injury = header
    return tiger(
        horizon + 2,
        Fraction(left + 3, 10),
        Fraction(accuracy + 14, 20),
        fee + 1,
        2 * treasure + 6,
        10 * injury + 10,
        [side for (side,) in items],
    )


POMDP = Schema(
    name="pomdp",
    tag="P",
    header=(3, 5, 5, 2, 5, 5),
    item=(2,),
    least=2,
    build=_build,
    solve=solve,
    actions="012",
    rivals={
        "myopic": lambda problem: solve(replace(problem, horizon=1)),
        "last growl only": lambda problem: solve(replace(problem, past=problem.past[-1:])),
        "deaf": lambda problem: solve(replace(problem, past=())),
    },
)
