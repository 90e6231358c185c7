"""The report of `uiai verify`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from uiai import dumps, evaluate, from_document
from uiai.display.blocks import Block, Code, Figure, Heading, Items, Link, Table, Text
from uiai.numbers.nonlinear import divide
from uiai_cli import records, searches, tables, verification
from uiai_cli.records import Record
from uiai_cli.reports import matrix
from uiai_cli.reports.counterexample import search_blocks
from uiai_cli.reports.plots import BLUE, GREY, Line, plot
from uiai_cli.reports.render import write_report
from uiai_properties import CLAIMS, CONJECTURES
from uiai_properties.bundled import bundled
from uiai_properties.search import refute

NOTES = (
    "The standard setup asks only that each ρ_i lie between 0 and 1. The bound also needs their "
    "odds to be bounded, which the transfer lemma does assume.",
    "If ⊥ ends the run, the agent cannot be sure of infinitely many slots, because a universal "
    "class has generators that halt. None of the bounds uses that assumption.",
    "Read π := M as the interventional mixture, with one hypothesis for a whole token. The bound "
    "fails both for an agent that conditions on its own tokens and for one that redraws the "
    "hypothesis at each symbol.",
    "The counterfactual and the third-party action are “the same random block” in law. For the "
    "tokens themselves to be equal, the two must share the draw that ends the token.",
    "The corollary on imitation needs a prefix-free code for actions. Without one, μ cannot tell "
    "from the symbols where a token ended.",
    "The bound is tight. It speaks only of the history that is realised, and does not say when "
    "the last mistake comes.",
)


def audit_record(claims: list[Record], seed: int, report: Callable[[str], None]) -> Record:
    false = []
    for conjecture in CONJECTURES:
        report(f"refuting {conjecture}")
        false.append(searches.search_record(matrix.finished(refute(conjecture, seed=seed))))
    return {
        "matrix": matrix.matrix_record(claims, seed, report),
        "false_statements": false,
        "tightness": [_tight(slots) for slots in (1, 2, 3, 4, 6, 8, 12, 16, 24)],
        "notes": list(NOTES),
    }


def _tight(slots: int) -> Record:
    totals = evaluate(replace(bundled()["tight"], slots=slots))
    share = divide(totals.agent_kl, totals.bound)
    values = {"agent_kl": totals.agent_kl, "bound": totals.bound, "share": share}
    return {"slots": slots, **{key: records.number(value) for key, value in values.items()}}


def write_audit(folder: Path, record: Record) -> None:
    found = {matrix.name(cell): cell["search"] for cell in record["matrix"] if "search" in cell}
    found |= {search["claim"]: search for search in record["false_statements"]}
    files = {
        f"{name}.toml": dumps(from_document(search["instance"]))
        for name, search in found.items()
        if search["instance"]
    }
    write_report(folder, record, list(_blocks(record)), files)


def _blocks(record: Record) -> Iterator[Block]:
    claims = record["claims"]
    yield Heading("An audit of Universal Artificial Intelligence as Imitation", 1)
    yield Text(
        "Pedro A. Ortega's technical report of March 2026, checked in exact arithmetic. "
        f"Of {len(claims)} claims, {sum(c['proved'] for c in claims)} are proved for every finite "
        f"size, and {sum(c['verdict'] != 'holds' for c in claims)} fail or are undecided. "
        "Some of the report's definitions were reconstructed; "
        "the manual's page on the model marks which."
    )
    yield Code(f"uiai verify --seed {record['seed']} --out DIR", "sh")
    yield Heading("The claims")
    headings, rows = verification.table(claims)
    stated = [[row[0], CLAIMS[row[0]].symbols, *row[1:]] for row in rows]
    yield Table([headings[0], "statement", *headings[1:]], stated)
    yield from map(Text, verification.LEGEND.splitlines())
    yield Heading("Notes for a reader of the report")
    yield Items(record["notes"], numbered=True)
    yield from matrix.matrix_blocks(record["matrix"])
    yield from _tightness(record["tightness"])
    yield Heading("Tempting and false")
    false = record["false_statements"]
    links: list[list[str | Link]] = [
        [s["words"], s["symbols"], Link(s["verdict"], s["claim"])] for s in false
    ]
    yield Table(["statement", "in symbols", "verdict"], links)
    yield from _proofs(claims)
    yield from matrix.evidence_blocks(record["matrix"])
    for search in false:
        yield Heading(searches.headline(search), 3, search["claim"])
        yield from search_blocks(search, f"{search['claim']}.toml", 4)


def _tightness(points: list[Record]) -> Iterator[Block]:
    yield Heading("The bound is tight")
    yield Text(
        "Two hypotheses agree on every prompt and give opposite labels; the world has weight 1/4, "
        "and ρ = 2/3. The agent pays C in each of its slots until the world first shows a label, "
        "so after n slots it has used the share 1 − ρⁿ of the bound."
    )
    slots = [point["slots"] for point in points]
    cost, bound = ([float(p[key]["value"]) for p in points] for key in ("agent_kl", "bound"))
    lines = [Line("agent_kl", slots, cost, BLUE), Line("bound", slots, bound, GREY, dashed=True)]
    yield Figure("tightness.svg", plot(lines, "slots", "nats"), "The cost approaches r · C.")
    rows = [
        [str(p["slots"]), tables.rounded(p["agent_kl"]), tables.rounded(p["share"])] for p in points
    ]
    yield Table(["slots", "agent_kl", "share of the bound"], rows)


def _proofs(claims: list[Record]) -> Iterator[Block]:
    yield Heading("The proofs")
    yield Text("The command “uiai prove CLAIM” shows each proof's lemmas, and what is trusted.")
    for claim in claims:
        if claim["proofs"]:
            yield Heading(claim["id"], 3, f"proof-{claim['id']}")
            rows = [
                [p["statement"], p["scope"], ", ".join(p["premises"]) or "none", p["verdict"]]
                for p in claim["proofs"]
            ]
            yield Table(["what is proved", "scope", "premises used", "verdict"], rows)
