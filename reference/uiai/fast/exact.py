"""The exact side of a batch: the coin's state, and the belief that users' functions are given.

A weight in floats could miss a tie such as w = 1/2, so those functions get exact numbers, as they
do under `evaluate`. Runs that are in the same state share one call.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from math import isnan
from typing import Any, TypeAlias, get_args

import numpy as np

from uiai.cost_calls import cost_arguments
from uiai.errors import InvalidInput
from uiai.fast.arithmetic import ln
from uiai.fast.arrays import Array
from uiai.fast.machines import CELLS, Machine
from uiai.fast.plans import SamplingPlan, policy
from uiai.fast.tokens import spelled
from uiai.inputs import Symbol, Token, ask, at_history, belief_for, check_known, expected
from uiai.model.agents import demanding
from uiai.model.coins import ByHistory, BySlot, Role
from uiai.model.divergence import BOTTOM, complete, missing_mass
from uiai.model.history import Turn, extend
from uiai.model.mixture import Members, Mixture
from uiai.model.quantities import Completed, Quantity
from uiai.model.schedule import SLOT, Stage
from uiai.model.semimeasure import Resumed, advance, counts, intervene
from uiai.model.standard import Instance
from uiai.model.tokens import Law, token_law

_After: TypeAlias = Callable[[Any, Role, Symbol], Hashable]
_ROLES: tuple[Role, ...] = get_args(Role)
_KEPT_WEIGHTS = 2**18
"""About how many exact weights are kept for runs that may come to them later."""


@dataclass(unsafe_hash=True)
class Outlook:
    """The states of the class and of the world after some histories, and what follows from them."""

    members: Members
    """Empty once the evidence has refuted every hypothesis."""
    world: Hashable
    instance: Instance = field(compare=False)
    answers: dict[Hashable, Any] = field(compare=False, default_factory=dict)

    def after(self, role: Role, symbol: Symbol) -> Outlook:
        instance, mixture = self.instance, self.instance.hypotheses
        if role == "agent" and not instance.pi.own_tokens_are_evidence:
            members = mixture.intervene(self.members, symbol)
        elif any(symbol in counts(mixture[i].generator, state)[0] for i, _, state in self.members):
            members = mixture.advance(self.members, symbol)
        else:
            members = ()
        move = intervene if role == "agent" else advance
        return Outlook(members, move(instance.mu, self.world, symbol), instance)

    @cached_property
    def belief(self) -> Mixture | None:
        return self.instance.hypotheses.belief_at(self.members) if self.members else None

    def policy(self, stage: Stage, on_demand: bool) -> Completed:
        """P, with ⊥."""
        if (key := ("P", stage, on_demand)) not in self.answers:
            law = self._policy(stage, on_demand) if self.members else {}
            self.answers[key] = {**law, BOTTOM: missing_mass(law)}
        completed: Completed = self.answers[key]
        return completed

    def _policy(self, stage: Stage, on_demand: bool) -> Law:
        instance, acting = self.instance, policy(self.instance, stage)
        rule = stage.rule(instance.gate)
        if acting.mixes == "tokens" and not acting.likeliest and not on_demand:
            # The class as one generator has the same law, and finds it in integers.
            return token_law(Resumed(instance.hypotheses, self.members), rule)
        assert self.belief
        belief = demanding(self.belief) if on_demand else self.belief
        law = instance.pi.law(belief, rule, stage.is_action)
        check_known("symbol", {symbol for token in law for symbol in token}, instance.alphabet)
        return law


def _as_float(value: Any) -> float:
    if isinstance(value, str | np.complexfloating) or not hasattr(value, "__float__"):
        raise expected("a number", value)
    if isnan(number := float(value)):
        raise InvalidInput("NaN is not a number")
    return number


class _States:
    """A state in each run, which moves by the role and the symbol, as a coin's does."""

    def __init__(
        self, start: Hashable, after: _After, instance: Instance, runs: int, merges: bool
    ) -> None:
        self.alphabet = instance.alphabet
        moves = [(role, symbol) for symbol in self.alphabet for role in _ROLES]
        self.machine = Machine(len(moves), lambda state, k: after(state, *moves[k]), merges)
        self.numbers = np.full(runs, self.machine.number(start))
        # An exact weight grows with the length of the run.
        size = len(instance.hypotheses) * (1 + int(instance.slots) // 500)
        self.room = min(_KEPT_WEIGHTS // size, CELLS // self.machine.moves // 2)

    def move(self, stage: Stage, letters: Array, by_agent: Array) -> None:
        roles = np.where(by_agent, _ROLES.index("agent"), _ROLES.index(stage.role))
        for position in letters:
            if len(self.machine.states) > self.room:
                self.machine, self.numbers = self.machine.keeping(self.numbers)
            cells = self.numbers * self.machine.moves + position * len(_ROLES) + roles
            wrote = position != len(self.alphabet)
            self.numbers[wrote] = self.machine.follow(cells[wrote])

    def distinct(self, where: Array) -> tuple[list[Any], Array]:
        """The states of these runs, and each run's place among them, or 0 for the other runs."""
        which = np.zeros(len(where), dtype=int)
        numbers, which[where] = np.unique(self.numbers[where], return_inverse=True)
        return [self.machine.states[number] for number in numbers.tolist()], which


class ExactRuns:
    """What the coin and users' functions say in the runs that a mask `where` picks.

    `rhos` and `policies` give the different answers, and each run's place among them.
    """

    def __init__(self, plan: SamplingPlan, runs: int) -> None:
        self.instance = instance = plan.instance
        self.coin, self.plan = instance.gate.rho, plan
        if plan.exact:
            start = Outlook(instance.hypotheses.start, instance.mu.start, instance)
            self.outlooks = _States(start, Outlook.after, instance, runs, merges=True)
        merges = not isinstance(self.coin, ByHistory)
        self.coins = _States(self.coin.start, self.coin.advance, instance, runs, merges)
        self.coin_moves = not (type(self.coin) is BySlot or self.coin.sees_belief)
        self.written: list[tuple[Array, Array]] = []
        """The letters and `by_agent` of each round, so that an error can name its history."""

    def hear(self, stage: Stage, letters: Array, by_agent: Array) -> None:
        if self.plan.exact:
            self.outlooks.move(stage, letters, by_agent)
        if self.coin_moves:
            self.coins.move(stage, letters, by_agent)
        if self.plan.keeps_histories:
            self.written.append((letters, by_agent))

    def rhos(self, stage: Stage, slot: int, where: Array) -> tuple[Sequence[Fraction], Array]:
        coin = self.coin
        if stage is SLOT and coin.sees_belief:
            return self._remembered("rho", where, lambda at: coin.rho((), slot, at.belief))
        if stage is SLOT and self.coin_moves:
            states, which = self.coins.distinct(where)
            rhos: list[Fraction] = []
            with at_history(lambda: self._history(where & (which == len(rhos)))):
                for state in states:
                    rhos.append(coin.rho(state, slot))
            return rhos, which
        return [stage.rho(self.instance.gate, (), slot)], np.zeros(1, dtype=int)

    def policies(
        self, stage: Stage, on_demand: bool, where: Array
    ) -> tuple[Sequence[dict[Token, float]], Array]:
        """The logarithms of P, with the empty token for ⊥."""

        def logs(outlook: Outlook) -> dict[Token, float]:
            law = outlook.policy(stage, on_demand)
            return {() if token is BOTTOM else token: ln(p) for token, p in law.items()}

        return self._remembered(("ln P", stage, on_demand), where, logs)

    def costs(self, quantity: Quantity, stage: Stage, where: Array) -> Array:
        instance, rule, name = self.instance, stage.rule(self.instance.gate), quantity.key
        cost = quantity.cost_on(instance)
        on_demand = quantity.over.by_agent and not instance.is_primitive

        @cache
        def target(world: Hashable) -> Completed:
            return complete(token_law(Resumed(instance.mu, world, on_demand), rule))

        def paid(outlook: Outlook) -> float:
            laws = target(outlook.world), outlook.policy(stage, on_demand)
            given: tuple[object, ...] = cost_arguments(*laws, rule, instance.alphabet)
            if quantity.sees_belief:
                given += (belief_for("cost", cost, outlook.belief, name),)
            return ask("cost", cost, given, _as_float, name)

        costs, which = self._remembered(f"{name} at the {stage.name}", where, paid)
        return np.array(costs)[which]

    def _remembered(
        self, key: Hashable, where: Array, answer: Callable[[Outlook], Any]
    ) -> tuple[Sequence[Any], Array]:
        outlooks, which = self.outlooks.distinct(where)
        with at_history(lambda: self._history(where & (which == place))):
            for place, outlook in enumerate(outlooks):  # noqa: B007
                if key not in outlook.answers:
                    outlook.answers[key] = answer(outlook)
        return [outlook.answers[key] for outlook in outlooks], which

    def _history(self, where: Array) -> tuple[Turn, ...]:
        """That of the first of these runs."""
        run = where.argmax()
        history: tuple[Turn, ...] = ()
        for letters, by_agent in self.written:
            if token := spelled(letters[:, [run]], self.instance.alphabet)[0]:
                history = extend(history, "agent" if by_agent[run] else "world", token)
        return history
