"""What a generator is, its rows, and the symbols that it knows."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Set
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, Protocol, TypeAlias

from uiai.errors import InvalidInput, at, inside, quoted
from uiai.model.inputs import Symbol, Token, as_name, as_table, check_known
from uiai.numbers.rational import Number, brief, probability

ZERO, ONE = Fraction(0), Fraction(1)

Mentions: TypeAlias = Iterable[tuple[tuple[str | int, ...], Iterable[Symbol]]]
"""The symbols that a generator names, with the keys under which a file would have them."""


def total(values: Collection[Fraction]) -> Fraction:
    """The sum. Reducing once, and not at each step, is quicker."""
    common = lcm(*[value.denominator for value in values])
    return Fraction(sum([v.numerator * (common // v.denominator) for v in values]), common)


class Row(dict[Symbol, Fraction]):
    """The chances of the next symbol. They sum to at most 1; a symbol left out has chance 0."""

    def __init__(self, chances: Mapping[Any, Number], key: Callable[[Any], str] = as_name) -> None:
        exact = as_table(chances, key, probability)
        super().__init__({symbol: chance for symbol, chance in exact.items() if chance})
        self.named: Token = chances.named if isinstance(chances, Row) else tuple(exact)
        if (mass := total(self.values())).numerator > mass.denominator:
            raise InvalidInput(f"the chances sum to {brief(mass)}, which is over 1")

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


class BuiltIn:
    """A generator of ours. It was checked when it was made, so its moves are not."""


def is_built_in(generator: object) -> bool:
    """A user's subclass is not: its keys need no longer say what it does."""
    return isinstance(generator, BuiltIn) and type(generator).__module__.startswith("uiai.")


class Listable(BuiltIn):
    """One that can list the symbols that it names."""

    def mentions(self) -> Mentions:
        raise NotImplementedError

    @cached_property
    def known_symbols(self) -> tuple[frozenset[Symbol], bool]:
        return frozenset().union(*[symbols for _, symbols in self.mentions()]), True


def row(generator: Generator, state: Hashable, demanded: bool = False) -> Row:
    """ν(· | x) in this state, checked and exact."""
    emit = getattr(generator, "demanded", generator.emit) if demanded else generator.emit
    chances = emit(state)
    if isinstance(chances, Row):
        return chances
    try:
        exact = Row(chances)
        if exact.named != tuple(chances):  # its `advance` would look for 1, and be given "1"
            raise InvalidInput(f"its symbols must be strings, not {quoted(list(chances))}")
    except InvalidInput:
        with at(f"the row of {type(generator).__name__} in the state {quoted(state)}"):
            raise
    return exact


def is_primitive(generator: Generator) -> bool:
    """Whether it reads the symbols alone, and never who holds the slot."""
    return getattr(generator, "is_primitive", not hasattr(generator, "demanded"))


def mentions(generator: Generator) -> Mentions:
    """Of a generator that cannot list its symbols, those of its first row."""
    if isinstance(generator, Listable):
        return generator.mentions()
    return [(("emit",), row(generator, generator.start).named)]


def known_symbols(generator: Generator) -> tuple[frozenset[Symbol], bool]:
    """The symbols that a generator is seen to know, and whether those are all."""
    if isinstance(declared := getattr(generator, "alphabet", None), tuple):
        return frozenset(declared), True
    if isinstance(generator, Listable):
        return generator.known_symbols
    return frozenset(row(generator, generator.start).named), False


def check_mentions(generator: Generator, alphabet: Set[Symbol]) -> None:
    if isinstance(generator, Listable) and generator.known_symbols[0] <= alphabet:
        return
    for path, symbols in mentions(generator):
        with inside(*path):
            check_known("symbol", symbols, alphabet)
