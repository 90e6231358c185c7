"""The operations on batches of log chances and logits. Each number is a double, taken as exact."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np

from uiai import logspace
from uiai.errors import InvalidInput
from uiai.logspace import exact
from uiai.model.inputs import expected
from uiai.oracle import costs
from uiai.oracle.data import Array, mapped
from uiai.oracle.operation import Enclosure

_LEAST = Fraction(1, 10**1000)
_AXES = {"B": "rows", "H": "hypotheses", "T": "positions", "V": "tokens"}


def read_log_weigh(log_prior: Any, log_likelihoods: Any, gate: Any, attention: Any) -> Any:
    given = {"log_likelihoods": log_likelihoods, "log_prior": log_prior, "gate": gate}
    attention = np.ones(gate.shape) if attention is None else attention
    logs, prior, own, seen = _tensors(LOG_WEIGH, {**given, "attention": attention})
    for name, mask in (("gate", own), ("attention", seen)):
        _check(name, mask, (mask == 0) | (mask == 1), "true or false")
    return prior, logs, own.astype(bool), seen.astype(bool)


def read_logit_kl(target_logits: Any, policy_logits: Any) -> Any:
    given = {"target_logits": target_logits, "policy_logits": policy_logits}
    return _tensors(LOGIT_KL, given)


def read_score(logits: Any, ids: Any) -> Any:
    logits, ids = _tensors(SCORE, {"logits": logits, "ids": ids})
    tokens = logits.shape[2]
    _check("ids", ids, (ids >= 0) & (ids < tokens) & (ids == ids.round()), f"0 to {tokens - 1}")
    return logits, ids.astype(np.int64)


LOG_WEIGH = {"log_prior": "H", "log_likelihoods": "BHT", "gate": "BT", "attention": "BT"}
LOGIT_KL = {"target_logits": "BV", "policy_logits": "BV"}
SCORE = {"logits": "BTV", "ids": "BT"}


def _tensors(axes: Mapping[str, str], given: Mapping[str, Any]) -> tuple[Array, ...]:
    """Once their shapes agree."""
    sizes: dict[str, int] = {}
    for name, array in given.items():
        letters = axes[name]
        if array.ndim != len(letters):
            shape = ", ".join(_AXES[a] for a in letters)
            raise InvalidInput(f"{name}: expected the shape [{shape}], not {list(array.shape)}")
        if array.shape != tuple(map(sizes.setdefault, letters, array.shape)):
            shape = ", ".join(f"{sizes[a]} {_AXES[a]}" for a in letters)
            raise InvalidInput(f"{name}: expected the shape [{shape}], not {list(array.shape)}")
        if empty := [a for a in letters if not sizes[a] and (a != "T" or "V" in letters)]:
            raise InvalidInput(f"{name}: it has no {_AXES[empty[0]]}")
        _check(name, array, array < inf, "a finite number or -inf")
    return tuple(given.values())


def as_array(value: Any) -> Array:
    try:
        return np.asarray(value, dtype=np.float64)
    except (ValueError, TypeError, OverflowError):
        raise expected("numbers, in rows of equal length", value) from None


def _check(name: str, array: Array, is_right: Array, right: str) -> None:
    if not is_right.all():
        index = np.argwhere(~is_right)[0].tolist()
        raise InvalidInput(f"{name}{index}: expected {right}, not {array[*index]:g}")


def log_weigh(*arrays: Array) -> Any:
    def row(prior: Any, *rest: Any) -> Any:
        return [exact.log_weigh(prior, *fields) for fields in zip(*rest, strict=True)]

    return _answer(logspace.log_weigh, row, arrays)


def logit_kl(*arrays: Array) -> Any:
    return _answer(logspace.logit_kl, lambda *a: list(map(exact.logit_kl, *a)), arrays)


def score(*arrays: Array) -> Any:
    return _answer(logspace.score, lambda *a: list(map(exact.score, *a)), arrays)


def _answer(enclose: Callable[..., Any], certify: Callable[..., Any], arrays: Any) -> Any:
    """Reals; or for a large request, doubles from within rigorous bounds."""
    bounds = Enclosure(*enclose(*arrays))
    if max(array.size for array in arrays) > costs.EXACT_TENSOR:
        return bounds.middle
    reals = certify(*(array.tolist() for array in arrays))
    # A logit masked by -1e30 leaves another a log chance that is nearer to 0 than any decimal.
    return mapped(lambda real: real if abs(real) > _LEAST else 0.0, reals)
