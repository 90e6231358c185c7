"""Many runs of the standard setup at once, token by token."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from uiai.fast import tokens
from uiai.fast.agents import arithmetic_for, laws, with_own_laws, writer_for
from uiai.fast.arrays import Array
from uiai.fast.costs import Listed, Sampled
from uiai.fast.exact import ExactRuns
from uiai.fast.plans import SamplingPlan, policy
from uiai.fast.writers import BatchSetting, Mixed, Tabled, Writers, mixed, writers
from uiai.model.divergence import BOTTOM
from uiai.model.schedule import OPENING, REST, SLOT, Stage
from uiai.model.tokens import TokenRule


class Drawn(NamedTuple):
    """A token in each run."""

    letters: Array
    """By position and run, filled up with the letter for ⊥. A run that halts has none."""
    halted: Array


class Round(NamedTuple):
    """One token in all the runs. Only the entries of those that are `live` mean anything."""

    stage: Stage
    slot: int
    live: Array
    by_agent: Array
    letters: Array
    halted: Array
    rhos: Sequence[Fraction]
    which_rho: Array
    """Each run's place in `rhos`, or one place for all."""
    laws: Sequence[Listed | Sampled]
    """T and P while the world holds the slot, and while the agent does."""
    agreement: Array
    """The chance that an independent draw by the world is the token that the agent wrote."""


