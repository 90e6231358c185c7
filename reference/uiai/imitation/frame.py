"""What the hypotheses of an imitation system share: the codes, the schedule and the gate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias

from flint import fmpq

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, inside, quoted
from uiai.imitation.recording import Recorded
from uiai.inputs import Row, Symbol, Token, as_alphabet, as_function
from uiai.model.standard import Gate
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, Number, to_flint

END = ";"

Prompts: TypeAlias = Callable[[int], str]
"""Lists the prompt set: a different prompt for each of 0, 1, 2, …"""
Position: TypeAlias = tuple[int, bool, str]
"""The slot, whether its action is under way, and the token so far. Slot 0 is the opening."""
AT_OPENING: Position = (0, True, "")


def code(text: str) -> Token:
    """The prefix-free code of a prompt or an action: its characters, then the end symbol."""
    return (*text, END)


def dovetail(slot: int) -> int:
    """0 0 1 0 2 1 3 0 4 2 …: prompt n is new at slot 2n + 1, and returns at each doubling."""
    while slot and slot % 2 == 0:
        slot //= 2
    return slot // 2


def bit_strings(n: int) -> str:
    """0, 1, 00, 01, 10, 11, 000, …"""
    return f"{n + 2:b}"[1:]


class Answers(Row):
    """A law of actions, f(· | u)."""

    @cached_property
    def exact(self) -> dict[str, fmpq]:
        return {action: to_flint(chance) for action, chance in self.items()}

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The next symbol after each start of an action. Missing mass goes at the first."""
        masses: dict[str, dict[Symbol, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        for action, chance in self.items():
            for k, symbol in enumerate(code(action)):
                masses[action[:k]][symbol] += chance
        rows = {"": Row({})}
        for written, onward in masses.items():
            reach = sum(onward.values()) if written else ONE
            rows[written] = Row({symbol: mass / reach for symbol, mass in onward.items()})
        return rows

    def next_symbol(self, written: str) -> Row:
        """If no action begins with what is written, the action ends there."""
        return self.rows.get(written, _ENDS)


_ENDS = Row({END: 1})


@lru_cache(maxsize=4096)
def certain(text: str) -> Answers:
    return Answers({text: 1})


class Frame:
    """Prompts and actions are strings of `symbols`. The prompts come in dovetailed order."""

    def __init__(self, prompts: Prompts = bit_strings, symbols: str = "01") -> None:
        with inside("symbols"):
            letters = as_alphabet(symbols)
            if END in letters or max(map(len, letters)) > 1:
                raise InvalidInput(
                    f"give single characters, but not {END!r}, which ends each token"
                )
        with inside("prompts"):
            self.prompts = Recorded("prompts", as_function(prompts, "n"), self._as_prompt)
        self.symbols, self.alphabet = "".join(letters), (*letters, END)
        self.rule = TokenRule(limits.TOKEN_LENGTH, END)

    def gate(self, rho: Number) -> Gate:
        return Gate([rho], self.rule, self.rule)

    def prompt(self, slot: int) -> str:
        """The prompt that is due at a slot."""
        return self.prompts(dovetail(slot))

    def prompts_of(self, slots: int) -> list[str]:
        """The different prompts of a run of so many slots."""
        return list(dict.fromkeys(map(self.prompt, range(1, slots + 1))))

    def advance(self, position: Position, symbol: Symbol) -> Position:
        """It ends a token just where the gate does, so the count of slots is always the gate's."""
        slot, acting, written = position
        if symbol != END and len(written) + 1 < self.rule.max_length:
            return slot, acting, written + symbol
        return (slot + 1, False, "") if acting else (slot, True, "")

    def _as_prompt(self, text: object) -> str:
        return self.checked("prompt", text)

    def checked(self, kind: str, text: object) -> str:
        if not isinstance(text, str) or not set(text) <= set(self.symbols):
            raise InvalidInput(
                f"the {kind} {quoted(text)} is not a string of the symbols {quoted(self.symbols)}"
            )
        if len(text) >= self.rule.max_length:
            raise LimitExceeded(
                f"the {kind} {quoted(text)} is past the limit of {self.rule.max_length - 1} symbols"
            )
        return "".join(text)  # a plain str, also from a subclass such as NumPy's

    def answers(self, given: str | Mapping[str, Number]) -> Answers:
        """What a rule returned, as a checked law."""
        if isinstance(given, Mapping):
            return Answers({self.checked("action", a): chance for a, chance in given.items()})
        return certain(self.checked("action", given))
