"""Write an instance so that reading it gives it back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction
from itertools import starmap
from math import inf
from os import PathLike
from typing import Any

from uiai import limits
from uiai.errors import InvalidInput
from uiai.files.reading import FORMAT, Syntax, as_path, as_syntax
from uiai.files.saving import write_file
from uiai.generators.automata import Automaton, State
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.inputs import NextState, Token, as_a, is_built_in
from uiai.model.agents import AGENTS, Agent
from uiai.model.coins import BySlot, ByToken, Coin
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import Generator
from uiai.model.standard import Gate, Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ratio_text


def save(instance: Instance, path: str | PathLike[str]) -> None:
    """Write a new file: JSON if its name ends in `.json`, else TOML."""
    file = as_path(path)
    write_file(file, dumps(instance, "json" if file.suffix.lower() == ".json" else "toml"))


def dumps(instance: Instance, syntax: Syntax = "toml") -> str:
    document = to_document(instance)
    return _toml(document) if as_syntax(syntax) == "toml" else json.dumps(document, indent=2) + "\n"


def _toml(document: dict[str, Any]) -> str:
    """One line to a state, as a person would lay it out."""
    tables = [key for key in ("gate", "programs") if key in document]
    sections = [("", {k: v for k, v in document.items() if k not in (*tables, "hypotheses")})]
    sections += [(f"[{key}]\n", document[key]) for key in tables]
    sections += [("[[hypotheses]]\n", table) for table in document.get("hypotheses", [])]
    return "\n".join(heading + "".join(_lines(table)) for heading, table in sections)


def _lines(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if key == "states" and not prefix:
            yield from _lines(value, "states.")
        else:
            yield f"{prefix}{_pair(key, value)}\n"


def _pair(key: str, value: Any) -> str:
    return f"{key if key.isascii() and key.isidentifier() else _inline(key)} = {_inline(value)}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(starmap(_pair, value.items()))} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    import tomli_w  # here, so that reading a file need not load it

    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def to_document(instance: Instance) -> dict[str, Any]:
    """Plain data with the structure of a file. Keys at their defaults are left out."""
    world = as_a(Instance, instance, "an Instance").world
    return {
        "format": FORMAT,
        "alphabet": list(instance.alphabet),
        "world": world if isinstance(world, str) else generator_table(world, instance.alphabet),
        "slots": "inf" if instance.slots == inf else instance.slots,
        **_unless("1/4", epsilon=_number(instance.epsilon)),
        **_unless("intervention", agent=_agent(instance.pi)),
        **_unless([], waive=list(instance.waive), conjectures=list(instance.conjectures)),
        "gate": _gate(instance.gate),
        **_class(instance),
    }


def _agent(agent: Agent) -> str:
    if AGENTS.get(agent.name) != agent:
        raise InvalidInput("a file can only name an agent that is declared; add it to uiai.AGENTS")
    return agent.name


def _class(instance: Instance) -> dict[str, Any]:
    """A whole budgeted class is written as its budgets, and any part of one as its programs."""
    from uiai.universal.budgets import budget_of  # here, so that reading a file need not load it

    budget, others = budget_of(instance)
    if budget:
        _program(instance.hypotheses[0].generator, instance.alphabet)
    return {
        **_unless(None, programs=budget and asdict(budget)),
        **_unless([], hypotheses=_hypotheses(others, instance.alphabet)),
    }


def _hypotheses(hypotheses: Iterable[Hypothesis], alphabet: Token | None) -> list[dict[str, Any]]:
    return [
        {"name": p.name, "weight": _number(p.weight), **generator_table(p.generator, alphabet)}
        for p in hypotheses
    ]


def generator_table(generator: Generator, alphabet: Token | None = None) -> dict[str, Any]:
    """By its exact type: the keys of a user's subclass need not say what it does."""
    if type(generator) is Mixture:
        return {"mixture": _hypotheses(generator, alphabet)}
    if type(generator) is Dirichlet:
        return {"dirichlet": _chances(generator.counts), **_unless(0, order=generator.order)}
    if type(generator) is not Automaton and type(generator) is not HiddenStates:
        return _program(generator, alphabet)
    states = {name: _state(state) for name, state in generator.states.items()}
    if isinstance(generator, HiddenStates):
        return {"start": _chances(generator.start_chances), "states": states}
    if list(states) == ["only"] and "next" not in states["only"]:
        return states["only"]
    return {"start": generator.start, "states": states}


def _program(generator: Generator, alphabet: Token | None) -> dict[str, Any]:
    from uiai.universal.generator import ProgramGenerator

    if not (isinstance(generator, ProgramGenerator) and is_built_in(generator)):
        kind = type(generator).__name__
        raise InvalidInput(f"a file can hold no generator written in Python, such as a {kind}")
    if alphabet not in (None, generator.alphabet):
        raise InvalidInput("a file's programs must have the instance's alphabet, in its order")
    return {"program": str(generator.program), "steps": generator.steps}


def rule_table(rule: TokenRule) -> dict[str, Any]:
    stop = _number(rule.stop)
    return {"max_length": rule.max_length, **_unless(None, end=rule.end), **_unless("0", stop=stop)}


def _state(state: State) -> dict[str, Any]:
    emit = _chances(state.emit)
    return {
        "emit": emit,
        **_unless(emit, demanded=_chances(state.demanded)),
        **_unless({}, next={symbol: _next_state(to) for symbol, to in state.next.items()}),
        **({} if state.then is None else {"then": _next_state(state.then)}),
    }


def _next_state(to: NextState) -> str | dict[str, str]:
    return to if isinstance(to, str) else _chances(to)


def _gate(gate: Gate) -> dict[str, Any]:
    return {
        "rho": _coin(gate.rho),
        **_unless(
            {"max_length": 1}, prompt=rule_table(gate.prompt), action=rule_table(gate.action)
        ),
        **_unless(None, shown=gate.shown),
        **_unless(False, score_opening=gate.score_opening),
    }


def _coin(coin: Coin) -> Any:
    if isinstance(coin, BySlot):
        chances = list(map(_number, coin.chances))
        return chances if len(chances) > 1 else chances[0]
    if isinstance(coin, ByToken):
        listed = {" ".join(token): chance for token, chance in coin.chances.items()}
        return {"default": _number(coin.default), coin.key: _chances(listed)}
    raise InvalidInput("a file cannot hold a rho that is a Python function")


def _chances(row: Mapping[str, Fraction]) -> dict[str, str]:
    return {symbol: _number(chance) for symbol, chance in row.items()}


def _unless(default: object, **values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value != default}


def _number(value: Fraction) -> str:
    """A ratio, unless that is too long to be read back and a decimal is not."""
    text = ratio_text(value)
    if len(text) > limits.DIGITS and 10**limits.DIGITS % value.denominator == 0:
        return f"{ratio_text(value * 10**limits.DIGITS)}e-{limits.DIGITS}"
    return text
