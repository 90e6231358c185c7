"""Estimates of an instance's quantities from sampled runs, and some of those runs to read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, inside, quoted
from uiai.fast import tokens
from uiai.fast.arrays import Array
from uiai.fast.batch import Batch, Round
from uiai.fast.costs import Sampled, at_epsilon
from uiai.fast.estimates import Estimate, estimate
from uiai.fast.payments import Payments, has_formula, weight
from uiai.fast.plans import STAGES, as_runs, check_sampled, needs_list, plan, random_source, sizes
from uiai.inputs import Token, as_a, as_function, as_list, as_whole
from uiai.model.quantities import QUANTITIES, Quantity, large_deviation
from uiai.model.schedule import PROMPT, Stage
from uiai.model.standard import Instance
from uiai.numbers.rational import floats_allowed

_TRANSCRIPT_WEIGHTS = 5_000_000
_HALTED = "halted"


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
    per_run: dict[str, Array] = field(repr=False, compare=False)
    """What each run really paid: its costs at the moments that the coin gave to the side."""
    ties: float
    """The mean number of the agent's slots whose TV is ε within rounding. They count as small."""
    transcripts: list[list[WrittenToken]]
    left_out: list[str]
    """The usual quantities that need all tokens listed, if those are too many."""


@floats_allowed()
def simulate(
    instance: Instance,
    runs: int | None = None,
    *,
    quantities: str | Quantity | Iterable[str | Quantity] = (),
    seed: int = 0,
    transcripts: int = 0,
    transcript_slots: int = 8,
    progress: Callable[[str], None] = lambda _text: None,
) -> Simulation:
    """By default, the listed quantities from as many runs as take a few seconds."""
    check_sampled(instance)
    with inside("quantities"):
        sums, left_out = _chosen(instance, quantities)
    costs = [quantity for quantity in sums.values() if quantity]
    if counts_ties := any(quantity.cost is large_deviation for quantity in costs):
        costs.append(Quantity("ties", at_epsilon))
    listed = [s for s in STAGES if _is_short(instance, s) or _must_list(instance, costs, s)]
    how = plan(instance, listed, exact=not all(map(has_formula, costs)))
    usual_runs, size = sizes(how)
    runs = usual_runs if runs is None else as_runs(runs, least=2)
    with inside("transcript_slots"):
        transcript_slots = as_whole(transcript_slots)
    with inside("transcripts"):
        transcripts = _as_transcripts(transcripts, instance, runs, transcript_slots)
    with inside("progress"):
        as_function(progress, "text")
    rng, payments, halted = random_source(seed), Payments(instance, costs, runs), np.zeros(runs)
    shown: list[list[WrittenToken]] = [[] for _ in range(transcripts)]
    for done in range(0, runs, size):
        batch = Batch(how, min(size, runs - done), rng)
        for now in batch.rounds():
            payments.add(now, batch, done)
            batch.hear(now)
            if now.slot <= transcript_slots:
                for run in np.flatnonzero(now.live[: max(0, transcripts - done)]).tolist():
                    shown[done + run].append(_written(batch, now, run))
            progress(f"run {done + 1:,} of {runs:,}, slot {now.slot:,}")
        halted[done : done + batch.size] = ~batch.live
    estimates, per_run, once = {}, {}, np.ones(runs)
    for key, quantity in sums.items():
        k = costs.index(quantity) if quantity else None
        expected, paid = (halted, halted) if k is None else (payments.expected[k], payments.paid[k])
        estimates[key], per_run[key] = estimate(expected, once), paid
    ties = float(payments.expected[-1].mean()) if counts_ties else 0.0
    return Simulation(runs, estimates, per_run, ties, shown, left_out)


def _chosen(instance: Instance, given: object) -> tuple[dict[str, Quantity | None], list[str]]:
    """The sums by key, with None for `halted`, and the usual keys that are left out."""
    sums: dict[str, Quantity | None] = {}
    for quantity in as_list([given] if isinstance(given, str | Quantity) else given, _as_sum):
        key = quantity.key if quantity else _HALTED
        if sums.setdefault(key, quantity) != quantity:
            raise InvalidInput(f"two quantities have the key {quoted(key)}")
    if sums:
        return sums, []
    left_out = []
    unlisted = [s for s in STAGES if not (_is_short(instance, s) or needs_list(instance, s))]
    for key, usual in QUANTITIES.items():
        if usual.listed and isinstance(usual, Quantity):
            if any(_must_list(instance, [usual], stage) for stage in unlisted):
                left_out.append(key)
            else:
                sums[key] = usual
    return {**sums, _HALTED: None}, left_out


def _as_sum(value: object) -> Quantity | None:
    if not isinstance(value, str):
        return as_a(Quantity, value, "a key, or a cost declared as uiai.Quantity(key, cost)")
    if value == _HALTED:
        return None
    if not isinstance(quantity := QUANTITIES[value], Quantity):
        raise InvalidInput(
            f"{quoted(value)} is not a sum of costs along a run, so no mean of runs estimates it; "
            "lower slots until `uiai check` or `evaluate` gives it exactly"
        )
    return quantity


def _is_short(instance: Instance, stage: Stage) -> bool:
    allowed = tokens.token_count(len(instance.alphabet), stage.rule(instance.gate))
    return allowed <= tokens.LISTED_TOKENS


def _must_list(instance: Instance, costs: list[Quantity], stage: Stage) -> bool:
    """Whether some cost at this stage has a formula that one sampled token cannot stand in for."""
    rho = Fraction(0) if stage is PROMPT else Fraction(1, 2)
    return any(
        has_formula(q) and q.cost not in Sampled.costs and weight(instance, q, stage, rho)
        for q in costs
    )


def _as_transcripts(value: object, instance: Instance, runs: int, slots: int) -> int:
    if (count := as_whole(value)) > runs:
        raise InvalidInput(f"cannot show {count:,} of {runs:,} runs")
    tokens_shown = count * (2 * min(slots, instance.slots) + 1)
    if tokens_shown * len(instance.hypotheses) > _TRANSCRIPT_WEIGHTS:
        raise LimitExceeded(f"they would hold over {_TRANSCRIPT_WEIGHTS:,} weights; show fewer")
    return count


def _written(batch: Batch, now: Round, run: int) -> WrittenToken:
    symbols = tokens.spelled(now.letters[:, [run]], batch.instance.alphabet)[0]
    belief = batch.belief
    posterior = None if belief.refuted[run] else np.exp(belief.weights[:, run].real).tolist()
    by = "agent" if now.by_agent[run] else "world"
    return WrittenToken(now.slot, now.stage.name, by, symbols, bool(now.halted[run]), posterior)
