import json
import pickle
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path

import pytest

import uiai
from uiai import (
    INFINITY,
    Gate,
    Hypothesis,
    Instance,
    TokenRule,
    evaluate,
    limits,
    ln,
    memoryless,
)
from uiai.numbers.precision import DOUBLES
from uiai_properties.bundled import bundled

EXPECTED = json.loads((Path(__file__).parents[1] / "data/expected.json").read_text())
INSTANCES = Path(__file__).with_name("instances")
LEARNERS = json.loads((INSTANCES / "expected.json").read_text())


def coins(count, slots, **options):
    rows = [{"0": 1 - F(j, count + 1), "1": F(j, count + 1)} for j in range(1, count + 1)]
    hypotheses = [Hypothesis(f"h{j}", F(1, count), memoryless(row)) for j, row in enumerate(rows)]
    return Instance("01", hypotheses, "h0", slots, **options)


def markov(slots):
    return replace(bundled()["markov"], slots=slots)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_values_for_learners_and_other_agents(name):
    totals = evaluate(uiai.load(INSTANCES / f"{name}.json"))
    for key, value in LEARNERS[name].items():
        assert Decimal(totals[key].decimal()) == Decimal(value), key


@pytest.mark.parametrize(
    ("instance", "agent_kl"),
    [
        (coins(15, 512), "0.782620986432"),
        pytest.param(markov(32), "0.233253172053", marks=pytest.mark.slow),
    ],
    ids=["coins 15", "markov"],
)
def test_doubles_alone_give_ten_digits_of_the_largest_benchmarks(instance, agent_kl):
    ball = evaluate(instance).agent_kl.ball(DOUBLES)
    assert abs(float(ball) - float(agent_kl)) < 1e-12
    assert ball.rad() < 1e-11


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
        (markov(12), "2.4743115507998655645", "0.16485366556283201491"),
        pytest.param(
            markov(24), "4.8017467829596540248", "0.21269326392921853634", marks=pytest.mark.slow
        ),
    ],
    ids=["coins 3", "coins 15", "coins 15, long", "markov", "markov, long"],
)
def test_the_benchmark_values(instance, mismatches, agent_kl):
    totals = evaluate(instance)
    assert (totals.mismatches.decimal(20), totals.agent_kl.decimal(20)) == (mismatches, agent_kl)
    assert totals.agent_kl == totals.reweighted_kl == totals.third_party_kl
    assert totals.telescopes()
    assert totals.agent_kl.short() is None


def test_long_exact_totals_match_the_enclosures():
    gate = Gate(["1/3", "1/2", "1/2", "1/2", "1/2", "1/2", "3/4"])
    totals = evaluate(replace(bundled()["ragged-tokens"], slots=7, gate=gate))
    assert not totals.mismatches.is_cheap
    for key in totals:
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
    assert [line.split()[0] for line in repr(totals).splitlines()] == list(totals)
    with pytest.raises(KeyError, match="agent_kl"):
        totals["agent-kl"]


