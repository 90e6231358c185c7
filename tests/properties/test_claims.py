from dataclasses import replace
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import Gate, Hypothesis, Instance, TokenRule, memoryless
from uiai.evaluator import evaluation, evidence
from uiai.model import agents, divergence, interaction, mixture, quantities, runs
from uiai_properties import CLAIMS, judge, judge_all, transfer_sides
from uiai_properties.bundled import bundled
from uiai_properties.claims import laws
from uiai_properties.claims.case import Case
from uiai_properties.strategies import instances
from uiai_properties.testing import assert_holds, on_bundled

TINY = F(1, 10**100)
TIGHT = bundled()["tight"]


def doubled(function):
    return lambda *arguments: function(*arguments) * 2


def lopsided(law):
    return lambda *args, **named: {z: p / (1 + len(z)) for z, p in law(*args, **named).items()}


def scaled_total(name, factor):
    true = evaluation.Totals.__getitem__
    return (
        evaluation.Totals,
        "__getitem__",
        lambda e, key: true(e, key) * (factor if key == name else 1),
    )


FAULTS = {
    "completion": (runs.Moment, "policy", lambda *_, **__: {("0",): F(2)}),
    "mixture-semimeasure": (mixture, "product", lambda _: F(1)),
    "dominance": (mixture, "total", min),
    "interventional-dominance": (
        laws,
        "interventional_mass",
        lambda m, h: uiai.mass(m, [s for t in h for s in t.symbols]),
    ),
    "total-variation": (divergence, "half_l1", doubled(divergence.half_l1)),
    "gibbs": (runs, "kl", lambda p, q: -uiai.kl(p, q)),
    "chain-rule": (laws, "symbol_law", agents.frozen_symbol_law),
    "pinsker": (runs, "kl", lambda p, q: uiai.kl(p, q) / 2),
    "segmentation": (laws, "segment", lambda x, gate: uiai.segment(x, [1 - bit for bit in gate])),
    "actions-are-not-evidence": (
        mixture,
        "evidence",
        lambda chances, _: mixture.product([*chances]),
    ),
    "posterior-sampling": (agents, "token_law", lopsided(uiai.token_law)),
    "counterfactual-is-third-party": (interaction, "block_law", lopsided(interaction.block_law)),
    "transfer-identity": scaled_total("reweighted_kl", 2),
    "transfer-inequality": (quantities, "odds", lambda rho: uiai.Real(rho)),
    "evidence-identity": scaled_total("world_kl", 2),
    "third-party-bound": scaled_total("third_party_kl", 2),
    "universal-bound": scaled_total("agent_kl", 2),
    "sharp-bound": scaled_total("agent_kl", 2),
    "agnostic-bound": scaled_total("agent_kl", 2),
    "markov-step": scaled_total("large_deviations", 9),
    "deviation-bound": scaled_total("large_deviations", 90),
    "deviation-tail": (quantities, "odds", lambda rho: uiai.Real(rho / 1000)),
    "mistake-bound": scaled_total("mismatches", 3),
    "hellinger-bound": scaled_total("hellinger", 9),
    "finite-mistakes": scaled_total("mismatches", 2),
}


@pytest.mark.parametrize("claim", [c.id for c in CLAIMS.values() if not c.setting])
def test_each_check_fails_on_a_broken_reference(monkeypatch, claim):
    sound = [bundled()[name] for name in ("coins", "tight", "ragged-tokens", "whole-token")]
    monkeypatch.setattr(*FAULTS[claim])
    if claim == "completion":
        monkeypatch.setattr(runs, "complete", dict)
    assert "fails" in {judge(claim, instance).verdict for instance in sound}


def test_the_evidence_identity_fails_belief_by_belief_too(monkeypatch):
    large = replace(bundled()["markov"], slots=6)
    assert judge("evidence-identity", large).comparisons[0].note
    monkeypatch.setattr(evidence, "telescopes", lambda *_: False)
    monkeypatch.setattr(*FAULTS["evidence-identity"])
    assert judge("evidence-identity", large).verdict == "fails"


