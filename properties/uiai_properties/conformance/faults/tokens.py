"""Wrong laws for the agent's token, and wrong ways to cut a stream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from uiai.model.agents import action_law
from uiai.model.history import History
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import Generator, Symbol, row
from uiai.model.tokens import Law, TokenRule, block_law
from uiai.oracle.operations import Gate, Oracle
from uiai_properties.conformance.faults.evidence import InexactWeights
from uiai_properties.conformance.faults.setups import Rebuilt


class Frozen(Rebuilt, InexactWeights):
    def __init__(self) -> None:
        super().__init__(lambda _: {"agent": "frozen"})

    def action(self, mixture: Mixture, history: History, rule: TokenRule) -> dict[str, Any]:
        return self.mixed([1], [action_law(mixture, history, rule, "frozen")])


@dataclass(frozen=True)
class WithoutFactors(InexactWeights):
    stopping: bool
    continuing: bool

    def law(self, generator: Generator, rule: TokenRule) -> Law:
        def factor(token: tuple[Symbol, ...]) -> Fraction:
            going_on = (1 - rule.stop) ** (len(token) - 1) if self.continuing else Fraction(1)
            return going_on * (rule(token) if self.stopping else 1)

        return {token: p / factor(token) for token, p in super().law(generator, rule).items()}


@dataclass(frozen=True)
class OtherRule(Oracle):
    change: Callable[[TokenRule], TokenRule]

    def law(self, generator: Generator, rule: TokenRule) -> Law:
        return super().law(generator, self.change(rule))


class StateHeld(Oracle):
    def law(self, generator: Generator, rule: TokenRule) -> Law:
        return block_law(lambda _prefix: row(generator, generator.start), rule)


class Likeliest(InexactWeights):
    def mixed(self, weights: list[Any], laws: list[Law]) -> dict[str, Any]:
        return super().mixed([1], [laws[weights.index(max(weights))]])


class FromPrior(Oracle):
    def action(self, mixture: Mixture, history: History, rule: TokenRule) -> dict[str, Any]:
        return super().action(mixture, [type(t)("agent", t.symbols) for t in history], rule)


class RescaledTokens(InexactWeights):
    def mixed(self, weights: list[Any], laws: list[Law]) -> dict[str, Any]:
        tokens = super().mixed(weights, laws)["tokens"]
        total = sum(tokens.values())
        return {"tokens": {a: p / total for a, p in tokens.items() if p}, "halt": int(not total)}


class Pruned(InexactWeights):
    def mixed(self, weights: list[Any], laws: list[Law]) -> dict[str, Any]:
        law = super().mixed(weights, laws)
        return {**law, "tokens": {a: p for a, p in law["tokens"].items() if p > 1e-15}}


class RefusesToAct(Oracle):
    def action(self, mixture: Mixture, history: History, rule: TokenRule) -> dict[str, Any]:
        self.posterior(mixture, history)
        return super().action(mixture, history, rule)


class LastTurnLost(Oracle):
    def segment(self, symbols: Sequence[Symbol], gate: Gate) -> list[dict[str, Any]]:
        return super().segment(symbols, gate)[:-1]
