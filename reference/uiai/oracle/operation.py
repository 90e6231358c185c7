"""An operation of the protocol, declared once for the oracle, the vectors and the suite."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai.errors import ImpossibleEvidence, InvalidInput, Registry, inside, quoted
from uiai.inputs import as_function, as_name, as_symbol, as_table, expected, given_keys, read_at
from uiai.logspace import Bounds
from uiai.oracle.data import IMPOSSIBLE, Array, Reply, Request, size, written
from uiai.oracle.evidence import Evidence

Move: TypeAlias = Callable[[Request], Iterator[Request]]
"""Simpler requests to try in place of a failing one. They need not all be valid."""

Probe: TypeAlias = Callable[[Array, Array, Array, int], tuple[Request, Callable[[Any], float]]]
"""From one row's gate, attention and marks, and k: a request in which only the marked positions
carry evidence, about 1/k nats each, and a way to read from its result how many were counted."""


class Vector(NamedTuple):
    """A fixed request. Its name is never reused for another."""

    name: str
    fault: str
    """The id of a known fault that it exposes, if any."""
    request: Request
    needs: str = ""
    """The name of a plain vector that a subject must get right, to show that it reads this form."""


class Family(NamedTuple):
    """So many random requests."""

    count: int  # type: ignore[assignment]
    make: Callable[[Random], Request]
    needs: str = ""


class Margin(NamedTuple):
    """What sound floating-point code may lose in one part of a result, beyond `rtol` and `atol`."""

    drift: float | Array = 0.0
    """In the logarithm of each number."""
    absolute: float | Array = 0.0
    terms: float = 0.0
    """The size of the terms, if the number is found by subtracting."""
    signed: bool = False
    """Whether a rounding below 0 is allowed."""
    total: float | Array | None = None
    """If each row is a posterior, how far its sum may lie from 1."""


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
    """Each as the fields of a `Vector`. Those of our own operations are in `vectors.json`."""
    families: Mapping[str, Family] = field(default_factory=dict)
    axes: Mapping[str, str] = field(default_factory=dict)
    """A letter for each axis of a field. A failing request is cut down along each letter."""
    moves: Sequence[Move] = ()
    """Further ways to shrink."""
    margin: Callable[["Question", str, float], Margin] = lambda *_: Margin(terms=1, signed=True)
    """From the question, a key of the result or "", and the size of one rounding."""
    fair: Callable[["Question", int], bool] = lambda *_: True
    """Whether sound code whose significands have so many bits can answer the question."""
    parts: int = 1
    """The checks that one request counts as: 1, or one for each key of the result."""
    evidence: Callable[..., Evidence] | None = None
    """From the arguments, if the operation weighs hypotheses. Then it has a `probe` too."""
    probe: Probe | None = None
    enclose: Callable[..., Bounds] | None = None
    """For an operation on tensors: bounds on `answer` in doubles, which are far quicker."""
    in_logs: bool = False
    """Whether the result holds log chances."""
    is_core: bool = False
    """Whether every subject must know its name, if only to decline it."""

    def __post_init__(self) -> None:
        with inside("name"):
            as_symbol(self.name)
        with inside("fields"):
            as_table(self.fields, as_name, lambda read: as_function(read, "value"))
        with inside("answer"):
            if not callable(self.answer):
                raise expected("a function of the fields", self.answer)


OPERATIONS: Registry[Operation] = Registry("operation")


class Question:
    """A request, with its exact answer.

    `blur` is how far its chances were scaled, to make laws of rows of floats.
    """

    def __init__(self, request: Mapping[str, Any], blur: float = 0.0) -> None:
        if not isinstance(request, Mapping):
            raise InvalidInput(f'a request is a dict with the key "op", not {quoted(request)}')
        self.request, self.blur, self.op = dict(request), blur, str(request.get("op"))
        self.operation = read_at("op", OPERATIONS.__getitem__, self.op)

    @cached_property
    def size(self) -> int:
        return size(self.request)

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        readers = self.operation.fields
        required = [key for key in readers if key not in self.operation.optional]
        given = given_keys(self.request, ["id", "op", *readers], required)
        values = [read_at(k, read, given[k]) if k in given else None for k, read in readers.items()]
        return self.operation.read(*values)

    @cached_property
    def exact(self) -> Reply:
        """The right reply, with its numbers exact or enclosed."""
        if enclose := self.operation.enclose:
            return reply_of(lambda: enclose(*self.arguments))
        return reply_of(lambda: self.operation.answer(*self.arguments))

    @property
    def expected(self) -> Reply:
        """The right reply as the protocol writes it."""
        return reply_of(lambda: written(self.operation.answer(*self.arguments)))

    @cached_property
    def evidence(self) -> Evidence:
        assert self.operation.evidence, "only for an operation that weighs"
        return self.operation.evidence(*self.arguments)

    def is_fair(self, bits: int = 53) -> bool:
        with np.errstate(all="ignore"):
            return self.operation.fair(self, bits)


def reply_of(result: Callable[[], Any]) -> Reply:
    try:
        return {"result": result()}
    except ImpossibleEvidence:
        return {"error": IMPOSSIBLE}
