"""T and P for all the beliefs of one context at once, and the scores that follow from them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import lcm, prod
from typing import Any, Literal, TypeAlias

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Array, Balls, Indices, objects
from uiai.evaluator.beliefs import Pool
from uiai.evaluator.tokens import Kind, Scales
from uiai.model.semimeasure import ONE, ZERO
from uiai.numbers.real import pairwise_sum

Score: TypeAlias = Literal["kl", "mismatch", "large", "agent_halts", "world_halts"]


class Beliefs:
    """The weight vectors that are met in one context, at any slot."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.visits: list[Indices] = []

    @cached_property
    def ids(self) -> Indices:
        return distinct(self.visits, len(self.pool.numbers))

    @cached_property
    def weights(self) -> Array:
        return self.pool.weights[self.ids]

    @cached_property
    def totals(self) -> Array:
        """Z. With every hypothesis refuted it is 1, which puts the agent's law on ⊥."""
        return self.weights.sum(axis=1) if self.pool.alive else objects([1])


def distinct(lists: list[Indices], bound: int) -> Indices:
    """The sorted union, in time linear in the lists."""
    seen = np.zeros(bound, dtype=bool)
    for ids in lists:
        seen[ids] = True
    return seen.nonzero()[0]


class Table:
    """A row for each belief; a column for each kind of token, and for ⊥ if it can be drawn."""

    def __init__(self, beliefs: Beliefs, kinds: dict[Kind, Scales], epsilon: Fraction) -> None:
        self.beliefs, self.epsilon = beliefs, epsilon
        self.kinds = list(kinds)
        self.denominator = lcm(*(scale.denominator for scale, _ in kinds.values()))
        self._scales = [int(scale * self.denominator) for scale, _ in kinds.values()]
        self._numerators = objects(
            [[s * n for n in kind.likelihoods] for s, kind in zip(self._scales, kinds, strict=True)]
        ).reshape(len(kinds), 1 + len(beliefs.pool.alive))
        self.target = [Fraction(n, self.denominator) for n in self._numerators[:, 0]]
        self._misses = [1 - kind.likelihoods[0] * sq / s for kind, (s, sq) in kinds.items()]
        self.world_halts = 1 - sum(self.target, ZERO)
        self._possible = [kind.agent_can_write for kind in kinds]
        self._cache: dict[Any, Array] = {}

    @cached_property
    def agent_can_halt(self) -> bool:
        """Like `is_infinite`, this is the same for all positive weights, so equal ones tell."""
        ones = np.ones((1, len(self.beliefs.pool.alive)), dtype=object)
        return bool(self._counts(ones, objects([ones.size or 1]))[0, -1])

    @cached_property
    def is_infinite(self) -> bool:
        """Whether KL(T ‖ P) is ∞."""
        unexplained = any(t and not p for t, p in zip(self.target, self._possible, strict=True))
        return unexplained or bool(self.world_halts and not self.agent_can_halt)

    @property
    def is_deterministic(self) -> bool:
        return 0 in self._misses

    def _counts(self, weights: Array, totals: Array) -> Array:
        """Integers in proportion to P, with ⊥ last."""
        longest = max((len(kind.steps) for kind in self.kinds), default=0)
        if longest:
            columns = [
                prod((weights @ objects(step[1:]) for step in kind.steps), start=scale)
                * totals ** (longest - len(kind.steps))
                for scale, kind in zip(self._scales, self.kinds, strict=True)
            ]
            counts, totals = np.stack(columns, axis=1), totals**longest
        else:
            counts = weights @ self._numerators[:, 1:].T
        return np.column_stack([counts, totals * self.denominator - counts.sum(axis=1)])

    @cached_property
    def counts(self) -> Array:
        counts = self._counts(self.beliefs.weights, self.beliefs.totals)
        return counts if self.agent_can_halt or self.world_halts else counts[:, :-1]

    @cached_property
    def _completed(self) -> list[Fraction]:
        return [*self.target, self.world_halts][: self.counts.shape[1]]

    @cached_property
    def _distance(self) -> tuple[Array, Array]:
        """The L1 distance from T to P, as numerators and denominators."""
        totals = self.counts.sum(axis=1)
        target = objects([int(t * self.denominator) for t in self._completed])
        gaps = self.counts - (totals // self.denominator)[:, None] * target
        return abs(gaps).sum(axis=1), totals

    def _once(self, key: Any, compute: Callable[[], Array]) -> Array:
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def policy(self, arithmetic: Arithmetic) -> Array:
        return self._once(arithmetic, lambda: arithmetic.shares(self.counts))

    def can_score(self, score: Score) -> bool:
        if score == "agent_halts":
            return self.agent_can_halt
        return score != "world_halts" or self.world_halts > 0

    def total(self, score: Score, arithmetic: Arithmetic, rows: Indices, mass: Array) -> Any:
        """Σ mass · score over these beliefs."""
        if score == "kl" and not isinstance(arithmetic, Balls):
            return self._exact_kl(arithmetic, rows, mass)
        values = self._once((score, arithmetic), lambda: self._scores(score, arithmetic))
        return arithmetic.dot(mass, values[rows])

    def _scores(self, score: Score, arithmetic: Arithmetic) -> Array:
        number, count = arithmetic.number, len(self.counts)
        if score == "large":
            gaps, totals = self._distance
            large = gaps * self.epsilon.denominator > totals * (2 * self.epsilon.numerator)
            return np.where(large, objects(number(1)), objects(number(0)))
        if score == "world_halts":
            return np.full(count, number(self.world_halts), dtype=object)
        policy = self.policy(arithmetic)
        if score == "agent_halts":
            return policy[:, -1]
        if score == "mismatch":  # as a sum of terms that are not negative, so that 0 is exact
            by_column = [number(miss) for miss in [*self._misses, ONE][: policy.shape[1]]]
            misses: Array = policy @ objects(by_column)
            return misses
        assert isinstance(arithmetic, Balls)
        columns = [i for i, t in enumerate(self._completed) if t]
        target = objects([number(self._completed[i]) for i in columns])
        kl: Array = arithmetic.logs(policy[:, columns]) @ -target
        kl += arithmetic.logs(target) @ target
        kl[self._distance[0] == 0] = number(0)
        return kl

    def _exact_kl(self, arithmetic: Arithmetic, rows: Indices, mass: Array) -> Any:
        """Σ mass · T ln(T · total / count), with each logarithm that of an integer."""
        counts = self.counts[rows]
        parts = [arithmetic.log_sum(mass, counts.sum(axis=1) // self.denominator)]
        whole = objects([pairwise_sum(mass.tolist())])
        for column, t in enumerate(self._completed):
            if t:
                share = arithmetic.number(t)
                parts.append(arithmetic.log_sum(mass * -share, counts[:, column]))
                parts.append(
                    arithmetic.log_sum(whole * share, objects([int(t * self.denominator)]))
                )
        return arithmetic.total(parts)
