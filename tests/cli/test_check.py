import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from html.parser import HTMLParser

import pytest

import uiai as library
from uiai_properties.bundled import FOLDER, bundled

NASTY = "<script>alert(1)</script>[red]|`*$x^$\x1b[2J"


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", bundled())
def test_only_the_wrong_agents_fail(uiai, name):
    assert uiai("check", FOLDER / f"{name}.toml").status == int(name.endswith("-agent"))


def test_json_is_one_line_for_each_file(uiai):
    result = uiai("check", FOLDER / "whole-token.toml", FOLDER / "frozen-agent.toml", "--json")
    first, second = map(json.loads, result.out.splitlines())
    assert first["quantities"]["agent_kl"] == {
        "value": "0.519860385419958982062924091094",
        "exact": "3/4*ln(2)",
    }
    bound = next(claim for claim in second["claims"] if claim["id"] == "universal-bound")
    assert (bound["verdict"], bound["failure"]["gap"]["exact"]) == ("fails", "1/2*ln(2)")
    assert (result.status, result.err) == (1, "")


def test_digits_and_exact(uiai):
    def agent_kl(*options):
        result = uiai("check", FOLDER / "markov.toml", "--json", *options)
        return json.loads(result.out)["quantities"]["agent_kl"]

    assert agent_kl("--digits", 4) == {"value": "0.09520", "exact": None}
    exact = agent_kl("--exact")["exact"]
    assert f"agent_kl = {exact}\n" in uiai("check", FOLDER / "markov.toml", "--exact").out
    total = 0
    for term in exact.replace("- ", "+ -").split(" + "):
        factor, _, integer = term.rstrip(")").partition("*ln(")
        total += library.ln(integer) * library.Real(factor)
    assert total.decimal() == agent_kl()["value"]


def test_a_person_gets_ten_digits_and_no_more_are_computed(uiai, tmp_path, monkeypatch):
    asked, decimal = set(), library.Real.decimal

    def noted(value, digits=30):
        asked.add(digits)
        return decimal(value, digits)

    monkeypatch.setattr(library.Real, "decimal", noted)
    file = FOLDER / "whole-token.toml"
    for options in [], ["--vary", "epsilon=1/4"]:
        assert " 0.5198603854 " in uiai("check", file, *options).out
    assert max(asked) == 10
    uiai("check", file, "--out", tmp_path)
    assert " 0.5198603854 " in (tmp_path / "report.md").read_text()
    assert "0.519860385419958982062924091094," in uiai("check", file, "--csv").out


def three_coins(path, world="1"):
    def coin(chance):
        return library.memoryless({"0": 1 - Fraction(chance), "1": Fraction(chance)})

    coins = [library.Hypothesis(str(j), "1/3", coin(f"{j}/4")) for j in (1, 2, 3)]
    library.save(library.Instance("01", coins, coin(world) if "/" in world else world, 4), path)
    return path


def test_distributions_and_the_tail_beside_its_bound(uiai, tmp_path):
    asked = "--distribution", "large_deviations", "--distribution", "mismatches"
    file = three_coins(tmp_path / "coins.toml")
    record = json.loads(uiai("check", file, *asked, "--json", "--digits=20").out)
    chances = [each["exact"] for each in record["distributions"]["large_deviations"]]
    assert chances == ["3295/4096", "9853/65536", "1887/65536", "241/16384", "7/4096"]
    assert record["distributions"]["mismatches"][4]["value"] == "0.0029016858476342478524"
    tail = [(t["k"], t["chance"]["exact"], t["bound"]["exact"]) for t in record["deviation_tail"]]
    assert (tail[0], tail[-1]) == ((1, "801/4096", "8*ln(3)"), (4, "7/4096", "2*ln(3)"))
    result = uiai("check", file, *asked, "--out", tmp_path / "out")
    assert ["4", "0.001708984375", "7/4096", "0.001708984375", "2.197224577"] in map(
        str.split, result.out.splitlines()
    )
    page = (tmp_path / "out/report.md").read_text()
    assert "(distribution-mismatches.svg)" in page
    assert "(deviation-tail.svg)" in page


