"""Completion with ⊥, and the divergences between completed laws."""

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, Final, TypeAlias, TypeVar

from uiai.errors import InvalidInput, quoted
from uiai.inputs import as_list, as_table, as_token, read_at
from uiai.numbers.rational import ZERO, Number, brief, probability, total
from uiai.numbers.real import INFINITY, Real, ln

Outcome = TypeVar("Outcome", bound=Hashable)
GivenLaw: TypeAlias = Mapping[Any, Number] | Sequence[Number]
"""Chances by outcome, or a list, whose outcomes are its indexes."""


class Bottom(Enum):
    """⊥, the outcome that takes the missing mass. Whoever draws it ends the run."""

    BOTTOM = "⊥"

    def __repr__(self) -> str:
        return "⊥"


BOTTOM: Final = Bottom.BOTTOM


def missing_mass(law: Mapping[Outcome, Fraction]) -> Fraction:
    return 1 - total(law.values())


def complete(law: Mapping[Outcome, Number] | Sequence[Number]) -> dict[Outcome | Bottom, Fraction]:
    """The distribution in which ⊥ has the missing mass."""
    if isinstance(law, Mapping):
        completed: dict[Any, Fraction] = {z: probability(p) for z, p in law.items()}
    else:
        completed = dict(enumerate(as_list(law, probability, "chances, in a dict or a list")))
    if (missing := missing_mass(completed)) < 0:
        raise InvalidInput(f"the chances sum to {brief(1 - missing)}, which is over 1")
    completed[BOTTOM] = completed.get(BOTTOM, ZERO) + missing
    return completed


def _as_outcome(value: object) -> Any:
    """A token however it is written: 0, "0" and ("0",) are one. Other outcomes stay as they are."""
    try:
        return as_token(value)
    except InvalidInput:
        return value


def _completed(p: GivenLaw, q: GivenLaw) -> list[dict[Any, Fraction]]:
    """Both laws, with their outcomes written alike."""
    first, second = read_at("p", complete, p), read_at("q", complete, q)
    if isinstance(p, Mapping) != isinstance(q, Mapping):
        raise InvalidInput("give both laws as dicts, or both as lists")
    if first.keys() == second.keys():
        return [first, second]
    if not isinstance(p, Mapping):
        raise InvalidInput(f"p has {len(first) - 1} chances, but q has {len(second) - 1}")
    laws = [as_table(law, _as_outcome, probability) for law in (first, second)]
    for given, other in ((first, laws[1]), (second, laws[0])):
        for z in given:
            if isinstance(z, str) and tuple(z) in other and as_token(z) not in other:
                raise InvalidInput(f"{quoted(z)} is one symbol; write {quoted(' '.join(z))}")
    return laws


def kl(p: GivenLaw, q: GivenLaw) -> Real:
    """KL(p ‖ q) between the completed laws, in nats."""
    first, second = _completed(p, q)
    return Real.sum(kl_term(chance, second.get(z, ZERO)) for z, chance in first.items())


def kl_term(p: Fraction, q: Fraction) -> Real:
    """p ln(p/q), which is 0 if p is, and otherwise ∞ if q is 0."""
    if not p:
        return Real(0)
    return ln(p / q) * p if q else INFINITY


def tv(p: GivenLaw, q: GivenLaw) -> Fraction:
    """The total variation distance between the completed laws."""
    return half_l1(*_completed(p, q))


def half_l1(p: Mapping[Any, Fraction], q: Mapping[Any, Fraction]) -> Fraction:
    return total([abs(p.get(z, ZERO) - q.get(z, ZERO)) for z in {**p, **q}]) / 2


def mismatch(p: Mapping[Outcome, Fraction], q: Mapping[Outcome, Fraction]) -> Fraction:
    """The chance that independent draws differ. ⊥ matches nothing, not even ⊥."""
    return 1 - sum((p[z] * q.get(z, ZERO) for z in p if z is not BOTTOM), ZERO)
