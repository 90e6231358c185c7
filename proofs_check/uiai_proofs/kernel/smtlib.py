"""An obligation as SMT-LIB text. The solvers read this text, and `--export` writes the same.

Each value of a function becomes an unknown of its own, and a natural number becomes a real from 0
up. Both only forget facts, and they leave a problem of polynomial arithmetic, which is decidable.
"""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import Term

_LONG = 300
"""A longer part is given a name, or else shared parts would make the text grow exponentially."""


class Script(NamedTuple):
    text: str
    unknowns: dict[str, Term]


def obligation(theorem: Theorem) -> Script:
    """Unsatisfiable only if the facts of a `show` give its statement."""
    return script(*(fact.statement for fact in theorem.parents), ~theorem.statement)


def script(*assertions: Term) -> Script:
    lines = ["(set-logic QF_NRA)"]
    unknowns: dict[str, Term] = {}

    @cache
    def write(part: Term) -> str:
        head, sort = part.head, "Bool" if part.sort == "Bool" else "Real"
        if isinstance(head, Fraction):
            top = f"{head.numerator}.0" if head >= 0 else f"(- {-head.numerator}.0)"
            return top if head.denominator == 1 else f"(/ {top} {head.denominator}.0)"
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
