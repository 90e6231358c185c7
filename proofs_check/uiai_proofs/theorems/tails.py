"""The chance of k or more large deviations, or mistakes, by Markov's inequality."""

from collections.abc import Callable

from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import Theorem, induct, show
from uiai_proofs.kernel.terms import START, Function, Term, a, by, implies, then, variables, when
from uiai_proofs.theorems.bounds import C
from uiai_proofs.theorems.mistakes import DEVIATION_BOUND, MISTAKE_BOUND
from uiai_proofs.theory.arithmetic import n, unfold
from uiai_proofs.theory.laws import CHANCES, COMPLETED, Pa, Ta, mismatch
from uiai_proofs.theory.mixture import AGENT, LETTERS, WORLD, A, acted, h, seen
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import (
    MOVE,
    SIDES,
    agent_move,
    epsilon,
    large,
    large_deviations,
    mismatches,
    move,
    r,
    rho,
    scored,
    world_move,
)
from uiai_proofs.theory.sums import Linear, fold, one_term

(k,) = variables("k")
agent_halts = define("agent_halts", (h,), rho(h) - Sum(*LETTERS, agent_move))
world_halts = define("world_halts", (h,), 1 - rho(h) - Sum(*LETTERS, world_move))
enough = when(k <= 0, 1)


def tail(name: str, on_token: Term, on_halting: Term) -> Function:
    """The chance that an event happens k times or more in the n tokens after h.

    It can happen as the agent writes the token a, or as the agent halts.
    """

    def later(rest: Callable[..., Term]) -> Term:
        return (
            Sum(*LETTERS, agent_move * rest(acted, k - when(on_token, 1)))
            + agent_halts(h) * when(k <= when(on_halting, 1), 1)
            + Sum(*LETTERS, world_move * rest(seen, k))
            + world_halts(h) * enough
        )

    return recursive(name, (n, h, k), enough, later)


def markov(chance: Function, on_token: Term, mean: Function, *facts: Theorem) -> Theorem:
    """k · chance ≤ mean, if the facts show that the mean grows by the event's chance at h."""
    name, hit = f"{chance.name} obeys Markov's inequality", when(on_token, 1)

    def side(shorter: Theorem, holder: Term, left: Term) -> Theorem:
        """`left` is how many events must still come after this side's move."""
        step, later = move(h, holder, a), then(h, holder, a)
        after = chance(n, later, left)

        def bound(S: Linear) -> Term:
            paid = S(step * mean(n, later)) + (S(step * hit) if holder is AGENT else 0)
            return (S(step * after) <= S(step)) & (k * S(step * after) <= paid)

        known = shorter.at({h: later, k: left}), MOVE.at({by: holder})
        one = show(f"{name}, after one move", bound(lambda value: value), *known)
        return fold(f"{name}, over all tokens", LETTERS, bound, one)

    unfolded = chance(n + 1, h, k), mean(n + 1, h), agent_halts(h), world_halts(h)
    return induct(
        name,
        n,
        (chance(n, h, k) <= 1) & (k * chance(n, h, k) <= mean(n, h)),
        [unfold(chance(0, h, k)), unfold(mean(0, h))],
        lambda shorter: [
            side(shorter, AGENT, k - hit),
            side(shorter, WORLD, k),
            *map(unfold, unfolded),
            SIDES,
            *facts,
        ],
    ).at({h: START})


deviates = scored(h) & large
deviations_tail = tail("deviations_tail", deviates, deviates)
DEVIATIONS = show(
    "the tail of large deviations",
    2 * epsilon * epsilon * k * deviations_tail(n, START, k) <= r * C,
    markov(
        deviations_tail,
        deviates,
        large_deviations,
        fold(
            "each token deviates alike",
            LETTERS,
            lambda S: S(agent_move * when(deviates, 1)) == when(deviates, 1) * S(agent_move),
        ),
    ),
    DEVIATION_BOUND,
)

DRAWS = premise(
    "the agent draws its token from P",
    implies(scored(h), agent_move == rho(h) * Pa),
    "probability-matching",
)
errs = scored(h) & (Ta == 0)
mistakes_tail = tail("mistakes_tail", errs, scored(h))
AT_MOST_ONE = show(
    "no token has a chance above 1",
    implies(a < A(h), Ta <= 1),
    one_term("one token's chance", LETTERS, Ta, CHANCES.at({by: AGENT})),
    COMPLETED.at({by: AGENT}),
)
MISTAKES = show(
    "the tail of mistakes",
    k * mistakes_tail(n, START, k) <= r * C,
    markov(
        mistakes_tail,
        errs,
        mismatches,
        fold(
            "a token that the world would not write is a mismatch",
            LETTERS,
            lambda S: (
                S(agent_move * when(errs, 1))
                <= when(scored(h), S(agent_move) - rho(h) * S(Ta * Pa))
            ),
            AT_MOST_ONE,
            DRAWS,
            MOVE.at({by: AGENT}),
        ),
        unfold(mismatch(AGENT, h)),
    ),
    MISTAKE_BOUND,
)
