"""The posterior and the divergences on arrays. Leading axes are a batch."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uiai.errors import ImpossibleEvidence

Array: TypeAlias = NDArray[Any]

ROUNDING = 1e-12
"""A missing mass below this is taken for rounding, and a TV this near to ε for a tie."""


def log(chances: ArrayLike) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log(np.asarray(chances, dtype=float))
    return logs


def log_sum(logs: Array, axis: int = 0) -> Array:
    """ln Σ exp, which is −∞ if all the terms are."""
    top = logs.max(axis=axis, keepdims=True, initial=np.finfo(float).min)
    total: Array = log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)
    return total


def log_normalise(logs: Array, axis: int = 0) -> Array:
    """Where every hypothesis is refuted, all stay at −∞."""
    total = np.maximum(log_sum(logs, axis), np.finfo(float).min)
    shares: Array = logs - np.expand_dims(total, axis)
    return shares


def log_weigh(log_prior: ArrayLike, log_likelihoods: ArrayLike, gate: ArrayLike) -> Array:
    """ln w(p | h), from shapes (…, hypotheses), (…, hypotheses, positions) and (…, positions)."""
    own = np.asarray(gate, dtype=bool)[..., None, :]
    # Selecting, since −∞ times a mask of 0 would be NaN.
    evidence = np.where(own, 0.0, log_likelihoods).sum(axis=-1)
    return log_normalise(np.asarray(log_prior) + evidence, axis=-1)


def weigh(prior: ArrayLike, likelihoods: ArrayLike, gate: ArrayLike) -> Array:
    """`log_weigh` on plain chances. Raises if any history of the batch is impossible."""
    return possible(log_weigh(log(prior), log(likelihoods), gate))


def possible(log_weights: Array) -> Array:
    if np.isneginf(log_weights).all(axis=-1).any():
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    weights: Array = np.exp(log_weights)
    return weights


def complete(law: ArrayLike) -> Array:
    """With ⊥ last."""
    chances = np.asarray(law, dtype=float)
    missing = 1 - chances.sum(axis=-1, keepdims=True)
    return np.concatenate([chances, np.where(missing > ROUNDING, missing, 0)], axis=-1)


def kl(log_p: Array, log_q: Array, axis: int = -1) -> Array:
    """Between completed laws, given as logarithms."""
    with np.errstate(invalid="ignore"):
        gaps = np.where(log_p == -np.inf, 0, log_p - log_q)
        terms = np.where(gaps == np.inf, gaps, np.exp(log_p) * gaps)
    divergence: Array = np.maximum(terms.sum(axis=axis), 0)
    return divergence


def tv(p: Array, q: Array, axis: int = -1) -> Array:
    """Between completed laws."""
    distance: Array = np.abs(p - q).sum(axis=axis) / 2
    return distance


def divergence(p: ArrayLike, q: ArrayLike) -> dict[str, Array]:
    """KL(p ‖ q) and TV of the completed laws, along the last axis."""
    first, second = complete(p), complete(q)
    return {"kl": kl(log(first), log(second)), "tv": tv(first, second)}
