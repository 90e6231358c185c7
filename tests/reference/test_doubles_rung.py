"""Certified doubles against Arb, and the checks that the flow makes on itself."""

from dataclasses import replace
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from flint import arb
from hypothesis import settings

import uiai
from uiai import Automaton, Gate, Hypothesis, Instance, State, TokenRule, dumps, evaluate
from uiai.evaluator import arrays, beliefs, doubles, flow, routes, sums, walk
from uiai.evaluator.work import Work
from uiai.numbers import enclosures
from uiai.numbers.precision import DOUBLES, working_precision
from uiai_properties.bundled import bundled

KEYS = ["agent_kl", "world_kl", "mismatches", "large_deviations", "halted", "hellinger", "brier"]


def row(rng):
    """Ordinary, extreme, impossible and nearly equal chances, now and then with missing mass."""
    tiny = F(1, 10 ** rng.choice([3, 12, 17, 40, 150, 310, 330, 1000]))
    one = rng.choice([F(rng.randrange(1, 9), 9), F(1, 3) + tiny, F(1, 3), tiny, 1 - tiny, F(0)])
    return {"1": one, "0": (1 - one) * rng.choice([1, 1, 1, 1, 1 - tiny, F(3, 4)])}


def generated(seed):
    rng = Random(seed)

    def machine():
        names = "ab"[: rng.choice([1, 1, 2])]
        moves = [{symbol: rng.choice(names) for symbol in "01"} for _ in names]
        return Automaton("a", {n: State(row(rng), m) for n, m in zip(names, moves, strict=True)})

    def learner():
        tiny = F(1, 10 ** rng.choice([1, 17, 330]))
        forms = [
            lambda: uiai.Dirichlet({"0": rng.choice([F(1, 2), tiny]), "1": 1}, rng.choice([0, 1])),
            lambda: uiai.HiddenStates({"a": tiny, "b": 1 - tiny}, {n: hidden() for n in "ab"}),
            lambda: uiai.Mixture([Hypothesis(n, rng.choice([1, tiny]), machine()) for n in "ab"]),
        ]
        return rng.choice(forms)()

    def hidden():
        return State(row(rng), then={"a": "1/5", "b": "4/5"})

    forms = [machine, learner] if seed % 3 == 0 else [machine]
    weights = [F(1, 3), F(1, 3), F(1, 10 ** rng.choice([1, 20, 400]))][: rng.choice([2, 2, 3])]
    rng.shuffle(weights)
    hypotheses = [Hypothesis(f"h{i}", w, rng.choice(forms)()) for i, w in enumerate(weights)]
    rho = rng.choice([F(1, 2), F(9, 10), F(1, 10**320)])
    gate = Gate(rho, action=TokenRule(rng.choice([1, 1, 2]), stop="1/3"))
    agent = rng.choice(["intervention"] * 4 + ["conditioning", "frozen"])
    slots = rng.choice([1, 2] if learner in forms else [1, 2, 3])
    return Instance("01", hypotheses, "h0", slots, gate, agent=agent)


def misses(seeds):
    """The quantities whose doubles do not hold Arb's ball, and the share that had ten digits."""
    missed, sharp = [], []
    for seed in seeds:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sums, "_FEW_CELLS", 0)  # or small sums would be taken in balls
            if seed % 4:  # in arrays; mostly on the lattice, where P is a mean of doubles
                patch.setattr(walk, "_FEW_MOVES", 0)
                patch.setattr(beliefs, "_CROWD", 10**9 if seed % 8 == 1 else 0)
            totals = evaluate(generated(seed))
            values = {key: totals[key] for key in KEYS}
            values["none"] = totals.distribution("mismatches")[0]
            roughs = {key: value.ball(DOUBLES) for key, value in values.items()}
        for key, value in values.items():
            if value.is_finite and not value.is_plain:
                rough, fine = roughs[key], value.ball(1500)
                with working_precision(1500):
                    if not (rough.contains(fine) or (rough.is_exact() and fine.overlaps(rough))):
                        missed.append((seed, key))
                sharp.append(rough.rel_accuracy_bits() > 36)
    return missed, np.mean(sharp)


@pytest.mark.parametrize(
    "count", [60, pytest.param(10 * settings().max_examples, marks=pytest.mark.slow)]
)
def test_the_doubles_hold_the_balls(count):
    missed, sharp = misses(range(count))
    assert not missed
    assert sharp > 0.4  # a ball of infinite radius would hold anything


def test_they_would_not_without_their_rounding_errors(monkeypatch):
    monkeypatch.setattr(doubles, "UP", 0.0)
    monkeypatch.setattr(enclosures, "UP", 0.0)
    with pytest.raises(uiai.InternalError, match="no point in common"):
        misses(range(20))


