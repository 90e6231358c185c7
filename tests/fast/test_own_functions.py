"""Users' costs, agents, coins and generators under `simulate`."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import uiai
from uiai import agent, fast, world
from uiai.fast import exact
from uiai.model.agents import mix_tokens
from uiai.model.runs import visits

pytestmark = pytest.mark.filterwarnings("error")

COINS = [
    uiai.Hypothesis(f"h{j}", "1/3", uiai.memoryless({"0": 1 - Fraction(j, 4), "1": Fraction(j, 4)}))
    for j in (1, 2, 3)
]
FOUR = uiai.Instance("01", COINS, "h1", 4)


def entropy(target, policy, belief):
    return -sum(w * math.log(w) for w in belief.weights)


ENTROPY = uiai.Quantity("entropy", entropy, sees_belief=True)


def assert_near(instance, quantity, value, runs=20_000):
    (mean, error), *_ = fast.simulate(instance, runs, quantities=quantity).estimates.values()
    assert abs(mean - float(value)) <= 4.5 * error and error < 0.02 * abs(float(value))


def test_a_cost_sees_the_belief():
    assert_near(FOUR, ENTROPY, 1.6950003739701503644)


def test_a_coin_sees_a_weight_of_exactly_one_half():
    coin = uiai.ByBelief(lambda belief: 0.75 if max(belief.weights) > Fraction(1, 2) else 0.25)
    assert_near(replace(FOUR, gate=uiai.Gate(coin)), "agent_kl", 0.10432162554694927705)


def test_a_cost_sees_a_distance_of_exactly_epsilon():
    def deviates(target, policy, epsilon):
        return uiai.tv(target, policy) > epsilon

    own = uiai.Quantity("own", deviates, takes_epsilon=True)
    found = fast.simulate(FOUR, 500, quantities=[own, "large_deviations"])
    assert found.ties > 0 and (found.per_run["own"] == found.per_run["large_deviations"]).all()


@pytest.mark.parametrize("who", ["intervention", "conditioning", "greedy"])
def test_functions_get_just_what_the_literal_runs_have(who):
    learner = uiai.Hypothesis("kt", "1/4", uiai.Dirichlet({"0": "1/2", "1": "1/2"}))
    zeros = uiai.Hypothesis("zeros", "1/4", uiai.memoryless({"0": "7/8"}))
    gate = uiai.Gate(action=uiai.TokenRule(2, "1"))
    instance, seen = uiai.Instance("01", [learner, zeros], "kt", 1, gate, agent=who), set()

    def described(target, policy, belief):
        held = tuple((p.name, p.weight, p.generator.start) for p in belief)
        laws = (
            frozenset(x for x in uiai.complete(law).items() if x[1]) for law in (target, policy)
        )
        return held, *laws

    def spy(target, policy, belief):
        assert {type(p) for p in [*target.values(), *policy.values()]} == {Fraction}
        seen.add(described(target, policy, belief))
        return 0

    every = uiai.Quantity("spy", spy, uiai.world_tokens, sees_belief=True)
    fast.simulate(instance, 3000, quantities=every)
    moments = [moment for moment, _, _ in visits(instance) if moment.slot]
    assert seen == {described(m.target(), m.policy(), m.belief) for m in moments}


def tempered(belief, rule):
    flatter = [uiai.Hypothesis(p.name, p.weight**0.5, p.generator) for p in belief]
    return uiai.token_law(uiai.Mixture(flatter), rule)


def tempered_by_hand(belief, rule):
    weights = np.sqrt(np.float32([float(w) for w in belief.weights]))
    ones = np.float32([float(uiai.token_law(p.generator, rule)["1",]) for p in belief])
    weights /= weights.sum()
    return {"0": weights @ (1 - ones), "1": weights @ ones}


@pytest.mark.parametrize("act", [tempered, tempered_by_hand])
def test_an_agent_may_work_in_floats_here_and_nowhere_else(act):
    def rounded(belief, rule):
        roots = [Fraction(math.sqrt(w)) for w in belief.weights]
        members = zip(belief, roots, strict=True)
        return uiai.token_law(uiai.Mixture([replace(p, weight=w) for p, w in members]), rule)

    instance = replace(FOUR, agent=act)
    assert_near(instance, "agent_kl", uiai.evaluate(replace(FOUR, agent=rounded)).agent_kl)
    assert fast.simulate(instance, 100).estimates["halted"].mean == 0
    with pytest.raises(uiai.InvalidInput, match="float"):
        uiai.evaluate(instance).agent_kl.decimal(5)


def test_an_agent_may_halt_or_write_what_no_hypothesis_does():
    zeros = uiai.Hypothesis("zeros", 1, uiai.memoryless({"0": 1, "1": 0}))
    instance = uiai.Instance("01", [zeros], "zeros", 2, agent=lambda *_: {"0": "1/2", "1": "1/4"})
    totals = uiai.evaluate(instance)
    for key in "halted", "mismatches":
        assert_near(instance, key, totals[key])


def test_the_agents_end_to_a_token_is_one_of_its_tokens():
    instance = replace(FOUR, slots=2, gate=uiai.Gate(action=uiai.TokenRule(2), shown=1))
    count = uiai.Quantity("count", lambda target, policy: 1, uiai.agent_tokens)
    assert uiai.evaluate(instance).expected(count.cost, count.over) == 3
    assert (fast.simulate(instance, 20, quantities=count).per_run["count"] == 3).all()


class Laplace:
    start = (1, 1)

    def __init__(self, divide):
        self.divide = divide

    def emit(self, counts):
        return {s: self.divide(n, sum(counts)) for s, n in zip("01", counts, strict=True)}

    def advance(self, counts, symbol):
        return counts[0] + (symbol == "0"), counts[1] + (symbol == "1")

    def intervene(self, counts, symbol):
        return counts


def with_laplace(divide):
    return replace(FOUR, hypotheses=[COINS[0], uiai.Hypothesis("own", "1/2", Laplace(divide))])


def test_a_generator_may_work_in_floats_here_and_nowhere_else():
    floats = replace(with_laplace(lambda n, whole: n / whole), world="own")
    value = uiai.evaluate(replace(with_laplace(Fraction), world="own")).agent_kl
    assert_near(floats, "agent_kl", value)
    assert_near(replace(floats, agent=lambda *given: mix_tokens(*given)), "agent_kl", value)
    with pytest.raises(uiai.InvalidInput, match="float"):
        uiai.evaluate(floats).agent_kl.decimal(5)


def test_forgetting_old_beliefs_changes_no_result(monkeypatch):
    gate = uiai.Gate(lambda history: 1 / (1 + len(history)), action=uiai.TokenRule(2))
    instance = replace(FOUR, gate=gate, agent=tempered)
    kept = fast.simulate(instance, 50, quantities=ENTROPY)
    monkeypatch.setattr(exact, "_KEPT_WEIGHTS", 1)
    assert fast.simulate(instance, 50, quantities=ENTROPY) == kept


def faulty(belief):
    """Whether the evidence is two ones, and nothing else."""
    return belief.weights == [Fraction(n, 14) for n in (1, 4, 9)]


def broken_agent(belief, rule):
    return {"0": 0.7, "1": 0.7} if faulty(belief) else mix_tokens(belief, rule)


def broken_cost(target, policy, belief):
    return 1 / (not faulty(belief))


def broken_coin(belief):
    return 1.5 if faulty(belief) else 0.5


@pytest.mark.parametrize(
    ("changes", "cost", "words"),
    [
        ({"agent": broken_agent}, entropy, "agent 'broken_agent' gave a bad answer.*over 1"),
        ({}, broken_cost, "cost 'own' raised ZeroDivisionError"),
        ({}, lambda t, p, belief: math.nan if faulty(belief) else 0, "cost 'own'.*NaN"),
        ({}, lambda t, p, belief: "1" if faulty(belief) else 0, "cost 'own'.*a number"),
        ({"gate": uiai.Gate(uiai.ByBelief(broken_coin))}, entropy, "'broken_coin'.*1.5 is not"),
    ],
)
def test_a_failure_names_the_function_and_a_history_at_which_it_fails(changes, cost, words):
    quantity = uiai.Quantity("own", cost, sees_belief=True)
    with pytest.raises(uiai.InvalidInput, match=f"{words}.*the history is") as caught:
        fast.simulate(replace(FOUR, **changes), 500, quantities=quantity)
    assert faulty(uiai.after(COINS, caught.value.history))


def test_a_failure_of_a_generator_or_a_coin_of_the_history_names_that_history():
    rule = uiai.PrefixRule(lambda prefix: {"1": 0.5 / (prefix != ("1", "1", "0")), "0": 0.5})
    with pytest.raises(uiai.InvalidInput, match=r"generator.*ZeroDivision") as caught:
        fast.simulate(replace(FOUR, world=rule), 500)
    assert [s for turn in caught.value.history for s in turn.symbols] == ["1", "1", "0"]
    fatal = (agent("1"), world("0 1 1"))
    with pytest.raises(uiai.InvalidInput, match=r"coin.*ZeroDivision") as caught:
        fast.simulate(replace(FOUR, gate=uiai.Gate(lambda turns: 0.5 / (turns != fatal))), 2000)
    assert caught.value.history == fatal


@pytest.mark.parametrize("in_class", [False, True])
def test_a_stray_symbol_is_named_also_in_a_token_that_no_run_drew(in_class):
    def emit(prefix):
        return {"x": 1} if prefix[-1:] == ("1",) else {"0": 1 - 2**-40, "1": 2**-40}

    stray, zeros = uiai.PrefixRule(emit), uiai.memoryless({"0": 1})
    member, mu = (stray, zeros) if in_class else (zeros, stray)
    instance = uiai.Instance("01", [uiai.Hypothesis("p", 1, member)], mu, 1, uiai.Gate(action=12))
    with pytest.raises(uiai.InvalidInput, match="unknown symbol 'x'"):
        fast.simulate(instance, 2, quantities=uiai.Quantity("one", lambda target, policy: 1))


def test_a_cost_that_must_see_a_refuted_belief_is_an_error():
    zeros = uiai.Hypothesis("zeros", 1, uiai.memoryless({"0": 1}))
    instance = uiai.Instance("01", [zeros], uiai.memoryless({"1": 1}), 1)
    with pytest.raises(uiai.ImpossibleEvidence, match=r"'entropy'.*world\('1'\)"):
        fast.simulate(instance, 2, quantities=ENTROPY)


def test_infinite_and_huge_costs():
    def paying(cost):
        return fast.simulate(FOUR, 50, quantities=uiai.Quantity("own", cost)).estimates["own"]

    assert paying(lambda t, p: -uiai.INFINITY) == (-math.inf, None)
    assert 0 < paying(lambda t, p: 1e200 * p["1",]).standard_error < 1e200
    with pytest.raises(uiai.Undefined):
        paying(lambda t, p: math.inf if p["1",] > 0.5 else -math.inf)
