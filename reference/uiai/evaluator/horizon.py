"""An instance up to its horizon: its flows in each arithmetic, and what they reach."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from math import inf
from typing import Any, TypeAlias

import numpy as np

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Balls
from uiai.evaluator.arrays import Array
from uiai.evaluator.asking import Answers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.coins import Part
from uiai.evaluator.contexts import Contexts
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow, Pruning
from uiai.evaluator.histories import history_of_belief, history_of_context
from uiai.evaluator.lattice import lattice
from uiai.evaluator.lattice_beliefs import LatticeBeliefs
from uiai.evaluator.laws import laws_at
from uiai.evaluator.work import FEWER_DIGITS, SMALLER, WITHOUT_EXACT, Work
from uiai.model.history import History
from uiai.model.schedule import Stage
from uiai.model.standard import Instance
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.rational import floats_allowed

Met: TypeAlias = dict[Part, tuple[Array, Array]]
"""By part: contexts, and the number of the shares in each, or one number for all."""

_WORTH_PRUNING = 20_000
_CHEAP_BITS = 400_000


class Horizon:
    def __init__(self, instance: Instance, max_moves: int | None = None) -> None:
        """This is the only time at which a user's generator, agent or coin is called."""
        self.instance, self.work = instance, Work(max_moves)
        self.contexts = Contexts(instance, self.work)
        self.coins = self.contexts.coins
        self._flows: dict[Hashable, Flow] = {}
        self._met: dict[bool, Met] = {}
        self.sums: dict[Hashable, Any] = {}
        """So that two quantities that add up the same values share one sum."""
        with self.task(IN_DOUBLES, "contexts"):
            self.contexts.explore(partial(history_of_context, self.contexts))
        with self.task(IN_DOUBLES, "beliefs"):
            self.beliefs, self._guide = self._beliefs()
        self.answers = Answers(self.beliefs, self._history)
        self.first = self._first_flow()
        """It finds the beliefs, and shows how large the instance is."""
        self._guide = self._guide or self.first.moved_from
        if not self.contexts.is_steady:
            with self.task(IN_DOUBLES, "answers"):
                self._ask_the_rest()

    def __getstate__(self) -> dict[str, object]:
        """Balls cannot be pickled, and follow from the rest without a call to a user's function."""
        flows = {k: f for k, f in self._flows.items() if not isinstance(f.arithmetic, Balls)}
        return vars(self) | {"_flows": flows, "sums": {}}

    def _history(self, stage: Stage, belief: int) -> History:
        return history_of_belief(self.answers, stage, belief)

    def _beliefs(self) -> tuple[Beliefs, dict[Part, Array]]:
        """If they are so few that all are found at once, also those that move in each part."""
        beliefs = Beliefs(self.contexts)
        if self.instance.slots < inf and (found := beliefs.all_if_few()) is not None:
            return beliefs, found
        if points := lattice(self.contexts):
            self.work.beliefs = 1
            return LatticeBeliefs(self.contexts, points), {}
        return beliefs, {}

    def _first_flow(self) -> Flow:
        return self.flow(IN_DOUBLES, pruned=True)

    def _ask_the_rest(self) -> None:
        """The flow needs P only where the agent writes on, but a cost may need it anywhere."""
        for part, visits in self.first.visits.items():
            ids = visits.result()[0]
            self.answers.shares(part, ids)
            for by_agent in False, True:
                if self.contexts.table(part.stage, by_agent).kind.is_called:
                    for _, at in laws_at(self.answers, part, by_agent, ids, IN_DOUBLES):
                        _ = at.exact_policy

    def rough_flow(self) -> Flow:
        return self.first

    def rung(self, bits: int) -> Arithmetic:
        return IN_DOUBLES if bits == DOUBLES else Balls(bits)

    @contextmanager
    def task(self, arithmetic: Arithmetic, name: str) -> Iterator[None]:
        """All work is done in here: one thread at a time, and at the arithmetic's precision."""
        bits, advice = START_BITS, WITHOUT_EXACT if arithmetic is EXACT else SMALLER
        if isinstance(arithmetic, Balls):
            bits, advice = arithmetic.bits, FEWER_DIGITS
        with (
            working_precision(bits),
            np.errstate(all="ignore"),
            floats_allowed(False),  # a user's function may call us from within a simulation
            self.work.task(name, advice),
        ):
            yield

    def flow(self, arithmetic: Arithmetic, by_slot: bool = False, pruned: bool = False) -> Flow:
        """With `pruned`, it may drop beliefs that are too unlikely to show in any of our costs."""
        pruning = None
        if pruned and self.contexts.is_steady and self._gains_by_pruning(arithmetic):
            stake = self.most_to_come
            pruning = Pruning(lambda _: stake, 2.0 ** -(arithmetic.accuracy + 10))

        def run(flow: Flow) -> Flow:
            if arithmetic is not IN_DOUBLES:
                self.work.foresee(arithmetic.price * self._work_of_a_pass())
            flow.guide = self._guide
            return flow.run(self.instance.slots, by_slot, pruning)

        whole = self._flows.get((arithmetic, by_slot, None))
        flow = whole or self.kept_flow(arithmetic, (by_slot, pruning and "pruned"), run)
        if flow.is_whole:
            self._flows[arithmetic, by_slot, None] = flow
        return flow

    def kept_flow(
        self, arithmetic: Arithmetic, key: tuple[Hashable, ...], run: Callable[[Flow], Flow]
    ) -> Flow:
        with self.task(arithmetic, "chances"):
            if (arithmetic, *key) not in self._flows:
                self._flows[arithmetic, *key] = run(Flow(self.answers, arithmetic))
            return self._flows[arithmetic, *key]

    def _gains_by_pruning(self, arithmetic: Arithmetic) -> bool:
        """Balls drop less than doubles do, so they try only where the first flow dropped some."""
        if isinstance(arithmetic, Balls):
            return self.first.moves > _WORTH_PRUNING and not self.first.is_whole
        return arithmetic is IN_DOUBLES

    def _work_of_a_pass(self) -> int:
        """A finer flow does at least what the first one did, and its beliefs are then scored."""
        sheets = (sheet for table in self.contexts.tables for sheet in table.sheets.values())
        cells = max(sum(sheet.chances.shape[:2]) for sheet in sheets)
        return self.first.moves + self.first.met + 10 * cells * len(self.beliefs)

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
        share = max(shares.agent.denominator for shares in self.coins.shares).bit_length()
        size = (self.first.moves + 2 * self.first.met) * (64 + self.contexts.bits + share)
        prior = sum(self.beliefs.prior).bit_length() * len(self.beliefs.prior)
        return self.first.is_whole and size + prior < _CHEAP_BITS

    def met(self, by_slot: bool = False) -> Met:
        """All that has a positive chance, also where it lies behind beliefs that were dropped."""
        if by_slot not in self._met:
            with self.task(IN_DOUBLES, "contexts"):
                self._met[by_slot] = self._find_met(by_slot)
        return self._met[by_slot]

    def _find_met(self, by_slot: bool) -> Met:
        if not self.contexts.is_steady:  # it takes the weights to tell what can happen
            visits = (self.flow(IN_DOUBLES, by_slot) if by_slot else self.first).visits
            beliefs = {part: each.result()[0] for part, each in visits.items()}
            return {
                part: (self.beliefs.context[ids], self.answers.shares(part, ids))
                for part, ids in beliefs.items()
            }
        found = self.contexts.met
        if by_slot:
            stages = self.contexts.reached(again=True)
            found = {part._replace(slot=slot): contexts for part, slot, contexts in stages}
        return {part: (each, self.contexts.shares(part, each)) for part, each in found.items()}

    def possible(self, by_slot: bool = False) -> Met:
        """All that may have a chance. Over a finite horizon that is known exactly."""
        return self.met(by_slot)
