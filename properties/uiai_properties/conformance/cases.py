"""A request together with its exact answer."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from uiai.errors import ImpossibleEvidence
from uiai.model.history import gate_sequence
from uiai.numbers.rational import rational, to_flint
from uiai.oracle.operations import Oracle, written
from uiai.oracle.protocol import IMPOSSIBLE
from uiai.oracle.requests import Arguments, arguments

Request: TypeAlias = dict[str, Any]
"""JSON data, without an id."""
Reply: TypeAlias = dict[str, Any]

RATIO = re.compile("[0-9]+/[0-9]+")


class Case:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.op: str = request.get("op", "")

    @cached_property
    def size(self) -> int:
        return len(json.dumps(self.request))

    @cached_property
    def arguments(self) -> Arguments:
        return arguments(self.request)

    def reply_of(self, oracle: Oracle) -> Reply:
        given = self.arguments
        try:
            return {"result": getattr(oracle, self.op)(*given)}
        except ImpossibleEvidence:
            return {"error": IMPOSSIBLE}

    @cached_property
    def exact(self) -> Reply:
        """The right reply, with its numbers still exact."""
        return self.reply_of(Oracle())

    @property
    def expected(self) -> Reply:
        """The right reply as the protocol writes it."""
        reply: Reply = written(self.exact)
        return reply

    @cached_property
    def evidence(self) -> list[list[Any]]:
        """For each hypothesis, its weight and then its chances of the world's symbols."""
        if self.op == "weigh":
            prior, rows, gate = self.arguments
        elif self.op in ("posterior", "action"):
            mixture, history = self.arguments[:2]
            prior, gate = map(to_flint, mixture.weights), gate_sequence(history)
            rows = [Oracle().likelihoods(p.generator, history) for p in mixture]
        else:
            return []
        return [
            [weight, *(chance for chance, own in zip(row, gate, strict=True) if not own)]
            for weight, row in zip(prior, rows, strict=True)
        ]


@dataclass(frozen=True)
class Check:
    """Requests under one stable id: a fixed vector, or a family that is made from the seed."""

    id: str
    op: str
    count: int
    case: Callable[[int], Case]


def with_numbers(data: Any, number: Callable[[Fraction], Any]) -> Any:
    """A copy of a request's data, with each "p/q" converted."""
    if isinstance(data, dict):
        return {key: with_numbers(value, number) for key, value in data.items()}
    if isinstance(data, list):
        return [with_numbers(value, number) for value in data]
    return number(rational(data)) if isinstance(data, str) and RATIO.fullmatch(data) else data
