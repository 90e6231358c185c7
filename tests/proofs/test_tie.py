"""The proofs are about the reference: its values satisfy the theory, and its faults show."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import Dirichlet, Gate, HiddenStates, Hypothesis, Instance, Mixture, State, TokenRule
from uiai.imitation import Lesson, frame
from uiai.model import agents, mixture, runs, semimeasure
from uiai.model.history import stream
from uiai.model.standard import PREMISES
from uiai_proofs import tie
from uiai_proofs.kernel.terms import START, a
from uiai_proofs.semantics import Semantics
from uiai_proofs.theorems import (
    chain_rule,
    counterfactual,
    dovetailing,
    imitation,
    segmentation,
    tails,
    tokens,
)
from uiai_proofs.theory import laws, schedule
from uiai_proofs.theory import mixture as theory
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.mixture import h, p
from uiai_proofs.tie import disagreements
from uiai_properties import strategies
from uiai_properties.bundled import bundled
from uiai_properties.claims.case import Case

BINARY = "0", "1"
KT = Dirichlet({"0": "1/2", "1": "1/2"})
BENT = uiai.memoryless({"0": "1/5", "1": "3/5"})
LEARNERS = {
    "dirichlet": Dirichlet({"0": 1, "1": 2}, order=1),
    "hidden states": HiddenStates(
        {"x": "1/3", "y": "2/3"},
        {
            "x": State({"0": "1/4", "1": "3/4"}, then={"x": "1/2", "y": "1/2"}),
            "y": State({"0": "2/3", "1": "1/3"}, {"1": "x"}),
        },
    ),
    "mixture": Mixture([Hypothesis("kt", "1/4", KT), Hypothesis("bent", "1/2", BENT)]),
}


def with_learner(learner, **more):
    members = [Hypothesis("learner", "1/2", LEARNERS[learner]), Hypothesis("kt", "1/3", KT)]
    return Instance(BINARY, members, "learner", 1, **more)


@pytest.mark.parametrize("name", bundled())
def test_bundled_instances_are_models_of_the_theory(name):
    assert disagreements(replace(bundled()[name], slots=1)) == []


@pytest.mark.parametrize("learner", LEARNERS)
def test_so_are_learners(learner):
    assert disagreements(with_learner(learner, gate=Gate(action=TokenRule(2, "1")))) == []


@pytest.mark.parametrize("agent", [*agents.AGENTS, lambda belief, rule: {("0",): "2/3"}])
def test_with_each_agent(agent):
    assert disagreements(with_learner("dirichlet", agent=agent)) == []


@pytest.mark.slow
@pytest.mark.parametrize("without", [None, *PREMISES])
@settings(max_examples=10)
@given(data=st.data())
def test_generated_instances_are_models_also_without_a_premise(without, data):
    long = without in ("held-gate", "whole-token")
    slots, length = data.draw(st.sampled_from([(1, 2)] if long else [(1, 2), (2, 1)]))
    missing = [without] if without else []
    drawn = strategies.instances(without=missing, max_slots=slots, max_symbols=2, max_length=length)
    assert disagreements(data.draw(drawn)) == []


@pytest.mark.parametrize(("slots", "message"), [(inf, "inf"), (21, "at most 20"), (9, "5,000")])
def test_the_tie_names_what_it_cannot_list(slots, message):
    with pytest.raises(uiai.LimitExceeded, match=message):
        disagreements(replace(bundled()["coins"], slots=slots))


def symbols(path):
    return tuple(BINARY[letter] for _, letter in path)


def step(generator, path, letter):
    return list(semimeasure.steps(generator, (*symbols(path), BINARY[letter])))[-1]


def by_symbol(M):
    """The theory with symbols as its letters."""
    meanings = {
        theory.N.head: lambda: len(M),
        theory.A: lambda h: 2,
        theory.w: lambda p: M[p].weight,
        theory.nu: lambda p, h, a: step(M[p].generator, h, a),
    }
    return Semantics(meanings)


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


def test_the_symbol_by_symbol_rule():
    instance = with_learner("mixture", gate=Gate(action=TokenRule(3, "1", "1/3")))
    nodes = tie.histories(instance)[1]
    value = tie.by_symbol(instance, nodes).value
    for path, node in list(nodes.items())[:12]:
        for string in ((), ("0",), ("0", "1")):
            at = {h: path, a: tie.number(string, BINARY)}
            found = {s: value(tokens.next_symbol(h, a, k), at) for k, s in enumerate(BINARY)}
            assert found == agents.symbol_law(node.moment.belief, string)


@pytest.mark.parametrize("name", ["coins", "halting", "tight"])
def test_a_tail_is_the_chance_of_its_runs(name):
    instance = replace(bundled()[name], slots=2, epsilon="1/10")
    value = tie.by_token(Case(instance), tie.histories(instance)[0]).value
    every = list(runs.runs(instance))
    for tail, happens in (
        (tails.deviations_tail, lambda step: step.laws.tv > instance.epsilon),
        (tails.mistakes_tail, lambda step: not step.laws.target.get(step.token)),
    ):
        counts = [sum(step.scored and happens(step) for step in run.steps) for run in every]
        for k in range(4):
            chance = sum(run.chance for run, count in zip(every, counts, strict=True) if count >= k)
            assert value(tail(5, START, k), {}) == chance


def test_the_order_of_prompts():
    value = Semantics({}).value
    assert [value(dovetailing.dovetail(i), {}) for i in range(1, 70)] == [
        frame.dovetail(i) for i in range(1, 70)
    ]


def test_a_lesson_is_the_system_that_the_theory_builds():
    def f(prompt):
        return {prompt: "1/3", "": "2/3"}

    instance = Lesson(f, {"silent": lambda _: ""}, rho="1/4").instance(3)
    nodes = tie.histories(instance)[0]
    value = tie.by_token(Case(instance), nodes).value
    for path, node in nodes.items():
        at = {h: path}
        if node.running and path:
            u = frame.bit_strings(value(imitation.due(h), at))
            built = {u: 1} if value(schedule.prompting(h), at) else f(u)
            assert node.moment.shown.target == {
                frame.code(x): Fraction(q) for x, q in built.items()
            }
            assert value(schedule.ORDER.statement, at)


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
    for real, infinite in (
        (chain_rule.joint_kl, chain_rule.lost),
        (chain_rule.step_kl, chain_rule.lost_by_step),
    ):
        assert (uiai.INFINITY if value(infinite, at) else value(real, at)) == expected


@given(strategies.semimeasures())
def test_counterfactual_and_third_party_actions(world):
    system, past = uiai.System(lambda *_: "1/3", world, world), uiai.Transcript((1, 0), ("0", "1"))
    later = semimeasure.resume(world, past.symbols)
    drawn, cut = (f(system, past, 3) for f in (uiai.counterfactual_action, uiai.third_party_action))
    for token in [("1",), *product(BINARY, repeat=2), ("0", "1", "1")]:
        value = Semantics(
            {
                theory.A: lambda h: 2,
                laws.target: lambda by, h, a: step(later, h, a),
                counterfactual.returns: lambda h: Fraction(2, 3),
                counterfactual.test: lambda h, token=token: int(symbols(h) == token),
            }
        ).value
        assert value(counterfactual.counterfactual(3, START), {}) == drawn.get(token, 0)
        assert value(counterfactual.third_party(3, START), {}) == cut.get(token, 0)


def test_a_broken_update_fails_the_tie(monkeypatch):
    monkeypatch.setattr(mixture, "evidence", lambda steps, gate: semimeasure.product(list(steps)))
    found = {line.partition(":")[0] for line in disagreements(with_learner("dirichlet"))}
    assert {
        "only the world's tokens are evidence",
        "only the world's symbols are evidence",
    } <= found


def test_a_world_that_learns_from_the_agent_fails_the_tie(monkeypatch):
    monkeypatch.setattr(runs, "follow", lambda mu, past: semimeasure.resume(mu, stream(past)))
    assert disagreements(with_learner("hidden states"))[0].startswith("the world is in the class")


def test_a_token_law_without_the_gate_fails_the_tie(monkeypatch):
    instance = with_learner("mixture", gate=Gate(action=TokenRule(2, stop="1/3")))
    monkeypatch.setattr(tie, "token_law", lambda nu, rule: uiai.token_law(nu, TokenRule(2)))
    assert any(line.startswith("a token is a string") for line in disagreements(instance))


def outside_the_class(world):
    members = [
        Hypothesis("bent", "1/2", BENT),
        Hypothesis("ones", "1/4", uiai.memoryless({"1": 1})),
    ]
    return Instance(BINARY, members, uiai.memoryless(world), 2)


@pytest.mark.parametrize("world", [{"0": "1/3", "1": "2/3"}, {"1": "1/2"}, {}])
def test_a_world_outside_the_class_is_a_model_too(world):
    assert disagreements(outside_the_class(world)) == []


def test_a_broken_agnostic_budget_fails_the_tie(monkeypatch):
    monkeypatch.setattr(uiai.Evaluation, "world_kl_from", lambda totals, _: totals.world_kl)
    assert disagreements(outside_the_class({"1": "1/2"}))[0].startswith("world_kl from bent is")


def test_a_broken_evaluator_fails_the_tie(monkeypatch):
    honest = uiai.Evaluation.__getitem__
    swapped = {"agent_kl": "world_kl"}
    monkeypatch.setattr(uiai.Evaluation, "__getitem__", lambda e, k: honest(e, swapped.get(k, k)))
    assert disagreements(replace(bundled()["coins"], slots=1))[0].startswith("agent_kl is")
