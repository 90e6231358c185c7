"""Blocks as GitHub's Markdown."""

import re
from collections.abc import Iterable
from html import escape

from uiai_reports.formats.blocks import (
    Block,
    Cell,
    Code,
    Columns,
    Figure,
    Fold,
    Formula,
    Heading,
    Items,
    Link,
    Table,
    Terms,
    Text,
    printable,
)

# What GitHub would read as markup, a link, a mention, an emoji or mathematics.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+]", re.I)


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level, anchor):
            return f"{_anchor(anchor)}{'#' * level} {_plain(text)}"
        case Text(text):
            return _plain(text)
        case Formula(tex):
            return f"```math\n{tex}\n```"
        case Items(items, numbered):
            marks = (f"{i}." if numbered else "-" for i in range(1, len(items) + 1))
            return "\n".join(f"{m} {_cell(item)}" for m, item in zip(marks, items, strict=True))
        case Table(headings, rows):
            head, *body = (f"| {' | '.join(map(_cell, row))} |" for row in [headings, *rows])
            return "\n".join([head, "|" + " --- |" * len(headings), *body])
        case Terms(meanings):
            return "\n".join(f"- **{_cell(term)}**: {_plain(said)}" for term, said in meanings)
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"
        case Figure(name, _, caption):
            return f"![{_plain(caption)}]({name})\n\n{_plain(caption)}"
        case Fold(summary, blocks, anchor):
            title = escape(printable(summary).replace("\n", " "))
            opening = f"{_anchor(anchor)}<details><summary>{title}</summary>"
            return f"{opening}\n\n{markdown(blocks)}\n\n</details>"
        case Columns(columns):
            return "\n\n".join(map(markdown, columns))


def _anchor(name: str) -> str:
    return f'<a id="{escape(name)}"></a>\n\n' if name else ""


def _cell(cell: Cell) -> str:
    match cell:
        case Link(text, anchor):
            return f"[{_plain(text)}](#{anchor})"
        case Formula(tex):
            return f"$`{' '.join(tex.split())}`$"
        case str():
            return _plain(cell)


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", "\\n"))
