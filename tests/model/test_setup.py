"""The pieces that the evaluator shares with the literal runs, which their agreement cannot test."""

import pickle
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction as F
from random import Random

import pytest

import uiai
from uiai import (
    BOTTOM,
    INFINITY,
    Automaton,
    ByPrompt,
    Gate,
    Hypothesis,
    Instance,
    Mixture,
    State,
    System,
    TokenRule,
    agent,
    limits,
    ln,
    memoryless,
    world,
)
from uiai.model.agents import belief
from uiai.model.runs import Moment, Step, branches, expectation, runs, visits
from uiai.model.schedule import SLOT
from uiai.model.semimeasure import counts, is_primitive, resume, row
from uiai.model.standard import evidence_budget
from uiai.model.tokens import block_law, draw

HALF = F(1, 2)
FAIR = memoryless({"0": HALF, "1": HALF})
LABELS = Mixture(Hypothesis(s, HALF, memoryless({s: 1})) for s in "01")
TWO_FACED = Automaton("s", {"s": State({"0": 1}, demanded={"1": 1}), "t": State({})})


def alone(generator, slots=1, gate=None):
    return Instance("01", [Hypothesis("only", 1, generator)], "only", slots, gate)


def outcomes(moment):
    law = defaultdict(F)
    for step, chance in branches(moment):
        law[step.role, step.token, step.rest] += chance
    return law


def test_turns_and_halting_print_as_they_are_written():
    assert repr([agent("0 1"), world("1"), BOTTOM]) == "[agent('0 1'), world('1'), ⊥]"


def test_a_belief_is_the_intervening_agents_by_default():
    assert belief(LABELS, [agent("1")], uiai.AGENTS["intervention"]).weights == [HALF, HALF]


def test_a_row_lists_only_what_can_happen():
    assert list(row(memoryless({"0": 0, "1": 1}), "only")) == ["1"]


def test_demanded_rows_are_used_only_on_demand():
    instance, shown, demanded = alone(TWO_FACED), {("0",): 1}, {("1",): 1}
    assert row(TWO_FACED, "s") == {"0": 1}
    assert uiai.token_law(resume(TWO_FACED, ""), TokenRule()) == shown
    assert uiai.token_law(resume(resume(TWO_FACED, ""), "", True), TokenRule()) == demanded
    assert counts(resume(TWO_FACED, "", True), "s") == counts(TWO_FACED, "s", True) == ({"1": 1}, 1)
    assert counts(TWO_FACED, "s") == ({"0": 1}, 1)
    assert row(resume(TWO_FACED, ""), "s", demanded=True) == {"1": 1}
    assert uiai.action_law(instance.hypotheses, [], TokenRule()) == shown
    assert Moment(instance).demanded.policy == demanded
    moment = Moment(instance, SLOT, 1)
    assert moment.target() == moment.policy() == shown
    assert outcomes(moment) == {("agent", ("1",), ()): HALF, ("world", ("0",), ()): HALF}


def test_one_state_or_one_method_makes_a_generator_not_primitive():
    class Seeing(uiai.PrefixRule):
        def demanded(self, prefix):
            return {}

    assert not is_primitive(TWO_FACED)
    assert not is_primitive(Seeing(lambda _: {}))
    assert is_primitive(uiai.PrefixRule(lambda _: {}))
    assert not alone(TWO_FACED).is_primitive


def test_a_coin_by_prompt_sees_each_prompt_alone():
    gate = Gate(ByPrompt(0, {"1 1": 1}), prompt=TokenRule(2))
    instance = alone(FAIR, 2, gate)
    assert expectation(instance, lambda step: int(step.scored)) == 2 * F(1, 4)


def test_a_coin_by_prompt_forgets_which_unlisted_prompt_it_was():
    coin = ByPrompt(0, {"1 1": 1})
    assert coin.advance(("1",), "prompt", "0") == coin.advance((), "prompt", "0")


