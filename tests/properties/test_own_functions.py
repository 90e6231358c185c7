"""Claims and searches take a user's costs, agents and coins."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import uiai
from uiai import QUANTITIES, ByBelief, Gate, Quantity
from uiai_properties import judge, judge_all
from uiai_properties.bundled import bundled
from uiai_properties.claims.case import Case
from uiai_properties.search import Scope, refute
from uiai_properties.strategies import draw_examples, instances

COINS = replace(bundled()["coins"], slots=3)
SMALL = Scope(slots=1, denominator=2)


def asks_when_unsure(belief):
    return F(3, 4) if max(belief.weights) > F(1, 2) else F(1, 4)


def test_every_claim_holds_under_a_coin_that_sees_the_belief():
    drawn = draw_examples(instances(rho=ByBelief(asks_when_unsure), max_symbols=2), 8, seed=0)
    for instance in [replace(COINS, gate=Gate(ByBelief(asks_when_unsure))), *drawn]:
        judged = {each.claim.id: each for each in judge_all(Case(instance, histories=6))}
        assert {each.verdict for each in judged.values()} <= {"holds", "not-applicable"}
        assert judged["universal-bound"] and judged["agnostic-bound"]


def test_a_coin_that_is_sure_at_some_belief_breaks_a_premise():
    sure = ByBelief(lambda belief: 1 if max(belief.weights) > F(2, 5) else F(1, 2))
    detail = judge("transfer-identity", replace(COINS, gate=Gate(sure))).detail
    assert detail.startswith("needs sometimes-shown: ρ is 1 at slot 1, after")


def test_the_explorer_breaks_one_premise():
    assert judge("universal-bound", replace(COINS, agent="explorer")).unmet == (
        "probability-matching",
    )
    found = refute("universal-bound", agent="explorer").counterexample
    assert (found.agent, found.waive) == ("explorer", ("probability-matching",))


@pytest.mark.parametrize("rho", [ByBelief(asks_when_unsure), lambda history: F(3, 4), "3/4"])
def test_a_search_keeps_to_a_coin_that_is_given(rho):
    assert not refute("r <= 2", scope=SMALL).counterexample
    search = refute("r <= 2", rho=rho)
    assert search.counterexample.gate == Gate(rho)
    assert ("with your coin in place" in repr(search)) == (rho != "3/4")


def test_a_conjecture_on_a_cost_that_sees_the_belief(monkeypatch):
    doubt = Quantity("doubt", lambda t, p, belief: 1 - max(belief.weights), sees_belief=True)
    monkeypatch.setitem(QUANTITIES, "doubt", doubt)
    assert judge("doubt == doubt <= slots", COINS)
    assert uiai.evaluate(refute("doubt <= 1/5").counterexample)["doubt"] > F(1, 5)
    # Outside the class, the evidence can leave the agent with no belief to see.
    search = refute("doubt <= 1", "world-in-class", scope=SMALL)
    assert search.tried.outcomes["undefined"] and search.tried.outcomes["holds"]


@pytest.mark.parametrize("symbol", "01")
def test_a_declared_cost_or_agent_is_tried_on_both_symbols(monkeypatch, symbol):
    monkeypatch.setitem(QUANTITIES, "own", Quantity("own", lambda t, p: t[symbol,]))
    monkeypatch.setitem(uiai.AGENTS, "own", uiai.Agent("own", lambda belief, rule: {symbol: 1}))
    scope = Scope(slots=1, hypotheses=1, denominator=2)
    assert refute("own < 1/2", scope=scope).counterexample
    assert refute("mismatches < 1/2", agent="own", scope=scope).counterexample


def test_a_search_tries_generators_that_learn():
    def no_one_learns(instance):
        return all(isinstance(p.generator, uiai.Automaton) for p in instance.hypotheses)

    found = refute(no_one_learns, effort=0.1).counterexample
    assert (found.slots, no_one_learns(found)) == (1, False)
