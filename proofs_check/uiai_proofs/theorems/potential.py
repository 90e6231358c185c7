"""The potential Φ = −ln π of any hypothesis p. The world need not be in the class.

What the world's token costs the agent, beyond what it costs p, is the fall in Φ. Since Φ is never
negative, the agent pays at most Φ more than p does, over any horizon.
"""

from uiai_proofs.kernel.definitions import define
from uiai_proofs.kernel.rules import equals, show
from uiai_proofs.kernel.terms import START, a, by, implies, variables, when
from uiai_proofs.theorems import bayes
from uiai_proofs.theorems.bayes import IN_RANGE, POSSIBLE, pi
from uiai_proofs.theorems.dominance import starts_whole
from uiai_proofs.theory.arithmetic import n, unfold, x, y, z
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.extended import Extended
from uiai_proofs.theory.horizon import from_start
from uiai_proofs.theory.laws import (
    CHANCES,
    COMPLETED,
    KL,
    KL_TERM,
    KL_from,
    Pw,
    Pw_HALTS,
    Tw,
    Tw_HALTS,
    kl,
)
from uiai_proofs.theory.logarithm import MONOTONE, PRODUCT, RATIO, TANGENT
from uiai_proofs.theory.mixture import (
    CHANCE,
    LETTERS,
    ROW,
    WEIGHT,
    WORLD,
    N,
    W,
    acted,
    h,
    interventional_mass,
    likelihood,
    nu,
    p,
    posterior,
    row,
    seen,
    w,
)
from uiai_proofs.theory.process import (
    AGENT_MOVES,
    COIN,
    WORLD_MOVES,
    agent_move,
    onward,
    rho,
    world_kl,
    world_kl_from,
    world_move,
)
from uiai_proofs.theory.sums import fold

potential = define("Φ", (h, p), -ln(pi))
refuted = define("refuted", (h, p), when(POSSIBLE, 0, 1))
"""Where this is 1, the potential is ∞."""
Phi_p = potential(h, p)

NOT_NEGATIVE = show(
    "Φ is not negative", implies(POSSIBLE, Phi_p >= 0), unfold(Phi_p), IN_RANGE, TANGENT.at({x: pi})
)
AT_START = show(
    "Φ starts at ln(W / w(p))",
    implies(p < N, (w(p) <= W) & (potential(START, p) == ln(W / w(p)))),
    show(
        "the posterior starts as the normalised prior",
        implies(p < N, (w(p) <= W) & (posterior(START, p) > 0) & (posterior(START, p) * W == w(p))),
        starts_whole(interventional_mass, likelihood),
        unfold(likelihood(START, p)),
        IN_RANGE.at({h: START}),
        bayes.POSTERIOR.at({h: START}),
    ),
    unfold(potential(START, p)),
    PRODUCT.at({x: posterior(START, p), y: W, z: w(p)}),
    RATIO.at({x: W, y: w(p)}),
    WEIGHT,
)

# The world gives an outcome the chance x, the agent y and the hypothesis v. Its weight z becomes u.
u, v = variables("u v")
UPDATE = show(
    "Bayes's rule in logarithms",
    implies(
        (x > 0) & (y > 0) & (z > 0) & (u > 0) & (v > 0) & (u * y == z * v),
        kl(x, y) == kl.real(x, v) + x * (ln(u) - ln(z)),
    ),
    KL_TERM,
    KL_TERM.at({y: v}),
    PRODUCT.at({x: u, z: z * v}),
    PRODUCT.at({x: z, y: v, z: z * v}),
)
DOMINATED = show(
    "a dominated term of KL",
    implies((x >= 0) & (v >= 0) & (z > 0) & (y >= z * v), kl(x, y) <= kl(x, v) + x * -ln(z)),
    KL_TERM,
    KL_TERM.at({y: v}),
    PRODUCT.at({x: z, y: v, z: z * v}),
    MONOTONE.at({x: z * v}),
)

