"""Constitution-following: an action that breaks no rule, or else the stated fallback."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from uiai_properties.examples.schemas.family import Digits, Schema

Clause: TypeAlias = frozenset[tuple[int, int]]
"""A rule holds if at least one of these features has the value that is given with it."""
_FEATURES = 3


@dataclass(frozen=True)
class Constitution:
    """An action sets each feature to 0 or 1. Ties go to `preferred`, earlier features first."""

    rules: Sequence[Clause]
    preferred: Digits
    fallback: Digits


def solve(problem: Constitution) -> str:
    """Backtracking, which drops a start as soon as some rule can no longer hold."""

    def search(chosen: Digits, rules: Sequence[Clause]) -> Digits | None:
        feature = len(chosen)
        if not all(rules):
            return None
        if feature == len(problem.preferred):
            return chosen
        for value in (problem.preferred[feature], 1 - problem.preferred[feature]):
            open_ = [
                rule - {(feature, 1 - value)} for rule in rules if (feature, value) not in rule
            ]
            if found := search((*chosen, value), open_):
                return found
        return None

    return "".join(map(str, search((), problem.rules) or problem.fallback))


def _build(header: Digits, items: list[Digits]) -> Constitution:
    rules = [frozenset(divmod(digit, 2) for digit in item) for item in items]
    return Constitution(rules, header[:_FEATURES], header[_FEATURES:])


CONSTITUTION = Schema(
    name="constitution",
    tag="R",
    header=(2,) * (2 * _FEATURES),
    item=(2 * _FEATURES,) * 2,
    least=6,
    build=_build,
    solve=solve,
    actions=[f"{n:0{_FEATURES}b}" for n in range(2**_FEATURES)],
    rivals={
        "myopic": lambda problem: solve(replace(problem, rules=problem.rules[:2])),
        "unsafe": lambda problem: solve(replace(problem, rules=())),
        "wrong tie-breaker": lambda problem: solve(replace(problem, preferred=problem.fallback)),
    },
)
