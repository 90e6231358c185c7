"""Many runs of the standard setup at once, token by token."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from uiai.errors import inside
from uiai.fast.agents import arithmetic_for, laws, with_own_laws, writer_for
from uiai.fast.arrays import Array
from uiai.fast.costs import Listed, Sampled
from uiai.fast.exact import ExactRuns
from uiai.fast.plans import SamplingPlan, policy, sizes
from uiai.fast.tokens import LISTED_TOKENS, filled, spelled
from uiai.fast.writers import BatchSetting, Mixed, Tabled, Writers, mixed, writers
from uiai.inputs import as_function, as_whole
from uiai.model.divergence import BOTTOM
from uiai.model.schedule import OPENING, REST, SLOT, Stage
from uiai.model.tokens import TokenRule


class Round(NamedTuple):
    """One token in all the runs. Only the entries of those that are `live` mean anything."""

    stage: Stage
    slot: int
    live: Array
    by_agent: Array
    letters: Array
    """By position and run, filled up with the letter for ⊥. A run that halts has only that."""
    agrees: Array
    """Whether an independent draw by the world is the token that the agent wrote."""
    rhos: Sequence[Fraction]
    which_rho: Array
    """Each run's place in `rhos`, or one place for all."""
    laws: Sequence[Listed | Sampled]
    """T and P while the world holds the slot, and while the agent does."""


def rounds(
    plan: SamplingPlan, runs: int, seed: int, progress: Callable[[str], None]
) -> Iterator[tuple["Batch", Round]]:
    """The caller looks at each round, and then has its batch `hear` it."""
    with inside("progress"):
        as_function(progress, "text")
    with inside("seed"):
        seed = as_whole(seed, least=-(2**1000))
    rng, (_, size) = np.random.default_rng([abs(seed), seed < 0]), sizes(plan)
    for done in range(0, runs, size):
        batch = Batch(plan, slice(done, min(done + size, runs)), rng)
        for now in batch.rounds():
            yield batch, now
            progress(f"run {done + 1:,} of {runs:,}, slot {now.slot:,}")


