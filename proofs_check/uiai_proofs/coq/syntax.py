"""Terms in Coq's syntax.

A formula is a `Prop`, and a truth value that a function takes is a `Writer`. A natural number
stands for a real by the coercion `real`.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from importlib.resources import files
from itertools import groupby
from textwrap import fill

from uiai_proofs.kernel.definitions import SUMMANDS
from uiai_proofs.kernel.terms import (
    FALSE,
    QUOTIENT,
    START,
    TRUE,
    Function,
    Term,
    Variable,
    by,
    subterms,
    then,
)
from uiai_proofs.notation import bound_sum
from uiai_proofs.theory.arithmetic import match
from uiai_proofs.theory.calculus import ln, sqrt
from uiai_proofs.theory.laws import P_HALTS, T_HALTS, policy, target
from uiai_proofs.theory.mixture import h

BUILT_IN: dict[Hashable, str] = {
    QUOTIENT: "Rdiv",
    ln: "ln",
    sqrt: "sqrt",
    START.head: "start",
    then: "extend",
}
"""The functions that are Coq's own, or that the file of statements declares by hand."""
TYPES = {"History": "History", "Bool": "Writer", "Nat": "nat", "Real": "R"}
WRITERS = {TRUE: "agent", FALSE: "world"}

_TAKEN = """as at by cofix else end exists fix for forall fun if in let match mod return then using
where with Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type
Variable If IF _ Σ R S O nat real sum abs ln sqrt agent world start extend History Writer Model
model decide all_claims choose the_model the_model_holds Build_Model True False I conj
eq_refl iff_refl eq_ind nat_ind History_ind ex_intro halts expected
over_agent_slots over_world_slots"""
_SPELLED = {"∞": "infinity", "⊥": "halt", "′": "'", "#": "u"}
_INFIX: dict[object, tuple[str, int]] = {
    "=>": ("->", 1),
    "or": ("\\/", 3),
    "and": ("/\\", 4),
    **{sign: (sign, 6) for sign in ("=", "<", ">", "<=", ">=")},
    "+": ("+", 7),
    "-": ("-", 7),
    "*": ("*", 9),
    QUOTIENT: ("/", 9),
}
_WIDTH = 100
_BREAKS = [re.compile(p) for p in (r"(?<=:=|->)", r" (/\\|\\/|else )", r" [-+=<>]", r" \*", " ")]
_IFF, _NOT, _SUM, _CALL, TIGHT = 2, 5, 8, 10, 11


def by_hand(name: str) -> str:
    """One of the files that are written in Coq itself."""
    return files("uiai_proofs.coq").joinpath(name).read_text(encoding="utf-8")


def conjunction(proofs: Sequence[str]) -> str:
    return reduce(lambda rest, proof: f"(conj {proof} {rest})", reversed(proofs))


def identifier(name: str) -> str:
    spelled = "".join(_SPELLED.get(c, c) for c in ("who" if name == "by" else name))
    plain = re.sub("[^A-Za-z0-9'α-ωΑ-ΡΣ-Ω]+", "_", spelled).strip("_")
    return plain if plain[:1].isalpha() else f"the_{plain}"


def comment(text: str) -> str:
    """Coq reads brackets and strings even inside a comment."""
    plain = text.replace("(*", "( *").replace("*)", "* )").replace('"', "'")
    return fill(f"(* {plain}", _WIDTH - 3, subsequent_indent="   ") + " *)"


def folded(text: str) -> str:
    """Long lines are broken, outside as many brackets as can be and at a loose operator."""
    lines = []
    for line in text.split("\n"):
        while len(line) > _WIDTH and (breaks := list(_breaks(line))):
            at = max(breaks)[-1]
            lines.append(line[:at])
            line = "    " + line[at + 1 :]
        lines.append(line)
    return "\n".join(lines)


