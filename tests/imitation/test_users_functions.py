"""A lesson's functions run during the call that asks for a result, and never after it."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from uiai import InvalidInput, evaluate
from uiai.imitation import Lesson, Partition, ProgramLesson, sample_run
from uiai.universal import action_brackets, budgeted_class, count, mass_bracket
from uiai_properties import judge

KINDS = ["f", "cell", "rival", "choices", "prompts"]


class Functions:
    """Each kind of function, with answers that depend on a setting that can be changed."""

    def __init__(self, settings):
        self.settings, self.calls = dict(settings), 0

    def read(self, kind):
        self.calls += 1
        return self.settings[kind]

    def coin(self, kind, prompt):
        chance = Fraction(1, self.read(kind) + int(prompt, 2))
        return {"0": chance, "1": 1 - chance}

    def lesson(self):
        cells = {0: lambda u: self.coin("f", u), 1: lambda u: self.coin("f", u + "0")}
        return Lesson(
            Partition(lambda u: (self.read("cell") + int(u[-1])) % 2, cells),
            {"rival": lambda u: self.coin("rival", u)},
            choices=lambda _: ["0", "1", "00", "01", "10", "11", ""][: 1 + self.read("choices")],
            prompts=lambda n: f"{n + 2 * self.read('prompts'):b}",
        )


def results(instance, run):
    totals = evaluate(instance)
    verdicts = [
        judge(claim, instance).verdict for claim in ("function-imitation", "preference-pluralism")
    ]
    return totals.agent_kl.decimal(30), totals.mismatches, run.agent_kl.decimal(30), verdicts


def asked(lesson):
    return lesson.instance(3), sample_run(lesson, 6, seed=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_a_later_change_moves_no_digit_and_the_next_call_sees_it(kind, seed):
    rng = Random(seed)
    before = {each: rng.randint(1, 4) for each in KINDS}
    after = before | {kind: before[kind] + 1}
    old, new = (results(*asked(Functions(each).lesson())) for each in (before, after))
    assert old != new
    assert old[-1] == ["holds", "holds"]

    functions = Functions(before)
    lesson = functions.lesson()
    early = asked(lesson)
    functions.settings = after
    assert results(*early) == old
    assert results(*asked(lesson)) == new


def test_reading_a_result_calls_nothing():
    functions = Functions(dict.fromkeys(KINDS, 2))
    lesson = functions.lesson()
    totals, (instance, run) = lesson.certify(3), asked(lesson)
    calls = functions.calls
    assert totals.hellinger.decimal(200) == evaluate(instance).hellinger.decimal(200)
    assert run.agent_kl.decimal(200)
    assert functions.calls == calls


def test_a_program_lesson_keeps_the_f_that_it_searched_for():
    flip = [0]
    lesson = ProgramLesson(lambda u: str(int(u[-1]) ^ flip[0]), slots=4, bits=8)
    flip[0] = 1
    assert judge("function-imitation", lesson.instance(4)).verdict == "holds"


def test_a_subclass_of_partition_is_called_as_it_is():
    class Silent(Partition):
        def __call__(self, prompt):
            return ""

    run = sample_run(Lesson(Silent(len, {1: str})), 3)
    assert [slot.action for slot in run.slots] == ["", "", ""]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"f": lambda _: 1 / 0}, "f"),
        ({"f": str, "rivals": {"odd": lambda _: 1 / 0}}, "odd"),
        ({"f": str, "choices": lambda _: 1 / 0}, "choices"),
        ({"f": str, "prompts": lambda _: 1 / 0}, "prompts"),
        ({"f": Partition(lambda _: 1 / 0, {0: str})}, "cell"),
    ],
)
def test_a_function_that_raises_is_named(options, name):
    with pytest.raises(InvalidInput, match=f"asked about .*{name}.* ZeroDivisionError") as raised:
        Lesson(**options).certify(2)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_numbers_and_strings_from_numpy_are_made_plain():
    def lesson(whole, text):
        def rule(top, bottom):
            chance = Fraction(whole(top), whole(bottom))
            return lambda _: {text("0"): chance, text("1"): 1 - chance}

        rho = Fraction(whole(1), whole(3))
        return Lesson(rule(1, 2**40 + 1), {"rival": rule(3, 2**41 + 1)}, rho=rho)

    plain, foreign = lesson(int, str), lesson(np.int64, np.str_)
    assert foreign.certify(np.int8(3)).agent_kl == plain.certify(3).agent_kl
    run = sample_run(foreign, np.int8(100), np.uint8(3))
    assert run == sample_run(plain, 100, 3)
    assert {type(slot.action) for slot in run.slots} == {str}


def test_budgets_from_numpy_do_not_overflow():
    bits, steps = np.int8(9), np.int8(100)
    assert count(np.int8(127)) == count(127)
    assert mass_bracket("01", "11", bits, steps) == mass_bracket("01", "11", 9, 100)
    assert action_brackets("01", [], bits, steps) == action_brackets("01", [], 9, 100)
    weights = [p.weight for p in budgeted_class("01", bits, steps)]
    assert {type(weight.denominator) for weight in weights} == {int}
