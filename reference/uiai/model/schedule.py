"""The schedule of the standard setup: an opening, then a prompt and a slot, again and again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction

from uiai.model.coins import Role
from uiai.model.standard import Gate
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, ZERO


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """A kind of token: who may write it, under which rule, and whether it is scored."""

    name: str
    is_action: bool
    rho: Callable[[Gate, Hashable, int], Fraction]
    """The chance that the agent writes, from the gate, its coin's state and the slot's number."""
    scored: Callable[[Gate], bool]
    """Whether it counts as one of the agent's slots when the agent writes it."""

    def rule(self, gate: Gate) -> TokenRule:
        return gate.action if self.is_action else gate.prompt

    @property
    def role(self) -> Role:
        """What the coin is told that the world's token is."""
        return "world" if self.is_action else "prompt"

    def following(self, slot: int) -> tuple[Stage, int]:
        """The next stage and its slot. The opening is slot 0, and a prompt begins a new slot."""
        return (PROMPT, slot + 1) if self.is_action else (SLOT, slot)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


OPENING = Stage("opening", True, rho=lambda *_: ONE, scored=lambda gate: gate.score_opening)
PROMPT = Stage("prompt", False, rho=lambda *_: ZERO, scored=lambda _: False)
SLOT = Stage("slot", True, rho=lambda gate, *where: gate.rho.rho(*where), scored=lambda _: True)
