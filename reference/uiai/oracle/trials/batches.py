"""Requests for the operations on tensors, shaped like the batches of real work.

Sound single precision must pass them in any order of summation. So where a sum is long, its terms
are multiples of 1/16, which add up without rounding.
"""

from collections.abc import Callable
from math import inf
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from uiai.oracle.data import Array, Request
from uiai.oracle.operation import Family
from uiai.oracle.trials import generated

_WILD = (1e4, -1e4, -1e9, -3e38, 3e38, 0.0)


def _family(count: int, make: Callable[..., Request], **sizes: Any) -> Family:
    return Family(count, lambda rng: make(default_rng(rng.getrandbits(64)), **sizes))


def _shape(rng: Generator, *ranges: int | tuple[int, int]) -> list[int]:
    return [n if isinstance(n, int) else int(rng.integers(n[0], n[1] + 1)) for n in ranges]


def _layout(rng: Generator, rows: int, length: int, turn: int) -> tuple[Array, Array]:
    """A gate and an attention mask. One row is full, and the others have any length."""
    gate, attention = np.zeros((2, rows, length), bool)
    side = rng.choice(3)
    for index, row in enumerate(rng.permutation(rows)):
        size = round(length ** rng.random() if index % 2 else rng.uniform(1, length))
        size = size if index and rng.random() < 0.9 else length
        start = (0, length - size, rng.integers(length - size + 1))[side]
        attention[row, start : start + size] = True
        gate[row, attention[row]] = generated.gate(Random(rng.random()), size, turn)
    return gate, attention


def _dialogues(
    rng: Generator,
    shape: tuple[Any, ...] = ((1, 4), (2, 5), (1, 12)),
    turn: int = 4,
    sizes: tuple[float, ...] = (0.3, 1, 3),
    refuting: bool = False,
    wild: bool = False,
    sparse: bool = False,
) -> Request:
    rows, count, length = _shape(rng, *shape)
    gate, attention = _layout(rng, rows, length, turn)
    # Hypotheses mostly agree on what is surprising.
    logs = rng.exponential(0.6, (rows, 1, length)) + rng.exponential(0.4, (rows, count, length))
    logs *= -rng.choice(sizes, (rows, 1, 1))
    if length > 64:
        logs = np.floor(logs * 16) / 16
    for row in range(rows * sparse):
        world = attention[row] & ~gate[row]
        logs[row][:, world & ~generated.carriers(Random(rng.random()), world)] = 0
    prior = np.log(rng.dirichlet(np.ones(count + 1))[1:])
    if refuting:
        spared = np.arange(count) == rng.integers(count)
        refuted = (rng.random(logs.shape) < 0.15) & (gate[:, None] | ~spared[:, None])
        logs[refuted] = prior[~spared & (rng.random(count) < 0.1)] = -inf
    padding = rng.choice(_WILD, logs.shape) if wild else rng.integers(-24, 8, logs.shape) / 4
    gate |= ~attention & wild & (rng.random(gate.shape) < 0.5)
    logs = np.where(attention[:, None], logs, padding)
    return {"log_prior": prior, "log_likelihoods": logs, "gate": gate, "attention": attention}


def _logits(rng: Generator, shape: list[int], spread: float, offset: float) -> Array:
    """A long, flat tail, with a few likely tokens at either end of it and anywhere."""
    logits = rng.normal(0, spread, shape)
    if (tokens := shape[-1]) > 64:
        likely = [0, tokens - 1, *rng.integers(tokens, size=6)]
        logits[..., likely] = np.log(tokens) + rng.normal(-1, 1, (*shape[:-1], 8))
    logits += rng.uniform(-offset, offset, (*shape[:-1], 1))
    return logits.round(3) if logits.size > 10_000 else logits  # which keeps a line short


def _window(rng: Generator, logits: Array) -> Array:
    """Leave a few neighbouring tokens, as constrained decoding may: whole chunks are then −∞."""
    tokens = np.arange(logits.shape[-1])
    is_left = abs(tokens - rng.choice(tokens)) < len(tokens) / 20
    logits[..., ~is_left] = -inf
    return np.flatnonzero(is_left)


