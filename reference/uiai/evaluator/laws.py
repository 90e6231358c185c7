"""T in one context, and P there as a function of the weights, for each way of acting."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import lcm, prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai.evaluator.tokens import Context, Detail, Tokens
from uiai.evaluator.work import Array, Work
from uiai.model.agents import (
    Act,
    Policy,
    likeliest_hypothesis,
    likeliest_token,
    mix_symbols,
    mix_tokens,
)
from uiai.model.divergence import BOTTOM
from uiai.model.mixture import Hypothesis
from uiai.model.semimeasure import Resumed
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, from_flint

Ratios: TypeAlias = tuple[Array, Array]
"""Rows of integers, and for each row the integer that divides it."""

_CALL_MOVES = 400  # of a user's function, for each hypothesis


def objects(values: Any) -> Array:
    return np.array(values, dtype=object)


class Acting(NamedTuple):
    """How the evaluator works out an agent's law, for many weight vectors at once."""

    chances: Callable[[ContextLaws, Array], Ratios]
    detail: Detail = Detail()
    is_steady: bool = False
    """Whether the same tokens are possible under all positive weights."""
    is_convex: bool = False
    """Whether P is always some average of the hypotheses' laws."""
    is_linear: bool = False
    """Whether it is their average under the weights."""


def _mix_tokens(laws: ContextLaws, weights: Array) -> Ratios:
    return weights @ laws.chances[1:, : len(laws.groups)], weights.sum(axis=1) * laws.denominator


def _mix_symbols(laws: ContextLaws, weights: Array) -> Ratios:
    totals = weights.sum(axis=1)
    longest = max((len(group.steps) for group in laws.groups), default=0)
    columns = [
        prod((weights @ objects(step[1:]) for step in group.steps), start=scale)
        * totals ** (longest - len(group.steps))
        for scale, group in zip(laws.scales, laws.groups, strict=True)
    ]
    counts = objects(columns).reshape(len(columns), len(weights)).T
    return counts, totals**longest * laws.denominator


def _ties(rows: Array) -> Array:
    """1 for each largest entry of a row, if that is positive."""
    return np.where(rows == rows.max(axis=1, initial=1)[:, None], objects(1), objects(0))


def _likeliest_token(laws: ContextLaws, weights: Array) -> Ratios:
    likeliest = _ties(_mix_tokens(laws, weights)[0])
    return likeliest, np.maximum(likeliest.sum(axis=1), 1)


def _by_calling(laws: ContextLaws, weights: Array) -> Ratios:
    policies = [laws.called(tuple(vector)) for vector in weights.tolist()]
    units = [lcm(*(chance.denominator for chance in policy)) for policy in policies]
    counts = [[int(p * unit) for p in policy] for policy, unit in zip(policies, units, strict=True)]
    return objects(counts), objects(units)


_BY_CALLING = Acting(_by_calling, Detail(spelling=True, impossible=True))
FAST_ACTING: dict[Act, Acting] = {
    mix_tokens: Acting(_mix_tokens, is_steady=True, is_convex=True, is_linear=True),
    mix_symbols: Acting(_mix_symbols, Detail(steps=True), is_steady=True),
    likeliest_token: Acting(_likeliest_token, Detail(spelling=True)),
    likeliest_hypothesis: Acting(lambda laws, w: _mix_tokens(laws, _ties(w)), is_convex=True),
}


def acting(act: Policy) -> Acting:
    """Any act can be called on each belief in turn. Ours have faster ways to the same law."""
    return next((way for known, way in FAST_ACTING.items() if known is act.law), _BY_CALLING)


