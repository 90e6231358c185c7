"""The report of `uiai refute`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from uiai import Instance, LimitExceeded, dumps, from_document, limits
from uiai_properties import CLAIMS, CONJECTURES, PREMISES, judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.judging import claim_for
from uiai_properties.explaining import PROOF, proof_steps, restored
from uiai_properties.search import Search
from uiai_reports import records, searches, tables
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.sides import failing_sides
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.explanations.working import working
from uiai_reports.formats.blocks import Block, Code, Figure, Fold, Heading, Text
from uiai_reports.formats.folder import report_files
from uiai_reports.formats.latex import latex, typeset
from uiai_reports.formats.plots import BLUE, GREY, RED, Line, height, plot
from uiai_reports.records import Record

_POINTS = 16
_MAX_MOVES = 500_000


def explained(search: Search) -> Record:
    """What the report adds to the record of a search."""
    if (instance := search.counterexample) is None:
        return {}
    plotted = instance.conjectures[0]
    judged = judge(plotted, instance)
    sides, link = failing_sides(judged), len(judged.comparisons) - 1
    if not sides:  # they are no sums over the horizon, so the main theorem is drawn
        plotted, link = PROOF[-1], 0
        sides = CLAIMS[plotted].symbols.split(" ≤ ")
    # With every premise kept, the main theorem's proof has nothing to show.
    steps = list(map(records.judgement, proof_steps(instance))) if search.without else []
    horizon = int(min(max(8, 2 * instance.slots), limits.SLOTS))
    if search.family:
        instance, horizon = search.family.member(instance, 64), 64
    premises = ", ".join(search.without)
    curves = [_curve(plotted, link, instance, horizon, f"without {premises}" if premises else "")]
    if premises:
        kept = restored(instance, search.without)
        curves.append(_curve(plotted, link, kept, horizon, f"with {premises}"))
    drawn = {"statement": claim_for(plotted).symbols, "sides": sides, "curves": curves}
    return {"steps": steps, "plot": drawn}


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


def search_files(record: Record) -> dict[str, str]:
    blocks: list[Block] = [Heading(searches.headline(record), 1), *_statement(record)]
    files = {}
    if record["maximise"] and record["instance"]:
        best = from_document(record["instance"])
        blocks += [*map(Text, searches.finding(record)), Heading("The instance")]
        blocks += [*instance_blocks(best), Code(searches.command(record), "sh")]
        files = {"best.toml": dumps(best)}
    elif record["instance"]:
        found = Counterexample(record, "counterexample")
        blocks += [*map(Text, searches.finding(record)), Heading("The terms"), *found.terms()]
        blocks += found.blocks(2)
        files = found.files()
    elif record["closest"]:
        closest = from_document(record["closest"])
        blocks += [Heading("The closest instance"), *instance_blocks(closest)]
        blocks += [Text(f"There it has {tables.compared(record['closest_comparison'])}.")]
        files = {"closest.toml": dumps(closest)}
    blocks += [Heading("How far the search went"), *map(Text, searches.extent(record))]
    return report_files(record, blocks) | files


def _statement(record: Record) -> Iterator[Block]:
    yield typeset(
        record["symbols"].removesuffix(" < inf") if record["maximise"] else record["symbols"]
    )
    if record["claim"] in CLAIMS or record["claim"] in CONJECTURES:
        yield Text(f"{record['words']} ({record['place']}.)")
    for premise in record["without"]:
        yield Text(f"The premise “{premise}” is dropped. It says that {PREMISES[premise].words}.")
    for premise in record["assuming"]:
        yield Text(f"The premise “{premise}” is kept. It says that {PREMISES[premise].words}.")


class Counterexample:
    """What a search found, as it is read back from its file. `stem` names that file."""

    def __init__(self, record: Record, stem: str) -> None:
        self.record, self.stem = record, stem
        self.instance = from_document(record["instance"])
        self._judged = judge(self.instance.conjectures[0], self.instance)
        self._steps = record.get("steps", [])
        self._working = list(working(self._judged, self.instance))

    def terms(self) -> list[Block]:
        failing = [step["id"] for step in self._steps if step["verdict"] == "fails"]
        steps = [CLAIMS[step].symbols for step in (*failing[:1], PROOF[-1]) if self._steps]
        stated = self.record["symbols"], self._judged.claim.symbols
        return [Text(SETUP), terms([*stated, *steps, ALWAYS])]

    def files(self) -> dict[str, str]:
        return {f"{self.stem}.toml": dumps(self.instance), f"{self.stem}.tex": self._latex()}

    def blocks(self, level: int) -> Iterator[Block]:
        record = self.record
        yield Heading("The instance", level)
        yield from instance_blocks(self.instance)
        yield from (b._replace(level=level) if isinstance(b, Heading) else b for b in self._working)
        if record["family"]:
            yield Heading("How the cost grows", level)
            yield searches.growth(record)
        if self._steps:
            yield Heading("Where the proof breaks", level)
            yield from _first_break(self._steps)
            yield _figure(record, f"{self.stem}.svg")
            yield Fold("Each step of the proof", [tables.claims({"claims": self._steps})])
        elif "plot" in record and failing_sides(self._judged):
            yield Heading("At other horizons", level)
            yield _figure(record, f"{self.stem}.svg")
        yield Heading("To replay it", level)
        yield Code(f"uiai check {self.stem}.toml  # exits with 1\n{searches.command(record)}", "sh")
        yield Fold(f"The file {self.stem}.toml", [Code(dumps(self.instance), "toml")])

    def _latex(self) -> str:
        blocks = [
            Heading(searches.headline(self.record)),
            *_statement(self.record),
            *map(Text, searches.finding(self.record) if self.record["family"] else ()),
            *self.terms(),
            Heading("The instance"),
            *instance_blocks(self.instance, drawn=False),
            *self._working,
        ]
        return f"% Needs \\usepackage{{amsmath,amssymb}}.\n{latex(blocks)}\n"


def _first_break(steps: list[Record]) -> Iterator[Block]:
    proof = f"the proof of the main theorem {CLAIMS[PROOF[-1]].symbols}"
    if broken := next((CLAIMS[step["id"]] for step in steps if step["verdict"] == "fails"), None):
        yield Text(f"The first step to fail is {broken.id}, in {proof}. {broken.words}")
        yield typeset(broken.symbols)
    elif step := next((step for step in steps if step["verdict"] != "holds"), None):
        yield Text(f"No step of {proof} fails, but it stops at {step['id']}: {step['detail']}.")
    else:
        yield Text(f"Each step of {proof} holds here, as far as it was judged.")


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
