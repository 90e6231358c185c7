"""Checks of statements that are tempting and false."""

from collections.abc import Iterator
from fractions import Fraction

from uiai import BOTTOM, INFINITY, Real, ln
from uiai.inputs import Token
from uiai.model.divergence import half_l1, kl_term
from uiai.model.history import History, stream
from uiai.model.runs import Run, Step
from uiai.numbers.rational import ZERO
from uiai.words import history_text
from uiai_properties.claims import laws
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison
from uiai_properties.claims.paths import costliest, each_run


def cost(run: Run) -> Real:
    """Σ Δ over the agent's slots."""
    return Real.sum(step.laws.kl for step in run.steps if step.scored)


def pathwise_bound(case: Case) -> Iterator[Comparison]:
    total, history = costliest(case, lambda step: step.laws.kl if step.scored else 0)
    yield Comparison(total, "<=", case.evaluation.bound, history)


def pathwise_third_party(case: Case) -> Iterator[Comparison]:
    total, history = costliest(case, lambda step: _log_ratio(step) if step.role == "world" else 0)
    yield Comparison(total, "<=", case.evaluation.evidence_budget, history)


def _log_ratio(step: Step) -> Real:
    if step.token is BOTTOM or step.token not in step.laws.target:
        return Real(0)
    chance = step.laws.policy.get(step.token)
    return ln(step.laws.target[step.token] / chance) if chance else INFINITY


def pinsker_above_two(case: Case) -> Iterator[Comparison]:
    return laws.pinsker(case, Fraction(201, 100))


def uncompleted_tv(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        p, q = moment.shown.target, moment.shown.policy
        yield Comparison(laws.largest_gap(p, q), "==", half_l1(p, q), moment.history)


def uncompleted_kl(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        p, q = moment.shown.target, moment.shown.policy
        divergence = Real.sum(kl_term(p[token], q.get(token, ZERO)) for token in p)
        yield Comparison(0, "<=", divergence, moment.history)


def gateless_decoding(case: Case) -> Iterator[Comparison]:
    """Counts the histories that share a stream of symbols."""
    readings: dict[Token, History] = {}
    for run in each_run(case):
        history = run.steps[-1].after.history
        first = readings.setdefault(stream(history), history)
        note = "" if first == history else f"counting it and {history_text(first)}"
        yield Comparison(len({first, history}), "<=", 1, history, note=note)
