"""Generators as arrays, each in its own state in every run of a batch. The last axis is the run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from uiai.fast.arithmetic import Logs
from uiai.fast.arrays import Array, log_sum
from uiai.fast.machines import GeneratorMachine, by_letter
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.inputs import Symbol
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import Generator
from uiai.numbers.rational import ZERO

_MOST_COUNTS = 2**20


@dataclass(frozen=True)
class BatchSetting:
    """What all the generators of a batch share."""

    alphabet: Sequence[Symbol]
    numbers: Logs
    runs: int

    @property
    def bottom(self) -> int:
        """The letter for ⊥. It leaves a state as it is, so it also fills up a finished token."""
        return len(self.alphabet)

    def in_each_run(self, values: Array) -> Array:
        return values[..., None].repeat(self.runs, axis=-1)


@dataclass(frozen=True)
class Writers:
    """Some generators, in every run. A letter is a symbol's place in the alphabet."""

    setting: BatchSetting

    @cached_property
    def rows(self) -> Array:
        """The chance of the next letter, by letter, generator and run."""
        raise NotImplementedError

    def after(self, letters: Array, own: Array) -> Writers:
        """After one letter in each run, which is an intervention where `own` is true."""
        raise NotImplementedError

    def take(self, runs: Array) -> Writers:
        """The batch of these runs, which may repeat."""
        raise NotImplementedError

    def commit(self) -> None:
        """Promise that no earlier state of these runs is used again."""

    def on_demand(self) -> Writers:
        """With the `demanded` rows, which only a generator in a table can have."""
        return self

    def chances(self, letters: Array) -> Array:
        """Of one letter in each run, by generator and run."""
        _, count, runs = self.rows.shape
        cells = letters * (count * runs) + np.arange(count * runs).reshape(-1, runs)
        return np.asarray(self.rows.take(cells))

    def along(self, letters: Array, own: Array, commit: bool = True) -> tuple[Array, Writers]:
        """The evidence in letters by position and run, and the state after them.

        Without `commit`, this state may be used again.
        """
        numbers = self.setting.numbers
        evidence = one = numbers.number(1)
        for position, is_own in zip(letters, own, strict=True):
            is_idle = is_own | (position == self.setting.bottom)
            evidence = numbers.times(np.where(is_idle, one, self.chances(position)), evidence)
            self = self.after(position, is_own)
            if commit:
                self.commit()
        return evidence, self

    def log_chance(self, letters: Array) -> Array:
        """That the one generator writes these symbols, which are by position and run."""
        evidence, _ = self.along(letters, np.zeros_like(letters, bool), commit=False)
        return np.asarray(evidence[0].real)


@dataclass(frozen=True)
class Tabled(Writers):
    """Any generators, through their own methods."""

    machine: GeneratorMachine
    states: Array

    @cached_property
    def rows(self) -> Array:
        return self.machine.rows(self.states)

    def on_demand(self) -> Tabled:
        return replace(self, states=self.machine.on_demand(self.states))

    def after(self, letters: Array, own: Array) -> Tabled:
        states = self.machine.follow(self.states * self.machine.moves + (2 * letters + own))
        return Tabled(self.setting, self.machine, states)

    def along(self, letters: Array, own: Array, commit: bool = True) -> tuple[Array, Tabled]:
        machine, states, evidence = self.machine, self.states, None
        for moves in 2 * letters + own:
            cells = states * machine.moves + moves
            factor, states = machine.evidence(cells), machine.follow(cells)
            evidence = factor if evidence is None else machine.numbers.times(evidence, factor)
        return np.asarray(evidence), Tabled(self.setting, machine, states)

    def take(self, runs: Array) -> Tabled:
        return Tabled(self.setting, self.machine, self.states.take(runs, axis=1))


