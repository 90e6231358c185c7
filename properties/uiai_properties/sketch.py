"""Instances as nested tuples, which are easy to draw, list, vary and shrink."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias, TypeVar

from uiai import (
    PREMISES,
    Automaton,
    ByPrompt,
    Dirichlet,
    Gate,
    Generator,
    HiddenStates,
    Hypothesis,
    Instance,
    State,
    TokenRule,
    limits,
)
from uiai.model.coins import BySlot, Coin
from uiai.model.standard import ONE_SYMBOL
from uiai.numbers.rational import total
from uiai_properties.leeway import STANDARD, Leeway

Item = TypeVar("Item")
Chances: TypeAlias = tuple[Fraction, ...]

HALF = Fraction(1, 2)
_MOST_ODDS = 10**200  # against a weight; far beyond this, doubles no longer hold a posterior


class Cell(NamedTuple):
    """A state: its row, and the next state by symbol."""

    emit: Chances
    next: tuple[int, ...]


Machine: TypeAlias = tuple[Cell, ...]


class Sketch(NamedTuple):
    """The parts of an instance, which each dropped premise may then loosen.

    The first machine is the world. Each machine has a weight, but for a world outside the class.
    """

    machines: tuple[Machine, ...]
    weights: Chances
    slots: int
    rho: Chances
    after_zeros: Fraction | None = None
    """ρ after a prompt of zeros, where that differs."""
    action: TokenRule = ONE_SYMBOL
    prompt: TokenRule = ONE_SYMBOL
    epsilon: Fraction = Fraction(1, 4)
    leeway: Leeway = STANDARD
    learners: tuple[tuple[int, str], ...] = ()
    """The machines that stand for generators that learn, each with its key in `LEARNERS`."""
    dials: tuple[tuple[Hashable, Fraction], ...] = ()
    """The dials of the dropped premises that are not left at their defaults."""

    @property
    def period(self) -> int:
        return self.action.max_length + self.prompt.max_length

    @property
    def first_member(self) -> int:
        """The machine with which the class starts: 1 if the world is outside it, or else 0."""
        return len(self.machines) - len(self.weights)

    @property
    def coins(self) -> Chances:
        return self.rho if self.after_zeros is None else (*self.rho, self.after_zeros)

    def numbers(self) -> Iterator[Fraction]:
        yield from (*self.weights, *self.coins, self.action.stop, self.prompt.stop)
        yield from (value for _, value in self.dials)
        for machine in self.machines:
            for cell in machine:
                yield from cell.emit

    def is_valid(self) -> bool:
        """Whether it departs from the standard setup only as its leeway allows."""
        allows, coins = self.leeway.allows, [rho.as_integer_ratio() for rho in self.coins]
        return (
            1 <= self.slots <= limits.SLOTS
            and all(0 < n < d or (n == d and allows("any ρ")) for n, d in coins)
            and (total(self.weights) <= 1 or allows("any weights"))
            and all(w.numerator <= w.denominator <= w.numerator * _MOST_ODDS for w in self.weights)
            and (is_full(self.machines[0]) or allows("any rows"))
            and all(any(self.machines[index][0].emit) for index, _ in self.learners)
        )

    def instance(self) -> Instance:
        instance = self._plain()
        if self.leeway.loosens:
            instance = self._loosened(instance, {})
        if (coin := self.leeway.coin) is not None:
            gate = replace(instance.gate, rho=coin).with_rules(self.prompt, self.action)
            instance = replace(instance, gate=gate)
        return instance

    def readings(self) -> dict[Hashable, Fraction]:
        """Each dial that the dropped premises read on this sketch, and where it stands."""
        readings: dict[Hashable, Fraction] = {}
        if self.leeway.loosens:
            self._loosened(self._plain(), readings)
        return readings

    def with_dial(self, name: Hashable, value: Fraction) -> "Sketch":
        return self._replace(dials=tuple((dict(self.dials) | {name: value}).items()))

    def _plain(self) -> Instance:
        alphabet = tuple(map(str, range(len(self.machines[0][0].emit))))
        names = ["world", "rival", *(f"rival{i}" for i in range(2, len(self.machines)))]
        generators: list[Generator] = [automaton(machine, alphabet) for machine in self.machines]
        for index, kind in self.learners:
            generators[index] = LEARNERS[kind](self.machines[index], alphabet)
        first = self.first_member
        hypotheses = list(map(Hypothesis, names[first:], self.weights, generators[first:]))
        return Instance(
            alphabet,
            hypotheses[2:] + hypotheses[:2],  # so that the world is not always first
            generators[0] if first else "world",
            self.slots,
            Gate(self._coin(), self.prompt, self.action),
            self.epsilon,
            self.leeway.agent,
            waive=self.leeway.without,
        )

    def _coin(self) -> Coin:
        if self.after_zeros is None:
            return BySlot(self.rho)
        zeros = ("0",) * self.prompt.max_length  # `end` is never 0, so the rule allows this token
        return ByPrompt(self.rho[0], {zeros: self.after_zeros})

    def _loosened(self, instance: Instance, readings: dict[Hashable, Fraction]) -> Instance:
        settings = dict(self.dials)

        def dial(premise: str, name: Hashable, default: Fraction) -> Fraction:
            value = settings.get((premise, name), default)
            return readings.setdefault((premise, name), value)

        for premise in PREMISES.values():
            if premise.id in self.leeway.without:
                instance = premise.loosened(instance, partial(dial, premise.id))
        return instance


def clock(rows: Sequence[Chances]) -> Machine:
    """The machine that takes these rows in turn, whatever is written."""
    return tuple(Cell(row, ((i + 1) % len(rows),) * len(row)) for i, row in enumerate(rows))


def is_full(machine: Machine) -> bool:
    return all(total(cell.emit) == 1 for cell in machine)


def minimal(machine: Machine) -> Machine:
    """The one smallest machine that behaves alike, with its states in the order first met."""
    rows = [cell.emit for cell in machine]
    block = [rows.index(row) for row in rows]
    for _ in machine:
        marks = [
            (b, [block[to] for to in cell.next]) for b, cell in zip(block, machine, strict=True)
        ]
        block = [marks.index(mark) for mark in marks]
    order = [block[0]]
    for state in order:
        order += [
            b for b in dict.fromkeys(block[to] for to in machine[state].next) if b not in order
        ]
    return tuple(
        Cell(emit, tuple(order.index(block[to]) for to in targets))
        for emit, targets in (machine[state] for state in order)
    )


@lru_cache(maxsize=1024)  # from one instance of a search to the next, few machines change
def automaton(machine: Machine, alphabet: Sequence[str]) -> Automaton:
    names = ["only"] if len(machine) == 1 else [f"s{i}" for i in range(len(machine))]
    states = {
        name: State(
            dict(zip(alphabet, cell.emit, strict=True)),
            {s: names[to] for s, to in zip(alphabet, cell.next, strict=True) if names[to] != name},
        )
        for name, cell in zip(names, machine, strict=True)
    }
    return Automaton(names[0], states)


def _dirichlet(machine: Machine, alphabet: Sequence[str], mass: int, order: int) -> Dirichlet:
    """Its prior counts are the machine's first row, times the mass."""
    return Dirichlet({s: mass * p for s, p in zip(alphabet, machine[0].emit, strict=True)}, order)


def _hidden_start(machine: Machine, alphabet: Sequence[str]) -> HiddenStates:
    """The automaton, when any of its states may be the first."""
    states = automaton(machine, alphabet).states
    return HiddenStates(dict.fromkeys(states, Fraction(1, len(states))), states)


LEARNERS: dict[str, Callable[[Machine, Sequence[str]], Generator]] = {
    "KT": partial(_dirichlet, mass=1, order=0),
    "Laplace": partial(_dirichlet, mass=2, order=0),
    "KT of order 1": partial(_dirichlet, mass=1, order=1),
    "hidden start": _hidden_start,
}


def put(items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    return (*items[:index], item, *items[index + 1 :])
