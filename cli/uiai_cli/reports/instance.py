"""The report of `uiai check`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import inf
from pathlib import Path

from uiai import Evaluation, LimitExceeded, dumps, loads
from uiai.display.blocks import Block, Code, Figure, Fold, Heading, Table, Text
from uiai.display.instances import instance_blocks
from uiai.display.words import count
from uiai_cli import records, tables
from uiai_cli.records import Record
from uiai_cli.reports.plots import BLUE, GREEN, GREY, Line, height, plot
from uiai_cli.reports.render import write_report
from uiai_cli.reports.traces import traces_fold, traces_record
from uiai_properties.claims.case import Case
from uiai_properties.display.terms import ALWAYS, SETUP, terms

_HORIZONS = 2, 4, 8, 16, 32, 64, 128  # for an endless instance, as far as they are cheap
_ENDS = {"lower": "at least this", "upper": "at most this"}
_MAX_MOVES = 2_000_000
_LONGEST_FILE = 10_000


def instance_record(case: Case) -> Record:
    """What the report adds to the record of a check."""
    return {
        "instance": dumps(case.instance),
        "agent_kl_by_slot": [slot.agent_kl.decimal(10) for slot in _finite(case).by_slot],
        "bound": records.quantity(case.evaluation, "bound", 10, exact=False)["value"],
        "traces": traces_record(case.instance),
    }


def _finite(case: Case) -> Evaluation:
    if case.instance.slots != inf:
        return case.evaluation
    totals = Evaluation(replace(case.instance, slots=1))
    with suppress(LimitExceeded):
        for slots in _HORIZONS:
            longer = Evaluation(replace(case.instance, slots=slots), _MAX_MOVES)
            totals = longer if longer.by_slot else totals
    return totals


def write_checks(folder: Path, checks: list[Record]) -> None:
    several = len(checks) > 1
    blocks: list[Block] = [Heading(f"A check of {count(len(checks), 'instance')}", 1)] * several
    files = {}
    for index, record in enumerate(checks, 1):
        suffix = f"-{index}" * several
        files[f"instance{suffix}.toml"] = record["instance"]
        blocks += _blocks(record, suffix, 1 + several)
    write_report(folder, {"instances": checks}, blocks, files)


def _blocks(record: Record, suffix: str, level: int) -> Iterator[Block]:
    yield Heading(record["file"], level)
    verdicts = f" {tables.verdicts(record)}." if record.get("claims") else ""
    yield Text(f"It has {tables.sizes(record)}.{verdicts}")
    yield _figure(record, f"cost{suffix}.svg")
    yield Heading("Quantities", level + 1)
    yield Table(*tables.quantities(record))
    yield Fold("What they mean", [Text(SETUP), terms([*record["quantities"], ALWAYS])])
    if record.get("claims"):
        yield Heading("Claims", level + 1)
        yield Table(*tables.claims(record))
    yield Heading("The instance", level + 1)
    yield from instance_blocks(loads(record["instance"]))
    yield traces_fold(record["traces"])
    if len(record["instance"]) < _LONGEST_FILE:
        yield Fold(f"The file instance{suffix}.toml", [Code(record["instance"], "toml")])
    yield Code(f"uiai check instance{suffix}.toml", "sh")


def _figure(record: Record, name: str) -> Figure:
    costs = list(accumulate(map(height, record["agent_kl_by_slot"])))
    slots = range(len(costs))

    def level(label: str, value: str | None, colour: str) -> Line:
        return Line(label, slots, [height(value)] * len(costs), colour, dashed=True)

    lines = [Line("agent_kl", slots, costs, BLUE), level("the bound r · C", record["bound"], GREY)]
    caption = "The expected cost so far, against r · C."
    total = record["quantities"].get("agent_kl", {})
    if "lower" in total and total["value"]:
        lines.insert(1, level("its limit over all slots", total["value"], GREEN))
        caption = "The expected cost so far, against its limit and r · C."
    elif "lower" in total:
        ends = (level(f"its limit is {side}", total[end], GREEN) for end, side in _ENDS.items())
        lines[1:1] = ends
        caption = "The expected cost so far, against r · C and the bracket around its limit."
    return Figure(name, plot(lines, "slots", "nats"), caption)
