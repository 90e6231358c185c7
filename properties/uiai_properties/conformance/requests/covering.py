"""Choose requests so that every two values of independent axes meet in one of them.

Some axes are sizes, and the others describe the contents. Code under a compiler is compiled once
for each shape, so a few shapes cover the pairs of sizes, and each is sent with many contents.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement, islice, product
from math import prod
from random import Random
from typing import Any, TypeAlias

from numpy.random import default_rng

from uiai.oracle.data import Request
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.question import Draws

Axes: TypeAlias = Mapping[str, Sequence[Any]]
"""The values of each axis. The first is the plainest."""
Choice: TypeAlias = dict[str, Any]
"""One value of each axis."""

_BUDGET = 150_000  # the numbers in a family, unless a size needs more to meet each value
_MOST, _MOST_AS_TEXT = 7_000_000, 700_000  # the numbers in any family


def covering(
    make: Callable[..., Request],
    sizes: Axes,
    contents: Axes,
    rng: Random,
    budget: int,
    most: int,
    cost: Callable[[Choice], int] = lambda shape: prod(shape.values()),
) -> dict[str, Draws]:
    """A family for each shape. `make` takes a generator, and each axis by name.

    A shape gets as many contents as the budget allows, up to all pairs. The cheapest shape with
    a given size gets at least each value once. No family costs more than `most`.
    """
    families, seen = {}, set[tuple[str, int]]()
    for shape in _shapes(sizes, cost, budget, most):
        least = 1 if seen >= set(shape.items()) else max(map(len, contents.values()))
        seen.update(shape.items())
        count = min(max(least, budget // cost(shape)), most // cost(shape))
        choices = islice(_contents(contents, rng), count)
        is_plain = all(size == sizes[axis][0] for axis, size in shape.items())
        name = "small" if is_plain else "x".join(map(str, shape.values()))
        families[f"any-{name}"] = Draws([partial(make, **shape, **choice) for choice in choices])
    return families


def covering_tensors(
    make: Callable[..., Request], sizes: Axes, contents: Axes, intake: Intake, rng: Random
) -> dict[str, Draws]:
    """Each size is cut to the domain. `make` takes the intake and a NumPy generator."""

    def drawn(rng: Random, **choice: Any) -> Request:
        return make(intake, default_rng(rng.getrandbits(64)), **choice)

    within = {}
    for name, values in sizes.items():
        limit = getattr(intake.domain, name) or max(values)
        within[name] = list(dict.fromkeys(min(value, limit) for value in values))
    most = _MOST_AS_TEXT if intake.as_text else _MOST
    families = covering(drawn, within, contents, rng, _BUDGET, most)
    plain = [family.makers[0] for family in families.values() if len(family.makers) >= 20]
    repeats = [each for make in plain for each in _repeats(make, rng.getrandbits(64))]
    return {**families, "any-repeated": Draws(repeats)}


def _repeats(make: Callable[[Random], Request], seed: int) -> Iterator[Callable[[Random], Request]]:
    """For code that reuses its work: requests in a row, and rows, that differ in one field."""
    first = make(Random(seed))
    alike = {key: x[:1].repeat(len(x), axis=0) if x.ndim > 1 else x for key, x in first.items()}

    def changed(request: Request, key: str, rng: Random) -> Request:
        return request | {key: make(rng)[key]}

    for key in first:
        yield from (lambda _rng: first, partial(changed, first, key), partial(changed, alike, key))


def _pairs(choice: Choice) -> list[frozenset[tuple[str, Any]]]:
    """Each value also pairs with itself, so that a lone axis is covered too."""
    return list(map(frozenset, combinations_with_replacement(choice.items(), 2)))


def _shapes(sizes: Axes, cost: Callable[[Choice], int], budget: int, most: int) -> list[Choice]:
    """Shapes in which every two sizes meet, unless that costs too much. The cheapest is first."""
    every = [dict(zip(sizes, values, strict=True)) for values in product(*sizes.values())]
    possible = sorted((shape for shape in every if cost(shape) <= most), key=cost)
    cheapest: dict[frozenset[tuple[str, Any]], int] = {}
    for shape in possible:
        for pair in _pairs(shape):
            cheapest.setdefault(pair, cost(shape))
    # These two are small enough to be sent with every pair of contents.
    small = [s for s in possible if cost(s) <= budget // 40 and 1 not in s.values()]
    shapes = [every[0], *(shape for shape in small[-1:] if shape != every[0])]
    met = {pair for shape in shapes for pair in _pairs(shape)}
    for pair in reversed(cheapest):
        if pair not in met:
            limit = max(3 * budget, cheapest[pair])
            having = (s for s in possible if pair in _pairs(s) and cost(s) <= limit)
            shapes.append(max(having, key=lambda shape: len(set(_pairs(shape)) - met)))
            met.update(_pairs(shapes[-1]))
    return sorted(shapes, key=cost)


def _contents(axes: Axes, rng: Random) -> Iterator[Choice]:
    """The plainest choice, then more until each value has come, then until each pair has."""
    missing = {
        frozenset([(first, x), (second, y)]): None
        for first, second in combinations(axes, 2)
        for x, y in product(axes[first], axes[second])
    }
    orders = {name: [plain, *_shuffled(others, rng)] for name, (plain, *others) in axes.items()}
    longest, index = max(map(len, axes.values())), 0
    while index < longest or missing:
        if index < longest:
            choice = {name: order[index % len(order)] for name, order in orders.items()}
        else:
            choice = dict(rng.choice(list(missing)))
            for name in _shuffled([name for name in axes if name not in choice], rng):
                gains = {
                    value: sum(frozenset([(name, value), x]) in missing for x in choice.items())
                    for value in _shuffled(axes[name], rng)
                }
                choice[name] = max(gains, key=gains.__getitem__)
        for pair in _pairs(choice):
            missing.pop(pair, None)
        index += 1
        yield choice


def _shuffled(values: Sequence[Any], rng: Random) -> list[Any]:
    return rng.sample(values, len(values))
