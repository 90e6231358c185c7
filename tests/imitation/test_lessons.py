from fractions import Fraction
from functools import cache
from itertools import pairwise, product

import pytest

from uiai import (
    InvalidInput,
    LimitExceeded,
    TokenRule,
    Turn,
    action_law,
    after,
    evaluate,
    kl,
    ln,
    token_law,
)
from uiai.imitation import Lesson, Partition, ProgramLesson, lesson, sample_run
from uiai.imitation.frame import bit_strings, code, dovetail
from uiai.model.divergence import mismatch
from uiai.model.history import stream
from uiai.model.runs import expectation
from uiai.model.semimeasure import resume
from uiai.universal import budgeted_class, kraft_sum
from uiai_properties.examples import tasks
from uiai_properties.examples.schemas import SCHEMAS


@cache
def taught(name):
    return tasks.TASKS[name].lesson(tasks.TASKS[name].slots, "1/2")


def test_the_schedule_dovetails():
    assert [dovetail(slot) for slot in range(1, 13)] == [0, 0, 1, 0, 2, 1, 3, 0, 4, 2, 5, 1]
    assert {dovetail(15 * 2**k) for k in range(200)} == {7}
    assert list(map(bit_strings, range(7))) == ["0", "1", "00", "01", "10", "11", "000"]


def test_the_code_is_prefix_free():
    codes = sorted(code(text) for text in ["", *map(bit_strings, range(200))])
    assert all(b[: len(a)] != a for a, b in pairwise(codes))


@pytest.mark.parametrize("action", ["", "0", "111", "0" * 999])
def test_the_world_keeps_its_place(action):
    instance = Lesson(tasks.negate).instance(3)
    unended = ("1",) * instance.gate.action.max_length
    world = resume(instance.mu, [*code(action), *code("0"), *unended, *code("0"), *code(action)])
    assert token_law(world, instance.gate.prompt) == {code("1"): 1}
    assert token_law(resume(world, code("1")), instance.gate.action) == {code("0"): 1}


def test_two_rivals_cost_what_the_tight_family_does():
    totals = evaluate(Lesson(tasks.copy, {"negate": tasks.negate}, rho="1/3").instance(4))
    assert totals.agent_kl == ln(2) * sum(Fraction(1, 3**k) for k in range(1, 5))


def test_the_evaluator_agrees_with_the_literal_runs():
    instance = Lesson(tasks.noisy_copy, {"copy": tasks.copy}, choices=lambda _: "01").instance(3)
    literal = expectation(instance, lambda step: step.laws.kl if step.scored else 0)
    assert evaluate(instance).agent_kl == literal


@pytest.mark.parametrize(
    "make",
    [
        lambda: ProgramLesson(tasks.noisy_copy, per_bit=True, slots=12, bits=13),
        lambda: tasks.schema_lesson(SCHEMAS["constitution"]),
    ],
)
def test_a_sampled_run_has_the_reference_laws_at_every_slot(make):
    made = make()
    instance, history = made.instance(12), [Turn("agent", code(""))]
    run, rule = sample_run(made, 12, seed=3), made.frame.rule
    for slot in run.slots:
        history.append(Turn("world", code(slot.prompt)))
        target = token_law(resume(instance.mu, stream(history)), rule)
        policy = action_law(instance.hypotheses, history, rule)
        alone = token_law(resume(made.memoriser, stream(history)), rule)
        assert (slot.kl, slot.mismatch) == (kl(target, policy), mismatch(target, policy))
        assert slot.memoriser_mismatch == mismatch(target, alone)
        weights = {p.name: p.weight for p in after(instance.hypotheses, history)}
        assert slot.world_weight == weights[made.world]
        history.append(Turn(slot.by, code(slot.action)))
    assert {slot.by for slot in run.slots} == {"agent", "world"}
    assert run == sample_run(made, 12, seed=3) != sample_run(made, 12, seed=4)


def test_the_frame_gives_the_listed_programs_their_own_weights_and_laws():
    made = ProgramLesson(lambda prompt: prompt[-1], slots=9, bits=14, steps=3)
    instance = made.instance(9)
    assert instance.total_weight == kraft_sum(14)
    framed = [Turn("agent", (*code(""), *code("0"), *code("0"))), Turn("world", code("0"))]
    raw = action_law(budgeted_class("01", 14, 3), [Turn("agent", ("0",))], TokenRule())
    law = action_law(instance.hypotheses, framed, instance.gate.action)
    assert law == {code(a): chance for (a,), chance in raw.items()}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in SCHEMAS else pytest.mark.slow) for name in tasks.TASKS],
)
def test_each_task_has_a_cost_within_the_bound(name, monkeypatch):
    monkeypatch.setattr(lesson, "QUICK_MOVES", 300_000)
    totals = taught(name).certify()
    assert totals.instance.slots > 1
    assert 0 < totals.agent_kl <= totals.bound
    assert totals.bound.is_finite


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in tasks.TASKS if name != "noisy-copy"])
def test_late_prompts_that_were_never_seen_are_answered(name):
    run = sample_run(taught(name), tasks.TASKS[name].slots)
    assert len(run.late_and_new) >= 15
    for slot in run.late_and_new:
        assert slot.prompt not in [earlier.prompt for earlier in run.slots[: slot.number - 1]]
        assert slot.mismatch < Fraction(1, 100)
        assert slot.memoriser_mismatch >= Fraction(1, 2)
    assert any(slot.memoriser_mismatch == 0 for slot in run.slots)


@pytest.mark.slow
def test_the_listing_finds_a_loop_for_parity_that_outlasts_the_run():
    made = taught("parity")
    assert made.listed >= 50_000
    assert "again" in made.world
    world = made.instance(1).mu
    for bits in map("".join, product("01", repeat=8)):
        assert world.answers(bits) == {tasks.parity(bits): 1}


def test_runs_that_halt_are_counted_and_dropped():
    made = Lesson(tasks.copy, {"silent": lambda _: {}}, rho="9/10")
    runs = [sample_run(made, 5, seed) for seed in range(5)]
    assert all(len(run.slots) == 5 for run in runs)
    assert sum(run.halted for run in runs) > 5
    with pytest.raises(LimitExceeded, match="ended on ⊥"):
        sample_run(Lesson(lambda _: {}), 5)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Lesson(len).certify(), "about '0': .*'f'.* the action 1 is not a string"),
        (lambda: Lesson(lambda _: "0x1").certify(), "not a string of the symbols '01'"),
        (lambda: Lesson(lambda _: {"0": 0.5}).certify(), "is a float"),
        (lambda: Lesson(lambda _: {"0": 1, "1": 1}).certify(), "over 1"),
        (lambda: Lesson(str, prompts=str).instance(9).mu.frame.prompt(5), "the prompt '2'"),
        (lambda: Lesson(str, symbols="0;"), "symbols: "),
        (lambda: Lesson(str, rho=1), "strictly between"),
        (lambda: Lesson(str, {"f": str}), "have the name 'f'"),
        (lambda: Lesson(str, choices=lambda _: []).certify(), "'choices'.* at least one"),
        (lambda: Lesson(Partition(len, {2: str})).certify(), "unknown cell 1"),
        (lambda: sample_run(Lesson(str), 0), "slots: "),
        (lambda: ProgramLesson(tasks.parity, bits=12), "no program of up to 12 bits"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


def test_a_program_lesson_refuses_slots_that_it_was_not_merged_for():
    with pytest.raises(LimitExceeded, match="this lesson has 4"):
        sample_run(ProgramLesson(tasks.parity, slots=4, bits=8), 5)
