"""The KL between the laws of n letters is the expected sum of the one-step KLs.

Both sides are infinite together, and otherwise they are equal. `lost` and `lost_by_step` are the
parts that carry ∞ on the left and on the right.
"""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import induct, show
from uiai_proofs.kernel.terms import START, Function, Term, by, implies, variables, when
from uiai_proofs.theorems.pinsker import SAME
from uiai_proofs.theory.arithmetic import by_recursion, n, unfold, x, y, z
from uiai_proofs.theory.extended import by_parts
from uiai_proofs.theory.laws import (
    CHANCES,
    KL,
    KL_TERM,
    P_mass,
    Pw,
    Pw_HALTS,
    T_mass,
    Tw,
    Tw_HALTS,
    kl,
)
from uiai_proofs.theory.logarithm import PRODUCT
from uiai_proofs.theory.mixture import LETTERS, WORLD, h, seen
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.sums import Linear, fold

T_IS_MEASURE = premise("T is a measure", implies(T_mass(h) > 0, Tw_HALTS == 0), "world-is-measure")


def over_strings(name: str, value: Term) -> Function:
    """Σ value over the strings that extend h by n letters."""
    return recursive(name, (n, h), value, lambda rest: Sum(*LETTERS, rest(seen)))


def over_steps(name: str, value: Term) -> Function:
    """Σ T_mass(x) · value over the strings x that extend h by fewer than n letters."""
    here = T_mass(h) * value
    return recursive(name, (n, h), 0, lambda rest: here + Sum(*LETTERS, rest(seen)))


kl_here, lost_here = kl(T_mass(h), P_mass(h))
ruled_out = kl.inf(Tw, Pw)

total = over_strings("total", T_mass(h))(n, h)
joint = by_parts("joint_kl", kl(T_mass(h), P_mass(h)), over_strings)
stepwise = by_parts("step_kl", KL(WORLD, h), over_steps)
(joint_kl, lost), (step_kl, lost_by_step) = joint(n, h), stepwise(n, h)
TOTALS = total, joint_kl, lost, step_kl, lost_by_step

SIGNS = by_recursion(
    "no string has negative mass",
    (T_mass(h) >= 0) & (P_mass(h) >= 0),
    [T_mass(h), P_mass(h)],
    CHANCES.at({by: WORLD}),
)

t, q, longer_x, longer_y = variables("t q x′ y′")
SPLIT = show(
    "a finite term of KL splits over a product",
    implies(
        (x >= 0) & (y >= 0) & (t >= 0) & (q >= 0) & (longer_x == x * t) & (longer_y == y * q),
        implies(
            kl.inf(longer_x, longer_y) == 0,
            kl.real(longer_x, longer_y) == t * kl.real(x, y) + x * kl.real(t, q),
        ),
    ),
    KL_TERM,
    KL_TERM.at({x: t, y: q}),
    KL_TERM.at({x: longer_x, y: longer_y}),
    PRODUCT.at({y: t, z: longer_x}),
    PRODUCT.at({x: y, y: q, z: longer_y}),
)


def _after(S: Linear) -> Linear:
    return lambda value: S(value.at({h: seen}))


def _masses(S: Linear) -> Term:
    return (
        (_after(S)(T_mass(h)) == T_mass(h) * S(Tw))
        & (_after(S)(lost_here) == T_mass(h) * when(P_mass(h) == 0, S(Tw), S(ruled_out)))
        & (S(ruled_out) >= 0)
        & (S(ruled_out) <= S(Tw))
    )


def _divergences(S: Linear) -> Term:
    split = _after(S)(kl_here) == S(Tw) * kl_here + T_mass(h) * S(kl.real(Tw, Pw))
    return (_after(S)(lost_here) >= 0) & implies(_after(S)(lost_here) == 0, split)


def invariant(V: Linear) -> Term:
    return (
        (V(total) == V(T_mass(h)))
        & (V(lost_here) >= 0)
        & (V(lost_here) <= V(lost))
        & (V(lost) <= V(lost_here) + V(lost_by_step))
        & (V(lost_by_step) >= 0)
        & (V(lost_by_step) <= n * V(lost))
        & implies(V(lost) == 0, V(joint_kl) == V(kl_here) + V(step_kl))
    )


EXTENSION = unfold(T_mass(seen)), unfold(P_mass(seen)), CHANCES.at({by: WORLD})
LOST = unfold(lost_here), unfold(lost_here.at({h: seen})), unfold(ruled_out)
FROM_ANY_STRING = induct(
    "the chain rule, from any string",
    n,
    invariant(lambda value: value),
    [*(unfold(value.at({n: 0})) for value in TOTALS), SIGNS, LOST[0]],
    lambda shorter: [
        *(unfold(value.at({n: n + 1})) for value in TOTALS),
        fold(
            "summed over the next letter",
            LETTERS,
            lambda S: invariant(_after(S)),
            shorter.at({h: seen}),
        ),
        fold("the masses after one letter", LETTERS, _masses, *EXTENSION, *LOST[1:]),
        fold(
            "the KL after one letter",
            LETTERS,
            _divergences,
            SPLIT.at(
                {
                    x: T_mass(h),
                    y: P_mass(h),
                    t: Tw,
                    q: Pw,
                    longer_x: T_mass(seen),
                    longer_y: P_mass(seen),
                }
            ),
            *EXTENSION,
            SIGNS,
            LOST[1],
        ),
        SIGNS,
        T_IS_MEASURE,
        KL_TERM.at({x: T_mass(h), y: P_mass(h)}),
        *map(unfold, KL(WORLD, h)),
        KL_TERM.at({x: Tw_HALTS, y: Pw_HALTS}),
    ],
)
CHAIN_RULE = show(
    "the chain rule",
    joint(n, START) == stepwise(n, START),
    FROM_ANY_STRING.at({h: START}),
    unfold(T_mass(START)),
    unfold(P_mass(START)),
    SAME.at({x: T_mass(START), y: P_mass(START)}),
)
