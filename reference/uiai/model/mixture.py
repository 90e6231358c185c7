"""Mixtures, and the posterior that takes one's own actions as interventions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import add
from typing import Any, TypeAlias

from uiai import inputs
from uiai.errors import ImpossibleEvidence
from uiai.inputs import CheckedClass, Row, Side, Symbol, Symbols, set_field
from uiai.model.divergence import Outcome
from uiai.model.history import History, as_history, follow, gate_sequence, stream
from uiai.model.semimeasure import (
    Generator,
    Resumed,
    advance,
    counts,
    intervene,
    is_measure,
    is_primitive,
    steps,
)
from uiai.numbers.rational import Number, lowest_terms, product, total
from uiai.numbers.rows import Counts, mean_row, reweighted


@dataclass(frozen=True, init=False)
class Hypothesis:
    """A generator ν_p with its name p and its weight w(p) > 0."""

    name: str
    weight: Fraction
    generator: Generator

    def __init__(self, name: str | int, weight: Number, generator: Generator) -> None:
        set_field(self, "name", inputs.as_name, name)
        set_field(self, "weight", inputs.as_weight, weight)
        vars(self)["generator"] = as_member(generator)

    def later(self, weight: Fraction, generator: Resumed) -> Hypothesis:
        """This hypothesis after some history. We worked out both parts, so neither is checked."""
        hypothesis = object.__new__(Hypothesis)
        vars(hypothesis).update(name=self.name, weight=weight, generator=generator)
        return hypothesis


def mass(mixture: Mixture, symbols: Symbols) -> Fraction:
    """M(x) = Σ_p w(p) ν_p(x), where ν_p(x) is the product of the steps ν_p(x_k | x_<k)."""
    mixture, symbols = inputs.as_mixture_and_prefix(as_mixture(mixture), symbols)
    return total([p.weight * product(steps(p.generator, symbols)) for p in mixture])


def evidence(chances: Iterable[Fraction], gate: Sequence[int]) -> Fraction:
    """The product of the chances at the positions where γ = 0. The others add no factor."""
    return product([chance for chance, own in zip(chances, gate, strict=True) if not own])


def likelihood(generator: Generator, history: History, side: Side = "agent") -> Fraction:
    """ν(âo) = Π ν(x_k | x_<k) over the other side's positions k. One's own are context alone."""
    gate = gate_sequence(history, side)
    return evidence(steps(generator, stream(history), gate), gate)


def interventional_mass(mixture: Mixture, history: History) -> Fraction:
    """M(âo) = Σ_p w(p) ν_p(âo), a different function from M(x)."""
    mixture, history = as_mixture_and_history(mixture, history)
    return total([p.weight * likelihood(p.generator, history) for p in mixture])


def posterior(mixture: Mixture, history: History, side: Side = "agent") -> list[Fraction]:
    """w(p | h) = w(p) ν_p(âo) / M(âo), the intervention posterior, as this side holds it."""
    mixture, history = as_mixture_and_history(mixture, history, side)
    return normalise([p.weight * likelihood(p.generator, history, side) for p in mixture])


def weigh(
    prior: Sequence[Number], likelihoods: Sequence[Sequence[Number]], gate: Sequence[int]
) -> list[Fraction]:
    """The same posterior, from the chance that each hypothesis gave each symbol."""
    weights, rows, gate = inputs.as_weighing(prior, likelihoods, gate)
    return normalise([w * evidence(row, gate) for w, row in zip(weights, rows, strict=True)])


def after(mixture: Mixture, history: History, side: Side = "agent") -> Mixture:
    """The mixture that goes on from h: the weights w(p | h), and the generators ν_p(· | h ·)."""
    return updated(*as_mixture_and_history(mixture, history, side), side)


def updated(mixture: Mixture, history: History, side: Side = "agent") -> Mixture:
    """`after`, without the checks. The hypotheses that h refutes are left out."""
    weights = normalise([p.weight * likelihood(p.generator, history, side) for p in mixture])
    alive = [(p, weight) for p, weight in zip(mixture, weights, strict=True) if weight]
    return mixture.holding(p.later(w, follow(p.generator, history, side)) for p, w in alive)


def normalise(masses: Sequence[Fraction]) -> list[Fraction]:
    """Each one's share of the sum, in whatever exact type the numbers have."""
    if not (whole := reduce(add, masses)):
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    return [part / whole for part in masses]


