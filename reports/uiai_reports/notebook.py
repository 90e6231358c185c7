"""What Jupyter shows of each kind of result."""

from collections.abc import Iterator

from uiai import QUANTITIES, Evaluation, Instance, LimitExceeded
from uiai.fast import PredictorScore
from uiai_properties.claims.judging import ANSWERED_FALSE, Judgement, judge
from uiai_properties.search import Search
from uiai_reports import records, tables
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.moments import bracketed
from uiai_reports.explanations.sides import sides_blocks
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.explanations.working import working
from uiai_reports.formats.blocks import Block, Figure, Fold, Table, Text
from uiai_reports.formats.html import fragment
from uiai_reports.formats.latex import typeset
from uiai_reports.formats.plots import BLUE, RED, Line, plot
from uiai_reports.records import DIGITS_TO_READ, Record


def html(value: object) -> str:
    match value:
        case Instance():
            return fragment(instance_blocks(value))
        case Evaluation():
            return fragment(_quantities(value))
        case Judgement():
            return fragment(_judgement(value))
        case Search():
            return fragment(_search(value))
        case PredictorScore():
            return fragment(_score(value))
    raise TypeError(f"a {type(value).__name__} has no view for notebooks")


def _quantities(totals: Evaluation) -> Iterator[Block]:
    record: Record = {"quantities": {}}
    for key in totals:
        try:
            record["quantities"][key] = records.quantity(totals, key, DIGITS_TO_READ, exact=False)
        except LimitExceeded:
            record["quantities"][key] = {"value": "past a limit", "exact": None}
    headings, rows = tables.quantities(record)
    meanings = (QUANTITIES[key].meaning for key in totals)
    yield Table([*headings, "meaning"], [[*row, next(meanings)] for row in rows])
    yield from map(Text, tables.theorem_note(record))


def _judgement(judged: Judgement) -> Iterator[Block]:
    yield from _verdict(judged)
    if judged.verdict == "fails" and (failure := judged.comparisons[-1]) is not ANSWERED_FALSE:
        if failure.history is not None:
            where = bracketed(failure.history)
            yield Text(f"The history is {where}, with the agent's symbols in brackets.")
        yield from sides_blocks(judged)


def _search(search: Search) -> Iterator[Block]:
    yield Text(repr(search).partition("\n")[0])
    if found := search.counterexample:
        judged = judge(search.family.statement if search.family else search.claim, found)
        yield from _verdict(judged)
        yield from instance_blocks(found)
        yield Fold("The terms", [Text(SETUP), terms([judged.claim.symbols, ALWAYS])])
        yield Fold("The arithmetic", list(working(judged, found)))
    elif search.instance:
        yield from instance_blocks(search.instance)


def _verdict(judged: Judgement) -> list[Block]:
    claim, verdict = judged.claim, tables.verdict(records.judgement(judged, DIGITS_TO_READ))
    row = [claim.id, verdict, "" if judged.detail == claim.symbols else judged.detail]
    return [typeset(claim.symbols), Table(["claim", "verdict", "reach or reason"], [row])]


def _score(score: PredictorScore) -> Iterator[Block]:
    yield Text(score.finding)
    rows = [
        ["the intervention mixture", "the predictor", *score.to_intervention.rounded()],
        ["the conditioning mixture", "the predictor", *score.to_conditioning.rounded()],
        ["the conditioning mixture", "the intervention mixture", *score.separation.rounded()],
    ]
    yield Table(["KL from", "to", "nats a symbol", "standard error"], rows)
    lines = []
    for (name, estimates), colour in zip(score.by_position.items(), (BLUE, RED), strict=True):
        means, margins = [e.mean for e in estimates], [e.standard_error or 0 for e in estimates]
        positions = range(1, len(estimates) + 1)
        lines.append(Line(f"from the {name} mixture", positions, means, colour, margins=margins))
    caption = (
        f"Estimates from {score.runs:,} runs; they certify nothing. A band is one standard error."
    )
    yield Figure("score.svg", plot(lines, "symbols seen", "KL to the predictor"), caption)
