"""The evidence in a request, in doubles. It sizes margins and models faults, and is no truth."""

from collections.abc import Iterable, Sequence
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from uiai.inputs.arrays import Array
from uiai.model.history import History
from uiai.model.mixture import Mixture
from uiai.oracle import answers


class EvidenceBatch(NamedTuple):
    """The arguments of `log_weigh`: [H], [B, H, T], [B, T] and [B, T]."""

    log_prior: Array
    logs: Array
    gate: Array
    attention: Array

    @property
    def counted(self) -> Array:
        return np.asarray(self.attention & ~self.gate)

    @property
    def terms(self) -> Array:
        return np.where(self.counted[:, None], self.logs, 0)

    @property
    def log_masses(self) -> Array:
        return np.asarray(self.log_prior + self.terms.sum(axis=2))


def of_chances(
    prior: Iterable[Any], rows: Iterable[Iterable[Any]], gate: Sequence[int]
) -> EvidenceBatch:
    logs = np.array([[[0.0 if chance == 1 else ln(chance) for chance in row] for row in rows]])
    own = np.array([gate], dtype=bool)
    return EvidenceBatch(np.array([ln(weight) for weight in prior]), logs, own, np.ones_like(own))


def of_history(mixture: Mixture, history: History, *_others: Any) -> EvidenceBatch:
    return of_chances(*answers.chances(mixture, history))


def ln(chance: Any) -> float:
    """Of a rational, also one below the range of doubles."""
    top, bottom = int(chance.numerator), int(chance.denominator)
    if bottom.bit_length() < 1000 or not top:
        return log(top / bottom) if top else -inf
    return log(top) - log(bottom)


def log_sum(logs: Array, axis: Any = -1) -> Array:
    """ln Σ exp, with the axis kept."""
    top = logs.max(axis=axis, keepdims=True, initial=np.finfo(float).min)
    return np.asarray(top + np.log(np.exp(logs - top).sum(axis=axis, keepdims=True)))


def log_softmax(logs: Array, axis: Any = -1) -> Array:
    gaps = logs - logs.max(axis=axis, keepdims=True)
    return np.asarray(gaps - np.log(np.exp(gaps).sum(axis=axis, keepdims=True)))
