"""What a program does: the exact chance of each symbol, within a budget of steps.

A step is one pass through the program: the first, and one more for each `again`. A pass takes
time linear in the program's length. All coin flips are followed, and equal outcomes are joined.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import fmpq

from uiai.errors import LimitExceeded, inside, quoted
from uiai.inputs import as_whole
from uiai.universal.syntax import Program

MAX_STEPS = 100_000
MAX_WORK = 2_000_000
"""How many outcomes one run may work out. One with long numbers counts as several."""

MachineState: TypeAlias = tuple[int, tuple[int, ...], int]
"""The symbols yet to be read, the registers, and the steps left."""
Outcomes: TypeAlias = list[tuple[int, MachineState, fmpq]]
"""A value, where it leaves the machine, and its chance."""

_ONE, _HALF = fmpq(1), fmpq(1, 2)


class Output(NamedTuple):
    chances: tuple[fmpq, ...]
    """Of each symbol, by its number. The rest is the chance that the steps ran out."""
    looked: int
    """How far back it looked. That is more than the prefix's length if it met the start."""


def run(program: Program, prefix: Sequence[int], symbols: int, steps: int) -> Output:
    """The program's value, modulo the number of symbols, is the symbol that it writes."""
    machine = _Machine(program, prefix)
    chances = [fmpq(0)] * symbols
    if steps and may_halt(program):
        for value, _, chance in machine.call((len(prefix), (), steps - 1)):
            chances[value % symbols] += chance
    return Output(tuple(chances), len(prefix) - machine.lowest)


def as_steps(steps: int) -> int:
    with inside("steps"):
        steps = as_whole(steps)
    if steps > MAX_STEPS:
        raise LimitExceeded(f"steps: the limit is {MAX_STEPS:,}; lower it")
    return steps


@lru_cache(maxsize=4096)
def may_halt(program: Program) -> bool:
    """False if every way through the program meets `again`, which proves that it never halts."""
    if program.op == "if":
        test, yes, no = program.parts
        return may_halt(test) and (may_halt(yes) or may_halt(no))
    return program.op != "again" and all(map(may_halt, program.parts))


def _result(op: str, first: int, second: int) -> int:
    """`if` and `set` have the value of the part that ran second."""
    if op == "+":
        return first + second
    return max(0, first - second) if op == "-" else second


class _Needs(Exception):
    """A pass has met a call whose outcomes are not known yet."""


class _Machine:
    def __init__(self, program: Program, prefix: Sequence[int]) -> None:
        self.program, self.prefix = program, prefix
        self.lowest = len(prefix)
        self.work = 0
        self.calls: dict[MachineState, Outcomes] = {}

    def call(self, start: MachineState) -> Outcomes:
        """A pass that needs an unknown call starts over after it, to keep Python's stack short."""
        waiting = [start]
        while waiting:
            try:
                self.calls[waiting[-1]] = self.evaluate(self.program, waiting[-1])
                waiting.pop()
            except _Needs as needs:
                waiting.append(needs.args[0])
        return self.calls[start]

    def evaluate(self, node: Program, state: MachineState) -> Outcomes:
        if not node.parts:
            return self.word(node, state)
        joined: dict[tuple[int, MachineState], fmpq] = {}
        op, parts, register = node
        for first, middle, reach in self.evaluate(parts[0], state):
            if op == "set":
                middle = self.assign(middle, register, first)
            rest = parts[2] if op == "if" and first == 0 else parts[1]
            later = self.evaluate(rest, middle)
            self.spend(1 + len(later) * (1 + first.bit_length() // 256 + len(middle[1]) // 16))
            for value, end, chance in later:
                key = _result(op, first, value), end
                joined[key] = joined[key] + reach * chance if key in joined else reach * chance
        return [(value, end, chance) for (value, end), chance in joined.items()]

    def word(self, node: Program, state: MachineState) -> Outcomes:
        unread, registers, steps = state
        match node.op:
            case "read" | "more":
                self.lowest = min(self.lowest, unread - 1)
                if node.op == "more" or not unread:
                    return [(min(unread, 1), state, _ONE)]
                return [(self.prefix[unread - 1], (unread - 1, registers, steps), _ONE)]
            case "flip":
                return [(0, state, _HALF), (1, state, _HALF)]
            case "again":
                if steps and (unread, registers, steps - 1) not in self.calls:
                    raise _Needs((unread, registers, steps - 1))
                return self.calls[unread, registers, steps - 1] if steps else []
            case "get":
                known = node.register < len(registers)
                return [(registers[node.register] if known else 0, state, _ONE)]
        return [(int(node.op), state, _ONE)]

    def assign(self, state: MachineState, register: int, value: int) -> MachineState:
        unread, registers, steps = state
        padded = registers + (0,) * (register - len(registers))
        self.spend(sum(map(int.bit_length, registers)) // 256 + register // 16)
        return unread, (*padded[:register], value, *padded[register + 1 :]), steps

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise LimitExceeded(
                f"steps: one run of {quoted(str(self.program))} takes more than {MAX_WORK:,} "
                "units of work, the limit; lower steps"
            )
