"""Rigorous bounds on the operations of language models, for arrays of log chances and logits.

Each number given is taken as exact, and may be −∞, but not +∞ or nan. Each function gives
(lower, upper). These are both infinite only where the truth is: a finite truth past the largest
double has that double as one end.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uiai.errors import ImpossibleEvidence, InvalidInput
from uiai.numbers.doubles import EXP_ERROR, LOG1P_ERROR, ROUNDING, UNDERFLOW, Doubles, exp, log1p

_CHUNK = 2**16  # numbers in hand at once
_NEGLIGIBLE = 1500.0
"""So far below the top, a logit's chance times any difference of logits still underflows."""
_LEAST_GAP = Fraction(-(2**1023))  # four times this is already past every double


class Bounds(NamedTuple):
    lower: Doubles
    upper: Doubles

    @property
    def middle(self) -> Doubles:
        """With 0 for what the bounds cannot tell from 0, as they are widened for underflow."""
        middle = self.lower / 2 + self.upper / 2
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
    gaps = np.full(likelihoods.shape[:2], -np.inf)
    for b, row in enumerate(likelihoods):
        evidence = np.column_stack([prior, row[:, counted[b]]])
        live = np.flatnonzero(evidence.min(axis=1) > -np.inf)
        if not live.size:
            raise ImpossibleEvidence(f"row {b} refutes every hypothesis, so it has no posterior")
        sums = [_exact_sum(evidence[h]) for h in live]
        top = max(sums)
        gaps[b, live] = [float(max((s - top) / 4, _LEAST_GAP)) for s in sums]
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


def _exact_sum(terms: Doubles) -> Fraction:
    """Significands of one exponent are added as integers, in halves so that none overflows."""
    significands, exponents = np.frexp(terms)
    least = int(exponents.min())
    halves = np.divmod(np.ldexp(significands, 53).astype(np.int64), 2**26)
    sums = np.zeros((2, exponents.max() - least + 1), np.int64)
    for row, half in zip(sums, halves, strict=True):
        np.add.at(row, exponents - least, half)
    used = np.flatnonzero(sums.any(axis=0))
    parts = zip(used.tolist(), *sums[:, used].tolist(), strict=True)
    total: int = sum((high * 2**26 + low) << shift for shift, high, low in parts)
    return total * Fraction(2) ** (least - 53)


def _by_rows(bound: Callable[..., Bounds], *arrays: NDArray[Any]) -> Bounds:
    rows, width = arrays[0].shape
    step = max(1, _CHUNK // width)
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        chunks = [bound(*(a[i : i + step] for a in arrays)) for i in range(0, rows or 1, step)]
    lowers, uppers = zip(*chunks, strict=True)
    return Bounds(np.concatenate(lowers), np.concatenate(uppers))
