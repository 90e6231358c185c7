"""Reading and changing the states of an instance's automata."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import replace
from fractions import Fraction

from uiai.generators.automata import Automaton, NamedStates, State
from uiai.inputs import Symbol, is_built_in
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import Generator
from uiai.model.standard import Instance
from uiai.numbers.rational import ONE, ZERO
from uiai.premises.premise import Dial


def named_states(generator: Generator) -> Collection[tuple[str, State]]:
    if isinstance(generator, NamedStates) and is_built_in(generator):
        return generator.states.items()
    return ()


def with_states(generator: Generator, change: Callable[[int, State], State]) -> Generator:
    """An automaton with each state changed, given its number. Any other generator as it is."""
    if not isinstance(generator, Automaton):
        return generator
    states = enumerate(generator.states.items())
    return Automaton(generator.start, {name: change(i, state) for i, (name, state) in states})


def with_world(instance: Instance, world: Generator) -> Instance:
    """The instance with another generator for its world, inside the class or outside as before."""
    if not isinstance(instance.world, str):
        return replace(instance, world=world)
    members = (
        replace(p, generator=world) if p.name == instance.world else p for p in instance.hypotheses
    )
    return replace(instance, hypotheses=Mixture(members))


def dialled_row(
    row: Mapping[Symbol, Fraction], alphabet: tuple[Symbol, ...], dial: Dial, name: Hashable
) -> dict[Symbol, Fraction]:
    """Each of these symbols takes its dial's chance, or what is left of 1 if that is less."""
    chances, left = {}, ONE
    for symbol in alphabet:
        chances[symbol] = min(dial((name, symbol), row.get(symbol, ZERO)), left)
        left -= chances[symbol]
    return chances


def dialled_measure(
    row: Mapping[Symbol, Fraction], alphabet: tuple[Symbol, ...], dial: Dial, name: Hashable
) -> dict[Symbol, Fraction]:
    """The same, but the last symbol takes all that is left."""
    chances = dialled_row(row, alphabet[:-1], dial, name)
    return {**chances, alphabet[-1]: ONE - sum(chances.values())}
