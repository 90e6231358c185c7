"""Rigorous bounds on the operations of language models, for arrays of log chances and logits.

Each number given is taken as exact, and may be −∞, but not +∞ or nan. Each function gives
(lower, upper). These are both infinite only where the truth is: a finite truth past the largest
double has that double as one end.
"""

from collections.abc import Callable
from math import frexp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uiai.errors import ImpossibleEvidence, InvalidInput
from uiai.numbers.doubles import EXP_ERROR, LOG1P_ERROR, ROUNDING, UNDERFLOW, Doubles, exp, log1p

_CHUNK = 2**16  # numbers in hand at once
_NEGLIGIBLE = 1500.0
"""So far below the top, a logit's chance times any difference of logits still underflows."""
_UNIT_BITS = 1074  # every double is a whole multiple of 2⁻¹⁰⁷⁴
_LEAST_GAP = -(2 ** (1025 + _UNIT_BITS))  # in those units, and already past every double


class Bounds(NamedTuple):
    lower: Doubles
    upper: Doubles

    @property
    def within_doubles(self) -> "Bounds":
        """With no infinite end where the truth is finite. They need not enclose it then."""
        is_finite = self.lower < self.upper
        return Bounds(*np.where(is_finite, np.nan_to_num(self), self))

    @property
    def middle(self) -> Doubles:
        """With 0 for what the bounds cannot tell from 0, as they are widened for underflow."""
        lower, upper = self.within_doubles
        middle = lower / 2 + upper / 2
        return np.where(abs(middle) < 1e-299, 0, middle)


def log_weigh(
    log_prior: ArrayLike,
    log_likelihoods: ArrayLike,
    gate: ArrayLike,
    attention: ArrayLike | None = None,
) -> Bounds:
    """The log posterior, from the positions that the world wrote: [H], [B, H, T], [B, T] → [B, H].

    The evidence is summed exactly, so neither its length nor its size widens the bounds.
    """
    counted = np.logical_not(gate) & np.asarray(True if attention is None else attention, bool)
    prior, likelihoods = np.asarray(log_prior, np.float64), np.asarray(log_likelihoods)
    terms = np.where(counted[:, None], likelihoods, 0).astype(np.float64, copy=False)
    is_live = (prior > -np.inf) & (terms.min(axis=2, initial=0) > -np.inf)
    for row in np.flatnonzero(~is_live.any(axis=1)):
        raise ImpossibleEvidence(f"row {row} refutes every hypothesis, so it has no posterior")
    terms[~is_live] = 0
    sums = _exact_sums(np.where(prior > -np.inf, prior, 0)[:, None]) + _exact_sums(terms)
    top = np.where(is_live, sums, sums.min()).max(axis=1, keepdims=True)
    quarters = np.clip(sums - top, _LEAST_GAP, 0) / (4 << _UNIT_BITS)  # rounded once
    gaps = np.where(is_live, quarters.astype(np.float64), -np.inf)
    return _by_rows(lambda gaps: _log_chances(gaps, _softmax(gaps)), gaps)


def logit_kl(target_logits: ArrayLike, policy_logits: ArrayLike) -> Bounds:
    """KL(softmax(target) ‖ softmax(policy)): [B, V], [B, V] → [B]."""
    return _by_rows(_kl, np.asarray(target_logits), np.asarray(policy_logits))


def score(logits: ArrayLike, ids: ArrayLike) -> Bounds:
    """The log chance of ids[t + 1] under logits[t]: [B, T, V], [B, T] → [B, T − 1]."""

    def scores(logits: Doubles, ids: NDArray[np.intp]) -> Bounds:
        gaps = _gaps(logits)
        return _log_chances(np.take_along_axis(gaps, ids, axis=1), _softmax(gaps))

    laws, following = np.asarray(logits)[:, :-1], np.asarray(ids)[:, 1:]
    lower, upper = _by_rows(scores, laws.reshape(-1, laws.shape[2]), following.reshape(-1, 1))
    return Bounds(lower.reshape(following.shape), upper.reshape(following.shape))


class _Softmax(NamedTuple):
    chances: Doubles
    log_total: Doubles
    """ln Σ e^(logit − top), as a column."""
    error: Doubles
    """Of `log_total`. It also bounds the relative error of the total, but for one rounding."""


def _gaps(logits: Doubles) -> Doubles:
    """(logit − top)/4, rounded once. Unlike the whole, a quarter can never overflow."""
    quarters = np.asarray(logits, np.float64) / 4
    top = quarters.max(axis=1, keepdims=True)
    if (top == -np.inf).any():
        raise InvalidInput("a row of logits is all -inf, so it has no softmax")
    gaps: Doubles = quarters - top
    return gaps


