from dataclasses import replace
from fractions import Fraction
from math import inf

import numpy as np
import pytest

import uiai
from uiai import fast
from uiai.fast import batch
from uiai_properties import strategies
from uiai_properties.bundled import bundled
from uiai_properties.conformance import assert_matches, conform

pytestmark = pytest.mark.filterwarnings("error")

COINS = [
    uiai.Hypothesis(f"h{j}", "1/3", uiai.memoryless({"0": 1 - Fraction(j, 4), "1": Fraction(j, 4)}))
    for j in (1, 2, 3)
]
RAGGED = uiai.TokenRule(3, "1", "1/3")


def assert_agrees(instance, runs=6000):
    """Within 4.5 standard errors, and a little more for events too rare to have been seen."""
    exact, simulation = uiai.evaluate(instance), fast.simulate(instance, runs)
    for key, (mean, error) in simulation.estimates.items():
        if error is None:
            assert mean == inf == float(exact[key]), key
        else:
            assert abs(mean - float(exact[key])) <= 4.5 * error + 5 / runs, key
    return simulation


def test_it_passes_conformance():
    report = conform(fast)
    assert report, str(report)
    assert set(+report.skips) == {("expectations", "unsupported")}


def test_a_batch_is_weighed_history_by_history():
    rng = np.random.default_rng(0)
    prior, likelihoods, gates = [0.2, 0.3, 0.4], rng.random((5, 3, 9)), rng.random((5, 9)) < 0.5
    weights = fast.weigh(prior, likelihoods, gates)
    for got, rows, gate in zip(weights, likelihoods, gates, strict=True):
        assert_matches("weigh", got, prior=prior, likelihoods=rows, gate=gate)


@pytest.mark.parametrize("name", bundled())
def test_estimates_agree_on_the_bundled_instances(name):
    assert_agrees(bundled()[name])


@pytest.mark.parametrize("rho", ["0.999999", "0." + "9" * 30, 1])
def test_the_reweighted_estimate_when_the_world_seldom_gets_a_slot(rho):
    assert_agrees(replace(bundled()["tight"], gate=uiai.Gate(rho)))


def test_estimates_agree_on_generated_instances():
    for instance in strategies.draw_examples(strategies.instances(), 25, 0):
        assert_agrees(instance, 4000)


def test_estimates_agree_on_coins_3_at_32_slots():
    simulation = assert_agrees(uiai.Instance("01", COINS, "h1", 32), 20_000)
    assert simulation.estimates["mismatches"].standard_error < 0.02


@pytest.mark.parametrize(
    "gate",
    [
        uiai.Gate("1/3", RAGGED, RAGGED, score_opening=True),
        uiai.Gate(uiai.ByPrompt("1/5", {"0 1": "9/10", "1": 0}), RAGGED),
        uiai.Gate(lambda history: Fraction(1 + sum(t.by == "agent" for t in history), 6)),
        uiai.Gate([1, 0, "1/2"], action=uiai.TokenRule(2, stop=1)),
    ],
    ids=["opening scored", "by prompt", "by history", "by slot"],
)
@pytest.mark.parametrize("agent", ["intervention", "conditioning", "frozen"])
def test_estimates_agree_for_each_coin_and_agent(gate, agent):
    leaky = uiai.Hypothesis("leaky", "1/4", uiai.memoryless({"0": "1/8", "1": "3/4"}))
    assert_agrees(uiai.Instance("01", [*COINS[:2], leaky], "leaky", 3, gate, agent=agent))


def test_any_generator_can_be_simulated():
    laplace = uiai.PrefixRule(lambda x: {s: Fraction(x.count(s) + 1, len(x) + 2) for s in "01"})
    hypotheses = [*COINS[:2], uiai.Hypothesis("laplace", "1/4", laplace)]
    assert_agrees(uiai.Instance("01", hypotheses, "laplace", 3))


@pytest.mark.parametrize("agent", ["intervention", "frozen"])
def test_tokens_too_many_to_list_are_sampled(monkeypatch, agent):
    monkeypatch.setattr(batch, "LISTED_TOKENS", 1)
    instance = uiai.Instance("01", COINS, "h1", 3, uiai.Gate("2/3", RAGGED, RAGGED), agent=agent)
    assert "large_deviations" not in assert_agrees(instance, 20_000).estimates
    with pytest.raises(uiai.LimitExceeded, match="a world with missing mass"):
        fast.simulate(replace(instance, world=uiai.memoryless({"0": "1/2"})))


def test_a_weight_far_below_the_range_of_doubles_is_kept():
    faint = uiai.Hypothesis("faint", Fraction(1, 10**400), uiai.memoryless({"1": 1}))
    zeros = uiai.Hypothesis("zeros", "1/2", uiai.memoryless({"0": 1}))
    mean, _ = fast.simulate(uiai.Instance("01", [faint, zeros], "faint", 2), 10).estimates[
        "world_kl"
    ]
    assert mean == pytest.approx(400 * np.log(10) - np.log(2))


def test_transcripts_carry_the_exact_posterior():
    instance = uiai.Instance("01", COINS, "h1", 6, uiai.Gate("1/2", RAGGED, RAGGED))
    for entries in fast.simulate(instance, 5, transcripts=5).transcripts:
        history = [uiai.Turn(entry.by, entry.symbols) for entry in entries]
        assert len(entries) == 13 and all(RAGGED.allows(turn.symbols) for turn in history)
        for count, entry in enumerate(entries, 1):
            exact = uiai.posterior(instance.hypotheses, history[:count])
            assert entry.posterior == pytest.approx(list(map(float, exact)), rel=1e-12)


TWO_FACED = uiai.Automaton("s", {"s": uiai.State({"0": 1}, demanded={"1": 1})})


@pytest.mark.parametrize(
    ("premise", "world", "gate"),
    [
        ("held-gate", "h1", uiai.Gate(action=uiai.TokenRule(2), shown=1)),
        ("blind-coin", "h1", uiai.Gate(uiai.ByAction("1/4", {"1": "3/4"}))),
        ("primitive", TWO_FACED, uiai.Gate()),
    ],
)
def test_other_processes_are_refused(premise, world, gate):
    with pytest.raises(uiai.InvalidInput, match=premise):
        fast.simulate(uiai.Instance("01", COINS, world, 2, gate))
