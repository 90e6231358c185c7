from fractions import Fraction as F
from functools import cache

import pytest
from hypothesis import find, given, settings

import uiai
from uiai.model.divergence import missing_mass
from uiai_properties import PREMISES, strategies
from uiai_properties.claims.case import Case


@cache
def drawn():
    return strategies.draw_examples(strategies.instances(), 400, seed=0)


def rows(instance):
    return [s.emit for p in instance.hypotheses for s in p.generator.states.values()]


def near_equal(instance):
    return any(0 < uiai.tv(p, q) < F(1, 1000) for p in rows(instance) for q in rows(instance))


def near_the_bound(instance):
    totals = uiai.evaluate(instance)
    return totals.agent_kl > totals.bound * F(99, 100)


HARD = {
    "zeros": lambda i: any(len(row) < len(i.alphabet) for row in rows(i)),
    "missing mass": lambda i: any(map(missing_mass, rows(i))),
    "W < 1": lambda i: i.total_weight < 1,
    "ends drawn by the gate": lambda i: i.gate.action.stop > 0,
    "an end symbol": lambda i: i.gate.action.end is not None,
    "ρ near 0": lambda i: 0 < uiai.evaluate(i).odds < F(1, 500),
    "ρ near 1": lambda i: uiai.evaluate(i).odds > 500,
    "near-equal hypotheses": near_equal,
    "within 1% of the bound": near_the_bound,
}


@pytest.mark.slow
@pytest.mark.parametrize("case", HARD)
def test_the_hard_cases_are_reached(case):
    assert any(map(HARD[case], drawn()))


@given(strategies.instances())
def test_instances_keep_the_premises_of_the_bound(instance):
    case = Case(instance)
    assert all(case.meets(p) for p in PREMISES if p != "deterministic-target")


@given(strategies.priors(4), strategies.rows(measure=True), strategies.gates())
def test_the_small_strategies(prior, row, gate):
    assert min(prior) > 0
    assert sum(prior) <= 1 == sum(row.values())
    assert 0 < gate.rho.rho((), 9) < 1


def test_instances_shrink_to_something_readable():
    smallest = find(
        strategies.instances(),
        lambda instance: uiai.evaluate(instance).agent_kl > 0,
        settings=settings(max_examples=300),
    )
    assert (smallest.slots, len(smallest.hypotheses), len(smallest.alphabet)) == (1, 2, 2)
    assert max(p.denominator for row in rows(smallest) for p in row.values()) <= 2