@dataclass(frozen=True)
class Counted(Writers):
    """A Dirichlet generator. Looking ahead copies no counts: they are added only on `commit`."""

    priors: list[Fraction]
    order: int
    counts: Array
    """By run, context and symbol, flat. A last, spare cell counts what is no evidence."""
    runs: Array
    contexts: Array
    """The empty one is 0, and context c followed by letter k is c · symbols + 1 + k."""
    pending: list[Array]
    """The cells whose counts are still to go up."""

    @cached_property
    def _first_cells(self) -> Array:
        symbols = self.setting.bottom
        cells: Array = (self.runs * _contexts(symbols, self.order) + self.contexts) * symbols
        return cells

    @cached_property
    def rows(self) -> Array:
        numbers = self.setting.numbers
        cells = self._first_cells + np.arange(self.setting.bottom)[:, None]
        seen = sum((cells == more for more in self.pending), self.counts.take(cells))
        whole = numbers.counts([sum(self.priors, ZERO)], seen.sum(axis=0)[None])
        chances = numbers.over(numbers.counts(self.priors, seen), whole)
        return np.concatenate([chances, np.full_like(whole, numbers.number(0))])[:, None]

    def after(self, letters: Array, own: Array) -> Counted:
        symbols, stays = self.setting.bottom, letters == self.setting.bottom
        count, longest = _contexts(symbols, self.order), symbols**self.order
        longer = self.contexts * symbols + 1 + letters
        cut = np.where(longer < count, longer, count - longest + (longer - count) % longest)
        pending = [*self.pending, np.where(stays | own, -1, self._first_cells + letters)]
        return replace(self, contexts=np.where(stays, self.contexts, cut), pending=pending)

    def take(self, runs: Array) -> Counted:
        pending = [cells[runs] for cells in self.pending]
        return replace(self, runs=self.runs[runs], contexts=self.contexts[runs], pending=pending)

    def commit(self) -> None:
        while self.pending:
            self.counts[self.pending.pop()] += 1


@dataclass(frozen=True)
class Hidden(Writers):
    """A generator with hidden states."""

    emit: Array
    """By letter and state."""
    moves: Array
    """By state, next state and letter."""
    weights: Array

    @cached_property
    def rows(self) -> Array:
        return mix(self, self.emit[:, :, None])

    def after(self, letters: Array, own: Array) -> Hidden:
        numbers = self.setting.numbers
        weights = _reweighed(self, self.emit.T.take(letters, axis=1), letters, own)
        moved = numbers.times(weights[:, None], self.moves.take(letters, axis=2))
        return replace(self, weights=numbers.sum(moved, 0))

    def take(self, runs: Array) -> Hidden:
        return replace(self, weights=self.weights.take(runs, axis=1))


@dataclass(frozen=True)
class Mixed(Writers):
    """A mixture, which is also how the agent's belief is held."""

    members: Writers
    weights: Array
    refuted: Array
    """In each run, whether `heard` has met evidence to which every member gave chance 0."""
    frozen: bool = False
    """Whether no symbol moves its weights."""
    positions: int = 0
    """How many it has heard, which bounds the rounding in its weights."""

    @cached_property
    def rows(self) -> Array:
        return mix(self, self.members.rows)

    def after(self, letters: Array, own: Array) -> Mixed:
        chances, members = self.members.chances(letters), self.members.after(letters, own)
        weights = self.weights if self.frozen else _reweighed(self, chances, letters, own)
        return replace(self, members=members, weights=weights)

    def heard(self, letters: Array, own: Array) -> Mixed:
        """The belief after a token. Impossible evidence refutes it, where `after` would go on."""
        numbers, positions = self.setting.numbers, self.positions + len(letters)
        evidence, members = self.members.along(letters, own)
        masses = numbers.times(self.weights, evidence)
        total = numbers.sum(masses, 0)
        weights, refuted = numbers.over(masses, total), total.real == -np.inf
        return Mixed(self.setting, members, weights, refuted, False, positions)

    def log_chance(self, letters: Array) -> Array:
        if self.frozen:
            return super().log_chance(letters)
        # Mixing once, at the end, is quicker than following the mixture through each symbol.
        evidence, _ = self.members.along(letters, np.zeros_like(letters, bool), commit=False)
        return log_sum(self.weights.real + evidence.real)

    def on_demand(self) -> Mixed:
        return replace(self, members=self.members.on_demand())

    def take(self, runs: Array) -> Mixed:
        members, weights = self.members.take(runs), self.weights.take(runs, axis=1)
        return replace(self, members=members, weights=weights, refuted=self.refuted[runs])

    def commit(self) -> None:
        self.members.commit()


def mix(writer: Hidden | Mixed, laws: Array) -> Array:
    """Σ weight · law, by outcome, one generator, and run."""
    numbers = writer.setting.numbers
    if laws[-1].real.max() > -np.inf:
        return numbers.sum(numbers.times(laws, writer.weights), 1)[:, None]
    # Mostly nobody halts, and the exp of −∞ is slow.
    sums = numbers.sum(numbers.times(laws[:-1], writer.weights), 1)
    return np.concatenate([sums, np.full((1, sums.shape[1]), numbers.number(0))])[:, None]


