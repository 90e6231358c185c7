"""Beliefs on a lattice, which are born in bulk.

One is known by a single integer, made of its point and its context. Its weights in doubles follow
from the point. Finer ones are seldom wanted, and follow from its parent's.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, product
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from flint import arb_mat

from uiai import limits
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array, Numbering, grouped, grown, objects
from uiai.evaluator.beliefs import CELLS, Beliefs, Rows, bayes
from uiai.evaluator.coins import SIDES
from uiai.evaluator.contexts import Contexts
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.lattice import Lattice, in_lowest_terms, lattice
from uiai.evaluator.sheets import Table
from uiai.evaluator.states import Vector

Lattices: TypeAlias = dict[Vector, Lattice]
Updates: TypeAlias = dict[tuple[Table, int, int], list[Vector]]
"""By table, side, context and column: the factors of Bayes' rule, or none if the weights stay."""

_MOST_UPDATES = 5000
_MOST_ENTRIES = 1_000_000


def on_a_lattice(contexts: Contexts) -> Beliefs | None:
    """Each set of hypotheses has a lattice of its own, as fewer tell fewer beliefs apart."""
    found: dict[tuple[Vector, Vector], None] = {}
    updates: Updates = {}
    for table, side in product(contexts.tables, SIDES):
        for context, sheet in table.sheets.items():
            updates[table, side, context] = listed = [
                in_lowest_terms(evidence[1:]) if to >= 0 and contexts.is_evidence[side] else ()
                for to, evidence in zip(sheet.targets[side], sheet.evidence(side))
            ]
            found |= dict.fromkeys(product([contexts.hypotheses(context)], listed))
            if len(found) > _MOST_UPDATES:
                return None
    classes = set(map(contexts.hypotheses, range(len(contexts))))
    if len(classes) * sum(len(alive) for alive, _ in found) > _MOST_ENTRIES:
        return None
    depth, lattices = 3 * int(min(contexts.instance.slots, limits.SLOTS)) + 3, {}
    by_place = [dict(zip(*each)) for each in found]
    for alive in classes:
        leaving = (each for each in by_place if all(map(each.get, alive)))
        theirs = dict.fromkeys(in_lowest_terms(each[p] for p in alive) for each in leaving)
        if (points := lattice(list(theirs), depth)) is None:
            return None
        lattices[alive] = points
    return LatticeBeliefs(contexts, lattices, updates)