def test_a_coin_by_history_sees_who_wrote_each_symbol():
    seen = set()
    list(runs(alone(memoryless({"0": 1}), 2, Gate(lambda history: seen.add(history) or HALF))))
    a, o = agent("0"), world("0")
    assert seen == {(a, o), (a, o, a, o), (a, world("0 0 0"))}


def test_a_frozen_agent_mixes_its_labels():
    instance = Instance("01", LABELS, "0", 1, Gate(action=TokenRule(2)), agent="frozen")
    assert outcomes(Moment(instance)) == {
        ("agent", (a, b), ()): F(1, 4) for a in "01" for b in "01"
    }


def test_the_agent_finishes_a_token_that_is_cut_short():
    gate = Gate(0, action=TokenRule(2, end="1"), shown=1)
    moment = Moment(alone(memoryless({"0": HALF, "1": "1/4"}), 1, gate), SLOT, 1)
    # The world's token is 1 with chance 1/4, 00 or 01 with 3/8, and ⊥ with the other 3/8.
    assert outcomes(moment) == {
        ("world", ("1",), ()): F(1, 4),
        ("world", BOTTOM, ()): F(3, 8),
        ("world", ("0",), ("0",)): F(3, 16),
        ("world", ("0",), ("1",)): F(3, 32),
        ("world", ("0",), BOTTOM): F(3, 32),
    }
    assert Step(moment, "world", ("0",), BOTTOM).halts
    assert Step(moment, "world", ("0",), ("1",)).after.history == (world("0"), agent("1"))
    assert Step(moment, "world", ("1",)).after.history == (world("1"),)


def test_the_rest_of_a_token_keeps_its_rule():
    rule = TokenRule(5, "1", HALF)
    assert Gate(action=rule, shown=2).rest == TokenRule(3, "1", HALF)
    assert Gate(action=rule).rest == rule


def test_moments_are_visited_in_order_with_their_chances():
    found = [(m.stage.name, reach) for m, reach, _ in visits(alone(FAIR))]
    assert found == [("opening", 1), *[("prompt", HALF)] * 2, *[("slot", F(1, 4))] * 4]


def test_the_evidence_budget():
    assert evidence_budget(Instance("01", LABELS, "1", 1)) == ln(2)
    assert evidence_budget(Instance("01", LABELS, FAIR, 1)) == INFINITY


def test_a_mixture_as_world_takes_its_own_tokens_as_interventions():
    system = System(lambda gate, _: 1 - len(gate) % 2, memoryless({"x": 1}), FAIR)
    rules = [uiai.PrefixRule(lambda x, s=s: {s if len(x) % 2 else "x": 1}) for s in "01"]
    mixture = Mixture(Hypothesis(s, HALF, rule) for s, rule in zip("01", rules, strict=True))
    law = uiai.transcripts(replace(system, world=mixture), 4)
    assert {"".join(t.symbols): p for t, p in law.items()} == {
        f"x{a}x{b}": F(1, 4) for a in "01" for b in "01"
    }


@pytest.mark.parametrize(
    ("limit", "size", "build"),
    [
        ("RUNS", 16, lambda: list(runs(alone(FAIR)))),
        ("RUNS", 8, lambda: uiai.transcripts(System(lambda *_: 1, FAIR, FAIR), 3)),
        ("TOKENS", 8, lambda: uiai.token_law(FAIR, TokenRule(3))),
        ("TOKEN_LENGTH", 3, lambda: TokenRule(3)),
        ("SLOTS", 3, lambda: alone(FAIR, 3)),
    ],
)
def test_a_limit_admits_its_own_value_and_no_more(monkeypatch, limit, size, build):
    monkeypatch.setattr(limits, limit, size)
    build()
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(uiai.LimitExceeded):
        build()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"world": "2"}, "world: unknown hypothesis '2'"),
        ({"agent": "froze"}, "agent: unknown agent 'froze'"),
        ({"waive": ["weight"]}, "waive: unknown premise 'weight'"),
        ({"gate": Gate(prompt=TokenRule(2, "2"))}, "gate.prompt.end: unknown symbol '2'"),
        ({"gate": Gate(action=TokenRule(2, "2"))}, "gate.action.end: unknown symbol '2'"),
        ({"slots": 1.5}, "slots: expected an integer"),
        ({"alphabet": ["0", 0]}, "alphabet: '0' is listed 2 times"),
        ({"alphabet": ["0", "1 1"]}, "alphabet: '1 1' is not"),
        ({"alphabet": "010"}, "alphabet: '0' is listed 2 times"),
        ({"hypotheses": [*LABELS, Hypothesis("more", HALF, FAIR)]}, "hypotheses: the weights sum"),
    ],
)
def test_an_error_names_the_field_and_the_value(change, message):
    with pytest.raises(uiai.InvalidInput, match=f"^{message}"):
        replace(Instance("01", LABELS, "0", 1), **change)


