"""Generators as they move along a prefix, and the masses that they give it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from itertools import chain, repeat
from math import prod

from uiai.model.automata import Automaton as Automaton
from uiai.model.automata import NamedStates as NamedStates
from uiai.model.automata import State as State
from uiai.model.automata import memoryless as memoryless
from uiai.model.foreign import as_generator, moves
from uiai.model.generators import ONE as ONE
from uiai.model.generators import ZERO as ZERO
from uiai.model.generators import BuiltIn as BuiltIn
from uiai.model.generators import Generator as Generator
from uiai.model.generators import Row as Row
from uiai.model.generators import is_primitive as is_primitive
from uiai.model.generators import known_symbols
from uiai.model.generators import row as row
from uiai.model.inputs import Symbol as Symbol
from uiai.model.inputs import Symbols, as_function, as_token, check_known, is_run_together
from uiai.model.inputs import Token as Token
from uiai.numbers.rational import Number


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


def as_prefix(symbols: Symbols, known: Collection[Symbol]) -> Token:
    """The argument of a mass. Where each symbol is one letter, it needs no spaces."""
    token = as_token(symbols)
    if isinstance(symbols, str) and len(token) == 1 and all(len(symbol) == 1 for symbol in known):
        return tuple(token[0])
    return token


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


def product(factors: Sequence[Fraction]) -> Fraction:
    """Multiplying halves keeps a long product from taking quadratic time."""
    if len(factors) > 16:
        return product(factors[: len(factors) // 2]) * product(factors[len(factors) // 2 :])
    if factors and not isinstance(factors[0], Fraction):  # the oracle's rationals and balls
        return prod(factors[1:], start=factors[0])
    # Reducing once, and not at each step, is quicker.
    return Fraction(prod([f.numerator for f in factors]), prod([f.denominator for f in factors]))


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
