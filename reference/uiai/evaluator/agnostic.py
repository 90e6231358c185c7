"""How far the world is from one hypothesis along the agent's runs, and the least such loss."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any

from uiai.errors import Undecidable
from uiai.evaluator.arithmetic import Numbers
from uiai.evaluator.costs import Scoring, kl_at
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import Law, Sheet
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
    law = partial(_law, horizon.contexts.states.owners, index)
    differs = partial(_differs, law)
    return Scoring(
        partial(_kl, law),
        differs,
        differs,
        is_infinite=partial(_is_unexplained, law),
        needs_policy=False,
        per_kl=None,
    )


def _law(owners: list[int], index: int, sheet: Sheet) -> Law:
    place = bisect_left(sheet.states, index, 1, len(sheet.states) - 1, key=owners.__getitem__)
    is_left = owners[sheet.states[place]] == index
    return [column[place] if is_left else 0 for column in sheet.chances], sheet.denominator


def _kl(law: Callable[[Sheet], Law], at: Laws) -> Numbers:
    return kl_at(replace(at, stand_in=law))


def _differs(law: Callable[[Sheet], Law], sheet: Sheet) -> bool:
    return law(sheet)[0] != list(sheet.target()[0])


def _is_unexplained(law: Callable[[Sheet], Law], sheet: Sheet) -> bool:
    return any(t and not n for n, t in zip(law(sheet)[0], sheet.target()[0]))


def loses_track(horizon: Horizon) -> bool:
    """Whether the agent holds a hypothesis otherwise than as it goes on from the history.

    One that conditions lets it learn from, or be refuted by, the agent's own tokens.
    """
    states, count = horizon.contexts.states, len(horizon.instance.hypotheses)
    met = (sheet.states for table in horizon.contexts.tables for sheet in table.sheets.values())
    refutes = any(len(now) <= count or states.mute in now for now in met)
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
    if not is_fixed or instance.slots == inf:
        raise Undecidable(
            "where the agent takes its own tokens as evidence, the agnostic budget needs a number "
            "of slots and an instance that a file can hold; `uiai.model.runs` has it for small ones"
        )
    return replace(instance, world=_Watched(instance.mu, instance.hypotheses[index].generator))


def watched_kl(at: Laws) -> list[Real]:
    """KL(T ‖ ν_p) at each belief of an instance that `watching` gave."""
    contexts = at.answers.contexts
    pair: Any = contexts.instance.mu
    numbers, found = [sheet.states[0] for sheet in at.sheets], {}
    for number in set(numbers):
        state: Any = contexts.states.states[number]
        both = zip((pair.world, pair.hypothesis), state)
        found[number] = kl(*(token_law(Resumed(*each), at.table.kind.rule) for each in both))
    return [found[numbers[k % len(numbers)]] for k in range(len(at.ids))]
