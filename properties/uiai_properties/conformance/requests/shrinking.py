"""Make a failing request smaller, one greedy step at a time."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import product
from typing import Any

from uiai.model.history import segment
from uiai_properties.conformance.cases import RATIO, Request
from uiai_properties.conformance.requests import building

Move = Callable[[Request], Iterator[Request]]

_SIMPLEST = ("1/2", "1/1", "0/1", "1/4", "3/4", "1/8")


def shrink(
    request: Request, fails: Callable[[Request], bool], spent: Callable[[], bool]
) -> Request:
    """Candidates may be invalid, and `fails` must then say no."""
    moves: list[Move] = [_halved, _fewer_hypotheses, _simpler_setup, _fewer_positions]
    moves += [_fewer_states, _fewer_symbols, _simpler_numbers]
    before = None
    while request is not before:
        before = request
        for move in moves:
            candidates = move(request)
            while not spent() and (candidate := next(candidates, None)):
                if fails(candidate):
                    request, candidates = candidate, move(candidate)
    return request


def length(request: Request) -> int:
    """How many positions, or outcomes of a law, the request has."""
    if "history" in request:
        return sum(len(turn["symbols"]) for turn in request["history"])
    return len(request.get("gate") or request.get("p") or [])


def without(request: Request, start: int, stop: int) -> Request:
    """The request with these positions cut out."""

    def cut(values: list[Any]) -> list[Any]:
        return values[:start] + values[stop:]

    if "history" in request:
        turns = request["history"]
        gate = [int(turn["by"] == "agent") for turn in turns for _ in turn["symbols"]]
        symbols = [symbol for turn in turns for symbol in turn["symbols"]]
        return {**request, "history": building.history(segment(cut(symbols), cut(gate)))}
    fields: Request = {
        key: cut(request[key]) for key in ("p", "q", "symbols", "gate") if key in request
    }
    if "likelihoods" in request:
        fields["likelihoods"] = list(map(cut, request["likelihoods"]))
    return {**request, **fields}


def _spans(count: int) -> Iterator[tuple[int, int]]:
    """The whole, then halves, quarters and so on."""
    size = count
    while size:
        yield from ((start, start + size) for start in reversed(range(0, count, size)))
        size //= 2


def _halved(request: Request) -> Iterator[Request]:
    count = length(request)
    for size in (count >> shift for shift in range(1, count.bit_length())):
        yield without(request, count - size, count)


def _fewer_positions(request: Request) -> Iterator[Request]:
    return (without(request, *span) for span in _spans(length(request)))


def _edited(request: Request, **fields: Any) -> Request:
    """Other fields for the request, or for its instance. None takes a field away."""
    table = {**_table(request), **fields}
    table = {key: value for key, value in table.items() if value is not None}
    return {**request, "instance": table} if "instance" in request else table


def _table(request: Request) -> dict[str, Any]:
    table: dict[str, Any] = request.get("instance", request)
    return table


def _fewer_hypotheses(request: Request) -> Iterator[Request]:
    table = _table(request)
    lists = {key: table[key] for key in ("prior", "likelihoods", "hypotheses") if key in table}
    for start, stop in _spans(len(next(iter(lists.values()), []))):
        yield _edited(request, **{key: rows[:start] + rows[stop:] for key, rows in lists.items()})


def _simpler_rules(rule: dict[str, Any]) -> Iterator[dict[str, Any]]:
    longest = rule.get("max_length", 1)
    for shorter in sorted({1, longest // 2, longest - 1} - {0, longest}):
        yield {**rule, "max_length": shorter}
    for key in sorted(rule.keys() - {"max_length"}):
        yield {name: value for name, value in rule.items() if name != key}


def _simpler_setup(request: Request) -> Iterator[Request]:
    if "action" in request:
        yield from ({**request, "action": rule} for rule in _simpler_rules(request["action"]))
    if instance := request.get("instance"):
        gate = instance["gate"]
        yield from (_edited(request, slots=slots) for slots in range(1, instance["slots"]))
        yield from (_edited(request, **{k: None}) for k in ("agent", "epsilon") if k in instance)
        if not isinstance(gate["rho"], str):
            yield _edited(request, gate={**gate, "rho": "1/2"})
        for key in ("prompt", "action"):
            for rule in _simpler_rules(gate.get(key, {})):
                yield _edited(request, gate={**gate, key: rule})


def _fewer_states(request: Request) -> Iterator[Request]:
    tables = _table(request).get("hypotheses", [])
    for index, table in enumerate(tables):
        for simpler in _smaller_automata(table) if "states" in table else ():
            yield _edited(request, hypotheses=[*tables[:index], simpler, *tables[index + 1 :]])


def _smaller_automata(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    states = table["states"]
    yield {"name": table["name"], "weight": table["weight"], "emit": states[table["start"]]["emit"]}
    others = [name for name in states if name != table["start"]]
    for start, stop in _spans(len(others)):
        gone = set(others[start:stop])
        kept = {
            name: {
                **state,
                "next": {s: t for s, t in state.get("next", {}).items() if t not in gone},
            }
            for name, state in states.items()
            if name not in gone
        }
        yield {**table, "states": kept}


def _fewer_symbols(request: Request) -> Iterator[Request]:
    def less(data: Any, gone: list[str], by_symbol: bool = False) -> Any:
        if isinstance(data, list):
            return [less(item, gone) for item in data]
        if not isinstance(data, dict):
            return data
        kept = (key for key in data if not (by_symbol and key in gone))
        return {key: less(data[key], gone, key in ("emit", "next")) for key in kept}

    alphabet = _table(request).get("alphabet", [])
    for start, stop in _spans(len(alphabet)):
        smaller = less(request, alphabet[start:stop])
        yield _edited(smaller, alphabet=alphabet[:start] + alphabet[stop:])


def _simpler_numbers(request: Request) -> Iterator[Request]:
    places = list(_numbers(request, ()))
    for (path, number), simple in product(places if len(places) <= 60 else [], _SIMPLEST):
        # Weights and coins stay strictly between 0 and 1, where every subject expects them.
        at_edge = simple in ("0/1", "1/1") and {"prior", "rho", "stop", "epsilon"} & set(path)
        if number not in _SIMPLEST[: _SIMPLEST.index(simple) + 1] and not at_edge:
            holder = candidate = deepcopy(request)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = simple
            yield candidate


def _numbers(data: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], str]]:
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _numbers(value, (*path, key))
    elif isinstance(data, str) and RATIO.fullmatch(data):
        yield path, data
