"""Read an instance, exactly as it was typed."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, at, inside, quoted
from uiai.generators.automata import Automaton, State, as_states
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.inputs import (
    Symbol,
    Unquoted,
    as_a,
    as_list,
    as_name,
    as_table,
    as_whole,
    build,
    check_alphabet,
    check_known,
    check_nesting,
    expected,
    given_keys,
    needs_hidden_states,
    read_at,
)
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import Generator
from uiai.model.standard import Gate, Instance

FORMAT = 1
Syntax = Literal["toml", "json"]

GENERATOR_KEYS = [
    *("emit", "demanded"),
    *("start", "states"),
    *("dirichlet", "order"),
    "mixture",
    *("program", "steps"),
]
REQUIRED_KEYS = ["format", "alphabet", "world", "slots", "gate"]
KEYS = [*REQUIRED_KEYS, "epsilon", "agent", "waive", "conjectures", "programs", "hypotheses"]


def load(path: str | PathLike[str]) -> Instance:
    """The instance in a TOML or JSON file."""
    document = read_document(path)
    with at(path):
        return from_document(document)


def read_document(path: str | PathLike[str]) -> Any:
    """The plain data in a TOML or JSON file."""
    source = as_path(path)
    with at(path):
        try:
            with source.open(encoding="utf-8-sig") as file:
                text = file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise InvalidInput(f"cannot read it: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InvalidInput("it is not UTF-8 text; save it as UTF-8") from None
        if len(text) > limits.FILE_BYTES:
            raise LimitExceeded(
                f"the limit for a file is {limits.FILE_BYTES // 2**20} MiB; "
                "build a class this large in Python"
            )
        return parse(text, "json" if source.suffix.lower() == ".json" else None)


def as_path(path: object) -> Path:
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise expected("the path of a file", path)
    return Path(path)


def loads(text: str, syntax: Syntax | None = None) -> Instance:
    """The instance in a text."""
    return from_document(
        parse(as_a(str, text, "the text of a file").removeprefix("\ufeff"), syntax)
    )


def parse(text: str, syntax: Syntax | None = None) -> Any:
    """Plain data, with no number rounded and no key given twice. Only JSON starts with `{`."""
    guessed: Syntax = "json" if text.lstrip()[:1] == "{" else "toml"
    syntax = guessed if syntax is None else as_syntax(syntax)
    try:
        if syntax == "toml":
            return tomllib.loads(text, parse_float=lambda typed: Unquoted(typed.replace("_", "")))
        return _DECODER.decode(text)
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        cause = str(error).replace("Cannot overwrite a value", "a key is given twice")
        raise InvalidInput(f"not valid {syntax.upper()}: {cause}{_line(text, cause)}") from None
    except RecursionError:
        raise InvalidInput("lists or tables are nested too deeply") from None
    except InvalidInput:
        raise
    except ValueError:
        raise LimitExceeded("an integer has over 4,300 digits; put it in quotes") from None


def _line(text: str, cause: str) -> str:
    """The line that a parser names, in which an invisible character shows."""
    if not (number := re.search(r"line (\d+)", cause)):
        return ""
    line = text.split("\n")[int(number[1]) - 1].strip(" \t\r")
    bare_fraction = re.search(r"[=:,\[]\s*\d+\s*/\s*\d", line)
    return f", in {quoted(line)}" + ("; put a fraction in quotes" if bare_fraction else "")


def as_syntax(syntax: Syntax) -> Syntax:
    check_known("syntax", [as_name(syntax)], ["toml", "json"])
    return syntax


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        keys = quoted([key for key, _ in pairs])
        raise InvalidInput(f"the key {quoted(key)} is given twice, in the table with keys {keys}")
    return table


# Made once, as that takes longer than reading a request to the oracle.
_DECODER = json.JSONDecoder(
    parse_float=Unquoted, parse_constant=Unquoted, object_pairs_hook=_without_repeats
)


def from_document(document: object) -> Instance:
    """The instance in plain data with the structure of a file. The constructors check it."""
    if isinstance(document, Mapping) and document.get("format") is not None:
        with inside("format"):
            if as_whole(document["format"], least=1) > FORMAT:
                raise InvalidInput(
                    f"this file has a later format than {FORMAT}, the last that this uiai reads; "
                    "upgrade uiai"
                )
    _check_placed(document)
    table = given_keys(document, KEYS, REQUIRED_KEYS)
    del table["format"]
    alphabet = check_alphabet(table["alphabet"])
    with inside("gate"):
        given_keys(table["gate"], Gate.__dataclass_fields__, ["rho"])
    if "programs" in table:
        table["hypotheses"] = _with_programs(table.pop("programs"), table, alphabet)
    elif "hypotheses" in table:
        with inside("hypotheses"):
            table["hypotheses"] = read_mixture(table["hypotheses"], alphabet)
    if isinstance(table["world"], Mapping):
        with inside("world"):
            table["world"] = _generator(given_keys(table["world"], GENERATOR_KEYS, []), alphabet)
    return build(Instance, table)


def _check_placed(document: object) -> None:
    """In TOML, a key that follows a table's heading falls into that table."""
    for name, value in document.items() if isinstance(document, Mapping) else ():
        for table in value if isinstance(value, list) else [value]:
            if isinstance(table, Mapping) and (astray := [key for key in table if key in KEYS]):
                raise InvalidInput(
                    f"{name}: the key {quoted(astray[0])} belongs at the top of the file, "
                    "before the first table"
                )


