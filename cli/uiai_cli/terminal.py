"""Results on standard output, and progress and complaints on standard error."""

import errno
import json
import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from shutil import get_terminal_size
from threading import Event, Thread
from time import monotonic
from typing import Annotated

import click

from uiai.files.saving import RECEIPT, replace_result, unused
from uiai.words import listed
from uiai_cli.options import Option
from uiai_cli.status import Exit as Exit
from uiai_reports.formats.blocks import Block, Heading, Table, Text, columns_of, printable

_FAILING = ("fails", "refuted")
_UNSETTLED = ("undecided", "unknown", "inconclusive")

_held: list[str] | None = None
"""What a command with `--out` has said. A reader that stalls or leaves must not cost the files."""


Json = Annotated[bool, Option(help="Print the result as JSON.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Write a report into this folder."),
]


@contextmanager
def files_first() -> Iterator[None]:
    """Hold back what is said until the end, and print it then even if the files failed."""
    global _held
    _held = lines = list[str]()
    try:
        yield
    finally:
        _held = None
        if lines:
            _write("\n".join(lines))


def status_of(verdicts: Iterable[str]) -> Exit:
    seen = set(verdicts)
    if seen.intersection(_FAILING):
        return Exit.FAILS
    return Exit.UNDECIDED if seen.intersection(_UNSETTLED) else Exit.WELL


def _write(text: str) -> None:
    if _held is not None:
        _held.append(text)
        return
    try:
        print(text, flush=True)
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
            raise SystemExit(Exit.CLOSED_PIPE) from None
        error.filename = "standard output"
        raise


def say(text: str = "") -> None:
    _write(printable(text))


def say_json(document: object) -> None:
    _write(json.dumps(document))


def complain(text: str) -> None:
    with suppress(OSError):  # there is nowhere left to report it
        print(printable(text), file=sys.stderr)


def save_result(folder: Path, files: Mapping[str, str]) -> None:
    """Call it after the result is said, so that a folder that is refused does not cost that."""
    if kept := replace_result(folder, files):
        complain(f"Kept from an earlier result: {listed(map(str, kept))}")


def save_report(folder: Path, files: Mapping[str, str], cut_short: bool = False) -> None:
    if cut_short and (folder / RECEIPT).exists():
        complain(f"The earlier result in {folder} is kept, as this run was cut short.")
        folder = unused(folder / "interrupted")
    save_result(folder, files)
    complain(f"The report is in {folder / 'report.html'}")


def say_blocks(blocks: Iterable[Block]) -> None:
    """The headings, sentences and tables of a report, with an empty line after each."""
    for block in blocks:
        match block:
            case Table(headings, rows):
                say_table(headings, rows)
            case Heading(text) | Text(text):
                say(text)
        say()


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are plain text. On a terminal they wrap, and a row that fails is red."""
    table = [[printable(str(cell)) for cell in row] for row in [headings, *rows]]
    widths = [
        max(map(columns_of, "\n".join(cells).split("\n"))) for cells in zip(*table, strict=True)
    ]
    gaps = 2 * len(widths) - 2
    on_terminal = os.isatty(1) and sys.stdout.isatty()
    room = get_terminal_size().columns - gaps
    while on_terminal and sum(widths) > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    head, *body = (_row(row, widths) for row in table)
    if on_terminal and not os.environ.get("NO_COLOR"):
        for i, row in enumerate(table[1:]):
            if any(cell.startswith(_FAILING) for cell in row):
                body[i] = click.style(body[i], fg="red")
    _write("\n".join([head, "─" * (sum(widths) + gaps), *body]))


def _row(cells: list[str], widths: list[int]) -> str:
    def padded(text: str, width: int) -> str:
        return text + " " * (width - columns_of(text))

    lines = zip_longest(*map(_wrapped, cells, widths), fillvalue="")
    return "\n".join("  ".join(map(padded, line, widths)).rstrip() for line in lines)


def _wrapped(cell: str, width: int) -> list[str]:
    return [
        part
        for line in cell.split("\n")
        for part in (textwrap.wrap(line, width) if columns_of(line) > width else [line])
    ]


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """Show the time so far and a text, on standard error. It yields a cheap way to change the text.

    A terminal has one line, redrawn, that is gone at the end. A log gets a line after 5 seconds,
    and then ever fewer.
    """
    done, start, on_terminal = Event(), monotonic(), os.isatty(2)

    def update(latest: str) -> None:
        nonlocal text
        text = latest

    def show() -> None:
        line = ""
        while not done.wait(0.25 if on_terminal else min(monotonic() - start + 5, 60)):
            minutes, seconds = divmod(int(monotonic() - start), 60)
            line = f"{minutes}:{seconds:02} {printable(text)}".replace("\n", " ")
            _draw(line, on_terminal)
        if line and on_terminal:
            _draw("", on_terminal)

    shower = Thread(target=show, daemon=True)
    shower.start()
    try:
        yield update
    finally:
        done.set()
        shower.join()


def _draw(line: str, on_terminal: bool) -> None:
    with suppress(OSError):
        if on_terminal:
            line = f"\r{line[: (os.get_terminal_size(2).columns or 80) - 1]}\x1b[K\r"
        os.write(2, (line if on_terminal else f"{line}\n").encode())
