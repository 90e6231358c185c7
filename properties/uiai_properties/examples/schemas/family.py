"""A schema: an infinite family of problems, each spelt out in its prompt, and their solver."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice
from math import gcd, isqrt, prod
from typing import Generic, TypeAlias, TypeVar

from uiai.imitation.rules import Rule

Problem = TypeVar("Problem")
Digits: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Schema(Generic[Problem]):
    """A prompt is the tag, the digits of a header, then those of `least` or more items.

    `header` and `item` give the number of values of each digit. Every such string is a prompt.
    """

    name: str
    tag: str
    header: Digits
    item: Digits
    least: int
    build: Callable[[Digits, list[Digits]], Problem]
    solve: Callable[[Problem], str]
    actions: Sequence[str]
    rivals: Mapping[str, Callable[[Problem], str]]
    """Plausible ways to get it wrong."""

    def prompt(self, n: int) -> str:
        """Lists each prompt once, the shorter first, and those of one length in a mixed order."""
        for items in count(self.least):
            radices = self.header + self.item * items
            if n < prod(radices):
                break
            n -= prod(radices)
        return self.tag + "".join(map(str, _shuffled(n, radices)))

    def problem(self, prompt: str) -> Problem:
        """Another schema's prompt is read too, as a wrong partition would: its digits wrap."""
        items = max(self.least, (len(prompt) - 1 - len(self.header)) // len(self.item))
        radices = self.header + self.item * items
        digits = (int(d) % radix for radix, d in zip(radices, cycle(prompt[1:])))
        header = tuple(islice(digits, len(self.header)))
        return self.build(header, [tuple(islice(digits, len(self.item))) for _ in range(items)])

    def rule(self, rival: str | None = None) -> Rule:
        solve = self.solve if rival is None else self.rivals[rival]
        return lambda prompt: solve(self.problem(prompt))


def _shuffled(n: int, radices: Digits) -> list[int]:
    """A bijection onto the digit strings: multiply by a unit, reverse the digits, and repeat."""
    size = prod(radices)
    unit = next(k for k in count(isqrt(size * size // 3)) if gcd(k, size) == 1)
    for _ in range(3):
        n = (n + 1) * unit % size
        digits = []
        for radix in radices:
            n, digit = divmod(n, radix)
            digits.append(digit)
        for radix, digit in zip(radices, digits, strict=True):
            n = n * radix + digit
    return digits
