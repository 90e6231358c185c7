"""Estimates of an instance's quantities from sampled runs, and some of those runs to read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, inside, quoted
from uiai.fast import tokens
from uiai.fast.agents import WRITERS, arithmetic_for
from uiai.fast.arithmetic import TaggedLogs
from uiai.fast.arrays import Array
from uiai.fast.batch import Batch, Round
from uiai.fast.costs import Listed, Sampled, at_epsilon
from uiai.fast.writers import counts_kept, needs_table
from uiai.inputs import Token, as_function, as_list, as_name, as_whole, expected
from uiai.model.automata import Automaton
from uiai.model.coins import ByAction
from uiai.model.learners import Dirichlet, HiddenStates
from uiai.model.mixture import Mixture
from uiai.model.quantities import QUANTITIES, Quantity, Shares, large_deviation
from uiai.model.schedule import PROMPT, SLOT, Stage
from uiai.model.semimeasure import Generator
from uiai.model.standard import Instance

RUNS = 10_000_000
TRANSCRIPT_WEIGHTS = 5_000_000
_DEFAULT_WORK = 100_000_000
_BATCH_CELLS = 2**21
_BATCH_COUNTS = 2**24
_BATCH_RUNS = 4096
_HALTED = QUANTITIES["halted"].key
_TIES = Quantity("ties", at_epsilon)


class Estimate(NamedTuple):
    """A mean over runs. One run with an infinite KL settles it, so ∞ has no standard error."""

    mean: float
    standard_error: float | None


class WrittenToken(NamedTuple):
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
    ties: float
    """The mean number of the agent's slots whose TV is ε within rounding. They count as small."""
    transcripts: list[list[WrittenToken]]
    left_out: list[str]
    """The usual quantities that need all tokens listed, if those are too many."""


def simulate(
    instance: Instance,
    runs: int | None = None,
    *,
    quantities: str | Iterable[str] = (),
    seed: int = 0,
    transcripts: int = 0,
    transcript_slots: int = 8,
    progress: Callable[[str], None] = lambda _text: None,
) -> Simulation:
    """By default, the listed quantities from as many runs as take a few seconds."""
    _check_supported(instance)
    with inside("quantities"):
        asked = as_list([quantities] if isinstance(quantities, str) else quantities, as_name)
        keys, left_out = _chosen(instance, asked)
    usual_runs, size = _sizes(instance)
    with inside("runs"):
        runs = usual_runs if runs is None else as_whole(runs, least=2)
    with inside("transcripts"):
        if (transcripts := as_whole(transcripts)) > runs:
            raise InvalidInput(f"cannot show {transcripts:,} of {runs:,} runs")
    with inside("transcript_slots"):
        transcript_slots = as_whole(transcript_slots)
    with inside("progress"):
        as_function(progress, "text")
    shown = 2 * min(transcript_slots, instance.slots) + 1
    if runs > RUNS or transcripts * shown * len(instance.hypotheses) > TRANSCRIPT_WEIGHTS:
        raise LimitExceeded(
            f"the limits are {RUNS:,} runs, and {TRANSCRIPT_WEIGHTS:,} weights in all transcripts"
        )
    with inside("seed"):
        seed = as_whole(seed, least=-(2**1000))
    rng = np.random.default_rng([abs(seed), seed < 0])
    sums = [q for key in keys if isinstance(q := QUANTITIES[key], Quantity)]
    sums += [_TIES] * any(q.cost is large_deviation for q in sums)
    scorer, means, sampled = _Scorer(instance, sums), _Means(len(sums) + 1), []
    for done in range(0, runs, size):
        batch = Batch(instance, min(size, runs - done), rng)
        totals = np.zeros((len(sums) + 1, batch.size))
        kept: list[list[WrittenToken]] = [[] for _ in range(min(batch.size, transcripts - done))]
        for now in batch.rounds():
            scorer.add(now, totals)
            for run, written in enumerate(kept if now.slot <= transcript_slots else ()):
                written += [_written(batch, now, run)] if now.live[run] else []
            progress(f"run {done + 1:,} of {runs:,}, slot {now.slot:,}")
        means.add(totals)
        sampled += kept
    *found, halted = means.estimates()
    by_key = {q.key: estimate for q, estimate in zip(sums, found, strict=True) if q is not _TIES}
    estimates = {key: halted if key == _HALTED else by_key[key] for key in keys}
    return Simulation(runs, estimates, found[-1].mean if _TIES in sums else 0.0, sampled, left_out)


def _check_supported(instance: Instance) -> None:
    if not isinstance(instance, Instance):
        raise expected("an Instance, such as uiai.load(path) gives", instance)
    if instance.slots == inf:
        raise InvalidInput(
            'slots: a run of "inf" slots cannot be sampled; give a number, or use `uiai check`'
        )
    for premise, key, broken in (
        ("held-gate", "gate.shown", instance.gate.shown is not None),
        ("blind-coin", "gate.rho.by_action", isinstance(instance.gate.rho, ByAction)),
        ("primitive", "demanded", not instance.is_primitive),
    ):
        if broken:
            raise InvalidInput(
                f"{key}: simulation needs the premise `{premise}`; `uiai check` does without it"
            )
    arithmetic_for(agent := instance.pi)
    for stage, act in ((PROMPT, agent.forecast.law), (SLOT, agent.act.law)):
        if act not in WRITERS and not _is_listed(instance, stage):
            raise LimitExceeded(f"agent: {quoted(agent.name)} {_needs_listing()}")


