import csv
import io
import json
import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy
import pandas
import pytest

import uiai as library
from uiai import Hypothesis, Instance, InvalidInput, LimitExceeded, PrefixRule, limits, sweep
from uiai.model.quantities import world_slots
from uiai_properties.bundled import FOLDER

TIGHT = FOLDER / "tight.toml"  # the world has weight 1/4
COST = "--quantity", "agent_kl"


def tight(rho, slots):
    return float(sum(Fraction(rho) ** n for n in range(1, int(slots) + 1))) * math.log(4)


def rows(result):
    return list(csv.DictReader(io.StringIO(result.out)))


def test_a_grid_gives_the_closed_form_in_order(uiai):
    result = uiai("check", TIGHT, "--vary", "gate.rho=1/4,0.5", "--vary", "slots=1, 3", "--csv")
    assert result.status == 0
    table = rows(result)
    points = [(row["gate.rho"], row["slots"]) for row in table]
    assert points == [("1/4", "1"), ("1/4", "3"), ("0.5", "1"), ("0.5", "3")]
    assert list(table[0])[2:-2] == list(library.evaluate(library.load(TIGHT)))
    assert [float(row["agent_kl"]) for row in table] == pytest.approx([tight(*p) for p in points])


def test_a_point_past_a_limit_loses_no_other(uiai, monkeypatch):
    result = uiai("check", TIGHT, "--vary", "slots=1,200000,2", *COST, "--csv")
    assert result.status == 2
    assert [row["status"] for row in rows(result)] == ["computed", "past-limit", "computed"]
    assert [bool(row["agent_kl"]) for row in rows(result)] == [True, False, True]
    monkeypatch.setattr(limits, "BELIEFS", 200)
    first, second = sweep(FOLDER / "markov.toml", {"slots": [12, 1]}, "agent_kl")
    assert (first["status"], second["status"]) == ("past-limit", "computed")
    assert math.isnan(first["agent_kl"]) and "limit" in first["note"]


def test_a_claim_that_fails_at_a_point_is_named(uiai):
    result = uiai("check", TIGHT, "--vary", 'conjectures=[],["agent_kl <= 0"]', "--json")
    assert result.status == 1
    marks = [(row["status"], row["note"]) for row in map(json.loads, result.out.splitlines())]
    assert marks == [("ok", ""), ("fails", "agent_kl <= 0")]


@pytest.mark.parametrize("key", ["hypotheses[0].weight", "hypotheses.0.weight", "NAME"])
def test_a_hypothesis_is_found_by_place_or_name(key):
    name = library.load(TIGHT).hypotheses[0].name
    key = key.replace("NAME", f'hypotheses."{name}".weight')
    (row,) = sweep(TIGHT, {key: ["1/8"]}, "evidence_budget")
    assert row["evidence_budget"] == pytest.approx(math.log(8))


@pytest.mark.parametrize(
    "options, message",
    [
        (["gate.rho=1/2,3/2"], "gate.rho = '3/2'"),
        (["gate.rh=1/2"], "rho"),
        (["slots"], "write it like"),
        (["slots=1,,2"], "write it like"),
        (["slots=1", "slots=2"], "twice"),
        (["slots.x=1"], "no parts"),
        (["hypotheses[9].weight=1"], "2 entries"),
        (["hypotheses.nobody.weight=1"], "nobody"),
        (['gate={rho="1/2"}', "gate.rho=1/3"], "the same value"),
        (["agent_kl=1"], "is a result"),
        (["gate.rho=[1/2"], "not valid TOML"),
    ],
)
def test_a_slip_is_refused_before_any_row(uiai, options, message):
    result = uiai("check", TIGHT, *(w for option in options for w in ("--vary", option)), "--csv")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_spreadsheet_runs_no_name(uiai):
    names = ["=1+1", "@SUM(A1)", "-2+3", "+x", " =1", "\t=1", "a,b", "-1.5"]
    listed = ",".join(map(json.dumps, names))
    result = uiai("check", TIGHT, "--vary", f"hypotheses[1].name={listed}", *COST, "--csv")
    cells = [row["hypotheses[1].name"] for row in rows(result)]
    assert cells == ["'=1+1", "'@SUM(A1)", "'-2+3", "'+x", "' =1", "\\t=1", "a,b", "-1.5"]


def test_the_folder_has_the_rows_and_a_plot(uiai, tmp_path):
    vary = "--vary", "slots=1,200000,2", "--vary", "agent=intervention,frozen"
    result = uiai("check", TIGHT, *vary, *COST, "--csv", "--out", tmp_path)
    assert (tmp_path / "sweep.csv").read_text() == result.out
    assert "agent = frozen" in (tmp_path / "sweep-agent_kl.svg").read_text()


def test_pandas_takes_the_rows_as_they_are():
    vary = {"gate.rho": [Fraction(1, 3)], "slots": numpy.array([1, 2, 200_000])}
    table = pandas.DataFrame(sweep(library.load(TIGHT), vary))
    assert table["agent_kl"].dtype == float
    assert list(table["agent_kl"].dropna()) == pytest.approx([tight("1/3", n) for n in (1, 2)])


