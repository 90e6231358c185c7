"""Write an instance so that reading it gives it back."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction
from itertools import starmap
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import tomli_w

from uiai.errors import InvalidInput
from uiai.files.saving import write_file
from uiai.model.agents import AGENTS, Agent
from uiai.model.coins import ByAction, BySlot, ByToken, Coin
from uiai.model.semimeasure import Automaton, Generator, State
from uiai.model.standard import Gate, Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ratio_text

FORMAT = 1


def save(instance: Instance, path: str | PathLike[str]) -> None:
    """Write a new file: JSON if its name ends in `.json`, else TOML."""
    file = Path(path)
    write_file(file, dumps(instance, "json" if file.suffix.lower() == ".json" else "toml"))


def dumps(instance: Instance, syntax: Literal["toml", "json"] = "toml") -> str:
    document = to_document(instance)
    return _toml(document) if syntax == "toml" else json.dumps(document, indent=2) + "\n"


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
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def to_document(instance: Instance) -> dict[str, Any]:
    """Plain data with the structure of a file. Keys at their defaults are left out."""
    world = instance.world
    return {
        "format": FORMAT,
        "alphabet": list(instance.alphabet),
        "world": world if isinstance(world, str) else generator_table(world),
        "slots": "inf" if instance.slots == inf else instance.slots,
        **_unless("1/4", epsilon=ratio_text(instance.epsilon)),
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
    from uiai.universal.budgets import budget_of  # reading a file starts without it

    for generator in (instance.mu, *(p.generator for p in instance.hypotheses)):
        if getattr(generator, "alphabet", instance.alphabet) != instance.alphabet:
            raise InvalidInput("a file's programs must have the instance's alphabet, in its order")
    budget, others = budget_of(instance)
    tables = [
        {"name": p.name, "weight": ratio_text(p.weight), **generator_table(p.generator)}
        for p in others
    ]
    return {**_unless(None, programs=budget and asdict(budget)), **_unless([], hypotheses=tables)}


def generator_table(generator: Generator) -> dict[str, Any]:
    if not isinstance(generator, Automaton):
        return _program(generator)
    states = {name: _state(state) for name, state in generator.states.items()}
    if list(states) == ["only"] and "next" not in states["only"]:
        return states["only"]
    return {"start": generator.start, "states": states}


def _program(generator: Generator) -> dict[str, Any]:
    from uiai.universal.generator import ProgramGenerator

    if not isinstance(generator, ProgramGenerator):
        kind = type(generator).__name__
        raise InvalidInput(f"a file can hold automata and programs, but not a {kind}")
    return {"program": str(generator.program), "steps": generator.steps}


def rule_table(rule: TokenRule) -> dict[str, Any]:
    stop = ratio_text(rule.stop)
    return {"max_length": rule.max_length, **_unless(None, end=rule.end), **_unless("0", stop=stop)}


def _state(state: State) -> dict[str, Any]:
    emit = _chances(state.emit)
    return {
        "emit": emit,
        **_unless(emit, demanded=_chances(state.demanded)),
        **_unless({}, next=dict(state.next)),
    }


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
        chances = list(map(ratio_text, coin.chances))
        return chances if len(chances) > 1 else chances[0]
    if isinstance(coin, ByToken):
        key = "by_action" if isinstance(coin, ByAction) else "by_prompt"
        listed = {" ".join(token): chance for token, chance in coin.chances.items()}
        return {"default": ratio_text(coin.default), key: _chances(listed)}
    raise InvalidInput("a file cannot hold a rho that is a Python function")


def _chances(row: Mapping[str, Fraction]) -> dict[str, str]:
    return {symbol: ratio_text(chance) for symbol, chance in row.items()}


def _unless(default: object, **values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value != default}
