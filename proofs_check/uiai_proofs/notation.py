"""Terms as a reader would write them. No verdict depends on this."""

from fractions import Fraction

from uiai_proofs.kernel.definitions import SUMMANDS
from uiai_proofs.kernel.terms import FALSE, QUOTIENT, TRUE, Function, Term, Variable, build

_INFIX: dict[object, tuple[str, int]] = {
    "=>": (" ⇒ ", 1),
    "or": (" ∨ ", 2),
    "and": (" ∧ ", 3),
    **{op: (f" {sign} ", 4) for op, sign in zip(("=", "<", ">", "<=", ">="), "=<>≤≥", strict=True)},
    "+": (" + ", 5),
    "-": (" − ", 5),
    "*": ("·", 7),
    QUOTIENT: ("/", 7),
}
_SUM, _TIGHT = 6, 8


def text(part: Term, level: int = 0) -> str:
    """The term, in brackets if it binds less tightly than `level`."""
    written, binding = _text(part)
    return f"({written})" if binding < level else written


def _text(part: Term) -> tuple[str, int]:
    head, arguments = part.head, part.arguments
    if isinstance(head, Fraction):
        return str(head), _TIGHT if part.sort == "Nat" else _SUM
    if head == "ite":
        condition, value, otherwise = arguments
        if condition.head == ">=" and condition is (value >= 0) and otherwise is -value:
            return f"|{text(value)}|", _TIGHT
        return f"if {text(condition)} then {text(value, 1)} else {text(otherwise)}", 0
    if head == "=" and arguments[1] in {TRUE, FALSE}:
        return " = ".join(map(_argument, arguments)), 4
    if head == "not" and arguments[0].head == "=":
        return " ≠ ".join(text(side, 5) for side in arguments[0].arguments), 4
    if head == "not":
        return f"¬{text(arguments[0], _TIGHT)}", _TIGHT
    if head == "-" and arguments[0].head == 0:
        return f"−{text(arguments[1], 7)}", _SUM
    if head in _INFIX:
        sign, level = _INFIX[head]
        left = text(arguments[0], level + (level in (1, 4)))
        return f"{left}{sign}{text(arguments[1], level + (level > 3))}", level
    if isinstance(head, Function) and head in SUMMANDS:
        index, bound, summand = bound_sum(part)
        return f"Σ[{text(index)}<{text(bound)}] {text(summand, _SUM)}", _SUM
    name = head if isinstance(head, str) else head.name
    return name + (f"({', '.join(map(_argument, arguments))})" if arguments else ""), _TIGHT


def _argument(part: Term) -> str:
    """The only truth value that a function takes is whether the agent is the writer."""
    return {TRUE: "agent", FALSE: "world"}.get(part) or text(part)


def bound_sum(part: Term) -> tuple[Term, Term, Term]:
    """The index, bound and summand of a sum. The index is new to the sum's arguments."""
    assert isinstance(part.head, Function)
    index, parameters, summand = SUMMANDS[part.head]
    bound, *arguments = part.arguments
    fresh = index
    while fresh in part.variables:
        fresh = build(Variable(f"{text(fresh)}′", "Nat"))
    return fresh, bound, summand.at({index: fresh, **dict(zip(parameters, arguments, strict=True))})
