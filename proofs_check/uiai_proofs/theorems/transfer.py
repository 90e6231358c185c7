"""What the agent pays in its slots, the world's slots show, once reweighted by the odds."""

from uiai_proofs.kernel.rules import Theorem, assume, equals, show
from uiai_proofs.kernel.terms import Function, Term, by, implies
from uiai_proofs.theorems.pinsker import GIBBS
from uiai_proofs.theory.arithmetic import n, quotients, unfold, x, y
from uiai_proofs.theory.extended import Extended
from uiai_proofs.theory.horizon import from_start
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
    COIN,
    OPENING_UNSCORED,
    REACHED,
    SOMETIMES_SHOWN,
    agent_kl,
    in_agent_slot,
    in_world_slot,
    over_agent_slots,
    over_world_slots,
    r,
    rho,
    third_party_kl,
)
from uiai_proofs.theory.sums import fold

delta = Function("Δ", ("Bool", "History"))
COST = assume("Δ is not negative", delta(by, h) >= 0)
FIXED_BY_HISTORY = premise(
    "Δ is fixed by the history", delta(AGENT, h) == delta(WORLD, h), "primitive"
)

odds = rho(h) / (1 - rho(h))
agent_cost = over_agent_slots("agent_cost", delta(AGENT, h))
world_cost = over_world_slots("world_cost", delta(WORLD, h))
reweighted_cost = over_world_slots("reweighted_cost", odds * delta(WORLD, h))


def _transfer(name: str, claim: Term, once: Term, *facts: Theorem) -> Theorem:
    here = show(f"{name}, at one history", implies(REACHED, once), OPENING_UNSCORED, *facts)
    return from_start(name, claim, here)


TRANSFER_IDENTITY = _transfer(
    "the transfer identity",
    agent_cost(n, h) == reweighted_cost(n, h),
    in_agent_slot(delta(AGENT, h)) == in_world_slot(odds * delta(WORLD, h)),
    *quotients(odds),
    SOMETIMES_SHOWN,
    FIXED_BY_HISTORY,
)
INEQUALITY = _transfer(
    "the transfer inequality",
    agent_cost(n, h) <= r * world_cost(n, h),
    in_agent_slot(delta(AGENT, h)) <= r * in_world_slot(delta(WORLD, h)),
    BOUNDED_ODDS,
    FIXED_BY_HISTORY,
    COST.at({by: WORLD}),
)


def _same_kl(t: Term, p: Term, other_t: Term, other_p: Term) -> list[Theorem]:
    return [
        fact
        for part in kl
        for fact in (equals(part(x, p), x, t, other_t), equals(part(other_t, y), y, p, other_p))
    ]


def _alike(one: Extended, other: Extended) -> Term:
    return (one.real == other.real) & (one.inf == other.inf)


SAME_KL = show(
    "KL does not depend on who holds the slot",
    _alike(KL(AGENT, h), KL(WORLD, h)),
    fold(
        "nor do its sums",
        LETTERS,
        lambda S: (
            (S(Ta) == S(Tw)) & (S(Pa) == S(Pw)) & _alike(kl(Ta, Pa).map(S), kl(Tw, Pw).map(S))
        ),
        PRIMITIVE,
        *_same_kl(Ta, Pa, Tw, Pw),
    ),
    *_same_kl(Ta_HALTS, Pa_HALTS, Tw_HALTS, Pw_HALTS),
    *map(unfold, (*KL(AGENT, h), *KL(WORLD, h))),
)
TRANSFER = _transfer(
    "the transfer inequality for KL",
    agent_kl(n, h) <= r * third_party_kl(n, h),
    KL(AGENT, h).map(in_agent_slot) <= r * KL(WORLD, h).map(in_world_slot),
    BOUNDED_ODDS,
    COIN,
    SAME_KL,
    GIBBS.at({by: WORLD}),
)
