"""Random pieces of a request: rows, priors, gates, generators and token rules."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from uiai.inputs.arrays import Array
from uiai.oracle.data import Request
from uiai_properties.conformance.requests import building as build


def row(rng: Random, size: int, scale: int = 0, *, tiny: bool = False) -> list[Fraction]:
    """Chances with zeros and missing mass among them, as multiples of 1/scale."""
    scale = scale or rng.choice([2, 4, 8, 10, 12, 64, 97, 1000, 2**20]) * (1 + size // 8)
    cuts = sorted(rng.randint(0, scale) for _ in range(size))
    if rng.random() < 0.6:
        cuts[-1] = scale
    chances = [Fraction(b - a, scale) for a, b in pairwise([0, *cuts])]
    return [_faint(rng, c) if tiny and rng.random() < 0.4 else c for c in chances]


def _faint(rng: Random, chance: Fraction) -> Fraction:
    return chance / int(10 ** rng.choice([4, 6, 8, 11, 14, 17, 25, 40, 100, 200, 290]))


def prior(rng: Random, size: int, tiny: bool = False) -> list[Fraction]:
    counts = [rng.randint(1, 9) for _ in range(size)]
    total = sum(counts) + rng.choice([0, 0, 1, 20])
    weights = [Fraction(count, total) for count in counts]
    return [_faint(rng, w) if tiny and rng.random() < 0.3 else w for w in weights]


def gate(rng: Random, length: int, longest: int = 4) -> list[int]:
    bits, bit = list[int](), rng.randint(0, 1)
    while len(bits) < length:
        bits += [bit] * rng.randint(1, longest)
        bit = 1 - bit
    return bits[:length]


def carriers(rng: Random, world: Array) -> Array:
    """A few of the world's positions: near the ends, near round numbers, and at random.

    If only these carry evidence, the rounding of a long sum cannot hide the loss of one.
    """
    chosen, step = np.zeros(len(world), bool), 256 if len(world) < 6000 else 2048
    for index in (np.arange(len(world)), np.flatnonzero(world)):
        ordinal = np.arange(len(index))
        near = ((ordinal + 1) % step < 3) | ((ordinal + 1) % 1000 < 2) | (ordinal >= len(index) - 3)
        chosen[index[near]] = True
    chosen[rng.choices(range(len(world)), k=min(250, 1 + len(world) // 3))] = True
    return np.asarray(chosen & world)


def generator(
    rng: Random, alphabet: Sequence[str], states: int, draw: Callable[[], list[Fraction]]
) -> Request:
    def emit() -> Request:
        chances = [(s, c) for s, c in zip(alphabet, draw(), strict=True) if c or rng.random() < 0.3]
        return build.emitting(dict(rng.sample(chances, len(chances))))

    if states == 1 and rng.random() < 0.8:
        return emit()
    names = [f"s{k}" for k in range(states)]
    moves = ({s: rng.choice(names) for s in alphabet if rng.random() < 0.85} for _ in names)
    tables = {name: (emit(), move) for name, move in zip(names, moves, strict=True)}
    return {**build.automaton(**tables), "start": rng.choice(names)}


def learner(form: str, rng: Random, alphabet: Sequence[str]) -> Request:
    def chances(size: int) -> list[Fraction]:
        weights = prior(rng, size)
        return [weight / sum(weights) for weight in weights]

    def law(keys: Sequence[str]) -> Request:
        return dict(zip(keys, build.ratios(chances(len(keys))), strict=True))

    count = rng.randint(2, 3)
    if form == "dirichlet":
        counts = {symbol: Fraction(rng.randint(1, 4), 2) for symbol in alphabet}
        return build.dirichlet(counts, rng.randint(0, 2))
    if form == "mixture":
        draw = partial(chances, len(alphabet))
        members = [generator(rng, alphabet, 2, draw) for _ in range(count)]
        return {"mixture": build.hypotheses(members, prior(rng, count))}
    names = [f"s{k}" for k in range(count)]
    table: Request = {"start": law(names)}
    table["states"] = {name: {"emit": law(alphabet), "then": law(names)} for name in names}
    if rng.random() < 0.5:
        table["states"]["s0"]["next"] = {rng.choice(alphabet): "s1"}
    return table


def rule(rng: Random, alphabet: Sequence[str], longest: int, stops: str) -> Request:
    end = rng.choice([None, rng.choice(alphabet)])
    return build.rule(rng.randint(1, longest), end, rng.choice(["0", "0", *stops.split()]))
