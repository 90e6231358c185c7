"""Program synthesis: the shortest program that passes the evaluator, or word that none does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from uiai_properties.examples.schemas.family import Digits, Schema

NONE = "9"
_MODULUS, _LONGEST = 5, 3


@dataclass(frozen=True)
class Specification:
    """A program is a string of tools, applied in turn. It must pass every example."""

    tools: Sequence[Sequence[int]]
    """Each is a table from value to value."""
    examples: Sequence[Digits]
    longest: int


def solve(problem: Specification) -> str:
    """Breadth first, keeping only the first program to give the examples any one set of values."""
    wanted = tuple(output for _, output in problem.examples)
    programs = {tuple(given for given, _ in problem.examples): ""}
    for length in range(problem.longest):
        newest = [item for item in programs.items() if len(item[1]) == length]
        for (results, program), (number, tool) in product(newest, enumerate(problem.tools)):
            programs.setdefault(tuple(tool[x] for x in results), program + str(number))
    return programs.get(wanted, NONE)


def _build(header: Digits, examples: list[Digits]) -> Specification:
    add, times = header[0] + 1, header[1] + 2
    values = range(_MODULUS)
    tools = [(x + add) % _MODULUS for x in values], [x * times % _MODULUS for x in values]
    return Specification(tools, examples, _LONGEST)


SYNTHESIS = Schema(
    name="synthesis",
    tag="Y",
    header=(_MODULUS - 1, _MODULUS - 2),
    item=(_MODULUS, _MODULUS),
    least=2,
    build=_build,
    solve=solve,
    actions=[NONE, *("".join(p) for k in range(_LONGEST + 1) for p in product("01", repeat=k))],
    rivals={
        "myopic": lambda problem: solve(replace(problem, longest=1)),
        "first example only": lambda problem: solve(
            replace(problem, examples=problem.examples[:1])
        ),
        "always gives up": lambda _: NONE,
    },
)
