"""Certified doubles: the first rung of the precision ladder.

Only operations that IEEE 754 rounds correctly are used. docs/contributing/evaluator.md has the
argument for their errors.
"""

from functools import lru_cache
from math import fsum, inf
from operator import truediv
from typing import Any

import numpy as np
from flint import arb

from uiai.evaluator.arithmetic import Arithmetic
from uiai.evaluator.arrays import Array
from uiai.evaluator.lattice import Axis
from uiai.numbers.doubles import EXP_ERROR, ROUNDING, exp
from uiai.numbers.enclosures import TINY, UP, Enclosures, rounded
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.real import Real

_FLOOR = 2.0**-450
"""More than the TINYs that the operations behind one chance can gather."""
_LARGEST_LOG = 2.0**100
"""No positive chance is below e^(−2¹⁰⁰), as no memory holds so many digits."""
_ANY_LOG = Enclosures(np.zeros(1), np.full(1, _LARGEST_LOG))


@lru_cache(maxsize=256)
def _split_logs(axis: Axis) -> Array:
    """The logarithms of one step, as multiples of 2⁻²⁶ and as rests under 2⁻²⁶."""
    with working_precision(START_BITS):
        logs = [arb(factor).log() / axis[1] for factor in axis[0]]
        highs = [round(float(log) * 2**26) / 2**26 for log in logs]
        return np.array([highs, [float(log - high) for log, high in zip(logs, highs)]])


class CertifiedDoubles(Arithmetic):
    """The caller silences NumPy's warnings, as ∞ and NaN are answers here."""

    dtype, price, accuracy = np.float64, 1 / 16, DOUBLES
    ratio = staticmethod(truediv)  # Python rounds it correctly, for integers of any length
    log, sqrt = staticmethod(Enclosures.log), staticmethod(Enclosures.sqrt)

    def __reduce__(self) -> str:
        return "IN_DOUBLES"

    def ratios(self, numerators: Array, denominators: Any) -> Enclosures:
        try:
            mid = (numerators / denominators).astype(float)
        except OverflowError:
            mid = np.full(np.broadcast(numerators, denominators).shape, inf)
        return Enclosures(mid, ROUNDING * abs(mid) + TINY * (numerators != 0))

    def of_reals(self, values: list[Real]) -> Enclosures:
        balls = [value.ball(START_BITS) for value in values]
        mid, rad = np.array([(float(ball.mid()), float(ball.rad())) for ball in balls]).T
        return rounded(mid, rad, 2 * ROUNDING)

    def where(self, condition: Array, these: Enclosures, others: Enclosures) -> Enclosures:
        return others.replaced(condition, these)

    def total(self, mass: Enclosures, values: Enclosures) -> arb:
        if not (values.mid.any() or values.rad.any()):
            return arb(0)
        terms = mass * values
        if not np.isfinite(size := abs(terms.mid).sum() + (spread := terms.rad.sum())):
            return arb(0, inf)
        sixteens = np.add.reduceat(terms.mid, np.arange(0, len(terms.mid), 16))
        return arb(fsum(sixteens.tolist()), float(spread + 16 * ROUNDING * size) * UP)

    def mean(self, axes: list[Axis], steps: list[Array], values: Enclosures) -> Enclosures:
        """Of values in [−1, 1] by column and hypothesis, at so many steps along each axis."""
        highs, lows = np.array([*map(_split_logs, axes)]).transpose(1, 2, 0)
        taken = np.array(steps, float)
        high, most = highs @ taken, abs(taken).max(axis=1)
        # The high parts are added exactly while they stay under 2²⁶. A weight under e⁻⁴⁰⁰ of the
        # largest is raised to that, which `TINY` covers.
        is_exact = (abs(highs) @ most).max() < 2.0**25 and most.sum() < 2.0**26
        drift = (len(axes) + 2) * most.sum() * 2.0**-26 if is_exact else inf
        logs = np.maximum(high - high.max(axis=0) + lows @ taken, -400)
        scaled = exp(logs)
        errors = scaled * (EXP_ERROR + (abs(logs) + (drift + len(high))) * ROUNDING)
        spread = values.rad @ scaled + abs(values.mid) @ errors
        total = Enclosures(scaled.sum(axis=0), errors.sum(axis=0))
        return Enclosures(values.mid @ scaled, spread) / total

    def capped(self, logs: Enclosures) -> Enclosures:
        return logs.replaced(~(logs.rad < _LARGEST_LOG), _ANY_LOG)

    def kl(self, target: Enclosures, policy: Enclosures, gap: Enclosures) -> Enclosures:
        """KL as Σ T·(x − ln(1 + x)) with x = P/T − 1, in which no term is negative."""
        x = gap / target
        terms = x.excess()
        if (far := x.mid < -0.5).any():
            terms = terms.replaced(far, x - (policy / target).log())
        terms = target * terms
        if (faint := target.mid < 2.0**-400).any():
            lost = np.where(target.rad > 0, 2.0**-398 * _LARGEST_LOG, 0)
            terms = terms.replaced(faint, policy + Enclosures(np.zeros(1), lost))
        return self.capped(terms.sum(axis=0))

    def plain(self, chances: Enclosures) -> tuple[Array, float]:
        """Beside the relative error, each chance may be off by twice `_FLOOR`."""
        error = ((chances.rad - _FLOOR) / (chances.mid + TINY)).max(initial=0)
        return chances.mid, float(error) if error >= 0 else inf

    def certified(self, mass: Array, roundings: float, underflows: float) -> Enclosures:
        # Errors compound to eʳ − 1 at most, which is under 1.001·r while r is under 1/1000.
        error = 1.001 * roundings if roundings < 1e-3 else inf
        return Enclosures(mass, error * mass + 8 * _FLOOR * underflows)

    def gathered(self, targets: Array, moved: Array) -> tuple[Array, Array]:
        least = targets.item(targets.argmin())  # `min` takes four times as long to start
        targets = np.subtract(targets, least, dtype=np.intp)
        sums = np.bincount(targets, moved)
        # A chance that has underflowed to 0 still reaches its target.
        arrivals = sums if moved.item(moved.argmin()) > 0 else np.bincount(targets)
        reached = (arrivals != 0).nonzero()[0]
        return reached + least, sums.take(reached)


IN_DOUBLES = CertifiedDoubles()
