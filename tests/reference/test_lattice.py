"""Beliefs on a lattice against beliefs with exact weights, at horizons too long to list."""

from fractions import Fraction as F
from random import Random

import pytest

from uiai import Automaton, Hypothesis, Instance, State, evaluate, memoryless
from uiai.evaluator import beliefs, walk


def evaluated(instance, crowd):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walk, "_FEW_MOVES", 0)
        patch.setattr(beliefs, "_CROWD", crowd)
        return evaluate(instance)


def assert_same(instance):
    on_a_lattice, exact = evaluated(instance, 0), evaluated(instance, 10**9)
    assert on_a_lattice.beliefs == exact.beliefs
    for key in "agent_kl", "world_kl", "mismatches":
        assert on_a_lattice[key].decimal(10) == exact[key].decimal(10)
        assert on_a_lattice[key].decimal(25) == exact[key].decimal(25)
    assert on_a_lattice.large_deviations.expanded() == exact.large_deviations.expanded()


def uniform(generators, slots):
    hypotheses = [Hypothesis(f"h{k}", F(1, 4), each) for k, each in enumerate(generators)]
    return Instance("abc", hypotheses, "h0", slots)


def proportional(counts):
    return {symbol: F(n, sum(counts)) for symbol, n in zip("abc", counts, strict=True)}


def test_an_update_may_be_a_root_of_another():
    """The odds go up by 4, by 8 or down by 2, so the second is 3/2 of the first."""
    rival = {"a": F(4, 20), "b": F(8, 20), "c": F(8, 20)}
    world = {"a": F(1, 20), "b": F(1, 20), "c": F(16, 20)}
    instance = uniform([memoryless(world), memoryless(rival)], 6)
    assert_same(instance)
    # Up to 11 symbols before the last slot give each power of 2 from -11 to 33.
    assert evaluated(instance, 0).beliefs == 45


@pytest.mark.parametrize("seed", range(12))
def test_refuting_a_hypothesis_carries_the_others_odds_to_their_own_lattice(seed):
    rng = Random(seed)

    def machine(least):
        def state():
            counts = [rng.choice([1, 2, 4, 8]), rng.choice([1, 2, 3]), rng.choice([least, 4])]
            return State(proportional(counts), {"a": "x", "b": "y"})

        return Automaton("x", {"x": state(), "y": state()})

    assert_same(uniform([machine(1), machine(0), machine(1), machine(0)], 3))
