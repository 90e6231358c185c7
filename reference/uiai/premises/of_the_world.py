"""Premises about the world's generator."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from uiai.errors import quoted
from uiai.generators.automata import State
from uiai.inputs import Symbol
from uiai.model.divergence import missing_mass
from uiai.model.semimeasure import is_measure
from uiai.model.standard import Instance
from uiai.numbers.rational import ONE, ZERO, brief
from uiai.premises.premise import PREMISES, Examined, Premise, place
from uiai.premises.states import named_states, with_states, with_world


def _uncertain(case: Examined) -> str | None:
    if case.evaluation.targets_are_certain:
        return None
    for moment in case.earliest:
        most = max(moment.demanded.target.values(), default=ZERO)
        if moment.stage.scored(case.instance.gate) and most < 1:
            return f"the world's likeliest token has chance {brief(most)} {place(moment)}"
    return "the world's token is uncertain at a slot that is reached"


def _certain_world(instance: Instance) -> Instance:
    def certain(_: int, state: State) -> State:
        return State({max(instance.alphabet, key=state.emit.__getitem__): ONE}, state.next)

    gate = replace(instance.gate, action=replace(instance.gate.action, stop=ZERO))
    return with_world(replace(instance, gate=gate), with_states(instance.mu, certain))


PREMISES.add(
    Premise(
        "deterministic-target",
        "the world's token is certain, its end included",
        _uncertain,
        restore=_certain_world,
        instead="The world's token may be random, as in the standard setup.",
    )
)


def _leaks(case: Examined) -> str | None:
    if is_measure(case.instance.mu):
        return None
    states = named_states(case.instance.mu)
    for name, state in states:
        if missing := missing_mass(state.emit) or missing_mass(state.demanded):
            where = f" in state {quoted(name)}" if len(states) > 1 else ""
            return f"the world's row{where} falls short of 1 by {brief(missing)}"
    if states or not case.evaluation.world_can_halt:
        return None
    for moment in case.earliest:
        if missing := missing_mass(moment.shown.target):
            return f"the world's law falls short of 1 by {brief(missing)} {place(moment)}"
    return "the world's law falls short of 1 at a history that is reached"


def _full_rows(instance: Instance) -> Instance:
    def full(row: Mapping[Symbol, Fraction]) -> dict[Symbol, Fraction]:
        total = sum(row.values())
        return {s: p / total for s, p in row.items()} if total else {instance.alphabet[0]: ONE}

    def mended(_: int, state: State) -> State:
        return State(full(state.emit), state.next, full(state.demanded))

    return with_world(instance, with_states(instance.mu, mended))


PREMISES.add(
    Premise(
        "world-is-measure",
        "the world has no missing mass",
        _leaks,
        restore=_full_rows,
        instead="The world's rows may sum to less than 1.",
        frees="any rows",
    )
)
