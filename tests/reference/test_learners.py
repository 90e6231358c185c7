"""Learning generators and other agents, in files and in both exact engines."""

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
    memoryless,
)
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
