"""The world's tokens pay for their KL out of the surprise Φ = −ln π, which is never negative."""

from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import equals, show
from uiai_proofs.kernel.terms import START, by, implies, variables
from uiai_proofs.theorems.bayes import (
    BAYES,
    HALTING,
    IN_RANGE,
    NEVER_REFUTED,
    POSTERIOR,
    SAME_POSTERIOR,
    STILL_POSSIBLE,
    pi,
)
from uiai_proofs.theorems.dominance import starts_whole
from uiai_proofs.theory.arithmetic import n, unfold, x, y, z
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.laws import CHANCES, COMPLETED, KL, KL_TERM, Pw, Pw_HALTS, Tw, Tw_HALTS, kl
from uiai_proofs.theory.logarithm import MONOTONE, PRODUCT, RATIO, TANGENT
from uiai_proofs.theory.mixture import (
    LETTERS,
    WEIGHT,
    WORLD,
    W,
    acted,
    h,
    interventional_mass,
    likelihood,
    p,
    posterior,
    seen,
    w,
)
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    AGENT_MOVES,
    COIN,
    REACHED,
    WORLD_MOVES,
    agent_move,
    from_start,
    mu,
    onward,
    rho,
    world_kl,
    world_move,
)
from uiai_proofs.theory.sums import fold

surprise = define("Φ", (h,), -ln(pi))
Phi = surprise(h)
(u,) = variables("u")

NOT_NEGATIVE = show(
    "Φ is not negative",
    implies(REACHED, Phi >= 0),
    unfold(Phi),
    NEVER_REFUTED,
    IN_RANGE,
    TANGENT.at({x: pi}),
)
AT_START = show(
    "Φ starts at ln(W / w(μ))",
    (w(mu) <= W) & (surprise(START) == ln(W / w(mu))),
    show(
        "the posterior starts as the normalised prior",
        (w(mu) <= W) & (posterior(START, mu) > 0) & (posterior(START, mu) * W == w(mu)),
        starts_whole(interventional_mass, likelihood),
        unfold(likelihood(START, mu)),
        IN_RANGE.at({h: START}),
        POSTERIOR.at({h: START, p: mu}),
    ),
    unfold(surprise(START)),
    PRODUCT.at({x: posterior(START, mu), y: W, z: w(mu)}),
    RATIO.at({x: W, y: w(mu)}),
    WEIGHT.at({p: mu}),
)

UPDATE = show(
    "Bayes's rule in logarithms",
    implies(
        (x > 0) & (y > 0) & (z > 0) & (u > 0) & (u * y == z * x), kl(x, y) == x * (ln(u) - ln(z))
    ),
    KL_TERM,
    PRODUCT.at({x: u, z: z * x}),
    PRODUCT.at({x: z, y: x, z: z * x}),
)
DOMINATED = show(
    "a dominated term of KL",
    implies((x >= 0) & (z > 0) & (y >= z * x), kl(x, y) <= x * -ln(z)),
    KL_TERM,
    PRODUCT.at({x: z, y: x, z: z * x}),
    MONOTONE.at({x: z * x}),
)

ONE_TOKEN = show(
    "a token's term of KL is the fall in Φ",
    implies(REACHED, kl(Tw, Pw) == Tw * (Phi - surprise(seen))),
    NEVER_REFUTED,
    CHANCES.at({by: WORLD}),
    KL_TERM.at({x: Tw, y: Pw}),
    STILL_POSSIBLE,
    BAYES,
    IN_RANGE,
    IN_RANGE.at({h: seen}),
    UPDATE.at({x: Tw, y: Pw, z: pi, u: posterior(seen, mu)}),
    unfold(Phi),
    unfold(surprise(seen)),
)
ONE_ACTION = show(
    "an action leaves Φ as it was",
    implies(REACHED, surprise(acted) == Phi),
    NEVER_REFUTED,
    IN_RANGE,
    SAME_POSTERIOR.at({p: mu}),
    equals(ln(x), x, posterior(acted, mu), pi),
    unfold(Phi),
    unfold(surprise(acted)),
)
HALT = show(
    "the term for ⊥ is covered by the Φ that halting gives up",
    implies(REACHED, kl(Tw_HALTS, Pw_HALTS) <= Tw_HALTS * Phi),
    NEVER_REFUTED,
    IN_RANGE,
    HALTING,
    COMPLETED.at({by: WORLD}),
    DOMINATED.at({x: Tw_HALTS, y: Pw_HALTS, z: pi}),
    unfold(Phi),
)

ALL_MOVES = fold(
    "the mean of Φ after one move",
    LETTERS,
    lambda S: implies(
        REACHED,
        (S(agent_move * surprise(acted)) == S(agent_move) * Phi)
        & (S(world_move) == (1 - rho(h)) * S(Tw))
        & (S(world_move * surprise(seen)) == (1 - rho(h)) * (S(Tw) * Phi - S(kl.real(Tw, Pw))))
        & (S(kl.inf(Tw, Pw)) == 0),
    ),
    ONE_ACTION,
    ONE_TOKEN,
    WORLD_MOVES,
)
DRIFT = show(
    "Φ falls by at least the world's KL",
    implies(REACHED, (1 - rho(h)) * KL(WORLD, h) + onward(Phi) <= Phi),
    ALL_MOVES,
    HALT,
    NOT_NEGATIVE,
    *map(unfold, KL(WORLD, h)),
    AGENT_MOVES,
    COIN,
)
WORLD_BOUND = from_start("the world's KL is at most Φ", world_kl(n, h) <= Phi, DRIFT, NOT_NEGATIVE)

MEASURE = premise(
    "the world does not halt", implies(REACHED & (rho(h) < 1), Tw_HALTS == 0), "world-is-measure"
)
halts = 1 - Sum(*LETTERS, agent_move) - Sum(*LETTERS, world_move)
last_surprise = recursive("last_Φ", (n, h), Phi, lambda rest: halts * Phi + onward(rest(h)))
"""E Φ(last history): the one after n more tokens, or the one at which ⊥ is drawn."""

IDENTITY = show(
    "the evidence identity",
    world_kl(n, START) == ln(W / w(mu)) - last_surprise(n, START),
    from_start(
        "the world's KL is the fall in Φ",
        world_kl(n, h) + last_surprise(n, h) == Phi,
        show(
            "under a measure, Φ falls by exactly the world's KL",
            implies(REACHED, (1 - rho(h)) * KL(WORLD, h) + onward(Phi) + halts * Phi == Phi),
            ALL_MOVES,
            *map(unfold, KL(WORLD, h)),
            KL_TERM.at({x: Tw_HALTS, y: Pw_HALTS}),
            MEASURE,
            COIN,
        ),
    ),
    AT_START,
)