def _pair(
    rng: Generator,
    shape: tuple[Any, ...] = ((1, 4), (2, 12)),
    spread: float = 2,
    offset: float = 8,
    masked: bool = False,
    window: bool = False,
    apart: float = 1,
) -> Request:
    target = _logits(rng, sizes := _shape(rng, *shape), spread, offset)
    if window:
        _window(rng, target)
    policy = target + _logits(rng, sizes, spread / 2, offset) * rng.choice([-0.5, 0.5, 1]) * apart
    if masked:
        gone = rng.random((3, *sizes)) < np.reshape([0.2, 0.2, 0.03], (3, 1, 1))
        gone[..., rng.integers(sizes[1])] = False
        target[gone[0] | gone[1]] = policy[gone[0] | gone[2]] = -inf
    return {"target_logits": target, "policy_logits": policy}


def _text(
    rng: Generator,
    shape: tuple[Any, ...] = ((1, 3), (2, 7), (2, 9)),
    spread: float = 2,
    offset: float = 8,
    masked: bool = False,
    window: bool = False,
) -> Request:
    logits = _logits(rng, sizes := _shape(rng, *shape), spread, offset)
    if masked:
        gone = rng.random(sizes) < 0.25
        gone[..., rng.integers(sizes[2])] = False
        logits[gone] = -inf
    ids = rng.integers(sizes[2], size=sizes[:2])
    ids[rng.random(ids.shape) < 0.2] = sizes[2] - 1
    if window:
        ids = rng.choice(_window(rng, logits), ids.shape)
    return {"logits": logits, "ids": ids}


LOG_WEIGH = {
    "any-small": _family(60, _dialogues),
    "any-refuted": _family(30, _dialogues, refuting=True),
    "any-sure": _family(6, _dialogues, sizes=(1e-4, 1e-3)),
    "any-wild-padding": _family(10, _dialogues, wild=True),
    "any-uneven": _family(10, _dialogues, shape=(8, (1, 4), (65, 600)), sizes=(0.05, 1, 8, 40)),
    "any-many-rows": _family(2, _dialogues, shape=((33, 300), 3, (4, 40))),
    "any-wide": _family(3, _dialogues, shape=(2, (65, 1200), (4, 20))),
    "any-sparse": _family(4, _dialogues, shape=(4, 3, (4200, 5000)), turn=60, sparse=True),
    "any-long": _family(3, _dialogues, shape=(8, 4, (1100, 8192)), turn=200, sizes=(0.1, 1, 2)),
    "any-long-refuted": _family(1, _dialogues, shape=(3, 3, 5000), turn=200, refuting=True),
    "any-long-sparse": _family(2, _dialogues, shape=(2, 2, 32_768), turn=300, sparse=True),
    "any-very-long": _family(1, _dialogues, shape=(3, 4, 32_768), turn=900, sizes=(0.1, 1)),
}
LOGIT_KL = {
    "any-small": _family(60, _pair),
    "any-masked": _family(30, _pair, masked=True),
    "any-near": _family(6, _pair, shape=(2, (3, 8)), spread=1, offset=0, apart=0.08),
    "any-sharp": _family(10, _pair, spread=150, offset=300),
    "any-many-rows": _family(2, _pair, shape=((33, 300), (30, 60))),
    "any-medium": _family(10, _pair, shape=((1, 4), (65, 3000)), offset=100),
    "any-wide": _family(2, _pair, shape=(3, (32_000, 50_257)), spread=1, offset=100),
    "any-restricted": _family(1, _pair, shape=(2, 40_000), window=True),
    "any-very-wide": _family(1, _pair, shape=(2, 150_000)),
}
SCORE = {
    "any-small": _family(60, _text),
    "any-masked": _family(30, _text, masked=True),
    "any-sharp": _family(10, _text, spread=150, offset=300),
    "any-many-rows": _family(2, _text, shape=((33, 300), 3, 5)),
    "any-medium": _family(6, _text, shape=((1, 4), (2, 40), (65, 1000)), offset=100),
    "any-long": _family(1, _text, shape=(2, 32_768, 4)),
    "any-wide": _family(1, _text, shape=(2, 3, 50_257), offset=100),
    "any-restricted": _family(1, _text, shape=(1, 3, 40_000), window=True),
    "any-very-wide": _family(1, _text, shape=(1, 4, 150_000)),
}
