"""Generators as they move along a prefix, and the masses that they give it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from itertools import chain, repeat
from typing import Any, Protocol

from uiai import inputs
from uiai.inputs import (
    BuiltIn,
    Row,
    Symbol,
    Symbols,
    Token,
    as_function,
    as_generator,
    as_prefix,
    as_token,
    check_known,
    is_run_together,
    known_symbols,
    moves,
)
from uiai.numbers.rational import Number, product


class Generator(Protocol):
    """A one-step rule. Its state is hashable, and is all that it keeps of the prefix."""

    @property
    def start(self) -> Hashable: ...

    def emit(self, state: Any, /) -> Mapping[Symbol, Number]:
        """ν(· | x), for every prefix x, also one of mass 0."""

    def advance(self, state: Any, symbol: Symbol, /) -> Hashable:
        """The state after one more symbol. A learner adds `intervene`, for the agent's symbols."""


def is_primitive(generator: Generator) -> bool:
    """Whether it reads the symbols alone, and never who holds the slot."""
    return getattr(generator, "is_primitive", not hasattr(generator, "demanded"))


def row(generator: Generator, state: Hashable, demanded: bool = False) -> Row:
    """ν(· | x) in this state."""
    return inputs.row(generator, state, demanded)


@dataclass(frozen=True)
class PrefixRule(BuiltIn):
    """A generator given as a plain function of the prefix. No two of its histories merge."""

    emit: Callable[[Token], Mapping[Symbol, Number]]
    start: Token = field(default=(), init=False)

    def __post_init__(self) -> None:
        as_function(self.emit, "prefix")

    def advance(self, prefix: Token, symbol: Symbol) -> Token:
        return (*prefix, symbol)


@dataclass(frozen=True)
class Resumed(BuiltIn):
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

    @property
    def is_primitive(self) -> bool:
        return is_primitive(self.generator)


def advance(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol that is evidence, or part of a token still under way."""
    return moves(generator)[0](state, symbol)


def intervene(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol of the agent's finished token: as `advance`, unless it learns."""
    return moves(generator)[1](state, symbol)


def _states(
    generator: Generator, symbols: Iterable[Symbol], gate: Iterable[int] = ()
) -> Iterator[Hashable]:
    """The state before each symbol and after the last. Where `gate` is 1, it is an intervention."""
    as_evidence, as_intervention = moves(generator)
    yield (state := generator.start)
    for symbol, own in zip(symbols, chain(gate, repeat(0)), strict=False):
        yield (state := (as_intervention if own else as_evidence)(state, symbol))


def resume(
    generator: Generator,
    prefix: Iterable[Symbol],
    on_demand: bool = False,
    gate: Iterable[int] = (),
) -> Resumed:
    """ν(· | x ·): the generator as it goes on after a prefix."""
    *_, state = _states(generator, prefix, gate)
    if isinstance(generator, Resumed):
        return Resumed(generator.generator, state, on_demand or generator.on_demand)
    return Resumed(generator, state, on_demand)


def steps(
    generator: Generator, symbols: Sequence[Symbol], gate: Iterable[int] = ()
) -> Iterator[Fraction]:
    """ν(x_k | x_<k) for each k. Never a ratio of masses, so it goes on past a 0."""
    for symbol, state in zip(symbols, _states(generator, symbols, gate), strict=False):
        yield row(generator, state)[symbol]


def _is_likely_slip(symbol: Symbol, known: Collection[Symbol]) -> bool:
    return "," in symbol or is_run_together(symbol, known) or bool(get_close_matches(symbol, known))


def prefix_mass(generator: Generator, symbols: Symbols) -> Fraction:
    """ν(x), the product of the steps."""
    generator = as_generator(generator)
    if type(symbols) is not tuple:
        known, are_all = known_symbols(generator)
        symbols = as_prefix(symbols, known)
        # Unlike a class, one generator need not know every symbol: only a likely slip is refused.
        is_class = are_all and hasattr(generator, "alphabet")
        slips = (s for s in symbols if is_class or _is_likely_slip(s, known))
        check_known("symbol", slips, known)
    return product(list(steps(generator, as_token(symbols))))
