"""Ways to make a failing request smaller. See `Simplifier`."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from uiai.model.history import segment
from uiai.oracle.data import Request, is_ratio, leaves
from uiai_properties.conformance.question import Plan, Question, Simplifier
from uiai_properties.conformance.requests import building

_SIMPLEST = ("1/2", "1/1", "0/1", "1/4", "3/4", "1/8")
_OPEN = ("prior", "rho", "stop", "epsilon")
"""Weights and coins stay strictly between 0 and 1, where every subject expects them."""


def simplifiers(plan: Plan) -> list[Simplifier]:
    """All that apply to an operation, with those that gain the most first."""
    axes = plan.operation.axes
    letters = dict.fromkeys("".join(sorted(axes.values(), key=len, reverse=True)))
    ends = [partial(_along, axes, letter, _ends) for letter in letters]
    insides = [partial(_along, axes, letter, _spans) for letter in letters]
    return [*ends, *plan.simplifiers, *insides, _simpler_numbers]


def _ends(count: int) -> Iterator[tuple[int, int]]:
    """The last half and the first, then the last quarter and the first, and so on."""
    for size in (count >> shift for shift in range(1, count.bit_length())):
        yield from ((count - size, count), (0, size))


def _spans(count: int) -> Iterator[tuple[int, int]]:
    """The whole, then halves, quarters and so on, down to about 32 parts."""
    for size in (count >> shift for shift in range(min(6, count.bit_length()))):
        yield from ((start, start + size) for start in reversed(range(0, count, size)))


def _cut(request: Request, axes: Mapping[str, str], letter: str, start: int, stop: int) -> Request:
    """The request without this span of an axis."""

    def less(value: Any, depth: int) -> Any:
        if isinstance(value, np.ndarray):
            return np.delete(value, slice(start, stop), depth)
        return [less(item, depth - 1) for item in value] if depth else value[:start] + value[stop:]

    having = (key for key in axes if letter in axes[key])
    return request | {key: less(request[key], axes[key].index(letter)) for key in having}


def row_alone(question: Question, row: int) -> Question:
    """The question about one row of a batch."""
    axes, tensors = question.operation.axes, question.tensors
    return question.changed(**{key: tensors[key][row, None] for key in axes if "B" in axes[key]})


def _length(value: Any, depth: int) -> int:
    return _length(value[0], depth - 1) if depth and len(value) else len(value)


def _along(
    axes: Mapping[str, str], letter: str, spans: Callable[[int], Any], request: Request
) -> Iterator[Request]:
    key = next(key for key in axes if letter in axes[key])
    for span in spans(_length(request[key], axes[key].index(letter))):
        yield _cut(request, axes, letter, *span)


def blanking(**blanks: tuple[Any, int]) -> Simplifier:
    """Overwrites spans of a request that must stay long. Each field has a value and an axis."""

    def blanked(value: Any, blank: Any, depth: int, span: slice) -> Any:
        array = np.array(value, dtype=None if isinstance(value, np.ndarray) else object)
        array[(slice(None),) * depth + (span,)] = blank
        return array if isinstance(value, np.ndarray) else array.tolist()

    def simplify(request: Request) -> Iterator[Request]:
        first, (_, depth) = next(iter(blanks.items()))
        count = _length(request[first], depth)
        for span in ((0, count - 1), (1, count), (1, count - 1), *_spans(count)):
            fields = {k: blanked(request[k], *blank, slice(*span)) for k, blank in blanks.items()}
            if not all(_is_same(fields[key], request[key]) for key in fields):
                yield request | fields

    return simplify


def _is_same(first: Any, second: Any) -> bool:
    return np.array_equal(first, second, equal_nan=isinstance(first, np.ndarray))


def rounder(request: Request) -> Iterator[Request]:
    for key, array in request.items():
        if isinstance(array, np.ndarray) and array.dtype.kind == "f":
            for simpler in (np.zeros_like(array), np.floor(array) + 0.0):
                if not _is_same(simpler, array):
                    yield request | {key: simpler}


def _fewer_positions(spans: Callable[[int], Any], request: Request) -> Iterator[Request]:
    turns = request["history"]
    gate = [int(turn["by"] == "agent") for turn in turns for _ in turn["symbols"]]
    symbols = [symbol for turn in turns for symbol in turn["symbols"]]
    for start, stop in spans(len(gate)):
        left = segment(symbols[:start] + symbols[stop:], gate[:start] + gate[stop:])
        yield request | {"history": building.history(left)}


_fewer_hypotheses = partial(_along, {"hypotheses": "H"}, "H", _spans)


def _fewer_states(request: Request) -> Iterator[Request]:
    tables = request["hypotheses"]
    for index, table in enumerate(tables):
        for simpler in _smaller_automata(table) if isinstance(table.get("start"), str) else ():
            yield request | {"hypotheses": [*tables[:index], simpler, *tables[index + 1 :]]}


def _smaller_automata(table: Request) -> Iterator[Request]:
    states = table["states"]
    yield {"name": table["name"], "weight": table["weight"], "emit": states[table["start"]]["emit"]}
    others = [name for name in states if name != table["start"]]
    for start, stop in _spans(len(others)):
        gone = others[start:stop]
        kept = {name: state for name, state in states.items() if name not in gone}
        for name, state in kept.items():
            going = {symbol: to for symbol, to in state.get("next", {}).items() if to not in gone}
            kept[name] = state | {"next": going}
        yield table | {"states": kept}


def _fewer_symbols(request: Request) -> Iterator[Request]:
    def less(data: Any, gone: list[str], by_symbol: bool = False) -> Any:
        if isinstance(data, list):
            return [less(item, gone) for item in data]
        if not isinstance(data, dict):
            return data
        kept = (key for key in data if not (by_symbol and key in gone))
        return {key: less(data[key], gone, key in ("emit", "next", "dirichlet")) for key in kept}

    alphabet = request["alphabet"]
    for start, stop in _spans(len(alphabet)):
        yield less(request, alphabet[start:stop]) | {"alphabet": alphabet[:start] + alphabet[stop:]}


_CLASS: list[Simplifier] = [_fewer_hypotheses, _fewer_states, _fewer_symbols]
BELIEF: list[Simplifier] = [
    partial(_fewer_positions, _ends),
    *_CLASS,
    partial(_fewer_positions, _spans),
]


def _within(key: str, *inner: Simplifier) -> Simplifier:
    """These simplifiers, applied to the table under a key."""
    return lambda table: (table | {key: x} for each in inner for x in each(table.get(key, {})))


def _without(table: Request, *keys: str) -> Iterator[Request]:
    return ({k: v for k, v in table.items() if k != key} for key in keys if key in table)


def _simpler_rules(rule: Request) -> Iterator[Request]:
    longest = rule.get("max_length", 1)
    for shorter in sorted({1, longest // 2, longest - 1} - {0, longest}):
        yield rule | {"max_length": shorter}
    yield from _without(rule, "end", "stop")


def _plainer(instance: Request) -> Iterator[Request]:
    yield from (instance | {"slots": slots} for slots in range(1, instance["slots"]))
    yield from _without(instance, "agent", "epsilon")
    if not isinstance(instance["gate"]["rho"], str):
        yield instance | {"gate": instance["gate"] | {"rho": "1/2"}}


simpler_action, _simpler_prompt = (_within(key, _simpler_rules) for key in ("action", "prompt"))
simpler_instance = _within(
    "instance", _plainer, _within("gate", _simpler_prompt, simpler_action), *_CLASS
)


def _simpler_numbers(request: Request) -> Iterator[Request]:
    def copies(data: Any, is_open: bool) -> Iterator[Any]:
        """Each has one number made simpler."""
        if is_ratio(data):
            simpler = takewhile(lambda simple: simple != data, _SIMPLEST)
            yield from (x for x in simpler if not (is_open and x in ("0/1", "1/1")))
        elif isinstance(data, dict):
            for key, item in data.items():
                yield from (data | {key: x} for x in copies(item, is_open or key in _OPEN))
        elif isinstance(data, list):
            for k, item in enumerate(data):
                yield from ([*data[:k], x, *data[k + 1 :]] for x in copies(item, is_open))

    if sum(map(is_ratio, leaves(request))) <= 60:
        yield from copies(request, False)
