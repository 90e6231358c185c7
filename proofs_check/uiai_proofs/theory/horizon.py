"""Induction on the horizon: what holds at each next history also holds in the mean."""

from collections.abc import Callable

from uiai_proofs.kernel.rules import Theorem, equals, induct, show
from uiai_proofs.kernel.terms import (
    START,
    Function,
    Term,
    Unsound,
    build,
    by,
    implies,
    subterms,
    term,
    variables,
    when,
)
from uiai_proofs.theory.arithmetic import equation_for, n, powers, unfold
from uiai_proofs.theory.mixture import AGENT, LETTERS, WORLD, h, longer
from uiai_proofs.theory.process import MOVE, REACHED, onward, reach, weighted
from uiai_proofs.theory.schedule import NEXT, SAME_COUNT, slots
from uiai_proofs.theory.sums import Linear, fold

(_COUNT,) = variables("count′", "Nat")
"""Stands for slots(n, h) in a claim. It is the same after every move, so it needs no mean."""


def averaged(name: str, claim: Callable[[Linear], Term], *facts: Theorem) -> Theorem:
    """A linear relation between means at the next history, from facts about then(h, by, a)."""
    each = show(
        f"{name}, after one move",
        implies(REACHED, claim(weighted)),
        *facts,
        unfold(reach(longer)),
        MOVE,
    )
    summed = fold(
        f"{name}, over all tokens",
        LETTERS,
        lambda S: implies(REACHED, claim(lambda value: S(weighted(value)))),
        each,
    )
    sides = summed.at({by: AGENT}), summed.at({by: WORLD})
    return show(f"{name}, in the mean", implies(REACHED, claim(onward)), *sides)


def from_any_history(name: str, claim: Term, *facts: Theorem) -> Theorem:
    """A relation between values at (n, h) holds for every n, at every h that is reached.

    The hypothesis for n is taken at each next history, and averaged. The facts, which speak of h,
    then give the relation for n + 1.
    """
    if h not in term(claim).variables:
        raise Unsound(f"{name}: state the claim at (n, h), and not at START")
    totals = [part for part in subterms(claim) if n in part.variables]

    def unfolded(horizon: Term) -> list[Theorem]:
        equations = (equation_for(total.at({n: horizon})) for total in totals)
        return [equation for equation in equations if equation]

    counted, ahead = _with_count(claim), slots(n, NEXT)

    def step(hypothesis: Theorem) -> list[Theorem]:
        known = [hypothesis.at({h: longer})]
        if counted is not claim:
            known += [SAME_COUNT, equals(counted.at({h: longer}), _COUNT, slots(n, longer), ahead)]
        mean = averaged(name, lambda E: _mean(counted, E).at({_COUNT: ahead}), *known)
        return [mean, *unfolded(n + 1), *powers(mean.statement, claim.at({n: n + 1})), *facts]

    base = [*unfolded(term(0)), *powers(claim.at({n: 0})), *facts]
    return induct(name, n, implies(REACHED, claim), base, step)


def from_start(name: str, claim: Term, *facts: Theorem) -> Theorem:
    """`from_any_history`, for the whole run: the claim with START for h."""
    everywhere = from_any_history(f"{name}, from any history", claim, *facts)
    return show(name, claim.at({h: START}), everywhere.at({h: START}), unfold(reach(START)))


def _with_count(part: Term) -> Term:
    return _COUNT if part is slots(n, h) else build(part.head, *map(_with_count, part.arguments))


def _mean(part: Term, E: Linear) -> Term:
    """The mean of each side of each comparison, taken inside sums and past constant factors."""
    head, arguments = part.head, part.arguments
    if h not in part.variables:
        return part if part.sort == "Bool" or head == 0 else part * E(term(1))
    if part.sort == "Bool" and isinstance(head, Function):
        raise Unsound(f"{part} has no mean; put it inside a value, as in when({part}, x, y)")
    if part.sort == "Bool" or head in ("+", "-"):
        return build(head, *(_mean(each, E) for each in arguments))
    if head == "*" and h not in arguments[0].variables:
        return arguments[0] * _mean(arguments[1], E)
    if head == "*" and h not in arguments[1].variables:
        return _mean(arguments[0], E) * arguments[1]
    if head == "ite" and h not in arguments[0].variables:
        return when(arguments[0], _mean(arguments[1], E), _mean(arguments[2], E))
    return E(part)
