"""Generators that learn (+). They learn from the world's symbols, and never from the agent's."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import gcd
from typing import Any, TypeAlias

from uiai import inputs
from uiai.generators.automata import NamedStates, State, as_states, by_state
from uiai.inputs import Listable, Mentions, Row, Symbol, Token, read_at, set_field
from uiai.numbers.rational import Number
from uiai.numbers.rows import Counts, in_integers, mean_row, reweighted

DirichletState: TypeAlias = tuple[Token, tuple[tuple[Token, Symbol, int], ...]]
"""The present context, and in sorted order how often each symbol has followed each context."""

StateWeights: TypeAlias = tuple[tuple[str, int], ...]
"""The states that are still possible, in sorted order, with their weights in lowest terms."""


@dataclass(frozen=True, init=False)
class Dirichlet(Listable):
    """The chance (α_σ + n_σ) / Σ(α + n), with counts n for each context of `order` symbols.

    Prior counts α of 1/2 give the Krichevsky–Trofimov estimator, and of 1 Laplace's rule.
    """

    counts: Mapping[Symbol, Fraction]
    order: int

    start = ((), ())
    is_measure = True

    def __init__(self, counts: Mapping[Any, Number], order: int = 0) -> None:
        vars(self)["counts"] = read_at("dirichlet", inputs.as_prior_counts, counts)
        set_field(self, "order", inputs.as_whole, order)

    @cached_property
    def _prior(self) -> Counts:
        """α in integers, and the integer that stands for a count of 1."""
        return in_integers(self.counts)

    def emit_counts(self, state: DirichletState) -> Counts:
        """α + n for each symbol, over their sum."""
        (context, seen), (prior, unit) = state, self._prior
        counts = dict(prior)
        for before, symbol, n in seen:
            if before == context:
                counts[symbol] = counts.get(symbol, 0) + n * unit
        return counts, sum(counts.values())

    def emit(self, state: DirichletState) -> Row:
        return Row.of_counts(*self.emit_counts(state))

    def advance(self, state: DirichletState, symbol: Symbol) -> DirichletState:
        """The world's symbol is counted, and then the context moves."""
        context, seen = state
        k = bisect_left(seen, (context, symbol))
        if k < len(seen) and seen[k][:2] == (context, symbol):
            seen = (*seen[:k], (context, symbol, seen[k][2] + 1), *seen[k + 1 :])
        else:
            seen = (*seen[:k], (context, symbol, 1), *seen[k:])
        return self.intervene((context, seen), symbol)

    def intervene(self, state: DirichletState, symbol: Symbol) -> DirichletState:
        """The agent's symbol only moves the context."""
        context, seen = state
        return (*context, symbol)[-self.order :] if self.order else (), seen

    def mentions(self) -> Mentions:
        yield ("dirichlet",), self.counts


@dataclass(frozen=True, init=False)
class HiddenStates(NamedStates):
    """States that move by chance, unseen. The generator's own state is a belief about them."""

    start_chances: Mapping[str, Fraction]

    def __init__(
        self, start: str | int | Mapping[Any, Number], states: Mapping[Any, State]
    ) -> None:
        vars(self)["start_chances"] = by_state(read_at("start", inputs.as_next_state, start))
        set_field(self, "states", as_states, states)
        inputs.check_hidden_states(self.start_chances, self.states)
        vars(self)["_known_moves"] = {}

    @cached_property
    def start(self) -> StateWeights:
        return _in_lowest_terms(in_integers(self.start_chances)[0])

    def emit_counts(self, state: StateWeights) -> Counts:
        """The mean of the states' rows under the belief."""
        names, weights = zip(*state, strict=True)
        return mean_row(weights, [self.states[name].emit.counts for name in names])

    def emit(self, state: StateWeights) -> Row:
        return Row.of_counts(*self.emit_counts(state))

    def advance(self, state: StateWeights, symbol: Symbol) -> StateWeights:
        """The world's symbol reweights the belief by each state's chance of it. Then it moves."""
        names, weights = zip(*state, strict=True)
        rows = [self.states[name].emit.counts for name in names]
        return self._moved(names, reweighted(weights, rows, symbol), symbol)

    def intervene(self, state: StateWeights, symbol: Symbol) -> StateWeights:
        """The agent's symbol only moves the belief."""
        names, weights = zip(*state, strict=True)
        return self._moved(names, weights, symbol)

    def _moved(self, names: Sequence[str], weights: Sequence[int], symbol: Symbol) -> StateWeights:
        """The belief about the next state: the mean of where each present state leads."""
        known = vars(self)["_known_moves"]
        if symbol not in known:
            known[symbol] = {name: in_integers(self.moves(name, symbol)) for name in self.states}
        masses, _ = mean_row(weights, [known[symbol][name] for name in names])
        return _in_lowest_terms(masses)


def _in_lowest_terms(masses: Mapping[str, int]) -> StateWeights:
    divisor = gcd(*masses.values())
    return tuple(sorted([(name, mass // divisor) for name, mass in masses.items() if mass]))
