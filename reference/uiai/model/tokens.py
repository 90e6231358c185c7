"""Tokens: where the gate ends them, and the law that a generator gives them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from random import Random
from typing import TypeAlias

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.inputs import (
    Symbol,
    Token,
    as_generator,
    as_symbol,
    as_whole,
    build,
    check_tokens,
    expected,
    read_at,
    set_field,
)
from uiai.model.divergence import BOTTOM, Bottom, Outcome, complete
from uiai.model.semimeasure import Generator, resume, row
from uiai.numbers.rational import ONE, Number, probability

Law: TypeAlias = dict[Token, Fraction]
"""The tokens of positive chance. What is missing from 1 is the chance of ⊥."""

NextSymbol: TypeAlias = Callable[[Token], Mapping[Symbol, Fraction]]
"""The chances of the next symbol, given the token so far."""


@dataclass(frozen=True, init=False)
class TokenRule:
    """A token ends at `max_length` symbols, after the symbol `end`, or else with chance `stop`."""

    max_length: int
    end: Symbol | None
    stop: Fraction

    def __init__(
        self, max_length: int | None = None, end: Symbol | int | None = None, stop: Number = 0
    ) -> None:
        set_field(self, "max_length", _as_length, 1 if max_length is None else max_length)
        vars(self)["end"] = None if end is None else read_at("end", as_symbol, end)
        set_field(self, "stop", probability, stop)
        if max_length is None and (end is not None or self.stop):
            key = "stop" if end is None else "end"
            raise InvalidInput(
                f"give `max_length` too; a token of one symbol has no use for `{key}`"
            )

    def ending(self, length: int, last: Symbol) -> Fraction:
        """The chance that the gate ends a token of this length and last symbol."""
        return ONE if length >= self.max_length or last == self.end else self.stop

    def __call__(self, token: Token) -> Fraction:
        return self.ending(len(token), token[-1])

    def allows(self, token: Token) -> bool:
        """Whether the gate can let this token run to its last symbol and end it there."""
        goes_on = all(self.ending(k, symbol) != 1 for k, symbol in enumerate(token[:-1], 1))
        return bool(token) and goes_on and self(token) > 0

    def check(self, token: Token) -> None:
        if not self.allows(token):
            raise InvalidInput(f"the token rule never gives {quoted(' '.join(token))}")


def _as_length(value: object) -> int:
    if (length := as_whole(value, least=1)) > limits.TOKEN_LENGTH:
        raise LimitExceeded(f"the limit is {limits.TOKEN_LENGTH:,} symbols; lower it")
    return length


def as_rule(value: object) -> TokenRule:
    """A token rule, a table of its keys, or just the length of every token."""
    if isinstance(value, TokenRule):
        return value
    if isinstance(value, Mapping):
        return build(TokenRule, value)
    if isinstance(value, bool) or not isinstance(value, Integral | str):
        raise expected("a token rule or a length", value)
    return TokenRule(as_whole(value, least=1))


def block_law(next_symbol: NextSymbol, ending: Callable[[Token], Fraction]) -> Law:
    """The law of a token written symbol by symbol, with the gate's continue and stop factors."""
    law: Law = {}
    unfinished: list[tuple[Token, Fraction]] = [((), ONE)]
    while unfinished:
        prefix, reach = unfinished.pop()
        for symbol, chance in next_symbol(prefix).items():
            if not chance:
                continue
            token, mass = (*prefix, symbol), reach * chance if prefix else chance
            if (stop := ending(token)) == 1:
                law[token] = mass
            elif not stop:
                unfinished.append((token, mass))
            else:
                law[token] = mass * stop
                unfinished.append((token, mass * (1 - stop)))
        check_tokens(len(law) + len(unfinished))
    return law


def token_law(generator: Generator, rule: TokenRule) -> Law:
    """ν(a): the law of the generator's next token. For ν(a | x), `resume` it after x."""
    return block_law(symbol_rule(as_generator(generator)), as_rule(rule))


def symbol_rule(generator: Generator) -> NextSymbol:
    return lambda prefix: row(generator, resume(generator, prefix).start)


def draw(law: Mapping[Outcome, Fraction], rng: Random) -> Outcome | Bottom:
    """One outcome with exactly its chance, or ⊥: each is decided by a random integer."""
    left = ONE
    for outcome, chance in complete(law).items():
        if chance and _flip(chance / left, rng):
            return outcome
        left -= chance
    raise AssertionError(f"{BOTTOM} takes all that is left")


def _flip(chance: Fraction, rng: Random) -> bool:
    return rng.randrange(chance.denominator) < chance.numerator


def draw_token(next_symbol: NextSymbol, rule: TokenRule, rng: Random) -> Token | Bottom:
    """One token, symbol by symbol, or ⊥ if the writer halts inside it."""
    token: Token = ()
    while not token or not _flip(rule(token), rng):
        symbol = draw(next_symbol(token), rng)
        if symbol is BOTTOM:
            return BOTTOM
        token = (*token, symbol)
    return token
