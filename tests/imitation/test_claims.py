"""The two corollaries hold on the systems that we build, and fail on broken ones."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uiai import Gate, TokenRule
from uiai.imitation import Lesson, Partition, frame
from uiai_properties import CLAIMS, judge
from uiai_properties.bundled import bundled
from uiai_properties.examples import tasks

BOTH = ["function-imitation", "preference-pluralism"]


def system(slots=4, **options):
    f = Partition(lambda prompt: prompt[-1], {"0": tasks.copy, "1": tasks.noisy_copy})
    return Lesson(f, {"negate": tasks.negate}, **options).instance(slots)


def failure(claim, instance):
    judged = judge(claim, instance)
    assert judged.verdict == "fails"
    return judged.comparisons[-1]


@pytest.mark.parametrize("claim", BOTH)
def test_it_holds_on_its_bundled_systems_and_applies_to_no_other_instance(claim):
    for instance in [system(), *CLAIMS[claim].setting.bundled().values()]:
        assert judge(claim, instance)
    assert judge(claim, bundled()["coins"]).verdict == "not-applicable"


@pytest.mark.parametrize("claim", BOTH)
@settings(max_examples=15)
@given(data=st.data())
def test_it_holds_on_generated_systems(claim, data):
    drawn = CLAIMS[claim].setting.draw(lambda options: data.draw(st.sampled_from(options)))
    assert judge(claim, drawn)


@pytest.mark.parametrize("claim", BOTH)
class TestBrokenSystems:
    def test_a_world_that_does_not_follow_f(self, claim):
        instance = system()
        instance.mu.rule = frame.certain
        assert failure(claim, instance).history[-1].symbols == ("1", ";")

    def test_a_world_that_loses_its_place_after_an_unended_action(self, claim, monkeypatch):
        def advance(_, place, symbol):
            slot, acting, written = place
            ended = symbol == frame.END
            return (slot + acting, not acting, "") if ended else (slot, acting, written + symbol)

        monkeypatch.setattr(frame.Frame, "advance", advance)
        assert failure(claim, system()).history is not None

    def test_a_gate_that_cuts_the_code(self, claim):
        instance = system()
        failure(claim, replace(instance, gate=Gate("1/2", instance.gate.prompt, TokenRule(1))))

    @pytest.mark.parametrize(
        "schedule", [lambda slot: slot - 1, lambda slot: slot % 3, lambda slot: min(slot, 30) % 9]
    )
    def test_a_schedule_that_drops_prompts(self, claim, schedule, monkeypatch):
        monkeypatch.setattr(frame, "dovetail", schedule)
        assert failure(claim, system()).history is None

    def test_an_agent_that_never_learns_the_world(self, claim):
        instance = system()
        rivals = instance.hypotheses[1:]
        outside = replace(instance, hypotheses=rivals, world=instance.mu)
        assert judge(claim, outside).detail.startswith("needs world-in-class")
        heavy = [type(p)(p.name, 1, p.generator) for p in instance.hypotheses]
        assert failure(claim, replace(instance, hypotheses=heavy, waive=["weights"])).right == 0


def test_pluralism_needs_new_prompts_and_imitation_does_not():
    few = system(prompts=lambda n: frame.bit_strings(n % 6))
    assert judge("function-imitation", few)
    assert failure("preference-pluralism", few).relation == "<"


def test_pluralism_fails_if_the_combined_rule_ignores_the_cell(monkeypatch):
    monkeypatch.setattr(Partition, "__call__", lambda self, prompt: self.rules["0"](prompt))
    assert judge("function-imitation", system())
    failure("preference-pluralism", system())
