"""Many runs of the standard setup at once, token by token."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, get_args

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded
from uiai.fast.arrays import ROUNDING, Array, kl, log_normalise, log_sum, tv
from uiai.fast.machines import Generators, Machine, ln
from uiai.fast.tokens import endings, token_count, token_laws
from uiai.model.coins import ByAction, BySlot, Role
from uiai.model.runs import Stage
from uiai.model.semimeasure import ONE, is_primitive
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule

LISTED_TOKENS = 2048
"""Up to so many, T and P are compared in full. Past it, at one token drawn from T."""

_ROLES: tuple[Role, ...] = get_args(Role)
_TIE = 10 * ROUNDING


class Scores(NamedTuple):
    """T against P, in each run. `excess` is TV − ε, with 0 for a tie; NaN if it is not known."""

    kl: Array
    mismatch: Array
    excess: Array


class Written(NamedTuple):
    """A token in each run."""

    letters: list[Array]
    """By position and run; −1 past a token's end."""
    states: Array
    logs: Array
    """What each generator gives its symbols, by generator and run."""
    mixed: Array
    """What the frozen agent gives them, if the agent is frozen."""
    halted: Array


class Step(NamedTuple):
    """One stage of all the runs. Only the entries of those that are `live` mean anything."""

    stage: Stage
    slot: int
    live: Array
    rho: Array
    by_agent: Array
    scores: Scores
    token: Written
    log_weights: Array
    """After the token."""


def is_listed(instance: Instance, rule: TokenRule) -> bool:
    return token_count(len(instance.alphabet), rule) <= LISTED_TOKENS


def check_supported(instance: Instance) -> None:
    generators = [instance.mu, *(p.generator for p in instance.hypotheses)]
    for premise, key, broken in (
        ("held-gate", "gate.shown", instance.gate.shown is not None),
        ("blind-coin", "gate.rho.by_action", isinstance(instance.gate.rho, ByAction)),
        ("primitive", "demanded", not all(map(is_primitive, generators))),
    ):
        if broken:
            raise InvalidInput(
                f"{key}: simulation needs the premise `{premise}`; `uiai check` does without it"
            )


