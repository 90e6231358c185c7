"""Beliefs on a lattice, which are born in bulk.

One is known by a single integer, made of its point and its context. It keeps only its parent and
the update that led to it. Its weights follow from those, in whichever arithmetic they are wanted.
"""

from collections import defaultdict

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array, Memo, Numbering, distinct, grouped, objects
from uiai.evaluator.beliefs import Beliefs, Vector
from uiai.evaluator.contexts import NOWHERE, Contexts, Table
from uiai.evaluator.lattice import Lattice
from uiai.evaluator.sheets import Sheet
from uiai.evaluator.work import Work


class LatticeBeliefs(Beliefs):
    rounds_weights = True

    def __init__(self, contexts: Contexts, lattice: Lattice) -> None:
        super().__init__(contexts)
        self.lattice = lattice
        self.births = Memo(Work(None), np.int32)
        """By belief: its parent, its update, and the first belief that was born with it."""
        self.births.append(np.zeros((3, 1), dtype=int))
        self.refutes = np.array([not all(update.likelihoods) for update in lattice.updates])
        widest = max(abs(n) for each in lattice.shifts.values() for n in each.values())
        dtype = np.int64 if (widest * lattice.depth + 1) * len(contexts) < 2**62 else object
        shifts = [lattice.shifts[update.left][k] for k, update in enumerate(lattice.updates)]
        self._shifts = np.array(shifts, dtype) * len(contexts)
        self._numbering = Numbering(dtype)
        self._litters = 0
        """How often beliefs were born, which bounds the length of a line of parents."""
        self._successors: dict[tuple[Table, int], Memo] = {}
        self._points: dict[Vector, dict[int, int]] = defaultdict(dict)
        self._weights: dict[Arithmetic, _Weights] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_weights": {}}

    def _after(self, table: Table, side: int, sheet: Sheet, ids: Array, targets: Array) -> Array:
        if (table, side) not in self._successors:
            self._successors[table, side] = Memo(self.work, np.int32, NOWHERE)
        memo = self._successors[table, side]
        if not (count := np.count_nonzero(is_new := memo.lacks(ids))):
            return memo[ids][: len(targets)]
        later = np.empty((len(targets), len(ids)), np.int32)
        later[:] = targets
        columns, places = ((later >= 0) & is_new).nonzero()
        if count < len(ids):
            later[:, ~is_new] = memo[ids[~is_new]][: len(targets)]
        parents = ids.take(places)
        updates = self.lattice.numbers[table, side][columns, self.context[parents]]
        later[columns, places] = self._born(parents, updates, later[columns, places])
        memo[ids] = later
        return later

    def _born(self, parents: Array, updates: Array, contexts: Array) -> Array:
        """The number of each child."""
        keys = self._numbering.keys.take(parents) - self.context[parents]
        if len(refuting := self.refutes.take(updates).nonzero()[0]):
            for places in grouped(updates.take(refuting)):
                these = refuting.take(places)
                left = self.lattice.updates[updates[these[0]]].left
                keys[these] = 0  # the only point of a single hypothesis
                for k in these.tolist() if len(left) > 1 else ():
                    keys[k] = self._point_among(left, int(parents[k])) * len(self.contexts)
        first, size, self._is_torn = len(self), self._numbering.size, True
        numbers, new = self._numbering.of(keys + self._shifts.take(updates) + contexts)
        self.context.append(contexts.take(new))
        self.births.append(
            np.array([parents.take(new), updates.take(new), np.full(len(new), first)])
        )
        self._litters, self._is_torn = self._litters + 1, False
        self.work.charge(len(keys), self._numbering.size - size + 32 * len(new), len(new))
        return numbers

    def _point_among(self, alive: Vector, belief: int) -> int:
        """Fewer hypotheses tell fewer beliefs apart, so the point is summed anew from the prior."""
        known, line = self._points[alive], []
        while belief and belief not in known:
            parent, update, _ = self.births.values[:, belief].tolist()
            line.append((belief, update))
            belief = parent
        point = known.get(belief, 0)
        for child, update in reversed(line):
            point = known[child] = point + self.lattice.shifts[alive][update]
        return point

    def weights(self, ids: Array, arithmetic: Arithmetic = EXACT) -> Array:
        if arithmetic not in self._weights:
            self._weights[arithmetic] = _Weights(self, arithmetic)
        return self._weights[arithmetic].of(ids)

    def mean(self, ids: Array, arithmetic: Arithmetic, numerators: Array, units: Array) -> Numbers:
        if arithmetic is EXACT:
            return super().mean(ids, arithmetic, numerators, units)
        values = arithmetic.ratios(numerators, units)
        return arithmetic.mean(self.weights(ids, arithmetic), self._litters, values)


class _Weights:
    """The weights of beliefs on a lattice in one arithmetic, each worked out from its parent's."""

    def __init__(self, beliefs: LatticeBeliefs, arithmetic: Arithmetic) -> None:
        self._beliefs, self._updates = beliefs, beliefs.lattice.updates
        self._births, self._any_refutes = beliefs.births, bool(beliefs.refutes.any())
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
                self._work_out(missing[siblings])
        return self._known(ids)

    def _known(self, ids: Array) -> Array:
        width = self._beliefs.contexts.widths.values[self._beliefs.context.values[ids[0]]]
        return self._weights[width][self._places[ids]]

    def _work_out(self, ids: Array) -> None:
        """For beliefs that were born together, of parents whose weights are known."""
        parents, updates, _ = self._births[ids]
        earlier = self._known(parents)
        factors = self._factors[earlier.shape[-2]]
        if new := distinct(factors.missing(updates)):
            likelihoods = [[n or 1 for n in self._updates[k].likelihoods] for k in new]
            factors[np.array(new)] = self._arithmetic.weights(likelihoods)
        weights = self._arithmetic.times(earlier, factors[updates])
        if not (self._any_refutes and self._beliefs.refutes[updates].any()):
            self._keep(ids, weights)
            return
        for places in grouped(updates):
            kept = np.flatnonzero(objects(self._updates[updates[places[0]]].likelihoods))
            self._keep(ids[places], weights.take(places, axis=-1).take(kept, axis=-2))

    def _keep(self, ids: Array, weights: Array) -> None:
        arithmetic, width = self._arithmetic, weights.shape[-2]
        bits = weights[0, -1].bit_length() if arithmetic is EXACT else 0
        price, size = arithmetic.price + bits // 500, arithmetic.size + bits // 7
        self._beliefs.work.charge(price * weights.size, size * weights.size)
        room = 0 if self._any_refutes else len(self._beliefs)
        self._places[ids] = self._weights[width].append(weights, room)
