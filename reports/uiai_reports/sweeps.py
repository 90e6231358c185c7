"""The rows of a sweep, as records, as a table and as CSV."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable
from io import StringIO
from itertools import chain
from operator import itemgetter

from uiai import LimitExceeded
from uiai.sweeps import Point
from uiai.words import listed
from uiai_reports import records, tables
from uiai_reports.formats.blocks import Table, printable
from uiai_reports.records import Question, Record

_NUMBER = re.compile(r"-?(inf|[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)")


def row(point: Point, question: Question, with_bounds: bool) -> Record:
    try:
        record, totals = records.check(point.build(), question)
    except LimitExceeded as error:
        return {"status": "past-limit", "note": str(error), "quantities": {}}
    if with_bounds:
        record["bounds"] = records.bounds(totals, record["quantities"])
    claims, numbers = record.get("claims", []), record["quantities"].items()
    failing = [claim["id"] for claim in claims if claim["verdict"] == "fails"]
    open_ = [claim["id"] for claim in claims if records.answer(claim) == "undecided"]
    open_ += [f"{key} is from {n['lower']} to {n['upper']}" for key, n in numbers if not n["value"]]
    status = "fails" if failing else "undecided" if open_ else "ok" if claims else "computed"
    qualified = defaultdict(list)
    for claim in claims:
        if (verdict := tables.verdict(claim)) != claim["verdict"]:
            qualified[verdict].append(claim["id"])
    notes = failing or open_ or [f"{said}: {listed(ids)}" for said, ids in qualified.items()]
    return {"status": status, "note": "; ".join(notes), **record}


def aligned(keys: list[str], rows: list[Record]) -> Record:
    """Rows with the same columns: some show a further quantity, and a limit leaves none."""
    columns = list(dict.fromkeys(chain(keys, *(row["quantities"] for row in rows))))
    for row in rows:
        row["quantities"] = {key: row["quantities"].get(key, {"value": None}) for key in columns}
    return {"columns": columns, "rows": rows}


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
