"""The quantities as they are declared, summed over the literal runs, against known values."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import uiai
from uiai import (
    BOTTOM,
    INFINITY,
    QUANTITIES,
    ByAction,
    ByBelief,
    Dirichlet,
    Gate,
    Hypothesis,
    Instance,
    Real,
    TokenRule,
    ln,
    memoryless,
    sqrt,
)
from uiai.cost_calls import cost_arguments, cost_value
from uiai.model import runs
from uiai.model.quantities import Shares
from uiai.model.schedule import SLOT
from uiai.model.standard import odds

HALF = F(1, 2)
ZERO, ONE = ("0",), ("1",)


class Literal:
    """What a quantity asks of an evaluation, answered moment by moment."""

    def __init__(self, instance):
        self.instance, self.visits = instance, list(runs.visits(instance))
        self.largest_rho = max(m.rho for m, _, _ in self.visits if m.stage is SLOT)

    def expected(self, cost, over, sees_belief=False):
        terms = []
        for m, reach, _ in self.visits:
            scored, halting = m.stage.scored(self.instance.gate), 1 - m.coin_given(BOTTOM)
            if weight := over.weight(Shares(m.stage.is_action, scored, m.rho, 1 - m.rho, halting)):
                at = m.demanded if over.by_agent else m.shown
                laws = cost_arguments(at.target, at.policy, m.rule, self.instance.alphabet)
                terms.append(Real(cost_value(cost, laws, sees_belief, m.belief)) * weight * reach)
        return Real.sum(terms)

    def least_loss(self):
        return runs.agnostic_budget(self.instance)

    def __getattr__(self, key):
        return QUANTITIES[key].value(self)


def coin(chance):
    return memoryless({"0": 1 - F(chance), "1": chance})


def coins(slots, world="1", **changes):
    three = [Hypothesis(j, F(1, 3), coin(F(j, 4))) for j in (1, 2, 3)]
    return Instance("01", three, world, slots, **changes)


def tight():
    """Prompts tell nothing. The world's label is 0, with weight 1/4, and ρ is 1/3."""
    rules = [uiai.PrefixRule(lambda x, s=s: {"0" if len(x) % 2 else s: 1}) for s in "01"]
    labels = [Hypothesis("0", "1/4", rules[0]), Hypothesis("1", "3/4", rules[1])]
    return Literal(Instance("01", labels, "0", 2, Gate("1/3")))


S = F(1, 3) + F(1, 9)
"""The expected number of the agent's slots before the world first shows its label."""


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("agent_kl", S * ln(4)),
        ("third_party_kl", 2 * S * ln(4)),
        ("reweighted_kl", S * ln(4)),
        ("world_kl", 2 * S * ln(4)),
        ("mismatches", S * F(3, 4)),
        ("large_deviations", S),
        ("hellinger", S * ((1 - sqrt("1/4")) ** 2 + F(3, 4))),
        ("brier", S * F(9, 8)),
        ("squared_tv", S * F(9, 16)),
        ("halted", 0),
        ("evidence_budget", ln(4)),
        ("odds", HALF),
        ("bound", ln(2)),
        ("agnostic_budget", ln(4)),
    ],
)
def test_the_tight_family(key, value):
    assert getattr(tight(), key) == value


def test_which_quantities_are_listed():
    unlisted = {key for key, quantity in QUANTITIES.items() if not quantity.listed}
    assert unlisted == {"hellinger", "brier", "squared_tv", "agnostic_budget"}


def test_costs_between_two_laws_that_both_spread():
    laws = {ZERO: F(1, 4), ONE: F(3, 4)}, {ZERO: F(3, 4), ONE: F(1, 4)}
    assert QUANTITIES["hellinger"].cost(*laws) == 2 - sqrt(3)
    assert QUANTITIES["brier"].cost(*laws) == HALF
    assert QUANTITIES["mismatches"].cost(*laws) == F(5, 8)
    assert QUANTITIES["mismatches"].cost(laws[0], {ONE: F(1)}) == F(1, 4)


@pytest.mark.parametrize(("epsilon", "counts"), [("3/4", False), ("0.74", True)])
def test_a_deviation_is_large_only_strictly_above_epsilon(epsilon, counts):
    instance = replace(tight().instance, epsilon=epsilon)
    assert Literal(instance).large_deviations == (S if counts else 0)
    law = runs.distribution(instance, runs.is_large_deviation)
    assert law == ([F(2, 3), F(2, 9), F(1, 9)] if counts else [1, 0, 0])


def test_the_distribution_of_mismatches_has_an_independent_draw_in_each_slot():
    law = runs.distribution(tight().instance, runs.is_mismatch)
    assert law == [
        F(2, 3) + F(2, 9) / 4 + F(1, 9) / 16,
        F(2, 9) * F(3, 4) + F(1, 9) * F(3, 8),
        F(1, 16),
    ]
    fair = Instance("01", [Hypothesis("h", 1, coin(HALF))], "h", 1, Gate(1, score_opening=True))
    assert runs.distribution(fair, runs.is_mismatch) == [F(1, 4), HALF, F(1, 4)]


