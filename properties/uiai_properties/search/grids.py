"""Hand-picked classes of two hypotheses that differ in the last symbol of the action alone.

Their prompts are certain, and so tell the agent nothing.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import ceil, log
from random import Random

from uiai import TokenRule
from uiai.numbers.rational import ONE, ZERO
from uiai_properties import drawing
from uiai_properties.leeway import Leeway
from uiai_properties.sketch import HALF, Chances, Sketch, clock

_ZEROS, _ONES = (ONE, ZERO), (ZERO, ONE)


def _pair(
    leeway: Leeway, world: Chances, rival: Chances, weight: Fraction, slots: int, rho: Fraction
) -> Sketch:
    length = leeway.shortest_action
    machines = tuple(clock([*[_ZEROS] * (length - 1), row, _ZEROS]) for row in (world, rival))
    weights = (1 - weight,) if leeway.allows("any world") else (weight, 1 - weight)
    return Sketch(machines, weights, slots, (rho,), action=TokenRule(length), leeway=leeway)


def corners(leeway: Leeway, dice: Random, with_epsilon: bool) -> Iterator[Sketch]:
    """A coarse grid of rows, weights and ρ, at a short horizon and a longer one."""
    if with_epsilon:
        yield _opposites(leeway)
    rows = [_ZEROS, (HALF, HALF), _ONES, (ZERO, ZERO)]
    grid = [HALF, Fraction(1, 10), Fraction(9, 10)]
    for slots, world, rival, weight, rho in product((2, 12), rows[:2], rows, grid, grid):
        sketch = _pair(leeway, world, rival, weight, slots, rho)
        names = list(sketch.readings())
        if world != rival:
            yield sketch
        for value in grid if names else ():
            yield drawing.with_dials(dice.choice, sketch).with_dial(dice.choice(names), value)


def _opposites(leeway: Leeway) -> Sketch:
    """A certain world, and a rival that differs in every symbol of the action, with a large ε."""
    sketch = _pair(leeway, _ZEROS, _ONES, HALF, 1, Fraction(1, 5))
    rival = clock([*[_ONES] * leeway.shortest_action, _ZEROS])
    return sketch._replace(machines=(sketch.machines[0], rival), epsilon=Fraction(2, 3))


_CLOSE = [
    # The chance of 0 under the world and under its rival, and ρ. A rival that mirrors the world
    # is cheap to evaluate, since a 0 and a 1 cancel in the posterior. The first two lie just
    # over the usual ε = 1/4 from the world.
    ("313/500", "187/500", "1/100"),
    ("1", "187/250", "1/100"),
    ("2/3", "1/3", "1/2"),
    ("1", "1/2", "1/2"),
    ("9/10", "1/10", "1/100"),
    ("3/5", "2/5", "1/100"),
]


def close_rivals(leeway: Leeway, dice: Random) -> Iterator[Sketch]:
    """The world has a prior of 1/1000, and a horizon just long enough to be learned."""
    weight = Fraction(1, 1000)
    for p, q, rho in (map(Fraction, each) for each in _CLOSE):
        world, rival = (p, 1 - p), (q, 1 - q)
        per_token = sum(t * log(t / other) for t, other in zip(world, rival, strict=True) if t)
        slots = ceil(1.2 * log(1 / weight) / per_token / (1 - rho))
        sketch = _pair(leeway, world, rival, weight, slots, rho)
        yield drawing.with_dials(dice.choice, sketch._replace(epsilon=(p - q) * Fraction(125, 126)))
