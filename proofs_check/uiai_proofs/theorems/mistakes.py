"""From the agent's KL to its large deviations, and to its mistakes."""

from uiai_proofs.kernel.rules import assume, equals, show
from uiai_proofs.kernel.terms import START, by, implies, term, when
from uiai_proofs.theorems.bounds import UNIVERSAL, C
from uiai_proofs.theorems.pinsker import PINSKER
from uiai_proofs.theory.arithmetic import n, unfold, x, y
from uiai_proofs.theory.calculus import LN_ONE, ln
from uiai_proofs.theory.horizon import from_start
from uiai_proofs.theory.laws import CHANCES, KL, KL_TERM, Pa, Pa_HALTS, Ta, Ta_HALTS, kl, mismatch
from uiai_proofs.theory.logarithm import TANGENT
from uiai_proofs.theory.mixture import AGENT, LETTERS, h
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    COIN,
    REACHED,
    agent_kl,
    epsilon,
    in_agent_slot,
    large,
    large_deviations,
    mismatches,
    r,
    rho,
    scored,
)
from uiai_proofs.theory.sums import fold

TOLERANCE = assume("ε is not negative", epsilon >= 0)
paid = KL(AGENT, h).map(in_agent_slot)

MARKOV_STEP = from_start(
    "the Markov step",
    2 * epsilon * epsilon * large_deviations(n, h) <= agent_kl(n, h),
    show(
        "a large deviation costs 2ε²",
        2 * epsilon * epsilon * in_agent_slot(when(large, 1)) <= paid,
        PINSKER.at({by: AGENT}),
        TOLERANCE,
        COIN,
    ),
)

COUNTED = REACHED & scored(h) & (rho(h) > 0)
DETERMINISTIC = premise(
    "the target is certain",
    implies(COUNTED, ((Ta == 0) | (Ta == 1)) & (Ta_HALTS == 0)),
    "deterministic-target",
)
CERTAIN = show(
    "1 − y ≤ −ln y",
    implies(((x == 0) | (x == 1)) & (y >= 0), x - x * y <= kl(x, y)),
    KL_TERM,
    TANGENT.at({x: y}),
    equals(ln(x), x, x, term(1)),
    LN_ONE,
)
FINITE_MISTAKES = from_start(
    "mistakes cost KL",
    mismatches(n, h) <= agent_kl(n, h),
    show(
        "one slot's chance of a mistake is at most its KL",
        implies(REACHED, in_agent_slot(mismatch(AGENT, h)) <= paid),
        fold(
            "each token's chance of being missed",
            LETTERS,
            lambda S: implies(COUNTED, S(Ta) - S(Ta * Pa) <= kl(Ta, Pa).map(S)),
            CERTAIN.at({x: Ta, y: Pa}),
            CHANCES.at({by: AGENT}),
            DETERMINISTIC,
        ),
        KL_TERM.at({x: Ta_HALTS, y: Pa_HALTS}),
        DETERMINISTIC,
        *map(unfold, KL(AGENT, h)),
        unfold(mismatch(AGENT, h)),
        COIN,
    ),
)

DEVIATION_BOUND = show(
    "the deviation bound",
    2 * epsilon * epsilon * large_deviations(n, START) <= r * C,
    MARKOV_STEP,
    UNIVERSAL,
)
MISTAKE_BOUND = show("the mistake bound", mismatches(n, START) <= r * C, FINITE_MISTAKES, UNIVERSAL)
