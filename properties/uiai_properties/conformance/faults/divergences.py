"""Wrong ways to find KL and TV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf, log, nan
from typing import Any

from uiai.model.standard import Instance
from uiai.oracle.operations import Oracle

Law = Sequence[Fraction]
_IN_NATS = ("agent_kl", "third_party_kl", "reweighted_kl", "world_kl", "evidence_budget", "bound")


def completed(law: Law) -> Law:
    return [*law, 1 - sum(law, Fraction(0))]


def rescaled(law: Law, empty: Any = 0) -> Law:
    total = sum(law)
    return [chance / total if total else empty for chance in law]


def term(p: float, q: float) -> float:
    return 0 if not p else p * log(p / q) if q else inf


def upside_down(p: float, q: float) -> float:
    """The same, with other roundings."""
    return -p * log(q / p) if p and q else term(p, q)


def nan_at_zero(p: float, q: float) -> float:
    return term(p, q) if p else nan


def nan_at_two_zeros(p: float, q: float) -> float:
    return term(p, q) if p or q else nan


@dataclass(frozen=True)
class InFloats(Oracle):
    """With no field changed it is right, but for a rounding below 0 if not `clamped`."""

    complete: Callable[[Law], Law] = completed
    term: Callable[[float, float], float] = term
    tv_factor: float = 0.5
    clamped: bool = True

    def divergence(self, p: Law, q: Law) -> dict[str, Any]:
        pairs = [(float(a), float(b)) for a, b in zip(*map(self.complete, (p, q)), strict=True)]
        if len(pairs) > len(p) and not any(pairs[-1]):
            pairs.pop()
        kl = sum(self.term(a, b) for a, b in pairs)
        tv = self.tv_factor * sum(abs(a - b) for a, b in pairs)
        return {"kl": 0 if self.clamped and -1e-9 < kl < 0 else kl, "tv": tv}


@dataclass(frozen=True)
class OneOf(Oracle):
    """The exact divergences, with one taken from a faulty implementation."""

    key: str
    faulty: Oracle

    def divergence(self, p: Law, q: Law) -> dict[str, Any]:
        return {**super().divergence(p, q), self.key: self.faulty.divergence(p, q)[self.key]}


class Reversed(Oracle):
    def divergence(self, p: Law, q: Law) -> dict[str, Any]:
        return super().divergence(q, p)


@dataclass(frozen=True)
class InBase(Oracle):
    base: int

    def divergence(self, p: Law, q: Law) -> dict[str, Any]:
        return self._scaled(super().divergence(p, q), ["kl"])

    def expectations(self, instance: Instance) -> dict[str, Any]:
        return self._scaled(super().expectations(instance), _IN_NATS)

    def _scaled(self, values: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
        return {**values, **{key: float(values[key]) / log(self.base) for key in keys}}
