"""Checks on a generator that a user wrote. Above all, it must not change a state in place."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from difflib import get_close_matches
from fractions import Fraction
from functools import partial
from io import BytesIO
from itertools import islice
from pickle import Pickler
from random import Random
from types import FunctionType, MethodType, NoneType
from typing import Any, TypeAlias

from uiai.errors import InvalidInput, inside, quoted
from uiai.inputs.chances import Row
from uiai.inputs.generators import is_built_in, row
from uiai.inputs.plain import as_function, expected

Generator: TypeAlias = Any
Move: TypeAlias = Callable[[Any, str], Hashable]

_ATOMS = {int, bool, float, str, bytes, Fraction, NoneType}
_METHODS = {"emit": ["state"], "advance": ["state", "symbol"], "intervene": ["state", "symbol"]}


def as_generator(value: Any) -> Generator:
    """A generator. A user's own is tried out, which must leave all as it was."""
    generator: Generator = value
    if is_built_in(value):
        return generator
    _check_members(value)
    _check_hashable(generator.start)
    first, before = row(generator, generator.start), _contents(generator)
    met = _walk(generator, 10)
    for symbol in islice(first, 4):
        for name, move in zip(("advance", "intervene"), moves(generator), strict=True):
            if move(generator.start, symbol) is None and not _goes_on(generator, None, symbol):
                raise InvalidInput(f"the generator's `{name}` gave None; return the next state")
    if _walk(generator, 10) != met:
        raise _changed_in_place(generator)
    # What has changed may be a harmless cache, or counts that show only after a while.
    if _contents(generator) != before and _walk(generator, 200) != _walk(generator, 200):
        raise _changed_in_place(generator)
    return generator


def moves(generator: Generator) -> tuple[Move, Move]:
    """`advance` and `intervene`. Those of a user's generator are watched."""
    advance, intervene = generator.advance, getattr(generator, "intervene", generator.advance)
    if is_built_in(generator):
        return advance, intervene
    return partial(_watched, generator, advance), partial(_watched, generator, intervene)


def _goes_on(generator: Generator, state: Hashable, symbol: str) -> bool:
    try:
        generator.emit(state)
        generator.advance(state, symbol)
    except Exception:
        return False
    return True


def _walk(generator: Generator, length: int) -> list[tuple[Hashable, Row]]:
    """The states and rows along one path, which is the same at each call if they are."""
    met, state, rng = [], generator.start, Random(0)
    with suppress(Exception):  # it need not work past the horizon that it was written for
        for _ in range(length):
            chances = row(generator, state)
            met.append((state if _is_immutable(state) else None, chances))
            symbol = rng.choice(list(chances))
            state = rng.choice(moves(generator))(state, symbol)
    return met


def _check_members(value: Any) -> None:
    if isinstance(value, type) or not all(hasattr(value, k) for k in ("start", "emit", "advance")):
        kind = "a generator, such as memoryless(...) or an object with start, emit and advance"
        raise expected(kind, value)
    if isinstance(value.start, MethodType):
        raise InvalidInput("a generator's `start` is its first state, not a method")
    for name, parameters in _METHODS.items():
        if hasattr(value, name):
            with inside(name):
                as_function(getattr(value, name), *parameters)
        elif near := get_close_matches(name, [k for k in dir(value) if k[0] == name[0]], 1, 0.75):
            # Left unnoticed, this slip would have it learn from the agent's actions.
            raise InvalidInput(f"the generator has `{near[0]}` but no `{name}`; rename it")


class _Snapshot(Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Local classes and functions cannot be pickled, so they count by their identity."""
        if isinstance(value, type | FunctionType) and value is not int:
            return int, (id(value),)
        return NotImplemented


def _contents(state: object) -> bytes:
    """Bytes that change when anything inside the state does."""
    written = BytesIO()
    with suppress(Exception):  # it holds something opaque, such as a lock
        _Snapshot(written).dump(state)
    return written.getvalue()


def _is_immutable(state: object) -> bool:
    if isinstance(state, (tuple, frozenset)):
        return set(map(type, state)) <= _ATOMS or all(map(_is_immutable, state))
    return type(state) in _ATOMS


def _check_hashable(state: object) -> None:
    try:
        hash(state)
    except TypeError:
        raise InvalidInput(
            f"a generator's state must be hashable, so that equal ones can merge, and "
            f"{quoted(state)} is not; use tuples in place of lists, sets and dicts"
        ) from None


def _watched(generator: object, move: Move, state: Hashable, symbol: str) -> Hashable:
    """The next state, if the move leaves the old one as it was."""
    before = None if _is_immutable(state) else (hash(state), _contents(state))
    moved = move(state, symbol)
    if before and (hash(state), _contents(state)) != before:
        raise _changed_in_place(generator)
    _check_hashable(moved)
    return moved


def _changed_in_place(generator: object) -> InvalidInput:
    return InvalidInput(
        f"{type(generator).__name__} changes a state, or itself, in place; many histories go on "
        "from one state, so keep all that it remembers in the state, and return a new one"
    )
