"""The evaluator's bookkeeping: numbered weight vectors, and the budget."""

import tracemalloc
from dataclasses import replace
from fractions import Fraction as F
from math import gcd
from random import Random

import numpy as np
import pytest
from flint import fmpq

from uiai import (
    Evaluation,
    Gate,
    Hypothesis,
    Instance,
    LimitExceeded,
    PrefixRule,
    TokenRule,
    evaluate,
    limits,
    memoryless,
)
from uiai.evaluator import graph
from uiai.evaluator.arithmetic import objects
from uiai.evaluator.beliefs import Budget, Pool, Update
from uiai_properties.bundled import bundled


def coins(count, slots, gate=None, scale=1):
    chances = [F(j * scale, (count + 1) * scale + (scale > 1)) for j in range(1, count + 1)]
    rows = [memoryless({"0": 1 - p, "1": p}) for p in chances]
    hypotheses = [Hypothesis(f"h{j}", F(1, count), row) for j, row in enumerate(rows)]
    return Instance("01", hypotheses, "h0", slots, gate)


@pytest.mark.parametrize("seed", range(3))
def test_updates_in_any_order_are_bayes_rule(seed):
    rng, budget = Random(seed), Budget(None)
    whole, part = Pool((0, 1, 2), budget), Pool((0, 2), budget)
    whole.add(objects([(1, 1, 1)]))
    updates = []
    for source, likelihoods, target in [
        (whole, (1, 0, 5), part),
        (whole, (1, 2, 3), whole),
        (whole, (3, 2, 1), whole),
        (whole, (7, 1, 2), whole),
        (part, (1, 2), part),
        (part, (3, 1), part),
    ]:
        source.updates[likelihoods] = Update(source, likelihoods, target)
        updates.append((source, likelihoods, target))
    for source, likelihoods, target in rng.choices(updates, k=400):
        if source.numbers:
            vector, number = rng.choice(list(source.numbers.items()))
            (later,) = source.updates[likelihoods].follow(np.array([number]))
            products = [w * n for w, n in zip(vector, likelihoods, strict=True) if n]
            assert list(target.weights[later]) == [n // gcd(*products) for n in products]
    assert budget.beliefs == len(whole.numbers) + len(part.numbers)


@pytest.mark.parametrize(
    ("limit", "kind", "value", "words"),
    [
        ("BELIEFS", "beliefs", 2000, "2,000 beliefs"),
        ("BELIEF_BYTES", "size", 2**29, "0.5 GiB for beliefs"),
        ("MOVES", "moves", 2000, "2,000 moves between beliefs"),
    ],
)
def test_a_budget_can_be_spent_to_the_last_unit(monkeypatch, limit, kind, value, words):
    monkeypatch.setattr(limits, limit, value)
    budget = Budget(None)
    budget.spend(**{kind: value - 1})
    budget.spend(**{kind: 1})
    budget.spend()
    with pytest.raises(LimitExceeded, match=f"the limit of {words};"):
        budget.spend(**{kind: 1})


def test_the_moves_reported_are_the_moves_needed():
    instance = coins(3, 6)
    moves = evaluate(instance).moves
    assert Evaluation(instance, max_moves=moves).moves == moves
    with pytest.raises(LimitExceeded):
        Evaluation(instance, max_moves=moves - 1)


def test_a_refusal_names_the_slot_that_showed_it(monkeypatch):
    # Two coins have a belief for each lead of one symbol over the other: 2k + 1 after k symbols.
    # Slot 3 is the first with 5 symbols behind its action.
    monkeypatch.setattr(limits, "BELIEFS", 10)
    with pytest.raises(LimitExceeded, match="slot 3 shows"):
        evaluate(coins(2, 9))


@pytest.mark.parametrize(
    "instance",
    [coins(3, 20), coins(60, 8, scale=10**9), coins(3, 5, Gate(action=TokenRule(12)))],
    ids=["many beliefs", "long weights", "many tokens"],
)
def test_the_estimate_of_memory_is_near_what_is_used(instance):
    tracemalloc.start()
    try:
        totals = evaluate(instance)
        totals.agent_kl.decimal()
        used = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    estimate = totals.graph.planner.budget.bytes
    assert used / 2 < estimate < used * 3


def test_a_large_instance_gets_digits_and_identities_with_no_exact_total(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_BITS", 0)
    monkeypatch.setattr(graph, "_CHEAP_BITS", 0)
    totals = evaluate(replace(bundled()["markov"], slots=3))
    assert totals.agent_kl == totals.reweighted_kl
    assert totals.halted.short() == "0"
    assert totals.mismatches.short() is None
    assert 0 < totals.mismatches < 3
    known = [Hypothesis("leaky", 1, memoryless({"0": "1/3"}))]
    assert evaluate(Instance("01", known, "leaky", 3)).agent_kl.decimal() == "0"


def test_exact_totals_count_as_work():
    totals = evaluate(coins(3, 8))
    before = totals.moves
    totals.mismatches.decimal()
    assert totals.moves == before
    totals.mismatches.expanded()
    assert before < totals.moves < 10 * before


def test_a_settled_class_reuses_its_layers():
    short, long = (evaluate(replace(bundled()["tight"], slots=n)).graph for n in (5, 50))
    assert len({layer for _, layer in long.layers}) == len({layer for _, layer in short.layers})


def test_long_tokens_count_as_work():
    with pytest.raises(LimitExceeded, match="slot 0 shows"):
        Evaluation(coins(1, 0, Gate(action=TokenRule(500))), max_moves=10_000)


@pytest.mark.parametrize("agent", ["intervention", "frozen"])
def test_tokens_with_the_same_counts_are_one_kind(monkeypatch, agent):
    """Of the 2⁸ tokens, only the number of ones matters. Nine kinds end, and none is under way."""
    instance = replace(coins(2, 0, Gate(action=TokenRule(8))), agent=agent)
    monkeypatch.setattr(limits, "TOKENS", 9)
    evaluate(instance)
    monkeypatch.setattr(limits, "TOKENS", 8)
    with pytest.raises(LimitExceeded):
        evaluate(instance)


def test_unfinished_kinds_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 5)
    doomed = PrefixRule(lambda x: {"0": "1/2", "1": "1/2"} if len(x) < 4 else {})
    with pytest.raises(LimitExceeded):
        evaluate(Instance("01", [Hypothesis("h", 1, doomed)], "h", 0, Gate(action=TokenRule(5))))


@pytest.mark.parametrize(
    "steps",
    [
        [((2, 1), (1, 2), (1, 1)), ((1, 2), (1, 4), (1, 8))],
        [((2, 1), (1, 4), (1, 2)), ((1, 2), (2, 1), (1, 1)), ((1, 1), (1, 4), (1, 4))],
    ],
    ids=["successor", "origin"],
)
def test_what_is_unknown_is_not_read_as_the_last_vector(steps):
    """It is marked −1, and three vectors and three updates fill the arrays to their last cell."""
    pool = Pool((0, 1), Budget(None))
    pool.add(objects([(1, 1)]))
    for likelihoods in [(1, 2), (1, 4), (2, 1)]:
        pool.updates[likelihoods] = Update(pool, likelihoods, pool)
    filling = [((1, 1), (1, 2), (1, 2)), ((1, 1), (2, 1), (2, 1))]
    for vector, likelihoods, expected in filling + steps:
        (later,) = pool.updates[likelihoods].follow(np.array([pool.numbers[vector]]))
        assert tuple(pool.weights[later]) == expected


def test_a_move_is_one_belief_along_one_token():
    prompts = [layer for _, layer in evaluate(coins(2, 4)).graph.layers[1::2]]
    assert [layer.moves for layer in prompts] == [2 * beliefs for beliefs in (1, 5, 9, 13)]


def test_each_hypothesis_in_each_belief_counts_as_work():
    totals = evaluate(coins(200, 8))
    assert totals.moves > 200 * (totals.beliefs - 1)  # all but the prior came from an update


def test_exact_work_is_the_length_of_a_chance_times_the_beliefs_ahead(monkeypatch):
    check = evaluate(coins(2, 1)).graph._check_length
    hundred_bits = [objects([fmpq(1, 2**99)] * 40)]
    monkeypatch.setattr(limits, "EXACT_BITS", 700)
    check(hundred_bits, 7)
    with pytest.raises(LimitExceeded):
        check(hundred_bits, 8)
