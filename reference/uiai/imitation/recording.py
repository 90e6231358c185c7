"""A user's function is asked once about each argument, so that a result cannot change with it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from uiai.errors import InvalidInput, LimitExceeded, quoted

Checked = TypeVar("Checked")


class Recorded(Generic[Checked]):
    """`check` turns what the function gives into a value of our own, which is kept."""

    def __init__(
        self, name: str, function: Callable[[Any], Any], check: Callable[[Any], Checked]
    ) -> None:
        self.name, self.function, self.check = name, function, check
        self._kept: dict[object, Checked] = {}

    def __call__(self, argument: object) -> Checked:
        if argument not in self._kept:
            try:
                self._kept[argument] = self.check(self.function(argument))
            except (InvalidInput, LimitExceeded) as error:
                raise type(error)(f"{self._place(argument)}: {error}") from error.__cause__
            except Exception as error:
                raise InvalidInput(f"{self._place(argument)}: it raised {error!r}") from error
        return self._kept[argument]

    def _place(self, argument: object) -> str:
        return f"{self.name}: the answer to {quoted(argument)}"