def test_an_unmet_premise_excuses_a_claim_until_it_is_waived():
    frozen = bundled()["frozen-agent"]
    excused = judge("universal-bound", replace(frozen, waive=()))
    assert (excused.verdict, excused.unmet) == ("not-applicable", ("whole-token",))
    assert judge("universal-bound", frozen).verdict == "fails"
    assert not excused
    assert judge("universal-bound", bundled()["outside-class"]).unmet == ("world-in-class",)
    assert judge("finite-mistakes", bundled()["coins"]).unmet == ("deterministic-target",)


def test_a_target_whose_end_is_drawn_is_not_certain():
    zeros = [Hypothesis("zeros", 1, memoryless({"0": 1}))]
    ragged = Instance("01", zeros, "zeros", 3, Gate(action=TokenRule(2, stop="1/2")))
    assert judge("finite-mistakes", ragged).verdict == "not-applicable"
    assert (
        judge("finite-mistakes", replace(ragged, waive=["deterministic-target"])).verdict == "fails"
    )


@pytest.mark.parametrize(("shift", "verdict"), [(-TINY, "fails"), (0, "holds"), (TINY, "holds")])
def test_a_bound_missed_or_met_by_a_hair(shift, verdict):
    """One frozen slot of two symbols costs 2ρ ln 2, which meets r ln 2 at ρ = 1/2."""
    frozen = bundled()["frozen-agent"]
    gate = Gate(F(1, 2) + shift, action=TokenRule(2))
    assert judge("universal-bound", replace(frozen, slots=1, gate=gate)).verdict == verdict


def test_a_bound_met_within_two_to_the_minus_thousand():
    long = replace(TIGHT, slots=1000, gate=Gate("1/2"))
    assert judge("agent_kl < bound", long)
    assert judge("agent_kl <= bound * (1 - 1e-300)", long).verdict == "fails"


@settings(max_examples=15)
@given(
    instances(max_slots=2, max_symbols=2, max_length=1),
    st.functions(like=lambda h: 0, returns=st.fractions(0, 9, max_denominator=9), pure=True),
)
def test_transfer_for_any_delta(instance, delta):
    left, right = transfer_sides(instance, delta)
    assert left == right


def test_transfer_fails_when_the_world_never_gets_a_slot():
    assert transfer_sides(replace(TIGHT, slots=2, gate=Gate(1)), lambda _: 1) == (2, 0)


