"""A user's agent or coin is asked about each belief, while `evaluate` runs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import lcm

import numpy as np

from uiai.evaluator.arrays import Array, Memo, objects
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.coins import Part
from uiai.evaluator.contexts import Table
from uiai.evaluator.sheets import HALT, Ratios, Sheet
from uiai.evaluator.tokens import spelled
from uiai.inputs import at_history, check_repeat
from uiai.model.history import History
from uiai.model.mixture import Mixture
from uiai.model.schedule import SLOT, Stage
from uiai.numbers.rational import ZERO

CALL_MOVES = 60  # of a user's function, for each hypothesis or token that it is given
REPEATS = 8  # so many of a function's first answers are asked for twice


class Answers:
    def __init__(self, beliefs: Beliefs, history: Callable[[Stage, int], History]) -> None:
        """`history` says how a belief is reached at a stage, for the error if a function fails."""
        self.beliefs, self.history = beliefs, history
        self._shares = Memo(beliefs.work, np.intp)
        self._policies: dict[Table, Memo] = {}

    def mixtures(self, ids: Array, on_demand: bool = False) -> Iterator[Mixture | None]:
        """Beliefs of one width, as a user's function gets them. None after impossible evidence."""
        contexts = self.beliefs.contexts
        states, hypotheses = contexts.states, contexts.instance.hypotheses
        numbers = contexts.generators_states(self.beliefs.context[ids])[1:].T.tolist()
        for alive, weights in zip(numbers, self.beliefs.weights(ids).T.tolist(), strict=True):
            self.beliefs.work.charge(CALL_MOVES * len(alive))
            pairs = zip(alive, weights, strict=True)
            members = tuple([(states.owners[n], w, states.states[n]) for n, w in pairs])
            yield None if alive == [states.mute] else hypotheses.belief_at(members, on_demand)

    def shares(self, part: Part, ids: Array, contexts: Array | None = None) -> Array:
        """The number of each belief's shares. If all are the same, it may be given only once."""
        beliefs = self.beliefs
        coins, coin = beliefs.contexts.coins, beliefs.contexts.instance.gate.rho
        if part.share is not None:
            return np.array([part.share])
        if not (part.stage is SLOT and coin.sees_belief):
            contexts = beliefs.context[ids] if contexts is None else contexts
            return beliefs.contexts.shares(part, contexts)
        new = self._shares.missing(ids)
        for places, _ in beliefs.batches(new):
            found: list[int] = []
            with at_history(lambda: self.history(SLOT, new[places[len(found)]])):  # noqa: B023
                for belief in self.mixtures(new[places]):
                    rho = coin.rho((), 0, belief)
                    if len(self._shares) + len(found) < REPEATS:
                        check_repeat("coin", vars(coin)["function"], rho, coin.rho((), 0, belief))
                    found.append(coins.number(SLOT, rho))
            self._shares[new[places]] = np.array(found)
        return self._shares[ids]

    def policy(self, table: Table, stage: Stage, sheet: Sheet, ids: Array) -> Ratios:
        """P, completed, where it takes a call of the agent."""
        if table not in self._policies:
            self._policies[table] = Memo(self.beliefs.work, object)
        memo, kind, instance = self._policies[table], table.kind, self.beliefs.contexts.instance
        if (lacks := memo.lacks(ids)).any():
            new = ids[lacks]
            found: list[list[int]] = []
            spellings = np.broadcast_to(sheet.spellings, (len(sheet.spellings), len(ids)))
            beliefs = self.mixtures(new, kind.on_demand)
            with at_history(lambda: self.history(stage, new[len(found)])):
                for belief, column in zip(beliefs, spellings.T[lacks].tolist(), strict=True):
                    law = {}
                    if belief is not None and 0 not in column:  # 0 is the empty rest of a token
                        ask = partial(instance.pi.law, belief, kind.rule, stage.is_action)
                        law = ask()
                        if len(memo) + len(found) < REPEATS:
                            check_repeat("agent", kind.policy.law, law, ask())
                    found.append(_in_integers(law, column, instance.alphabet))
            self.beliefs.work.charge(CALL_MOVES * len(new) * len(spellings), 60 * len(new))
            memo[new] = objects(found).T
        answers = memo[ids]
        return answers[1 : 1 + len(sheet.spellings)], answers[0]


def _in_integers(
    law: dict[tuple[str, ...], Fraction], spellings: list[int], alphabet: tuple[str, ...]
) -> list[int]:
    """A common denominator, and then the numerator of each column."""
    unit = lcm(*[chance.denominator for chance in law.values()])
    chances = [law.get(spelled(s, alphabet), ZERO) if s > 0 else ZERO for s in spellings]
    counts = [chance.numerator * (unit // chance.denominator) for chance in chances]
    if spellings[0] == HALT:
        counts[0] = unit - sum(counts)
    return [unit, *counts]