def mix(weights: Sequence[Fraction], values: Iterable[Fraction]) -> Fraction:
    """Σ_p w(p) · value(p), in whatever exact type the numbers have."""
    return reduce(add, (weight * value for weight, value in zip(weights, values, strict=True)))


def mix_laws(
    weights: Sequence[Fraction], laws: Sequence[Mapping[Outcome, Fraction]]
) -> dict[Outcome, Fraction]:
    """Σ_p w(p) · law(p), outcome by outcome, in whatever exact type the numbers have."""
    mixed: dict[Outcome, Fraction] = {}
    for weight, law in zip(weights, laws, strict=True):
        for outcome, chance in law.items():
            share = weight * chance
            mixed[outcome] = mixed[outcome] + share if outcome in mixed else share
    return mixed


Members: TypeAlias = tuple[tuple[int, int, Hashable], ...]
"""For each hypothesis not yet refuted: its index, its weight in lowest terms, and its state."""


class Mixture(CheckedClass[Hypothesis]):
    """A weighted class of hypotheses. W = Σ w(p) ≤ 1 is a premise, and is not enforced here.

    It is a generator too (+), with its weights scaled to sum to 1, and `Members` for its state.
    """

    def __new__(cls, hypotheses: Iterable[Hypothesis]) -> Mixture:
        one, several = "a Hypothesis(name, weight, generator)", "a list of hypotheses"
        mixture = super().__new__(cls, inputs.as_several(Hypothesis, hypotheses, one, several))
        inputs.check_names([p.name for p in mixture])
        return mixture

    @property
    def weights(self) -> list[Fraction]:
        return [p.weight for p in self]

    @property
    def start(self) -> Members:
        weights = lowest_terms(self.weights)
        return tuple([(i, weights[i], p.generator.start) for i, p in enumerate(self)])

    def emit_counts(self, state: Members) -> Counts:
        """Σ_p w(p | h) ν_p(· | h)."""
        rows = [counts(self[i].generator, inner) for i, _, inner in state]
        return mean_row([weight for _, weight, _ in state], rows)

    def emit(self, state: Members) -> Row:
        return Row.of_counts(*self.emit_counts(state))

    def advance(self, state: Members, symbol: Symbol) -> Members:
        """Evidence updates the weights by Bayes' rule, and moves the members."""
        rows = [counts(self[i].generator, inner) for i, _, inner in state]
        weights = reweighted([weight for _, weight, _ in state], rows, symbol)
        alive = [(i, w, inner) for (i, _, inner), w in zip(state, weights, strict=True) if w]
        return tuple([(i, w, advance(self[i].generator, inner, symbol)) for i, w, inner in alive])

    def intervene(self, state: Members, symbol: Symbol) -> Members:
        """An intervention moves the members, and leaves the weights alone."""
        return tuple([(i, w, intervene(self[i].generator, inner, symbol)) for i, w, inner in state])

    @cached_property
    def is_measure(self) -> bool:
        return all(is_measure(p.generator) for p in self)

    @cached_property
    def is_primitive(self) -> bool:
        return all(is_primitive(p.generator) for p in self)

    def holding(self, hypotheses: Iterable[Hypothesis]) -> Mixture:
        """A belief about this class: some of its hypotheses, with other weights and states."""
        mixture = tuple.__new__(Mixture, hypotheses)  # the names were checked in this class
        mixture.alphabet = self.alphabet
        return mixture

    def belief_at(self, state: Members, on_demand: bool = False) -> Mixture:
        """The belief that an agent's function gets, from this mixture's state as a generator."""
        whole = sum([weight for _, weight, _ in state])
        return self.holding(
            self[i].later(Fraction(weight, whole), Resumed(self[i].generator, inner, on_demand))
            for i, weight, inner in state
        )


def as_mixture(value: Any) -> Mixture:
    return value if isinstance(value, Mixture) else Mixture(value)


def as_member(value: Any) -> Generator:
    """A generator that can be a hypothesis or the world."""
    if isinstance(value, Mixture):
        inputs.check_inner_mixture(value)
    generator: Generator = inputs.as_generator(value)
    return generator


def as_mixture_and_history(
    mixture: Mixture, history: History, side: Side = "agent"
) -> tuple[Mixture, History]:
    mixture, history = as_mixture(mixture), as_history(history)
    inputs.check_symbols(mixture, stream(history))
    inputs.as_side(side)
    return mixture, history
