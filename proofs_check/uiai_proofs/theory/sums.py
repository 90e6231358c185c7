"""Finite sums of any length. Each rule here is an induction that the kernel checks."""

from collections.abc import Callable
from typing import TypeAlias

from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import Theorem, equals, induct, show
from uiai_proofs.kernel.terms import TRUE, Term, implies, variables, when
from uiai_proofs.theory.arithmetic import by_recursion, m, n, unfold

Linear: TypeAlias = Callable[[Term], Term]
"""Takes a summand to its sum so far."""

DISCRETE = induct(
    "no natural number lies between n and n + 1",
    m,
    (m <= n) | (m >= n + 1),
    [],
    lambda less: [
        induct("the same for m + 1", n, (m + 1 <= n) | (m + 1 >= n + 1), [], lambda _: [less])
    ],
)


def same_or_apart(one: Term, other: Term) -> list[Theorem]:
    """Two natural numbers are equal, or differ by at least 1."""
    return [DISCRETE.at({m: one, n: other}), DISCRETE.at({m: other, n: one})]


def fold(
    name: str,
    over: tuple[Term, Term],
    invariant: Callable[[Linear], Term],
    *facts: Theorem | Callable[[Linear], Theorem],
) -> Theorem:
    """An invariant of the partial sums holds of the whole sums.

    `over` is the index and its bound. The facts are about the summands at that index; one that
    also speaks of the sums so far is given as a function, like the invariant.
    """
    index, bound = over
    (k,) = variables(f"{index}′", "Nat")
    sums: dict[Term, None] = {}

    def so_far(summand: Term) -> Term:
        sums[Sum(index, k, summand)] = None
        return Sum(index, k, summand)

    partial = implies(k <= bound, invariant(so_far))
    known = [fact if isinstance(fact, Theorem) else fact(so_far) for fact in facts]
    lemma = induct(
        name,
        k,
        partial,
        [
            *(unfold(total.at({k: 0})) for total in sums),
            *(fact for fact in known if index not in fact.statement.variables),
        ],
        lambda hypothesis: [
            hypothesis,
            *(unfold(total.at({k: k + 1})) for total in sums),
            *(fact.at({index: k}) for fact in known),
        ],
    )
    return show(name, invariant(lambda summand: Sum(index, bound, summand)), lemma.at({k: bound}))


def one_term(
    name: str, over: tuple[Term, Term], summand: Term, *facts: Theorem, given: Term = TRUE
) -> Theorem:
    """A sum is at least any one of its terms, if the facts make them all nonnegative."""
    index, bound = over
    (k,) = variables(f"{index}′", "Nat")
    positive = show(f"{name}: no term is negative", implies(given, summand >= 0), *facts)
    total = Sum(index, k, summand)
    lemma = by_recursion(
        name,
        implies(given, when(index < k, summand) <= total),
        [total],
        positive.at({index: k}),
        *same_or_apart(index, k),
        equals(summand, index, index, k),
    )
    statement = implies(given & (index < bound), summand <= Sum(index, bound, summand))
    return show(name, statement, lemma.at({k: bound}))


def exchange(
    name: str, outer: tuple[Term, Term], inner: tuple[Term, Term], weight: Term, value: Term
) -> Theorem:
    """Σ_outer Σ_inner weight · value = Σ_inner weight · Σ_outer value, for a weight by inner."""
    index, bound = inner
    mixed, swapped = Sum(index, m, weight * value), Sum(index, m, weight * Sum(*outer, value))
    none, more = mixed.at({m: 0}), mixed.at({m: m + 1})
    last_weight, last = weight.at({index: m}), value.at({index: m})
    empty = fold(f"{name}, no terms", outer, lambda S: S(none) == 0, unfold(none))
    longer = fold(
        f"{name}, one term more",
        outer,
        lambda S: S(more) == S(mixed) + last_weight * S(last),
        unfold(more),
    )
    exchanged = by_recursion(name, Sum(*outer, mixed) == swapped, [swapped], longer, base=[empty])
    return exchanged.at({m: bound})
