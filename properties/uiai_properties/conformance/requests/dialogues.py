"""Requests for `log_weigh` and `weigh`: evidence about hypotheses, along independent axes."""

from fractions import Fraction
from functools import cache
from math import inf, log, nan
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from uiai.inputs.arrays import Array
from uiai.oracle.data import Request
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.question import Draws
from uiai_properties.conformance.requests import building, pieces
from uiai_properties.conformance.requests.covering import covering, covering_tensors

_EVIDENCE = {
    "turns": ("short", "alternating", "long", "world alone", "world rarely"),
    "density": ("sparse", "dense"),
    "scale": (1, 30, 2**-13, "by row"),
    "reversal": ("none", "never", "early", "across", "late", "gradual"),
    "depth": (25, 120, 900),
    "own": ("usual", -1e9, -inf),
    "refuted": ("none", "some", "all but one"),
}
_PADDINGS = {
    "anywhere": ("right", "left", "ends", "holes", "whole row", "none"),
    "ends": ("right", "left", "ends", "whole row", "none"),
    "right": ("right", "whole row", "none"),
    "left": ("left", "none"),
    "none": ("none",),
}


def log_weigh_families(intake: Intake, rng: Random) -> dict[str, Draws]:
    domain = intake.domain
    sizes = {"rows": (4, 1, 131), "hypotheses": (3, 35, 1031), "positions": (11, 257, 2048, 33_001)}
    contents: dict[str, tuple[Any, ...]] = {
        **_EVIDENCE,
        "prior": ("normalised", "uniform", "unnormalised", -200, -inf),
        "padding": _PADDINGS[domain.padding],
        "filling": ("usual", 3e38, -inf, nan),
    }
    if intake.as_text:
        contents["filling"] = ("usual", 3e38, -inf)
    if domain.finite or domain.finite_padding:
        contents["filling"] = ("usual", 3e38)
    if domain.finite:
        contents = {name: tuple(x for x in xs if x != -inf) for name, xs in contents.items()}
        contents["refuted"] = ("none",)
    return covering_tensors(_log_weigh, sizes, contents, intake, rng)


def _log_weigh(
    intake: Intake,
    rng: Generator,
    rows: int,
    hypotheses: int,
    positions: int,
    prior: Any,
    padding: str,
    filling: Any,
    **pattern: Any,
) -> Request:
    attention = _attention(rng, rows, positions, padding)
    logs, gate, survivor = _evidence(rng, attention, hypotheses, **pattern)
    log_prior = np.log(rng.dirichlet(np.ones(hypotheses)))
    if prior == "uniform":
        log_prior[:] = -log(hypotheses)
    elif prior == "unnormalised":
        log_prior += rng.choice([-5, 5])
    elif prior != "normalised":
        log_prior[survivor - 1] = prior
    if filling != "usual":
        # Beside NaN there is +∞, and a huge number has either sign.
        others = {3e38: -3e38, -inf: -inf}.get(filling, inf)
        logs = np.where(attention[:, None], logs, rng.choice([filling, others], logs.shape))
    gate = np.where(attention, gate, rng.random(gate.shape) < rng.choice([0, 0.5]))
    logs = _summable(intake.floats(logs), attention & ~gate, log_prior)
    fields = {"log_likelihoods": logs, "gate": gate, "attention": attention}
    return {"log_prior": intake.floats(log_prior), **fields}


