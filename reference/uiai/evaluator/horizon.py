"""An instance up to its horizon: its flows in each arithmetic, and what they reach."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeAlias

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Balls
from uiai.evaluator.asking import Answers
from uiai.evaluator.beliefs import Beliefs, Crowded
from uiai.evaluator.coins import Part
from uiai.evaluator.contexts import ByShare, Contexts
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow, Pruning
from uiai.evaluator.histories import history_of_belief, history_of_context
from uiai.evaluator.lattice_beliefs import on_a_lattice
from uiai.evaluator.sheets import Test
from uiai.evaluator.walk import walk
from uiai.evaluator.work import Work
from uiai.model.standard import Instance

Met: TypeAlias = dict[Part, ByShare]

_CHEAP_BITS = 400_000


class Horizon:
    def __init__(self, instance: Instance, max_moves: int | None = None) -> None:
        """This is the only time at which a user's generator, agent or coin is called."""
        self.instance, self.work = instance, Work(max_moves)
        self.contexts = Contexts(instance, self.work)
        self.coins = self.contexts.coins
        self._met: dict[bool, Met] = {}
        self.sums: dict[Hashable, Any] = {}
        """So that two quantities that add up the same values share one sum."""
        with self.work.task("contexts"):
            self.contexts.explore(history_of_context)
        size = self.work.bytes
        try:
            self._start(Beliefs(self.contexts, may_give_way=True))
        except Crowded:
            self.work.beliefs, self.work.bytes = 1, size
            self._start(on_a_lattice(self.contexts) or Beliefs(self.contexts))
        self.beliefs.may_give_way = False
        if not self.contexts.is_steady:
            with self.work.task("answers"):
                self._ask_the_rest()

    def __getstate__(self) -> dict[str, object]:
        """Balls cannot be pickled, and follow from the rest without a call to a user's function."""
        flows = {k: f for k, f in self._flows.items() if not isinstance(f.arithmetic, Balls)}
        return vars(self) | {"_flows": flows, "sums": {}}

    def _start(self, beliefs: Beliefs) -> None:
        self.beliefs, self.answers = beliefs, Answers(beliefs, history_of_belief)
        self._flows: dict[Hashable, Flow] = {}
        self._are_few = not beliefs.in_bulk
        self.first = self._first_flow()
        """It finds the beliefs, and shows how large the instance is."""

    def _first_flow(self) -> Flow:
        return self.flow(IN_DOUBLES, pruned=True)

    def _ask_the_rest(self) -> None:
        """The flow needs P only where the agent writes on, but a cost may need it anywhere."""
        for part, (ids, _) in self.first.visits.items():
            tables = [each for each in self.contexts.tables_at[part.stage] if each.kind.is_called]
            for belief in ids.tolist() if tables or self.answers.coin else ():
                self.answers.share(part, belief)
                for table in tables:
                    sheet = table.sheets[self.beliefs.context(belief)]
                    self.answers.policy(part.stage, sheet, belief)

    def flow(self, arithmetic: Arithmetic, by_slot: bool = False, pruned: bool = False) -> Flow:
        """With `pruned`, it may drop beliefs that are too unlikely to show in any of our costs."""
        if whole := self._flows.get((arithmetic, by_slot, False)):
            return whole
        # Balls drop less than doubles do, so they try only where the first flow dropped some.
        may_gain = arithmetic is IN_DOUBLES or (arithmetic is not EXACT and self.first.dropped)
        pruned = bool(pruned and self.contexts.is_steady and may_gain)
        run = partial(self._run, arithmetic, by_slot, pruned)
        flow = self.kept_flow(arithmetic, (by_slot, pruned), run)
        if not flow.dropped:
            self._flows[arithmetic, by_slot, False] = flow
        return flow

    def _run(self, arithmetic: Arithmetic, by_slot: bool, pruned: bool) -> Flow:
        if arithmetic is not IN_DOUBLES:  # it does all that the first did, and is then scored
            cells = max(table.columns for table in self.contexts.tables) + len(self.beliefs.prior)
            moves = self.first.moves + self.first.met + 10 * cells * len(self.beliefs)
            self.work.foresee(arithmetic.price * moves)
        if self._are_few and (arithmetic is not EXACT or self.is_small):
            if flow := walk(self.answers, arithmetic, by_slot):
                return flow
            self._are_few = False
        pruning = Pruning(lambda _: self.most_to_come, 2.0 ** -(arithmetic.accuracy + 10))
        # A task of its own, so that its forecasts do not count a walk that was given up.
        with self.work.task("chances", arithmetic.bits, arithmetic.advice):
            flow = Flow(self.answers, arithmetic)
            flow.moved = self.first.moved if self._flows else {}
            return flow.run(self.instance.slots, by_slot, pruning if pruned else None)

    def kept_flow(
        self, arithmetic: Arithmetic, key: tuple[Any, ...], run: Callable[[], Flow]
    ) -> Flow:
        with self.work.task("chances", arithmetic.bits, arithmetic.advice):
            if (arithmetic, *key) not in self._flows:
                self._flows[arithmetic, *key] = run()
            return self._flows[arithmetic, *key]

    def largest_log(self, stages: int) -> int:
        """A bound on every cost of ours, and on ln(1/w) for any weight, within so many stages.

        A token divides a weight by its denominator at most. A chance in P is at least a weight
        over that denominator, or with a hypothesis for each symbol, a product of so many weights.
        """
        kinds, bits = [table.kind for table in self.contexts.tables], self.contexts.bits
        weights = max(kind.rule.max_length if kind.by_symbol else 1 for kind in kinds)
        return 2 + weights * (sum(self.beliefs.prior).bit_length() + stages * bits) + bits

    @cached_property
    def most_to_come(self) -> int:
        stages = 3 * int(self.instance.slots) + 1
        return stages * self.largest_log(stages)

    @cached_property
    def is_small(self) -> bool:
        """Whether exact totals cost about as little as enclosures."""
        share = max(bottom for _, bottom in self.coins.ratios).bit_length()
        size = (self.first.moves + 2 * self.first.met) * (64 + self.contexts.bits + share)
        prior = sum(self.beliefs.prior).bit_length() * len(self.beliefs.prior)
        return not self.first.dropped and size + prior < _CHEAP_BITS

    def met(self, by_slot: bool = False) -> Met:
        """All that has a positive chance, also where it lies behind beliefs that were dropped."""
        if self.contexts.is_steady and not by_slot:
            return self.contexts.met
        if by_slot not in self._met:
            with self.work.task("contexts"):
                self._met[by_slot] = self._find_met(by_slot)
        return self._met[by_slot]

    def _find_met(self, by_slot: bool) -> Met:
        if self.contexts.is_steady:
            return {
                part._replace(slot=slot): self.contexts.by_share(part, contexts)
                for part, slot, _, contexts in self.contexts.reached(again=True)
            }
        # It takes the weights to tell what can happen.
        met: Met = {}
        flow = self.flow(IN_DOUBLES, by_slot) if by_slot else self.first
        for part, (ids, _) in flow.visits.items():
            found = defaultdict(set)
            for belief in ids.tolist():
                found[self.answers.share(part, belief)].add(self.beliefs.context(belief))
            met[part] = dict(found)
        return met

    def possible(self, by_slot: bool = False) -> Met:
        """All that may have a chance. Over a finite horizon that is known exactly."""
        return self.met(by_slot)

    def shares_where(self, part: Part, side: int, test: Test, met: Met) -> list[int]:
        """The shares of a part under which some context that is met passes this test."""
        passing = self.contexts.tables_at[part.stage][side].where(test)
        found = met.get(part, {}) if passing else {}
        return sorted([share for share in found if not passing.isdisjoint(found[share])])
