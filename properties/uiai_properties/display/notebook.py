"""What Jupyter shows of a verdict and of a search."""

from uiai import Instance
from uiai.display.blocks import Block, Fold, Table, Text
from uiai.display.html import fragment
from uiai.display.instances import instance_blocks
from uiai.display.latex import typeset
from uiai_properties.claims.judging import ANSWERED_FALSE, Judgement, Statement, judge
from uiai_properties.display.moments import bracketed
from uiai_properties.display.sides import compared
from uiai_properties.display.terms import ALWAYS, SETUP, terms
from uiai_properties.display.working import working


def judgement_html(judged: Judgement) -> str:
    blocks = _verdict(judged)
    if judged.verdict == "fails" and (failure := judged.comparisons[-1]) is not ANSWERED_FALSE:
        if failure.history is not None:
            where = bracketed(failure.history)
            blocks.append(Text(f"The history is {where}, with the agent's symbols in brackets."))
        blocks += compared(failure, [], [])
    return fragment(blocks)


def search_html(headline: str, statement: Statement | None, found: Instance | None) -> str:
    """`statement` is the one that fails on the instance."""
    blocks: list[Block] = [Text(headline)]
    if statement and found:
        judged = judge(statement, found)
        symbols = judged.claim.symbols
        blocks += [*_verdict(judged), *instance_blocks(found)]
        blocks += [
            Fold("The terms", [Text(SETUP), terms([symbols, ALWAYS])]),
            Fold("The arithmetic", list(working(judged, found, 4))),
        ]
    return fragment(blocks)


def _verdict(judged: Judgement) -> list[Block]:
    claim = judged.claim
    row = [claim.id, judged.verdict, "" if judged.detail == claim.symbols else judged.detail]
    return [typeset(claim.symbols), Table(["claim", "verdict", "reach or reason"], [row])]
