"""The chance of k or more large deviations, or mistakes, by Markov's inequality."""

from collections.abc import Callable, Sequence

from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import Theorem, induct, show
from uiai_proofs.kernel.terms import START, Function, Term, a, by, implies, variables, when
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
    r,
    rho,
    scored,
    world_move,
)
from uiai_proofs.theory.sums import Linear, fold, one_term

(k,) = variables("k")
agent_halts = define("agent_halts", (h,), rho(h) - Sum(*LETTERS, agent_move))
world_halts = define("world_halts", (h,), 1 - rho(h) - Sum(*LETTERS, world_move))

HALTS = show(
    "each side moves or halts",
    (agent_halts(h) >= 0)
    & (world_halts(h) >= 0)
    & (
        Sum(*LETTERS, agent_move) + Sum(*LETTERS, world_move) + agent_halts(h) + world_halts(h) == 1
    ),
    SIDES,
    unfold(agent_halts(h)),
    unfold(world_halts(h)),
)

enough = when(k <= 0, 1)


class Tail:
    """The chance that an event happens k times or more in the n tokens after h.

    It can happen as the agent writes the token a, or as the agent halts.
    """

    def __init__(self, name: str, on_token: Term, on_halting: Term) -> None:
        self.name, self.on_token, self.on_halting = name, on_token, on_halting
        self.hit = when(on_token, 1)
        self.chance = recursive(name, (n, h, k), enough, self._later)
        self.now = self.chance(n, h, k)
        self.in_range = self._by_horizon(
            "is a chance",
            (self.now >= enough) & (self.now <= 1),
            lambda S, move, after, _: (
                (S(move * after) >= enough * S(move)) & (S(move * after) <= S(move))
            ),
        )
        self.grows = self._by_horizon(
            "grows with the horizon",
            self.now <= self.chance(n + 1, h, k),
            lambda S, move, after, _: S(move * after) <= S(move * after.at({n: n + 1})),
            base=[self.in_range.at({n: n + 1}).at({n: 0})],
            step=[unfold(self.chance(n + 1 + 1, h, k))],
        )

    def markov(self, mean: Function, *facts: Theorem) -> Theorem:
        """k · chance ≤ mean, if the facts show that the mean grows by the event's chance at h."""

        def bound(S: Linear, move: Term, after: Term, by_agent: bool) -> Term:
            onward = S(move * mean(n, acted if by_agent else seen))
            return k * S(move * after) <= (onward + S(move * self.hit) if by_agent else onward)

        return self._by_horizon(
            "obeys Markov's inequality",
            k * self.now <= mean(n, h),
            bound,
            base=[unfold(mean(0, h))],
            step=[unfold(mean(n + 1, h)), *facts],
            each=[self.in_range],
        ).at({h: START})

    def _later(self, rest: Callable[..., Term]) -> Term:
        return (
            Sum(*LETTERS, agent_move * rest(acted, k - self.hit))
            + agent_halts(h) * when(k <= when(self.on_halting, 1), 1)
            + Sum(*LETTERS, world_move * rest(seen, k))
            + world_halts(h) * enough
        )

    def _by_horizon(
        self,
        label: str,
        invariant: Term,
        bound: Callable[[Linear, Term, Term, bool], Term],
        base: Sequence[Theorem] = (),
        step: Sequence[Theorem] = (),
        each: Sequence[Theorem] = (),
    ) -> Theorem:
        """Induction on n. The hypothesis and `each`, after a move, give `bound` on a side's sum."""
        name = f"{self.name} {label}"

        def side(shorter: Theorem, by_agent: bool) -> Theorem:
            move, at = (
                (agent_move, {h: acted, k: k - self.hit}) if by_agent else (world_move, {h: seen})
            )
            after = self.now.at(at)
            one = show(
                f"{name}, after one move",
                bound(lambda value: value, move, after, by_agent),
                MOVE.at({by: AGENT if by_agent else WORLD}),
                *(fact.at(at) for fact in (shorter, *each)),
            )
            return fold(
                f"{name}, over all tokens", LETTERS, lambda S: bound(S, move, after, by_agent), one
            )

        unfolded = unfold(self.chance(n + 1, h, k))
        return induct(
            name,
            n,
            invariant,
            [unfold(self.chance(0, h, k)), *base],
            lambda shorter: [unfolded, side(shorter, True), side(shorter, False), HALTS, *step],
        )


deviations = Tail("deviations_tail", scored(h) & large, scored(h) & large)
DEVIATIONS = show(
    "the tail of large deviations",
    2 * epsilon * epsilon * k * deviations.chance(n, START, k) <= r * C,
    deviations.markov(
        large_deviations,
        fold(
            "each token deviates alike",
            LETTERS,
            lambda S: S(agent_move * deviations.hit) == deviations.hit * S(agent_move),
        ),
        unfold(agent_halts(h)),
    ),
    DEVIATION_BOUND,
)

DRAWS = premise(
    "the agent draws its token from P",
    implies(scored(h), agent_move == rho(h) * Pa),
    "probability-matching",
)
mistakes = Tail("mistakes_tail", scored(h) & (Ta == 0), scored(h))
AT_MOST_ONE = show(
    "no token has a chance above 1",
    implies(a < A(h), Ta <= 1),
    one_term("one token's chance", LETTERS, Ta, CHANCES.at({by: AGENT})),
    COMPLETED.at({by: AGENT}),
)
MISTAKES = show(
    "the tail of mistakes",
    k * mistakes.chance(n, START, k) <= r * C,
    mistakes.markov(
        mismatches,
        fold(
            "a token that the world would not write is a mismatch",
            LETTERS,
            lambda S: (
                S(agent_move * mistakes.hit) <= when(scored(h), S(agent_move) - rho(h) * S(Ta * Pa))
            ),
            AT_MOST_ONE,
            DRAWS,
            MOVE.at({by: AGENT}),
        ),
        unfold(agent_halts(h)),
        unfold(mismatch(AGENT, h)),
    ),
    MISTAKE_BOUND,
)
