"""The standard setup: an opening token, then a prompt, a coin and an action in each slot."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, inside
from uiai.inputs import (
    Symbol,
    Symbols,
    as_a,
    as_alphabet,
    as_flag,
    as_name,
    as_texts,
    as_whole,
    build,
    check_known,
    check_mentions,
    read_at,
    set_field,
)
from uiai.jupyter import repr_html
from uiai.model.agents import Act, Agent, as_agent
from uiai.model.coins import ByAction, ByToken, Coin, coin
from uiai.model.history import History
from uiai.model.mixture import Hypothesis, Mixture, as_member, as_mixture
from uiai.model.semimeasure import Generator, is_primitive
from uiai.model.tokens import TokenRule, as_rule
from uiai.numbers.rational import Number, brief, rational, total
from uiai.numbers.real import INFINITY, Real, ln

PREMISES = (
    "weights",
    "world-in-class",
    "intervention",
    "whole-token",
    "probability-matching",
    "sometimes-shown",
    "bounded-odds",
    "blind-coin",
    "held-gate",
    "primitive",
    "opening-unscored",
    "deterministic-target",
    "world-is-measure",
)
"""What `waive` may name. `uiai_properties.PREMISES` says what each means, and tests it."""
ONE_SYMBOL = TokenRule()
_FOR_EVER = ("inf", "+inf", "infinity", "∞")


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
        prompt: TokenRule | int = ONE_SYMBOL,
        action: TokenRule | int = ONE_SYMBOL,
        shown: int | None = None,
        score_opening: bool = False,
    ) -> None:
        set_field(self, "rho", coin, rho)
        set_field(self, "prompt", as_rule, prompt)
        set_field(self, "action", as_rule, action)
        vars(self)["shown"] = None if shown is None else read_at("shown", self._as_shown, shown)
        set_field(self, "score_opening", as_flag, score_opening)

    def _as_shown(self, value: object) -> int:
        if not 1 <= (shown := as_whole(value)) < self.action.max_length:
            raise InvalidInput("must be at least 1, and below the action's max_length")
        return shown

    def check(self, alphabet: tuple[Symbol, ...]) -> None:
        """Every symbol that it names must exist, and every token be one that can be written."""
        for key, rule in (("prompt", self.prompt), ("action", self.action)):
            if rule.end is not None:
                with inside(key, "end"):
                    check_known("symbol", [rule.end], alphabet)
        if isinstance(self.rho, ByToken):
            rule = self.action if isinstance(self.rho, ByAction) else self.prompt
            with inside("rho", self.rho.key):
                for token in self.rho.chances:
                    check_known("symbol", token, alphabet)
                    rule.check(token)

    def with_rules(self, prompt: TokenRule, action: TokenRule) -> "Gate":
        """The gate with other token rules, and without what those leave no room for."""
        rho = self.rho
        if isinstance(rho, ByToken):
            rule = action if isinstance(rho, ByAction) else prompt
            rho = type(rho)(rho.default, {a: p for a, p in rho.chances.items() if rule.allows(a)})
        shown = self.shown if self.shown and self.shown < action.max_length else None
        return Gate(rho, prompt, action, shown, self.score_opening)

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
    pi: Agent = field(init=False, repr=False, compare=False)
    """The agent itself, as `mu` is the world itself."""

    def __init__(
        self,
        alphabet: Symbols,
        hypotheses: Iterable[Hypothesis],
        world: str | Generator,
        slots: int | float | str,
        gate: Gate | None = None,
        epsilon: Number = "1/4",
        agent: str | Agent | Act = "intervention",
        waive: Iterable[str] = (),
        conjectures: Iterable[str] = (),
    ) -> None:
        set_field(self, "alphabet", as_alphabet, alphabet)
        set_field(self, "hypotheses", self._as_class, hypotheses)
        set_field(self, "world", self._as_world, world)
        set_field(self, "slots", _as_slots, slots)
        set_field(self, "gate", self._as_gate, Gate() if gate is None else gate)
        set_field(self, "epsilon", _as_epsilon, epsilon)
        vars(self).update(agent=agent, pi=read_at("agent", as_agent, agent))
        set_field(self, "waive", _as_premises, waive)
        set_field(self, "conjectures", as_texts, conjectures)
        if self.pi.own_tokens_are_evidence and not self.is_primitive:
            raise InvalidInput(
                "agent: with `demanded` rows it is ambiguous which chances a conditioning agent "
                "takes as evidence; drop one of the two"
            )
        if self.total_weight > 1 and "weights" not in self.waive:
            raise InvalidInput(
                f"hypotheses: the weights sum to {brief(self.total_weight)}, which is over 1; "
                'lower them, or put "weights" in waive'
            )

    def _as_class(self, hypotheses: object) -> Mixture:
        return as_mixture(hypotheses).over(self.alphabet)

    def _as_world(self, world: object) -> str | Generator:
        if isinstance(world, Hypothesis):
            world = world.name if world in self.hypotheses else world.generator
        if isinstance(world, str | int | float):
            check_known("hypothesis", [as_name(world)], [p.name for p in self.hypotheses])
            return as_name(world)
        generator = as_member(world)
        check_mentions(generator, set(self.alphabet))
        return generator

    def _as_gate(self, value: object) -> Gate:
        given = build(Gate, value) if isinstance(value, Mapping) else value
        gate = as_a(Gate, given, "a gate, with its `rho`")
        gate.check(self.alphabet)
        return gate

    @property
    def total_weight(self) -> Fraction:
        """W."""
        return total(self.hypotheses.weights)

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

    _repr_html_ = repr_html


def evidence_budget(instance: Instance) -> Real:
    """C = ln(1 / w(μ)), or ∞ for a world outside the class."""
    index = instance.world_index
    return INFINITY if index is None else -ln(instance.hypotheses[index].weight)


def odds(rho: Fraction) -> Real:
    """ρ / (1 − ρ)."""
    return INFINITY if rho == 1 else Real(rho / (1 - rho))


def _as_slots(value: object) -> int | float:
    if isinstance(value, str | float) and str(value).strip().lower() in _FOR_EVER:
        return inf
    if (slots := as_whole(value)) > limits.SLOTS:
        raise LimitExceeded(f'the limit is {limits.SLOTS:,}; lower it, or write "inf"')
    return slots


def _as_epsilon(value: Number) -> Fraction:
    if (epsilon := rational(value)).numerator < 0:
        raise InvalidInput(f"must not be negative, but is {brief(epsilon)}")
    return epsilon


def _as_premises(value: object) -> tuple[str, ...]:
    premises = as_texts(value)
    check_known("premise", premises, PREMISES)
    return premises
