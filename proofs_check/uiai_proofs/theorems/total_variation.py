"""No event tells two completed laws apart by more than TV, and the event T > P does by that."""

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import show
from uiai_proofs.kernel.terms import Function, Term, a, by, when
from uiai_proofs.theory.arithmetic import unfold
from uiai_proofs.theory.laws import P_HALTS, T_HALTS, TV, P, T
from uiai_proofs.theory.mixture import LETTERS, h
from uiai_proofs.theory.sums import fold

event = Function("event", ("Nat",), "Bool")
with_halting = Function("event_has_⊥", (), "Bool")()


def event_gap(letters: Term, halting: Term) -> Term:
    """T(E) − P(E), for the event of these letters, with or without ⊥."""
    return Sum(*LETTERS, when(letters, T - P)) + when(halting, T_HALTS - P_HALTS)


AT_MOST = show(
    "no event has a gap above TV",
    abs(event_gap(event(a), with_halting)) <= TV(by, h),
    fold(
        "an event takes some of the differences",
        LETTERS,
        lambda S: abs(2 * S(when(event(a), T - P)) - S(T) + S(P)) <= S(abs(T - P)),
    ),
    unfold(TV(by, h)),
)
ATTAINED = show(
    "the event T > P has the gap TV",
    event_gap(T > P, T_HALTS > P_HALTS) == TV(by, h),
    fold(
        "it takes the positive differences",
        LETTERS,
        lambda S: 2 * S(when(T > P, T - P)) - S(T) + S(P) == S(abs(T - P)),
    ),
    unfold(TV(by, h)),
)
