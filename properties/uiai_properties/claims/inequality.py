"""A user's inequality over the quantities. Python's parser reads it, and nothing runs it."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import TypeAlias
from unicodedata import normalize

from uiai import INFINITY, Instance, InvalidInput, LimitExceeded, Real, exp, ln, sqrt
from uiai.errors import quoted, unknown
from uiai.model.quantities import QUANTITIES
from uiai.numbers.rational import rational
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Claim, Comparison, Relation

MAX_LENGTH = 400
MAX_EXPONENT = 10**9

Value: TypeAlias = Callable[[Case, dict[str, Real]], Real]
"""The table holds the parts worked out so far, so that equal parts cancel exactly."""

SETTINGS: dict[str, Callable[[Instance], Real]] = {
    "slots": lambda it: INFINITY if it.slots == inf else Real(int(it.slots)),
    "epsilon": lambda it: Real(it.epsilon),
    "total_weight": lambda it: Real(it.total_weight),
    "world_weight": lambda it: Real.sum(p.weight for p in it.hypotheses if p.name == it.world),
    "inf": lambda _: INFINITY,
}
"""What an inequality may name besides the quantities."""

_LETTERS = {"r": "odds", "C": "evidence_budget", "W": "total_weight", "ε": "epsilon"}
_SIGNS = {"≤⩽≦": "<=", "≥⩾≧": ">=", "−–": "-", "·⋅×∗": "*", "÷⁄": "/", "^": "**", "∞": "inf"}
_TYPESET = str.maketrans({sign: typed for signs, typed in _SIGNS.items() for sign in signs})
# A number straight before a name or a bracket, with any sign that would make that ambiguous.
_NUMBER = r"(?>\.?\d[\d._]*(?:[eE][-+]?\d+)?|\(\d/\d\))"
_FACTOR = re.compile(rf"(/ ?|\*\* ?)?(?<![\w.])({_NUMBER}) ?(?=[^\W\d_]|\()")
_RELATIONS: dict[type, Relation] = {
    ast.LtE: "<=",
    ast.Lt: "<",
    ast.Eq: "==",
    ast.GtE: ">=",
    ast.Gt: ">",
}


def _power(base: Real, exponent: Real) -> Real:
    if exponent.is_finite and abs(exponent) > MAX_EXPONENT:
        raise LimitExceeded(f"an exponent may be at most {MAX_EXPONENT:,} in size")
    return base**exponent


_OPERATORS: dict[type, Callable[..., Real]] = {
    ast.Pow: _power,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def _ln(value: Real) -> Real:
    return ln(value) if value else -INFINITY


_FUNCTIONS: dict[str, Callable[[Real], Real]] = {"ln": _ln, "log": _ln, "sqrt": sqrt, "exp": exp}


def plain(text: str) -> str:
    """A statement as it would be typed, where it uses the signs that we print."""
    text = re.sub("[⁰¹²³⁴-⁹]+", lambda power: f"^{power[0]}", text.partition("#")[0])
    if mixed := re.search(r"\d ?[¼-¾⅐-⅞₀-₉]", text):  # 3½ would become 31/2
        raise InvalidInput(f"put + or * inside {quoted(mixed[0])}")
    text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)
    text = " ".join(normalize("NFKC", text).translate(_TYPESET).split())
    text = re.sub(r"\bw ?\( ?(μ|mu) ?\)", "world_weight", text).replace("√(", "sqrt(")
    return re.sub(r"(?<![<>=!])=(?![<>=])", "==", text)


def _times(factor: re.Match[str]) -> str:
    if factor[1]:
        raise InvalidInput(f"put * or brackets after {quoted(factor[0].strip())}")
    return f"{factor[2]}*"


@contextmanager
def _reading(text: str, example: str) -> Iterator[tuple[str, ast.expr]]:
    """The text as it would be typed, and its tree. An error in the block quotes the text."""
    if len(text) > MAX_LENGTH:
        raise LimitExceeded(f"a statement may have {MAX_LENGTH} characters; shorten this one")
    try:
        source = _FACTOR.sub(_times, plain(text))
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
        yield source, tree
    except (SyntaxError, RecursionError) as error:
        raise InvalidInput(f'{quoted(text)}: {error.args[0]}; write it like "{example}"') from None
    except ValueError as error:
        raise InvalidInput(f"{quoted(text)}: {error}") from None


def below_infinity(expression: str) -> str:
    """The inequality that says only that an expression is finite."""
    with _reading(expression, "large_deviations / bound") as (source, tree):
        if isinstance(tree, ast.Compare):
            raise InvalidInput("only an expression can be maximised, with no <=, <, ==, >= or >")
        _value(tree, source)
    return f"{source} < inf"


@lru_cache(maxsize=256)
def inequality(text: str) -> Claim:
    """The claim that a text such as `"mismatches <= sqrt(slots * bound)"` makes."""
    with _reading(text, "agent_kl <= 2 * evidence_budget") as (source, tree):
        if not isinstance(tree, ast.Compare) or any(type(op) not in _RELATIONS for op in tree.ops):
            raise InvalidInput("it needs two sides with one of <=, <, ==, >=, > between them")
        sides = [tree.left, *tree.comparators]
        values = [_value(side, source) for side in sides]
        terms = [[_value(term, source) for term in _terms(side)] for side in sides]

    def check(case: Case) -> Iterator[Comparison]:
        known: dict[str, Real] = {}
        for i, op in enumerate(tree.ops):
            left, right = values[i](case, known), values[i + 1](case, known)
            parts = tuple(term(case, known) for term in terms[i] + terms[i + 1])
            parts = parts if len(parts) > 2 else ()
            yield Comparison(left, _RELATIONS[type(op)], right, terms=parts)

    lesser = tuple(_lesser_quantities(tree))
    return Claim(text, source, "A conjecture on the totals.", "Conjecture", check, lesser=lesser)


def _lesser_quantities(tree: ast.Compare) -> Iterator[str]:
    """In an equation, either side counts as the lesser."""
    for op, (left, right) in zip(tree.ops, pairwise([tree.left, *tree.comparators]), strict=True):
        sides = {"<": [left], ">": [right], "=": [left, right]}[_RELATIONS[type(op)][0]]
        for node in (node for side in sides for node in ast.walk(side)):
            if isinstance(node, ast.Name) and node.id in QUANTITIES:
                yield node.id


def _value(node: ast.expr, source: str) -> Value:
    typed = ast.get_source_segment(source, node) or ""
    match node:
        case ast.Constant(value=int() | float()):
            number = Real(rational(typed))
            return lambda _case, _known: number
        case ast.Name(id=name):
            value = named(name)
            return _once(name, lambda case, _known: value(case))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _apply(node, _OPERATORS[type(op)], [left, right], source)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _apply(node, _OPERATORS[type(op)], [operand], source)
        case ast.Call(ast.Name(id=name), [argument], []):
            if name not in _FUNCTIONS:
                raise InvalidInput(unknown("function", name, _FUNCTIONS))
            return _apply(node, _FUNCTIONS[name], [argument], source)
        case _:
            raise InvalidInput(
                f"{quoted(typed)} is not allowed; use the quantities, numbers, + - * / ^, "
                "ln, sqrt and exp"
            )


def _apply(
    node: ast.expr, function: Callable[..., Real], operands: list[ast.expr], source: str
) -> Value:
    key = (ast.get_source_segment(source, node) or "").replace(" ", "")
    values = [_value(operand, source) for operand in operands]

    return _once(key, lambda case, known: function(*(each(case, known) for each in values)))


def _once(key: str, work_out: Value) -> Value:
    def value(case: Case, known: dict[str, Real]) -> Real:
        if key not in known:
            known[key] = work_out(case, known)
        return known[key]

    return value


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _terms(node.left) + _terms(node.right)
    return [node]


def named(name: str) -> Callable[[Case], Real]:
    """What a name in an inequality stands for."""
    key = name if name in QUANTITIES else _LETTERS.get(name, name)
    if key in QUANTITIES:
        return lambda case: case.evaluation[key]
    if key in ("ρ", "rho"):
        return lambda case: Real(case.evaluation.largest_rho)
    if key not in SETTINGS:
        raise InvalidInput(unknown("quantity", key, [*QUANTITIES, *SETTINGS]))
    return lambda case: SETTINGS[key](case.instance)
