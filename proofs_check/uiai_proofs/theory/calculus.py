"""All that is assumed of ln and √: their definitions, and the mean value theorem. It is trusted."""

from functools import reduce

from uiai_proofs.kernel.rules import Theorem, assume, show
from uiai_proofs.kernel.terms import (
    QUOTIENT,
    TRUE,
    Function,
    Term,
    Unsound,
    implies,
    subterms,
    term,
)
from uiai_proofs.theory.arithmetic import DIVISION, x, y

ln = Function("ln", ("Real",))
sqrt = Function("sqrt", ("Real",))
LN_ONE = assume("ln 1", ln(1) == 0)
ROOT = assume("square root", implies(x >= 0, (sqrt(x) >= 0) & (sqrt(x) * sqrt(x) == x)))
MEAN_VALUE = "mean value theorem"
AXIOMS = [DIVISION, LN_ONE, ROOT]
"""The assumptions that are facts about the reals. Each use of `mean_value` adds one."""


def derivative(f: Term) -> Term:
    """df/dx, by the rules for sums, products, quotients and ln."""
    if f is x or x not in f.variables:
        return term(1 if f is x else 0)
    if f.head is ln:
        return derivative(f.arguments[0]) / f.arguments[0]
    if f.head not in ("+", "-", "*", QUOTIENT):
        raise Unsound(f"no rule gives the derivative of {f}")
    u, v = f.arguments
    du, dv = derivative(u), derivative(v)
    if f.head is QUOTIENT:
        return (du * v - u * dv) / (v * v)
    if f.head == "*":
        return du * v + u * dv
    return du + dv if f.head == "+" else du - dv


def mean_value(f: Term) -> tuple[Theorem, Term]:
    """f(x) − f(1) = f′(ξ)·(x − 1) for some ξ between 1 and x, and that ξ.

    The solver must show that f is smooth for all x, y > 0: no denominator is 0 there, and each
    logarithm is of a positive number.
    """
    if not f.variables <= {x, y}:
        raise Unsound("the mean value theorem is stated for a function of x and y")
    parameters = [x, y] if y in f.variables else [x]
    inside = reduce(Term.__and__, [v > 0 for v in parameters])
    needs = [part.arguments[0] > 0 for part in subterms(f) if part.head is ln]
    needs += [part.arguments[1] != 0 for part in subterms(f) if part.head is QUOTIENT]
    smooth = show(f"{f} is smooth", implies(inside, reduce(Term.__and__, needs, TRUE)))
    xi = Function("ξ", tuple(v.sort for v in parameters))(*parameters)
    between = ((xi >= 1) & (xi <= x)) | ((xi >= x) & (xi <= 1))
    slope = f - f.at({x: 1}) == derivative(f).at({x: xi}) * (x - 1)
    stated = assume(MEAN_VALUE, implies(inside, between & slope))
    AXIOMS.append(stated)
    return show(f"the mean value of {f}", stated.statement, stated, smooth), xi
