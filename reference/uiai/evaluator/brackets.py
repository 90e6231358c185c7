"""Sums over the infinite horizon: exact, infinite, or between two certified ends."""

from fractions import Fraction
from functools import cached_property, partial
from math import ceil
from typing import Any

import numpy as np
from flint import arb

from uiai import limits
from uiai.errors import Undecidable, Undefined
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array
from uiai.evaluator.coins import AGENT
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import STAGE_MOVES, Flow
from uiai.evaluator.forever import FIRST_BITS, Forever, Node, Remainder, reaching
from uiai.evaluator.sheets import Sheet, Test
from uiai.evaluator.sums import Sum, up_to
from uiai.generators.learners import Dirichlet
from uiai.model.quantities import Shares
from uiai.model.semimeasure import is_measure
from uiai.numbers.certified import Enclosure, ends
from uiai.numbers.rational import to_flint
from uiai.numbers.real import INFINITY, Real

_MOST_STAGES = 200


class EndlessSum(Sum):
    horizon: Forever
    _finest: tuple[arb, arb] | None = None
    _diverges_by_theorem = False

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_finest": None}

    def whole_flow(self) -> Flow:
        if self.horizon.endless is None and not self.scoring.is_capped:
            raise Undecidable(
                'with slots = "inf", a cost of your own is summed only if the agent can hold a few '
                "hundred beliefs at most, as nothing bounds its tail; give a number of slots"
            )
        return self.horizon.first

    def value(self) -> Real:
        horizon = self.horizon
        is_known = horizon.contexts.is_closed or self.part not in horizon.parts
        if not self.weights or (is_known and not self.may_pay) or self._never_halts():
            return Real(0)
        if self.meets_infinity():
            return INFINITY
        if horizon.endless is not None:
            with horizon.work.task("costs", EXACT.bits, EXACT.advice):
                sign = self._endless_sign()
                return INFINITY * sign if sign else self.over(horizon.first)
        if self._diverges(by_theorem=False):
            return INFINITY
        self._diverges_by_theorem = horizon.by_evidence and self._diverges(by_theorem=True)
        return self.real()

    def _endless_sign(self) -> int:
        """That of the costs that come again and again, where the beliefs are finitely many."""
        ids = np.array((self.horizon.endless or {}).get(self.part, []), dtype=int)
        laws = self.laws(ids, EXACT)
        signs = {Real(value).sign() for _, at in laws for value in self.scoring.values(at)} - {0}
        if len(signs) > 1:
            raise Undefined("costs of both signs come for ever, so their sum is not worked out")
        return signs.pop() if signs else 0

    def _never_halts(self) -> bool:
        """For the chance of halting: whether all are measures, and one can never be refuted."""
        horizon, alphabet = self.horizon, self.horizon.instance.alphabet
        generators = [horizon.instance.mu, *(p.generator for p in horizon.instance.hypotheses)]
        has_open_mind = horizon.contexts.is_steady and any(
            isinstance(each, Dirichlet) and all(map(each.counts.get, alphabet))
            for each in generators[1:]
        )
        lasts = horizon.by_evidence or has_open_mind
        return self.scoring.halts is not None and lasts and all(map(is_measure, generators))

    def _later(self, test: Test) -> list[Node]:
        """The nodes of the regular slots at which something may be paid, and the test holds."""
        possible = self.horizon.possible().get(self.part, {})
        passing = self.table.where(test) & self.table.where(self.scoring.may_cost)
        found = passing.intersection(k for share in self.weights for k in possible[share])
        return [(part, k) for part, k in self.horizon.ways if part == self.part and k in found]

    def _diverges(self, by_theorem: bool) -> bool:
        """Whether runs can go on for ever, always within reach of a cost above some floor.

        By the theorem, Σ Δ is finite while the world shows slots, and so the agent goes on with a
        chance of Π e^(−Δ), which is above 0.
        """
        horizon, ways = self.horizon, self.horizon.ways
        sure = {node: [to for _, to in each.fixed] for node, each in ways.items()}
        dear = reaching(self._later(self.scoring.stays_positive), sure)
        lasts = by_theorem and all(each.shares.world for each in ways.values())
        risky = (
            node
            for node, each in ways.items()
            if node not in dear or each.world_halts or (each.agent_may_halt and not lasts)
        )
        unsafe, contexts = reaching(risky, horizon.onward), horizon.contexts
        if contexts.is_steady:
            return len(unsafe) < len(ways)
        tests = Sheet.world_halts, Sheet.agent_may_halt
        may_halt = any(table.where(test) for table in contexts.tables for test in tests)
        return bool(ways) and not unsafe and not may_halt

    @cached_property
    def _to_come(self) -> Remainder | None:
        """The first bound on the remainder that applies, if any does."""
        horizon, later = self.horizon, self._later(self.scoring.may_cost)
        if self._diverges_by_theorem:
            return None
        if self.part not in horizon.parts or (horizon.contexts.is_closed and not later):
            return _among(set(), 0)
        useful = reaching(later, horizon.onward)
        return self._by_evidence() or self._by_leaving(useful) or self._by_halting_once(useful)

    def _weighed(self) -> list[tuple[Shares, Fraction]]:
        return [(self.horizon.coins.shares[k], weight) for k, weight in self.weights.items()]

    def _by_evidence(self) -> Remainder | None:
        """The cost is at most c · KL, and the world's share of the KL to come at most ln(1/w)."""
        horizon, scoring, weighed = self.horizon, self.scoring, self._weighed()
        if not (horizon.by_evidence and scoring.per_kl and all(s.world for s, _ in weighed)):
            return None
        if scoring.may_exceed_kl and (not horizon.ways or self._later(scoring.may_exceed_kl)):
            return None
        factor = scoring.per_kl * max(weight / shares.world for shares, weight in weighed)
        return horizon.evidence_to_come()._replace(factor=factor)

    def _by_leaving(self, useful: set[Node]) -> Remainder | None:
        """Runs leave the useful nodes within S stages on average, and each stage has a cap.

        KL's cap grows by a constant at each stage. The sum of those stages' numbers is at most S²
        on average, so the cap S stages on will do for all of them.
        """
        horizon, is_logarithmic = self.horizon, self.scoring.is_infinite is not None
        stages = self._stages_among(useful)
        if stages is None or (is_logarithmic and not horizon.contexts.is_steady):
            return None
        cap = horizon.largest_log(3 * limits.SLOTS + 3 + stages) if is_logarithmic else 2
        return _among(useful, stages * cap * max(self.weights.values()))

    def _by_halting_once(self, useful: set[Node]) -> Remainder | None:
        """The chance that a side gets to write, times its chance of ⊥, sums to 1 at most."""
        side, weighed = self.scoring.halts, self._weighed()
        writes = [s.agent if side == AGENT else s.world_if_halting for s, _ in weighed]
        if side is None or not all(writes):
            return None
        return _among(useful or None, max(w / p for (_, w), p in zip(weighed, writes)))

    def _stages_among(self, useful: set[Node]) -> int | None:
        """A bound on the expected stages until a run leaves these, whatever the agent writes."""
        staying, zero = dict.fromkeys(useful, arb(1)), arb(0)
        for stages in range(1, min(len(useful), _MOST_STAGES) + 1):
            before, staying = staying, {}
            for node in useful:
                shares, fixed, chosen, _, _ = self.horizon.ways[node]
                worst = max((before.get(to, zero) for to in chosen), default=zero)
                others = sum(chance * before.get(to, zero) for chance, to in fixed)
                staying[node] = (others + worst * to_flint(shares.agent)).upper()
            if (most := max(staying.values())) < 1:
                return ceil(ends(stages / (1 - most))[1])
        return None

    @property
    def cheap(self) -> bool:
        return False

    @property
    def may_diverge(self) -> bool:
        with self.horizon.work.task("costs"):
            return self._to_come is None

    @property
    def rests_on_theorem(self) -> bool:
        if self.may_diverge:
            return self._diverges_by_theorem
        return self._to_come is not None and self._to_come.name == "evidence"

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        horizon, remainder = self.horizon, self._to_come
        if arithmetic is EXACT:
            if self._diverges_by_theorem:
                return INFINITY
            raise Undecidable(
                'with slots = "inf" the bracket does not close so far within the limits; '
                "ask for fewer digits, or for the bracket"
            )
        if remainder is None:
            with horizon.work.task("costs"):
                total = self.over(horizon.first if horizon.by_evidence else horizon.some_way())
            return Enclosure(total if total.is_finite() else arb(0), open_above=True)
        bits, flow = FIRST_BITS, horizon.until(FIRST_BITS, IN_DOUBLES, remainder)
        total, rest = self._bracket(flow, remainder)
        if total > 0 and rest * 2**38 > total and not flow.gave_up:  # a small sum needs more
            bits += 8 * ceil(float((rest / total).log() / arb(2).log() + 40) / 8)
            flow = horizon.until(bits, IN_DOUBLES, remainder)
            total, rest = self._bracket(flow, remainder)
        if self._finest:
            total, rest = self._finest
        elif arithmetic is not IN_DOUBLES and not flow.gave_up:
            # The work grows a little faster than the square of the bits.
            work = arithmetic.price * (flow.moves + flow.met) + STAGE_MOVES * flow.stages
            wanted = arithmetic.accuracy - 53 + bits
            allowed = bits * (horizon.work.limit / 18 / work) ** 0.4
            if (finer := int(min(wanted, allowed))) > bits + 3:
                total, rest = self._bracket(horizon.until(finer, arithmetic, remainder), remainder)
            self._finest = (total, rest) if allowed < wanted else None
        return total + up_to(rest)

    def _bracket(self, flow: Flow, remainder: Remainder) -> tuple[arb, arb]:
        """The sum as far as the flow went, and a bound on the rest."""
        if (self, flow) not in self.horizon.sums:
            rest = sum(
                flow.total(mass[at], remainder.at(ids[at], found, flow.arithmetic))
                for ids, mass in flow.dropped
                for at, found in self.horizon.beliefs.batches(ids)
            )
            self.horizon.sums[self, flow] = self.over(flow), arb(rest) * to_flint(remainder.factor)
        bracket: tuple[arb, arb] = self.horizon.sums[self, flow]
        return bracket


def _among(useful: set[Node] | None, most: Fraction | int) -> Remainder:
    """At most so much from a context of these nodes, or from any, and nothing from the others."""
    found = None if useful is None else frozenset(context for _, context in useful)
    return Remainder((found, most), partial(_at_most, found, most))


def _at_most(useful: Any, most: Any, _: Array, contexts: list[int], kind: Arithmetic) -> Numbers:
    return kind.rationals([most if useful is None or k in useful else 0 for k in contexts])
