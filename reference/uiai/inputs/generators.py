"""What a generator is, its rows, and the symbols that it knows."""

from collections.abc import Collection, Hashable, Iterable, Set
from functools import cached_property
from typing import Any, TypeAlias

from uiai.errors import InvalidInput, at, inside, quoted
from uiai.inputs.chances import Row
from uiai.inputs.plain import Symbol, Symbols, Token, as_token, check_known, is_run_together

Mentions: TypeAlias = Iterable[tuple[tuple[str | int, ...], Iterable[Symbol]]]
"""The symbols that a generator names, with the keys under which a file would have them."""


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


def row(generator: Any, state: Hashable, demanded: bool = False) -> Row:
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


def mentions(generator: Any) -> Mentions:
    """Of a generator that cannot list its symbols, those of its first row."""
    if isinstance(generator, Listable):
        return generator.mentions()
    return [(("emit",), row(generator, generator.start).named)]


def known_symbols(generator: Any) -> tuple[frozenset[Symbol], bool]:
    """The symbols that a generator is seen to know, and whether those are all."""
    if isinstance(declared := getattr(generator, "alphabet", None), tuple):
        return frozenset(declared), True
    if isinstance(generator, Listable):
        return generator.known_symbols
    return frozenset(row(generator, generator.start).named), False


def check_mentions(generator: Any, alphabet: Set[Symbol]) -> None:
    if isinstance(generator, Listable) and generator.known_symbols[0] <= alphabet:
        return
    for path, symbols in mentions(generator):
        with inside(*path):
            check_known("symbol", symbols, alphabet)


def as_prefix(symbols: Symbols, known: Collection[Symbol]) -> Token:
    """The argument of a mass. Where each symbol is one letter, it needs no spaces."""
    token = as_token(symbols)
    if isinstance(symbols, str) and len(token) == 1 and all(len(symbol) == 1 for symbol in known):
        return tuple(token[0])
    return token


def check_symbols(mixture: Any, symbols: Token) -> None:
    """Name a symbol that no hypothesis knows. Where that cannot be told, name a likely slip."""
    known, are_all = known_symbols(mixture)
    check_known("symbol", (s for s in symbols if are_all or is_run_together(s, known)), known)
