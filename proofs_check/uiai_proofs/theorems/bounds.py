"""The third-party, sharp, universal and agnostic bounds. The world need not be a measure."""

from uiai_proofs.kernel.rules import show
from uiai_proofs.kernel.terms import START, by, implies
from uiai_proofs.theorems import potential
from uiai_proofs.theorems.evidence import PHI_START, WORLD_BOUND
from uiai_proofs.theorems.pinsker import GIBBS
from uiai_proofs.theorems.transfer import TRANSFER
from uiai_proofs.theory.arithmetic import n, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.horizon import from_start
from uiai_proofs.theory.logarithm import MONOTONE, RATIO
from uiai_proofs.theory.mixture import WEIGHT, WEIGHTS, WORLD, N, W, h, p, w
from uiai_proofs.theory.process import (
    BOUNDED_ODDS,
    COIN,
    IN_CLASS,
    agent_kl,
    mu,
    r,
    third_party_kl,
    world_kl,
    world_kl_from,
)

C = ln(1 / w(mu))

PRIOR_COST = show(
    "ln(W / w(p)) lies from 0 to ln(1 / w(p))",
    implies(p < N, (ln(W / w(p)) >= 0) & (ln(W / w(p)) <= ln(1 / w(p)))),
    potential.AT_START,
    WEIGHTS,
    WEIGHT,
    RATIO.at({x: W, y: w(p)}),
    RATIO.at({x: 1, y: w(p)}),
    MONOTONE.at({x: w(p), y: W}),
    MONOTONE.at({x: W, y: 1}),
)
BUDGET = show(
    "ln(W / w(μ)) lies from 0 to C",
    (ln(W / w(mu)) >= 0) & (ln(W / w(mu)) <= C),
    PRIOR_COST.at({p: mu}),
    IN_CLASS,
)
PROMPTS_ADD = from_start(
    "prompts only add to the world's KL",
    third_party_kl(n, h) <= world_kl(n, h),
    GIBBS.at({by: WORLD}),
    COIN,
)
SHARP_THIRD_PARTY = show(
    "the sharp third-party bound",
    third_party_kl(n, START) <= ln(W / w(mu)),
    PROMPTS_ADD,
    WORLD_BOUND,
    PHI_START,
)
THIRD_PARTY = show(
    "the third-party bound", third_party_kl(n, START) <= C, SHARP_THIRD_PARTY, BUDGET
)
SHARP = show(
    "the sharp bound",
    agent_kl(n, START) <= r * ln(W / w(mu)),
    TRANSFER,
    SHARP_THIRD_PARTY,
    BOUNDED_ODDS,
)
UNIVERSAL = show(
    "the universal bound", agent_kl(n, START) <= r * C, TRANSFER, THIRD_PARTY, BOUNDED_ODDS
)

budget_of = ln(1 / w(p)) + world_kl_from(n, START, p)
"""The agnostic budget is the least of these. A bound for each p is a bound for the least."""
AGNOSTIC = show(
    "the agnostic bound",
    implies(p < N, agent_kl(n, START) <= r * budget_of),
    TRANSFER,
    show(
        "the agnostic third-party bound",
        implies(p < N, third_party_kl(n, START) <= budget_of),
        PROMPTS_ADD,
        potential.REGRET,
        PRIOR_COST,
    ),
    BOUNDED_ODDS,
)
