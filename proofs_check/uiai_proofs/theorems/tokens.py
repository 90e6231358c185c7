"""From symbols to tokens. Here a letter is a symbol, and h is the token written so far."""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import assume, induct, show
from uiai_proofs.kernel.terms import START, Function, Term, a, implies
from uiai_proofs.theorems.bayes import EXCHANGED, NORMALISED, POSTERIOR, Z, mixed, row
from uiai_proofs.theorems.dominance import EMPTY, EXTENDED, share
from uiai_proofs.theory.arithmetic import n, quotients, unfold
from uiai_proofs.theory.mixture import (
    CHANCE,
    CLASS,
    LETTERS,
    PREFIX_MASS,
    ROW,
    WEIGHT,
    W,
    by_length,
    h,
    longer,
    mass,
    nu,
    p,
    posterior,
    prefix_mass,
    product,
    seen,
    w,
)
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.sums import fold

stop = Function("stop", ("History",))
STOP = assume("the gate stops with some chance", (stop(h) >= 0) & (stop(h) <= 1))


def _next(rest: Term) -> Term:
    return nu(p, h, a) * (stop(seen) + (1 - stop(seen)) * rest)


ends = recursive("ends", (n, h, p), 0, lambda rest: Sum(*LETTERS, _next(rest(seen, p))))
"""The total chance of the tokens that end within n more symbols."""

COMPLETION = induct(
    "a token law sums to at most 1",
    n,
    (ends(n, h, p) >= 0) & (ends(n, h, p) <= 1),
    [unfold(ends(0, h, p))],
    lambda shorter: [
        unfold(ends(n + 1, h, p)),
        fold(
            "tokens take no more than their first symbol's chance",
            LETTERS,
            lambda S: (
                (S(_next(ends(n, seen, p))) >= 0) & (S(_next(ends(n, seen, p))) <= S(nu(p, h, a)))
            ),
            shorter.at({h: seen}),
            STOP.at({h: seen}),
            CHANCE,
        ),
        ROW,
    ],
)
MIXED_COMPLETION = show(
    "so does a mixture of token laws",
    implies(Z > 0, Sum(*LETTERS, mixed) <= 1),
    EXCHANGED,
    fold(
        "no hypothesis gives more than its weight",
        CLASS,
        lambda S: implies(Z > 0, S(posterior(h, p) * row) <= S(posterior(h, p))),
        POSTERIOR,
        ROW,
    ),
    NORMALISED,
)

gate = Function("gate", ("History",))
"""The gate's factor after a symbol: its chance to go on, or at the end to stop."""

gate_factors = product("gate_factors", gate(longer))
token_law = product("token_law", nu(p, h, a) * gate(longer), p)

next_symbol = Function("next_symbol", ("History", "Nat"))
written = product("written", next_symbol(h, a) * gate(longer))
SYMBOL_RULE = premise(
    implies(mass(h) > 0, next_symbol(h, a) == Sum(*CLASS, share * nu(p, h, a)) / mass(h)),
    "whole-token",
)

FACTORED = fold(
    "the gate's factors are common to the class",
    CLASS,
    lambda S: S(w(p) * token_law(h, p)) == gate_factors(h) * S(share),
    by_length(
        "a token's law is its symbols' chance times the gate's",
        token_law(h, p) == gate_factors(h) * prefix_mass(h, p),
        [token_law(h, p), gate_factors(h), prefix_mass(h, p)],
    ),
)
ONE_SYMBOL = show(
    "the symbol rule extends the mixture's mass",
    next_symbol(h, a) * mass(h) == mass(longer),
    SYMBOL_RULE,
    *quotients(SYMBOL_RULE.statement),
    EXTENDED,
    fold(
        "a string of mass 0 has no extension",
        CLASS,
        lambda S: (S(share) >= 0) & implies(S(share) == 0, S(share * nu(p, h, a)) == 0),
        WEIGHT,
        PREFIX_MASS,
    ),
    unfold(mass(h)),
)
POSTERIOR_SAMPLING = show(
    "symbol by symbol, the agent mixes whole tokens",
    W * written(h) == Sum(*CLASS, w(p) * token_law(h, p)),
    induct(
        "the symbol rule telescopes",
        h,
        W * written(h) == gate_factors(h) * mass(h),
        [*map(unfold, (written(START), gate_factors(START), mass(START), W)), EMPTY],
        lambda shorter: [
            shorter,
            unfold(written(longer)),
            unfold(gate_factors(longer)),
            ONE_SYMBOL,
        ],
    ),
    FACTORED,
    unfold(mass(h)),
)
