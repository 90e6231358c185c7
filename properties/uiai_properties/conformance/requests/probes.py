"""Requests that show which positions a subject counts. See `Probe`."""

from collections.abc import Callable
from fractions import Fraction
from math import log, log1p
from typing import Any

import numpy as np

from uiai.inputs.arrays import Array
from uiai.model.history import segment
from uiai.oracle.data import Request
from uiai_properties.conformance.requests import building as build

Reading = tuple[Request, Callable[[Any], float]]


def _marks(first: float, second: float, k: int) -> float:
    return log(second / first) / log1p(-1 / k)


def weigh(gate: Array, _attention: Array, marks: Array, k: int) -> Reading:
    rows = [["1/1"] * len(gate), [f"{k - 1}/{k}" if mark else "1/1" for mark in marks]]
    request = {**build.weigh("1/2 1/2", [], gate), "likelihoods": rows}
    return request, lambda weights: _marks(weights[0], weights[1], k)


def posterior(gate: Array, _attention: Array, marks: Array, k: int) -> Reading:
    """Only the first hypothesis can write "a", and only the second "b"."""
    rare = Fraction(1, 64)
    first, second = {"a": rare, "m": rare}, {"b": rare, "m": rare * (k - 1) / k}
    tables = build.hypotheses([build.emitting({**row, "n": "15/16"}) for row in (first, second)])
    turns = segment(["m" if mark else "n" for mark in marks], gate.astype(int).tolist())
    request = build.posterior(tables, *turns, alphabet="abmn")
    return request, lambda weights: _marks(weights[0], weights[1], k)


def action(gate: Array, attention: Array, marks: Array, k: int) -> Reading:
    request = build.action(posterior(gate, attention, marks, k)[0], build.rule())
    return request, lambda law: _marks(law["tokens"]["a"], law["tokens"]["b"], k)


def log_weigh(gate: Array, attention: Array, marks: Array, k: int) -> Reading:
    logs = np.array([[np.zeros(len(gate)), np.where(marks, -1 / k, 0)]])
    fields = {"log_likelihoods": logs, "gate": gate[None], "attention": attention[None]}
    request = {"op": "log_weigh", "log_prior": np.full(2, -1.0), **fields}
    return request, lambda rows: k * (rows[0][0] - rows[0][1])
