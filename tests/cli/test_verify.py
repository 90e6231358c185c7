import json
import re
from dataclasses import replace

import pytest

from uiai_cli import verification
from uiai_cli.reports import audit, matrix
from uiai_proofs import prove
from uiai_properties import CLAIMS, CONJECTURES, testing
from uiai_properties.claims import judging
from uiai_properties.search import trials
from uiai_properties.testing import Evidence

HOLDS = Evidence("holds", 3)


def verdict(proofs, bundled=HOLDS):
    return verification.table([verification.claim_record("c", bundled, HOLDS, proofs)])[1][0][-1]


def test_only_a_proof_for_every_size_is_called_proved():
    proof = next(proof for proof in prove(["pinsker"]) if proof.scope == "every")
    assert verdict([proof]) == "proved"
    assert verdict([]) == verdict([replace(proof, scope="2 symbols")]) == "holds on samples"
    assert verdict([replace(proof, verdict="unknown")]) == "undecided"
    assert verdict([proof], Evidence("fails", 1)) == "fails"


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


def test_the_audit(uiai, tmp_path):
    result = uiai("verify", "--examples", 60, "--json", "--out", tmp_path)
    assert result.status == 0
    record = json.loads(result.out)
    assert record == json.loads((tmp_path / "report.json").read_text())
    cells = {(cell["claim"], cell["premise"]): cell["verdict"] for cell in record["matrix"]}
    for premise in CLAIMS["universal-bound"].premises:
        expected = "not-needed" if premise == "world-is-measure" else "needed"
        assert cells["universal-bound", premise] == expected
    assert cells["evidence-identity", "world-in-class"] == "none-found"
    assert [search["verdict"] for search in record["false_statements"]] == ["refuted"] * len(
        CONJECTURES
    )
    page = (tmp_path / "report.html").read_text()
    assert set(re.findall('<a href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    assert {uiai("check", path).status for path in tmp_path.glob("*.toml")} == {1}
