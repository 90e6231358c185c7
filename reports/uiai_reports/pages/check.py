"""The report of `uiai check`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import inf

from uiai import Evaluation, Instance, LimitExceeded, dumps, loads
from uiai.numbers.rational import brief
from uiai_properties import PREMISES
from uiai_properties.claims.judging import claim_for
from uiai_reports import records, tables
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.explanations.traces import costliest_blocks
from uiai_reports.formats.blocks import (
    Block,
    Cell,
    Code,
    Columns,
    Figure,
    Fold,
    Heading,
    Table,
    Text,
)
from uiai_reports.formats.folder import report_files
from uiai_reports.formats.latex import typeset
from uiai_reports.formats.plots import BLUE, GREEN, GREY, Line, height, plot
from uiai_reports.records import Record

_HORIZONS = 2, 4, 8, 16, 32, 64, 128  # for an endless instance, as far as they are cheap
_MAX_MOVES = 2_000_000
_VISIBLE = 1e-4


def instance_record(totals: Evaluation) -> Record:
    """What the report adds to the record of a check."""
    instance = totals.instance
    finite = _first_slots(instance) if instance.slots == inf else totals
    return {
        "instance": dumps(instance),
        "agent_kl_by_slot": [slot.agent_kl.decimal(10) for slot in finite.by_slot],
        "bounds": records.bounds(totals, ["agent_kl"]),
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
    blocks: list[Block] = [Heading(f"A check of {len(checks):,} instances", 1)] if several else []
    files = {}
    for index, record in enumerate(checks, 1):
        suffix = f"-{index}" if several else ""
        files[f"instance{suffix}.toml"] = record["instance"]
        blocks += _blocks(record, suffix, 2 if several else 1)
    return report_files({"instances": checks}, blocks) | files


def _blocks(record: Record, suffix: str, level: int) -> Iterator[Block]:
    instance, claims = loads(record["instance"]), record.get("claims", [])
    yield Heading(record["file"], level)
    verdicts = f" {tables.verdicts(record)}." if claims else ""
    yield Text(f"It has {tables.sizes(record)}.{verdicts}")
    if troubles := [c for c in claims if records.answer(c) in ("fails", "undecided")]:
        yield tables.claims({"claims": troubles})
    yield _figure(record, f"cost{suffix}.svg")
    yield Heading("Quantities", level + 1)
    yield tables.quantities(record)
    yield from map(Text, tables.theorem_note(record))
    meanings = terms([*record["quantities"], ALWAYS, "ε"])
    yield Fold("What they mean", [Text(f"{SETUP} Here ε = {brief(instance.epsilon)}."), meanings])
    for key in record.get("distributions", {}):
        yield Heading(f"The distribution of {key}", level + 1)
        yield Columns([[figure] for figure in _distribution_figures(record, key, suffix)])
        yield Fold("The same as a table", [tables.distribution(record, key)])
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
    yield Fold("The runs that cost most", list(costliest_blocks(instance)))
    yield Code(f"uiai check instance{suffix}.toml", "sh")


def _figure(record: Record, name: str) -> Figure:
    costs = list(accumulate(map(height, record["agent_kl_by_slot"])))
    slots = range(len(costs))

    def level(label: str, value: str | None, colour: str) -> Line:
        return Line(label, slots, [height(value)] * len(costs), colour, dashed=True)

    bound = record["bounds"].get("agent_kl", {"name": "r · C", "value": None})
    lines = [Line("agent_kl", slots, costs, BLUE)]
    total = record["quantities"].get("agent_kl", {})
    if "lower" in total and total["value"]:
        lines.append(level("its limit over all slots", total["value"], GREEN))
    elif "lower" in total:
        lines.append(level("its limit is at least this", total["lower"], GREEN))
    lines.append(level(f"the bound {bound['name']}", bound["value"], GREY))
    caption = f"The expected cost so far, against the bound {bound['name']}."
    return Figure(name, plot(lines, "slots", "nats"), caption)


def _distribution_figures(record: Record, key: str, suffix: str) -> Iterator[Figure]:
    """Counts that are too unlikely to show are left off the right end."""
    chances = [height(chance["value"]) for chance in record["distributions"][key]]
    shown = 2 + max((k for k, chance in enumerate(chances) if chance > _VISIBLE), default=0)
    counts = range(len(chances))[:shown]
    svg = plot([Line("", counts, chances[:shown], bars=True)], key, "chance")
    yield Figure(f"distribution-{key}{suffix}.svg", svg, "The chance of each count in one run.")
    if key == "large_deviations" and (tail := record["deviation_tail"][:shown]):
        ks = [each["k"] for each in tail]
        real, bound = (
            [height(each[side]["value"]) for each in tail] for side in ("chance", "bound")
        )
        lines = [Line("k or more", ks, real), Line("r · C / (2ε²k)", ks, bound, GREY, dashed=True)]
        svg = plot(lines, "k", "chance", log_y=True)
        caption = "The tail, against the bound that deviation-tail gives it under its premises."
        yield Figure(f"deviation-tail{suffix}.svg", svg, caption)
