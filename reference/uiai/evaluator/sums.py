"""Sums over a finite horizon, as Reals that defer their work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from flint import arb, fmpq

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import EXACT, Arithmetic
from uiai.evaluator.costs import BeliefLaws
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow, Part, check_length
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.situations import Situation
from uiai.evaluator.work import Array
from uiai.model.quantities import Cost
from uiai.numbers.precision import START_BITS
from uiai.numbers.real import INFINITY, Real


class Total:
    """A Real that defers its work, and is summed once in each arithmetic that it is asked in."""

    def __init__(self, horizon: Horizon) -> None:
        self.horizon = horizon
        self._values: dict[Arithmetic, Any] = {}

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        raise NotImplementedError

    def _value(self, arithmetic: Arithmetic) -> Any:
        if arithmetic not in self._values:
            with self.horizon.task(arithmetic, "costs"):
                value = self.in_arithmetic(arithmetic)
                balls = [each for each in self._values.values() if isinstance(each, arb)]
                if balls and isinstance(value, arb | Real):
                    ball = value.ball(START_BITS) if isinstance(value, Real) else value
                    if not all(map(ball.overlaps, balls)):
                        raise InternalError("two enclosures of one sum have no point in common")
                self._values[arithmetic] = value
        return self._values[arithmetic]

    @property
    def cheap(self) -> bool:
        return self.horizon.is_small

    def enclose(self, bits: int) -> Any:
        return self._value(self.horizon.rung(bits))

    def exact(self) -> Real:
        real: Real = self._value(EXACT)
        return real

    def real(self) -> Real:
        return Real(0, {self: fmpq(1)})


def add(arithmetic: Arithmetic, values: list[Any]) -> Any:
    return Real.sum(values) if arithmetic is EXACT else sum(values, arb(0))


def up_to(bound: arb) -> arb:
    """From 0 to this."""
    return bound.union(arb(0))


def dropped_chance(flow: Flow) -> arb:
    ids, mass = flow.dropped.result()
    ones = flow.arithmetic.one()[np.zeros(len(ids), dtype=int)]
    return flow.arithmetic.total(flow.certified(mass), ones) if len(ids) else arb(0)


class Sum(Total):
    """A cost over one part. Two quantities that share it cancel exactly, with nothing summed."""

    def __init__(self, horizon: Horizon, part: Part, cost: Cost, by_agent: bool) -> None:
        super().__init__(horizon)
        self.part, self.cost, self.by_agent = part, cost, by_agent
        self.scoring = horizon.scoring(cost)
        self.by_slot = part.slot is not None
        self.situations = horizon.parts(self.by_slot).get(part, {})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.horizon, self.part, self.cost, self.by_agent)

    def costs(self, situation: Situation) -> bool:
        return not self.scoring.is_zero(situation.laws(self.by_agent))

    def settled(self) -> Real:
        """The sum, written as 0 or ±∞ where that is plain from the situations."""
        if not any(map(self.costs, met := self.situations.values())):
            return Real(0)
        infinite = self.infinite(filter(self.costs, met))
        return self.real() if infinite is None else infinite

    def infinite(self, costly: Iterable[Situation]) -> Real | None:
        horizon, scoring = self.horizon, self.scoring
        if scoring.is_capped and horizon.situations.is_steady:
            unexplained = (each.laws(self.by_agent).is_unexplained for each in costly)
            return INFINITY if scoring.is_logarithmic and any(unexplained) else None
        if scoring.infinities is None:
            return None
        flow = self.whole_flow()
        with horizon.task(flow.arithmetic, "costs"):
            blocks = self.blocks(flow.tallies[self.part].result()[0], IN_DOUBLES)
            signs = set().union(*(scoring.infinities(at) for _, at in blocks))
        return Real.sum(INFINITY * sign for sign in signs) if signs else None

    def whole_flow(self) -> Flow:
        return self.horizon.flow(self.horizon.first.arithmetic, self.by_slot)

    def blocks(self, ids: Array, arithmetic: Arithmetic) -> Iterator[tuple[Array, BeliefLaws]]:
        """Places among these beliefs, and the laws there, wherever the cost may not be 0."""
        beliefs, every = self.horizon.beliefs, np.arange(len(ids))
        for context, places in beliefs.by_context(ids):
            situation = self.horizon.situations.by_shares[self.part.shares][context]
            if self.costs(situation):
                laws, these = situation.laws(self.by_agent), every[places]
                cells = len(these) * (self.scoring.moves * len(laws.target) + len(context.alive))
                beliefs.work.spend(200 + arithmetic.price * cells)
                for block, at in BeliefLaws(beliefs, laws, ids[places], arithmetic).blocks():
                    yield these[block], at

    def over(self, flow: Flow) -> Any:
        """The sum over what a flow has tallied."""
        if (key := (self.part, self.scoring, self.by_agent)) not in flow.sums:
            arithmetic, (ids, mass) = flow.arithmetic, flow.tallies[self.part].result()
            mass = flow.certified(mass)
            totals = [
                arithmetic.total(mass[places], self.scoring.values(at))
                for places, at in self.blocks(ids, arithmetic)
            ]
            flow.sums[key] = add(arithmetic, totals)
        return flow.sums[key]

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        if arithmetic is EXACT and (meeting := self._meeting()):
            return self._from_both_ends(meeting)
        flow = self.horizon.flow(arithmetic, self.by_slot, self.scoring.is_capped)
        total = self.over(flow)
        if flow.is_whole:
            return total
        if total > 0:
            return total + up_to(dropped_chance(flow) * self.horizon.most_to_come)
        return self.over(self.horizon.flow(arithmetic, self.by_slot))  # it may be exactly 0

    def _meeting(self) -> int:
        """The stage from which an exact rational sum is taken backwards, or 0.

        Where the agent's chances depend on its weights, a belief's own chance gathers the
        denominators of all its ancestors. Working from both ends keeps the fractions short.
        """
        horizon = self.horizon
        grows = any(move.columns for each in horizon.situations for move in each.moves)
        worth_it = grows and self.scoring.is_rational and not (self.by_slot or horizon.is_small)
        return horizon.first.layers * 4 // 5 if worth_it else 0

    def _from_both_ends(self, meeting: int) -> Real:
        flow, stages = self.horizon.flow(EXACT, stop=meeting), []
        schedule, ids = list(self.horizon.situations.schedule())[meeting:], flow.ids
        for number, (stage, slot) in enumerate(schedule, 1):
            if not len(ids):
                break
            values = np.full(len(ids), fmpq(0), dtype=object)
            for part, where in flow.parts(stage, slot, ids, by_slot=False):
                for places, at in self.blocks(ids[where], EXACT) if part == self.part else ():
                    values[np.arange(len(ids))[where][places]] = self.scoring.values(at)
            none = np.zeros((0, len(ids)), dtype=int)
            targets, chances = (
                flow.routes(stage, slot).of(ids) if number < len(schedule) else (none, none)
            )
            ids = np.unique(targets[targets >= 0])
            stages.append(
                (values, ids.searchsorted(targets), np.where(targets < 0, 0, chances), len(ids))
            )
        later = np.zeros(0, dtype=object)
        for values, places, chances, count in reversed(stages):
            later = values + (chances * later[places]).sum(axis=0) if count else values
            check_length(self.horizon.work, later, len(later))
        before: Real = self.over(flow)
        return before + EXACT.total(flow.mass, later)
