"""Each state of each generator, under a number, and what the generator does there."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import filterfalse, repeat
from typing import TypeAlias

from uiai.generators.automata import memoryless
from uiai.inputs import Token, check_known, check_repeat, is_built_in, watched_moves
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import PrefixRule, counts, row
from uiai.model.standard import Instance

Vector: TypeAlias = tuple[int, ...]
"""An entry for each hypothesis, or "by generator": for the world and then for each hypothesis."""

_MUTE = memoryless({})
_ZEROS = repeat(0)


class States:
    def __init__(self, instance: Instance) -> None:
        self.alphabet, self._symbols = instance.alphabet, frozenset(instance.alphabet)
        count, world = len(instance.hypotheses), instance.world_index
        self.generators = [*[p.generator for p in instance.hypotheses], _MUTE, instance.mu]
        self.owners: list[int] = []
        """By a state's number, the place of its generator. That of a hypothesis is in the class."""
        self.states: list[Hashable] = []
        self._numbers: list[dict[Hashable, int]] = [{} for _ in self.generators]
        self._rows: tuple[dict[int, Vector], dict[int, Vector]] = {}, {}
        self._after: dict[Hashable, dict[int, Vector]] = defaultdict(dict)
        self.learn = any(hasattr(generator, "intervene") for generator in self.generators)
        """Whether any generator takes the agent's symbols otherwise than the world's."""
        places = [count + 1 if world is None else world, *range(count)]
        self.start = tuple([self._numbered(k, [self.generators[k].start])[0] for k in places])
        (self.mute,) = self._numbered(count, [_MUTE.start])
        """It stands in for the class once every hypothesis is refuted, which puts P on ⊥."""

    def _numbered(self, owner: int, states: Iterable[Hashable]) -> Vector:
        known, numbers = self._numbers[owner], []
        for state in states:
            numbers.append(number := known.setdefault(state, count := len(self.states)))
            if number == count:
                self.owners.append(owner)
                self.states.append(state)
        return tuple(numbers)

    def rows(self, numbers: Sequence[int], on_demand: bool) -> Iterator[Vector]:
        """For each symbol, its numerator in each of these states. Last come the denominators."""
        known = self._rows[on_demand]
        for number in filterfalse(known.__contains__, numbers):
            generator, state = self.generators[self.owners[number]], self.states[number]
            found, total = counts(generator, state, on_demand)
            if not self._symbols.issuperset(found):
                check_known("symbol", sorted(found), self.alphabet)
            known[number] = *map(found.get, self.alphabet, _ZEROS), total
        return zip(*map(known.__getitem__, numbers))

    def after(self, numbers: Sequence[int], symbols: Token, is_own: bool) -> Iterator[Vector]:
        """For each symbol, which is evidence or else the agent's own, the states that follow."""
        known = self._after[symbols, is_own]
        for number in filterfalse(known.__contains__, numbers):
            owner, state = self.owners[number], self.states[number]
            generator = self.generators[owner]
            move = getattr(generator, "intervene" if is_own else "advance", generator.advance)
            if is_built_in(generator):
                later: Iterable[Hashable] = map(move, repeat(state), symbols)
            else:
                later = watched_moves(generator, move, state, symbols)
            known[number] = self._numbered(owner, later)
        return zip(*map(known.__getitem__, numbers))

    def close(self, keeps_moves: bool) -> None:
        """Only long tokens, if a user's cost has them listed anew, will need the moves again."""
        self._numbers.clear()
        if not keeps_moves:
            self._after.clear()
        # A generator that keeps a memory in itself would now give other rows at its start.
        for number in dict.fromkeys(self.start):
            generator, state = self.generators[self.owners[number]], self.states[number]
            if not is_built_in(generator) or type(generator) in (Mixture, PrefixRule):
                *chances, (total,) = self.rows([number], on_demand=False)
                first, now = [Fraction(n, total) for (n,) in chances], row(generator, state)
                check_repeat("generator", generator.emit, first, [now[s] for s in self.alphabet])
