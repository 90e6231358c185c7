"""What makes one sketch smaller than another, and the sketches just below a given one."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from uiai import TokenRule
from uiai.model.standard import ONE_SYMBOL
from uiai.numbers.rational import ONE, ZERO
from uiai_properties.search.varying import (
    SIMPLE,
    rounded,
    with_entry,
    with_shared_row,
    without_rival,
)
from uiai_properties.sketch import Cell, Chances, Machine, Sketch, clock, minimal, put


def size(sketch: Sketch) -> tuple[int, ...]:
    """Readable fractions come first; then few hypotheses, slots, symbols and states."""
    denominators = [number.denominator for number in sketch.numbers()]
    return (
        max(denominators) > SIMPLE,
        len(sketch.machines),
        len(sketch.learners),
        sketch.slots,
        sketch.period,
        len(sketch.machines[0][0].emit),
        sum(map(len, sketch.machines)),
        len(denominators) + (sketch.action.end is not None) + (sketch.prompt.end is not None),
        sum(denominators) + abs(sketch.epsilon.denominator - 4),
        sum(sum(cell.emit) < 1 for machine in sketch.machines for cell in machine),
    )


def breadth(sketch: Sketch) -> int:
    """A guess at how many branches it has."""
    rows = [cell.emit for machine in sketch.machines for cell in machine]
    return sketch.slots * (1 + sum(0 < p < 1 for row in rows for p in row)) * sketch.period


def readable(sketch: Sketch) -> Sketch:
    """The nearest sketch whose numbers are all tenths."""

    def row(chances: Chances) -> Chances:
        return rounded(chances, 1)

    def inside(x: Fraction) -> Fraction:
        return x if x in (0, 1) else min(max(round(x, 1), Fraction(1, 10)), Fraction(9, 10))

    weights = row(sketch.weights)
    return sketch._replace(
        machines=tuple(tuple(Cell(row(emit), to) for emit, to in m) for m in sketch.machines),
        weights=weights if all(weights) else (Fraction(1, len(weights)),) * len(weights),
        rho=tuple(map(inside, sketch.rho)),
        after_zeros=sketch.after_zeros and inside(sketch.after_zeros),
        dials=tuple((name, inside(value)) for name, value in sketch.dials),
        action=replace(sketch.action, stop=inside(sketch.action.stop)),
        prompt=replace(sketch.prompt, stop=inside(sketch.prompt.stop)),
    )


def smaller_shapes(sketch: Sketch) -> Iterator[Sketch]:
    if len(sketch.weights) > 1:
        yield from (without_rival(sketch, index) for index in range(1, len(sketch.machines)))
    yield sketch._replace(learners=())
    n = sketch.slots
    for slots in dict.fromkeys([1, n // 2, 3 * n // 4, 7 * n // 8, n - 1]):
        yield sketch._replace(slots=slots, rho=sketch.rho[: max(slots, 1)])


def simpler(sketch: Sketch) -> Iterator[Sketch]:
    """Candidates, the boldest first. Some are no smaller, or not valid; the caller sees to that."""
    yield from smaller_shapes(sketch)
    yield sketch._replace(machines=tuple(map(minimal, sketch.machines)))
    for i, (name, value) in enumerate(sketch.dials):
        yield sketch._replace(dials=sketch.dials[:i] + sketch.dials[i + 1 :])
        yield from (sketch.with_dial(name, x) for x in _simpler_numbers(value))
    yield from _simpler_gates(sketch)
    yield from _fewer_symbols(sketch)
    count = len(sketch.weights)
    yield sketch._replace(weights=(Fraction(1, count),) * count)
    for weights in _simpler_rows(sketch.weights):
        yield sketch._replace(weights=weights)
    for state, cell in enumerate(sketch.machines[0]):
        for row in _simpler_rows(cell.emit):
            yield with_shared_row(sketch, state, row)
    for index, machine in enumerate(sketch.machines):
        for other in _simpler_machines(machine, sketch.machines[0]):
            yield sketch._replace(machines=put(sketch.machines, index, other))


def _simpler_gates(sketch: Sketch) -> Iterator[Sketch]:
    for key in ("prompt", "action"):
        rule: TokenRule = getattr(sketch, key)
        length = rule.max_length
        rules = [ONE_SYMBOL, TokenRule(length), TokenRule(length, None, rule.stop)]
        rules += [TokenRule(length, rule.end, stop) for stop in _simpler_numbers(rule.stop)]
        for other in rules:
            changed = sketch._replace(**{key: other})  # type: ignore[arg-type]
            yield changed
            for dropped in range(sketch.period) if changed.period < sketch.period else ():
                yield changed._replace(machines=tuple(_skip(m, dropped) for m in sketch.machines))
    yield sketch._replace(epsilon=Fraction(1, 4))
    yield sketch._replace(after_zeros=None)
    for i, rho in enumerate(sketch.rho):
        yield sketch._replace(rho=(rho,))
        yield from (sketch._replace(rho=put(sketch.rho, i, x)) for x in _simpler_numbers(rho))
    if sketch.after_zeros is not None:
        yield sketch._replace(rho=(sketch.after_zeros,), after_zeros=None)
        yield from (sketch._replace(after_zeros=x) for x in _simpler_numbers(sketch.after_zeros))
    yield from (sketch._replace(epsilon=x) for x in _simpler_numbers(sketch.epsilon) if x)


def _skip(machine: Machine, state: int) -> Machine:
    """A clock over the other states' rows."""
    rows = [cell.emit for i, cell in enumerate(machine) if i != state]
    return clock(rows) if rows else machine


def _fewer_symbols(sketch: Sketch) -> Iterator[Sketch]:
    """One symbol goes, and its chance is added to another's."""
    count = len(sketch.machines[0][0].emit)

    def merged(row: Chances, gone: int, heir: int) -> Chances:
        kept = row[:gone] + row[gone + 1 :]
        return put(kept, heir, kept[heir] + row[gone])

    if count > 2 and not {sketch.action.end, sketch.prompt.end} & {str(count - 1)}:
        for g, h in ((gone, heir) for gone in range(count) for heir in range(count - 1)):
            machines = (
                tuple(Cell(merged(emit, g, h), to[:g] + to[g + 1 :]) for emit, to in m)
                for m in sketch.machines
            )
            yield sketch._replace(machines=tuple(machines))


def _simpler_machines(machine: Machine, world: Machine) -> Iterator[Machine]:
    for state, cell in enumerate(machine):
        yield (cell._replace(next=(0,) * len(cell.next)),)
        rows = [world[state % len(world)].emit, *_simpler_rows(cell.emit)]
        cells = [cell._replace(emit=row) for row in rows]
        cells += [cell._replace(next=(to,) * len(cell.next)) for to in range(len(machine))]
        for other in cells:
            yield minimal(put(machine, state, other))


def _simpler_rows(row: Chances) -> Iterator[Chances]:
    for index, chance in enumerate(row):
        for simple in _simpler_numbers(chance):
            yield with_entry(row, index, simple)
            if simple < chance:
                yield put(row, index, simple)


def _simpler_numbers(x: Fraction) -> list[Fraction]:
    """The fractions on either side of x, for a ladder of smaller denominators."""
    q = x.denominator
    ladder = [2, 3, 4, 5, SIMPLE, 20, 50, 100, 200, 1000, 10**4, 10**6, q // 10, q // 2, q - 1]
    near = (Fraction(int(x * d) + up, d) for d in sorted(ladder) if 1 < d < q for up in (0, 1))
    return list(dict.fromkeys([ONE, ZERO, *near]))
