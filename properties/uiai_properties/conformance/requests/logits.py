"""Requests for `score` and `logit_kl`: rows of logits, along independent axes."""

from math import inf, log, log2
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator

from uiai.inputs.arrays import Array
from uiai.oracle.data import Request
from uiai_properties.conformance.domain import Domain, Intake
from uiai_properties.conformance.evidence import log_softmax
from uiai_properties.conformance.question import Draws
from uiai_properties.conformance.requests.covering import covering_tensors
from uiai_properties.conformance.tolerance.fairness import least_kl

_VAST = (1e8, -1e9, 1e17)
"""Offsets at which floats are so far apart that adding the log of a total changes nothing."""
_MASKS = {"none": 0, "finite": -1e9, "scattered": -inf, "window": -inf}
"""The logit of a token that is ruled out."""
_ROUNDS = 40


def _row_axes(domain: Domain) -> dict[str, tuple[Any, ...]]:
    offsets = ("small", "high", "low", "by row", "vast")
    masks = tuple(_MASKS)
    return {
        "spread": (2, 0.05, 20, 150),
        "peak": ("last", "first", "anywhere", "tied", "none"),
        "offset": offsets[:4] if (domain.magnitude or inf) < max(_VAST) else offsets,
        "mask": masks[:2] if domain.finite else masks,
    }


def score_families(intake: Intake, rng: Random) -> dict[str, Draws]:
    sizes = {
        "rows": (3, 1, 193),
        "positions": (4, 130, 2049, 33_001),
        "tokens": (5, 1024, 50_257, 151_000),
    }
    contents = {**_row_axes(intake.domain), "ids": ("any", "ends", "likeliest", "repeated")}
    return covering_tensors(_score, sizes, contents, intake, rng)


def logit_kl_families(intake: Intake, rng: Random) -> dict[str, Draws]:
    sizes = {"rows": (11, 1, 259), "tokens": (7, 1031, 151_936)}
    masked = ("both", "target") if intake.domain.finite else ("both", "target", "policy too")
    contents = {
        **_row_axes(intake.domain),
        "masked": masked,
        "policy": ("apart", "near", "unrelated", "one token"),
    }
    return covering_tensors(_logit_kl, sizes, contents, intake, rng)


def _noise(rng: Generator, shape: tuple[int, ...], spread: float) -> Array:
    if np.prod(shape) < 10_000:
        return rng.normal(0, spread, shape)
    # These are quicker to draw, and short as text.
    return np.asarray(rng.integers(-127, 128, shape, np.int8) * 2.0 ** round(log2(spread / 64)))


def _rows(rng: Generator, rows: int, tokens: int, spread: float, peak: str) -> Array:
    """A tail, with a token or two that hold about as much chance as all of it."""
    logits = _noise(rng, (rows, tokens), spread)
    height = logits.max(axis=1) + (log(tokens / (1 + spread) ** 2 + 1) * 8) // 1 / 8
    anywhere = rng.integers(tokens, size=(2, rows))
    places: dict[str, Any] = {
        "last": [-1],
        "first": [0],
        "anywhere": anywhere[:1],
        "tied": anywhere,
        "none": [],
    }
    for place in places[peak]:
        logits[np.arange(rows), place] = height
    return logits


def _offsets(intake: Intake, rng: Generator, rows: int, offset: str) -> Array:
    far = min(300, (intake.domain.magnitude or inf) // 2)
    values = {"small": range(-8, 9), "high": [far], "low": [-far], "by row": [far, 0, -far]}
    return rng.choice(values.get(offset, _VAST), (rows, 1))


def _masked(rng: Generator, logits: Array, mask: str) -> Array:
    """Marks the tokens that are ruled out. Each row keeps its likeliest, and one more."""
    if mask == "none":
        return np.zeros(logits.shape, bool)
    tokens, top = np.arange(logits.shape[1]), logits.argmax(axis=1, keepdims=True)
    if mask == "window":  # as in constrained decoding, where whole chunks are then −∞
        return np.asarray(abs(tokens - top) > max(1, len(tokens) / 20))
    return np.asarray((rng.random(logits.shape) < 0.3) & ((tokens - top) % len(tokens) > 1))


def _score(
    intake: Intake,
    rng: Generator,
    rows: int,
    positions: int,
    tokens: int,
    spread: float,
    peak: str,
    offset: str,
    mask: str,
    ids: str,
) -> Request:
    count = rows * positions
    logits = _rows(rng, count, tokens, spread, peak)
    chosen = rng.integers(tokens, size=count)
    if ids == "ends":
        chosen = rng.choice([0, 1, tokens - 1], count)
    elif ids == "likeliest":
        chosen = np.roll(logits.argmax(axis=1), 1)
    elif ids == "repeated":
        chosen = chosen[np.arange(count) // 4]
    logits += _offsets(intake, rng, count, offset)
    logits[_masked(rng, logits, mask)] = _MASKS[mask]
    logits = intake.floats(logits).reshape(rows, positions, tokens)
    return {"logits": logits, "ids": chosen.reshape(rows, positions)}


def _logit_kl(intake: Intake, rng: Generator, rows: int, tokens: int, **pattern: Any) -> Request:
    """A row whose KL is too small to be fair is drawn again, with its laws further apart."""
    target, policy = np.empty((2, rows, tokens))
    pending = np.arange(rows)
    for attempt in range(_ROUNDS):
        pair = _two_laws(intake, rng, len(pending), tokens, 2.0 ** min(attempt, 14), **pattern)
        target[pending], policy[pending] = pair
        p, q = map(log_softmax, pair)
        with np.errstate(invalid="ignore"):
            kls = np.nansum(np.exp(p) * (p - q), axis=1)
        pending = pending[kls < 1.1 * least_kl(*pair)]
        if not len(pending):
            break
    return {"target_logits": target, "policy_logits": policy}


def _two_laws(
    intake: Intake,
    rng: Generator,
    rows: int,
    tokens: int,
    further: float,
    spread: float,
    peak: str,
    offset: str,
    mask: str,
    masked: str,
    policy: str,
) -> tuple[Array, Array]:
    p = _rows(rng, rows, tokens, spread, peak)
    top = np.arange(rows), p.argmax(axis=1)
    if policy == "one token":
        q = p.copy()
        q[top] -= further * rng.uniform(1, 4, rows)
    else:
        distance = {"apart": 1.5, "near": 0.05 + (tokens * 1e-5) ** 0.5, "unrelated": spread}[
            policy
        ]
        start = _rows(rng, rows, tokens, spread, "anywhere") if policy == "unrelated" else p
        q = start + _noise(rng, p.shape, further * distance)
    is_out = _masked(rng, p, mask)
    # A vast offset leaves a uniform law, so only one side has it.
    for side, logits in zip(rng.permutation(2), (p, q), strict=True):
        logits += _offsets(intake, rng, rows, "small" if offset == "vast" and side else offset)
    p[is_out] = q[is_out & (masked != "target")] = _MASKS[mask]
    if masked == "policy too":  # in some rows the policy rules out a token that the target allows
        is_infinite = (rng.random(rows) < 0.5) & ((q > -inf).sum(axis=1) > 1)
        gaps = p - p.max(axis=1, keepdims=True)
        unlikely = np.where(gaps >= -rng.choice([0, 20], (rows, 1)), gaps, inf).argmin(axis=1)
        q[is_infinite, unlikely[is_infinite]] = -inf
    return intake.floats(p), intake.floats(q)
