"""Wrong ways to weigh the hypotheses. They carry over to `posterior` and `action`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import nan, prod
from typing import Any

from flint import fmpq

from uiai.errors import ImpossibleEvidence
from uiai.model.history import History, gate_sequence, stream
from uiai.model.mixture import evidence
from uiai.model.semimeasure import Generator, Symbol
from uiai.oracle.operations import Chances, Gate, Oracle
from uiai_properties.conformance.faults.setups import Rebuilt

Rows = Sequence[Chances]


class InexactWeights(Oracle):
    """Lets `action` go on from weights that are floats, or do not sum to 1."""

    def mixed(self, weights: list[Any], laws: list[Any]) -> dict[str, Any]:
        tokens: dict[str, float] = {}
        for weight, law in zip(weights, laws, strict=True):
            for token, chance in law.items():
                name = " ".join(token)
                tokens[name] = tokens.get(name, 0) + float(weight) * float(chance)
        return {"tokens": tokens, "halt": 1 - sum(tokens.values())}


@dataclass(frozen=True)
class Masked(Oracle):
    mask: Callable[[list[int]], list[int]]

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        return super().weigh(prior, likelihoods, self.mask(list(gate)) if gate else gate)

    def segment(self, symbols: Sequence[Symbol], gate: Gate) -> list[dict[str, Any]]:
        return super().segment(symbols, self.mask(list(gate)) if gate else gate)


class Conditioning(Rebuilt):
    def __init__(self) -> None:
        super().__init__(lambda _: {"agent": "conditioning"})

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        return super().weigh(prior, likelihoods, [0] * len(gate))


def by_turn(keep: Callable[[int, int, int], bool]) -> Callable[[list[int]], list[int]]:
    """Mask only the agent's turns that pass `keep(start, length, agent's turns still to come)`."""

    def mask(gate: list[int]) -> list[int]:
        turns = [(bit, len(list(run))) for bit, run in groupby(gate)]
        to_come, masked = sum(bit for bit, _ in turns), list[int]()
        for bit, length in turns:
            to_come -= bit
            masked += [int(bit and keep(len(masked), length, to_come))] * length
        return masked

    return mask


def first_turn_only(gate: list[int]) -> list[int]:
    return by_turn(lambda _start, _length, to_come: not to_come)(gate[::-1])[::-1]


@dataclass(frozen=True)
class Changed(Oracle):
    """Exact, but from other numbers than those given."""

    prior: Callable[[fmpq], fmpq] = fmpq
    chance: Callable[[fmpq], fmpq] = fmpq

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        rows = [list(map(self.chance, row)) for row in likelihoods]
        return super().weigh(list(map(self.prior, prior)), rows, gate)


class WorldContextOnly(Oracle):
    def likelihoods(self, generator: Generator, history: History) -> Chances:
        seen = iter(super().likelihoods(generator, [t for t in history if t.by == "world"]))
        return [fmpq(1) if own else next(seen) for own in gate_sequence(history)]

    def context(self, history: History) -> Sequence[Symbol]:
        return stream([turn for turn in history if turn.by == "world"])


@dataclass(frozen=True)
class DiesOnOwnZero(InexactWeights):
    as_nan: bool

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        dead = [any(own and not c for c, own in zip(r, gate, strict=True)) for r in likelihoods]
        if self.as_nan and any(dead):
            return [nan] * len(prior)
        left = [fmpq(0) if dies else weight for weight, dies in zip(prior, dead, strict=True)]
        return super().weigh(left, likelihoods, gate)


@dataclass(frozen=True)
class WhenRefuted(InexactWeights):
    instead: Callable[[Chances], list[Any]]

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        try:
            return super().weigh(prior, likelihoods, gate)
        except ImpossibleEvidence:
            return self.instead(prior)


@dataclass(frozen=True)
class Products(InexactWeights):
    """Plain products of floats. With `as_nan`, a total of 0 is divided by."""

    as_nan: bool = False

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        super().weigh(prior, likelihoods, gate)  # raises if the evidence is truly impossible
        masses = [
            prod((float(c) for c, own in zip(row, gate, strict=True) if not own), start=float(w))
            for w, row in zip(prior, likelihoods, strict=True)
        ]
        return [nan] * len(prior) if self.as_nan and not any(masses) else _shares(masses)


@dataclass(frozen=True)
class Rescaled(InexactWeights):
    """Normalises at each step, and loses a weight that falls to `least`."""

    least: float = 0

    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        weights = _shares(list(map(float, prior)))
        for own, *chances in zip(gate, *likelihoods, strict=True):
            if not own:
                weights = _shares([w * float(c) for w, c in zip(weights, chances, strict=True)])
                weights = [weight if weight > self.least else 0 for weight in weights]
        return weights


def _shares(masses: list[float]) -> list[float]:
    if not (total := sum(masses)):
        raise ImpossibleEvidence
    return [mass / total for mass in masses]


class PriorUntilEvidence(InexactWeights):
    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        return list(prior) if all(gate) else super().weigh(prior, likelihoods, gate)


class PriorWhenEmpty(InexactWeights):
    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        return super().weigh(prior, likelihoods, gate) if gate else list(prior)


class KeepsTotalWeight(InexactWeights):
    def weigh(self, prior: Chances, likelihoods: Rows, gate: Gate) -> list[Any]:
        total = float(sum(prior, fmpq(0)))
        return [float(weight) * total for weight in super().weigh(prior, likelihoods, gate)]


class NeverNormalised(InexactWeights):
    def weigh(self, prior: Any, likelihoods: Any, gate: Gate) -> list[Any]:
        if all(gate):
            return list(prior)
        return [w * evidence(row, gate) for w, row in zip(prior, likelihoods, strict=True)]
