"""The report of `uiai check --vary`."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from uiai import UiaiError
from uiai.numbers.rational import rational
from uiai.words import count
from uiai_reports import sweeps, tables
from uiai_reports.explanations.terms import SETUP, terms
from uiai_reports.formats.blocks import Block, Code, Columns, Figure, Fold, Heading, Table, Text
from uiai_reports.formats.folder import report_files
from uiai_reports.formats.latex import latex, narrow_tables
from uiai_reports.formats.plots import COLOURS, GREY, Line, height, plot
from uiai_reports.records import Record


def sweep_files(record: Record) -> dict[str, str]:
    rows, keys = record["rows"], record["columns"]
    short = sweeps.table(record, lambda number: tables.rounded(number, 6))
    options = [word for k, v in record["vary"].items() for word in ("--vary", f"{k}={','.join(v)}")]
    options += [word for key in record["only"] for word in ("--quantity", key)]
    options += ["--digits", str(record["digits"])] if record["digits"] else []
    blocks: list[Block] = [
        Heading(f"A sweep of {', '.join(record['files'])}", 1),
        Text(
            f"It has {count(len(rows), 'point')}. Statuses: "
            f"{tables.tally(row['status'] for row in rows)}. The table has up to 6 digits, and "
            "sweep.csv has all that were computed."
        ),
        *_figures(record),
        short,
        Fold("What the quantities mean", [Text(SETUP), terms(keys)]),
        Code(shlex.join(["uiai", "check", *record["files"], *options, "--csv"]), "sh"),
    ]
    without_notes = Table(short.headings[:-1], [row[:-1] for row in short.rows])
    files = {
        "sweep.csv": sweeps.csv_text(sweeps.table(record)),
        "sweep.tex": latex(narrow_tables(without_notes, len(rows[0]["point"]))) + "\n",
    }
    return report_files(record, blocks) | files


def _figures(record: Record) -> Iterator[Block]:
    """Each quantity against one key, with a line for each choice of the others."""
    if not (vary := record["vary"]):
        return
    across = max(vary, key=lambda key: (None not in map(_number, vary[key]), len(vary[key])))
    lines: dict[str, list[Record]] = defaultdict(list)
    for row in record["rows"]:
        others = (f"{key} = {value}" for key, value in row["point"].items() if key != across)
        lines[", ".join(others)].append(row)
    drawn = dict(list(lines.items())[: len(COLOURS)])
    yield Columns([[_figure(key, across, drawn)] for key in record["columns"]])
    if len(drawn) < len(lines):
        yield Text(f"The plots show the first {len(drawn)} of {len(lines):,} lines.")


def _figure(key: str, across: str, lines: dict[str, list[Record]]) -> Figure:
    """A cost has its bound on the same axes, dashed."""
    costs, bounds = [], []
    for (label, rows), colour in zip(lines.items(), COLOURS, strict=False):
        xs = [row["point"][across] for row in rows]
        costs.append(_line(label, xs, [row["quantities"][key] for row in rows], colour))
        values = [row.get("bounds", {}).get(key, {"value": None}) for row in rows]
        if names := dict.fromkeys(value["name"] for value in values if value["value"]):
            name = f"the bound {' or '.join(names)}"
            bounds.append(_line(name, xs, values, colour)._replace(dashed=True))
    if bounds and all(bound.ys == bounds[0].ys for bound in bounds):
        bounds = [bounds[0]._replace(colour=GREY)]
    bounds[1:] = [bound._replace(label="") for bound in bounds[1:]]
    return Figure(f"sweep-{key}.svg", plot(costs + bounds, across, key), "")


def _line(label: str, texts: list[str], values: list[Record], colour: str) -> Line:
    numbers = [number for text in texts if (number := _number(text)) is not None]
    ys = [height(value["value"]) for value in values]
    if len(numbers) < len(texts):
        return Line(label, texts, ys, colour)
    xs, heights = zip(*sorted(zip(numbers, ys, strict=True)), strict=True)
    return Line(label, xs, heights, colour)


def _number(text: str) -> float | None:
    try:
        value = rational(text)
    except UiaiError:
        return None
    return float(value) if abs(value) < 10**100 else None
