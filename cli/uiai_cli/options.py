"""A command is a function whose parameters are annotated with an `Argument` or an `Option`.

Typer does the same, but it loads pydantic, which takes a third of the time of a small check.
"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import click


@dataclass(frozen=True, kw_only=True)
class Argument:
    metavar: str
    help: str


@dataclass(frozen=True, kw_only=True)
class Option:
    """It is named after its parameter. A list repeats, and a bool is a flag."""

    help: str
    metavar: str | None = None
    min: int | None = None
    max: int | None = None


def command(name: str, function: Callable[..., None]) -> click.Command:
    declared = inspect.signature(function, eval_str=True).parameters.values()
    notes = [get_args(parameter.annotation)[1] for parameter in declared]
    arguments = [  # wrapped here and marked so, as Click would break an id at its hyphen
        "\b\n" + textwrap.fill(f"{note.metavar}: {note.help}", 76, break_on_hyphens=False)
        for note in notes
        if isinstance(note, Argument)
    ]

    def call(**values: Any) -> None:
        function(**{k: list(v) or None if isinstance(v, tuple) else v for k, v in values.items()})

    return click.Command(
        name,
        callback=call,
        params=list(map(_parameter, declared)),
        help="\n\n".join([inspect.getdoc(function) or "", *arguments]),
        short_help=(function.__doc__ or "").partition("\n")[0],
    )


def _path(typed: str) -> Path:
    if not typed:  # as from an unset variable; it would mean the present folder
        raise ValueError("the path is empty")
    return Path(typed)


def _parameter(parameter: inspect.Parameter) -> click.Parameter:
    kind, note = get_args(parameter.annotation)
    kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    repeats = get_origin(kind) is list
    kind = get_args(kind)[0] if repeats else kind
    required = parameter.default is parameter.empty
    how: dict[str, Any] = {"type": kind, "metavar": note.metavar, "required": required}
    if kind is Path:
        how |= {"type": _path, "metavar": note.metavar or "PATH"}
    if isinstance(note, Argument):
        return click.Argument([parameter.name], nargs=-1 if repeats else 1, **how)
    if note.min is not None:
        how |= {"type": click.IntRange(note.min, note.max), "metavar": "N"}
    if not required:
        how |= {"default": parameter.default, "show_default": True}
    flag = f"--{parameter.name.replace('_', '-')}"
    return click.Option([flag], help=note.help, multiple=repeats, is_flag=kind is bool, **how)
