"""The proofs are about the reference: its values satisfy the theory, and its faults show."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai.model import agents, divergence, mixture, runs, semimeasure
from uiai.model.standard import PREMISES
from uiai_proofs import prove
from uiai_proofs.catalogue import ENTRIES
from uiai_proofs.semantics import Semantics
from uiai_proofs.shapes import claims, logarithmic, shape
from uiai_proofs.theorems import chain_rule, counterfactual, segmentation, tokens
from uiai_proofs.theory import laws
from uiai_proofs.theory import mixture as theory
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.mixture import h, p
from uiai_proofs.tie import disagreements
from uiai_properties import strategies
from uiai_properties.bundled import bundled

BINARY = "0", "1"


@pytest.mark.parametrize("name", bundled())
def test_bundled_instances_are_models_of_the_theory(name):
    assert disagreements(replace(bundled()[name], slots=1)) == []


@pytest.mark.parametrize("without", [None, *PREMISES])
@settings(max_examples=10)
@given(data=st.data())
def test_generated_instances_are_models_also_without_a_premise(without, data):
    missing = [without] if without else []
    sizes = data.draw(
        st.sampled_from(
            [(1, 2), (2, 1)] if without not in ("held-gate", "whole-token") else [(1, 2)]
        )
    )
    slots, length = sizes
    drawn = strategies.instances(without=missing, max_slots=slots, max_symbols=2, max_length=length)
    assert disagreements(data.draw(drawn)) == []


def symbols(path):
    return tuple(BINARY[letter] for _, letter in path)


def path_of(token):
    return tuple((False, BINARY.index(symbol)) for symbol in token)


def step(generator, path, letter):
    return list(semimeasure.steps(generator, (*symbols(path), BINARY[letter])))[-1]


def by_symbol(M, more=()):
    """The theory with symbols as its letters."""
    meanings = {
        theory.N.head: lambda: len(M),
        theory.A: lambda h: 2,
        theory.w: lambda p: M[p].weight,
        theory.nu: lambda p, h, a: step(M[p].generator, h, a),
    }
    return Semantics(meanings | dict(more))


@given(strategies.mixtures(), strategies.histories(max_length=5))
def test_masses_and_posterior(M, history):
    path = tuple((t.by == "agent", BINARY.index(s)) for t in history for s in t.symbols)
    value, at = by_symbol(M).value, {h: path, p: 0}
    assert value(theory.mass(h), at) == uiai.mass(M, symbols(path))
    assert value(theory.interventional_mass(h), at) == uiai.interventional_mass(M, history)
    if uiai.interventional_mass(M, history):
        assert value(theory.posterior(h, p), at) == uiai.posterior(M, history)[0]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 1)), max_size=12).map(tuple))
def test_segmentation(path):
    gate = [1, *(int(by) for by, _ in path[1:])][: len(path)]
    path = tuple((bool(bit), letter) for bit, (_, letter) in zip(gate, path, strict=True))
    semantics = Semantics({})

    def value(function, *places):
        return semantics.value(function(h, *places), {h: path})

    def token(j):
        letters = (value(segmentation.symbol, j, i) for i in range(value(segmentation.size, j)))
        side = "agent" if value(segmentation.writer, j) else "world"
        return side, tuple(BINARY[letter] for letter in letters)

    turns = [(turn.by, turn.symbols) for turn in uiai.segment(symbols(path), gate)]
    assert [token(j) for j in range(value(segmentation.tokens))] == turns
    places = range(value(segmentation.length))
    assert [(value(segmentation.gamma, k), value(segmentation.stream, k)) for k in places] == [
        *path
    ]


def gate_factor(ending, token):
    """The gate's factor at each prefix of this token."""
    return lambda h: ending(symbols(h)) if len(h) == len(token) else 1 - ending(symbols(h))


@given(strategies.mixtures(), strategies.token_rules())
def test_token_laws(M, rule):
    now = uiai.after(M, [])
    own, mixed = uiai.token_law(now[0].generator, rule), uiai.action_law(M, [], rule)
    ends = by_symbol(now, {tokens.stop: lambda h: rule(symbols(h))})
    assert ends.value(tokens.ends(rule.max_length, h, 0), {h: ()}) == sum(own.values())
    for token, chance in mixed.items():
        value = by_symbol(
            now,
            {
                tokens.gate: gate_factor(rule, token),
                tokens.next_symbol: lambda h, a: agents.symbol_law(now, symbols(h)).get(
                    BINARY[a], 0
                ),
            },
        ).value
        path = path_of(token)
        assert value(tokens.token_law(h, 0), {h: path}) == own.get(token, 0)
        assert value(tokens.written(h), {h: path}) == chance
        assert value(tokens.SYMBOL_RULE.statement, {h: path[:-1], tokens.a: path[-1][1]})


