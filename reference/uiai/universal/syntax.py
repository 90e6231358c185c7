"""Programs as trees, and as text.

E = 0 | 1 | read | more | flip | again | r0 | r1 | …
  | E + E | E - E | if E then E else E | set r0 = E in E | (E)
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from uiai.errors import InvalidInput, LimitExceeded, quoted, unknown
from uiai.inputs import as_name

WORDS = ("0", "1", "read", "more", "flip", "again")
MAX_TEXT = 100_000
MAX_NESTING = 100

_TOKEN = re.compile(r"\w+|\S")
_REGISTER = re.compile(r"r(0|[1-9][0-9]{0,2})")
_END = "the end"


class Program(NamedTuple):
    """A word, or one of `+`, `-`, `if`, `get` and `set`. The last two name a register."""

    op: str
    parts: tuple[Program, ...] = ()
    register: int = 0

    def __str__(self) -> str:
        match self.op, self.parts:
            case "get", _:
                return f"r{self.register}"
            case "set", (value, body):
                return f"set r{self.register} = {_closed(value)} in {body}"
            case "if", (test, yes, no):
                return f"if {_closed(test)} then {_closed(yes)} else {no}"
            case op, (left, right):
                return f"{_closed(left)} {op} {f'({right})' if right.parts else right}"
        return self.op

    def __repr__(self) -> str:
        return f"parse({str(self)!r})"


def _closed(program: Program) -> str:
    return f"({program})" if program.op in ("if", "set") else str(program)


def nodes(program: Program) -> Iterator[Program]:
    """The program and all its parts, in the order of its code."""
    waiting = [program]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.parts)


def parse(text: str) -> Program:
    if len(text := as_name(text)) > MAX_TEXT:
        raise LimitExceeded(f"the limit for a program is {MAX_TEXT:,} characters; shorten it")
    reader = _Reader(text)
    program = reader.expression(0)
    reader.expect(_END)
    level, depth = [program], 0
    while level := [part for node in level for part in node.parts]:
        check_depth(depth := depth + 1)  # a long sum is deep, though nothing nests in its text
    return program


def as_program(value: object) -> Program:
    """A program, or its text. A tree that was built by hand must be one that some text gives."""
    if not isinstance(value, Program):
        return parse(as_name(value))
    with suppress(TypeError, ValueError, AttributeError, RecursionError):
        if (program := parse(str(value))) == value:
            return program
    raise InvalidInput('this tree is not a program; make one from text, as parse("1 + read") does')


def check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitExceeded(f"a program may nest {MAX_NESTING} deep, and no more; regroup it")


class _Reader:
    def __init__(self, text: str) -> None:
        found = [(match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.tokens = [(_END, len(text)), *reversed(found)]

    @property
    def next(self) -> str:
        return self.tokens[-1][0]

    def take(self) -> str:
        return self.tokens.pop()[0]

    def error(self, cause: str) -> InvalidInput:
        return InvalidInput(f"character {self.tokens[-1][1] + 1} of the program: {cause}")

    def unexpected(self, wanted: str) -> InvalidInput:
        return self.error(f"expected {wanted}, not {_named(self.next)}")

    def expect(self, word: str) -> None:
        if self.next != word:
            raise self.unexpected(_named(word))
        self.take()

    def register(self) -> int:
        if not _REGISTER.fullmatch(self.next):
            raise self.unexpected("a register from r0 to r999")
        return int(self.take()[1:])

    def after(self, word: str, depth: int) -> Program:
        self.expect(word)
        return self.expression(depth + 1)

    def expression(self, depth: int) -> Program:
        check_depth(depth // 2)  # the text of one level can be both a bracket and a keyword
        program = self.operand(depth)
        for _ in range(MAX_NESTING + 1):
            if self.next in ("+", "-"):
                program = Program(self.take(), (program, self.operand(depth)))
            else:
                return program
        raise LimitExceeded(f"a sum may have {MAX_NESTING + 1} terms, and no more; regroup it")

    def operand(self, depth: int) -> Program:
        if self.next in WORDS:
            return Program(self.take())
        if self.next == "(":
            inner = self.after("(", depth)
            self.expect(")")
            return inner
        if self.next == "if":
            test, yes = self.after("if", depth), self.after("then", depth)
            return Program("if", (test, yes, self.after("else", depth)))
        if self.next == "set":
            self.take()
            register = self.register()
            return Program("set", (self.after("=", depth), self.after("in", depth)), register)
        if re.fullmatch(r"r\d+", self.next):
            return Program("get", (), self.register())
        if self.next.isalnum() and self.next not in ("then", "else", "in"):
            raise self.error(unknown("word", self.next, [*WORDS, "if", "set", "r0"]))
        raise self.unexpected("a value")


def _named(token: str) -> str:
    return token if token == _END else quoted(token)
