"""A verdict says what it rests on, and says so when it is idle."""

import json
from dataclasses import replace
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import Gate, Hypothesis, Instance, memoryless
from uiai.imitation import Lesson
from uiai_properties import CLAIMS, Comparison, judge, judge_all, testing
from uiai_properties.bundled import bundled
from uiai_properties.claims.case import Case
from uiai_properties.examples import tasks
from uiai_properties.search import Scope, refute

COINS, TIGHT = replace(bundled()["coins"], slots=2), bundled()["tight"]
OUTSIDE = bundled()["outside-class"]
SMALL = Scope(slots=1, denominator=2)


def silent(belief, rule):
    return {}


SILENT = replace(COINS, agent=silent, waive=["probability-matching"])
FOR_EVER = Instance(
    "01",
    [Hypothesis(p, "1/2", memoryless({"0": p, "1": 1 - F(p)})) for p in ("1/100", "99/100")],
    "1/100",
    "inf",
)


@pytest.mark.parametrize(
    "instance", [SILENT, replace(COINS, slots=0), replace(SILENT, slots="inf")]
)
@pytest.mark.parametrize(
    "statement",
    ["universal-bound", "deviation-tail", "transfer-identity", "mismatches <= 1 + hellinger"],
)
def test_with_no_slot_a_claim_on_slots_is_idle(statement, instance):
    judged = judge(statement, instance)
    assert (judged.verdict, judged.detail) == ("holds", "only idly: no run reaches a slot")


@pytest.mark.parametrize(
    ("statement", "instance", "idle"),
    [
        ("pathwise-bound", SILENT, "no run reaches a slot"),
        ("universal-bound", replace(COINS, gate=Gate(0)), "the agent never gets a slot"),
        ("third-party-bound", replace(COINS, gate=Gate(1)), "the world never gets a slot"),
        ("agent_kl <= world_kl", replace(COINS, gate=Gate(0)), "the agent never gets a slot"),
        (
            "mismatches >= third_party_kl",
            replace(COINS, gate=Gate(1)),
            "the world never gets a slot",
        ),
        ("third_party_kl <= C + agent_kl", replace(COINS, gate=Gate(0)), None),
        ("deviation-bound", replace(COINS, epsilon=1), "ε is at least 1, and no TV is above that"),
        ("deviation-tail", replace(COINS, epsilon=2), "ε is at least 1, and no TV is above that"),
        ("deviation-bound", replace(COINS, epsilon="99/100"), None),
        ("universal-bound", replace(COINS, epsilon=1), None),
        ("pathwise-bound", OUTSIDE, "the bound is ∞"),
        ("agent_kl >= -inf", COINS, "the bound is ∞"),
        ("third-party-bound", replace(COINS, gate=Gate(0)), None),
        ("agent_kl <= 1", replace(COINS, slots=0, gate=Gate(score_opening=True)), None),
        ("agent_kl < inf", COINS, None),
        ("halted == 1", SILENT, None),
        ("pinsker", replace(COINS, slots=0), None),
    ],
)
def test_what_else_is_idle(statement, instance, idle):
    judged = judge(statement, instance)
    assert (judged.verdict, judged.idle) == ("holds", idle)


@pytest.mark.parametrize(
    "statement", ["universal-bound", lambda it: Comparison(uiai.evaluate(it).agent_kl, "<=", 1)]
)
def test_a_search_that_reaches_no_slot_is_undecided(statement):
    search = refute(statement, agent=silent, effort=0.02)
    assert search.is_undecided
    assert "no run reaches a slot" in repr(search)
    assert {swept.cleared for swept in search.swept} == {0}


def test_the_record_of_an_idle_search(uiai, monkeypatch):
    import uiai as library

    monkeypatch.setitem(library.AGENTS, "silent", library.Agent("silent", silent))
    words = "refute", "universal-bound", "--agent=silent", "--exhaustive", "--denominator=2"
    result = uiai(*words)
    assert (result.status, "None among" in result.out) == (3, False)
    assert "it held only idly: no run reaches a slot" in result.out
    record = json.loads(uiai(*words, "--json").out)
    assert record["why_idle"] == {"no run reaches a slot": record["instances"]}


def test_idle_instances_do_not_bear_a_claim_out(monkeypatch):
    monkeypatch.setattr(testing, "_bundled_cases", lambda: [Case(SILENT), Case(COINS)])
    assert testing.on_bundled(CLAIMS["universal-bound"]) == testing.SampleVerdict(
        "holds", 1, idle=1
    )
    monkeypatch.setattr(testing, "_bundled_cases", lambda: [Case(SILENT)])
    assert testing.on_bundled(CLAIMS["universal-bound"]).verdict == "undecided"


@pytest.mark.filterwarnings("error")
def test_an_idle_assertion_warns_except_among_generated_instances():
    testing.assert_holds("universal-bound", COINS)
    with pytest.warns(UserWarning, match="no run reaches a slot"):
        testing.assert_holds("universal-bound", SILENT)

    @settings(max_examples=1)
    @given(st.just(SILENT))
    def users_test(instance):
        testing.assert_holds("universal-bound", instance)

    users_test()


def test_over_all_slots_a_claim_that_the_brackets_rest_on_is_not_said_to_be_checked():
    case = Case(FOR_EVER)
    judged = {each.claim.id: each for each in judge_all(case)}
    assert {each.verdict for each in judged.values()} == {"holds", "not-applicable"}
    for claim in ("universal-bound", "third-party-bound", "markov-step", "deviation-tail"):
        assert (judged[claim].by_proof, judged[claim].rests_on_theorem) == (True, True)
    assert not judged["pinsker"].rests_on_theorem
    assert not judge(replace(CLAIMS["universal-bound"], words="Not ours."), case).by_proof


@pytest.mark.parametrize(
    ("statement", "verdict", "rests"),
    [
        ("agent_kl ≤ r · C", "holds", True),
        ("sqrt(agent_kl) <= 2", "holds", True),
        ("agent_kl >= 2", "fails", True),
        (lambda it: Comparison(uiai.evaluate(it).agent_kl, "<=", 1), "holds", True),
        ("agent_kl <= agent_kl + 1", "holds", False),
        ("C <= 1", "holds", False),
    ],
)
def test_a_conjecture_says_if_it_rests_on_the_theorem(statement, verdict, rests):
    judged = judge(statement, FOR_EVER)
    assert (judged.verdict, judged.rests_on_theorem) == (verdict, rests)
    assert ("rest on the theorem" in judged.detail) == rests


def test_the_tail_with_a_waived_premise_says_what_it_rests_on():
    heavy = [replace(p, weight=w) for p, w in zip(FOR_EVER.hypotheses, ("1/2", "3/5"), strict=True)]
    judged = judge("deviation-tail", replace(FOR_EVER, hypotheses=heavy, waive=["weights"]))
    assert (judged.verdict, judged.by_proof) == ("holds", False)
    assert "rest on the theorem" in judged.detail


def test_over_all_slots_a_closed_form_is_checked():
    judged = judge("universal-bound", replace(TIGHT, slots="inf"))
    assert (judged.by_proof, judged.detail) == (False, "in expectation over all slots")
    assert (
        judge("universal-bound", replace(bundled()["frozen-agent"], slots="inf")).verdict == "fails"
    )


@pytest.mark.slow
def test_over_all_slots_the_corollary_on_imitation_is_not_said_to_be_checked():
    lesson = Lesson(tasks.noisy_copy, {"copy": tasks.copy})
    judged = judge("function-imitation", replace(lesson.instance(1), slots="inf"))
    assert judged.by_proof