def test_the_defaults():
    instance = Instance("01", LABELS, "0", 0)
    assert (instance.epsilon, instance.agent) == (F(1, 4), "intervention")
    assert instance.gate == Gate(HALF, TokenRule(1, None, 0), TokenRule(1), None, False)
    assert replace(instance, epsilon=0).epsilon == 0


def test_the_world_is_found_by_name():
    instance = Instance("01", LABELS, "1", 1)
    assert (instance.world_index, instance.mu) == (1, memoryless({"1": 1}))


def test_heavy_weights_are_allowed_once_waived():
    heavy = [Hypothesis("heavy", 2, FAIR)]
    assert Instance("01", heavy, "heavy", 1, waive=["weights"]).total_weight == 2


def test_a_token_law_lists_only_what_can_happen():
    law = block_law(lambda _: {"0": F(1), "1": F(0)}, TokenRule(2, stop=HALF))
    assert law == {("0",): HALF, ("0", "0"): HALF}


def test_unfinished_tokens_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 5)
    doomed = uiai.PrefixRule(lambda x: {"0": HALF, "1": HALF} if len(x) < 8 else {})
    with pytest.raises(uiai.LimitExceeded):
        uiai.token_law(doomed, TokenRule(9))


def test_a_length_is_an_integer():
    with pytest.raises(uiai.InvalidInput):
        TokenRule(1.5)


def test_impossible_prefixes_are_not_followed(monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 2)
    assert block_law(lambda _: {"1": F(0), "0": F(1)}, TokenRule(9)) == {("0",) * 9: 1}


def test_impossible_outcomes_use_no_randomness():
    def draws(law):
        rng = Random(0)
        return [draw(law, rng) for _ in range(30)]

    assert draws({"never": F(0), "a": HALF}) == draws({"a": HALF})


def test_a_generator_can_be_resumed_without_end():
    generator = FAIR
    for _ in range(2000):
        generator = resume(generator, "0")
    assert uiai.prefix_mass(generator, "0") == HALF


def test_a_writer_who_cannot_get_the_gate_is_not_asked():
    unasked = uiai.PrefixRule(lambda _: pytest.fail("the world was asked"))
    assert len(uiai.transcripts(System(lambda *_: 1, FAIR, unasked), 2)) == 4


def test_a_moment_has_its_laws_and_their_distances():
    laws = Moment(Instance("01", LABELS, "0", 1), SLOT, 1).shown
    assert (laws.kl, laws.tv, laws.mismatch) == (ln(2), HALF, HALF)


def test_moments_with_one_outlook_have_one_future():
    def outlooks(instance, *prompts):
        return {Moment(instance, SLOT, 1, (world(prompt),)).outlook for prompt in prompts}

    coins = [Hypothesis("fair", HALF, FAIR), Hypothesis("zeros", HALF, memoryless({"0": 1}))]
    assert len(outlooks(Instance("01", coins, "fair", 1), "0 1", "1", "0", "0 0")) == 3
    assert len(outlooks(Instance("01", LABELS, FAIR, 1), "0 1", "1 0")) == 1


