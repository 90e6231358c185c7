"""The one way to set flint's precision, which is a single setting for the whole process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

DOUBLES = 53
"""The first rung of the precision ladder: an enclosure in floats, with a proved error."""
START_BITS = 128
"""The first rung in Arb's balls."""

_lock = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Do arithmetic on balls at this precision. Calls may nest, and other threads wait."""
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def _renew_lock() -> None:
    """A forked process lacks the thread that may have held the lock."""
    global _lock
    _lock = RLock()


if os.name == "posix":
    os.register_at_fork(after_in_child=_renew_lock)
