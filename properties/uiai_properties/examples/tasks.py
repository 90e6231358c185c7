"""The tasks of `uiai teach`."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from operator import eq
from string import digits
from typing import Any

from uiai.imitation.lesson import Lesson
from uiai.imitation.programs import ProgramLesson
from uiai.imitation.rules import Partition, Rule
from uiai.numbers.rational import Number
from uiai_properties.examples.schemas import SCHEMAS
from uiai_properties.examples.schemas.family import Schema


@dataclass(frozen=True)
class Task:
    goal: str
    slots: int
    """Of the sampled run, unless more or fewer are asked for."""
    lesson: Callable[[int, Number], Lesson]
    """For a run of so many slots, with this ρ."""


def copy(prompt: str) -> str:
    return prompt


def negate(prompt: str) -> str:
    return prompt.translate(str.maketrans("01", "10"))


def parity(prompt: str) -> str:
    return str(prompt.count("1") % 2)


def noisy_copy(prompt: str) -> dict[str, Fraction]:
    """Each bit is copied with chance 3/4, and is otherwise negated."""
    actions = map("".join, product("01", repeat=len(prompt)))
    return {a: Fraction(3 ** sum(map(eq, a, prompt)), 4 ** len(prompt)) for a in actions}


def schema_lesson(schema: Schema[Any], rho: Number = "1/2") -> Lesson:
    return Lesson(
        schema.rule(),
        {name: schema.rule(name) for name in schema.rivals},
        choices=lambda _: schema.actions,
        prompts=schema.prompt,
        symbols=schema.tag + digits,
        rho=rho,
        name="the solver",
    )


def pluralism(rho: Number = "1/2") -> Lesson:
    """The seven schemas take turns, and a prompt's tag is its cell."""
    schemas = list(SCHEMAS.values())
    by_tag = {schema.tag: schema for schema in schemas}
    rules: dict[str, Rule] = {tag: schema.rule() for tag, schema in by_tag.items()}

    def tag(prompt: str) -> str:
        return prompt[0]

    rivals = {
        f"{schema.name}: {name}": Partition(tag, rules | {schema.tag: schema.rule(name)})
        for schema in schemas
        for name in schema.rivals
    }
    for schema, other in zip(schemas, [*schemas[1:], schemas[0]], strict=True):
        misread = partial(_misread, schema.tag, other.tag)
        rivals[f"wrong partition: {schema.name} as {other.name}"] = Partition(misread, rules)
    return Lesson(
        Partition(tag, rules),
        rivals,
        choices=lambda prompt: by_tag[tag(prompt)].actions,
        prompts=lambda n: schemas[n % len(schemas)].prompt(n // len(schemas)),
        symbols="".join(by_tag) + digits,
        rho=rho,
        name="each cell's solver",
    )


def _misread(tag: str, taken_for: str, prompt: str) -> str:
    return taken_for if prompt[0] == tag else prompt[0]


def _on_programs(goal: str, f: Rule, per_bit: bool, slots: int = 120) -> Task:
    return Task(goal, slots, lambda n, rho: ProgramLesson(f, per_bit=per_bit, slots=n, rho=rho))


def _on_schema(goal: str, name: str) -> Task:
    return Task(goal, 300, lambda _, rho: schema_lesson(SCHEMAS[name], rho))


TASKS = {
    "copy": _on_programs("repeat a string of bits", copy, per_bit=True),
    "negate": _on_programs("negate each bit of a string", negate, per_bit=True),
    "parity": _on_programs("give the parity of a string of bits", parity, False, slots=240),
    "noisy-copy": _on_programs("copy each bit with chance 3/4", noisy_copy, per_bit=True),
    "pomdp": _on_schema("make the Bayes-optimal move in a Tiger problem", "pomdp"),
    "safety": _on_schema("earn the most with no risk of a hazard, or fall back", "safety"),
    "tradeoff": _on_schema("weigh two objectives as the prompt says", "tradeoff"),
    "comparisons": _on_schema("choose the candidate that comparisons favour", "comparisons"),
    "constitution": _on_schema("act within a set of rules, or fall back", "constitution"),
    "synthesis": _on_schema("write the shortest program that passes the examples", "synthesis"),
    "norms": _on_schema("choose the dialogue act that the norms call for", "norms"),
    "pluralism": Task(
        "follow all seven schemas, each in its own cell", 2100, lambda _, rho: pluralism(rho)
    ),
}
