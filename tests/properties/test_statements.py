"""Statements as users type them, and statements about each run."""

from dataclasses import replace
from fractions import Fraction as F

import pytest
from hypothesis import given, settings

import uiai
from uiai import Gate, Hypothesis, Instance, TokenRule, memoryless
from uiai.errors import InternalError
from uiai.model.quantities import QUANTITIES, Quantity
from uiai.model.runs import runs
from uiai_properties import CLAIMS, CONJECTURES, judge, judge_all
from uiai_properties.bundled import bundled
from uiai_properties.claims import bounds, paths
from uiai_properties.claims.case import Case
from uiai_properties.claims.judging import claim_for
from uiai_properties.claims.tempting import cost
from uiai_properties.search import Scope, refute
from uiai_properties.strategies import instances

COINS, TIGHT = bundled()["coins"], bundled()["tight"]
NAMED = {**CLAIMS, **CONJECTURES}


@pytest.mark.parametrize("claim", NAMED.values(), ids=NAMED)
def test_each_printed_statement_can_be_typed_back(claim):
    case = Case(replace(TIGHT, slots=2))
    assert claim_for(claim.words) is claim
    assert judge(claim.symbols, case).verdict == judge(claim.id, case).verdict


@pytest.mark.parametrize(
    "statement",
    [
        "r · C = bound",
        "r × C == odds * evidence_budget",
        "log(4) = 2 ln(2) = C",
        "2ε² = 1/8",
        "W/w(μ) = 4 = 1/w(mu) = exp(C)",
        "√(slots³ − 20) ≥ 14",
        "2(1 + 1e1) = 2.2e1 = 88 epsilon",
        "bound\u00a0<\u2009∞",
    ],
)
def test_other_spellings(statement):
    assert judge(statement, TIGHT)


def test_each_printed_value_can_be_typed_back():
    totals = uiai.evaluate(replace(COINS, slots=1))
    for key in QUANTITIES:
        assert judge(f"{key} = {totals[key]}", totals.instance), key


@pytest.mark.parametrize("statement", ["1/2C <= 1", "slots^2 C <= 1"])
def test_an_ambiguous_product_is_refused(statement):
    with pytest.raises(uiai.InvalidInput, match="brackets"):
        claim_for(statement)


def test_a_hint_is_given_only_when_it_is_near():
    with pytest.raises(uiai.InvalidInput, match=r"unknown quantity 'x'$"):
        claim_for("x² <= 1")


def test_a_declared_quantity_can_be_named(monkeypatch):
    monkeypatch.setitem(QUANTITIES, "twice", Quantity("twice", lambda t, p: 2 * uiai.kl(t, p)))
    assert judge("twice == 2 agent_kl", TIGHT)
    assert judge("0 < 2 squared_tv <= hellinger * 2 <= agent_kl * 2 > brier", COINS)


def test_a_statement_that_compares_nothing_is_undecided():
    assert judge(replace(CLAIMS["pinsker"], check=lambda _: []), TIGHT).verdict == "undecided"
    slotless = replace(TIGHT, slots=0)
    assert judge("counterfactual-is-third-party", slotless).verdict == "not-applicable"
    assert all(j.comparisons for j in judge_all(slotless) if j.verdict != "not-applicable")


def test_claims_on_slots_reach_one_however_many_tokens_come_first():
    fair = [Hypothesis("fair", 1, memoryless({"0": "1/2", "1": "1/2"}))]
    judged = judge(
        "counterfactual-is-third-party", Instance("01", fair, "fair", 1, Gate(action=TokenRule(5)))
    )
    assert judged.comparisons
    assert judged.detail == "the first 6 histories and the first slot"


def test_an_expectation_is_not_said_of_every_run():
    assert judge("universal-bound", TIGHT).detail == "in expectation, exactly"
    assert judge("pathwise-third-party", TIGHT).detail == "on every run"


def test_an_internal_error_is_never_a_verdict():
    def broken(instance):
        raise InternalError("the flow")

    for call in (lambda: judge(broken, TIGHT), lambda: refute(broken, scope=Scope(1, 1, 1, 2))):
        with pytest.raises(InternalError):
            call()


