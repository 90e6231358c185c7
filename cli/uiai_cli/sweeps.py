"""`uiai check --vary`: a row for each point of a grid."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from uiai import InvalidInput
from uiai.errors import at, quoted
from uiai.files.reading import parse
from uiai.sweeps import asked, grid
from uiai_cli.terminal import Exit, complain, progress, save_report, say, say_json, say_table
from uiai_reports import sweeps
from uiai_reports.records import Question

# The first of these that a row has is the exit status.
_STATUSES = {"fails": Exit.FAILS, "past-limit": Exit.BAD_INPUT, "undecided": Exit.UNDECIDED}


def check_sweep(
    files: Sequence[Path],
    vary: Sequence[str],
    question: Question,
    *,
    csv: bool,
    json: bool,
    out: Path | None,
) -> Exit:
    keys, typed = list(asked(question.keys)), _options(vary)
    values = {key: list(map(_value, texts)) for key, texts in typed.items()}
    points = [(file, point) for file in files for point in grid(file, values, taken=keys)]
    rows = []
    with progress("sweeping") as report:
        for index, (file, point) in enumerate(points, 1):
            report(f"point {index:,} of {len(points):,}")
            shown = {"file": str(file)} if len(files) > 1 else {}
            shown |= {k: _as_typed(v, values[k], typed[k]) for k, v in point.settings.items()}
            rows.append({"point": shown, **sweeps.row(point, question, with_bounds=bool(out))})
    asked_for = {"files": list(map(str, files)), "vary": typed, "only": list(question.keys)}
    record = {**asked_for, "digits": question.digits, **sweeps.aligned(keys, rows)}
    if json:
        for row in record["rows"]:
            say_json(row)
    elif csv:
        say(sweeps.csv_text(sweeps.table(record)).removesuffix("\n"))
    else:
        say_table(*sweeps.table(record))
    if out:
        from uiai_reports.pages.sweep import sweep_files

        save_report(out, sweep_files(record))
    seen = [row["status"] for row in rows]
    if past := seen.count("past-limit"):
        complain(f"uiai: a limit was passed at {past} of the {len(rows)} points; see their notes")
    return next((code for status, code in _STATUSES.items() if status in seen), Exit.WELL)


def _options(vary: Sequence[str]) -> dict[str, list[str]]:
    typed: dict[str, list[str]] = {}
    for option in vary:
        key, _, listed = map(str.strip, option.partition("="))
        texts = list(_split(listed))
        if not key or not all(texts):
            raise InvalidInput(f"--vary {quoted(option)}: write it like gate.rho=1/4,1/2")
        if key in typed:
            raise InvalidInput(f"--vary: {quoted(key)} is given twice; list its values once")
        typed[key] = texts
    return typed


def _split(listed: str) -> Iterator[str]:
    """At the commas that stand outside quotes, lists and tables."""
    depth = start = 0
    for mark in re.finditer(r"""\"(?:\\.|[^"\\])*"|'[^']*'|[\[\]{},]""", listed):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and not depth:
            yield listed[start : mark.start()].strip()
            start = mark.end()
    yield listed[start:].strip()


def _value(text: str) -> Any:
    """As TOML, except that a fraction, a decimal or a name needs no quotes."""
    if not re.fullmatch(r"""-?(0|[1-9][0-9]*)|true|false|[\[{"'].*""", text):
        return text
    with at(f"--vary: {quoted(text)}"):
        return parse(f"value = {text}", "toml")["value"]


def _as_typed(value: Any, values: list[Any], texts: list[str]) -> str:
    text = next(text for each, text in zip(values, texts, strict=True) if each is value)
    return value if type(value) is str else text
