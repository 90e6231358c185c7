"""Tokens: where the gate ends them, and the law that a generator gives them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import TypeAlias

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.model.divergence import BOTTOM, Bottom, Outcome, complete
from uiai.model.semimeasure import ONE, ZERO, Generator, Symbol, Token, resume, row
from uiai.numbers.rational import Number, probability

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

    def __init__(self, max_length: int = 1, end: Symbol | None = None, stop: Number = 0) -> None:
        if not isinstance(max_length, int) or max_length < 1:
            raise InvalidInput(f"max_length must be an integer from 1 up, not {quoted(max_length)}")
        if max_length > limits.TOKEN_LENGTH:
            raise LimitExceeded(
                f"max_length is past the limit of {limits.TOKEN_LENGTH:,} symbols; lower it"
            )
        object.__setattr__(self, "max_length", max_length)
        object.__setattr__(self, "end", end)
        object.__setattr__(self, "stop", probability(stop))

    def ending(self, length: int, last: Symbol) -> Fraction:
        """The chance that the gate ends a token of this length and last symbol."""
        return ONE if length >= self.max_length or last == self.end else self.stop

    def __call__(self, token: Token) -> Fraction:
        return self.ending(len(token), token[-1])

    def allows(self, token: Token) -> bool:
        """Whether the gate can let this token run to its last symbol and end it there."""
        goes_on = all(self.ending(k, symbol) != 1 for k, symbol in enumerate(token[:-1], 1))
        return bool(token) and goes_on and self(token) > 0


def block_law(next_symbol: NextSymbol, ending: Callable[[Token], Fraction]) -> Law:
    """The law of a token written symbol by symbol, with the gate's continue and stop factors."""
    law: Law = {}
    unfinished: list[tuple[Token, Fraction]] = [((), ONE)]
    while unfinished:
        prefix, reach = unfinished.pop()
        for symbol, chance in next_symbol(prefix).items():
            token, mass = (*prefix, symbol), reach * chance
            stop = ending(token)
            if mass and stop:
                law[token] = mass * stop
            if mass and stop != 1:
                unfinished.append((token, mass * (1 - stop)))
        check_tokens(len(law) + len(unfinished))
    return law


def token_law(generator: Generator, rule: TokenRule) -> Law:
    """ν(a): the law of the generator's next token. For ν(a | x), `resume` it after x."""
    return block_law(lambda prefix: row(generator, resume(generator, prefix).start), rule)


def check_tokens(count: int) -> None:
    if count > limits.TOKENS:
        raise LimitExceeded(
            f"max_length: one slot has more than {limits.TOKENS:,} tokens, the limit; "
            "lower max_length, or give the tokens an `end` symbol"
        )


def draw(law: Mapping[Outcome, Fraction], rng: Random) -> Outcome | Bottom:
    """One outcome with exactly its chance, or ⊥: each is decided by a random integer."""
    left = ONE
    for outcome, chance in complete(law).items():
        if chance > ZERO and _flip(chance / left, rng):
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
