"""T and P in floats, with the costs that have a formula here, under their exact functions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from uiai.errors import LimitExceeded
from uiai.fast.arrays import Array, kl, tv
from uiai.fast.tokens import LISTED_TOKENS
from uiai.fast.writers import Writers
from uiai.model import divergence, quantities
from uiai.model.quantities import Cost

_TIE = 1e-11
"""A TV this near to ε is taken to equal it."""


def at_epsilon(*_: Any) -> int:
    """Stands for the cost that is 1 where TV is ε within rounding. It has no exact form."""
    raise NotImplementedError


@dataclass(frozen=True)
class Listed:
    """The logarithms of T and P, by token and run, with ⊥ last."""

    epsilon: float
    letters: Array
    """By position and token."""
    target: Array
    policy: Array

    @cached_property
    def t(self) -> Array:
        return np.asarray(np.exp(self.target))

    @cached_property
    def p(self) -> Array:
        return np.asarray(np.exp(self.policy))

    @cached_property
    def tv(self) -> Array:
        return tv(self.t, self.p, axis=0)

    costs: ClassVar[dict[Cost, Callable[[Any], Array]]] = {
        divergence.kl: lambda x: kl(x.target, x.policy, axis=0, p=x.t),
        divergence.mismatch: lambda x: np.maximum(1 - (x.t * x.p)[:-1].sum(axis=0), 0),
        quantities.large_deviation: lambda x: x.tv > x.epsilon + _TIE,
        at_epsilon: lambda x: np.abs(x.tv - x.epsilon) <= _TIE,
        quantities.hellinger: lambda x: ((np.sqrt(x.t) - np.sqrt(x.p)) ** 2).sum(axis=0),
        quantities.brier: lambda x: ((x.t - x.p) ** 2).sum(axis=0),
        quantities.squared_tv: lambda x: x.tv**2,
    }


@dataclass(frozen=True)
class Sampled:
    """T and P at one token drawn from T in each run. The costs are right on average."""

    letters: Array
    """By position and run."""
    live: Array
    target: Array
    """The log chance of the token's symbols. That of its ending is the same under T and P."""
    ending: Array
    writer: Writers
    refuted: Array

    @cached_property
    def policy(self) -> Array:
        if (self.live & (self.letters[0] == self.writer.setting.bottom)).any():
            raise LimitExceeded(
                "max_length: the costs of a world with missing mass need a list of all tokens, "
                f"and the rule allows more than {LISTED_TOKENS:,}, the limit; lower max_length"
            )
        return np.where(self.refuted, -np.inf, self.writer.log_chance(self.letters))

    costs: ClassVar[dict[Cost, Callable[[Any], Array]]] = {
        divergence.kl: lambda x: x.target - x.policy,
        divergence.mismatch: lambda x: np.maximum(1 - np.exp(x.policy + x.ending), 0),
        quantities.hellinger: lambda x: 2 - 2 * np.exp((x.policy - x.target) / 2),
    }
