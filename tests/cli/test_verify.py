import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from uiai_proofs import prove
from uiai_properties import CLAIMS, CONJECTURES, testing
from uiai_properties.claims import judging
from uiai_properties.search import refute, trials
from uiai_properties.testing import SampleVerdict
from uiai_reports import verification
from uiai_reports.formats.blocks import Code
from uiai_reports.pages import audit, matrix, standing

HOLDS = SampleVerdict("holds", 3)


def verdict(proofs, bundled=HOLDS):
    return verification.table([verification.claim_record("c", bundled, HOLDS, proofs)])[1][0][-1]


def test_only_a_proof_for_every_size_is_called_proved():
    proof = next(proof for proof in prove(["pinsker"]) if proof.scope == "every")
    assert verdict([proof]) == "proved"
    assert verdict([]) == verdict([replace(proof, scope="2 symbols")]) == "holds on samples"
    assert verdict([replace(proof, verdict="unknown")]) == "undecided"
    assert verdict([proof], SampleVerdict("fails", 1)) == "fails"


@pytest.mark.slow
def test_a_false_claim_fails_with_a_small_instance(uiai, monkeypatch):
    false = replace(CLAIMS["pinsker"], check=CONJECTURES["bound-without-odds"].check)
    monkeypatch.setattr("uiai_properties.CLAIMS", {"pinsker": false})
    monkeypatch.setattr(judging, "claim_for", lambda _: false)
    result = uiai("verify")
    assert result.status == 1
    assert "# pinsker: fails on this instance" in result.out
    assert testing.on_generated(false).culprit.slots <= 2


def test_ctrl_c_stops_the_audit(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trials, "judge", interrupt)
    with pytest.raises(KeyboardInterrupt):
        matrix.cell({"id": "pinsker", "proofs": []}, "weights", 0)
    with pytest.raises(KeyboardInterrupt):
        audit.audit_record([], 0, print)


def test_a_cell_says_what_was_tried(monkeypatch):
    def said(claim, premise, proofs=()):
        record = verification.claim_record(claim, HOLDS, HOLDS, proofs)
        return matrix.verdict(matrix.cell(record, premise, 0))

    monkeypatch.setattr(matrix, "refute", lambda *what, seed, effort: refute(*what, effort=0.01))
    (proof,) = prove(["mixture-semimeasure"])
    assert said("mixture-semimeasure", "primitive", [proof]) == "not needed"
    unchecked = replace(proof, verdict="unknown")
    assert said("mixture-semimeasure", "weights", [unchecked]) == "needed"
    assert said("gibbs", "weights", [unchecked]) == "none found"
    assert said("mixture-semimeasure", "weights", [replace(proof, premises=())]) == "needed"
    assert said("evidence-identity", "world-in-class") == "not tested"
    assert said("mistake-bound", "blind-coin") == "none found"


def test_only_coq_speaks_for_the_infinite_case():
    def said(*proofs):
        claim = verification.claim_record("pinsker", HOLDS, HOLDS, [finite, *proofs])
        record = {"claims": [claim], "consistency": claim, "matrix": []}
        return " ".join([standing.overall(record), *standing.methods(record)])

    (finite,) = prove(["pinsker"])
    again = replace(finite, solver="coq")
    assert "All are proved" in said() and "did not check the infinite" in said()
    assert "took pinsker to an infinite" in said(again, replace(again, scope="infinite"))
    refused = said(replace(again, verdict="unknown"))
    assert "0 are proved" in refused and "Coq did not confirm" in refused
    assert "No check" not in refused


def test_the_audit_quotes_what_coq_proved_of_the_infinite_case():
    (finite,) = prove(["pinsker"])
    limit = replace(finite, solver="coq", scope="infinite", statement="Definition it := True.")
    claim = verification.claim_record("pinsker", HOLDS, HOLDS, [finite, limit])
    assert Code(limit.statement, "coq") in standing.quoted(claim)
    assert not list(standing.quoted(verification.claim_record("pinsker", HOLDS, HOLDS, [finite])))


def test_coq_is_not_passed_over_in_silence(uiai, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = uiai("verify", "--coq")
    assert (result.status, result.out) == (2, "")


@pytest.mark.coq
def test_coq_takes_part(uiai, monkeypatch):
    monkeypatch.setattr("uiai_properties.CLAIMS", {"dominance": CLAIMS["dominance"]})
    result = uiai("verify", "--examples", 20, "--coq", "--json")
    assert result.status == 0
    (claim,) = json.loads(result.out)["claims"]
    assert [(p["solver"], p["scope"]) for p in claim["proofs"]] == [
        ("z3", "every"),
        ("coq", "every"),
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The whole audit, made once."""
    out = tmp_path_factory.mktemp("audit")
    command = [sys.executable, "-m", "uiai_cli", "verify", "--examples=60", "--json", "--out", out]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    assert json.loads(printed) == json.loads((out / "report.json").read_text())
    return out


@pytest.mark.slow
def test_the_audit(uiai, folder):
    record = json.loads((folder / "report.json").read_text())
    cells = {(cell["claim"], cell["premise"]): cell["verdict"] for cell in record["matrix"]}
    assert {cells["universal-bound", p] for p in CLAIMS["universal-bound"].premises} == {"needed"}
    for claim in ("deviation-bound", "deviation-tail"):
        assert {cells[claim, p] for p in CLAIMS[claim].premises} == {"needed"}
    assert cells["universal-bound", "world-is-measure"] == "not-needed"
    assert cells["transfer-identity", "sometimes-shown"] == "needed"
    assert cells["transfer-identity", "bounded-odds"] == "not-needed"
    assert cells["evidence-identity", "world-in-class"] == "not-tested"
    assert not any("proof" in cell and matrix.is_refuted(cell) for cell in record["matrix"])
    false = [search["verdict"] for search in record["false_statements"]]
    assert false == ["refuted"] * len(CONJECTURES)
    page = (folder / "report.html").read_text()
    assert set(re.findall('<a href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    places = re.findall('<h2 id="at-.*?">(.*?)</h2>', page)
    assert places == list(dict.fromkeys(claim.place for claim in CLAIMS.values()))
    assert {uiai("check", path).status for path in folder.glob("*.toml")} == {1}


@pytest.mark.slow
@pytest.mark.browser
def test_the_audit_fits_and_is_offline(folder, browse):
    assert browse(folder / "report.html") == []


def test_a_result_stands_as_its_weakest_claim_and_says_how_far():
    proofs = prove(["pinsker"])
    proved, sampled, undecided, failing = (
        verification.claim_record("c", SampleVerdict(said, 1), HOLDS, given)
        for said, given in [("holds", proofs), ("holds", []), ("undecided", proofs), ("fails", [])]
    )
    said = [standing.together([proved, sampled, undecided, failing][:n]) for n in (1, 2, 3, 4)]
    assert said == ["proved for every finite size", "holds on samples", "undecided", "fails"]
