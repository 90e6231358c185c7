"""The one way to call a user's cost, agent, coin or generator, and to say where it failed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

from uiai.errors import (
    AtHistory,
    FunctionFailed,
    InternalError,
    InvalidInput,
    LimitExceeded,
    NoBelief,
    Undecidable,
    quoted,
)
from uiai.inputs.plain import Value

_PASSED_ON = (AtHistory, LimitExceeded, Undecidable, InternalError, MemoryError)
"""These name their culprit already, or are no fault of the function in which they arise."""


def ask(
    role: str,
    function: Callable[..., object],
    arguments: tuple[object, ...],
    read: Callable[[Any], Value],
    name: str = "",
) -> Value:
    """`read(function(*arguments))`, where a failure of either is an error that names the function.

    `role` is a word such as "cost", and `name` the one under which it was declared, if any.
    """
    try:
        answer = function(*arguments)
    except _PASSED_ON:
        raise
    except Exception as error:
        who = _described(role, function, name)
        raise FunctionFailed(f"{who} raised {type(error).__name__}: {error}") from error
    try:
        return read(answer)
    except _PASSED_ON:
        raise
    except Exception as error:
        cause = error if isinstance(error, InvalidInput) else repr(error)
        who = _described(role, function, name)
        raise FunctionFailed(f"{who} gave a bad answer: {cause}") from error


def belief_for(role: str, function: object, belief: Value | None, name: str = "") -> Value:
    """The belief that a user's function must see. After impossible evidence it is None."""
    if belief is None:
        raise NoBelief(
            f"{_described(role, function, name)} sees the belief, but there is none, as every "
            "hypothesis gives the evidence chance 0"
        )
    return belief


def check_repeat(role: str, function: object, answer: object, again: object) -> None:
    """One answer serves all histories that give a function the same arguments."""
    if answer != again:
        raise FunctionFailed(
            f"{_described(role, function, '')} gave two different answers to one question; it must "
            "not draw at random, nor keep a memory of earlier calls"
        )


@contextmanager
def at_history(history: Callable[[], Sequence[object] | None]) -> Iterator[None]:
    """Have an error about a user's function name the history, which is asked for only then."""
    try:
        yield
    except AtHistory as error:
        error.history = history()
        raise


def function_name(function: object) -> str:
    if isinstance(function, partial):
        return function_name(function.func)
    if isinstance(function, MethodType):
        return f"{type(function.__self__).__name__}.{function.__name__}"
    return getattr(function, "__name__", type(function).__name__)


def _described(role: str, function: object, name: str) -> str:
    name = name or function_name(function)
    if name == "<lambda>" and isinstance(function, FunctionType):
        code = function.__code__
        return f"the {role} <lambda> ({Path(code.co_filename).name}, line {code.co_firstlineno})"
    return f"the {role} {quoted(name)}"
