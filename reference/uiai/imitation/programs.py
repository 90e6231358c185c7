"""Lessons in which every listed program is a rule from prompt to action."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, product
from math import prod
from operator import getitem
from typing import cast

from uiai.errors import InvalidInput, LimitExceeded, inside
from uiai.imitation.frame import Answers
from uiai.imitation.lesson import Lesson
from uiai.imitation.rules import Framed, Rule, World
from uiai.inputs import as_flag, as_whole
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import Generator, row
from uiai.model.standard import Instance
from uiai.numbers.rational import Number
from uiai.universal.budgets import Budget, merged
from uiai.universal.code import count

BITS = 22
"""The least budget that lists 50,000 programs."""
MAX_SLOTS = 252
"""These ask about every string of up to 6 bits, and an action then has up to 64 values."""

_SYMBOLS = ("0", "1")
_MERGE_DEPTH = 4  # looking further costs more than the few hypotheses that it would save


class ProgramLesson(Lesson):
    """A world that follows f on bit strings, and the budgeted class as the agent's rules.

    A program reads the prompt as its prefix, and the bit that it writes is the action. With
    `per_bit`, it is run after each bit of the prompt, and the action is as long as the prompt.
    The world's hypothesis joins the programs that agree with f throughout the `slots`.
    """

    def __init__(
        self,
        f: Rule,
        *,
        per_bit: bool = False,
        slots: int = 120,
        bits: int = BITS,
        steps: int = 8,
        rho: Number = "1/2",
    ) -> None:
        super().__init__(f, choices=self._actions, rho=rho)
        with inside("slots"):
            if (slots := as_whole(slots, least=1)) > MAX_SLOTS:
                raise LimitExceeded(f"the limit with programs is {MAX_SLOTS}; lower it")
        with inside("per_bit"):
            self.per_bit = as_flag(per_bit)
        self.slots, self.budget = slots, Budget(bits, steps)
        self.listed = count(bits)
        self._laws: dict[str, Answers] = {}
        target = cast(World, self.hypotheses[0].generator)
        taught = {prompt: target.answers(prompt) for prompt in self.frame.prompts_of(slots)}
        agreeing: list[Hypothesis] = []
        others: list[Hypothesis] = []
        for p in merged(_SYMBOLS, self.budget, _MERGE_DEPTH):
            framed = Framed(self.frame, cache(partial(self._answers, p.generator)))
            agrees = all(framed.answers(prompt) == law for prompt, law in taught.items())
            (agreeing if agrees else others).append(Hypothesis(p.name, p.weight, framed))
        if not agreeing:
            raise InvalidInput(
                f"no program of up to {bits} bits and {steps} steps agrees with f; "
                "raise them, or give `Lesson` f and its rivals"
            )
        shortest = _joined(agreeing)
        world = World(self.frame, cast(Framed, shortest.generator).rule, target.f)
        self.world = shortest.name
        self.hypotheses = Mixture([Hypothesis(self.world, shortest.weight, world), *others])

    def afresh(self) -> Lesson:
        """f was asked about every prompt when the world was found, and is not asked again."""
        return self

    def _instance(self, slots: int) -> Instance:
        """Rivals that these slots cannot tell apart are merged. The world keeps its own weight."""
        whole, asked = super()._instance(slots), self.frame.prompts_of(slots)
        alike: dict[tuple[int, ...], list[Hypothesis]] = defaultdict(list)
        for p in self.hypotheses[1:]:
            alike[tuple(id(cast(Framed, p.generator).answers(u)) for u in asked)].append(p)
        fewer = Mixture([self.hypotheses[0], *map(_joined, alike.values())])
        return replace(whole, hypotheses=fewer)

    def _actions(self, prompt: str) -> list[str]:
        return list(map("".join, product(_SYMBOLS, repeat=len(prompt) if self.per_bit else 1)))

    def _answers(self, program: Generator, prompt: str) -> Answers:
        """Equal laws are one object, so that hypotheses which share a law are quick to find."""
        states = list(accumulate(prompt, program.advance, initial=program.start))
        rows = [row(program, state) for state in (states[1:] if self.per_bit else states[-1:])]
        key = str([[(bit, p.numerator, p.denominator) for bit, p in r.items()] for r in rows])
        if key not in self._laws:
            chances = {"".join(bits): prod(map(getitem, rows, bits)) for bits in product(*rows)}
            self._laws[key] = Answers(chances)
        return self._laws[key]


def _joined(alike: Sequence[Hypothesis]) -> Hypothesis:
    return Hypothesis(alike[0].name, sum(p.weight for p in alike), alike[0].generator)