def test_a_gate_with_other_rules_keeps_what_they_have_room_for():
    one, two, three = TokenRule(1), TokenRule(2, stop=HALF), TokenRule(3)
    listed = {"0": 1, "0 1": 0}
    gate = Gate(ByPrompt(HALF, listed), two, three, shown=2, score_opening=True)
    assert gate.with_rules(two, three) == gate
    assert gate.with_rules(one, two) == Gate(ByPrompt(HALF, {"0": 1}), one, two, None, True)
    peeking = Gate(uiai.ByAction(HALF, listed), two, two)
    assert peeking.with_rules(two, one) == Gate(uiai.ByAction(HALF, {"0": 1}), two, one)


def test_a_stage_is_itself_in_another_process():
    assert pickle.loads(pickle.dumps(SLOT)) is SLOT


def test_a_coin_by_slot_repeats_its_last_chance():
    coin = Gate([0, HALF, 1]).rho
    assert [coin.rho((), slot) for slot in (1, 2, 3, 4)] == [0, HALF, 1, 1]


def test_a_coin_and_a_gate_may_be_given_as_tables():
    assert Gate({"default": 0, "by_prompt": {"0": 1}}).rho == ByPrompt(0, {"0": 1})
    assert Gate({"default": 0, "by_action": {"0": 1}}).rho == uiai.ByAction(0, {"0": 1})
    assert alone(FAIR, 1, {"rho": 1, "action": {"max_length": 2}}).gate == Gate(1, action=2)


def test_the_world_may_be_given_as_a_hypothesis():
    assert Instance("01", LABELS, LABELS[1], 1).world == "1"
    assert Instance("01", LABELS, Hypothesis("1", 1, FAIR), 1).world is FAIR


def test_an_endless_horizon_is_kept_and_so_are_conjectures():
    instance = Instance("01", LABELS, "0", "inf", conjectures="odds <= 1")
    assert (instance.slots, instance.conjectures) == (float("inf"), ("odds <= 1",))


def test_a_step_is_scored_on_the_laws_that_hold_for_its_writer():
    moment = Moment(alone(TWO_FACED), SLOT, 1)
    by_agent, by_world = (Step(moment, role, ("0",)).laws for role in ("agent", "world"))
    assert (by_agent.target, by_world.target) == ({("1",): 1}, {("0",): 1})


def test_one_hypothesis_that_sees_the_holder_is_enough_to_break_primitive():
    hypotheses = [Hypothesis("fair", HALF, FAIR), Hypothesis("two-faced", HALF, TWO_FACED)]
    instance = Instance("01", hypotheses, "fair", 1)
    assert not instance.is_primitive
    learner = Instance("01", hypotheses[1:], uiai.Dirichlet({"0": 1}), 1)
    assert Moment(learner).demanded.target == {("0",): 1}


def test_a_refuted_agent_halts_in_a_token_that_is_cut_short():
    instance = Instance("01", LABELS[:1], LABELS[1].generator, 1, Gate(0, action=2, shown=1))
    assert outcomes(Moment(instance, SLOT, 1)) == {("world", ("1",), BOTTOM): 1}


def test_a_later_symbol_outside_the_alphabet_is_named():
    straying = uiai.PrefixRule(lambda prefix: {"2" if prefix else "0": 1})
    with pytest.raises(uiai.InvalidInput, match="unknown symbol '2'"):
        list(runs(alone(straying)))


def test_a_limit_on_whole_runs_says_what_to_lower(monkeypatch):
    monkeypatch.setattr(limits, "RUNS", 1)
    with pytest.raises(uiai.LimitExceeded, match=r"^slots: there are more than 1 runs;"):
        list(runs(alone(FAIR)))
    with pytest.raises(uiai.LimitExceeded, match=r"^length: there are more than 1 transcripts;"):
        uiai.transcripts(System(lambda *_: 1, FAIR, FAIR), 1)
