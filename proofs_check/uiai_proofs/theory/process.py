"""The standard setup, one token at a time, and expectations over any horizon.

At a history h the agent takes the gate with chance ρ(h): 1 at the opening, 0 at a prompt, and the
coin's chance at a slot. `move(h, by, a)` is the chance that `by` takes it and writes token a; what
is left over halts the run. The process is otherwise arbitrary, until a premise ties it down.
"""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import assume, show
from uiai_proofs.kernel.terms import (
    Function,
    Operand,
    Term,
    Unsound,
    a,
    by,
    implies,
    term,
    when,
)
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.extended import Extended, by_parts
from uiai_proofs.theory.laws import COMPLETED, KL, TV, KL_from, Pw, Tw, mismatch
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
from uiai_proofs.theory.sums import fold

rho = Function("ρ", ("History",))
move = Function("move", ("History", "Bool", "Nat"))
slot = Function("slot", ("History",), "Bool")
scored = Function("scored", ("History",), "Bool")
belief = Function("belief", ("History", "Nat"))
mu = Function("μ", (), "Nat")()
r = Function("r", ())()
epsilon = Function("ε", ())()

agent_move, world_move = move(h, AGENT, a), move(h, WORLD, a)

COIN = assume("ρ is a chance", (rho(h) >= 0) & (rho(h) <= 1))
MOVE = assume("moves have chances", move(h, by, a) >= 0)
AGENT_MOVES = assume("the agent moves only on its turn", Sum(*LETTERS, agent_move) <= rho(h))

reach = product("reach", move(h, by, a))
REACHED = reach(h) > 0

IN_CLASS = premise("the world is in the class", (mu < N) & (Tw == nu(mu, h, a)), "world-in-class")
INTERVENTION = premise(
    "only the world's tokens are evidence",
    implies(interventional_mass(h) > 0, belief(h, p) == posterior(h, p)),
    "intervention",
)
WHOLE_TOKEN = premise(
    "the agent mixes whole tokens",
    Pw == Sum(*CLASS, belief(h, p) * nu(p, h, a)),
    "whole-token",
    "probability-matching",
)
WORLD_MOVES = premise(
    "the coin is blind and the gate is held",
    world_move == (1 - rho(h)) * Tw,
    "blind-coin",
    "held-gate",
)
SOMETIMES_SHOWN = premise(
    "each slot may be shown", implies(REACHED & slot(h), rho(h) < 1), "sometimes-shown"
)
BOUNDED_ODDS = premise(
    "the odds are at most r",
    (r >= 0) & implies(REACHED & slot(h), rho(h) <= r * (1 - rho(h))),
    "sometimes-shown",
    "bounded-odds",
)
OPENING_UNSCORED = premise("only slots are scored", scored(h) == slot(h), "opening-unscored")


def onward(value: Operand) -> Term:
    """The mean of a value at the next history, with 0 for a run that halts."""
    if not term(value).variables.isdisjoint({by, a}):
        raise Unsound(f"by and a stand for the next move, so put values for them in {value}")
    mean = Sum(*LETTERS, weighted(value))
    return mean.at({by: AGENT}) + mean.at({by: WORLD})


def weighted(value: Operand) -> Term:
    return move(h, by, a) * term(value).at({h: longer})


SIDES = show(
    "each side moves only on its turn",
    (Sum(*LETTERS, agent_move) <= rho(h)) & (Sum(*LETTERS, world_move) <= 1 - rho(h)),
    fold(
        "the world's moves", LETTERS, lambda S: S(world_move) == (1 - rho(h)) * S(Tw), WORLD_MOVES
    ),
    AGENT_MOVES,
    COMPLETED.at({by: WORLD}),
    COIN,
)
_going_on = fold(
    "the chance that one side moves",
    LETTERS,
    lambda S: (S(weighted(1)) >= 0) & (S(weighted(1)) == S(move(h, by, a))),
    MOVE,
)
GOING_ON = show(
    "the run goes on with some chance",
    (onward(1) >= 0) & (onward(1) <= 1),
    *(_going_on.at({by: side}) for side in (AGENT, WORLD)),
    SIDES,
)


def expected(name: str, cost: Term, *others: Term) -> Function:
    """E Σ cost over the n tokens after h, as a function of n, h and any other parameters."""
    if loose := sorted(map(str, _finite(cost).variables - {h, *others})):
        raise Unsound(f"a cost depends on h alone; put a value for {' and '.join(loose)}")
    return recursive(name, (n, h, *others), 0, lambda rest: cost + onward(rest(h, *others)))


def in_agent_slot(cost: Term) -> Term:
    return rho(h) * when(scored(h), _finite(cost))


def in_world_slot(cost: Term) -> Term:
    return (1 - rho(h)) * when(slot(h), _finite(cost))


def _finite(cost: Term) -> Term:
    if isinstance(cost, Extended):
        raise Unsound(f"a cost that may be ∞ is summed with by_parts: {cost}")
    return term(cost)


def over_agent_slots(name: str, cost: Term) -> Function:
    return expected(name, in_agent_slot(cost))


def over_world_slots(name: str, cost: Term) -> Function:
    return expected(name, in_world_slot(cost))


large = TV(AGENT, h) > epsilon

agent_kl = by_parts("agent_kl", KL(AGENT, h), over_agent_slots)
third_party_kl = by_parts("third_party_kl", KL(WORLD, h), over_world_slots)
world_kl = by_parts("world_kl", (1 - rho(h)) * KL(WORLD, h), expected)
world_kl_from = by_parts(
    "world_kl_from", (1 - rho(h)) * KL_from(h, p), lambda name, part: expected(name, part, p)
)
mismatches = over_agent_slots("mismatches", mismatch(AGENT, h))
large_deviations = over_agent_slots("large_deviations", when(large, 1))
