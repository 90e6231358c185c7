"""The standard setup taken literally: every run, with nothing merged.

This is the slow second opinion on the evaluator, and the source of the traces in reports.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from uiai import inputs
from uiai.inputs import Token
from uiai.model.agents import belief, demanding
from uiai.model.coins import Role
from uiai.model.divergence import BOTTOM, Bottom, complete, kl, mismatch, tv
from uiai.model.history import Turn, extend, follow
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.schedule import OPENING, Stage
from uiai.model.semimeasure import Resumed, resume
from uiai.model.standard import Instance
from uiai.model.tokens import Law, TokenRule, token_law
from uiai.numbers.rational import ONE, ZERO, total
from uiai.numbers.real import Real, ln


@dataclass(frozen=True, eq=False)
class Moment:
    """A visible history at which a token is about to be written. At slot i it is h_i."""

    instance: Instance
    stage: Stage = OPENING
    slot: int = 0
    history: tuple[Turn, ...] = ()
    coin: Hashable = ()
    """What the gate's coin keeps of the history."""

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
        return belief(self.instance.hypotheses, self.history, self.instance.pi)

    @property
    def outlook(self) -> Hashable:
        """All that the future depends on, besides the stage and the slot."""
        held = tuple((p.name, p.weight, p.generator.start) for p in self.belief or ())
        return held, self.mu.start, self.coin

    def target(self, on_demand: bool = False) -> Law:
        """T_i = μ(· | h_i), the world's law of the token."""
        return self._in_alphabet(token_law(resume(self.mu, (), on_demand), self.rule))

    def policy(self, on_demand: bool = False) -> Law:
        """P_i, the agent's law of the token. After impossible evidence it is all on ⊥."""
        if self.belief is None:
            return {}
        now = demanding(self.belief) if on_demand else self.belief
        return self._in_alphabet(self.instance.pi.law(now, self.rule, self.stage.is_action))

    def _in_alphabet(self, law: Law) -> Law:
        """A user's generator may write, in some later state, what the alphabet lacks."""
        inputs.check_known("symbol", {s for token in law for s in token}, self.instance.alphabet)
        return law

    @cached_property
    def shown(self) -> TargetAndPolicy:
        """T and P if the world writes."""
        return TargetAndPolicy(self.target(), self.policy())

    @cached_property
    def demanded(self) -> TargetAndPolicy:
        """T and P if the agent writes. They are the same as `shown` for primitive generators."""
        if self.instance.is_primitive:
            return self.shown
        return TargetAndPolicy(self.target(on_demand=True), self.policy(on_demand=True))

    @cached_property
    def rho(self) -> Fraction:
        """ρ_i, the chance that the agent writes, given the visible history alone."""
        gate = self.instance.gate
        if gate.rho.peeks:
            return total([p * self.coin_given(a) for a, p in complete(self.shown.target).items()])
        return self.stage.rho(gate, self.coin, self.slot, self.belief)

    def coin_given(self, token: Token | Bottom) -> Fraction:
        """The chance that the agent writes, if this is what the world would write."""
        gate = self.instance.gate
        return self.stage.rho(gate, token, self.slot) if gate.rho.peeks else self.rho


@dataclass(frozen=True)
class TargetAndPolicy:
    """T and P at one moment."""

    target: Law
    policy: Law

    @cached_property
    def kl(self) -> Real:
        """Δ_i = E[ln(T(ȧ) / P(ȧ)) | h_i] with ȧ drawn from T, which is KL(T ‖ P)."""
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


def branches(moment: Moment) -> list[tuple[Step, Fraction]]:
    """Each thing that can happen at a moment, with its chance.

    The agent writes a with chance ρ · P(a), and the world with chance (1 − ρ) · T(a).
    """
    with inputs.at_history(lambda: moment.history):
        policy = complete(moment.demanded.policy) if moment.rho else {}
        onward = [(Step(moment, "agent", a), moment.rho * p) for a, p in policy.items() if p]
        for token, chance in complete(moment.shown.target).items():
            if written := chance * (1 - moment.coin_given(token)):
                onward += _world_writes(moment, token, written)
    return onward


