"""The standard setup taken literally: every run, with nothing merged.

This is the slow second opinion on the evaluator, and the source of the traces in reports.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import TypeAlias

from uiai import limits
from uiai.errors import ImpossibleEvidence, LimitExceeded
from uiai.inputs import Token, check_known
from uiai.model.agents import action_law, belief, demanding
from uiai.model.coins import ByAction, Role
from uiai.model.divergence import BOTTOM, Bottom, complete, kl, mismatch, tv
from uiai.model.history import Turn, extend, follow
from uiai.model.mixture import Mixture
from uiai.model.schedule import OPENING, Stage
from uiai.model.semimeasure import Resumed, resume
from uiai.model.standard import Instance
from uiai.model.tokens import Law, TokenRule, token_law
from uiai.numbers.rational import ONE, ZERO
from uiai.numbers.real import Real


@dataclass(frozen=True, eq=False)
class Moment:
    """A visible history at which a token is about to be written."""

    instance: Instance
    stage: Stage = OPENING
    slot: int = 0
    history: tuple[Turn, ...] = ()
    coin: Hashable = ()

    @property
    def rule(self) -> TokenRule:
        return self.stage.rule(self.instance.gate)

    @cached_property
    def mu(self) -> Resumed:
        """The world's generator from here on."""
        return follow(self.instance.mu, self.history)

    @cached_property
    def belief(self) -> Mixture | None:
        """The class as the agent holds it here, or None after impossible evidence."""
        try:
            return belief(self.instance.hypotheses, self.history, self.instance.pi)
        except ImpossibleEvidence:
            return None

    @property
    def outlook(self) -> Hashable:
        """All that the future depends on, besides the stage and the slot."""
        held = tuple((p.name, p.weight, p.generator.start) for p in self.belief or ())
        return held, self.mu.start, self.coin

    def _known(self, law: Law) -> Law:
        """A user's generator may write, in some later state, what the alphabet lacks."""
        check_known("symbol", {s for token in law for s in token}, self.instance.alphabet)
        return law

    def target(self, on_demand: bool = False) -> Law:
        """T_i, the world's law of the token."""
        return self._known(token_law(resume(self.mu, (), on_demand), self.rule))

    def policy(self, on_demand: bool = False) -> Law:
        """P_i, the agent's."""
        if self.belief is None:
            return {}
        now = demanding(self.belief) if on_demand else self.belief
        return self._known(self.instance.pi.law(now, self.rule, self.stage.is_action))

    @cached_property
    def shown(self) -> TargetAndPolicy:
        return TargetAndPolicy(self.target(), self.policy())

    @cached_property
    def demanded(self) -> TargetAndPolicy:
        """The same as `shown`, for primitive generators."""
        if self.instance.is_primitive:
            return self.shown
        return TargetAndPolicy(self.target(on_demand=True), self.policy(on_demand=True))

    def coin_given(self, token: Token | Bottom) -> Fraction:
        """The chance that the agent gets the slot, if this is what the world would write."""
        gate = self.instance.gate
        seen = token if isinstance(gate.rho, ByAction) else self.coin
        return self.stage.rho(gate, seen, self.slot)

    @cached_property
    def rho(self) -> Fraction:
        """ρ_i, given the visible history alone."""
        if not isinstance(self.instance.gate.rho, ByAction):
            return self.coin_given(BOTTOM)
        return sum((p * self.coin_given(a) for a, p in complete(self.shown.target).items()), ZERO)


@dataclass(frozen=True)
class TargetAndPolicy:
    """T and P at one moment."""

    target: Law
    policy: Law

    @cached_property
    def kl(self) -> Real:
        return kl(self.target, self.policy)

    @cached_property
    def tv(self) -> Fraction:
        return tv(self.target, self.policy)

    @cached_property
    def mismatch(self) -> Fraction:
        return mismatch(self.target, self.policy)


