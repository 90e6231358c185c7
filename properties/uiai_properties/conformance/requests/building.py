"""Requests as JSON data, with every number as "p/q" and no key that the protocol lacks."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from uiai.model.history import Turn
from uiai.numbers.rational import Number, rational
from uiai.oracle.data import Request


def ratio(number: Number) -> str:
    exact = rational(number)
    return f"{exact.numerator}/{exact.denominator}"


def ratios(numbers: str | Iterable[Number]) -> list[str]:
    """From numbers, or from a text with spaces between them."""
    return list(map(ratio, numbers.split() if isinstance(numbers, str) else numbers))


def divergence(p: str | Iterable[Number], q: str | Iterable[Number]) -> Request:
    return {"op": "divergence", "p": ratios(p), "q": ratios(q)}


def segment(symbols: Iterable[str], gate: Iterable[Any]) -> Request:
    return {"op": "segment", "symbols": list(symbols), "gate": list(map(int, gate))}


def weigh(
    prior: str | Iterable[Number], rows: Iterable[str | Iterable[Number]], gate: Iterable[Any]
) -> Request:
    fields = {"prior": ratios(prior), "likelihoods": list(map(ratios, rows))}
    return {"op": "weigh", **fields, "gate": list(map(int, gate))}


def emitting(chances: Mapping[str, Number]) -> Request:
    return {"emit": {symbol: ratio(chance) for symbol, chance in chances.items()}}


def coin(one: Number) -> Request:
    """No memory, and this chance of "1"."""
    chances = {"0": 1 - rational(one), "1": rational(one)}
    return emitting({symbol: chance for symbol, chance in chances.items() if chance})


def automaton(**states: tuple[Request, Mapping[str, str]]) -> Request:
    """From each state's row and moves. It starts in the first."""
    tables = {name: {**row, "next": dict(moves)} for name, (row, moves) in states.items()}
    return {"start": next(iter(states)), "states": tables}


def dirichlet(counts: Mapping[str, Number], order: int = 0) -> Request:
    return {"dirichlet": {symbol: ratio(count) for symbol, count in counts.items()}, "order": order}


def hypotheses(generators: Sequence[Request], prior: str | Iterable[Number] = ()) -> list[Request]:
    weights = ratios(prior or [Fraction(1, len(generators))] * len(generators))
    pairs = enumerate(zip(weights, generators, strict=True))
    return [{"name": f"h{i}", "weight": weight, **generator} for i, (weight, generator) in pairs]


def history(turns: Iterable[Turn]) -> list[Request]:
    return [{"by": turn.by, "symbols": list(turn.symbols)} for turn in turns]


def posterior(tables: list[Request], *turns: Turn, alphabet: Iterable[str] = "01") -> Request:
    fields = {"alphabet": list(alphabet), "hypotheses": tables, "history": history(turns)}
    return {"op": "posterior", **fields}


def rule(max_length: int = 1, end: str | None = None, stop: Number = 0) -> Request:
    optional = {"end": end, "stop": rational(stop) and ratio(stop)}
    return {"max_length": max_length, **{key: value for key, value in optional.items() if value}}


def action(belief: Request, token_rule: Request) -> Request:
    return {**belief, "op": "action", "action": token_rule}


def expectations(tables: list[Request], slots: int, gate: Request, **fields: Any) -> Request:
    instance = {"format": 1, "alphabet": ["0", "1"], "world": "h0", "slots": slots, **fields}
    return {"op": "expectations", "instance": {**instance, "gate": gate, "hypotheses": tables}}
