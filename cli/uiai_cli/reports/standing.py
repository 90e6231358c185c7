"""Sentences on how each claim stands. They say what this run did, and no more."""

from collections import Counter
from collections.abc import Iterator

from uiai.display.words import count, listed
from uiai_cli.records import Record
from uiai_cli.reports.matrix import is_refuted

_SAMPLES = "bundled", "generated"
_SCOPES = {
    "every": "every finite alphabet, class and horizon",
    "infinite": "an infinite horizon and a countable class",
}


def overall(record: Record) -> str:
    claims = record["claims"]
    proved = sum(claim["proved"] for claim in claims)
    share = "All are" if proved == len(claims) else f"Of these, {proved} are"
    troubles = [f"{c['id']} ({c['verdict']})" for c in claims if c["verdict"] != "holds"]
    troubles += [
        f"{cell['claim']} (fails without {cell['premise']}, which it does not list)"
        for cell in record["matrix"]
        if cell["verdict"] == "refuted"
    ]
    return (
        f"We state its results and their steps as {count(len(claims), 'claim')}. "
        f"{share} proved, under their premises, for {_SCOPES['every']}. "
        + (f"Not confirmed: {listed(troubles)}." if troubles else "No check of any claim failed.")
    )


def methods(record: Record) -> Iterator[str]:
    claims = record["claims"]
    proved = Counter(
        kind
        for claim in claims
        for kind in {(p["solver"], p["scope"]) for p in claim["proofs"] if p["verdict"] == "proved"}
    )
    for (solver, scope), n in sorted(proved.items(), key=lambda item: item[0][1]):
        yield f"{_checker(solver)} checked the proof of {count(n, 'claim')} for {_scope(scope)}."
    if all(scope != "infinite" for _, scope in proved):
        yield "This run did not check the report's infinite horizon and class. With --coq, it does."
    if held := [n for claim in claims if (n := _held(claim))]:
        span = f"{min(held):,} to " * (min(held) < max(held)) + count(max(held), "instance")
        yield f"In exact arithmetic, {count(len(held), 'claim')} held on {span} each."
    needed = [cell for cell in record["matrix"] if is_refuted(cell)]
    premises = count(len({cell["premise"] for cell in needed}), "premise")
    yield f"Dropping {premises}, one at a time, gave {count(len(needed), 'counterexample')}."


def together(claims: list[Record]) -> str:
    """The standing of one result of the report, which may be several claims."""
    words = Counter(map(_word, claims))
    endless = sum(_covers(claim, "infinite") for claim in claims)
    more = f"; {count(endless, 'claim')} also for the infinite case" * bool(endless)
    if len(words) == 1:
        return next(iter(words)) + more
    worst_first = sorted(words.items(), key=lambda item: item[0].startswith(("proved", "holds")))
    return "; ".join(f"{word}: {count(n, 'claim')}" for word, n in worst_first) + more


def proofs(claim: Record, symbols: str) -> str:
    sentences, stated = [], symbols
    for proof in claim["proofs"]:
        did = "checked a proof" if proof["verdict"] == "proved" else "did not accept the proof"
        sentences.append(f"{_checker(proof['solver'])} {did} for {_scope(proof['scope'])}.")
        if proof["statement"] != stated:
            stated = proof["statement"]
            sentences.append(f"It states: {stated}.")
    return " ".join(sentences) or "It has no machine proof."


def tests(claim: Record) -> str:
    if n := _held(claim):
        return f"It held on {count(n, 'instance')}."
    verdicts = (f"“{claim[kind]['verdict']}” on the {kind} ones" for kind in _SAMPLES)
    return f"On instances, its verdict is {listed(verdicts)}."


def _word(claim: Record) -> str:
    held = "proved for every finite size" if claim["proved"] else "holds on samples"
    return held if claim["verdict"] == "holds" else str(claim["verdict"])


def _covers(claim: Record, scope: str) -> bool:
    return any((p["scope"], p["verdict"]) == (scope, "proved") for p in claim["proofs"])


def _held(claim: Record) -> int:
    sampled = [claim[kind] for kind in _SAMPLES]
    return (
        sum(e["instances"] for e in sampled) if all(e["verdict"] == "holds" for e in sampled) else 0
    )


def _scope(scope: str) -> str:
    return _SCOPES.get(scope, scope)


def _checker(solver: str) -> str:
    return "Coq" if solver == "coq" else f"The solver {solver}"
