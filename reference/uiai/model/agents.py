"""Agents: what each takes as evidence, and how it acts on its belief.

A belief is a `Mixture` whose weights are w(p | h) and whose generators go on from h.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, Literal, TypeAlias

from uiai import inputs
from uiai.errors import ImpossibleEvidence, Registry
from uiai.inputs import Symbol, Token, set_field
from uiai.model.divergence import BOTTOM, Bottom, Outcome
from uiai.model.history import History, Turn, stream
from uiai.model.mixture import Mixture, as_mixture_and_history, mix_laws, updated
from uiai.model.semimeasure import resume
from uiai.model.tokens import (
    Law,
    TokenRule,
    as_rule,
    block_law,
    draw,
    draw_token,
    symbol_rule,
    token_law,
)
from uiai.numbers.rational import Number

Act: TypeAlias = Callable[[Mixture, TokenRule], Mapping[Any, Number]]
"""A law of tokens, from the belief and the rule that ends the token."""

# The report's agent


def mix_tokens(belief: Mixture, rule: TokenRule) -> Law:
    """The action rule, M(a | h) = Σ_p w(p | h) ν_p(a | h): one hypothesis for the whole token."""
    return mix_laws(belief.weights, [token_law(p.generator, rule) for p in belief])


def action_law(
    mixture: Mixture,
    history: History,
    rule: TokenRule,
    agent: "str | Agent | Act" = "intervention",
) -> Law:
    """The agent's law of its next token. For the report's agent that is `mix_tokens`, M(a | h).

    If M(âo) = 0 there is no belief, and the law is empty, which puts it all on ⊥.
    """
    mixture, history, rule = _as_arguments(mixture, history, rule)
    agent = as_agent(agent)
    now = belief(mixture, history, agent)
    return {} if now is None else agent.law(now, rule)


def belief(mixture: Mixture, history: History, agent: "Agent") -> Mixture | None:
    """The mixture as this agent holds it after a history, or None if M(âo) = 0."""
    if agent.own_tokens_are_evidence:
        history = [Turn("world", stream(history))]
    try:
        return updated(mixture, history)
    except ImpossibleEvidence:
        return None


def symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """The action rule symbol by symbol: the token so far is evidence, until the token ends."""
    try:
        return frozen_symbol_law(updated(now, [Turn("world", prefix)]), ())
    except ImpossibleEvidence:
        return {}


def frozen_symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """Σ_p w(p | h) ν_p(· | h, prefix): the next symbol, with the weights left as they are."""
    return mix_laws(now.weights, [symbol_rule(p.generator)(prefix) for p in now])


def sample_action(
    mixture: Mixture, history: History, rule: TokenRule, rng: Random
) -> Token | Bottom:
    """Posterior sampling: draw one hypothesis from w(· | h), and let it write the whole token."""
    mixture, history, rule = _as_arguments(mixture, history, rule)
    rng, now = inputs.as_random(rng), belief(mixture, history, AGENTS["intervention"])
    if now is None:
        return BOTTOM
    index = draw(dict(enumerate(now.weights)), rng)
    assert index is not BOTTOM, "a posterior has no missing mass"
    return draw_token(symbol_rule(now[index].generator), rule, rng)


def demanding(now: Mixture) -> Mixture:
    """The same belief, with the rows that its generators have while the agent holds a slot."""
    return now.holding(p.later(p.weight, resume(p.generator, (), on_demand=True)) for p in now)


# Other ways of acting (+), for comparison


def mix_symbols(belief: Mixture, rule: TokenRule) -> Law:
    """A new hypothesis for each symbol, under weights that the token does not move."""
    return block_law(partial(frozen_symbol_law, belief), rule)


def likeliest_token(belief: Mixture, rule: TokenRule) -> Law:
    """A likeliest token under M(· | h), with ties split evenly."""
    law = mix_tokens(belief, rule)
    most = max(law.values(), default=None)
    return _evenly([token for token, chance in law.items() if chance == most])


def likeliest_hypothesis(belief: Mixture, rule: TokenRule) -> Law:
    """The token of a likeliest hypothesis, with ties split evenly."""
    most = max(belief.weights)
    laws = [token_law(p.generator, rule) for p in belief if p.weight == most]
    return mix_laws([Fraction(1, len(laws))] * len(laws), laws)


def explore(belief: Mixture, rule: TokenRule) -> Law:
    """Each symbol evenly among those to which the mixture gives a chance above 0."""
    return block_law(lambda prefix: _evenly(symbol_law(belief, prefix)), rule)


def _evenly(choices: Collection[Outcome]) -> dict[Outcome, Fraction]:
    return {choice: Fraction(1, len(choices)) for choice in choices}


# The declarations that engines read


@dataclass(frozen=True)
class Policy:
    """A way of acting. `law` defines it, and the other fields say enough to do it another way."""

    law: Act
    mixes: Literal["tokens", "symbols", "evenly"] | None = None
    """None for a user's function, which an engine must call."""
    likeliest: Literal["hypothesis", "token"] | None = None
    """Only the likeliest of these are kept."""

    def __call__(self, belief: Mixture, rule: TokenRule) -> Mapping[Any, Number]:
        return self.law(belief, rule)


