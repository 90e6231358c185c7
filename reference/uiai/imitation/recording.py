"""A user's function is asked once about each argument, so that a result cannot change with it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from uiai.errors import at, quoted
from uiai.inputs import ask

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
            with at(f"asked about {quoted(argument)}"):
                answer = ask("function", self.function, (argument,), self.check, self.name)
            self._kept[argument] = answer
        return self._kept[argument]
