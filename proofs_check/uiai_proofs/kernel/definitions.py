"""Abbreviations and structural recursion. Each has exactly one solution, so it assumes nothing."""

from collections.abc import Callable, Sequence
from functools import cache

from uiai_proofs.kernel.terms import (
    SUMMANDS,
    Function,
    Operand,
    Sort,
    Term,
    Unsound,
    Variable,
    build,
    constructors,
    fits,
    subterms,
    term,
)


def define(name: str, parameters: Sequence[Term], body: Operand) -> Function:
    function = Function(name, tuple(x.sort for x in parameters), term(body).sort)
    vars(function)["equations"] = (_equation(function(*parameters), body, parameters),)
    return function


def recursive(
    name: str,
    parameters: Sequence[Term],
    first: Operand,
    later: Callable[[Callable[..., Term]], Term],
    sort: Sort = "Real",
) -> Function:
    """Recursion on the first parameter. `later` is handed the function at the predecessor."""
    x, *others = parameters
    zero, successor = constructors(x)
    function = Function(name, tuple(x.sort for x in parameters), sort)
    step = later(lambda *arguments: function(x, *arguments))
    _check_structural(function, step, {x}, set())
    vars(function)["equations"] = (
        _equation(function(zero, *others), first, others),
        _equation(function(successor, *others), step, [*successor.variables, *others]),
    )
    return function


def _check_structural(
    function: Function, body: Term, predecessors: set[Term], seen: set[Function]
) -> None:
    """Each call is on the predecessor, also inside a sum, and no other definition hides one."""
    for part in subterms(body):
        head = part.head
        if head is function:
            if part.arguments[0] not in predecessors:
                raise Unsound("a recursion may call itself on the predecessor only")
        elif isinstance(head, Function) and head in SUMMANDS:
            _, parameters, summand = SUMMANDS[head]
            passed = zip(parameters, part.arguments[1:], strict=True)
            _check_structural(function, summand, {x for x, t in passed if t in predecessors}, seen)
        elif isinstance(head, Function) and head not in seen:
            seen.add(head)
            for equation in head.equations:
                _check_structural(function, equation, set(), seen)


def _equation(left: Term, right: Operand, parameters: Sequence[Term]) -> Term:
    if not fits(term(right).sort, left.sort):
        raise Unsound("a definition must give a value of its own sort")
    equation, distinct = left == right, {x for x in parameters if isinstance(x.head, Variable)}
    if len(distinct) != len(parameters) or not equation.variables <= distinct:
        raise Unsound("a definition needs distinct variables as parameters, and may use no others")
    return equation


def Sum(index: Term, bound: Operand, summand: Operand) -> Term:
    """Σ summand over 0 ≤ index < bound, as a function defined by recursion on the bound.

    Each largest part that is free of the index becomes an argument. So there is no bound variable
    to capture, and substituting into a sum gives the sum of the substituted summand.
    """
    arguments: list[Term] = []
    parameters: list[Term] = []

    def lift(part: Term) -> Term:
        if index in part.variables:
            return build(part.head, *map(lift, part.arguments))
        arguments.append(part)
        parameters.append(build(Variable(f"#{len(parameters)}", part.sort)))
        return parameters[-1]

    lifted = lift(term(summand))
    return _sum(index, lifted, *parameters)(bound, *arguments)


@cache
def _sum(index: Term, summand: Term, *parameters: Term) -> Function:
    function = recursive("sum", (index, *parameters), 0, lambda less: less(*parameters) + summand)
    SUMMANDS[function] = index, parameters, summand
    return function
