"""How the world's posterior weight π moves in one step, for a class of any size."""

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import Theorem, equals, show
from uiai_proofs.kernel.terms import Function, a, by, implies
from uiai_proofs.theorems.dominance import INTERVENTIONAL_DOMINANCE
from uiai_proofs.theory.arithmetic import by_recursion, quotients, unfold
from uiai_proofs.theory.laws import Pw, Pw_HALTS, Tw, Tw_HALTS
from uiai_proofs.theory.mixture import (
    CHANCE,
    CLASS,
    LETTERS,
    LIKELIHOOD,
    ROW,
    WEIGHT,
    WORLD,
    acted,
    h,
    interventional_mass,
    likelihood,
    nu,
    p,
    posterior,
    seen,
    w,
)
from uiai_proofs.theory.process import (
    IN_CLASS,
    INTERVENTION,
    MOVE,
    REACHED,
    WHOLE_TOKEN,
    WORLD_MOVES,
    belief,
    move,
    mu,
    reach,
)
from uiai_proofs.theory.sums import exchange, fold, one_term
from uiai_proofs.theory.symbols import (
    SYMBOL_INTERVENTION,
    symbol_likelihood,
    symbol_mass,
    symbol_posterior,
)

Z, pi = interventional_mass(h), posterior(h, mu)
POSSIBLE = likelihood(h, mu) > 0

POSTERIOR = show(
    "the posterior",
    implies(Z > 0, (posterior(h, p) * Z == w(p) * likelihood(h, p)) & (posterior(h, p) >= 0)),
    unfold(posterior(h, p)),
    *quotients(w(p) * likelihood(h, p) / Z),
    WEIGHT,
    LIKELIHOOD,
)
NORMALISED = show(
    "the posterior sums to 1",
    implies(Z > 0, Sum(*CLASS, posterior(h, p)) == 1),
    fold(
        "the posterior shares out the mass",
        CLASS,
        lambda S: implies(Z > 0, S(posterior(h, p)) * Z == S(w(p) * likelihood(h, p))),
        POSTERIOR,
    ),
    unfold(Z),
)


def _same_mass(mass: Function, single: Function) -> Theorem:
    terms = fold(
        "an action leaves each term as it was",
        CLASS,
        lambda S: S(w(p) * single(acted, p)) == S(w(p) * single(h, p)),
        unfold(single(acted, p)),
    )
    unfolded = unfold(mass(acted)), unfold(mass(h))
    return show("an action leaves the mass as it was", mass(acted) == mass(h), terms, *unfolded)


SAME_POSTERIOR = show(
    "an action leaves the posterior as it was",
    implies(Z > 0, posterior(acted, p) == posterior(h, p)),
    POSTERIOR,
    POSTERIOR.at({h: acted}),
    _same_mass(interventional_mass, likelihood),
    unfold(likelihood(acted, p)),
)
ACTIONS_ARE_NOT_EVIDENCE = show(
    "actions are not evidence",
    implies(symbol_mass(h) > 0, belief(acted, p) == belief(h, p)),
    _same_mass(symbol_mass, symbol_likelihood),
    unfold(symbol_likelihood(acted, p)),
    *quotients(symbol_posterior, symbol_posterior.at({h: acted})),
    SYMBOL_INTERVENTION,
    SYMBOL_INTERVENTION.at({h: acted}),
)

NEVER_REFUTED = by_recursion(
    "no history that is reached refutes the world",
    (reach(h) >= 0) & implies(REACHED, POSSIBLE),
    [reach(h), likelihood(h, mu)],
    MOVE,
    equals(move(h, by, a), by, by, WORLD),
    WORLD_MOVES,
    IN_CLASS,
    CHANCE.at({p: mu}),
)
IN_RANGE = show(
    "0 < π ≤ 1",
    implies(POSSIBLE, (Z > 0) & (pi > 0) & (pi <= 1)),
    INTERVENTIONAL_DOMINANCE.at({p: mu}),
    POSTERIOR.at({p: mu}),
    WEIGHT.at({p: mu}),
    IN_CLASS,
)

mixed = Sum(*CLASS, posterior(h, p) * nu(p, h, a))
MIXED = show(
    "the action rule",
    implies(Z > 0, Pw == mixed),
    WHOLE_TOKEN,
    fold(
        "the agent mixes by the posterior",
        CLASS,
        lambda S: implies(Z > 0, S(belief(h, p) * nu(p, h, a)) == S(posterior(h, p) * nu(p, h, a))),
        INTERVENTION,
    ),
)
PREDICTION = show(
    "P is the ratio of masses",
    implies(Z > 0, Pw * Z == interventional_mass(seen)),
    fold(
        "each hypothesis's part of P",
        CLASS,
        lambda S: implies(
            Z > 0, S(posterior(h, p) * nu(p, h, a)) * Z == S(w(p) * likelihood(seen, p))
        ),
        show(
            "one hypothesis's part of P",
            implies(Z > 0, posterior(h, p) * nu(p, h, a) * Z == w(p) * likelihood(seen, p)),
            POSTERIOR,
            unfold(likelihood(seen, p)),
        ),
    ),
    MIXED,
    unfold(interventional_mass(seen)),
)
STILL_POSSIBLE = show(
    "the world's own token does not refute it",
    (likelihood(seen, mu) == likelihood(h, mu) * Tw)
    & implies(POSSIBLE & (Tw > 0), likelihood(seen, mu) > 0),
    unfold(likelihood(seen, mu)),
    IN_CLASS,
)
BAYES = show(
    "Bayes's rule",
    implies(POSSIBLE & (Tw > 0), (Pw > 0) & (posterior(seen, mu) * Pw == pi * Tw)),
    STILL_POSSIBLE,
    PREDICTION,
    *(fact.at({h: at}) for fact in (IN_RANGE, POSTERIOR.at({p: mu})) for at in (h, seen)),
)

row = Sum(*LETTERS, nu(p, h, a))
EXCHANGED = exchange("hypotheses before tokens", LETTERS, CLASS, posterior(h, p), nu(p, h, a))
HALTING = show(
    "the mixture halts at least π times as often as the world",
    implies(Z > 0, Pw_HALTS >= pi * Tw_HALTS),
    fold(
        "the mass of T and of P",
        LETTERS,
        lambda S: implies(Z > 0, (S(Tw) == S(nu(mu, h, a))) & (S(Pw) == S(mixed))),
        IN_CLASS,
        MIXED,
    ),
    EXCHANGED,
    fold(
        "the mixture's missing mass",
        CLASS,
        lambda S: S(posterior(h, p) * (1 - row)) == S(posterior(h, p)) - S(posterior(h, p) * row),
    ),
    one_term(
        "the world's part of it", CLASS, posterior(h, p) * (1 - row), POSTERIOR, ROW, given=Z > 0
    ).at({p: mu}),
    NORMALISED,
    IN_CLASS,
)
