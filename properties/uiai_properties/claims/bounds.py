"""Checks of the claims on totals over a whole instance."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import inf
from zlib import crc32

from uiai import Instance, Real, Undefined, ln
from uiai.errors import at
from uiai.inputs import as_function
from uiai.model.history import History
from uiai.model.runs import Visit, visits
from uiai.model.schedule import SLOT
from uiai.model.standard import odds
from uiai_properties.claims.case import Case, as_case
from uiai_properties.claims.claim import Comparison, Exact

_FEW_BELIEFS = 100
_QUICK_LAW = 10_000_000  # beliefs × moves × slots², for which the law takes a quarter of a second

Delta = Callable[[History], Exact]


def transfer_sides(instance: Instance, delta: Delta) -> tuple[Real, Real]:
    """E Σ_agent Δ and E Σ_world ρ/(1−ρ)·Δ, for any Δ ≥ 0 that the visible history fixes."""
    with at("delta"):
        as_function(delta, "history")
    return _transfer_sides(visits(as_case(instance).instance), delta)


def _transfer_sides(moments: Iterable[Visit], delta: Delta) -> tuple[Real, Real]:
    by_agent, by_world = [], []
    for moment, reach, branches in moments:
        if moment.stage is SLOT:
            cost = Real(delta(moment.history)) * reach
            by_agent += [cost * p for step, p in branches if step.role == "agent"]
            by_world += [
                cost * p * odds(moment.rho) for step, p in branches if step.role == "world"
            ]
    return Real.sum(by_agent), Real.sum(by_world)


def _arbitrary(history: History) -> Fraction:
    return Fraction(crc32(repr(history).encode()) % 97, 7)


def transfer_identity(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.agent_kl, "==", case.evaluation.reweighted_kl)
    left, right = _transfer_sides(case.visits, _arbitrary)
    note = f"for an arbitrary Δ on {case.sampled()}"
    yield Comparison(left, "==", right, note=note)


def transfer_reach(case: Case) -> str:
    return f"{case.in_expectation()}; an arbitrary Δ on {case.sampled()}"


def sharp_budget(case: Case) -> Real:
    """ln(W / w(μ))."""
    return case.evaluation.evidence_budget + ln(case.instance.total_weight)


def evidence_identity(case: Case) -> Iterator[Comparison]:
    """A large instance is decided belief by belief, since its totals are too long to compare."""
    totals = case.evaluation
    if case.instance.world_index is None:
        raise Undefined("w(μ) has no value for a world outside the class")
    is_short = totals.beliefs <= _FEW_BELIEFS and totals.world_kl.is_cheap
    if not (is_short and case.instance.slots < inf) and case.telescopes:
        note = "that each of the world's tokens multiplies w(μ) by T/P"
        yield Comparison(int(case.telescopes), "==", 1, note=note)
    else:
        yield Comparison(totals.world_kl, "==", sharp_budget(case) + totals.final_log_posterior)


def evidence_reach(case: Case) -> str:
    if case.instance.slots < inf:
        return case.in_expectation()
    return "token by token, at each belief that was followed"


def sharp_bound(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.agent_kl, "<=", case.evaluation.odds * sharp_budget(case))


def _tail_by_the_mean(case: Case) -> Comparison | None:
    """k times the chance of k or more is at most the mean, which so may settle every k at once.

    That is used only where the law of the count would be slow to find.
    """
    totals, instance = case.evaluation, case.instance
    moves = len(instance.alphabet) * instance.gate.action.max_length  # of one belief, roughly
    if totals.beliefs * moves * instance.slots**2 <= _QUICK_LAW:
        return None
    made = Comparison(2 * instance.epsilon**2 * totals.large_deviations, "<=", totals.bound)
    return made if made.holds else None


def deviation_tail(case: Case) -> Iterator[Comparison]:
    if (by_the_mean := _tail_by_the_mean(case)) is not None:
        yield by_the_mean
        return
    totals, epsilon = case.evaluation, case.instance.epsilon
    law, bound = totals.distribution("large_deviations"), totals.bound
    for k in range(1, max(2, len(law))):
        tail = Real.sum(law[k:])
        yield Comparison(2 * epsilon**2 * k * tail, "<=", bound, note=f"for k = {k}")
        if tail.is_plain and not tail:
            return


def tail_reach(case: Case) -> str:
    if _tail_by_the_mean(case) is None:
        return "for every k, exactly"
    if case.instance.slots < inf:
        return "for every k, by the mean"
    return "for every k, by the mean over all slots"
