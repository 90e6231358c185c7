"""The quantities of an instance."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import Any

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, Undecidable, at, quoted, unknown
from uiai.evaluator import evidence
from uiai.evaluator.brackets import LEANS_ON, EndlessSum
from uiai.evaluator.costs import fast_scoring
from uiai.evaluator.flow import Part
from uiai.evaluator.forever import Forever
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.situations import Situation
from uiai.evaluator.sums import Sum
from uiai.inputs import as_function
from uiai.jupyter import repr_html
from uiai.model import runs
from uiai.model.quantities import QUANTITIES, Cost, Moments, agent_slots
from uiai.model.schedule import PROMPT, SLOT
from uiai.model.standard import Instance
from uiai.numbers.certified import ends
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.real import INFINITY, Real


class Totals:
    """Expected sums over some of the slots. Each quantity is an attribute, worked out when used."""

    def __init__(self, horizon: Horizon, parts: list[Part]) -> None:
        self.instance, self._horizon, self._parts = horizon.instance, horizon, parts
        self._sums: dict[tuple[Part, int, bool], Real] = {}
        self._values: dict[str, Real] = {}

    def expected(
        self, cost: Cost | str, over: Moments = agent_slots, sees_belief: bool = False
    ) -> Real:
        """E Σ cost(T, P), by default over the agent's slots.

        The cost gets two dicts with the same keys, from tokens and `BOTTOM` to Fractions. It must
        depend on nothing else, and give a Fraction, an integer or a Real.
        """
        if isinstance(cost, str):
            if over is not agent_slots:
                raise InvalidInput(f"over: the quantity {quoted(cost)} has its own moments")
            return self[QUANTITIES[cost].key]
        if sees_belief:
            raise InvalidInput("sees_belief: this evaluator shows a cost no belief")
        if not fast_scoring(cost):
            with at("cost"):
                as_function(cost, "target", "policy")
        horizon, terms = self._horizon, []
        by_agent = over.by_agent and not horizon.situations.is_primitive
        kind: Any = EndlessSum if isinstance(horizon, Forever) else Sum
        with working_precision(START_BITS):
            for part in self._parts:
                if weight := over.weight(part.shares):
                    if (key := (part, id(cost), by_agent)) not in self._sums:
                        self._sums[key] = kind(horizon, part, cost, by_agent).settled()
                    terms.append(self._sums[key] * weight)
            return Real.sum(terms)

    def __getitem__(self, key: str) -> Real:
        if key not in QUANTITIES:
            raise KeyError(unknown("quantity", key, QUANTITIES))
        if key not in self._values:
            self._values[key] = QUANTITIES[key].value(self)
        return self._values[key]

    def __getattr__(self, key: str) -> Real:
        if key not in QUANTITIES:
            raise AttributeError(unknown("attribute or quantity", key, QUANTITIES))
        return self[key]


class Evaluation(Totals, Mapping[str, Real]):
    """A mapping of the listed quantities. Any other can be asked for by its key."""

    def __init__(
        self, instance: Instance, max_moves: int | None = None, later_moves: int | None = None
    ) -> None:
        """The first budget is for finding the beliefs, and the second for each pass after that."""
        if not isinstance(instance, Instance):
            raise InvalidInput(
                f"expected an Instance, such as uiai.load gives, not {quoted(instance)}"
            )
        horizon = (Forever if instance.slots == inf else Horizon)(instance, max_moves)
        horizon.work.limit = later_moves or limits.MOVES
        super().__init__(horizon, horizon.possible_parts())
        self._by_slot: list[Totals] = []
        self.beliefs = horizon.work.beliefs
        """How many different beliefs were reached. Very unlikely ones are bounded, not followed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self.instance,)

    def _finite(self, what: str) -> Horizon:
        if isinstance(self._horizon, Forever):
            raise LimitExceeded(f'slots: {what} needs a last slot, and "inf" has none')
        return self._horizon

    def _largest(self, measure: Callable[[Situation], Any], what: str, settled: bool) -> Any:
        """Over the situations that are reached. `settled` says that new states cannot raise it."""
        horizon = self._horizon
        met = (each for part in horizon.parts().values() for each in part.values())
        found = max(map(measure, met), default=0)
        endless = isinstance(horizon, Forever) and horizon.endless is None
        unmet = endless and found < max(map(measure, horizon.situations))
        if unmet or not (horizon.is_closed or settled or found):
            raise Undecidable(f'with slots = "inf", it is not known {what}')
        return found

    @property
    def by_slot(self) -> list[Totals]:
        """What each slot adds, with its prompt. Entry 0 is the opening token."""
        if not self._by_slot:
            horizon = self._finite("`by_slot`")
            slots: list[list[Part]] = [[] for _ in range(int(self.instance.slots) + 1)]
            for part in horizon.parts(by_slot=True):
                slots[part.slot or 0].append(part)
            self._by_slot = [Totals(horizon, parts) for parts in slots]
        return self._by_slot

    @property
    def largest_rho(self) -> Fraction:
        """Of the slots that can be reached."""
        what = "which chances of the coin are reached"
        return Fraction(self._largest(lambda s: s.shares.agent * (s.stage is SLOT), what, True))

    @property
    def final_log_posterior(self) -> Real:
        """E ln w(μ | last history)."""
        if "" not in self._values:
            self._values[""] = evidence.final_log_posterior(self._finite("the last posterior"))
        return self._values[""]

    def world_kl_from(self, index: int) -> Real:
        return runs.world_kl_from(self.instance, self.instance.hypotheses[index])

    def telescopes(self) -> bool:
        """Whether the evidence identity holds at each belief, and so in total."""
        return evidence.telescopes(self._horizon)

    @property
    def world_can_halt(self) -> bool:
        def halts(each: Situation) -> bool:
            return bool(each.shown.world_halts) and each.stage in (PROMPT, SLOT)

        never = self._horizon.situations.are_measures
        return not never and bool(self._largest(halts, "whether the world can halt", False))

    @property
    def targets_are_certain(self) -> bool:
        """Whether T is a point mass wherever the agent's token can be scored."""
        what = "whether every target is certain"
        return not self._largest(
            lambda s: s.shares.scored and not s.demanded.is_certain, what, False
        )

    @property
    def leans_on(self) -> frozenset[str]:
        """The claims that the upper ends of the brackets may rest on, and so cannot check."""
        horizon = self._horizon
        return LEANS_ON if isinstance(horizon, Forever) and horizon.by_evidence else frozenset()

    def bracket(self, key: str, digits: int = 10) -> tuple[Real, Real]:
        """Rationals or ±∞ around a quantity, to so many digits if the limits allow."""
        lower, upper, bits = -INFINITY, INFINITY, digits * 10 // 3 + 1
        try:
            value = self[key]
        except Undecidable:
            return lower, upper
        if not value.is_finite:
            return value, value
        for rung in DOUBLES, max(START_BITS, bits + 16):
            with suppress(Undecidable):
                ball, open_below, open_above = value._enclose(rung)
                if ball.is_finite():
                    low, high = map(Real, ends(ball))
                    lower = lower if open_below else max(lower, low)
                    upper = upper if open_above else min(upper, high)
            if upper.is_finite and lower.is_finite and (upper - lower) * 10**digits <= abs(lower):
                break
        return lower, upper

    @property
    def moves(self) -> int:
        """The work that this has taken so far, in the units of `limits.MOVES`."""
        return int(self._horizon.work.moves) + 1

    def __iter__(self) -> Iterator[str]:
        return (key for key, quantity in QUANTITIES.items() if quantity.listed)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    _repr_html_ = repr_html

    def __repr__(self) -> str:
        return "\n".join(f"{key:<17}{value!r}" for key, value in self.items())


def evaluate(instance: Instance) -> Evaluation:
    """Find the beliefs that the agent can reach. Raises `LimitExceeded` if there are too many."""
    return Evaluation(instance)
