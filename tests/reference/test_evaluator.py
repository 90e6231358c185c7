import json
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import (
    INFINITY,
    Gate,
    Hypothesis,
    Instance,
    Real,
    TokenRule,
    evaluate,
    limits,
    ln,
    memoryless,
)
from uiai.model.agents import belief
from uiai.model.runs import runs
from uiai.model.standard import PREMISES, odds
from uiai_properties.bundled import bundled
from uiai_properties.strategies import instances

EXPECTED = json.loads((Path(__file__).parents[1] / "data/expected.json").read_text())
SUMS = {
    "agent_kl": lambda s: s.laws.kl if s.scored else 0,
    "third_party_kl": lambda s: s.laws.kl if s.role == "world" else 0,
    "reweighted_kl": lambda s: s.laws.kl * odds(s.moment.rho) if s.role == "world" else 0,
    "world_kl": lambda s: s.laws.kl if s.role != "agent" else 0,
    "mismatches": lambda s: s.laws.mismatch if s.scored else 0,
    "large_deviations": lambda s: int(s.scored and s.laws.tv > s.moment.instance.epsilon),
    "halted": lambda s: int(s.halts),
}


def coins(count, slots, **options):
    rows = [{"0": 1 - F(j, count + 1), "1": F(j, count + 1)} for j in range(1, count + 1)]
    hypotheses = [Hypothesis(f"h{j}", F(1, count), memoryless(row)) for j, row in enumerate(rows)]
    return Instance("01", hypotheses, "h0", slots, **options)


def last_log_posterior(instance, run):
    try:
        held = belief(instance.hypotheses, run.steps[-1].after.history, instance.agent)
    except uiai.ImpossibleEvidence:
        return -INFINITY
    return next((ln(p.weight) for p in held if p.name == instance.world), -INFINITY)


def assert_agrees_with_the_runs(instance):
    totals, every = evaluate(instance), list(runs(instance))
    assert sum(run.chance for run in every) == 1
    reach = {}
    for run in every:
        for step in run.steps:
            reach[id(step)] = (step, reach.get(id(step), (step, 0))[1] + run.chance)
    for key, cost in SUMS.items():
        by_slot = [[] for _ in range(instance.slots + 1)]
        for step, chance in reach.values():
            by_slot[step.moment.slot].append(Real.sum([cost(step)]) * chance)
        literal = Real.sum(map(Real.sum, by_slot))
        assert totals[key] == literal, key
        assert totals[key].ball(128).overlaps(literal.ball(256)), key
        assert [getattr(slot, key) for slot in totals.by_slot] == [*map(Real.sum, by_slot)], key
    rhos = [step.moment.rho for step, _ in reach.values() if step.moment.stage == "slot"]
    assert totals.odds == odds(max(rhos, default=F(0)))
    last = Real.sum(last_log_posterior(instance, run) * run.chance for run in every)
    assert totals.final_log_posterior == last
    assert totals.final_log_posterior.ball(128).overlaps(last.ball(256))
    if totals.telescopes() and instance.world_index is not None:
        assert totals.world_kl == totals.evidence_budget + ln(instance.total_weight) + last


def few_runs(instance):
    gate = instance.gate
    tokens = len(instance.alphabet) ** (gate.prompt.max_length + gate.action.max_length)
    return instance if tokens <= 4 else replace(instance, slots=1)


