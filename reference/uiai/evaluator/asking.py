"""What the agent and the coin do at a belief. A user's is asked while `evaluate` runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from math import lcm

from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.coins import Part
from uiai.evaluator.sheets import Law, Sheet
from uiai.evaluator.tokens import Kind
from uiai.inputs import at_history, check_repeat
from uiai.model.coins import ByBelief
from uiai.model.history import History
from uiai.model.mixture import Mixture
from uiai.model.schedule import SLOT, Stage
from uiai.numbers.rational import ZERO

CALL_MOVES = 60  # of a user's function, for each hypothesis or token that it is given
REPEATS = 8  # so many of a function's first answers are asked for twice


class Answers:
    def __init__(self, beliefs: Beliefs, history: Callable[[Answers, Stage, int], History]) -> None:
        """`history` says how a belief is reached at a stage, for the error if a function fails."""
        self.beliefs, self.contexts, self.history = beliefs, beliefs.contexts, history
        coin = self.contexts.instance.gate.rho
        self.coin = coin if isinstance(coin, ByBelief) else None
        self._shares: dict[int, int] = {}
        self._policies: dict[Kind, dict[int, Law]] = defaultdict(dict)

    def mixture(self, belief: int, on_demand: bool = False) -> Mixture | None:
        """A belief as a user's function gets it. There is none after impossible evidence."""
        states, alive = (
            self.contexts.states,
            self.contexts.keys[self.beliefs.context(belief)][2][1:],
        )
        self.contexts.work.charge(CALL_MOVES * len(alive))
        if alive == (states.mute,):
            return None
        pairs = zip(alive, self.beliefs.weights(belief))
        members = tuple([(states.owners[n], weight, states.states[n]) for n, weight in pairs])
        return self.contexts.instance.hypotheses.belief_at(members, on_demand)

    def share(self, part: Part, belief: int) -> int:
        """The number of a belief's shares."""
        if not (self.coin and part.stage is SLOT):
            return self.contexts.share(part, self.beliefs.context(belief))
        if belief not in self._shares:
            with at_history(partial(self.history, self, SLOT, belief)):
                rho = self.coin.rho((), 0, now := self.mixture(belief))
                if len(self._shares) < REPEATS:
                    check_repeat("coin", self.coin.function, rho, self.coin.rho((), 0, now))
            self._shares[belief] = self.contexts.coins.number(SLOT, rho)
        return self._shares[belief]

    def policy(self, stage: Stage, sheet: Sheet, belief: int) -> Law:
        """P, completed."""
        if not sheet.kind.is_called:
            return sheet.policy(self.beliefs.weights(belief))
        known = self._policies[sheet.kind]
        if belief not in known:
            self.contexts.work.charge(CALL_MOVES * len(sheet.labels), 200 + 50 * len(sheet.labels))
            with at_history(partial(self.history, self, stage, belief)):
                known[belief] = self._ask(stage, sheet, belief, twice=len(known) < REPEATS)
        return known[belief]

    def _ask(self, stage: Stage, sheet: Sheet, belief: int, twice: bool) -> Law:
        kind, law = sheet.kind, {}
        if sheet.labels[-1].token == ():  # the rest of a token that is whole already
            return sheet.target()
        if (now := self.mixture(belief, kind.on_demand)) is not None:
            ask = partial(self.contexts.instance.pi.law, now, kind.rule, stage.is_action)
            law = ask()
            if twice:
                check_repeat("agent", kind.policy.law, law, ask())
        unit = lcm(*[chance.denominator for chance in law.values()])
        chances = [law.get(label.token, ZERO) for label in sheet.labels]
        counts = [chance.numerator * (unit // chance.denominator) for chance in chances]
        if sheet.has_halt:
            counts[0] = unit - sum(counts)
        return counts, unit
