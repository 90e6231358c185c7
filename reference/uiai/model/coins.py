"""The coin ρ_i that gives a slot to the agent.

Like a generator it keeps a hashable state, so that histories on which it agrees can merge.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, TypeAlias

from uiai.errors import InvalidInput, at, inside
from uiai.inputs import Symbol, Token, as_function, as_list, as_table, as_token, build, is_listing
from uiai.model.history import History, Turn, extend
from uiai.numbers.rational import Number, probability

Role: TypeAlias = Literal["prompt", "agent", "world"]
"""What a symbol is part of: a prompt, the agent's token, or the world's token in a slot."""


class Coin:
    start: Hashable = ()

    def advance(self, state: Any, role: Role, symbol: Symbol) -> Hashable:
        return ()

    def rho(self, state: Any, slot: int) -> Fraction:
        """The chance for this slot, counted from 1."""
        raise NotImplementedError


@dataclass(init=False)
class BySlot(Coin):
    """One chance for each slot, the last repeating."""

    chances: tuple[Fraction, ...]

    def __init__(self, chances: Sequence[Number]) -> None:
        self.chances = as_list(chances, probability)
        if not self.chances:
            raise InvalidInput("rho needs at least one chance")

    def rho(self, state: Hashable, slot: int) -> Fraction:
        return self.chances[min(slot, len(self.chances)) - 1]


@dataclass(init=False)
class ByToken(Coin):
    default: Fraction
    chances: dict[Token, Fraction]

    key: ClassVar[str]
    """What a file calls `chances`."""

    def __init__(self, default: Number, chances: Mapping[Any, Number]) -> None:
        with inside("default"):
            self.default = probability(default)
        with inside(self.key):
            self.chances = as_table(chances, as_token, probability)
        self._prefixes = {token[: k + 1] for token in self.chances for k in range(len(token))}

    def follow(self, prefix: Token | None, symbol: Symbol) -> Token | None:
        """The token so far, or None once it can no longer be one of those listed."""
        longer = None if prefix is None else (*prefix, symbol)
        return longer if longer in self._prefixes else None

    def rho(self, state: Any, slot: int) -> Fraction:
        return self.chances.get(state, self.default)


class ByPrompt(ByToken):
    """A chance for each listed prompt, such as `{"0 1": "3/4"}`, and a default for the rest."""

    key = "by_prompt"

    def advance(self, state: Token | None, role: Role, symbol: Symbol) -> Hashable:
        return self.follow(state, symbol) if role == "prompt" else ()


class ByAction(ByToken):
    """A coin that peeks at the token which the world would write. It breaks `blind-coin`."""

    key = "by_action"


@dataclass
class ByHistory(Coin):
    """Any function of the visible history. No two histories merge under it."""

    function: Callable[[History], Number]

    def advance(self, state: tuple[Turn, ...], role: Role, symbol: Symbol) -> Hashable:
        return extend(state, "agent" if role == "agent" else "world", [symbol])

    def rho(self, state: tuple[Turn, ...], slot: int) -> Fraction:
        chance = self.function(state)
        with at("what the function for rho gave"):
            return probability(chance)


def coin(rho: Any) -> Coin:
    """A coin from a constant, a list by slot, a table by token, or a function of the history."""
    if isinstance(rho, Coin):
        return rho
    if is_listing(rho):
        return BySlot(rho)
    if isinstance(rho, Mapping):
        return build(_by_token, rho)
    return ByHistory(as_function(rho, "history")) if callable(rho) else BySlot([probability(rho)])


def _by_token(default: Number, by_prompt: Any = None, by_action: Any = None) -> Coin:
    if by_action is None:
        return ByPrompt(default, {} if by_prompt is None else by_prompt)
    if by_prompt is not None:
        raise InvalidInput("give `by_prompt` or `by_action`, not both")
    return ByAction(default, by_action)