@pytest.mark.parametrize("premise", [None, *PREMISES])
@settings(max_examples=settings().max_examples // 3)
@given(st.data())
def test_the_evaluator_agrees_with_the_literal_runs(premise, data):
    drawn = instances(without=[premise] if premise else [], max_slots=2, max_symbols=2)
    assert_agrees_with_the_runs(few_runs(data.draw(drawn)))


@settings(max_examples=settings().max_examples // 2)
@given(st.data())
def test_it_agrees_with_several_premises_broken_at_once(data):
    wrong_agent = data.draw(st.sampled_from(["intervention", "whole-token"]))
    others = [p for p in PREMISES if p not in ("intervention", "whole-token")]
    if wrong_agent == "intervention":
        others.remove("primitive")
    without = [wrong_agent, *data.draw(st.lists(st.sampled_from(others), min_size=2, unique=True))]
    assert_agrees_with_the_runs(data.draw(instances(without=without, max_slots=1)))


@pytest.mark.parametrize(
    "gate",
    [
        Gate(lambda history: F(1 + len(history) % 2, 2 + sum(len(t.symbols) for t in history))),
        Gate(uiai.ByPrompt("1/2", {"0 1": "3/4", "0": "1/5"}), prompt=TokenRule(2, stop="1/3")),
        Gate([0, 1]),
        Gate(uiai.ByAction("1/3", {"1": 1}), score_opening=True),
    ],
    ids=["by history", "by prompt", "never, then always", "peeking"],
)
def test_it_agrees_under_each_kind_of_coin(gate):
    assert_agrees_with_the_runs(replace(bundled()["ragged-tokens"], gate=gate))


def test_it_agrees_on_long_ragged_tokens_and_on_functions_of_the_prefix():
    laplace = uiai.PrefixRule(lambda x: {s: F(x.count(s) + 1, len(x) + 3) for s in "01"})
    hypotheses = [*coins(2, 1).hypotheses[:1], Hypothesis("laplace", "1/4", laplace)]
    for agent in ("intervention", "frozen"):
        gate = Gate(action=TokenRule(3, stop="1/2"), shown=2 if agent == "frozen" else None)
        assert_agrees_with_the_runs(Instance("01", hypotheses, "h0", 1, gate, agent=agent))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_values_from_a_separate_enumeration(name):
    totals = evaluate(bundled()[name])
    for key, value in EXPECTED[name].items():
        assert Decimal(totals[key].decimal()) == Decimal(value), key
        assert Decimal(totals[key].expanded().decimal()) == Decimal(value), key


@pytest.mark.parametrize(
    ("instance", "mismatches", "agent_kl"),
    [
        (coins(3, 32), "6.4281736239577743816", "0.30647319103479608672"),
        (coins(15, 32), "2.8710938915283483274", "0.60144467850253111847"),
        (coins(15, 128), "9.0218527529446249531", "0.73110654349802334118"),
        (replace(bundled()["markov"], slots=12), "2.4743115507998655645", "0.16485366556283201491"),
        (replace(bundled()["markov"], slots=24), "4.8017467829596540248", "0.21269326392921853634"),
    ],
    ids=["coins 3", "coins 15", "coins 15, long", "markov", "markov, long"],
)
def test_the_benchmark_values(instance, mismatches, agent_kl):
    totals = evaluate(instance)
    assert (totals.mismatches.decimal(20), totals.agent_kl.decimal(20)) == (mismatches, agent_kl)
    assert totals.agent_kl == totals.reweighted_kl == totals.third_party_kl
    assert totals.telescopes()
    assert totals.agent_kl.short() is None


def test_exact_totals_taken_from_both_ends_match_the_enclosures():
    gate = Gate(["1/3", "1/2", "1/2", "1/2", "1/2", "1/2", "3/4"])
    totals = evaluate(replace(bundled()["ragged-tokens"], slots=7, gate=gate))
    assert not totals.mismatches.is_cheap
    for key in SUMS:
        assert totals[key].expanded().decimal(70) == totals[key].decimal(70), key


@pytest.mark.parametrize(
    ("weight", "rho", "slots"), [(F(1, 4), F(2, 3), 6), (F(9, 10), F(1, 2), 2000)]
)
def test_the_tight_family(weight, rho, slots):
    tight = bundled()["tight"]
    pairs = zip(tight.hypotheses, (weight, 1 - weight), strict=True)
    hypotheses = [Hypothesis(p.name, w, p.generator) for p, w in pairs]
    totals = evaluate(Instance("01", hypotheses, "h0", slots, Gate(rho)))
    share = rho * (1 - rho**slots) / (1 - rho)
    assert totals.agent_kl == -ln(weight) * share < totals.bound
    assert totals.mismatches == share * (1 - weight)


def test_a_tiny_value_has_all_its_digits():
    gap = F(1, 10**20)
    rows = {"fair": {"0": F(1, 2), "1": F(1, 2)}, "near": {"0": F(1, 2) + gap, "1": F(1, 2) - gap}}
    hypotheses = [Hypothesis(name, "1/2", memoryless(row)) for name, row in rows.items()]
    # Each slot is the agent's half the time, and costs 2·(gap/2)² up to a share of 1e-39.
    totals = evaluate(Instance("01", hypotheses, "fair", 40))
    assert totals.agent_kl.decimal() == "1.00000000000000000000000000000e-39"


def test_a_deviation_of_exactly_epsilon_is_not_large():
    tight = replace(bundled()["tight"], slots=1)
    assert evaluate(replace(tight, epsilon=F(3, 4))).large_deviations == 0
    assert evaluate(replace(tight, epsilon=F(3, 4) - F(1, 10**100))).large_deviations == F(2, 3)


def test_no_slots_and_no_odds():
    assert evaluate(coins(3, 0)).agent_kl == 0
    never = evaluate(replace(bundled()["outside-class"], gate=Gate(0)))
    assert (never.evidence_budget, never.odds, never.bound, never.agent_kl) == (INFINITY, 0, 0, 0)


def test_equal_beliefs_and_like_tokens_merge():
    assert evaluate(coins(2, 20)).beliefs == 79
    assert evaluate(coins(3, 1, gate=Gate(action=TokenRule(40)))).mismatches > 0


def test_it_is_a_mapping_of_the_quantities():
    totals = evaluate(bundled()["whole-token"])
    assert len(totals) == len(dict(totals)) == 10
    assert repr(totals).splitlines()[0].split() == ["agent_kl", "3/4*ln(2)"]
    with pytest.raises(KeyError, match="agent_kl"):
        totals["agent-kl"]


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
    with pytest.raises(uiai.LimitExceeded, match=f"{words}.*lower"):
        evaluate(coins(3, 30, gate=Gate(action=TokenRule(2)))).mismatches.expanded()


def test_a_hopeless_horizon_is_refused_within_a_few_slots():
    with pytest.raises(uiai.LimitExceeded, match=r"slot \d shows"):
        evaluate(replace(bundled()["markov"], slots=limits.SLOTS))