def _is_listed(instance: Instance, stage: Stage) -> bool:
    return tokens.is_listed(len(instance.alphabet), stage.rule(instance.gate))


def _needs_listing() -> str:
    return (
        f"needs all tokens listed, and the limit is {tokens.LISTED_TOKENS:,} tokens and prefixes; "
        "lower max_length"
    )


def _chosen(instance: Instance, asked: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The keys to estimate, and those of the usual ones that are left out."""
    usual = [key for key, q in QUANTITIES.items() if q.listed and isinstance(q, Quantity)]
    keys, left_out = [], []
    for key in dict.fromkeys(asked or [*usual, _HALTED]):
        quantity = QUANTITIES[key]
        if key == _HALTED:
            keys.append(key)
        elif not isinstance(quantity, Quantity) or quantity.cost not in Listed.costs:
            raise InvalidInput(f"{quoted(key)} has no estimate from runs; `uiai check` gives it")
        elif quantity.cost in Sampled.costs or not _meets_unlisted(instance, quantity):
            keys.append(key)
        elif asked:
            raise LimitExceeded(f"{quoted(key)} {_needs_listing()}")
        else:
            left_out.append(key)
    return keys, left_out


def _meets_unlisted(instance: Instance, quantity: Quantity) -> bool:
    at_prompts = _weight(instance, quantity, PROMPT, Fraction(0))
    return not all(_is_listed(instance, stage) for stage in [SLOT, *[PROMPT] * bool(at_prompts)])


def _weight(instance: Instance, quantity: Quantity, stage: Stage, rho: Fraction) -> Fraction:
    scored = stage.scored(instance.gate)
    return quantity.over.weight(Shares(stage.is_action, scored, rho, 1 - rho, 1 - rho))


def _sizes(instance: Instance) -> tuple[int, int]:
    """How many runs take a few seconds, and how many fit in one batch."""
    alphabet, rounds = instance.alphabet, int(instance.slots) + 1
    generators = [*_leaves(instance.mu), *_leaves(instance.hypotheses)]
    tabled = [g for g in generators if needs_table(g, alphabet)]
    learners = [g for g in generators if not needs_table(g, alphabet)]
    width = len(tabled) + sum(
        len(g.states) ** 2 if isinstance(g, HiddenStates) else 3 for g in learners
    )
    cells = width * max(
        tokens.token_count(len(alphabet), rule)
        if tokens.is_listed(len(alphabet), rule)
        else len(alphabet) + rule.max_length
        for rule in (instance.gate.prompt, instance.gate.action)
    )
    counts = sum(counts_kept(g, alphabet) for g in learners if isinstance(g, Dirichlet))
    # A table of states that grows with every run must be kept small, and is slow to fill.
    grows = not all(isinstance(generator, Automaton) for generator in tabled)
    slowdown = 20 if grows else 4 if isinstance(arithmetic_for(instance.pi), TaggedLogs) else 1
    runs = np.clip(_DEFAULT_WORK / (rounds * (cells + 30) * slowdown), 100, 100_000)
    size = min(_BATCH_CELLS // cells // (rounds if grows else 1), _BATCH_COUNTS // (counts or 1))
    return int(float(f"{runs:.1g}")), int(np.clip(size, 1, _BATCH_RUNS))


def _leaves(generator: Generator) -> Iterator[Generator]:
    if type(generator) is Mixture:
        yield from (leaf for p in generator for leaf in _leaves(p.generator))
    else:
        yield generator


class _Scorer:
    """Adds each moment's cost by its weight, so a slot counts whoever the coin gave it to."""

    def __init__(self, instance: Instance, sums: list[Quantity]) -> None:
        @lru_cache(maxsize=4096)
        def weights(stage: Stage, rho: Fraction) -> list[float]:
            exact = [_weight(instance, quantity, stage, rho) for quantity in sums]
            return [float(w) or 5e-324 * (w > 0) for w in exact]  # ∞ times any weight is ∞

        self.sums, self.weights = sums, weights

    def add(self, now: Round, totals: Array) -> None:
        by_rho = zip(*[self.weights(now.stage, rho) for rho in now.rhos], strict=True)
        costs, everyone = {}, now.live.all()
        for total, quantity, weights in zip(totals, self.sums, by_rho, strict=False):
            if not any(weights):
                continue
            if (cost := quantity.cost) not in costs:
                value = now.laws.costs[cost](now.laws)
                costs[cost] = value if everyone else np.where(now.live, value, 0)
            weight = np.take(weights, now.which_rho) if weights[1:] else weights[0]
            total += weight * (costs[cost] if all(weights) else np.where(weight, costs[cost], 0))
        totals[-1] += now.halted


def _written(batch: Batch, now: Round, run: int) -> WrittenToken:
    alphabet, belief = batch.instance.alphabet, batch.belief
    symbols = tuple(alphabet[k] for k in now.letters[:, run].tolist() if k < len(alphabet))
    posterior = None if belief.refuted[run] else np.exp(belief.weights[:, run].real).tolist()
    by = "agent" if now.by_agent[run] else "world"
    return WrittenToken(now.slot, now.stage.name, by, symbols, bool(now.halted[run]), posterior)


class _Means:
    """Sums are taken about the first run, so that a small variance is not lost in them."""

    def __init__(self, count: int) -> None:
        self.count = 0
        self.origin, self.sums, self.squares = np.zeros((3, count))
        self.infinite = np.zeros(count, dtype=bool)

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
