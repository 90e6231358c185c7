"""Mixtures, and the posterior that takes one's own actions as interventions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from uiai.errors import ImpossibleEvidence, InvalidInput, quoted
from uiai.model.history import History, Side, check_gate, gate_sequence, stream
from uiai.model.semimeasure import Generator, Symbol, prefix_mass, product, resume, steps
from uiai.numbers.rational import Number, brief, rational


@dataclass(frozen=True, init=False)
class Hypothesis:
    """A generator ν_p with its name p and its prior weight w(p)."""

    name: str
    weight: Fraction
    generator: Generator

    def __init__(self, name: str, weight: Number, generator: Generator) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "weight", rational(weight))
        object.__setattr__(self, "generator", generator)
        if self.weight <= 0:
            raise InvalidInput(f"a weight must be above 0, not {brief(self.weight)}")


class Mixture(tuple[Hypothesis, ...]):
    """A weighted class of hypotheses. W ≤ 1 is the premise `weights`, and is not enforced here."""

    def __init__(self, hypotheses: Iterable[Hypothesis]) -> None:
        if not self:
            raise InvalidInput("a mixture needs at least one hypothesis")
        name, count = Counter(p.name for p in self).most_common(1)[0]
        if count > 1:
            raise InvalidInput(f"{count} hypotheses have the name {quoted(name)}")

    @property
    def weights(self) -> list[Fraction]:
        return [p.weight for p in self]


def mix(weights: Sequence[Fraction], values: Iterable[Fraction]) -> Fraction:
    """Σ w(p) · value(p)."""
    return total([weight * value for weight, value in zip(weights, values, strict=True)])


def total(values: Sequence[Fraction]) -> Fraction:
    """The sum of one or more numbers, in whatever exact type they have."""
    return sum(values[1:], values[0])


def normalise(weights: Sequence[Fraction]) -> list[Fraction]:
    evidence = total(weights)
    if not evidence:
        raise ImpossibleEvidence("every hypothesis gives the evidence chance 0")
    return [weight / evidence for weight in weights]


def mass(mixture: Mixture, symbols: Sequence[Symbol]) -> Fraction:
    """M(x) = Σ w(p) ν_p(x)."""
    return mix(mixture.weights, (prefix_mass(p.generator, symbols) for p in mixture))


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
    return mix(mixture.weights, (likelihood(p.generator, history) for p in mixture))


def posterior(mixture: Mixture, history: History, side: Side = "agent") -> list[Fraction]:
    """w(p | h) as one side holds it: its own turns are interventions, the other's evidence."""
    symbols, own = stream(history), gate_sequence(history, side)
    return weigh(mixture.weights, [list(steps(p.generator, symbols, own)) for p in mixture], own)


def after(mixture: Mixture, history: History, side: Side = "agent") -> Mixture:
    """The mixture that goes on from a history, with its posterior as prior and the refuted gone."""
    symbols, own = stream(history), gate_sequence(history, side)
    weighted = zip(mixture, posterior(mixture, history, side), strict=True)
    return Mixture(
        Hypothesis(p.name, w, resume(p.generator, symbols, gate=own)) for p, w in weighted if w
    )
