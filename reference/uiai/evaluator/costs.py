"""Our costs at many beliefs at once, and what is known of each before any belief is met."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Numbers
from uiai.evaluator.arrays import Array, objects
from uiai.evaluator.coins import AGENT, WORLD
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import Ratios, Sheet
from uiai.model import divergence, quantities
from uiai.model.quantities import Cost

# The values


def divergence_from_target(at: Laws, laws: Callable[[], tuple[Numbers, Numbers]]) -> Numbers:
    """KL(T ‖ Q), where `laws` gives Q and Q − T."""
    arithmetic, target = at.arithmetic, at.target
    if arithmetic is IN_DOUBLES:
        return IN_DOUBLES.kl(target, *laws())
    one, is_possible = arithmetic.rationals([1]), at.sheet.target > 0
    top, bottom = (arithmetic.where(is_possible, law, one) for law in (target, laws()[0]))
    return (arithmetic.log(top / bottom) * target).sum(axis=0)


def _kl(at: Laws) -> Numbers:
    if at.arithmetic is IN_DOUBLES:
        return divergence_from_target(at, at.policy_and_gap)
    return divergence_from_target(at, lambda: (at.policy, None))


def _misses(at: Laws) -> Ratios:
    """By column that the agent writes, the chance that a draw by the world differs."""
    sheet = at.sheet
    whole = sheet.scales * sheet.scales * sheet.denominators
    return whole - sheet.squares * sheet.target * ~sheet.is_halt, whole


def _mismatch(at: Laws) -> Numbers:
    """A sum of terms that are not negative, so that 0 is exact."""
    return (at.policy * at.arithmetic.ratios(*_misses(at))).sum(axis=0)


def _hellinger(at: Laws) -> Numbers:
    root, target, policy = at.arithmetic.sqrt, at.target, at.policy
    if at.arithmetic is EXACT:  # each root is then that of a rational, so that ties can be decided
        return (target + policy - 2 * root(target * policy)).sum(axis=0)
    apart = root(policy) - root(target)
    if at.arithmetic is IN_DOUBLES:  # this form keeps the digits of a small gap
        apart = apart.replaced(target.mid > 1e-100, at.gap / (root(policy) + root(target)))
    return (apart * apart).sum(axis=0)


def _brier(at: Laws) -> Numbers:
    gap, sheet = at.gap, at.sheet
    return (gap * gap * at.arithmetic.ratios(sheet.squares, sheet.scales**2)).sum(axis=0)


def _squared_tv(at: Laws) -> Numbers:
    distance = abs(at.gap).sum(axis=0)
    return distance * distance * at.arithmetic.rationals([Fraction(1, 4)])


def _is_large(epsilon: Fraction, at: Laws) -> Ratios:
    """1 where TV > ε, and otherwise 0. Doubles decide most beliefs, and integers the rest."""
    is_large, unsure = np.zeros(len(at.ids), dtype=bool), np.arange(len(at.ids))
    if not (rough := replace(at, arithmetic=IN_DOUBLES)).is_exact_anyway:
        margin = abs(rough.gap).sum(axis=0) - IN_DOUBLES.rationals([2 * epsilon])
        is_large, unsure = margin.mid > 0, (~(abs(margin.mid) > margin.rad)).nonzero()[0]
    if len(unsure):
        gaps, units = at.among(unsure).exact_gap
        is_large[unsure] = _exceeds(abs(gaps).sum(axis=0), units, 2 * epsilon)
    return objects([0, 1])[is_large.astype(int)], objects([1])


def _large_deviation(epsilon: Fraction, at: Laws) -> Numbers:
    return at.arithmetic.rationals([0, 1])[_is_large(epsilon, at)[0].astype(int)]


def _agent_halts(at: Laws) -> Numbers:
    return at.policy[0]


def _world_halts(at: Laws) -> Numbers:
    return at.target[0]


# What the context alone says. Each gives a flag for each context of a sheet.


def _exceeds(numerators: Array, denominators: Array, bound: Fraction) -> Array:
    return np.asarray(numerators * bound.denominator > denominators * bound.numerator)


def nowhere(sheet: Sheet) -> Array:
    return np.zeros(len(sheet.denominators), dtype=bool)


def _may_differ(sheet: Sheet) -> Array:
    return ~sheet.all_agree


def _stays_apart(margin: Fraction, sheet: Sheet) -> Array:
    """Whether in some column T is further than the margin from P, whatever the weights."""
    least, most = sheet.chances[1:].min(axis=0), sheet.chances[1:].max(axis=0)
    outside = np.maximum(sheet.target - most, least - sheet.target).max(axis=0)
    return _exceeds(outside, sheet.denominators, margin) & sheet.kind.is_convex


_always_differs = partial(_stays_apart, Fraction(0))


def _may_be_large(epsilon: Fraction, sheet: Sheet) -> Array:
    widest = 2 * sheet.denominators
    if sheet.kind.is_convex:
        widest = abs(sheet.chances - sheet.target).sum(axis=1).max(axis=0)
    return ~sheet.all_agree & _exceeds(widest, sheet.denominators, 2 * epsilon)


def _is_unexplained(sheet: Sheet) -> Array:
    return np.asarray(((sheet.target > 0) & ~sheet.possible).any(axis=0))


def is_uncertain(sheet: Sheet) -> Array:
    return ~sheet.is_certain


def _may_mismatch(sheet: Sheet) -> Array:
    return ~(sheet.all_agree & sheet.is_certain)


def _always_mismatches(sheet: Sheet) -> Array:
    return ~sheet.is_certain | _always_differs(sheet)


def agent_may_halt(sheet: Sheet) -> Array:
    return sheet.agent_may_halt


def world_may_halt(sheet: Sheet) -> Array:
    return sheet.world_halts


@dataclass(frozen=True, eq=False)
class Scoring:
    """A way to a cost's values, and what is known of it beforehand."""

    values: Callable[[Laws], Numbers]
    may_cost: Callable[[Sheet], Array] = _may_differ
    """Elsewhere it is 0 under all weights."""
    stays_positive: Callable[[Sheet], Array] = _always_differs
    """Where it has a positive lower bound over all weights."""
    is_infinite: Callable[[Sheet], Array] | None = None
    """Where it is ∞ under all weights. Only a cost that is at most ln(1/P) has this."""
    needs_policy: bool = True
    """Whether it is also ∞ at a belief where P gives no chance to something that T does."""
    per_kl: Fraction | int | None = 1
    """A c such that it is at most c · KL, if there is one."""
    may_exceed_kl: Callable[[Sheet], Array] | None = None
    """Where that may fail, if anywhere."""
    halts: int | None = None
    """The side whose halting it is, which happens once at most."""
    counted: Callable[[Laws], Ratios] | None = None
    """If it is the mean of a count: by column that the agent writes, the chance that it rises."""
    is_capped: bool = True
    """Whether a bound on its finite values is known, so that unlikely beliefs may be dropped."""


