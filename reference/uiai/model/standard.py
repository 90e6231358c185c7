"""The standard setup: an opening token, then a prompt, a coin and an action in each slot."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, at, quoted, unknown
from uiai.model.agents import Act, Agent, as_agent
from uiai.model.coins import Coin, coin
from uiai.model.history import History
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import ZERO, Generator, Symbol, is_primitive
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import Number, brief, rational
from uiai.numbers.real import INFINITY, Real, ln

PREMISES = {
    "weights": "the prior weights sum to at most 1",
    "world-in-class": "the world is one of the hypotheses, prompts included",
    "intervention": "the agent's own tokens are not evidence",
    "whole-token": "one hypothesis writes the whole token",
    "probability-matching": "the agent draws its token from M(· | h)",
    "sometimes-shown": "the world may get each slot: ρ < 1",
    "bounded-odds": "the odds ρ/(1−ρ) have a finite bound r",
    "blind-coin": "the coin cannot see the world's token",
    "held-gate": "a revealed token is revealed whole",
    "primitive": "no generator sees who holds the slot",
    "opening-unscored": "the opening token is not counted",
    "deterministic-target": "the world's token is certain, its end included",
    "world-is-measure": "the world has no missing mass",
}
ONE_SYMBOL = TokenRule()


@dataclass(frozen=True, init=False)
class Gate:
    """The coin, and the rules that end prompts and actions.

    The last two fields break premises. With `shown`, the world writes only so many symbols of
    its token, and the agent then finishes it. With `score_opening`, a_1 is scored like a slot.
    """

    rho: Coin
    prompt: TokenRule
    action: TokenRule
    shown: int | None
    score_opening: bool

    def __init__(
        self,
        rho: Coin | Number | list[Any] | Callable[[History], Number] = "1/2",
        prompt: TokenRule = ONE_SYMBOL,
        action: TokenRule = ONE_SYMBOL,
        shown: int | None = None,
        score_opening: bool = False,
    ) -> None:
        if shown is not None and not 1 <= shown < action.max_length:
            raise InvalidInput("shown must be at least 1, and below the action's max_length")
        vars(self).update(
            rho=coin(rho), prompt=prompt, action=action, shown=shown, score_opening=score_opening
        )

    @property
    def rest(self) -> TokenRule:
        """The rule for what is left of a token after the shown part."""
        action = self.action
        return TokenRule(action.max_length - (self.shown or 0), action.end, action.stop)


@dataclass(frozen=True, init=False)
class Instance:
    """A class, a world and a gate, over so many slots.

    `world` is a hypothesis's name, or a generator from outside the class. A claim is judged even
    without the premises in `waive`. `conjectures` are further statements to judge.
    """

    alphabet: tuple[Symbol, ...]
    hypotheses: Mixture
    world: str | Generator
    slots: int | float
    gate: Gate
    epsilon: Fraction
    agent: str | Agent | Act
    waive: tuple[str, ...]
    conjectures: tuple[str, ...]

    def __init__(
        self,
        alphabet: Iterable[Symbol],
        hypotheses: Iterable[Hypothesis],
        world: str | Generator,
        slots: int | float | str,
        gate: Gate | None = None,
        epsilon: Number = "1/4",
        agent: str | Agent | Act = "intervention",
        waive: Iterable[str] = (),
        conjectures: Iterable[str] = (),
    ) -> None:
        vars(self).update(
            alphabet=check_alphabet(tuple(alphabet)),
            hypotheses=Mixture(hypotheses),
            world=world,
            slots=inf if slots == "inf" else slots,
            gate=gate or Gate(),
            epsilon=rational(epsilon),
            agent=agent,
            waive=tuple(waive),
            conjectures=tuple(conjectures),
        )
        self._check()

    def _check(self) -> None:
        if isinstance(self.world, str):
            _among("world", "hypothesis", self.world, [p.name for p in self.hypotheses])
        if self.pi.own_tokens_are_evidence and not self.is_primitive:
            raise InvalidInput(
                "agent: with `demanded` rows it is ambiguous which chances a conditioning agent "
                "takes as evidence; drop one of the two"
            )
        for premise in self.waive:
            _among("waive", "premise", premise, list(PREMISES))
        for key, rule in (("prompt", self.gate.prompt), ("action", self.gate.action)):
            if rule.end is not None:
                _among(f"gate.{key}.end", "symbol", rule.end, self.alphabet)
        if self.slots != inf and (not isinstance(self.slots, int) or self.slots < 0):
            raise InvalidInput(f"slots: must be an integer from 0 up, not {quoted(self.slots)}")
        if limits.SLOTS < self.slots < inf:
            raise LimitExceeded(f"slots: the limit is {limits.SLOTS:,}; lower it")
        if self.epsilon < 0:
            raise InvalidInput(f"epsilon: must not be negative, but is {brief(self.epsilon)}")
        if self.total_weight > 1 and "weights" not in self.waive:
            raise InvalidInput(
                f"hypotheses: the weights sum to {brief(self.total_weight)}, which is over 1; "
                'lower them, or put "weights" in waive'
            )

    @property
    def total_weight(self) -> Fraction:
        """W."""
        return sum(self.hypotheses.weights, ZERO)

    @cached_property
    def is_primitive(self) -> bool:
        return all(map(is_primitive, [self.mu, *(p.generator for p in self.hypotheses)]))

    @property
    def world_index(self) -> int | None:
        """The world's place in the class."""
        return next((i for i, p in enumerate(self.hypotheses) if p.name == self.world), None)

    @property
    def mu(self) -> Generator:
        """The world's generator."""
        if isinstance(self.world, str):
            return next(p.generator for p in self.hypotheses if p.name == self.world)
        return self.world

    @cached_property
    def pi(self) -> Agent:
        """The agent."""
        with at("agent"):
            return as_agent(self.agent)


def evidence_budget(instance: Instance) -> Real:
    """C = ln(1 / w(μ)), or ∞ for a world outside the class."""
    index = instance.world_index
    return INFINITY if index is None else -ln(instance.hypotheses[index].weight)


def odds(rho: Fraction) -> Real:
    """ρ / (1 − ρ)."""
    return INFINITY if rho == 1 else Real(rho / (1 - rho))


def check_alphabet(alphabet: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    if not alphabet:
        raise InvalidInput("alphabet: needs at least one symbol")
    for symbol, count in Counter(alphabet).items():
        if not isinstance(symbol, str) or symbol.split() != [symbol]:
            raise InvalidInput(
                f"alphabet: {quoted(symbol)} is not a nonempty string without spaces"
            )
        if count > 1:
            raise InvalidInput(f"alphabet: {quoted(symbol)} is listed {count} times")
    return alphabet


def _among(key: str, kind: str, name: str, valid: Sequence[str]) -> None:
    if name not in valid:
        raise InvalidInput(f"{key}: {unknown(kind, name, valid)}")
