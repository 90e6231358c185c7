"""Sums over a finite horizon, as Reals that defer their work."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import arb

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Balls
from uiai.evaluator.arrays import Array
from uiai.evaluator.coins import AGENT, WORLD, Part
from uiai.evaluator.costs import Scoring
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon, Met
from uiai.evaluator.laws import Laws, laws_at
from uiai.evaluator.sheets import Test
from uiai.model.quantities import Moments
from uiai.numbers.precision import DOUBLES, START_BITS
from uiai.numbers.rational import ONE, to_flint
from uiai.numbers.real import INFINITY, Real

_FEW_CELLS = 100  # so few chances are scored sooner in balls, as doubles take many steps
_BALLS = Balls(START_BITS)


class Total:
    """A Real that defers its work, and is summed once in each arithmetic that it is asked in."""

    def __init__(self, horizon: Horizon, add_up: Callable[[Arithmetic], Any]) -> None:
        self.horizon, self._add_up = horizon, add_up
        self._values: dict[Arithmetic, Any] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_values": {}}

    def _value(self, arithmetic: Arithmetic) -> Any:
        if arithmetic not in self._values:
            with self.horizon.work.task("costs", arithmetic.bits, arithmetic.advice):
                value = self._add_up(arithmetic)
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
        return self._value(IN_DOUBLES if bits == DOUBLES else Balls(bits))

    def exact(self) -> Real:
        real: Real = self._value(EXACT)
        return real

    def real(self) -> Real:
        return Real._of_term(self)


def up_to(bound: arb) -> arb:
    """From 0 to this."""
    return bound.union(arb(0))


def dropped_chance(flow: Flow) -> arb:
    return arb(sum(flow.total(mass) for _, mass in flow.dropped))


class Sum(Total):
    """A cost over one part, with a weight for each of the shares in it.

    The first weight is 1, and `scale` is what they were divided by. So sums that are multiples of
    each other are one sum, and cancel with nothing added up, as in the transfer identity.
    """

    def __init__(self, horizon: Horizon, part: Part, scoring: Scoring, over: Moments) -> None:
        super().__init__(horizon, self.in_arithmetic)
        self.part, self.scoring, self.by_slot = part, scoring, part.slot is not None
        self.side = AGENT if over.by_agent else WORLD
        self.table = horizon.contexts.tables_at[part.stage][self.side]
        possible, shares = horizon.possible(self.by_slot), horizon.coins.shares
        self.weights = {k: w for k in sorted(possible[part]) if (w := over.weight(shares[k]))}
        self.may_pay, self.scale = False, ONE
        if self.weights:
            paying = self._weighed_where(scoring.may_cost, possible)
            first, *others = paying or self.weights
            self.may_pay, self.scale = bool(paying), self.weights[first]
            self.weights = {first: ONE} | {k: self.weights[k] / self.scale for k in others}

    @property
    def key(self) -> tuple[object, ...]:
        weights = [(k, weight.as_integer_ratio()) for k, weight in self.weights.items()]
        return self.part, self.table, self.scoring, *weights

    def _weighed_where(self, test: Test, met: Met) -> list[int]:
        shares = self.horizon.shares_where(self.part, self.side, test, met)
        return [share for share in shares if share in self.weights]

    def laws(self, ids: Array, arithmetic: Arithmetic) -> Iterator[tuple[Array, Laws]]:
        """Batch by batch, the places among these beliefs where something may be paid."""
        may_cost = self.table.where(self.scoring.may_cost)
        for places, at in laws_at(self.horizon.answers, self.part, self.side, ids, arithmetic):
            costs = [context in may_cost for context in at.contexts]
            counts = [share in self.weights for share in at.shares]
            if all(costs) and all(counts):
                yield places, at
            elif len(some := np.logical_and(costs, counts).nonzero()[0]):
                yield places[some], at.among(some)

    def whole_flow(self) -> Flow:
        return self.horizon.flow(IN_DOUBLES, self.by_slot)

    def exact_laws(self) -> Iterator[Laws]:
        """At every belief where something may be paid."""
        if visits := self.whole_flow().visits.get(self.part):
            yield from (at for _, at in self.laws(visits[0], EXACT))

    def scaled(self) -> Real:
        """The sum with the weights that were given."""
        if (key := self.key) not in self.horizon.sums:
            self.horizon.sums[key] = self.value()
        total: Real = self.horizon.sums[key] * self.scale
        return total

    def value(self) -> Real:
        """The sum, written as 0 or ∞ where that is plain."""
        if not self.may_pay:
            return Real(0)
        return INFINITY if self.meets_infinity() else self.real()

    def meets_infinity(self) -> bool:
        scoring = self.scoring
        if scoring.is_infinite is None:
            return False
        if self.table.kind.is_steady or not scoring.needs_policy:
            return bool(self._weighed_where(scoring.is_infinite, self.horizon.met(self.by_slot)))
        with self.horizon.work.task("costs"):
            pairs = ((at.exact_target[0], at.exact_policy[0]) for at in self.exact_laws())
            return any(((target > 0) & (policy == 0)).any() for target, policy in pairs)

    def over(self, flow: Flow) -> Any:
        """The sum over the beliefs that a flow has met."""
        arithmetic, totals = flow.arithmetic, []
        if self.part in flow.visits and self.may_pay:
            ids, mass = flow.visits[self.part]
            mass = flow.certified(mass)
            is_few = len(ids) * self.table.columns < _FEW_CELLS
            if is_few and arithmetic is IN_DOUBLES and not self.horizon.beliefs.in_bulk:
                arithmetic, mass = _BALLS, mass.balls()
            for places, at in self.laws(ids, arithmetic):
                values = self.scoring.values(at)
                if len(self.weights) > 1:
                    values = values * arithmetic.rationals([self.weights[k] for k in at.shares])
                totals.append(arithmetic.total(mass[places], values))
        return sum(totals, arithmetic.zero)

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        flow = self.horizon.flow(arithmetic, self.by_slot, self.scoring.is_capped)
        total = self.over(flow)
        if not flow.dropped:
            return total
        if not total > 0:  # it may be exactly 0, which only a whole flow can show
            return self.over(self.horizon.flow(arithmetic, self.by_slot))
        most = max(self.weights.values()) * self.horizon.most_to_come
        return total + up_to(dropped_chance(flow) * to_flint(most))
