"""Learning generators and other agents, by the literal runs."""

import json
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path
from random import Random

import jsonschema
import pytest

import uiai
from uiai import (
    BOTTOM,
    Dirichlet,
    Gate,
    HiddenStates,
    Hypothesis,
    Instance,
    Mixture,
    State,
    TokenRule,
    agent,
    memoryless,
    world,
)
from uiai.model.history import follow
from uiai.model.quantities import QUANTITIES
from uiai.model.runs import expectation, runs, visits

ROOT = Path(__file__).parents[2]
DATA = Path(__file__).parent / "instances"
# From a separate enumeration of all histories.
EXPECTED = json.loads((DATA / "expected.json").read_text())
SCHEMA = json.loads((ROOT / "docs/instance.schema.json").read_text())
HALF, ONE_SYMBOL = F(1, 2), TokenRule()
KT = Dirichlet({"0": HALF, "1": HALF})
ZEROS, ONES = memoryless({"0": 1}), memoryless({"1": 1})
LABELS = Mixture([Hypothesis("0", "1/8", ZEROS), Hypothesis("1", "3/8", ONES)])


def scored_laws(instance):
    """Each completed pair of T and P that the agent is scored on, with the chance of that."""
    chances = Counter()
    for moment, reach, _ in visits(instance):
        if moment.stage.scored(instance.gate):
            laws = [uiai.complete(law) for law in (moment.shown.target, moment.shown.policy)]
            aligned = (tuple((a, law.get(a, F(0))) for a in laws[0] | laws[1]) for law in laws)
            chances[tuple(aligned)] += reach * moment.rho
    return [(dict(target), dict(policy), p) for (target, policy), p in chances.items()]


def chance_of_one(generator, *history):
    return uiai.token_law(follow(generator, history), ONE_SYMBOL).get(("1",), 0)


def split(rng, keys):
    counts = [rng.randrange(4) for _ in keys]
    counts[rng.randrange(len(keys))] += 1
    return {key: F(count, sum(counts)) for key, count in zip(keys, counts, strict=True)}


def learner(rng, forms=4):
    """Any form of generator that is a measure. Zeros are common, so some get refuted."""
    match rng.randrange(forms):
        case 0:
            return memoryless(split(rng, "01"))
        case 1:
            return Dirichlet(split(rng, "01"), order=rng.randrange(3))
        case 2:
            states = {
                name: State(
                    split(rng, "01"),
                    rng.choice([None, {"1": "b"}, {"0": split(rng, "ab")}]),
                    then=rng.choice([None, "a", split(rng, "ab")]),
                )
                for name in "ab"
            }
            return HiddenStates(split(rng, "ab"), states)
    return Mixture(Hypothesis(name, rng.randint(1, 3), learner(rng, 3)) for name in "xy")


def gate(rng):
    action = rng.choice([ONE_SYMBOL, TokenRule(2, end="1"), TokenRule(2, stop=HALF)])
    return Gate(rng.choice(["1/3", "1/2", "2/3"]), action=action)


def slots_for(gate):
    return 2 if gate.action == ONE_SYMBOL else 1


def seeds(count, quick):
    each = (pytest.param(n, marks=() if n in quick else pytest.mark.slow) for n in range(count))
    return pytest.mark.parametrize("seed", list(each))


@pytest.mark.parametrize(
    "name", ["kt", "greedy", "map", pytest.param("weather", marks=pytest.mark.slow)]
)
def test_the_values_of_a_separate_enumeration(name):
    laws = scored_laws(uiai.load(DATA / f"{name}.json"))
    for key, wanted in EXPECTED[name].items():
        total = uiai.Real.sum(QUANTITIES[key].cost(t, p) * chance for t, p, chance in laws)
        if wanted == "inf":
            assert total == uiai.INFINITY
        else:
            assert abs(F(total.decimal(33)) / F(wanted) - 1) < F(1, 10**29), key


def test_a_dirichlet_generator_counts_only_the_worlds_symbols():
    assert chance_of_one(KT, world("1 1 0")) == F(5, 8)
    assert chance_of_one(KT, agent("1 1 1"), world("0")) == F(1, 4)
    assert uiai.prefix_mass(KT, "0 1 1") == F(1, 16)


