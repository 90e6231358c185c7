"""The operations in log space as Reals, on one row. Each number given is exact, or is −∞."""

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import TypeAlias

from flint import arb, fmpq

from uiai.errors import ImpossibleEvidence
from uiai.numbers.real import INFINITY, Real, exp
from uiai.numbers.terms import Applied, RealOperation

Logs: TypeAlias = Sequence[Fraction | float]

_LOG1P = RealOperation("ln(1 + {})", arb.log1p, lambda _: None)


def log_weigh(
    log_prior: Logs,
    log_likelihoods: Sequence[Logs],
    gate: Sequence[bool],
    attention: Sequence[bool],
) -> list[Real]:
    counted = [t for t, own in enumerate(gate) if attention[t] and not own]
    pairs = zip(log_prior, log_likelihoods, strict=True)
    evidence = ([weight, *(row[t] for t in counted)] for weight, row in pairs)
    sums = [-inf if -inf in terms else sum(Fraction(x) for x in terms) for terms in evidence]
    return _log_softmax(sums, range(len(sums)))


def logit_kl(target_logits: Logs, policy_logits: Logs) -> Real:
    """Only the tokens whose gaps differ have terms, so that nothing large has to cancel."""
    target, policy = _gaps(target_logits), _gaps(policy_logits)
    if target.keys() - policy.keys():
        return INFINITY
    unlike = [v for v in policy if target.get(v) != policy[v]]
    weights = {v: exp(gap) for v, gap in target.items()}
    total = Real.sum(weights.values())
    mean = Real.sum(weights[v] * (target[v] - policy[v]) for v in unlike if v in target) / total
    return mean + _log1p(Real.sum(exp(policy[v]) - weights.get(v, 0) for v in unlike) / total)


def score(logits: Sequence[Logs], ids: Sequence[int]) -> list[Real]:
    return [_log_softmax(row, [token])[0] for row, token in zip(logits, ids[1:], strict=False)]


def _gaps(logits: Logs) -> dict[int, Fraction]:
    """Each finite logit less the top one, by its token."""
    if (top := max(logits)) == -inf:
        raise ImpossibleEvidence("every chance of a row is 0, so it has no law")
    return {v: Fraction(x) - Fraction(top) for v, x in enumerate(logits) if x != -inf}


def _log_softmax(logits: Logs, tokens: Sequence[int]) -> list[Real]:
    gaps = _gaps(logits)
    log_total = _log1p(Real.sum(map(exp, gaps.values())) - 1)
    return [gaps[v] - log_total if v in gaps else -INFINITY for v in tokens]


def _log1p(x: Real) -> Real:
    """ln(1 + x), which keeps its digits however small x is."""
    return x if x.is_plain and not x else Real(0, {Applied(_LOG1P, x): fmpq(1)})
