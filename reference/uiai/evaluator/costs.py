"""Costs at many beliefs at once. Any function of two laws will do; ours have faster paths."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import ContextLaws, Ratios, objects
from uiai.evaluator.work import Array
from uiai.model import divergence, quantities
from uiai.model.quantities import Cost

_BLOCK = 30_000  # cells at a time, which stay in the cache
_FEW = 30


@dataclass
class BeliefLaws:
    """T and P at some beliefs of one context, in one arithmetic."""

    beliefs: Beliefs
    laws: ContextLaws
    ids: Array
    arithmetic: Arithmetic
    _counts: Ratios | None = None

    def blocks(self) -> list[tuple[slice, BeliefLaws]]:
        step = 1 + _BLOCK // sum(self.laws.chances.shape)
        if len(self.ids) <= step:
            return [(slice(None), self)]
        blocks = [slice(start, start + step) for start in range(0, len(self.ids), step)]
        return [(block, self.among(self.ids[block])) for block in blocks]

    def among(self, ids: Array, arithmetic: Arithmetic | None = None) -> BeliefLaws:
        return BeliefLaws(self.beliefs, self.laws, ids, arithmetic or self.arithmetic)

    @property
    def counts(self) -> Ratios:
        """P exactly."""
        if self._counts is None:
            self._counts = self.laws.policy(self.beliefs.exact_weights(self.laws.context, self.ids))
        return self._counts

    def _mean(self, form: Callable[[ContextLaws, Array, Array], Ratios]) -> Numbers:
        """A linear function of P, which `form` gives for rows of counts with their units."""
        laws, arithmetic = self.laws, self.arithmetic
        at_hand = self.beliefs.hold_weights and len(self.ids) < _FEW
        if at_hand or arithmetic is EXACT or not laws.acting.is_linear:
            numerators, units = form(laws, *self.counts)
            return arithmetic.ratios(numerators, units[:, None])
        if (form, arithmetic) not in laws.memo:
            numerators, units = form(laws, laws.chances[1:], objects([laws.denominator]))
            laws.memo[form, arithmetic] = arithmetic.ratios(numerators, units)
        return self.beliefs.mean(laws.context, self.ids, arithmetic, laws.memo[form, arithmetic])

    def constant(self, values: list[Any]) -> Numbers:
        pairs = objects([value.as_integer_ratio() for value in values])
        return self.arithmetic.ratios(pairs[:, 0], pairs[:, 1])

    @property
    def target(self) -> Numbers:
        return self.arithmetic.ratios(self.laws.target, self.laws.denominator)

    def once(self, name: Hashable, compute: Callable[[BeliefLaws], Array]) -> Array:
        """Dear values are kept, as a prompt and a slot often have the same laws and beliefs."""
        if len(self.ids) < _FEW:
            return compute(self)

        def charged(ids: Array) -> Array:
            values = compute(self.among(ids))
            self.beliefs.work.spend(size=values.size * self.arithmetic.size)
            return values

        key = name, self.laws.kind, len(self.laws.target), self.arithmetic
        return self.beliefs.once(key, self.ids, charged)

    @property
    def policy(self) -> Numbers:
        if self.arithmetic is IN_DOUBLES:
            return self._mean(_policy)
        return self.once("policy", lambda at: at._mean(_policy))

    @property
    def gap(self) -> Numbers:
        """P − T. Doubles take it for each hypothesis, so that a small gap keeps its digits."""
        return self._mean(_gap) if self.arithmetic is IN_DOUBLES else self.policy - self.target


def _policy(_: ContextLaws, counts: Array, units: Array) -> Ratios:
    return counts, units


def _gap(laws: ContextLaws, counts: Array, units: Array) -> Ratios:
    return counts * laws.denominator - units[:, None] * laws.target, units * laws.denominator


def _policy_and_gap(laws: ContextLaws, counts: Array, units: Array) -> Ratios:
    gaps, common = _gap(laws, counts, units)
    return np.column_stack([counts * laws.denominator, gaps]), common


def _mismatch(at: BeliefLaws) -> Numbers:
    """A sum of terms that are not negative, so that 0 is exact."""
    laws = at.laws
    pairs = zip(laws.target, [*laws.sameness, Fraction(0)], strict=False)
    misses = [1 - same * Fraction(chance, laws.denominator) for chance, same in pairs]
    return at.policy @ at.constant(misses)


def _kl(at: BeliefLaws) -> Numbers:
    if at.arithmetic is IN_DOUBLES:
        both, columns = at._mean(_policy_and_gap), len(at.laws.target)
        return IN_DOUBLES.kl(at.target, both[:, :columns], both[:, columns:])
    return at.once("kl", _kl_by_logarithms)


def _kl_by_logarithms(at: BeliefLaws) -> Numbers:
    log, possible = partial(at.arithmetic.apply, "log"), at.laws.target.nonzero()[0]
    target = at.target[possible]
    return objects([log(target) @ target]) - log(at.policy[:, possible]) @ target


def _infinite_kl(at: BeliefLaws) -> set[int]:
    return set() if at.counts[0][:, at.laws.target > 0].all() else {1}


def _hellinger(at: BeliefLaws) -> Numbers:
    root, target, policy = partial(at.arithmetic.apply, "sqrt"), at.target, at.policy
    if at.arithmetic is EXACT:  # each root is then that of a rational, so that ties can be decided
        return (target + policy - 2 * root(target * policy)).sum(axis=1)
    apart = root(policy) - root(target)
    if at.arithmetic is IN_DOUBLES:
        apart = apart.replaced(target.mid > 1e-100, at.gap / (root(policy) + root(target)))
    return (apart * apart).sum(axis=1)


def _brier(at: BeliefLaws) -> Numbers:
    gap = at.gap
    return (gap * gap * at.constant([*at.laws.sameness, 1][: len(at.laws.target)])).sum(axis=1)


def _squared_tv(at: BeliefLaws) -> Numbers:
    distance = abs(at.gap).sum(axis=1)
    return distance * distance * at.constant([Fraction(1, 4)])


def _large_deviations(epsilon: Fraction, at: BeliefLaws) -> Numbers:
    large = at.among(at.ids, IN_DOUBLES).once(epsilon, partial(_is_large, epsilon))
    return at.constant([0, 1])[large.astype(int)]


def _is_large(epsilon: Fraction, at: BeliefLaws) -> Array:
    """Doubles decide most beliefs, and integers the rest."""
    large, open_ = np.zeros(len(at.ids), dtype=bool), np.ones(len(at.ids), dtype=bool)
    if len(at.ids) * len(at.laws.target) > _FEW:
        margin = abs(at.gap).sum(axis=1) - at.constant([2 * epsilon])
        large, open_ = margin.mid > 0, ~(abs(margin.mid) > margin.rad)
    if open_.any():
        gaps, units = _gap(at.laws, *at.among(at.ids[open_]).counts)
        large[open_] = abs(gaps).sum(axis=1) * epsilon.denominator > units * 2 * epsilon.numerator
    return large


def _margin(laws: ContextLaws) -> Fraction:
    """How far T stays from P in some column, whatever the weights."""
    rows = laws.chances[1:]
    outside = np.maximum(laws.target - rows.max(axis=0), rows.min(axis=0) - laws.target).max()
    return Fraction(max(outside, 0), laws.denominator) if laws.acting.is_convex else Fraction(0)


def _never_large(epsilon: Fraction, laws: ContextLaws) -> bool:
    widest = Fraction(abs(laws.chances - laws.target).sum(axis=1).max(), 2 * laws.denominator)
    return laws.all_agree or epsilon >= (widest if laws.acting.is_convex else 1)


@dataclass(frozen=True, eq=False)
class Scoring:
    """A way to a cost's values, and what is known of it beforehand."""

    values: Callable[[BeliefLaws], Numbers]
    is_zero: Callable[[ContextLaws], bool] = lambda laws: laws.all_agree
    stays_positive: Callable[[ContextLaws], bool] = lambda laws: _margin(laws) > 0
    """Whether it has a positive lower bound over all weights."""
    per_kl: Fraction | int | None = 1
    """A c such that it is at most c · KL, if there is one."""
    below_kl: Callable[[ContextLaws], bool] | None = None
    """Where that holds, if not everywhere."""
    infinities: Callable[[BeliefLaws], set[int]] | None = None
    """The signs of its infinite values, if it can have any."""
    is_capped: bool = True
    """Whether a bound on its finite values is known, so that unlikely beliefs may be dropped."""
    is_logarithmic: bool = False
    """It is at most ln(1/P) for the least P where T is positive. All the others are at most 2."""
    ends_run: bool = False
    is_rational: bool = True
    moves: int = 4
    """The work for each column of each belief."""


