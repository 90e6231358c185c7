"""Sums over a finite horizon, as Reals that defer their work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import EXACT, Arithmetic
from uiai.evaluator.arrays import Array, distinct
from uiai.evaluator.coins import Part
from uiai.evaluator.costs import Scoring
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws, laws_at
from uiai.evaluator.sheets import Sheet
from uiai.model.quantities import Moments
from uiai.numbers.precision import START_BITS
from uiai.numbers.rational import to_flint
from uiai.numbers.real import INFINITY, Real


class Total:
    """A Real that defers its work, and is summed once in each arithmetic that it is asked in."""

    def __init__(self, horizon: Horizon) -> None:
        self.horizon = horizon
        self._values: dict[Arithmetic, Any] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_values": {}}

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


def up_to(bound: arb) -> arb:
    """From 0 to this."""
    return bound.union(arb(0))


def dropped_chance(flow: Flow) -> arb:
    mass = flow.dropped.result()[1]
    return arb(flow.arithmetic.total(flow.certified(mass), flow.arithmetic.rationals([1])))


class Sum(Total):
    """A cost over one part, with a weight for each of the shares in it.

    The first weight is 1, and `scale` is what they were divided by. So sums that are multiples of
    each other are one sum, and cancel with nothing added up, as in the transfer identity.
    """

    def __init__(self, horizon: Horizon, part: Part, scoring: Scoring, over: Moments) -> None:
        super().__init__(horizon)
        self.part, self.scoring, self.by_agent = part, scoring, over.by_agent
        self.by_slot = part.slot is not None
        self.table = horizon.contexts.table(part.stage, over.by_agent)
        contexts, numbers = horizon.possible(self.by_slot)[part]
        weights = {k: over.weight(horizon.coins.shares[k]) for k in distinct(numbers)}
        self.weights = {k: weight for k, weight in weights.items() if weight}
        self.contexts = contexts[:0]
        """Those in which something may be paid."""
        if self.weights:
            pays = self._pays(contexts, numbers)
            self.contexts = contexts[pays]
            if len(numbers) > 1 and pays.any():
                self.weights = {k: weights[k] for k in sorted(distinct(numbers[pays]))}
        self.scale = next(iter(self.weights.values()), Fraction(1))
        self.weights = {k: weight / self.scale for k, weight in self.weights.items()}

    @property
    def key(self) -> tuple[object, ...]:
        weights = ((k, *weight.as_integer_ratio()) for k, weight in self.weights.items())
        return self.part, self.table, self.scoring, *weights

    def holds(self, test: Callable[[Sheet], Array], contexts: Array) -> Array:
        flags: Array = self.horizon.contexts.where(self.table, test)[contexts]
        return flags

    def _pays(self, contexts: Array, numbers: Array) -> Array:
        has_weight = np.array([number in self.weights for number in numbers.tolist()], dtype=bool)
        return np.asarray(self.holds(self.scoring.may_cost, contexts) & has_weight)

    def paying(self, ids: Array) -> Array:
        """The places among these beliefs at which something may be paid."""
        contexts = self.horizon.beliefs.context[ids]
        numbers = self.horizon.answers.shares(self.part, ids, contexts)
        return self._pays(contexts, numbers).nonzero()[0]

    def laws(self, ids: Array, arithmetic: Arithmetic) -> Iterator[tuple[Array, Laws]]:
        return laws_at(self.horizon.answers, self.part, self.by_agent, ids, arithmetic)

    def whole_flow(self) -> Flow:
        return self.horizon.flow(IN_DOUBLES, self.by_slot)

    def paying_beliefs(self) -> Array:
        visits = self.whole_flow().visits.get(self.part)
        ids = visits.result()[0] if visits else np.zeros(0, dtype=int)
        paying: Array = ids[self.paying(ids)]
        return paying

    def value(self) -> Real:
        """The sum, written as 0 or ∞ where that is plain."""
        if not len(self.contexts):
            return Real(0)
        return INFINITY if self.meets_infinity() else self.real()

    def meets_infinity(self) -> bool:
        scoring = self.scoring
        if scoring.is_infinite is None:
            return False
        if self.horizon.contexts.is_steady:
            return bool(self.holds(scoring.is_infinite, self.contexts).any())
        ids = self.paying_beliefs()
        if self.table.kind.is_steady or not scoring.needs_policy:
            return bool(self.holds(scoring.is_infinite, self.horizon.beliefs.context[ids]).any())
        with self.horizon.task(IN_DOUBLES, "costs"):
            laws = (at for _, at in self.laws(ids, IN_DOUBLES))
            return any(((at.sheet.target > 0) & (at.exact_policy[0] == 0)).any() for at in laws)

    def over(self, flow: Flow) -> Any:
        """The sum over the beliefs that a flow has met."""
        arithmetic, totals = flow.arithmetic, []
        if self.part in flow.visits and len(self.contexts):
            ids, mass = flow.visits[self.part].result()
            paying = self.paying(ids)
            mass = flow.certified(mass[paying])
            for places, at in self.laws(ids[paying], arithmetic):
                values = self.scoring.values(at)
                if len(self.weights) > 1:
                    weights = [self.weights[k] for k in at.share_numbers.tolist()]
                    values = values * arithmetic.rationals(weights)
                totals.append(arithmetic.total(mass[places], values))
        return arithmetic.add(totals)

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        flow = self.horizon.flow(arithmetic, self.by_slot, self.scoring.is_capped)
        total = self.over(flow)
        if flow.is_whole:
            return total
        if not total > 0:  # it may be exactly 0, which only a whole flow can show
            return self.over(self.horizon.flow(arithmetic, self.by_slot))
        most = max(self.weights.values()) * self.horizon.most_to_come
        return total + up_to(dropped_chance(flow) * to_flint(most))
