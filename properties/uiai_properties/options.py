"""The options of the strategies, checked where they are given."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from uiai.errors import at
from uiai.inputs import as_alphabet, as_flag, as_whole

_Made = TypeVar("_Made")
_Options = ParamSpec("_Options")
_positive = partial(as_whole, least=1)
_READERS: dict[str, Callable[[Any], Any]] = {
    "alphabet": as_alphabet,
    "max_symbols": partial(as_whole, least=2),
    **dict.fromkeys(["ends", "measure", "learners"], as_flag),
    **dict.fromkeys(["size", "max_size", "max_states", "max_hypotheses"], _positive),
    **dict.fromkeys(["min_length", "max_length", "max_slots"], _positive),
}


def checked(strategy: Callable[_Options, _Made]) -> Callable[_Options, _Made]:
    """Read the options at the call, and not at the first draw. Their names say what they are."""
    bind = signature(strategy).bind

    @wraps(strategy)
    def call(*arguments: _Options.args, **options: _Options.kwargs) -> _Made:
        bound = bind(*arguments, **options)
        for name in filter(_READERS.__contains__, bound.arguments):
            with at(name):
                bound.arguments[name] = _READERS[name](bound.arguments[name])
        return strategy(*bound.args, **bound.kwargs)

    return call
