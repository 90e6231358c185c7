"""When the world is in the class, its tokens pay for their KL out of its own potential."""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import equals, show
from uiai_proofs.kernel.terms import START, a, by, implies
from uiai_proofs.theorems import potential
from uiai_proofs.theorems.bayes import POSSIBLE
from uiai_proofs.theorems.pinsker import SAME
from uiai_proofs.theory.arithmetic import by_recursion, n, unfold, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.horizon import from_start
from uiai_proofs.theory.laws import (
    CHANCES,
    COMPLETED,
    KL,
    KL_TERM,
    KL_from,
    Pw_HALTS,
    Tw,
    Tw_HALTS,
    kl,
)
from uiai_proofs.theory.mixture import CHANCE, LETTERS, WORLD, W, h, likelihood, nu, p, row, w
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    COIN,
    IN_CLASS,
    MOVE,
    REACHED,
    WORLD_MOVES,
    agent_move,
    move,
    mu,
    onward,
    reach,
    rho,
    world_kl,
    world_move,
)
from uiai_proofs.theory.sums import fold

Phi = potential.potential(h, mu)

NEVER_REFUTED = by_recursion(
    "no history that is reached refutes the world",
    (reach(h) >= 0) & implies(REACHED, POSSIBLE.at({p: mu})),
    [reach(h), likelihood(h, mu)],
    MOVE,
    equals(move(h, by, a), by, by, WORLD),
    WORLD_MOVES,
    IN_CLASS,
    CHANCE.at({p: mu}),
    base=[IN_CLASS],
)
PHI_SIGN = show(
    "the world's Φ is not negative",
    implies(REACHED, Phi >= 0),
    potential.NOT_NEGATIVE.at({p: mu}),
    NEVER_REFUTED,
)
PHI_START = show(
    "the world's Φ starts at ln(W / w(μ))",
    Phi.at({h: START}) == ln(W / w(mu)),
    potential.AT_START.at({p: mu}),
    IN_CLASS,
)

own, own_halts = kl(Tw, nu(mu, h, a)), 1 - row.at({p: mu})
FREE = show(
    "the world's tokens and its ⊥ cost its own hypothesis nothing",
    (own.map(lambda part: Sum(*LETTERS, part)) == 0) & (kl(Tw_HALTS, own_halts) == 0),
    fold(
        "its hypothesis has the same law",
        LETTERS,
        lambda S: (own.map(S) == 0) & (S(Tw) == S(nu(mu, h, a))),
        SAME.at({x: Tw, y: nu(mu, h, a)}),
        CHANCES.at({by: WORLD}),
        IN_CLASS,
    ),
    SAME.at({x: Tw_HALTS, y: own_halts}),
    COMPLETED.at({by: WORLD}),
)
OF_WORLD = NEVER_REFUTED, FREE, potential.ALL_TOKENS.at({p: mu}), unfold(KL(WORLD, h))
ONE_TURN = show(
    "one turn of the world's costs at most Φ",
    implies(REACHED, KL(WORLD, h) <= Phi),
    *OF_WORLD,
    potential.HALT.at({p: mu}),
)
DRIFT = show(
    "the world's Φ falls by at least the world's KL",
    implies(REACHED, (1 - rho(h)) * KL(WORLD, h) + onward(Phi) <= Phi),
    potential.DRIFT_FROM.at({p: mu}),
    NEVER_REFUTED,
    FREE,
    unfold(KL_from(h, mu)),
)
WORLD_BOUND = from_start("the world's KL is at most Φ", world_kl(n, h) <= Phi, DRIFT, PHI_SIGN)

NEVER_HALTS = premise(
    "the world does not halt", implies(REACHED & (rho(h) < 1), Tw_HALTS == 0), "world-is-measure"
)
halts = 1 - Sum(*LETTERS, agent_move) - Sum(*LETTERS, world_move)
last_surprise = recursive("last_Φ", (n, h), Phi, lambda rest: halts * Phi + onward(rest(h)))
"""E Φ(last history): the one after n more tokens, or the one at which ⊥ is drawn."""

EVIDENCE_IDENTITY = show(
    "the evidence identity",
    world_kl(n, START) == ln(W / w(mu)) - last_surprise(n, START),
    from_start(
        "the world's KL is the fall in Φ",
        world_kl(n, h) + last_surprise(n, h) == Phi,
        show(
            "under a measure, Φ falls by exactly the world's KL",
            implies(REACHED, (1 - rho(h)) * KL(WORLD, h) + onward(Phi) + halts * Phi == Phi),
            *OF_WORLD,
            potential.ALL_MOVES.at({p: mu}),
            KL_TERM.at({x: Tw_HALTS, y: Pw_HALTS}),
            NEVER_HALTS,
            COIN,
        ),
    ),
    PHI_START,
)
