import json
import runpy
import shlex

import pytest


def test_a_report_replays_itself(uiai, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = uiai("refute", "universal-bound", "--without", "primitive", "--out", ".", "--json")
    assert result.status == 1
    printed, saved = json.loads(result.out), json.loads((tmp_path / "report.json").read_text())
    assert printed["verdict"] == "refuted"
    assert printed.items() <= saved.items()
    page = (tmp_path / "report.md").read_text()
    assert "The first step to fail is transfer-identity" in page
    assert "without primitive" in (tmp_path / "counterexample.svg").read_text()
    for line in page.split("```sh\n")[1].split("\n```")[0].splitlines():
        assert uiai(*shlex.split(line, comments=True)[1:]).status == 1
    (tmp_path / "snippet.py").write_text(page.split("```python\n")[1].split("```")[0])
    runpy.run_path("snippet.py")["test_counterexample"]()


@pytest.mark.parametrize(
    "words",
    [
        ["universal-bound", "--without", "bounded-odds"],
        ["universal-bound", "--without", "world-in-class"],
        ["universal-bound", "--without", "intervention"],
        ["chain-rule", "--without", "world-is-measure"],
        ["pathwise-bound"],
        ["mismatches^2 <= agent_kl"],
    ],
    ids=" ".join,
)
def test_a_saved_counterexample_fails_the_check(uiai, tmp_path, words):
    assert uiai("refute", *words, "--out", tmp_path).status == 1
    assert uiai("check", tmp_path / "counterexample.toml").status == 1


def test_nothing_found_says_how_far_it_looked(uiai, tmp_path):
    result = uiai("refute", "universal-bound", "--exhaustive", "--denominator=2", "--out", tmp_path)
    assert result.status == 0
    assert "None among all 28 instances with slots ≤ 2, hypotheses ≤ 2" in result.out
    assert "The closest was this" in result.out
    assert uiai("check", tmp_path / "closest.toml").status == 0


def test_an_undecidable_comparison_exits_with_3(uiai):
    result = uiai("refute", "sqrt(2) * sqrt(2) <= 2", "--exhaustive", "--denominator=2")
    assert result.status == 3
    assert "28 could not be decided" in result.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["universal-bond"], "'universal-bound'"),
        (["pinsker", "--without", "weight"], "'weights'"),
        (["pinsker", "--slots", "2"], "--exhaustive"),
        (["pinsker", "--exhaustive", "--states", "9"], "limits"),
        (["agent_kl <= open('x')"], "unknown function"),
    ],
)
def test_bad_input(uiai, words, message):
    result = uiai("refute", *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
