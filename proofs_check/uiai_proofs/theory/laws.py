"""Two laws of the next letter, T and P, and the divergences between their completions.

Both are arbitrary, may leave mass for ⊥, and may depend on who holds the gate.
"""

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import assume, show
from uiai_proofs.kernel.terms import Function, a, by, implies, when
from uiai_proofs.theory.arithmetic import unfold, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.extended import Extended, by_parts
from uiai_proofs.theory.logarithm import RATIO
from uiai_proofs.theory.mixture import AGENT, LETTERS, WORLD, h, nu, p, product, row
from uiai_proofs.theory.premises import premise

target = Function("T", ("Bool", "History", "Nat"))
policy = Function("P", ("Bool", "History", "Nat"))
T, P = target(by, h, a), policy(by, h, a)
T_HALTS, P_HALTS = 1 - Sum(*LETTERS, T), 1 - Sum(*LETTERS, P)
Tw, Pw, Tw_HALTS, Pw_HALTS = (t.at({by: WORLD}) for t in (T, P, T_HALTS, P_HALTS))
"""The same, while the world holds the gate."""
Ta, Pa, Ta_HALTS, Pa_HALTS = (t.at({by: AGENT}) for t in (T, P, T_HALTS, P_HALTS))
"""And while the agent does."""

CHANCES = assume("T and P are not negative", (T >= 0) & (P >= 0))
COMPLETED = assume("T and P sum to at most 1", (T_HALTS >= 0) & (P_HALTS >= 0))
PRIMITIVE = premise("no law sees who holds the gate", (Ta == Tw) & (Pa == Pw), "primitive")

T_mass, P_mass = product("T_mass", Tw), product("P_mass", Pw)
"""The chances of a whole string."""

kl = by_parts(
    "kl",
    Extended(when(x == 0, 0, x * ln(x / y)), when(y == 0, x)),
    lambda name, part: define(name, (x, y), part),
)
"""x ln(x/y), which is x · ∞ at y = 0. Nothing is known there of its real part."""

KL = by_parts(
    "KL",
    kl(T, P).map(lambda part: Sum(*LETTERS, part)) + kl(T_HALTS, P_HALTS),
    lambda name, part: define(name, (by, h), part),
)
KL_from = by_parts(
    "KL_from",
    kl(Tw, nu(p, h, a)).map(lambda part: Sum(*LETTERS, part)) + kl(Tw_HALTS, 1 - row),
    lambda name, part: define(name, (h, p), part),
)
"""The same, with hypothesis p in place of the agent."""
TV = define("TV", (by, h), (Sum(*LETTERS, abs(T - P)) + abs(T_HALTS - P_HALTS)) / 2)
mismatch = define("mismatch", (by, h), 1 - Sum(*LETTERS, T * P))

KL_TERM = show(
    "one term of KL",
    (kl.inf(x, y) == when(y == 0, x))
    & implies(x == 0, kl.real(x, y) == 0)
    & implies((x > 0) & (y > 0), kl.real(x, y) == x * (ln(x) - ln(y))),
    *map(unfold, kl(x, y)),
    RATIO,
)
