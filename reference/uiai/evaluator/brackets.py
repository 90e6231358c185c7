"""Sums over the infinite horizon: exact, infinite, or between two certified ends."""

from __future__ import annotations

from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from flint import arb

from uiai import limits
from uiai.errors import Undecidable, Undefined
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow, Part
from uiai.evaluator.forever import FIRST_BITS, Forever, Remainder, reaching
from uiai.evaluator.laws import objects
from uiai.evaluator.situations import Situation
from uiai.evaluator.sums import Sum, add, up_to
from uiai.evaluator.tokens import Context
from uiai.evaluator.work import Array
from uiai.model.quantities import Cost, agent_halts
from uiai.numbers.certified import Enclosure, ends
from uiai.numbers.rational import to_flint
from uiai.numbers.real import INFINITY, Real

_MOST_STAGES = 200

LEANS_ON = frozenset(
    {
        *("evidence-identity", "third-party-bound", "universal-bound", "sharp-bound"),
        *("markov-step", "finite-mistakes", "hellinger-bound"),
        *("mistake-bound", "deviation-bound", "deviation-tail"),
    }
)
"""The claims that go into the bound by the evidence still to come, or that say no more than it."""


class EndlessSum(Sum):
    horizon: Forever

    def __init__(self, horizon: Forever, part: Part, cost: Cost, by_agent: bool) -> None:
        super().__init__(horizon, part, cost, by_agent)
        self._brackets: dict[Flow, tuple[arb, arb]] = {}
        self._finest: tuple[arb, arb] | None = None
        with horizon.task(IN_DOUBLES, "costs"):
            self._to_come = self._remainder() if horizon.endless is None else None

    def whole_flow(self) -> Flow:
        return self.horizon.first

    def settled(self) -> Real:
        horizon = self.horizon
        if horizon.endless is not None:
            return self._solved(horizon.endless.get(self.part, np.zeros(0, dtype=int)))
        if not self.scoring.is_capped:
            raise Undecidable(
                'with slots = "inf", a cost of your own is summed only if the agent can hold a few '
                "hundred beliefs at most, as nothing bounds its tail; give a number of slots"
            )
        every = horizon.situations.by_shares[self.part.shares].values()
        costly = [each for each in every if self.costs(each)]
        situations = horizon.situations
        unrefuted = horizon.by_evidence or (situations.is_steady and situations.has_open_mind)
        never = self.scoring.ends_run and unrefuted and situations.are_measures
        if never or (not costly and (horizon.is_closed or self._is_early())):
            return Real(0)
        if (infinite := self.infinite(costly)) is not None:
            return infinite
        return INFINITY if self._diverges() else self.real()

    def _is_early(self) -> bool:
        """Whether a coin that goes by slot puts this part wholly before the settled slot."""
        rhos, shares = self.horizon.situations.rhos, self.part.shares
        return bool(
            rhos
            and shares.is_action
            and shares.agent != rhos[-1]
            and not self.horizon.instance.gate.shown
        )

    def _solved(self, endless: Array) -> Real:
        horizon = self.horizon
        if (infinite := self.infinite(list(self.situations.values()))) is not None:
            return infinite
        with horizon.task(EXACT, "costs"):
            values = (v for _, at in self.blocks(endless, EXACT) for v in self.scoring.values(at))
            signs = {Real(value).sign() for value in values} - {0}
            if len(signs) > 1:
                raise Undefined("costs of both signs come for ever, so their sum is not worked out")
            return INFINITY * signs.pop() if signs else self.over(horizon.first)

    def _later(self) -> list[Situation]:
        return [s for s in self.horizon.onward if s.shares == self.part.shares and self.costs(s)]

    def _diverges(self) -> bool:
        """Whether runs can go on for ever, always within reach of a cost above some floor."""
        horizon, onward = self.horizon, self.horizon.onward
        sure = {
            s: [t for m, t in zip(s.moves, onward[s], strict=True) if not m.columns] for s in onward
        }
        dear = reaching(
            (s for s in self._later() if self.scoring.stays_positive(s.laws(self.by_agent))), sure
        )
        # While the world shows slots, Σ Δ is finite, and the agent goes on with chance Π e^(−Δ).
        lasts = horizon.by_evidence and all(s.shares.world for s in onward)
        unsafe = reaching(
            (
                s
                for s in onward
                if s not in dear or s.world_halts or (s.agent_may_halt and not lasts)
            ),
            onward,
        )
        if horizon.situations.is_steady:
            return len(unsafe) < len(onward)
        halts = any(s.world_halts or s.agent_may_halt for s in horizon.situations)
        return bool(onward) and not unsafe and not halts

    def _remainder(self) -> Remainder | None:
        horizon, scoring, shares = self.horizon, self.scoring, self.part.shares
        later = self._later() if horizon.is_closed else []
        if self._is_early() or (horizon.is_closed and not later):
            return self._among(set(), 0)
        if horizon.by_evidence and shares.world:
            given = scoring.below_kl is None or (
                later and all(scoring.below_kl(s.shown) for s in later)
            )
            if scoring.per_kl and given:
                return horizon.evidence_to_come()._replace(factor=scoring.per_kl / shares.world)
        useful = reaching(later, horizon.onward)
        bounded = horizon.situations.is_steady or not scoring.is_logarithmic
        if bounded and useful and (stages := self._stages_among(useful)):
            cap = (
                horizon.largest_log(3 * limits.SLOTS + 3 + stages) if scoring.is_logarithmic else 2
            )
            return self._among(useful, stages * cap)
        if scoring.ends_run:  # which happens once at most
            return self._among(
                useful or None,
                1 / (shares.agent if self.cost is agent_halts else shares.world_if_halting),
            )
        return None

    @staticmethod
    def _among(useful: set[Situation] | None, most: Fraction | int) -> Remainder:
        contexts = None if useful is None else frozenset(each.context for each in useful)

        def at(context: Context, ids: Array, arithmetic: Arithmetic) -> Numbers:
            top, bottom = (
                most if contexts is None or context in contexts else 0
            ).as_integer_ratio()
            return arithmetic.ratios(objects([top]), bottom)[np.zeros(len(ids), dtype=int)]

        return Remainder((contexts, most), at)

    def _stages_among(self, useful: set[Situation]) -> int | None:
        """A bound on the expected stages until a run leaves these, whatever the agent writes."""
        onward, staying = self.horizon.onward, dict.fromkeys(useful, arb(1))
        for stages in range(1, min(len(useful), _MOST_STAGES) + 1):
            before, staying = staying, {}
            for each in useful:
                pairs = [
                    (m, before.get(t, arb(0)))
                    for m, t in zip(each.moves, onward[each], strict=True)
                ]
                chosen = max((later for move, later in pairs if move.columns), default=arb(0))
                fixed = sum(
                    to_flint(move.chance) * later for move, later in pairs if not move.columns
                )
                staying[each] = (fixed + chosen * to_flint(each.shares.agent)).upper()
            if (most := max(staying.values())) < 1:
                return ceil(ends(stages / (1 - most))[1])
        return None

    @property
    def cheap(self) -> bool:
        return False

    @property
    def may_diverge(self) -> bool:
        return self._to_come is None

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        horizon, remainder = self.horizon, self._to_come
        if arithmetic is EXACT:
            raise Undecidable(
                'with slots = "inf" the bracket does not close so far within the limits; '
                "ask for fewer digits, or for the bracket"
            )
        if remainder is None:
            with horizon.task(IN_DOUBLES, "costs"):
                total = self.over(horizon.some_way())
            return Enclosure(total if total.is_finite() else arb(0), open_above=True)
        bits, flow = FIRST_BITS, horizon.until(FIRST_BITS, IN_DOUBLES, remainder)
        total, rest = self._bracket(flow, remainder)
        if total > 0 and rest * 2**38 > total and not flow.gave_up:  # a small sum needs more
            bits += 8 * ceil(float((rest / total).log() / arb(2).log() + 40) / 8)
            total, rest = self._bracket(
                flow := horizon.until(bits, IN_DOUBLES, remainder), remainder
            )
        if self._finest:
            total, rest = self._finest
        elif arithmetic is not IN_DOUBLES and not flow.gave_up:
            # The work grows a little faster than the square of the bits.
            work = arithmetic.price * (flow.moves + flow.visits) + flow.overhead
            wanted, allowed = (
                arithmetic.accuracy - 53 + bits,
                bits * (horizon.allowance / 3 / work) ** 0.4,
            )
            if (finer := int(min(wanted, allowed))) > bits + 3:
                total, rest = self._bracket(horizon.until(finer, arithmetic, remainder), remainder)
            self._finest = (total, rest) if allowed < wanted else None
        return total + up_to(rest)

    def _bracket(self, flow: Flow, remainder: Remainder) -> tuple[arb, arb]:
        """The sum as far as the flow went, and a bound on the rest."""
        if flow not in self._brackets:
            arithmetic, (ids, mass) = flow.arithmetic, flow.dropped.result()
            rest = [
                arithmetic.total(
                    flow.certified(mass[places]), remainder.at(context, ids[places], arithmetic)
                )
                for context, places in self.horizon.beliefs.by_context(ids)
            ]
            self._brackets[flow] = (
                self.over(flow),
                add(arithmetic, rest) * to_flint(remainder.factor),
            )
        return self._brackets[flow]