_SCORINGS: dict[Cost, Scoring] = {
    divergence.kl: Scoring(_kl, is_infinite=_is_unexplained),
    divergence.mismatch: Scoring(
        _mismatch, _may_mismatch, _always_mismatches, may_exceed_kl=is_uncertain, counted=_misses
    ),
    quantities.hellinger: Scoring(_hellinger),
    quantities.brier: Scoring(_brier),
    quantities.squared_tv: Scoring(_squared_tv),
    quantities.agent_halts: Scoring(
        _agent_halts, agent_may_halt, nowhere, may_exceed_kl=world_may_halt, halts=AGENT
    ),
    quantities.world_halts: Scoring(
        _world_halts, world_may_halt, nowhere, per_kl=None, halts=WORLD
    ),
}


@lru_cache(maxsize=100)
def _large_deviations(epsilon: Fraction) -> Scoring:
    return Scoring(
        partial(_large_deviation, epsilon),
        partial(_may_be_large, epsilon),
        partial(_stays_apart, epsilon),
        per_kl=1 / (2 * epsilon**2) if epsilon else None,
        counted=partial(_is_large, epsilon),
    )


def scoring_of(cost: Cost) -> Scoring | None:
    """The quick way to one of our costs. Any other is called at each belief."""
    if isinstance(cost, partial) and cost.func is quantities.large_deviation:
        epsilon = cost.keywords.get("epsilon")
        if isinstance(epsilon, Fraction) and epsilon >= 0:
            return _large_deviations(epsilon)
    return next((scoring for known, scoring in _SCORINGS.items() if known is cost), None)
