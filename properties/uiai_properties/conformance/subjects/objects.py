"""A Python object, or module, with a function for each operation that it supports."""

import traceback
from collections.abc import Callable
from difflib import get_close_matches
from fractions import Fraction
from inspect import isfunction
from pathlib import Path
from typing import Any

import numpy as np

from uiai.errors import InvalidInput, at, quoted
from uiai.inputs.arrays import Array
from uiai.oracle import OPERATIONS
from uiai.oracle.data import Reply, with_numbers
from uiai.oracle.operation import reply_of
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.subjects import streams
from uiai_properties.conformance.subjects.base import UNSUPPORTED, Breakdown, Read, Subject
from uiai_properties.conformance.tolerance.presets import FLOAT32, as_tolerance, coarsest, precision
from uiai_properties.conformance.values import as_data

_OURS = str(Path(__file__).parent)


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

    def ask(self, question: Question) -> Reply:
        if self.lacks(op := question.op):
            return {UNSUPPORTED: True}
        request, operation, function = (
            question.request,
            question.operation,
            getattr(self.target, op),
        )
        named = {k: with_numbers(request[k], self.number) for k in operation.fields if k in request}
        given = [named.pop(k) for k in operation.fields if k not in operation.optional]
        return as_data(_reply(function, *given, **named))  # type: ignore[no-any-return]


class Batched(Subject):
    """Calls `target.log_weigh`, `logit_kl` and `score` on arrays, whose floats are of `dtype`.

    `convert` makes each NumPy array into another library's, as `torch.as_tensor` does. NumPy has
    no bfloat16, so without `convert` such numbers come as float32.

    A target with the methods `start`, `update` and `read` is a `log_weigh` that is fed in pieces.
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
        if getattr(self.target, op, None) or self._streams(op):
            return ""
        return _absent(self.target, op)

    def _streams(self, op: str) -> bool:
        return op == streams.OPERATION and not streams.lacking(self.target)

    def ask(self, question: Question) -> Reply:
        if self.lacks(op := question.op):
            return {UNSUPPORTED: True}
        reads: list[Read] = []
        precisions = [self.tolerance]

        def copied(result: Any) -> Any:
            """At once, as the next piece may change it."""
            precisions.append(precision(result))
            return as_data(result, arrays=True)

        def result() -> Any:
            if self._streams(op):
                for read in streams.fed(self.target, question.arguments, self._tensor):
                    reads.append(read._replace(result=copied(read.result)))
            if function := getattr(self.target, op, None):
                return copied(function(*map(self._tensor, question.arguments)))
            return reads[-1].result

        self._tensor(np.zeros(1))  # a `convert` that rounds is the caller's error, so try it here
        with np.errstate(all="ignore"):  # −inf is sent on purpose, and only the result is judged
            reply = _reply(result)
        return {**reply, "precision": coarsest(*precisions), "reads": reads}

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
    if op == streams.OPERATION and len(lacking := streams.lacking(target)) == 1:
        return f"{UNSUPPORTED}; to be fed in pieces, it also needs `{lacking[0]}`"
    near = get_close_matches(op, set(dir(target)) - {op, f"_{op}"}, n=1, cutoff=0.85)
    return UNSUPPORTED + "".join(f"; the nearest name that it has is {name!r}" for name in near)


def _check(target: object, **functions: object) -> None:
    names = (*OPERATIONS, *streams.METHODS)
    if isinstance(target, type) and any(isfunction(vars(target).get(name)) for name in names):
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
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames[2:] if not frame.filename.startswith(_OURS)]
        lines = traceback.format_list(theirs) + traceback.format_exception_only(error)
        raise Breakdown(f"raised {type(error).__name__}", "".join(lines)) from None
