"""Beliefs. One is a context, which fixes what each generator does next, and a weight vector."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import compress, repeat
from math import gcd, lcm
from typing import NamedTuple, TypeAlias

import numpy as np

from uiai import limits
from uiai.errors import LimitExceeded
from uiai.evaluator.arithmetic import Array, Indices, objects

Vector: TypeAlias = tuple[int, ...]

_CELL_BYTES = 400  # a weight's update along one token, with its chance and its logarithm


def primitive(chances: Sequence[Fraction]) -> tuple[Fraction, Vector]:
    """A scale, and the coprime integers that it multiplies to give these chances."""
    denominator = lcm(*(chance.denominator for chance in chances))
    divisor, vector = reduced([c.numerator * (denominator // c.denominator) for c in chances])
    return Fraction(divisor, denominator), vector


def reduced(integers: Sequence[int]) -> tuple[int, Vector]:
    divisor = gcd(*integers)
    return divisor, tuple(integers) if divisor < 2 else tuple(n // divisor for n in integers)


class Budget:
    """Counts the work and the memory, and refuses an instance as soon as it is past a limit."""

    def __init__(self, max_moves: int | None) -> None:
        self.max_moves = limits.MOVES if max_moves is None else max_moves
        self.slot = self.beliefs = self.bytes = self.moves = 0

    def spend(self, *, beliefs: int = 0, size: int = 0, moves: int = 0, ahead: int = 0) -> None:
        self.beliefs += beliefs
        self.bytes += size
        self.moves += moves
        if self.beliefs > limits.BELIEFS:
            self._refuse(f"{limits.BELIEFS:,} beliefs")
        if self.bytes > limits.BELIEF_BYTES:
            self._refuse(f"{limits.BELIEF_BYTES / 2**30:g} GiB for beliefs")
        if self.moves + ahead > self.max_moves:
            self._refuse(f"{self.max_moves:,} moves between beliefs")

    def _refuse(self, limit: str) -> None:
        raise LimitExceeded(
            f"slots: slot {self.slot} shows that this would pass the limit of {limit}; "
            "lower slots or max_length, or get estimates from `uiai simulate`"
        )


class Pool:
    """Numbers the weight vectors over one set of unrefuted hypotheses.

    A vector is positive integers with no common factor, so equal posteriors get one number.
    """

    def __init__(self, alive: tuple[int, ...], budget: Budget) -> None:
        self.alive = alive
        self.budget = budget
        self.numbers: dict[Vector, int] = {}
        self.weights: Array = np.empty((1, len(alive)), dtype=object)
        self.updates: dict[Vector, Update] = {}

    def add(self, weights: Array) -> Indices:
        numbers, known = self.numbers, len(self.numbers)
        columns = weights.T.tolist()
        vectors = zip(*columns, strict=True) if columns else repeat((), len(weights))
        ids = np.array([numbers.setdefault(vector, len(numbers)) for vector in vectors])
        if new := len(numbers) - known:
            self.weights = _with_room(self.weights, len(numbers), None)
            fresh = ids >= known
            self.weights[ids[fresh]] = weights[fresh]
            size = sum(48 + weight.bit_length() // 7 for weight in self.weights[known])
            self.budget.spend(beliefs=new, size=new * size)
        return ids


class Update:
    """Bayes' rule for one vector of likelihoods, worked out once for each weight vector."""

    def __init__(self, source: Pool, likelihoods: Vector, target: Pool) -> None:
        self.source, self.target = source, target
        self._kept = list(compress(range(len(likelihoods)), likelihoods))
        self._factors = objects([factor for factor in likelihoods if factor])
        # If nothing is refuted, a common factor divides this, and starting there is quicker.
        self._common = lcm(*likelihoods)
        self._ids: Indices = np.full(1, -1)

    def follow(self, ids: Indices) -> Indices:
        known, unknown = self._look_up(ids)
        if len(new := ids[unknown]):
            self.source.budget.spend(size=len(new) * _CELL_BYTES, moves=len(new) * len(self._kept))
            weights = self._multiply(new)
            if self._kept:
                weights //= objects(list(map(gcd, repeat(self._common), *weights.T.tolist())))[
                    :, None
                ]
            self._ids[new] = known[unknown] = self.target.add(weights)
        return known

    def weights_after(self, ids: Indices) -> Array:
        """The weights that `follow` gave; where it was not asked, the plain products."""
        known, unknown = self._look_up(ids)
        weights: Array = self.target.weights[known]
        weights[unknown] = self._multiply(ids[unknown])
        return weights

    def _look_up(self, ids: Indices) -> tuple[Indices, Array]:
        self._ids = _with_room(self._ids, len(self.source.numbers), -1)
        known = self._ids[ids]
        return known, known < 0

    def _multiply(self, ids: Indices) -> Array:
        products: Array = self.source.weights[ids[:, None], self._kept] * self._factors
        return products


class Context(NamedTuple):
    """All of a belief but its weights. `cut` marks a token that the agent has yet to finish."""

    pool: Pool
    states: tuple[Hashable, ...]
    world: Hashable
    coin: Hashable
    cut: bool = False


def _with_room(array: Array, length: int, filler: object) -> Array:
    if length <= len(array):
        return array
    return np.concatenate([array, np.full((length, *array.shape[1:]), filler, array.dtype)])
