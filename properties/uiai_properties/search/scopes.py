"""Every instance up to a size, once each."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb

from uiai import PREMISES, Instance, InvalidInput, LimitExceeded, TokenRule
from uiai.errors import quoted
from uiai_properties.leeway import STANDARD, Leeway
from uiai_properties.sketch import HALF, Cell, Chances, Machine, Sketch, clock, is_full, minimal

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

        Where a premise loosens them, each is given with every setting of its dials.
        """
        self._check_size(leeway)
        mirrors |= leeway.loosens
        coins = fractions(self.denominator)[1:] if leeway.coin is None else [HALF]
        sizes = (range(1, most + 1) for most in (self.slots, self.hypotheses, self.length))
        for slots, count, length in product(*sizes):
            rule, machines = TokenRule(length), self._machines(length, leeway)
            for members, weights in self._classes(machines, count, leeway, mirrors):
                for rho in coins:
                    sketch = Sketch(members, weights, slots, (rho,), action=rule, leeway=leeway)
                    if sketch.is_valid():
                        yield from self._settings(sketch)

    def _settings(self, sketch: Sketch) -> Iterator[Sketch]:
        """Which dials are read may depend on those before, so they are set one by one."""
        unset = [name for name in sketch.readings() if name not in dict(sketch.dials)]
        if not unset:
            yield sketch
            return
        made: list[Instance] = []
        for value in fractions(self.denominator):
            dialled = sketch.with_dial(unset[0], value)
            is_last = len(dialled.readings()) == len(dialled.dials)
            if not is_last:
                yield from self._settings(dialled)
            elif (instance := dialled.instance()) not in made:
                made.append(instance)
                yield dialled

    def _classes(
        self, machines: list[Machine], count: int, leeway: Leeway, mirrors: bool
    ) -> Iterator[tuple[tuple[Machine, ...], Chances]]:
        """The world's machine and the rivals', and the weights of the `count` in the class."""
        number = {machine: i for i, machine in enumerate(machines)}
        mirror = [number[machine if mirrors else _mirrored(machine)] for machine in machines]
        weights = fractions(self.denominator)[1:]
        weighted = list(product(range(len(machines)), weights))
        worlds = [
            i for i, each in enumerate(machines) if is_full(each) or leeway.allows("any rows")
        ]
        own_weights: list[Chances] = [()] if leeway.allows("any world") else list(zip(weights))
        for world, own in product(worlds, own_weights):
            for rivals in combinations_with_replacement(weighted, count - len(own)):
                mirrored = sorted((mirror[i], w) for i, w in rivals)
                if (world, list(rivals)) <= (mirror[world], mirrored):
                    members = (machines[world], *(machines[i] for i, _ in rivals))
                    yield members, (*own, *(w for _, w in rivals))

    def _machines(self, length: int, leeway: Leeway) -> list[Machine]:
        chances = fractions(1 if self.clocks else self.denominator)
        rows = [(p, q) for p in reversed(chances) for q in reversed(chances) if p + q <= 1]
        size = length + 1 if self.clocks else self.states
        ticks = [[((i + 1) % size,) * 2 for i in range(size)]]
        wirings = ticks if self.clocks else product(product(range(size), repeat=2), repeat=size)
        machines = [
            tuple(map(Cell, emits, wiring))
            for wiring in wirings
            for emits in product(rows, repeat=size)
        ]
        if leeway.loosens:  # which may tell apart two states that behave alike
            return machines
        return sorted(dict.fromkeys(map(minimal, machines)), key=len)

    def _check_size(self, leeway: Leeway) -> None:
        for premise in (PREMISES[id] for id in leeway.without):
            if premise.loosen and premise.shortest_action > self.length:
                raise InvalidInput(f"no instance with {self} lacks {premise.id}; raise the length")
        numbers = len(fractions(self.denominator)) - 1
        rows = 3 if self.clocks else (numbers + 2) * (numbers + 1) // 2
        size = self.length + 1 if self.clocks else self.states
        if rows**size * (1 if self.clocks else size ** (2 * size)) <= MAX_MACHINES:
            choices = len(self._machines(self.length, leeway)) * numbers
            rivals = self.hypotheses if leeway.allows("any world") else self.hypotheses - 1
            classes = choices * comb(choices + rivals, rivals)
            largest = Sketch(
                (clock([(HALF, HALF)] * size),) * (rivals + 1),
                (Fraction(1, self.hypotheses),) * self.hypotheses,
                1,
                (HALF,),
                action=TokenRule(self.length),
                leeway=leeway,
            )
            settings = (numbers + 1) ** len(largest.readings())
            if classes * settings * numbers * self.length * self.slots <= MAX_INSTANCES:
                return
        raise LimitExceeded(
            f"this scope has more than {MAX_MACHINES:,} generators or {MAX_INSTANCES:,} "
            "candidates, the limits; lower the states, the hypotheses or the denominator"
        )


def fractions(denominator: int) -> list[Fraction]:
    """From 0 to 1 in order, with denominators up to this."""
    return sorted({Fraction(p, q) for q in range(1, denominator + 1) for p in range(q + 1)})


def _mirrored(machine: Machine) -> Machine:
    return minimal(tuple(Cell(cell.emit[::-1], cell.next[::-1]) for cell in machine))
