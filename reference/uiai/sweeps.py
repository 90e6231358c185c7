"""Sweeps: one instance at each point of a grid of values."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import fields, replace
from functools import partial
from inspect import signature
from itertools import combinations, islice, product
from math import inf, nan, prod
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from uiai.errors import (
    InvalidInput,
    LimitExceeded,
    Undecidable,
    Undefined,
    at,
    inside,
    quoted,
    unknown,
)
from uiai.evaluator.evaluation import evaluate
from uiai.files.reading import from_document, read_document
from uiai.files.writing import to_document
from uiai.inputs import as_list, expected
from uiai.model.coins import BySlot, ByToken
from uiai.model.quantities import QUANTITIES, Derived, Quantity
from uiai.model.standard import Gate, Instance

MOST_POINTS = 10_000

Source: TypeAlias = str | PathLike[str] | Instance | Callable[..., Instance]
Column: TypeAlias = str | Quantity | Derived | Callable[..., Any]
_Path: TypeAlias = tuple[str | int, ...]
_FIELDS = {"slots", "epsilon", "agent", "waive", *(f"gate.{each.name}" for each in fields(Gate))}
_PART = r'\.(?:"([^"]*)"|([^."\[\]]+))|\[([0-9]{1,9})\]'


class Point(NamedTuple):
    settings: dict[str, Any]
    build: Callable[[], Instance]
    """Raises `LimitExceeded` if the values themselves are past a limit."""


def sweep(
    source: Source, vary: Mapping[str, Iterable[Any]], quantities: Column | Iterable[Column] = ()
) -> list[dict[str, Any]]:
    """A row for each point: its values, the quantities as floats, a `status` and a `note`.

    The keys of `vary` are those of a file, such as `gate.rho`, or else the keyword arguments of a
    function that builds the instance. A quantity that cannot be had is NaN, and the row says why.
    """
    with inside("quantities"):
        columns = asked(quantities)
    return [_row(point, columns) for point in grid(source, vary, taken=columns)]


def asked(quantities: Column | Iterable[Column]) -> dict[str, Quantity | Derived]:
    """These quantities by their keys, or else those that are always listed."""
    several = isinstance(quantities, Iterable) and not isinstance(quantities, str)
    columns: dict[str, Quantity | Derived] = {}
    for quantity in as_list(quantities if several else [quantities], _as_quantity):
        first = columns.setdefault(quantity.key, quantity)
        if first != quantity or quantity.key in ("status", "note"):
            raise InvalidInput(f"two columns are named {quoted(quantity.key)}; rename one")
    return columns or {key: quantity for key, quantity in QUANTITIES.items() if quantity.listed}


def _as_quantity(given: Any) -> Quantity | Derived:
    if isinstance(given, Quantity | Derived):
        return given
    if isinstance(given, str):
        return QUANTITIES[given]
    if callable(given) and getattr(given, "__name__", "").isidentifier():
        return Quantity(given.__name__, given)
    raise expected('a key, a named cost, or a uiai.Quantity("name", cost)', given)


def _row(point: Point, columns: Mapping[str, Quantity | Derived]) -> dict[str, Any]:
    row, status, notes = {**point.settings, **dict.fromkeys(columns, nan)}, "computed", []
    try:
        totals = evaluate(point.build())
        for key, quantity in columns.items():
            try:
                value = quantity.value(totals)
                # An endless sum is known only as far as its bracket closes.
                row[key] = float(value.decimal(10) if totals.instance.slots == inf else value)
            except OverflowError:
                row[key] = float(value.decimal(10))
                notes.append(f"{key} is {value.decimal(10)}, which is too large for a float")
            except (Undecidable, Undefined) as error:
                status = "undecided"
                notes.append(f"{key}: {error}")
    except LimitExceeded as error:
        status, notes = "past-limit", [str(error)]
    return {**row, "status": status, "note": "; ".join(notes)}


def grid(
    source: Source, vary: Mapping[str, Iterable[Any]], taken: Iterable[str] = ()
) -> list[Point]:
    """The last key varies fastest. A slip at any point is refused before any is evaluated.

    `taken` are the names of other columns, which no key may have.
    """
    if not isinstance(vary, Mapping):
        raise InvalidInput(
            f'vary: give values by key, like {{"slots": [1, 2]}}, not {quoted(vary)}'
        )
    if clash := vary.keys() & {*taken, "status", "note"}:
        raise InvalidInput(f"vary: {quoted(clash.pop())} is a result, so it cannot be varied")
    values = {key: _values(key, given) for key, given in vary.items()}
    if prod(map(len, values.values())) > MOST_POINTS:
        raise LimitExceeded(f"a sweep may have {MOST_POINTS:,} points; give fewer values")
    settings = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
    if callable(source):
        try:
            signature(source).bind(**values)
        except TypeError as error:
            raise InvalidInput(f"vary: the keys do not fit the function: {error}") from None
        return _checked(source, settings)
    if isinstance(source, Instance):
        if values.keys() <= _FIELDS:
            return _checked(partial(_with_fields, source), settings)
        with at("to vary this instance, give a function that builds it"):
            document = _document(source)
        return _checked(_builder(document, list(values)), settings)
    if not isinstance(source, str | PathLike):
        raise InvalidInput(f"expected a file, an Instance or a function, not {quoted(source)}")
    document = read_document(source)
    with at(source):
        return _checked(_builder(document, list(values)), settings)


def _with_fields(instance: Instance, /, **settings: Any) -> Instance:
    """This leaves the class alone, so that its generators may be written in Python."""
    in_gate = {key[len("gate.") :]: value for key, value in settings.items() if "." in key}
    others = {key: value for key, value in settings.items() if "." not in key}
    return replace(instance, gate=replace(instance.gate, **in_gate), **others)


def _document(instance: Instance) -> dict[str, Any]:
    """As in a file, except that an agent or a coin in Python stays the object that it is."""
    gate = instance.gate
    in_python = not isinstance(gate.rho, BySlot | ByToken)
    writable = replace(gate, rho=BySlot([0])) if in_python else gate
    document = to_document(replace(instance, agent="intervention", gate=writable))
    document["agent"] = instance.agent
    if in_python:
        document["gate"]["rho"] = gate.rho
    return document


def _checked(build: Callable[..., Instance], settings: list[dict[str, Any]]) -> list[Point]:
    points = [Point(each, partial(build, **each)) for each in settings]
    for point in points:
        _check(point)
    return points


def _values(key: object, given: object) -> list[Any]:
    if not isinstance(key, str):
        raise InvalidInput(f"vary: a key is a string, not {quoted(key)}")
    given = given.tolist() if hasattr(given, "tolist") else given  # NumPy's and pandas' arrays
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InvalidInput(f"vary: {key} needs a list of values, not {quoted(given)}")
    if not (values := list(islice(given, MOST_POINTS + 1))):
        raise InvalidInput(f"vary: {key} needs at least one value")
    return values


def _check(point: Point) -> None:
    try:
        built = point.build()
    except LimitExceeded:
        return
    except InvalidInput as error:
        where = ", ".join(f"{key} = {quoted(value)}" for key, value in point.settings.items())
        raise InvalidInput(f"with {where}: {error}" if where else str(error)) from None
    if not isinstance(built, Instance):
        raise InvalidInput(f"the function must give an Instance, not {quoted(built)}")


def _builder(document: Any, keys: list[str]) -> Callable[..., Instance]:
    paths = {key: _path(document, key) for key in keys}
    for one, other in combinations(keys, 2):
        if all(a == b for a, b in zip(paths[one], paths[other], strict=False)):
            raise InvalidInput(f"{quoted(one)} and {quoted(other)} vary the same value; drop one")

    def build(**settings: Any) -> Instance:
        changed = copy(document)
        for key, value in settings.items():
            *way, last = paths[key]
            table: Any = changed
            for part in way:  # only what is on the way is copied, and never a user's object
                table[part] = copy(table[part] if isinstance(part, int) else table.get(part, {}))
                table = table[part]
            table[last] = value
        return from_document(changed)

    return build


def _path(document: Any, key: str) -> _Path:
    """Where a key such as `hypotheses.bent.weight` or `gate.rho[0]` leads. It may be a new one."""
    path: list[str | int] = []
    with at(f"the key {quoted(key)}"):
        if not re.fullmatch(f"(?:{_PART})+", f".{key}"):
            raise InvalidInput("write it like gate.rho or hypotheses[0].weight")
        for in_quotes, bare, index in re.findall(_PART, f".{key}"):
            name = in_quotes or bare
            if isinstance(document, list):
                path.append(place := _place(document, name, index))
                document = document[place]
            elif isinstance(document, dict):
                path.append(name or index)
                document = document.get(name or index, {})
            else:
                raise InvalidInput(f"{quoted(document)} stands there, and has no parts")
    return tuple(path)


def _place(entries: list[Any], name: str, index: str) -> int:
    names = [
        str(entry["name"]) if isinstance(entry, dict) and "name" in entry else None
        for entry in entries
    ]
    if name in names:
        return names.index(name)
    if not re.fullmatch("[0-9]{1,9}", index or name):
        raise InvalidInput(unknown("entry", name, filter(None, names)))
    if int(index or name) >= len(entries):
        raise InvalidInput(f"the list has {len(entries)} entries, counted from 0")
    return int(index or name)
