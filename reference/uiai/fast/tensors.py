"""The protocol's operations on arrays. Leading axes are a batch."""

import numpy as np
from numpy.typing import ArrayLike

from uiai.errors import ImpossibleEvidence, InvalidInput, inside
from uiai.fast.arrays import Array, kl, log, log_normalise, tv
from uiai.inputs import expected
from uiai.inputs.arrays import float_bits, rounding_of_total


def log_weigh(
    log_prior: ArrayLike,
    log_likelihoods: ArrayLike,
    gate: ArrayLike,
    attention: ArrayLike | None = None,
) -> Array:
    """ln w(p | h), from shapes (…, hypotheses), (…, hypotheses, positions) and (…, positions)."""
    prior = _logs("log_prior", log_prior)
    logs = _floats("log_likelihoods", log_likelihoods, axes=2)
    own = _bits("gate", gate)
    attended = np.ones_like(own) if attention is None else _bits("attention", attention)
    _check_fit(logs.shape[:-1], prior=prior)
    _check_fit((*logs.shape[:-2], logs.shape[-1]), gate=own, attention=attended)
    # Padding may hold anything, and −∞ times a mask of 0 would be NaN, so both are selected away.
    logs = _logs("log_likelihoods", np.where(attended[..., None, :], logs, 0))
    evidence = np.where(own[..., None, :], 0, logs).sum(axis=-1)
    return log_normalise(prior + evidence, axis=-1)


def weigh(prior: ArrayLike, likelihoods: ArrayLike, gate: ArrayLike) -> Array:
    """`log_weigh` on plain chances. Raises if any history of the batch is impossible."""
    weights, chances = _chances("prior", prior), _chances("likelihoods", likelihoods, axes=2)
    log_weights = log_weigh(log(weights), log(chances), gate)
    if np.isneginf(log_weights).all(axis=-1).any():
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    return np.asarray(np.exp(log_weights))


def divergence(p: ArrayLike, q: ArrayLike) -> dict[str, Array]:
    """KL(p ‖ q) and TV of the completed laws, along the last axis."""
    first, second = _chances("p", p), _chances("q", q)
    _check_fit(first.shape, q=second)
    first, second = _completed("p", first), _completed("q", second)
    return {"kl": kl(log(first), log(second)), "tv": tv(first, second)}


def logit_kl(target_logits: ArrayLike, policy_logits: ArrayLike) -> Array:
    """KL between the two softmaxes, along the last axis."""
    target, policy = _logs("target_logits", target_logits), _logs("policy_logits", policy_logits)
    _check_fit(target.shape, policy_logits=policy)
    return kl(log_normalise(target, axis=-1), log_normalise(policy, axis=-1))


def score(logits: ArrayLike, ids: ArrayLike) -> Array:
    """The log chance of each token but the first, under the logits of the position before it."""
    logs, tokens = _logs("logits", logits, axes=2), _floats("ids", ids, 1)
    if tokens.shape != logs.shape[:-1] or not np.isin(tokens, range(logs.shape[-1])).all():
        raise InvalidInput(
            f"ids: expected shape {logs.shape[:-1]}, and each below {logs.shape[-1]}"
        )
    chances = log_normalise(logs[..., :-1, :], axis=-1)
    return np.take_along_axis(chances, tokens[..., 1:, None].astype(int), axis=-1)[..., 0]


def _floats(name: str, value: ArrayLike, axes: int) -> Array:
    """In their own precision, if they are floats already."""
    with inside(name):
        try:
            array = np.asarray(value)
            array = array if array.dtype.kind in "fc" else array.astype(float)
        except (TypeError, ValueError, OverflowError):
            raise expected("an array of numbers", value) from None
        if array.dtype.kind == "c" or array.ndim < axes:
            raise expected(f"an array of real numbers with {axes} or more axes", value)
    return array


def _logs(name: str, value: ArrayLike, axes: int = 1) -> Array:
    array = _floats(name, value, axes).astype(float)
    if not (array < np.inf).all():
        raise InvalidInput(f"{name}: a logarithm may be -inf, but not NaN or +inf")
    return array


def _chances(name: str, value: ArrayLike, axes: int = 1) -> Array:
    array = _floats(name, value, axes)
    if not ((array >= 0) & (array <= 1 + _rounding(array))).all():
        raise InvalidInput(f"{name}: each chance must lie between 0 and 1")
    return array


def _bits(name: str, value: ArrayLike) -> Array:
    array = _floats(name, value, 1)
    if not np.isin(array, (0, 1)).all():
        raise InvalidInput(f"{name}: each value must be 0 or 1")
    return array.astype(bool)


def _check_fit(shape: tuple[int, ...], **arrays: Array) -> None:
    """The last axes must be equal, and the batch's must broadcast."""
    for name, array in arrays.items():
        pairs = zip(shape[::-1], array.shape[::-1], strict=False)
        if shape[-1] != array.shape[-1] or any(m != n and 1 not in (m, n) for m, n in pairs):
            raise InvalidInput(f"{name}: its shape is {array.shape}, which does not fit {shape}")


def _rounding(array: Array) -> float:
    return rounding_of_total(array.shape[-1], float_bits(array))


def _completed(name: str, law: Array) -> Array:
    """With ⊥ last. A row that sums to 1 within its own rounding is a measure."""
    missing = 1 - law.sum(axis=-1, keepdims=True, dtype=float)
    if (missing < -_rounding(law)).any():
        raise InvalidInput(f"{name}: the chances sum to {1 - missing.min()}, which is over 1")
    return np.concatenate([law, np.where(missing > _rounding(law), missing, 0)], axis=-1)
