"""ν_p under a budget of steps, as an ordinary generator."""

from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache
from typing import TypeAlias

from flint import fmpq

from uiai.errors import InvalidInput, unknown
from uiai.inputs import BuiltIn, Row, Symbol, check_alphabet
from uiai.numbers.rational import from_flint
from uiai.universal.machine import Output, as_steps, run
from uiai.universal.syntax import Program, as_program, nodes

Suffix: TypeAlias = tuple[int, ...]
"""The newest symbols of the prefix, by their numbers."""


class ProgramGenerator(BuiltIn):
    """The chance that a program writes each symbol within so many steps. The rest is for ⊥.

    Its state is the last `memory` symbols, since it cannot look further back.
    """

    start: Suffix = ()

    def __init__(self, program: Program | str, alphabet: Iterable[Symbol], steps: int) -> None:
        self._set(as_program(program), check_alphabet(alphabet), as_steps(steps))

    def _set(self, program: Program, alphabet: tuple[Symbol, ...], steps: int) -> None:
        self.program, self.alphabet, self.steps = program, alphabet, steps
        self._outputs: dict[Suffix, Output] = {}

    @cached_property
    def memory(self) -> int:
        ops = [node.op for node in nodes(self.program)]
        reads = ops.count("read") * (self.steps if "again" in ops else 1)
        return reads + 1 if "more" in ops else reads

    def output(self, suffix: Suffix) -> Output:
        if suffix not in self._outputs:
            # A run that never reached the oldest symbol does the same without it.
            shorter = self._outputs.get(suffix[1:])
            if shorter is None or shorter.looked >= len(suffix):
                shorter = run(self.program, suffix, len(self.alphabet), self.steps)
            self._outputs[suffix] = shorter
        return self._outputs[suffix]

    def emit(self, state: Suffix) -> Row:
        return _row(self.alphabet, self.output(state).chances)

    def advance(self, state: Suffix, symbol: Symbol) -> Suffix:
        if symbol not in self.alphabet:
            raise InvalidInput(unknown("symbol", symbol, self.alphabet))
        return (*state, self.alphabet.index(symbol))[-self.memory :] if self.memory else ()

    def __repr__(self) -> str:
        return f"ProgramGenerator({str(self.program)!r}, {self.alphabet}, steps={self.steps})"


@lru_cache(maxsize=2**16)
def _row(alphabet: tuple[Symbol, ...], chances: tuple[fmpq, ...]) -> Row:
    return Row(dict(zip(alphabet, map(from_flint, chances), strict=True)))


class _LooksTooFar(Exception):
    pass


def behaviour(generator: ProgramGenerator, depth: int) -> tuple[Hashable, int] | None:
    """Its law after every prefix, as a tree, and how many symbols that law depends on.

    Two programs behave alike just if their trees are equal. A node has the law for a whole
    prefix, and a branch for each symbol that could come before it; a leaf has the law whatever
    comes before. None if the program looks back more than `depth` symbols.
    """

    def tree(suffix: Suffix) -> tuple[Hashable, int]:
        chances, looked = generator.output(suffix)
        leaf = str(chances)  # far quicker to hash than the rationals
        if looked <= len(suffix):
            return leaf, 0
        if len(suffix) == depth:
            raise _LooksTooFar
        symbols = reversed(range(len(generator.alphabet)))
        branches, depths = zip(*[tree((symbol, *suffix)) for symbol in symbols], strict=True)
        return (leaf, 0) if set(branches) == {leaf} else ((leaf, branches), 1 + max(depths))

    try:
        return tree(())
    except _LooksTooFar:
        return None
