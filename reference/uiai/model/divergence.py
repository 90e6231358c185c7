"""Completion with ⊥, and the divergences between completed laws."""

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, Final, TypeVar

from uiai import inputs
from uiai.inputs import GivenLaw
from uiai.numbers.rational import ZERO, Number, total
from uiai.numbers.real import INFINITY, Real, ln

Outcome = TypeVar("Outcome", bound=Hashable)


class Bottom(Enum):
    """⊥, the outcome that takes the missing mass. Whoever draws it ends the run."""

    BOTTOM = "⊥"

    __hash__ = object.__hash__  # ⊥ is a key of every law, and an Enum's own hash is slow

    def __repr__(self) -> str:
        return "⊥"


BOTTOM: Final = Bottom.BOTTOM


def missing_mass(law: Mapping[Outcome, Fraction]) -> Fraction:
    """1 − Σ_z p(z)."""
    return 1 - total(law.values())


def complete(law: Mapping[Outcome, Number] | Sequence[Number]) -> dict[Outcome | Bottom, Fraction]:
    """The distribution in which ⊥ has the missing mass."""
    return _with_bottom(inputs.as_law(law))


def _with_bottom(law: Mapping[Any, Fraction]) -> dict[Any, Fraction]:
    """p(⊥) = 1 − Σ_z p(z), over the outcomes z other than ⊥."""
    return {**law, BOTTOM: 1 - total([p for z, p in law.items() if z is not BOTTOM])}


def kl(p: GivenLaw, q: GivenLaw) -> Real:
    """KL(p ‖ q) = Σ_z p(z) ln(p(z) / q(z)) between the completed laws, in nats."""
    p, q = map(_with_bottom, inputs.as_two_laws(p, q))
    return Real.sum(kl_term(chance, q.get(z, ZERO)) for z, chance in p.items())


def kl_term(p: Fraction, q: Fraction) -> Real:
    """p ln(p/q), which is 0 if p is, and otherwise ∞ if q is 0."""
    if not p:
        return Real(0)
    return ln(p / q) * p if q else INFINITY


def tv(p: GivenLaw, q: GivenLaw) -> Fraction:
    """TV(p, q) = sup_E |p(E) − q(E)|, which is half the L1 distance between the completed laws."""
    return half_l1(*map(_with_bottom, inputs.as_two_laws(p, q)))


def half_l1(p: Mapping[Any, Fraction], q: Mapping[Any, Fraction]) -> Fraction:
    """½ Σ_z |p(z) − q(z)|."""
    return total([abs(p.get(z, ZERO) - q.get(z, ZERO)) for z in {**p, **q}]) / 2


def mismatch(p: Mapping[Outcome, Fraction], q: Mapping[Outcome, Fraction]) -> Fraction:
    """1 − Σ_z p(z) q(z), the chance that independent draws differ. ⊥ does not match even ⊥."""
    return 1 - total([p[z] * q.get(z, ZERO) for z in p if z is not BOTTOM])
