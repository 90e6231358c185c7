"""A request with its exact answer, and the plan by which its operation is tested."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai.inputs.arrays import Array
from uiai.oracle import Operation
from uiai.oracle.data import Reply, Request, size
from uiai.oracle.operation import reply_of
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.evidence import EvidenceBatch

Simplifier: TypeAlias = Callable[[Request], Iterator[Request]]
"""Gives simpler requests to try in place of a failing one. They need not all be valid."""

Probe: TypeAlias = Callable[[Array, Array, Array, int], tuple[Request, Callable[[Any], float]]]
"""Takes one row's gate, attention and marks, and a number k. Gives a request in which each marked
position carries about 1/k nats of evidence and the others none, and a function that reads from
the result how many were counted."""


class Margin(NamedTuple):
    """What sound floating-point code may lose in one part of a result, beyond `rtol` and `atol`."""

    drift: float | Array = 0.0
    """In the logarithm of each number."""
    absolute: float | Array = 0.0
    terms: float = 0.0
    """The size of the terms, if the number is found by subtracting."""
    signed: bool = False
    """Whether a rounding below 0 is allowed."""
    total: Array | None = None
    """If each row is a posterior, what normalising it may add to the error of its sum."""


class Draws(NamedTuple):
    """A family of generated requests, with a function that draws each of them."""

    makers: Sequence[Callable[[Random], Request]]
    needs: str = ""
    """The name of a plain vector that a subject must get right, to show that it reads this form."""


@dataclass(frozen=True, eq=False)
class Plan:
    """How one operation is tested. The defaults suit an operation that a user declares."""

    operation: Operation
    families: Callable[[Intake, Random], Mapping[str, Draws]]
    simplifiers: Sequence[Simplifier] = ()
    """Ways to shrink a request, beyond cutting it along the operation's axes."""
    margin: Callable[["Question", str, float], Margin] = lambda *_: Margin(terms=1, signed=True)
    """Takes the question, a key of the result or "", and the size of one rounding."""
    fair: Callable[["Question", int], bool] = lambda *_: True
    """Whether sound code whose significands have so many bits can answer the question."""
    parts: int = 1
    """The checks that one request counts as: 1, or one for each key of the result."""
    evidence: Callable[..., EvidenceBatch] | None = None
    """Takes the arguments, if the operation weighs hypotheses. Then it has a `probe` too."""
    probe: Probe | None = None
    in_logs: bool = False
    """Whether the result holds log chances."""
    is_core: bool = False
    """Whether every subject must know the operation's name, if only to decline it."""


class Question:
    """`blur` is how far the request's chances were scaled, to make measures of rows of floats."""

    def __init__(self, plan: Plan, request: Mapping[str, Any], blur: float = 0.0) -> None:
        self.plan, self.operation, self.op = plan, plan.operation, plan.operation.name
        self.request, self.blur = {"op": self.op, **request}, blur

    def changed(self, **fields: Any) -> "Question":
        return Question(self.plan, self.request | fields)

    @cached_property
    def size(self) -> int:
        return size(self.request)

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        return self.operation.arguments(self.request)

    @property
    def tensors(self) -> dict[str, Array]:
        """The arguments by their field, for an operation on tensors. Any other has none."""
        if not self.operation.enclose:
            return {}
        return dict(zip(self.operation.fields, self.arguments, strict=True))

    @cached_property
    def exact(self) -> Reply:
        """The right reply, with its numbers exact or enclosed."""
        answer = self.operation.enclose or self.operation.answer
        return reply_of(lambda: answer(*self.arguments))

    @cached_property
    def evidence(self) -> EvidenceBatch:
        assert self.plan.evidence, "only for an operation that weighs"
        return self.plan.evidence(*self.arguments)

    def is_fair(self, bits: int = 53) -> bool:
        with np.errstate(all="ignore"):
            return self.plan.fair(self, bits)
