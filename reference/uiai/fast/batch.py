"""Many runs of the standard setup at once, token by token."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, get_args

import numpy as np

from uiai.errors import LimitExceeded
from uiai.fast import tokens
from uiai.fast.agents import WRITERS, arithmetic_for, laws
from uiai.fast.arrays import Array, log
from uiai.fast.costs import Listed, Sampled
from uiai.fast.machines import Machine
from uiai.fast.writers import Joined, Setting, Writers, mixed, writers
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
        act = agent.act if stage.is_action else agent.forecast
        compared, letters, halted = write(act, rule, by_agent)
        own = np.broadcast_to(by_agent, letters.shape)
        _, self.world = self.world.along(letters, own)
        self.belief = self.belief.after_all(letters, own & (not agent.own_tokens_are_evidence))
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
        moves, wrote = letters * len(_ROLES) + roles, letters != self.setting.bottom
        self.coin_states[wrote] = self.coin.follow(self.coin_states[wrote], moves[wrote])

    def _listed(self, act: Act, rule: TokenRule, by_agent: Array) -> tuple[Listed, Array, Array]:
        """Both laws in full, a token drawn from that of its writer, and whether it is ⊥."""
        letters, logs = laws(act, self.belief, rule, self.world)
        compared = Listed(logs[:, 0], logs[:, 1], float(min(self.instance.epsilon, Fraction(2))))
        law = compared.t if by_agent is self.nobody else np.where(by_agent, compared.p, compared.t)
        drawn = np.where(self.live, self._draw(law), len(law) - 1)
        return compared, letters.take(drawn, axis=1), self.live & (drawn == len(law) - 1)

    def _sampled(self, act: Act, rule: TokenRule, by_agent: Array) -> tuple[Sampled, Array, Array]:
        """The same, where only a token drawn from T is compared."""
        refuted, writer = self.belief.refuted, WRITERS[act](self.belief)
        both = Joined(self.setting, [self.world, writer])
        letters, (target, policy), halted = self._write(both, rule, self.live)
        if halted.any():
            raise LimitExceeded(
                f"max_length: a world with missing mass can be simulated with at most "
                f"{tokens.LISTED_TOKENS:,} tokens and prefixes; lower it"
            )
        if by_agent is not self.nobody:
            mine, _, halted = self._write(writer, rule, self.live & by_agent & ~refuted)
            letters = np.where(by_agent, mine, letters)
            halted |= self.live & by_agent & refuted
        longest = max(1, (letters != self.setting.bottom).any(axis=1).sum())
        return Sampled(target, np.where(refuted, -np.inf, policy)), letters[:longest], halted

    def _write(self, some: Writers, rule: TokenRule, where: Array) -> tuple[Array, Array, Array]:
        """A token from the first generator, the log of each one's law at it, and if it is ⊥."""
        bottom, runs = self.setting.bottom, np.flatnonzero(where)
        letters, halted = np.full((rule.max_length, self.size), bottom), self.nobody.copy()
        logs, going_on = np.zeros((2, self.size)), runs
        for length, position in enumerate(letters, 1):
            if not len(runs):
                break
            some = some.take(going_on)
            drawn = position[runs] = self._draw(np.exp(some.rows[:, 0].real))
            halted[runs] = drawn == bottom
            endings = [float(rule.ending(length, symbol)) for symbol in self.setting.alphabet]
            ending = np.array([*endings, 1])[drawn]
            ends = self.rng.random(len(runs)) < ending
            logs[:, runs] += some.chances(drawn).real + log(np.where(ends, ending, 1 - ending))
            some, going_on, runs = (
                some.after(drawn, self.nobody[runs]),
                np.flatnonzero(~ends),
                runs[~ends],
            )
        return letters, logs, halted

    def _draw(self, law: Array) -> Array:
        """An outcome in each run. One of chance 0 is never drawn, whatever the rounding."""
        ladder = law.cumsum(axis=0)
        drawn: Array = (ladder[:-1] <= self.rng.random(law.shape[1]) * ladder[-1]).sum(axis=0)
        return drawn