def test_a_verdict_says_how_far_it_reaches():
    assert judge("pinsker", replace(TIGHT, slots=1)).detail == "all 3 histories"
    assert judge("pinsker", Case(TIGHT, histories=7)).detail == "the first 7 histories"
    many = [Hypothesis(f"h{i}", F(1, 40), memoryless({"0": F(i, 40)})) for i in range(40)]
    wide = Instance("01", many, "h39", 1, Gate(action=TokenRule(8)))
    assert judge("pinsker", wide).detail.endswith("32 of 40 hypotheses, tokens cut to length 5")


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("agent_kl == 2660/729 * ln(2)", "holds"),
        ("agent_kl ≤ odds · evidence_budget", "holds"),
        ("0 < mismatches <= sqrt(slots * bound) < 4", "fails"),
        ("agent_kl / third_party_kl == odds", "holds"),
        ("sqrt(agent_kl) >= sqrt( agent_kl )", "holds"),
        ("-epsilon^2 + +total_weight > 0.9375", "fails"),
        ("0.1 + 0.2 == 0.3", "holds"),
        ("sqrt(ln(2)) * sqrt(ln(3)) <= sqrt(ln(2) * ln(3))", "undecided"),
        ("1 / halted > 0", "undecided"),
        ("agent_kl == r · C · (1 − ρ^slots)", "holds"),
        ("2^slots == 64 == 4^(slots/2) == (1/2)^-slots", "holds"),
        ("agent_kl^sqrt(2) > agent_kl^agent_kl", "fails"),
        ("(-2)^(1/2) > 0", "undecided"),
        ("9**9**9**9 <= 1", "undecided"),
        ("ln(3)^1e9000 <= 1", "undecided"),
        (lambda instance: instance.slots < 6, "fails"),
    ],
)
def test_conjectures(statement, verdict):
    assert judge(statement, TIGHT).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("pinskr", "the nearest is 'pinsker'"),
        ("agent_k <= 1", "the nearest is 'agent_kl'"),
        ("sin(2) <= 1", "unknown function 'sin'"),
        ("agent_kl =< 1", "write it like"),
        ("agent_kl + 1", "two sides"),
        ("agent_kl != 1", "two sides"),
        ("__import__('os').getcwd() <= 1", "not allowed"),
        ("True <= 1", "not a number"),
        ("1e-999999999 <= 1", "10,000 digits"),
        ("1+" * 300 + "1 <= 1", "400 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_conjectures(statement, message):
    with pytest.raises(uiai.UiaiError, match=message):
        judge(statement, TIGHT)


def test_an_instance_carries_its_own_statements():
    verdicts = judge_all(replace(TIGHT, conjectures=["pinsker", "agent_kl <= evidence_budget"]))
    assert [j.claim.id for j in verdicts if j.verdict == "fails"] == ["agent_kl <= evidence_budget"]
    assert len(verdicts) == len(CLAIMS) + 1


def test_no_instance_at_all_is_not_evidence():
    assert on_bundled(CLAIMS["gibbs"]).instances == len(bundled())
    nowhere = CLAIMS["function-imitation"].setting
    empty = replace(CLAIMS["function-imitation"], setting=replace(nowhere, bundled=dict))
    assert on_bundled(empty).verdict == "undecided"


def test_a_failing_property_leaves_its_instance_and_the_command(tmp_path, monkeypatch, uiai):
    monkeypatch.chdir(tmp_path)

    @given(instances(max_hypotheses=1, max_symbols=2, max_length=1))
    def users_test(instance):
        assert_holds("mismatches <= 1/10", instance)

    with pytest.raises(AssertionError, match="Replay it with: uiai check") as caught:
        users_test()
    assert uiai("check", str(caught.value).split("uiai check ")[1].splitlines()[0]).status == 1


def halts_at(position):
    """Writes zeros, and ⊥ in place of this symbol."""
    states = {str(i): uiai.State({"0": 1}, {"0": str(i + 1)}) for i in range(1, position)}
    return uiai.Automaton("1", {**states, str(position): uiai.State({})})


def test_a_failure_that_only_cut_tokens_have_is_no_failure():
    # The run ends inside the first prompt, so the slot with ρ = 1 is never reached.
    gate = Gate(1, prompt=TokenRule(8))
    instance = Instance("01", [Hypothesis("world", 1, halts_at(9))], "world", 1, gate)
    assert judge("transfer-identity", instance)


def test_a_failure_that_only_a_cut_class_has_is_no_failure():
    # The 32 heaviest are nearly fair, and the last one makes the mixture fair.
    fair, near = memoryless({"0": "1/2", "1": "1/2"}), memoryless({"0": "0.51", "1": "0.49"})
    members = [Hypothesis(str(i), F(1, 40), near if i else fair) for i in range(32)]
    members.append(Hypothesis("last", F(1, 50), memoryless({"0": "0.1125", "1": "0.8875"})))
    assert judge("pinsker-above-two", Instance("01", members, "0", 0))
    assert judge("pinsker-above-two", Instance("01", members[:32], "0", 0)).verdict == "fails"


def test_a_second_failure_of_a_claim_keeps_the_first_instance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for slots in 1, 2:
        with pytest.raises(AssertionError):
            assert_holds("agent_kl <= 0", replace(bundled()["tight"], slots=slots))
    assert {uiai.load(file).slots for file in tmp_path.glob("*/*.toml")} == {1, 2}
