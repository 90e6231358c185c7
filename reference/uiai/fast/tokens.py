"""The law of the next token under each generator, for a batch of runs."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from uiai.errors import LimitExceeded
from uiai.fast.arrays import Array
from uiai.fast.writers import Writers
from uiai.inputs import Symbol, Token
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE

LISTED_TOKENS = 2048
"""Up to so many, T and P are compared in full. Past it, at one token drawn from T."""


def token_laws(writers: Writers, rule: TokenRule, most: int) -> tuple[Array, Array]:
    """Letters by position and token, and the chances by token, generator and run.

    The tokens are those that some generator can write in some run, and last ⊥.
    All prefixes of one length are followed at once, as a batch of prefixes times runs.
    """
    setting, (_, count, runs) = writers.setting, writers.rows.shape
    symbols, numbers = setting.bottom, setting.numbers
    if rule.max_length == 1:
        return np.arange(symbols + 1)[None], writers.rows
    may_go_on = np.array([symbol != rule.end for symbol in setting.alphabet])
    prefixes, reach = np.zeros((0, 1), dtype=int), numbers.array([[[1]]])
    tokens, logs, halting = [], [], np.full((1, count, runs), numbers.number(0))
    while prefixes.shape[1]:
        rows = writers.rows.reshape(symbols + 1, count, -1, runs).swapaxes(1, 2)
        if rows[-1].real.max() > -np.inf:
            halting = numbers.sum(np.vstack([halting, numbers.times(rows[-1], reach)]), 0)[None]
        reach = numbers.times(rows[:-1], reach).reshape(-1, count, runs)
        last, parents = np.divmod(np.arange(len(reach)), prefixes.shape[1])
        prefixes = np.vstack([prefixes[:, parents], last])
        possible = reach.real.max(axis=(1, 2)) > -np.inf
        goes_on = possible & may_go_on[last] & (len(prefixes) < rule.max_length and rule.stop < 1)
        for ends, chance in ((possible & ~goes_on, ONE), (goes_on & (rule.stop > 0), rule.stop)):
            tokens.append(prefixes[:, ends])
            logs.append(numbers.scaled(_chosen(reach, ends), chance))
        if sum(map(len, logs)) + goes_on.sum() > most:
            raise LimitExceeded(
                f"max_length: what is asked needs a list of all the tokens that can be written, "
                f"and they are more than {most:,}, the limit; lower max_length"
            )
        prefixes = prefixes[:, goes_on]
        reach = numbers.scaled(_chosen(reach, goes_on), 1 - rule.stop)
        if goes_on.any():
            writers = writers.take((parents[goes_on, None] * runs + np.arange(runs)).ravel())
            writers = writers.after(last[goes_on].repeat(runs), np.zeros((), dtype=bool))
    logs.append(halting)
    tokens.append(np.full((1, 1), symbols))
    return np.hstack([filled(t, len(prefixes), symbols) for t in tokens]), np.vstack(logs)


def filled(letters: Array, length: int, bottom: int) -> Array:
    """Tokens by position, filled up to this length with the letter for ⊥."""
    return np.concatenate([letters, np.full((length - len(letters), letters.shape[1]), bottom)])


def spelled(letters: Array, alphabet: Sequence[Symbol]) -> list[Token]:
    """The tokens whose letters are given by position. ⊥ comes out empty."""
    return [tuple(alphabet[k] for k in token if k < len(alphabet)) for token in letters.T.tolist()]


def _chosen(array: Array, rows: Array) -> Array:
    return array if rows.all() else array[rows]


@lru_cache
def token_count(symbols: int, rule: TokenRule) -> int:
    """How many tokens and unfinished prefixes the rule allows."""
    going_on = 0 if rule.stop == 1 else symbols - (rule.end is not None)
    return int(symbols * sum(going_on**length for length in range(rule.max_length)))
