"""The mixture is a semimeasure, and is at least each of its terms, passively or not."""

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import Theorem, show
from uiai_proofs.kernel.terms import START, Function, Term, a, implies
from uiai_proofs.theory.arithmetic import unfold
from uiai_proofs.theory.mixture import (
    CLASS,
    LETTERS,
    LIKELIHOOD,
    PREFIX_MASS,
    ROW,
    WEIGHT,
    WEIGHTS,
    N,
    W,
    h,
    interventional_mass,
    likelihood,
    longer,
    mass,
    nu,
    p,
    prefix_mass,
    w,
)
from uiai_proofs.theory.sums import exchange, fold, one_term


def _dominance(name: str, mixed: Term, single: Term, positive: Theorem) -> Theorem:
    term = one_term(f"{name}, in the sum", CLASS, w(p) * single, WEIGHT, positive)
    return show(name, implies(p < N, mixed >= w(p) * single), term, unfold(mixed))


DOMINANCE = _dominance("dominance", mass(h), prefix_mass(h, p), PREFIX_MASS)
INTERVENTIONAL_DOMINANCE = _dominance(
    "interventional dominance", interventional_mass(h), likelihood(h, p), LIKELIHOOD
)

share = w(p) * prefix_mass(h, p)


def starts_whole(mixed: Function, single: Function) -> Theorem:
    terms = fold(
        f"each {single.name} starts at 1",
        CLASS,
        lambda S: S(w(p) * single(START, p)) == S(w(p)),
        unfold(single(START, p)),
    )
    return show(
        f"{mixed.name} starts at W", mixed(START) == W, terms, unfold(mixed(START)), unfold(W)
    )


EXTENDED = show(
    "the mass of one more letter",
    mass(longer) == Sum(*CLASS, share * nu(p, h, a)),
    unfold(mass(longer)),
    fold(
        "one more letter, in each hypothesis",
        CLASS,
        lambda S: S(w(p) * prefix_mass(longer, p)) == S(share * nu(p, h, a)),
        unfold(prefix_mass(longer, p)),
    ),
)
SEMIMEASURE = show(
    "the mixture is a semimeasure",
    (mass(START) <= 1) & (Sum(*LETTERS, mass(longer)) <= mass(h)),
    starts_whole(mass, prefix_mass),
    WEIGHTS,
    fold(
        "the mass of all extensions",
        LETTERS,
        lambda S: S(mass(longer)) == S(Sum(*CLASS, share * nu(p, h, a))),
        EXTENDED,
    ),
    exchange("hypotheses before letters", LETTERS, CLASS, share, nu(p, h, a)),
    fold(
        "no hypothesis gains mass",
        CLASS,
        lambda S: S(share * Sum(*LETTERS, nu(p, h, a))) <= S(share),
        WEIGHT,
        PREFIX_MASS,
        ROW,
    ),
    unfold(mass(h)),
)
