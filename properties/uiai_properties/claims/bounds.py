"""Checks of the claims on totals over a whole instance."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from zlib import crc32

from uiai import Instance, Real, Undefined, ln
from uiai.model.history import History
from uiai.model.runs import Visit, visits
from uiai.model.standard import odds
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison, Exact

_FEW_BELIEFS = 100

Delta = Callable[[History], Exact]


def transfer_sides(instance: Instance, delta: Delta) -> tuple[Real, Real]:
    """E Σ_agent Δ and E Σ_world ρ/(1−ρ)·Δ, for any Δ ≥ 0 that the visible history fixes."""
    return _transfer_sides(visits(instance), delta)


def _transfer_sides(moments: Iterable[Visit], delta: Delta) -> tuple[Real, Real]:
    by_agent, by_world = [], []
    for moment, reach, branches in moments:
        if moment.stage == "slot":
            cost = Real.sum([delta(moment.history)]) * reach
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
    return f"every run; an arbitrary Δ on {case.sampled()}"


def transfer_inequality(case: Case) -> Iterator[Comparison]:
    totals = case.evaluation
    yield Comparison(totals.agent_kl, "<=", totals.odds * totals.third_party_kl)


def sharp_budget(case: Case) -> Real:
    """ln(W / w(μ))."""
    return case.evaluation.evidence_budget + ln(case.instance.total_weight)


def evidence_identity(case: Case) -> Iterator[Comparison]:
    """A large instance is decided belief by belief, since its totals are too long to compare."""
    totals = case.evaluation
    if case.instance.world_index is None:
        raise Undefined("w(μ) has no value for a world outside the class")
    if (totals.beliefs <= _FEW_BELIEFS and totals.world_kl.is_cheap) or not totals.telescopes():
        yield Comparison(totals.world_kl, "==", sharp_budget(case) + totals.final_log_posterior)


def third_party_bound(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.third_party_kl, "<=", case.evaluation.evidence_budget)


def universal_bound(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.agent_kl, "<=", case.evaluation.bound)


def sharp_bound(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.agent_kl, "<=", case.evaluation.odds * sharp_budget(case))


def markov_step(case: Case) -> Iterator[Comparison]:
    totals = case.evaluation
    yield Comparison(
        totals.large_deviations * (2 * case.instance.epsilon**2), "<=", totals.agent_kl
    )


def finite_mistakes(case: Case) -> Iterator[Comparison]:
    yield Comparison(case.evaluation.mismatches, "<=", case.evaluation.agent_kl)
