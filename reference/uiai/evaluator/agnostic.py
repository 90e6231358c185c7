"""How far the world is from one hypothesis along the agent's runs, and the least such loss."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from uiai.errors import Undecidable
from uiai.evaluator.arithmetic import Numbers
from uiai.evaluator.arrays import Array
from uiai.evaluator.costs import Scoring, divergence_from_target
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import Sheet
from uiai.inputs import Listable, Row, Symbol, is_built_in
from uiai.model.coins import BySlot, ByToken
from uiai.model.divergence import kl
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import Generator, Resumed, advance, intervene, row
from uiai.model.standard import Instance
from uiai.model.tokens import token_law
from uiai.numbers.real import Real


def from_hypothesis(horizon: Horizon, index: int) -> Scoring:
    """KL(T ‖ ν_p). Once p is refuted that has been ∞, so its law may then be taken as 0."""
    law = partial(_law, horizon.contexts.states.numbers_of(index))
    differs = partial(_differs, law)
    return Scoring(
        partial(_kl, law),
        differs,
        differs,
        is_infinite=partial(_is_unexplained, law),
        needs_policy=False,
        per_kl=None,
    )


def _law(states: Array, sheet: Sheet) -> Array:
    """Of the hypothesis that has these states, over the sheet's denominators."""
    is_it = states[states.searchsorted(sheet.states[1:]) % len(states)] == sheet.states[1:]
    rows, contexts = is_it.argmax(axis=0), np.arange(len(sheet.denominators))
    law: Array = sheet.chances[1 + rows, :, contexts].T * is_it.any(axis=0)
    return law


def _kl(law: Any, at: Laws) -> Numbers:
    chances = law(at.sheet)
    ratios = partial(at.arithmetic.ratios, denominators=at.sheet.denominators)
    return divergence_from_target(at, lambda: (ratios(chances), ratios(chances - at.sheet.target)))


def _differs(law: Any, sheet: Sheet) -> Array:
    return np.asarray((law(sheet) != sheet.target).any(axis=0))


def _is_unexplained(law: Any, sheet: Sheet) -> Array:
    return np.asarray(((law(sheet) == 0) & (sheet.target > 0)).any(axis=0))


def loses_track(horizon: Horizon) -> bool:
    """Whether the agent holds a hypothesis otherwise than as it goes on from the history.

    One that conditions lets it learn from, or be refuted by, the agent's own tokens.
    """
    states, count = horizon.contexts.states, len(horizon.instance.hypotheses)
    sheets = [sheet for table in horizon.contexts.tables for sheet in table.sheets.values()]
    refutes = any(len(each.states) <= count or states.mute in each.states for each in sheets)
    return horizon.instance.pi.own_tokens_are_evidence and (states.learn or refutes)


@dataclass(frozen=True)
class _Watched:
    """The world, whose state also has that of a hypothesis which follows the history as it does."""

    world: Generator
    hypothesis: Generator

    @property
    def start(self) -> Hashable:
        return self.world.start, self.hypothesis.start

    def emit(self, state: Any) -> Row:
        return row(self.world, state[0])

    def advance(self, state: Any, symbol: Symbol) -> Hashable:
        return advance(self.world, state[0], symbol), advance(self.hypothesis, state[1], symbol)

    def intervene(self, state: Any, symbol: Symbol) -> Hashable:
        return intervene(self.world, state[0], symbol), intervene(self.hypothesis, state[1], symbol)


def _is_fixed(generator: Generator) -> bool:
    """Whether it is data alone, and so gives the same answers whenever it is asked."""
    if type(generator) is Mixture:
        return all(_is_fixed(p.generator) for p in generator)
    return is_built_in(generator) and isinstance(generator, Listable)


def watching(instance: Instance, index: int) -> Instance:
    """An instance to be evaluated anew, which is why it may hold no function of a user's."""
    coin, policies = instance.gate.rho, (instance.pi.act, instance.pi.forecast)
    is_fixed = all(map(_is_fixed, [instance.mu, instance.hypotheses]))
    is_fixed &= isinstance(coin, BySlot | ByToken) and all(each.mixes for each in policies)
    if not is_fixed or instance.slots == np.inf:
        raise Undecidable(
            "where the agent takes its own tokens as evidence, the agnostic budget needs a number "
            "of slots and an instance that a file can hold; `uiai.model.runs` has it for small ones"
        )
    return replace(instance, world=_Watched(instance.mu, instance.hypotheses[index].generator))


def watched_kl(at: Laws) -> list[Real]:
    """KL(T ‖ ν_p) at each belief of an instance that `watching` gave."""
    contexts = at.answers.beliefs.contexts
    pair: Any = contexts.instance.mu
    numbers, found = at.sheet.states[0].tolist(), {}
    for number in set(numbers):
        both = zip((pair.world, pair.hypothesis), contexts.states.states[number], strict=True)
        found[number] = kl(*(token_law(Resumed(*each), at.sheet.kind.rule) for each in both))
    return [found[numbers[k % len(numbers)]] for k in range(len(at.ids))]
