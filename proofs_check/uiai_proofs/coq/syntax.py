"""Terms in Coq's syntax.

A formula is a `Prop`, and a truth value that a function takes is a `Writer`. A natural number
stands for a real by the coercion `real`.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from importlib.resources import files
from textwrap import fill, indent

from uiai_proofs.glossary import MAY_BE_INFINITE
from uiai_proofs.kernel.terms import (
    FALSE,
    QUOTIENT,
    START,
    SUMMANDS,
    TRUE,
    Function,
    Term,
    Variable,
    bound_sum,
    by,
    subterms,
    then,
    when,
)
from uiai_proofs.theorems.bounds import C
from uiai_proofs.theory.arithmetic import match
from uiai_proofs.theory.calculus import ln, sqrt
from uiai_proofs.theory.extended import ExtendedFunction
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
PARTS: dict[object, ExtendedFunction] = {part: f for f, _, _ in MAY_BE_INFINITE for part in f}
"""For each part of a quantity that may be ∞, both parts. In Coq they are one function."""

_LETTERS = {"History": "h", "Bool": "who", "Nat": "a i j m n p s u", "Real": "c k x y"}
IMPLICIT = f"Implicit Types {' '.join(f'({_LETTERS[sort]} : {TYPES[sort]})' for sort in TYPES)}."
"""After this command, a variable with one of these names needs no type."""

_TAKEN = """as at by cofix else end exists fix for forall fun if in let match mod return then using
where with Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type
Variable If IF _ Σ R S O nat real sum abs ln sqrt agent world start extend History Writer Model
model decide all_claims choose the_model the_model_holds Build_Model True False I conj
eq_refl iff_refl eq_ind nat_ind History_ind ex_intro halts C Part part fin inf"""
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
_BREAKS = [re.compile(p) for p in (r"(?<=:=|->)", r" (/\\|\\/|else )", r" [-+=<>≼≐≽]", r" \*", " ")]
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


def joined(first: str, second: str) -> str:
    """On one line, if that leaves room for an indent and a connective."""
    is_short = len(first) + len(second) < _WIDTH - 6 and "\n" not in first + second
    return f"{first} {second}" if is_short else f"{first}\n  {second}"


def noted(text: str, note: str) -> str:
    """With a comment, after it if there is room and else above it."""
    after = f"{text}  {comment(note)}"
    if len(after) <= _WIDTH and "\n" not in after:
        return after
    return indent(comment(note), " " * (len(text) - len(text.lstrip()))) + f"\n{text}"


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


def _breaks(line: str) -> Iterator[tuple[int, bool, int, int]]:
    for at in range(_WIDTH // 4, min(_WIDTH, len(line) - 8)):
        if line[at] == " ":
            rank = next(i for i, pattern in enumerate(_BREAKS) if pattern.match(line, at))
            depth = sum((c in "(⟦") - (c in ")⟧") for c in line[:at])
            is_last = rank <= 1 and len(line) - at < _WIDTH - 3
            yield -depth - 9 * (rank == len(_BREAKS) - 1), is_last, -rank, at


def result(function: Function) -> str:
    return "Prop" if function.sort == "Bool" else TYPES[function.sort]


def is_writer(part: Term) -> bool:
    return part in WRITERS or (part.sort == "Bool" and isinstance(part.head, Variable))


def _comparison(part: Term) -> tuple[Term, str, Term] | None:
    """If the formula compares a quantity that may be ∞ with a real: the two, around their sign."""
    last = part
    while last.head in ("and", "or"):
        last = last.arguments[1]
    if last.head not in ("<=", "=") or last.arguments[0].sort == "Bool":
        return None
    for value, other in (last.arguments, last.arguments[::-1]):
        if value.head in PARTS:
            whole = PARTS[value.head](*value.arguments)
            for sign, meaning in (
                ("≼", whole <= other),
                ("≐", whole == other),
                ("≽", whole >= other),
            ):
                if part is meaning:
                    return value, sign, other
    return None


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
        named = ((self.name(x.head), x.sort) for x in variables)
        return "".join(
            f" {name}" if name in _LETTERS[sort].split() else f" ({name} : {TYPES[sort]})"
            for name, sort in named
        )

    def forall(self, variables: Iterable[Term], body: str) -> str:
        binders = self.binders(variables)
        return f"forall{binders}, {body}" if binders else body

    def fun(self, variables: Iterable[Term], body: str) -> str:
        binders = self.binders(variables)
        return f"(fun{binders} => {body})" if binders else body

    def closed(self, statement: Term) -> str:
        return self.forall(free(statement), self.text(statement))

    def value(self, part: Term, sort: str) -> str:
        """The term as the body of a definition, whose type is given if it is `nat`."""
        if sort == "Bool":
            return str(part is TRUE) if part in WRITERS else self.text(part)
        return self.argument(part, sort, level=0)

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
            scope = "%R" if isinstance(condition[0].head, str) else ""
            test = f"decide ({self.text(condition[0], 0, reals)}){scope}"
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
        if short := self._abbreviated(part, reals):
            return short
        if head == "ite":
            texts = (self.text(side, 1, reals) for side in arguments)
            return "If {} then {} else {}".format(*texts), 0
        if head == "not" and arguments[0].head == "=" and arguments[0].arguments[0].sort != "Bool":
            return self._infix(arguments[0], reals, "<>")
        if head == "not":
            return f"~ {self.text(arguments[0], _CALL, reals)}", _NOT
        if head == "=" and all(map(is_writer, arguments)):
            return " = ".join(self.argument(side, "Bool") for side in arguments), 6
        if head == "=" and arguments[0].sort == "Bool":
            return " <-> ".join(self.text(side, _IFF + 1, reals) for side in arguments), _IFF
        if head in _INFIX:
            return self._infix(part, reals)
        if isinstance(head, Function) and head in SUMMANDS:
            index, bound, summand = bound_sum(part)
            inside = {x: name for x, name in reals.items() if x is not index}
            over = f"{self.name(index.head)} < {self.argument(bound, 'Nat', reals, _CALL)}"
            return f"Σ ({over}) {self.text(summand, _SUM, inside)}", _SUM
        if head in PARTS:
            return (
                f"{self._call(part, reals)} {'fin' if head is PARTS[head].real else 'inf'}",
                _CALL,
            )
        return self._call(part, reals), _CALL if arguments else TIGHT

    def _call(self, part: Term, reals: Mapping[Term, str]) -> str:
        domain = part.head.domain if isinstance(part.head, Function) else ()
        taken = (self.argument(*pair, reals) for pair in zip(part.arguments, domain, strict=True))
        head = PARTS[part.head].real if part.head in PARTS else part.head
        return " ".join([self.name(head), *taken])

    def _infix(self, part: Term, reals: Mapping[Term, str], sign: str = "") -> tuple[str, int]:
        (usual, level), (first, second) = _INFIX[part.head], part.arguments
        left = self.text(first, level + (level <= 6), reals)
        right = self.text(second, level + (level >= 6), reals)
        is_whole = first.sort == "Nat" and not isinstance(first.head, Fraction)
        as_reals = " :> R" if part.head == "=" and is_whole else ""
        return f"{left} {sign or usual} {right}{as_reals}", level

    def _abbreviated(self, part: Term, reals: Mapping[Term, str]) -> tuple[str, int] | None:
        """The term in a notation of the file of statements, if there is one for it."""
        head, arguments = part.head, part.arguments
        if part is C:
            return "C", TIGHT
        if head == "ite" and part is when(arguments[0], 1):
            return f"⟦{self.text(arguments[0], 0, reals)}⟧", TIGHT
        if head == "ite" and part is abs(arguments[1]):
            return f"abs {self.text(arguments[1], TIGHT, reals)}", _CALL
        for law, missing in ((target, T_HALTS), (policy, P_HALTS)):
            if head == "-" and (at := match(missing, part)) and missing.at(at) is part:
                who, history = (self.argument(at[x], x.sort, reals) for x in (by, h))
                return f"halts ({self.name(law)} {who}) {history}", _CALL
        if head in ("and", "or") and (found := _comparison(part)):
            value, sign, other = found
            return f"{self._call(value, reals)} {sign} {self.text(other, 7, reals)}", 6
        return None
