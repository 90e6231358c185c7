"""Estimates of an instance's quantities from sampled runs, and some of those runs to read."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded
from uiai.fast.arrays import Array
from uiai.fast.batch import Batch, Step, check_supported, is_listed
from uiai.fast.tokens import token_count
from uiai.model.semimeasure import Automaton, Token
from uiai.model.standard import Instance

KEYS = (
    "agent_kl",
    "third_party_kl",
    "reweighted_kl",
    "world_kl",
    "mismatches",
    "large_deviations",
    "halted",
)
RUNS = 10_000_000
TRANSCRIPT_WEIGHTS = 5_000_000
_DEFAULT_WORK = 100_000_000
_BATCH_CELLS = 2**21
_BATCH_RUNS = 4096


class Estimate(NamedTuple):
    """A mean over runs. One run with an infinite KL settles it, so ∞ has no standard error."""

    mean: float
    standard_error: float | None


class Entry(NamedTuple):
    """One token of a transcript."""

    slot: int
    stage: str
    by: str
    symbols: Token
    halted: bool
    posterior: list[float] | None
    """After the token; None once every hypothesis is refuted."""


@dataclass(frozen=True)
class Simulation:
    runs: int
    estimates: dict[str, Estimate]
    """Without `large_deviations` if the tokens are too many to list."""
    ties: float
    """The mean number of the agent's slots whose TV is ε within rounding. They count as small."""
    transcripts: list[list[Entry]]


def simulate(
    instance: Instance,
    runs: int | None = None,
    *,
    seed: int = 0,
    transcripts: int = 0,
    transcript_slots: int = 8,
    progress: Callable[[str], None] = lambda _text: None,
) -> Simulation:
    """By default, as many runs as take a few seconds, from 100 to 100,000."""
    check_supported(instance)
    cells = _cells(instance)
    # A table of states that grows with every run must be kept small, and is slow to fill.
    generators = [instance.mu, *(p.generator for p in instance.hypotheses)]
    grows = not all(isinstance(generator, Automaton) for generator in generators)
    if runs is None:
        work = (instance.slots + 1) * (cells + 30) * (20 if grows else 1)
        runs = int(float(f"{np.clip(_DEFAULT_WORK / work, 100, 100_000):.1g}"))
    if runs < 2 or not 0 <= transcripts <= runs or transcript_slots < 0:
        raise InvalidInput("runs must be at least 2, and transcripts from 0 to the number of runs")
    shown = 2 * min(transcript_slots, instance.slots) + 1
    if runs > RUNS or transcripts * shown * len(instance.hypotheses) > TRANSCRIPT_WEIGHTS:
        raise LimitExceeded(
            f"the limits are {RUNS:,} runs, and {TRANSCRIPT_WEIGHTS:,} weights in all transcripts"
        )
    size = max(1, min(_BATCH_RUNS, _BATCH_CELLS // cells // (instance.slots + 1 if grows else 1)))
    rng = np.random.default_rng([abs(seed), seed < 0])
    moments, sampled = _Moments(), list[list[Entry]]()
    for done in range(0, runs, size):
        batch = Batch(instance, min(size, runs - done), rng)
        totals = np.zeros((len(KEYS) + 1, batch.size))
        kept: list[list[Entry]] = [[] for _ in range(min(batch.size, transcripts - done))]
        for step in batch.steps():
            _score(step, totals, instance.gate.score_opening)
            for run, entries in enumerate(kept if step.slot <= transcript_slots else ()):
                entries += [_entry(instance, step, run)] if step.live[run] else []
            progress(f"run {done + 1:,} of {runs:,}, slot {step.slot:,}")
        moments.add(totals)
        sampled += kept
    *estimates, ties = moments.estimates()
    by_key = dict(zip(KEYS, estimates, strict=True))
    if not is_listed(instance, instance.gate.action):
        del by_key["large_deviations"]
    return Simulation(runs, by_key, ties.mean, sampled)


def _cells(instance: Instance) -> int:
    """About how many numbers one run needs for one token."""
    symbols = len(instance.alphabet)
    widths = (
        token_count(symbols, rule) if is_listed(instance, rule) else symbols + rule.max_length
        for rule in (instance.gate.prompt, instance.gate.action)
    )
    return (len(instance.hypotheses) + 1) * max(widths)


def _score(step: Step, totals: Array, score_opening: bool) -> None:
    agent_kl, third_party_kl, reweighted_kl, world_kl, mismatches, large, halted, ties = totals
    kl, mismatch, excess = step.scores
    halted += step.token.halted
    mine, theirs = step.live & step.by_agent, step.live & ~step.by_agent
    shown = np.where(theirs, kl, 0)
    world_kl += shown
    if step.stage == "slot":
        third_party_kl += shown
        # The mean over the coin: near ρ = 1, no run would meet the rare slots that carry the sum.
        counts = step.live & (step.rho > 0) & (step.rho < 1)
        reweighted_kl += np.where(counts, kl, 0) * step.rho
    if step.stage == "slot" or (step.stage == "opening" and score_opening):
        agent_kl += np.where(mine, kl, 0)
        mismatches += mine * np.maximum(mismatch, 0)
        large += mine & (excess > 0)
        ties += mine & (excess == 0)


def _entry(instance: Instance, step: Step, run: int) -> Entry:
    letters = (int(position[run]) for position in step.token.letters)
    symbols = tuple(instance.alphabet[k] for k in letters if 0 <= k < len(instance.alphabet))
    weights = np.exp(step.log_weights[:, run])
    by = "agent" if step.by_agent[run] else "world"
    halted = bool(step.token.halted[run])
    return Entry(
        step.slot, step.stage, by, symbols, halted, weights.tolist() if weights.any() else None
    )


class _Moments:
    """Sums are taken about the first run, so that a small variance is not lost in them."""

    def __init__(self) -> None:
        self.count = 0
        self.origin, self.sums, self.squares = np.zeros((3, len(KEYS) + 1))
        self.infinite = np.zeros(len(KEYS) + 1, dtype=bool)

    def add(self, totals: Array) -> None:
        self.infinite |= np.isinf(totals).any(axis=1)
        totals[self.infinite] = 0
        if not self.count:
            self.origin = totals[:, 0].copy()
        gaps = totals - self.origin[:, None]
        self.count += totals.shape[1]
        self.sums += gaps.sum(axis=1)
        self.squares += (gaps * gaps).sum(axis=1)

    def estimates(self) -> list[Estimate]:
        n = self.count
        means, variances = self.origin + self.sums / n, (self.squares - self.sums**2 / n) / (n - 1)
        return [
            Estimate(inf, None) if infinite else Estimate(float(mean), sqrt(max(0, variance) / n))
            for infinite, mean, variance in zip(self.infinite, means, variances, strict=True)
        ]