@dataclass(frozen=True)
class Step:
    """Who wrote what at a moment. `rest` is the agent's end of a token that was cut short."""

    moment: Moment
    role: Role
    token: Token | Bottom
    rest: Token | Bottom = ()

    @property
    def laws(self) -> TargetAndPolicy:
        return self.moment.demanded if self.role == "agent" else self.moment.shown

    @property
    def halts(self) -> bool:
        return self.token is BOTTOM or self.rest is BOTTOM

    @property
    def scored(self) -> bool:
        """Whether this counts as one of the agent's slots."""
        return self.role == "agent" and self.moment.stage.scored(self.moment.instance.gate)

    @cached_property
    def after(self) -> Moment:
        """The next moment; after ⊥, the last history."""
        now, history, state = self.moment, self.moment.history, self.moment.coin
        coin = now.instance.gate.rho
        parts: list[tuple[Role, Token | Bottom]] = [(self.role, self.token), ("agent", self.rest)]
        for role, symbols in parts:
            if symbols is not BOTTOM and symbols:
                history = extend(history, "agent" if role == "agent" else "world", symbols)
                for symbol in symbols:
                    state = coin.advance(state, role, symbol)
        return Moment(now.instance, *now.stage.following(now.slot), history, state)

    @property
    def is_last(self) -> bool:
        return self.halts or self.after.slot > self.moment.instance.slots


def branches(moment: Moment) -> Iterator[tuple[Step, Fraction]]:
    """Each thing that can happen at a moment, with its chance."""
    if moment.rho:
        for token, chance in complete(moment.demanded.policy).items():
            if chance:
                yield Step(moment, "agent", token), moment.rho * chance
    for token, chance in complete(moment.shown.target).items():
        if written := chance and chance * (1 - moment.coin_given(token)):
            yield from _world_writes(moment, token, written)


def _world_writes(
    moment: Moment, token: Token | Bottom, chance: Fraction
) -> list[tuple[Step, Fraction]]:
    """The world's token, or with `shown` its first symbols and the agent's end to them."""
    it, shown = moment.instance, moment.instance.gate.shown
    if token is BOTTOM or not moment.stage.is_action or shown is None or len(token) <= shown:
        return [(Step(moment, moment.stage.role, token), chance)]
    cut = Step(moment, "world", token[:shown])
    rests = action_law(it.hypotheses, cut.after.history, it.gate.rest, it.pi, on_demand=True)
    return [(replace(cut, rest=rest), chance * p) for rest, p in complete(rests).items() if p]


@dataclass(frozen=True)
class Run:
    steps: tuple[Step, ...]
    chance: Fraction


def runs(instance: Instance) -> Iterator[Run]:
    """Every run of positive chance, to its last slot or to ⊥."""
    if instance.slots == inf:
        raise LimitExceeded('slots: with "inf" the runs never end, so they cannot be listed')
    unfinished = [Run((), ONE)]
    count = 0
    while unfinished:
        run = unfinished.pop()
        if run.steps and run.steps[-1].is_last:
            count += 1
            yield run
            continue
        moment = run.steps[-1].after if run.steps else Moment(instance)
        unfinished += [Run((*run.steps, step), run.chance * p) for step, p in branches(moment)]
        if count + len(unfinished) > limits.RUNS:
            raise LimitExceeded(f"slots: there are more than {limits.RUNS:,} runs; lower it")


Visit: TypeAlias = tuple[Moment, Fraction, list[tuple[Step, Fraction]]]
"""A moment, the chance of reaching it, and its branches."""


def visits(instance: Instance) -> Iterator[Visit]:
    """Every moment that can be reached, earliest first."""
    queue: deque[tuple[Step | None, Fraction]] = deque([(None, ONE)])
    while queue:
        last, reach = queue.popleft()
        if last is None or not last.is_last:
            moment = last.after if last else Moment(instance)
            onward = list(branches(moment))
            yield moment, reach, onward
            queue += [(step, reach * chance) for step, chance in onward]


def expectation(instance: Instance, cost: Callable[[Step], Real | Fraction | int]) -> Real:
    """E Σ cost(step), run by run."""
    return Real.sum(Real.sum(map(cost, run.steps)) * run.chance for run in runs(instance))
