"""Agents: what each takes as evidence, and how it acts on its belief."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

from uiai.errors import ImpossibleEvidence, InvalidInput, Registry, at, quoted
from uiai.model.divergence import BOTTOM, Bottom, Outcome, complete
from uiai.model.history import History, Turn, stream
from uiai.model.mixture import Hypothesis, Mixture, after
from uiai.model.semimeasure import Symbol, Token, resume, row
from uiai.model.tokens import Law, TokenRule, block_law, draw, draw_token, token_law
from uiai.numbers.rational import Number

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
    """`act` gives the law of the agent's tokens, and `forecast` the law it expects of a prompt."""

    name: str
    act: Act
    own_tokens_are_evidence: bool = False
    forecast: Act = mix_tokens

    def law(self, belief: Mixture, rule: TokenRule, is_action: bool = True) -> Law:
        """What `act` gives, or else `forecast`, checked and exact."""
        act = self.act if is_action else self.forecast
        if act is mix_tokens or act is mix_symbols:
            return act(belief, rule)  # type: ignore[return-value]
        given = act(belief, rule)
        with at(f"the law from the agent {quoted(self.name)}"):
            law = {a: chance for a, chance in complete(given).items() if chance and a is not BOTTOM}
            for token in law:
                if not rule.allows(token):
                    raise InvalidInput(f"the token rule never gives {quoted(token)}")
        return law


AGENTS = Registry(
    "agent",
    Agent("intervention", mix_tokens),
    Agent("conditioning", mix_tokens, own_tokens_are_evidence=True),
    Agent("frozen", mix_symbols, forecast=mix_symbols),
    Agent("greedy", likeliest_token),
    Agent("map", likeliest_hypothesis),
)


def as_agent(agent: str | Agent | Act) -> Agent:
    """The agent with this name, or the one that holds the posterior and acts by this function."""
    if isinstance(agent, Agent):
        return agent
    if callable(agent):
        return Agent(getattr(agent, "__name__", type(agent).__name__), agent)
    if not isinstance(agent, str):
        raise InvalidInput(f"expected a name, an Agent or a function, not {quoted(agent)}")
    return AGENTS[agent]


def belief(
    mixture: Mixture, history: History, agent: str | Agent | Act = "intervention"
) -> Mixture:
    """The mixture as this agent holds it after a history."""
    if as_agent(agent).own_tokens_are_evidence:
        history = [Turn("world", stream(history))]
    return after(mixture, history)


def mix_laws(
    weights: Sequence[Fraction], laws: Sequence[Mapping[Outcome, Fraction]]
) -> dict[Outcome, Fraction]:
    """Σ w(p) · law(p), outcome by outcome."""
    mixed: dict[Outcome, Fraction] = defaultdict(Fraction)
    for weight, law in zip(weights, laws, strict=True):
        for outcome, chance in law.items():
            mixed[outcome] += weight * chance
    return dict(mixed)


def action_law(
    mixture: Mixture,
    history: History,
    rule: TokenRule,
    agent: str | Agent | Act = "intervention",
    *,
    on_demand: bool = False,
    is_action: bool = True,
) -> Law:
    """The agent's law of its next token, by default M(a | h). Impossible evidence puts it on ⊥.

    `on_demand` tells generators that are not primitive that the agent holds the slot. Without
    `is_action`, this is its forecast of a prompt.
    """
    try:
        now = belief(mixture, history, agent)
    except ImpossibleEvidence:
        return {}
    if on_demand:
        now = Mixture(Hypothesis(p.name, p.weight, resume(p.generator, (), True)) for p in now)
    return as_agent(agent).law(now, rule, is_action)


def frozen_symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """The next symbol after a prefix, under weights that the prefix has not moved."""
    rows = [row(p.generator, resume(p.generator, prefix).start) for p in now]
    return mix_laws(now.weights, rows)


def symbol_law(now: Mixture, prefix: Token) -> dict[Symbol, Fraction]:
    """The next symbol of a token under way, whose prefix is evidence until the token ends."""
    try:
        return frozen_symbol_law(after(now, [Turn("world", prefix)]), ())
    except ImpossibleEvidence:
        return {}


def sample_action(
    mixture: Mixture, history: History, rule: TokenRule, rng: Random
) -> Token | Bottom:
    """Posterior sampling: draw one hypothesis, and let it write the whole token."""
    try:
        now = after(mixture, history)
    except ImpossibleEvidence:
        return BOTTOM
    index = draw(dict(enumerate(now.weights)), rng)
    assert index is not BOTTOM, "a posterior has no missing mass"
    chosen = now[index].generator
    return draw_token(lambda prefix: row(chosen, resume(chosen, prefix).start), rule, rng)
