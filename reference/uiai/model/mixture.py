"""Mixtures, and the posterior that takes one's own actions as interventions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import add
from typing import Any, TypeAlias

from uiai.errors import ImpossibleEvidence, InvalidInput, quoted
from uiai.inputs import (
    Listable,
    Mentions,
    Row,
    Side,
    Symbol,
    Symbols,
    as_a,
    as_generator,
    as_list,
    as_name,
    as_prefix,
    as_side,
    check_gate,
    check_mentions,
    check_nesting,
    check_symbols,
    known_symbols,
    mentions,
    read_at,
    set_field,
)
from uiai.model.divergence import Outcome
from uiai.model.history import History, as_history, gate_sequence, stream
from uiai.model.semimeasure import Generator, advance, intervene, is_primitive, resume, row, steps
from uiai.numbers.rational import Number, brief, lowest_terms, product, rational

Members: TypeAlias = tuple[tuple[int, int, Hashable], ...]
"""For each hypothesis not yet refuted: its index, its weight in lowest terms, and its state."""


@dataclass(frozen=True, init=False)
class Hypothesis:
    """A generator ν_p with its name p and its prior weight w(p)."""

    name: str
    weight: Fraction
    generator: Generator

    def __init__(self, name: str | int, weight: Number, generator: Generator) -> None:
        set_field(self, "name", as_name, name)
        set_field(self, "weight", _as_weight, weight)
        vars(self)["generator"] = as_member(generator)


def _as_weight(value: Number) -> Fraction:
    if (weight := rational(value)).numerator <= 0:
        raise InvalidInput(f"a weight must be above 0, not {brief(weight)}")
    return weight


def as_member(value: object) -> Generator:
    """A generator that can be a hypothesis or the world."""
    if isinstance(value, Mixture):
        if not value.is_primitive:
            raise InvalidInput("a mixture that is used as a generator cannot have `demanded` rows")
        check_nesting(value.depth)
    return as_generator(value)


def _as_hypothesis(value: object) -> Hypothesis:
    return as_a(Hypothesis, value, "a Hypothesis(name, weight, generator)")


class Mixture(tuple[Hypothesis, ...], Listable):
    """A weighted class of hypotheses. W ≤ 1 is the premise `weights`, and is not enforced here.

    It is a generator too, with its weights scaled to sum to 1: evidence updates them, and an
    intervention leaves them alone.
    """

    alphabet: tuple[Symbol, ...] | None = None
    """That of its instance, if it is an instance's class or a belief about one."""

    def __new__(cls, hypotheses: Iterable[Hypothesis]) -> Mixture:
        listed = [hypotheses] if isinstance(hypotheses, Hypothesis) else hypotheses
        mixture = super().__new__(cls, as_list(listed, _as_hypothesis, "a list of hypotheses"))
        if not mixture:
            raise InvalidInput("a mixture needs at least one hypothesis")
        if len({p.name for p in mixture}) < len(mixture):
            name, count = Counter(p.name for p in mixture).most_common(1)[0]
            raise InvalidInput(f"{count} hypotheses have the name {quoted(name)}")
        return mixture

    @property
    def weights(self) -> list[Fraction]:
        return [p.weight for p in self]

    def over(self, alphabet: tuple[Symbol, ...]) -> Mixture:
        """The same class over an alphabet, which must hold every symbol that it mentions."""
        if self.alphabet == alphabet:
            return self
        symbols = set(alphabet)
        for index, p in enumerate(self):
            read_at(index, lambda generator: check_mentions(generator, symbols), p.generator)
        mixture = self.holding(self)
        mixture.alphabet = alphabet
        return mixture

    def holding(self, hypotheses: Iterable[Hypothesis]) -> Mixture:
        """A belief about this class: other weights and states over the same alphabet."""
        mixture = tuple.__new__(Mixture, hypotheses)  # the names were checked in this class
        mixture.alphabet = self.alphabet
        return mixture

    @cached_property
    def start(self) -> Members:
        weights = lowest_terms(self.weights)
        return tuple((i, weights[i], p.generator.start) for i, p in enumerate(self))

    def emit(self, state: Members) -> Row:
        return mean_row([(weight, row(self[i].generator, inner)) for i, weight, inner in state])

    def advance(self, state: Members, symbol: Symbol) -> Members:
        masses = [weight * row(self[i].generator, inner)[symbol] for i, weight, inner in state]
        # Like any generator it must go on after a symbol of chance 0. Then its weights stay.
        weights = lowest_terms(masses) if any(masses) else [weight for _, weight, _ in state]
        return tuple(
            (i, weight, advance(self[i].generator, inner, symbol))
            for (i, _, inner), weight in zip(state, weights, strict=True)
            if weight
        )

    def intervene(self, state: Members, symbol: Symbol) -> Members:
        return tuple((i, w, intervene(self[i].generator, inner, symbol)) for i, w, inner in state)

    @cached_property
    def is_primitive(self) -> bool:
        return all(is_primitive(p.generator) for p in self)

    @cached_property
    def depth(self) -> int:
        inner = (p.generator.depth for p in self if isinstance(p.generator, Mixture))
        return 1 + max(inner, default=0)

    def mentions(self) -> Mentions:
        for index, p in enumerate(self):
            for path, symbols in mentions(p.generator):
                yield ("mixture", index, *path), symbols

    @cached_property
    def known_symbols(self) -> tuple[frozenset[Symbol], bool]:
        symbols, are_all = zip(*(known_symbols(p.generator) for p in self), strict=True)
        return frozenset().union(*symbols), all(are_all)


