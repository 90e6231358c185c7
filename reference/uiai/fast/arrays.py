"""Sums and divergences of chances that are held as logarithms."""

import numpy as np
from numpy.typing import ArrayLike

from uiai.inputs.arrays import Array as Array

LOWEST = np.finfo(float).min
"""Subtracted in place of −∞, which would give NaN."""


def log(chances: ArrayLike) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log(np.asarray(chances, dtype=float))
    return logs


def log_sum(logs: Array, axis: int = 0) -> Array:
    """ln Σ exp, which is −∞ if all the terms are."""
    top = logs.max(axis=axis, keepdims=True, initial=LOWEST)
    gaps = logs - top
    total: Array = log(np.exp(gaps, out=gaps).sum(axis=axis)) + top.squeeze(axis)
    return total


def log_normalise(logs: Array, axis: int = 0) -> Array:
    """Where every hypothesis is refuted, all stay at −∞."""
    # The top goes first, or a logit of 1e17 would swallow the logarithm of the sum.
    gaps: Array = logs - logs.max(axis=axis, keepdims=True, initial=LOWEST)
    gaps -= np.log(np.exp(gaps).sum(axis=axis, keepdims=True).clip(min=1))
    return gaps


def kl(log_p: Array, log_q: Array, axis: int = -1, p: Array | None = None) -> Array:
    """Between completed laws, given as logarithms. `p` saves time if it is at hand."""
    with np.errstate(invalid="ignore"):
        terms = log_p - log_q
        is_infinite = (terms == np.inf).any(axis=axis)
        terms *= np.exp(log_p) if p is None else p
    terms[np.isnan(terms)] = 0
    divergence: Array = np.where(is_infinite, np.inf, np.maximum(terms.sum(axis=axis), 0))[()]
    return divergence


def tv(p: Array, q: Array, axis: int = -1) -> Array:
    """Between completed laws."""
    distance: Array = np.abs(p - q).sum(axis=axis) / 2
    return distance
