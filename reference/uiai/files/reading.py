"""Read an instance, exactly as it was typed."""

import json
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, quoted, unknown
from uiai.files.errors import at, place, validated
from uiai.files.schema import (
    CoinTable,
    GateTable,
    GeneratorTable,
    HypothesisTable,
    InstanceTable,
    RuleTable,
    StateTable,
    Unquoted,
)
from uiai.files.writing import FORMAT
from uiai.model.coins import ByAction, ByPrompt, Coin, coin
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import Automaton, Generator, Row, State, Symbol
from uiai.model.standard import Gate, Instance, check_alphabet
from uiai.model.tokens import TokenRule

Syntax = Literal["toml", "json"]


def load(path: str | PathLike[str]) -> Instance:
    """The instance in a TOML or JSON file."""
    with at(path):
        try:
            with Path(path).open(encoding="utf-8-sig") as file:
                content = file.read(limits.FILE_BYTES + 1)
            if len(content) > limits.FILE_BYTES:
                raise LimitExceeded(
                    f"the limit for a file is {limits.FILE_BYTES // 2**20} MiB; "
                    "build a class this large in Python"
                )
            return loads(content, "json" if Path(path).suffix.lower() == ".json" else None)
        except OSError as error:
            raise InvalidInput(f"cannot read it: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InvalidInput("it is not UTF-8 text; save it as UTF-8") from None


def loads(text: str, syntax: Syntax | None = None) -> Instance:
    """The instance in a text. JSON starts with `{`, which TOML never does."""
    return from_document(parse(text, syntax or ("json" if text.lstrip()[:1] == "{" else "toml")))


def parse(text: str, syntax: Syntax) -> Any:
    """Plain data, with no number rounded and no key given twice."""
    try:
        if syntax == "toml":
            return tomllib.loads(text, parse_float=lambda typed: Unquoted(typed.replace("_", "")))
        return json.loads(
            text, parse_float=Unquoted, parse_constant=Unquoted, object_pairs_hook=_without_repeats
        )
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        cause = str(error).replace("Cannot overwrite a value", "a key is given twice")
        raise InvalidInput(f"not valid {syntax.upper()}: {cause}") from None
    except RecursionError:
        raise InvalidInput("lists or tables are nested too deeply") from None
    except InvalidInput:
        raise
    except ValueError:
        raise LimitExceeded("an integer has over 4,300 digits; put it in quotes") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        keys = quoted([key for key, _ in pairs])
        raise InvalidInput(f"the key {quoted(key)} is given twice, in the table with keys {keys}")
    return table


def from_document(document: object) -> Instance:
    """The instance in plain data with the structure of a file."""
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InvalidInput(
            f"format: this file has a later format than {FORMAT}, the last that this uiai reads; "
            "upgrade uiai"
        )
    table = validated(InstanceTable, document)
    alphabet = check_alphabet(tuple(table.alphabet))
    world = table.world
    return Instance(
        alphabet,
        _class(table, alphabet),
        world if isinstance(world, str) else generator(world, dict.fromkeys(alphabet), "world"),
        table.slots,
        _gate(table.gate, alphabet),
        table.epsilon,
        table.agent,
        table.waive,
        table.conjectures,
    )


def _class(table: InstanceTable, alphabet: Sequence[Symbol]) -> Mixture:
    if table.programs is None:
        if "hypotheses" not in table.model_fields_set:
            raise InvalidInput("the key 'hypotheses' is missing")
        return mixture(table.hypotheses, alphabet)
    from uiai.universal.budgets import budgeted_class, named  # other files start without it

    written = mixture(table.hypotheses, alphabet) if table.hypotheses else ()
    with at("programs"):
        listed = budgeted_class(alphabet, table.programs.bits, table.programs.steps)
    if isinstance(table.world, str) and all(p.name != table.world for p in written):
        with at("world"):
            listed = named(listed, table.world)
    with at("hypotheses"):
        return Mixture([*listed, *written])


def mixture(tables: Sequence[HypothesisTable], alphabet: Iterable[Symbol]) -> Mixture:
    hypotheses, symbols = [], dict.fromkeys(alphabet)
    for index, table in enumerate(tables):
        rule = generator(table, symbols, "hypotheses", index)
        with at(place("hypotheses", index, "weight")):
            hypotheses.append(Hypothesis(table.name, table.weight, rule))
    with at("hypotheses"):
        return Mixture(hypotheses)


def generator(table: GeneratorTable, alphabet: Collection[Symbol], *path: str | int) -> Generator:
    if table.program is None and table.steps is None:
        return automaton(table, alphabet, *path)
    others = table.emit, table.demanded, table.start, table.states
    if table.program is None or table.steps is None or any(v is not None for v in others):
        raise InvalidInput(f"{place(*path)}: give both `program` and `steps`, and no automaton")
    from uiai.universal.generator import ProgramGenerator

    with at(place(*path)):
        return ProgramGenerator(table.program, alphabet, table.steps)


def automaton(table: GeneratorTable, alphabet: Collection[Symbol], *path: str | int) -> Automaton:
    if table.emit is not None and table.start is None and table.states is None:
        only = StateTable.model_construct(emit=table.emit, next={}, demanded=table.demanded)
        return Automaton("only", {"only": _state(only, alphabet, (), path)})
    if table.start is None or table.states is None or table.emit is not None or table.demanded:
        raise InvalidInput(f"{place(*path)}: give either `emit`, or both `start` and `states`")
    _known("state", [table.start], table.states, *path, "start")
    states = {
        name: _state(state, alphabet, table.states, (*path, "states", name))
        for name, state in table.states.items()
    }
    return Automaton(table.start, states)


def _state(
    table: StateTable,
    alphabet: Collection[Symbol],
    states: Collection[str],
    path: tuple[str | int, ...],
) -> State:
    def row(key: str, chances: Mapping[Symbol, Fraction]) -> Row:
        _known("symbol", chances, alphabet, *path, key)
        with at(place(*path, key)):
            return Row(chances)

    _known("symbol", table.next, alphabet, *path, "next")
    _known("state", table.next.values(), states, *path, "next")
    demanded = None if table.demanded is None else row("demanded", table.demanded)
    return State(row("emit", table.emit), table.next, demanded)


def token_rule(table: RuleTable, alphabet: Collection[Symbol], *path: str) -> TokenRule:
    _known("symbol", [] if table.end is None else [table.end], alphabet, *path, "end")
    with at(place(*path)):
        return TokenRule(table.max_length, table.end, table.stop)


def _gate(table: GateTable, alphabet: Collection[Symbol]) -> Gate:
    prompt = token_rule(table.prompt, alphabet, "gate", "prompt")
    action = token_rule(table.action, alphabet, "gate", "action")
    if isinstance(table.rho, CoinTable):
        rho = _coin_by_token(table.rho, alphabet, prompt, action)
    else:
        with at("gate.rho"):
            rho = coin(table.rho)
    with at("gate"):
        return Gate(rho, prompt, action, table.shown, table.score_opening)


def _coin_by_token(
    table: CoinTable, alphabet: Collection[Symbol], prompt: TokenRule, action: TokenRule
) -> Coin:
    peeks = table.by_action is not None
    if peeks and table.by_prompt is not None:
        raise InvalidInput("gate.rho: give `by_prompt` or `by_action`, not both")
    key, rule = ("by_action", action) if peeks else ("by_prompt", prompt)
    chances = table.by_action or table.by_prompt or {}
    for text in chances:
        _known("symbol", text.split(), alphabet, "gate", "rho", key)
        if not rule.allows(tuple(text.split())):
            raise InvalidInput(f"gate.rho.{key}: the token rule never gives {quoted(text)}")
    with at(f"gate.rho.{key}"):
        return (ByAction if peeks else ByPrompt)(table.default, chances)


def _known(kind: str, names: Iterable[str], valid: Collection[str], *path: str | int) -> None:
    for name in names:
        if name not in valid:
            raise InvalidInput(f"{place(*path)}: {unknown(kind, name, sorted(valid))}")
