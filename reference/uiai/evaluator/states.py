"""Each state of each generator, under a number. A generator is asked about a state only once."""

from collections.abc import Hashable
from fractions import Fraction

import numpy as np

from uiai.evaluator.arrays import Array, Memo, distinct, objects
from uiai.evaluator.work import Work
from uiai.generators.automata import memoryless
from uiai.inputs import check_known, check_repeat, is_built_in
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import PrefixRule, advance, counts, intervene, row
from uiai.model.standard import Instance

_MUTE = memoryless({})


class States:
    def __init__(self, instance: Instance, work: Work) -> None:
        self.alphabet = instance.alphabet
        count, world = len(instance.hypotheses), instance.world_index
        self.generators = [*(p.generator for p in instance.hypotheses), _MUTE, instance.mu]
        self.owners: list[int] = []
        """By a state's number, the place of its generator. That of a hypothesis is in the class."""
        self.states: list[Hashable] = []
        self._numbers: list[dict[Hashable, int]] = [{} for _ in self.generators]
        self._rows = Memo(work, object), Memo(work, object)
        self._after = Memo(work, np.int32), Memo(work, np.int32)
        self.learn = any(hasattr(generator, "intervene") for generator in self.generators)
        """Whether any generator takes the agent's symbols otherwise than the world's."""
        places = [count + 1 if world is None else world, *range(count)]
        self.start = [self._number(place, self.generators[place].start) for place in places]
        """The world's state, and then each hypothesis's."""
        self.mute = self._number(count, _MUTE.start)
        """It stands in for the class once every hypothesis is refuted, which puts P on ⊥."""

    def _number(self, owner: int, state: Hashable) -> int:
        number = self._numbers[owner].setdefault(state, len(self.states))
        if number == len(self.states):
            self.owners.append(owner)
            self.states.append(state)
        return number

    def check_unchanged(self) -> None:
        """A generator that keeps a memory in itself would now give other rows at its start."""
        for number in dict.fromkeys(self.start):
            generator, state = self.generators[self.owners[number]], self.states[number]
            if not is_built_in(generator) or isinstance(generator, Mixture | PrefixRule):
                numerators, total = self.rows(np.array([number]), on_demand=False)
                first = [Fraction(n, total[0]) for n in numerators[:, 0]]
                now = row(generator, state)
                check_repeat("generator", generator.emit, first, [now[s] for s in self.alphabet])

    def numbers_of(self, owner: int) -> Array:
        """The states of one generator, in increasing order."""
        return np.array(list(self._numbers[owner].values()))

    def rows(self, numbers: Array, on_demand: bool) -> tuple[Array, Array]:
        """By symbol, the numerator of its chance in each of these states; and the denominators."""
        memo = self._rows[on_demand]
        if new := distinct(memo.missing(numbers)):
            generators, owners, states = self.generators, self.owners, self.states
            rows = [counts(generators[owners[n]], states[n], on_demand) for n in new]
            written = set().union(*[each for each, _ in rows])
            check_known("symbol", sorted(written.difference(self.alphabet)), self.alphabet)
            by_symbol = [[each.get(symbol, 0) for each, _ in rows] for symbol in self.alphabet]
            memo[np.array(new)] = objects([*by_symbol, [total for _, total in rows]])
        found = memo[numbers]
        return found[:-1], found[-1]

    def after(self, numbers: Array, symbols: Array, is_own: bool = False) -> Array:
        """The state that follows each, on a symbol that is evidence or else the agent's own."""
        memo, size = self._after[is_own], len(self.alphabet)
        pairs = numbers.astype(np.intp) * size + symbols
        if new := distinct(memo.missing(pairs)):
            later, move = [], intervene if is_own else advance
            for pair in new:
                owner, state = self.owners[pair // size], self.states[pair // size]
                moved = move(self.generators[owner], state, self.alphabet[pair % size])
                later.append(self._number(owner, moved))
            memo[np.array(new)] = np.array(later)
        return memo[pairs]
