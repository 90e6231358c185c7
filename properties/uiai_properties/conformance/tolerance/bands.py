"""Whether a number is close to the truth, and whether rounding can explain its error."""

from math import log

import numpy as np

from uiai.inputs.arrays import Array, rounding_of_total
from uiai.logspace import Bounds
from uiai_properties.conformance.floats import LARGEST
from uiai_properties.conformance.question import Margin
from uiai_properties.conformance.tolerance.presets import FLOAT32, Tolerance

CLOSE = 0.02
"""Under any tolerance, no answer passes that is further off than this share of the truth,"""
NEGLIGIBLE = 1e-6
"""plus at most this much, where the tolerance has an absolute part."""
NEGLIGIBLE_IN_TOTALS = 1e-4
"""For a number that may round below 0, such as a missing mass or a sum over many runs."""


def widened(margin: Margin, tolerance: Tolerance, blur: float) -> Margin:
    """With the tolerance added in, and laid flat."""
    each = tolerance.rtol / 500 + 16 * tolerance.unit + blur
    return margin._replace(
        drift=np.ravel(margin.drift) + tolerance.rtol + blur,
        absolute=np.ravel(margin.absolute) + tolerance.atol + each * margin.terms,
    )


def wrong_and_far(
    lower: Array, upper: Array, got: Array, margin: Margin, tolerance: Tolerance, in_logs: bool
) -> tuple[Array, Array]:
    """Marks the numbers that rounding cannot explain, and those others that are not close."""
    # A truth past the range of the subject's floats rounds to infinity.
    largest = LARGEST[tolerance.dtype]
    same = np.where(got > 0, upper >= largest, lower <= -largest) & np.isinf(got)
    lower, upper = Bounds(lower, upper).within_doubles
    drift, floor = margin.drift, margin.absolute
    rounding = 2.0**-tolerance.bits * abs(got)
    if in_logs:
        least, most = lower - drift - rounding, np.minimum(upper + drift + rounding, CLOSE)
        # A huge log chance is rounded once more when the log of the total is taken from it.
        again = 2.0 ** -max(tolerance.bits, FLOAT32.bits) * abs(got)
        close = CLOSE + rounding + again + (upper - lower)
    else:
        least = np.minimum(lower, lower * np.exp(-drift)) - floor
        most = np.maximum(upper, upper * np.exp(np.minimum(drift, 700))) + floor
        negligible = NEGLIGIBLE_IN_TOTALS if margin.signed else NEGLIGIBLE
        close = CLOSE * abs(lower) + rounding + np.minimum(floor, negligible)
    finite = np.isfinite(got) & np.isfinite(lower)
    wrong = ~same & ~(finite & (least <= got) & (got <= most))
    return wrong, ~wrong & ~same & (np.maximum(got - lower, upper - got) > close)


def is_no_posterior(totals: Array, count: int, normalising: Array, tolerance: Tolerance) -> Array:
    """Marks the sums, each of so many weights, that are too far from 1."""
    slack = rounding_of_total(count, tolerance.bits) + tolerance.rtol + count * tolerance.atol
    # Weights that are given as logarithms are rounded at the size of those.
    in_logs = 2.0**-tolerance.bits * (1 + log(count))
    return np.asarray(abs(totals - 1) > np.minimum(slack + normalising, CLOSE) + in_logs)
