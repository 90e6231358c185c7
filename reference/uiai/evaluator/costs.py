"""Our costs at many beliefs at once, and what is known of each before any belief is met."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from operator import sub

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Numbers, Ratios
from uiai.evaluator.arrays import Array, objects, padded
from uiai.evaluator.coins import AGENT, WORLD
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import NOWHERE, Sheet, Test
from uiai.model import divergence, quantities
from uiai.model.quantities import Cost

# The values


def kl_at(at: Laws) -> Numbers:
    arithmetic, target = at.arithmetic, at.target
    if arithmetic is IN_DOUBLES:
        return IN_DOUBLES.kl(target, *at.policy_and_gap())
    is_possible, one = at.exact_target[0] > 0, arithmetic.ratio(1, 1)
    odds = np.where(is_possible, target, one) / np.where(is_possible, at.policy, one)
    return (arithmetic.log(odds) * target).sum(axis=0)


def _concentration(at: Laws) -> Ratios:
    """By column, the chance that two draws from it give the same token."""
    labels = [sheet.labels for sheet in at.sheets]
    squares = padded([[label.squares for label in each] for each in labels], 1)
    return squares, padded([[label.scale**2 for label in each] for each in labels], 1)


def _misses(at: Laws) -> Ratios:
    """By column that the agent writes, the chance that a draw by the world differs."""
    (squares, wholes), (target, denominators) = _concentration(at), at.exact_target
    squares[0, [sheet.has_halt for sheet in at.sheets]] = 0  # ⊥ matches nothing
    return wholes * denominators - squares * target, wholes * denominators


def _mismatch(at: Laws) -> Numbers:
    """A sum of terms that are not negative, so that 0 is exact."""
    return (at.policy * at.arithmetic.ratios(*_misses(at))).sum(axis=0)


def _hellinger(at: Laws) -> Numbers:
    root, target = at.arithmetic.sqrt, at.target
    if at.arithmetic is EXACT:  # each root is then that of a rational, so that ties can be decided
        return (target + at.policy - 2 * root(target * at.policy)).sum(axis=0)
    policy, gap = at.policy_and_gap()
    apart = root(policy) - root(target)
    if at.arithmetic is IN_DOUBLES:  # this form keeps the digits of a small gap
        apart = apart.replaced(target.mid > 1e-100, gap / (root(policy) + root(target)))
    return (apart * apart).sum(axis=0)


def _brier(at: Laws) -> Numbers:
    _, gap = at.policy_and_gap()
    return (gap * gap * at.arithmetic.ratios(*_concentration(at))).sum(axis=0)


def _squared_tv(at: Laws) -> Numbers:
    distance = abs(at.policy_and_gap()[1]).sum(axis=0)
    return distance * distance * at.arithmetic.rationals([Fraction(1, 4)])


def _is_large(epsilon: Fraction, at: Laws) -> Ratios:
    """1 where TV > ε, and otherwise 0. Doubles decide most beliefs, and integers the rest."""
    if (rough := replace(at, arithmetic=IN_DOUBLES)).is_exact_anyway:
        return objects([0, 1]).take(_exceeds(epsilon, at)), objects([1])
    margin = abs(rough.policy_and_gap()[1]).sum(axis=0) - IN_DOUBLES.rationals([2 * epsilon])
    is_large, unsure = margin.mid > 0, (~(abs(margin.mid) > margin.rad)).nonzero()[0]
    if len(unsure):
        is_large[unsure] = _exceeds(epsilon, at.among(unsure))
    return objects([0, 1]).take(is_large), objects([1])


def _exceeds(epsilon: Fraction, at: Laws) -> Array:
    gaps, units = at.exact_gap
    return np.asarray(abs(gaps).sum(axis=0) * epsilon.denominator > units * (2 * epsilon.numerator))


def _large_deviation(epsilon: Fraction, at: Laws) -> Numbers:
    return at.arithmetic.rationals([0, 1])[_is_large(epsilon, at)[0].astype(int)]


def _agent_halts(at: Laws) -> Numbers:
    return at.policy[0]


def _world_halts(at: Laws) -> Numbers:
    return at.target[0]


# What the context alone says


def nowhere(sheet: Sheet) -> bool:
    return False


def everywhere(sheet: Sheet) -> bool:
    return True


def _stays_apart(margin: Fraction, sheet: Sheet) -> bool:
    """Whether in some column T is further than the margin from P, whatever the weights."""
    outside = max(max(t - max(rest), min(rest) - t) for t, *rest in sheet.chances)
    return sheet.kind.is_convex and outside > margin * sheet.denominator


_always_differs = partial(_stays_apart, Fraction(0))


def _may_be_large(epsilon: Fraction, sheet: Sheet) -> bool:
    widest = 2 * sheet.denominator
    if sheet.kind.is_convex:
        target, *laws = zip(*sheet.chances)
        widest = max([sum(map(abs, map(sub, law, target))) for law in laws])
    top, bottom = epsilon.as_integer_ratio()
    return widest * bottom > 2 * top * sheet.denominator and sheet.may_differ()


def _is_unexplained(sheet: Sheet) -> bool:
    if NOWHERE not in (targets := sheet.targets[AGENT]):
        return False
    return any(t and to == NOWHERE for (t, *_), to in zip(sheet.chances, targets))


def _may_mismatch(sheet: Sheet) -> bool:
    return sheet.may_differ() or sheet.is_uncertain()


def _always_mismatches(sheet: Sheet) -> bool:
    return sheet.is_uncertain() or _always_differs(sheet)


@dataclass(frozen=True, eq=False)
class Scoring:
    """A way to a cost's values, and what is known of it beforehand."""

    values: Callable[[Laws], Numbers]
    may_cost: Test = Sheet.may_differ
    """Elsewhere it is 0 under all weights."""
    stays_positive: Test = _always_differs
    """Where it has a positive lower bound over all weights."""
    is_infinite: Test | None = None
    """Where it is ∞ under all weights. Only a cost that is at most ln(1/P) has this."""
    needs_policy: bool = True
    """Whether it is also ∞ at a belief where P gives no chance to something that T does."""
    per_kl: Fraction | int | None = 1
    """A c such that it is at most c · KL, if there is one."""
    may_exceed_kl: Test | None = None
    """Where that may fail, if anywhere."""
    halts: int | None = None
    """The side whose halting it is, which happens once at most."""
    counted: Callable[[Laws], Ratios] | None = None
    """If it is the mean of a count: by column that the agent writes, the chance that it rises."""
    is_capped: bool = True
    """Whether a bound on its finite values is known, so that unlikely beliefs may be dropped."""


_SCORINGS: dict[Cost, Scoring] = {
    divergence.kl: Scoring(kl_at, is_infinite=_is_unexplained),
    divergence.mismatch: Scoring(
        _mismatch,
        _may_mismatch,
        _always_mismatches,
        may_exceed_kl=Sheet.is_uncertain,
        counted=_misses,
    ),
    quantities.hellinger: Scoring(_hellinger),
    quantities.brier: Scoring(_brier),
    quantities.squared_tv: Scoring(_squared_tv),
    quantities.agent_halts: Scoring(
        _agent_halts, Sheet.agent_may_halt, nowhere, may_exceed_kl=Sheet.world_halts, halts=AGENT
    ),
    quantities.world_halts: Scoring(
        _world_halts, Sheet.world_halts, nowhere, per_kl=None, halts=WORLD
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
