"""Generators that learn. They learn from the world's symbols, and never from the agent's."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from uiai.errors import InvalidInput, inside
from uiai.inputs import (
    Listable,
    Mentions,
    Row,
    Symbol,
    Token,
    as_next_state,
    as_symbol,
    as_table,
    as_whole,
    read_at,
    set_field,
)
from uiai.model.automata import NamedStates, State, as_chances
from uiai.model.mixture import mean_row, mix_laws
from uiai.numbers.rational import ZERO, Number, brief, lowest_terms, rational

Counts: TypeAlias = tuple[Token, tuple[tuple[tuple[Token, Symbol], int], ...]]
"""The present context, and in sorted order how often each symbol has followed each context."""

StateWeights: TypeAlias = tuple[tuple[str, int], ...]
"""The states that are still possible, in sorted order, with their weights in lowest terms."""


def _as_count(value: Number) -> Fraction:
    if (count := rational(value)) < 0:
        raise InvalidInput(f"a prior count must not be negative, but is {brief(count)}")
    return count


@dataclass(frozen=True, init=False)
class Dirichlet(Listable):
    """The chance (α_σ + n_σ) / Σ(α + n), with counts n for each context of `order` symbols.

    Prior counts α of 1/2 give the Krichevsky–Trofimov estimator, and of 1 Laplace's rule.
    """

    counts: Mapping[Symbol, Fraction]
    order: int

    start = ((), ())

    def __init__(self, counts: Mapping[Any, Number], order: int = 0) -> None:
        with inside("dirichlet"):
            vars(self)["counts"] = as_table(counts, as_symbol, _as_count)
            if not any(self.counts.values()):
                raise InvalidInput("at least one prior count must be above 0")
        set_field(self, "order", as_whole, order)

    def emit(self, state: Counts) -> Row:
        context, seen = state
        counts = dict(self.counts)
        for (before, symbol), count in seen:
            if before == context:
                counts[symbol] = counts.get(symbol, ZERO) + count
        whole = sum(counts.values())
        return Row({symbol: count / whole for symbol, count in counts.items()})

    def advance(self, state: Counts, symbol: Symbol) -> Counts:
        context, seen = state[0], dict(state[1])
        seen[context, symbol] = seen.get((context, symbol), 0) + 1
        return self.intervene((context, tuple(sorted(seen.items()))), symbol)

    def intervene(self, state: Counts, symbol: Symbol) -> Counts:
        context, seen = state
        return (*context, symbol)[-self.order :] if self.order else (), seen

    def mentions(self) -> Mentions:
        yield ("dirichlet",), self.counts


@dataclass(frozen=True, init=False)
class HiddenStates(NamedStates):
    """States that move by chance, unseen. It emits the mean row under its belief about them."""

    start_chances: Mapping[str, Fraction]

    def __init__(
        self, start: str | int | Mapping[Any, Number], states: Mapping[Any, State]
    ) -> None:
        vars(self)["start_chances"] = as_chances(read_at("start", as_next_state, start))
        super().__init__(self.start_chances, states)
        if any(state.demanded != state.emit for state in self.states.values()):
            raise InvalidInput("hidden states cannot have `demanded` rows")

    @property
    def start(self) -> StateWeights:
        return _weights(self.start_chances)

    def emit(self, state: StateWeights) -> Row:
        return mean_row([(weight, self.states[name].emit) for name, weight in state])

    def advance(self, state: StateWeights, symbol: Symbol) -> StateWeights:
        masses = [weight * self.states[name].emit[symbol] for name, weight in state]
        # Like any generator it must go on after a symbol of chance 0. Then it only moves.
        return self._move(state, masses, symbol) if any(masses) else self.intervene(state, symbol)

    def intervene(self, state: StateWeights, symbol: Symbol) -> StateWeights:
        return self._move(state, [Fraction(weight) for _, weight in state], symbol)

    def _move(self, state: StateWeights, masses: list[Fraction], symbol: Symbol) -> StateWeights:
        return _weights(mix_laws(masses, [self.moves(name, symbol) for name, _ in state]))


def _weights(masses: Mapping[str, Fraction]) -> StateWeights:
    names = sorted(name for name, mass in masses.items() if mass)
    return tuple(zip(names, lowest_terms([masses[name] for name in names]), strict=True))
