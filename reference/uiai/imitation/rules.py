"""Rules from prompts to actions, and the generators that they become inside a frame."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from uiai.errors import InvalidInput, inside, quoted
from uiai.imitation.frame import AT_OPENING, END, Answers, Frame, Position, certain
from uiai.imitation.recording import Recorded
from uiai.inputs import BuiltIn, Row, Symbol, as_function, as_table, expected
from uiai.numbers.rational import Number

Rule: TypeAlias = Callable[[str], str | Mapping[str, Number]]
"""f(· | u): the action for a prompt, or the chance of each action."""
Choices: TypeAlias = Callable[[str], Sequence[str]]
"""The actions that a prompt admits."""
Memory: TypeAlias = tuple[tuple[str, str], ...]
"""Each prompt so far, with the last action that followed it."""
Progress: TypeAlias = tuple[Position, Memory]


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
            vars(self)["rules"] = as_table(self.rules, _itself, as_function_of_prompt)

    def __call__(self, prompt: str) -> str | Mapping[str, Number]:
        if not isinstance(name := self.cell(prompt), Hashable) or name not in self.rules:
            cells = quoted(list(self.rules))
            raise InvalidInput(f"unknown cell {quoted(name)}; there are rules for {cells}")
        return self.rules[name](prompt)


def recorded(name: str, rule: Rule, frame: Frame) -> Callable[[str], Any]:
    """The rule, asked once about each prompt. A partition stays one, for the claim on it."""
    if type(rule) is not Partition:  # a subclass may combine its rules in another way
        return Recorded(name, rule, frame.answers)
    cell = Recorded("cell", rule.cell, _itself)
    return Partition(cell, {key: recorded(name, each, frame) for key, each in rule.rules.items()})


def _itself(cell: Any) -> Any:
    return cell


class Framed(BuiltIn):
    """The generator that writes the scheduled prompts, and answers each by a recorded rule."""

    start: Progress = (AT_OPENING, ())

    def __init__(self, frame: Frame, rule: Callable[[str], Answers]) -> None:
        self.frame, self.rule, self.alphabet = frame, rule, frame.alphabet

    def answers(self, prompt: str, memory: Memory = ()) -> Answers:
        return self.rule(prompt)

    def remember(self, memory: Memory, prompt: str, action: str) -> Memory:
        return memory

    def emit(self, state: Progress) -> Row:
        (slot, acting, written), memory = state
        if not slot:
            return certain("").next_symbol(written)
        prompt = self.frame.prompt(slot)
        return (self.answers(prompt, memory) if acting else certain(prompt)).next_symbol(written)

    def advance(self, state: Progress, symbol: Symbol) -> Progress:
        position, memory = state
        slot, acting, written = position
        if acting and slot and symbol == END:
            memory = self.remember(memory, self.frame.prompt(slot), written)
        return self.frame.advance(position, symbol), memory


class World(Framed):
    """μ. It keeps the f that it was built for, so that its rule can be checked against it."""

    def __init__(self, frame: Frame, rule: Callable[[str], Answers], f: Rule) -> None:
        super().__init__(frame, rule)
        self.f = f


class Memoriser(Framed):
    """Repeats the last action that followed the same prompt, whoever wrote it, or else guesses."""

    def __init__(self, frame: Frame, choices: Choices) -> None:
        super().__init__(frame, Recorded("choices", choices, self._guess))

    def _guess(self, actions: object) -> Answers:
        if not isinstance(actions, Iterable):
            raise expected("a list of actions", actions)
        distinct = dict.fromkeys(self.frame.checked("action", action) for action in actions)
        if not distinct:
            raise InvalidInput("there must be at least one action")
        return Answers(dict.fromkeys(distinct, Fraction(1, len(distinct))))

    def answers(self, prompt: str, memory: Memory = ()) -> Answers:
        known = dict(memory)
        return certain(known[prompt]) if prompt in known else self.rule(prompt)

    def remember(self, memory: Memory, prompt: str, action: str) -> Memory:
        return tuple({**dict(memory), prompt: action}.items())