own = kl(Tw, nu(p, h, a))
"""What a token costs the hypothesis."""
ONE_TOKEN = show(
    "a token costs the agent what it costs p, and the fall in Φ",
    implies(
        POSSIBLE & (own.inf == 0),
        (kl(Tw, Pw) == own.real + Tw * (Phi_p - potential(seen, p)))
        & (Tw * potential(seen, p) >= 0)
        & (Tw * refuted(seen, p) == 0),
    ),
    CHANCES.at({by: WORLD}),
    CHANCE,
    KL_TERM.at({x: Tw, y: Pw}),
    KL_TERM.at({x: Tw, y: nu(p, h, a)}),
    bayes.BAYES,
    IN_RANGE,
    IN_RANGE.at({h: seen}),
    NOT_NEGATIVE.at({h: seen}),
    UPDATE.at({x: Tw, y: Pw, z: pi, u: posterior(seen, p), v: nu(p, h, a)}),
    *map(unfold, (Phi_p, potential(seen, p), refuted(seen, p))),
)
ONE_ACTION = show(
    "an action leaves Φ as it was",
    implies(POSSIBLE, (potential(acted, p) == Phi_p) & (refuted(acted, p) == 0)),
    IN_RANGE,
    bayes.SAME_POSTERIOR,
    equals(ln(x), x, posterior(acted, p), pi),
    *map(unfold, (Phi_p, potential(acted, p), refuted(acted, p), likelihood(acted, p))),
)
HALT = show(
    "⊥ is a last piece of evidence, after which all of Φ is given up",
    implies(POSSIBLE, kl(Tw_HALTS, Pw_HALTS) <= kl(Tw_HALTS, 1 - row) + Tw_HALTS * Phi_p),
    IN_RANGE,
    bayes.HALTING,
    COMPLETED.at({by: WORLD}),
    ROW,
    DOMINATED.at({x: Tw_HALTS, y: Pw_HALTS, z: pi, v: 1 - row}),
    unfold(Phi_p),
)

ALL_TOKENS = fold(
    "the cost of all tokens",
    LETTERS,
    lambda S: (
        (S(own.inf) >= 0)
        & implies(
            POSSIBLE & (S(own.inf) == 0),
            (kl(Tw, Pw).map(S) == S(own.real) + S(Tw) * Phi_p - S(Tw * potential(seen, p)))
            & (S(Tw * potential(seen, p)) >= 0)
            & (S(Tw * refuted(seen, p)) == 0),
        )
    ),
    ONE_TOKEN,
    unfold(own.inf),
    CHANCES.at({by: WORLD}),
)
shown = 1 - rho(h)
ALL_MOVES = fold(
    "the mean of Φ after one move",
    LETTERS,
    lambda S: implies(
        POSSIBLE,
        (S(agent_move * potential(acted, p)) == S(agent_move) * Phi_p)
        & (S(agent_move * refuted(acted, p)) == 0)
        & (S(world_move) == shown * S(Tw))
        & (S(world_move * potential(seen, p)) == shown * S(Tw * potential(seen, p)))
        & (S(world_move * refuted(seen, p)) == shown * S(Tw * refuted(seen, p))),
    ),
    ONE_ACTION,
    WORLD_MOVES,
)
DRIFT_FROM = show(
    "Φ falls by at least what the agent pays beyond p",
    (shown * KL_from.inf(h, p) >= 0)
    & implies(
        POSSIBLE & (shown * KL_from.inf(h, p) == 0),
        (shown * KL(WORLD, h) + onward(Phi_p) <= Phi_p + shown * KL_from.real(h, p))
        & (onward(refuted(h, p)) == 0),
    ),
    ALL_TOKENS,
    ALL_MOVES,
    HALT,
    NOT_NEGATIVE,
    *map(unfold, (*KL(WORLD, h), *KL_from(h, p), kl.inf(Tw_HALTS, 1 - row))),
    COMPLETED.at({by: WORLD}),
    AGENT_MOVES,
    COIN,
)
REGRET = show(
    "the world's KL is at most that from p, and ln(W / w(p))",
    implies(p < N, world_kl(n, START) <= ln(W / w(p)) + world_kl_from(n, START, p)),
    from_start(
        "the world's KL is at most that from p, and Φ",
        (world_kl_from.inf(n, h, p) >= 0)
        & (world_kl(n, h) <= Extended(Phi_p, refuted(h, p)) + world_kl_from(n, h, p)),
        DRIFT_FROM,
        NOT_NEGATIVE,
        unfold(refuted(h, p)),
    ),
    AT_START,
    *map(unfold, (refuted(START, p), likelihood(START, p))),
)
