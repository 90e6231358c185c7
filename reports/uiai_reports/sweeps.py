"""The record of a sweep as a table, and as CSV."""

import csv
import re
from collections.abc import Callable
from io import StringIO
from operator import itemgetter

from uiai_reports.formats.blocks import Table, printable
from uiai_reports.records import Record

_NUMBER = re.compile(r"-?(inf|[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)")


def table(record: Record, text: Callable[[Record], str] = itemgetter("value")) -> Table:
    rows = [
        [
            *row["point"].values(),
            *(text(n) if n["value"] else "" for n in row["quantities"].values()),
            row["status"],
            row["note"],
        ]
        for row in record["rows"]
    ]
    return Table([*record["rows"][0]["point"], *record["columns"], "status", "note"], rows)


def csv_text(table: Table) -> str:
    text = StringIO()
    lines = ([_inert(str(cell)) for cell in line] for line in [table.headings, *table.rows])
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads it."""
    text = printable(cell)
    starts_formula = text.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if starts_formula else text
