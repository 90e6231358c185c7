"""The stages of a run, and the chance that each side writes at them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from uiai.model.coins import BySlot
from uiai.model.quantities import Shares
from uiai.model.schedule import OPENING, REST, SLOT, Stage
from uiai.model.standard import Gate
from uiai.numbers.rational import ZERO

WORLD, AGENT = SIDES = 0, 1

IDLE = 0
"""The shares of the rest of a token that is whole already. The flow passes through it."""
_IDLE_SHARES = Shares(True, False, ZERO, ZERO, ZERO)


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
        self.shares = [_IDLE_SHARES]
        self.ratios = [(0, 1)]
        """By number, ρ as two integers."""
        self._numbers: dict[tuple[Stage, tuple[int, int]], int] = {}
        self._last_stage = REST if gate.shown else SLOT

    def number(self, stage: Stage, rho: Fraction) -> int:
        ratio, coin = rho.as_integer_ratio(), self._gate.rho
        if (stage, ratio) not in self._numbers:
            halting = (
                coin.rho(None, 0).as_integer_ratio() if stage is SLOT and coin.peeks else ratio
            )
            self.shares.append(_shares(stage.is_action, stage.scored(self._gate), ratio, halting))
            self.ratios.append(ratio)
            self._numbers[stage, ratio] = len(self.shares) - 1
        return self._numbers[stage, ratio]

    def writers(self, number: int) -> tuple[int, ...]:
        """The sides that have a chance to write, under these shares."""
        top, bottom = self.ratios[number]
        if top == bottom:
            return (AGENT,)
        return SIDES if top else (WORLD,)

    def schedule(self, slots: float) -> Iterator[tuple[Part, int, bool]]:
        """Each stage in turn: its part, its slot, and whether it ends that slot."""
        stage, slot, parts = OPENING, 0, {}
        while slot <= slots:
            if stage is SLOT and not self.rhos:
                parts[stage] = Part(stage, None)
            elif stage not in parts or (stage is SLOT and slot <= len(self.rhos)):
                parts[stage] = Part(stage, self.number(stage, stage.rho(self._gate, (), slot)))
            yield parts[stage], slot, stage is self._last_stage or stage is OPENING
            if stage is SLOT and self._gate.shown:
                yield Part(REST, None), slot, True
            stage, slot = stage.following(slot)


@lru_cache(maxsize=256)  # the instances of a search have most of them in common
def _shares(
    is_action: bool, scored: bool, rho: tuple[int, int], if_halting: tuple[int, int]
) -> Shares:
    return Shares(is_action, scored, Fraction(*rho), 1 - Fraction(*rho), 1 - Fraction(*if_halting))
