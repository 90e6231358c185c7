import json
import runpy
from pathlib import Path

import pytest

from uiai.imitation import lesson
from uiai_properties.examples import tasks


@pytest.fixture(autouse=True)
def few_certified_slots(monkeypatch):
    monkeypatch.setattr(lesson, "QUICK_MOVES", 200_000)


def value(number):
    return float(number["value"])


@pytest.mark.slow
def test_json_has_the_quantities_the_claims_and_every_slot(uiai):
    done = uiai("teach", "negate", "--slots", 64, "--rho", "1/3", "--json")
    record = json.loads(done.out)
    totals, verdicts = record["quantities"], {c["id"]: c["verdict"] for c in record["claims"]}
    assert done.status == 0
    assert 0 < value(totals["agent_kl"]) <= value(totals["bound"])
    assert value(record["agent_kl_so_far"][-1]) == pytest.approx(value(totals["agent_kl"]))
    assert totals["odds"]["exact"] == "1/2"
    assert verdicts["function-imitation"] == verdicts["finite-mistakes"] == "holds"
    assert record["programs"]["listed"] >= 50_000
    run = record["run"]
    assert run["leaders"][0]["name"] == record["world"] == "1 + read"
    costs = [value(slot["kl"]) for slot in run["slots"] if slot["by"] == "agent"]
    assert len(run["slots"]) == 64
    assert sum(costs) == pytest.approx(value(run["agent_kl"]))


def test_the_text_says_what_was_chosen_and_the_seed_fixes_it(uiai):
    first, again, other = (uiai("teach", "norms", "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    assert "a chosen finite one" in first
    assert "“memoriser” is the mismatch" in first
    assert "37 prompts never seen before" in first


@pytest.mark.slow
def test_the_report_has_the_plots_and_the_same_record(uiai, tmp_path):
    done = uiai("teach", "pluralism", "--slots", 30, "--json", "--out", tmp_path)
    record = json.loads(done.out)
    assert {c["id"]: c["verdict"] for c in record["claims"]}["preference-pluralism"] == "holds"
    assert json.loads((tmp_path / "report.json").read_text()) == record
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<svg") == 2
    assert len(list(tmp_path.glob("*.svg"))) == 2


@pytest.mark.parametrize("slots", [1, 2])
def test_the_shortest_runs(uiai, slots):
    assert uiai("teach", "safety", "--slots", slots).status == 0


def test_a_failing_claim_is_shown_and_sets_the_status(uiai, monkeypatch):
    monkeypatch.setattr("uiai.imitation.frame.dovetail", lambda slot: slot % 2)
    done = uiai("teach", "norms", "--slots", 9)
    assert done.status == 1
    assert any(line.split()[:2] == ["function-imitation", "fails"] for line in done.out.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cpy"], "the nearest is 'copy'"),
        (["copy", "--slots", 253], "slots: the limit with programs is 252"),
        (["norms", "--slots", 10**9], "slots: this lesson has 5,000"),
        (["norms", "--rho", 1], "rho: must lie strictly between"),
        (["parity", "--rho", "half"], "rho: 'half' is not a number"),
    ],
)
def test_bad_input(uiai, tmp_path, arguments, cause):
    done = uiai("teach", *arguments, "--out", tmp_path / "report")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert not (tmp_path / "report").exists()


def test_the_help_names_every_task(uiai):
    assert [task for task in tasks.TASKS if task not in uiai("teach", "--help").out] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "shown"), [("teach_reversal", "bound ln(3)"), ("teach_from_programs", "again")]
)
def test_the_examples_run(script, shown, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{script}.py"))
    assert shown in capsys.readouterr().out
