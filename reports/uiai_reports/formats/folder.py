"""The files of a report: one offline HTML page, Markdown for GitHub, and the record as JSON."""

import json
from collections.abc import Sequence

from uiai_reports.formats.blocks import Block, figures
from uiai_reports.formats.html import page
from uiai_reports.formats.markdown import markdown


def report_files(record: object, blocks: Sequence[Block]) -> dict[str, str]:
    """Each file's text by its name. The first block is the title."""
    return {
        "report.html": page(blocks),
        "report.md": markdown(blocks) + "\n",
        "report.json": json.dumps(record, indent=1) + "\n",
        **{figure.name: figure.svg for figure in figures(blocks)},
    }
