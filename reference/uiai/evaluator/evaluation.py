"""The quantities of an instance."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, partial
from math import inf
from typing import Any

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, Undecidable, at, quoted, unknown
from uiai.evaluator import agnostic, distributions, evidence, own_costs
from uiai.evaluator.brackets import EndlessSum
from uiai.evaluator.coins import AGENT, WORLD, Part
from uiai.evaluator.costs import Scoring, everywhere, scoring_of
from uiai.evaluator.forever import Forever
from uiai.evaluator.horizon import Horizon, Met
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import Sheet, Test
from uiai.evaluator.sums import Sum
from uiai.inputs import as_a, as_flag, as_function, read_at
from uiai.jupyter import repr_html
from uiai.model.quantities import QUANTITIES, Cost, Moments, Quantity, agent_slots, world_tokens
from uiai.model.schedule import OPENING, PROMPT, SLOT, Stage
from uiai.model.semimeasure import is_measure
from uiai.model.standard import Instance
from uiai.numbers.extremes import bracket, least
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.rational import ZERO
from uiai.numbers.real import INFINITY, Real, ln


class Totals:
    """Expected sums over some of the slots. Each quantity is an attribute, worked out when used."""

    def __init__(self, horizon: Horizon, parts: list[Part]) -> None:
        self.instance, self._horizon, self._parts = horizon.instance, horizon, parts
        self._kind = EndlessSum if isinstance(horizon, Forever) else Sum
        self._values: dict[object, Real] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_values": {}}

    def expected(
        self, cost: Cost | str, over: Moments = agent_slots, sees_belief: bool = False
    ) -> Real:
        """E Σ cost(T, P), or with `sees_belief` cost(T, P, belief), over the agent's slots.

        The cost gets two dicts with the same keys, from tokens and `BOTTOM` to Fractions. It gives
        a Fraction, an integer or a Real. It is called at each belief, before this returns.
        """
        read_at("over", lambda value: as_a(Moments, value, "Moments such as agent_slots"), over)
        if isinstance(cost, str):
            if over is not agent_slots:
                raise InvalidInput(f"over: the quantity {quoted(cost)} has its own moments")
            return self[QUANTITIES[cost].key]
        if not read_at("sees_belief", as_flag, sees_belief) and (scoring := scoring_of(cost)):
            return self._scored(scoring, over)
        parameters = ["target", "policy", "belief"] if sees_belief else ["target", "policy"]
        with at("cost"):
            as_function(cost, *parameters)
        return self._called(partial(own_costs.call_at_each, cost, sees_belief), over)

    def _sums(self, scoring: Scoring, over: Moments) -> list[Sum]:
        sums = [self._kind(self._horizon, part, scoring, over) for part in self._parts]
        return [each for each in sums if each.weights]

    def _scored(self, scoring: Scoring, over: Moments) -> Real:
        if (scoring, over) not in self._values:
            with working_precision(START_BITS):
                self._values[scoring, over] = Real.sum(map(Sum.scaled, self._sums(scoring, over)))
        return self._values[scoring, over]

    def _called(self, values_at: Callable[[Laws], list[Any]], over: Moments) -> Real:
        with working_precision(START_BITS):
            sums = self._sums(own_costs.UNKNOWN, over)
            return Real.sum([own_costs.summed(each, values_at) for each in sums])

    def __getitem__(self, key: str) -> Real:
        if key not in QUANTITIES:
            raise KeyError(unknown("quantity", key, QUANTITIES))
        return QUANTITIES[key].value(self)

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
        super().__init__(horizon, list(horizon.possible()))
        self.beliefs = len(horizon.beliefs)
        """How many different beliefs were reached. Very unlikely ones are bounded, not followed."""

    def _finite(self, what: str) -> Horizon:
        if isinstance(self._horizon, Forever):
            raise LimitExceeded(f'slots: {what} needs a last slot, and "inf" has none')
        return self._horizon

    @cached_property
    def by_slot(self) -> list[Totals]:
        """What each slot adds, with its prompt. Entry 0 is the opening token."""
        horizon = self._finite("`by_slot`")
        slots: list[list[Part]] = [[] for _ in range(int(self.instance.slots) + 1)]
        for part in horizon.met(by_slot=True):
            slots[part.slot or 0].append(part)
        return [Totals(horizon, parts) for parts in slots]

    def distribution(self, key: str) -> list[Real]:
        """The law of `mismatches` or `large_deviations` in one run. Entry k is the chance of k."""
        quantity, counted = QUANTITIES[key], None
        if isinstance(quantity, Quantity) and quantity.over is agent_slots:
            scoring = scoring_of(quantity.cost_on(self.instance))
            counted = scoring and scoring.counted
        if not counted:
            raise InvalidInput(
                f"{quoted(key)} is no count, so it has no distribution here; ask for "
                "'mismatches' or 'large_deviations', or get what each run paid from `simulate`"
            )
        return distributions.distribution(self._finite("a distribution"), counted)

    def world_kl_from(self, index: int) -> Real:
        """E Σ KL(T ‖ ν_p) over the world's slots and the prompts, where p has this index."""
        horizon = self._horizon
        if index == self.instance.world_index:
            return Real(0)
        if agnostic.loses_track(horizon):
            watching = Evaluation(agnostic.watching(self.instance, index), horizon.work.max_moves)
            return watching._called(agnostic.watched_kl, world_tokens)
        return self._scored(agnostic.from_hypothesis(horizon, index), world_tokens)

    def least_loss(self) -> Real:
        """The least over the hypotheses p of ln(1/w(p)) + `world_kl_from(p)`."""
        if "least loss" not in self._values:
            weights, world = self.instance.hypotheses.weights, self.instance.world_index
            losses: list[Real] = []
            best = INFINITY.ball(DOUBLES)
            for index in sorted(range(len(weights)), key=lambda k: (-weights[k], k != world)):
                price = -ln(weights[index])
                if price.ball(DOUBLES) > best:  # and no later hypothesis weighs more
                    break
                losses.append(price + self.world_kl_from(index))
                if index == world:
                    break
                if (ball := losses[-1].ball(DOUBLES)).is_finite():
                    best = min(best, ball.upper())
            self._values["least loss"] = least(losses)
        return self._values["least loss"]

    def _largest(self, measure: Callable[[Met], Any], what: str, is_final: bool = False) -> Any:
        """Over what is reached. `is_final` says that contexts not yet seen cannot raise it."""
        horizon = self._horizon
        found = measure(horizon.met())
        if isinstance(horizon, Forever):
            is_known = horizon.contexts.is_closed or is_final or found
            if not is_known or found < measure(horizon.possible()):
                raise Undecidable(f'with slots = "inf", it is not known {what}')
        return found

    def _meets(self, stages: list[Stage], side: int, test: Test, met: Met) -> bool:
        parts = [part for part in met if part.stage in stages]
        return any(self._horizon.shares_where(part, side, test, met) for part in parts)

    @cached_property
    def largest_rho(self) -> Fraction:
        """Of the slots that can be reached."""

        def largest(met: Met) -> Fraction:
            numbers = [k for part in met if part.stage is SLOT for k in met[part]]
            return max((self._horizon.coins.shares[k].agent for k in numbers), default=ZERO)

        rho: Fraction = self._largest(largest, "which chances of the coin are reached", True)
        return rho

    @property
    def reaches_a_slot(self) -> bool:
        has_slot = partial(self._meets, [SLOT], WORLD, everywhere)
        return bool(self._largest(has_slot, "whether any slot is reached", True))

    @property
    def world_can_halt(self) -> bool:
        if is_measure(self.instance.mu):
            return False
        halts = partial(self._meets, [PROMPT, SLOT], WORLD, Sheet.world_halts)
        return bool(self._largest(halts, "whether the world can halt"))

    @property
    def targets_are_certain(self) -> bool:
        """Whether T is a point mass wherever the agent's token can be scored."""
        scored = [stage for stage in (OPENING, SLOT) if stage.scored(self.instance.gate)]
        uncertain = partial(self._meets, scored, AGENT, Sheet.is_uncertain)
        return not self._largest(uncertain, "whether every target is certain")

    @property
    def final_log_posterior(self) -> Real:
        """E ln w(μ | last history)."""
        if "last posterior" not in self._values:
            horizon = self._finite("the last posterior")
            self._values["last posterior"] = evidence.final_log_posterior(horizon)
        return self._values["last posterior"]

    def telescopes(self) -> bool:
        """Whether the evidence identity holds at each belief, and so in total."""
        return evidence.telescopes(self._horizon)

    def bracket(self, key: str, digits: int = 10) -> tuple[Real, Real]:
        """Rationals or ±∞ around a quantity, to so many digits if the limits allow."""
        try:
            value = self[key]
        except Undecidable:
            return -INFINITY, INFINITY
        return bracket(value, digits)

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
