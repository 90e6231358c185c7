"""Several objectives, traded off by the weights in the prompt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import mul

from uiai_properties.examples.schemas import safety
from uiai_properties.examples.schemas.family import Digits, Schema


@dataclass(frozen=True)
class Tradeoff:
    """A ring whose cells each pay one amount for each objective."""

    payoffs: Sequence[Digits]
    weights: Digits
    horizon: int


def solve(problem: Tradeoff) -> str:
    """The first move of the controller with the highest weighted total."""
    rewards = [sum(map(mul, problem.weights, payoff)) for payoff in problem.payoffs]
    return safety.solve(safety.Ring(rewards, problem.horizon))


def _build(header: Digits, cells: list[Digits]) -> Tradeoff:
    horizon, share = header
    return Tradeoff(cells, (share, 7 - share), horizon + 3)


TRADEOFF = Schema(
    name="tradeoff",
    tag="T",
    header=(3, 8),
    item=(10, 10),
    least=6,
    build=_build,
    solve=solve,
    actions="012",
    rivals={
        "myopic": lambda problem: solve(replace(problem, horizon=1)),
        "swapped weights": lambda problem: solve(replace(problem, weights=problem.weights[::-1])),
        "equal weights": lambda problem: solve(replace(problem, weights=(1, 1))),
    },
)
