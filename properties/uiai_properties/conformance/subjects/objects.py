"""A Python object, or module, with a function for each operation that it supports."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from math import inf
from typing import Any

from flint import fmpq

from uiai.errors import ImpossibleEvidence, quoted
from uiai.model.history import Turn
from uiai.numbers.real import Real
from uiai.oracle.operations import written
from uiai.oracle.protocol import IMPOSSIBLE
from uiai.oracle.requests import OPERATIONS
from uiai_properties.conformance.cases import Reply, Request, with_numbers
from uiai_properties.conformance.subjects.base import Breakdown, Subject


class Implementation(Subject):
    """Calls `target.weigh(prior, likelihoods, gate)` and so on, with fields in protocol order.

    `number` makes each number of a request from its Fraction.
    """

    def __init__(self, target: object, number: Callable[[Fraction], Any] = float) -> None:
        self.target, self.number = target, number

    def ask(self, request: Request) -> Reply:
        if (function := getattr(self.target, request["op"], None)) is None:
            return {"unsupported": True}
        fields = [
            key for key in OPERATIONS[request["op"]][0].model_fields if key not in ("id", "op")
        ]
        given = [with_numbers(request[key], self.number) for key in fields]
        try:
            return {"result": as_data(function(*given))}
        except ImpossibleEvidence:
            return {"error": IMPOSSIBLE}
        except NotImplementedError:
            return {"unsupported": True}
        except Exception as error:
            assert error.__traceback__
            lines = traceback.format_exception(type(error), error, error.__traceback__.tb_next)
            raise Breakdown(f"raised {type(error).__name__}", "".join(lines)) from None


def as_data(value: Any) -> Any:
    """Arrays as lists, and numbers as the protocol has them: a Fraction claims to be exact."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Turn):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {_key(key): as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, Fraction | fmpq | Real):
        return written(value)
    if isinstance(value, str | int | None):
        return value
    if not isinstance(value, float | Decimal) and not hasattr(value, "__float__"):
        return quoted(value)
    return "inf" if value == inf else float(value)


def _key(key: object) -> str:
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)
