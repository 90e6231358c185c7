"""The action rule, and the two wrong readings of it that are kept for comparison."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Literal, TypeAlias, get_args

from uiai.errors import ImpossibleEvidence, InvalidInput, unknown
from uiai.model.divergence import BOTTOM, Bottom, Outcome
from uiai.model.history import History, Turn, stream
from uiai.model.mixture import Hypothesis, Mixture, after
from uiai.model.semimeasure import Symbol, Token, resume, row
from uiai.model.tokens import Law, TokenRule, block_law, draw, draw_token, token_law

Agent: TypeAlias = Literal["intervention", "conditioning", "frozen"]
"""`conditioning` takes its own tokens as evidence; `frozen` redraws the hypothesis each symbol."""


def belief(mixture: Mixture, history: History, agent: Agent = "intervention") -> Mixture:
    """The mixture as this agent holds it after a history."""
    if agent not in get_args(Agent):
        raise InvalidInput(unknown("agent", agent, get_args(Agent)))
    return after(mixture, [Turn("world", stream(history))] if agent == "conditioning" else history)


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
    agent: Agent = "intervention",
    *,
    on_demand: bool = False,
) -> Law:
    """M(a | h) = Σ w(p | h) ν_p(a | h). After impossible evidence it is all on ⊥.

    `on_demand` tells generators that are not primitive that the agent holds the slot.
    """
    try:
        now = belief(mixture, history, agent)
    except ImpossibleEvidence:
        return {}
    if on_demand:
        now = Mixture(Hypothesis(p.name, p.weight, resume(p.generator, (), True)) for p in now)
    if agent == "frozen":
        return block_law(lambda prefix: frozen_symbol_law(now, prefix), rule)
    return mix_laws(now.weights, [token_law(p.generator, rule) for p in now])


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