def _with_programs(budgets: object, table: dict[str, Any], alphabet: tuple[Symbol, ...]) -> Mixture:
    from uiai.universal.budgets import budgeted_class, named  # here, as most files need no programs

    with inside("hypotheses"):
        tables = table.get("hypotheses", [])
        written = () if tables == [] else read_mixture(tables, alphabet)
    with inside("programs"):
        keys = ["bits", "steps"]
        listed = budgeted_class(
            alphabet, **as_table(given_keys(budgets, keys, keys), str, as_whole)
        )
    if not isinstance(table["world"], Mapping):
        with inside("world"):
            if (world := as_name(table["world"])) not in [p.name for p in written]:
                listed = named(listed, world)
    with inside("hypotheses"):
        return Mixture([*listed, *written])


def read_mixture(tables: object, alphabet: tuple[Symbol, ...], depth: int = 0) -> Mixture:
    """The class in a list of tables, each with a name, a weight and the keys of a generator."""

    def hypothesis(given: object) -> Hypothesis:
        table = given_keys(given, ["name", "weight", *GENERATOR_KEYS], ["name", "weight"])
        return Hypothesis(
            table.pop("name"), table.pop("weight"), _generator(table, alphabet, depth)
        )

    check_nesting(depth)
    return Mixture(as_list(tables, hypothesis)).over(alphabet)


def _generator(table: dict[str, Any], alphabet: tuple[Symbol, ...], depth: int = 0) -> Generator:
    match table:
        case {"emit": _} if table.keys() <= {"emit", "demanded"}:
            return Automaton("only", {"only": State(**table)})
        case {"start": start, "states": tables, **others} if not others:
            states = read_at("states", as_states, tables)
            if needs_hidden_states(start, states):
                return HiddenStates(start, states)
            return Automaton(start, states)
        case {"dirichlet": counts, **others} if others.keys() <= {"order"}:
            return Dirichlet(counts, **others)
        case {"mixture": tables, **others} if not others:
            with inside("mixture"):
                return read_mixture(tables, alphabet, depth + 1)
        case {"program": program, "steps": steps, **others} if not others:
            from uiai.universal.generator import ProgramGenerator

            program, steps = read_at("program", as_name, program), read_at("steps", as_whole, steps)
            return ProgramGenerator(program, alphabet, steps)
    if table.keys() in ({"program"}, {"steps"}):
        raise InvalidInput("give both `program` and `steps`")
    raise InvalidInput(
        "give either `emit`; both `start` and `states`; `dirichlet`; `mixture`; or both `program` "
        "and `steps`" + (f"; this has {', '.join(f'`{key}`' for key in table)}" if table else "")
    )
