"""The signs of polynomials, each with its derivation as `Checker.v` reads it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from flint import fmpq, fmpq_mpoly

ZERO, WEAK, STRICT = range(3)


@dataclass(frozen=True, eq=False)
class Sign:
    """A polynomial that is 0, at least 0, or above 0, and how that follows."""

    polynomial: fmpq_mpoly
    kind: int
    derivation: str
    uses: frozenset[int]

    def __add__(self, other: Sign) -> Sign:
        kind, total = max(self.kind, other.kind), self.polynomial + other.polynomial
        return Sign(
            total, kind, f"(Add {self.derivation} {other.derivation})", self.uses | other.uses
        )

    def __mul__(self, other: Sign) -> Sign:
        if self.kind == STRICT and self.polynomial.is_one():
            return other
        kind, total = min(self.kind, other.kind), self.polynomial * other.polynomial
        return Sign(
            total, kind, f"(Mul {self.derivation} {other.derivation})", self.uses | other.uses
        )

    def times(self, factor: fmpq_mpoly | fmpq) -> Sign:
        """Any multiple of a zero, or a positive constant times any other sign."""
        if factor == 1:
            return self
        exact = self.polynomial.context().constant(1) * factor
        if self.kind == ZERO:
            how = f"Multiple {expression(exact)}"
        else:
            constant = exact.leading_coefficient()
            how = f"Mul (Positive {constant.p} {constant.q})"
        return Sign(self.polynomial * exact, self.kind, f"({how} {self.derivation})", self.uses)

    @property
    def is_absurd(self) -> bool:
        if not self.polynomial.is_constant():
            return False
        value = self.polynomial.leading_coefficient()
        return bool((value != 0, value < 0, value <= 0)[self.kind])


def known(name: int, polynomial: fmpq_mpoly, kind: int) -> Sign:
    return Sign(polynomial, kind, f"(Known {name})", frozenset([name]))


def square(polynomial: fmpq_mpoly) -> Sign:
    return Sign(polynomial**2, WEAK, f"(Square {expression(polynomial)})", frozenset())


def number(top: object, bottom: object) -> str:
    return f"(Num ({top}) {bottom})"


def expression(polynomial: fmpq_mpoly) -> str:
    def term(powers: Sequence[int], coefficient: fmpq) -> str:
        factors = [f"(Var {i})" for i, power in enumerate(powers, 1) for _ in range(power)]
        if coefficient != 1 or not factors:
            factors.insert(0, number(coefficient.p, coefficient.q))
        return reduce("(Times {} {})".format, factors)

    terms = [term(*pair) for pair in polynomial.terms()]
    return reduce("(Plus {} {})".format, terms or [number(0, 1)])
