"""The standard setup, one token at a time, and expectations over any horizon.

At a history h the agent takes the gate with chance ρ(h): 1 at the opening, 0 at a prompt, and the
coin's chance at a slot. `move(h, by, a)` is the chance that `by` takes it and writes token a; what
is left over halts the run. The process is otherwise arbitrary, until a premise ties it down.
"""

from collections.abc import Callable

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import Theorem, assume, induct, show
from uiai_proofs.kernel.terms import START, Function, Term, a, by, implies, when
from uiai_proofs.theory.arithmetic import n, unfold
from uiai_proofs.theory.laws import KL, TV, Pw, Tw, mismatch
from uiai_proofs.theory.mixture import (
    AGENT,
    CLASS,
    LETTERS,
    WORLD,
    N,
    h,
    interventional_mass,
    longer,
    nu,
    p,
    posterior,
    product,
)
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.sums import Linear, fold

rho = Function("ρ", ("History",))
move = Function("move", ("History", "Bool", "Nat"))
slot = Function("slot", ("History",), "Bool")
scored = Function("scored", ("History",), "Bool")
belief = Function("belief", ("History", "Nat"))
mu = Function("μ", (), "Nat")()
r = Function("r", ())()
epsilon = Function("ε", ())()

COIN = assume("ρ is a chance", (rho(h) >= 0) & (rho(h) <= 1))
MOVE = assume("moves have chances", move(h, by, a) >= 0)
AGENT_MOVES = assume("the agent moves only on its turn", Sum(*LETTERS, move(h, AGENT, a)) <= rho(h))

reach = product("reach", move(h, by, a))
REACHED = reach(h) > 0

IN_CLASS = premise((mu < N) & (Tw == nu(mu, h, a)), "world-in-class")
INTERVENTION = premise(
    implies(interventional_mass(h) > 0, belief(h, p) == posterior(h, p)), "intervention"
)
WHOLE_TOKEN = premise(Pw == Sum(*CLASS, belief(h, p) * nu(p, h, a)), "whole-token")
WORLD_MOVES = premise(move(h, WORLD, a) == (1 - rho(h)) * Tw, "blind-coin", "held-gate")
BOUNDED_ODDS = premise(
    (r >= 0) & implies(REACHED & slot(h), rho(h) <= r * (1 - rho(h))), "bounded-odds"
)
OPENING_UNSCORED = premise(scored(h) == slot(h), "opening-unscored")


def onward(value: Term) -> Term:
    """The mean of a value at the next history, with 0 for a run that halts."""
    mean = Sum(*LETTERS, weighted(value))
    return mean.at({by: AGENT}) + mean.at({by: WORLD})


def weighted(value: Term) -> Term:
    return move(h, by, a) * value.at({h: longer})


def expected(name: str, holder: Term, cost: Term) -> Function:
    """E Σ cost over the n tokens after h, paid wherever the gate falls to this holder."""
    chance = rho(h) if holder is AGENT else 1 - rho(h)
    return recursive(name, (n, h), 0, lambda rest: chance * cost + onward(rest(h)))


agent_kl = expected("agent_kl", AGENT, when(scored(h), KL(AGENT, h)))
third_party_kl = expected("third_party_kl", WORLD, when(slot(h), KL(WORLD, h)))
world_kl = expected("world_kl", WORLD, KL(WORLD, h))
mismatches = expected("mismatches", AGENT, when(scored(h), mismatch(AGENT, h)))
large_deviations = expected(
    "large_deviations", AGENT, when(scored(h) & (TV(AGENT, h) > epsilon), 1)
)


def over_horizon(name: str, claim: Callable[[Linear], Term], *facts: Theorem) -> Theorem:
    """A linear relation between values at (n, h) holds for every n, at every h that is reached.

    The hypothesis for n is taken at each next history, weighted, and summed over the tokens by an
    inner induction. The facts, which speak of h alone, then give the relation for n + 1.
    """
    totals: dict[Term, None] = {}

    def itself(value: Term) -> Term:
        if n in value.variables:
            totals[value] = None
        return value

    def step(hypothesis: Theorem) -> list[Theorem]:
        each = show(
            f"{name}, after one move",
            implies(REACHED, claim(weighted)),
            hypothesis.at({h: longer}),
            unfold(reach(longer)),
            MOVE,
        )
        summed = fold(
            f"{name}, over all tokens",
            LETTERS,
            lambda S: implies(REACHED, claim(lambda value: S(weighted(value)))),
            each,
        )
        unfolded = (unfold(total.at({n: n + 1})) for total in totals)
        return [summed.at({by: AGENT}), summed.at({by: WORLD}), *unfolded, *facts]

    invariant = implies(REACHED, claim(itself))
    return induct(name, n, invariant, [*(unfold(t.at({n: 0})) for t in totals), *facts], step)


def from_start(name: str, claim: Callable[[Linear], Term], *facts: Theorem) -> Theorem:
    """`over_horizon`, for the whole run."""
    everywhere = over_horizon(f"{name}, from any history", claim, *facts)
    statement = claim(lambda value: value.at({h: START}))
    return show(name, statement, everywhere.at({h: START}), unfold(reach(START)))