FAST_COSTS: dict[Cost, Scoring] = {
    divergence.kl: Scoring(
        _kl, infinities=_infinite_kl, is_logarithmic=True, is_rational=False, moves=8
    ),
    divergence.mismatch: Scoring(
        _mismatch,
        is_zero=lambda laws: laws.all_agree and laws.is_certain,
        stays_positive=lambda laws: not laws.is_certain or _margin(laws) > 0,
        below_kl=lambda laws: laws.is_certain,
        moves=1,
    ),
    quantities.hellinger: Scoring(_hellinger, is_rational=False, moves=8),
    quantities.brier: Scoring(_brier),
    quantities.squared_tv: Scoring(_squared_tv),
    quantities.agent_halts: Scoring(
        lambda at: at.policy[:, -1],
        is_zero=lambda laws: not laws.agent_may_halt,
        below_kl=lambda laws: not laws.world_halts,
        ends_run=True,
    ),
    quantities.world_halts: Scoring(
        lambda at: at.constant([at.laws.world_halts])[np.zeros(len(at.ids), dtype=int)],
        is_zero=lambda laws: not laws.world_halts,
        per_kl=None,
        ends_run=True,
        moves=0,
    ),
}


def fast_scoring(cost: Cost) -> Scoring | None:
    if isinstance(cost, partial) and cost.func is quantities.large_deviation:
        epsilon = cost.keywords["epsilon"]
        return Scoring(
            partial(_large_deviations, epsilon),
            is_zero=partial(_never_large, epsilon),
            stays_positive=lambda laws: _margin(laws) > epsilon,
            per_kl=1 / (2 * epsilon**2) if epsilon else None,
            moves=1,
        )
    return next((scoring for known, scoring in FAST_COSTS.items() if known is cost), None)
