"""One account of work and memory, which refuses an instance as soon as it shows to be too large."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import exp, inf, log, log1p

import numpy as np

from uiai import limits
from uiai.errors import LimitExceeded
from uiai.numbers.precision import START_BITS, working_precision
from uiai.numbers.rational import floats_allowed

_watcher: ContextVar[Callable[[str], None] | None] = ContextVar("watcher", default=None)

_YOUNG_OBJECTS = 100_000
_OVERHEAD = 1.6  # the peak in use against what is kept, from temporaries and copies
SMALLER = "lower slots or max_length, or get estimates from `uiai simulate`"
FEWER_DIGITS = f"ask for 10 digits, or {SMALLER}"
WITHOUT_EXACT = "ask for certified digits and not the exact form (drop --exact), or lower slots"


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
        self._task, self._advice, self._before = "", SMALLER, 0.0
        self._start = 0.0, 0
        self._by_slot: list[tuple[float, int]] = []
        """After each slot of the present task, the moves and the things that it has made."""

    @contextmanager
    def task(self, name: str, bits: int = START_BITS, advice: str = SMALLER) -> Iterator[None]:
        """All work is done in here, by one thread at a time. An inner task counts for both."""
        # Floats are refused even if a user's function calls us from within a simulation.
        with working_precision(bits), np.errstate(all="ignore"), floats_allowed(False):
            outer = self._task, self._advice, self._before, self._start, self._by_slot
            self._before = self._before if self._task else self.moves
            self._task, self._advice, self._by_slot = name, advice, []
            self._start, thresholds = (self.moves, self.bytes), gc.get_threshold()
            try:
                # We make many objects that last, which the collector would scan again and again.
                gc.set_threshold(thresholds[0] and max(thresholds[0], _YOUNG_OBJECTS))
                yield
            finally:
                gc.set_threshold(*thresholds)
                self._task, self._advice, self._before, self._start, self._by_slot = outer

    @property
    def spent(self) -> float:
        """On the present task."""
        return self.moves - self._before

    def charge(self, moves: float = 0, size: float = 0, beliefs: int = 0) -> None:
        self.moves += moves
        self.bytes += int(size)
        self.beliefs += beliefs
        self.foresee()

    def foresee(self, moves: float = 0, size: float = 0, beliefs: float = 0) -> None:
        """Refuse if so much more would pass a limit."""
        if self.beliefs + beliefs > limits.BELIEFS:
            self._refuse(f"{limits.BELIEFS:,} beliefs")
        if (self.bytes + size) * _OVERHEAD > limits.BELIEF_BYTES:
            self._refuse(f"{limits.BELIEF_BYTES / 2**30:g} GiB of memory")
        if self.spent + moves > self.limit:
            self._refuse(f"{self.limit:,} moves between beliefs")

    def end_slot(self, last: float, made: int, may_slow: bool) -> None:
        """Refuse now if the task is on course to pass a limit before the slot `last`.

        `made` counts its contexts or beliefs so far. Memory is taken to grow as they do.
        """
        moves, size = self.moves - self._start[0] + 1, self.bytes - self._start[1]
        self._by_slot.append((moves, made + 1))
        slot = len(self._by_slot) - 1
        if watcher := _watcher.get():
            beliefs = f", {self.beliefs:,} beliefs" if self.beliefs > 1 else ""
            watcher(f"{self._task}, slot {slot:,}{beliefs}")
        if last == inf or slot < 3:
            return
        if moves > self.limit / 30:
            self.foresee(_to_come([each for each, _ in self._by_slot], last, may_slow))
        if made and max(size / limits.BELIEF_BYTES, made / limits.BELIEFS) > 1 / 40:
            more = _to_come([each for _, each in self._by_slot], last, may_slow)
            self.foresee(size=more * size / made, beliefs=more)

    def _refuse(self, limit: str) -> None:
        shown = f"slot {len(self._by_slot)} shows that " if self._by_slot else ""
        raise LimitExceeded(f"slots: {shown}this would pass the limit of {limit}; {self._advice}")


def _to_come(totals: list[float], last: float, may_slow: bool) -> float:
    """How much a running total, given by slot, will still grow if it goes on as it has.

    The slots that it takes to grow by a factor e are constant for an exponential, and rise at a
    steady rate for a polynomial. That rate is taken from two recent stretches.
    """
    step = max(len(totals) // 4, 1)
    first, middle, now = totals[-1 - 2 * step], totals[-1 - step], totals[-1]
    if not first < middle < now:
        return 0
    earlier, lately = step / log(middle / first), step / log(now / middle)
    rate = max((lately - earlier) / step, 1e-3)
    exponent = log1p(rate * (last + 1 - len(totals)) / (lately + rate * step / 2)) / rate
    # A total that grows about evenly is no exponential, though a lull and its end may look so.
    if (degree := len(totals) / lately) < 1.5:
        exponent = degree * log((last + 1) / len(totals))
    return now * exp(min(exponent, 100)) / (4 if may_slow else 1) - now