@given(strategies.semimeasures(measure=True), strategies.semimeasures(), st.integers(0, 3))
def test_kl_over_sequences(first, second, length):
    value = Semantics(
        {
            theory.A: lambda h: 2,
            laws.target: lambda by, h, a: step(first, h, a),
            laws.policy: lambda by, h, a: step(second, h, a),
        }
    ).value
    strings = list(product(BINARY, repeat=length))
    expected = uiai.kl(*({x: uiai.prefix_mass(g, x) for x in strings} for g in (first, second)))
    at = {h: (), n: length}
    assert expected == value(chain_rule.joint_kl, at) == value(chain_rule.step_kl, at)
    assert (value(chain_rule.lost, at) == 0) == expected.is_finite


@given(strategies.semimeasures())
def test_counterfactual_and_third_party_actions(world):
    system, past = uiai.System(lambda *_: "1/3", world, world), uiai.Transcript((1, 0), ("0", "1"))
    later = semimeasure.resume(world, past.symbols)
    drawn, cut = (f(system, past, 3) for f in (uiai.counterfactual_action, uiai.third_party_action))
    for token in product(BINARY, repeat=2):
        value = Semantics(
            {
                theory.A: lambda h: 2,
                laws.target: lambda by, h, a: step(later, h, a),
                tokens.gate: gate_factor(lambda _: Fraction(2, 3), token),
            }
        ).value
        at = {h: path_of(token)}
        assert value(counterfactual.counterfactual(h), at) == drawn.get(token, 0)
        assert value(counterfactual.transcripts(1, h) * tokens.gate_factors(h), at) == cut.get(
            token, 0
        )


BROKEN_UPDATES = {
    "own actions count": ("evidence", lambda chances, gate: semimeasure.product(list(chances))),
    "no normalisation": ("normalise", list),
}


@pytest.mark.parametrize("fault", BROKEN_UPDATES)
def test_a_broken_update_fails_the_tie_and_is_refuted(fault, monkeypatch):
    monkeypatch.setattr(mixture, *BROKEN_UPDATES[fault])
    found = disagreements(replace(bundled()["coins"], slots=1))
    assert any(line.startswith("intervention: ") for line in found)
    _, on_the_code = prove(["actions-are-not-evidence"])
    assert on_the_code.verdict == "refuted"
    monkeypatch.undo()
    assert shape.counterexample(claims.actions_are_not_evidence, on_the_code.counterexample) is None


def test_a_broken_evaluator_fails_the_tie(monkeypatch):
    monkeypatch.setattr(uiai.Evaluation, "agent_kl", property(lambda self: self.world_kl))
    assert "agent_kl" in disagreements(replace(bundled()["coins"], slots=1))[0]


@pytest.mark.parametrize(
    ("claim", "owner", "name", "broken"),
    [
        ("dominance", mixture, "mix", lambda weights, values: weights[0] * next(iter(values))),
        ("mixture-semimeasure", mixture, "mix", lambda weights, values: sum(values)),
        ("pinsker", divergence, "half_l1", lambda p, q: sum(abs(p[z] - q[z]) for z in p)),
        ("transfer-identity", runs.Step, "scored", property(lambda step: step.role == "agent")),
    ],
)
def test_a_fault_in_the_code_refutes_its_shape(claim, owner, name, broken, monkeypatch):
    monkeypatch.setattr(owner, name, broken)
    assert [proof.verdict for proof in prove([claim])] == ["proved", "refuted"]


def test_a_branch_that_only_some_inputs_take_is_not_proved(monkeypatch):
    honest = mixture.mix

    def mix(weights, values):
        return honest(weights, values) if weights[0] < Fraction(9, 10) else weights[0] * 0

    monkeypatch.setattr(mixture, "mix", mix)
    proof = prove(["dominance"])[1]
    assert proof.verdict == "refuted"
    assert proof.failure.startswith("all inputs take this branch")


def test_a_denominator_that_can_be_zero_is_not_proved(monkeypatch):
    honest = mixture.mix

    def mix(weights, values):
        gap = weights[0] - weights[1]
        return honest(weights, values) * gap / gap

    monkeypatch.setattr(mixture, "mix", mix)
    proof = prove(["dominance"])[1]
    assert (proof.verdict, proof.failure) == (
        "unknown",
        "a denominator is not 0: it does not follow",
    )


def test_a_model_that_does_not_replay_refutes_nothing(monkeypatch):
    monkeypatch.setattr(logarithmic, "_pinsker_steps", lambda *_: [])
    proof = prove(["pinsker"])[1]
    assert (proof.verdict, proof.counterexample) == ("unknown", None)


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.code], ids=lambda entry: entry.claim)
def test_each_shape_runs_and_holds_on_plain_numbers(entry):
    assert all(holds(left, right) for left, holds, right in entry.code(shape.Free({})))


def test_an_unlisted_operation_on_a_symbolic_number_raises():
    for operation in (float, lambda number: number**2, lambda number: number // 2):
        with pytest.raises(AttributeError):
            operation(shape.Free().number("x"))
