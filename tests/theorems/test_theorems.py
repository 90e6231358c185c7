"""One test for each claim and method. `pytest -k pinsker` runs those of one claim."""

from dataclasses import replace

import pytest
from hypothesis import settings

from uiai_proofs import PROVED_CLAIMS, prove
from uiai_properties import CLAIMS
from uiai_properties.testing import assert_holds, on_bundled, on_generated


def expect_to_hold(claim, evidence):
    if evidence.culprit:
        assert_holds(claim, evidence.culprit)
    assert evidence.verdict == "holds"


@pytest.mark.parametrize("claim", CLAIMS)
def test_bundled(claim, findings):
    findings[claim]["bundled"] = evidence = on_bundled(CLAIMS[claim])
    expect_to_hold(claim, evidence)


@pytest.mark.parametrize("claim", CLAIMS)
def test_generated(claim, findings):
    evidence = on_generated(CLAIMS[claim], examples=6 * settings().max_examples)
    findings[claim]["generated"] = evidence
    expect_to_hold(claim, evidence)


@pytest.mark.parametrize("claim", [claim for claim in CLAIMS if claim in PROVED_CLAIMS])
def test_solver(claim, findings):
    proofs = prove([claim])
    # The derivations themselves cannot be sent from one process to another.
    findings[claim]["solver"] = [replace(proof, theorems=(), model=None) for proof in proofs]
    assert {proof.verdict for proof in proofs} == {"proved"}
