"""Terms without binders. Equal terms are one object, so `is` compares them and `==` builds one.

The end of this file says how a term prints. No verdict depends on that part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from numbers import Number
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast, get_args

from uiai.errors import UiaiError

Sort: TypeAlias = Literal["Real", "Nat", "Bool", "History"]
Operand: TypeAlias = "Term | Fraction | int"
Head: TypeAlias = "str | Fraction | Variable | Function"
Item = TypeVar("Item")
_HIGHEST_POWER = 64


class Unsound(UiaiError):
    """A proof asked the kernel for a term or a step that is not well formed."""


class Variable(NamedTuple):
    name: str
    sort: Sort


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A total function. Nothing is known of it but the equations that a definition gives it."""

    name: str
    domain: tuple[Sort, ...]
    sort: Sort = "Real"
    equations: tuple[Term, ...] = field(default=(), init=False)

    def __call__(self, *arguments: Operand) -> Term:
        return build(self, *arguments)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self.domain)})"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Term:
    head: Head
    arguments: tuple[Term, ...]
    sort: Sort
    variables: frozenset[Term]

    # fmt: off
    def __add__(self, other: Operand) -> Term: return _infix("+", self, other)
    def __sub__(self, other: Operand) -> Term: return build("-", self, other)
    def __mul__(self, other: Operand) -> Term: return _infix("*", self, other)
    def __radd__(self, other: Operand) -> Term: return build("+", other, self)
    def __rsub__(self, other: Operand) -> Term: return build("-", other, self)
    def __rmul__(self, other: Operand) -> Term: return build("*", other, self)
    def __rtruediv__(self, other: Operand) -> Term: return QUOTIENT(other, self)
    def __neg__(self) -> Term: return build("-", 0, self)
    def __abs__(self) -> Term: return when(self >= 0, self, -self)
    def __le__(self, other: Operand) -> Term: return _infix("<=", self, other)
    def __lt__(self, other: Operand) -> Term: return _infix("<", self, other)
    def __ge__(self, other: Operand) -> Term: return _infix(">=", self, other)
    def __gt__(self, other: Operand) -> Term: return _infix(">", self, other)
    def __eq__(self, other: Operand) -> Term: return _infix("=", self, other)  # type: ignore[override]
    def __ne__(self, other: Operand) -> Term: return ~(self == other)  # type: ignore[override]
    def __and__(self, other: Term) -> Term: return build("and", self, other)
    def __or__(self, other: Term) -> Term: return build("or", self, other)
    def __invert__(self) -> Term: return build("not", self)
    def __hash__(self) -> int: return id(self)
    # fmt: on

    def __truediv__(self, other: Operand) -> Term:
        number = term(other).head
        if isinstance(number, Fraction) and number != 0:
            return self * (1 / number)
        return QUOTIENT(self, other)

    def __pow__(self, power: int) -> Term:
        if type(power) is not int or not 1 <= power <= _HIGHEST_POWER:
            raise Unsound(f"a power must be an integer from 1 to {_HIGHEST_POWER}, or power(x, m)")
        return self if power == 1 else self ** (power - 1) * self

    def __bool__(self) -> bool:
        raise Unsound("a term has no truth value in Python; join formulas as (a <= b) & (b <= c)")

    def __repr__(self) -> str:
        return _written(self)[0]

    def at(self, values: Mapping[Term, Operand]) -> Term:
        """This term with these variables replaced, all at once."""
        done = {term(old): term(new) for old, new in values.items()}
        for old, new in done.items():
            if not isinstance(old.head, Variable) or not fits(new.sort, old.sort):
                raise Unsound("only a variable can be replaced, and only by a term of its sort")
        for part in subterms(self):
            if part not in done:
                same = part.variables.isdisjoint(values)
                done[part] = part if same else build(part.head, *(done[t] for t in part.arguments))
        return done[self]


def _infix(head: str, left: Term, right: Any) -> Term:
    """What is neither a term nor a number may know how to combine itself with a term."""
    known: bool = isinstance(right, Term | Number)
    return build(head, left, right) if known else cast(Term, NotImplemented)


def build(head: Head, *operands: Operand) -> Term:
    return _build(head, *map(term, operands))


@cache
def _build(head: Head, *arguments: Term) -> Term:
    made, sort = Term(), _sort(head, [t.sort for t in arguments])
    free = [made] if isinstance(head, Variable) else [x for t in arguments for x in t.variables]
    vars(made).update(head=head, arguments=arguments, sort=sort, variables=frozenset(free))
    return made


def term(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    if type(value) in (int, Fraction):
        return build(Fraction(value))
    hint = "; it may be ∞, so take its .real and .inf apart" if hasattr(value, "inf") else ""
    raise Unsound(f"{value!r} is not a term, an int or a Fraction{hint}")


def fits(sort: Sort, wanted: Sort) -> bool:
    return sort == wanted or (sort, wanted) == ("Nat", "Real")


def _sort(head: Head, sorts: list[Sort]) -> Sort:
    if isinstance(head, Fraction):
        return "Nat" if head >= 0 and head.denominator == 1 else "Real"
    if isinstance(head, Variable):
        return head.sort
    signatures = [head] if isinstance(head, Function) else [f for f in _OPERATORS if f.name == head]
    for known in signatures:
        if len(sorts) == len(known.domain) and all(map(fits, sorts, known.domain)):
            return known.sort
    raise Unsound(f"{getattr(head, 'name', head)} does not take ({', '.join(sorts)})")


_OPERATORS = (
    *(Function(name, ("Nat", "Nat"), "Nat") for name in ("+", "*")),
    *(Function(name, ("Real", "Real")) for name in ("+", "-", "*")),
    *(Function(name, ("Real", "Real"), "Bool") for name in ("=", "<", "<=", ">", ">=")),
    *(Function(name, ("Bool", "Bool"), "Bool") for name in ("=", "and", "or", "=>")),
    *(Function(name, (), "Bool") for name in ("true", "false")),
    Function("not", ("Bool",), "Bool"),
    Function("ite", ("Bool", "Nat", "Nat"), "Nat"),
    Function("ite", ("Bool", "Real", "Real")),
)


def bottom_up(roots: Sequence[Item], parts: Callable[[Item], Sequence[Item]]) -> Iterator[Item]:
    """Each node once, after its own parts."""
    seen: set[Item] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((part, False) for part in reversed(parts(node)))]