def _reweighed(writer: Hidden | Mixed, chances: Array, letters: Array, own: Array) -> Array:
    """Bayes' rule, where the letter is evidence and has a chance."""
    numbers, total = writer.setting.numbers, writer.chances(letters)[0]
    learns = ~own & (letters != writer.setting.bottom) & (total.real > -np.inf)
    updated = numbers.over(numbers.times(writer.weights, chances), total)
    return np.where(learns, updated, writer.weights)


@dataclass(frozen=True)
class Evenly(Writers):
    """Writes evenly among the symbols to which a mixture gives a chance, and else halts."""

    mixture: Writers

    @cached_property
    def rows(self) -> Array:
        possible = self.mixture.rows.real > -np.inf
        possible[-1] = ~possible[:-1].any(axis=0)
        return self.setting.numbers.evenly(possible)

    def after(self, letters: Array, own: Array) -> Evenly:
        return Evenly(self.setting, self.mixture.after(letters, own))

    def take(self, runs: Array) -> Evenly:
        return Evenly(self.setting, self.mixture.take(runs))


@dataclass(frozen=True)
class Joined(Writers):
    """The generators of all the parts, in turn."""

    parts: Sequence[Writers]

    @cached_property
    def rows(self) -> Array:
        return np.concatenate([part.rows for part in self.parts], axis=1)

    def after(self, letters: Array, own: Array) -> Joined:
        return Joined(self.setting, [part.after(letters, own) for part in self.parts])

    def take(self, runs: Array) -> Joined:
        return Joined(self.setting, [part.take(runs) for part in self.parts])

    def on_demand(self) -> Joined:
        return Joined(self.setting, [part.on_demand() for part in self.parts])

    def commit(self) -> None:
        for part in self.parts:
            part.commit()


def writers(generators: Iterable[Generator], setting: BatchSetting) -> Writers:
    """The generators at their start."""
    parts: list[Writers] = []
    for is_tabled, group in groupby(generators, lambda g: needs_table(g, setting.alphabet)):
        if is_tabled:
            machine = GeneratorMachine(list(group), setting.alphabet, setting.numbers)
            parts.append(Tabled(setting, machine, setting.in_each_run(machine.start)))
        else:
            parts += [_IN_ARRAYS[type(generator)](generator, setting) for generator in group]
    return Joined(setting, parts) if len(parts) > 1 else parts[0]


def needs_table(generator: Generator, alphabet: Sequence[Symbol]) -> bool:
    """Whether its states are kept exactly. A subclass's are, as its methods may be its own."""
    if type(generator) is Dirichlet:
        in_range = all(1e-100 < count < 1e100 for count in generator.counts.values() if count)
        return not in_range or counts_kept(generator, alphabet) > _MOST_COUNTS
    return type(generator) not in _IN_ARRAYS


def counts_kept(generator: Dirichlet, alphabet: Sequence[Symbol]) -> float:
    too_many = generator.order >= _MOST_COUNTS.bit_length()
    return np.inf if too_many else _contexts(len(alphabet), generator.order) * len(alphabet)


def _contexts(symbols: int, order: int) -> int:
    return sum(symbols**length for length in range(order + 1))


def mixed(mixture: Mixture, setting: BatchSetting) -> Mixed:
    total = sum(mixture.weights)
    weights = setting.numbers.array([weight / total for weight in mixture.weights])
    members = writers([p.generator for p in mixture], setting)
    return Mixed(setting, members, setting.in_each_run(weights), np.zeros(setting.runs, dtype=bool))


def _counted(generator: Dirichlet, setting: BatchSetting) -> Counted:
    priors = [generator.counts.get(symbol, ZERO) for symbol in setting.alphabet]
    counts = np.zeros(setting.runs * int(counts_kept(generator, setting.alphabet)) + 1, dtype=int)
    runs = np.arange(setting.runs)
    return Counted(setting, priors, generator.order, counts, runs, np.zeros_like(runs), [])


def _hidden(generator: HiddenStates, setting: BatchSetting) -> Hidden:
    names, array = list(generator.states), setting.numbers.array
    emit = [by_letter(state.emit, setting.alphabet) for state in generator.states.values()]
    moves = [[*(generator.moves(name, s) for s in setting.alphabet), {name: 1}] for name in names]
    table = array([[[move.get(to, 0) for move in row] for to in names] for row in moves])
    start = array([generator.start_chances.get(name, 0) for name in names])
    return Hidden(setting, array(emit).T, table, setting.in_each_run(start))


_IN_ARRAYS: dict[type, Any] = {Dirichlet: _counted, HiddenStates: _hidden, Mixture: mixed}
