"""Pinsker's inequality, and Gibbs's from it.

The triples (|x − y|, x + 2y, kl(x, y) − x + y) lie in a convex cone, so their sum does too. Over
two completed laws that sum is (2 TV, 3, KL).
"""

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import Theorem, equals, show
from uiai_proofs.kernel.terms import Term, a, by, implies, variables
from uiai_proofs.theory.arithmetic import quotients, unfold, x, y, z
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.laws import CHANCES, COMPLETED, KL, KL_TERM, P_HALTS, T_HALTS, TV, P, T, kl
from uiai_proofs.theory.logarithm import PADE
from uiai_proofs.theory.mixture import LETTERS, A, h
from uiai_proofs.theory.sums import Linear, fold, one_term

Triple = tuple[Term, Term, Term]


def cone(distance: Term, size: Term, gap: Term) -> Term:
    return (size >= 0) & (gap >= 0) & (3 * distance * distance <= 2 * size * gap)


def triple(x: Term, y: Term) -> Triple:
    return abs(x - y), x + 2 * y, kl.real(x, y) - x + y


def inside(x: Term, y: Term) -> Term:
    return kl(x, y).infinite_or(cone(*triple(x, y)))


def summed(S: Linear) -> Triple:
    return S(abs(T - P)), S(T) + 2 * S(P), S(kl.real(T, P)) - S(T) + S(P)


FIRST, SECOND = variables("d s g"), variables("d′ s′ g′")
CONVEX = show(
    "the cone is closed under sums",
    implies(cone(*FIRST) & cone(*SECOND), cone(*map(Term.__add__, FIRST, SECOND))),
)


def added(first: Triple, second: Triple) -> Theorem:
    return CONVEX.at(dict(zip([*FIRST, *SECOND], [*first, *second], strict=True)))


SCALED = show(
    "the Padé bound, scaled",
    implies((z > 0) & (y > 0) & (x == z * y), cone(x - y, x + 2 * y, x * ln(z) - x + y)),
    PADE.at({x: z}),
)
ONE_OUTCOME = show(
    "one outcome lies in the cone",
    implies((x >= 0) & (y >= 0), inside(x, y)),
    *map(unfold, kl(x, y)),
    SCALED.at({z: x / y}),
    *quotients(x / y),
)
ALL_LETTERS = fold(
    "all letters lie in the cone",
    LETTERS,
    lambda S: kl(T, P).map(S).infinite_or(cone(*summed(S))),
    show("a letter lies in the cone", inside(T, P), ONE_OUTCOME.at({x: T, y: P}), CHANCES),
    lambda S: added(summed(S), triple(T, P)),
)
PINSKER = show(
    "Pinsker's inequality",
    2 * TV(by, h) * TV(by, h) <= KL(by, h),
    ALL_LETTERS,
    show(
        "⊥ lies in the cone",
        inside(T_HALTS, P_HALTS),
        ONE_OUTCOME.at({x: T_HALTS, y: P_HALTS}),
        COMPLETED,
    ),
    added(summed(lambda summand: Sum(*LETTERS, summand)), triple(T_HALTS, P_HALTS)),
    *map(unfold, KL(by, h)),
    unfold(TV(by, h)),
)

GIBBS = show("KL is not negative", KL(by, h) >= 0, PINSKER)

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