class Batch:
    """The caller looks at each of the `rounds`, and then has the batch `hear` it."""

    def __init__(
        self,
        plan: SamplingPlan,
        size: int,
        rng: np.random.Generator,
        conditioning: Sequence[bool] = (),
    ) -> None:
        instance = plan.instance
        self.plan, self.instance, self.size, self.rng = plan, instance, size, rng
        self.setting = BatchSetting(instance.alphabet, arithmetic_for(instance.pi), size)
        self.live, self.nobody = np.ones(size, dtype=bool), np.zeros(size, dtype=bool)
        self.exact = ExactRuns(plan, size)
        if plan.from_prior:
            self.world = self._one_member(mixed(instance.hypotheses, self.setting))
        else:
            self.world = writers([instance.mu], self.setting)
        kinds = {instance.pi.own_tokens_are_evidence, *conditioning}
        self.beliefs = {kind: mixed(instance.hypotheses, self.setting) for kind in kinds}
        """By whether they take the agent's tokens as evidence."""

    @property
    def belief(self) -> Mixed:
        """The agent's."""
        return self.beliefs[self.instance.pi.own_tokens_are_evidence]

    def rounds(self) -> Iterator[Round]:
        stage, slot, shown = OPENING, 0, self.instance.gate.shown
        while slot <= self.instance.slots and self.live.any():
            now, cut = self._round(stage, slot, self.live), self.nobody
            if shown and stage is SLOT and len(now.letters) > shown:
                cut = ~now.by_agent & (now.letters[shown] != self.setting.bottom)
                now.letters[shown:, cut] = self.setting.bottom
            yield now
            if cut.any():
                yield self._round(REST, slot, cut)
            stage, slot = stage.following(slot)

    def hear(self, now: Round) -> None:
        """Move all that remembers the history."""
        own = np.broadcast_to(now.by_agent, now.letters.shape)
        _, self.world = self.world.along(now.letters, own)
        for conditions, belief in self.beliefs.items():
            self.beliefs[conditions] = belief.heard(now.letters, own & (not conditions))
        self.exact.hear(now.stage, now.letters, now.by_agent)
        self.live = self.live & ~now.halted

    def _round(self, stage: Stage, slot: int, live: Array) -> Round:
        gate = self.instance.gate
        if stage not in self.plan.listed:
            return self._sampled_round(stage, slot)
        shown = demanded = self._listed(stage, live, on_demand=False)
        if stage.is_action and not self.instance.is_primitive:
            demanded = self._listed(stage, live, on_demand=True)
        if stage is SLOT and gate.rho.peeks:
            rhos, which, revealed = self._peek(shown, slot)
        else:
            (rhos, which), revealed = self.exact.rhos(stage, slot, live), shown.t
        by_agent, agreement = live & self._flip(rhos, which), np.zeros(1)
        token, _ = self._pick(shown.letters, revealed, live & ~by_agent)
        if by_agent.any():
            own, places = self._pick(demanded.letters, demanded.p, by_agent)
            token = self._either(by_agent, own, token)
            agreement = demanded.t[places, np.arange(self.size)] * ~own.halted
        return Round(stage, slot, live, by_agent, *token, rhos, which, (shown, demanded), agreement)

    def _listed(self, stage: Stage, where: Array, on_demand: bool) -> Listed:
        rule = stage.rule(self.instance.gate)
        acting, world, belief = policy(self.instance, stage), self.world, self.belief
        if on_demand:
            world, belief = world.on_demand(), belief.on_demand()
        if acting.mixes:
            letters, logs = laws(acting, belief, rule, world, most=tokens.LISTED_TOKENS)
        else:
            own = self.exact.policies(stage, on_demand, where)
            target = tokens.token_laws(world, rule, most=tokens.LISTED_TOKENS)
            letters, logs = with_own_laws(target, *own, self.instance.alphabet)
        return Listed(
            letters, logs[:, 0], logs[:, 1], float(min(self.instance.epsilon, Fraction(2)))
        )

    def _peek(self, shown: Listed, slot: int) -> tuple[Sequence[Fraction], Array, Array]:
        """ρ given the visible history, and for each token the chance that the world shows it."""
        seen = [token or BOTTOM for token in tokens.spelled(shown.letters, self.instance.alphabet)]
        by_token = [self.instance.gate.rho.rho(token, slot) for token in seen]
        taken = (shown.t * np.array(by_token, dtype=float)[:, None]).sum(axis=0)
        revealed = shown.t * np.array([1 - rho for rho in by_token], dtype=float)[:, None]
        rhos, which = np.unique(taken / (taken + revealed.sum(axis=0)), return_inverse=True)
        return list(map(Fraction, rhos.tolist())), which, revealed

    def _sampled_round(self, stage: Stage, slot: int) -> Round:
        """The world draws a token in every run, at which the two laws can then be compared."""
        live, refuted, agreement = self.live, self.belief.refuted, np.zeros(1)
        rule = stage.rule(self.instance.gate)
        writer = writer_for(policy(self.instance, stage), self.belief)
        token, target, ending = self._write(self.world, rule, live)
        compared = Sampled(*token, target, ending, writer, refuted)
        rhos, which = self.exact.rhos(stage, slot, live)
        if (by_agent := self._flip(rhos, which)).any():
            own, _, _ = self._write(self._one_member(writer), rule, by_agent & ~refuted)
            world = token
            token = self._either(by_agent, Drawn(own.letters, own.halted | refuted), world)
            agreement = (token.letters[: len(world.letters)] == world.letters).all(axis=0)
            agreement &= (token.letters[len(world.letters) :] == self.setting.bottom).all(axis=0)
        return Round(stage, slot, live, by_agent, *token, rhos, which, [compared] * 2, agreement)

    def _flip(self, rhos: Sequence[Fraction], which: Array) -> Array:
        """Where the agent gets the slot."""
        if not any(rhos):
            return self.nobody
        return self.live & (self.rng.random(self.size) < np.array(rhos, dtype=float)[which])

    def _either(self, by_agent: Array, own: Drawn, world: Drawn) -> Drawn:
        length, bottom = max(len(own.letters), len(world.letters)), self.setting.bottom
        letters = (tokens.filled(token.letters, length, bottom) for token in (own, world))
        return Drawn(np.where(by_agent, *letters), np.where(by_agent, own.halted, world.halted))

    def _one_member(self, writer: Writers) -> Writers:
        """One drawn member has a mixture's law, and in a table it is quicker to follow."""
        if isinstance(writer, Mixed) and not writer.frozen and isinstance(writer.members, Tabled):
            drawn = self._draw(np.exp(writer.weights.real))
            states = np.take_along_axis(writer.members.states, drawn[None], axis=0)
            return replace(writer.members, states=states)
        return writer

    def _pick(self, letters: Array, law: Array, where: Array) -> tuple[Drawn, Array]:
        """A token from a list, and its place there. The other runs write nothing."""
        places = np.where(where, self._draw(law), len(law) - 1)
        return Drawn(letters.take(places, axis=1), where & (places == len(law) - 1)), places

    def _write(self, some: Writers, rule: TokenRule, where: Array) -> tuple[Drawn, Array, Array]:
        """A token, symbol by symbol, with the log chances of its symbols and of its ending."""
        bottom, runs, halted = self.setting.bottom, np.flatnonzero(where), self.nobody.copy()
        letters, logs = np.full((rule.max_length, self.size), bottom), np.zeros((2, self.size))
        if not len(runs):
            return Drawn(letters[:1], halted), logs[0], logs[1]
        some = some.take(runs)
        endings = np.array([*(float(rule.ending(1, s)) for s in self.setting.alphabet), 1])
        for length, position in enumerate(letters, 1):
            rows = some.rows[:, 0].real
            drawn = position[runs] = self._draw(np.exp(rows))
            logs[0][runs] += rows.take(drawn * len(runs) + np.arange(len(runs)))
            halted[runs[drawn == bottom]] = True
            if length < rule.max_length and (ending := endings[drawn]).any():
                ends = self.rng.random(len(runs)) < ending
                logs[1][runs] += np.log(np.where(ends, ending, 1 - ending))
                left = np.flatnonzero(~ends)
                some, runs, drawn = some.take(left), runs[left], drawn[left]
            if length == rule.max_length or not len(runs):
                break
            some = some.after(drawn, self.nobody[:1])
        letters[:, halted] = bottom
        return Drawn(letters[:length], halted), logs[0], logs[1]

    def _draw(self, law: Array) -> Array:
        """An outcome in each run. One of chance 0 is never drawn, whatever the rounding."""
        # NumPy's own running sum is slow along a short axis.
        ladder = np.array([*accumulate(law)]) if len(law) < 64 else law.cumsum(axis=0)
        drawn: Array = (ladder[:-1] <= self.rng.random(law.shape[1]) * ladder[-1]).sum(axis=0)
        return drawn
