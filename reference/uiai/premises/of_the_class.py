"""Premises about the class of hypotheses."""

from dataclasses import replace

from uiai.errors import quoted
from uiai.generators.automata import State
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import Generator, is_primitive
from uiai.model.standard import Instance
from uiai.numbers.rational import ONE, brief
from uiai.premises.premise import PREMISES, Dial, Examined, Growth, Premise
from uiai.premises.states import dialled_measure, dialled_row, named_states, with_states


def _heavy(case: Examined) -> str | None:
    total = case.instance.total_weight
    return f"the weights sum to {brief(total)}" if total > 1 else None


def _normalised(instance: Instance) -> Instance:
    scale = max(ONE, instance.total_weight)
    members = (replace(p, weight=p.weight / scale) for p in instance.hypotheses)
    return replace(instance, hypotheses=Mixture(members))


PREMISES.add(
    Premise(
        "weights",
        "the prior weights sum to at most 1",
        _heavy,
        restore=_normalised,
        instead="Each weight may be as much as 1.",
        frees="any weights",
    )
)


def _outside(case: Examined) -> str | None:
    return "the world is given apart from the class" if case.instance.world_index is None else None


def _world_in_class(instance: Instance) -> Instance:
    if isinstance(instance.world, str):
        return instance
    members = [Hypothesis("world", instance.total_weight, instance.world), *instance.hypotheses]
    return _normalised(replace(instance, hypotheses=Mixture(members), world="world"))


PREMISES.add(
    Premise(
        "world-in-class",
        "the world is one of the hypotheses, prompts included",
        _outside,
        restore=_world_in_class,
        instead="The world is given apart from the class, and is not counted among the hypotheses.",
        frees="any world",
        growth=Growth(
            lambda slot: ONE,
            None,
            "2",
            "Every slot costs the same, so the total passes any constant.",
            "C is ∞ for a world outside the class",
        ),
    )
)


def _sees_holder(case: Examined) -> str | None:
    if case.instance.is_primitive:
        return None
    named = [(f"hypothesis {quoted(p.name)}", p.generator) for p in case.instance.hypotheses]
    named.append(("the world", case.instance.mu))
    name, generator = next(each for each in named if not is_primitive(each[1]))
    for state_name, state in named_states(generator):
        if state.demanded != state.emit:
            return f"{name} has another row on demand in state {quoted(state_name)}"
    return f"{name} has another row on demand"


def _rows_on_demand(instance: Instance, dial: Dial) -> Instance:
    def two_faced(name: str | None, generator: Generator) -> Generator:
        is_full = name in (None, instance.world) and "world-is-measure" not in instance.waive
        dialled = dialled_measure if is_full else dialled_row

        def with_second_row(number: int, state: State) -> State:
            demanded = dialled(state.emit, instance.alphabet, dial, (name, number))
            return State(state.emit, state.next, demanded)

        return with_states(generator, with_second_row)

    members = (replace(p, generator=two_faced(p.name, p.generator)) for p in instance.hypotheses)
    world = instance.world if isinstance(instance.world, str) else two_faced(None, instance.world)
    return replace(instance, hypotheses=Mixture(members), world=world)


def _one_row(instance: Instance) -> Instance:
    def one_faced(generator: Generator) -> Generator:
        return with_states(generator, lambda _, state: State(state.emit, state.next))

    members = (replace(p, generator=one_faced(p.generator)) for p in instance.hypotheses)
    world = instance.world if isinstance(instance.world, str) else one_faced(instance.world)
    return replace(instance, hypotheses=Mixture(members), world=world)


PREMISES.add(
    Premise(
        "primitive",
        "no generator sees who holds the slot",
        _sees_holder,
        _rows_on_demand,
        _one_row,
        "A generator may use other rows when the agent holds the slot.",
    )
)
