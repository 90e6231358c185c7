"""An operation of the protocol, declared once for the oracle, the vectors and the suite."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from uiai.errors import ImpossibleEvidence, inside
from uiai.inputs import as_function, as_name, as_symbol, as_table, expected, given_keys, read_at
from uiai.logspace import Bounds
from uiai.oracle.data import IMPOSSIBLE, Reply, Request, written


class Vector(NamedTuple):
    """A fixed request. Its name is never reused for another."""

    name: str
    fault: str
    """The id of a known fault that it exposes, if any."""
    request: Request


class Family(NamedTuple):
    """So many random requests."""

    count: int  # type: ignore[assignment]
    make: Callable[[Random], Request]


@dataclass(frozen=True, eq=False)
class Operation:
    """`fields` has a function that reads each field. `answer` takes what they give, in order.

    A result is nested lists and dicts, in which numbers are rationals or Reals. A subject may
    leave out keys of the outermost dict.
    """

    name: str
    fields: Mapping[str, Callable[[Any], Any]]
    answer: Callable[..., Any]
    read: Callable[..., tuple[Any, ...]] = lambda *fields: fields
    """Checks the fields against each other, and makes the arguments of `answer` from them."""
    optional: tuple[str, ...] = ()
    """The fields that may be left out, which are then None."""
    vectors: Callable[[], Iterable[Sequence[Any]]] = tuple
    """Fixed requests for the conformance suite, each as the fields of a `Vector`."""
    families: Mapping[str, Family] = field(default_factory=dict)
    """Random requests for the conformance suite."""
    axes: Mapping[str, str] = field(default_factory=dict)
    """A letter for each axis of a field. Axes with one letter have one length."""
    enclose: Callable[..., Bounds] | None = None
    """For an operation on tensors: bounds on `answer` in doubles, which are far quicker."""

    def __post_init__(self) -> None:
        with inside("name"):
            as_symbol(self.name)
        with inside("fields"):
            as_table(self.fields, as_name, lambda read: as_function(read, "value"))
        with inside("answer"):
            if not callable(self.answer):
                raise expected("a function of the fields", self.answer)

    def arguments(self, request: Mapping[str, Any]) -> tuple[Any, ...]:
        """Check a request, and make the arguments of `answer` from it."""
        required = [key for key in self.fields if key not in self.optional]
        given = given_keys(request, ["id", "op", *self.fields], required)
        values = [
            read_at(key, read, given[key]) if key in given else None
            for key, read in self.fields.items()
        ]
        return self.read(*values)

    def reply(self, request: Mapping[str, Any]) -> Reply:
        """The right reply, as the protocol writes it."""
        return reply_of(lambda: written(self.answer(*self.arguments(request))))


def reply_of(result: Callable[[], Any]) -> Reply:
    try:
        return {"result": result()}
    except ImpossibleEvidence:
        return {"error": IMPOSSIBLE}