def _breaks(line: str) -> Iterator[tuple[int, int, int]]:
    for at in range(_WIDTH // 4, _WIDTH):
        if line[at] == " ":
            ranks = (i for i, pattern in enumerate(_BREAKS) if pattern.match(line, at))
            rank, depth = next(ranks), line.count("(", 0, at) - line.count(")", 0, at)
            yield -depth - 9 * (rank == len(_BREAKS) - 1), -rank, at


def result(function: Function) -> str:
    return "Prop" if function.sort == "Bool" else TYPES[function.sort]


def is_writer(part: Term) -> bool:
    return part in WRITERS or (part.sort == "Bool" and isinstance(part.head, Variable))


def _halting(part: Term, missing: Term) -> dict[Term, Term] | None:
    """The writer and the history at which the term is this missing mass, if it is."""
    at = match(missing, part)
    return at if at and missing.at(at) is part else None


def free(*terms: Term) -> list[Term]:
    """The variables, by sort and then in the order in which they first occur."""
    found = (part for part in subterms(*terms) if isinstance(part.head, Variable))
    return sorted(found, key=lambda x: list(TYPES).index(x.sort))


class Syntax:
    """Writes terms, and gives each thing that it names a name of its own."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {**BUILT_IN}
        self._taken = set(_TAKEN.split())

    def name(self, thing: Hashable, wanted: str = "") -> str:
        if thing not in self._names:
            name = identifier(wanted or getattr(thing, "name", ""))
            while name in self._taken:
                name += "'"
            self._taken.add(name)
            self._names[thing] = name
        return self._names[thing]

    def binders(self, variables: Iterable[Term]) -> str:
        return "".join(
            f" ({' '.join(self.name(x.head) for x in same)} : {TYPES[sort]})"
            for sort, same in groupby(variables, lambda x: x.sort)
        )

    def forall(self, variables: Iterable[Term], body: str) -> str:
        binders = self.binders(variables)
        if binders.count("(") == 1:
            binders = f" {binders[2:-1]}"
        return f"forall{binders}, {body}" if binders else body

    def fun(self, variables: Iterable[Term], body: str) -> str:
        binders = self.binders(variables)
        return f"(fun{binders} => {body})" if binders else body

    def closed(self, statement: Term) -> str:
        return self.forall(free(statement), self.text(statement))

    def value(self, part: Term, sort: str) -> str:
        """The term as the body of a definition."""
        if sort == "Bool":
            return str(part is TRUE) if part in WRITERS else self.text(part)
        written = self.argument(part, sort, level=TIGHT if sort == "Nat" else 0)
        return written + "%nat" * (sort == "Nat")

    def definition(self, function: Function) -> str:
        lefts, rights = zip(*(equation.arguments for equation in function.equations), strict=True)
        bodies = [self.value(right, function.sort) for right in rights]
        parameters, name = list(lefts[-1].arguments), self.name(function)
        if len(bodies) == 1:
            return (
                f"Definition {name}{self.binders(parameters)} : {result(function)} := {bodies[0]}."
            )
        first, later = (
            self.argument(left.arguments[0], function.domain[0], level=0) for left in lefts
        )
        x = parameters[0] = parameters[0].arguments[0]
        return (
            f"Fixpoint {name}{self.binders(parameters)} : {result(function)} :=\n"
            f"  match {self.name(x.head)} with {first} => {bodies[0]}\n"
            f"  | {later} => {bodies[1]} end."
        )

    def text(self, part: Term, level: int = 0, reals: Mapping[Term, str] = {}) -> str:
        """A formula or a real. `reals` replaces some natural numbers where they stand for reals."""
        written, binding = (reals[part], TIGHT) if part in reals else self._text(part, reals)
        return f"({written})" if binding < level else written

    def argument(
        self, part: Term, sort: str, reals: Mapping[Term, str] = {}, level: int = TIGHT
    ) -> str:
        """The term as a value of this sort, fit to follow a function unless `level` is lower."""
        if sort == "Real":
            return self.text(part, level, reals)
        written, binding = self._datum(part, reals)
        return f"({written})" if binding < level else written

    def _datum(self, part: Term, reals: Mapping[Term, str]) -> tuple[str, int]:
        """A natural number, a writer or a history."""
        if is_writer(part):
            return WRITERS.get(part) or self.name(part.head), TIGHT
        if part.sort == "Bool":
            return f"if decide ({self.text(part, 0, reals)})%R then agent else world", 0
        if part.head not in ("+", "*", "ite"):
            return self._text(part, reals)
        *condition, first, second = part.arguments

        def whole(side: Term, level: int) -> str:
            return self.argument(side, "Nat", reals, level)

        if condition:
            test = f"decide ({self.text(condition[0], 0, reals)})%R"
            return f"if {test} then {whole(first, 1)} else {whole(second, 1)}", 0
        if part.head == "*":
            return f"{whole(first, 9)} * {whole(second, _CALL)}", 9
        # Coq's sum recurses on its left, so this way round n + 1 computes to S n.
        if second.head == 1:
            return f"S {whole(first, TIGHT)}", _CALL
        return f"{whole(second, 7)} + {whole(first, 8)}", 7

    def _text(self, part: Term, reals: Mapping[Term, str]) -> tuple[str, int]:
        head, arguments = part.head, part.arguments
        if isinstance(head, Fraction):
            return str(head), TIGHT if part.sort == "Nat" else _SUM
        if is_writer(part):
            return f"{self.argument(part, 'Bool')} = agent", 6
        if head == "ite":
            if part is abs(arguments[1]):
                return f"abs {self.text(arguments[1], TIGHT, reals)}", _CALL
            texts = (self.text(side, 1, reals) for side in arguments)
            return "If {} then {} else {}".format(*texts), 0
        if head == "not" and arguments[0].head == "=" and arguments[0].arguments[0].sort == "Real":
            return " <> ".join(self.text(side, 7, reals) for side in arguments[0].arguments), 6
        if head == "not":
            return f"~ {self.text(arguments[0], _CALL, reals)}", _NOT
        if head == "=" and all(map(is_writer, arguments)):
            return " = ".join(self.argument(side, "Bool") for side in arguments), 6
        if head == "=" and arguments[0].sort == "Bool":
            return " <-> ".join(self.text(side, _IFF + 1, reals) for side in arguments), _IFF
        for law, missing in ((target, T_HALTS), (policy, P_HALTS)):
            if head == "-" and (at := _halting(part, missing)):
                who, history = (self.argument(at[x], x.sort, reals) for x in (by, h))
                return f"halts ({self.name(law)} {who}) {history}", _CALL
        if head in _INFIX:
            sign, level = _INFIX[head]
            left = self.text(arguments[0], level + (level <= 6), reals)
            right = self.text(arguments[1], level + (level >= 6), reals)
            is_whole = arguments[0].sort == "Nat" and not isinstance(arguments[0].head, Fraction)
            return f"{left} {sign} {right}" + " :> R" * (head == "=" and is_whole), level
        if isinstance(head, Function) and head in SUMMANDS:
            index, bound, summand = bound_sum(part)
            inside = {x: name for x, name in reals.items() if x is not index}
            over = f"{self.name(index.head)} < {self.argument(bound, 'Nat', reals, _CALL)}"
            return f"Σ ({over}) {self.text(summand, _SUM, inside)}", _SUM
        domain = head.domain if isinstance(head, Function) else ()
        taken = (self.argument(*pair, reals) for pair in zip(arguments, domain, strict=True))
        return " ".join([self.name(head), *taken]), _CALL if arguments else TIGHT