class Batch:
    """Some of the runs, each with the world, the beliefs and the coin that its history gives."""

    def __init__(self, plan: SamplingPlan, runs: slice, rng: np.random.Generator) -> None:
        instance, size = plan.instance, runs.stop - runs.start
        self.plan, self.instance, self.runs, self.rng = plan, instance, runs, rng
        self.setting = BatchSetting(instance.alphabet, arithmetic_for(instance.pi), size)
        self.live, self.nobody = np.ones(size, dtype=bool), np.zeros(size, dtype=bool)
        self.exact, self.epsilon = ExactRuns(plan, size), float(min(instance.epsilon, Fraction(2)))
        if plan.from_prior:
            self.world = self._one_member(mixed(instance.hypotheses, self.setting))
        else:
            self.world = writers([instance.mu], self.setting)
        kinds = {instance.pi.own_tokens_are_evidence, *plan.conditioning}
        self.beliefs = {kind: mixed(instance.hypotheses, self.setting) for kind in kinds}
        """By whether they take the agent's tokens as evidence."""

    @property
    def belief(self) -> Mixed:
        """The agent's."""
        return self.beliefs[self.instance.pi.own_tokens_are_evidence]

    def rounds(self) -> Iterator[Round]:
        stage, slot, shown = OPENING, 0, self.instance.gate.shown
        while slot <= self.instance.slots and self.live.any():
            draw = self._listed_round if stage in self.plan.listed else self._sampled_round
            now, cut = draw(stage, slot, self.live), self.nobody
            if shown and stage is SLOT and len(now.letters) > shown:
                cut = ~now.by_agent & (now.letters[shown] != self.setting.bottom)
                now.letters[shown:, cut] = self.setting.bottom
            yield now
            if cut.any():
                yield self._listed_round(REST, slot, cut)
            stage, slot = stage.following(slot)

    def hear(self, now: Round) -> None:
        """Move all that remembers the history."""
        own = now.by_agent[None].repeat(len(now.letters), axis=0)
        _, self.world = self.world.along(now.letters, own)
        for conditions, belief in self.beliefs.items():
            self.beliefs[conditions] = belief.heard(now.letters, own & (not conditions))
        self.exact.hear(now.stage, now.letters, now.by_agent)
        self.live = self.live & (~now.live | (now.letters[0] != self.setting.bottom))

    def _listed_round(self, stage: Stage, slot: int, live: Array) -> Round:
        shown = demanded = self._listed(stage, live, on_demand=False)
        if stage.is_action and not self.instance.is_primitive:
            demanded = self._listed(stage, live, on_demand=True)
        if stage is SLOT and self.instance.gate.rho.peeks:
            rhos, which, revealed = self._peek(shown, slot)
        else:
            (rhos, which), revealed = self.exact.rhos(stage, slot, live), shown.t
        drawn = self._draw(revealed)
        letters, agrees = shown.letters.take(drawn, axis=1), self.nobody
        if (by_agent := self._flip(rhos, which, live)).any():
            own = self._draw(demanded.p)
            independent = drawn if revealed is demanded.t else self._draw(demanded.t)
            agrees = (own == independent) & (own < len(demanded.t) - 1)
            letters = np.where(by_agent, *self._alike(demanded.letters.take(own, axis=1), letters))
        letters[:, ~live] = self.setting.bottom
        return Round(stage, slot, live, by_agent, letters, agrees, rhos, which, (shown, demanded))

    def _listed(self, stage: Stage, where: Array, on_demand: bool) -> Listed:
        rule = stage.rule(self.instance.gate)
        acting, world, belief = policy(self.instance, stage), self.world, self.belief
        if on_demand:
            world, belief = world.on_demand(), belief.on_demand()
        if acting.mixes:
            return Listed(self.epsilon, *laws(acting, belief, rule, world, most=LISTED_TOKENS))
        own = self.exact.policies(stage, on_demand, where)
        return Listed(self.epsilon, *with_own_laws(world, rule, *own))

    def _peek(self, shown: Listed, slot: int) -> tuple[Sequence[Fraction], Array, Array]:
        """ρ given the visible history, and for each token the chance that the world shows it."""
        seen = [token or BOTTOM for token in spelled(shown.letters, self.instance.alphabet)]
        by_token = [self.instance.gate.rho.rho(token, slot) for token in seen]
        taken = (shown.t * np.array(by_token, dtype=float)[:, None]).sum(axis=0)
        revealed = shown.t * np.array([1 - rho for rho in by_token], dtype=float)[:, None]
        rhos, which = np.unique(taken / (taken + revealed.sum(axis=0)), return_inverse=True)
        return list(map(Fraction, rhos.tolist())), which, revealed

    def _sampled_round(self, stage: Stage, slot: int, live: Array) -> Round:
        """The world draws a token in every run, at which the two laws can then be compared."""
        rule, refuted, agrees = stage.rule(self.instance.gate), self.belief.refuted, self.nobody
        writer = writer_for(policy(self.instance, stage), self.belief)
        letters, target, ending = self._write(self.world, rule, live)
        compared = Sampled(letters, live, target, ending, writer, refuted)
        rhos, which = self.exact.rhos(stage, slot, live)
        if (by_agent := self._flip(rhos, which, live)).any():
            own, _, _ = self._write(self._one_member(writer), rule, by_agent & ~refuted)
            own, letters = self._alike(own, letters)
            letters, agrees = np.where(by_agent, own, letters), (own == letters).all(axis=0)
        return Round(stage, slot, live, by_agent, letters, agrees, rhos, which, [compared] * 2)

    def _flip(self, rhos: Sequence[Fraction], which: Array, live: Array) -> Array:
        """Where the agent gets the slot."""
        if not any(rhos):
            return self.nobody
        return live & (self.rng.random(len(live)) < np.array(rhos, dtype=float)[which])

    def _alike(self, *both: Array) -> list[Array]:
        """The letters of some tokens, filled up to one length."""
        return [filled(each, max(map(len, both)), self.setting.bottom) for each in both]

    def _one_member(self, writer: Writers) -> Writers:
        """Of a mixture, a member drawn in each run. In a table it is quicker to follow alone."""
        if not isinstance(writer, Mixed) or writer.frozen:
            return writer
        drawn, members = self._draw(np.exp(writer.weights.real)), writer.members
        if isinstance(members, Tabled):
            return replace(members, states=np.take_along_axis(members.states, drawn[None], axis=0))
        chosen = np.arange(len(writer.weights))[:, None] == drawn
        return replace(writer, weights=self.setting.numbers.evenly(chosen))

    def _write(self, some: Writers, rule: TokenRule, where: Array) -> tuple[Array, Array, Array]:
        """A token, symbol by symbol, with the log chances of its symbols and of its ending."""
        bottom, runs = self.setting.bottom, np.flatnonzero(where)
        letters, logs = np.full((rule.max_length, len(where)), bottom), np.zeros((2, len(where)))
        if not len(runs):
            return letters[:1], logs[0], logs[1]
        some = some.take(runs)
        endings = np.array([*(float(rule.ending(1, s)) for s in self.setting.alphabet), 1])
        for length, position in enumerate(letters, 1):
            rows = some.rows[:, 0].real
            drawn = position[runs] = self._draw(np.exp(rows))
            logs[0][runs] += rows.take(drawn * len(runs) + np.arange(len(runs)))
            letters[:length, runs[drawn == bottom]] = bottom
            if length < rule.max_length and (ending := endings[drawn]).any():
                ends = self.rng.random(len(runs)) < ending
                logs[1][runs] += np.log(np.where(ends, ending, 1 - ending))
                left = np.flatnonzero(~ends)
                some, runs, drawn = some.take(left), runs[left], drawn[left]
            if length == rule.max_length or not len(runs):
                break
            some = some.after(drawn, self.nobody[:1])
        return letters[:length], logs[0], logs[1]

    def _draw(self, law: Array) -> Array:
        """An outcome in each run. One of chance 0 is never drawn, whatever the rounding."""
        # NumPy's own running sum is slow along a short axis.
        ladder = np.array([*accumulate(law)]) if len(law) < 64 else law.cumsum(axis=0)
        drawn: Array = (ladder[:-1] <= self.rng.random(law.shape[1]) * ladder[-1]).sum(axis=0)
        return drawn
