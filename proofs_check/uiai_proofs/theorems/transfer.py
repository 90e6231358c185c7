"""What the agent pays in its slots, the world's slots show, once reweighted by the odds."""

from uiai_proofs.kernel.rules import Theorem, assume, equals, show
from uiai_proofs.kernel.terms import Function, Term, by, implies, when
from uiai_proofs.theorems.gibbs import NONNEGATIVE
from uiai_proofs.theory.arithmetic import n, quotients, unfold, x, y
from uiai_proofs.theory.laws import (
    KL,
    PRIMITIVE,
    Pa,
    Pa_HALTS,
    Pw,
    Pw_HALTS,
    Ta,
    Ta_HALTS,
    Tw,
    Tw_HALTS,
    kl,
)
from uiai_proofs.theory.mixture import AGENT, LETTERS, WORLD, h
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    BOUNDED_ODDS,
    OPENING_UNSCORED,
    REACHED,
    agent_kl,
    expected,
    from_start,
    r,
    rho,
    scored,
    slot,
    third_party_kl,
)
from uiai_proofs.theory.sums import fold

delta = Function("Δ", ("Bool", "History"))
COST = assume("Δ is not negative", delta(by, h) >= 0)
FIXED_BY_HISTORY = premise(delta(AGENT, h) == delta(WORLD, h), "primitive")

odds = rho(h) / (1 - rho(h))
agent_cost = expected("agent_cost", AGENT, when(scored(h), delta(AGENT, h)))
world_cost = expected("world_cost", WORLD, when(slot(h), delta(WORLD, h)))
reweighted_cost = expected("reweighted_cost", WORLD, when(slot(h), odds * delta(WORLD, h)))

IDENTITY = from_start(
    "the transfer identity",
    lambda E: E(agent_cost(n, h)) == E(reweighted_cost(n, h)),
    show(
        "the transfer identity at one history",
        implies(
            REACHED,
            rho(h) * when(scored(h), delta(AGENT, h))
            == (1 - rho(h)) * when(slot(h), odds * delta(WORLD, h)),
        ),
        *quotients(odds),
        BOUNDED_ODDS,
        OPENING_UNSCORED,
        FIXED_BY_HISTORY,
    ),
)


def _inequality(
    name: str, paid: Function, seen: Function, cost: Function, *facts: Theorem
) -> Theorem:
    here = rho(h) * when(scored(h), cost(AGENT, h))
    there = (1 - rho(h)) * when(slot(h), cost(WORLD, h))
    once = implies(REACHED, here <= r * there)
    return from_start(
        name,
        lambda E: E(paid(n, h)) <= r * E(seen(n, h)),
        show(f"{name}, at one history", once, BOUNDED_ODDS, OPENING_UNSCORED, *facts),
    )


INEQUALITY = _inequality(
    "the transfer inequality", agent_cost, world_cost, delta, FIXED_BY_HISTORY, COST.at({by: WORLD})
)


def _same_kl(t: Term, p: Term, other_t: Term, other_p: Term) -> list[Theorem]:
    return [equals(kl(x, p), x, t, other_t), equals(kl(other_t, y), y, p, other_p)]


KL_FIXED_BY_HISTORY = show(
    "KL does not depend on who holds the slot",
    KL(AGENT, h) == KL(WORLD, h),
    fold(
        "nor do its sums",
        LETTERS,
        lambda S: (S(Ta) == S(Tw)) & (S(Pa) == S(Pw)) & (S(kl(Ta, Pa)) == S(kl(Tw, Pw))),
        PRIMITIVE,
        *_same_kl(Ta, Pa, Tw, Pw),
    ),
    *_same_kl(Ta_HALTS, Pa_HALTS, Tw_HALTS, Pw_HALTS),
    unfold(KL(AGENT, h)),
    unfold(KL(WORLD, h)),
)
KL_INEQUALITY = _inequality(
    "the transfer inequality for KL",
    agent_kl,
    third_party_kl,
    KL,
    KL_FIXED_BY_HISTORY,
    NONNEGATIVE.at({by: WORLD}),
)