def _attention(rng: Generator, rows: int, length: int, padding: str) -> Array:
    """One row is nearly full, and the others have any length."""
    if padding == "none":
        return np.ones((rows, length), bool)
    kept = np.where(
        rng.random(rows) < 0.5, rng.integers(1, length, rows), length ** rng.random(rows) // 1
    )
    kept[0] = length if rows > 1 and rng.random() < 0.7 else length - 1 - length // 8
    if padding == "whole row" and rows > 1:
        kept[1] = 0
    spare = length - rng.permutation(kept)[:, None]
    share = {"right": 0, "whole row": 0, "left": 1}.get(padding, rng.random((rows, 1)))
    index = np.arange(length) - (spare * share).round()
    attention = (index >= 0) & (index < length - spare)
    if padding == "holes":
        attention &= rng.random((rows, length)) > 0.2
        attention[0, length // 3 : length * 2 // 3] = False
    return np.asarray(attention)


def _evidence(
    rng: Generator,
    attention: Array,
    count: int,
    turns: str,
    density: str,
    scale: Any,
    reversal: str,
    depth: int,
    own: Any,
    refuted: str,
) -> tuple[Array, Array, int]:
    """Log likelihoods, a gate, and a hypothesis that they do not refute."""
    rows, length = attention.shape
    gate = _gate(rng, rows, length, turns)
    counted = attention & ~gate
    if scale == "by row":
        scale = rng.choice([0.05, 1, 30], (rows, 1, 1))
    # Hypotheses mostly agree on what is surprising.
    logs = rng.exponential(0.6, (rows, 1, length)) + 0.8 * rng.random((rows, count, length))
    logs *= -np.minimum(scale, 20_000 / length)
    leader, survivor = rng.choice(count, 2, replace=False)
    others = np.flatnonzero(np.arange(count) != survivor)
    for row in range(rows):
        world = np.flatnonzero(counted[row])
        if density == "sparse":
            is_silent = counted[row] & ~pieces.carriers(Random(rng.random()), counted[row])
            logs[row][:, is_silent] = 0
        if not len(world):
            continue
        # All fall behind the leader, and later all but the survivor fall as far again.
        for spared, where in zip((leader, survivor), _losses(world, reversal), strict=False):
            logs[row][np.ix_(np.arange(count) != spared, where)] -= depth / len(where)
        if refuted != "none":
            lost = others if refuted == "all but one" else rng.choice(others, 1 + count // 8)
            logs[row, lost, rng.choice([world[0], world[-1], rng.choice(world)], len(lost))] = -inf
    if own != "usual":
        logs[(gate & attention)[:, None] & (rng.random(logs.shape) < 0.4)] = own
    return logs, gate, int(survivor)


def _gate(rng: Generator, rows: int, length: int, turns: str) -> Array:
    draws = rng.random((rows, length))
    if turns == "world alone":
        return np.zeros((rows, length), bool)
    if turns == "world rarely":
        return draws > 2 / length
    changes = draws < {"short": 0.3, "alternating": 1, "long": min(0.2, 4 / length)}[turns]
    return np.asarray((changes.cumsum(axis=1) + rng.integers(2, size=(rows, 1))) % 2 == 1)


def _losses(world: Array, reversal: str) -> list[Array]:
    """The positions at which the evidence runs one way, and those at which it runs back."""
    first, middle, last = world[:1], len(world) // 2, world[-1:]
    return {
        "none": [],
        "never": [first],
        "early": [first, world[len(world) // 8, None]],
        "across": [first, last],
        "late": [world[middle, None], last],
        "gradual": [world[: middle + 1], world[middle:]],
    }[reversal]


def _summable(logs: Array, counted: Array, log_prior: Array) -> Array:
    """Where a sum in float32 could stray, its terms are cut so that it is exact in any order."""
    is_term = counted[:, None] & (logs > -inf)
    size = 1 - logs.sum(axis=2, where=is_term).min() + abs(log_prior[log_prior > -inf]).max()
    if size * logs.shape[2] * 2.0**-24 < 1e-3:
        return logs
    grid = 2.0 ** (int(size).bit_length() - 23)
    return np.where(is_term, np.trunc(logs / grid) * grid, logs)


def weigh_families(_intake: Intake, rng: Random) -> dict[str, Draws]:
    sizes = {"hypotheses": (3, 2, 1031), "positions": (9, 40, 400, 4200, 33_001)}
    contents = {**_EVIDENCE, "scale": (1, 8), "own": ("usual", -inf), "tiny_prior": (False, True)}
    families = covering(_weigh, sizes, contents, rng, budget=15_000, most=400_000)
    return {"any-empty": Draws([_no_history] * 20), **families}


def _no_history(rng: Random) -> Request:
    count = rng.randint(1, 4)
    return building.weigh(pieces.prior(rng, count), [[]] * count, [])


def _weigh(
    rng: Random, hypotheses: int, positions: int, tiny_prior: bool, **pattern: Any
) -> Request:
    attention = np.ones((1, positions), bool)
    logs, gate, _ = _evidence(default_rng(rng.getrandbits(64)), attention, hypotheses, **pattern)
    # In a long row the chances are powers of 2, which keeps the exact answer short.
    steps = 1000 if positions <= 40 else 1
    bits = np.minimum(-logs[0] / log(2), 980)
    tops = np.where(logs[0] > -inf, np.ceil(steps * 2 ** -(bits % 1)), 0).astype(int).tolist()
    chance = cache(lambda top, shift: building.ratio(Fraction(top, steps << shift)))
    pairs = zip(tops, bits.astype(int).tolist(), strict=True)
    request = building.weigh(pieces.prior(rng, hypotheses, tiny_prior), [], gate[0])
    return request | {"likelihoods": [list(map(chance, *pair)) for pair in pairs]}
