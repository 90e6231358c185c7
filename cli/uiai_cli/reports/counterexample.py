"""The report of `uiai refute`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from uiai import Instance, LimitExceeded, dumps, from_document, limits
from uiai.display.blocks import Block, Code, Figure, Heading, Table, Text
from uiai.display.latex import typeset
from uiai.model.standard import PREMISES
from uiai_cli import records, searches, tables
from uiai_cli.records import Record
from uiai_cli.reports.plots import BLUE, GREY, RED, Line, height, plot
from uiai_cli.reports.render import write_report
from uiai_cli.reports.traces import traces_blocks, traces_record
from uiai_properties import CLAIMS, judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.judging import claim_for
from uiai_properties.explaining import proof_steps, restored
from uiai_properties.search import Search

_POINTS = 16
_MAX_MOVES = 500_000
_INSTEAD = {
    "intervention": "Here the agent conditions on its own tokens too.",
    "whole-token": "Here the agent's weights stay frozen from symbol to symbol.",
    "blind-coin": "Here ρ depends on the world's token, and r comes from its mean.",
    "held-gate": "Here the world shows one symbol, and the agent finishes the token.",
    "primitive": "Here a generator may use other rows when the agent holds the slot.",
}


def explained(search: Search) -> Record:
    """What the report adds to the record of a search."""
    instance = search.counterexample
    if instance is None:
        return {}
    statement = instance.conjectures[0]
    made = judge(statement, instance).comparisons
    plotted = statement if made[-1].history is None else "universal-bound"
    symbols = claim_for(plotted).symbols
    sides = searches.side_names(symbols)
    link = min(len(made) - 1, len(sides) - 2)  # of a chain a <= b <= c, the one that fails
    horizon = min(max(8, 2 * instance.slots), limits.SLOTS)
    if search.family:
        instance, horizon = search.family.member(instance, 64), 64
    premises = ", ".join(search.without)
    curves = [_curve(plotted, link, instance, horizon, f"without {premises}" if premises else "")]
    if premises:
        kept = restored(instance, search.without)
        curves.append(_curve(plotted, link, kept, horizon, f"with {premises}"))
    return {
        "steps": [
            records.judgement(judged) for judged in proof_steps(search.counterexample or instance)
        ],
        "traces": traces_record(search.counterexample or instance),
        "plot": {"statement": symbols, "sides": sides[link : link + 2], "curves": curves},
    }


def _curve(statement: str, link: int, instance: Instance, horizon: int, label: str) -> Record:
    """Both sides of the statement, as the horizon grows."""
    points: list[list[Any]] = []
    for slots in range(1, horizon + 1, -(-horizon // _POINTS)):
        case = Case(replace(instance, slots=slots, waive=tuple(PREMISES)), max_moves=_MAX_MOVES)
        try:
            made = judge(statement, case).comparisons[link:]
        except LimitExceeded:
            break
        if made:
            sides = (records.number(side, 12)["value"] for side in (made[0].left, made[0].right))
            points.append([slots, *sides])
    return {"label": label, "points": [point for point in points if "[" not in "".join(point[1:])]}


def write_search(folder: Path, record: Record) -> None:
    instance = record["instance"] or record["closest"]
    name = "counterexample.toml" if record["instance"] else "closest.toml"
    files = {name: dumps(from_document(instance))} if instance else {}
    blocks = [Heading(searches.headline(record), 1), *search_blocks(record, name, 2)]
    write_report(folder, record, blocks, files)


def search_blocks(record: Record, file: str, level: int) -> Iterator[Block]:
    yield typeset(record["symbols"])
    yield Text(f"{record['words']} ({record['place']}.)")
    for premise in record["without"]:
        yield Text(
            f"The premise dropped is {premise}: {PREMISES[premise]}. {_INSTEAD.get(premise, '')}"
        )
    if record["instance"]:
        yield from _counterexample(record, file, level)
    elif record["closest"]:
        yield Heading("The closest instance", level)
        yield Table(*searches.sides(record["closest_comparison"]))
        yield Code(dumps(from_document(record["closest"])), "toml")
    yield Heading("How far the search went", level)
    yield from map(Text, searches.extent(record))


def _counterexample(record: Record, file: str, level: int) -> Iterator[Block]:
    yield Heading("The counterexample", level)
    yield from map(Text, searches.finding(record))
    yield Table(*searches.sides(record["failure"]))
    yield Code(dumps(from_document(record["instance"])), "toml")
    if record["family"]:
        yield Table(*searches.growth(record))
    if "plot" in record:
        yield _figure(record, file.replace(".toml", ".svg"))
        yield Heading("Where the proof breaks", level)
        yield Text(_first_break(record["steps"]))
        yield Table(*tables.claims({"claims": record["steps"]}))
        yield from traces_blocks(record["traces"], level)
    yield Heading("Replay it", level)
    yield Code(f"uiai check {file}  # exits with 1\n{searches.command(record)}", "sh")
    statement = record["instance"]["conjectures"][0]
    snippet = (
        "import uiai\nfrom uiai_properties import judge\n\n\ndef test_counterexample():\n"
        f"    instance = uiai.load({file!r})\n"
        f'    assert judge({statement!r}, instance).verdict == "fails"'
    )
    yield Code(snippet, "python")


def _first_break(steps: list[Record]) -> str:
    if broken := next((step["id"] for step in steps if step["verdict"] == "fails"), None):
        return f"The first step to fail is {broken}: {CLAIMS[broken].symbols}."
    if step := next((step for step in steps if step["verdict"] != "holds"), None):
        return f"The proof stops at {step['id']}: {step['detail']}."
    return "Every step to the main theorem holds here: the statement asks for more."


def _figure(record: Record, name: str) -> Figure:
    statement, curves = record["plot"]["statement"], record["plot"]["curves"]
    left, right = record["plot"]["sides"]

    def line(curve: Record, column: int, label: str, colour: str) -> Line:
        slots, values = ([height(str(p[i])) for p in curve["points"]] for i in (0, column))
        return Line(label.rstrip(", "), slots, values, colour, dashed=column == 2)

    coloured = list(zip(curves, (RED, BLUE), strict=False))
    costs = [line(curve, 1, f"{left}, {curve['label']}", colour) for curve, colour in coloured]
    bounds = [line(curve, 2, f"{right}, {curve['label']}", colour) for curve, colour in coloured]
    if bounds[0].ys == bounds[-1].ys:
        bounds = [line(curves[0], 2, right, GREY)]
    svg = plot(costs + bounds, "slots", "nats" if "_kl" in left else "value")
    return Figure(name, svg, f"Both sides of {statement}, by horizon.")
