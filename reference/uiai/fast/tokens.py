"""The law of the next token under each generator, for a batch of runs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from uiai.fast.arrays import Array, log_sum
from uiai.fast.machines import Generators, ln
from uiai.model.tokens import TokenRule


class Ends(NamedTuple):
    """The tokens of one length."""

    letters: Array
    """By position and token."""
    logs: Array
    """By law, token and run."""


def endings(generators: Generators, rule: TokenRule, length: int) -> Array:
    """For each letter, the chance that a token of this length ends after it. ⊥ ends it too."""
    return np.array([*(float(rule.ending(length, s)) for s in generators.alphabet), 1])


def token_laws(
    generators: Generators, states: Array, rule: TokenRule, frozen: Array | None = None
) -> Iterator[Ends]:
    """From states by generator and run. Last comes ⊥, as a token of no letters, if it may occur.

    With `frozen` log weights for all generators but the first, there are two laws: the first's,
    and that of the others mixed anew at each symbol.
    """
    symbols, runs = np.arange(generators.bottom), states.shape[1]
    reach, states = np.zeros((1, 1, runs)), states[:, None]
    prefixes, halting = np.zeros((0, 1), dtype=int), []
    ends_here = np.array([symbol == rule.end for symbol in generators.alphabet])

    def after(cells: Array, reach: Array) -> Array:
        steps = generators.logs.take(cells)
        if frozen is not None:
            steps = np.stack([steps[0], log_sum(steps[1:] + frozen[:, None])])
        logs: Array = reach + steps
        return logs

    for length in range(1, rule.max_length + 1):
        if generators.halts:
            halting.append(
                log_sum(after(states * generators.letters + generators.bottom, reach), 1)
            )
        count = len(symbols) * prefixes.shape[1]
        cells = (states * generators.letters)[:, :, None] + symbols[:, None]
        cells = cells.reshape(len(states), count, runs)
        reach = after(cells, reach.repeat(len(symbols), axis=1) if length > 1 else reach)
        last = np.arange(count) % len(symbols)
        prefixes = np.vstack([prefixes.repeat(len(symbols), axis=1), last])
        if length == rule.max_length or rule.stop == 1:
            yield Ends(prefixes, reach)
            break
        stops = np.where(ends_here[last], 0, ln(rule.stop))
        ended = stops > -np.inf
        yield Ends(prefixes[:, ended], reach[:, ended] + stops[ended, None])
        goes_on = ~ends_here[last] & (reach > -np.inf).any(axis=(0, 2))
        if not goes_on.any():
            break
        prefixes, reach = prefixes[:, goes_on], reach[:, goes_on] + ln(1 - rule.stop)
        states = generators.follow(cells[:, goes_on])
    if halting:
        yield Ends(np.zeros((0, 1), dtype=int), log_sum(np.array(halting))[:, None])


def token_count(symbols: int, rule: TokenRule) -> int:
    """How many tokens and unfinished prefixes the rule allows."""
    going_on = 0 if rule.stop == 1 else symbols - (rule.end is not None)
    return int(symbols * sum(going_on**length for length in range(rule.max_length)))
