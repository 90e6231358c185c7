"""The mean of some rows, and Bayes' rule, in integers.

A mixture and hidden states do both for each symbol, where Fractions would be ten times slower.
Weights are positive integers that count only by their proportions.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import TypeAlias

Counts: TypeAlias = tuple[Mapping[str, int], int]
"""A row as a positive integer for each symbol, and the one integer that divides them all."""


def in_integers(chances: Mapping[str, Fraction]) -> Counts:
    """The chances above 0, over their least common denominator."""
    common, numerators = 1, {}
    for chance in chances.values():
        common = lcm(common, chance.denominator)
    for symbol, chance in chances.items():
        top, bottom = chance.as_integer_ratio()
        if top:
            numerators[symbol] = top * (common // bottom)
    return numerators, common


def mean_row(weights: Sequence[int], rows: Sequence[Counts]) -> Counts:
    """Σ_i w_i · row_i / Σ_i w_i."""
    common = lcm(*[denominator for _, denominator in rows])
    mean: dict[str, int] = {}
    for weight, (numerators, denominator) in zip(weights, rows, strict=True):
        scale = weight * (common // denominator)
        for symbol, numerator in numerators.items():
            mean[symbol] = mean.get(symbol, 0) + scale * numerator
    return mean, common * sum(weights)


def reweighted(weights: Sequence[int], rows: Sequence[Counts], symbol: str) -> Sequence[int]:
    """w_i · row_i(symbol), in lowest terms.

    A generator must go on after a symbol of chance 0, so if all are 0 the weights stay.
    """
    common = lcm(*[denominator for _, denominator in rows])
    masses = [
        weight * numerators.get(symbol, 0) * (common // denominator)
        for weight, (numerators, denominator) in zip(weights, rows, strict=True)
    ]
    divisor = gcd(*masses)
    return [mass // divisor for mass in masses] if divisor else weights
