"""Tokens: where the gate ends them, and the law that a generator gives them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import TypeAlias

from uiai import inputs
from uiai.inputs import Symbol, Token, read_at, set_field
from uiai.model.divergence import BOTTOM, Bottom, Outcome, complete
from uiai.model.semimeasure import Generator, row, states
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
        set_field(self, "max_length", inputs.as_max_length, 1 if max_length is None else max_length)
        vars(self)["end"] = None if end is None else read_at("end", inputs.as_symbol, end)
        set_field(self, "stop", probability, stop)
        if max_length is None:
            inputs.check_rule_without_length(self.end, self.stop)

    def ending(self, length: int, last: Symbol) -> Fraction:
        """The chance that the gate ends a token of this length and last symbol."""
        return ONE if length >= self.max_length or last == self.end else self.stop

    def __call__(self, token: Token) -> Fraction:
        """The chance that the gate ends the token here."""
        return self.ending(len(token), token[-1])

    def allows(self, token: Token) -> bool:
        """Whether the gate can let this token run to its last symbol and end it there."""
        goes_on = all(self.ending(k, symbol) != 1 for k, symbol in enumerate(token[:-1], 1))
        return bool(token) and goes_on and self(token) > 0


def token_law(generator: Generator, rule: TokenRule) -> Law:
    """ν(a) = Π_k ν(a_k | a_<k), times the gate's chances of going on and then of stopping.

    It is the law of the generator's next token. For ν(a | x), `resume` the generator after x.
    """
    generator, rule = inputs.as_generator(generator), as_rule(rule)
    return block_law(symbol_rule(generator), rule)


def symbol_rule(generator: Generator) -> NextSymbol:
    """The function from the token so far, a_<k, to ν(· | a_<k)."""
    return lambda prefix: row(generator, list(states(generator, prefix))[-1])


def block_law(next_symbol: NextSymbol, ending: Callable[[Token], Fraction]) -> Law:
    """The law of a token written symbol by symbol, where `ending` is the chance that it stops."""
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
        inputs.check_tokens(len(law) + len(unfinished))
    return law


def draw(law: Mapping[Outcome, Fraction], rng: Random) -> Outcome | Bottom:
    """One outcome with exactly its chance, or ⊥ with the chance that is missing."""
    left = ONE
    for outcome, chance in complete(law).items():
        if chance and _flip(chance / left, rng):
            return outcome
        left -= chance
    raise AssertionError(f"{BOTTOM} takes all that is left")


def _flip(chance: Fraction, rng: Random) -> bool:
    """True with exactly this chance, as it is decided by a random integer."""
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


def as_rule(value: object) -> TokenRule:
    """A token rule, a table of its keys, or just the length of every token."""
    if isinstance(value, TokenRule):
        return value
    return inputs.build(TokenRule, inputs.as_rule_table(value))
