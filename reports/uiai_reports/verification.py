"""The table of claims that `uiai verify` and pytest both end with."""

from collections.abc import Iterable
from contextlib import suppress

from uiai import InvalidInput, to_document
from uiai_proofs import Proof
from uiai_properties.testing import SampleVerdict
from uiai_reports.formats.blocks import Table
from uiai_reports.records import Record

LEGEND = (
    "N hold: exactly and not idly, on N instances that meet the claim's premises; for a claim on "
    "single laws, at their earliest histories.\n"
    "proved: by the solver, under those premises, for all finite alphabets, classes and horizons."
)


def claim_record(
    claim: str,
    bundled: SampleVerdict | None,
    generated: SampleVerdict | None,
    proofs: Iterable[Proof],
) -> Record:
    """A method that was not run is None. Only a proof of scope `every` makes a claim `proved`."""
    solver = [
        {
            "verdict": proof.verdict,
            "scope": proof.scope,
            "statement": proof.statement,
            "obligations": proof.obligations,
            "premises": sorted(proof.premises),
            "solver": proof.solver,
        }
        for proof in proofs
    ]
    sampled = {"bundled": _evidence(bundled), "generated": _evidence(generated)}
    verdicts = {each["verdict"] for each in [*solver, *sampled.values()] if each}
    if verdicts & {"fails", "refuted"}:
        verdict = "fails"
    elif verdicts & {"undecided", "unknown"} or not verdicts:
        verdict = "undecided"
    else:
        verdict = "holds"
    proved = verdict == "holds" and any(proof["scope"] == "every" for proof in solver)
    return {"id": claim, "verdict": verdict, "proved": proved, **sampled, "proofs": solver}


def _evidence(evidence: SampleVerdict | None) -> Record | None:
    if evidence is None:
        return None
    record: Record = {
        "verdict": evidence.verdict,
        "instances": evidence.instances,
        "idle": evidence.idle,
    }
    with suppress(InvalidInput):  # a generator written in Python has no document
        record["instance"] = evidence.culprit and to_document(evidence.culprit)
    return record


def table(claims: Iterable[Record]) -> Table:
    rows = [
        [
            c["id"],
            _sampled(c["bundled"]),
            _sampled(c["generated"]),
            _solver(c["proofs"]),
            standing_of(c),
        ]
        for c in claims
    ]
    return Table(["claim", "bundled", "generated", "solver", "verdict"], rows)


def _sampled(evidence: Record | None) -> str:
    if evidence is None:
        return "-"
    verdict: str = evidence["verdict"]
    return f"{evidence['instances']} hold" if verdict == "holds" else verdict


def _solver(proofs: list[Record]) -> str:
    if unproved := [proof["verdict"] for proof in proofs if proof["verdict"] != "proved"]:
        return str(min(unproved))
    return "every size" if any(proof["scope"] == "every" for proof in proofs) else "-"


def standing_of(claim: Record) -> str:
    held = "proved" if claim["proved"] else "holds on samples"
    return held if claim["verdict"] == "holds" else str(claim["verdict"])
