"""Random parts of instances, for the search and for the Hypothesis strategies alike.

Each function draws by calling `choose` on a list, in which the simplest option comes first.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Protocol

from uiai import TokenRule
from uiai.model.standard import ONE_SYMBOL
from uiai.numbers.rational import ONE, ZERO
from uiai_properties.leeway import Leeway
from uiai_properties.sketch import HALF, LEARNERS, Cell, Chances, Item, Machine, Sketch, clock, put

_SIMPLE = list(dict.fromkeys(Fraction(p, q) for q in (2, 3, 4, 5, 10) for p in range(1, q)))
_TINY = [Fraction(1, 10**k) for k in (2, 3, 6, 12)]
INSIDE = [*_SIMPLE, *_TINY, *(1 - tiny for tiny in _TINY)]
"""Simple fractions between 0 and 1, and ones very near either end."""


class Choose(Protocol):
    def __call__(self, options: Sequence[Item], /) -> Item: ...


def _once_in(choose: Choose, times: int) -> bool:
    return choose(range(times)) == times - 1


def chance(choose: Choose) -> Fraction:
    return choose(choose([[ONE, ZERO], INSIDE]))


def row(choose: Choose, size: int, measure: bool) -> Chances:
    """Each symbol takes a share of what is left."""
    chances, left = [], ONE
    for _ in range(size - 1):
        chances.append(left * chance(choose))
        left -= chances[-1]
    leaks = not measure and _once_in(choose, 2)
    return (*chances, left * chance(choose) if leaks else left)


def machine(choose: Choose, size: int, measure: bool, max_states: int, period: int) -> Machine:
    shape = choose(["memoryless", "clock", "clock", "any"])
    if shape != "any":
        return clock([row(choose, size, measure) for _ in range(period if shape == "clock" else 1)])
    states = range(choose(range(1, max_states + 1)))
    return tuple(
        Cell(row(choose, size, measure), tuple(choose(states) for _ in range(size))) for _ in states
    )


def prior(choose: Choose, size: int) -> Chances:
    weights, left = [], choose(INSIDE) if _once_in(choose, 4) else ONE
    for remaining in range(size, 1, -1):
        weights.append(left * choose(choose([[Fraction(1, remaining)], INSIDE])))
        left -= weights[-1]
    return (*weights, left)


def token_rule(choose: Choose, alphabet: Sequence[str], shortest: int, longest: int) -> TokenRule:
    length = choose(range(shortest, longest + 1))
    if length == 1 or not _once_in(choose, 2):
        return TokenRule(length)
    return TokenRule(length, choose([None, *alphabet[1:]]), choose(choose([[ZERO], INSIDE])))


def _rival(choose: Choose, world: Machine, period: int) -> Machine:
    """A new machine, or the world with one row changed, perhaps by very little."""
    size = len(world[0].emit)
    way = choose(["changed", "changed", "nudged", "new"])
    if way == "new":
        return machine(choose, size, False, 3, period)
    state, other = choose(range(len(world))), row(choose, size, False)
    if way == "nudged":
        step = choose(_TINY)
        other = tuple(p + step * (q - p) for p, q in zip(world[state].emit, other, strict=True))
    return put(world, state, world[state]._replace(emit=other))


def _likeliest(chances: Chances) -> Chances:
    return put((ZERO,) * len(chances), chances.index(max(chances)), ONE)


def sketch(
    choose: Choose,
    leeway: Leeway,
    max_slots: int = 3,
    max_hypotheses: int = 3,
    max_symbols: int = 3,
    max_length: int = 2,
) -> Sketch:
    size = choose([2, 2, *range(2, max_symbols + 1)])
    alphabet = [str(symbol) for symbol in range(size)]
    lengths = leeway.shortest_action, max(leeway.shortest_action, max_length)
    action = token_rule(choose, alphabet, *lengths)
    prompt = token_rule(choose, alphabet, *lengths) if _once_in(choose, 4) else ONE_SYMBOL
    period = action.max_length + prompt.max_length
    world = machine(choose, size, not leeway.allows("any rows"), 3, period)
    if _once_in(choose, 4):  # a certain target, which some claims need
        action = replace(action, stop=ZERO)
        world = tuple(cell._replace(emit=_likeliest(cell.emit)) for cell in world)
    count = choose([*range(2, max_hypotheses + 1)] * 3 + [1])
    rivals = count if leeway.allows("any world") else count - 1
    machines = [world, *(_rival(choose, world, period) for _ in range(rivals))]
    rhos = choose([INSIDE, [ONE]]) if leeway.allows("any ρ") else INSIDE
    if _once_in(choose, 6):
        # The bound is nearest if prompts tell nothing, rivals are surely wrong and ρ is small.
        rhos = choose([_TINY, INSIDE])
        certain = (ONE,) + (ZERO,) * (size - 1)
        rival = clock([certain[::-1], *[certain] * (period - 1)])
        machines = [clock([certain] * period), *[rival] * rivals]
    weights = prior(choose, count)
    if leeway.allows("any weights"):
        weights = tuple(chance(choose) or weight for weight in weights)
    coin = choose([*["constant"] * 4, "by slot", "by prompt"])
    drawn = Sketch(
        tuple(machines),
        weights,
        choose(range(1, max_slots + 1)),
        tuple(choose(rhos) for _ in range(2 if coin == "by slot" else 1)),
        choose(INSIDE) if coin == "by prompt" else None,
        action,
        prompt,
        choose([Fraction(1, 4), Fraction(1, 4), HALF, Fraction(1, 10)]),
        leeway,
    )
    return with_dials(choose, drawn)


def with_dials(choose: Choose, drawn: Sketch) -> Sketch:
    for name in drawn.readings():
        if choose([False, True, True]):
            drawn = drawn.with_dial(name, chance(choose))
    return drawn


def with_learner(choose: Choose, drawn: Sketch) -> Sketch:
    """The sketch with one of its machines turned into a generator that learns."""
    learners = dict(drawn.learners) | {choose(range(len(drawn.machines))): choose(list(LEARNERS))}
    return drawn._replace(learners=tuple(sorted(learners.items())))
