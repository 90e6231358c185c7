"""Ends the run with the table that `uiai verify` prints."""

from collections import defaultdict

import pytest

from uiai_cli import verification
from uiai_cli.terminal import say, say_table
from uiai_properties import CLAIMS

_FINDINGS = defaultdict(dict)


@pytest.fixture
def findings():
    return _FINDINGS


def pytest_terminal_summary(terminalreporter):
    records = [
        verification.claim_record(
            claim, found.get("bundled"), found.get("generated"), found.get("solver", [])
        )
        for claim in CLAIMS
        if (found := _FINDINGS.get(claim))
    ]
    if records:
        terminalreporter.section("claims")
        say_table(*verification.table(records))
        say(f"\n{verification.LEGEND}")
