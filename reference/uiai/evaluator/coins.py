"""The stages of a run, and the chance that each side writes at them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from uiai.evaluator.arrays import Array
from uiai.model.coins import BySlot
from uiai.model.quantities import Shares
from uiai.model.schedule import OPENING, REST, SLOT, Stage
from uiai.model.standard import Gate
from uiai.numbers.rational import ZERO

WORLD, AGENT = SIDES = 0, 1


class Part(NamedTuple):
    """The moments of one stage that have the same coin; with `slot`, only those of one slot."""

    stage: Stage
    share: int | None
    """The number of their shares, or None if those depend on the context or the belief."""
    slot: int | None = None


class Coins:
    """It numbers the different shares that occur."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.rhos = gate.rho.chances if isinstance(gate.rho, BySlot) else ()
        """The coin's chances, if they go by slot alone."""
        self.shares: list[Shares] = []
        self._numbers: dict[tuple[object, ...], int] = {}
        self.may_write: tuple[list[bool], list[bool]] = [], []
        """By side and number."""
        self.last_stage = REST if gate.shown else SLOT
        self.idle = self._add(Shares(True, False, ZERO, ZERO, ZERO))
        """Those of the rest of a token that is whole already. The flow passes through it."""

    def _add(self, shares: Shares) -> int:
        self.shares.append(shares)
        self.may_write[WORLD].append(shares.agent != 1)
        self.may_write[AGENT].append(shares.agent != 0)
        return len(self.shares) - 1

    def number(self, stage: Stage, rho: Fraction) -> int:
        if (key := (stage, rho.as_integer_ratio())) not in self._numbers:
            coin, left = self._gate.rho, 1 - rho
            if_halting = 1 - coin.rho(None, 0) if stage is SLOT and coin.peeks else left
            shares = Shares(stage.is_action, stage.scored(self._gate), rho, left, if_halting)
            self._numbers[key] = self._add(shares)
        return self._numbers[key]

    def writes(self, side: int, numbers: Array) -> Array:
        """Whether that side has a chance to write, under each of these shares."""
        return np.array([self.may_write[side][number] for number in numbers.tolist()], dtype=bool)

    def part(self, stage: Stage, slot: int) -> Part:
        if stage is SLOT and not self.rhos:
            return Part(stage, None)
        return Part(stage, self.number(stage, stage.rho(self._gate, (), slot)))

    def schedule(self, slots: float) -> Iterator[tuple[Part, int]]:
        stage, slot, parts = OPENING, 0, {}
        while slot <= slots:
            if slot <= len(self.rhos) or stage not in parts:  # later slots repeat the last chance
                parts[stage] = self.part(stage, slot)
            yield parts[stage], slot
            if stage is SLOT and self._gate.shown:
                yield Part(REST, None), slot
            stage, slot = stage.following(slot)

    def ends_slot(self, stage: Stage) -> bool:
        return stage is self.last_stage or stage is OPENING
