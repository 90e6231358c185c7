"""The built-in ways of acting, in floats. Each is read from the fields of its `Policy`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from math import inf
from typing import assert_never

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded
from uiai.fast.arithmetic import PRIME, Logs, TaggedLogs, tags
from uiai.fast.arrays import Array
from uiai.fast.tokens import LISTED_TOKENS, spelled, token_laws
from uiai.fast.writers import Evenly, Joined, Mixed, Writers, mix
from uiai.inputs import Token
from uiai.model.agents import Agent, Policy
from uiai.model.tokens import TokenRule


def arithmetic_for(agent: Agent) -> Logs:
    """An agent that picks the likeliest of anything must be able to tell a tie."""
    return TaggedLogs() if agent.act.likeliest or agent.forecast.likeliest else Logs()


def writer_for(policy: Policy, belief: Mixed) -> Writers:
    """The generator that writes the policy's tokens, or of whose tokens it picks the likeliest."""
    if policy.likeliest == "hypothesis":
        winners = _likeliest(belief.weights[:, None], belief, "hypotheses")
        belief = replace(belief, weights=belief.setting.numbers.evenly(winners))
    match policy.mixes:
        case "tokens":
            return belief
        case "symbols":
            return replace(belief, frozen=True)
        case "evenly":
            return Evenly(belief.setting, belief)
        case None:
            raise InvalidInput("agent: a function of your own runs only under `simulate`")
    assert_never(policy.mixes)


def laws(
    policy: Policy, belief: Mixed, rule: TokenRule, *others: Writers, most: int
) -> tuple[Array, ...]:
    """Some tokens' letters, and their log chances under each other writer and under the agent."""
    setting, writer, count = belief.setting, writer_for(policy, belief), len(others)
    is_greedy = policy.likeliest == "token"
    if isinstance(writer, Mixed) and not writer.frozen and (is_greedy or rule.max_length > 1):
        # Mixing whole tokens at the end is quicker than following the mixture through each.
        letters, every = token_laws(Joined(setting, [*others, writer.members]), rule, most)
        each = every[:, count:]
        law = setting.numbers.times(each, writer.weights) if is_greedy else mix(writer, each)
    else:
        letters, every = token_laws(Joined(setting, [*others, writer]), rule, most)
        law = every[:, count:]
    law = (_on_the_likeliest(law[:-1], belief) if is_greedy else law[:, 0]).real
    if belief.refuted.any():
        law[:-1, belief.refuted], law[-1, belief.refuted] = -np.inf, 0
    return letters, *(every[:, k].real for k in range(count)), law


def with_own_laws(
    world: Writers, rule: TokenRule, policies: Sequence[Mapping[Token, float]], which: Array
) -> tuple[Array, ...]:
    """The same for the world and a user's agent, which gave these laws. ⊥ is the empty token."""
    alphabet, (letters, logs) = world.setting.alphabet, token_laws(world, rule, LISTED_TOKENS)
    known = spelled(letters, alphabet)[:-1]
    tokens = [*known, *sorted(set().union(*policies).difference(known, [()])), ()]
    target = np.full((len(tokens), len(which)), -np.inf)
    target[[*range(len(known)), -1]] = logs[:, 0].real
    policy = np.array([[law.get(a, -inf) for law in policies] for a in tokens]).take(which, axis=1)
    places = [[*map(alphabet.index, token)] or [len(alphabet)] for token in tokens]
    return np.array(list(zip_longest(*places, fillvalue=len(alphabet)))), target, policy


def _on_the_likeliest(terms: Array, belief: Mixed) -> Array:
    """The greedy law, from each token's chance as a sum of terms. By token, term and run."""
    chosen = np.zeros((len(terms) + 1, terms.shape[2]), dtype=bool)
    chosen[-1] = (terms.real == -np.inf).all(axis=(0, 1))
    if len(terms):
        chosen[:-1] = _likeliest(terms, belief, "tokens") & ~chosen[-1]
    return belief.setting.numbers.evenly(chosen)


def _likeliest(terms: Array, belief: Mixed, what: str) -> Array:
    """In each run, the candidates whose sums are the largest. By candidate, term and run.

    Floats decide where the gap is clear, and equal tags show an exact tie. Where neither does,
    the heaviest terms hide the gap. They are dropped as far as their tags show them to add up
    alike for all the rivals, and the lighter terms are compared in the next pass.
    """
    numbers, rounding = belief.setting.numbers, 1e-15 * (belief.positions + 1000)
    winners = np.ones((len(terms), terms.shape[2]), dtype=bool)
    runs = np.flatnonzero(~belief.refuted)
    terms = terms if len(runs) == len(belief.refuted) else terms[:, :, runs]
    while len(runs):
        rivals, sums = winners[:, runs], numbers.sum(terms, 1)
        sizes = np.where(rivals, sums.real, -np.inf)
        best, leader = sizes.max(axis=0), sizes.argmax(axis=0)[None]
        scale = 1 + np.abs(best)
        tied = (sums.imag == np.take_along_axis(sums.imag, leader, 0)) & rivals
        tied &= sizes >= best - 1e-6 * scale  # two far apart have one tag only by accident
        rivals = winners[:, runs] = tied | (rivals & (sizes >= best - rounding * scale))
        unclear = (rivals != tied).any(axis=0)
        runs, rivals, terms = runs[unclear], rivals[:, None, unclear], terms[:, :, unclear]
        heaviest = np.argsort(-np.where(rivals, terms.real, -np.inf).max(axis=0), axis=0)
        terms = np.take_along_axis(terms, heaviest[None], 1)
        so_far = tags(terms).cumsum(axis=1) % PRIME
        leading = np.take_along_axis(so_far, leader[:, None, unclear], 0)
        alike = ((so_far == leading) | ~rivals).all(axis=0)
        dropped = np.logical_or.accumulate(alike[::-1])[::-1]
        if not dropped[0].all():
            raise LimitExceeded(
                f"agent: two {what} are so nearly the likeliest that floats cannot tell which is; "
                "give the agent as a function of your own, which gets exact weights"
            )
        terms = np.where(dropped, numbers.number(0), terms)
    return winners
