"""What is checked and settled before any run is drawn."""

from collections.abc import Collection, Iterator
from math import inf

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded, inside
from uiai.fast import tokens
from uiai.fast.writers import counts_kept, needs_table
from uiai.generators.automata import Automaton
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.inputs import as_whole, expected
from uiai.model.agents import Policy
from uiai.model.coins import ByHistory
from uiai.model.mixture import Mixture
from uiai.model.schedule import OPENING, PROMPT, SLOT, Stage
from uiai.model.semimeasure import Generator
from uiai.model.standard import Instance

STAGES = OPENING, PROMPT, SLOT
_MOST_RUNS = 10_000_000
_USUAL_WORK = 100_000_000
_BATCH_CELLS = 2**21
_BATCH_COUNTS = 2**24
_BATCH_WEIGHTS = 2**17
_BATCH_RUNS = 4096


class SamplingPlan:
    """The caller says what it needs, and this adds what the agent and the gate need."""

    def __init__(
        self,
        instance: Instance,
        listed: Collection[Stage] = (),
        exact: bool = False,
        from_prior: bool = False,
        conditioning: Collection[bool] = (),
    ) -> None:
        self.instance, self.from_prior, coin = instance, from_prior, instance.gate.rho
        self.conditioning = conditioning
        """For each mixture that is followed, whether it takes the agent's tokens as evidence."""
        self.listed = [*listed, *(stage for stage in STAGES if needs_list(instance, stage))]
        """Where T and P are worked out for all tokens. Elsewhere symbols are drawn in turn."""
        self.exact = exact or coin.sees_belief or not all(policy(instance, s).mixes for s in STAGES)
        """Whether a user's function needs each run's belief in exact numbers."""
        self.keeps_histories = self.exact or isinstance(coin, ByHistory)


def policy(instance: Instance, stage: Stage) -> Policy:
    return instance.pi.act if stage.is_action else instance.pi.forecast


def needs_list(instance: Instance, stage: Stage) -> bool:
    """Whether this stage's token cannot be drawn symbol by symbol."""
    gate, acting = instance.gate, policy(instance, stage)
    if stage.is_action and (gate.rho.peeks or gate.shown or not instance.is_primitive):
        return True
    return acting.mixes is None or acting.likeliest == "token"


def check_sampled(instance: Instance) -> None:
    if not isinstance(instance, Instance):
        raise expected("an Instance, such as uiai.load(path) gives", instance)
    if instance.slots == inf:
        raise InvalidInput('slots: a run of "inf" slots never ends; give a number to sample it')


def as_runs(value: object, least: int) -> int:
    with inside("runs"):
        if (runs := as_whole(value, least=least)) > _MOST_RUNS:
            raise LimitExceeded(f"the limit is {_MOST_RUNS:,}; lower it, and use several seeds")
    return runs


def sizes(how: SamplingPlan) -> tuple[int, int]:
    """How many runs take a few seconds, and how many fit in one batch."""
    instance = how.instance
    alphabet, rounds = instance.alphabet, int(instance.slots) + 1
    world = instance.hypotheses if how.from_prior else instance.mu
    generators = [*_leaves(world), *_leaves(instance.hypotheses)]
    tabled = [g for g in generators if needs_table(g, alphabet)]
    learners = [g for g in generators if not needs_table(g, alphabet)]
    width = len(tabled) + sum(
        len(g.states) ** 2 if isinstance(g, HiddenStates) else 3 for g in learners
    )
    cells = width * max(_height(instance, stage, stage in how.listed) for stage in STAGES)
    counts = sum(counts_kept(g, alphabet) for g in learners if isinstance(g, Dirichlet))
    # A table of states that grows with every run must be kept small, and is slow to fill.
    grows = not all(isinstance(generator, Automaton) for generator in tabled)
    size = min(_BATCH_CELLS // cells // (rounds if grows else 1), _BATCH_COUNTS // (counts or 1))
    slowdown = 20 if grows else 4 if instance.pi.act.likeliest else 1
    if how.keeps_histories:
        size = min(size, _BATCH_COUNTS // longest_run(instance), _BATCH_WEIGHTS // width)
        slowdown = 100
    runs = np.clip(_USUAL_WORK / (rounds * (cells + 30) * slowdown), 100, 100_000)
    return int(float(f"{runs:.1g}")), int(np.clip(size, 1, _BATCH_RUNS))


def longest_run(instance: Instance) -> int:
    """In symbols."""
    prompt, action = instance.gate.prompt.max_length, instance.gate.action.max_length
    return action + int(instance.slots) * (prompt + action)


def _height(instance: Instance, stage: Stage, is_listed: bool) -> int:
    """How many numbers one generator needs in one run, for this stage's token."""
    symbols, rule = len(instance.alphabet), stage.rule(instance.gate)
    if is_listed:
        return max(symbols, min(tokens.token_count(symbols, rule), tokens.LISTED_TOKENS))
    return symbols + rule.max_length


def _leaves(generator: Generator) -> Iterator[Generator]:
    if type(generator) is Mixture:
        yield from (leaf for p in generator for leaf in _leaves(p.generator))
    else:
        yield generator
