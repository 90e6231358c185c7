"""The parts of a report. All their text is plain: the renderers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    anchor: str = ""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Formula:
    text: str


@dataclass(frozen=True)
class Items:
    items: Sequence[str]


class Link(NamedTuple):
    """A table cell that leads to a heading's anchor."""

    text: str
    anchor: str


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Link]]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Figure:
    """Inline in the HTML page, and in the file `name` beside the Markdown."""

    name: str
    svg: str
    caption: str


Block: TypeAlias = Heading | Text | Formula | Items | Table | Code | Figure
