"""KL ≥ 0, with equality exactly for equal laws."""

from uiai_proofs.kernel.rules import equals, show
from uiai_proofs.kernel.terms import a, by, implies
from uiai_proofs.theorems.pinsker import PINSKER
from uiai_proofs.theory.arithmetic import unfold, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.laws import CHANCES, COMPLETED, KL, KL_TERM, P_HALTS, T_HALTS, TV, P, T, kl
from uiai_proofs.theory.mixture import LETTERS, A, h
from uiai_proofs.theory.sums import fold, one_term

NONNEGATIVE = show("KL is not negative", KL(by, h) >= 0, PINSKER)

DISTANCE = fold("distances are not negative", LETTERS, lambda S: S(abs(T - P)) >= 0)
ONLY_IF_EQUAL = show(
    "KL is 0 only for equal laws",
    implies(KL(by, h) == 0, implies(a < A(h), T == P) & (T_HALTS == P_HALTS)),
    show("KL is 0 only where TV is", implies(KL(by, h) == 0, TV(by, h) == 0), PINSKER),
    unfold(TV(by, h)),
    DISTANCE,
    one_term("one letter's distance", LETTERS, abs(T - P)),
)

SAME = show(
    "equal chances add nothing to KL",
    implies((x >= 0) & (x == y), kl(x, y) == 0),
    KL_TERM,
    equals(ln(x), x, x, y),
)
IF_EQUAL = show(
    "KL is 0 for equal laws",
    implies(TV(by, h) == 0, KL(by, h) == 0),
    fold(
        "equal laws add nothing to KL",
        LETTERS,
        lambda S: (S(abs(T - P)) >= 0) & implies(S(abs(T - P)) == 0, kl(T, P).map(S) == 0),
        SAME.at({x: T, y: P}),
        CHANCES,
    ),
    SAME.at({x: T_HALTS, y: P_HALTS}),
    COMPLETED,
    unfold(TV(by, h)),
    *map(unfold, KL(by, h)),
)
