"""Means over runs, with their standard errors."""

from math import floor, inf, log10, nan, sqrt
from typing import NamedTuple

import numpy as np

from uiai.errors import Undefined
from uiai.fast.arrays import Array


class Estimate(NamedTuple):
    """A mean over runs. One infinite run settles it, so ∞ has no standard error."""

    mean: float
    standard_error: float | None

    def rounded(self) -> tuple[str, str]:
        """The mean and its error, to the error's second digit."""
        mean, error = self
        if error is None:
            return str(mean), ""
        if not 1e-9 < error < 1e9:
            return f"{mean:.6g}", f"{error:.2g}"
        places = max(0, 1 - floor(log10(error)))
        return f"{mean:.{places}f}", f"{error:.{places}f}"

    def __str__(self) -> str:
        return " ± ".join(filter(None, self.rounded()))


def estimate(sums: Array, counts: Array) -> Estimate:
    """The mean of the terms, where each run has added up so many. Only runs are independent."""
    runs, scale = np.count_nonzero(counts), float(np.abs(sums).max())
    if not runs:
        return Estimate(nan, None)
    if not scale < inf:
        if not (sums.max() < inf or sums.min() > -inf):
            raise Undefined("the runs met costs of both ∞ and −∞, which have no sum")
        return Estimate(inf if sums.max() == inf else -inf, None)
    scaled = sums / (scale or 1)  # so that no square overflows
    mean = scaled.sum() / counts.sum()
    spread = np.linalg.norm(scaled - mean * counts) / counts.sum()
    error = float(spread) * scale * sqrt(runs / (runs - 1)) if runs > 1 else inf
    return Estimate(float(mean) * scale, error)
