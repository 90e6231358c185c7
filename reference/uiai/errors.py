"""Every error that this project raises on purpose."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from difflib import get_close_matches
from typing import TypeVar

Declaration = TypeVar("Declaration")


class UiaiError(Exception):
    """The root: catch this to catch them all."""


class InvalidInput(UiaiError, ValueError):
    """The input breaks a rule of the model or of a format."""


class LimitExceeded(UiaiError):
    """The input is valid, but past one of the limits in `uiai.limits`."""


class ImpossibleEvidence(UiaiError):
    """Every hypothesis gives the evidence chance 0, so there is no posterior."""


class Undefined(UiaiError, ArithmeticError):
    """An expression such as ∞ − ∞ has no value."""


class Undecidable(UiaiError):
    """Two numbers agree to thousands of bits, and no exact method is known for their form."""


class InternalError(UiaiError):
    """One of our own checks on our own work failed, so no verdict was reached."""


class AtHistory(UiaiError):
    """An error about a user's function. The engine that called it fills in the history."""

    history: Sequence[object] | None = None

    def __str__(self) -> str:
        if self.history is None:
            return super().__str__()
        turns = ", ".join(map(repr, self.history))
        shown = turns if len(turns) <= 400 else f"…{turns[-400:]}"
        return f"{super().__str__()}; the history is [{shown}]"


class FunctionFailed(AtHistory, InvalidInput):
    """A user's cost, agent, coin or generator raised an error, or gave the wrong kind of value."""


class NoBelief(AtHistory, ImpossibleEvidence):
    """A user's cost or coin must see the belief, and the evidence has left none."""


def quoted(value: object) -> str:
    """A user's value as it goes into a message: short, with control characters escaped."""
    try:
        text = repr(value)
    except ValueError:  # Python does not print an integer of over 4,300 digits
        text = "a number of thousands of digits"
    return text if len(text) <= 60 else f"{text[:50]}…{text[-5:]}"


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a name that is not valid: with one that is near, or else a short list."""
    names = list(valid)
    by_folded = {other.casefold(): other for other in names}
    hint = ""
    typed = name if isinstance(name, str) else quoted(name)
    if near := get_close_matches(typed[:100].casefold(), by_folded, n=1):
        hint = f"; the nearest is {quoted(by_folded[near[0]])}"
    elif 0 < len(names) <= 12:
        hint = f"; choose from {', '.join(map(quoted, names))}"
    return f"unknown {kind} {quoted(name)}{hint}"


@contextmanager
def at(
    place: object, kinds: tuple[type[UiaiError], ...] = (InvalidInput, LimitExceeded)
) -> Iterator[None]:
    """Put the place in front of the message of an error of these kinds."""
    try:
        yield
    except kinds as error:
        placed = copy(error)
        placed.args = (f"{place}: {error.args[0]}",)
        vars(placed).pop("placed", None)  # so that no key from further out joins those within
        raise placed from error.__cause__


class inside:
    """Like `at`, for keys and indexes. Those of nested blocks join: `hypotheses[1].emit.'0'`."""

    def __init__(self, *path: object) -> None:
        self.path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error and self.path and isinstance(error, InvalidInput | LimitExceeded):
            within, cause = getattr(error, "placed", ((), error.args[0]))
            path = (*self.path, *within)
            place = "".join(map(_part, path)).removeprefix(".")
            error.args, vars(error)["placed"] = (f"{place}: {cause}",), (path, cause)


def _part(key: object) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    name = " ".join(key) if isinstance(key, tuple) else str(key)
    return f".{name if name.isidentifier() else quoted(name)}"


class Registry(dict[str, Declaration]):
    """The declarations of one kind, by their attribute `key`. An unknown name is InvalidInput."""

    def __init__(self, kind: str, *declarations: Declaration, key: str = "name") -> None:
        self.kind, self._key = kind, key
        for declaration in declarations:
            self.add(declaration)

    def add(self, declaration: Declaration) -> Declaration:
        name = getattr(declaration, self._key, None)
        if not isinstance(name, str):
            raise InvalidInput(f"{quoted(declaration)} does not declare any {self.kind}")
        if name in self:
            raise InvalidInput(f"the {self.kind} {quoted(name)} is already declared")
        self[name] = declaration
        return declaration

    def __missing__(self, name: object) -> Declaration:
        raise InvalidInput(unknown(self.kind, name, self))
