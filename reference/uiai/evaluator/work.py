"""One account of work and memory, which refuses an instance as soon as it shows to be too large."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import log2, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uiai import limits
from uiai.errors import LimitExceeded

Array: TypeAlias = NDArray[Any]

_watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)

_OVERHEAD = 1.6  # the peak in use against what is kept, from temporaries and copies
SMALLER = "lower slots or max_length, or get estimates from `uiai simulate`"


@contextmanager
def watched(tell: Callable[[str], None], lead: str = "") -> Iterator[None]:
    """Evaluations in here tell how far they have come, after each slot."""
    before = _watcher.set(lambda text: tell(lead + text))
    try:
        yield
    finally:
        _watcher.reset(before)


class Work:
    """The unit is a move: one belief along one token, in 128-bit balls. Each task has the limit."""

    def __init__(self, max_moves: int | None) -> None:
        self.max_moves = self.limit = limits.MOVES if max_moves is None else max_moves
        self.moves = 0.0
        self.beliefs, self.bytes = 1, 0
        self._task, self._advice, self._before, self._start = "", SMALLER, 0.0, 0.0
        self._by_slot: list[float] = []

    @contextmanager
    def task(self, name: str, advice: str) -> Iterator[None]:
        """A task within another counts towards both."""
        outer = self._task, self._advice, self._before, self._by_slot
        self._task, self._advice, self._by_slot = name, advice, []
        self._before = self._before if outer[0] else self.moves
        self._start = self.moves
        try:
            yield
        finally:
            self._task, self._advice, self._before, self._by_slot = outer

    @property
    def spent(self) -> float:
        """On the present task."""
        return self.moves - self._before

    def spend(self, moves: float = 0, *, beliefs: int = 0, size: int = 0, ahead: float = 0) -> None:
        self.moves += moves
        self.beliefs += beliefs
        self.bytes += size
        if self.beliefs > limits.BELIEFS:
            self._refuse(f"{limits.BELIEFS:,} beliefs")
        if self.bytes * _OVERHEAD > limits.BELIEF_BYTES:
            self._refuse(f"{limits.BELIEF_BYTES / 2**30:g} GiB of memory")
        if self.moves - self._before + ahead > self.limit:
            self._refuse(f"{self.limit:,} moves between beliefs")

    def end_slot(self, last: float | None) -> None:
        """Refuse now if the work is on course to pass the limit before slot `last`."""
        totals = self._by_slot
        totals.append(self.moves - self._start + 1)
        slot = len(totals) - 1
        if watcher := _watcher.get():
            watcher(
                f"{self._task}, slot {slot:,}" + f", {self.beliefs:,} beliefs" * (self.beliefs > 1)
            )
        if last is not None and slot > 2 and self.spent > self.limit / 30:
            power = min(log2(totals[slot] / totals[slot // 2]) / log2(slot / (slot // 2)), 20)
            growth, before = totals[-1] / totals[-2], totals[-2] / totals[-3]
            doubles = growth > max(2, 0.9 * before)  # as when no two histories merge
            factor = growth ** min(last - slot, 50) if doubles else (last / slot) ** power
            # Growth may slow down, so only a quarter of its forecast counts.
            level = (totals[-1] - totals[-2]) * (last - slot)
            self.spend(ahead=max(level, totals[-1] * factor / (1 if doubles else 4) - totals[-1]))

    def _refuse(self, limit: str) -> None:
        shown = f"slot {len(self._by_slot)} shows that " if self._by_slot else ""
        raise LimitExceeded(f"slots: {shown}this would pass the limit of {limit}; {self._advice}")

    def with_room(self, array: Array, length: int, axis: int = 0) -> Array:
        """The array, made longer along an axis with zeros if it is shorter than this."""
        if length <= (before := array.shape[axis]):
            return array
        shape = list(array.shape)
        shape[axis] = max(int(length), 2 * before)
        self.spend(size=prod(shape) * array.itemsize - array.nbytes)
        longer = np.zeros(shape, array.dtype)  # pages that stay 0 take no memory
        longer[(slice(None),) * axis + (slice(before),)] = array
        return longer
