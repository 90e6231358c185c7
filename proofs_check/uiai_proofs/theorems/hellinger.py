"""The squared Hellinger distance is at most KL, by ln z ≤ z − 1 at z = √P / √T."""

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import show
from uiai_proofs.kernel.terms import Term, by, implies, variables
from uiai_proofs.theory.arithmetic import n, quotients, unfold, x, y, z
from uiai_proofs.theory.calculus import ROOT, ln, sqrt
from uiai_proofs.theory.horizon import from_start
from uiai_proofs.theory.laws import CHANCES, COMPLETED, KL, KL_TERM, P_HALTS, T_HALTS, P, T, kl
from uiai_proofs.theory.logarithm import PRODUCT, RATIO, TANGENT
from uiai_proofs.theory.mixture import AGENT, LETTERS, h
from uiai_proofs.theory.process import COIN, agent_kl, over_agent_slots
from uiai_proofs.theory.sums import fold


def gap(x: Term, y: Term) -> Term:
    return (sqrt(x) - sqrt(y)) * (sqrt(x) - sqrt(y))


H2 = define("H2", (by, h), Sum(*LETTERS, gap(T, P)) + gap(T_HALTS, P_HALTS))
hellinger = over_agent_slots("hellinger", H2(AGENT, h))

u, v = variables("u v")
ROOTS = show(
    "the tangent, between two roots",
    implies((u > 0) & (v > 0), u * (ln(v) - ln(u)) <= v - u),
    RATIO.at({x: v, y: u}),
    TANGENT.at({x: v / u}),
    *quotients(v / u),
)
ONE_GAP = show(
    "one outcome's gap is at most its part of KL",
    implies((x >= 0) & (y >= 0), gap(x, y) + x - y <= kl(x, y)),
    KL_TERM,
    ROOTS.at({u: sqrt(x), v: sqrt(y)}),
    *(ROOT.at({x: t}) for t in (x, y)),
    *(PRODUCT.at({x: sqrt(t), y: sqrt(t), z: t}) for t in (x, y)),
)
ONE_SLOT = show(
    "the squared Hellinger distance is at most KL",
    H2(by, h) <= KL(by, h),
    fold(
        "the gaps of all letters",
        LETTERS,
        lambda S: S(gap(T, P)) + S(T) - S(P) <= kl(T, P).map(S),
        ONE_GAP.at({x: T, y: P}),
        CHANCES,
    ),
    ONE_GAP.at({x: T_HALTS, y: P_HALTS}),
    COMPLETED,
    *map(unfold, (H2(by, h), *KL(by, h))),
)
HELLINGER_BOUND = from_start(
    "the Hellinger bound", hellinger(n, h) <= agent_kl(n, h), ONE_SLOT.at({by: AGENT}), COIN
)
