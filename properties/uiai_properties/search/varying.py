"""Random changes to a sketch, for climbing towards a counterexample."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil
from random import Random

from uiai.model.divergence import tv
from uiai.model.mixture import mix_laws, normalise
from uiai.numbers.rational import ONE, ZERO
from uiai_properties import drawing
from uiai_properties.claims.claim import Claim
from uiai_properties.search.scopes import fractions
from uiai_properties.sketch import HALF, Cell, Chances, Sketch, clock, put

SIMPLE = 10
"""The largest denominator of a fraction that still reads easily."""

_SIMPLE_FRACTIONS = fractions(SIMPLE)
_MAX_HYPOTHESES = 5
_FACTORS = [Fraction(101, 100), Fraction(21, 20), Fraction(5, 4), Fraction(2), Fraction(10)]

Change = Callable[[Sketch, "Dice"], Sketch]


class Dice(Random):
    """Draws numbers near a given one. `simple` keeps them to small denominators."""

    simple = False

    def near(self, x: Fraction) -> Fraction:
        way = self.randrange(6)
        if way == 0:
            return self.choice([ZERO, ONE, HALF])
        if way == 1:
            return self.choice(_SIMPLE_FRACTIONS)
        if self.simple:
            place, rough = bisect_left(_SIMPLE_FRACTIONS, x), float(x)
            nearby = _SIMPLE_FRACTIONS[max(place - 9, 0) : place + 9]
            others = sorted(nearby, key=lambda y: abs(y.numerator / y.denominator - rough))[1:]
            return self.choice(others[: self.choice([2, 8])])
        # Steps in the odds reach both ends of (0, 1) equally fast.
        factor = self.choice(_FACTORS) ** self.choice([1, -1])
        if x in (0, 1):
            x = abs(x - Fraction(1, 10**12))
        moved = x * factor / (x * factor + 1 - x)
        return moved.limit_denominator(200 * round(1 / min(moved, 1 - moved)))


def with_entry(row: Chances, index: int, chance: Fraction, total: Fraction = ONE) -> Chances:
    """One entry set, and the others scaled so that the row has this sum."""
    others = sum(row) - row[index]
    left = max(total - chance, ZERO)
    scaled = [p * left / others if others else left / max(len(row) - 1, 1) for p in row]
    return put(tuple(scaled), index, chance)


def _slots(sketch: Sketch, dice: Dice) -> Sketch:
    n = sketch.slots
    return sketch._replace(slots=dice.choice([n + 1, 2 * n, 2 * n, 4 * n, n - 1, n // 2]))


def deeper(sketch: Sketch) -> Sketch:
    """Twice the evidence budget C, and twice the slots in which to spend it."""
    weights = with_entry(sketch.weights, 0, sketch.weights[0] ** 2)
    return sketch._replace(weights=weights, slots=2 * sketch.slots)


def bolder(sketch: Sketch) -> Sketch:
    """Ten times the odds r, and so many more slots that the world is shown as often as before."""
    rho = sketch.rho[0]
    raised = 10 * rho / (1 + 9 * rho)
    return sketch._replace(rho=(raised,), slots=ceil(sketch.slots * (1 + 9 * rho)))


def _closer(sketch: Sketch, dice: Dice) -> Sketch:
    """In one state, all machines move towards their mean row or away from it."""
    state = dice.randrange(min(map(len, sketch.machines)))
    rows = [machine[state].emit for machine in sketch.machines]
    mean = [sum(column, ZERO) / len(rows) for column in zip(*rows, strict=True)]
    return _stretched(sketch, state, mean, dice.choice(_FACTORS[:4]) ** dice.choice([1, -1]))


def _stretched(sketch: Sketch, state: int, centre: Sequence[Fraction], by: Fraction) -> Sketch:
    """Each machine's row in this state moves to so many times its distance from the centre."""
    machines = []
    for machine in sketch.machines:
        row = [c + by * (p - c) for c, p in zip(centre, machine[state].emit, strict=True)]
        if min(row) < 0 or sum(row) > 1:
            return sketch
        machines.append(put(machine, state, machine[state]._replace(emit=rounded(row, 5))))
    return sketch._replace(machines=tuple(machines))


def _dial(sketch: Sketch, dice: Dice) -> Sketch:
    if not (readings := sketch.readings()):
        return _cell(sketch, dice)
    name = dice.choice(list(readings))
    return sketch.with_dial(name, dice.near(readings[name]))


def _learners(sketch: Sketch, dice: Dice) -> Sketch:
    if sketch.learners:
        return sketch._replace(learners=())
    return drawing.with_learner(dice.choice, sketch)


def _rho(sketch: Sketch, dice: Dice) -> Sketch:
    if sketch.after_zeros is not None and dice.random() < 0.5:
        return sketch._replace(after_zeros=dice.near(sketch.after_zeros))
    i = dice.randrange(len(sketch.rho))
    return sketch._replace(rho=put(sketch.rho, i, dice.near(sketch.rho[i])))


