import pickle
from collections import defaultdict
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from uiai_cli.main import run as run_command
from uiai_cli.terminal import say, say_table
from uiai_properties import CLAIMS
from uiai_reports import verification

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "deep", settings.get_profile("quick"), max_examples=1000, derandomize=False
)
settings.load_profile("quick")


@pytest.fixture
def uiai(capsys):
    """Run the command in this process: `uiai("check", path)` has `.status`, `.out` and `.err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            run_command([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


_FINDINGS = defaultdict(dict)


@pytest.fixture
def findings():
    """What is put here ends the run, as the table that `uiai verify` prints."""
    return _FINDINGS


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["findings"] = pickle.dumps(_FINDINGS)


def pytest_testnodedown(node, error):
    if not error:
        for claim, found in pickle.loads(node.workeroutput["findings"]).items():
            _FINDINGS[claim] |= found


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
