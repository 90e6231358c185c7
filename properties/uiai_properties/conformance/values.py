"""A user's values, from any array library, as the oracle's data. No such library is imported."""

from collections.abc import Mapping
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

import numpy as np
from flint import fmpq

from uiai.errors import InvalidInput, quoted
from uiai.inputs.arrays import Array, as_numpy, rounding_of_total
from uiai.model.history import Turn
from uiai.numbers.rational import ratio_text
from uiai.numbers.real import Real
from uiai.oracle.data import written
from uiai_properties.conformance.floats import rounded
from uiai_properties.conformance.plans import question_for
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.tolerance.presets import FLOAT32, Tolerance, precision

_LAWS = ("p", "q", "emit", "demanded", "start", "then")


def as_data(value: Any, arrays: bool = False) -> Any:
    """With numbers as the protocol has them: a Fraction claims to be exact.

    A tensor becomes lists, or with `arrays` a NumPy array, whose floats are doubles.
    """
    if type(value) in (float, int, str):  # of which there may be millions
        return "inf" if value == inf else value
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        array = as_numpy(value)
        if arrays and array.dtype.kind in "fiub":
            return array
        value = array.tolist()
    if isinstance(value, Turn):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {_key(key): as_data(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_data(item, arrays) for item in value]
    if isinstance(value, Fraction | fmpq | Real):
        return written(value)
    if isinstance(value, str | int | None):
        return value
    if not isinstance(value, float | Decimal) and not hasattr(value, "__float__"):
        return quoted(value)
    return "inf" if value == inf else float(value)


def _key(key: object) -> str:
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def in_dtype(question: Question, dtype: str) -> Question:
    """The question with its tensors as arrays, and their floats rounded to this type."""
    changes = {}
    for key, array in question.tensors.items():
        sent = rounded(array, dtype) if array.dtype.kind == "f" else array
        if not _is_same(question.request.get(key), sent):
            changes[key] = sent
    return question.changed(**changes) if changes else question  # which may know its answer


def _is_same(given: object, array: Array) -> bool:
    if not isinstance(given, np.ndarray) or given.dtype != array.dtype:
        return False
    return bool(((given == array) | (given != given)).all())  # NaN is unequal to itself


def as_question(op: str, fields: Mapping[str, Any], tolerance: Tolerance) -> Question:
    """Each float is exact, but a row that sums to 1 within its own rounding is a measure."""
    if question_for({"op": op}).operation.enclose:
        return question_for({"op": op, **as_data(fields, arrays=True)})
    scalings, as_ratio = [0.0], cache(lambda number: ratio_text(_exact(number)))

    def law(floats: Any) -> Any:
        data = as_data(floats)
        chances = list(data.values()) if isinstance(data, dict) else data
        if not isinstance(chances, list) or not all(type(c) in (int, float) for c in chances):
            return data
        bits = precision(floats).bits
        total = sum(map(_exact, chances), Fraction(0))
        # A list of floats does not say what it was computed in.
        bits = bits if hasattr(floats, "dtype") else min(bits, max(tolerance.bits, FLOAT32.bits))
        if total == 1 or abs(total - 1) > rounding_of_total(len(chances), bits):
            return data
        scalings.append(float(abs(total - 1)))
        scaled = [ratio_text(_exact(chance) / total) for chance in chances]
        return dict(zip(data, scaled, strict=True)) if isinstance(data, dict) else scaled

    def read(value: Any, key: object) -> Any:
        if key in _LAWS:
            value = law(value)
        if isinstance(value, Mapping):
            return {_key(k): read(item, k) for k, item in value.items()}
        if key == "hypotheses" and _all_have_weights(value):
            weights = law([table["weight"] for table in value])
            value = [{**table, "weight": w} for table, w in zip(value, weights, strict=True)]
        if not isinstance(value, list | tuple):
            value = as_data(value)
        if isinstance(value, list | tuple):
            return [read(item, "bit" if key == "gate" else None) for item in value]
        if isinstance(value, dict):
            return read(value, None)
        if key == "bit" and value in (0, 1, "0", "1"):
            return int(value)
        return as_ratio(value) if isinstance(value, float) else value

    request = {"op": op, **read(fields, None)}
    return question_for(request, blur=2 * max(scalings))


def _all_have_weights(tables: Any) -> bool:
    is_list = isinstance(tables, list | tuple)
    return is_list and all(isinstance(table, Mapping) and "weight" in table for table in tables)


def _exact(number: float) -> Fraction:
    try:
        return Fraction(number)
    except (ValueError, OverflowError):
        raise InvalidInput(f"{number} is not a chance") from None
