"""The operations on batches of log chances and logits. Each number is a double, taken as exact."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

import numpy as np

from uiai.errors import InvalidInput
from uiai.inputs import expected
from uiai.inputs.arrays import Array
from uiai.logspace import exact
from uiai.oracle import costs
from uiai.oracle.data import mapped

LOG_WEIGH = {"log_prior": "H", "log_likelihoods": "BHT", "gate": "BT", "attention": "BT"}
LOGIT_KL = {"target_logits": "BV", "policy_logits": "BV"}
SCORE = {"logits": "BTV", "ids": "BT"}

_LEAST = Fraction(1, 10**1000)
_LOG = "a finite number or -inf"
AXES = {"B": "rows", "H": "hypotheses", "T": "positions", "V": "tokens"}


def read_log_weigh(log_prior: Array, logs: Array, gate: Array, attention: Array | None) -> Any:
    attention = np.ones(gate.shape) if attention is None else attention
    _check_shapes(LOG_WEIGH, log_prior, logs, gate, attention)
    for name, mask in (("gate", gate), ("attention", attention)):
        _check(name, mask, (mask == 0) | (mask == 1), "true or false")
    _check_logs(log_prior=log_prior)
    is_padding = attention[:, None] == 0  # which may hold anything
    _check("log_likelihoods", logs, (logs < inf) | is_padding, _LOG)
    return log_prior, logs, gate.astype(bool), attention.astype(bool)


def read_logit_kl(target: Array, policy: Array) -> Any:
    _check_shapes(LOGIT_KL, target, policy)
    _check_logs(target_logits=target, policy_logits=policy)
    return target, policy


def read_score(logits: Array, ids: Array) -> Any:
    _check_shapes(SCORE, logits, ids)
    _check_logs(logits=logits)
    is_id = (ids >= 0) & (ids < logits.shape[2]) & (ids == ids.round())
    hint = " (these look like labels; give the ids)" if -100 in ids else ""
    _check("ids", ids, is_id, f"0 to {logits.shape[2] - 1}{hint}")
    return logits, ids.astype(np.int64)


def _check_shapes(axes: Mapping[str, str], *arrays: Array) -> None:
    first: dict[str, tuple[str, int]] = {}
    for (name, letters), array in zip(axes.items(), arrays, strict=True):
        shape = f"expected the shape [{', '.join(AXES[a] for a in letters)}]"
        if array.ndim != len(letters):
            raise InvalidInput(f"{name}: {shape}, not {list(array.shape)}")
        for letter, size in zip(letters, array.shape, strict=True):
            other, count = first.setdefault(letter, (name, size))
            if size != count:
                raise InvalidInput(
                    f"{name}: {shape}, not {list(array.shape)}; {other} has {count} {AXES[letter]}"
                )
            if not size and (letter != "T" or "V" in letters):
                raise InvalidInput(f"{name}: it has no {AXES[letter]}")


def _check_logs(**arrays: Array) -> None:
    for name, array in arrays.items():
        _check(name, array, array < inf, _LOG)


def as_array(value: Any) -> Array:
    try:
        return np.asarray(value, dtype=np.float64)
    except (ValueError, TypeError, OverflowError):
        raise expected("numbers, in rows of equal length", value) from None


def _check(name: str, array: Array, is_right: Array, right: str) -> None:
    if not is_right.all():
        index = np.argwhere(~is_right)[0].tolist()
        raise InvalidInput(f"{name}{index}: expected {right}, not {array[*index]:g}")


def log_weigh(log_prior: Any, *rows: Any) -> Any:
    return map(partial(exact.log_weigh, log_prior), *rows)


def answer(enclose: Callable[..., Any], certify: Callable[..., Any], *arrays: Array) -> Any:
    """Reals; or for a large request, doubles from within rigorous bounds."""
    bounds = enclose(*arrays)
    if max(array.size for array in arrays) > costs.EXACT_TENSOR:
        return bounds.middle
    reals = list(certify(*(array.tolist() for array in arrays)))
    # A logit masked by -1e30 leaves another a log chance that is nearer to 0 than any decimal.
    return mapped(lambda real: real if abs(real) > _LEAST else 0.0, reals)
