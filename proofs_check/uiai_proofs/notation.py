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
        return _sum(head, *arguments), _SUM
    name = head if isinstance(head, str) else head.name
    return name + (f"({', '.join(map(_argument, arguments))})" if arguments else ""), _TIGHT


def _argument(part: Term) -> str:
    """The only truth value that a function takes is whether the agent is the writer."""
    return {TRUE: "agent", FALSE: "world"}.get(part) or text(part)


def _sum(function: Function, bound: Term, *arguments: Term) -> str:
    index, parameters, summand = SUMMANDS[function]
    shown = index
    while any(shown in argument.variables for argument in (bound, *arguments)):
        shown = build(Variable(f"{text(shown)}′", "Nat"))
    summand = summand.at({index: shown, **dict(zip(parameters, arguments, strict=True))})
    return f"Σ[{text(shown)}<{text(bound)}] {text(summand, _SUM)}"
