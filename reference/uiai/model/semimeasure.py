"""Generators: one-step rules ν(σ | x), and the prefix masses that they give."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, islice, repeat
from math import prod
from typing import Any, Protocol, TypeAlias

from uiai.errors import InvalidInput, at, inside, quoted
from uiai.model.foreign import changed_in_place, check_members, contents, fingerprint, watched
from uiai.model.inputs import Symbol as Symbol
from uiai.model.inputs import (
    Symbols,
    as_function,
    as_name,
    as_symbol,
    as_table,
    as_token,
    build,
    check_known,
    is_run_together,
)
from uiai.model.inputs import Token as Token
from uiai.numbers.rational import Number, brief, probability

ZERO, ONE = Fraction(0), Fraction(1)

Mentions: TypeAlias = Iterator[tuple[tuple[str | int, ...], Iterable[Symbol]]]
"""The symbols that a generator names, with the keys under which a file would have them."""


class Row(dict[Symbol, Fraction]):
    """The chances of the next symbol. They sum to at most 1; a symbol left out has chance 0."""

    def __init__(self, chances: Mapping[Any, Number]) -> None:
        exact = as_table(chances, as_name, probability)
        super().__init__((symbol, chance) for symbol, chance in exact.items() if chance)
        self.named: Token = chances.named if isinstance(chances, Row) else tuple(exact)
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


class BuiltIn:
    """A generator of ours. It was checked when it was made, so its moves are not.

    One that can list all the symbols it knows has `mentions()`.
    """


Target: TypeAlias = str | Mapping[str, Fraction]
"""A state's name, or chances by state."""


def as_target(value: object) -> Target:
    if isinstance(value, str) or not isinstance(value, Mapping):
        return as_name(value)
    chances = as_table(value, as_name, probability)
    if (total := sum(chances.values(), ZERO)) != 1:
        raise InvalidInput(f"the chances by state sum to {brief(total)}, and must sum to 1")
    return chances


def _as_row(chances: Mapping[Any, Number]) -> Row:
    exact = Row(chances)
    for symbol in exact.named:
        as_symbol(symbol)
    return exact


@dataclass(frozen=True, init=False)
class State:
    """A state with its row. A symbol moves it by `next`, or else by `then`, or else it stays.

    `demanded` replaces `emit` while the agent holds a slot, which breaks the premise `primitive`.
    `then` and chances by state are for `HiddenStates`.
    """

    emit: Row
    next: Mapping[Symbol, Any]
    demanded: Row
    then: Target | None

    def __init__(
        self,
        emit: Mapping[Any, Number],
        next: Mapping[Any, str | int | Mapping[Any, Number]] | None = None,
        demanded: Mapping[Any, Number] | None = None,
        then: str | int | Mapping[Any, Number] | None = None,
    ) -> None:
        fields = vars(self)
        with inside("emit"):
            fields["emit"] = _as_row(emit)
        with inside("next"):
            fields["next"] = {} if next is None else as_table(next, as_symbol, as_target)
        with inside("demanded"):
            fields["demanded"] = self.emit if demanded is None else _as_row(demanded)
        with inside("then"):
            fields["then"] = None if then is None else as_target(then)

    @property
    def is_hidden(self) -> bool:
        return self.then is not None or not all(isinstance(t, str) for t in self.next.values())


def as_state(value: object) -> State:
    return value if isinstance(value, State) else build(State, value)


@dataclass(frozen=True, init=False)
class NamedStates(BuiltIn):
    states: Mapping[str, State]

    def __init__(self, start: Target, states: Mapping[Any, State]) -> None:
        with inside("states"):
            vars(self)["states"] = as_table(states, as_name, as_state)
        self._check(start, "start")
        for name, state in self.states.items():
            self._check({} if state.then is None else state.then, "states", name, "then")
            for target in state.next.values():
                self._check(target, "states", name, "next")

    def _check(self, target: Target, *path: str) -> None:
        with inside(*path):
            check_known("state", [target] if isinstance(target, str) else target, self.states)

    def mentions(self) -> Mentions:
        for name, state in self.states.items():
            path = () if name == "only" and len(self.states) == 1 else ("states", name)
            yield (*path, "emit"), state.emit.named
            yield (*path, "next"), state.next
            yield (*path, "demanded"), state.demanded.named