def _softmax(gaps: Doubles) -> _Softmax:
    depths = np.minimum(-4 * gaps, _NEGLIGIBLE)
    weights = exp(-depths)
    # The top's weight of 1 is kept apart, so that a log chance near 0 keeps its digits.
    top = np.arange(len(gaps)), gaps.argmax(axis=1)
    weights[top] = 0
    rest, summing = _pairwise_sum(weights)
    # One rounding of a depth d is d roundings of its weight.
    lost = (weights * (depths * ROUNDING + (EXP_ERROR + summing))).sum(axis=1, keepdims=True)
    weights[top] = 1
    log_total = log1p(rest)
    return _Softmax(weights / (1 + rest), log_total, lost / (1 + rest) + LOG1P_ERROR * log_total)


def _log_chances(gaps: Doubles, law: _Softmax) -> Bounds:
    quarter = gaps - law.log_total / 4
    lower, upper = _widen(quarter, law.error / 4 - 2 * ROUNDING * quarter)
    return Bounds(*np.where(gaps == -np.inf, -np.inf, [lower, upper.clip(max=0)]))


def _kl(target: Doubles, policy: Doubles) -> Bounds:
    """Σ p·(target's gap − policy's gap), plus the policy's log total, less the target's."""
    left, right = _gaps(target), _gaps(policy)
    p, q = _softmax(left), _softmax(right)
    infinite = ((left > -np.inf) & (right == -np.inf)).any(axis=1)
    matters = (left > -_NEGLIGIBLE / 4) & (right > -np.inf)
    left, right = np.where(matters, left, 0), np.where(matters, right, 0)
    difference = left - right
    mean, summing = _pairwise_sum(p.chances * difference)
    # A term is rounded in its weight, its total, their quotient, the difference, the product and
    # the sum. The difference also inherits a rounding of each gap.
    relative = (EXP_ERROR + p.error + summing + 4 * ROUNDING) - 4 * ROUNDING * left
    size = np.abs(difference)
    lost = (p.chances * (size * relative - ROUNDING * (left + right))).sum(axis=1, keepdims=True)
    lost += size.max(axis=1, keepdims=True) * (2 * UNDERFLOW * size.shape[1])
    totals = (q.log_total - p.log_total) / 4
    lost += (p.error + q.error) / 4 + ROUNDING * (np.abs(mean) + 2 * np.abs(totals))
    lower, upper = (end[:, 0] for end in _widen(mean + totals, lost))
    return Bounds(np.where(infinite, np.inf, lower.clip(min=0)), np.where(infinite, np.inf, upper))


def _widen(quarter: Doubles, error: Doubles) -> Bounds:
    """Bounds on four times a number, from its error to first order.

    The extra 1% covers products of errors and the rounding of `error`; 2⁻¹⁰⁰⁰ covers underflow.
    """
    error = 1.01 * error + 2.0**-1000
    lower, upper = 4 * (quarter - error), 4 * (quarter + error)
    return Bounds(np.nextafter(lower, -np.inf), np.nextafter(upper, np.inf))


def _pairwise_sum(terms: Doubles) -> tuple[Doubles, float]:
    """Each row's sum, and its error relative to Σ|term|. NumPy does not promise an order."""
    sums, width, rounds = terms.copy(), terms.shape[1], 0
    while half := width // 2:
        sums[:, :half] += sums[:, width - half : width]
        width, rounds = width - half, rounds + 1
    return sums[:, :1], rounds * ROUNDING


def _exact_sums(terms: Doubles) -> NDArray[np.object_]:
    """Along the last axis, as Python integers in units of 2⁻¹⁰⁷⁴. This uses up `terms`.

    Each round takes from every term the bits that lie within 32 of the top of the largest.
    """
    sums, digits = np.zeros(terms.shape[:-1], object), np.empty_like(terms)
    while largest := max(terms.max(initial=0), -terms.min(initial=0)):
        shift = max(frexp(largest)[1] - 32, -_UNIT_BITS)
        with np.errstate(under="ignore"):
            np.trunc(np.divide(terms, 2.0**shift, out=digits), out=digits)
        sums += digits.sum(axis=-1, dtype=np.int64).astype(object) << (shift + _UNIT_BITS)
        digits *= 2.0**shift
        terms -= digits
    return sums


def _by_rows(bound: Callable[..., Bounds], *arrays: NDArray[Any]) -> Bounds:
    rows, width = arrays[0].shape
    step = max(1, _CHUNK // width)
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        chunks = [bound(*(a[i : i + step] for a in arrays)) for i in range(0, rows or 1, step)]
    lowers, uppers = zip(*chunks, strict=True)
    return Bounds(np.concatenate(lowers), np.concatenate(uppers))
