"""Agents: what each takes as evidence, and how it acts on its belief."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

from uiai.errors import ImpossibleEvidence, Registry, at, inside, quoted
from uiai.inputs import (
    Symbol,
    Token,
    as_a,
    as_flag,
    as_function,
    as_name,
    as_random,
    as_table,
    as_token,
    check_symbols,
    read_at,
    set_field,
)
from uiai.model.divergence import BOTTOM, Bottom, complete
from uiai.model.history import History, Turn, stream
from uiai.model.mixture import (
    Hypothesis,
    Mixture,
    as_mixture,
    as_mixture_and_history,
    mix_laws,
    updated,
)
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
from uiai.numbers.rational import Number, probability

Act: TypeAlias = Callable[[Mixture, TokenRule], Mapping[Any, Number]]
"""A law of tokens, from the posterior and the rule that ends the token."""


def mix_tokens(belief: Mixture, rule: TokenRule) -> Law:
    """The action rule, M(a | h) = Σ w(p | h) ν_p(a | h): one hypothesis for the whole token."""
    return mix_laws(belief.weights, [token_law(p.generator, rule) for p in belief])


def mix_symbols(belief: Mixture, rule: TokenRule) -> Law:
    """A new hypothesis for each symbol, under weights that the token does not move."""
    return block_law(lambda prefix: frozen_symbol_law(belief, prefix), rule)


def likeliest_token(belief: Mixture, rule: TokenRule) -> Law:
    """A likeliest token under M(· | h), with ties split evenly."""
    law = mix_tokens(belief, rule)
    most = max(law.values(), default=0)
    likeliest = [token for token, chance in law.items() if chance == most]
    return {token: Fraction(1, len(likeliest)) for token in likeliest}


def likeliest_hypothesis(belief: Mixture, rule: TokenRule) -> Law:
    """The token of a likeliest hypothesis, with ties split evenly."""
    most = max(belief.weights)
    laws = [token_law(p.generator, rule) for p in belief if p.weight == most]
    return mix_laws([Fraction(1, len(laws))] * len(laws), laws)


@dataclass(frozen=True)
class Agent:
    """`act` gives the law of the agent's tokens, and `forecast` the law it expects of a prompt.

    `words` tell the reader of a report what it does.
    """

    name: str
    act: Act
    own_tokens_are_evidence: bool = False
    forecast: Act = mix_tokens
    words: str = ""

    def __post_init__(self) -> None:
        set_field(self, "name", as_name, self.name)
        set_field(self, "words", as_name, self.words)
        read_at("own_tokens_are_evidence", as_flag, self.own_tokens_are_evidence)
        for act in (self.act, self.forecast):
            as_function(act, "belief", "rule")

    def law(self, belief: Mixture, rule: TokenRule, is_action: bool = True) -> Law:
        """What `act` gives, or else `forecast`, checked and exact."""
        act = self.act if is_action else self.forecast
        given: Any = act(belief, rule)
        if act in (mix_tokens, mix_symbols, likeliest_token, likeliest_hypothesis):
            return dict(given)
        with at(f"the policy {quoted(self.name)} gave a bad law"):
            completed = complete(as_table(given, _as_written, probability))
            law = {a: chance for a, chance in completed.items() if chance and a is not BOTTOM}
            for token in law:
                check_symbols(belief, token)
                rule.check(token)
        return law


def _as_written(value: object) -> Any:
    return value if value is BOTTOM else as_token(value)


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
)


def as_agent(agent: str | Agent | Act) -> Agent:
    """The agent with this name, or the one that holds the posterior and acts by this function."""
    if isinstance(agent, str):
        return as_a(Agent, AGENTS[agent], "an Agent in uiai.AGENTS")
    if callable(agent) and not isinstance(agent, Agent):
        return Agent(getattr(agent, "__name__", type(agent).__name__), agent)
    return as_a(Agent, agent, "a name, an Agent or a function")


def belief(
    mixture: Mixture, history: History, agent: str | Agent | Act = "intervention"
) -> Mixture:
    """The mixture as this agent holds it after a history."""
    mixture, history = as_mixture_and_history(mixture, history)
    if as_agent(agent).own_tokens_are_evidence:
        history = [Turn("world", stream(history))]
    return updated(mixture, history)


def action_law(
    mixture: Mixture,
    history: History,
    rule: TokenRule,
    agent: str | Agent | Act = "intervention",
    *,
    on_demand: bool = False,
) -> Law:
    """The agent's law of its next token, by default M(a | h). Impossible evidence puts it on ⊥.

    `on_demand` tells generators that are not primitive that the agent holds the slot.
    """
    rule, agent = as_rule(rule), as_agent(agent)
    now = _belief_to_act_on(mixture, history, rule, agent)
    return {} if now is None else agent.law(demanding(now) if on_demand else now, rule)


def _belief_to_act_on(
    mixture: Mixture, history: History, rule: TokenRule, agent: str | Agent = "intervention"
) -> Mixture | None:
    """None after impossible evidence."""
    mixture = as_mixture(mixture)
    with inside("end"):
        check_symbols(mixture, () if rule.end is None else (rule.end,))
    try:
        return belief(mixture, history, agent)
    except ImpossibleEvidence:
        return None


def demanding(now: Mixture) -> Mixture:
    """The same belief, with the rows that its generators have while the agent holds a slot."""
    return now.holding(Hypothesis(p.name, p.weight, resume(p.generator, (), True)) for p in now)


def frozen_symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """The next symbol after a prefix, under weights that the prefix has not moved."""
    return mix_laws(now.weights, [symbol_rule(p.generator)(prefix) for p in now])


def symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """The next symbol of a token under way, whose prefix is evidence until the token ends."""
    try:
        return frozen_symbol_law(updated(now, [Turn("world", prefix)]), ())
    except ImpossibleEvidence:
        return {}


def sample_action(
    mixture: Mixture, history: History, rule: TokenRule, rng: Random
) -> Token | Bottom:
    """Posterior sampling: draw one hypothesis, and let it write the whole token."""
    rule, rng = as_rule(rule), as_random(rng)
    if (now := _belief_to_act_on(mixture, history, rule)) is None:
        return BOTTOM
    index = draw(dict(enumerate(now.weights)), rng)
    assert index is not BOTTOM, "a posterior has no missing mass"
    return draw_token(symbol_rule(now[index].generator), rule, rng)
