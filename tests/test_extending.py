"""An agent, a quantity and an operation are each added from outside by one declaration."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import uiai as library
from uiai import InvalidInput, Quantity
from uiai.model.runs import expectation
from uiai.oracle import OPERATIONS, Family, Operation, answer, as_chances
from uiai_properties import judge
from uiai_properties.bundled import FOLDER
from uiai_properties.claims.inequality import SETTINGS
from uiai_properties.conformance import conform

COINS = replace(library.load(Path(__file__).parents[1] / "examples/biased-coins.toml"), slots=2)


@pytest.fixture(autouse=True)
def registries_as_they_were():
    sizes = [(each, len(each)) for each in (library.AGENTS, library.QUANTITIES, OPERATIONS)]
    yield
    for registry, size in sizes:
        while len(registry) > size:
            registry.popitem()


@pytest.fixture
def saved(tmp_path):
    def save(instance):
        library.save(instance, tmp_path / "instance.toml")
        return tmp_path / "instance.toml"

    return save


def least_likely(belief, rule):
    return library.token_law(min(belief, key=lambda p: p.weight).generator, rule)


def overlap(target, policy):
    return sum(min(chance, policy.get(token, 0)) for token, chance in target.items())


def test_an_agent(uiai, saved):
    with pytest.raises(library.InvalidInput, match="unknown agent 'contrary'"):
        replace(COINS, agent="contrary")
    library.AGENTS.add(library.Agent("contrary", least_likely))
    instance = replace(COINS, agent="contrary")

    wanted = expectation(instance, lambda step: step.laws.kl if step.scored else 0)
    assert wanted == library.evaluate(instance).agent_kl != library.evaluate(COINS).agent_kl
    record = json.loads(uiai("check", saved(instance), "--json").out)
    assert record["quantities"]["agent_kl"]["value"] == wanted.decimal(30)
    assert "not-applicable (needs probability-matching" in str(judge("universal-bound", instance))


def test_a_file_names_only_an_agent_that_is_declared():
    for agent in (least_likely, library.Agent("greedy", least_likely)):
        with pytest.raises(library.InvalidInput, match="declared"):
            library.dumps(replace(COINS, agent=agent))


def test_a_quantity(uiai, saved):
    library.QUANTITIES.add(library.Quantity("overlap", overlap))
    wanted = expectation(COINS, lambda step: 1 - step.laws.tv if step.scored else 0)

    assert library.evaluate(COINS)["overlap"] == wanted
    record = json.loads(uiai("check", saved(COINS), "--quantity", "overlap", "--json").out)
    assert record["quantities"]["overlap"]["value"] == wanted.decimal(30)
    assert judge("overlap <= 1", COINS)
    assert "fails" in str(judge("overlap <= 1/2", COINS))
    request = {"op": "expectations", "instance": library.to_document(COINS)}
    reply = answer({**request, "quantities": ["overlap"]})["result"]["overlap"]
    assert abs(Fraction(reply) - wanted.to_fraction()) < Fraction(1, 10**20)


def test_an_operation():
    def two_laws(rng):
        return {key: [f"{rng.randint(0, 10)}/40" for _ in range(4)] for key in "pq"}

    request = {"id": 1, "op": "spread", "p": ["1/2"], "q": ["1/3"]}
    assert answer(request)["unsupported"]
    OPERATIONS.add(
        Operation(
            "spread",
            {"p": as_chances, "q": as_chances},
            lambda p, q: sum(map(max, p, q), Fraction(0)),
            families={"small": Family(5, two_laws)},
        )
    )
    assert answer(request)["result"] == "1/2"
    right, wrong = (
        conform(SimpleNamespace(spread=lambda p, q, pick=pick: pick(p, q).sum()))
        for pick in (np.maximum, np.minimum)
    )
    assert (right.run, len(right.failures)) == (5, 0)
    assert wrong.failures


def test_a_name_is_declared_once():
    with pytest.raises(library.InvalidInput, match="the agent 'greedy' is already declared"):
        library.AGENTS.add(library.Agent("greedy", least_likely))
    with pytest.raises(library.InvalidInput, match="does not declare any agent"):
        library.AGENTS.add(least_likely)


@pytest.mark.parametrize("key", [*SETTINGS, "r", "C", "W", "ln", "lambda", "items", "a b", "_x", 3])
def test_a_quantity_cannot_take_a_name_that_means_something_else(key):
    with pytest.raises(InvalidInput, match="key"):
        Quantity(key, lambda target, policy: 0)


@pytest.mark.parametrize(
    "slip", [{"cost": abs}, {"over": "agent"}, {"listed": "no"}, {"meaning": 3}]
)
def test_a_quantity_is_checked_at_the_call(slip):
    with pytest.raises(InvalidInput, match=next(iter(slip))):
        Quantity(**{"key": "mine", "cost": lambda target, policy: 0, **slip})


def test_a_script_brings_its_names_to_the_command_line():
    script = (
        "import uiai, uiai_cli.main\n"
        "uiai.QUANTITIES.add(uiai.Quantity('one', lambda target, policy: 1))\n"
        "uiai_cli.main.main()"
    )
    words = ["check", FOLDER / "tight.toml", "--quantity", "one", "--vary", "slots=3", "--csv"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert done.stdout.splitlines()[1].startswith("3,2.000")  # three slots, with ρ = 2/3
