import json
from dataclasses import replace
from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import uiai
from uiai import fast
from uiai.cost_calls import cost_arguments
from uiai.fast import tokens
from uiai.model.agents import AGENTS, likeliest_hypothesis, mix_tokens
from uiai.model.quantities import QUANTITIES, Quantity, Shares, brier, world_tokens
from uiai.model.runs import visits
from uiai_properties import strategies
from uiai_properties.bundled import bundled
from uiai_properties.conformance import Batched, assert_matches, conform

pytestmark = pytest.mark.filterwarnings("error")

COINS = [
    uiai.Hypothesis(f"h{j}", "1/3", uiai.memoryless({"0": 1 - Fraction(j, 4), "1": Fraction(j, 4)}))
    for j in (1, 2, 3)
]
RAGGED = uiai.TokenRule(3, "1", "1/3")
ONLY_ONES = {
    "s": uiai.State({"1": 1}, then={"s": "1/2", "t": "1/2"}),
    "t": uiai.State({"1": "1/2"}),
}
EVERY = ["halted", *(key for key, each in QUANTITIES.items() if isinstance(each, Quantity))]
INSTANCES = Path(__file__).parents[1] / "reference" / "instances"
EXPECTED = json.loads((INSTANCES / "expected.json").read_text())


def assert_close(simulation, exact):
    """Within 4.5 standard errors, and a little more for events too rare to have been seen."""
    for key, (mean, error) in simulation.estimates.items():
        if error is None:
            assert mean == inf == float(exact[key]), key
            continue
        assert abs(mean - float(exact[key])) <= 4.5 * error + 5 / simulation.runs, key


def literal(instance, keys):
    """The quantities, moment by moment from the literal runs."""
    totals = dict.fromkeys(keys, 0.0)
    for moment, reach, onward in visits(instance):
        stage, rho = moment.stage, moment.rho
        shares = Shares(stage.is_action, stage.scored(instance.gate), rho, 1 - rho, 1 - rho)
        for key in keys:
            if key == "halted":
                totals[key] += reach * sum(chance for step, chance in onward if step.halts)
            elif weight := (quantity := QUANTITIES[key]).over.weight(shares):
                laws = moment.demanded if quantity.over.by_agent else moment.shown
                t, p = cost_arguments(laws.target, laws.policy, moment.rule, instance.alphabet)
                totals[key] += reach * weight * float(quantity.cost_on(instance)(t, p))
    return totals


def assert_agrees(instance, runs=4000, keys=()):
    """With `keys`, against the literal runs; else against the evaluator."""
    simulation = fast.simulate(instance, runs, quantities=keys)
    assert_close(simulation, literal(instance, keys) if keys else uiai.evaluate(instance))
    return simulation


@pytest.mark.slow
def test_it_passes_conformance():
    report = conform(fast)
    assert report, str(report)
    assert {op for op, _ in +report.skips} == {"expectations", "log_weigh", "logit_kl", "score"}


@pytest.mark.slow
def test_its_tensors_pass_conformance():
    report = conform(Batched(fast, dtype="float64"))
    assert report, str(report)
    assert not {op for op, _ in +report.skips} & {"log_weigh", "logit_kl", "score"}


@pytest.mark.parametrize("off", [-3e-6, 3e-6])
def test_a_wide_softmax_in_single_precision_is_a_measure(off):
    p, q = np.full(50_000, (1 + off) / 50_000, np.float32), np.full(50_000, 1 / 50_000)
    assert fast.divergence(p, q)["kl"] < 1e-5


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


@pytest.mark.slow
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


@pytest.mark.parametrize("agent", ["intervention", "frozen", "map", "explorer"])
def test_tokens_too_many_to_list_are_sampled(monkeypatch, agent):
    monkeypatch.setattr(tokens, "LISTED_TOKENS", 1)
    instance = uiai.Instance("01", COINS, "h1", 1, uiai.Gate("2/3", RAGGED, RAGGED), agent=agent)
    assert fast.simulate(instance, 2).left_out == ["large_deviations"]
    assert_agrees(instance, 20_000, ["agent_kl", "world_kl", "mismatches", "hellinger", "halted"])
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


