"""The claims on classes of learners, and with other agents."""

from functools import cache

import pytest

import uiai
from uiai_properties import judge_all
from uiai_properties.claims.case import Case
from uiai_properties.strategies import draw_examples, instances
from uiai_properties.testing import assert_holds


@cache
def drawn():
    return draw_examples(instances(learners=True, max_slots=2, max_symbols=2), 50, seed=0)


@pytest.mark.slow
def test_the_universal_bound_holds_on_classes_of_learners():
    for instance in drawn():
        assert_holds("universal-bound", instance)
    assert sum(uiai.evaluate(it).agent_kl > 0 for it in drawn()) > len(drawn()) // 3


@pytest.mark.parametrize("form", [uiai.Dirichlet, uiai.HiddenStates, uiai.Mixture])
def test_each_form_is_drawn_as_the_world_and_as_a_rival(form):
    members = [(p.name == it.world, p.generator) for it in drawn() for p in it.hypotheses]
    assert {is_world for is_world, each in members if isinstance(each, form)} == {True, False}


@pytest.mark.parametrize(
    "options",
    [
        {"agent": "greedy"},
        {"agent": "map"},
        {"agent": "conditioning"},
        {"without": "world-in-class"},
        {"without": "world-is-measure"},
        {"without": "held-gate"},
    ],
    ids=str,
)
def test_no_claim_fails_on_learners_while_its_own_premises_hold(options):
    strategy = instances(learners=True, max_slots=2, max_symbols=2, **options)
    for instance in draw_examples(strategy, 3, seed=1):
        for judged in judge_all(Case(instance, histories=6)):
            assert judged.unmet or judged.verdict in ("holds", "not-applicable"), judged
