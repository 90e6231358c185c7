"""Rules from prompts to actions, and the generators that they become inside a frame."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from uiai.errors import InvalidInput, at, inside, quoted
from uiai.imitation.frame import END, OPENING, Answers, Frame, Place, certain
from uiai.inputs import BuiltIn, Row, Symbol, as_function, as_table, expected
from uiai.numbers.rational import Number

Rule: TypeAlias = Callable[[str], str | Mapping[str, Number]]
"""f(· | u): the action for a prompt, or the chance of each action."""
Choices: TypeAlias = Callable[[str], Sequence[str]]
"""The actions that a prompt admits."""
Memory: TypeAlias = tuple[tuple[str, str], ...]
Progress: TypeAlias = tuple[Place, Memory]


def as_function_of_prompt(value: Any) -> Any:
    return as_function(value, "prompt")


@dataclass(frozen=True)
class Partition:
    """The combined rule: `cell` names a prompt's cell, and that cell's rule answers it."""

    cell: Callable[[str], Hashable]
    rules: Mapping[Any, Rule]

    def __post_init__(self) -> None:
        with inside("cell"):
            as_function_of_prompt(self.cell)
        with inside("rules"):
            vars(self)["rules"] = as_table(self.rules, lambda cell: cell, as_function_of_prompt)

    def __call__(self, prompt: str) -> str | Mapping[str, Number]:
        if not isinstance(name := self.cell(prompt), Hashable) or name not in self.rules:
            cells = quoted(list(self.rules))
            raise InvalidInput(f"unknown cell {quoted(name)}; there are rules for {cells}")
        return self.rules[name](prompt)


class Framed(BuiltIn):
    """The generator that writes the scheduled prompts, and answers each by a rule."""

    start: Progress = (OPENING, ())

    def __init__(self, frame: Frame, rule: Rule) -> None:
        self.frame, self.rule = frame, rule
        self.alphabet = frame.alphabet
        self._answers: dict[str, Answers] = {}

    def answers(self, prompt: str, memory: Memory = ()) -> Answers:
        if prompt not in self._answers:
            with at(f"the answer to {quoted(prompt)}"):
                self._answers[prompt] = self.frame.answers(self.rule(prompt))
        return self._answers[prompt]

    def remember(self, memory: Memory, prompt: str, action: str) -> Memory:
        return memory

    def emit(self, state: Progress) -> Row:
        (slot, acting, written), memory = state
        if not slot:
            return certain("").next_symbol(written)
        prompt = self.frame.prompt(slot)
        return (self.answers(prompt, memory) if acting else certain(prompt)).next_symbol(written)

    def advance(self, state: Progress, symbol: Symbol) -> Progress:
        place, memory = state
        slot, acting, written = place
        if acting and slot and symbol == END:
            memory = self.remember(memory, self.frame.prompt(slot), written)
        return self.frame.advance(place, symbol), memory


class World(Framed):
    """μ. It keeps the f that it was built for, so that its rule can be checked against it."""

    def __init__(self, frame: Frame, rule: Rule, f: Rule) -> None:
        super().__init__(frame, rule)
        self.f = f


class Memoriser(Framed):
    """Repeats the last action that followed the same prompt, whoever wrote it, or else guesses."""

    def __init__(self, frame: Frame, choices: Choices) -> None:
        def guess(prompt: str) -> Answers:
            with inside("choices"):
                actions = choices(prompt)
                if not isinstance(actions, Iterable):
                    raise expected("a list of actions", actions)
                return _uniform(frame, tuple(frame.checked("action", a) for a in actions))

        super().__init__(frame, guess)

    def answers(self, prompt: str, memory: Memory = ()) -> Answers:
        known = dict(memory)
        return certain(known[prompt]) if prompt in known else super().answers(prompt)

    def remember(self, memory: Memory, prompt: str, action: str) -> Memory:
        return tuple({**dict(memory), prompt: action}.items())


@lru_cache(maxsize=64)
def _uniform(frame: Frame, actions: tuple[str, ...]) -> Answers:
    if not actions:
        raise InvalidInput("there must be at least one")
    return frame.answers(dict.fromkeys(actions, Fraction(1, len(set(actions)))))
