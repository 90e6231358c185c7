"""Beliefs. One is a context and a posterior, and it gets a number when it is first reached.

Its key is its context and its weights, as integers in lowest terms. On a lattice the key is a
single integer instead, and the weights follow from those of its parent when they are wanted.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import gcd, lcm
from operator import mul

import numpy as np

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import (
    Array,
    Memo,
    Numbering,
    are_equal,
    boxed,
    distinct,
    grouped,
    objects,
)
from uiai.evaluator.contexts import NOWHERE, Contexts, Table
from uiai.evaluator.lattice import Lattice, Vector
from uiai.evaluator.sheets import Sheet
from uiai.evaluator.work import Work
from uiai.numbers.rational import lowest_terms

_CROWD = 32
_CELLS = 30_000  # numbers at a time, which stay in the cache


def bayes(weights: Vector, likelihoods: Sequence[int]) -> Vector:
    """The products in lowest terms, without the refuted. One weight stays for the mute stand-in."""
    products = [*filter(None, map(mul, weights, likelihoods))]
    # A common factor divides the lcm of the likelihoods, which is far shorter than the weights.
    divisor = gcd(lcm(*likelihoods) if len(weights) < 10 else 0, *products)
    return tuple([n // divisor for n in products]) or (1,)


class Beliefs:
    def __init__(self, contexts: Contexts, lattice: Lattice | None, depth: int) -> None:
        self.contexts, self.work, self.lattice, self.depth = contexts, contexts.work, lattice, depth
        self.prior = tuple(lowest_terms(contexts.instance.hypotheses.weights))
        apart = Work(None)  # so that no refusal comes in the middle of a birth
        self.context = Memo(apart, np.int32)
        """By belief, the number of its context."""
        self.context.append(np.array([0]))
        self._births = Memo(apart, np.int32)
        """On a lattice: by belief, its parent, its update, and the first belief born with it."""
        self._births.append(np.zeros((3, 1), dtype=int))
        self._successors: dict[tuple[Table, int], Memo] = {}
        self._points: dict[Vector, dict[int, int]] = defaultdict(dict)
        self._weights: dict[Arithmetic, _Weights] = {}
        self._is_torn = False
        """Whether Ctrl-C came while beliefs had their numbers and not yet their parents."""
        if lattice is None:
            self._numbering = Numbering((0, self.prior), object)
            return
        widest = max(abs(n) for each in lattice.shifts.values() for n in each.values())
        dtype = np.int64 if (widest * depth + 1) * len(contexts) < 2**62 else object
        self._numbering = Numbering(0, dtype)
        shifts = [lattice.shifts[update.left][k] for k, update in enumerate(lattice.updates)]
        self._shifts = np.array(shifts, dtype) * len(contexts)
        self.refutes = np.array([not all(update.likelihoods) for update in lattice.updates])

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_weights": {}}

    def __len__(self) -> int:
        return self._numbering.count

    def after(self, table: Table, side: int, sheet: Sheet, ids: Array, targets: Array) -> Array:
        """By column and belief, the belief that follows, given the context that does."""
        if self._is_torn:
            raise InternalError("this evaluation was interrupted; make a new one")
        sources = self.context[ids]
        is_evidence = self.contexts.is_evidence(side)
        if not (is_evidence or np.count_nonzero((targets != sources) & (targets >= 0))):
            return np.where(targets < 0, targets, ids)
        if (table, side) not in self._successors:
            self._successors[table, side] = Memo(self.work, np.int32, NOWHERE)
        memo = self._successors[table, side]
        if not (count := np.count_nonzero(new := memo.lacks(ids))):
            return memo[ids][: len(targets)]
        later = np.empty((len(targets), len(ids)), np.int32)
        later[:] = targets
        columns, places = ((later >= 0) & new).nonzero()
        if count < len(ids):
            later[:, ~new] = memo[ids[~new]][: len(targets)]
        parents, contexts, updates = ids[places], later[columns, places], None
        if self.lattice is None:
            keys = self._weights_after(side, sheet, ids, columns, places, contexts)
        else:
            updates = self.lattice.numbers[table, side][columns, sources[places]]
            keys = self._points_after(parents, updates) + contexts
        later[columns, places] = self._number(keys, contexts, parents, updates)
        memo[ids] = later
        return later

    def _weights_after(
        self, side: int, sheet: Sheet, ids: Array, columns: Array, places: Array, contexts: Array
    ) -> Array:
        weights = [each for _, each in self._numbering.keys[ids[places]].tolist()]
        if self.contexts.is_evidence(side):
            evidence = sheet.evidence(side)
            likelihoods = evidence[:, columns, places if evidence.shape[2] > 1 else 0]
            weights = list(map(bayes, weights, likelihoods.T.tolist()))
        return boxed(list(zip(contexts.tolist(), weights, strict=True)))

    def _points_after(self, parents: Array, updates: Array) -> Array:
        """Times the number of contexts, so that a context's number can be added."""
        assert self.lattice is not None
        points: Array = self._numbering.keys.take(parents) - self.context[parents]
        for k in self.refutes.take(updates).nonzero()[0].tolist():
            left = self.lattice.updates[updates[k]].left
            points[k] = self._point_among(left, int(parents[k])) * len(self.contexts)
        points += self._shifts.take(updates)
        return points

    def _point_among(self, alive: Vector, belief: int) -> int:
        """Fewer hypotheses tell fewer beliefs apart, so the point is summed anew from the prior."""
        assert self.lattice is not None
        known, line = self._points[alive], []
        while belief and belief not in known and len(alive) > 1:
            parent, update, _ = self._births.values[:, belief].tolist()
            line.append((belief, update))
            belief = parent
        point = known.get(belief, 0)
        for child, update in reversed(line):
            point = known[child] = point + self.lattice.shifts[alive][update]
        return point

    def _number(self, keys: Array, contexts: Array, parents: Array, updates: Array | None) -> Array:
        first = len(self)
        self.work.foresee(size=100 * len(keys))
        self._is_torn = True
        numbers, origins = self._numbering.of(keys)
        born = self.context.append(contexts[origins])
        if updates is not None:
            firsts = np.full(len(born), first)
            self._births.append(np.array([parents[origins], updates[origins], firsts]))
        self._is_torn = False
        moves, size = 1.0, 48
        if updates is None and len(keys):
            weights = keys[-1][1]
            moves = 5 + len(weights) * (1 + (weights[0].bit_length() // 2000) ** 2)
            size = 250 + sum(40 + weight.bit_length() // 7 for weight in weights)
        self.work.charge(moves * len(keys), size * len(born), len(born))
        return numbers

    def batches(self, ids: Array, columns: int = 1) -> Iterator[tuple[Array, Array]]:
        """Places among these beliefs that have one width, and the context of each.

        Where many of them have the same context they are a batch, and that is given only once.
        """
        contexts, widths = self.context[ids], self.contexts.widths
        labels = contexts if len(self.contexts) == 1 else widths[contexts]
        if self.lattice and len(ids) > _CROWD and len(self.contexts) > 1:
            is_crowded = np.bincount(contexts) > _CROWD
            labels = np.where(is_crowded.take(contexts), ~contexts, labels)
        for places in grouped(labels):
            step = max(_CELLS // (widths.values.item(contexts.item(places[0])) + columns), 100)
            for start in range(0, len(places), step):
                some = contexts.take(block := places[start : start + step])
                yield block, some[:1] if are_equal(some) else some

    def mean(self, ids: Array, arithmetic: Arithmetic, numerators: Array, units: Array) -> Numbers:
        """Under each belief, the mean of ratios given by hypothesis, column and context."""
        if self.lattice and arithmetic is not EXACT:
            values = arithmetic.ratios(numerators, units)
            return arithmetic.mean(self.weights(ids, arithmetic), self.depth, values)
        weights = self.weights(ids)
        sums = (numerators * weights[:, None]).sum(axis=0)
        return arithmetic.ratios(sums, weights.sum(axis=0) * units)

    def weights(self, ids: Array, arithmetic: Arithmetic = EXACT) -> Array:
        """By hypothesis and belief, up to scale. Only a lattice has them in other arithmetics."""
        if self.lattice is None:
            return objects([weights for _, weights in self._numbering.keys[ids].tolist()]).T
        if arithmetic not in self._weights:
            self._weights[arithmetic] = _Weights(self, self.lattice, self._births, arithmetic)
        return self._weights[arithmetic].of(ids)


class _Weights:
    """The weights of beliefs on a lattice in one arithmetic, each worked out from its parent's."""

    def __init__(
        self, beliefs: Beliefs, lattice: Lattice, births: Memo, arithmetic: Arithmetic
    ) -> None:
        self._beliefs, self._updates, self._births = beliefs, lattice.updates, births
        self._arithmetic, work = arithmetic, beliefs.work
        self._places = Memo(work, np.int32)
        """By belief, its place among the weights of its width."""
        self._weights: dict[int, Memo] = defaultdict(lambda: Memo(work, arithmetic.dtype))
        self._factors: dict[int, Memo] = defaultdict(lambda: Memo(work, arithmetic.dtype))
        """For each width, the likelihoods by update."""
        self._keep(np.array([0]), arithmetic.weights([beliefs.prior]))

    def of(self, ids: Array) -> Array:
        """For beliefs of one width."""
        if len(missing := self._places.missing(ids)):
            wanted = np.zeros(len(self._beliefs), dtype=bool)
            while len(missing):
                wanted[missing] = True
                missing = self._places.missing(self._births.values[0, missing])
                missing = missing[~wanted[missing]]
            missing = wanted.nonzero()[0]
            for siblings in grouped(self._births.values[2, missing]):
                self._work_out(missing[siblings], len(missing) - siblings[0])
        return self._known(ids)

    def _known(self, ids: Array) -> Array:
        width = self._beliefs.contexts.widths.values[self._beliefs.context.values[ids[0]]]
        return self._weights[width][self._places[ids]]

    def _work_out(self, ids: Array, expected: int) -> None:
        """For beliefs that were born together, of parents whose weights are known."""
        parents, updates, _ = self._births[ids]
        earlier = self._known(parents)
        factors = self._factors[earlier.shape[-2]]
        if new := distinct(factors.missing(updates)):
            likelihoods = [[n or 1 for n in self._updates[k].likelihoods] for k in new]
            factors[np.array(new)] = self._arithmetic.weights(likelihoods)
        weights = self._arithmetic.times(earlier, factors[updates])
        if not self._beliefs.refutes[updates].any():
            self._keep(ids, weights, expected if len(self._weights) == 1 else 0)
            return
        for places in grouped(updates):
            kept = np.flatnonzero(objects(self._updates[updates[places[0]]].likelihoods))
            self._keep(ids[places], weights.take(places, axis=-1).take(kept, axis=-2))

    def _keep(self, ids: Array, weights: Array, expected: int = 0) -> None:
        arithmetic, width = self._arithmetic, weights.shape[-2]
        bits = weights[0, -1].bit_length() if arithmetic is EXACT else 0
        price, size = arithmetic.price + bits // 500, arithmetic.size + bits // 7
        self._beliefs.work.charge(price * weights.size, size * weights.size)
        self._places[ids] = self._weights[width].append(weights, expected)
