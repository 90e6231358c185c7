"""What the suite needs of a subject."""

import json
from abc import ABC, abstractmethod
from itertools import groupby
from typing import Any, NamedTuple

from uiai.inputs import Unquoted
from uiai.oracle.data import Reply, Request, written
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.tolerance.presets import FLOAT64, Tolerance

UNSUPPORTED = "unsupported"
ABSENT = object()
"""In place of an entry that a reply lacks."""


class Breakdown(Exception):
    """The subject gave no reply. If it is `stuck`, asking again would only waste the time."""

    def __init__(self, text: str, output: str = "", stuck: bool = False) -> None:
        super().__init__(text)
        self.output, self.stuck = output, stuck


class Read(NamedTuple):
    """What code that streams gave for so many of the first positions, and how it was fed."""

    positions: int
    result: Any
    how: str


class Subject(ABC):
    tolerance = FLOAT64
    """For its answers, unless the caller gives one."""
    dtype: str | None = None
    """Of the tensors that it takes, unless that follows from the tolerance."""
    is_program = False

    @abstractmethod
    def ask(self, question: Question) -> Reply:
        """A reply with one of `result`, `error` and `unsupported`. Raises `Breakdown`.

        Beside a result, `precision` may hold the tolerance that suits its type. Code that streams
        adds `reads`, with a `Read` for each result that it gave.
        """

    def lacks(self, op: str) -> str:
        """Why it is no use to ask for this operation, if that can be told without asking."""
        return ""

    def code(self, request: Request, tolerance: Tolerance | None) -> str:
        """Code to paste, which puts this request to the subject."""
        names, given = "assert_answers", ""
        if tolerance:
            names, given = "Tolerance, assert_answers", f", tolerance={tolerance}"
        call = f"assert_answers(subject, {_source(request)}{given})"
        return f"from uiai_properties.conformance import {names}\n{call}"

    def close(self) -> None:  # noqa: B027
        """Release what `ask` took. A later `ask` takes it again."""


def _source(data: Any) -> str:
    """As `repr`, but with long runs of one item written once."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key!r}: {_source(value)}" for key, value in data.items()) + "}"
    if not isinstance(data, list):
        return repr(data)
    runs = ((text, len(list(run))) for text, run in groupby(map(_source, data)))
    return f"[{', '.join(f'*[{t}] * {n}' if n > 8 else ', '.join([t] * n) for t, n in runs)}]"


def shown(data: Any, length: int = 100) -> str:
    if data is ABSENT:
        return "nothing"
    text = data if isinstance(data, Unquoted) else json.dumps(written(data))
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters)"
