"""An obligation as SMT-LIB text. The solvers read this text, and `--export` writes the same.

Each value of a function becomes an unknown of its own, and a natural number becomes a real from 0
up. Both only forget facts, and they leave a problem of polynomial arithmetic, which is decidable.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import Term

_LONG = 300


class Script(NamedTuple):
    text: str
    unknowns: dict[str, Term]


def obligation(theorem: Theorem) -> Script:
    """Unsatisfiable exactly when the facts of a `show` give its statement."""
    conditions, conclusion = _split(theorem)
    return script([*conditions, ~conclusion])


def premises(theorem: Theorem, hints: Sequence[Term] = ()) -> Script:
    """If this is satisfiable, the obligation is not vacuous. Hints only narrow the search."""
    return script([*hints, *_split(theorem)[0]])


def _split(theorem: Theorem) -> tuple[list[Term], Term]:
    conditions, goal = [fact.statement for fact in theorem.parents], theorem.statement
    while goal.head == "=>":
        condition, goal = goal.arguments
        conditions.append(condition)
    return conditions, goal


def script(assertions: Sequence[Term]) -> Script:
    lines = ["(set-logic QF_NRA)"]
    unknowns: dict[str, Term] = {}
    written: dict[Term, str] = {}

    def write(part: Term) -> str:
        if part not in written:
            written[part] = write_anew(part)
        return written[part]

    def write_anew(part: Term) -> str:
        head, sort = part.head, "Bool" if part.sort == "Bool" else "Real"
        if isinstance(head, Fraction):
            return _number(head)
        if isinstance(head, str):
            text = f"({head} {' '.join(map(write, part.arguments))})" if part.arguments else head
            if len(text) <= _LONG:
                return text
            name = f"part{len(lines)}"
            lines.append(f"(define-fun {name} () {sort} {text})")
            return name
        name = f"x{len(unknowns)}"
        unknowns[name] = part
        lines.append(f"(declare-const {name} {sort})")
        if part.sort == "Nat":
            lines.append(f"(assert (>= {name} 0.0))")
        return name

    asserted = [f"(assert {write(assertion)})" for assertion in assertions]
    return Script("\n".join([*lines, *asserted, "(check-sat)", ""]), unknowns)


def _number(value: Fraction) -> str:
    if value < 0:
        return f"(- {_number(-value)})"
    top, bottom = value.as_integer_ratio()
    return f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
