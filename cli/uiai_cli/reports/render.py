"""Write a report: one offline HTML page, Markdown for GitHub, and the record as JSON."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from uiai.files.saving import write_folder
from uiai_cli.records import Record
from uiai_cli.reports.blocks import Block, Code, Figure, Formula, Heading, Items, Link, Table, Text
from uiai_cli.terminal import complain, printable, tone

# What GitHub would read as markup, a link, a mention, an emoji or mathematics.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+]", re.I)


def write_report(
    folder: Path, record: Record, blocks: Sequence[Block], files: Mapping[str, str] | None = None
) -> None:
    """The first block is the title. `files` are further texts by name."""
    figures = {block.name: block.svg for block in blocks if isinstance(block, Figure)}
    pages = {
        "report.html": html(blocks),
        "report.md": "\n\n".join(map(markdown, blocks)) + "\n",
        "report.json": json.dumps(record, indent=1) + "\n",
    }
    write_folder(folder, {**pages, **figures, **(files or {})})
    complain(f"The report is in {folder / 'report.html'}")


def html(blocks: Sequence[Block]) -> str:
    templates = Environment(
        loader=PackageLoader("uiai_cli.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(printable=printable, tone=tone)
    return templates.get_template("page.html").render(blocks=blocks)


def markdown(block: Block) -> str:
    match block:
        case Heading(text, level, anchor):
            return (
                f'<a id="{anchor}"></a>\n\n' if anchor else ""
            ) + f"{'#' * level} {_plain(text)}"
        case Text(text):
            return _plain(text)
        case Formula(text):
            return f"> **{_plain(text)}**"
        case Items(items):
            return "\n".join(f"{i}. {_plain(item)}" for i, item in enumerate(items, 1))
        case Table(headings, rows):
            head, *body = (" | ".join(map(_cell, row)) for row in [headings, *rows])
            return "\n".join(
                f"| {line} |" for line in [head, " | ".join(["---"] * len(headings)), *body]
            )
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"
        case Figure(name, _, caption):
            return f"![{_plain(caption)}]({name})\n\n{_plain(caption)}"


def _cell(cell: str | Link) -> str:
    return f"[{_plain(cell.text)}](#{cell.anchor})" if isinstance(cell, Link) else _plain(cell)


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", "\\n"))
