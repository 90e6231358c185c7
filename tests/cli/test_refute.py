import json
import shlex
from dataclasses import replace
from fractions import Fraction as F

import pytest

from uiai_properties import CLAIMS
from uiai_properties.leeway import leeway_for
from uiai_properties.search import Search
from uiai_properties.sketch import HALF, Sketch, clock
from uiai_reports.pages.counterexample import explained, search_files
from uiai_reports.searches import search_record


@pytest.mark.slow
def test_a_report_replays_itself(uiai, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = uiai("refute", "universal-bound", "--without", "primitive", "--out", ".", "--json")
    assert result.status == 1
    printed, saved = json.loads(result.out), json.loads((tmp_path / "report.json").read_text())
    assert printed["verdict"] == "refuted"
    assert printed.items() <= saved.items()
    page = (tmp_path / "report.md").read_text()
    first_to_fail = page.split("The first step to fail is ")[1].split(",")[0]
    assert "primitive" in CLAIMS[first_to_fail].premises and first_to_fail != "universal-bound"
    assert "without primitive" in (tmp_path / "counterexample.svg").read_text()
    for line in page.split("```sh\n")[1].split("\n```")[0].splitlines():
        assert uiai(*shlex.split(line, comments=True)[1:]).status == 1


@pytest.mark.parametrize(
    "words",
    [
        pytest.param(["universal-bound", "--without", "bounded-odds"], marks=pytest.mark.slow),
        pytest.param(["universal-bound", "--without", "world-in-class"], marks=pytest.mark.slow),
        ["universal-bound", "--without", "intervention"],
        ["chain-rule", "--without", "world-is-measure"],
        ["pathwise-bound"],
        ["agent_kl ≤ r · C", "--agent", "greedy"],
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
    assert "two symbols, one-symbol prompts" in result.out
    assert "The closest was this" in result.out
    assert uiai("check", tmp_path / "closest.toml").status == 0


def test_sizes_are_left_out_if_no_instance_was_judged(uiai):
    result = uiai("refute", "1/0 < 1", "--exhaustive", "--denominator=2")
    assert (result.status, "Tried 28 instances." in result.out) == (3, True)


def test_the_plot_shows_the_link_of_a_chain_that_fails(uiai, tmp_path):
    uiai("refute", "0 <= agent_kl <= 1/10", "--out", tmp_path)
    plot = json.loads((tmp_path / "report.json").read_text())["plot"]
    assert plot["sides"] == ["agent_kl", "1/10"]
    assert {float(right) for _, _, right in plot["curves"][0]["points"]} == {0.1}


@pytest.mark.parametrize("statement", ["1e308 * (slots + 0.5) <= 1", "1e999 * slots <= 1"])
def test_a_huge_side_is_off_the_scale(uiai, tmp_path, statement):
    assert uiai("refute", statement, "--out", tmp_path).status == 1
    assert "off the scale" in (tmp_path / "counterexample.svg").read_text()


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("(((1e9000 * ln(2))^8)^8)^8 <= 1", "3.18153e+4607918"),
        ("(((1e-9000 * ln(2))^8)^8)^8 <= 0", "3.18153e-4608082"),
        ("(" * 24 + "ln(3)" + ")^8" * 24 + " <= 1", "+/-"),
    ],
)
def test_sides_with_any_exponent_are_printed(uiai, statement, shown):
    result = uiai("refute", statement, "--exhaustive")
    assert (result.status, shown in result.out) == (1, True)


def test_an_undecided_step_is_not_said_to_hold(uiai, tmp_path):
    uiai("refute", "third-party-bound", "--without", "world-in-class", "--out", tmp_path)
    assert "it stops at evidence-identity" in (tmp_path / "report.md").read_text()


def test_a_failure_with_an_arbitrary_cost_says_so(uiai):
    result = uiai("refute", "transfer-identity", "--without", "sometimes-shown")
    assert "for an arbitrary Δ" in result.out


@pytest.mark.parametrize(
    ("words", "status", "sentence"),
    [
        (["transfer-identity", "--without=bounded-odds"], 0, "None of them breaks bounded-odds"),
        (["evidence-identity", "--without=world-in-class"], 3, "None could be judged"),
        (["agent_kl <= bound", "--without=world-in-class"], 3, "held only idly"),
        (["sharp-bound", "--without=bounded-odds"], 0, "only as the start of a family"),
        (["pinsker", "--without=blind-coin"], 0, "Without blind-coin: the coin has one ρ for"),
        (["gibbs", "--agent=map"], 0, "gibbs without probability-matching, for the agent map"),
        (["halted <= 1", "--assuming=deterministic-target"], 0, "did not meet a premise"),
    ],
)
def test_finding_nothing_says_what_was_tried(uiai, words, status, sentence):
    sizes = ["--denominator=3", "--hypotheses=1"] if "pinsker" in words else ["--denominator=2"]
    result = uiai("refute", *words, "--exhaustive", "--slots=1", *sizes)
    assert (result.status, sentence in result.out) == (status, True), result.out


def test_an_undecidable_comparison_exits_with_3(uiai):
    result = uiai("refute", "exp(1) * exp(2) <= exp(3)", "--exhaustive", "--denominator=2")
    assert result.status == 3
    assert "28 could not be decided" in result.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["universal-bond"], "'universal-bound'"),
        (["pinsker", "--without", "weight"], "'weights'"),
        (["pinsker", "--slots", "2"], "--exhaustive"),
        (["pinsker", "--exhaustive", "--states", "9"], "limits"),
        (["pinsker", "--without", "held-gate", "--exhaustive"], "raise the length"),
        (["pinsker", "--agent", "gredy"], "'greedy'"),
        (["pinsker", "--agent", "map", "--without", "intervention"], "does not break"),
        (["pinsker", "--assuming", "weights", "--without", "weights"], "both dropped and assumed"),
        (["pinsker", "--agent", "conditioning", "--without", "primitive"], "ambiguous"),
        (["agent_kl <= open('x')"], "unknown function"),
    ],
)
def test_bad_input(uiai, words, message):
    result = uiai("refute", *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def report(uiai, folder, *words):
    result = uiai("refute", *words, "--out", folder)
    assert result.status == 1
    return result.out, " ".join((folder / "report.md").read_text().replace("{}", "").split())


def test_a_peeking_coin_is_worked_out():
    machines = clock([(F(1, 5), F(4, 5)), (1, 0)]), clock([(1, 0)])
    leeway = leeway_for("blind-coin")
    sketch = Sketch(machines, (HALF, HALF), 4, (HALF,), leeway=leeway)
    found = sketch.with_dial(("blind-coin", "zeros"), F(1, 8)).instance()
    search = Search(CLAIMS["universal-bound"], leeway, 0)
    search.counterexample = replace(found, conjectures=["universal-bound"])
    page = search_files(search_record(search) | explained(search))["report.md"]
    text = " ".join(page.replace("{}", "").split())
    for by_hand in [
        r"\frac{1}{5} \cdot \frac{1}{8} + \frac{4}{5} \cdot \frac{1}{2} = \frac{17}{40}",
        r"\frac{1}{5} \cdot (1 - \frac{1}{8}) = \frac{7}{40}",
        r"\frac{119}{800}",
        "| 1.14014 | 0.0847979 |",
        "its chances are “0”: 1.",
        "| s0 (start) | “0”: 1/5; “1”: 4/5 |",
        "Where the proof breaks",
    ]:
        assert by_hand in text


def test_a_report_keeps_to_the_conjecture(uiai, tmp_path):
    printed, text = report(uiai, tmp_path, "mismatches <= 2 * agent_kl + 1")
    assert "drawn independently" in text and "lies outside the simpler instances" in printed
    assert not any(said in printed + text for said in ["proof", "Conjecture", "None among"])


def test_a_distance_is_named_as_the_left_side(uiai):
    printed = uiai("refute", "actions-are-not-evidence", "--without", "intervention").out
    assert "where the left side, which should be 0, is the TV distance" in printed
