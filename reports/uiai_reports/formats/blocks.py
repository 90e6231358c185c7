"""The parts of a report. All their text is plain: the formats escape it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias
from unicodedata import combining, east_asian_width


class Heading(NamedTuple):
    text: str
    level: int = 2
    anchor: str = ""


class Text(NamedTuple):
    text: str


class Formula(NamedTuple):
    """TeX, which may wrap at its line breaks. Users' text enters only through `typeset`."""

    tex: str


class Link(NamedTuple):
    """A cell or an item that leads to an anchor of the page."""

    text: str
    anchor: str


Cell: TypeAlias = str | Link | Formula


class Items(NamedTuple):
    items: Sequence[Cell]
    numbered: bool = False


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Terms(NamedTuple):
    meanings: Sequence[tuple[Cell, str]]


class Code(NamedTuple):
    text: str
    language: str = ""


class Figure(NamedTuple):
    """Inline in HTML, and in the file `name` beside the Markdown."""

    name: str
    svg: str
    caption: str


class Fold(NamedTuple):
    """Blocks that stay out of sight until the reader opens them."""

    summary: str
    blocks: Sequence[Block]
    anchor: str = ""


class Columns(NamedTuple):
    """Side by side, where there is room."""

    columns: Sequence[Sequence[Block]]


Block: TypeAlias = Heading | Text | Formula | Items | Table | Terms | Code | Figure | Fold | Columns


def figures(blocks: Iterable[Block]) -> Iterator[Figure]:
    for block in blocks:
        match block:
            case Figure():
                yield block
            case Fold(blocks=inner):
                yield from figures(inner)
            case Columns(columns):
                yield from figures(inner for column in columns for inner in column)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a file cannot drive its reader."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def columns_of(text: str) -> int:
    """How wide the text is in a monospace font."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
