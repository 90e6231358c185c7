"""What one request may cost. Each limit is read when it is used, so a program may raise it."""

from collections import Counter
from collections.abc import Iterable

from flint import fmpz

from uiai.errors import LimitExceeded
from uiai.model.semimeasure import Generator, row
from uiai.model.tokens import TokenRule

LINE_BYTES = 64 * 2**20
STEPS = 10_000_000
"""Hypotheses times positions."""
LEARNING = 10_000_000
"""Learning generators times the square of the positions, as their exact states keep growing."""
PRODUCT_BITS = 2**20
"""Of one hypothesis's evidence. Past it, results are certified decimals."""
SUM_BITS = 2**27
"""Of all the terms of a sum, over their common denominator."""
EXACT_TENSOR = 2_000
"""The numbers in one tensor. Past it, results are doubles from within rigorous bounds."""
TOKEN_WORK = 50_000_000
"""Roughly the symbols of all tokens under all hypotheses, with long numbers counted as more."""


def is_short(denominators: Iterable[int | fmpz], terms: int) -> bool:
    """Whether so many terms with these denominators can be added exactly at little cost."""
    common = fmpz(1)
    for denominator in set(denominators):
        common = common.lcm(denominator)
        if common.bit_length() * terms > SUM_BITS or common.bit_length() > 4 * PRODUCT_BITS:
            return False
    return True


def check_sum(denominators: list[int]) -> None:
    """Refuse numbers that would take minutes to add up as Fractions."""
    if sum(map(int.bit_length, denominators)) > 10_000 and not is_short(
        denominators, min(16 * len(denominators) + 1000, 2**16)
    ):
        raise LimitExceeded("these numbers have too long a common denominator; round them")


def check_steps(hypotheses: int, positions: int) -> None:
    if hypotheses * positions > STEPS:
        raise LimitExceeded(f"the limit for hypotheses times positions is {STEPS:,}")


def check_token_work(generators: Iterable[Generator], rule: TokenRule) -> None:
    """Count the prefixes state by state, which is quick where listing them would not be."""
    if rule.max_length == 1:  # then the request itself lists the tokens
        return
    work = 0
    for generator in generators:
        reached, length, bits = Counter([generator.start]), 0, 0
        while reached:
            prefixes, reached, length, longest = reached, Counter(), length + 1, 0
            for state, count in prefixes.items():
                for symbol, chance in row(generator, state).items():
                    longest = max(longest, chance.denominator.bit_length())
                    work += count * (200 + length + ((bits + longest) // 300) ** 2)
                    if rule.ending(length, symbol) != 1:
                        reached[generator.advance(state, symbol)] += count
                if work > TOKEN_WORK:
                    raise LimitExceeded(
                        "action: listing these tokens is past the limit; "
                        "lower max_length, or give the tokens an `end` symbol"
                    )
            bits += longest + rule.stop.denominator.bit_length()
