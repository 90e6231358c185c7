"""The infinite horizon."""

import json
from dataclasses import replace
from fractions import Fraction as F

import pytest

import uiai as library
from uiai import INFINITY, Gate, Hypothesis, Instance, evaluate, limits, ln, memoryless
from uiai_properties.bundled import bundled


def coin(chance, total=1):
    return memoryless({"0": total - F(chance), "1": chance})


def of(*generators, world="h0", **options):
    hypotheses = [Hypothesis(f"h{i}", F(1, len(generators)), g) for i, g in enumerate(generators)]
    return Instance("01", hypotheses, world, "inf", **options)


def coins(count):
    return of(*(coin(F(j, count + 1)) for j in range(1, count + 1)))


@pytest.mark.parametrize(
    ("count", "known"),
    [(3, "0.334789783438"), pytest.param(15, "0.783772879517", marks=pytest.mark.slow)],
)
def test_the_known_values(count, known):
    totals = evaluate(coins(count))
    lower, upper = totals.bracket("agent_kl")
    assert lower - F("5e-13") < F(known) < upper + F("5e-13")  # it is rounded to 12 digits
    assert upper - lower < F("1e-10")
    assert totals.agent_kl.decimal(10) == f"{float(known):.10f}"
    assert (totals.mismatches, totals.halted, totals.bound) == (INFINITY, 0, ln(count))
    assert totals.agent_kl.rests_on_theorem


def test_the_tight_family_has_its_closed_form():
    totals = evaluate(replace(bundled()["tight"], slots="inf"))
    assert totals.agent_kl == totals.bound == 2 * ln(4)
    assert (totals.mismatches, totals.agent_kl.rests_on_theorem) == (F(3, 2), False)
    assert totals.expected(lambda target, policy: min(policy.values()) - 1) == -INFINITY


def test_a_world_outside_the_class_costs_for_ever():
    assert evaluate(replace(bundled()["outside-class"], slots="inf")).agent_kl == INFINITY
    assert evaluate(of(coin("1/4"), coin("1/3"), world=coin("9/10"))).agent_kl == INFINITY


CLOSING = {
    "a twin of the world": of(coin("1/10"), coin("1/10"), coin("9/10")),
    "a rival that halts": of(coin("1/10"), coin("1/2", total=F(3, 4))),
    "a world that halts": of(coin("1/10", total=F(1, 2)), coin("1/4", total=F(1, 2))),
    "a conditioning agent": of(coin("1/10", F(1, 2)), coin("1/4", F(1, 2)), agent="conditioning"),
    "a coin that settles late": of(coin("1/10"), coin("9/10"), gate=Gate([1, 0, 1, "1/3"])),
    "a small sum": of(coin("1/10"), coin("9/10"), gate=Gate([*[0] * 8, "1/2"])),
}


@pytest.mark.parametrize("name", CLOSING)
def test_a_bracket_holds_the_limit_of_finite_horizons(name):
    totals, finite = evaluate(CLOSING[name]), evaluate(replace(CLOSING[name], slots=90))
    for key in totals:
        lower, upper = totals.bracket(key)
        if lower.is_finite:
            slack = upper / 10**9
            assert lower - slack <= finite[key] <= upper <= lower + slack, key
        else:
            assert finite[key] > 5 or totals[key] == finite[key], key


def test_with_no_bound_on_the_rest_the_bracket_is_open(monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**7)
    totals = evaluate(of(coin("1/4"), coin("3/4"), world=coin("1/3")))
    lower, upper = totals.bracket("agent_kl")
    assert lower > 0
    assert upper == INFINITY
    with pytest.raises(library.Undecidable):
        totals.agent_kl.decimal(3)
    with pytest.raises(library.Undecidable):  # both may be infinite
        assert totals.world_kl > totals.third_party_kl


def test_a_part_that_the_flow_never_reached_is_not_taken_for_0(monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**7)
    late = of(coin("1/4"), coin("2/3"), gate=Gate([*[0] * 500, "1/2"]), agent="greedy")
    assert evaluate(late).bracket("mismatches")[1] == INFINITY


def test_a_learner_gets_a_bracket_that_does_not_close(uiai, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**7)
    instance = of(coin("1/4"), library.Dirichlet({"0": "1/2", "1": "1/2"}))
    library.save(instance, tmp_path / "a.toml")
    result = uiai("check", tmp_path / "a.toml", "--json", "--quantity", "agent_kl")
    record = json.loads(result.out)
    found = record["quantities"]["agent_kl"]
    assert (result.status, record["slots"], found["value"]) == (3, "inf", None)
    shorter, longer = (evaluate(replace(instance, slots=n)).agent_kl for n in (20, 100))
    assert shorter < F(found["lower"]) < longer < F(found["upper"])
    assert F(found["upper"]) < ln(2)


def test_a_learner_that_nothing_refutes_never_halts(monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**6)
    kt, closed = (library.Dirichlet({"0": "1/2", "1": count}) for count in ("1/2", 0))
    assert evaluate(of(kt, world=coin("1/4"))).halted == 0
    assert evaluate(of(closed, world=coin("1/4"))).halted > F(1, 2)


def test_a_world_that_halts_only_in_a_late_state_is_not_taken_for_a_measure(monkeypatch):
    class Tiring(library.Dirichlet):
        def emit(self, state):
            return {"0": "1/2"} if sum(n for *_, n in state[1]) > 500 else super().emit(state)

    monkeypatch.setattr(limits, "MOVES", 10**6)
    totals = evaluate(of(Tiring({"0": 1, "1": 1})))
    assert not totals.telescopes()
    assert totals.bracket("halted")[1] >= 1
    with pytest.raises(library.Undecidable, match="whether the world can halt"):
        _ = totals.world_can_halt


def test_check_gives_ten_digits_and_both_ends(uiai, tmp_path):
    library.save(coins(3), tmp_path / "a.toml")
    result = uiai("check", tmp_path / "a.toml", "--json")
    record = json.loads(result.out)
    found, claims = record["quantities"]["agent_kl"], {c["id"]: c for c in record["claims"]}
    assert (result.status, found["value"]) == (0, "0.3347897834")
    assert F(found["lower"]) < F("0.33478978343834") < F(found["upper"])
    assert record["quantities"]["mismatches"]["value"] == "inf"
    assert "proof" in claims["universal-bound"]["detail"]


def test_what_the_theorem_shows_says_so(monkeypatch):
    totals = evaluate(of(coin("1/2"), coin("3/4", total=F(7, 8))))
    assert totals.bracket("mismatches") == (INFINITY, INFINITY)
    assert totals.mismatches.rests_on_theorem
    monkeypatch.setattr(limits, "SLOTS", 200)
    nearly = Hypothesis("nearly", "3/4", memoryless({"1": 1 - F(1, 10**12)}))
    instance = Instance("01", [Hypothesis("ones", "1/4", coin(1)), nearly], "ones", "inf")
    assert evaluate(instance).agnostic_budget == ln(4)
    assert evaluate(instance).agnostic_budget.rests_on_theorem