def test_a_run_that_halts_keeps_its_count_and_halting_is_a_mismatch():
    leaky = Instance("0", [Hypothesis("h", 1, memoryless({"0": HALF}))], "h", 1, Gate("1/3"))
    # The slot is reached with chance 1/4, and the agent's token matches with chance 1/4.
    assert runs.distribution(leaky, runs.is_mismatch) == [F(15, 16), F(1, 16)]
    assert Literal(leaky).halted == F(7, 8)
    assert Literal(replace(leaky, world=memoryless({"0": 1}), gate=Gate(1))).halted == F(3, 4)


def test_the_agnostic_budget_trades_weight_against_divergence():
    near, far = Hypothesis("near", "1/8", coin(HALF)), Hypothesis("far", "1/4", coin("1/100"))
    remote = Hypothesis("remote", "1/1000", coin(1))
    instance = Instance("01", [near, remote, far], coin(1), 1, Gate("1/4"))
    # The world writes the prompt, and the action with chance 3/4.
    assert runs.world_kl_from(instance, near) == F(7, 4) * ln(2)
    totals = Literal(instance)
    assert totals.agnostic_budget == ln(8) + F(7, 4) * ln(2)
    assert (totals.evidence_budget, totals.bound) == (INFINITY, INFINITY)


def test_a_rival_learns_nothing_from_the_agent_whoever_the_agent_is():
    kt = Hypothesis("kt", 1, Dirichlet({"0": HALF, "1": HALF}))
    instance = Instance("01", [kt], coin(1), 1, Gate(0), agent="conditioning")
    assert runs.world_kl_from(instance, kt) == ln(2) + ln("4/3")


def test_a_cost_and_a_coin_see_the_belief_after_the_prompt():
    quantity = uiai.Quantity("first", lambda t, p, belief: belief.weights[0], sees_belief=True)
    # After the prompt, the first weight is 1/2 with chance 3/4, and otherwise 1/6.
    assert quantity.value(Literal(coins(1))) == HALF * (F(3, 8) + F(1, 24))
    by_weight = Literal(coins(1, gate=Gate(ByBelief(lambda belief: belief.weights[0]))))
    assert by_weight.expected(lambda t, p: 1, uiai.agent_slots) == F(3, 8) + F(1, 24)
    assert by_weight.odds == 1


def test_a_quantity_whose_cost_fails_is_named_by_its_key():
    with pytest.raises(uiai.InvalidInput, match=r"^ratio: the cost <lambda> .* ZeroDivisionError"):
        uiai.Quantity("ratio", lambda t, p: 1 / t[BOTTOM]).value(Literal(coins(1)))
    refuted = Literal(Instance("01", [Hypothesis("zeros", 1, coin(0))], coin(1), 1))
    with pytest.raises(uiai.ImpossibleEvidence, match=r"^size: the cost .* sees the belief"):
        uiai.Quantity("size", lambda t, p, belief: len(belief), sees_belief=True).value(refuted)


def test_a_coin_that_peeks_goes_by_the_worlds_token():
    gate = Gate(ByAction("1/4", {"1": "3/4"}))
    moment = runs.Moment(coins(1, gate=gate), SLOT, 1)
    assert moment.rho == F(3, 4) * F(1, 4) + F(1, 4) * F(3, 4)
    written = {step.token: p for step, p in runs.branches(moment) if step.role == "world"}
    assert written == {ZERO: F(3, 4) * F(3, 4), ONE: F(1, 4) * F(1, 4)}
    assert runs.Moment(coins(1, gate=gate)).rho == 1


def test_the_odds():
    assert [odds(rho) for rho in (F(0), F(3, 4), F(1))] == [0, 3, INFINITY]


def test_a_cost_gets_the_same_keys_in_one_order_and_may_look_up_any_token():
    rule, alphabet = TokenRule(2, end="a"), ("b", "a", "c")
    target = {("b", "a"): F(1, 4), ("a",): HALF, ("c", "c"): F(0)}
    t, p = cost_arguments(target, {("b", "b"): HALF, BOTTOM: HALF}, rule, alphabet)
    assert list(t) == list(p) == [("a",), ("b", "b"), ("b", "a"), BOTTOM]
    assert (list(t.values()), list(p.values())) == ([HALF, 0, F(1, 4), F(1, 4)], [0, HALF, 0, HALF])
    assert t["c", "c"] == p["c", "a"] == 0
    for impossible in ("a", ("b",), ("a", "a"), ("z", "z"), ()):
        with pytest.raises(KeyError):
            p[impossible]


@pytest.mark.slow
def test_the_values_of_a_separate_enumeration_for_three_coins():
    def entropy(target, policy, belief):
        return -Real.sum(w * ln(w) for w in belief.weights)

    def unsure(belief):
        return "3/4" if max(belief.weights) > HALF else "1/4"

    def close(number, digits):
        return abs(number - F(digits)) < F(1, 10**19)

    instance = coins(4)
    assert close(
        Literal(instance).expected(entropy, uiai.agent_slots, True), "1.6950003739701503644"
    )
    assert close(Literal(coins(4, gate=Gate(ByBelief(unsure)))).agent_kl, "0.10432162554694927705")
    law = runs.distribution(instance, runs.is_large_deviation)
    assert law == [F(3295, 4096), F(9853, 65536), F(1887, 65536), F(241, 16384), F(7, 4096)]
    law = runs.distribution(instance, runs.is_mismatch)
    assert close(law[0], "0.35985332121098440807")
    assert close(law[4], "0.0029016858476342478524")
    assert close(runs.agnostic_budget(coins(4, coin("1/3"))), "1.2028442909461377281")
