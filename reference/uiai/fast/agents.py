"""The acts that are implemented here, each under the reference's function for it."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.fast.arithmetic import PRIME, Logs, TaggedLogs, tags
from uiai.fast.arrays import Array, log
from uiai.fast.tokens import Laws, token_laws
from uiai.fast.writers import Joined, Mixed, Writers, mix
from uiai.model.agents import (
    Act,
    Agent,
    likeliest_hypothesis,
    likeliest_token,
    mix_symbols,
    mix_tokens,
)
from uiai.model.tokens import TokenRule


def _of_the_likeliest(belief: Mixed) -> Mixed:
    numbers = belief.setting.numbers
    winners = _likeliest(belief.weights[:, None], belief, "hypotheses")
    counts, places = np.unique(winners.sum(axis=0), return_inverse=True)
    shares = numbers.array([Fraction(1, count) for count in counts.tolist()])[places]
    return replace(belief, weights=np.where(winners, shares, numbers.number(0)))


WRITERS: dict[Act, Callable[[Mixed], Mixed]] = {
    mix_tokens: lambda belief: belief,
    mix_symbols: lambda belief: replace(belief, frozen=True),
    likeliest_hypothesis: _of_the_likeliest,
}
"""The acts that are a generator, which can write a token symbol by symbol."""


def arithmetic_for(agent: Agent) -> Logs:
    """The numbers that this agent needs. One that is not implemented is refused."""
    acts = [agent.act.law, agent.forecast.law]
    if not all(act in [*WRITERS, likeliest_token] for act in acts):
        raise InvalidInput(
            f"agent: {quoted(agent.name)} acts by a function that has no form in floats; "
            "`uiai check` and `evaluate` take any agent"
        )
    return TaggedLogs() if likeliest_token in acts or likeliest_hypothesis in acts else Logs()


def laws(act: Act, belief: Mixed, rule: TokenRule, *others: Writers) -> Laws:
    """The law of each of the other generators, and last the agent's, as plain logarithms."""
    writer = belief if act is likeliest_token else WRITERS[act](belief)
    # Mixing whole tokens at the end is quicker than following the mixture through each.
    listed = writer if writer.frozen else writer.members
    letters, every = token_laws(Joined(belief.setting, [*others, listed]), rule)
    policy = every[:, len(others) :]
    if act is likeliest_token:
        policy = _on_the_likeliest(
            belief.setting.numbers.times(policy[:-1], belief.weights), belief
        )
    elif not writer.frozen:
        policy = mix(writer, policy)
    logs = np.hstack([every[:, : len(others)].real, policy.real])
    if belief.refuted.any():
        logs[:-1, -1, belief.refuted], logs[-1, -1, belief.refuted] = -np.inf, 0
    return Laws(letters, logs)


def _on_the_likeliest(terms: Array, belief: Mixed) -> Array:
    halts = (terms.real == -np.inf).all(axis=(0, 1))
    chosen = np.vstack(
        [*(_likeliest(terms, belief, "tokens") & ~halts if len(terms) else ()), halts]
    )
    return log(chosen / chosen.sum(axis=0))[:, None]


def _likeliest(terms: Array, belief: Mixed, what: str) -> Array:
    """In each run, the candidates whose sums are the largest. By candidate, term and run.

    Floats decide where the gap is clear, and tags tell an exact tie. Else the heaviest terms
    are dropped for as long as they add up alike, and the lighter ones are asked.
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
                "`uiai check` decides it exactly"
            )
        terms = np.where(dropped, numbers.number(0), terms)
    return winners