@pytest.mark.parametrize("words", [["agent_kl"], ["mismatches", "--csv"]])
def test_a_distribution_that_cannot_be_given_is_refused(uiai, words):
    result = uiai("check", FOLDER / "tight.toml", "--distribution", *words)
    assert (result.status, result.out) == (2, "")


def test_a_world_outside_the_class_gets_the_agnostic_bound(uiai, tmp_path):
    assert "agnostic_budget " not in uiai("check", FOLDER / "tight.toml").out
    result = uiai("check", three_coins(tmp_path / "a.toml", "1/3"), "--out", tmp_path / "out")
    rows = [line.split()[:2] for line in result.out.splitlines()]
    assert ["agnostic_budget", "1.202844291"] in rows
    assert ["agnostic-bound", "holds"] in rows
    assert "r · agnostic_budget" in (tmp_path / "out/cost.svg").read_text()


def test_verdicts_that_are_idle_or_rest_on_the_theorem_say_so(uiai, tmp_path):
    endless = replace(library.load(three_coins(tmp_path / "a.toml")), slots="inf")
    library.save(replace(endless, conjectures=["agent_kl <= 1"]), tmp_path / "endless.toml")
    library.save(replace(endless, slots=0), tmp_path / "idle.toml")
    out = uiai("check", tmp_path / "endless.toml", tmp_path / "idle.toml", "--digits=3").out
    said = " ".join(out.split())
    assert "agent_kl <= 1 holds given the theorem" in said
    assert "universal-bound holds by proof" in said
    assert "universal-bound holds idly" in said
    assert said.count("The brackets around agent_kl") == 1


def test_bad_input_is_one_message_and_nothing_else(uiai, tmp_path):
    (tmp_path / "bad.toml").write_text("format = 1\nalfabet = []")
    result = uiai("check", FOLDER / "tight.toml", tmp_path / "bad.toml", "--out", tmp_path / "out")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert "bad.toml: unknown key 'alfabet'; the nearest is 'alphabet'" in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("conjecture", "status"), [("exp(1) * exp(2) <= exp(3)", 3), ("1 <", 2)])
def test_a_conjecture_in_the_file(uiai, tmp_path, conjecture, status):
    library.save(replace(bundled()["tight"], conjectures=[conjecture]), tmp_path / "a.toml")
    assert uiai("check", tmp_path / "a.toml").status == status


def test_names_stay_text(uiai, tmp_path):
    symbol = NASTY
    hypotheses = [
        library.Hypothesis(NASTY + s, "1/2", library.memoryless({s: 1})) for s in ("0", symbol)
    ]
    instance = library.Instance(
        [symbol, "0"], hypotheses, NASTY + "0", 1, agent="conditioning", waive=["intervention"]
    )
    library.save(instance, tmp_path / "a.toml")
    result = uiai("check", tmp_path / "a.toml", "--out", tmp_path)
    shown = NASTY.replace("\x1b", "\\x1b")
    assert shown in result.out
    page = Tags((tmp_path / "report.html").read_text())
    assert "script" not in page.tags
    assert shown in page.text
    prose = (tmp_path / "report.md").read_text().split("```")[0]
    assert r"\<script\>alert(1)\</script\>\[red\]\|\`\*\$x^\$" in prose
    assert "<script" not in prose.replace("\\<", "")
    assert library.load(tmp_path / "instance.toml") == instance


def test_check_starts_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "uiai_cli", "check", FOLDER / "tight.toml"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "flint" in imported
    assert not {"hypothesis", "z3", "matplotlib", "jinja2", "mpmath"} & set(imported)


def test_a_slip_in_a_conjecture_is_named_before_any_work(uiai, tmp_path, monkeypatch):
    from uiai_properties.claims import case

    monkeypatch.setattr(case, "Evaluation", None)
    file = tmp_path / "slip.toml"
    file.write_text('conjectures = ["agent_lk <= 1"]\n' + (FOLDER / "tight.toml").read_text())
    result = uiai("check", file)
    assert result.status == 2
    assert "conjectures[0]" in result.err
