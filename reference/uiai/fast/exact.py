"""The exact side of a batch: the coin's state, and the belief that users' functions are given.

A weight in floats could miss a tie such as w = 1/2, so those functions get exact numbers, as they
do under `evaluate`. Runs that are in the same state share one call.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import repeat
from math import gcd, isnan
from operator import mul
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
from uiai.model.divergence import BOTTOM, missing_mass
from uiai.model.history import Turn, extend
from uiai.model.mixture import Members, Mixture
from uiai.model.quantities import Completed, Quantity
from uiai.model.schedule import SLOT, Stage
from uiai.model.semimeasure import Resumed, advance, counts, intervene
from uiai.model.standard import Instance
from uiai.model.tokens import token_law

_Outlook: TypeAlias = tuple[tuple[int, ...], Members, Hashable]
"""The weights of the hypotheses that are left, those members at weight 1, and the world's state."""
_ROLES: tuple[Role, ...] = get_args(Role)
_KEPT_WEIGHTS = 2**18
"""About how many exact weights are kept for runs that may come to them later."""


class _States:
    """A state in each run, which moves as a coin's does, and what was asked of each state."""

    def __init__(self, instance: Instance, machine: Machine, start: Hashable, runs: int) -> None:
        self.machine, self.bottom = machine, len(instance.alphabet)
        self.numbers = np.full(runs, machine.number(start))
        self.answers: dict[Hashable, dict[int, Any]] = {}
        # An exact weight grows with the length of the run.
        size = len(instance.hypotheses) * (1 + int(instance.slots) // 500)
        self.room = min(_KEPT_WEIGHTS // size, CELLS // machine.moves // 2)

    def move(self, role: Role, letters: Array, by_agent: Array) -> None:
        roles = np.where(by_agent, _ROLES.index("agent"), _ROLES.index(role))
        for position in letters:
            if len(self.machine.states) > self.room:
                self.machine, self.numbers = self.machine.keeping(self.numbers)
                self.answers.clear()
            cells = self.numbers * self.machine.moves + position * len(_ROLES) + roles
            wrote = position != self.bottom
            self.numbers[wrote] = self.machine.follow(cells[wrote])


class ExactRuns:
    """What the coin and users' functions say in the runs that a mask `where` picks.

    `rhos` and `policies` give the different answers, and each run's place among them.
    """

    def __init__(self, plan: SamplingPlan, runs: int) -> None:
        self.instance = instance = plan.instance
        self.coin, self.plan = instance.gate.rho, plan
        moves = [(role, symbol) for symbol in instance.alphabet for role in _ROLES]
        members = instance.hypotheses.start
        start = tuple([w for _, w, _ in members]), _weighted(repeat(1), members), instance.mu.start
        self.outlooks = _States(instance, Machine(moves, self._after), start, runs)
        coins = Machine(moves, self.coin.advance, merges=not isinstance(self.coin, ByHistory))
        self.coins = _States(instance, coins, self.coin.start, runs)
        self.coin_moves = not (type(self.coin) is BySlot or self.coin.sees_belief)
        self.written: list[tuple[Array, Array]] = []
        """The letters and `by_agent` of each round, so that an error can name its history."""
        # These last for one round. Keeping them longer would busy the garbage collector.
        self.belief, self.policy = cache(self._belief), cache(self._policy)
        self.step = cache(self._step)

    def hear(self, stage: Stage, letters: Array, by_agent: Array) -> None:
        if self.plan.exact:
            # To a generator, a prompt is like any other token of the world's.
            self.outlooks.move("world", letters, by_agent)
            for kept in self.belief, self.policy, self.step:
                kept.cache_clear()
        if self.coin_moves:
            self.coins.move(stage.role, letters, by_agent)
        if self.plan.keeps_histories:
            self.written.append((letters, by_agent))

    def rhos(self, stage: Stage, slot: int, where: Array) -> tuple[Sequence[Fraction], Array]:
        rho, belief = self.coin.rho, self.belief
        if stage is SLOT and self.coin.sees_belief:
            return self._ask(self.outlooks, "ρ", where, lambda at: rho((), slot, belief(at)))
        if stage is SLOT and self.coin_moves:
            return self._ask(self.coins, slot, where, lambda state: rho(state, slot))
        return [stage.rho(self.instance.gate, (), slot)], np.zeros(1, dtype=int)

    def policies(
        self, stage: Stage, on_demand: bool, where: Array
    ) -> tuple[Sequence[dict[Token, float]], Array]:
        """The logarithms of P, with the empty token for ⊥."""

        def logs(outlook: _Outlook) -> dict[Token, float]:
            law = self.policy(outlook, stage, on_demand)
            return {() if token is BOTTOM else token: ln(p) for token, p in law.items()}

        return self._ask(self.outlooks, (stage, on_demand), where, logs)

    def costs(self, quantity: Quantity, stage: Stage, where: Array) -> Array:
        instance, rule, name = self.instance, stage.rule(self.instance.gate), quantity.key
        cost = quantity.cost_on(instance)
        on_demand = quantity.over.by_agent and not instance.is_primitive

        @cache
        def target(world: Hashable) -> Completed:
            return self._completed(token_law(Resumed(instance.mu, world, on_demand), rule))

        def paid(outlook: _Outlook) -> float:
            laws = target(outlook[-1]), self.policy(outlook, stage, on_demand)
            given: tuple[object, ...] = cost_arguments(*laws, rule, instance.alphabet)
            if quantity.sees_belief:
                given += (belief_for("cost", cost, self.belief(outlook), name),)
            return ask("cost", cost, given, _as_float, name)

        costs, which = self._ask(self.outlooks, (stage, name), where, paid)
        return np.array(costs or [0.0])[which]

    def _after(self, outlook: _Outlook, role: Role, symbol: Symbol) -> _Outlook:
        weights, members, world = outlook
        factors, members, world = self.step(members, world, role, symbol)
        masses = [mass for mass in map(mul, weights, factors) if mass]
        divisor = gcd(*masses)
        return tuple([mass // divisor for mass in masses]), members, world

    def _step(self, members: Members, world: Hashable, role: Role, symbol: Symbol) -> _Outlook:
        """The factor for each weight, and the next states. Many beliefs have these in common."""
        instance, mixture = self.instance, self.instance.hypotheses
        if role == "agent" and not instance.pi.own_tokens_are_evidence:
            moved = mixture.intervene(members, symbol)
        elif any(symbol in counts(mixture[i].generator, state)[0] for i, _, state in members):
            moved = mixture.advance(members, symbol)
        else:
            moved = ()
        factors = {i: factor for i, factor, _ in moved}
        world = (intervene if role == "agent" else advance)(instance.mu, world, symbol)
        return tuple([factors.get(i, 0) for i, _, _ in members]), _weighted(repeat(1), moved), world

    def _belief(self, outlook: _Outlook) -> Mixture | None:
        weights, members, _ = outlook
        return self.instance.hypotheses.belief_at(_weighted(weights, members)) if members else None

    def _policy(self, outlook: _Outlook, stage: Stage, on_demand: bool) -> Completed:
        (weights, members, _), instance = outlook, self.instance
        acting, rule = policy(instance, stage), stage.rule(instance.gate)
        if members and acting.mixes == "tokens" and not acting.likeliest and not on_demand:
            # The class as one generator has the same law, and finds it in integers.
            mixture = Resumed(instance.hypotheses, _weighted(weights, members))
            return self._completed(token_law(mixture, rule))
        if (belief := self.belief(outlook)) is None:
            return self._completed({})
        belief = demanding(belief) if on_demand else belief
        return self._completed(instance.pi.law(belief, rule, stage.is_action))

    def _completed(self, law: Mapping[Any, Fraction]) -> Completed:
        """With ⊥. A user's generator may write, in some later state, what the alphabet lacks."""
        check_known("symbol", [symbol for token in law for symbol in token], self.instance.alphabet)
        return {**law, BOTTOM: missing_mass(law)}

    def _ask(
        self, states: _States, question: Hashable, where: Array, answer: Callable[[Any], Any]
    ) -> tuple[Sequence[Any], Array]:
        """The answer for each state of these runs, and each run's place among those, or else 0."""
        known, which = states.answers.setdefault(question, {}), np.zeros(len(where), dtype=int)
        distinct, which[where] = np.unique(states.numbers[where], return_inverse=True)
        numbers = distinct.tolist()
        with at_history(lambda: self._history(where & (states.numbers == number))):
            for number in numbers:
                if number not in known:
                    known[number] = answer(states.machine.states[number])
        return [known[number] for number in numbers], which

    def _history(self, where: Array) -> tuple[Turn, ...]:
        """That of the first of these runs."""
        run = where.argmax()
        history: tuple[Turn, ...] = ()
        for letters, by_agent in self.written:
            if token := spelled(letters[:, [run]], self.instance.alphabet)[0]:
                history = extend(history, "agent" if by_agent[run] else "world", token)
        return history


def _weighted(weights: Iterable[int], members: Members) -> Members:
    return tuple([(i, w, state) for w, (i, _, state) in zip(weights, members, strict=False)])


def _as_float(value: Any) -> float:
    if isinstance(value, str | np.complexfloating) or not hasattr(value, "__float__"):
        raise expected("a number", value)
    if isnan(number := float(value)):
        raise InvalidInput("NaN is not a number")
    return number