TWO_FACED = uiai.Automaton(
    "s", {"s": uiai.State({"0": "7/8", "1": "1/8"}, demanded={"0": "1/8", "1": "3/4"})}
)
TWO_FACES = [*COINS[:2], uiai.Hypothesis("two-faced", "1/4", TWO_FACED)]
PEEKING = uiai.ByAction("1/4", {"1": 1, "0 1": 0})


@pytest.mark.parametrize("agent", ["intervention", "explorer", "own"])
@pytest.mark.parametrize(
    ("world", "gate"),
    [
        ("h1", uiai.Gate(action=uiai.TokenRule(2, "1", "1/3"), shown=1)),
        (
            uiai.memoryless({"0": "1/2", "1": "1/4"}),
            uiai.Gate(PEEKING, action=uiai.TokenRule(2, "1")),
        ),
        ("two-faced", uiai.Gate(score_opening=True)),
        ("two-faced", uiai.Gate(action=uiai.TokenRule(2), shown=1)),
    ],
    ids=["shown", "by action", "demanded", "demanded and shown"],
)
def test_estimates_agree_where_a_premise_on_the_gate_is_broken(world, gate, agent):
    agent = (lambda belief, rule: mix_tokens(belief, rule)) if agent == "own" else agent
    instance = uiai.Instance("01", TWO_FACES, world, 2, gate, agent=agent)
    assert_agrees(instance, 8000, EVERY)


@pytest.mark.parametrize("name", EXPECTED)
def test_estimates_meet_the_values_of_a_separate_enumeration(name):
    instance = uiai.load(INSTANCES / f"{name}.json")
    simulation = fast.simulate(instance, 8000, quantities=list(EXPECTED[name]))
    assert list(simulation.estimates) == list(EXPECTED[name])
    assert_close(simulation, EXPECTED[name])


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_estimates_agree_on_generated_learners(agent):
    drawn = strategies.instances(agent=agent, learners=True, max_slots=2, max_length=1)
    for instance in strategies.draw_examples(drawn, 5, 0):
        assert_agrees(instance, 2000, EVERY)


KT = uiai.Dirichlet({"0": "1/2", "1": "1/2"})
WEATHER = uiai.HiddenStates(
    {"rainy": "0.6", "sunny": "0.4"},
    {
        "rainy": uiai.State({"1": "0.9"}, then={"rainy": "0.7", "sunny": "0.3"}),
        "sunny": uiai.State({"0": "0.6", "1": "0.4"}, {"1": "rainy"}),
    },
)
ONES = uiai.Hypothesis("ones", 1, uiai.memoryless({"1": 1}))
LEARNERS = {
    "kt": KT,
    "order 2": uiai.Dirichlet({"1": 2}, order=2),
    "order 40": uiai.Dirichlet({"0": 1, "1": "1/3"}, order=40),
    "a faint count": uiai.Dirichlet({"0": "1e-400", "1": "1e-399"}),
    "weather": WEATHER,
    "nested": uiai.Mixture(
        [ONES, uiai.Hypothesis("m", 3, uiai.Mixture([COINS[0], uiai.Hypothesis("kt", 1, KT)]))]
    ),
    "refutable": uiai.Mixture([ONES, uiai.Hypothesis("w", 1, uiai.HiddenStates("s", ONLY_ONES))]),
}
CLASS = [uiai.Hypothesis(name, "1/8", generator) for name, generator in LEARNERS.items()]
TABLES = uiai.to_document(uiai.Instance("01", CLASS, "kt", 1))["hypotheses"]


@pytest.mark.parametrize("agent", AGENTS)
@settings(max_examples=8)
@given(history=strategies.histories(), rule=strategies.token_rules())
def test_each_agent_has_the_exact_law_on_every_kind_of_learner(agent, history, rule):
    found = fast.action("01", TABLES, history, rule, agent)
    law = uiai.complete(uiai.action_law(CLASS, history, rule, agent))
    assert found["halt"] == pytest.approx(law.pop(uiai.BOTTOM), abs=1e-12)
    exact = {" ".join(token): float(chance) for token, chance in law.items() if float(chance)}
    assert found["tokens"] == pytest.approx(exact, rel=1e-10, abs=0)


