"""Write a report: one offline HTML page, Markdown for GitHub, and the record as JSON."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from uiai.display.blocks import Block, figures
from uiai.display.html import page
from uiai.display.markdown import markdown
from uiai.files.saving import write_folder
from uiai_cli.records import Record
from uiai_cli.terminal import complain


def write_report(
    folder: Path, record: Record, blocks: Sequence[Block], files: Mapping[str, str] | None = None
) -> None:
    """The first block is the title. `files` are further texts by name."""
    pages = {
        "report.html": page(blocks),
        "report.md": markdown(blocks) + "\n",
        "report.json": json.dumps(record, indent=1) + "\n",
    }
    pictures = {figure.name: figure.svg for figure in figures(blocks)}
    write_folder(folder, {**pages, **pictures, **(files or {})})
    complain(f"The report is in {folder / 'report.html'}")
