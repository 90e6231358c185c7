"""Completion with ⊥, and the divergences between completed laws."""

from collections.abc import Hashable, Mapping
from enum import Enum
from fractions import Fraction
from typing import Any, Final, TypeVar

from uiai.errors import InvalidInput
from uiai.model.semimeasure import ZERO
from uiai.numbers.rational import Number, brief, probability
from uiai.numbers.real import INFINITY, Real, ln

Outcome = TypeVar("Outcome", bound=Hashable)


class Bottom(Enum):
    """⊥, the outcome that takes the missing mass. Whoever draws it ends the run."""

    BOTTOM = "⊥"

    def __repr__(self) -> str:
        return "⊥"


BOTTOM: Final = Bottom.BOTTOM


def missing_mass(law: Mapping[Outcome, Fraction]) -> Fraction:
    return 1 - sum(law.values(), ZERO)


def complete(law: Mapping[Outcome, Number]) -> dict[Outcome | Bottom, Fraction]:
    """The distribution in which ⊥ has the missing mass."""
    completed: dict[Outcome | Bottom, Fraction] = {z: probability(p) for z, p in law.items()}
    missing = missing_mass(completed)
    if missing < 0:
        raise InvalidInput(f"the chances sum to {brief(1 - missing)}, which is over 1")
    completed[BOTTOM] = completed.get(BOTTOM, ZERO) + missing
    return completed


def kl(p: Mapping[Any, Number], q: Mapping[Any, Number]) -> Real:
    """KL(p ‖ q) between the completed laws, in nats."""
    first, second = complete(p), complete(q)
    return Real.sum(kl_term(chance, second.get(z, ZERO)) for z, chance in first.items())


def kl_term(p: Fraction, q: Fraction) -> Real:
    """p ln(p/q), which is 0 if p is, and otherwise ∞ if q is 0."""
    if not p:
        return Real(0)
    return ln(p / q) * p if q else INFINITY


def tv(p: Mapping[Any, Number], q: Mapping[Any, Number]) -> Fraction:
    """The total variation distance between the completed laws."""
    return half_l1(complete(p), complete(q))


def half_l1(p: Mapping[Any, Fraction], q: Mapping[Any, Fraction]) -> Fraction:
    return sum((abs(p.get(z, ZERO) - q.get(z, ZERO)) for z in {**p, **q}), ZERO) / 2


def mismatch(p: Mapping[Outcome, Fraction], q: Mapping[Outcome, Fraction]) -> Fraction:
    """The chance that independent draws differ. ⊥ matches nothing, not even ⊥."""
    return 1 - sum((p[z] * q.get(z, ZERO) for z in p if z is not BOTTOM), ZERO)
