"""An instance up to its horizon: its flows in each arithmetic, and what they reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Balls, FixedPoint
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.costs import Scoring, fast_scoring
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow, Part, Pruning
from uiai.evaluator.own_costs import OwnCost
from uiai.evaluator.situations import Situation, Situations
from uiai.evaluator.tokens import Context
from uiai.evaluator.work import SMALLER, Work
from uiai.model.quantities import Cost
from uiai.model.standard import Instance
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision

_FEW_PATHS = 300
_WORTH_PRUNING = 20_000
_CHEAP_BITS = 400_000
_MOVES_A_SITUATION = 1000  # below this, balls are quicker than setting up arrays of doubles
_FEWER_DIGITS = f"ask for 10 digits, or {SMALLER}"


class Horizon:
    def __init__(self, instance: Instance, max_moves: int | None = None) -> None:
        self.instance, self.work = instance, Work(max_moves)
        self.situations = Situations(instance, self.work)
        self._flows: dict[Hashable, Flow] = {}
        self._scorings: dict[int, tuple[Cost, Scoring]] = {}
        self._parts: dict[bool, dict[Part, dict[Context, Situation]]] = {}
        with self.task(Balls(START_BITS), "contexts"):
            self.is_closed = self.situations.explore()
            few = self._has_few_paths()
            self.beliefs = Beliefs(self.situations, on_lattice=self.is_closed and not few)
        # A learner has a context for nearly each belief, so doubles would have nothing to batch.
        narrow = few or (self.beliefs.hold_weights and not self.situations.are_automata)
        self.first = self._first_flow(Balls(START_BITS) if narrow else IN_DOUBLES)
        """It finds the beliefs, and shows how large the instance is."""
        wide = self.first.overhead + self.first.moves > _MOVES_A_SITUATION * len(self.situations)
        self._first_rung = self.first.arithmetic if wide else Balls(START_BITS)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.instance,)

    def _has_few_paths(self) -> bool:
        widest = {situation.stage: 1 for situation in self.situations}
        for situation in self.situations:
            widest[situation.stage] = max(widest[situation.stage], len(situation.moves))
        paths, total = 1, 0
        for stage, _ in self.situations.schedule():
            if (total := total + paths) > _FEW_PATHS:
                return False
            paths *= widest.get(stage, 0)
            if not paths:
                break
        return True

    def _first_flow(self, arithmetic: Arithmetic) -> Flow:
        return self.flow(arithmetic, pruned=True)

    def rough_flow(self) -> Flow:
        return self.flow(self._first_rung, pruned=True)

    def rung(self, bits: int) -> Arithmetic:
        return self._first_rung if bits == DOUBLES else Balls(bits)

    @contextmanager
    def task(self, arithmetic: Arithmetic, name: str) -> Iterator[None]:
        """All work is done in here: one thread at a time, and at the arithmetic's precision."""
        bits = arithmetic.bits if isinstance(arithmetic, Balls) else START_BITS
        advice = SMALLER if arithmetic is IN_DOUBLES or not self._flows else _FEWER_DIGITS
        with working_precision(bits), np.errstate(all="ignore"), self.work.task(name, advice):
            yield

    def flow(
        self,
        arithmetic: Arithmetic,
        by_slot: bool = False,
        pruned: bool = False,
        stop: int | None = None,
    ) -> Flow:
        """With `pruned`, it may drop beliefs that are too unlikely to show in any of our costs."""
        pruning = None
        if pruned and self.situations.is_steady and self._gains_by_pruning(arithmetic):
            pruning = Pruning(lambda _: self.most_to_come, 2.0 ** -(arithmetic.accuracy + 14))
        return self.cached_flow((arithmetic, by_slot, stop), pruning is not None, pruning)

    def _gains_by_pruning(self, arithmetic: Arithmetic) -> bool:
        """Balls drop less than doubles do, so they try only where the first flow dropped some."""
        if isinstance(arithmetic, Balls) and self._flows:
            return self.first.moves > _WORTH_PRUNING and not self.first.is_whole
        return arithmetic is IN_DOUBLES

    def cached_flow(
        self, key: tuple[Arithmetic, bool, int | None], kind: Hashable, pruning: Pruning | None
    ) -> Flow:
        arithmetic, by_slot, stop = key
        with self.task(arithmetic, "chances"):
            flow = self._flows.get((key, None)) or self._flows.get((key, kind))
            if flow is None:
                if pruning and isinstance(arithmetic, Balls):
                    arithmetic = self._quickest(arithmetic)
                if self._flows and arithmetic is not IN_DOUBLES and stop is None:
                    self._foresee(arithmetic)
                flow = Flow(
                    self.beliefs,
                    arithmetic,
                    by_slot,
                    pruning,
                    stop,
                    next(iter(self._flows.values()), None),
                )
                self._flows[key, None if flow.is_whole else kind] = flow
            return flow

    def _quickest(self, balls: Balls) -> Balls:
        """Integers will do for a flow whose chances are short and do not depend on the weights."""
        moves = [move for each in self.situations for move in each.moves]
        varies = any(each.chosen for each in self.situations)
        chances = {*(m.chance for m in moves), *(each.world_halts for each in self.situations)}
        denominator = 1
        for chance in chances:
            if (denominator := lcm(denominator, chance.denominator)) > 2**60:
                return balls
        suits = self.is_closed and not varies and balls.bits < 800
        return FixedPoint(balls.bits, denominator) if suits else balls

    def _foresee(self, arithmetic: Arithmetic) -> None:
        """A finer flow does at least what the first one did, and its beliefs are then scored."""
        cells = max(sum(situation.shown.chances.shape) for situation in self.situations)
        moves = self.first.moves + self.first.visits + 10 * cells * self.work.beliefs
        self.work.spend(ahead=arithmetic.price * moves)

    def largest_log(self, stages: int) -> int:
        """A bound on every cost of ours, and on ln(1/w) for any weight, within so many stages."""
        prior, update, steps, chance = self._lengths
        return 2 + steps * (prior + stages * update) + chance

    @cached_property
    def _lengths(self) -> tuple[int, int, int, int]:
        """The bits of the prior and of an update, the most steps, and the bits of a chance."""
        laws = [laws for each in self.situations for laws in (each.shown, each.demanded)]
        updates = [max(move.update.likelihoods) for each in self.situations for move in each.moves]
        return (
            sum(self.beliefs.prior).bit_length(),
            max(updates, default=1).bit_length(),
            max([1, *(len(group.steps) for each in laws for group in each.groups)]),
            max(each.denominator for each in laws).bit_length(),
        )

    @property
    def most_to_come(self) -> int:
        stages = 3 * int(self.instance.slots) + 1
        return stages * self.largest_log(stages)

    @cached_property
    def is_small(self) -> bool:
        """Whether exact totals cost about as little as enclosures."""
        prior, _, _, chance = self._lengths
        share = max(shares.agent.denominator for shares in self.situations.by_shares).bit_length()
        size = (self.first.moves + self.first.visits) * (64 + chance + share)
        return self.first.is_whole and size + prior * len(self.beliefs.prior) < _CHEAP_BITS

    def parts(self, by_slot: bool = False) -> dict[Part, dict[Context, Situation]]:
        """Every situation that has a positive chance."""
        if by_slot not in self._parts:
            parts: dict[Part, dict[Context, Situation]] = defaultdict(dict)
            with self.task(self.first.arithmetic, "contexts"):
                for slot, situation in self._met(by_slot):
                    parts[Part(slot, situation.shares)][situation.context] = situation
            self._parts[by_slot] = parts
        return self._parts[by_slot]

    def _met(self, by_slot: bool) -> Iterator[tuple[int | None, Situation]]:
        situations = self.situations
        if not situations.is_steady:  # it takes the weights to tell what the agent writes
            flow = self.flow(self.first.arithmetic, by_slot) if by_slot else self.first
            for part, tally in flow.tallies.items():
                for context, _ in self.beliefs.by_context(tally.result()[0]):
                    yield part.slot, situations.by_shares[part.shares][context]
        elif by_slot:
            yield from ((slot, s) for slot, found in situations.reached(again=True) for s in found)
        else:
            yield from ((None, situation) for situation in situations)

    def possible_parts(self) -> list[Part]:
        return list(self.parts())

    def scoring(self, cost: Cost) -> Scoring:
        if id(cost) not in self._scorings:  # the cost is kept, so that its id stays its own
            self._scorings[id(cost)] = cost, fast_scoring(cost) or OwnCost(cost).scoring
        return self._scorings[id(cost)][1]
