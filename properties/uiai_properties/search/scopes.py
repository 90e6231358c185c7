"""Every instance up to a size, once each."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb

from uiai import InvalidInput, LimitExceeded, TokenRule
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

    def sketches(self, without: tuple[str, ...] = ()) -> Iterator[Sketch]:
        """Fewest slots first. Of instances that differ only in the names of symbols, of states or
        of rivals, one is given.
        """
        self._check_size(without)
        coins = fractions(self.denominator)[1:]
        specials = coins if "blind-coin" in without else [None]
        lengths = range(1, self.length + 1)
        for slots, count, length in product(
            range(1, self.slots + 1), range(1, self.hypotheses + 1), lengths
        ):
            for machines, weights in self._classes(count, length, without):
                for rho, special in product(coins, specials):
                    rule = TokenRule(length)
                    sketch = Sketch(
                        machines, weights, slots, (rho,), special, rule, without=without
                    )
                    if rho != special and sketch.is_valid():
                        yield sketch

    def _classes(
        self, count: int, length: int, without: tuple[str, ...]
    ) -> Iterator[tuple[tuple[Machine, ...], Chances]]:
        machines = self._machines(length, "primitive" in without)
        number = {machine: i for i, machine in enumerate(machines)}
        # A peeking coin singles out the token of zeros, so the symbols are then not alike.
        mirror = [number[m if "blind-coin" in without else _mirrored(m)] for m in machines]
        weights = fractions(self.denominator)[1:]
        weighted = list(product(range(len(machines)), weights))
        for world, weight in weighted:
            leaks = any(
                sum(row) < 1 for c in machines[world] for row in (c.emit, c.demanded) if row
            )
            if leaks and "world-is-measure" not in without:
                continue
            if "world-in-class" in without and weight != weights[0]:
                continue
            for rivals in combinations_with_replacement(weighted, count - 1):
                mirrored = sorted((mirror[i], w) for i, w in rivals)
                if (world, list(rivals)) <= (mirror[world], mirrored):
                    members = [(world, weight), *rivals]
                    yield tuple(machines[i] for i, _ in members), tuple(w for _, w in members)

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

    def _check_size(self, without: tuple[str, ...]) -> None:
        numbers = len(fractions(self.denominator)) - 1
        rows = 3 if self.clocks else (numbers + 2) * (numbers + 1) // 2
        size = self.length + 1 if self.clocks else self.states
        machines = rows ** (size * (1 + ("primitive" in without)))
        machines *= 1 if self.clocks else size ** (2 * size)
        if machines <= MAX_MACHINES:
            choices = len(self._machines(self.length, "primitive" in without)) * numbers
            classes = choices * comb(choices + self.hypotheses - 1, self.hypotheses - 1)
            if classes * numbers * self.slots * self.length <= MAX_INSTANCES:
                return
        raise LimitExceeded(
            f"this scope has more than {MAX_MACHINES:,} generators or {MAX_INSTANCES:,} "
            "candidates, the limits; lower the states, the hypotheses or the denominator"
        )


def corners(length: int, without: tuple[str, ...]) -> Iterator[Sketch]:
    """A coarse grid at longer horizons: two hypotheses that differ in one symbol of the action."""
    zero, one, half = Fraction(0), Fraction(1), Fraction(1, 2)
    rows = [(one, zero), (half, half), (zero, one), (zero, zero)]
    grid = [half, Fraction(1, 10), Fraction(9, 10)]
    specials = grid if "blind-coin" in without else [None]
    axes = (2, 12), rows[:2], rows, grid, grid, specials
    for slots, world, rival, weight, rho, special in product(*axes):
        machines = tuple(clock([*rows[:1] * (length - 1), row, rows[0]]) for row in (world, rival))
        weights, rule = (weight, 1 - weight), TokenRule(length)
        if world != rival and rho != special:
            yield Sketch(machines, weights, slots, (rho,), special, rule, without=without)


def fractions(denominator: int) -> list[Fraction]:
    """From 0 to 1 in order, with denominators up to this."""
    return sorted({Fraction(p, q) for q in range(1, denominator + 1) for p in range(q + 1)})


def _mirrored(machine: Machine) -> Machine:
    return minimal(
        tuple(Cell(c.emit[::-1], c.next[::-1], c.demanded and c.demanded[::-1]) for c in machine)
    )
