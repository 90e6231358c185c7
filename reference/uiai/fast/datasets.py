"""Sampled runs as arrays, with the mixture's prediction of each symbol."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from uiai import limits
from uiai.errors import LimitExceeded, inside
from uiai.fast.arrays import Array
from uiai.fast.batch import rounds
from uiai.fast.plans import SamplingPlan, as_runs, check_sampled, longest_run
from uiai.fast.writers import Mixed
from uiai.inputs import as_flag
from uiai.model.standard import Instance
from uiai.numbers.rational import floats_allowed


class Dataset(NamedTuple):
    """B runs of at most T symbols, from an alphabet of V. Padding is on the right, and is 0."""

    ids: Array
    """[B, T]: each symbol's place in the alphabet."""
    gate: Array
    """[B, T]: true where the agent wrote."""
    attention: Array
    """[B, T]: true where there is a symbol."""
    targets: Array
    """[B, T − 1, V]: entry t has the mixture's chances of `ids[t + 1]`."""


def dataset(
    instance: Instance,
    runs: int = 1024,
    *,
    seed: int = 0,
    from_prior: bool = False,
    progress: Callable[[str], None] = lambda _text: None,
) -> Dataset:
    """Runs that the instance's agent writes, with the intervention mixture's predictions.

    With `from_prior`, each run's world is drawn from the class.
    """
    check_sampled(instance)
    runs = as_runs(runs, least=1)
    check_memory(instance, runs, floats_per_chance=1)
    return datasets(instance, runs, seed, from_prior, [False], progress)[0]


def check_memory(instance: Instance, runs: int, floats_per_chance: int) -> None:
    each = longest_run(instance) * (10 + 8 * floats_per_chance * len(instance.alphabet))
    if runs * each > limits.DATASET_BYTES:
        fitting = limits.DATASET_BYTES // each
        advice = f"draw at most {fitting:,} runs for each seed, or " if fitting > 1 else ""
        raise LimitExceeded(
            f"these runs may take {runs * each / 2**30:,.1f} GiB of memory, and the limit is "
            f"{limits.DATASET_BYTES / 2**30:,.1f}; {advice}lower slots or max_length"
        )


@floats_allowed()
def datasets(
    instance: Instance,
    runs: int,
    seed: int,
    from_prior: bool,
    conditioning: Sequence[bool],
    progress: Callable[[str], None] = lambda _text: None,
) -> list[Dataset]:
    """The same runs for each mixture, which does or does not condition on the agent's tokens."""
    with inside("from_prior"):
        plan = SamplingPlan(instance, from_prior=as_flag(from_prior), conditioning=conditioning)
    # The arrays fill up by position and run, and each run is at its own position.
    shape, lengths = (longest_run(instance), runs), np.zeros(runs, dtype=int)
    ids, gate = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=bool)
    targets = np.zeros((len(conditioning), len(instance.alphabet), *shape))
    for batch, now in rounds(plan, runs, seed, progress):
        predictions = [_predictions(batch.beliefs[kind], now.letters) for kind in conditioning]
        for letters, *rows in zip(now.letters, *predictions, strict=True):
            wrote = np.flatnonzero(letters != batch.setting.bottom)
            writing = batch.runs.start + wrote
            cells = lengths[writing] * runs + writing
            ids.ravel()[cells], gate.ravel()[cells] = letters[wrote], now.by_agent[wrote]
            for target, chance in zip(targets.reshape(-1, ids.size), np.vstack(rows), strict=True):
                target[cells] = chance[wrote]
            lengths[writing] += 1
        batch.hear(now)
    length = max(1, int(lengths.max()))
    arrays = ids[:length].T.copy(), gate[:length].T.copy(), np.arange(length) < lengths[:, None]
    return [Dataset(*arrays, each[:, 1:length].T.copy()) for each in targets]


def _predictions(belief: Mixed, letters: Array) -> list[Array]:
    """Before each position, by symbol and run. The token under way is evidence, whoever writes."""
    predictions, possible = [np.exp(belief.rows[:-1, 0].real)], ~belief.refuted
    for position in letters[:-1]:
        possible = possible & (belief.chances(position)[0].real > -np.inf)
        belief = belief.after(position, np.zeros(1, dtype=bool))
        predictions.append(np.exp(belief.rows[:-1, 0].real) * possible)
    return predictions
