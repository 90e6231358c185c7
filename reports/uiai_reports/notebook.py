"""What Jupyter shows of each kind of result."""

from collections.abc import Iterator

from uiai import QUANTITIES, Evaluation, Instance, LimitExceeded, Undecidable
from uiai.words import outwards
from uiai_properties.claims.judging import ANSWERED_FALSE, Judgement, judge
from uiai_properties.search import Search
from uiai_reports import records, tables
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.moments import bracketed
from uiai_reports.explanations.sides import comparison_blocks
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.explanations.working import working
from uiai_reports.formats.blocks import Block, Cell, Fold, Formula, Table, Text
from uiai_reports.formats.html import fragment
from uiai_reports.formats.latex import exact_tex, typeset


def html(value: object) -> str:
    match value:
        case Instance():
            return fragment(instance_blocks(value))
        case Evaluation():
            return fragment([_quantities(value)])
        case Judgement():
            return fragment(_judgement(value))
        case Search():
            return fragment(_search(value))
    raise TypeError(f"a {type(value).__name__} has no view for notebooks")


def _quantities(totals: Evaluation) -> Table:
    rows = [[key, *_value(totals, key), QUANTITIES[key].meaning] for key in totals]
    return Table(["quantity", "value", "exact", "meaning"], rows)


def _value(totals: Evaluation, key: str) -> list[Cell]:
    try:
        digits, exact = totals[key].decimal(10), exact_tex(totals[key])
    except LimitExceeded:
        return ["past a limit", ""]
    except Undecidable:
        return ["undecided: from {} to {}".format(*outwards(*totals.bracket(key), 6)), ""]
    return [digits, Formula(exact) if exact else ""]


def _judgement(judged: Judgement) -> Iterator[Block]:
    yield from _verdict(judged)
    if judged.verdict == "fails" and (failure := judged.comparisons[-1]) is not ANSWERED_FALSE:
        if failure.history is not None:
            where = bracketed(failure.history)
            yield Text(f"The history is {where}, with the agent's symbols in brackets.")
        yield from comparison_blocks(failure, [], [])


def _search(search: Search) -> Iterator[Block]:
    yield Text(repr(search).partition("\n")[0])
    if found := search.counterexample:
        judged = judge(search.family.statement if search.family else search.claim, found)
        yield from _verdict(judged)
        yield from instance_blocks(found)
        yield Fold("The terms", [Text(SETUP), terms([judged.claim.symbols, ALWAYS])])
        yield Fold("The arithmetic", list(working(judged, found, 4)))
    elif search.instance:
        yield from instance_blocks(search.instance)


def _verdict(judged: Judgement) -> list[Block]:
    claim, verdict = judged.claim, tables.verdict(records.judgement(judged, 10))
    row = [claim.id, verdict, "" if judged.detail == claim.symbols else judged.detail]
    return [typeset(claim.symbols), Table(["claim", "verdict", "reach or reason"], [row])]
