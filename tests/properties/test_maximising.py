"""The largest value of an expression, and false conjectures that only long horizons refute."""

import json
from fractions import Fraction as F

import pytest

import uiai as library
from uiai import INFINITY, InvalidInput
from uiai_properties import judge
from uiai_properties.search import Scope, refute

SMALL = Scope(slots=1, denominator=3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expression", "supremum"),
    [
        ("agent_kl / bound", 1),  # the theorem; the tight family approaches it
        ("squared_tv / agent_kl", F(1, 2)),  # Pinsker; coins near 1/2 approach it
        ("squared_tv / bound", F(1, 2)),  # both, which takes a long horizon
    ],
)
def test_it_comes_within_five_percent_of_a_known_supremum(expression, supremum):
    search = refute(maximise=expression, effort=0.4)
    assert F(95, 100) * supremum < search.value <= supremum


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement", ["large_deviations <= 5*bound", "large_deviations <= 6*bound + 100"]
)
def test_a_conjecture_that_fails_only_for_a_small_prior_and_a_long_horizon(statement):
    found = refute(statement, effort=0.4).counterexample
    assert judge(statement, found).verdict == "fails"
    assert found.slots > 30


def test_in_a_scope_it_is_the_largest_of_all():
    def mismatches(instance):
        return library.evaluate(instance).mismatches

    scope = Scope(slots=2, denominator=2)
    largest = max(mismatches(sketch.instance()) for sketch in scope.sketches())
    for expression in ("mismatches", mismatches):
        search = refute(maximise=expression, scope=scope)
        assert search.value == mismatches(search.instance) == largest
        assert (search.counterexample, search.is_undecided) == (None, False)
        assert "only a lower bound on the supremum" in repr(search)
    assert refute(maximise="-1 - mismatches", scope=scope).value == -1


def test_an_infinite_value_ends_the_search():
    search = refute(maximise="agent_kl", agent="greedy")
    assert (search.value, search.instance.slots) == (INFINITY, 1)


def test_the_command(uiai, tmp_path):
    words = "refute", "--maximise", "agent_kl / bound", "--exhaustive", "--denominator=2"
    result = uiai(*words, "--out", tmp_path)
    assert (result.status, "only a lower bound on the supremum" in result.out) == (0, True)
    record = json.loads(uiai(*words, "--json").out)
    best = library.from_document(record["instance"])
    totals = library.evaluate(best)
    assert record["value"] == (totals.agent_kl / totals.bound).decimal(30)
    assert library.load(tmp_path / "best.toml") == best


def test_an_expression_that_never_has_a_value(uiai):
    result = uiai("refute", "--maximise", "1/0", "--exhaustive", "--denominator=2", "--json")
    assert (result.status, json.loads(result.out)["value"]) == (3, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a statement"),
        ({"statement": "pinsker", "maximise": "bound"}, "either a statement"),
        ({"maximise": "agent_kl <= bound"}, "only an expression"),
        ({"maximise": "agent_kl +"}, "write it like"),
        ({"maximise": "agent_k"}, "the nearest is 'agent_kl'"),
        ({"maximise": 3}, "maximise"),
        ({"maximise": lambda instance: None}, "a side of a comparison"),
    ],
)
def test_slips(options, message):
    with pytest.raises(InvalidInput, match=message):
        refute(**options, scope=SMALL)
