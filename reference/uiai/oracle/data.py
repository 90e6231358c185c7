"""Requests and replies as plain data. In memory, a tensor may stand as a NumPy array."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import isfinite
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from uiai.inputs import Unquoted
from uiai.numbers.rational import ratio_text, rational
from uiai.numbers.real import Real

Request: TypeAlias = dict[str, Any]
"""Without an id."""
Reply: TypeAlias = dict[str, Any]

DIGITS = 30
IMPOSSIBLE = "impossible-evidence"
_PLAIN = (str, int, float)
_RATIO = re.compile("[0-9]+/[0-9]+")


def mapped(change: Callable[[Any], Any], data: Any) -> Any:
    """A copy of nested lists and dicts, with all else changed."""
    if isinstance(data, list):
        return [change(x) if type(x) in _PLAIN else mapped(change, x) for x in data]
    if isinstance(data, (dict, Mapping)):  # the first is far quicker to tell
        return {key: mapped(change, value) for key, value in data.items()}
    return change(data)


def levels(data: Any) -> Iterator[list[Any]]:
    """The data, then the items of its lists and dicts, then theirs, and so on."""
    level = [data]
    while level:
        yield level
        holders = (item for item in level if isinstance(item, dict | list))
        level = [x for item in holders for x in (item.values() if isinstance(item, dict) else item)]


def leaves(data: Any) -> list[Any]:
    """All in it that is no list or dict."""
    return [x for level in levels(data) for x in level if not isinstance(x, dict | list)]


def size(data: Any) -> int:
    """How many numbers and names it holds."""
    if isinstance(data, list) and data and type(data[0]) in _PLAIN:
        return len(data)
    if isinstance(data, dict | list):
        return sum(map(size, data.values() if isinstance(data, dict) else data))
    return data.size if isinstance(data, np.ndarray) else 1


def written(value: Any) -> Any:
    """As strict JSON data, with its numbers as the protocol writes them."""
    if type(value) in (str, int):
        return value
    if isinstance(value, np.generic):
        return written(value.item())
    if isinstance(value, list | tuple):
        return [x if type(x) is str else written(x) for x in value]
    if isinstance(value, dict):
        return {key: written(item) for key, item in value.items()}
    if isinstance(value, fmpq):
        return str(value)
    if isinstance(value, np.ndarray):
        listed = (value.astype(int) if value.dtype == bool else value).tolist()
        return listed if np.isfinite(value).all() else written(listed)
    if isinstance(value, Unquoted | float):
        return float(value) if isfinite(float(value)) else str(value)
    if isinstance(value, Real):
        return value.decimal(DIGITS)
    if isinstance(value, Fraction):
        return ratio_text(rational(value))
    if isinstance(value, Mapping):
        return written(dict(value))
    return str(value).replace("E", "e") if isinstance(value, Decimal) else value


def with_numbers(data: Any, number: Callable[[Fraction], Any]) -> Any:
    """A copy with each "p/q" converted."""
    convert = cache(lambda text: number(rational(text)) if is_ratio(text) else text)
    return mapped(lambda value: convert(value) if type(value) is str else value, data)


def is_ratio(value: Any) -> bool:
    return isinstance(value, str) and bool(_RATIO.fullmatch(value))
