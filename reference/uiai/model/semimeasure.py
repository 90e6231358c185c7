"""Generators: one-step rules ν(σ | x), and the prefix masses that they give."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, repeat
from math import prod
from typing import Any, Protocol, TypeAlias

from uiai.errors import InvalidInput, unknown
from uiai.numbers.rational import Number, brief, probability

Symbol: TypeAlias = str
Token: TypeAlias = tuple[Symbol, ...]
ZERO, ONE = Fraction(0), Fraction(1)


class Row(dict[Symbol, Fraction]):
    """The chances of the next symbol. They sum to at most 1; a symbol left out has chance 0."""

    def __init__(self, chances: Mapping[Symbol, Number]) -> None:
        exact = ((symbol, probability(chance)) for symbol, chance in chances.items())
        super().__init__((symbol, chance) for symbol, chance in exact if chance)
        if (total := sum(self.values(), ZERO)) > 1:
            raise InvalidInput(f"the chances sum to {brief(total)}, which is over 1")

    def __missing__(self, symbol: Symbol) -> Fraction:
        return ZERO


class Generator(Protocol):
    """A one-step rule. Its state is hashable, and is all that it keeps of the prefix."""

    @property
    def start(self) -> Hashable: ...

    def emit(self, state: Any, /) -> Mapping[Symbol, Number]:
        """ν(· | x), for every prefix x, also one of mass 0."""

    def advance(self, state: Any, symbol: Symbol, /) -> Hashable:
        """The state after one more symbol. A learner adds `intervene`, for the agent's symbols."""


@dataclass(frozen=True, init=False)
class State:
    """A state of an automaton. It stays where `next` has no entry.

    `demanded` replaces `emit` while the agent holds a slot, which breaks the premise `primitive`.
    """

    emit: Row
    next: Mapping[Symbol, str]
    demanded: Row

    def __init__(
        self,
        emit: Mapping[Symbol, Number],
        next: Mapping[Symbol, str] | None = None,
        demanded: Mapping[Symbol, Number] | None = None,
    ) -> None:
        object.__setattr__(self, "emit", Row(emit))
        object.__setattr__(self, "next", dict(next or {}))
        object.__setattr__(self, "demanded", self.emit if demanded is None else Row(demanded))


@dataclass(frozen=True)
class Automaton:
    """A generator with finitely many named states."""

    start: str
    states: Mapping[str, State]

    def __post_init__(self) -> None:
        targets = (name for state in self.states.values() for name in state.next.values())
        for name in (self.start, *targets):
            if name not in self.states:
                raise InvalidInput(unknown("state", name, self.states))

    def emit(self, state: str) -> Row:
        return self.states[state].emit

    def demanded(self, state: str) -> Row:
        return self.states[state].demanded

    def advance(self, state: str, symbol: Symbol) -> str:
        return self.states[state].next.get(symbol, state)


def memoryless(chances: Mapping[Symbol, Number]) -> Automaton:
    """The generator that draws every symbol from the same row."""
    return Automaton("only", {"only": State(chances)})


@dataclass(frozen=True)
class PrefixRule:
    """A generator given as a plain function of the prefix. No two of its histories merge."""

    emit: Callable[[Token], Mapping[Symbol, Number]]
    start: Token = field(default=(), init=False)

    def advance(self, prefix: Token, symbol: Symbol) -> Token:
        return (*prefix, symbol)


@dataclass(frozen=True)
class Resumed:
    """A generator that starts in a later state; `on_demand`, with its rows for an agent's slot."""

    generator: Generator
    start: Hashable
    on_demand: bool = False

    def emit(self, state: Hashable) -> Row:
        return row(self.generator, state, self.on_demand)

    def demanded(self, state: Hashable) -> Row:
        return row(self.generator, state, demanded=True)

    def advance(self, state: Hashable, symbol: Symbol) -> Hashable:
        return advance(self.generator, state, symbol)

    def intervene(self, state: Hashable, symbol: Symbol) -> Hashable:
        return intervene(self.generator, state, symbol)


def advance(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol that is evidence, or part of a token still under way."""
    return generator.advance(state, symbol)


def intervene(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol of the agent's finished token: as `advance`, unless it learns."""
    moved: Hashable = getattr(generator, "intervene", generator.advance)(state, symbol)
    return moved


def row(generator: Generator, state: Hashable, demanded: bool = False) -> Row:
    """ν(· | x) in this state, checked and exact."""
    emit = getattr(generator, "demanded", generator.emit) if demanded else generator.emit
    chances = emit(state)
    return chances if isinstance(chances, Row) else Row(chances)


def is_primitive(generator: Generator) -> bool:
    """Whether it reads the symbols alone, and never who holds the slot."""
    if isinstance(generator, Resumed):
        return is_primitive(generator.generator)
    if isinstance(generator, Automaton):
        return all(state.demanded == state.emit for state in generator.states.values())
    return not hasattr(generator, "demanded")


def states(
    generator: Generator, symbols: Iterable[Symbol], gate: Iterable[int] = ()
) -> Iterator[Hashable]:
    """The state before each symbol and after the last. Where `gate` is 1, it is an intervention."""
    yield (state := generator.start)
    for symbol, own in zip(symbols, chain(gate, repeat(0)), strict=False):
        yield (state := (intervene if own else advance)(generator, state, symbol))


def resume(
    generator: Generator,
    prefix: Iterable[Symbol],
    on_demand: bool = False,
    gate: Iterable[int] = (),
) -> Resumed:
    """ν(· | x ·): the generator as it goes on after a prefix."""
    *_, state = states(generator, prefix, gate)
    if isinstance(generator, Resumed):
        return Resumed(generator.generator, state, on_demand or generator.on_demand)
    return Resumed(generator, state, on_demand)


def steps(
    generator: Generator, symbols: Sequence[Symbol], gate: Iterable[int] = ()
) -> Iterator[Fraction]:
    """ν(x_k | x_<k) for each k. Never a ratio of masses, so it goes on past a 0."""
    for symbol, state in zip(symbols, states(generator, symbols, gate), strict=False):
        yield row(generator, state)[symbol]


def product(factors: Sequence[Fraction]) -> Fraction:
    """Multiplying halves keeps a long product from taking quadratic time."""
    if len(factors) <= 8:
        return prod(factors[1:], start=factors[0]) if factors else ONE
    return product(factors[: len(factors) // 2]) * product(factors[len(factors) // 2 :])


def prefix_mass(generator: Generator, symbols: Iterable[Symbol]) -> Fraction:
    """ν(x), the product of the steps."""
    return product(list(steps(generator, tuple(symbols))))
