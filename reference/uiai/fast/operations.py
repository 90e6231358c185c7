"""The protocol's operations on histories. They take its JSON data, with floats for numbers."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from uiai.fast.arrays import ROUNDING, Array, log, log_sum, log_weigh, possible
from uiai.fast.machines import Generators
from uiai.fast.tokens import token_laws
from uiai.model.semimeasure import Automaton, State
from uiai.model.tokens import TokenRule, check_tokens

Table = Mapping[str, Any]


def segment(symbols: Sequence[str], gate: Sequence[int]) -> list[dict[str, Any]]:
    starts = np.flatnonzero(np.diff(gate, prepend=-1)).tolist()
    return [
        {"by": "agent" if gate[start] else "world", "symbols": list(symbols[start:stop])}
        for start, stop in zip(starts, [*starts[1:], len(gate)], strict=False)
    ]


def posterior(
    alphabet: Sequence[str], hypotheses: Sequence[Table], history: Sequence[Table]
) -> Array:
    return possible(_belief(alphabet, hypotheses, history)[2])


def action(
    alphabet: Sequence[str], hypotheses: Sequence[Table], history: Sequence[Table], action: Table
) -> dict[str, Any]:
    generators, states, log_weights = _belief(alphabet, hypotheses, history)
    rule = TokenRule(action["max_length"], action.get("end"), Fraction(action.get("stop", 0)))
    law: dict[str, float] = {}
    for letters, logs in token_laws(generators, states[:, None], rule):
        chances = np.exp(log_sum(logs[:, :, 0] + log_weights[:, None])).tolist()
        names = (" ".join(alphabet[letter] for letter in token) for token in letters.T.tolist())
        law.update((name, chance) for name, chance in zip(names, chances, strict=True) if chance)
        check_tokens(logs.shape[1])
    halt = law.pop("", 0.0)
    return {"tokens": law, "halt": 1.0 if np.isneginf(log_weights).all() else halt}


def _belief(
    alphabet: Sequence[str], hypotheses: Sequence[Table], history: Sequence[Table]
) -> tuple[Generators, Array, Array]:
    generators = Generators(list(map(_automaton, hypotheses)), alphabet)
    letters = {symbol: letter for letter, symbol in enumerate(alphabet)}
    stream = [letters[symbol] for turn in history for symbol in turn["symbols"]]
    gate = [turn["by"] == "agent" for turn in history for _ in turn["symbols"]]
    states, cells = generators.start, np.empty((len(hypotheses), len(stream)), dtype=int)
    for position, letter in enumerate(stream):
        cells[:, position] = states * generators.letters + letter
        states = generators.follow(cells[:, position])
    prior = log([table["weight"] for table in hypotheses])
    return generators, states, log_weigh(prior, generators.logs.take(cells), gate)


def _automaton(table: Table) -> Automaton:
    states = table.get("states", {"only": table})
    return Automaton(table.get("start", "only"), {k: _state(state) for k, state in states.items()})


def _state(table: Table) -> State:
    """Floats that stand for a whole row may sum to a rounding over 1."""
    chances = {symbol: Fraction(chance) for symbol, chance in table["emit"].items()}
    total = sum(chances.values())
    scale = total if 1 < total < 1 + ROUNDING else 1
    return State({symbol: chance / scale for symbol, chance in chances.items()}, table.get("next"))