class ContextLaws:
    """A column for each group of tokens, and one for ⊥ if anyone may halt."""

    def __init__(
        self,
        instance: Instance,
        work: Work,
        context: Context,
        rule: TokenRule,
        is_action: bool,
        on_demand: bool,
        spelled: bool = False,
    ) -> None:
        self._given = instance, work, context, rule, is_action, on_demand
        self.context, self.kind = context, (rule, is_action, on_demand, spelled)
        self.acting = acting(instance.pi.act if is_action else instance.pi.forecast)
        detail = self.acting.detail._replace(spelling=spelled or self.acting.detail.spelling)
        found = Tokens(instance, context, on_demand, detail, work).groups(rule)
        self.groups, self._squares = list(found), list(found.values())
        self.denominator = lcm(*[int(scale.q) for scale, _ in found.values()])
        self.scales = [int(scale * self.denominator) for scale, _ in found.values()]
        columns = [[s * n for n in g.likelihoods] for s, g in zip(self.scales, found, strict=True)]
        missing = [self.denominator - sum(row) for row in zip(*columns, strict=True)]
        missing = missing or [self.denominator] * len(context.states)
        self.world_halts = Fraction(missing[0], self.denominator)
        self.chances = objects([*columns, missing]).T
        """Over the denominator: a row for the world, and one for each hypothesis."""
        if self.acting.is_convex:
            self.agent_may_halt = any(missing[1:])
        else:
            self.agent_may_halt = self.acting is _BY_CALLING or self._halts_at_equal_weights()
        if not (self.world_halts or self.agent_may_halt):
            self.chances = self.chances[:, :-1]
        self.target: Array = self.chances[0]
        self.memo: dict[Any, Any] = {}
        cell = 60 + self.denominator.bit_length() // 4
        work.spend(size=3000 + 600 * len(found) + 3 * cell * self.chances.size)

    def _halts_at_equal_weights(self) -> bool:
        counts, units = self.acting.chances(self, objects([[1] * len(self.context.alive)]))
        return bool(counts.sum() < units[0])

    def policy(self, weights: Array) -> Ratios:
        """P, completed, for each row of integer weights."""
        counts, units = self.acting.chances(self, weights)
        if len(self.target) > len(self.groups):
            counts = np.column_stack([counts, units - counts.sum(axis=1)])
        return counts, units

    def called(self, weights: tuple[int, ...]) -> list[Fraction]:
        """The agent's chance of each token, from its own function of the belief."""
        if weights not in self.memo:
            instance, work, context, rule, is_action, on_demand = self._given
            work.spend(_CALL_MOVES * len(weights), size=200 + 150 * len(self.groups))
            members = zip(context.alive, weights, context.generators[1:], context.states[1:])  # noqa: B905
            belief = [
                Hypothesis(p.name, Fraction(w, sum(weights)), Resumed(generator, state, on_demand))
                for place, w, generator, state in members
                for p in instance.hypotheses[place : place + 1]  # none, after impossible evidence
            ]
            holding = instance.hypotheses.holding
            law = instance.pi.law(holding(belief), rule, is_action) if belief else {}
            self.memo[weights] = [law.get(group.token, Fraction(0)) for group in self.groups]
        chances: list[Fraction] = self.memo[weights]
        return chances

    @cached_property
    def spelled(self) -> ContextLaws:
        """The same laws with a column for each single token."""
        return self if self.acting.detail.spelling else ContextLaws(*self._given, spelled=True)

    @property
    def outcomes(self) -> list[Any]:
        """Each column's token, if they are spelled."""
        return [*(group.token for group in self.groups), BOTTOM][: len(self.target)]

    @cached_property
    def sameness(self) -> list[Fraction]:
        """By column, the chance that two independent draws from it are the same token."""
        return [
            from_flint(squares / scale**2) if scale else ONE for scale, squares in self._squares
        ]

    @cached_property
    def is_certain(self) -> bool:
        """Whether T is a point mass on a token."""
        pairs = zip(self.target, self.sameness, strict=False)
        return any(chance == self.denominator and same == 1 for chance, same in pairs)

    @cached_property
    def all_agree(self) -> bool:
        """Whether every hypothesis has the law T, and P with them."""
        steps = (step for group in self.groups for step in group.steps)
        follows = self.acting.is_convex or (
            self.acting.is_steady and all(len({*s}) == 1 for s in steps)
        )
        return follows and bool((self.chances == self.target).all())

    @property
    def is_unexplained(self) -> bool:
        """For a steady way of acting, whether T gives a chance to something that P does not."""
        explained = all(group.is_explained for group in self.groups)
        return not explained or bool(self.world_halts and not self.agent_may_halt)
