"""The finite class that budgets on length and on steps cut out of the universal one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.inputs import Symbol, check_alphabet, expected
from uiai.model.mixture import Hypothesis, Mixture, as_mixture
from uiai.model.standard import Instance
from uiai.universal.code import as_bits, count, encode, listing
from uiai.universal.generator import ProgramGenerator, behaviour
from uiai.universal.machine import as_steps
from uiai.universal.syntax import Program, parse

MERGE_SUFFIXES = 256
"""Programs are compared as far back as the alphabet gives this many suffixes: 8 binary symbols."""
MAX_LISTING_STEPS = 20_000_000
"""Programs × steps², since a run that flips coins in a loop has an outcome for each step."""


@dataclass(frozen=True)
class Budget:
    """Programs of at most `bits` bits, each run for at most `steps` steps for a symbol."""

    bits: int
    steps: int

    def __post_init__(self) -> None:
        vars(self).update(bits=as_bits(self.bits), steps=as_steps(self.steps))

    def generators(self, alphabet: tuple[Symbol, ...]) -> Iterable[tuple[ProgramGenerator, int]]:
        """Each listed program with its length."""
        programs = listing(self.bits)
        if count(self.bits) * self.steps**2 > MAX_LISTING_STEPS:
            raise LimitExceeded(
                f"steps: {count(self.bits):,} programs × steps² is past the limit of "
                f"{MAX_LISTING_STEPS:,}; lower steps or bits"
            )
        return ((ListedProgram([p], alphabet, self), length) for p, length in programs)


class ListedProgram(ProgramGenerator):
    """The shortest of the listed programs that behave alike, standing for them all."""

    def __init__(self, members: list[Program], alphabet: tuple[Symbol, ...], budget: Budget):
        self._set(members[0], alphabet, budget.steps)
        self.members, self.budget = members, budget


def budgeted_class(alphabet: Iterable[Symbol], bits: int, steps: int) -> Mixture:
    """The listed programs with weights 2^−|p|, those that behave alike merged into one.

    Each hypothesis is named after its shortest program.
    """
    symbols = check_alphabet(alphabet)
    depth = max(
        k for k in range(MERGE_SUFFIXES.bit_length()) if len(symbols) ** k <= MERGE_SUFFIXES
    )
    return merged(symbols, Budget(bits, steps), depth)


def named(listed: Mixture, text: str) -> Mixture:
    """The same class, with this text as the name of the hypothesis that holds the program."""
    listed, program = as_mixture(listed), parse(text)
    holder = next((p for p in listed if program in members(p)), None)
    if holder is None:
        length = len(encode(program))
        raise InvalidInput(f"{quoted(text)} is not listed, as it has {length:,} bits; raise bits")
    return Mixture(Hypothesis(text, p.weight, p.generator) if p is holder else p for p in listed)


def budget_of(instance: Instance) -> tuple[Budget | None, Sequence[Hypothesis]]:
    """The budgets of the whole class that the hypotheses begin with, if any, and the others."""
    hypotheses, first = instance.hypotheses, instance.hypotheses[0].generator
    if not isinstance(first, ListedProgram):
        return None, hypotheses
    whole = budgeted_class(first.alphabet, first.budget.bits, first.budget.steps)
    start, others = hypotheses[: len(whole)], hypotheses[len(whole) :]
    if isinstance(instance.world, str) and any(p.name == instance.world for p in start):
        with suppress(InvalidInput):
            whole = named(whole, instance.world)

    def summary(some: Sequence[Hypothesis]) -> list[object]:
        return [(p.name, p.weight, repr(p.generator)) for p in some]

    return (first.budget, others) if summary(start) == summary(whole) else (None, hypotheses)


def members(hypothesis: Hypothesis) -> list[Program]:
    """The listed programs that were merged into a hypothesis."""
    if not isinstance(hypothesis, Hypothesis):
        raise expected("a Hypothesis, such as budgeted_class(...)[0]", hypothesis)
    return hypothesis.generator.members if isinstance(hypothesis.generator, ListedProgram) else []


@lru_cache(maxsize=4)
def merged(alphabet: tuple[Symbol, ...], budget: Budget, depth: int) -> Mixture:
    """A program that looks back more than `depth` symbols stays a hypothesis of its own."""
    groups: dict[tuple[Hashable, int], list[Program]] = defaultdict(list)
    units: dict[Hashable, int] = defaultdict(int)
    for generator, length in budget.generators(alphabet):
        key = behaviour(generator, depth) or (generator.program, generator.memory)
        groups[key].append(generator.program)
        units[key] += 2 ** (budget.bits - length)
    if not groups:
        raise InvalidInput("bits: the shortest programs have 3 bits; raise it")
    hypotheses = []
    for key, programs in groups.items():
        listed = ListedProgram(programs, alphabet, budget)
        _, listed.memory = key
        weight = Fraction(units[key], 2**budget.bits)
        hypotheses.append(Hypothesis(str(listed.program), weight, listed))
    return Mixture(hypotheses)
