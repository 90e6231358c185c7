"""A premise is added from outside by one declaration."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction as F

import pytest

import uiai as library
from uiai import PREMISES, Gate, Hypothesis, InvalidInput, Mixture, Premise
from uiai_properties import CLAIMS, judge
from uiai_properties.bundled import FOLDER, bundled
from uiai_properties.explaining import restored
from uiai_properties.search import Scope, refute
from uiai_reports.pages import matrix


@pytest.fixture(autouse=True)
def premises_as_they_were():
    size = len(PREMISES)
    yield
    while len(PREMISES) > size:
        PREMISES.popitem()


def declare_small_epsilon(**changes):
    """A search keeps ε at 1/4 for a statement that does not name it."""
    premise = Premise(
        "usual-epsilon",
        "ε is at least 1/4",
        breach=lambda case: "ε is below 1/4" if case.instance.epsilon < F(1, 4) else None,
        loosen=lambda instance, dial: replace(instance, epsilon=dial("ε", instance.epsilon)),
        restore=lambda instance: replace(instance, epsilon="1/4"),
    )
    PREMISES.add(replace(premise, **changes))


def test_refute_finds_the_counterexample_without_it(uiai, tmp_path):
    statement = "large_deviations <= 8 * agent_kl"
    assert uiai("refute", statement, "--without", "usual-epsilon").status == 2
    declare_small_epsilon()
    assert not refute(statement, scope=Scope(slots=1)).counterexample

    result = uiai("refute", statement, "--without", "usual-epsilon", "--out", tmp_path)
    found = library.load(tmp_path / "counterexample.toml")
    assert (result.status, found.waive) == (1, ("usual-epsilon",))
    assert found.epsilon < F(1, 4)
    assert judge(statement, restored(found, found.waive))
    assert "It says that ε is at least 1/4" in (tmp_path / "report.md").read_text()


def test_waive_and_the_audit_know_it(monkeypatch):
    """This one has a test alone, so a search keeps it only for a claim that lists it."""
    PREMISES.add(
        Premise("even-odds", "r ≤ 1", lambda case: "r > 1" if case.evaluation.odds > 1 else None)
    )
    claim = replace(CLAIMS["universal-bound"], id="no-odds", symbols="agent_kl ≤ C")
    check = lambda case: judge(claim.symbols, case).comparisons  # noqa: E731
    claim = replace(claim, check=check, premises=(*claim.premises, "even-odds"))
    monkeypatch.setitem(CLAIMS, "no-odds", claim)
    tight = bundled()["tight"]
    assert judge("no-odds", tight).detail == "needs even-odds: r > 1"
    assert judge("no-odds", replace(tight, waive=["even-odds"])).verdict == "fails"
    assert not refute("no-odds", effort=0.05).counterexample
    assert matrix.cell({"id": "no-odds", "proofs": []}, "even-odds", 0)["verdict"] == "needed"


def test_what_loosening_breaks_besides_is_not_tried():
    def heavier(instance, dial):
        members = [Hypothesis(p.name, 1, p.generator) for p in instance.hypotheses]
        return replace(instance, hypotheses=Mixture(members), waive=["weights"], gate=Gate("1/2"))

    declare_small_epsilon(loosen=heavier)
    search = refute("agent_kl <= bound", "usual-epsilon", scope=Scope(slots=1, denominator=2))
    assert (search.counterexample, search.tried.outcomes["not-applicable"] > 0) == (None, True)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"breach": lambda case: False}, "None if the premise is met"),
        ({"breach": None}, "usual-epsilon"),
        ({"loosen": lambda instance: instance}, "dial"),
        ({"loosen": lambda instance, dial: None}, "an Instance"),
    ],
)
def test_a_slip_in_a_premise(slip, message):
    with pytest.raises(InvalidInput, match=message):
        declare_small_epsilon(**slip)
        refute("halted <= 1", "usual-epsilon", scope=Scope(1, 1, 1, 2))


def test_a_program_that_imports_only_uiai_refuses_a_misspelt_waiver():
    script = (
        "import dataclasses, sys, uiai\n"
        f"tight = uiai.load({str(FOLDER / 'tight.toml')!r})\n"
        "dataclasses.replace(tight, waive=['held-gate'])\n"
        "assert 'uiai_properties' not in sys.modules\n"
        "dataclasses.replace(tight, waive=['held-gat'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "unknown premise 'held-gat'; the nearest is 'held-gate'" in done.stderr
