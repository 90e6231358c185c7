"""Arrays, in which beliefs run along the last axis, and numbers for keys.

None of the evaluator uses `@` on arrays of Python objects, as Ctrl-C can crash it.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise, zip_longest
from math import prod
from operator import gt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uiai.errors import InternalError
from uiai.evaluator.work import Work

Array: TypeAlias = NDArray[Any]

_PLACES = 4_194_301  # a prime


def objects(values: Any) -> Array:
    """For exact integers of any length."""
    return np.array(values, dtype=object)


def padded(lists: Iterable[Iterable[Any]], fill: Any, dtype: Any = object) -> Array:
    """The lists side by side, with `fill` at the end of the shorter ones."""
    return np.array(list(zip_longest(*lists, fillvalue=fill)), dtype)


def grown(array: Array, shape: tuple[int, ...], fill: Any, work: Work) -> Array:
    """The array with at least this shape. Its last axis grows by a half, so that it seldom must."""
    if not any(map(gt, shape, array.shape)):
        return array
    *rows, length = map(max, shape, array.shape)
    if length > array.shape[-1]:
        length += length // 2 + 64
    work.charge(size=array.itemsize * prod(rows) * length)
    larger = np.full((*rows, length), fill, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    work.bytes -= array.nbytes
    return larger


def grouped(labels: Array) -> list[Array]:
    """For each label, in increasing order, the places that have it."""
    order = labels.argsort(kind="stable")
    cuts = np.diff(labels.take(order)).nonzero()[0] + 1
    return [order[a:b] for a, b in pairwise([0, *cuts.tolist(), len(order)]) if a < b]


class Numbering:
    """Numbers for integer keys, in bulk. The key 0 has the number 0."""

    def __init__(self, span: int, work: Work) -> None:
        """No two keys are further apart than `span`."""
        self.keys: Array = np.zeros(1, np.int64 if span < 2**62 else object)
        self.count, self._work, self._is_torn = 1, work, False
        self._table = np.zeros(min(span + 1, _PLACES), dtype=np.int32)
        """By a key's remainder, 1 more than the number of the first such key, or 0."""
        self._table[0] = 1
        work.bytes += self._table.nbytes
        # Until glibc has seen one large block freed, it returns each stage's arrays to the system.
        np.empty(_PLACES, np.int32)
        self._others: defaultdict[int, int] = defaultdict()

    def of(self, keys: Array) -> tuple[Array, Array]:
        """Each key's number, and for each new number a place where its key stands."""
        if self._is_torn:
            raise InternalError("this evaluation was interrupted; make a new one")
        self.keys = grown(self.keys, (self.count + len(keys),), 0, self._work)
        self._is_torn = True  # until the end, which Ctrl-C may prevent
        table, places = self._table, (keys % len(self._table)).astype(np.intp, copy=False)
        free = (table.take(places) == 0).nonzero()[0]
        wanted = places.take(free)
        table[wanted] = free  # of the keys that want one place, one gets it
        origins = free[table.take(wanted) == free]
        table[places.take(origins)] = np.arange(self.count + 1, self.count + 1 + len(origins))
        self._add(keys.take(origins))
        numbers = table.take(places) - 1
        if len(clashes := (self.keys.take(numbers) != keys).nonzero()[0]):
            self._others.default_factory, before = count(self.count).__next__, len(self._others)
            found = np.fromiter(map(self._others.__getitem__, keys[clashes].tolist()), np.intp)
            self._others.default_factory = None
            new = self.count + np.arange(len(self._others) - before)
            more = clashes.take(np.maximum.accumulate(found).searchsorted(new))
            self._add(keys.take(more))
            self._work.bytes += 130 * len(more)
            numbers[clashes], origins = found, np.concatenate([origins, more])
        self._is_torn = False
        return numbers, origins

    def _add(self, keys: Array) -> None:
        before, self.count = self.count, self.count + len(keys)
        self.keys[before : self.count] = keys
