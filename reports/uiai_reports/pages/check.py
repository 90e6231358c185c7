"""The report of `uiai check`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import inf

from uiai import Evaluation, Instance, LimitExceeded, dumps, loads
from uiai.numbers.rational import brief
from uiai.words import count
from uiai_properties import PREMISES
from uiai_properties.claims.judging import claim_for
from uiai_reports import records, tables
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.explanations.traces import traces_fold, traces_record
from uiai_reports.formats.blocks import Block, Cell, Code, Figure, Fold, Heading, Table, Text
from uiai_reports.formats.folder import report_files
from uiai_reports.formats.latex import typeset
from uiai_reports.formats.plots import BLUE, GREEN, GREY, Line, height, plot
from uiai_reports.records import Record

_HORIZONS = 2, 4, 8, 16, 32, 64, 128  # for an endless instance, as far as they are cheap
_ENDS = {"lower": "at least this", "upper": "at most this"}
_MAX_MOVES = 2_000_000
_LONGEST_FILE = 10_000


def instance_record(totals: Evaluation) -> Record:
    """What the report adds to the record of a check."""
    instance = totals.instance
    finite = _first_slots(instance) if instance.slots == inf else totals
    return {
        "instance": dumps(instance),
        "agent_kl_by_slot": [slot.agent_kl.decimal(10) for slot in finite.by_slot],
        "bound": records.quantity(totals, "bound", 10, exact=False)["value"],
        "traces": traces_record(instance),
    }


def _first_slots(instance: Instance) -> Evaluation:
    totals = Evaluation(replace(instance, slots=1))
    with suppress(LimitExceeded):
        for slots in _HORIZONS:
            longer = Evaluation(replace(instance, slots=slots), _MAX_MOVES)
            totals = longer if longer.by_slot else totals
    return totals


def check_files(checks: list[Record]) -> dict[str, str]:
    several = len(checks) > 1
    blocks: list[Block] = [Heading(f"A check of {count(len(checks), 'instance')}", 1)] * several
    files = {}
    for index, record in enumerate(checks, 1):
        suffix = f"-{index}" * several
        files[f"instance{suffix}.toml"] = record["instance"]
        blocks += _blocks(record, suffix, 1 + several)
    return report_files({"instances": checks}, blocks) | files


def _blocks(record: Record, suffix: str, level: int) -> Iterator[Block]:
    instance, claims = loads(record["instance"]), record.get("claims", [])
    yield Heading(record["file"], level)
    verdicts = f" {tables.verdicts(record)}." if claims else ""
    yield Text(f"It has {tables.sizes(record)}.{verdicts}")
    if troubles := [c for c in claims if c.get("answer", c["verdict"]) in ("fails", "undecided")]:
        yield tables.claims({"claims": troubles})
    yield _figure(record, f"cost{suffix}.svg")
    yield Heading("Quantities", level + 1)
    yield tables.quantities(record)
    meanings = terms([*record["quantities"], ALWAYS, "ε"])
    yield Fold("What they mean", [Text(f"{SETUP} Here ε = {brief(instance.epsilon)}."), meanings])
    if claims:
        yield Heading("Claims", level + 1)
        for premise in instance.waive:
            yield Text(
                f"The premise “{premise}” is waived. It says that {PREMISES[premise].words}."
            )
        yield tables.claims(record)
        stated = [claim_for(claim["id"]) for claim in claims]
        says: list[list[Cell]] = [[c.id, typeset(c.symbols), c.words] for c in stated]
        yield Fold("What they say", [Table(["claim", "statement", "in words"], says)])
    yield Heading("The instance", level + 1)
    yield from instance_blocks(instance)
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
