"""What sound floating-point code may lose in each operation, if one rounding is `unit`."""

from fractions import Fraction
from math import inf

import numpy as np

from uiai.inputs.arrays import Array
from uiai_properties.conformance.evidence import EvidenceBatch, ln, log_softmax, log_sum
from uiai_properties.conformance.question import Margin, Question
from uiai_properties.conformance.tolerance.bands import CLOSE

_SINGLE = 2.0**-24


def divergence(question: Question, _key: str, _unit: float) -> Margin:
    p, q = ([*law, 1 - sum(law)] for law in question.arguments)
    logs = sum(-float(a) * (ln(a) + ln(b)) for a, b in zip(p, q, strict=True) if a and b)
    # A rounding in q's missing mass is magnified by the ratio of the two missing masses.
    ratio = min(p[-1] / q[-1], Fraction(1000)) if q[-1] else 0
    return Margin(terms=float(1 + len(p) / 100 + logs + ratio))


def weights(question: Question, _key: str, unit: float) -> Margin:
    return Margin(drift(question.evidence, unit), total=_normalising(question.evidence, unit))


def drift(evidence: EvidenceBatch, unit: float) -> Array:
    """A bound on the error of each log weight.

    In any order, an addition rounds at no more than the size of the whole sum, unless it adds 0.
    A weight then moves by its own error and by those of the others, each by its share.
    """
    terms, masses = evidence.terms, evidence.log_masses
    additions = terms.any(axis=1).sum(axis=1, keepdims=True) + 4
    sizes = abs(evidence.log_prior) + abs(terms).sum(axis=2)
    own, shares = unit * np.where(masses > -inf, additions * sizes, 0), log_softmax(masses)
    raised = np.pad(shares + own, [(0, 0), (1, 1)], constant_values=-inf)
    before, after = (np.logaddexp.accumulate(x, axis=1) for x in (raised, raised[:, ::-1]))
    against = np.logaddexp(shares, own + np.logaddexp(before[:, :-2], after[:, -3::-1]))
    # Code may also normalise at every step.
    steps = evidence.counted.sum(axis=1, keepdims=True) + len(evidence.log_prior)
    last = _normalising(evidence, unit)[:, None]
    return np.asarray(np.nan_to_num(against + last + 8 * unit * steps))


def _normalising(evidence: EvidenceBatch, unit: float) -> Array:
    """A running `logaddexp` rounds once for each hypothesis, at the size of the largest mass."""
    masses = evidence.log_masses
    roundings = 4 + masses.shape[1] * min(1, _SINGLE / unit)
    return np.asarray(unit * roundings * abs(masses.max(axis=1)))


def action(question: Question, key: str, unit: float) -> Margin:
    most = drift(question.evidence, unit).max()
    if key != "halt":
        return Margin(most)
    tokens = len(question.exact["result"]["tokens"])
    return Margin(most, absolute=most, terms=1 + tokens / 100, signed=True)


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
    """A rounding for each term of the total, and what is lost by not taking out the top first.

    That loss is a few roundings at the size of the top, or one for each term of a running
    `logaddexp`. A bound on the second would excuse real faults, so it is measured. Both are
    excused only while they are small, since taking out the top avoids them.
    """
    running = np.logaddexp.reduce(logits, axis=-1, dtype=float if unit < _SINGLE else np.float32)
    measured = np.nan_to_num(abs(running - log_sum(logits)[..., 0]), posinf=0)
    at_the_top = np.minimum(_few(unit) * abs(logits.max(axis=-1)) + 2 * measured, 5 * CLOSE)
    return np.asarray(min(unit, _SINGLE) * logits.shape[-1] + 8 * _few(unit) + at_the_top)
