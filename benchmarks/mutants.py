"""The small changes that benchmarks/mutation.py makes to a function, one at a time."""

import ast
import copy
import pickle
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "ZERO": "ONE", "ONE": "ZERO"}
UNWRAPPED = {"abs", "sorted", "reversed"}


@dataclass(frozen=True)
class Mutant:
    name: str
    path: Path
    owner: str
    first_line: int
    lines: range
    """A test that reaches none of these cannot kill it."""
    original: bytes
    mutated: bytes
    """The function's syntax tree, pickled."""


def changed(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def replacements(node, is_condition):
    if is_condition:
        yield from (ast.Constant(True), ast.Constant(False))
    match node:
        case ast.BinOp() | ast.AugAssign():
            yield from (changed(node, op=op()) for op in OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=ops):
            for i, old in enumerate(ops):
                for op in OPERATORS[type(old)]:
                    yield changed(node, ops=[*ops[:i], op(), *ops[i + 1 :]])
        case ast.BoolOp(values=values):
            for i in range(len(values)):
                rest = values[:i] + values[i + 1 :]
                yield changed(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(0 if value == 1 else value + 1)
        case ast.Constant(value=str(value)):
            yield ast.Constant(value + "?")
        case ast.Name(id=name) if name in NAMES:
            yield changed(node, id=NAMES[name])
        case ast.Call(func=ast.Name(id=name)) if name in UNWRAPPED:
            yield node.args[0]
    match node:
        case ast.Expr() | ast.AugAssign() | ast.Assert() | ast.Continue() | ast.Break():
            yield ast.Pass()
        case ast.Assign(targets=[ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()


def places(node, statement):
    """Each node below this one, with its parent's field and its statement.

    Annotations, docstrings, error messages and the `strict` of `zip` are left alone.
    """
    match node:
        case ast.Raise() | ast.keyword(arg="strict"):
            return
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list", "msg", "pattern"):
            continue
        for index, child in enumerate(value if isinstance(value, list) else [value]):
            match child:
                case ast.Expr(value=ast.Constant()):
                    pass
                case ast.AST():
                    inner = child if isinstance(child, ast.stmt) else statement
                    yield node, field, index, child, inner
                    yield from places(child, inner)


def definitions(node, prefix):
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from definitions(child, f"{prefix}.{child.name}")
        elif isinstance(child, ast.FunctionDef):
            yield f"{prefix}.{child.name}", child


def text(node):
    line = ast.unparse(node).splitlines()[0]
    return line if len(line) <= 70 else f"{line[:34]}…{line[-34:]}"


def mutants(path):
    """A name has no line number, so it outlasts changes elsewhere in the file."""
    seen = Counter()
    for owner, function in definitions(
        ast.parse(path.read_text()), f"{path.parent.name}.{path.stem}"
    ):
        original = pickle.dumps(function)
        first_line = min(node.lineno for node in [function, *function.decorator_list])
        for parent, field, index, old, statement in list(places(function, function)):
            is_condition = field in ("test", "ifs") and not isinstance(
                parent, ast.While | ast.Assert
            )
            value = getattr(parent, field)
            for new in replacements(old, is_condition):
                is_list = isinstance(value, list)
                setattr(
                    parent, field, [*value[:index], new, *value[index + 1 :]] if is_list else new
                )
                mutated = pickle.dumps(function)
                setattr(parent, field, value)
                name = f"{owner}: {text(old)} → {text(new)}"
                if isinstance(old, ast.Constant | ast.Name):
                    name += (
                        f" in {text(statement if isinstance(parent, ast.arguments) else parent)}"
                    )
                seen[name] += 1
                name += f" #{seen[name]}" if seen[name] > 1 else ""
                lines = range(statement.lineno, statement.end_lineno + 1)
                yield Mutant(name, path, owner, first_line, lines, original, mutated)