def subterms(*roots: Term) -> Iterator[Term]:
    return bottom_up(roots, lambda part: part.arguments)


def functions(*roots: Term) -> list[Function]:
    """Each function that these terms name, also by a definition, after those that it uses."""

    def named(terms: Sequence[Term]) -> list[Function]:
        return [part.head for part in subterms(*terms) if isinstance(part.head, Function)]

    return list(bottom_up(named(roots), lambda function: named(function.equations)))


def variables(names: str, sort: Sort = "Real") -> list[Term]:
    if sort not in get_args(Sort):
        raise Unsound(f"a sort is one of {', '.join(get_args(Sort))}, not {sort!r}")
    return [build(Variable(name, sort)) for name in names.split()]


def implies(condition: Term, conclusion: Term) -> Term:
    return build("=>", condition, conclusion)


def when(condition: Term, value: Operand, otherwise: Operand = 0) -> Term:
    return build("ite", condition, value, otherwise)


TRUE, FALSE = build("true"), build("false")
QUOTIENT = Function("quotient", ("Real", "Real"))

# A history is a finite list of letters, each with its writer.
START = Function("start", (), "History")()
then = Function("then", ("History", "Bool", "Nat"), "History")
(by,), (a,) = variables("by", "Bool"), variables("a", "Nat")


def constructors(x: Term) -> tuple[Term, Term]:
    """The first value of an inductive sort, and the general successor of the variable x."""
    if not isinstance(x.head, Variable) or x.sort not in ("Nat", "History"):
        raise Unsound("induction and recursion are over a natural number or a history")
    return (term(0), x + 1) if x.sort == "Nat" else (START, then(x, by, a))


SUMMANDS: dict[Function, tuple[Term, tuple[Term, ...], Term]] = {}
"""The index, parameters and summand of each function that `Sum` made."""


def bound_sum(part: Term) -> tuple[Term, Term, Term]:
    """The index, bound and summand of a sum. The index is new to the sum's arguments."""
    assert isinstance(part.head, Function)
    index, parameters, summand = SUMMANDS[part.head]
    bound, *arguments = part.arguments
    fresh = index
    while fresh in part.variables:
        fresh = build(Variable(f"{fresh}′", "Nat"))
    return fresh, bound, summand.at({index: fresh, **dict(zip(parameters, arguments, strict=True))})


# How tightly each form binds, from the loosest.
_IF, _IMPLIES, _OR, _AND, _COMPARISON, _PLUS, _SUM, _TIMES, _ATOM = range(9)
_INFIX: dict[object, tuple[str, int]] = {
    "=>": (" ⇒ ", _IMPLIES),
    "or": (" ∨ ", _OR),
    "and": (" ∧ ", _AND),
    "=": (" = ", _COMPARISON),
    "<": (" < ", _COMPARISON),
    ">": (" > ", _COMPARISON),
    "<=": (" ≤ ", _COMPARISON),
    ">=": (" ≥ ", _COMPARISON),
    "+": (" + ", _PLUS),
    "-": (" − ", _PLUS),
    "*": ("·", _TIMES),
    QUOTIENT: ("/", _TIMES),
}


def _written(part: Term) -> tuple[str, int]:
    """The term as a reader would write it, and how tightly that text binds."""
    head, arguments = part.head, part.arguments
    if isinstance(head, Fraction):
        return str(head), _ATOM if part.sort == "Nat" else _SUM
    if head == "ite":
        condition, value, otherwise = arguments
        if condition.head == ">=" and condition is (value >= 0) and otherwise is -value:
            return f"|{value}|", _ATOM
        return f"if {condition} then {_within(value, _IMPLIES)} else {otherwise}", _IF
    if head == "=" and arguments[1] in {TRUE, FALSE}:
        return " = ".join(map(_argument, arguments)), _COMPARISON
    if head == "not" and arguments[0].head == "=":
        return " ≠ ".join(_within(side, _PLUS) for side in arguments[0].arguments), _COMPARISON
    if head == "not":
        return f"¬{_within(arguments[0], _ATOM)}", _ATOM
    if head == "-" and arguments[0].head == 0:
        return f"−{_within(arguments[1], _TIMES)}", _SUM
    if head in _INFIX:
        sign, level = _INFIX[head]
        left = _within(arguments[0], level + 1 if level in (_IMPLIES, _COMPARISON) else level)
        right = _within(arguments[1], level + 1 if level >= _COMPARISON else level)
        return left + sign + right, level
    if head in SUMMANDS:
        index, bound, summand = bound_sum(part)
        return f"Σ[{index}<{bound}] {_within(summand, _SUM)}", _SUM
    name = head if isinstance(head, str) else head.name
    return f"{name}({', '.join(map(_argument, arguments))})" if arguments else name, _ATOM


def _within(part: Term, level: int) -> str:
    written, binding = _written(part)
    return f"({written})" if binding < level else written


def _argument(part: Term) -> str:
    """The only truth value that a function takes is whether the agent is the writer."""
    return {TRUE: "agent", FALSE: "world"}.get(part) or str(part)
