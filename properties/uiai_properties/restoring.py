"""For each premise, the nearest instance that meets it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from uiai import Automaton, Generator, Hypothesis, Instance, Mixture, State, evaluate
from uiai.numbers.rational import ONE


def normalised(instance: Instance) -> Instance:
    scale = max(ONE, instance.total_weight)
    lighter = [Hypothesis(p.name, p.weight / scale, p.generator) for p in instance.hypotheses]
    return replace(instance, hypotheses=Mixture(lighter))


def with_world_in_class(instance: Instance) -> Instance:
    if isinstance(instance.world, str):
        return instance
    members = [Hypothesis("world", instance.total_weight, instance.world), *instance.hypotheses]
    return normalised(replace(instance, hypotheses=Mixture(members), world="world"))


def with_action_rule(instance: Instance) -> Instance:
    return replace(instance, agent="intervention")


def with_gate(**fields: Any) -> Callable[[Instance], Instance]:
    return lambda instance: replace(instance, gate=replace(instance.gate, **fields))


def with_blind_coin(instance: Instance) -> Instance:
    """The constant ρ with the same r."""
    odds = evaluate(instance).odds
    rho = odds.to_fraction() / (1 + odds.to_fraction()) if odds.is_finite else ONE
    return with_gate(rho=rho)(instance)


def _with_states(instance: Instance, mend: Callable[[State, bool], State]) -> Instance:
    """Each state of each automaton mended, given whether it is the world's."""

    def mended(generator: Generator, is_world: bool) -> Generator:
        if not isinstance(generator, Automaton):
            return generator
        return Automaton(
            generator.start, {s: mend(it, is_world) for s, it in generator.states.items()}
        )

    world = instance.world
    members = [
        replace(p, generator=mended(p.generator, p.name == world)) for p in instance.hypotheses
    ]
    world = world if isinstance(world, str) else mended(world, True)
    return replace(instance, hypotheses=Mixture(members), world=world)


def with_one_row(instance: Instance) -> Instance:
    return _with_states(instance, lambda state, _: State(state.emit, state.next))


def with_full_rows(instance: Instance) -> Instance:
    def full(row: Mapping[str, Fraction]) -> dict[str, Fraction]:
        total = sum(row.values())
        return {s: p / total for s, p in row.items()} if total else {instance.alphabet[0]: ONE}

    def mend(state: State, is_world: bool) -> State:
        return State(full(state.emit), state.next, full(state.demanded)) if is_world else state

    return _with_states(instance, mend)
