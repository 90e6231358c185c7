"""Estimates of an instance's quantities from sampled runs, and some of those runs to read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, inside, quoted
from uiai.fast import tokens
from uiai.fast.arrays import Array
from uiai.fast.batch import Batch, Round, rounds
from uiai.fast.costs import Sampled, at_epsilon
from uiai.fast.estimates import Estimate, estimate
from uiai.fast.payments import Payments, has_formula, weight
from uiai.fast.plans import STAGES, SamplingPlan, as_runs, check_sampled, needs_list, sizes
from uiai.inputs import Token, as_a, as_list, as_whole
from uiai.model.quantities import QUANTITIES, Derived, Quantity, large_deviation
from uiai.model.schedule import Stage
from uiai.model.standard import Instance
from uiai.numbers.rational import floats_allowed

_TRANSCRIPT_WEIGHTS = 5_000_000
_HALTED = QUANTITIES["halted"]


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
        asked = _as_quantities(quantities)
    asked, left_out = (asked, []) if asked else _usual(instance)
    sums = [quantity for quantity in asked if isinstance(quantity, Quantity)]
    if counts_ties := any(quantity.cost is large_deviation for quantity in sums):
        sums.append(Quantity("ties", at_epsilon))
    listed = [
        stage
        for stage in STAGES
        if _is_short(instance, stage) or any(_must_list(instance, q, stage) for q in sums)
    ]
    plan = SamplingPlan(instance, listed, exact=not all(map(has_formula, sums)))
    runs = sizes(plan)[0] if runs is None else as_runs(runs, least=2)
    with inside("transcript_slots"):
        transcript_slots = as_whole(transcript_slots)
    with inside("transcripts"):
        transcripts = _as_transcripts(transcripts, instance, runs, transcript_slots)
    payments, halted = Payments(instance, sums, runs), np.zeros(runs)
    shown: list[list[WrittenToken]] = [[] for _ in range(transcripts)]
    for batch, now in rounds(plan, runs, seed, progress):
        payments.add(now, batch)
        batch.hear(now)
        halted[batch.runs] = ~batch.live
        if now.slot <= transcript_slots:
            for run, transcript in enumerate(shown[batch.runs]):
                if now.live[run]:
                    transcript.append(_written(batch, now, run))
    estimates, per_run = {}, {}
    for quantity in asked:
        expected = paid = halted
        if isinstance(quantity, Quantity):
            expected, paid = payments.sums[sums.index(quantity)]
        estimates[quantity.key], per_run[quantity.key] = estimate(expected, np.ones(runs)), paid
    ties = float(payments.sums[-1, 0].mean()) if counts_ties else 0.0
    return Simulation(runs, estimates, per_run, ties, shown, left_out)


def _usual(instance: Instance) -> tuple[list[Quantity | Derived], list[str]]:
    """The listed quantities, and the keys of those that would need too long a list of tokens."""
    sums = [q for q in QUANTITIES.values() if q.listed and isinstance(q, Quantity)]
    unlisted = [s for s in STAGES if not (_is_short(instance, s) or needs_list(instance, s))]
    left_out = [q.key for q in sums if any(_must_list(instance, q, s) for s in unlisted)]
    return [*(q for q in sums if q.key not in left_out), _HALTED], left_out


def _as_quantities(given: object) -> list[Quantity | Derived]:
    by_key: dict[str, Quantity | Derived] = {}
    for quantity in as_list([given] if isinstance(given, str | Quantity) else given, _as_quantity):
        if by_key.setdefault(quantity.key, quantity) != quantity:
            raise InvalidInput(f"two quantities have the key {quoted(quantity.key)}")
    return list(by_key.values())


def _as_quantity(value: object) -> Quantity | Derived:
    if not isinstance(value, str):
        return as_a(Quantity, value, "a key, or a cost declared as uiai.Quantity(key, cost)")
    if isinstance(quantity := QUANTITIES[value], Derived) and quantity is not _HALTED:
        raise InvalidInput(
            f"{quoted(value)} is not a sum of costs along a run, so no mean of runs estimates it; "
            "lower slots until `uiai check` or `evaluate` gives it exactly"
        )
    return quantity


def _is_short(instance: Instance, stage: Stage) -> bool:
    allowed = tokens.token_count(len(instance.alphabet), stage.rule(instance.gate))
    return allowed <= tokens.LISTED_TOKENS


def _must_list(instance: Instance, quantity: Quantity, stage: Stage) -> bool:
    """Whether it counts at this stage, by a formula that one sampled token cannot stand in for."""
    if not has_formula(quantity) or quantity.cost in Sampled.costs:
        return False
    return stage.fixed_rho is None or weight(instance, quantity, stage, stage.fixed_rho) > 0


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
    return WrittenToken(now.slot, now.stage.name, by, symbols, not symbols, posterior)