@pytest.mark.parametrize("agent", ["intervention", "conditioning", "frozen", "map"])
def test_sampled_tokens_of_learners_have_the_law_of_listed_ones(monkeypatch, agent):
    gate, keys = uiai.Gate("1/2", RAGGED, RAGGED), ["agent_kl", "world_kl", "mismatches", "halted"]
    instance = uiai.Instance("01", CLASS, "nested", 2, gate, agent=agent)
    listed = fast.simulate(instance, 4000, quantities=keys).estimates
    monkeypatch.setattr(tokens, "LISTED_TOKENS", 1)
    for key, (mean, error) in fast.simulate(instance, 4000, quantities=keys).estimates.items():
        assert mean == pytest.approx(listed[key].mean, abs=9 * (error or 0)), key


def test_an_agent_that_gets_no_slot_writes_nothing(monkeypatch):
    monkeypatch.setattr(tokens, "LISTED_TOKENS", 1)
    instance = uiai.Instance("01", CLASS, "nested", 1, uiai.Gate("1e-9", RAGGED, RAGGED))
    assert fast.simulate(instance, 2, transcripts=1).transcripts[0][-1].by == "world"


@pytest.mark.parametrize("listed", [1, 2048])
@pytest.mark.parametrize("agent", ["intervention", "conditioning"])
def test_transcripts_carry_the_exact_posterior_of_learners(monkeypatch, listed, agent):
    monkeypatch.setattr(tokens, "LISTED_TOKENS", listed)
    instance = uiai.Instance(
        "01", CLASS, "nested", 6, uiai.Gate("1/2", RAGGED, RAGGED), agent=agent
    )
    for written in fast.simulate(instance, 5, transcripts=5).transcripts:
        done = [token for token in written if not token.halted]
        history = [uiai.Turn("world" if agent == "conditioning" else t.by, t.symbols) for t in done]
        for count, token in enumerate(done, 1):
            exact = uiai.posterior(CLASS, history[:count])
            assert token.posterior == pytest.approx(list(map(float, exact)), rel=1e-11, abs=1e-300)


@pytest.mark.parametrize("agent", ["intervention", "conditioning"])
def test_a_world_that_learns_ignores_the_agents_tokens(agent):
    world = uiai.Dirichlet({"0": "1/9", "1": "1/9"})
    hypotheses = [COINS[2], uiai.Hypothesis("urn", "1/9", world)]
    assert_agrees(uiai.Instance("01", hypotheses, "urn", 2, agent=agent), keys=EVERY)


def coin(name, weight, one):
    return uiai.Hypothesis(name, weight, uiai.memoryless({"0": 1 - one, "1": one}))


def law_after(hypotheses, symbols, agent):
    tables = uiai.to_document(uiai.Instance("01", hypotheses, KT, 1))["hypotheses"]
    return fast.action("01", tables, [uiai.world(list(symbols))], {}, agent)["tokens"]


@pytest.mark.parametrize("agent", ["greedy", "map"])
def test_a_tie_that_rounding_breaks_is_split_evenly(agent):
    for k in range(1, 12):
        p, q = Fraction(k, 23), Fraction(23 - k, 23)
        mirrored = [coin("a", q**3, p), coin("b", p**3, q)]
        assert law_after(mirrored, "111" + "01" * k, agent) == pytest.approx({"0": 0.5, "1": 0.5})


@pytest.mark.parametrize(("more", "law"), [("", {"0": 1}), ("1", {"1": 1}), ("00", {"0": 1})])
def test_a_faint_rival_decides_for_the_greedy_agent(more, law):
    """The fair coin has all but 1e-37 of the weight, and the next two may cancel exactly."""
    hypotheses = [*COINS, coin("faintest", "1e-9", Fraction(1, 100))]
    hypotheses = [uiai.Hypothesis(p.name, p.weight / 2, p.generator) for p in hypotheses]
    assert law_after(hypotheses, "01" * 300 + more, "greedy") == law


