"""What sound floating-point code may lose in each operation, if one rounding is `unit`."""

from fractions import Fraction
from math import inf

import numpy as np

from uiai.oracle.data import Array
from uiai.oracle.evidence import ln, log_softmax, log_sum
from uiai.oracle.operation import Margin, Question

_SINGLE = 2.0**-24


def divergence(question: Question, _key: str, _unit: float) -> Margin:
    p, q = ([*law, 1 - sum(law)] for law in question.arguments)
    logs = sum(-float(a) * (ln(a) + ln(b)) for a, b in zip(p, q, strict=True) if a and b)
    # A rounding in q's missing mass is magnified by the ratio of the two missing masses.
    ratio = min(p[-1] / q[-1], Fraction(1000)) if q[-1] else 0
    return Margin(terms=float(1 + len(p) / 100 + logs + ratio))


def weights(question: Question, _key: str, unit: float) -> Margin:
    masses = question.evidence.log_masses
    # Taking the log of the total from each log mass rounds at the size of the largest.
    total = unit * (4 * abs(masses.max(axis=1)) + masses.shape[1] + 4)
    return Margin(question.evidence.drift(unit), total=total)


def action(question: Question, key: str, unit: float) -> Margin:
    drift = question.evidence.drift(unit).max()
    if key != "halt":
        return Margin(drift)
    tokens = len(question.exact["result"]["tokens"])
    return Margin(drift, absolute=drift, terms=1 + tokens / 100, signed=True)


def expectations(question: Question, _key: str, _unit: float) -> Margin:
    return Margin(terms=4.0 * (min(question.arguments[0].slots, 1000) + 1), signed=True)


def logit_kl(question: Question, _key: str, unit: float) -> Margin:
    """Each log chance is off by a little, and so is each chance that multiplies a log ratio."""
    target, policy = question.arguments
    left, right = log_softmax(target), log_softmax(policy)

    def mean(values: Array) -> Array:
        return np.asarray((np.exp(left) * np.where(abs(values) < inf, values, 0)).sum(axis=1))

    each = _softmax_error(target, unit) + _softmax_error(policy, unit)
    return Margin(absolute=each * (1 + mean(abs(left - right))) - _few(unit) * mean(left + right))


def score(question: Question, _key: str, unit: float) -> Margin:
    size = np.nan_to_num(abs(question.exact["result"].lower), posinf=0)
    return Margin(_softmax_error(question.arguments[0][:, :-1], unit) + _few(unit) * size)


def _few(unit: float) -> float:
    """Half precision holds results, while the steps between them have at least single."""
    return 2 * unit + 6 * min(unit, _SINGLE)


def _softmax_error(logits: Array, unit: float) -> Array:
    """A rounding for each term of the total, and a few at the size of the largest logit.

    A running `logaddexp` rounds each term at that size. A bound on that would excuse real faults,
    so its loss is measured.
    """
    error = min(unit, _SINGLE) * logits.shape[-1] + _few(unit) * (abs(logits.max(axis=-1)) + 8)
    running = np.logaddexp.reduce(logits, axis=-1, dtype=float if unit < _SINGLE else np.float32)
    return np.asarray(error + 2 * np.nan_to_num(abs(running - log_sum(logits)[..., 0]), posinf=0))
