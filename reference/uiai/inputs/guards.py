"""The watch on a generator that a user wrote. Above all, it must not change a state in place."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from fractions import Fraction
from io import BytesIO
from itertools import islice
from pickle import Pickler
from random import Random
from types import FunctionType, MethodType, NoneType
from typing import Any, TypeAlias

from uiai.errors import FunctionFailed, InvalidInput, at, inside, quoted
from uiai.inputs.calls import ask
from uiai.inputs.chances import Row
from uiai.inputs.plain import Symbol, as_function, expected
from uiai.numbers.rational import floats_allowed

Transition: TypeAlias = Callable[[Any, Symbol], Hashable]
"""A generator's `advance` or `intervene`."""

_ATOMS = {int, bool, float, str, bytes, Fraction, NoneType}
_METHODS = {"emit": ["state"], "advance": ["state", "symbol"], "intervene": ["state", "symbol"]}


def watched_row(emit: Callable[[Any], object], state: Hashable) -> Row:
    """The row that a user's `emit` gives."""
    try:
        return ask("generator", emit, (state,), _as_emitted)
    except FunctionFailed:
        with at(f"in the state {quoted(state)}"):
            raise


def _as_emitted(chances: Any) -> Row:
    if isinstance(chances, Row):
        return chances
    row = Row(chances)
    if row.named != tuple(chances):  # its `advance` would look for 1, and be given "1"
        raise InvalidInput(f"its symbols must be strings, not {quoted(list(chances))}")
    return row


def watched_move(generator: object, move: Transition, state: Hashable, symbol: Symbol) -> Hashable:
    """The state that a user's `advance` or `intervene` gives, if it leaves the old one alone."""
    return watched_moves(generator, move, state, [symbol])[0]


def watched_moves(
    generator: object, move: Transition, state: Hashable, symbols: Iterable[Symbol]
) -> list[Hashable]:
    """The same for each of several symbols."""
    before, moved = None if _is_immutable(state) else (hash(state), _contents(state)), []
    for symbol in symbols:
        moved.append(ask("generator", move, (state, symbol), _as_state))
        if before and (hash(state), _contents(state)) != before:
            raise _changed_in_place(generator)
    return moved


def _as_state(state: object) -> Hashable:
    try:
        hash(state)
    except TypeError:
        raise InvalidInput(
            f"a generator's state must be hashable, so that equal ones can merge, and "
            f"{quoted(state)} is not; use tuples in place of lists, sets and dicts"
        ) from None
    return state


@floats_allowed()
def try_out(generator: Any) -> None:
    """Take a user's generator along a few symbols, which must leave all as it was.

    Its rows may hold floats, as it may be meant for `simulate`. Exact code refuses them later.
    """
    _check_members(generator)
    start = _as_state(generator.start)
    first, before = watched_row(generator.emit, start), _contents(generator)
    met = _walk(generator, 10)
    for symbol in islice(first, 4):
        for name, move in _transitions(generator).items():
            moved = watched_move(generator, move, start, symbol)
            if moved is None and not _goes_on(generator, None, symbol):
                raise InvalidInput(f"the generator's `{name}` gave None; return the next state")
    if _walk(generator, 10) != met:
        raise _changed_in_place(generator)
    # What has changed may be a harmless cache, or counts that show only after a while.
    if _contents(generator) != before and _walk(generator, 200) != _walk(generator, 200):
        raise _changed_in_place(generator)


def _transitions(generator: Any) -> dict[str, Transition]:
    return {name: getattr(generator, name, generator.advance) for name in ("advance", "intervene")}


def _goes_on(generator: Any, state: Hashable, symbol: Symbol) -> bool:
    try:
        generator.emit(state)
        generator.advance(state, symbol)
    except Exception:
        return False
    return True


def _walk(generator: Any, length: int) -> list[tuple[Hashable, Row]]:
    """The states and rows along one random path, which is the same at each call if they are."""
    met, state, rng = [], generator.start, Random(0)
    transitions = list(_transitions(generator).values())
    with suppress(Exception):  # it need not work past the horizon that it was written for
        for _ in range(length):
            chances = watched_row(generator.emit, state)
            met.append((state if _is_immutable(state) else None, chances))
            symbol = rng.choice(list(chances))
            state = watched_move(generator, rng.choice(transitions), state, symbol)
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
            # With `intervene` misspelt, it would learn from the agent's actions unnoticed.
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
    if not isinstance(state, (tuple, frozenset)):
        return type(state) in _ATOMS
    for part in state:  # noqa: SIM110 (this runs at every move, and `all` takes twice as long)
        if type(part) not in _ATOMS and not _is_immutable(part):
            return False
    return True


def _changed_in_place(generator: object) -> InvalidInput:
    return FunctionFailed(
        f"{type(generator).__name__} changes a state, or itself, in place; many histories go on "
        "from one state, so keep all that it remembers in the state, and return a new one"
    )
