"""Users' costs. `test_agreement` holds them to the literal runs."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import uiai
from uiai import BOTTOM, INFINITY, evaluate, sqrt
from uiai.model.quantities import world_slots
from uiai_properties.bundled import bundled

LARGE = replace(bundled()["coins"], slots=18)
ONE = ("1",)


def hellinger(target, policy):
    return sum((sqrt(t) - sqrt(policy[a])) ** 2 for a, t in target.items())


def test_a_cost_of_ones_own_meets_the_built_in_one():
    totals = evaluate(LARGE)
    assert totals.expected(hellinger).decimal() == totals.hellinger.decimal()
    assert totals.expected(uiai.kl) == totals.agent_kl


def test_a_cost_gets_each_token_by_itself():
    seen = []
    gate = uiai.Gate("1/2", action=3)
    evaluate(replace(LARGE, slots=1, gate=gate)).expected(lambda *laws: seen.append(laws) or 0)
    assert seen
    for target, policy in seen:
        assert len(target) == 9
        assert target.keys() == policy.keys() >= {BOTTOM, ("0", "1", "0")}
        assert sum(target.values()) == sum(policy.values()) == 1
        assert {type(chance) for chance in [*target.values(), *policy.values()]} == {F}


def test_a_cost_may_be_infinite():
    totals = evaluate(bundled()["tight"])
    assert totals.expected(lambda target, policy: uiai.kl(policy, target)) == INFINITY


@pytest.mark.parametrize(("given", "words"), [(0.5, "a float"), (None, "no exact number")])
def test_a_cost_that_is_not_exact_is_named(given, words):
    def sloppy(target, policy):
        return given

    with pytest.raises(uiai.InvalidInput, match=f"'sloppy' gave a bad answer: {given} is {words}"):
        evaluate(LARGE).expected(sloppy)


def test_a_division_by_0_shows_the_laws():
    with pytest.raises(uiai.InvalidInput, match="ZeroDivisionError") as raised:
        evaluate(LARGE).expected(lambda t, p: sum(t[a] / p[a] for a in t))
    assert "⊥: Fraction(0, 1)" in raised.value.__notes__[0]


def test_for_ever_it_is_refused_with_the_reason():
    with pytest.raises(uiai.Undecidable, match="nothing bounds its tail"):
        evaluate(replace(LARGE, slots="inf")).expected(hellinger)


def test_a_cost_of_one_law_is_refused_at_the_call():
    with pytest.raises(uiai.InvalidInput, match=r"cost: expected a function of \(target, policy\)"):
        evaluate(LARGE).expected(lambda target: 0)


def test_a_quantity_takes_no_other_moments():
    with pytest.raises(uiai.InvalidInput, match="has its own moments"):
        evaluate(LARGE).expected("agent_kl", over=world_slots)
