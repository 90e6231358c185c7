"""Results on standard output, progress on standard error, and the exit statuses."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a report into this folder.")]

_FAILING = ("fails", "refuted")
_COLOURS = {
    "green": ("holds", "proved", "passes"),
    "red": (*_FAILING, "needed"),
    "yellow": ("undecided", "unknown"),
    "dim": ("not-applicable", "not"),
}


class Exit(IntEnum):
    WELL = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def status_of(verdicts: Iterable[str]) -> Exit:
    seen = set(verdicts)
    if seen & set(_FAILING):
        return Exit.FAILS
    return Exit.UNDECIDED if seen & set(_COLOURS["yellow"]) else Exit.WELL


def tone(cell: str) -> str:
    """The colour of a text that starts with a verdict."""
    first = cell.partition(" ")[0].rstrip(":,")
    return next((colour for colour, words in _COLOURS.items() if first in words), "")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a file cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str = "") -> None:
    print(printable(text))


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(document: object) -> None:
    print(json.dumps(document))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Cells are plain text. One that starts with a verdict takes its colour."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(printable(heading)), overflow="fold") for heading in headings]
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for row in rows:
        cells = [printable(cell) for cell in row]
        table.add_row(*(Text(cell, tone(cell)) for cell in cells))
    # Only a terminal has a width to wrap to.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """A spinner with the time so far, on a terminal only. It yields a way to change the text."""
    if not sys.stderr.isatty():
        yield lambda _text: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), TimeElapsedColumn(), label
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(text))
        yield lambda text: bar.update(task, description=printable(text))
