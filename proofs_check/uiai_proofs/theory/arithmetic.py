"""Division, powers, and unfolding definitions."""

from collections.abc import Sequence

from uiai_proofs.kernel.definitions import define, recursive
from uiai_proofs.kernel.rules import Theorem, assume, definition, equals, induct, show
from uiai_proofs.kernel.terms import (
    QUOTIENT,
    Function,
    Term,
    Unsound,
    constructors,
    implies,
    subterms,
    term,
    variables,
)
from uiai_proofs.theory.extended import Extended

x, y, z = variables("x y z")
m, n = variables("m n", "Nat")

DIVISION = assume("division", implies(y != 0, x / y * y == x))
"""Nothing is known of x/0, so a proof must show that each denominator it relies on is not 0."""


def quotients(*terms: Term) -> list[Theorem]:
    """What each quotient in these terms means."""
    found = [part.arguments for part in subterms(*terms) if part.head is QUOTIENT]
    return [DIVISION.at({x: top, y: bottom}) for top, bottom in found]


def equation_for(value: Term) -> Theorem | None:
    """The defining equation that has this value on its left, if there is one."""
    if isinstance(value.head, Function):
        for case, equation in enumerate(value.head.equations):
            if (values := match(equation.arguments[0], value)) is not None:
                return definition(value.head, case).at(values)
    return None


def unfold(value: Term | Extended) -> Theorem:
    """What a defined function is at these arguments."""
    if isinstance(value, Extended):
        real, inf = map(unfold, value)
        return show(f"both parts of {real.name}", real.statement & inf.statement, real, inf)
    if equation := equation_for(term(value)):
        return equation
    raise Unsound(
        f"no definition has {value} on its left; "
        "a recursion unfolds at 0 or n + 1, or at START or then(h, by, a)"
    )


def by_recursion(
    name: str, invariant: Term, values: list[Term], *facts: Theorem, base: Sequence[Theorem] = ()
) -> Theorem:
    """Induction on the variable that these values recur on. The facts are for the step."""
    on = values[0].arguments[0]
    first, later = ([unfold(t.at({on: at})) for t in values] for at in constructors(on))
    return induct(name, on, invariant, [*first, *base], lambda less: [less, *later, *facts])


def match(pattern: Term, value: Term) -> dict[Term, Term] | None:
    """The values for the variables of a pattern, each of which occurs once, that give this term."""
    if pattern in pattern.variables:
        return {pattern: value}
    if pattern.head != value.head:
        return None
    values: dict[Term, Term] = {}
    for part in map(match, pattern.arguments, value.arguments):
        if part is None:
            return None
        values |= part
    return values


repeated = recursive("repeated", (n, x), 1, lambda fewer: x * fewer(x))
power = define("power", (x, n), repeated(n, x))
POWER = show(
    "the laws of powers",
    implies(m == 0, power(x, m) == 1)
    & implies(m == n, power(x, m) == power(x, n))
    & implies(m == n + 1, power(x, m) == x * power(x, n))
    & implies((x >= 0) & (x <= 1), (power(x, n) >= 0) & (power(x, n) <= 1)),
    by_recursion(
        "a power of a chance is a chance",
        implies((x >= 0) & (x <= 1), (repeated(n, x) >= 0) & (repeated(n, x) <= 1)),
        [repeated(n, x)],
    ),
    *map(unfold, (power(x, m), power(x, n), repeated(0, x), repeated(n + 1, x))),
    *(equals(repeated(m, x), m, m, other) for other in (term(0), n, n + 1)),
)


def powers(*terms: Term) -> list[Theorem]:
    """The laws of powers, for each two powers of one base in these terms."""
    found = [part.arguments for part in subterms(*terms) if part.head is power]
    return [
        POWER.at({x: base, m: one, n: other})
        for base, one in found
        for other_base, other in found
        if base is other_base
    ]
