"""The statements of the finite claims, as a reader meets them. Coq is not needed for this."""

import re

import pytest

from uiai_proofs import prove
from uiai_proofs.coq.contents import Contents
from uiai_proofs.coq.statements import Statements


@pytest.fixture(scope="module")
def text():
    return Statements(Contents(prove())).text


@pytest.fixture(scope="module")
def defined(text):
    bare = re.sub(r"\(\*.*?\*\)", "", text, flags=re.S)
    found = re.findall(r"^Definition (\S+)(.*?)\.\s*$", bare, re.M | re.S)
    return {name: " ".join(body.partition(":=")[2].split()) for name, body in found}


def test_it_fits_the_page(text):
    assert max(map(len, text.splitlines())) <= 100


def test_actions_are_not_evidence_wherever_the_symbols_give_a_posterior(defined):
    assert defined["actions_are_not_evidence"].startswith(
        "only_the_world's_symbols_are_evidence -> forall h a p, symbol_mass h > 0 ->"
    )


def test_only_a_claim_that_has_a_limit_brings_the_limits():
    assert Contents(prove(["premises-consistent"])).limits
    assert not Contents(prove(["pinsker"])).limits
