"""The standard setup taken literally: every run, with nothing merged.

This is the slow second opinion on the evaluator, and the source of the traces in reports.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from uiai import limits
from uiai.errors import ImpossibleEvidence, LimitExceeded
from uiai.model.agents import action_law, belief, frozen_symbol_law, symbol_law
from uiai.model.coins import ByAction, Role
from uiai.model.divergence import BOTTOM, Bottom, complete, kl, mismatch, tv
from uiai.model.history import Turn, extend, stream
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import ONE, ZERO, Token, resume
from uiai.model.standard import Instance
from uiai.model.tokens import Law, TokenRule, block_law, token_law
from uiai.numbers.real import Real

Stage: TypeAlias = Literal["opening", "prompt", "slot"]


@dataclass(frozen=True, eq=False)
class Moment:
    """A visible history at which a token is about to be written."""

    instance: Instance
    stage: Stage = "opening"
    slot: int = 0
    history: tuple[Turn, ...] = ()
    coin: object = ()

    @property
    def rule(self) -> TokenRule:
        gate = self.instance.gate
        return gate.prompt if self.stage == "prompt" else gate.action

    def target(self, on_demand: bool = False) -> Law:
        """T_i, the world's law of the token."""
        return token_law(resume(self.instance.mu, stream(self.history), on_demand), self.rule)

    def policy(self, on_demand: bool = False) -> Law:
        """P_i, the agent's."""
        it = self.instance
        return action_law(it.hypotheses, self.history, self.rule, it.agent, on_demand=on_demand)

    @cached_property
    def shown(self) -> Laws:
        return Laws(self.target(), self.policy())

    @cached_property
    def demanded(self) -> Laws:
        """The same as `shown`, for primitive generators."""
        return Laws(self.target(on_demand=True), self.policy(on_demand=True))

    def coin_given(self, token: Token | Bottom) -> Fraction:
        """The chance that the agent gets the slot, if this is what the world would write."""
        coin = self.instance.gate.rho
        return coin.rho(token if isinstance(coin, ByAction) else self.coin, self.slot)

    @cached_property
    def rho(self) -> Fraction:
        """ρ_i, given the visible history alone."""
        return sum((p * self.coin_given(a) for a, p in complete(self.shown.target).items()), ZERO)


@dataclass(frozen=True)
class Laws:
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
    def laws(self) -> Laws:
        return self.moment.demanded if self.role == "agent" else self.moment.shown

    @property
    def halts(self) -> bool:
        return self.token is BOTTOM or self.rest is BOTTOM

    @property
    def scored(self) -> bool:
        """Whether this counts as one of the agent's slots."""
        opening = self.moment.stage == "opening"
        return self.role == "agent" and (not opening or self.moment.instance.gate.score_opening)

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
        if self.role == "prompt":
            return Moment(now.instance, "slot", now.slot, history, state)
        return Moment(now.instance, "prompt", now.slot + 1, history, state)

    @property
    def is_last(self) -> bool:
        return self.halts or self.after.slot > self.moment.instance.slots


def branches(moment: Moment) -> Iterator[tuple[Step, Fraction]]:
    """Each thing that can happen at a moment, with its chance."""
    if moment.stage == "prompt":
        drawn = [(Step(moment, "prompt", a), p) for a, p in complete(moment.shown.target).items()]
    else:
        share = moment.rho if moment.stage == "slot" else ONE
        written = complete(_agent_writes(moment, moment.rule))
        drawn = [(Step(moment, "agent", a), share * p) for a, p in written.items()]
        if moment.stage == "slot":
            for a, p in complete(moment.shown.target).items():
                drawn += _world_writes(moment, a, p * (1 - moment.coin_given(a)))
    return ((step, chance) for step, chance in drawn if chance)


def _agent_writes(moment: Moment, rule: TokenRule) -> Law:
    """The agent's token by the symbol-by-symbol rule, where `policy` mixes whole tokens."""
    try:
        now = belief(moment.instance.hypotheses, moment.history, moment.instance.agent)
    except ImpossibleEvidence:
        return {}
    now = Mixture(Hypothesis(p.name, p.weight, resume(p.generator, (), True)) for p in now)
    law = frozen_symbol_law if moment.instance.agent == "frozen" else symbol_law
    return block_law(lambda prefix: law(now, prefix), rule)


def _world_writes(
    moment: Moment, token: Token | Bottom, chance: Fraction
) -> list[tuple[Step, Fraction]]:
    gate = moment.instance.gate
    if token is BOTTOM or gate.shown is None or len(token) <= gate.shown:
        return [(Step(moment, "world", token), chance)]
    cut = Step(moment, "world", token[: gate.shown])
    rests = complete(_agent_writes(cut.after, gate.rest))
    return [(replace(cut, rest=rest), chance * p) for rest, p in rests.items()]


@dataclass(frozen=True)
class Run:
    steps: tuple[Step, ...]
    chance: Fraction


def runs(instance: Instance) -> Iterator[Run]:
    """Every run of positive chance, to its last slot or to ⊥."""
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