def test_the_agents_symbols_move_a_context():
    laplace = Dirichlet({"0": 1, "1": 1}, order=1)
    seen = [agent("0"), world("1 1 1")]  # 1 once after 0, and twice after 1
    assert chance_of_one(laplace, *seen) == F(3, 4)
    assert chance_of_one(laplace, *seen, agent("0")) == F(2, 3)
    assert chance_of_one(laplace, *seen, agent("0 0 0")) == F(2, 3)


def test_the_short_contexts_at_the_start_have_counts_of_their_own():
    assert uiai.prefix_mass(Dirichlet({"0": 1, "1": 1}, order=2), "1 1 1 1") == F(1, 8) * F(2, 3)


def test_a_token_under_way_is_evidence_until_it_is_finished():
    law = uiai.action_law([Hypothesis("kt", 1, KT)], [agent("1 1")], TokenRule(2))
    assert (law["1", "1"], law["1", "0"]) == (F(3, 8), F(1, 8))


def test_the_conditioning_agent_lets_a_learner_count_its_actions():
    law = uiai.action_law([Hypothesis("kt", 1, KT)], [agent("1")], ONE_SYMBOL, "conditioning")
    assert law["1",] == F(3, 4)


def test_hidden_states_are_reweighted_by_the_world_alone():
    weather = uiai.load(ROOT / "examples/weather.toml").mu
    assert uiai.prefix_mass(weather, "walk shop clean") == F("0.033612")
    assert dict(follow(weather, [agent("walk")]).start) == {"rainy": 29, "sunny": 21}
    assert dict(follow(weather, [world("walk")]).start) == {"rainy": 23, "sunny": 27}


def test_next_comes_before_then_and_a_state_with_neither_stays():
    states = {"a": State({"0": HALF, "1": HALF}, {"0": "a"}, then="b"), "b": State({"1": 1})}
    hidden = HiddenStates("a", states)
    assert [chance_of_one(hidden, world(x)) for x in ("0", "1", "1 1")] == [HALF, 1, 1]


def test_a_learner_goes_on_after_a_symbol_of_chance_0():
    hidden = HiddenStates("a", {"a": State({"0": 1}, then="b"), "b": State({"1": 1})})
    assert chance_of_one(hidden, world("1")) == 1
    assert chance_of_one(LABELS, world("1 0")) == 1


def test_histories_that_teach_the_same_lead_to_one_state():
    coins = Mixture(Hypothesis(k, k, memoryless({0: F(k, 4), 1: F(4 - k, 4)})) for k in (1, 3))
    for generator in (KT, coins):
        assert len({follow(generator, [world(x)]).start for x in ("0 0 1", "1 0 0")}) == 1
    assert follow(coins, [world("0 1")]).start == coins.start


def test_a_mixture_as_the_world_is_one_hypothesis_drawn_once():
    instance = Instance("01", [Hypothesis("kt", 1, KT)], LABELS, 2)
    chances = {}
    for run in runs(instance):
        (written,) = {step.token for step in run.steps if step.role != "agent"}
        chances[written] = chances.get(written, 0) + run.chance
    assert chances == {("0",): F(1, 4), ("1",): F(3, 4)}


def test_in_a_system_a_learner_takes_its_own_finished_tokens_as_interventions():
    def law(gates, **writers):
        system = uiai.System(lambda gate, _: gates[len(gate)], **writers)
        return {"".join(t.symbols): p for t, p in uiai.transcripts(system, len(gates)).items()}

    assert law([1, 0, 1], agent=KT, world=ZEROS)["101"] == HALF * F(1, 4)
    assert law([1, 1], agent=KT, world=ZEROS)["11"] == HALF * F(3, 4)
    assert law([1, 0, 1, 0], agent=ZEROS, world=KT)["0101"] == F(1, 4) * F(1, 6)


@seeds(24, quick=(0, 4, 5, 8))
def test_a_nested_mixture_gives_exactly_what_the_flat_class_gives(seed):
    rng = Random(seed)
    a, b, c = (learner(rng) for _ in range(3))
    other = Hypothesis("c", "1/4", c)
    flat = [Hypothesis("a", "1/6", a), Hypothesis("b", "1/3", b), other]
    nested = [
        Hypothesis("ab", "1/2", Mixture([Hypothesis("a", 1, a), Hypothesis("b", 2, b)])),
        other,
    ]
    rules, name = gate(rng), ["intervention", "conditioning", "greedy"][seed % 3]
    both = [
        Instance("01", each, "c", slots_for(rules), rules, agent=name) for each in (flat, nested)
    ]
    first, second = ({m.history: (p, m.shown) for m, p, _ in visits(each)} for each in both)
    assert first == second
    first, second = (uiai.evaluate(replace(each, slots=each.slots + 1)) for each in both)
    assert dict(first) == dict(second)


