"""The order of prompts, 0 0 1 0 2 1 3 0 4 …: slot 2ʲ · (2u + 1) has prompt number u."""

from uiai_proofs.kernel.definitions import define, recursive
from uiai_proofs.kernel.rules import Theorem, equals, induct, show
from uiai_proofs.kernel.terms import FALSE, Term, implies, term, variables, when
from uiai_proofs.theory.arithmetic import by_recursion, m, n, unfold
from uiai_proofs.theory.sums import DISCRETE, same_or_apart

i, j, u = variables("i j u", "Nat")

odd = recursive("odd", (i,), FALSE, lambda before: ~before(), "Bool")
half = recursive("half", (i,), 0, lambda before: before() + when(odd(i), 1), "Nat")
halved = recursive("halved", (n, i), 0, lambda rest: when(odd(i), half(i), rest(half(i))), "Nat")
"""Halves i until it was odd, at most n times."""
dovetail = define("dovetail", (i,), halved(i, i))
visit = recursive("visit", (j, u), 2 * u + 1, lambda before: 2 * before(u), "Nat")

HALVES = by_recursion(
    "a number is twice its half, and 1 if it is odd",
    i == 2 * half(i) + when(odd(i), 1),
    [odd(i), half(i)],
)
PARITY = show(
    "in one way only",
    implies(i == 2 * m, ~odd(i) & (half(i) == m))
    & implies(i == 2 * m + 1, odd(i) & (half(i) == m)),
    HALVES,
    *same_or_apart(m, half(i)),
)


def _halving(name: str, visits: Term, *facts: Theorem) -> Theorem:
    """With more than so many halvings, that visit leads to u."""
    slot = visit(visits, u)
    enough = implies(n > visits, halved(n, slot) == u)
    return induct(
        name, n, enough, [], lambda _: [unfold(halved(n + 1, slot)), unfold(slot), *facts]
    )


HALVED = induct(
    "each visit halves to its prompt",
    j,
    implies(n > j, halved(n, visit(j, u)) == u),
    [_halving("the first visit is odd", term(0), PARITY.at({i: visit(0, u), m: u}))],
    lambda earlier: [
        _halving(
            "a later visit is twice the one before",
            j + 1,
            earlier,
            PARITY.at({i: visit(j + 1, u), m: visit(j, u)}),
            equals(halved(n, i), i, half(visit(j + 1, u)), visit(j, u)),
        )
    ],
)
LATE = by_recursion("the visits come ever later", visit(j, u) >= j + 1, [visit(j, u)])
RECURS = show(
    "each prompt comes back after any slot",
    (visit(j, u) > j) & (dovetail(visit(j, u)) == u),
    LATE,
    HALVED.at({n: visit(j, u)}),
    unfold(dovetail(visit(j, u))),
)
EARLY = induct(
    "an early slot has an early prompt",
    n,
    implies(i >= 1, 2 * halved(n, i) + 1 <= i),
    [unfold(halved(0, i))],
    lambda fewer: [
        fewer.at({i: half(i)}),
        unfold(halved(n + 1, i)),
        HALVES,
        DISCRETE.at({m: half(i), n: 0}),
    ],
)
NEW = show(
    "new prompts come arbitrarily late",
    (dovetail(2 * u + 1) == u) & implies((i >= 1) & (i < 2 * u + 1), dovetail(i) != u),
    RECURS.at({j: 0}),
    unfold(visit(0, u)),
    equals(dovetail(i), i, visit(0, u), 2 * u + 1),
    EARLY.at({n: i}),
    unfold(dovetail(i)),
)
