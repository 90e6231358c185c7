"""Chances, rows and laws, checked where they enter."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from uiai.errors import InvalidInput
from uiai.inputs.plain import Symbol, Token, as_name, as_table
from uiai.numbers.rational import ZERO, Number, brief, probability, total

NextState: TypeAlias = str | Mapping[str, Fraction]
"""A state's name, or chances by state."""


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


def as_next_state(value: object) -> NextState:
    if isinstance(value, str) or not isinstance(value, Mapping):
        return as_name(value)
    chances = as_table(value, as_name, probability)
    if (mass := total(chances.values())) != 1:
        raise InvalidInput(f"the chances by state sum to {brief(mass)}, and must sum to 1")
    return chances
