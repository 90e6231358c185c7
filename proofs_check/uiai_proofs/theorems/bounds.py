"""The third-party, sharp and universal bounds. The world need not be a measure."""

from uiai_proofs.kernel.rules import show
from uiai_proofs.kernel.terms import START, by
from uiai_proofs.theorems.evidence import AT_START, WORLD_BOUND
from uiai_proofs.theorems.pinsker import NONNEGATIVE
from uiai_proofs.theorems.transfer import KL_INEQUALITY
from uiai_proofs.theory.arithmetic import n, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.logarithm import MONOTONE, RATIO
from uiai_proofs.theory.mixture import WEIGHT, WEIGHTS, WORLD, W, h, p, w
from uiai_proofs.theory.process import (
    BOUNDED_ODDS,
    COIN,
    agent_kl,
    from_start,
    mu,
    r,
    third_party_kl,
    world_kl,
)

C = ln(1 / w(mu))

BUDGET = show(
    "ln(W / w(μ)) lies from 0 to C",
    (ln(W / w(mu)) >= 0) & (ln(W / w(mu)) <= C),
    AT_START,
    WEIGHTS,
    WEIGHT.at({p: mu}),
    RATIO.at({x: W, y: w(mu)}),
    RATIO.at({x: 1, y: w(mu)}),
    MONOTONE.at({x: w(mu), y: W}),
    MONOTONE.at({x: W, y: 1}),
)
SHARP_THIRD_PARTY = show(
    "the sharp third-party bound",
    third_party_kl(n, START) <= ln(W / w(mu)),
    from_start(
        "prompts only add to the world's KL",
        third_party_kl(n, h) <= world_kl(n, h),
        NONNEGATIVE.at({by: WORLD}),
        COIN,
    ),
    WORLD_BOUND,
    AT_START,
)
THIRD_PARTY = show(
    "the third-party bound", third_party_kl(n, START) <= C, SHARP_THIRD_PARTY, BUDGET
)
SHARP = show(
    "the sharp bound",
    agent_kl(n, START) <= r * ln(W / w(mu)),
    KL_INEQUALITY,
    SHARP_THIRD_PARTY,
    BOUNDED_ODDS,
)
UNIVERSAL = show(
    "the universal bound", agent_kl(n, START) <= r * C, KL_INEQUALITY, THIRD_PARTY, BOUNDED_ODDS
)