def _weights(sketch: Sketch, dice: Dice) -> Sketch:
    i = dice.randrange(len(sketch.weights))
    weight = dice.near(sketch.weights[i])
    rescaled, alone = with_entry(sketch.weights, i, weight), put(sketch.weights, i, weight)
    return sketch._replace(weights=dice.choice([rescaled, rescaled, alone]))


def _new_row(row: Chances, dice: Dice) -> Chances:
    i = dice.randrange(len(row))
    if dice.random() < 0.3:  # this changes the missing mass
        i = dice.choice([i, row.index(max(row))])
        return put(row, i, min(dice.near(row[i]), 1 - sum(row) + row[i]))
    return with_entry(row, i, dice.near(row[i]))


def _cell(sketch: Sketch, dice: Dice) -> Sketch:
    """One state of one machine: a new row, the world's row, or a new successor."""
    which = dice.randrange(len(sketch.machines))
    machine, world = sketch.machines[which], sketch.machines[0]
    state = dice.randrange(len(machine))
    cell, way = machine[state], dice.randrange(8)
    if way == 0 and len(machine) > 1:
        symbol = dice.randrange(len(cell.next))
        cell = cell._replace(next=put(cell.next, symbol, dice.randrange(len(machine))))
    elif way == 1 and which:
        cell = cell._replace(emit=world[state % len(world)].emit)
    else:
        cell = cell._replace(emit=_new_row(cell.emit, dice))
    return sketch._replace(machines=put(sketch.machines, which, put(machine, state, cell)))


def _shared_row(sketch: Sketch, dice: Dice) -> Sketch:
    """The same new row in every machine, so that this state tells none of them apart."""
    state = dice.randrange(len(sketch.machines[0]))
    return with_shared_row(sketch, state, _new_row(sketch.machines[0][state].emit, dice))


def with_shared_row(sketch: Sketch, state: int, row: Chances) -> Sketch:
    machines = (
        put(m, state, m[state]._replace(emit=row)) if state < len(m) else m for m in sketch.machines
    )
    return sketch._replace(machines=tuple(machines))


def _clocks(sketch: Sketch, dice: Dice) -> Sketch:
    """Every machine keeps its rows and learns to tell the places in a slot apart."""
    machines = (clock([m[i % len(m)].emit for i in range(sketch.period)]) for m in sketch.machines)
    return sketch._replace(machines=tuple(machines))


def _rivals(sketch: Sketch, dice: Dice) -> Sketch:
    count = len(sketch.weights)
    if count > 1 and (count == _MAX_HYPOTHESES or dice.random() < 0.6):
        return without_rival(sketch, dice.randrange(1, len(sketch.machines)))
    copy = tuple(Cell(_new_row(c.emit, dice), c.next) for c in dice.choice(sketch.machines))
    weights = (Fraction(1, count + 1),) * (count + 1)
    return sketch._replace(machines=(*sketch.machines, copy), weights=weights)


def without_rival(sketch: Sketch, index: int) -> Sketch:
    """Its weight goes to the last hypothesis left."""
    machines, weights = list(sketch.machines), list(sketch.weights)
    del machines[index]
    freed = weights.pop(index - sketch.first_member)
    weights[-1] += freed
    learners = tuple((i - (i > index), kind) for i, kind in sketch.learners if i != index)
    return sketch._replace(machines=tuple(machines), weights=tuple(weights), learners=learners)


def _epsilon(sketch: Sketch, dice: Dice) -> Sketch:
    return sketch._replace(epsilon=dice.near(sketch.epsilon) or sketch.epsilon)


def _to_threshold(sketch: Sketch, dice: Dice) -> Sketch:
    """Another change, after which one state's rivals move until the prior is just past ε there."""
    sketch = dice.choice([_cell, _cell, _weights, _epsilon])(sketch, dice)
    state = dice.randrange(min(map(len, sketch.machines)))
    laws = [dict(enumerate(machine[state].emit)) for machine in sketch.machines]
    members = laws[sketch.first_member :]
    distance = tv(laws[0], mix_laws(normalise(sketch.weights), members)) if sketch.is_valid() else 0
    stretch = sketch.epsilon * Fraction(1001, 1000) / distance if distance else ONE
    return _stretched(sketch, state, sketch.machines[0][state].emit, stretch)


def rounded(row: Sequence[Fraction], places: int) -> Chances:
    """Rounding the running sums keeps a full row full."""
    edges = [round(total, places) for total in accumulate(row, initial=ZERO)]
    return tuple(high - low for low, high in pairwise(edges))


RETUNING: list[Change] = [*[_rho, _weights, _dial] * 2, *[_cell] * 3, _shared_row]
"""Changes that keep the size."""

_RESHAPING: list[Change] = [
    *[_slots] * 4,
    _clocks,
    _rivals,
    _closer,
    lambda sketch, dice: deeper(sketch),
    _learners,
]


def changes_for(claim: Claim, simple: bool) -> list[Change]:
    """Each change is listed as often as it should be tried."""
    changes = [*RETUNING, *RETUNING, *_RESHAPING]
    if claim.names("deviations") and not simple:
        # The count jumps where TV passes ε, and a plain climb seldom lands there.
        return changes + [_to_threshold] * 16
    if claim.names("epsilon", "ε"):
        return changes + [_epsilon] * 4
    return changes
