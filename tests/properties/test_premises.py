import json
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import Gate, Hypothesis, Instance, memoryless
from uiai.model.agents import Agent, mix_tokens
from uiai_properties import CLAIMS, PREMISES, judge, judge_all
from uiai_properties.bundled import bundled
from uiai_properties.claims.case import Case
from uiai_properties.explaining import restored
from uiai_properties.strategies import instances

RELEASED = Path(__file__).parents[1] / "data/released-counterexamples"
CHECKED = json.loads((RELEASED / "checked.json").read_text())
COINS, TIGHT = bundled()["coins"], bundled()["tight"]


def saved(name):
    return uiai.load(RELEASED / f"{name}.toml")


def test_each_premise_is_one_of_some_claim():
    assert {p for claim in CLAIMS.values() for p in claim.premises} == set(PREMISES)


@pytest.mark.parametrize("name", CHECKED)
def test_counterexamples_of_the_last_release_replay(uiai, name):
    """checked.json has what `uiai check` of that release said of each."""
    result = uiai("check", RELEASED / f"{name}.toml", "--json", "--histories", 6)
    record, before = json.loads(result.out), CHECKED[name]
    assert result.status == before["status"]
    assert {key: record["quantities"][key]["value"] for key in before["values"]} == before["values"]
    assert {c["id"] for c in record["claims"] if c["verdict"] == "fails"} >= set(before["fails"])


@pytest.mark.parametrize(
    ("premise", "breach"),
    [
        ("weights", "the weights sum to "),
        ("world-in-class", "apart from the class"),
        ("intervention", "'conditioning'"),
        ("whole-token", "'frozen'"),
        ("blind-coin", "gate.rho"),
        ("held-gate", "gate.shown is 1 of 2 symbols"),
        ("primitive", "has another row on demand in state"),
        ("opening-unscored", "gate.score_opening"),
    ],
)
def test_a_breach_names_its_place(premise, breach):
    assert breach in Case(saved(f"universal-bound-without-{premise}")).breach(premise)


def test_a_world_with_missing_mass_keeps_the_bounds_and_its_row_is_named():
    thirds = memoryless(dict.fromkeys("abc", "0.3333"))
    rival = Hypothesis("rival", "1/2", memoryless({"a": "1/2", "b": "1/4", "c": "1/4"}))
    instance = Instance("abc", [Hypothesis("world", "1/2", thirds), rival], "world", 2)
    assert judge("universal-bound", instance)
    assert judge("chain-rule", instance).detail == (
        "needs world-is-measure: the world's row falls short of 1 by 1/10000"
    )
    nested = replace(instance, world=instance.hypotheses)
    assert "short of 1 by 1/20000 at the start" in Case(nested).breach("world-is-measure")


def test_an_uncertain_target_and_a_sure_coin_are_placed():
    assert "chance 3/4 at slot 1, after agent “0”" in judge("finite-mistakes", COINS).detail
    sure = replace(TIGHT, gate=Gate(["1/2", "1/2", 1]))
    assert judge("transfer-identity", sure).detail == "needs sometimes-shown: ρ is 1 at slot 3"
    assert judge("transfer-identity", replace(sure, slots=2))
    by_history = replace(TIGHT, gate=Gate(lambda history: F(1, 1 + (len(history) < 3))))
    assert "ρ is 1 at slot 2, after" in judge("universal-bound", by_history).detail


@pytest.mark.parametrize("waived", ["sometimes-shown", "bounded-odds"])
def test_either_half_of_the_split_premise_waives_a_sure_coin(waived):
    sure = replace(TIGHT, gate=Gate(1), waive=[waived])
    assert judge("transfer-identity", sure).verdict == "fails"
    assert judge("transfer-inequality", sure).verdict == "fails"


@pytest.mark.parametrize(
    ("premise", "why"), [("bounded-odds", "r grows"), ("world-in-class", "C is ∞")]
)
def test_a_bound_that_grows_with_the_cost_is_said_to_be_idle(premise, why):
    judged = judge("universal-bound", saved(f"universal-bound-without-{premise}"))
    assert (judged.is_idle, why in judged.detail) == (True, True)
    assert f"what fails without {premise} is that some constant bounds agent_kl" in judged.detail
    assert not judge("universal-bound", replace(TIGHT, waive=[premise])).is_idle


def test_a_bound_of_infinity_is_idle():
    assert judge("agent_kl <= bound", bundled()["outside-class"]).is_idle


@pytest.mark.parametrize(
    ("agent", "unmet"),
    [
        ("greedy", ("probability-matching",)),
        ("map", ("probability-matching",)),
        (lambda belief, rule: {}, ("probability-matching",)),
        (Agent("intervention", lambda belief, rule: {}), ("probability-matching",)),
        (Agent("odd", mix_tokens, forecast=lambda belief, rule: {}), ("probability-matching",)),
        (Agent("intervention", mix_tokens, own_tokens_are_evidence=True), ("intervention",)),
        (Agent("renamed", mix_tokens), ()),
    ],
)
def test_an_agent_is_known_by_its_declaration_and_not_by_its_name(agent, unmet):
    judged = judge("universal-bound", replace(COINS, slots=2, agent=agent))
    assert (judged.unmet, judged.verdict) == (unmet, "not-applicable" if unmet else "holds")


@pytest.mark.parametrize(
    "premise", [p.id for p in PREMISES.values() if p.loosen or p.frees or p.agent]
)
@settings(max_examples=5)
@given(data=st.data())
def test_a_search_breaks_only_what_it_drops_and_that_can_be_put_back(premise, data):
    instance = data.draw(instances(without=premise, max_slots=1, max_symbols=2))
    standard = [p.id for p in PREMISES.values() if p.is_standard]
    assert all(Case(instance).meets(p) for p in standard if p not in instance.waive)
    assert all(map(Case(restored(instance, instance.waive)).meets, standard))


def test_a_statement_that_was_asked_and_does_not_apply_is_not_answered():
    def answers(conjectures):
        return {j.claim.id: j.answer for j in judge_all(replace(COINS, conjectures=conjectures))}

    assert answers([])["finite-mistakes"] == "not-applicable"
    assert answers(["finite-mistakes"])["finite-mistakes"] == "undecided"
