"""Beliefs. One is a context and a posterior, and it gets a number when it is first reached."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import gcd, lcm
from operator import mul
from typing import TypeAlias

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Numbers, stacked
from uiai.evaluator.arrays import Array, padded
from uiai.evaluator.contexts import Contexts
from uiai.evaluator.sheets import NOWHERE, Table
from uiai.evaluator.states import Vector
from uiai.numbers.rational import lowest_terms

Rows: TypeAlias = tuple[Sequence[Sequence[int]], int]
"""Numerators by column and hypothesis, and their denominator."""

CELLS = 30_000  # numbers at a time, which stay in the cache
_CROWD = 200  # with two hypotheses, about 17 new beliefs in each context
_LONG_BITS = 2000


class Crowded(Exception):
    """Each context has so many beliefs, or such long ones, that a lattice would be quicker."""


def bayes(weights: Vector, likelihoods: Sequence[int]) -> Vector:
    """The products in lowest terms, without the refuted. One weight stays for the mute stand-in."""
    products = [*filter(None, map(mul, weights, likelihoods))]
    # A common factor divides the lcm of the likelihoods, which is far shorter than the weights.
    divisor = gcd(lcm(*likelihoods) if len(weights) < 10 else 0, *products)
    return tuple([n // divisor for n in products] if divisor > 1 else products) or (1,)


class Beliefs:
    """A belief is known by its context and its weights, as integers in lowest terms."""

    in_bulk = False
    """Whether beliefs are born in arrays, and a mean is taken with rounded weights."""

    def __init__(self, contexts: Contexts, may_give_way: bool = False) -> None:
        self.contexts, self.work, self.may_give_way = contexts, contexts.work, may_give_way
        self.prior = tuple(lowest_terms(contexts.instance.hypotheses.weights))
        self._keys = [(0, self.prior)]
        self._numbers = {self._keys[0]: 0}
        self._later: dict[tuple[Table, int], dict[int, Vector]] = defaultdict(dict)
        self._charged = 1

    def __len__(self) -> int:
        return len(self._keys)

    def context(self, belief: int) -> int:
        return self._keys[belief][0]

    def weights(self, belief: int) -> Vector:
        return self._keys[belief][1]

    def following(self, table: Table, side: int, belief: int, targets: Sequence[int]) -> Vector:
        """By column, the belief that follows this one, given the context that does."""
        known = self._later[table, side]
        if belief not in known:
            (context, weights), later = self._keys[belief], []
            is_evidence = self.contexts.is_evidence[side]
            for to, evidence in zip(targets, table.sheets[context].evidence(side)):
                if to < 0:
                    later.append(to)
                    continue
                key = to, bayes(weights, evidence[1:]) if is_evidence else weights
                if (number := self._numbers.get(key)) is None:
                    self._keys.append(key)  # first, so that Ctrl-C leaves no number without a key
                    number = self._numbers[key] = len(self._keys) - 1
                later.append(number)
            known[belief] = tuple(later)
        return known[belief]

    def after(self, table: Table, side: int, ids: Array, targets: Array) -> Array:
        """The same for a batch, by column and belief."""
        self.check_crowd(listed := ids.tolist())
        later = [self.following(table, side, *each) for each in zip(listed, targets.T.tolist())]
        self.charge(targets.size)
        return padded(later, NOWHERE, np.intp)

    def charge(self, moves: int) -> None:
        """For so many moves, and for the beliefs that were born since the last charge."""
        weights = max((weights for _, weights in self._keys[-4:]), key=max)
        born, self._charged = len(self) - self._charged, len(self)
        price = 10 + len(weights) * (1 + (max(weights).bit_length() // 2000) ** 2)
        size = 400 + 40 * len(weights) + sum(map(int.bit_length, weights)) // 7
        self.work.charge(price * moves, size * born, born)

    def check_crowd(self, ids: list[int]) -> None:
        """These beliefs are about to move for the first time."""
        if not (self.may_give_way and ids):
            return
        contexts, different = self.contexts, len(set(map(self.context, ids)))
        grow_long = contexts.is_closed and contexts.instance.slots * contexts.bits > _LONG_BITS
        is_crowded = (len(ids) - different) * (10 + len(self.prior)) >= _CROWD * different
        if is_crowded or (grow_long and len(self) > 2 * len(contexts)):
            raise Crowded

    def batches(self, ids: Array, columns: int = 1) -> Iterator[tuple[Array, list[int]]]:
        """Places among these beliefs, and the context of each, or else one context for all."""
        step = 1 + CELLS // (columns * (2 + len(self.prior) // 8))
        for start in range(0, len(ids), step):
            contexts = [self._keys[belief][0] for belief in ids[start : start + step].tolist()]
            yield np.arange(start, start + len(contexts)), contexts

    def mean(self, ids: Array, arithmetic: Arithmetic, rows: Sequence[Rows]) -> Numbers:
        """By column and belief, the mean of ratios that are given for each context of a batch."""
        means = []
        for k, weights in enumerate(map(self.weights, ids.tolist())):
            columns, unit = rows[k % len(rows)]
            means.append(([sum(map(mul, weights, each)) for each in columns], sum(weights) * unit))
        return arithmetic.ratios(*stacked(means))
