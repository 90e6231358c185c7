"""The report's interaction system for a function f, with a class to learn it from."""

from collections.abc import Mapping
from copy import copy
from fractions import Fraction
from typing import cast

from uiai.errors import InvalidInput, LimitExceeded, inside
from uiai.evaluator.evaluation import Evaluation
from uiai.imitation.frame import Frame, Prompts, bit_strings
from uiai.imitation.rules import (
    Choices,
    Framed,
    Memoriser,
    Rule,
    World,
    as_function_of_prompt,
    recorded,
)
from uiai.inputs import as_name, as_table, as_whole
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.standard import Instance
from uiai.numbers.rational import Number, brief, probability

QUICK_MOVES = 10_000_000
"""The evaluator's work that `certify` allows itself, in the units of `limits.MOVES`."""
QUICK_SLOTS = 32


class Lesson:
    """A world that follows f, and an agent whose class gives equal weights to f and its rivals.

    With `choices`, the class also has a memoriser, which guesses among them on a new prompt.
    Each call that gives a result asks these functions afresh, and keeps their answers.
    """

    slots = 5_000
    """The most that an instance or a run may have."""

    def __init__(
        self,
        f: Rule,
        rivals: Mapping[str, Rule] | None = None,
        *,
        choices: Choices | None = None,
        prompts: Prompts = bit_strings,
        symbols: str = "01",
        rho: Number = "1/2",
        name: str = "f",
    ) -> None:
        with inside("f"):
            self._f = as_function_of_prompt(f)
        with inside("rivals"):
            self._rivals = as_table(
                {} if rivals is None else rivals, as_name, as_function_of_prompt
            )
        with inside("choices"):
            self._choices = None if choices is None else as_function_of_prompt(choices)
        with inside("name"):
            self.world = as_name(name)
        with inside("rho"):
            self.rho = probability(rho)
        if self.rho in (0, 1):
            raise InvalidInput(f"rho: must lie strictly between 0 and 1, but is {brief(self.rho)}")
        self._build(Frame(prompts, symbols))

    def _build(self, frame: Frame) -> None:
        self.frame, f = frame, recorded(self.world, self._f, frame)
        self.memoriser = None if self._choices is None else Memoriser(frame, self._choices)
        generators: list[tuple[str, Framed]] = [(self.world, World(frame, f, f))]
        for name, rule in self._rivals.items():
            generators.append((name, Framed(frame, recorded(name, rule, frame))))
        if self.memoriser:
            generators.append(("memoriser", self.memoriser))
        weight = Fraction(1, len(generators))
        self.hypotheses = Mixture(Hypothesis(name, weight, each) for name, each in generators)

    def afresh(self) -> "Lesson":
        """The same lesson, with no answer of the user's functions recorded yet."""
        lesson = copy(self)
        lesson._build(Frame(self.frame.prompts.function, self.frame.symbols))
        return lesson

    def as_slots(self, slots: int) -> int:
        with inside("slots"):
            slots = as_whole(slots, least=1)
        if slots > self.slots:
            raise LimitExceeded(f"slots: this lesson has {self.slots:,}, and no more; lower it")
        return slots

    def instance(self, slots: int) -> Instance:
        """The system over so many slots, as an ordinary instance."""
        return self.afresh()._instance(self.as_slots(slots))

    def _instance(self, slots: int) -> Instance:
        """It asks every rule now, so that whatever reads the instance later calls none of them."""
        for prompt in self.frame.prompts_of(slots):
            for p in self.hypotheses:
                cast(Framed, p.generator).answers(prompt)
        gate = self.frame.gate(self.rho)
        return Instance(self.frame.alphabet, self.hypotheses, self.world, slots, gate)

    def certify(self, most: int = QUICK_SLOTS) -> Evaluation:
        """The expected totals over as many slots as are quick to certify, up to `most`."""
        with inside("most"):
            most = as_whole(most, least=1)
        lesson = self.afresh()
        best = Evaluation(lesson._instance(1))
        left = QUICK_MOVES
        for slots in range(2, min(most, self.slots) + 1):
            left -= best.moves
            if left < 2 * best.moves:
                break
            try:
                best = Evaluation(lesson._instance(slots), left)
            except LimitExceeded:
                break
        return best
