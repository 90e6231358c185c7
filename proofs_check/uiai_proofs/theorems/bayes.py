"""How the posterior weight π of a hypothesis moves in one step, for a class of any size."""

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import Theorem, show
from uiai_proofs.kernel.terms import Function, a, implies
from uiai_proofs.theorems.dominance import INTERVENTIONAL_DOMINANCE
from uiai_proofs.theory.arithmetic import quotients, unfold
from uiai_proofs.theory.laws import Pw, Pw_HALTS
from uiai_proofs.theory.mixture import (
    CLASS,
    LETTERS,
    LIKELIHOOD,
    ROW,
    WEIGHT,
    N,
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
    INTERVENTION,
    WHOLE_TOKEN,
    belief,
)
from uiai_proofs.theory.sums import exchange, fold, one_term
from uiai_proofs.theory.symbols import (
    SYMBOL_INTERVENTION,
    symbol_likelihood,
    symbol_mass,
    symbol_posterior,
)

Z, pi = interventional_mass(h), posterior(h, p)
POSSIBLE = (p < N) & (likelihood(h, p) > 0)
"""That p is in the class, and the world's tokens have not refuted it."""

POSTERIOR = show(
    "the posterior",
    implies(Z > 0, (pi * Z == w(p) * likelihood(h, p)) & (pi >= 0)),
    unfold(pi),
    *quotients(w(p) * likelihood(h, p) / Z),
    WEIGHT,
    LIKELIHOOD,
)
NORMALISED = show(
    "the posterior sums to 1",
    implies(Z > 0, Sum(*CLASS, pi) == 1),
    fold(
        "the posterior shares out the mass",
        CLASS,
        lambda S: implies(Z > 0, S(pi) * Z == S(w(p) * likelihood(h, p))),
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
    implies(Z > 0, posterior(acted, p) == pi),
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

IN_RANGE = show(
    "0 < π ≤ 1",
    implies(POSSIBLE, (Z > 0) & (pi > 0) & (pi <= 1)),
    INTERVENTIONAL_DOMINANCE,
    POSTERIOR,
    WEIGHT,
)

mixed = Sum(*CLASS, pi * nu(p, h, a))
MIXED = show(
    "the action rule",
    implies(Z > 0, Pw == mixed),
    WHOLE_TOKEN,
    fold(
        "the agent mixes by the posterior",
        CLASS,
        lambda S: implies(Z > 0, S(belief(h, p) * nu(p, h, a)) == S(pi * nu(p, h, a))),
        INTERVENTION,
    ),
)
PREDICTION = show(
    "P is the ratio of masses",
    implies(Z > 0, Pw * Z == interventional_mass(seen)),
    fold(
        "each hypothesis's part of P",
        CLASS,
        lambda S: implies(Z > 0, S(pi * nu(p, h, a)) * Z == S(w(p) * likelihood(seen, p))),
        show(
            "one hypothesis's part of P",
            implies(Z > 0, pi * nu(p, h, a) * Z == w(p) * likelihood(seen, p)),
            POSTERIOR,
            unfold(likelihood(seen, p)),
        ),
    ),
    MIXED,
    unfold(interventional_mass(seen)),
)
BAYES = show(
    "Bayes's rule",
    implies(
        POSSIBLE & (nu(p, h, a) > 0),
        POSSIBLE.at({h: seen}) & (Pw > 0) & (posterior(seen, p) * Pw == pi * nu(p, h, a)),
    ),
    unfold(likelihood(seen, p)),
    PREDICTION,
    *(fact.at({h: at}) for fact in (IN_RANGE, POSTERIOR) for at in (h, seen)),
)

EXCHANGED = exchange("hypotheses before tokens", LETTERS, CLASS, pi, nu(p, h, a))
HALTING = show(
    "the mixture halts at least π times as often as the hypothesis",
    implies((Z > 0) & (p < N), Pw_HALTS >= pi * (1 - row)),
    fold("the mass of P", LETTERS, lambda S: implies(Z > 0, S(Pw) == S(mixed)), MIXED),
    EXCHANGED,
    fold("the mixture's missing mass", CLASS, lambda S: S(pi * (1 - row)) == S(pi) - S(pi * row)),
    one_term("one hypothesis's part of it", CLASS, pi * (1 - row), POSTERIOR, ROW, given=Z > 0),
    NORMALISED,
)