class Batch:
    """Generator 0 is the world, and the hypotheses follow. The last axis is always the run."""

    def __init__(self, instance: Instance, size: int, rng: np.random.Generator) -> None:
        self.instance, self.size, self.rng = instance, size, rng
        hypotheses, coin = instance.hypotheses, instance.gate.rho
        alphabet = instance.alphabet
        self.generators = Generators([instance.mu, *(p.generator for p in hypotheses)], alphabet)
        self.states = self.generators.start[:, None].repeat(size, axis=1)
        total = instance.total_weight
        prior = np.array([ln(weight / total) for weight in hypotheses.weights])
        self.log_weights = prior[:, None].repeat(size, axis=1)
        self.live = np.ones(size, dtype=bool)
        self.frozen = instance.agent == "frozen"
        roles = len(_ROLES)
        self.coin = Machine(
            roles * len(alphabet),
            lambda state, k: coin.advance(state, _ROLES[k % roles], alphabet[k // roles]),
        )
        self.coin_states = np.full(size, self.coin.number(coin.start))

    def steps(self) -> Iterator[Step]:
        yield self._step("opening", 0, np.ones(self.size))
        for slot in range(1, self.instance.slots + 1):
            if not self.live.any():
                return
            yield self._step("prompt", slot, np.zeros(self.size))
            yield self._step("slot", slot, self._rho(slot))

    def _rho(self, slot: int) -> Array:
        coin = self.instance.gate.rho
        if isinstance(coin, BySlot):
            return np.full(self.size, _chance(coin.rho((), slot)))
        rho = np.zeros(self.size)
        states, places = np.unique(self.coin_states[self.live], return_inverse=True)
        rho[self.live] = np.array([_chance(coin.rho(self.coin.states[s], slot)) for s in states])[
            places
        ]
        return rho

    def _step(self, stage: Stage, slot: int, rho: Array) -> Step:
        gate, live = self.instance.gate, self.live
        rule = gate.prompt if stage == "prompt" else gate.action
        if stage == "opening" and not gate.score_opening:
            scores = Scores(*np.zeros((3, self.size)))
        else:
            scores = self._compare(rule) if is_listed(self.instance, rule) else self._sample(rule)
        by_agent = np.zeros_like(live) if stage == "prompt" else self.rng.random(self.size) < rho
        token = self._write(rule, by_agent)
        evidence = token.logs[1:]
        if self.instance.agent != "conditioning" and stage != "prompt":
            evidence = np.where(by_agent, 0, evidence)
        self.log_weights = log_normalise(self.log_weights + evidence)
        self.states, self.live = token.states, live & ~token.halted
        if not isinstance(gate.rho, BySlot):
            self._move_coin(token, np.where(by_agent, 1, 0 if stage == "prompt" else 2))
        return Step(stage, slot, live, rho, by_agent, scores, token, self.log_weights)

    def _move_coin(self, token: Written, roles: Array) -> None:
        for letters in token.letters:
            moves = (letters >= 0) & self.live
            cells = self.coin_states * self.coin.letters + letters * len(_ROLES) + roles
            self.coin_states[moves] = self.coin.follow(cells[moves])

    @property
    def _refuted(self) -> Array:
        refuted: Array = self.log_weights.max(axis=0) == -np.inf
        return refuted

    def _compare(self, rule: TokenRule) -> Scores:
        frozen = self.log_weights if self.frozen else None
        parts = list(token_laws(self.generators, self.states, rule, frozen))
        has_bottom, refuted = not len(parts[-1].letters), self._refuted
        laws = [part.logs for part in parts]
        if not has_bottom and refuted.any():
            laws, has_bottom = [*laws, np.full((len(laws[0]), 1, self.size), -np.inf)], True
        logs = np.concatenate(laws, axis=1) if len(laws) > 1 else laws[0]
        target = logs[0]
        policy = logs[1] if self.frozen else log_sum(logs[1:] + self.log_weights[:, None])
        policy[-1, refuted] = 0
        t, p = np.exp(target), np.exp(policy)
        excess = tv(t, p, axis=0) - float(min(self.instance.epsilon, 2 * ONE))
        matches = (t * p)[: -1 if has_bottom else None].sum(axis=0)
        return Scores(kl(target, policy, 0), 1 - matches, excess * (np.abs(excess) > _TIE))

    def _sample(self, rule: TokenRule) -> Scores:
        """With a drawn from T, ln T(a)/P(a) has the mean Δ, and P(a) the chance of a match."""
        token = self._write(rule, np.zeros(self.size, dtype=bool))
        if token.halted.any():
            raise LimitExceeded(
                f"max_length: a world with missing mass can be simulated with at most "
                f"{LISTED_TOKENS:,} tokens and prefixes; lower it"
            )
        policy = token.mixed if self.frozen else log_sum(token.logs[1:] + self.log_weights)
        written = np.array(token.letters)
        lengths = np.maximum((written >= 0).sum(axis=0), 1)
        last = written[lengths - 1, np.arange(self.size)]
        stops = np.where(lengths == rule.max_length, 1, endings(self.generators, rule, 0)[last])
        gate = stops * float(1 - rule.stop) ** (lengths - 1)
        return Scores(token.logs[0] - policy, 1 - gate * np.exp(policy), np.full(self.size, np.nan))

    def _write(self, rule: TokenRule, by_agent: Array) -> Written:
        """Posterior sampling: the agent draws one hypothesis, or if frozen, one for each symbol."""
        generators, states, runs = self.generators, self.states, np.arange(self.size)
        some_agent = bool(by_agent.any())
        halted = self.live & by_agent & self._refuted if some_agent else np.zeros_like(by_agent)
        writing, letters = self.live & ~halted, list[Array]()
        logs, mixed, writers = np.zeros(states.shape), np.zeros(self.size), runs
        while not letters or writing.any():
            if some_agent and (self.frozen or not letters):
                writers = runs + self.size * by_agent * self._draw_hypotheses()
            drawn = generators.draw(states.take(writers), self.rng.random(self.size))
            everyone = writing.all()
            # ⊥ leaves a state as it is, which is what a finished token needs.
            drawn = drawn if everyone else np.where(writing, drawn, generators.bottom)
            letters.append(drawn if everyone else np.where(writing, drawn, -1))
            wrote = drawn != generators.bottom
            halted = halted | (writing & ~wrote)
            cells = states * generators.letters + drawn
            steps = generators.logs.take(cells)
            steps = steps if wrote.all() else np.where(wrote, steps, 0)
            logs += steps
            if self.frozen:
                mixed += np.where(wrote, log_sum(steps[1:] + self.log_weights), 0)
            states = generators.follow(cells)
            if len(letters) == rule.max_length:
                break
            stops = endings(generators, rule, len(letters))[drawn]
            writing = self.rng.random(self.size) >= stops
        return Written(letters, states, logs, mixed, halted)

    def _draw_hypotheses(self) -> Array:
        """Their numbers among the generators."""
        ladder = np.exp(self.log_weights).cumsum(axis=0)
        below: Array = (ladder[:-1] <= self.rng.random(self.size) * ladder[-1]).sum(axis=0)
        return 1 + below


def _chance(rho: Fraction) -> float:
    """Only 1 becomes 1.0: a slot that the world can never get adds nothing to `reweighted_kl`."""
    return 1.0 if rho == 1 else min(float(rho), 1 - 2**-53)