POLICIES = (
    Policy(mix_tokens, "tokens"),
    Policy(mix_symbols, "symbols"),
    Policy(likeliest_token, "tokens", likeliest="token"),
    Policy(likeliest_hypothesis, "tokens", likeliest="hypothesis"),
    Policy(explore, "evenly"),
)


@dataclass(frozen=True, init=False)
class Agent:
    """`act` gives the law of the agent's tokens, and `forecast` the law it expects of a prompt.

    `words` tell the reader of a report what it does.
    """

    name: str
    act: Policy
    own_tokens_are_evidence: bool
    forecast: Policy
    words: str

    def __init__(
        self,
        name: str,
        act: Act,
        own_tokens_are_evidence: bool = False,
        forecast: Act = mix_tokens,
        words: str = "",
    ) -> None:
        set_field(self, "name", inputs.as_name, name)
        set_field(self, "words", inputs.as_name, words)
        set_field(self, "own_tokens_are_evidence", inputs.as_flag, own_tokens_are_evidence)
        vars(self).update(act=as_policy(act), forecast=as_policy(forecast))

    def law(self, belief: Mixture, rule: TokenRule, is_action: bool = True) -> Law:
        """P: what `act` gives, or at a prompt `forecast`. The answer of a user's is checked."""
        policy: Any = self.act if is_action else self.forecast
        if policy.mixes:
            return dict(policy(belief, rule))
        read = partial(inputs.as_token_law, bottom=BOTTOM, belief=belief, rule=rule)
        if not is_action:
            return inputs.ask("forecast", policy.law, (belief, rule), read)
        return inputs.ask("agent", policy.law, (belief, rule), read, self.name)


def as_policy(act: Act) -> Policy:
    if isinstance(act, Policy):
        return act
    ours = [policy for policy in POLICIES if policy.law is act]
    return ours[0] if ours else Policy(inputs.as_function(act, "belief", "rule"))


def as_agent(agent: str | Agent | Act) -> Agent:
    """The agent with this name, or the one that holds the posterior and acts by this function."""
    if isinstance(agent, str):
        return inputs.as_a(Agent, AGENTS[agent], "an Agent in uiai.AGENTS")
    if callable(agent):
        return Agent(inputs.function_name(as_policy(agent).law), agent)
    return inputs.as_a(Agent, agent, "a name, an Agent or a function")


def _as_arguments(
    mixture: Mixture, history: History, rule: TokenRule
) -> tuple[Mixture, History, TokenRule]:
    mixture, history = as_mixture_and_history(mixture, history)
    rule = as_rule(rule)
    inputs.check_end(rule.end, mixture)
    return mixture, history, rule


AGENTS = Registry(
    "agent",
    Agent(
        "intervention",
        mix_tokens,
        words="It draws a hypothesis from its posterior, and that hypothesis writes the whole "
        "token. Only the world's symbols are evidence.",
    ),
    Agent(
        "conditioning",
        mix_tokens,
        own_tokens_are_evidence=True,
        words="It acts as the report's agent does, but takes its own symbols as evidence too. So "
        "a hypothesis that learns treats them as it does the world's.",
    ),
    Agent(
        "frozen",
        mix_symbols,
        forecast=mix_symbols,
        words="It draws a new hypothesis for each symbol, from weights that stay fixed inside a "
        "token.",
    ),
    Agent(
        "greedy",
        likeliest_token,
        words="It writes a likeliest token under its posterior, and splits ties evenly.",
    ),
    Agent(
        "map",
        likeliest_hypothesis,
        words="It lets a likeliest hypothesis write the token, and splits ties evenly.",
    ),
    Agent(
        "explorer",
        explore,
        words="It writes each symbol evenly among those to which its mixture gives a chance.",
    ),
)
