"""The exact value of a term, once its undefined functions are given a meaning."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import uiai
from uiai_proofs.kernel.terms import QUOTIENT, START, SUMMANDS, Function, Term, Variable, then
from uiai_proofs.theory.calculus import ln, sqrt

Letters: TypeAlias = tuple[tuple[bool, int], ...]
"""A history: for each letter, whether the agent wrote it, and its number."""

_COMMON: dict[object, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "not": operator.not_,
    "true": lambda: True,
    "false": lambda: False,
    START.head: tuple,
    then: lambda path, by, letter: (*path, (by, letter)),
    # No proof knows anything of x/0 or of ln 0, so any value will do.
    QUOTIENT: lambda top, bottom: Fraction(top) / bottom if bottom else 0,
    ln: lambda number: uiai.ln(number) if number > 0 else 0,
    sqrt: lambda number: uiai.sqrt(number) if number > 0 else 0,
}


class Semantics:
    """Defined functions are worked out from the very equations that the proofs use."""

    def __init__(self, meanings: Mapping[object, Callable[..., Any]]) -> None:
        self._meanings = {**_COMMON, **meanings}
        self._known: dict[tuple[Any, ...], Any] = {}

    def value(self, term: Term, values: Mapping[Term, Any]) -> Any:
        head = term.head
        if isinstance(head, Variable):
            return values[term]
        if isinstance(head, Fraction):
            return int(head) if term.sort == "Nat" else head
        if head not in ("ite", "and", "or", "=>", "*"):
            return self._apply(head, [self.value(part, values) for part in term.arguments])
        # These look at their second part only if it matters, which skips all runs of chance 0.
        first = self.value(term.arguments[0], values)
        if head == "ite":
            return self.value(term.arguments[1 if first else 2], values)
        if bool(first) == (head == "or"):
            return True if head == "=>" else first
        second = self.value(term.arguments[1], values)
        return first * second if head == "*" else second

    def _apply(self, head: object, arguments: list[Any]) -> Any:
        if not isinstance(head, Function) or not head.equations:
            return self._meanings[head](*arguments)
        if (head, *arguments) not in self._known:
            # A sum is filled in from its start, so that a long one needs no deep recursion.
            for bound in range(arguments[0]) if head in SUMMANDS else ():
                self._unfold(head, [bound, *arguments[1:]])
            self._unfold(head, arguments)
        return self._known[head, *arguments]

    def _unfold(self, function: Function, arguments: list[Any]) -> None:
        left, right = function.equations[-1 if arguments and arguments[0] else 0].arguments
        values = dict(zip(left.arguments, arguments, strict=True))
        if len(function.equations) > 1 and (first := arguments[0]):
            pattern = left.arguments[0].arguments
            parts = (first - 1,) if isinstance(first, int) else (first[:-1], *first[-1])
            values.update(zip(pattern, parts, strict=False))
        self._known[function, *arguments] = self.value(right, values)
