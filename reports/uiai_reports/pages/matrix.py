"""For each claim and premise: a counterexample, a proof without it, or a search's reach."""

from collections.abc import Callable, Iterator
from functools import partial

from uiai_properties import CLAIMS, PREMISES
from uiai_properties.explaining import PROOF
from uiai_properties.search import Search, refute
from uiai_properties.search.workers import default_jobs, in_order, workers
from uiai_reports import searches
from uiai_reports.formats.blocks import Block, Fold, Heading, Link, Table, Terms, Text
from uiai_reports.pages.counterexample import explained
from uiai_reports.records import Record

# A premise that the claim does not list is not expected to matter, and gets a short search.
_GLANCE = 0.04
# So does one whose loss cannot show, for a reason that no solver has checked.
_ARGUED = {
    ("mistake-bound", "blind-coin"): "The world's token is certain here, so a coin that sees it "
    "learns nothing that the history does not tell it.",
    ("evidence-identity", "world-in-class"): "Without it w(μ) has no value, so nothing is stated.",
}
_MEANINGS = {
    "needed": "Without the premise there is a counterexample.",
    "needed *": "It is needed for a finite bound. Without it the bound is infinite or grows with "
    "the horizon, so the inequality says nothing. A family of instances passes every constant.",
    "not needed": "A proof for every finite size does without the premise.",
    "none found": "The claim held on the instances that a search tried, which proves nothing.",
    "not tested": "Without the premise, it said nothing on any instance tried.",
    "refuted": "The claim fails without the premise, yet we do not list it.",
}


def matrix_record(claims: list[Record], seed: int, report: Callable[[str], None]) -> list[Record]:
    """A claim about a special setting is left out: its systems keep every premise."""
    tasks = [
        partial(cell, claim, premise, seed)
        for claim in claims
        if not CLAIMS[claim["id"]].setting
        for premise in PREMISES
    ]
    cells = []
    with workers(default_jobs()) as executor:
        for done in in_order(tasks, executor):
            cells.append(done)
            report(f"premise matrix, cell {len(cells)} of {len(tasks)}")
    return cells


def cell(claim: Record, premise: str, seed: int) -> Record:
    """A listed premise is searched even if a proof does without it: a find would outweigh that."""
    listed = premise in CLAIMS[claim["id"]].premises
    record: Record = {"claim": claim["id"], "premise": premise, "verdict": "not-tested"}
    for proof in claim["proofs"]:
        if proof["verdict"] == "proved" and premise not in proof["premises"]:
            record |= {"verdict": "not-needed", "proof": proof["statement"]}
    if "proof" in record and not listed:
        return record
    if argument := _ARGUED.get((claim["id"], premise)):
        record["argument"] = f"No counterexample is to be expected. {argument}"
    effort = 1 if listed and not record.keys() & {"proof", "argument"} else _GLANCE
    search = finished(refute(claim["id"], premise, seed=seed, effort=effort))
    record["search"] = searches.search_record(search)
    if search.counterexample:
        record["verdict"] = "needed" if listed else "refuted"
        record["search"] |= explained(search) if claim["id"] == PROOF[-1] else {}
    elif "proof" not in record and _tried_without(premise, record["search"]):
        record["verdict"] = "none-found"
    return record


def _tried_without(premise: str, search: Record) -> bool:
    """Whether it judged any instance that lacks the premise and has a finite bound."""
    if search["sought_family"]:
        return bool(search["judged"])
    return bool(search["broke"][premise]) and search["idle"] < search["judged"]


def finished(search: Search) -> Search:
    """A search returns after Ctrl-C, but the audit must stop and not record `none found`."""
    if search.interrupted:
        raise KeyboardInterrupt
    return search


def name(cell: Record) -> str:
    return f"{cell['claim']}-without-{cell['premise']}"


def is_refuted(cell: Record) -> bool:
    return bool(cell.get("search", {}).get("instance"))


def verdict(cell: Record) -> str:
    """As the matrix marks it."""
    if cell["verdict"] == "needed" and cell["search"]["family"]:
        return "needed *"
    return str(cell["verdict"]).replace("-", " ")


def matrix_blocks(cells: list[Record]) -> Iterator[Block]:
    yield Heading("Which premises are needed", anchor="matrix")
    yield Text(
        "Each cell drops one premise, with any that implies it, and keeps the others. The claims "
        "about a system that is built to keep every premise are left out."
    )
    rows: dict[str, list[str | Link]] = {}
    for each in cells:
        row = rows.setdefault(each["claim"], [Link(each["claim"], each["claim"])])
        evidence = name(each) if is_refuted(each) else "searches"
        row.append("–" if each["verdict"] == "not-needed" else Link(verdict(each), evidence))
    yield Table(["claim", *PREMISES], list(rows.values()))
    used = (mark for mark in _MEANINGS if mark in map(verdict, cells))
    yield Terms([("–" if mark == "not needed" else mark, _MEANINGS[mark]) for mark in used])
    says = [[premise.id, premise.words] for premise in PREMISES.values()]
    yield Fold("What each premise says", [Table(["premise", "says"], says)])
    if empty := [each for each in cells if not is_refuted(each) and "proof" not in each]:
        tried = [[c["claim"], c["premise"], " ".join(searches.extent(c["search"]))] for c in empty]
        table = Table(["claim", "without", "what was tried"], tried)
        yield Fold("The searches that found nothing", [table], "searches")
