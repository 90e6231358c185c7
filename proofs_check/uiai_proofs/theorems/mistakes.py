"""From the agent's KL to its large deviations, and to its mistakes."""

from uiai_proofs.kernel.rules import assume, equals, show
from uiai_proofs.kernel.terms import by, implies, term, when
from uiai_proofs.theorems.pinsker import PINSKER
from uiai_proofs.theory.arithmetic import n, unfold, x, y
from uiai_proofs.theory.calculus import LN_ONE, ln
from uiai_proofs.theory.laws import (
    CHANCES,
    KL,
    KL_TERM,
    LARGE,
    TV,
    Pa,
    Pa_HALTS,
    Ta,
    Ta_HALTS,
    kl,
    mismatch,
)
from uiai_proofs.theory.logarithm import RATIO, TANGENT
from uiai_proofs.theory.mixture import AGENT, LETTERS, h
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    COIN,
    REACHED,
    agent_kl,
    epsilon,
    from_start,
    large_deviations,
    mismatches,
    rho,
    scored,
)
from uiai_proofs.theory.sums import fold

TOLERANCE = assume("ε is not negative", epsilon >= 0)
paid = rho(h) * when(scored(h), KL(AGENT, h))

MARKOV_STEP = from_start(
    "the Markov step",
    lambda E: 2 * epsilon * epsilon * E(large_deviations(n, h)) <= E(agent_kl(n, h)),
    show(
        "a large deviation costs 2ε²",
        2 * epsilon * epsilon * rho(h) * when(scored(h) & (TV(AGENT, h) > epsilon), 1) <= paid,
        PINSKER.at({by: AGENT}),
        TOLERANCE,
        COIN,
    ),
)

COUNTED = REACHED & scored(h) & (rho(h) > 0)
DETERMINISTIC = premise(
    implies(COUNTED, ((Ta == 0) | (Ta == 1)) & (Ta_HALTS == 0)), "deterministic-target"
)
CERTAIN = show(
    "1 − y ≤ −ln y",
    implies(((x == 0) | (x == 1)) & (y >= 0), x - x * y <= kl(x, y)),
    unfold(kl(x, y)),
    RATIO,
    TANGENT.at({x: y}),
    equals(ln(x), x, x, term(1)),
    LN_ONE,
    LARGE,
)
FINITE_MISTAKES = from_start(
    "mistakes cost KL",
    lambda E: E(mismatches(n, h)) <= E(agent_kl(n, h)),
    show(
        "one slot's chance of a mistake is at most its KL",
        implies(REACHED, rho(h) * when(scored(h), mismatch(AGENT, h)) <= paid),
        fold(
            "each token's chance of being missed",
            LETTERS,
            lambda S: implies(COUNTED, S(Ta) - S(Ta * Pa) <= S(kl(Ta, Pa))),
            CERTAIN.at({x: Ta, y: Pa}),
            CHANCES.at({by: AGENT}),
            DETERMINISTIC,
        ),
        KL_TERM.at({x: Ta_HALTS, y: Pa_HALTS}),
        DETERMINISTIC,
        unfold(KL(AGENT, h)),
        unfold(mismatch(AGENT, h)),
        COIN,
    ),
)
