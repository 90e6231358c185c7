"""Arrays that grow, and numbers for keys.

None of the evaluator uses `@` on arrays of Python objects, as Ctrl-C can crash it.
"""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uiai.evaluator.work import Work

Array: TypeAlias = NDArray[Any]

_MANY = 1000
_PLACES = 4_194_301  # a prime


def objects(values: Any) -> Array:
    """For exact integers of any length."""
    return np.array(values, dtype=object)


def boxed(values: list[Any]) -> Array:
    """One entry for each value, also where those are tuples."""
    return np.fromiter(values, object, len(values))


def filled(shape: int | tuple[int, ...], value: Any, dtype: Any = object) -> Array:
    array = np.empty(shape, dtype)
    array.fill(value)
    return array


def distinct(numbers: Array) -> list[int]:
    return list(dict.fromkeys(numbers.ravel().tolist()))


def grouped(labels: Array) -> list[Array]:
    """For each label, in increasing order, the places that have it."""
    if not len(labels) or not (labels != labels[0]).any():
        return [np.arange(len(labels))][: len(labels)]
    order = labels.argsort(kind="stable")
    ordered = labels[order]
    cuts = (ordered[1:] != ordered[:-1]).nonzero()[0] + 1
    return [order[a:b] for a, b in pairwise([0, *cuts.tolist(), len(order)])]


def numbered(numbers: dict[Any, int], keys: Iterable[Hashable], first: int = 0) -> Array:
    """Each key's number. A new key gets `first` plus the size of the dictionary, and joins it."""
    return np.array([numbers.setdefault(key, first + len(numbers)) for key in keys], np.intp)


def first_places(numbers: Array, start: int, stop: int) -> Array:
    """Where each number from `start` to `stop` first stands, if they first appear in order."""
    return np.maximum.accumulate(numbers).searchsorted(np.arange(start, stop))


class Memo:
    """Values by number, along the last axis. The other axes grow to fit, padded with `fill`."""

    def __init__(self, work: Work, dtype: Any, fill: Any = 0, item_bytes: int = 0) -> None:
        self._work, self._dtype, self._fill, self._item_bytes = work, dtype, fill, item_bytes
        self._known = np.zeros(64, dtype=bool)
        self.values: Array = np.zeros(0, dtype)

    def lacks(self, numbers: Array) -> Array:
        try:
            return ~self._known.take(numbers)
        except IndexError:
            self._known = np.concatenate([self._known, np.zeros(numbers.max() + 1, dtype=bool)])
            return ~self._known.take(numbers)

    def missing(self, numbers: Array) -> Array:
        missing: Array = numbers[self.lacks(numbers)]
        return missing

    def __getitem__(self, numbers: Array) -> Array:
        return self.values.take(numbers, axis=-1)

    def __setitem__(self, numbers: Array, values: Array) -> None:
        self.write(numbers, values)
        self.finish(numbers)

    def write(self, numbers: Array, values: Array, first_row: int = 0) -> None:
        """Some rows of the values. Until `finish`, the numbers still count as missing."""
        self.lacks(numbers[numbers.argmax(), None])
        rows = list(values.shape[:-1])
        if first_row:
            rows[0] += first_row
        self._fit(rows)
        box = [slice(a - b, a) for a, b in zip(rows, values.shape, strict=False)]
        self.values[(*box, numbers)] = values
        self._work.bytes += self._item_bytes * values.size

    def finish(self, numbers: Array) -> None:
        self._known[numbers] = True

    def _fit(self, rows: list[int]) -> None:
        old, shape = self.values, (*rows, len(self._known))
        if old.ndim == len(shape) and (shape := tuple(map(max, shape, old.shape))) == old.shape:
            return
        self._work.foresee(size=old.itemsize * prod(shape))  # the old values are there as well
        self._work.bytes += old.itemsize * prod(shape) - old.nbytes
        values = np.zeros(shape, self._dtype)  # pages that stay 0 take no memory
        if self._fill:
            values.fill(self._fill)
        if old.size:
            values[tuple(map(slice, old.shape))] = old
        self.values = values


class Numbering:
    """A dictionary. For long runs of 64-bit keys, an array in front of it takes all but clashes."""

    def __init__(self, first: Hashable, dtype: type) -> None:
        self.keys: Array = np.empty(64, dtype)
        self.keys[0], self.count = first, 1
        self._numbers = {first: 0}
        self._table: Array | None = None
        """By a key's remainder, 1 more than the number of the first such key, or 0."""

    def of(self, keys: Array) -> tuple[Array, Array]:
        """Each key's number, and for each new number a place where its key stands."""
        before = self.count
        if self._table is None and len(keys) >= _MANY and keys.dtype != object:
            self._table = np.zeros(_PLACES, dtype=np.int32)
            self._table[self.keys[:before] % _PLACES] = np.arange(1, before + 1)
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
        numbers = numbered(self._numbers, keys.tolist(), before - known)
        origins = first_places(numbers, before, before + len(self._numbers) - known)
        self._add(keys[origins])
        return numbers, origins

    def _add(self, keys: Array) -> None:
        before, self.count = self.count, self.count + len(keys)
        if self.count > len(self.keys):
            self.keys = np.concatenate([self.keys, np.zeros(self.count, self.keys.dtype)])
        self.keys[before : self.count] = keys
