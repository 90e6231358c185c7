"""Two laws of the next letter, T and P, and the divergences between their completions.

Both are arbitrary, may leave mass for ⊥, and may depend on who holds the gate.
"""

from fractions import Fraction

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import assume, show
from uiai_proofs.kernel.terms import Function, a, by, implies, when
from uiai_proofs.theory.arithmetic import unfold, x, y
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.logarithm import RATIO
from uiai_proofs.theory.mixture import AGENT, LETTERS, WORLD, h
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
PRIMITIVE = premise((Ta == Tw) & (Pa == Pw), "primitive")

INFINITY = Function("∞", (), "Real")()
LARGE = assume("∞ is any number from 3 up", INFINITY >= 3)
"""Each quantity is c + d·∞ with d ≥ 0. What holds for all large values holds in the limit."""

kl = define("kl", (x, y), when(x == 0, 0, when(y == 0, x * INFINITY, x * ln(x / y))))
KL = define("KL", (by, h), Sum(*LETTERS, kl(T, P)) + kl(T_HALTS, P_HALTS))
TV = define("TV", (by, h), (Sum(*LETTERS, abs(T - P)) + abs(T_HALTS - P_HALTS)) * Fraction(1, 2))
mismatch = define("mismatch", (by, h), 1 - Sum(*LETTERS, T * P))

KL_TERM = show(
    "one term of KL",
    implies(x == 0, kl(x, y) == 0) & implies((x > 0) & (y > 0), kl(x, y) == x * (ln(x) - ln(y))),
    unfold(kl(x, y)),
    RATIO,
)
