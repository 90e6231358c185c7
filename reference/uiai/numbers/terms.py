"""The irrational terms of a Real. Reals are built on these, so here a Real is `Any`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

from flint import arb, fmpq, fmpz

from uiai.errors import LimitExceeded, Undecidable
from uiai.numbers.certified import Enclosure

COMPARED_TERMS = 300
"""So many roots and other nonlinear terms are compared in pairs, to find a tie."""
MAX_DEPTH = 100
MAX_SIZE = 10_000
"""Of an expression whose exact form is sought."""


class Deferred(Protocol):
    """A Real whose exact form is long, and is worked out only if enclosures fall short.

    Either method may raise `Undecidable` or `LimitExceeded`, which ends the ladder. A sum that
    may be infinite also has a true `may_diverge`, and then does not cancel until shown finite.
    One whose bracket leans on the report's theorem has a true `rests_on_theorem`.
    It holds numbers only, and never calls a user's function.
    """

    @property
    def cheap(self) -> bool:
        """Whether the exact form costs about as little as an enclosure."""

    def enclose(self, bits: int) -> arb | Enclosure:
        """`bits` is `DOUBLES`, or from 128 up. If it may diverge: open above, and not cheap."""

    def exact(self) -> Any: ...


class Root(NamedTuple):
    """The square root of a positive rational. As a tuple it is quick to make and to hash."""

    numerator: int
    denominator: int


@dataclass(frozen=True)
class RealOperation:
    template: str
    on_balls: Callable[..., arb]
    on_exact: Callable[..., Any]
    """Given reduced operands, a simpler form of the result if there is one."""


class Applied:
    """An operation on Reals, which nothing works out until a digit or a sign is wanted."""

    __slots__ = (
        "_ball",
        "_bits",
        "depth",
        "may_diverge",
        "operands",
        "operation",
        "rests_on_theorem",
        "settled",
        "size",
    )
    _ball: arb

    def __init__(self, operation: RealOperation, *operands: Any) -> None:
        self.operation, self.operands = operation, operands
        self.settled: Any = None
        self._bits, self.depth, self.size, self.may_diverge = 0, 1, 1, False
        self.rests_on_theorem = any(operand.rests_on_theorem for operand in operands)
        for operand in operands:
            for term in operand._terms:
                self.may_diverge |= may_diverge(term)
                if type(term) is Applied:  # a shared part counts each time, as it would in text
                    self.depth, self.size = max(self.depth, term.depth + 1), self.size + term.size
        if self.depth > MAX_DEPTH:
            raise LimitExceeded(
                f"operations on irrational numbers may nest {MAX_DEPTH} deep; for a long product, "
                "take the exp of a sum of logarithms"
            )

    @property
    def cheap(self) -> bool:
        return self.size <= MAX_DEPTH and all(x.is_cheap for x in self.operands)

    def enclose(self, bits: int) -> arb:
        """For a caller that has set the working precision."""
        if bits != self._bits:
            self._ball = self.operation.on_balls(*[x._sum(bits).closed() for x in self.operands])
            self._bits = bits
        return self._ball

    def __reduce__(self) -> tuple[Any, ...]:
        return Applied, (self.operation, *self.operands)


RealTerm: TypeAlias = int | Root | Applied | Deferred
"""An integer n stands for ln n."""


def may_diverge(term: RealTerm) -> bool:
    return getattr(term, "may_diverge", False)


def gathered(
    constant: fmpq, terms: Iterable[tuple[Root | Applied, fmpq]]
) -> tuple[fmpq, dict[RealTerm, fmpq]]:
    """Add up the terms that are rational multiples of 1 or of each other."""
    one = Root(1, 1)
    kept: dict[RealTerm, fmpq] = {one: constant}
    for term, c in terms:
        for other in kept:
            if (factor := _factor(term, other)) is not None:
                kept[other] += c * factor
                break
        else:
            kept[term] = c
            if len(kept) > COMPARED_TERMS:
                raise Undecidable(
                    f"no exact form is sought for a sum of over {COMPARED_TERMS} unlike roots, "
                    "products and the like, and no enclosure will do: it may be an exact tie"
                )
    return kept.pop(one), kept


def _factor(term: RealTerm, other: RealTerm) -> fmpq | int | None:
    """The rational term / other, where their forms show one."""
    if isinstance(term, Root) and isinstance(other, Root):
        below = term.denominator * other.numerator
        root, rest = fmpz(term.numerator * other.denominator * below).sqrtrem()
        return None if rest else fmpq(root, below)
    if isinstance(term, Applied) and isinstance(other, Applied):
        pairs = zip(term.operands, other.operands, strict=False)
        if term.operation == other.operation and all(x._reduces_to(y) for x, y in pairs):
            return 1
    return None
