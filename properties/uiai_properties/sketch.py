"""Instances as nested tuples, which are easy to draw, list, vary and shrink."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeVar

from uiai import Automaton, ByAction, ByPrompt, Gate, Hypothesis, Instance, State, TokenRule, limits
from uiai.model.coins import BySlot, Coin
from uiai.model.standard import ONE_SYMBOL
from uiai_properties.leeway import STANDARD, Leeway

Item = TypeVar("Item")
Chances: TypeAlias = tuple[Fraction, ...]


class Cell(NamedTuple):
    """A state: its row, the next state by symbol, and its row on demand if that differs."""

    emit: Chances
    next: tuple[int, ...]
    demanded: Chances | None = None


Machine: TypeAlias = tuple[Cell, ...]


class Sketch(NamedTuple):
    """The first machine is the world. Each member of the class has a weight."""

    machines: tuple[Machine, ...]
    weights: Chances
    slots: int
    rho: Chances
    special: Fraction | None = None
    """ρ after a prompt of zeros; for a peeking coin, when the world's token is zeros."""
    action: TokenRule = ONE_SYMBOL
    prompt: TokenRule = ONE_SYMBOL
    epsilon: Fraction = Fraction(1, 4)
    leeway: Leeway = STANDARD
    shown: int = 1
    """How much of its token the world shows, where the leeway has tokens cut."""

    @property
    def period(self) -> int:
        return self.action.max_length + self.prompt.max_length

    def numbers(self) -> Iterator[Fraction]:
        yield from (*self.weights, *self.rho, self.action.stop, self.prompt.stop)
        yield from [] if self.special is None else [self.special]
        for machine in self.machines:
            for cell in machine:
                yield from (*cell.emit, *(cell.demanded or ()))

    def is_valid(self) -> bool:
        """Whether it departs from the standard setup only as its leeway allows."""
        leeway, coins = self.leeway, [*self.rho, *([] if self.special is None else [self.special])]
        world_rows = (row for cell in self.machines[0] for row in (cell.emit, cell.demanded) if row)
        return (
            1 <= self.slots <= limits.SLOTS
            and bool(self.weights)
            and all(0 < weight <= 1 for weight in self.weights)
            and (leeway.heavy_weights or sum(self.weights) <= 1)
            and all(0 < rho < 1 or (rho == 1 and leeway.sure_coin) for rho in coins)
            and (leeway.leaking_world or all(sum(row) == 1 for row in world_rows))
            and (not leeway.cut_tokens or self.shown < self.action.max_length)
        )

    def instance(self) -> Instance:
        leeway, outside = self.leeway, self.leeway.world_outside
        alphabet = tuple(map(str, range(len(self.machines[0][0].emit))))
        names = ["world", "rival", *(f"rival{i}" for i in range(2, len(self.machines)))]
        automata = [automaton(machine, alphabet) for machine in self.machines]
        hypotheses = list(map(Hypothesis, names[outside:], self.weights, automata[outside:]))
        shown = self.shown if leeway.cut_tokens else None
        return Instance(
            alphabet,
            hypotheses[2:] + hypotheses[:2],  # so that the world is not always first
            automata[0] if outside else "world",
            self.slots,
            Gate(self._coin(), self.prompt, self.action, shown, leeway.scored_opening),
            self.epsilon,
            leeway.agent,
            waive=leeway.without,
        )

    def _coin(self) -> Coin:
        if self.special is None:
            return BySlot(self.rho)
        peeks = self.leeway.peeking_coin
        rule = self.action if peeks else self.prompt
        zeros = " ".join("0" * rule.max_length)  # `end` is never 0, so the rule allows this token
        return (ByAction if peeks else ByPrompt)(self.rho[0], {zeros: self.special})


def clock(rows: Sequence[Chances]) -> Machine:
    """The machine that takes these rows in turn, whatever is written."""
    return tuple(Cell(row, ((i + 1) % len(rows),) * len(row)) for i, row in enumerate(rows))


def minimal(machine: Machine) -> Machine:
    """The one smallest machine that behaves alike, with its states in the order first met."""
    rows = [(cell.emit, cell.demanded or cell.emit) for cell in machine]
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
        Cell(
            emit, tuple(order.index(block[to]) for to in targets), None if other == emit else other
        )
        for emit, targets, other in (machine[state] for state in order)
    )


@lru_cache(maxsize=1024)  # from one instance of a search to the next, few machines change
def automaton(machine: Machine, alphabet: Sequence[str]) -> Automaton:
    names = ["only"] if len(machine) == 1 else [f"s{i}" for i in range(len(machine))]
    states = {
        name: State(
            dict(zip(alphabet, cell.emit, strict=True)),
            {s: names[to] for s, to in zip(alphabet, cell.next, strict=True) if names[to] != name},
            dict(zip(alphabet, cell.demanded, strict=True)) if cell.demanded else None,
        )
        for name, cell in zip(names, machine, strict=True)
    }
    return Automaton(names[0], states)


def put(items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    return (*items[:index], item, *items[index + 1 :])