def test_a_function_builds_what_no_file_can_hold():
    def build(slots):
        return Instance("0", [Hypothesis("p", "1/2", PrefixRule(lambda _: {"0": 1}))], "p", slots)

    assert sweep(build, {"slots": [1]}, "bound")[0]["bound"] == pytest.approx(math.log(2))
    assert sweep(build(1), {"gate.rho": ["2/3"]}, "bound")[0]["bound"] == pytest.approx(math.log(4))
    with pytest.raises(InvalidInput, match="give a function"):
        sweep(build(1), {"hypotheses.p.weight": [1]})


@pytest.mark.parametrize("vary", [{"slots": [2]}, {"slots": [2], "hypotheses[1].weight": ["3/4"]}])
def test_a_sweep_takes_users_costs_agents_and_coins(vary):
    def squares(target, policy):
        return sum((target[a] - policy[a]) ** 2 for a in target)

    def uniform(belief, rule):
        return {("0",): Fraction(1, 2), ("1",): Fraction(1, 2)}

    gate = library.Gate(rho=lambda history: Fraction(1, 3))
    instance = replace(library.load(TIGHT), agent=uniform, gate=gate)
    columns = [squares, library.Quantity("shown", squares, world_slots)]
    (row,) = sweep(instance, vary, columns)
    assert (row["squares"], row["shown"]) == (2 * 1 / 3 / 2, 2 * 2 / 3 / 2)
    (row,) = sweep(TIGHT, {**vary, "agent": [uniform], "gate.rho": [gate.rho]}, squares)
    assert row["squares"] == 1 / 3


def test_a_value_past_the_largest_float_still_has_its_row():
    (row,) = sweep(TIGHT, {"gate.rho": [1 - Fraction(1, 10**400)], "slots": [1]})
    assert (row["bound"], row["status"]) == (math.inf, "computed")
    assert "bound is 1.386294361e+400" in row["note"]
    assert row["agent_kl"] == pytest.approx(math.log(4))


def test_a_plot_has_a_cost_and_its_bound(uiai, tmp_path):
    uiai("check", TIGHT, "--vary", "gate.rho=1/2,3/4", *COST, "--out", tmp_path)
    assert "the bound r · C" in (tmp_path / "sweep-agent_kl.svg").read_text()
    rows = json.loads((tmp_path / "report.json").read_text())["rows"]
    assert [row["bounds"]["agent_kl"]["exact"] for row in rows] == ["2*ln(2)", "6*ln(2)"]


def test_a_row_says_which_claims_hold_only_idly(uiai):
    vary = "--vary", 'world=zero,{emit = {"0" = "1/2", "1" = "1/2"}}'
    plain, idle = rows(uiai("check", TIGHT, "--vary", "hypotheses[0].name=zero", *vary, "--csv"))
    assert plain["note"] == ""
    assert idle["note"].startswith("holds idly: ")


@pytest.mark.parametrize(
    "source, vary, quantities",
    [
        (TIGHT, {"slots": 3}, ()),
        (TIGHT, {"gate.rho": "1/2"}, ()),
        (TIGHT, {"slots": []}, ()),
        (TIGHT, {"gate.rho": [0.5]}, ()),
        (TIGHT, ["slots"], ()),
        (TIGHT, {1: [1]}, ()),
        (TIGHT, {"slots": [1]}, "agent-kl"),
        (Path("nowhere.toml"), {"slots": [1]}, ()),
        (None, {"slots": [1]}, ()),
        (lambda slots: None, {"slots": [1]}, ()),
    ],
)
def test_a_slip_in_python_is_an_error_of_ours(source, vary, quantities):
    with pytest.raises(InvalidInput):
        sweep(source, vary, quantities)


def test_a_huge_grid_is_refused():
    with pytest.raises(LimitExceeded, match="10,000 points"):
        sweep(TIGHT, {"slots": range(10**12)})


def test_a_slip_names_its_file(uiai):
    for option in ("hypotheses.nobody.weight=1", "slots=x"):
        assert f"{TIGHT}: " in uiai("check", TIGHT, "--vary", option).err


@pytest.mark.parametrize("quantities", [None, [["agent_kl"]]])
def test_quantities_are_named_by_their_keys(quantities):
    with pytest.raises(InvalidInput, match="quantities"):
        sweep(TIGHT, {"slots": [1]}, quantities)


def test_a_key_that_the_function_lacks_is_named():
    with pytest.raises(InvalidInput, match="'bais'"):
        sweep(lambda bias=0: None, {"bais": [1]})


def test_the_page_says_what_the_rows_show(uiai, tmp_path):
    vary = "--vary", "agent=greedy,map,intervention", "--vary", "slots=200000"
    uiai("check", TIGHT, *vary, *COST, "--digits", "4", "--out", tmp_path)
    text = (tmp_path / "report.md").read_text()
    for said in ("Statuses: past-limit 3.", "--digits 4", "The logarithm is natural"):
        assert said in text
    uiai("check", TIGHT, *vary[:2], *COST, "--out", tmp_path)
    assert "infinite at greedy and map" in (tmp_path / "sweep-agent_kl.svg").read_text()
