"""Sentences on how each claim stands. They say what this run did, and no more."""

from collections.abc import Iterator

from uiai.words import count, listed
from uiai_reports.formats.blocks import Block, Code, Text
from uiai_reports.records import Record
from uiai_reports.verification import standing_of

_SAMPLES = "bundled", "generated"
_SCOPES = {
    "every": "every finite alphabet, class and horizon",
    "infinite": "an infinite horizon, a countable class and tokens of any length",
}


def overall(record: Record) -> str:
    claims = record["claims"]
    proved = sum(claim["proved"] for claim in claims)
    share = "All are" if proved == len(claims) else f"Of these, {proved} are"
    return (
        f"We state its results and their steps as {count(len(claims), 'claim')}. "
        f"{share} proved, under their premises, for {_SCOPES['every']}. "
        + (" ".join(troubles(record)) or "No check of any claim failed.")
    )


def troubles(record: Record) -> Iterator[str]:
    for claim in (*record["claims"], record["consistency"]):
        if claim["verdict"] != "holds":
            yield f"The verdict on {claim['id']} is “{claim['verdict']}”."
    for cell in record.get("matrix", ()):
        if cell["verdict"] == "refuted":
            yield f"{cell['claim']} fails without {cell['premise']}, which it does not list."


def beyond_finite(record: Record) -> Iterator[str]:
    """What Coq did. Nothing else speaks for the infinite case."""
    claims = record["claims"]
    if endless := [claim["id"] for claim in claims if _covers(claim, "infinite")]:
        yield (
            f"Coq checked {count(_proved_by('coq', claims), 'proof')} again, and took "
            f"{listed(endless)} to {_SCOPES['infinite']}."
        )
    elif any(proof["solver"] == "coq" for claim in claims for proof in claim["proofs"]):
        yield "Coq did not confirm the infinite case. “uiai prove --coq DIR” says why."
    else:
        yield "This run did not check the infinite horizon and class. The option --coq does that."


def methods(record: Record) -> Iterator[str]:
    claims = record["claims"]
    for solver in {p["solver"] for claim in claims for p in claim["proofs"]} - {"coq"}:
        proved = count(_proved_by(solver, claims), "claim")
        yield f"{_checker(solver)} checked the proofs of {proved} for every finite size."
    yield from beyond_finite(record)
    if held := [n for claim in claims if (n := _held(claim))]:
        least = count(min(held), "instance")
        yield f"In exact arithmetic, {count(len(held), 'claim')} held on at least {least} each."
    needed = [cell for cell in record["matrix"] if cell["verdict"] == "needed"]
    premises = count(len({cell["premise"] for cell in needed}), "premise")
    yield f"Dropping {premises}, one at a time, gave {count(len(needed), 'counterexample')}."


def together(claims: list[Record]) -> str:
    """The standing of one result of the report, which is that of its weakest claim."""
    weakest = min(claims, key=lambda c: (c["proved"], c["verdict"] == "holds", c["verdict"]))
    said = "proved for every finite size" if weakest["proved"] else standing_of(weakest)
    endless = sum(_covers(claim, "infinite") for claim in claims)
    return f"{said}, and {count(endless, 'claim')} for the infinite case" if endless else said


def proofs(claim: Record, symbols: str) -> str:
    sentences, stated = [], symbols
    for proof in claim["proofs"]:
        did = "checked a proof" if proof["verdict"] == "proved" else "did not accept the proof"
        sentences.append(f"{_checker(proof['solver'])} {did} for {_SCOPES[proof['scope']]}.")
        if proof["scope"] == "every" and proof["statement"] != stated:
            stated = proof["statement"]
            sentences.append(f"It states: {stated}.")
    return " ".join(sentences) or "It has no machine proof."


def quoted(claim: Record) -> Iterator[Block]:
    """What Coq proved of the infinite case, in the very words that it read."""
    for proof in claim["proofs"]:
        if (proof["scope"], proof["verdict"]) == ("infinite", "proved"):
            yield Text("For the infinite case Coq proved this, which is quoted from Report.v:")
            yield Code(proof["statement"], "coq")


def tests(claim: Record) -> str:
    if n := _held(claim):
        idle = sum(claim[kind]["idle"] for kind in _SAMPLES)
        more = f", and on {idle:,} more where it says nothing" if idle else ""
        return f"It held on {count(n, 'instance')}{more}."
    verdicts = (f"“{claim[kind]['verdict']}” on the {kind} ones" for kind in _SAMPLES)
    return f"On instances, its verdict is {listed(verdicts)}."


def _covers(claim: Record, scope: str) -> bool:
    return any((p["scope"], p["verdict"]) == (scope, "proved") for p in claim["proofs"])


def _proved_by(solver: str, claims: list[Record]) -> int:
    done = ((p["solver"], p["scope"], p["verdict"]) for claim in claims for p in claim["proofs"])
    return sum(each == (solver, "every", "proved") for each in done)


def _held(claim: Record) -> int:
    sampled = [claim[kind] for kind in _SAMPLES]
    return (
        sum(e["instances"] for e in sampled) if all(e["verdict"] == "holds" for e in sampled) else 0
    )


def _checker(solver: str) -> str:
    return "Coq" if solver == "coq" else f"The solver {solver}"
