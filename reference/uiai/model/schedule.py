"""The action schedule: an opening, then a prompt and a slot, again and again.

The report gives it as positions k_1 < k_2 < …, with a nonempty block w_i of the world's before
each. Here w_i is the i-th `PROMPT`, and k_i is where the `SLOT` after it starts. So no two slots
overlap, and the past alone decides where each starts. The `OPENING` is the agent's token a_1.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction

from uiai.model.coins import Role
from uiai.model.mixture import Mixture
from uiai.model.standard import Gate
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, ZERO


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """A kind of token: who may write it, under which rule, and whether it is scored."""

    name: str
    is_action: bool
    fixed_rho: Fraction | None
    """The chance that the agent writes, or None where the coin decides."""

    def rho(
        self, gate: Gate, state: Hashable, slot: int, belief: Mixture | None = None
    ) -> Fraction:
        """The chance that the agent writes, given the state of the gate's coin."""
        return gate.rho.rho(state, slot, belief) if self.fixed_rho is None else self.fixed_rho

    def rule(self, gate: Gate) -> TokenRule:
        """Where its token ends, whoever writes it."""
        if self is REST:
            return gate.rest
        return gate.action if self.is_action else gate.prompt

    def scored(self, gate: Gate) -> bool:
        """Whether it counts as one of the agent's slots when the agent writes it."""
        return self is SLOT or (self is OPENING and gate.score_opening)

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


OPENING = Stage("opening", is_action=True, fixed_rho=ONE)
PROMPT = Stage("prompt", is_action=False, fixed_rho=ZERO)
SLOT = Stage("slot", is_action=True, fixed_rho=None)
REST = Stage("rest", is_action=True, fixed_rho=ONE)
"""The agent's end to a token that the world only began (+). Only a gate with `shown` has it."""
