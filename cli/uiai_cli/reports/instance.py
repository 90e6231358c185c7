"""The report of `uiai check`."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from uiai import dumps
from uiai.display.blocks import Block, Code, Figure, Heading, Table, Text
from uiai_cli import tables
from uiai_cli.records import Record
from uiai_cli.reports.plots import BLUE, GREY, Line, height, plot
from uiai_cli.reports.render import write_report
from uiai_cli.reports.traces import traces_blocks, traces_record
from uiai_properties.claims.case import Case


def instance_record(case: Case) -> Record:
    """What the report adds to the record of a check."""
    costs = [slot.agent_kl.decimal(12) for slot in case.evaluation.by_slot]
    return {
        "instance": dumps(case.instance),
        "agent_kl_by_slot": costs,
        "traces": traces_record(case.instance),
    }


def write_checks(folder: Path, checks: list[Record]) -> None:
    blocks: list[Block] = [Heading(f"uiai check: {tables.count(len(checks), 'instance')}", 1)]
    files = {}
    for index, record in enumerate(checks, 1):
        suffix = f"-{index}" if len(checks) > 1 else ""
        files[f"instance{suffix}.toml"] = record["instance"]
        blocks += _blocks(record, suffix)
    write_report(folder, {"instances": checks}, blocks, files)


def _blocks(record: Record, suffix: str) -> Iterator[Block]:
    yield Heading(record["file"])
    yield Text(f"{tables.sizes(record)}. {tables.verdicts(record)}.")
    costs = list(accumulate(map(float, record["agent_kl_by_slot"])))
    slots, bound = range(len(costs)), height(record["quantities"]["bound"]["value"])
    lines = [
        Line("agent_kl", slots, costs, BLUE),
        Line("bound", slots, [bound] * len(costs), GREY, True),
    ]
    yield Figure(
        f"cost{suffix}.svg",
        plot(lines, "slots", "nats"),
        "The expected cost so far, against r · C.",
    )
    yield Heading("Quantities", 3)
    yield Table(*tables.quantities(record))
    yield Heading("Claims", 3)
    yield Table(*tables.claims(record))
    yield from traces_blocks(record["traces"], 3)
    yield Heading("The instance", 3)
    if len(record["instance"]) < 10_000:
        yield Code(record["instance"], "toml")
    yield Code(f"uiai check instance{suffix}.toml", "sh")
