"""Beliefs. One is a context and a posterior; it gets a number when it is first reached.

A belief keeps only its key and the move that led to it. Its weights follow from its parent's, in
whichever arithmetic they are wanted.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import count
from math import gcd, lcm
from typing import Any, NamedTuple, TypeVar

import numpy as np

from uiai import limits
from uiai.errors import InternalError
from uiai.evaluator import lattice
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.laws import objects
from uiai.evaluator.situations import Move, Situation, Situations
from uiai.evaluator.tokens import Context, Vector, primitive
from uiai.evaluator.work import Array

T = TypeVar("T")

_BELIEF_BYTES = 170  # its key and its number, as Python objects in a dictionary
_LOOKUP_MOVES = 1


class _Fan:
    """The moves of a situation that leave the same hypotheses, as arrays."""

    def __init__(self, situation: Situation, places: list[int]) -> None:
        moves = [situation.moves[place] for place in places]
        self.places, self.moves = places, objects(moves)
        self.source, self.alive = situation.context.alive, moves[0].target.alive
        self.contexts = np.array([move.target.number for move in moves])
        self.memo: dict[Any, Any] = {}


class _Births(NamedTuple):
    """Beliefs that were numbered together: each one's move in the fan, and its parent's row."""

    fan: _Fan
    moves: Array
    parents: Array
    first_row: int


class Beliefs:
    def __init__(self, situations: Situations, on_lattice: bool) -> None:
        self.situations, self.work = situations, situations.work
        depth = 3 * int(min(situations.instance.slots, limits.SLOTS)) + 3
        moves = (move for situation in situations for move in situation.moves)
        self._shifts = lattice.shifts(moves, depth) if on_lattice else None
        self.prior = primitive(situations.instance.hypotheses.weights)[1]
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self._keys = np.empty(16, dtype=object)
        self._keys[0] = (0, self.prior) if self._shifts is None else 0
        self._numbers[self._keys[0]]
        self._moves = np.empty(16, dtype=object)
        self._facts = np.zeros((4, 16), dtype=np.int32)
        self.context, self._parent, self.depth, self._row = self._facts
        self._rows = defaultdict(int, {situations.start.alive: 1})
        """How many beliefs each set of hypotheses has. Their weights are rows of one array."""
        self._births: list[_Births] = []
        self._fans: dict[Situation, list[_Fan]] = {}
        self._exact = {0: self.prior}
        self._points: dict[Vector, dict[int, int]] = defaultdict(lambda: {0: 0})
        self._weights: dict[Arithmetic, tuple[dict[Vector, Array], int]] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def by_context(self, ids: Array) -> Iterator[tuple[Context, Any]]:
        """Each context among these beliefs, with an index to those that have it."""
        contexts, numbers = self.situations.contexts, self.context[ids]
        if len(ids) == 1 or not (numbers != numbers[0]).any():
            yield contexts[numbers[0]], slice(None)
            return
        order = numbers.argsort(kind="stable")
        for places in np.split(order, np.diff(numbers[order]).nonzero()[0] + 1):
            yield contexts[numbers[places[0]]], places

    def after(self, situation: Situation, ids: Array, possible: Array | None) -> Array:
        """By move and belief, the belief that follows; −1 where that is not `possible`."""
        if len(self) != self.work.beliefs:
            raise InternalError("this evaluation was interrupted; make a new one")
        if situation not in self._fans:
            places = defaultdict(list)
            for place, move in enumerate(situation.moves):
                places[move.target.alive].append(place)
            self._fans[situation] = [_Fan(situation, these) for these in places.values()]
        later = np.empty((len(situation.moves), len(ids)), dtype=np.intp)
        self.work.spend(_LOOKUP_MOVES * later.size)
        for fan in self._fans[situation]:
            keys, known = self._keys_after(situation.context, fan, ids), len(self)
            wanted = keys if possible is None else keys[possible[fan.places].ravel()]
            numbers = np.fromiter(map(self._numbers.__getitem__, wanted), np.intp, len(wanted))
            if possible is not None:
                found, numbers = numbers, np.full(len(keys), -1)
                numbers[possible[fan.places].ravel()] = found
            later[fan.places] = numbers.reshape(-1, len(ids))
            if len(self) > known:
                new = (numbers >= known).nonzero()[0]
                origins = np.empty(len(self) - known, dtype=np.intp)
                origins[numbers[new] - known] = new
                self._record(fan, keys[origins], origins // len(ids), ids[origins % len(ids)])
        return later

    def _keys_after(self, context: Context, fan: _Fan, ids: Array) -> Array:
        if self._shifts is None:
            keys = [
                (move.target.number, self._updated(self._keys[belief][1], move))
                for move in fan.moves
                for belief in ids.tolist()
            ]
            return np.fromiter(keys, object, len(keys))
        shifts, contexts = self._shifts[fan.alive], len(self.situations.contexts)
        if "shifts" not in fan.memo:
            added = [shifts[lattice.evidence(m)] * contexts + m.target.number for m in fan.moves]
            fan.memo["shifts"] = objects(added)[:, None] - context.number
        points = self._keys[ids]
        if fan.alive != fan.source:  # fewer hypotheses tell fewer weight vectors apart

            def step(point: int, move: Move) -> int:
                return point + shifts[lattice.evidence(move)]

            alone = len(fan.alive) == 1
            among = [0] * len(ids) if alone else self._along(ids, self._points[fan.alive], step)
            points = objects(among) * contexts + context.number
        moved: Array = (fan.memo["shifts"] + points).ravel()
        return moved

    def _record(self, fan: _Fan, keys: Array, moves: Array, parents: Array) -> None:
        stop, work, first_row = len(self), self.work, self._rows[fan.alive]
        new = slice(stop - len(keys), stop)
        if stop > len(self._keys):
            self._keys, self._moves = (work.with_room(a, stop) for a in (self._keys, self._moves))
            self._facts = work.with_room(self._facts, stop, axis=1)
            self.context, self._parent, self.depth, self._row = self._facts
        self._keys[new], self._moves[new], self._parent[new] = keys, fan.moves[moves], parents
        self.context[new], self.depth[new] = fan.contexts[moves], self.depth[parents] + 1
        self._rows[fan.alive] += len(keys)
        self._row[new] = np.arange(first_row, first_row + len(keys))
        self._births.append(_Births(fan, moves.astype(np.int32), self._row[parents], first_row))
        held = 0 if self._shifts is not None else _bytes(keys[-1][1])
        work.spend(beliefs=len(keys), size=500 + len(keys) * (_BELIEF_BYTES + held))

    def _along(self, ids: Array, known: dict[int, T], step: Callable[[T, Move], T]) -> list[T]:
        """For each belief, a value that is carried along the moves that led to it."""
        for belief in ids.tolist():
            line = []
            while belief not in known:
                line.append(belief)
                belief = int(self._parent[belief])
            for child in reversed(line):
                known[child], belief = step(known[belief], self._moves[child]), child
            self.work.spend(10 * len(line), size=100 * len(line))
        return [known[belief] for belief in ids.tolist()]

    def _updated(self, weights: Vector, move: Move) -> Vector:
        kept, likelihoods = move.update
        products = [weights[place] * n for place, n in zip(kept, likelihoods, strict=True)]
        # If nothing is refuted, a common factor divides the lcm, and starting there is quicker.
        divisor = gcd(lcm(*likelihoods) if len(kept) == len(weights) else 0, *products)
        self.work.spend(5 + len(kept) * (2 + (products[0].bit_length() // 2000) ** 2))
        return tuple(products if divisor == 1 else [n // divisor for n in products])

    def exact_weights(self, ids: Array) -> Array:
        """Rows of positive integers with no common factor, for beliefs of one context."""
        if self._shifts is None:
            return objects([weights for _, weights in self._keys[ids]])
        known = len(self._exact)
        found = self._along(ids, self._exact, self._updated)
        self.work.spend(size=(len(self._exact) - known) * _bytes(found[-1]))
        return objects(found)

    def mean(
        self, context: Context, ids: Array, arithmetic: Arithmetic, values: Numbers
    ) -> Numbers:
        """Under each belief, the mean of each column of values, which has a row a hypothesis."""
        if arithmetic is EXACT:
            weights = self.exact_weights(ids)
            return weights @ values / weights.sum(axis=1)[:, None]
        return arithmetic.mean(self._weights_in(context, ids, arithmetic), self.depth[ids], values)

    def _weights_in(self, context: Context, ids: Array, arithmetic: Arithmetic) -> Array:
        """The same up to scale, in a form of the arithmetic's own that has a fixed width."""
        if arithmetic not in self._weights:
            prior = arithmetic.weights([self.prior])
            self._weights[arithmetic] = {self.situations.start.alive: prior}, 0
        arrays, done = self._weights[arithmetic]
        for fan, moves, parents, first in self._births[done:]:
            if arithmetic not in fan.memo:
                fan.memo[arithmetic] = arithmetic.weights([m.update.likelihoods for m in fan.moves])
            earlier, stop = arrays[fan.source][parents], first + len(parents)
            if fan.alive != fan.source:
                earlier = earlier[..., list(fan.moves[0].update.kept)]
            array = arrays.get(fan.alive, earlier[:0])
            if stop > len(array):
                array = arrays[fan.alive] = self.work.with_room(array, self._rows[fan.alive])
            array[first:stop] = arithmetic.times(earlier, fan.memo[arithmetic][moves])
            self.work.spend(arithmetic.price * earlier.size, size=arithmetic.size * earlier.size)
        self._weights[arithmetic] = arrays, len(self._births)
        return arrays[context.alive][self._row[ids]]


def _bytes(weights: Vector) -> int:
    return 120 + sum(40 + weight.bit_length() // 7 for weight in weights)