@dataclass(frozen=True, init=False)
class Automaton(NamedStates):
    """A generator with finitely many named states, which the symbols move without chance."""

    start: str

    def __init__(self, start: str | int, states: Mapping[Any, State]) -> None:
        with inside("start"):
            first = as_target(start)
        super().__init__(first, states)
        if not isinstance(first, str) or any(state.is_hidden for state in self.states.values()):
            raise InvalidInput("`then` and chances by state need HiddenStates, not an Automaton")
        vars(self)["start"] = first

    def emit(self, state: str) -> Row:
        return self.states[state].emit

    def demanded(self, state: str) -> Row:
        return self.states[state].demanded

    def advance(self, state: str, symbol: Symbol) -> str:
        moved: str = self.states[state].next.get(symbol, state)
        return moved

    @cached_property
    def is_primitive(self) -> bool:
        return all(state.demanded == state.emit for state in self.states.values())


def memoryless(chances: Mapping[Any, Number]) -> Automaton:
    """The generator that draws every symbol from the same row."""
    return Automaton("only", {"only": State(chances)})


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


def advance(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol that is evidence, or part of a token still under way."""
    return _move(generator, own=False)(state, symbol)


def intervene(generator: Generator, state: Hashable, symbol: Symbol) -> Hashable:
    """The state after a symbol of the agent's finished token: as `advance`, unless it learns."""
    return _move(generator, own=True)(state, symbol)


def _move(generator: Generator, own: bool) -> Callable[[Any, Symbol], Hashable]:
    move = getattr(generator, "intervene", generator.advance) if own else generator.advance
    return move if isinstance(generator, BuiltIn) else partial(watched, generator, move)


def is_primitive(generator: Generator) -> bool:
    """Whether it reads the symbols alone, and never who holds the slot."""
    return getattr(generator, "is_primitive", not hasattr(generator, "demanded"))


def as_generator(value: Any) -> Generator:
    """A generator. A user's own is tried on its first moves, which must leave all as it was."""
    generator: Generator = value
    if isinstance(value, BuiltIn):
        return generator
    check_members(value)
    start = generator.start
    fingerprint(start)
    first, before = row(generator, start), contents(start)
    for symbol in islice(first, 4):
        for move in (advance, intervene):
            move(generator, start, symbol)
            if row(generator, start) != first or contents(start) != before:
                raise changed_in_place(generator)
    return generator


def _lists_its_symbols(generator: Generator) -> bool:
    return isinstance(generator, BuiltIn) and hasattr(generator, "mentions")


def mentions(generator: Any) -> Mentions:
    """Of a generator that cannot list its symbols, those of its first row."""
    if _lists_its_symbols(generator):
        yield from generator.mentions()
    else:
        yield ("emit",), row(generator, generator.start).named


def known_symbols(generator: Generator) -> tuple[frozenset[Symbol], bool]:
    """The symbols that a generator is seen to know, and whether those are all."""
    if isinstance(declared := getattr(generator, "alphabet", None), tuple):
        return frozenset(declared), True
    if isinstance(generator, BuiltIn) and hasattr(generator, "known_symbols"):
        return generator.known_symbols  # type: ignore[no-any-return]
    named = frozenset(symbol for _, symbols in mentions(generator) for symbol in symbols)
    return named, _lists_its_symbols(generator)


def check_mentions(generator: Generator, alphabet: Collection[Symbol]) -> None:
    for path, symbols in mentions(generator):
        with inside(*path):
            check_known("symbol", symbols, alphabet)


def as_prefix(symbols: Symbols, known: Collection[Symbol]) -> Token:
    """The argument of a mass. Where each symbol is one letter, it needs no spaces."""
    token = as_token(symbols)
    if isinstance(symbols, str) and len(token) == 1 and all(len(symbol) == 1 for symbol in known):
        return tuple(token[0])
    return token


def states(
    generator: Generator, symbols: Iterable[Symbol], gate: Iterable[int] = ()
) -> Iterator[Hashable]:
    """The state before each symbol and after the last. Where `gate` is 1, it is an intervention."""
    moves = _move(generator, own=False), _move(generator, own=True)
    yield (state := generator.start)
    for symbol, own in zip(symbols, chain(gate, repeat(0)), strict=False):
        yield (state := moves[own](state, symbol))


def resume(
    generator: Generator,
    prefix: Iterable[Symbol],
    on_demand: bool = False,
    gate: Iterable[int] = (),
) -> Resumed:
    """ν(· | x ·): the generator as it goes on after a prefix."""
    *_, state = states(generator, prefix, gate) if prefix else [generator.start]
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


def prefix_mass(generator: Generator, symbols: Symbols) -> Fraction:
    """ν(x), the product of the steps."""
    generator = as_generator(generator)
    if type(symbols) is not tuple:
        known, _ = known_symbols(generator)
        symbols = as_prefix(symbols, known)
        # One generator need not know the whole alphabet, so only a likely slip is refused.
        slips = (s for s in symbols if is_run_together(s, known) or get_close_matches(s, known))
        check_known("symbol", slips, known)
    return product(list(steps(generator, as_token(symbols))))
