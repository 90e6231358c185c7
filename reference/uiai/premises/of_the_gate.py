"""Premises about the coin, and about what is shown and scored."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from uiai.evaluator.evaluation import evaluate
from uiai.model.coins import ByAction, BySlot, ByToken
from uiai.model.schedule import SLOT
from uiai.model.standard import Instance
from uiai.numbers.rational import ONE, ZERO
from uiai.premises.premise import PREMISES, Dial, Examined, Growth, Premise, place


def _with_gate(instance: Instance, **fields: Any) -> Instance:
    return replace(instance, gate=replace(instance.gate, **fields))


def _never_shown(case: Examined) -> str | None:
    coin = case.instance.gate.rho
    if isinstance(coin, BySlot) and ONE not in coin.chances:
        return None
    if isinstance(coin, ByToken) and ONE not in (coin.default, *coin.chances.values()):
        return None
    if case.evaluation.odds.is_finite:
        return None
    if isinstance(coin, BySlot):
        return f"ρ is 1 at slot {coin.chances.index(ONE) + 1}"
    for moment in case.earliest:
        if moment.stage is SLOT and moment.rho == 1:
            return f"ρ is 1 {place(moment)}"
    return "ρ is 1 at a slot that is reached"


PREMISES.add(
    Premise(
        "sometimes-shown",
        "the world has some chance of each slot: ρ < 1",
        _never_shown,
        restore=partial(_with_gate, rho="1/2"),
        instead="The agent may be sure to get a slot: ρ may be 1.",
        frees="any ρ",
        follows_from="bounded-odds",
        growth=Growth(
            lambda slot: ONE,
            lambda slot: ONE,
            "2 * {}",
            "With ρ = 1 no action is ever shown and every slot costs the same, so the total "
            "passes any constant.",
            "r is ∞ where ρ is 1",
        ),
    )
)

PREMISES.add(
    Premise(
        "bounded-odds",
        "the odds ρ/(1−ρ) have a finite bound r",
        _never_shown,
        restore=partial(_with_gate, rho="1/2"),
        instead="The odds may grow with the horizon. Over finitely many slots they are still "
        "bounded, unless some ρ is 1, which sometimes-shown rules out.",
        growth=Growth(
            lambda slot: Fraction(1, slot + 1),
            lambda slot: Fraction(slot, slot + 1),
            "2 * {}",
            "With ρ_i = i/(i+1), each below 1, slot i costs a fixed amount times 1/(i+1). "
            "The harmonic series diverges, so the total passes any constant.",
            "r grows with the horizon, as ρ_i tends to 1",
            steady=Growth(
                lambda slot: Fraction(slot + 2, 2 * slot + 2),
                lambda slot: 1 - Fraction(1, (slot + 1) ** 2),
                "2 * {}",
                "With ρ_i = 1 − 1/(i+1)², each below 1, slot i costs a fixed amount times "
                "(i+2)/(2i+2), which stays above 1/2. So the total passes any constant.",
                "r grows with the horizon, as ρ_i tends to 1",
            ),
        ),
    )
)


def _peeks(case: Examined) -> str | None:
    return "gate.rho goes by the action" if case.instance.gate.rho.peeks else None


def _peeking_coin(instance: Instance, dial: Dial) -> Instance:
    gate = instance.gate
    rho = gate.rho.rho(gate.rho.start, 1)
    on_zeros = dial("zeros", rho)
    if on_zeros == 0 or (on_zeros == 1 and "sometimes-shown" not in instance.waive):
        on_zeros = rho
    return _with_gate(instance, rho=ByAction(rho, {("0",) * gate.action.max_length: on_zeros}))


def _blind_coin(instance: Instance) -> Instance:
    """The constant ρ with the same r."""
    return _with_gate(instance, rho=evaluate(instance).largest_rho)


PREMISES.add(
    Premise(
        "blind-coin",
        "the coin cannot see the world's token",
        _peeks,
        _peeking_coin,
        _blind_coin,
        "The coin has one ρ for when the world's token is all zeros, and another for the rest; "
        "r comes from their mean.",
    )
)


def _cuts(case: Examined) -> str | None:
    gate = case.instance.gate
    return f"gate.shown is {gate.shown} of {gate.action.max_length} symbols" if gate.shown else None


def _cut_tokens(instance: Instance, dial: Dial) -> Instance:
    shown, length = 1, instance.gate.action.max_length
    while shown + 1 < length and dial(shown, ZERO):
        shown += 1
    return _with_gate(instance, shown=shown if shown < length else None)


PREMISES.add(
    Premise(
        "held-gate",
        "a revealed token is revealed whole",
        _cuts,
        _cut_tokens,
        partial(_with_gate, shown=None),
        "The world shows the start of its token, and the agent finishes it.",
        shortest_action=2,
    )
)

PREMISES.add(
    Premise(
        "opening-unscored",
        "the opening token is not counted",
        lambda case: "gate.score_opening is set" if case.instance.gate.score_opening else None,
        lambda instance, dial: _with_gate(instance, score_opening=True),
        partial(_with_gate, score_opening=False),
        "The opening token is scored like a slot.",
    )
)
