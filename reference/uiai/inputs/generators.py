"""Which generators are ours, and which symbols a generator knows."""

from collections.abc import Collection, Iterable, Mapping, Set
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

from uiai.errors import InvalidInput, inside
from uiai.inputs.chances import NextState
from uiai.inputs.guards import try_out, watched_row
from uiai.inputs.plain import (
    Symbol,
    Symbols,
    Token,
    Value,
    as_token,
    check_known,
    is_run_together,
    read_at,
)
from uiai.numbers.rational import floats_allowed
from uiai.numbers.rows import Counts

Mentions: TypeAlias = Iterable[tuple[tuple[str | int, ...], Iterable[Symbol]]]
"""The symbols that a generator names, with the keys under which a file would have them."""

_OURS: set[type] = set()


class BuiltIn:
    """A generator of ours. Its `emit` gives a `Row`, and its moves need no watch."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("uiai."):  # a user's subclass may change anything
            _OURS.add(cls)

    @property
    def is_measure(self) -> bool:
        """Whether it is known that no state has missing mass."""
        return False

    def emit_counts(self: Any, state: Any) -> Counts:
        """`emit` in integers."""
        counts: Counts = self.emit(state).counts
        return counts


def is_built_in(generator: object) -> bool:
    return type(generator) in _OURS


def as_generator(value: Value) -> Value:
    if not is_built_in(value):
        try_out(value)
    return value


class Listable(BuiltIn):
    """A generator that can list the symbols that it names."""

    def mentions(self) -> Mentions:
        raise NotImplementedError

    @cached_property
    def _listed(self) -> frozenset[Symbol]:
        return frozenset().union(*[symbols for _, symbols in self.mentions()])

    def known_symbols(self) -> tuple[frozenset[Symbol], bool]:
        return self._listed, True


@floats_allowed()
def _first_symbols(generator: Any) -> Token:
    return watched_row(generator.emit, generator.start).named


def mentions(generator: Any) -> Mentions:
    """Of a generator that cannot list its symbols, those of its first row."""
    if isinstance(generator, Listable):
        return generator.mentions()
    return [(("emit",), _first_symbols(generator))]


def known_symbols(generator: Any) -> tuple[frozenset[Symbol], bool]:
    """The symbols that a generator is seen to know, and whether those are all."""
    if isinstance(declared := getattr(generator, "alphabet", None), tuple):
        return frozenset(declared), True
    if isinstance(generator, Listable):
        return generator.known_symbols()
    return frozenset(_first_symbols(generator)), False


def check_mentions(generator: object, alphabet: Set[Symbol]) -> None:
    if isinstance(generator, Listable) and generator.known_symbols()[0] <= alphabet:
        return
    for path, symbols in mentions(generator):
        with inside(*path):
            check_known("symbol", symbols, alphabet)


class CheckedClass(tuple[Value, ...], Listable):
    """What the checks need of a mixture: a tuple of hypotheses, and the symbols that they know."""

    alphabet: tuple[Symbol, ...] | None = None
    """That of its instance, if it is an instance's class or a belief about one."""

    def over(self, alphabet: tuple[Symbol, ...]) -> Self:
        """The same class over an alphabet, which must hold every symbol that it mentions."""
        if self.alphabet == alphabet:
            return self
        check = partial(check_mentions, alphabet=set(alphabet))
        for index, generator in enumerate(self._generators()):
            read_at(index, check, generator)
        mixture: Self = self.holding(self)
        mixture.alphabet = alphabet
        return mixture

    def holding(self, hypotheses: Iterable[Value]) -> Any:
        raise NotImplementedError

    @cached_property
    def depth(self) -> int:
        """How deep mixtures are nested in this one, which counts as 1."""
        return 1 + max(
            (g.depth for g in self._generators() if isinstance(g, CheckedClass)), default=0
        )

    def mentions(self) -> Mentions:
        for index, generator in enumerate(self._generators()):
            for path, symbols in mentions(generator):
                yield ("mixture", index, *path), symbols

    def known_symbols(self) -> tuple[frozenset[Symbol], bool]:
        symbols, are_all = zip(*map(known_symbols, self._generators()), strict=True)
        return frozenset().union(*symbols), all(are_all)

    def _generators(self: Any) -> list[Any]:
        return [p.generator for p in self]


def check_symbols(mixture: object, symbols: Iterable[Symbol]) -> None:
    """Name a symbol that no hypothesis knows. Where that cannot be told, name a likely slip."""
    known, are_all = known_symbols(mixture)
    check_known("symbol", (s for s in symbols if are_all or is_run_together(s, known)), known)


def as_prefix(symbols: Symbols, known: Collection[Symbol]) -> Token:
    """The argument of a mass. Where each symbol is one letter, it needs no spaces."""
    token = as_token(symbols)
    if isinstance(symbols, str) and len(token) == 1 and all(len(symbol) == 1 for symbol in known):
        return tuple(token[0])
    return token


def as_mixture_and_prefix(mixture: Value, symbols: Symbols) -> tuple[Value, Token]:
    prefix = as_prefix(symbols, known_symbols(mixture)[0])
    check_symbols(mixture, prefix)
    return mixture, prefix


def as_generator_and_prefix(generator: Value, symbols: Symbols) -> tuple[Value, Token]:
    """A symbol that one generator never names has chance 0, so only a likely typo is refused.

    A generator with an `alphabet`, as a mixture has, refuses every symbol that it does not know.
    """
    generator = as_generator(generator)
    if type(symbols) is tuple:
        return generator, as_token(symbols)
    known, are_all = known_symbols(generator)
    prefix = as_prefix(symbols, known)
    refuses_all = are_all and hasattr(generator, "alphabet")
    check_known("symbol", (s for s in prefix if refuses_all or _is_likely_typo(s, known)), known)
    return generator, prefix


def _is_likely_typo(symbol: Symbol, known: Collection[Symbol]) -> bool:
    return "," in symbol or is_run_together(symbol, known) or bool(get_close_matches(symbol, known))


def check_state_names(start: NextState, states: Mapping[str, Any]) -> None:
    """Every state that the start or a move leads to must exist."""

    def check(to: NextState, *path: str) -> None:
        if not (isinstance(to, str) and to in states):
            with inside(*path):
                check_known("state", [to] if isinstance(to, str) else to, states)

    check(start, "start")
    for name, state in states.items():
        if state.then is not None:
            check(state.then, "states", name, "then")
        for to in state.next.values():
            check(to, "states", name, "next")


def needs_hidden_states(start: object, states: Mapping[str, Any]) -> bool:
    return isinstance(start, Mapping) or any(
        state.then is not None or not all(isinstance(to, str) for to in state.next.values())
        for state in states.values()
    )


def check_automaton(start: NextState, states: Mapping[str, Any]) -> None:
    check_state_names(start, states)
    if needs_hidden_states(start, states):
        raise InvalidInput("`then` and chances by state need HiddenStates, not an Automaton")


def check_hidden_states(start: NextState, states: Mapping[str, Any]) -> None:
    check_state_names(start, states)
    if any(state.demanded != state.emit for state in states.values()):
        raise InvalidInput("hidden states cannot have `demanded` rows")


def state_mentions(states: Mapping[str, Any]) -> Mentions:
    for name, state in states.items():
        path = () if name == "only" and len(states) == 1 else ("states", name)
        yield (*path, "emit"), state.emit.named
        yield (*path, "next"), state.next
        yield (*path, "demanded"), state.demanded.named
