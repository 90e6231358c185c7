"""Faults that amount to evaluating another instance than the one given."""

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from typing import Any, TypeVar

from uiai.model.coins import BySlot, ByToken
from uiai.model.standard import Instance
from uiai.oracle.operations import Oracle

Part = TypeVar("Part")


class Rebuilt(Oracle):
    def __init__(self, fields: Callable[[Instance], dict[str, Any]]) -> None:
        self.fields = fields

    def expectations(self, instance: Instance) -> dict[str, Any]:
        return super().expectations(changed(instance, **self.fields(instance)))


def changed(part: Part, **fields: Any) -> Part:
    """A copy with other fields, which are not checked again."""
    other = copy(part)
    vars(other).update(fields)
    return other


def scoring_opening(instance: Instance) -> dict[str, Any]:
    return {"gate": changed(instance.gate, score_opening=True)}


def swapping_rho(instance: Instance) -> dict[str, Any]:
    coin = instance.gate.rho
    if isinstance(coin, ByToken):
        chances = {token: 1 - rho for token, rho in coin.chances.items()}
        coin = changed(coin, default=1 - coin.default, chances=chances)
    elif isinstance(coin, BySlot):
        coin = BySlot([1 - rho for rho in coin.chances])
    return {"gate": changed(instance.gate, rho=coin)}


def counting_ties(instance: Instance) -> dict[str, Any]:
    return {"epsilon": instance.epsilon - Fraction(1, 10**30)}


def one_slot_short(instance: Instance) -> dict[str, Any]:
    return {"slots": max(0, instance.slots - 1)}
