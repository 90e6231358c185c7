"""A Python object, or module, with a function for each operation that it supports."""

import traceback
from collections.abc import Callable
from difflib import get_close_matches
from fractions import Fraction
from inspect import isfunction
from typing import Any

import numpy as np

from uiai.errors import InvalidInput, at, quoted
from uiai.oracle import OPERATIONS, Question
from uiai.oracle.data import Array, Reply, Request, with_numbers
from uiai.oracle.operation import reply_of
from uiai_properties.conformance.subjects.base import UNSUPPORTED, Breakdown, Subject
from uiai_properties.conformance.tolerance import FLOAT32, as_tolerance
from uiai_properties.conformance.values import as_data, coarsest, precision


class Implementation(Subject):
    """Calls `target.weigh(prior, likelihoods, gate)` and so on, with fields in protocol order.

    `number` makes each number of a request from its Fraction. An optional field is passed by
    name, and only if the request has it.
    """

    def __init__(self, target: object, number: Callable[[Fraction], Any] = float) -> None:
        _check(target, number=number)
        self.target, self.number = target, number

    def lacks(self, op: str) -> str:
        if not getattr(self.target, op, None):
            return _absent(self.target, op)
        return "tensors go to `Batched` subjects" if OPERATIONS[op].enclose else ""

    def ask(self, request: Request) -> Reply:
        if self.lacks(op := request["op"]):
            return {UNSUPPORTED: True}
        operation, function = OPERATIONS[op], getattr(self.target, op)
        named = {k: with_numbers(request[k], self.number) for k in operation.fields if k in request}
        given = [named.pop(k) for k in operation.fields if k not in operation.optional]
        return as_data(_reply(function, *given, **named))  # type: ignore[no-any-return]


class Batched(Subject):
    """Calls `target.log_weigh`, `logit_kl` and `score` on arrays, whose floats are of `dtype`.

    `convert` makes each NumPy array into another library's, as `torch.as_tensor` does. NumPy has
    no bfloat16, so without `convert` such numbers come as float32.
    """

    dtype: str

    def __init__(
        self, target: object, dtype: Any = "float32", convert: Callable[[Array], Any] = np.asarray
    ) -> None:
        _check(target, convert=convert)
        with at("dtype"):
            preset = as_tolerance(dtype)
        self.target, self.dtype, self.convert = target, preset.dtype, convert
        self.tolerance = max(preset, FLOAT32, key=lambda tolerance: tolerance.bits)

    def lacks(self, op: str) -> str:
        if not OPERATIONS[op].enclose:
            return UNSUPPORTED
        return "" if getattr(self.target, op, None) else _absent(self.target, op)

    def ask(self, request: Request) -> Reply:
        if self.lacks(op := request["op"]):
            return {UNSUPPORTED: True}
        tensors = list(map(self._tensor, Question(request).arguments))
        with np.errstate(all="ignore"):  # −inf is sent on purpose, and only the result is judged
            reply = _reply(getattr(self.target, op), *tensors)
        return {**as_data(reply, True), "precision": coarsest(precision(reply), self.tolerance)}

    def _tensor(self, array: Array) -> Any:
        if array.dtype.kind != "f":
            return self.convert(array.copy())
        stored = self.dtype.replace("bfloat16", "float32")
        tensor = self.convert(array.astype(stored))
        if stored != self.dtype and not isinstance(tensor, np.ndarray):
            return tensor.bfloat16() if hasattr(tensor, "bfloat16") else tensor.astype(self.dtype)
        if (made := precision(tensor)).bits < as_tolerance(self.dtype).bits:
            raise InvalidInput(f"convert: it rounds {self.dtype} to {made.dtype}; give that dtype")
        return tensor


def _absent(target: object, op: str) -> str:
    near = get_close_matches(op, set(dir(target)) - {op, f"_{op}"}, n=1, cutoff=0.85)
    return UNSUPPORTED + "".join(f"; the nearest name that it has is {name!r}" for name in near)


def _check(target: object, **functions: object) -> None:
    if isinstance(target, type) and any(isfunction(vars(target).get(op)) for op in OPERATIONS):
        raise InvalidInput(f"the subject is a class; give an instance, as {target.__name__}()")
    if isfunction(target):
        raise InvalidInput(
            "the subject is a function; give an object that has it under its operation's name, "
            "such as types.SimpleNamespace(weigh=function)"
        )
    for name, function in functions.items():
        if not callable(function):
            raise InvalidInput(f"{name}: expected a function, not {quoted(function)}")


def _reply(function: Callable[..., Any], *given: Any, **named: Any) -> Reply:
    try:
        return reply_of(lambda: function(*given, **named))
    except NotImplementedError:
        return {UNSUPPORTED: True}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[3:]
        lines = traceback.format_list(frames) + traceback.format_exception_only(error)
        raise Breakdown(f"raised {type(error).__name__}", "".join(lines)) from None
