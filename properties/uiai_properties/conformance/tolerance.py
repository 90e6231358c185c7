"""How far a number that does not claim to be exact may lie from the truth."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf, log
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted, unknown
from uiai_properties.conformance.cases import Case


@dataclass(frozen=True)
class Tolerance:
    """`atol` is for underflow alone: `allowance` adds what a long sum or a difference may lose."""

    rtol: float = 1e-9
    atol: float = 1e-290
    bits: int = 53
    """Of the subject's significand. Requests that need more are skipped."""

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if not 0 <= value < inf:
                raise InvalidInput(f"{name} must be a finite number from 0 up, not {quoted(value)}")


FLOAT64 = Tolerance()
FLOAT32 = Tolerance(rtol=1e-4, atol=1e-30, bits=24)
PRESETS = {"float64": FLOAT64, "float32": FLOAT32}


def preset(name: str, rtol: float | None = None, atol: float | None = None) -> Tolerance:
    """A preset with changes. An rtol that admits single precision admits its underflow too."""
    if name not in PRESETS:
        raise InvalidInput(unknown("preset", name, PRESETS))
    base = PRESETS[name]
    rtol = base.rtol if rtol is None else rtol
    if atol is None:
        atol = FLOAT32.atol if rtol >= 2.0**-FLOAT32.bits else base.atol
    return replace(base, rtol=rtol, atol=atol)


class Allowance(NamedTuple):
    """A number may be off by `relative` times the truth, plus one of the other two."""

    relative: float
    underflow: float
    cancellation: float
    """For a number that is found by subtracting: all but weights and the chances of tokens."""


def allowance(case: Case, tolerance: Tolerance) -> Allowance:
    unit = min(2.0**-tolerance.bits, tolerance.rtol)
    lost = unit * drift(case)
    cancelled = (tolerance.rtol / 500 + 16 * unit) * _cancelling(case) + lost
    return Allowance(tolerance.rtol + lost, tolerance.atol, tolerance.atol + cancelled)


def drift(case: Case) -> float:
    """A bound, in roundings, on the relative error of a posterior from plain sums of logarithms.

    Each of n additions rounds at the size of the sum, and two such sums are then compared.
    """
    sizes = [0.0]
    for factors in case.evidence:
        if all(factors):
            counts = Counter((int(c.p), int(c.q)) for c in factors)
            total = sum(n * (log(q) - log(p)) for (p, q), n in counts.items())
            sizes.append(2 * (len(factors) + 2) * (1 + total))
    return max(sizes)


def _cancelling(case: Case) -> float:
    """The size of the terms that are added and taken away."""
    if case.op == "expectations":
        return float(4 * (case.arguments[0].slots + 1))
    if case.op == "action":
        return 1 + len(case.exact["result"]["tokens"]) / 100
    if case.op != "divergence":
        return 1
    p, q = ([*law, 1 - sum(law)] for law in case.arguments)
    logs = sum(-float(a) * (ln(a) + ln(b)) for a, b in zip(p, q, strict=True) if a and b)
    # A rounding in q's missing mass is magnified by the ratio of the two missing masses.
    ratio = min(p[-1] / q[-1], Fraction(1000)) if q[-1] else 0
    return float(1 + len(p) / 100 + logs + ratio)


def ln(chance: Any) -> float:
    """Also for a chance below the range of a float."""
    return log(int(chance.numerator)) - log(int(chance.denominator))
