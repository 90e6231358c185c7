"""The chance of k or more large deviations, or mistakes, by Markov's inequality."""

from collections.abc import Callable

from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import Theorem, equals, induct, show
from uiai_proofs.kernel.terms import (
    START,
    Function,
    Term,
    a,
    by,
    implies,
    then,
    variables,
    when,
)
from uiai_proofs.theorems.bounds import C
from uiai_proofs.theorems.mistakes import DEVIATION_BOUND, MISTAKE_BOUND
from uiai_proofs.theory.arithmetic import n, unfold, x, y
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
    onward,
    r,
    rho,
    scored,
    world_move,
)
from uiai_proofs.theory.sums import Linear, fold, one_term

(k,) = variables("k")
agent_halts = define("agent_halts", (h,), rho(h) - Sum(*LETTERS, agent_move))
world_halts = define("world_halts", (h,), 1 - rho(h) - Sum(*LETTERS, world_move))
moves = Sum(*LETTERS, agent_move) + Sum(*LETTERS, world_move)
HALTS = show(
    "each side moves or halts",
    (agent_halts(h) >= 0) & (world_halts(h) >= 0) & (moves + agent_halts(h) + world_halts(h) == 1),
    SIDES,
    *map(unfold, (agent_halts(h), world_halts(h))),
)
enough = when(k <= 0, 1)
ON_HALTING = show(
    "Markov's inequality for y events that have the chance x",
    implies((x >= 0) & (y >= 0), k * (x * when(k <= y, 1)) <= x * y),
)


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


def markov(
    chance: Function, on_token: Term, on_halting: Term, mean: Function, *facts: Theorem
) -> Theorem:
    """k · chance ≤ mean, if the facts show that the mean grows by the event's chance at h."""
    name, hit = f"{chance.name} obeys Markov's inequality", when(on_token, 1)

    def side(shorter: Theorem, holder: Term, left: Term) -> Theorem:
        """`left` is how many events must still come after this side's move."""
        taken, later = move(h, holder, a), then(h, holder, a)
        after = chance(n, later, left)

        def bound(S: Linear) -> Term:
            paid = S(taken * mean(n, later)) + (S(taken * hit) if holder is AGENT else 0)
            return (S(taken * after) <= S(taken)) & (k * S(taken * after) <= paid)

        known = shorter.at({h: later, k: left}), MOVE.at({by: holder})
        one = show(f"{name}, after one move", bound(lambda value: value), *known)
        return fold(f"{name}, over all tokens", LETTERS, bound, one)

    def step(shorter: Theorem) -> list[Theorem]:
        now = chance(n + 1, h, k)
        unfolded = unfold(now)
        known = unfolded, side(shorter, AGENT, k - hit), side(shorter, WORLD, k), HALTS
        last = when(on_halting, 1)
        total = Sum(*LETTERS, agent_move * hit) + agent_halts(h) * last + onward(mean(n, h))
        return [
            show(f"{chance.name} is at most 1", now <= 1, *known),
            show(
                f"{name}, in parts",
                k * now <= total,
                *known,
                equals(k * x, x, *unfolded.statement.arguments),
                ON_HALTING.at({x: agent_halts(h), y: last}),
                ON_HALTING.at({x: world_halts(h), y: 0}),
            ),
            show(
                f"{mean.name} counts each event",
                total <= mean(n + 1, h),
                *map(unfold, (mean(n + 1, h), agent_halts(h))),
                *facts,
            ),
        ]

    invariant = (chance(n, h, k) <= 1) & (k * chance(n, h, k) <= mean(n, h))
    base = unfold(chance(0, h, k)), unfold(mean(0, h))
    return induct(name, n, invariant, base, step).at({h: START})


deviates = scored(h) & large
deviations_tail = tail("deviations_tail", deviates, deviates)
DEVIATIONS = show(
    "the tail of large deviations",
    2 * epsilon * epsilon * k * deviations_tail(n, START, k) <= r * C,
    markov(
        deviations_tail,
        deviates,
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
        scored(h),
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
