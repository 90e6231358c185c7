"""T and P for all the beliefs of one context at once, and the scores that follow from them."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import lcm, prod
from typing import Any, Literal, TypeAlias

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Array, Balls, Indices, in_blocks, objects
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
        return self.pool.totals[self.ids] if self.pool.alive else objects([1])


def distinct(lists: list[Indices], bound: int) -> Indices:
    """The sorted union, in time linear in the lists."""
    seen = np.zeros(bound, dtype=bool)
    for ids in lists:
        seen[ids] = True
    return seen.nonzero()[0]


class Table:
    """A row for each belief; a column for each kind of token, and for ⊥ if the agent can halt."""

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
        self._cache: dict[Any, Array] = {}

    @cached_property
    def agent_can_halt(self) -> bool:
        """Like `is_infinite`, this is the same for all positive weights, so equal ones tell."""
        ones = np.ones((1, len(self.beliefs.pool.alive)), dtype=object)
        counts, units = self._counts(ones, objects([ones.size or 1]))
        return bool(counts.sum() < units[0] * self.denominator)

    @cached_property
    def is_infinite(self) -> bool:
        """Whether KL(T ‖ P) is ∞."""
        unexplained = not all(kind.agent_can_write for kind in self.kinds)
        return unexplained or bool(self.world_halts and not self.agent_can_halt)

    @property
    def is_deterministic(self) -> bool:
        return 0 in self._misses

    def _counts(self, weights: Array, totals: Array) -> tuple[Array, Array]:
        """Integers, and a unit for each row, such that P = count / (unit · denominator)."""
        longest = max((len(kind.steps) for kind in self.kinds), default=0)
        if not longest:
            return weights @ self._numerators[:, 1:].T, totals
        columns = [
            prod((weights @ objects(step[1:]) for step in kind.steps), start=scale)
            * totals ** (longest - len(kind.steps))
            for scale, kind in zip(self._scales, self.kinds, strict=True)
        ]
        return np.stack(columns, axis=1), totals**longest

    @cached_property
    def _completed_counts(self) -> tuple[Array, Array]:
        counts, units = self._counts(self.beliefs.weights, self.beliefs.totals)
        if self.agent_can_halt:
            counts = np.column_stack([counts, units * self.denominator - counts.sum(axis=1)])
        return counts, units

    @property
    def counts(self) -> Array:
        return self._completed_counts[0]

    @cached_property
    def _completed(self) -> list[Fraction]:
        return [*self.target, self.world_halts][: self.counts.shape[1]]

    @cached_property
    def _gaps(self) -> Array:
        """TV(T, P) · unit · denominator: the sum of P's excesses over T."""
        counts, units = self._completed_counts
        target = objects([int(t * self.denominator) for t in self._completed])
        return in_blocks(lambda c, u: np.maximum(c - u[:, None] * target, 0).sum(1), counts, units)

    def _once(self, key: Any, compute: Callable[[], Array]) -> Array:
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def policy(self, arithmetic: Arithmetic) -> Array:
        return self._once(arithmetic, lambda: in_blocks(arithmetic.shares, self.counts))

    def can_score(self, score: Score) -> bool:
        if score == "agent_halts":
            return self.agent_can_halt
        return score != "world_halts" or self.world_halts > 0

    def total(self, score: Score, arithmetic: Arithmetic, rows: Indices, mass: Array) -> Any:
        """Σ mass · score over these beliefs."""
        if score == "kl" and not isinstance(arithmetic, Balls):
            return self._exact_kl(arithmetic, rows, mass)
        return arithmetic.dot(mass, self.scores(score, arithmetic)[rows])

    def scores(self, score: Score, arithmetic: Arithmetic) -> Array:
        return self._once((score, arithmetic), lambda: self._scores(score, arithmetic))

    def _scores(self, score: Score, arithmetic: Arithmetic) -> Array:
        number, count = arithmetic.number, len(self.counts)
        if score == "large":
            above, below = (self.epsilon * self.denominator).as_integer_ratio()
            large = self._gaps * below > self._completed_counts[1] * above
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
        own = objects(arithmetic.logs(target) @ target)
        kl = in_blocks(lambda p: own - arithmetic.logs(p[:, columns]) @ target, policy)
        kl[self._gaps == 0] = number(0)
        return kl

    def _exact_kl(self, arithmetic: Arithmetic, rows: Indices, mass: Array) -> Any:
        """Σ mass · T ln(T / P), with each logarithm that of an integer."""
        counts = self.counts[rows]
        parts = [arithmetic.log_sum(mass, self._completed_counts[1][rows])]
        whole = objects([pairwise_sum(mass.tolist())])
        for column, t in enumerate(self._completed):
            if t:
                share = arithmetic.number(t)
                parts.append(arithmetic.log_sum(mass * -share, counts[:, column]))
                parts.append(
                    arithmetic.log_sum(whole * share, objects([int(t * self.denominator)]))
                )
        return arithmetic.total(parts)
