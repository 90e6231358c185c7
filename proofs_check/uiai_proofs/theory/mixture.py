"""A class of N generators, its mixture and its posterior.

A letter is a symbol or a whole token: the theory is the same for both. The letters that can
follow a history h are numbered from 0 to A(h) − 1. An index past its range is never summed over,
so an assumption about it costs nothing: give it weight 1 or chance 0.
"""

from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import assume
from uiai_proofs.kernel.terms import FALSE, TRUE, Function, Term, a, by, then, variables, when
from uiai_proofs.theory.arithmetic import by_recursion
from uiai_proofs.theory.premises import premise

(h,), (p,) = variables("h", "History"), variables("p", "Nat")
AGENT, WORLD = TRUE, FALSE
longer, acted, seen = (then(h, writer, a) for writer in (by, AGENT, WORLD))

N = Function("N", (), "Nat")()
A = Function("A", ("History",), "Nat")
w = Function("w", ("Nat",))
nu = Function("ν", ("Nat", "History", "Nat"))
CLASS, LETTERS = (p, N), (a, A(h))

WEIGHT = assume("weights are positive", w(p) > 0)
CHANCE = assume("chances are not negative", nu(p, h, a) >= 0)
row = Sum(*LETTERS, nu(p, h, a))
ROW = assume("a row sums to at most 1", row <= 1)

W = define("W", (), Sum(*CLASS, w(p)))()
WEIGHTS = premise("the weights sum to at most 1", W <= 1, "weights")


def product(name: str, factor: Term, *parameters: Term) -> Function:
    """The product along a history of a factor for each letter a that follows a prefix h."""
    return recursive(name, (h, *parameters), 1, lambda before: before(*parameters) * factor)


prefix_mass = product("prefix_mass", nu(p, h, a), p)
mass = define("M", (h,), Sum(*CLASS, w(p) * prefix_mass(h, p)))

likelihood = product("likelihood", when(by == AGENT, 1, nu(p, h, a)), p)
interventional_mass = define("interventional_mass", (h,), Sum(*CLASS, w(p) * likelihood(h, p)))
posterior = define("posterior", (h, p), w(p) * likelihood(h, p) / interventional_mass(h))

PREFIX_MASS = by_recursion(
    "ν(x) is not negative", prefix_mass(h, p) >= 0, [prefix_mass(h, p)], CHANCE
)
LIKELIHOOD = by_recursion(
    "ν(âo) is not negative", likelihood(h, p) >= 0, [likelihood(h, p)], CHANCE
)
