"""The evidence in a request, in doubles. It sizes margins and models faults, and is no truth."""

from collections.abc import Iterable, Sequence
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from uiai.oracle.data import Array


class Evidence(NamedTuple):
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

    def drift(self, unit: float) -> Array:
        """A bound on the error of each log weight, if each operation rounds by `unit`.

        In any order, an addition rounds at no more than the size of the whole sum, unless it adds
        0. A weight then moves only by its error against the others, each by its share.
        """
        terms, masses = self.terms, self.log_masses
        additions = terms.any(axis=1).sum(axis=1, keepdims=True) + 4
        steps = self.counted.sum(axis=1, keepdims=True) + len(self.log_prior)
        sizes = abs(self.log_prior) + abs(terms).sum(axis=2)
        own, weights = unit * np.where(masses > -inf, additions * sizes, 0), log_softmax(masses)
        raised = np.pad(weights + own, [(0, 0), (1, 1)], constant_values=-inf)
        before, after = (np.logaddexp.accumulate(x, axis=1) for x in (raised, raised[:, ::-1]))
        against = np.logaddexp(weights, own + np.logaddexp(before[:, :-2], after[:, -3::-1]))
        normalising = unit * (4 * abs(masses.max(axis=1, keepdims=True)) + 8 * steps)
        return np.asarray(np.nan_to_num(against + normalising))


def of_chances(
    prior: Iterable[Any], rows: Iterable[Iterable[Any]], gate: Sequence[int]
) -> Evidence:
    logs = np.array([[[0.0 if chance == 1 else ln(chance) for chance in row] for row in rows]])
    own = np.array([gate], dtype=bool)
    return Evidence(np.array([ln(weight) for weight in prior]), logs, own, np.ones_like(own))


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
    return np.asarray(logs - log_sum(logs, axis))
