"""Certified brackets on the infinite mixture, from what a budget lets us see of it.

A run that has not finished may yet write any symbol, and a program that is not listed may do
anything. Each bracket lies inside those of all smaller budgets.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import fmpq

from uiai.errors import LimitExceeded
from uiai.inputs import Symbol, Symbols, Token, as_prefix, check_alphabet, check_known
from uiai.model.history import History, Turn, as_history, gate_sequence, stream
from uiai.model.standard import ONE_SYMBOL
from uiai.model.tokens import TokenRule, as_rule, block_law
from uiai.numbers.rational import ONE, from_flint
from uiai.universal.budgets import Budget
from uiai.universal.code import count, kraft_sum
from uiai.universal.generator import ProgramGenerator, Suffix
from uiai.universal.machine import may_halt

MAX_RUNS = 30_000_000
"""Programs × the symbols that are asked about."""

Range: TypeAlias = tuple[fmpq, fmpq]


class Bracket(NamedTuple):
    low: Fraction
    high: Fraction

    def within(self, other: "Bracket") -> bool:
        return other.low <= self.low and self.high <= other.high

    def __str__(self) -> str:
        """Rounded outwards, so that what is shown still encloses the value."""
        down, up = (Context(prec=6, rounding=way) for way in (ROUND_FLOOR, ROUND_CEILING))
        low = down.divide(self.low.numerator, self.low.denominator)
        return f"[{low:g}, {up.divide(self.high.numerator, self.high.denominator):g}]"


def mass_bracket(alphabet: Iterable[Symbol], symbols: Symbols, bits: int, steps: int) -> Bracket:
    """M(x). The lower end is the budgeted class's own mass."""
    known = check_alphabet(alphabet)
    return interventional_bracket(known, [Turn("world", as_prefix(symbols, known))], bits, steps)


def interventional_bracket(
    alphabet: Iterable[Symbol], history: History, bits: int, steps: int
) -> Bracket:
    """M(âo)."""
    low, high = fmpq(0), fmpq(0)
    for weight, (least, most), _ in _survey(alphabet, history, [], Budget(bits, steps)):
        low, high = low + weight * least, high + weight * most
    return Bracket(from_flint(low), from_flint(high) + 1 - kraft_sum(bits))


def action_brackets(
    alphabet: Iterable[Symbol],
    history: History,
    bits: int,
    steps: int,
    rule: TokenRule = ONE_SYMBOL,
) -> dict[Token, Bracket]:
    """M(a | h) = N / (N + R) for each token: N is the mass that goes on to write a, R the rest."""
    symbols, rule = check_alphabet(alphabet), as_rule(rule)
    check_known("symbol", [] if rule.end is None else [rule.end], symbols)
    gate_factors = block_law(lambda _: dict.fromkeys(symbols, ONE), rule)
    tokens = sorted(gate_factors)
    # For each token: the least N, the most R, the most N and the least R of the listed programs.
    sums = [[fmpq(0)] * 4 for _ in tokens]
    for weight, (least, most), chances in _survey(symbols, history, tokens, Budget(bits, steps)):
        for totals, (low, high) in zip(sums, chances, strict=True):
            parts = least * low, most * (1 - low), most * high, least * (1 - high)
            totals[:] = (total + weight * part for total, part in zip(totals, parts, strict=True))
    unlisted = 1 - kraft_sum(bits)
    brackets = {}
    for token, totals in zip(tokens, sums, strict=True):
        least_n, most_r, most_n, least_r = map(from_flint, totals)
        lowest = least_n / (least_n + most_r + unlisted)
        highest = (most_n + unlisted) / (most_n + unlisted + least_r)
        brackets[token] = Bracket(lowest * gate_factors[token], highest * gate_factors[token])
    return brackets


def _survey(
    alphabet: Iterable[Symbol], history: History, tokens: Sequence[Token], budget: Budget
) -> Iterator[tuple[fmpq, Range, list[Range]]]:
    """Each listed program's weight, and the ranges of its likelihood and of its token chances."""
    symbols, history = check_alphabet(alphabet), as_history(history)
    past, gate = stream(history), gate_sequence(history)
    check_known("symbol", past, symbols)
    generators = budget.generators(symbols)
    if count(budget.bits) * (len(past) + sum(map(len, tokens))) > MAX_RUNS:
        raise LimitExceeded(
            f"bits: this would run programs more than {MAX_RUNS:,} times, the limit; "
            "lower bits, or shorten the history or the tokens"
        )
    for generator, length in generators:
        likelihood, state = _range(generator, generator.start, past, gate)
        if likelihood[1]:
            chances = [_range(generator, state, a, [0] * len(a))[0] for a in tokens]
            yield fmpq(1, 2**length), likelihood, chances


def _range(
    generator: ProgramGenerator, state: Suffix, symbols: Token, gate: Sequence[int]
) -> tuple[Range, Suffix]:
    """The least and the most that the unbudgeted program gives the world's symbols."""
    low = high = fmpq(1)
    for symbol, own in zip(symbols, gate, strict=True):
        if not own:
            chances = generator.output(state).chances
            found = chances[generator.alphabet.index(symbol)]
            unfinished = 1 - sum(chances) if may_halt(generator.program) else 0
            low, high = low * found, high * (found + unfinished)
            if not high:
                break
        state = generator.advance(state, symbol)
    return (low, high), state
