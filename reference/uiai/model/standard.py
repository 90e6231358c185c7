"""The standard setup: an opening token, then a prompt, a coin and an action in each slot."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from uiai import inputs
from uiai.errors import Registry
from uiai.inputs import Symbol, Symbols, set_field
from uiai.jupyter import repr_html
from uiai.model.agents import Act, Agent, as_agent
from uiai.model.coins import ByToken, Coin, as_coin
from uiai.model.history import History
from uiai.model.mixture import Hypothesis, Mixture, as_member, as_mixture
from uiai.model.semimeasure import Generator, is_primitive
from uiai.model.tokens import TokenRule, as_rule
from uiai.numbers.rational import Number, total
from uiai.numbers.real import INFINITY, Real, ln

PREMISES: Registry[Any] = Registry("premise", key="id")
"""What `waive` may name. `uiai.premises` declares each, with its test on an instance."""
ONE_SYMBOL = TokenRule()


@dataclass(frozen=True, init=False)
class Gate:
    """Γ in the standard setup: the coin, and the rules that end prompts and actions.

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
        set_field(self, "rho", as_coin, rho)
        set_field(self, "prompt", as_rule, prompt)
        set_field(self, "action", as_rule, action)
        vars(self)["shown"] = inputs.as_shown(shown, self.action.max_length)
        set_field(self, "score_opening", inputs.as_flag, score_opening)

    @property
    def rest(self) -> TokenRule:
        """The rule for what is left of a token after the shown part."""
        action = self.action
        return TokenRule(action.max_length - (self.shown or 0), action.end, action.stop)

    def with_rules(self, prompt: TokenRule, action: TokenRule) -> "Gate":
        """The gate with other token rules, and without what those leave no room for."""
        rho = self.rho
        if isinstance(rho, ByToken):
            rule = action if rho.peeks else prompt
            rho = type(rho)(rho.default, {a: p for a, p in rho.chances.items() if rule.allows(a)})
        shown = self.shown if self.shown and self.shown < action.max_length else None
        return Gate(rho, prompt, action, shown, self.score_opening)


@dataclass(frozen=True, init=False)
class Instance:
    """An alphabet Σ, a class, a world μ and a gate Γ, over so many slots.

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
    """π, the agent itself, as `mu` is the world itself."""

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
        set_field(self, "alphabet", inputs.as_alphabet, alphabet)
        set_field(self, "hypotheses", self._as_class, hypotheses)
        set_field(self, "world", self._as_world, world)
        set_field(self, "slots", inputs.as_slots, slots)
        set_field(self, "gate", self._as_gate, Gate() if gate is None else gate)
        set_field(self, "epsilon", inputs.as_nonnegative, epsilon)
        vars(self).update(agent=agent, pi=inputs.read_at("agent", as_agent, agent))
        set_field(self, "waive", _as_premises, waive)
        set_field(self, "conjectures", inputs.as_texts, conjectures)
        inputs.check_instance(self)

    @cached_property
    def mu(self) -> Generator:
        """μ, the world's generator."""
        if isinstance(self.world, str):
            return next(p.generator for p in self.hypotheses if p.name == self.world)
        return self.world

    @cached_property
    def world_index(self) -> int | None:
        """The world's place in the class, if it has one."""
        return next((i for i, p in enumerate(self.hypotheses) if p.name == self.world), None)

    @cached_property
    def total_weight(self) -> Fraction:
        """W = Σ_p w(p)."""
        return total(self.hypotheses.weights)

    @cached_property
    def is_primitive(self) -> bool:
        """Whether no generator, the world's included, sees who holds the slot."""
        return is_primitive(self.mu) and self.hypotheses.is_primitive

    _repr_html_ = repr_html

    def _as_class(self, hypotheses: object) -> Mixture:
        return as_mixture(hypotheses).over(self.alphabet)

    def _as_world(self, world: object) -> str | Generator:
        if isinstance(world, Hypothesis):
            world = world.name if world in self.hypotheses else world.generator
        if isinstance(world, str | int | float):
            return inputs.as_hypothesis_name(world, self.hypotheses)
        generator = as_member(world)
        inputs.check_mentions(generator, set(self.alphabet))
        return generator

    def _as_gate(self, value: object) -> Gate:
        given = inputs.build(Gate, value) if isinstance(value, Mapping) else value
        gate = inputs.as_a(Gate, given, "a gate, with its `rho`")
        listed = gate.rho.chances if isinstance(gate.rho, ByToken) else ()
        inputs.check_gate_symbols(gate, listed, self.alphabet)
        return gate


def evidence_budget(instance: Instance) -> Real:
    """C = ln(1 / w(μ)), or ∞ for a world outside the class."""
    index = instance.world_index
    return INFINITY if index is None else -ln(instance.hypotheses[index].weight)


def odds(rho: Fraction) -> Real:
    """ρ / (1 − ρ)."""
    return INFINITY if rho == 1 else Real(rho / (1 - rho))


def _as_premises(value: object) -> tuple[str, ...]:
    premises = inputs.as_texts(value)
    inputs.check_known("premise", premises, PREMISES)
    return premises
