"""Consecutive numbers for keys, many at a time."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import count

import numpy as np

from uiai.evaluator.work import Array, Work

_MANY = 1000
_PLACES = 4_194_301  # a prime
_ENTRY_BYTES = 150  # a key and its number, as Python objects in a dictionary


class Numbering:
    """A dictionary. For long runs of 64-bit keys, an array in front of it takes all but clashes."""

    def __init__(self, first: Hashable, dtype: type, work: Work) -> None:
        self.keys: Array = np.empty(64, dtype)
        self.keys[0], self.count, self._work = first, 1, work
        self._numbers: defaultdict[Hashable, int] = defaultdict(None, {first: 0})
        self._table: Array | None = None
        """By a key's remainder, 1 more than the number of the first such key, or 0."""

    def of(self, keys: Array) -> tuple[Array, Array]:
        """Each key's number, and for each new number a place where its key stands."""
        before = self.count
        if self._table is None and len(keys) >= _MANY and keys.dtype != object:
            self._table = np.zeros(_PLACES, dtype=np.int32)
            self._table[self.keys[:before] % _PLACES] = np.arange(1, before + 1)
            self._work.spend(size=self._table.nbytes)
        if self._table is None:
            return self._by_dictionary(keys)
        table, places = self._table, keys % _PLACES
        free = (table.take(places) == 0).nonzero()[0]
        table[places[free]] = free  # of the keys that want one place, one gets it
        origins = free[table.take(places[free]) == free]
        self._add(keys[origins])
        table[places[origins]] = np.arange(before + 1, self.count + 1)
        numbers = table.take(places) - 1
        clashes = (self.keys.take(numbers) != keys).nonzero()[0]
        numbers[clashes], more = self._by_dictionary(keys[clashes])
        return numbers, np.concatenate([origins, clashes[more]])

    def _by_dictionary(self, keys: Array) -> tuple[Array, Array]:
        before, known = self.count, len(self._numbers)
        self._numbers.default_factory = count(before).__next__
        numbers = np.fromiter(map(self._numbers.__getitem__, keys.tolist()), np.intp, len(keys))
        if not (new := len(self._numbers) - known):
            return numbers, numbers[:0]
        # New numbers first appear in their order.
        origins = np.maximum.accumulate(numbers).searchsorted(np.arange(before, before + new))
        self._add(keys[origins])
        self._work.spend(size=new * _ENTRY_BYTES)
        return numbers, origins

    def _add(self, keys: Array) -> None:
        before, self.count = self.count, self.count + len(keys)
        self.keys = self._work.with_room(self.keys, self.count)
        self.keys[before : self.count] = keys
