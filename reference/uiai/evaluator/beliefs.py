"""Beliefs. One is a context and a posterior; it gets a number when it is first reached.

A belief keeps only its key and the move that led to it. Its weights follow from its parent's, in
whichever arithmetic they are wanted.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import pairwise
from math import gcd, lcm
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from uiai import limits
from uiai.errors import InternalError
from uiai.evaluator import lattice
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.laws import objects
from uiai.evaluator.numbering import Numbering
from uiai.evaluator.situations import Move, Situation, Situations
from uiai.evaluator.tokens import Context, Vector, primitive
from uiai.evaluator.work import Array

T = TypeVar("T")

_LOOKUP_MOVES = 1


class _Fan:
    """The moves of a situation that leave the same hypotheses, as arrays."""

    def __init__(self, situation: Situation, places: list[int]) -> None:
        moves = [situation.moves[place] for place in places]
        self.places, self.moves = np.array(places), moves
        self.source, self.alive = situation.context.alive, moves[0].target.alive
        self.contexts = np.array([move.target.number for move in moves])
        self.memo: dict[Any, Any] = {}


class _Births(NamedTuple):
    """Beliefs that were numbered together, from `first` on."""

    first: int
    fan: _Fan
    moves: Array
    parents: Array


class Beliefs:
    def __init__(self, situations: Situations, on_lattice: bool) -> None:
        self.situations, self.work = situations, situations.work
        depth = 3 * int(min(situations.instance.slots, limits.SLOTS)) + 3
        moves = (move for situation in situations for move in situation.moves)
        self._shifts = lattice.shifts(moves, depth, situations.are_automata) if on_lattice else None
        self.prior = primitive(situations.instance.hypotheses.weights)[1]
        if self._shifts is None:
            self._numbering = Numbering((0, self.prior), object, self.work)
        else:
            widest = max(
                (abs(n) for each in self._shifts.values() for n in each.values()), default=0
            )
            fits = (widest * depth + 1) * len(situations.contexts) < 2**62
            self._numbering = Numbering(0, np.int64 if fits else object, self.work)
        self.context = np.zeros(64, dtype=np.int32)
        """By belief, its context's number."""
        self._births: list[_Births] = []
        self._is_torn = False
        """Whether Ctrl-C came while beliefs had their numbers and not yet their parents."""
        self._fans: dict[Situation, list[_Fan]] = {}
        self._exact = {0: self.prior}
        self._points: dict[Vector, dict[int, int]] = defaultdict(lambda: {0: 0})
        self._weights: dict[Arithmetic, _Weights] = {}
        self._memos: dict[Hashable, tuple[Array, Array]] = {}

    def __len__(self) -> int:
        return self._numbering.count

    @property
    def hold_weights(self) -> bool:
        """Whether the exact weights are the keys."""
        return self._shifts is None

    def by_context(self, ids: Array) -> list[tuple[Context, Any]]:
        """Each context among these beliefs, with an index to those that have it."""
        contexts = self.situations.contexts
        if len(contexts) == 1 or len(ids) <= 1:
            return [(contexts[self.context[belief]], slice(None)) for belief in ids[:1]]
        numbers = self.context[ids]
        order = numbers.argsort(kind="stable")
        numbers = numbers[order]
        cuts = [0, *((numbers[1:] != numbers[:-1]).nonzero()[0] + 1).tolist(), len(ids)]
        return [(contexts[numbers[start]], order[start:stop]) for start, stop in pairwise(cuts)]

    def once(self, key: Hashable, ids: Array, compute: Callable[[Array], Array]) -> Array:
        """A row of values for each belief, of which none is computed twice under one key."""
        known, values = self._memos.get(key) or (np.zeros(0, dtype=bool), None)
        known = self.work.with_room(known, len(self))
        if len(new := ids[~known[ids]]):
            found = compute(new)
            values = self.work.with_room(found[:0] if values is None else values, len(self))
            values[new], known[new] = found, True
            self._memos[key] = known, values
        return values[ids]  # type: ignore[index]

    def after(self, situation: Situation, ids: Array, possible: Array | None) -> Array:
        """By move and belief, the belief that follows; −1 where that is not `possible`."""
        if self._is_torn:
            raise InternalError("this evaluation was interrupted; make a new one")
        if situation not in self._fans:
            places = defaultdict(list)
            for place, move in enumerate(situation.moves):
                places[move.target.alive].append(place)
            self._fans[situation] = [_Fan(situation, these) for these in places.values()]
        later = np.empty((len(situation.moves), len(ids)), dtype=np.int32)
        for fan in self._fans[situation]:
            keys, first = self._keys_after(situation.context, fan, ids), len(self)
            self._is_torn = True
            if possible is None:
                numbers, origins = self._numbering.of(keys)
            else:
                numbers, wanted = np.full(len(keys), -1), possible[fan.places].ravel().nonzero()[0]
                numbers[wanted], origins = self._numbering.of(keys[wanted])
                origins = wanted[origins]
            later[fan.places] = numbers.reshape(-1, len(ids))
            if len(origins):
                moves, parents = np.divmod(origins, len(ids))
                self._record(_Births(first, fan, moves, ids[parents]))
            self._is_torn = False
        self.work.spend(_LOOKUP_MOVES * later.size)
        return later

    def _keys_after(self, context: Context, fan: _Fan, ids: Array) -> Array:
        points = self._numbering.keys[ids]
        if self._shifts is None:
            keys = [
                (move.target.number, self._updated(weights, move))
                for move in fan.moves
                for _, weights in points.tolist()
            ]
            return np.fromiter(keys, object, len(keys))
        shifts, contexts = self._shifts[fan.alive], len(self.situations.contexts)
        if "shifts" not in fan.memo:
            added = [shifts[lattice.evidence(m)] * contexts + m.target.number for m in fan.moves]
            fan.memo["shifts"] = np.array(added, points.dtype)[:, None] - context.number
        if fan.alive != fan.source:  # fewer hypotheses tell fewer weight vectors apart

            def step(point: int, move: Move) -> int:
                return point + shifts[lattice.evidence(move)]

            alone = len(fan.alive) == 1
            among = [0] * len(ids) if alone else self._along(ids, self._points[fan.alive], step)
            points = np.array(among, points.dtype) * contexts + context.number
        moved: Array = (fan.memo["shifts"] + points).ravel()
        return moved

    def _record(self, births: _Births) -> None:
        work, new = self.work, len(births.moves)
        self.context = work.with_room(self.context, len(self))
        self.context[births.first : len(self)] = births.fan.contexts[births.moves]
        self._births.append(births)
        self._is_torn = False  # a refusal below leaves all in order, and the limit may be raised
        held = _bytes(self._numbering.keys[births.first][1]) if self.hold_weights else 0
        work.spend(beliefs=new, size=500 + new * (16 + held))

    def _along(self, ids: Array, known: dict[int, T], step: Callable[[T, Move], T]) -> list[T]:
        """For each belief, a value that is carried along the moves that led to it."""
        before = len(known)
        for belief in ids.tolist():
            line = []
            while belief not in known:
                first, fan, moves, parents = self._births[
                    bisect(self._births, belief, key=itemgetter(0)) - 1
                ]
                line.append((belief, fan.moves[moves[belief - first]]))
                belief = int(parents[belief - first])
            for child, move in reversed(line):
                known[child], belief = step(known[belief], move), child
        self.work.spend(10 * (len(known) - before), size=100 * (len(known) - before))
        return [known[belief] for belief in ids.tolist()]

    def _updated(self, weights: Vector, move: Move) -> Vector:
        kept, likelihoods = move.update
        products = [weights[place] * n for place, n in zip(kept, likelihoods, strict=True)]
        # If nothing is refuted, a common factor divides the lcm, and starting there is quicker.
        divisor = gcd(lcm(*likelihoods) if len(kept) == len(weights) else 0, *products)
        self.work.spend(5 + len(kept) * (2 + (products[0].bit_length() // 2000) ** 2))
        return tuple(products if divisor == 1 else [n // divisor for n in products])

    def exact_weights(self, context: Context, ids: Array) -> Array:
        """Rows of positive integers. For a few beliefs, only their ancestors' are worked out."""
        if self.hold_weights:
            return objects([weights for _, weights in self._numbering.keys[ids]])
        if EXACT in self._weights or 8 * len(ids) > len(self):
            return self._weights_in(context, ids, EXACT)
        known = len(self._exact)
        found = self._along(ids, self._exact, self._updated)
        self.work.spend(size=(len(self._exact) - known) * _bytes(found[-1]))
        return objects(found)

    def mean(
        self, context: Context, ids: Array, arithmetic: Arithmetic, values: Numbers
    ) -> Numbers:
        """Under each belief, the mean of each column of values, which has a row a hypothesis."""
        if arithmetic is EXACT:
            weights = self.exact_weights(context, ids)
            return weights @ values / weights.sum(axis=1)[:, None]
        return arithmetic.mean(
            self._weights_in(context, ids, arithmetic), len(self._births), values
        )

    def _weights_in(self, context: Context, ids: Array, arithmetic: Arithmetic) -> Array:
        if arithmetic not in self._weights:
            self._weights[arithmetic] = _Weights(self.situations, self.prior, arithmetic)
        return self._weights[arithmetic].of(context, ids, self._births)


class _Weights:
    """Each belief's weights up to scale, in the arithmetic's own form of fixed width."""

    def __init__(self, situations: Situations, prior: Vector, arithmetic: Arithmetic) -> None:
        self._work, self._arithmetic = situations.work, arithmetic
        self._arrays = {situations.start.alive: arithmetic.weights([prior])}
        """For each set of unrefuted hypotheses."""
        self._used = defaultdict(int, {situations.start.alive: 1})
        self._rows = np.zeros(64, dtype=np.int32)
        self._done = 0

    def of(self, context: Context, ids: Array, births: list[_Births]) -> Array:
        arithmetic, work = self._arithmetic, self._work
        self._rows = work.with_room(self._rows, work.beliefs)
        for first, fan, moves, parents in births[self._done :]:
            if (factors := fan.memo.get(arithmetic)) is None:
                factors = fan.memo[arithmetic] = arithmetic.weights(
                    [m.update.likelihoods for m in fan.moves]
                )
            earlier = self._arrays[fan.source].take(self._rows[parents], axis=0)
            if fan.alive != fan.source:
                earlier = earlier[..., list(fan.moves[0].update.kept)]
            bits = earlier[0, 0].bit_length() if arithmetic is EXACT else 0
            price, size = arithmetic.price + bits // 500, arithmetic.size + bits // 7
            work.spend(price * earlier.size, size=size * earlier.size)
            start, stop = self._used[fan.alive], self._used[fan.alive] + len(parents)
            array = self._arrays.get(fan.alive, earlier[:0])
            if stop > len(array):
                array = self._arrays[fan.alive] = work.with_room(array, stop)
            array[start:stop] = arithmetic.times(earlier, factors.take(moves, axis=0))
            self._rows[first : first + len(parents)] = np.arange(start, stop)
            self._used[fan.alive], self._done = stop, self._done + 1
        return self._arrays[context.alive].take(self._rows[ids], axis=0)


def _bytes(weights: Vector) -> int:
    return 120 + sum(40 + weight.bit_length() // 7 for weight in weights)
