"""Numbers that the reference takes for Fractions, and that record what it does with them.

Each also carries a sample value, which picks the branch wherever the code tests one. The test is
recorded, as is each denominator, and the solver must then show that all inputs go the same way.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from types import FunctionType
from typing import Any, TypeVar

from uiai_proofs.kernel.terms import QUOTIENT, Term, term
from uiai_proofs.theory import calculus

Code = TypeVar("Code", bound=Callable[..., Any])


class Trace:
    """What must hold of all inputs for one run of the code to stand for them, in order."""

    def __init__(self) -> None:
        self.branches: dict[Term, None] = {}
        self.denominators: dict[Term, None] = {}


def term_of(value: Any) -> Term:
    return value.term if isinstance(value, Symbolic) else term(value)


def _sample_of(value: Any) -> Any:
    return value.sample if isinstance(value, Symbolic) else value


def _arithmetic(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: Symbolic, other: Any) -> Symbolic:
        operands = (other, self) if reflected else (self, other)
        if operation is operator.truediv:
            self.trace.denominators[term_of(operands[1])] = None
        samples = [_sample_of(operand) for operand in operands]
        sample = None if any(s is None for s in samples) else operation(*samples)
        return Symbolic(operation(*map(term_of, operands)), sample, self.trace)

    return method


def _branch(relation: Callable[[Any, Any], Any]) -> Any:
    def method(self: Symbolic, other: Any = 0) -> bool:
        taken = bool(relation(Fraction(self.sample), Fraction(_sample_of(other))))
        test = relation(self.term, term_of(other))
        self.trace.branches[test if taken else ~test] = None
        return taken

    return method


class Symbolic(Fraction):
    """It has no numerator or denominator, so each operation that is not listed here raises."""

    term: Term
    sample: Any
    trace: Trace

    def __new__(cls, value: Term, sample: Fraction | None, trace: Trace) -> Symbolic:
        made = object.__new__(cls)
        made.term, made.sample, made.trace = value, sample, trace
        return made

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __lt__, __le__ = _branch(operator.lt), _branch(operator.le)
    __gt__, __ge__ = _branch(operator.gt), _branch(operator.ge)
    __eq__, __ne__ = _branch(operator.eq), _branch(operator.ne)
    __bool__ = _branch(operator.ne)

    def __abs__(self) -> Symbolic:
        return Symbolic(abs(self.term), abs(self.sample), self.trace)

    def __neg__(self) -> Fraction:
        return Symbolic(-self.term, None if self.sample is None else -self.sample, self.trace)


def ln(value: Symbolic) -> Symbolic:
    """A logarithm has no sample, so no branch can depend on one."""
    # A ratio is positive if both its parts are, which the solver sees far sooner.
    for part in value.term.arguments if value.term.head is QUOTIENT else [value.term]:
        value.trace.branches[part > 0] = None
    return Symbolic(calculus.ln(value.term), None, value.trace)


class _Reals:
    """Stands in for `uiai.Real`, which holds concrete numbers only."""

    def __call__(self, value: Fraction) -> Fraction:
        return value

    def sum(self, values: Iterable[Fraction]) -> Fraction:
        return sum(values, Fraction(0))


def lifted(code: Code, **helpers: Callable[..., Any]) -> Code:
    """The very same code, seeing the symbolic `ln` and `Real`. The original is not touched."""
    names = {**code.__globals__, "ln": ln, "Real": _Reals(), **helpers}
    copy: Any = FunctionType(code.__code__, names, closure=code.__closure__)
    return copy  # type: ignore[no-any-return]
