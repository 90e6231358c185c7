"""The report of `uiai verify`: a page for a referee, in the order and the words of the report."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from uiai import dumps, from_document
from uiai.words import count, listed
from uiai_proofs import coq, explain
from uiai_properties import CLAIMS, CONJECTURES, PREMISES
from uiai_properties.search import refute
from uiai_reports import searches
from uiai_reports.explanations.terms import ALWAYS, SETUP, terms
from uiai_reports.formats.blocks import (
    Block,
    Cell,
    Code,
    Columns,
    Fold,
    Formula,
    Heading,
    Items,
    Link,
    Table,
    Terms,
    Text,
)
from uiai_reports.formats.folder import report_files
from uiai_reports.formats.latex import typeset
from uiai_reports.pages import matrix, standing
from uiai_reports.pages.counterexample import Counterexample
from uiai_reports.pages.notes import NOTATION, NOTES, RECONSTRUCTED
from uiai_reports.records import Record

_ORIGINS = {
    "report": "",
    "reconstructed": " Our copy of the report lacks this statement, so it is reconstructed.",
    "ours": " This statement is ours, and not the report's.",
}


def audit_record(claims: list[Record], seed: int, report: Callable[[str], None]) -> Record:
    false = []
    for conjecture in CONJECTURES:
        report(f"refuting {conjecture}")
        false.append(searches.search_record(matrix.finished(refute(conjecture, seed=seed))))
    return {
        "matrix": matrix.matrix_record(claims, seed, report),
        "false_statements": false,
        "notes": [note.text for note in NOTES],
    }


def audit_files(record: Record, command: str) -> dict[str, str]:
    made = {matrix.name(cell): cell["search"] for cell in record["matrix"] if "search" in cell}
    made |= {search["claim"]: search for search in record["false_statements"]}
    found: dict[str, list[Block]] = {}
    files: dict[str, str] = {}
    for name, search in made.items():
        if search["instance"]:
            example = Counterexample(search, name)
            found[name] = [*map(Text, searches.finding(search)), *example.blocks(4)]
            files |= example.files()
    return report_files(record, list(_blocks(record, found, command))) | files


def _blocks(record: Record, found: dict[str, list[Block]], command: str) -> Iterator[Block]:
    results: dict[str, list[Record]] = defaultdict(list)
    for claim in record["claims"]:
        results[CLAIMS[claim["id"]].place].append(claim)
    yield from _answer(record)
    yield from _contents(results)
    yield from _notation(record)
    for place, claims in results.items():
        yield Heading(place, anchor=f"at-{claims[0]['id']}")
        for claim in claims:
            cells = [cell for cell in record["matrix"] if cell["claim"] == claim["id"]]
            yield from _result(claim, cells, found)
    yield from _false(record["false_statements"], found)
    yield from matrix.matrix_blocks(record["matrix"])
    yield Heading("Notes for a reader of the report", anchor="notes")
    yield Items(record["notes"], numbered=True)
    yield Heading("What must be trusted", anchor="trust")
    yield from _trust(record["consistency"])
    yield Text("The first command makes this page again. The second shows a proof's lemmas.")
    yield Code(f"{command}\nuiai prove CLAIM", "sh")


def _trust(consistency: Record) -> Iterator[Block]:
    yield Text("The solver's proofs rest on these:")
    yield Items(explain.TRUSTED)
    if any((p["solver"], p["verdict"]) == ("coq", "proved") for p in consistency["proofs"]):
        yield Text("Coq's check rests only on these:")
        yield Items(coq.TRUSTED)
        yield Fold("Report.v, which defines the terms of the quotations", [Code(coq.REPORT, "coq")])
    yield Text(
        "A proof from premises that clash would say nothing, so they must be shown to hold "
        f"together. {standing.proofs(consistency, '')}"
    )
    yield from standing.quoted(consistency)


def _answer(record: Record) -> Iterator[Block]:
    """What fits on one screen."""
    claims = record["claims"]
    yield Heading("An audit of “Universal Artificial Intelligence as Imitation”", 1)
    yield Text(f"Pedro A. Ortega, technical report, March 2026. {standing.overall(record)}")
    origins = {o: [c["id"] for c in claims if CLAIMS[c["id"]].origin == o] for o in _ORIGINS}
    restated = [
        Link(f"the statement of “{CLAIMS[id].place}”", id) for id in origins["reconstructed"]
    ]
    proved: list[Cell] = [*standing.methods(record), Link("What must be trusted", "trust")]
    yield Columns(
        [
            [Heading("What is proved"), Items(proved)],
            [
                Heading("What is reconstructed"),
                Text("Our copy had passages missing. We rebuilt these from what survived:"),
                Items([*RECONSTRUCTED, *restated]),
                Text(f"We also add {count(len(origins['ours']), 'claim')} of our own."),
            ],
            [
                Heading("What to watch for"),
                Items([Link(note.brief, "notes") for note in NOTES], numbered=True),
            ],
        ]
    )


def _contents(results: dict[str, list[Record]]) -> Iterator[Block]:
    yield Heading("The results, in the report's order")
    rows: list[list[Cell]] = [
        [Link(place, f"at-{claims[0]['id']}"), standing.together(claims)]
        for place, claims in results.items()
    ]
    yield Table(["in the report", "standing"], rows)
    yield Text(
        "Each is given below as one or more claims: its statement, and the steps of its proof. "
        "A claim is also tested in exact arithmetic, on instances that meet its premises. A test "
        "of a claim on single laws covers an instance's earliest histories. After these come:"
    )
    yield Items([Link("Tempting and false", "false"), Link("Which premises are needed", "matrix")])


def _notation(record: Record) -> Iterator[Block]:
    statements = [CLAIMS[claim["id"]].symbols for claim in record["claims"]]
    statements += [search["symbols"] for search in record["false_statements"]]
    names = [(Formula(tex), f"{name} in the counterexamples.") for name, tex in NOTATION.items()]
    meanings = terms([*statements, ALWAYS, "γ"])
    yield Fold("The terms on this page", [Text(SETUP), meanings, Terms(names)])


def _result(claim: Record, cells: list[Record], found: dict[str, list[Block]]) -> Iterator[Block]:
    declared = CLAIMS[claim["id"]]
    yield Heading(declared.words, 3, claim["id"])
    yield typeset(declared.symbols, NOTATION)
    cells = [c for c in cells if c["premise"] in declared.premises or matrix.is_refuted(c)]
    premises = "Each opens to show what happens without it." if cells else "None."
    if declared.setting:
        premises = f"It is about {declared.setting.name}, which keeps {listed(declared.premises)}."
    yield Terms(
        [
            ("Our name", f"{claim['id']}.{_ORIGINS[declared.origin]}"),
            ("Proof", standing.proofs(claim, declared.symbols)),
            ("Tests", standing.tests(claim)),
            ("Premises", premises),
        ]
    )
    yield from standing.quoted(claim)
    for evidence in (claim["bundled"], claim["generated"]):
        if evidence.get("instance"):
            file = Code(dumps(from_document(evidence["instance"])), "toml")
            yield Fold(f"The instance with the verdict “{evidence['verdict']}”", [file])
    for cell in cells:
        premise, search = PREMISES[cell["premise"]], cell["search"]
        said = matrix.verdict(cell).replace("*", "for a finite bound")
        summary = f"{premise.id}: {premise.words} — {said}"
        name = matrix.name(cell)
        if name in found:
            yield Fold(summary, found[name], name)
        else:
            proof = [Text("The proof does without it.")] if "proof" in cell else []
            proof += [Text(cell["argument"])] if "argument" in cell else []
            yield Fold(summary, [*proof, *map(Text, searches.extent(search))])


def _false(made: list[Record], found: dict[str, list[Block]]) -> Iterator[Block]:
    yield Heading("Tempting and false", anchor="false")
    yield Text("A reader might expect these to follow too.")
    for search in made:
        name = search["claim"]
        yield Heading(f"{'False' if name in found else 'Not refuted here'}: {search['words']}", 3)
        yield typeset(search["symbols"], NOTATION)
        blocks = found.get(name) or list(map(Text, searches.extent(search)))
        yield Fold(searches.headline(search), blocks, name)