@pytest.mark.parametrize("function", ["log", "sqrt", "excess"])
def test_a_function_encloses_its_values_at_both_ends(function):
    rng = np.random.default_rng(0)
    mid = 10 ** rng.uniform(-12, 2, 300)
    numbers = enclosures.Enclosures(mid, mid * 10 ** rng.uniform(-18, -3, 300))
    found = getattr(numbers, function)()
    true = (lambda x: x - x.log1p()) if function == "excess" else getattr(arb, function)
    with working_precision(300):
        for x, r, y, s in zip(numbers.mid, numbers.rad, found.mid, found.rad, strict=True):
            assert all(abs(true(arb(x) + side * arb(r)) - y) <= s for side in (-1, 1))


def test_what_is_dropped_goes_into_the_upper_end(monkeypatch):
    instance = replace(bundled()["coins"], slots=30)
    true = evaluate(instance)
    monkeypatch.setattr(doubles.IN_DOUBLES, "accuracy", 8)
    rough = evaluate(instance)
    assert rough.beliefs < true.beliefs
    for key in "agent_kl", "mismatches", "hellinger":
        assert 1e-9 < rough[key].ball(DOUBLES).rad() < 1
        assert rough[key].ball(DOUBLES).contains(true[key].ball(128))


def test_weights_of_any_length_have_one_width():
    rare = Hypothesis("rare", "1/2", uiai.memoryless({"0": "1/2", "1": "1e-9999"}))
    fair = Hypothesis("fair", "1/2", uiai.memoryless({"0": "1/2", "1": "1/2"}))
    totals = evaluate(Instance("01", [fair, rare], "fair", 200))
    assert totals.agent_kl.decimal(10) == evaluate(
        replace(totals.instance, slots=30)
    ).agent_kl.decimal(10)


def test_numbers_from_the_array_are_those_of_a_dictionary(monkeypatch):
    monkeypatch.setattr(arrays, "_PLACES", 101)
    rng, ours, seen = np.random.default_rng(0), arrays.Numbering(300, Work(None)), {0}
    for size in [5, 30, 60, 7, 200, 50]:
        keys, before = rng.integers(-150, 150, size), ours.count
        numbers, origins = ours.of(keys)
        seen |= set(keys.tolist())
        assert (ours.keys[numbers] == keys).all()
        assert ours.count == len(seen)
        assert numbers[origins].tolist() == list(range(before, ours.count))


def break_chances(monkeypatch, change):
    """Both where beliefs move in arrays, and where they move one by one."""
    in_arrays, one_by_one = routes.Routes.of, walk.moves_of

    def of(self, ids):
        targets, chances = in_arrays(self, ids)
        return targets, change(chances)

    def moves_of(*arguments):
        targets, chances = zip(*one_by_one(*arguments), strict=True)
        return list(zip(targets, change(np.array(chances)), strict=True))

    monkeypatch.setattr(routes.Routes, "of", of)
    monkeypatch.setattr(walk, "moves_of", moves_of)


def count_visits_twice(monkeypatch):
    def close(self, true=flow.Flow.close):
        self.visits = {part: (ids, 2 * mass) for part, (ids, mass) in true(self).visits.items()}
        return self

    monkeypatch.setattr(flow.Flow, "close", close)


BREAKS = {
    "every chance is 0": lambda patch: break_chances(patch, lambda chances: chances * 0),
    "every chance is halved": lambda patch: break_chances(patch, lambda chances: chances / 2),
    # Chance is conserved, but goes the wrong way.
    "moves are swapped": lambda patch: break_chances(patch, lambda chances: chances[::-1]),
    "visits count twice": count_visits_twice,
}


@pytest.mark.parametrize("slots", [2, 8], ids=["one by one", "in arrays"])
def test_balls_show_a_loss_of_chance_that_doubles_could_not(monkeypatch, slots):
    totals = evaluate(replace(bundled()["markov"], slots=slots))
    break_chances(monkeypatch, lambda chances: chances * (1 - arb(10) ** -25))
    with pytest.raises(uiai.InternalError, match="sum to 1"):
        totals.agent_kl.decimal(30)


@pytest.mark.parametrize("slots", [2, 12], ids=["small", "over 10,000 beliefs"])
@pytest.mark.parametrize("name", BREAKS)
def test_check_catches_a_broken_flow(uiai, tmp_path, monkeypatch, name, slots):
    instance = replace(bundled()["markov"], slots=slots)
    assert (evaluate(instance).beliefs > 10_000) == (slots > 3)
    (tmp_path / "a.toml").write_text(dumps(instance))
    BREAKS[name](monkeypatch)
    result = uiai("check", tmp_path / "a.toml", "--digits", 10)
    assert (result.status, result.out) == (4, "")
    assert "sum to 1" in result.err or "evidence identity" in result.err
