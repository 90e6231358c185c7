"""Tell when a user's generator changes a state in place, which would corrupt merged histories."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from io import BytesIO
from pickle import Pickler
from types import FunctionType
from typing import Any

from uiai.errors import InvalidInput, quoted


class _Snapshot(Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Local classes and functions cannot be pickled, so they count by their identity."""
        if isinstance(value, type | FunctionType) and value is not int:
            return int, (id(value),)
        return NotImplemented


def contents(state: object) -> bytes:
    """Bytes that change when anything inside the state does."""
    written = BytesIO()
    with suppress(Exception):  # it holds something opaque, such as a lock
        _Snapshot(written).dump(state)
    return written.getvalue()


def fingerprint(state: object) -> object:
    """The same, but quick for the usual immutable states. A state must be hashable."""
    try:
        number = hash(state)
    except TypeError:
        raise InvalidInput(
            f"a generator's state must be hashable, so that equal ones can merge, and "
            f"{quoted(state)} is not; use tuples in place of lists, sets and dicts"
        ) from None
    return number if isinstance(state, (tuple, int, str)) else (number, contents(state))


def watched(
    generator: object, move: Callable[[Any, str], Hashable], state: Hashable, symbol: str
) -> Hashable:
    """The next state, if the move leaves the old one as it was."""
    before = fingerprint(state)
    moved = move(state, symbol)
    if fingerprint(state) != before:
        raise changed_in_place(generator)
    fingerprint(moved)
    return moved


def changed_in_place(generator: object) -> InvalidInput:
    return InvalidInput(
        f"{type(generator).__name__} changes a state, or itself, in place; many histories go on "
        "from one state, so keep all that it remembers in the state, and return a new one"
    )