def as_mixture(value: Any) -> Mixture:
    return value if isinstance(value, Mixture) else Mixture(value)


def as_mixture_and_history(mixture: object, history: object) -> tuple[Mixture, History]:
    both = as_mixture(mixture), as_history(history)
    check_symbols(both[0], stream(both[1]))
    return both


def mix_laws(
    weights: Sequence[Fraction], laws: Sequence[Mapping[Outcome, Fraction]]
) -> dict[Outcome, Fraction]:
    """Σ w(p) · law(p), outcome by outcome, in whatever exact type the numbers have."""
    mixed: dict[Outcome, Fraction] = {}
    for weight, law in zip(weights, laws, strict=True):
        for outcome, chance in law.items():
            share = weight * chance
            mixed[outcome] = mixed[outcome] + share if outcome in mixed else share
    return mixed


def mean_row(weighted: Sequence[tuple[int, Row]]) -> Row:
    """The mean of the rows, each counted by its weight."""
    weights = normalise([Fraction(weight) for weight, _ in weighted])
    return Row(mix_laws(weights, [chances for _, chances in weighted]))


def mix(weights: Sequence[Fraction], values: Iterable[Fraction]) -> Fraction:
    """Σ w(p) · value(p), in whatever exact type the numbers have."""
    return reduce(add, (weight * value for weight, value in zip(weights, values, strict=True)))


def normalise(weights: Sequence[Fraction]) -> list[Fraction]:
    if not (total := reduce(add, weights)):
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    return [weight / total for weight in weights]


def mass(mixture: Mixture, symbols: Symbols) -> Fraction:
    """M(x) = Σ w(p) ν_p(x)."""
    mixture = as_mixture(mixture)
    symbols = as_prefix(symbols, known_symbols(mixture)[0])
    check_symbols(mixture, symbols)
    return mix(mixture.weights, (product(list(steps(p.generator, symbols))) for p in mixture))


def evidence(chances: Iterable[Fraction], gate: Sequence[int]) -> Fraction:
    """The product of the chances at the positions where γ = 0. The others add no factor."""
    return product([chance for chance, own in zip(chances, gate, strict=True) if not own])


def weigh(
    prior: Sequence[Fraction], likelihoods: Sequence[Sequence[Fraction]], gate: Sequence[int]
) -> list[Fraction]:
    """The intervention posterior, from the chance that each hypothesis gave each symbol."""
    for chances in likelihoods:
        check_gate(gate, len(chances))
    pairs = zip(prior, likelihoods, strict=True)
    return normalise([weight * evidence(chances, gate) for weight, chances in pairs])


def likelihood(generator: Generator, history: History) -> Fraction:
    """ν(âo): the chance of the world's symbols, with the agent's as context alone."""
    gate = gate_sequence(history)
    return evidence(steps(generator, stream(history), gate), gate)


def interventional_mass(mixture: Mixture, history: History) -> Fraction:
    """M(âo) = Σ w(p) ν_p(âo), a different function from M(x)."""
    mixture, history = as_mixture_and_history(mixture, history)
    return mix(mixture.weights, (likelihood(p.generator, history) for p in mixture))


def posterior(mixture: Mixture, history: History, side: Side = "agent") -> list[Fraction]:
    """w(p | h) as one side holds it: its own turns are interventions, the other's evidence."""
    return _posterior(*as_mixture_and_history(mixture, history), as_side(side))


def _posterior(mixture: Mixture, history: History, side: Side) -> list[Fraction]:
    symbols, own = stream(history), gate_sequence(history, side)
    return weigh(mixture.weights, [list(steps(p.generator, symbols, own)) for p in mixture], own)


def after(mixture: Mixture, history: History, side: Side = "agent") -> Mixture:
    """The mixture that goes on from a history, with its posterior as prior and the refuted gone."""
    return updated(*as_mixture_and_history(mixture, history), as_side(side))


def updated(mixture: Mixture, history: History, side: Side = "agent") -> Mixture:
    """`after`, for a history that was really drawn: it may hold what no hypothesis knows."""
    symbols, own = stream(history), gate_sequence(history, side)
    weighted = zip(mixture, _posterior(mixture, history, side), strict=True)
    return mixture.holding(
        Hypothesis(p.name, w, resume(p.generator, symbols, gate=own)) for p, w in weighted if w
    )
