"""Every instance up to a size, once each."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb

from uiai import InvalidInput, LimitExceeded, TokenRule
from uiai.errors import quoted
from uiai_properties.leeway import STANDARD, Leeway
from uiai_properties.sketch import Cell, Chances, Machine, Sketch, clock, minimal

MAX_INSTANCES = 100_000_000
MAX_MACHINES = 200_000


@dataclass(frozen=True)
class Scope:
    """Binary instances with one-symbol prompts, actions of a fixed length and a constant ρ.

    With `clocks`, a generator knows its place in the slot and nothing else, `states` is not
    used, and its chances are 0 or 1.
    """

    slots: int = 2
    hypotheses: int = 2
    states: int = 1
    denominator: int = 3
    length: int = 1
    clocks: bool = False

    def __post_init__(self) -> None:
        for name, size in vars(self).items():
            if type(size) is not (bool if name == "clocks" else int):
                kind = "True or False" if name == "clocks" else "a whole number"
                raise InvalidInput(f"a scope's {name} must be {kind}, not {quoted(size)}")
        sizes = self.slots, self.hypotheses, self.states, self.length, self.denominator - 1
        if min(sizes) < 1:
            raise InvalidInput("a scope needs a denominator of at least 2, and other sizes of 1 up")
        if max(sizes) > 100:
            raise LimitExceeded("each size of a scope has a limit of 100; lower it")

    def __str__(self) -> str:
        memory = "certain rows by place in the slot" if self.clocks else f"states ≤ {self.states}"
        return (
            f"slots ≤ {self.slots}, hypotheses ≤ {self.hypotheses}, {memory}, "
            f"denominators ≤ {self.denominator}, action length ≤ {self.length}"
        )

    def sketches(self, leeway: Leeway = STANDARD, mirrors: bool = False) -> Iterator[Sketch]:
        """Fewest slots first. Of instances that differ only in the names of states or of rivals,
        one is given; likewise for the names of symbols, unless `mirrors` are asked for.
        """
        self._check_size(leeway)
        coins = fractions(self.denominator)[1:]
        specials = coins if leeway.peeking_coin else [None]
        sizes = (range(1, most + 1) for most in (self.slots, self.hypotheses, self.length))
        for slots, count, length in product(*sizes):
            rule, cuts = TokenRule(length), range(1, length if leeway.cut_tokens else 2)
            # A peeking coin singles out the token of zeros, so the symbols are then not alike.
            classes = self._classes(count, length, leeway, mirrors or leeway.peeking_coin)
            for machines, weights in classes:
                for rho, special, shown in product(coins, specials, cuts):
                    sketch = Sketch(
                        machines, weights, slots, (rho,), special, rule, leeway=leeway, shown=shown
                    )
                    if rho != special and sketch.is_valid():
                        yield sketch

    def _classes(
        self, count: int, length: int, leeway: Leeway, mirrors: bool
    ) -> Iterator[tuple[tuple[Machine, ...], Chances]]:
        """The world's machine and the rivals', and the weights of the `count` in the class."""
        machines = self._machines(length, leeway.rows_on_demand)
        number = {machine: i for i, machine in enumerate(machines)}
        mirror = [number[machine if mirrors else _mirrored(machine)] for machine in machines]
        weights = fractions(self.denominator)[1:]
        weighted = list(product(range(len(machines)), weights))
        own_weights = [()] if leeway.world_outside else [(weight,) for weight in weights]
        for world, own in product(range(len(machines)), own_weights):
            rows = (row for cell in machines[world] for row in (cell.emit, cell.demanded) if row)
            if not leeway.leaking_world and any(sum(row) < 1 for row in rows):
                continue
            for rivals in combinations_with_replacement(weighted, count - len(own)):
                mirrored = sorted((mirror[i], w) for i, w in rivals)
                if (world, list(rivals)) <= (mirror[world], mirrored):
                    members = (machines[world], *(machines[i] for i, _ in rivals))
                    yield members, (*own, *(w for _, w in rivals))

    def _cells(self, sees_holder: bool) -> list[tuple[Chances, Chances | None]]:
        chances = fractions(1 if self.clocks else self.denominator)
        rows = [(p, q) for p in reversed(chances) for q in reversed(chances) if p + q <= 1]
        return list(product(rows, rows if sees_holder else [None]))

    def _machines(self, length: int, sees_holder: bool) -> list[Machine]:
        size = length + 1 if self.clocks else self.states
        ticks = [[((i + 1) % size,) * 2 for i in range(size)]]
        wirings = ticks if self.clocks else product(product(range(size), repeat=2), repeat=size)
        machines = (
            minimal(tuple(Cell(e, to, d) for (e, d), to in zip(cells, wiring, strict=True)))
            for wiring in wirings
            for cells in product(self._cells(sees_holder), repeat=size)
        )
        return sorted(dict.fromkeys(machines), key=len)

    def _check_size(self, leeway: Leeway) -> None:
        numbers = len(fractions(self.denominator)) - 1
        rows = 3 if self.clocks else (numbers + 2) * (numbers + 1) // 2
        size = self.length + 1 if self.clocks else self.states
        machines = rows ** (size * (1 + leeway.rows_on_demand))
        machines *= 1 if self.clocks else size ** (2 * size)
        if machines <= MAX_MACHINES:
            choices = len(self._machines(self.length, leeway.rows_on_demand)) * numbers
            rivals = self.hypotheses - 1 + leeway.world_outside
            classes = choices * comb(choices + rivals, rivals)
            gates = numbers ** (1 + leeway.peeking_coin) * self.length ** (1 + leeway.cut_tokens)
            if classes * gates * self.slots <= MAX_INSTANCES:
                return
        raise LimitExceeded(
            f"this scope has more than {MAX_MACHINES:,} generators or {MAX_INSTANCES:,} "
            "candidates, the limits; lower the states, the hypotheses or the denominator"
        )


def opposites(leeway: Leeway) -> Sketch:
    """A certain world, and a rival that differs in every symbol of the action, with a large ε."""
    zeros, ones = (Fraction(1), Fraction(0)), (Fraction(0), Fraction(1))
    length, half = leeway.shortest_action, Fraction(1, 2)
    machines = tuple(clock([*[row] * length, zeros]) for row in (zeros, ones))
    weights, rule = (half, half)[leeway.world_outside :], TokenRule(length)
    rho, epsilon = Fraction(1, 5), Fraction(2, 3)
    return Sketch(machines, weights, 1, (rho,), action=rule, epsilon=epsilon, leeway=leeway)


def corners(leeway: Leeway) -> Iterator[Sketch]:
    """A coarse grid at longer horizons: two hypotheses that differ in one symbol of the action."""
    zero, one, half = Fraction(0), Fraction(1), Fraction(1, 2)
    rows = [(one, zero), (half, half), (zero, one), (zero, zero)]
    grid = [half, Fraction(1, 10), Fraction(9, 10)]
    specials, length = grid if leeway.peeking_coin else [None], leeway.shortest_action
    axes = (2, 12), rows[:2], rows, grid, grid, specials
    for slots, world, rival, weight, rho, special in product(*axes):
        machines = tuple(clock([*rows[:1] * (length - 1), row, rows[0]]) for row in (world, rival))
        weights, rule = (weight, 1 - weight)[leeway.world_outside :], TokenRule(length)
        if world != rival and rho != special:
            yield Sketch(machines, weights, slots, (rho,), special, rule, leeway=leeway)


def fractions(denominator: int) -> list[Fraction]:
    """From 0 to 1 in order, with denominators up to this."""
    return sorted({Fraction(p, q) for q in range(1, denominator + 1) for p in range(q + 1)})


def _mirrored(machine: Machine) -> Machine:
    return minimal(
        tuple(Cell(c.emit[::-1], c.next[::-1], c.demanded and c.demanded[::-1]) for c in machine)
    )