def test_the_tail_is_judged_on_the_law_of_the_count():
    """The chances for coins 3 at 4 slots come from a separate enumeration of all histories."""
    judged = judge("deviation-tail", replace(COINS, slots=4))
    law = [F(3295, 4096), F(9853, 65536), F(1887, 65536), F(241, 16384), F(7, 4096)]
    assert judged.detail == "for every k, exactly"
    assert [made.left for made in judged.comparisons] == [k * sum(law[k:]) / 8 for k in range(1, 5)]


def test_a_tail_with_very_many_tokens_is_judged_by_the_mean():
    gate = Gate(action=TokenRule(1000, end="0"))
    wide = replace(COINS, hypotheses=COINS.hypotheses[:2], slots=2, gate=gate)
    assert judge("deviation-tail", wide).detail == "for every k, by the mean"


def test_a_long_tail_is_judged_by_the_mean_unless_that_does_not_settle_it(monkeypatch):
    monkeypatch.setattr(bounds, "_QUICK_LAW", 0)
    assert judge("deviation-tail", TIGHT).detail == "for every k, by the mean"
    heavy = [replace(p, weight=1) for p in TIGHT.hypotheses]
    instance = replace(TIGHT, hypotheses=heavy, waive=["weights"])
    failure = judge("deviation-tail", instance).comparisons[-1]
    assert (failure.left, failure.note) == (F(2, 16) * F(2, 3), "for k = 1")


def test_the_agnostic_bound_says_something_where_the_world_is_outside_the_class():
    outside = replace(COINS, slots=4, world=memoryless({"0": "2/3", "1": "1/3"}))
    judged = judge("agnostic-bound", outside)
    (made,) = judged.comparisons
    assert judged.detail == "in expectation, exactly"
    assert made.left.decimal(20) == "0.086622893229364430341"
    assert made.right.decimal(20) == "1.2028442909461377281"


@settings(max_examples=15)
@given(instances(max_slots=2, max_symbols=2, max_length=1, without=["world-is-measure"]))
def test_merged_runs_agree_with_the_literal_ones(instance):
    case, every = Case(instance), list(runs(instance))
    total, history = paths.costliest(case, lambda step: step.laws.kl if step.scored else 0)
    assert total == max(map(cost, every))
    assert any(cost(run) == total for run in every if run.steps[-1].after.history == history)


def test_a_statement_about_each_run_does_not_list_them():
    case = Case(replace(COINS, slots=6))
    assert judge("pathwise-bound", case).verdict == "fails"
    assert case.cost < 5_000_000  # there are 524,288 runs, at 20,000 each


def test_too_many_beliefs_or_runs_are_refused_before_they_are_listed(monkeypatch):
    monkeypatch.setattr(uiai.limits, "RUNS", 1000)
    monkeypatch.setattr(paths, "branches", None)
    assert "over 100 beliefs" in judge("pathwise-bound", replace(COINS, slots=9)).detail
    monkeypatch.undo()
    fair = [Hypothesis("fair", 1, memoryless({"0": "1/2", "1": "1/2"}))]
    case = Case(Instance("01", fair, "fair", 9))
    with pytest.raises(uiai.LimitExceeded, match="100,000 runs"):
        list(paths.each_run(case))
    assert case.cost < 10_000_000


@pytest.mark.parametrize("statement", ["1/½ = 2", "¾² = 9/16", "½ ln(4) = ln(2)", "4 = 2² # 1/2x"])
def test_a_typeset_fraction_is_one_number(statement):
    assert judge(statement, TIGHT)


@pytest.mark.parametrize("statement", ["3½ > 4", "3 ½ > 4", "2₂ > 4", "1/½C > 0"])
def test_digits_are_never_run_together(statement):
    with pytest.raises(uiai.InvalidInput):
        claim_for(statement)


@pytest.mark.parametrize("key", ["halted", "odds"])
def test_a_number_is_no_answer_of_a_predicate(key):
    with pytest.raises(uiai.InvalidInput, match="not True, False"):
        judge(lambda instance: uiai.evaluate(instance)[key], COINS)


def test_one_history_is_not_counted_in_the_plural():
    assert judge("pinsker", replace(TIGHT, slots=0)).detail == "the only history"
