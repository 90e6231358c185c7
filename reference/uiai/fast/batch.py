"""Many runs of the standard setup at once, token by token."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple, get_args

import numpy as np

from uiai.errors import LimitExceeded
from uiai.fast import tokens
from uiai.fast.agents import WRITERS, arithmetic_for, laws
from uiai.fast.arrays import Array
from uiai.fast.costs import Listed, Sampled
from uiai.fast.machines import Machine
from uiai.fast.writers import Mixed, Setting, Tabled, Writers, mixed, writers
from uiai.model.agents import Act
from uiai.model.coins import BySlot, Role
from uiai.model.schedule import OPENING, Stage
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule

_ROLES: tuple[Role, ...] = get_args(Role)


class Round(NamedTuple):
    """One token in all the runs. Only the entries of those that are `live` mean anything."""

    stage: Stage
    slot: int
    live: Array
    rhos: list[Fraction]
    which_rho: Array
    """Each run's place in `rhos`, or one place for all."""
    laws: Listed | Sampled
    by_agent: Array
    letters: Array
    """By position and run."""
    halted: Array


class Batch:
    def __init__(self, instance: Instance, size: int, rng: np.random.Generator) -> None:
        self.instance, self.size, self.rng = instance, size, rng
        alphabet, coin = instance.alphabet, instance.gate.rho
        self.setting = Setting(alphabet, arithmetic_for(instance.pi), size)
        self.world = writers([instance.mu], self.setting)
        self.belief = mixed(instance.hypotheses, self.setting)
        self.live, self.nobody = np.ones(size, dtype=bool), np.zeros(size, dtype=bool)
        roles = len(_ROLES)
        self.coin = Machine(
            roles * len(alphabet),
            lambda state, k: coin.advance(state, _ROLES[k % roles], alphabet[k // roles]),
        )
        self.coin_states = np.full(size, self.coin.number(coin.start))
        self.coin_moves = type(coin) is not BySlot

    def rounds(self) -> Iterator[Round]:
        stage, slot = OPENING, 0
        while slot <= self.instance.slots and self.live.any():
            yield self._round(stage, slot)
            stage, slot = stage.following(slot)

    def _round(self, stage: Stage, slot: int) -> Round:
        agent, rule, live = self.instance.pi, stage.rule(self.instance.gate), self.live
        rhos, which = self._rhos(stage, slot)
        chances = np.array(rhos, dtype=float)[which]
        by_agent = self.rng.random(self.size) < chances if any(rhos) else self.nobody
        write = self._listed if tokens.is_listed(self.setting.bottom, rule) else self._sampled
        act = agent.act.law if stage.is_action else agent.forecast.law
        compared, letters, halted = write(act, rule, by_agent)
        for position in letters if self.coin_moves else ():
            self._move_coin(position, by_agent, stage)
        self.live = live & ~halted
        return Round(stage, slot, live, rhos, which, compared, by_agent, letters, halted)

    def _rhos(self, stage: Stage, slot: int) -> tuple[list[Fraction], Array]:
        states, which = self.coin_states[:1], np.zeros(1, dtype=int)
        if self.coin_moves:
            states, which = np.unique(self.coin_states[self.live]), np.zeros(self.size, dtype=int)
            which[self.live] = states.searchsorted(self.coin_states[self.live])
        return [stage.rho(self.instance.gate, self.coin.states[s], slot) for s in states], which

    def _move_coin(self, letters: Array, by_agent: Array, stage: Stage) -> None:
        roles = np.where(by_agent, _ROLES.index("agent"), _ROLES.index(stage.role))
        cells = self.coin_states * self.coin.moves + letters * len(_ROLES) + roles
        wrote = letters != self.setting.bottom
        self.coin_states[wrote] = self.coin.follow(cells[wrote])

    def _listed(self, act: Act, rule: TokenRule, by_agent: Array) -> tuple[Listed, Array, Array]:
        """Both laws in full, a token drawn from that of its writer, and whether it is ⊥."""
        letters, logs = laws(act, self.belief, rule, self.world)
        compared = Listed(logs[:, 0], logs[:, 1], float(min(self.instance.epsilon, Fraction(2))))
        law = compared.t if by_agent is self.nobody else np.where(by_agent, compared.p, compared.t)
        drawn = np.where(self.live, self._draw(law), len(law) - 1)
        self._hear(letters := letters.take(drawn, axis=1), by_agent)
        return compared, letters, self.live & (drawn == len(law) - 1)

    def _sampled(self, act: Act, rule: TokenRule, by_agent: Array) -> tuple[Sampled, Array, Array]:
        """The same, where only a token drawn from T is compared."""
        writer = WRITERS[act](self.belief)
        letters, target, ending, halted = self._write(self.world, rule, self.live)
        if halted.any():
            raise LimitExceeded(
                f"max_length: a world with missing mass can be simulated with at most "
                f"{tokens.LISTED_TOKENS:,} tokens and prefixes; lower it"
            )
        # Hearing the world's token gives its chance too, unless another agent or token is meant.
        runs = np.flatnonzero(by_agent | (writer is not self.belief))
        unheard = writer.take(runs).log_chance(letters.take(runs, axis=1)) if len(runs) else 0
        letters[:, by_agent], halted = self.setting.bottom, self.live & by_agent & writer.refuted
        if (writing := self.live & by_agent & ~halted).any():
            own, *_, halts = self._write(self._author(writer), rule, writing)
            both = np.full((2, max(len(own), len(letters)), self.size), self.setting.bottom)
            both[0, : len(own)], both[1, : len(letters)] = own, letters
            letters, halted = np.where(by_agent, *both), halted | halts
        policy = self._hear(letters, by_agent).real
        policy[runs], policy[writer.refuted] = unheard, -np.inf
        return Sampled(target + ending, policy + ending), letters, halted

    def _author(self, writer: Mixed) -> Writers:
        """One drawn member has the mixture's law of tokens, and in a table is quicker to follow."""
        if writer.frozen or not isinstance(members := writer.members, Tabled):
            return writer
        drawn = self._draw(np.exp(writer.weights.real))
        return replace(members, states=np.take_along_axis(members.states, drawn[None], axis=0))

    def _write(self, some: Writers, rule: TokenRule, where: Array) -> tuple[Array, ...]:
        """A token; the log chances of its symbols, and of its ending there; and whether it is ⊥."""
        bottom, runs = self.setting.bottom, np.flatnonzero(where)
        some = some.take(runs)
        endings = np.array([*(float(rule.ending(1, s)) for s in self.setting.alphabet), 1])
        letters, logs = np.full((rule.max_length, self.size), bottom), np.zeros((2, self.size))
        halted = self.nobody.copy()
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
        return letters[:length], *logs, halted

    def _hear(self, letters: Array, by_agent: Array) -> Array:
        """Move the world and the belief. Gives the chance that the belief gave the evidence."""
        own = np.broadcast_to(by_agent, letters.shape)
        _, self.world = self.world.along(letters, own)
        own = own & (not self.instance.pi.own_tokens_are_evidence)
        chance, self.belief = self.belief.heard(letters, own)
        return chance

    def _draw(self, law: Array) -> Array:
        """An outcome in each run. One of chance 0 is never drawn, whatever the rounding."""
        # NumPy's own running sum is slow along a short axis.
        ladder = np.array([*accumulate(law)]) if len(law) < 64 else law.cumsum(axis=0)
        drawn: Array = (ladder[:-1] <= self.rng.random(law.shape[1]) * ladder[-1]).sum(axis=0)
        return drawn
