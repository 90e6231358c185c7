"""The facts about ln that the theorems use, each from the sign of a derivative."""

from uiai_proofs.kernel.rules import Theorem, equals, show
from uiai_proofs.kernel.terms import Term, implies
from uiai_proofs.theory.arithmetic import quotients, x, y, z
from uiai_proofs.theory.calculus import LN_ONE, derivative, ln, mean_value


def least_at_one(f: Term) -> Theorem:
    """f(x) ≥ 0, for an f that is 0 at 1, falls before it and rises after it."""
    slope, start = derivative(f), f.at({x: 1})
    signs = implies(x >= 1, slope >= 0) & implies(x <= 1, slope <= 0)
    turns = show(f"{f} turns at 1", implies(x > 0, signs), *quotients(slope))
    zero = show(f"{f} is 0 at 1", start == 0, LN_ONE, *quotients(start))
    mean, xi = mean_value(f)
    return show(f"{f} is least at 1", implies(x > 0, f >= 0), mean, turns.at({x: xi}), zero)


def _product() -> Theorem:
    f = ln(x * y) - ln(x)
    slope = derivative(f)
    flat = show("ln(xy) − ln x is flat", implies((x > 0) & (y > 0), slope == 0), *quotients(slope))
    mean, xi = mean_value(f)
    return show(
        "ln of a product",
        implies((x > 0) & (y > 0) & (z == x * y), ln(z) == ln(x) + ln(y)),
        mean,
        flat.at({x: xi}),
        LN_ONE,
        equals(ln(x), x, 1 * y, y),
        equals(ln(x), x, z, x * y),
    )


PRODUCT = _product()
TANGENT = least_at_one(x - 1 - ln(x))

_RATIONAL = (x - 1) * (5 * x + 1) / (2 * x * (x + 2))
PADE = show(
    "the Padé bound",
    implies(x > 0, 2 * (x + 2) * (x * ln(x) - x + 1) >= 3 * (x - 1) * (x - 1)),
    least_at_one(ln(x) - _RATIONAL),
    *quotients(_RATIONAL),
)

RATIO = show(
    "ln of a ratio",
    implies((x > 0) & (y > 0), (x / y > 0) & (ln(x / y) == ln(x) - ln(y))),
    PRODUCT.at({x: x / y, z: x}),
    *quotients(x / y),
)

MONOTONE = show(
    "ln rises",
    implies((x > 0) & (x <= y), ln(x) <= ln(y)),
    RATIO,
    TANGENT.at({x: x / y}),
    *quotients(x / y),
)
