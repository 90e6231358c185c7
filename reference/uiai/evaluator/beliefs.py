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

_BELIEF_BYTES = 400  # beside its weights: its number, its chance and its scores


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
        self.arithmetic = 0
        """In moves, what long weights have cost since the last layer."""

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
        self.totals: Array = np.empty(1, dtype=object)
        self.updates: dict[Vector, Update] = {}
        self.successors: Array = np.full((1, 1), -1, dtype=np.int32)
        """By vector and update, the vector that it leads to; −1 until that is known."""
        self.origins: Array = np.full((1, 2), -1, dtype=np.int32)
        """By vector, a vector of this pool and an update that lead to it, if there are any."""

    def add(self, weights: Array) -> Indices:
        numbers, known = self.numbers, len(self.numbers)
        columns = weights.T.tolist()
        vectors = zip(*columns, strict=True) if columns else repeat((), len(weights))
        ids = np.array([numbers.setdefault(vector, len(numbers)) for vector in vectors])
        if new := len(numbers) - known:
            lengths = [weight.bit_length() for weight in weights[-1]]
            size = sum(48 + bits // 7 for bits in lengths)
            self.budget.arithmetic += new * sum((bits // 2000) ** 2 for bits in lengths)
            self.budget.spend(
                beliefs=new, size=new * (size + _BELIEF_BYTES + 8 * len(self.updates))
            )
            self.weights, self.totals, self.successors, self.origins = (
                _with_room(array, len(numbers))
                for array in (self.weights, self.totals, self.successors, self.origins)
            )
            fresh = ids >= known
            self.weights[ids[fresh]] = weights[fresh]
            self.totals[known : known + new] = self.weights[known : known + new].sum(axis=1)
        return ids


class Update:
    """Bayes' rule for one vector of likelihoods, worked out once for each weight vector."""

    def __init__(self, source: Pool, likelihoods: Vector, target: Pool) -> None:
        self.source, self.target = source, target
        self._index = len(source.updates)
        source.budget.spend(size=8 * len(source.successors))
        source.successors = _with_room(source.successors.T, self._index + 1).T
        self._kept = list(compress(range(len(likelihoods)), likelihoods))
        self._factors = objects([factor for factor in likelihoods if factor])
        # If nothing is refuted, a common factor divides this, and starting there is quicker.
        self._common = lcm(*likelihoods)

    def follow(self, ids: Indices) -> Indices:
        pool = self.source
        if len(new := self._unknown(ids)):
            pool.budget.spend(moves=len(new) * len(self._kept))
            if self.target is pool:
                self._commute(new)
            if len(new := self._unknown(new)):
                self._work_out(new)
        later: Indices = pool.successors[ids, self._index]
        return later

    def _unknown(self, ids: Indices) -> Indices:
        unknown: Indices = ids[self.source.successors[ids, self._index] < 0]
        return unknown

    def _commute(self, ids: Indices) -> None:
        """Updates commute, so most successors are known from taking two in the other order."""
        successors = self.source.successors
        parents, updates = self.source.origins[ids].T
        siblings = successors[parents, self._index]
        usable = (parents >= 0) & (siblings >= 0)
        successors[ids[usable], self._index] = successors[siblings[usable], updates[usable]]

    def _work_out(self, ids: Indices) -> None:
        weights, known = self._multiply(ids), len(self.target.numbers)
        if self._kept:
            divisors = objects(list(map(gcd, repeat(self._common), *weights.T.tolist())))
            np.floor_divide(weights, divisors[:, None], weights, where=(divisors > 1)[:, None])
        later = self.target.add(weights)
        self.source.successors[ids, self._index] = later
        if self.target is self.source:
            fresh = later >= known
            self.target.origins[later[fresh], 0] = ids[fresh]
            self.target.origins[later[fresh], 1] = self._index

    def share_after(self, ids: Indices, hypothesis: int) -> tuple[Array, Array]:
        """A hypothesis's weight and the total, as `follow` gave them or as it would."""
        known = self.source.successors[ids, self._index]
        column, products = self.target.alive.index(hypothesis), self._multiply(ids[known < 0])
        own, totals = self.target.weights[known, column], self.target.totals[known]
        own[known < 0], totals[known < 0] = products[:, column], products.sum(axis=1)
        return own, totals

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


def _with_room(array: Array, length: int) -> Array:
    if length <= len(array):
        return array
    return np.concatenate([array, np.full((length, *array.shape[1:]), -1, array.dtype)])