class LatticeBeliefs(Beliefs):
    in_bulk = True

    def __init__(self, contexts: Contexts, lattices: Lattices, updates: Updates) -> None:
        super().__init__(contexts)
        self._lattices, self._updates, self._count = lattices, updates, len(contexts)
        span = max(each.size for each in lattices.values()) * self._count
        self._numbering = Numbering(span, self.work)
        self._litters: list[tuple[int, Array, list[Vector], Array]] = []
        """Of those born together: the first number, the parents, the updates and the moves."""
        self._weights = {0: self.prior}
        self._balls: dict[Arithmetic, tuple[int, Array]] = {}
        """For each precision, how many litters have their weights, and those weights."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_balls": {}}

    def __len__(self) -> int:
        return self._numbering.count

    def context(self, belief: int) -> int:
        return int(self._numbering.keys.item(belief) % self._count)

    def _lattice(self, context: int) -> Lattice:
        return self._lattices[self.contexts.hypotheses(context)]

    def after(self, table: Table, side: int, ids: Array, targets: Array) -> Array:
        """For beliefs of one context."""
        context, count, first = self.context(ids.item(0)), self._count, len(self)
        updates, shifts = self._updates[table, side, context], self._lattice(context).shifts
        own = self._numbering.keys.take(ids) - context
        keys = np.empty((len(updates), len(ids)), own.dtype)
        for column, (update, to) in enumerate(zip(updates, table.sheets[context].targets[side])):
            if all(update):
                keys[column] = own + (shifts.get(update, 0) * count + to)
            else:
                keys[column] = self._carried(own // count, context, to, update) * count + to
        # A move that leads to no belief gets the key 0, which is the first belief's.
        numbers, moves = self._numbering.of(np.where(targets < 0, 0, keys).ravel())
        if len(moves):
            self._litters.append((first, ids, updates, moves))
        self.work.charge(100 + keys.size / 2, 40 * len(moves), len(moves))
        return np.where(targets < 0, targets, numbers.reshape(keys.shape))

    def _carried(self, points: Array, context: int, to: int, update: Vector) -> Array | int:
        """The points after an update that refutes some hypothesis."""
        if not any(update):
            return 0
        old, new = self._lattice(context), self._lattice(to)
        updates = [update, *(each for each, _ in old.axes)]
        own, *shifts = [new.shifts[in_lowest_terms(compress(each, update))] for each in updates]
        return old.carried(points, shifts) + own

    def weights(self, belief: int) -> Vector:
        line = []
        while belief not in self._weights:
            litter = bisect_right(self._litters, belief, key=itemgetter(0)) - 1
            first, parents, updates, moves = self._litters[litter]
            column, place = divmod(moves.item(belief - first), len(parents))
            line.append((belief, updates[column]))
            belief = parents.item(place)
        weights = self._weights[belief]
        for child, update in reversed(line):
            weights = self._weights[child] = bayes(weights, update) if update else weights
            bits = sum(map(int.bit_length, weights))
            self.work.charge(15 + len(weights) + bits / 500, 150 + 40 * len(weights) + bits // 7)
        return weights

    def batches(self, ids: Array, columns: int = 1) -> Iterator[tuple[Array, list[int]]]:
        step, groups = max(CELLS // (len(self.prior) + columns), 100), [np.arange(len(ids))]
        if self._count > 1:
            contexts = self._numbering.keys.take(ids) % self._count
            groups = grouped(contexts.astype(np.min_scalar_type(self._count)))
        for places in groups:
            for start in range(0, len(places), step):
                yield places[start : start + step], [self.context(ids.item(places.item(0)))]

    def mean(self, ids: Array, arithmetic: Arithmetic, rows: Sequence[Rows]) -> Numbers:
        if arithmetic is EXACT:
            return super().mean(ids, arithmetic, rows)
        ((columns, unit),), alive = rows, self.contexts.hypotheses(self.context(ids.item(0)))
        values = arithmetic.ratios(objects(columns), unit)
        if len(alive) == 1:
            return values[:, np.zeros(len(ids), int)]
        if arithmetic is IN_DOUBLES:
            prior, points = tuple([self.prior[place] for place in alive]), self._lattices[alive]
            steps = points.steps(self._numbering.keys.take(ids) // self._count)
            return IN_DOUBLES.mean([(prior, 1), *points.axes], [np.ones(len(ids)), *steps], values)
        weights = self._in_balls(arithmetic).take(ids, axis=1).take(alive, axis=0)
        sums = arb_mat([*values.tolist(), [1] * len(alive)]) * arb_mat(weights.tolist())
        table = np.fromiter(sums.entries(), object).reshape(len(values) + 1, -1)
        return table[:-1] / table[-1]

    def _in_balls(self, balls: Arithmetic) -> Array:
        """The weights by hypothesis and belief, each from its parent's."""
        done, weights = self._balls.get(balls) or (0, balls.ratios(objects([self.prior]).T, 1))
        weights = grown(weights, (len(self.prior), len(self)), 0, self.work)
        for first, parents, updates, moves in self._litters[done:]:
            alive = self.contexts.hypotheses(self.context(parents.item(0)))
            if len(alive) > 1:
                self.work.charge(size=balls.size * len(alive) * len(moves))
                factors = balls.ratios(objects([each or [1] * len(alive) for each in updates]).T, 1)
                columns, places = np.divmod(moves, len(parents))
                earlier = weights.take(parents[places], axis=1).take(alive, axis=0)
                weights[alive, first : first + len(moves)] = earlier * factors[:, columns]
        self._balls[balls] = len(self._litters), weights
        return weights
