"""The coin of chance ρ_i = ρ(h_i) that gives slot i to the agent.

Like a generator it keeps a hashable state, so that histories on which it agrees can merge.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

from uiai import inputs
from uiai.inputs import Symbol, Token, set_field
from uiai.model.history import History, Turn, extend
from uiai.model.mixture import Mixture
from uiai.numbers.rational import Number, probability

Role: TypeAlias = Literal["prompt", "agent", "world"]
"""What a symbol is part of: a prompt, the agent's token, or the world's token in a slot."""


class Coin:
    start: ClassVar[Hashable] = ()
    sees_belief: ClassVar[bool] = False
    """Whether `rho` needs the agent's belief."""
    peeks: ClassVar[bool] = False
    """Whether `rho` takes the token that the world would write, in place of a state."""

    def advance(self, state: Any, role: Role, symbol: Symbol) -> Hashable:
        """What it keeps of the history after one more symbol."""
        return ()

    def rho(self, state: Any, slot: int, belief: Mixture | None = None) -> Fraction:
        """The chance for this slot, counted from 1, once its prompt is written."""
        raise NotImplementedError


@dataclass(frozen=True, init=False)
class BySlot(Coin):
    """One chance for each slot, the last repeating."""

    chances: tuple[Fraction, ...]

    def __init__(self, chances: Sequence[Number]) -> None:
        vars(self)["chances"] = inputs.as_chances_by_slot(chances)

    def rho(self, state: Hashable, slot: int, belief: Mixture | None = None) -> Fraction:
        return self.chances[min(slot, len(self.chances)) - 1]


@dataclass(frozen=True, init=False)
class ByToken(Coin):
    """A chance for each listed token, and a default for the rest."""

    default: Fraction
    chances: Mapping[Token, Fraction]

    key: ClassVar[str]
    """What a file calls `chances`."""

    def __init__(self, default: Number, chances: Mapping[Any, Number]) -> None:
        set_field(self, "default", probability, default)
        vars(self)["chances"] = inputs.read_at(self.key, inputs.as_chances_by_token, chances)

    def rho(self, state: Any, slot: int, belief: Mixture | None = None) -> Fraction:
        return self.chances.get(state, self.default)

    def follow(self, prefix: Token | None, symbol: Symbol) -> Token | None:
        """The token so far, or None once it can no longer be one of those listed."""
        longer = None if prefix is None else (*prefix, symbol)
        return longer if longer in self._prefixes else None

    @cached_property
    def _prefixes(self) -> set[Token]:
        return {token[: k + 1] for token in self.chances for k in range(len(token))}


class ByPrompt(ByToken):
    """A chance for each listed prompt, such as `{"0 1": "3/4"}`, and a default for the rest."""

    key = "by_prompt"

    def advance(self, state: Token | None, role: Role, symbol: Symbol) -> Hashable:
        return self.follow(state, symbol) if role == "prompt" else ()


class ByAction(ByToken):
    """A coin that peeks at the token which the world would write. It breaks `blind-coin`."""

    key = "by_action"
    peeks = True


@dataclass(frozen=True)
class ByBelief(Coin):
    """Any function of the agent's belief after the prompt. Histories with one belief merge."""

    function: Callable[[Mixture], Number]

    sees_belief = True

    def __post_init__(self) -> None:
        inputs.as_function(self.function, "belief")

    def rho(self, state: Hashable, slot: int, belief: Mixture | None = None) -> Fraction:
        belief = inputs.belief_for("coin", self.function, belief)
        return inputs.ask("coin", self.function, (belief,), probability)


@dataclass(frozen=True)
class ByHistory(Coin):
    """Any function of the visible history. No two histories merge under it."""

    function: Callable[[History], Number]

    def advance(self, state: tuple[Turn, ...], role: Role, symbol: Symbol) -> Hashable:
        return extend(state, "agent" if role == "agent" else "world", [symbol])

    def rho(self, state: tuple[Turn, ...], slot: int, belief: Mixture | None = None) -> Fraction:
        return inputs.ask("coin", self.function, (state,), probability)


def as_coin(rho: Any) -> Coin:
    """A coin from a constant, a list by slot, a table by token, or a function of the history."""
    if isinstance(rho, Coin):
        return rho
    if inputs.is_listing(rho):
        return BySlot(rho)
    if isinstance(rho, Mapping):
        peeks, default, chances = inputs.build(inputs.coin_keys, rho)
        return ByAction(default, chances) if peeks else ByPrompt(default, chances)
    if callable(rho):
        return ByHistory(inputs.as_function(rho, "history"))
    return BySlot([probability(rho)])
