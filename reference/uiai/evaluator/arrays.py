"""Arrays that grow, and numbers for keys.

None of the evaluator uses `@` on arrays of Python objects, as Ctrl-C can crash it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count, pairwise
from math import prod
from operator import gt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uiai.evaluator.work import Work

Array: TypeAlias = NDArray[Any]

_MANY = 20_000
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


def are_equal(numbers: Array) -> bool:
    """`argmin` and `argmax` start several times as quickly as `min`, `any` and `all`."""
    return bool(numbers.argmin() == numbers.argmax())


def grouped(labels: Array) -> list[Array]:
    """For each label, in increasing order, the places that have it."""
    if not len(labels):
        return []
    if are_equal(labels):
        return [np.arange(len(labels))]
    order = labels.argsort(kind="stable")
    ordered = labels[order]
    cuts = (ordered[1:] != ordered[:-1]).nonzero()[0] + 1
    return [order[a:b] for a, b in pairwise([0, *cuts.tolist(), len(order)])]


def numbered(numbers: defaultdict[Any, int], keys: Iterable[Hashable], start: int) -> Array:
    """Each key's number. New keys join the dictionary, with the numbers from `start` on."""
    numbers.default_factory = count(start).__next__
    found = np.fromiter(map(numbers.__getitem__, keys), np.intp)
    numbers.default_factory = None
    return found


def first_places(numbers: Array, start: int, stop: int) -> Array:
    """Where each number from `start` to `stop` first stands, if they first appear in order."""
    return np.maximum.accumulate(numbers).searchsorted(np.arange(start, stop))


class Memo:
    """Values by number, along the last axis. The other axes grow to fit, padded with `fill`."""

    def __init__(self, work: Work, dtype: Any, fill: Any = 0) -> None:
        self._work, self._fill = work, fill
        self._is_missing = np.ones(64, dtype=bool)
        self.values: Array = np.zeros(0, dtype)
        self._used = 0
        """Beyond this number the values are not yet padded, so that they take no memory."""

    def __len__(self) -> int:
        return self._used

    def lacks(self, numbers: Array) -> Array:
        try:
            return self._is_missing.take(numbers)
        except IndexError:
            more = np.ones(numbers.max() + 1, dtype=bool)
            self._is_missing = np.concatenate([self._is_missing, more])
            return self._is_missing.take(numbers)

    def missing(self, numbers: Array) -> Array:
        missing: Array = numbers[self.lacks(numbers)]
        return missing

    def __getitem__(self, numbers: Array) -> Array:
        return self.values.take(numbers, axis=-1)

    def __setitem__(self, numbers: Array, values: Array) -> None:
        self.write(numbers, values)
        self.finish(numbers)

    def append(self, values: Array, room: int = 0) -> Array:
        """Give these values the next numbers, and say which those are. It makes `room` for more."""
        start, stop = self._used, self._used + values.shape[-1]
        self._fit([*values.shape[:-1], max(stop, room)])
        self.values[..., start:stop], self._used = values, stop
        return np.arange(start, stop)

    def write(self, numbers: Array, values: Array, first_row: int = 0) -> None:
        """Some rows of the values. Until `finish`, the numbers still count as missing."""
        shape = [*values.shape[:-1], numbers.item(numbers.argmax()) + 1]
        shape[0] += first_row
        self._fit(shape)
        if shape[-1] > self._used:
            self.values[..., self._used : shape[-1]] = self._fill
            self._used = shape[-1]
        if values.ndim == 2 and len(values) < 10:  # NumPy is far quicker along one axis
            for place, row in enumerate(values, first_row):
                self.values[place][numbers] = row
        else:
            rows: list[Any] = [
                slice(a - b, a) for a, b in zip(shape[:-1], values.shape, strict=False)
            ]
            self.values[(*rows, numbers)] = values

    def finish(self, numbers: Array) -> None:
        self.lacks(numbers)
        self._is_missing[numbers] = False

    def _fit(self, shape: list[int]) -> None:
        if len(shape) == self.values.ndim and not any(map(gt, shape, self.values.shape)):
            return
        old = self.values if self._used else np.zeros([0] * len(shape), self.values.dtype)
        shape = list(map(max, shape, old.shape))
        if shape[-1] > old.shape[-1]:
            shape[-1] = max(shape[-1], 2 * old.shape[-1], 64)
        self._work.foresee(size=old.itemsize * prod(shape))  # the old values are there as well
        self._work.bytes += old.itemsize * prod(shape) - old.nbytes
        values = np.empty(shape, old.dtype)
        if values.shape[:-1] != old.shape[:-1]:
            values[..., : self._used] = self._fill
        values[(*map(slice, old.shape[:-1]), slice(self._used))] = old[..., : self._used]
        self.values = values


class Numbering:
    """A dictionary. Once it has many 64-bit keys, an array in front of it takes all but clashes.

    The key 0 has the number 0.
    """

    def __init__(self, dtype: type) -> None:
        self.keys: Array = np.empty(64, dtype)
        self.keys[0], self.count = 0, 1
        self._numbers = defaultdict(None, {0: 0})
        self._table: Array | None = None
        """By a key's remainder, 1 more than the number of the first such key, or 0."""

    @property
    def size(self) -> int:
        """In bytes, with 130 for a key and its number as Python objects in the dictionary."""
        table = 0 if self._table is None else self._table.nbytes
        return table + self.keys.nbytes + 130 * len(self._numbers)

    def of(self, keys: Array) -> tuple[Array, Array]:
        """Each key's number, and for each new number a place where its key stands."""
        before = self.count
        if self._table is None and before >= _MANY and keys.dtype != object:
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
        numbers = numbered(self._numbers, keys.tolist(), before)
        origins = first_places(numbers, before, before + len(self._numbers) - known)
        self._add(keys[origins])
        return numbers, origins

    def _add(self, keys: Array) -> None:
        before, self.count = self.count, self.count + len(keys)
        if self.count > len(self.keys):
            self.keys = np.concatenate([self.keys, np.zeros(self.count, self.keys.dtype)])
        self.keys[before : self.count] = keys
