"""Generators: one-step rules ν(σ | x), and the masses ν(x) that they give to prefixes."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, repeat
from typing import Any, Protocol

from uiai import inputs
from uiai.inputs import BuiltIn, Row, Symbol, Symbols, Token, is_built_in
from uiai.numbers.rational import Number, product
from uiai.numbers.rows import Counts


class Generator(Protocol):
    """A rule ν(σ | x) ≥ 0 with Σ_σ ν(σ | x) ≤ 1. Its state is all that it keeps of the prefix x.

    One that learns also has `intervene`, which is like `advance`, but for the agent's symbols.
    One that is not primitive also has `demanded`, which is like `emit`, but for the agent's slots.
    """

    @property
    def start(self) -> Hashable:
        """The state at the empty prefix."""

    def emit(self, state: Any, /) -> Mapping[Symbol, Number]:
        """ν(· | x), for every prefix x, also one of mass 0."""

    def advance(self, state: Any, symbol: Symbol, /) -> Hashable:
        """The state after one more symbol."""


def row(generator: Generator, state: Hashable, demanded: bool = False) -> Row:
    """ν(· | x): the chance of each next symbol, in the state to which x has led."""
    emit: Any = getattr(generator, "demanded", generator.emit) if demanded else generator.emit
    chances: Row = emit(state) if is_built_in(generator) else inputs.watched_row(emit, state)
    return chances


def counts(generator: Any, state: Hashable, demanded: bool = False) -> Counts:
    """The same row as integers over one denominator, which our learners find more quickly."""
    if demanded or not is_built_in(generator):
        return row(generator, state, demanded).counts
    in_integers: Counts = generator.emit_counts(state)
    return in_integers


def advance(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol that is evidence, or part of a token still under way."""
    if is_built_in(generator):
        return generator.advance(state, symbol)
    return inputs.watched_move(generator, generator.advance, state, symbol)


def intervene(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol of the agent's finished token: as `advance`, unless it learns."""
    move = getattr(generator, "intervene", generator.advance)
    if is_built_in(generator):
        return move(state, symbol)
    return inputs.watched_move(generator, move, state, symbol)


def states(
    generator: Generator, symbols: Iterable[Symbol], gate: Iterable[int] = ()
) -> Iterator[Hashable]:
    """The state before each symbol and after the last. Where `gate` is 1, the agent wrote."""
    state = generator.start
    yield state
    for symbol, by_agent in zip(symbols, chain(gate, repeat(0)), strict=False):
        move = intervene if by_agent else advance
        state = move(generator, state, symbol)
        yield state


def steps(
    generator: Generator, symbols: Sequence[Symbol], gate: Iterable[int] = ()
) -> list[Fraction]:
    """ν(x_k | x_<k) for each k. It is never a ratio of masses, so it goes on past a 0."""
    pairs = zip(symbols, states(generator, symbols, gate), strict=False)
    return [row(generator, state)[symbol] for symbol, state in pairs]


def prefix_mass(generator: Generator, symbols: Symbols) -> Fraction:
    """ν(x) = Π_k ν(x_k | x_<k), a semimeasure."""
    generator, symbols = inputs.as_generator_and_prefix(generator, symbols)
    return product(steps(generator, symbols))


def is_measure(generator: Any) -> bool:
    """Whether every row is known to sum to 1. Of a user's generator, that is never known."""
    return is_built_in(generator) and bool(generator.is_measure)


def is_primitive(generator: Generator) -> bool:
    """Whether it reads the symbols alone, and never who holds the slot."""
    return getattr(generator, "is_primitive", not hasattr(generator, "demanded"))


@dataclass(frozen=True)
class Resumed(BuiltIn):
    """A generator that starts in a later state; `on_demand`, with its rows for an agent's slot."""

    generator: Generator
    start: Hashable
    on_demand: bool = False

    def emit(self, state: Hashable) -> Row:
        return row(self.generator, state, self.on_demand)

    def emit_counts(self, state: Hashable) -> Counts:
        return counts(self.generator, state, self.on_demand)

    def demanded(self, state: Hashable) -> Row:
        return row(self.generator, state, demanded=True)

    def advance(self, state: Hashable, symbol: Symbol) -> Hashable:
        return advance(self.generator, state, symbol)

    def intervene(self, state: Hashable, symbol: Symbol) -> Hashable:
        return intervene(self.generator, state, symbol)

    @property
    def is_measure(self) -> bool:
        return is_measure(self.generator)

    @property
    def is_primitive(self) -> bool:
        return is_primitive(self.generator)


def resume(
    generator: Generator,
    prefix: Iterable[Symbol],
    on_demand: bool = False,
    gate: Iterable[int] = (),
) -> Resumed:
    """ν(· | x ·): the generator as it goes on after the prefix x."""
    *_, state = states(generator, prefix, gate)
    if isinstance(generator, Resumed):
        return Resumed(generator.generator, state, on_demand or generator.on_demand)
    return Resumed(generator, state, on_demand)


@dataclass(frozen=True, init=False)
class PrefixRule(BuiltIn):
    """A generator given as a function from x to ν(· | x). No two of its histories merge."""

    function: Callable[[Token], Mapping[Symbol, Number]]

    start = ()

    def __init__(self, emit: Callable[[Token], Mapping[Symbol, Number]]) -> None:
        vars(self)["function"] = inputs.as_function(emit, "prefix")

    def emit(self, prefix: Token) -> Row:
        return inputs.watched_row(self.function, prefix)

    def advance(self, prefix: Token, symbol: Symbol) -> Token:
        return (*prefix, symbol)
