"""A scope against a plain listing of all that its description takes in, up to renaming."""

from fractions import Fraction as F
from itertools import combinations, product

import pytest

from uiai import PREMISES, Automaton, State
from uiai_properties.leeway import leeway_for
from uiai_properties.search import Scope, refute
from uiai_properties.sketch import Cell

WORDS = ["", "0", "1", "00", "01", "10", "11"]
COMBINED = [
    "weights",
    "world-in-class",
    "world-is-measure",
    "primitive",
    "sometimes-shown",
    "blind-coin",
]


def behaviour(generator, symbols):
    """Its rows after each short word, when the symbols are named in this order."""
    rows = []
    for word in WORDS:
        name = generator.start
        for place in word:
            name = generator.states[name].next.get(symbols[int(place)], name)
        state = generator.states[name]
        rows.append(
            tuple(tuple(r.get(s, 0) for s in symbols) for r in (state.emit, state.demanded))
        )
    return tuple(rows)


def both_ways(generator):
    return repr(behaviour(generator, "01")), repr(behaviour(generator, "10"))


def orbit(world, own_weight, rivals, rho, on_zeros, length, shown):
    """A coin that peeks singles out a token, so the symbols then keep their names."""
    namings = [
        (world[way], tuple(sorted((rival[way], weight) for rival, weight in rivals)))
        for way in ([0, 1] if on_zeros is None else [0])
    ]
    return min(namings), own_weight, rho, on_zeros, length, shown


def listed(scope, without):
    for sketch in scope.sketches(leeway_for(without)):
        it = sketch.instance()
        coin = it.gate.rho
        rho = (coin.default, *coin.chances.values()) if coin.peeks else (*coin.chances, None)
        own = [p.weight for p in it.hypotheses if p.name == it.world]
        rivals = [(both_ways(p.generator), p.weight) for p in it.hypotheses if p.name != it.world]
        assert it.gate.score_opening == ("opening-unscored" in without)
        yield orbit(
            both_ways(it.mu), sum(own), rivals, *rho, it.gate.action.max_length, it.gate.shown
        )


def generators(scope, numbers, without):
    """Each behaviour, and whether it has no missing mass."""
    rows = [{"0": p, "1": q} for p, q in product([0, *numbers], repeat=2) if p + q <= 1]
    faces = list(product(rows, rows)) if "primitive" in without else [(row, row) for row in rows]
    names = [f"s{i}" for i in range(scope.states)]
    states = [
        State(emit, dict(zip("01", targets, strict=True)), demanded)
        for (emit, demanded), targets in product(faces, product(names, repeat=2))
    ]
    found = {}
    for chosen in product(states, repeat=scope.states):
        generator = Automaton("s0", dict(zip(names, chosen, strict=True)))
        sums = {sum(row) for pair in behaviour(generator, "01") for row in pair}
        found[both_ways(generator)] = sums == {1}
    return found


def described(scope, without):
    numbers = {F(p, q) for q in range(1, scope.denominator + 1) for p in range(1, q + 1)}
    is_full = generators(scope, numbers, without)
    worlds = [each for each in is_full if is_full[each] or "world-is-measure" in without]
    inside = "world-in-class" not in without
    coins = numbers if "sometimes-shown" in without else numbers - {1}
    peeks = coins if "blind-coin" in without else [None]
    tokens = [(length, None) for length in range(1, scope.length + 1)]
    if "held-gate" in without:
        tokens = [(1, None), *((n, shown) for n, _ in tokens for shown in range(1, n))]
    for count in range(1, scope.hypotheses + 1):
        for weights in product(numbers, repeat=count):
            if sum(weights) > 1 and "weights" not in without:
                continue
            own, others = (weights[0], weights[1:]) if inside else (0, weights)
            for world, *rivals in product(worlds, *[is_full] * len(others)):
                weighted = list(zip(rivals, others, strict=True))
                for rho, on_zeros, token in product(coins, peeks, tokens):
                    yield orbit(world, own, weighted, rho, on_zeros, *token)


def cases():
    for premise in PREMISES.values():
        length = 3 if premise.id == "held-gate" else premise.shortest_action
        yield Scope(1, 3, 1, 2, length), [premise.id]
        yield Scope(1, 1, 1, 3, length), [premise.id]
    for pair in combinations(COMBINED, 2):
        yield Scope(1, 1 if "primitive" in pair else 2, 1, 2), pair
    for without in ["weights"], ["world-is-measure"], ["opening-unscored"]:
        yield Scope(1, 1, 2, 2), without


@pytest.mark.parametrize(("scope", "without"), list(cases()), ids=repr)
def test_without_a_premise_a_scope_lists_all_that_it_describes(scope, without):
    assert set(listed(scope, without)) == set(described(scope, without))


@pytest.mark.parametrize("without", [[], ["weights"], ["world-is-measure"]], ids=repr)
def test_a_scope_lists_each_instance_once_up_to_renaming(without):
    scope = Scope(1, 3, 1, 2) if without else Scope(1, 3, 1, 3)
    assert sorted(map(hash, listed(scope, without))) == sorted(
        map(hash, set(described(scope, without)))
    )


def test_a_world_outside_the_class_need_not_look_like_any_hypothesis():
    sketches = Scope(1, 1, 2, 2).sketches(leeway_for("world-in-class"))
    halting = (Cell((0, 0), (0, 0)),)
    assert any(len(each.machines[0]) == 2 and each.machines[1] == halting for each in sketches)


def test_heavy_weights_are_tried_on_more_hypotheses_than_the_denominator():
    found = refute("W < 3", "weights", scope=Scope(1, 3, 1, 2)).counterexample
    assert found.hypotheses.weights == [1, 1, 1]
