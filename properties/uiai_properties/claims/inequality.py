"""A user's inequality over the quantities. Python's parser reads it, and nothing runs it."""

import ast
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from uiai import InvalidInput, LimitExceeded, Real
from uiai.errors import quoted, unknown
from uiai.evaluator.evaluation import QUANTITIES
from uiai.numbers import nonlinear
from uiai.numbers.rational import rational
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Claim, Comparison, Relation

MAX_LENGTH = 400
NAMES = (*QUANTITIES, "slots", "epsilon", "total_weight")

Value: TypeAlias = Callable[[Case, dict[str, Real]], Real]
"""The table holds the parts worked out so far, so that equal parts cancel exactly."""

_TYPESET = str.maketrans({"≤": "<=", "≥": ">=", "−": "-", "·": "*", "×": "*", "^": "**"})
_RELATIONS: dict[type, Relation] = {
    ast.LtE: "<=",
    ast.Lt: "<",
    ast.Eq: "==",
    ast.GtE: ">=",
    ast.Gt: ">",
}
_OPERATORS: dict[type, Callable[..., Real]] = {
    ast.Add: Real.__add__,
    ast.Sub: Real.__sub__,
    ast.Mult: nonlinear.multiply,
    ast.Div: nonlinear.divide,
    ast.USub: Real.__neg__,
    ast.UAdd: lambda value: value,
}
_FUNCTIONS = {"ln": nonlinear.log, "sqrt": nonlinear.sqrt}


def inequality(text: str) -> Claim:
    """The claim that a text such as `"mismatches <= sqrt(slots * bound)"` makes."""
    if len(text) > MAX_LENGTH:
        raise LimitExceeded(f"a statement may have {MAX_LENGTH} characters; shorten this one")
    source = " ".join(text.translate(_TYPESET).split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
        if not isinstance(tree, ast.Compare) or any(type(op) not in _RELATIONS for op in tree.ops):
            raise InvalidInput("it needs two sides with one of <=, <, ==, >=, > between them")
        sides = [tree.left, *tree.comparators]
        values = [_value(side, source) for side in sides]
        terms = [[_value(term, source) for term in _terms(side)] for side in sides]
    except (SyntaxError, RecursionError) as error:
        hint = 'write it like "agent_kl <= 2 * evidence_budget"'
        raise InvalidInput(f"{quoted(text)}: {error.args[0]}; {hint}") from None
    except ValueError as error:
        raise InvalidInput(f"{quoted(text)}: {error}") from None

    def check(case: Case) -> Iterator[Comparison]:
        known: dict[str, Real] = {}
        for i, op in enumerate(tree.ops):
            left, right = values[i](case, known), values[i + 1](case, known)
            parts = tuple(term(case, known) for term in terms[i] + terms[i + 1])
            yield Comparison(left, _RELATIONS[type(op)], right, terms=parts)

    return Claim(text, source, "A conjecture on the totals.", "Conjecture", check, Case.whole)


def _value(node: ast.expr, source: str) -> Value:
    typed = ast.get_source_segment(source, node) or ""
    match node:
        case ast.Constant(value=int() | float()):
            number = Real(rational(typed))
            return lambda _case, _known: number
        case ast.Name(id=name):
            if name not in NAMES:
                raise InvalidInput(unknown("quantity", name, NAMES))
            return lambda case, _known: _quantity(case, name)
        case ast.BinOp(left, ast.Pow(), ast.Constant(value=int(power))) if power <= 8:
            return _apply(node, partial(nonlinear.power, exponent=power), [left], source)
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
                f"{quoted(typed)} is not allowed; use the quantities, numbers, + - * /, "
                "whole powers up to 8, ln and sqrt"
            )


def _apply(
    node: ast.expr, function: Callable[..., Real], operands: list[ast.expr], source: str
) -> Value:
    key = (ast.get_source_segment(source, node) or "").replace(" ", "")
    values = [_value(operand, source) for operand in operands]

    def value(case: Case, known: dict[str, Real]) -> Real:
        if key not in known:
            known[key] = function(*(operand(case, known) for operand in values))
        return known[key]

    return value


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _terms(node.left) + _terms(node.right)
    return [node]


def _quantity(case: Case, name: str) -> Real:
    return case.evaluation[name] if name in QUANTITIES else Real(getattr(case.instance, name))