def _world_writes(
    moment: Moment, token: Token | Bottom, chance: Fraction
) -> list[tuple[Step, Fraction]]:
    """The world's token, or with `shown` its first symbols and the agent's end to them."""
    agent, gate = moment.instance.pi, moment.instance.gate
    if token is BOTTOM or not (moment.stage.is_action and gate.shown and len(token) > gate.shown):
        return [(Step(moment, moment.stage.role, token), chance)]
    cut = Step(moment, "world", token[: gate.shown])
    now = cut.after.belief
    rests = {} if now is None else agent.law(demanding(now), gate.rest)
    return [(replace(cut, rest=rest), chance * p) for rest, p in complete(rests).items() if p]


@dataclass(frozen=True)
class Run:
    steps: tuple[Step, ...]
    chance: Fraction


def runs(instance: Instance) -> Iterator[Run]:
    """Every run of positive chance, to its last slot or to ⊥."""
    inputs.check_listable(instance.slots)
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
        inputs.check_listed(count + len(unfinished), "runs", "slots")


Visit: TypeAlias = tuple[Moment, Fraction, list[tuple[Step, Fraction]]]
"""A moment, the chance of reaching it, and its branches."""


def visits(instance: Instance) -> Iterator[Visit]:
    """Every moment that can be reached, earliest first."""
    queue: deque[tuple[Step | None, Fraction]] = deque([(None, ONE)])
    while queue:
        last, reach = queue.popleft()
        if last is None or not last.is_last:
            moment = last.after if last else Moment(instance)
            onward = branches(moment)
            yield moment, reach, onward
            queue += [(step, reach * chance) for step, chance in onward]


def expectation(instance: Instance, cost: Callable[[Step], Real | Fraction | int]) -> Real:
    """E Σ cost(step), run by run.

    For E Σ Δ_i over the agent's slots, the cost is `step.laws.kl if step.scored else 0`.
    """
    return Real.sum(Real.sum(map(cost, run.steps)) * run.chance for run in runs(instance))


def distribution(instance: Instance, chance: Callable[[Step], Fraction | int]) -> list[Fraction]:
    """The law of a count in one run, to which each slot of the agent's adds 1 with this chance.

    Entry k is the chance of exactly k. A run that halts keeps the count that it had.
    """
    all_runs = list(runs(instance))
    law = [ZERO] * (int(instance.slots) + OPENING.scored(instance.gate) + 1)
    for run in all_runs:
        so_far = [run.chance]
        for p in [chance(step) for step in run.steps if step.scored]:
            stays, rises = [*so_far, ZERO], [ZERO, *so_far]
            so_far = [(1 - p) * a + p * b for a, b in zip(stays, rises, strict=True)]
        for count, mass in enumerate(so_far):
            law[count] += mass
    return law


def is_mismatch(step: Step) -> Fraction:
    """1 − T(a): the chance that a draw by the world differs from the agent's token a."""
    return ONE if step.token is BOTTOM else 1 - step.laws.target.get(step.token, ZERO)


def is_large_deviation(step: Step) -> bool:
    """Whether TV(T, P) > ε."""
    return step.laws.tv > step.moment.instance.epsilon


def world_kl_from(instance: Instance, p: Hypothesis) -> Real:
    """E Σ KL(T ‖ ν_p) over the world's slots and the prompts, along the agent's own runs (+)."""

    def divergence(step: Step) -> Real | int:
        if step.role == "agent":
            return 0
        now = step.moment
        return kl(now.shown.target, token_law(follow(p.generator, now.history), now.rule))

    return expectation(instance, divergence)


def agnostic_budget(instance: Instance) -> Real:
    """The least over p of ln(1/w(p)) + E Σ KL(T ‖ ν_p). It is at most C."""
    return min(ln(1 / p.weight) + world_kl_from(instance, p) for p in instance.hypotheses)
