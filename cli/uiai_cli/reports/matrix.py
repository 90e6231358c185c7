"""For each claim and premise: a counterexample, a proof without it, or a search's reach."""

from collections.abc import Callable, Iterator
from functools import partial
from os import cpu_count

from uiai.display.blocks import Block, Heading, Link, Table, Text
from uiai.model.standard import PREMISES
from uiai_cli import searches
from uiai_cli.records import Record
from uiai_cli.reports.counterexample import explained, search_blocks
from uiai_properties import CLAIMS
from uiai_properties.search import Search, refute
from uiai_properties.search.workers import in_order, workers

# A premise that the claim does not list is not expected to matter, and gets a short search.
_GLANCE = 0.04


def matrix_record(claims: list[Record], seed: int, report: Callable[[str], None]) -> list[Record]:
    """The two corollaries are left out: their systems keep every premise by construction."""
    tasks = [
        partial(cell, claim, premise, seed)
        for claim in claims
        if not CLAIMS[claim["id"]].setting
        for premise in PREMISES
    ]
    cells = []
    with workers(min(cpu_count() or 1, 8)) as executor:
        for done in in_order(tasks, executor):
            cells.append(done)
            report(f"premise matrix, cell {len(cells)} of {len(tasks)}")
    return cells


def cell(claim: Record, premise: str, seed: int) -> Record:
    record = {"claim": claim["id"], "premise": premise}
    for proof in claim["proofs"]:
        if (proof["verdict"], proof["scope"]) == ("proved", "every") and premise not in proof[
            "premises"
        ]:
            return {**record, "verdict": "not-needed", "proof": proof["statement"]}
    listed = premise in CLAIMS[claim["id"]].premises
    search = finished(refute(claim["id"], premise, seed=seed, effort=1 if listed else _GLANCE))
    found = searches.search_record(search)
    if claim["id"] == "universal-bound":
        found |= explained(search)
    verdict = "none-found" if not search.counterexample else "needed" if listed else "refuted"
    return {**record, "verdict": verdict, "search": found}


def finished(search: Search) -> Search:
    """A search returns after Ctrl-C, but the audit must stop and not record `none found`."""
    if search.interrupted:
        raise KeyboardInterrupt
    return search


def name(cell: Record) -> str:
    return f"{cell['claim']}-without-{cell['premise']}"


def matrix_blocks(cells: list[Record]) -> Iterator[Block]:
    yield Heading("Which premises are needed", anchor="matrix")
    yield Text(
        "Needed: there is a counterexample without it. Not needed: a proof for every size does "
        "without it. None found: a search found nothing, which proves nothing. Each cell links to "
        "its evidence."
    )
    rows: dict[str, list[str | Link]] = {}
    for each in cells:
        anchor = {"not-needed": f"proof-{each['claim']}", "none-found": "none-found"}
        link = Link(each["verdict"].replace("-", " "), anchor.get(each["verdict"], name(each)))
        rows.setdefault(each["claim"], [each["claim"]]).append(link)
    yield Table(["claim", *PREMISES], list(rows.values()))
    yield Table(["premise", "says"], list(PREMISES.items()))


def evidence_blocks(cells: list[Record]) -> Iterator[Block]:
    yield Heading("Searches that found nothing", anchor="none-found")
    empty = [each for each in cells if each["verdict"] == "none-found"]
    rows = [[c["claim"], c["premise"], " ".join(searches.extent(c["search"]))] for c in empty]
    yield Table(["claim", "without", "how far"], rows)
    yield Heading("The counterexamples", anchor="counterexamples")
    found = [each for each in cells if each.get("search", {}).get("instance")]
    for each in sorted(found, key=lambda each: each["claim"] != "universal-bound"):
        yield Heading(searches.headline(each["search"]), 3, name(each))
        yield from search_blocks(each["search"], f"{name(each)}.toml", 4)
