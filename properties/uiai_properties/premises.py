"""The premises of the claims: how each is tested on an instance, broken, and put back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any

from uiai import ByAction, Instance, State
from uiai.errors import Registry, quoted
from uiai.inputs import is_built_in
from uiai.model.automata import NamedStates
from uiai.model.coins import BySlot, ByToken
from uiai.model.divergence import missing_mass
from uiai.model.runs import Moment
from uiai.model.schedule import OPENING
from uiai.model.semimeasure import Generator, is_primitive
from uiai.numbers.rational import ONE, brief
from uiai.words import history_text
from uiai_properties import restoring

if TYPE_CHECKING:
    from uiai_properties.claims.case import Case


@dataclass(frozen=True)
class Growth:
    """How a cost passes any constant, where losing a premise lets its bound grow with it.

    Slot i costs a fixed amount times `rate(i)`, under `rho(i)` if that is given.
    """

    rate: Callable[[int], Fraction]
    rho: Callable[[int], Fraction] | None
    ceiling: str
    """A constant for the saved instance to pass. `{}` stands for what r multiplies."""
    words: str
    idle: str
    """Why the bound as stated then says nothing."""
    steady: Growth | None = None
    """Where this rate falls to 0, a pattern whose rate does not."""

    def coin(self, slots: int) -> BySlot | None:
        return BySlot([self.rho(i) for i in range(1, slots + 1)]) if self.rho else None


@dataclass(frozen=True)
class Premise:
    id: str
    words: str
    breach: Callable[[Case], str | None]
    """Where an instance breaks it and by how much, or None if it does not."""
    instead: str
    """What the instances of a search without it do."""
    restore: Callable[[Instance], Instance] = lambda instance: instance
    """The nearest instance that meets it."""
    breaks: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The fields of `Leeway` that let a search break it."""
    keeps: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Those that make a search meet it, where the standard setup need not."""
    follows_from: str | None = None
    """A stronger premise. What breaks this one breaks both, so waiving either waives both."""
    growth: Growth | None = None


def waived(instance: Instance) -> set[str]:
    """The premises whose absence does not excuse a claim on this instance."""
    pairs = ({p.id, p.follows_from} for p in PREMISES.values() if p.follows_from)
    return set(instance.waive).union(*(pair for pair in pairs if pair & set(instance.waive)))


def grows_without(premise: Premise, case: Case) -> bool:
    """Whether this is an instance of the kind that `premise.growth` describes."""
    growth, instance = premise.growth, case.instance
    if growth is None or premise.id not in waived(instance):
        return False
    finite = 1 < instance.slots < inf
    patterns = filter(None, (growth, growth.steady))
    is_member = finite and any(instance.gate.rho == p.coin(int(instance.slots)) for p in patterns)
    return is_member or not case.meets(premise.id)


def _heavy(case: Case) -> str | None:
    total = case.instance.total_weight
    return f"the weights sum to {brief(total)}" if total > 1 else None


def _outside(case: Case) -> str | None:
    return "the world is given apart from the class" if case.instance.world_index is None else None


def _conditions(case: Case) -> str | None:
    pi = case.instance.pi
    conditions = pi.own_tokens_are_evidence
    return f"the agent {quoted(pi.name)} takes its own tokens as evidence" if conditions else None


def _redraws(case: Case) -> str | None:
    pi = case.instance.pi
    redraws = "symbols" in (pi.act.mixes, pi.forecast.mixes)
    return f"the agent {quoted(pi.name)} draws a hypothesis for each symbol" if redraws else None


def _does_not_mix(case: Case) -> str | None:
    pi = case.instance.pi
    mixes = all(p.mixes in ("tokens", "symbols") and not p.likeliest for p in (pi.act, pi.forecast))
    return None if mixes else f"the agent {quoted(pi.name)} has a rule of its own"


def _never_shown(case: Case) -> str | None:
    coin, place = case.instance.gate.rho, "at a slot that is reached"
    if isinstance(coin, BySlot):
        if ONE not in coin.chances:
            return None
        place = f"at slot {coin.chances.index(ONE) + 1}"
    elif isinstance(coin, ByToken) and ONE not in (coin.default, *coin.chances.values()):
        return None
    if case.evaluation.odds.is_finite:
        return None
    if not isinstance(coin, BySlot):
        place = _first(case, lambda m: m.stage is not OPENING and m.rho == 1) or place
    return f"ρ is 1 {place}"


def _peeks(case: Case) -> str | None:
    return "gate.rho goes by the action" if isinstance(case.instance.gate.rho, ByAction) else None


def _cuts(case: Case) -> str | None:
    gate = case.instance.gate
    return f"gate.shown is {gate.shown} of {gate.action.max_length} symbols" if gate.shown else None


def _sees_holder(case: Case) -> str | None:
    named = [(f"hypothesis {quoted(p.name)}", p.generator) for p in case.instance.hypotheses]
    for name, generator in [*named, ("the world", case.instance.mu)]:
        if not is_primitive(generator):
            states = (s for s, state in _states(generator) if state.demanded != state.emit)
            place = next((f" in state {quoted(state)}" for state in states), "")
            return f"{name} has another row on demand{place}"
    return None


def _scores_opening(case: Case) -> str | None:
    return "gate.score_opening is set" if case.instance.gate.score_opening else None


def _uncertain(case: Case) -> str | None:
    if case.evaluation.targets_are_certain:
        return None
    for moment in _uncut_moments(case):
        most = max(moment.demanded.target.values(), default=Fraction(0))
        if moment.stage.scored(case.instance.gate) and most < 1:
            return f"the world's likeliest token has chance {brief(most)} {_place(moment)}"
    return "the world's token is uncertain at a slot that is reached"


def _leaks(case: Case) -> str | None:
    world = case.instance.mu
    for name, state in _states(world):
        if missing := missing_mass(state.emit) or missing_mass(state.demanded):
            place = f" in state {quoted(name)}" if len(_states(world)) > 1 else ""
            return f"the world's row{place} falls short of 1 by {brief(missing)}"
    if _states(world) or not case.evaluation.world_can_halt:
        return None
    for moment in _uncut_moments(case):
        if missing := missing_mass(moment.shown.target):
            return f"the world's law falls short of 1 by {brief(missing)} {_place(moment)}"
    return "the world's law falls short of 1 at a history that is reached"


def _states(generator: Generator) -> Collection[tuple[str, State]]:
    if isinstance(generator, NamedStates) and is_built_in(generator):
        return generator.states.items()
    return ()


def _uncut_moments(case: Case) -> Iterator[Moment]:
    """The earliest moments, as long as their laws are those of the instance itself."""
    if case.sample.gate == case.instance.gate:
        yield from case.moments


def _first(case: Case, test: Callable[[Moment], bool]) -> str | None:
    return next(map(_place, filter(test, _uncut_moments(case))), None)


def _place(moment: Moment) -> str:
    after = history_text(moment.history)
    return f"at slot {moment.slot}, after {after}" if moment.slot else "at the start"


def _one(slot: int) -> Fraction:
    return ONE


def _harmonic(slot: int) -> Fraction:
    return Fraction(1, slot + 1)


def _rising(slot: int) -> Fraction:
    return Fraction(slot, slot + 1)


def _rising_fast(slot: int) -> Fraction:
    return 1 - Fraction(1, (slot + 1) ** 2)


def _above_half(slot: int) -> Fraction:
    """The product of `_rising_fast` up to this slot."""
    return Fraction(slot + 2, 2 * slot + 2)


PREMISES = Registry(
    "premise",
    Premise(
        "weights",
        "the prior weights sum to at most 1",
        _heavy,
        "Each weight may be as much as 1.",
        restoring.normalised,
        {"heavy_weights": True},
    ),
    Premise(
        "world-in-class",
        "the world is one of the hypotheses, prompts included",
        _outside,
        "The world is given apart from the class, and is not counted among the hypotheses.",
        restoring.with_world_in_class,
        {"world_outside": True},
        growth=Growth(
            _one,
            None,
            "2",
            "Every slot costs the same, so the total passes any constant.",
            "C is ∞ for a world outside the class",
        ),
    ),
    Premise(
        "intervention",
        "the agent's own tokens are not evidence",
        _conditions,
        "The agent conditions on its own tokens too.",
        restoring.with_action_rule,
        {"agent": "conditioning"},
    ),
    Premise(
        "whole-token",
        "one hypothesis writes the whole token",
        _redraws,
        "The agent's weights stay frozen from symbol to symbol.",
        restoring.with_action_rule,
        {"agent": "frozen", "shortest_action": 2},
    ),
    Premise(
        "probability-matching",
        "the agent draws its token from M(· | h)",
        _does_not_mix,
        "The agent picks its token by another rule.",
        restoring.with_action_rule,
        {"agent": "greedy"},
    ),
    Premise(
        "sometimes-shown",
        "the world has some chance of each slot: ρ < 1",
        _never_shown,
        "The agent may be sure to get a slot: ρ may be 1.",
        restoring.with_gate(rho="1/2"),
        {"sure_coin": True},
        follows_from="bounded-odds",
        growth=Growth(
            _one,
            _one,
            "2 * {}",
            "With ρ = 1 no action is ever shown and every slot costs the same, so the total "
            "passes any constant.",
            "r is ∞ where ρ is 1",
        ),
    ),
    Premise(
        "bounded-odds",
        "the odds ρ/(1−ρ) have a finite bound r",
        _never_shown,
        "The odds may grow with the horizon. Over finitely many slots they are still bounded, "
        "unless some ρ is 1, which sometimes-shown rules out.",
        restoring.with_gate(rho="1/2"),
        growth=Growth(
            _harmonic,
            _rising,
            "2 * {}",
            "With ρ_i = i/(i+1), each below 1, slot i costs a fixed amount times 1/(i+1). "
            "The harmonic series diverges, so the total passes any constant.",
            "r grows with the horizon, as ρ_i tends to 1",
            Growth(
                _above_half,
                _rising_fast,
                "2 * {}",
                "With ρ_i = 1 − 1/(i+1)², each below 1, slot i costs a fixed amount times "
                "(i+2)/(2i+2), which stays above 1/2. So the total passes any constant.",
                "r grows with the horizon, as ρ_i tends to 1",
            ),
        ),
    ),
    Premise(
        "blind-coin",
        "the coin cannot see the world's token",
        _peeks,
        "The coin has one ρ for when the world's token is all zeros, and another for the rest; "
        "r comes from their mean.",
        restoring.with_blind_coin,
        {"peeking_coin": True},
    ),
    Premise(
        "held-gate",
        "a revealed token is revealed whole",
        _cuts,
        "The world shows the start of its token, and the agent finishes it.",
        restoring.with_gate(shown=None),
        {"cut_tokens": True, "shortest_action": 2},
    ),
    Premise(
        "primitive",
        "no generator sees who holds the slot",
        _sees_holder,
        "A generator may use other rows when the agent holds the slot.",
        restoring.with_one_row,
        {"rows_on_demand": True},
    ),
    Premise(
        "opening-unscored",
        "the opening token is not counted",
        _scores_opening,
        "The opening token is scored like a slot.",
        restoring.with_gate(score_opening=False),
        {"scored_opening": True},
    ),
    Premise(
        "deterministic-target",
        "the world's token is certain, its end included",
        _uncertain,
        "The world's token may be random, as in the standard setup.",
        keeps={"certain_target": True},
    ),
    Premise(
        "world-is-measure",
        "the world has no missing mass",
        _leaks,
        "The world's rows may sum to less than 1.",
        restoring.with_full_rows,
        {"leaking_world": True},
    ),
    key="id",
)
