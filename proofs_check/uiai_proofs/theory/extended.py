"""Numbers that may be ∞, as pairs of reals. So no statement needs a passage to a limit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from uiai_proofs.kernel.terms import Function, Operand, Term, Unsound, term

_ZERO = term(0)


@dataclass(frozen=True, eq=False, repr=False)
class Extended:
    """real + inf · ∞, with 0 · ∞ = 0: it is `real` if inf = 0, and ∞ if inf > 0.

    Comparing two gives the formula that says so in the extended reals. Nothing subtracts one.
    """

    real: Term
    inf: Term

    def map(self, linear: Callable[[Term], Term]) -> Extended:
        return Extended(linear(self.real), linear(self.inf))

    def at(self, values: Mapping[Term, Operand]) -> Extended:
        return self.map(lambda part: part.at(values))

    def __repr__(self) -> str:
        return f"{self.real} + ∞·({self.inf})"

    def __iter__(self) -> Iterator[Term]:
        return iter((self.real, self.inf))

    def __add__(self, other: Extended | Operand) -> Extended:
        if isinstance(other, Extended):
            return Extended(self.real + other.real, self.inf + other.inf)
        return Extended(self.real + other, self.inf)

    def __mul__(self, factor: Operand) -> Extended:
        return self.map(lambda part: _scale(factor) * part)

    def __truediv__(self, divisor: Operand) -> Extended:
        return self.map(lambda part: part / _scale(divisor))

    __radd__, __rmul__ = __add__, __mul__

    def finite_and(self, statement: Term) -> Term:
        return statement if self.inf is _ZERO else (self.inf == 0) & statement

    def infinite_or(self, statement: Term) -> Term:
        return statement if self.inf is _ZERO else (self.inf > 0) | self.finite_and(statement)

    def __le__(self, other: Extended | Operand) -> Term:
        right = _extended(other)
        return right.infinite_or(self.finite_and(self.real <= right.real))

    def __lt__(self, other: Extended | Operand) -> Term:
        right = _extended(other)
        return self.finite_and(right.infinite_or(self.real < right.real))

    def __ge__(self, other: Extended | Operand) -> Term:
        return _extended(other) <= self

    def __gt__(self, other: Extended | Operand) -> Term:
        return _extended(other) < self

    def __eq__(self, other: Extended | Operand) -> Term:  # type: ignore[override]
        right = _extended(other)
        equal = self.finite_and(right.finite_and(self.real == right.real))
        return equal if right.inf is _ZERO else ((self.inf > 0) & (right.inf > 0)) | equal

    def __ne__(self, other: Extended | Operand) -> Term:  # type: ignore[override]
        return (self < other) | (self > other)


def _scale(value: Operand) -> Term:
    number = term(value).head
    if isinstance(number, Fraction) and number < 0:
        raise Unsound(f"what may be ∞ cannot be scaled by the negative number {number}")
    return term(value)


def _extended(value: Extended | Operand) -> Extended:
    return value if isinstance(value, Extended) else Extended(term(value), _ZERO)


class ExtendedFunction(NamedTuple):
    real: Function
    inf: Function

    def __call__(self, *arguments: Operand) -> Extended:
        return Extended(self.real(*arguments), self.inf(*arguments))


def by_parts(name: str, value: Extended, make: Callable[[str, Term], Function]) -> ExtendedFunction:
    """A definition that is linear in a value, made for each of its two parts."""
    return ExtendedFunction(make(name, value.real), make(f"{name}_inf", value.inf))
