"""What is too large is refused early, and with a way to go on."""

import tracemalloc
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest

import uiai
from uiai import (
    Evaluation,
    Gate,
    Hypothesis,
    Instance,
    LimitExceeded,
    PrefixRule,
    TokenRule,
    dumps,
    evaluate,
    limits,
    memoryless,
)
from uiai.errors import InternalError
from uiai.evaluator import walk
from uiai.evaluator.arrays import Numbering
from uiai.evaluator.work import Work, watched
from uiai_properties.bundled import bundled


def coins(count, slots, gate=None):
    rows = [{"0": 1 - F(j, count + 1), "1": F(j, count + 1)} for j in range(1, count + 1)]
    hypotheses = [Hypothesis(f"h{j}", F(1, count), memoryless(row)) for j, row in enumerate(rows)]
    return Instance("01", hypotheses, "h0", slots, gate)


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [
        ("BELIEFS", 100, "100 beliefs"),
        ("BELIEF_BYTES", 2**20, "GiB"),
        ("MOVES", 10_000, "10,000 moves"),
        ("TOKENS", 2, "max_length"),
        ("EXACT_BITS", 10_000, "exact total"),
    ],
)
def test_each_limit_refuses_and_says_how_to_go_on(monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitExceeded, match=f"{words}.*lower"):
        evaluate(coins(3, 30, Gate(action=TokenRule(2)))).mismatches.expanded()


@pytest.mark.parametrize("name", ["markov", "weather"])
def test_a_hopeless_horizon_is_refused_after_a_small_part_of_the_work(monkeypatch, name):
    monkeypatch.setattr(limits, "MOVES", 10**7)
    instance = (
        uiai.load(Path(__file__).with_name("instances") / "weather.json")
        if name == "weather"
        else bundled()[name]
    )
    slots = []
    with watched(slots.append), pytest.raises(LimitExceeded, match=r"slot \d+ shows"):
        evaluate(replace(instance, slots=limits.SLOTS))
    assert 2 < len(slots) < 25


@pytest.mark.parametrize(("order", "slots"), [(0, 2000), (1, 40), (2, 12)])
def test_a_class_of_learners_past_the_limits_is_refused_early(monkeypatch, order, slots):
    monkeypatch.setattr(limits, "BELIEF_BYTES", 2**28)
    calls, advance = [], uiai.Dirichlet.advance
    monkeypatch.setattr(
        uiai.Dirichlet, "advance", lambda *given: calls.append(1) or advance(*given)
    )
    learner = Hypothesis("learner", 1, uiai.Dirichlet({"0": 1, "1": 1}, order))
    with pytest.raises(LimitExceeded, match=r"slot \d+ shows"):
        evaluate(Instance("01", [learner], "learner", slots))
    assert len(calls) < 40_000  # the limit has room for five times as many


def test_work_that_picks_up_after_a_lull_is_not_taken_for_an_exponential():
    account = Work(2_000_000)
    with account.task("chances"):
        for slot in range(2001):
            account.charge(1200 if slot < 150 else 500 if slot < 280 else 700)
            account.end_slot(2000, 0, True)
    assert account.moves == 1_449_700


def test_an_exact_total_past_the_limits_says_to_drop_exact(uiai, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**6)
    (tmp_path / "a.toml").write_text(dumps(replace(bundled()["markov"], slots=12)))
    result = uiai("check", tmp_path / "a.toml", "--exact", "--digits", 10)
    assert (result.status, "drop --exact" in result.err) == (2, True)


def test_more_digits_are_refused_before_they_are_begun(monkeypatch):
    monkeypatch.setattr(limits, "MOVES", 10**6)
    totals, slots = evaluate(coins(3, 128)), []
    assert totals.agent_kl.decimal(10)
    with watched(slots.append), pytest.raises(LimitExceeded, match="ask for 10 digits"):
        totals.agent_kl.decimal(30)
    assert not slots


def test_a_refusal_names_the_slot_that_showed_it(monkeypatch):
    # Two coins have a belief for each lead of one symbol over the other: 2k + 1 after k symbols.
    # Slot 3 is the first with 5 symbols behind its action.
    monkeypatch.setattr(limits, "BELIEFS", 10)
    monkeypatch.setattr(walk, "_FEW_MOVES", 0)
    with pytest.raises(LimitExceeded, match="slot 3 shows"):
        evaluate(coins(2, 9))


@pytest.mark.parametrize(
    "instance",
    [
        replace(bundled()["markov"], slots=40),
        replace(coins(300, 600), agent="map"),
        coins(3, 200, Gate(action=12)),
    ],
    ids=["many beliefs", "many hypotheses", "many tokens"],
)
def test_memory_stays_within_its_limit(monkeypatch, instance):
    monkeypatch.setattr(limits, "BELIEF_BYTES", 2**26)
    tracemalloc.start()
    try:
        with pytest.raises(LimitExceeded, match="memory"):
            evaluate(instance).agent_kl.decimal(10)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert limits.BELIEF_BYTES / 5 < peak < limits.BELIEF_BYTES


def test_exact_totals_count_as_work():
    totals = evaluate(coins(3, 8))
    before = totals.moves
    totals.mismatches.expanded()
    assert before < totals.moves < 10 * before


def test_long_tokens_count_as_work():
    with pytest.raises(LimitExceeded, match="10,000 moves"):
        Evaluation(coins(1, 0, Gate(action=TokenRule(500))), max_moves=10_000)


@pytest.mark.parametrize("agent", ["intervention", "frozen"])
def test_tokens_with_the_same_counts_are_one_group(monkeypatch, agent):
    """Of the 2⁸ tokens, only the number of ones matters. Nine groups end, and none is under way."""
    instance = replace(coins(2, 0, Gate(action=TokenRule(8))), agent=agent)
    monkeypatch.setattr(limits, "TOKENS", 9)
    evaluate(instance)
    monkeypatch.setattr(limits, "TOKENS", 8)
    with pytest.raises(LimitExceeded):
        evaluate(instance)


def test_unfinished_tokens_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 5)
    doomed = PrefixRule(lambda x: {"0": "1/2", "1": "1/2"} if len(x) < 4 else {})
    with pytest.raises(LimitExceeded):
        evaluate(Instance("01", [Hypothesis("h", 1, doomed)], "h", 0, Gate(action=TokenRule(5))))


def test_an_evaluation_that_was_torn_by_ctrl_c_gives_no_value(monkeypatch):
    def interrupt(_self, _keys):
        raise KeyboardInterrupt

    totals = evaluate(coins(15, 40))  # 30 digits need beliefs that the doubles dropped
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Numbering, "_add", interrupt)
        totals.agent_kl.decimal(30)
    with pytest.raises(InternalError, match="interrupted"):
        totals.agent_kl.decimal(30)


def test_an_evaluation_goes_on_once_its_limit_is_raised(monkeypatch):
    totals = evaluate(coins(15, 40))
    with monkeypatch.context() as patch, pytest.raises(LimitExceeded, match="beliefs"):
        patch.setattr(limits, "BELIEFS", totals.beliefs + 5)
        totals.agent_kl.decimal(30)
    assert totals.agent_kl.decimal(30) == evaluate(coins(15, 40)).agent_kl.decimal(30)
