"""The protocol's operations on histories. They take its JSON data, with floats for numbers."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import isfinite
from typing import Any

import numpy as np

from uiai import limits
from uiai.errors import ImpossibleEvidence, inside
from uiai.fast.agents import arithmetic_for, laws
from uiai.fast.arrays import Array
from uiai.fast.tokens import spelled
from uiai.fast.writers import BatchSetting, Mixed, mixed
from uiai.files.reading import read_mixture
from uiai.inputs import as_alphabet, as_gate, as_list, as_token, build, check_gate, check_known
from uiai.inputs.arrays import FLOAT_BITS, rounding_of_total
from uiai.model import history as histories
from uiai.model.agents import AGENTS, Agent, as_agent
from uiai.model.tokens import as_rule

Tables = Sequence[Mapping[str, Any]]

_BLOCK = 64  # positions between normalisations, so that no sum grows large enough to lose digits


def segment(symbols: Sequence[str], gate: Sequence[int]) -> list[dict[str, Any]]:
    symbols, gate = as_token(symbols), as_gate(gate)
    check_gate(gate, len(symbols))
    starts = np.flatnonzero(np.diff(gate, prepend=-1)).tolist()
    return [
        {"by": "agent" if gate[start] else "world", "symbols": list(symbols[start:stop])}
        for start, stop in zip(starts, [*starts[1:], len(gate)], strict=False)
    ]


def posterior(alphabet: Sequence[str], hypotheses: Tables, history: Tables) -> Array:
    belief = _belief(alphabet, hypotheses, history, AGENTS["intervention"])
    if belief.refuted[0]:
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    weights: Array = np.exp(belief.weights[:, 0])
    return weights


def action(
    alphabet: Sequence[str],
    hypotheses: Tables,
    history: Tables,
    action: Mapping[str, Any],
    agent: str = "intervention",
) -> dict[str, Any]:
    with inside("agent"):
        pi = as_agent(agent)
    belief = _belief(alphabet, hypotheses, history, pi)
    symbols = belief.setting.alphabet
    with inside("action"):
        rule = as_rule(_exact(action))
        check_known("symbol", [] if rule.end is None else [rule.end], symbols)
    letters, logs = laws(pi.act, belief, rule, most=limits.TOKENS)
    *chances, halt = np.exp(logs[:, 0]).tolist()
    names = map(" ".join, spelled(letters, symbols))
    return {"tokens": {a: p for a, p in zip(names, chances, strict=False) if p}, "halt": halt}


def _belief(alphabet: Sequence[str], hypotheses: Tables, history: Tables, agent: Agent) -> Mixed:
    with inside("alphabet"):
        symbols = as_alphabet(alphabet)
    with inside("hypotheses"):
        mixture = read_mixture(_exact(hypotheses), symbols).over(symbols)
    with inside("history"):
        turns = as_list(history, _turn)
        check_known("symbol", histories.stream(turns), symbols)
    belief = mixed(mixture, BatchSetting(symbols, arithmetic_for(agent), runs=1))
    places = {symbol: letter for letter, symbol in enumerate(symbols)}
    letters = np.array([places[symbol] for symbol in histories.stream(turns)], int)[:, None]
    own = np.array(histories.gate_sequence(turns), bool) & (not agent.own_tokens_are_evidence)
    for start in range(0, len(letters), _BLOCK):
        belief = belief.heard(letters[start : start + _BLOCK], own[start : start + _BLOCK, None])
    return belief


def _turn(turn: object) -> histories.Turn:
    return turn if isinstance(turn, histories.Turn) else build(histories.Turn, turn)


def _exact(data: Any) -> Any:
    """Each float as the rational that it stands for. A row within rounding of 1 sums to 1."""
    if isinstance(data, float | np.floating) and isfinite(data):
        return _meant(float(data))
    if isinstance(data, list | tuple):
        return list(map(_exact, data))
    if not isinstance(data, Mapping):
        return data
    table = {key: _exact(value) for key, value in data.items()}
    total = sum(table.values()) if all(type(x) is Fraction for x in table.values()) else 0
    if abs(total - 1) > rounding_of_total(len(table), FLOAT_BITS["float64"]):
        return table
    return {key: chance / total for key, chance in table.items()}


@lru_cache(maxsize=4096)
def _meant(number: float) -> Fraction:
    simple = Fraction(number).limit_denominator(10**6)
    return simple if float(simple) == number else Fraction(number)