def test_a_large_instance_gets_digits_and_identities_with_no_exact_total(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_BITS", 0)
    totals = evaluate(markov(8))
    assert totals.agent_kl == totals.reweighted_kl
    assert totals.halted.short() == "0"
    assert totals.mismatches.short() is None
    assert 0 < totals.mismatches < 8
    known = [Hypothesis("leaky", 1, memoryless({"0": "1/3"}))]
    assert evaluate(Instance("01", known, "leaky", 3)).agent_kl.decimal() == "0"


def test_the_frozen_agent_can_differ_from_hypotheses_that_agree_on_every_token():
    def steps(first, second):
        return uiai.PrefixRule(lambda x: {"0": second if len(x) % 2 else first})

    hypotheses = [Hypothesis("a", "1/2", steps("1/2", 1)), Hypothesis("b", "1/2", steps(1, "1/2"))]
    gate = Gate("1/2", 2, 2, score_opening=True)
    totals = evaluate(Instance("0", hypotheses, "a", 0, gate, agent="frozen"))
    assert totals.agent_kl == uiai.kl({"a": "1/2"}, {"a": "9/16"}) > 0


def test_a_quantity_can_be_pickled():
    totals = evaluate(markov(8))
    assert pickle.loads(pickle.dumps(totals.agent_kl)).decimal() == totals.agent_kl.decimal()
    assert pickle.loads(pickle.dumps(totals)).mismatches.decimal() == totals.mismatches.decimal()


def entropy(target, policy, belief):
    return -sum(weight * ln(weight) for weight in belief.weights)


def test_the_known_values_of_beliefs_counts_and_a_world_outside_the_class():
    totals = evaluate(coins(3, 4))
    assert totals.expected(entropy, sees_belief=True).decimal(20) == "1.6950003739701503644"
    assert totals.distribution("large_deviations") == [
        F(chance) for chance in ["3295/4096", "9853/65536", "1887/65536", "241/16384", "7/4096"]
    ]
    none, *_, four = totals.distribution("mismatches")
    assert (none.decimal(20), four.decimal(20)) == (
        "0.35985332121098440807",
        "0.0029016858476342478524",
    )
    coin = uiai.ByBelief(lambda belief: F(3, 4) if max(belief.weights) > F(1, 2) else F(1, 4))
    assert evaluate(coins(3, 4, gate=Gate(coin))).agent_kl.decimal(20) == "0.10432162554694927705"
    outside = evaluate(replace(coins(3, 4), world=memoryless({"0": "2/3", "1": "1/3"})))
    assert outside.agnostic_budget.decimal(20) == "1.2028442909461377281"
    assert outside.agent_kl.decimal(20) == "0.086622893229364430341"


def test_a_large_distribution_has_the_mean_of_its_count():
    totals = evaluate(coins(5, 24))
    for key in "mismatches", "large_deviations":
        law = totals.distribution(key)
        assert sum(law).decimal(10) == "1.000000000"
        assert sum(k * chance for k, chance in enumerate(law)).decimal(10) == totals[key].decimal(
            10
        )
    with pytest.raises(uiai.InvalidInput, match="no count"):
        totals.distribution("agent_kl")


def test_hypotheses_that_tie_for_the_agnostic_budget_need_no_exact_total(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_BITS", 0)
    fair = {"0": "1/2", "1": "1/2"}
    totals = evaluate(replace(coins(2, 60), world=memoryless(fair)))
    wanted = ln(2) + 90 * uiai.kl(fair, {"0": "1/3", "1": "2/3"})
    assert totals.agnostic_budget.decimal() == wanted.decimal()


def kt_against_a_coin(slots, order=0):
    coin, kt = memoryless({"0": "1/4", "1": "3/4"}), uiai.Dirichlet({"0": "1/2", "1": "1/2"}, order)
    return Instance(
        "01", [Hypothesis("coin", "1/2", coin), Hypothesis("kt", "1/2", kt)], "coin", slots
    )


@pytest.mark.parametrize(
    ("slots", "agent_kl"),
    [(100, "0.180789111463"), pytest.param(500, "0.203419398601", marks=pytest.mark.slow)],
)
def test_a_learner_gets_doubles_and_drops_beliefs(slots, agent_kl):
    totals = evaluate(kt_against_a_coin(slots))
    assert abs(totals.agent_kl.ball(DOUBLES) - float(agent_kl)) < 2e-12
    assert totals.beliefs < 0.7 * slots * (2 * slots + 1)


def test_the_explorer_lists_only_tokens_that_it_can_write():
    hypotheses = [Hypothesis(s, "1/2", memoryless({s: 1})) for s in "01"]
    gate = Gate(action=20, score_opening=True)
    assert evaluate(Instance("01", hypotheses, "0", 0, gate, agent="explorer")).agent_kl == ln(2)