@seeds(16, quick=(0, 1, 3))
def test_the_universal_bound_holds_for_learners(seed):
    rng = Random(seed)
    hypotheses = [Hypothesis(name, "1/3", learner(rng)) for name in "abc"]
    rules = gate(rng)
    instance = Instance("01", hypotheses, "a", slots_for(rules), rules)
    totals = uiai.evaluate(instance)
    assert expectation(instance, lambda s: s.laws.kl if s.scored else 0) == totals.agent_kl
    longer = uiai.evaluate(replace(instance, slots=instance.slots + 1))
    assert totals.agent_kl <= longer.agent_kl <= longer.bound


@pytest.mark.parametrize("seed", range(20))
def test_learners_survive_a_file(seed):
    rng = Random(seed)
    instance = Instance(
        "01",
        [Hypothesis("h", 1, learner(rng))],
        learner(rng),
        "inf",
        agent=rng.choice(["map", "greedy"]),
    )
    jsonschema.validate(uiai.to_document(instance), SCHEMA)
    for syntax in ("toml", "json"):
        assert uiai.loads(uiai.dumps(instance, syntax)) == instance


def test_the_runs_refuse_an_endless_horizon_by_name():
    with pytest.raises(uiai.LimitExceeded, match='slots: with "inf"'):
        next(runs(Instance("01", LABELS, "0", "inf")))


def test_greedy_and_map_split_ties_and_halt():
    fair, quiet = memoryless({"0": HALF, "1": HALF}), memoryless({"0": 0, "1": 0})
    tied = [Hypothesis("fair", "1/3", fair), Hypothesis("quiet", "1/3", quiet)]
    assert uiai.action_law(tied, [], ONE_SYMBOL, "greedy") == {("0",): HALF, ("1",): HALF}
    assert uiai.action_law(tied, [], ONE_SYMBOL, "map") == {("0",): F(1, 4), ("1",): F(1, 4)}
    assert uiai.action_law(tied[1:], [], ONE_SYMBOL, "greedy") == {}


def test_prompts_are_forecast_by_the_mixture_whatever_the_agent():
    moments = [m for m, _, _ in visits(Instance("01", LABELS, "0", 1, agent="greedy"))]
    assert [m.shown.policy for m in moments[:2]] == [
        {("1",): 1},
        {("0",): F(1, 4), ("1",): F(3, 4)},
    ]


def test_a_policy_writes_tokens_as_everything_else_does():
    def policy(belief, rule):
        return {"0 1": "1/4", (1, 1): belief.weights[0], ("0", "0"): 0, BOTTOM: "1/8"}

    law = uiai.action_law(LABELS, [], TokenRule(2), policy)
    assert law == {("0", "1"): F(1, 4), ("1", "1"): F(1, 4)}


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        ({"0": "3/4", "1": HALF}, "the chances sum to 5/4, which is over 1"),
        ({"0": 1, BOTTOM: HALF}, "the chances sum to 3/2"),
        ({"0": 0.5}, "0.5 is a float"),
        ({"0": uiai.sqrt(HALF)}, "is not known to be rational"),
        ({"0": -1}, "-1 is not a chance"),
        ({"0 1": 1}, "the token rule never gives '0 1'"),
        ({(): 1}, "the token rule never gives ''"),
        ({"2": 1}, "unknown symbol '2'"),
        ({"0": HALF, ("0",): HALF}, "listed twice"),
        (None, "expected a table, not None"),
    ],
)
def test_a_bad_policy_is_named_with_its_cause(law, cause):
    def mine(belief, rule):
        return law

    instance = Instance("01", LABELS, "0", 1, agent=mine)
    for engine in (lambda: list(runs(instance)), lambda: uiai.evaluate(instance).agent_kl):
        with pytest.raises(uiai.InvalidInput, match=f"the agent 'mine' .*{cause}"):
            engine()