@pytest.mark.parametrize("agent", ["greedy", "map"])
def test_a_gap_that_floats_cannot_see_is_refused(agent):
    twins = [coin("a", "1/2", Fraction(1)), coin("b", "0.4" + "9" * 20, Fraction(0))]
    with pytest.raises(uiai.LimitExceeded, match="floats cannot tell"):
        fast.simulate(uiai.Instance("01", twins, "a", 2, agent=agent), 10)


def test_what_cannot_be_sampled_is_refused_with_a_way_forward():
    instance = uiai.Instance("01", COINS, "h1", 2)
    long_tokens = replace(instance, gate=uiai.Gate(action=uiai.TokenRule(20)))
    for words, refused, keys in [
        ("never ends; give a number", replace(instance, slots="inf"), ()),
        ("2,048, the limit; lower max_length", replace(long_tokens, agent="greedy"), ()),
        ("2,048, the limit; lower max_length", long_tokens, "brier"),
        ("'bound' is not a sum.*lower slots", instance, "bound"),
        ("nearest is 'hellinger'", instance, "helinger"),
        ("uiai.Quantity", instance, [brier]),
        ("two quantities", instance, ["brier", Quantity("brier", brier, world_tokens)]),
    ]:
        with pytest.raises(uiai.UiaiError, match=words):
            fast.simulate(refused, 10, quantities=keys)


def test_long_tokens_are_listed_where_few_can_be_written():
    hypotheses = [coin("zeros", "1/4", 0), coin("ones", "3/4", 1)]
    gate = uiai.Gate(action=uiai.TokenRule(20), score_opening=True)
    instance = uiai.Instance("01", hypotheses, "zeros", 1, gate, agent="greedy")
    assert fast.simulate(instance, 10, quantities="brier").estimates["brier"] == (2, 0)


@pytest.mark.parametrize("listed", [1, 2048])
def test_each_run_pays_for_the_slots_that_it_really_gave_the_agent(monkeypatch, listed):
    monkeypatch.setattr(tokens, "LISTED_TOKENS", listed)
    instance = uiai.Instance("01", COINS, "h1", 2, uiai.Gate("1/3", action=RAGGED))
    keys = ["mismatches", "agent_kl", "reweighted_kl", "world_kl"]
    simulation, exact = fast.simulate(instance, 20_000, quantities=keys), literal(instance, keys)
    for key, paid in simulation.per_run.items():
        assert abs(paid.mean() - exact[key]) < 4.5 * paid.std() / len(paid) ** 0.5, key
    assert set(simulation.per_run["mismatches"]) == {0, 1, 2}
    assert np.mean(simulation.per_run["agent_kl"] == 0) == pytest.approx(4 / 9, abs=0.1)


def test_a_seed_gives_the_same_runs_whichever_quantities_are_asked():
    instance = uiai.Instance("01", COINS, "h1", 4)
    alone = fast.simulate(instance, 50, quantities="agent_kl").per_run["agent_kl"]
    assert (fast.simulate(instance, 50).per_run["agent_kl"] == alone).all()


def test_the_counts_of_the_runs_have_their_known_laws():
    paid = fast.simulate(uiai.Instance("01", COINS, "h1", 4), 100_000).per_run
    deviations = np.bincount(paid["large_deviations"].astype(int)) / 100_000
    law = [3295 / 4096, 9853 / 65536, 1887 / 65536, 241 / 16384, 7 / 4096]
    assert deviations == pytest.approx(law, abs=0.005)
    assert np.mean(paid["mismatches"] == 0) == pytest.approx(0.359853, abs=0.006)


def test_a_declaration_that_reuses_known_parts_needs_no_more(monkeypatch):
    monkeypatch.setitem(QUANTITIES, "seen", Quantity("seen", brier, world_tokens))
    agent = uiai.Agent("vain", likeliest_hypothesis, own_tokens_are_evidence=True)
    assert_agrees(uiai.Instance("01", COINS, "h1", 2, agent=agent), keys=["seen", *EVERY])
