"""The prefix-free code for programs, the prior w(p) = 2^−|p|, and the listing."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product

from uiai.errors import InvalidInput, LimitExceeded, inside, quoted
from uiai.inputs import as_whole, expected
from uiai.universal.syntax import Program, as_program, check_depth, nodes

CODEWORDS = {
    "0": "000",
    "1": "001",
    "read": "010",
    "flip": "011",
    "+": "100",
    "-": "1010",
    "if": "1011",
    "more": "1100",
    "again": "1101",
    "get": "1110",
    "set": "1111",
}
MAX_LISTED = 400_000
MAX_BITS = 200
"""Of the programs that are counted and weighed, which needs no list of them."""

_ARITY = {"+": 2, "-": 2, "if": 3, "set": 2}
_WITH_REGISTER = ("get", "set")
_OPS = {word: op for op, word in CODEWORDS.items()}


def _head(op: str, register: int) -> str:
    return CODEWORDS[op] + ("1" * register + "0" if op in _WITH_REGISTER else "")


def encode(program: Program | str) -> str:
    """Each construct's codeword, its register in unary if it has one, then its parts."""
    return "".join(_head(node.op, node.register) for node in nodes(as_program(program)))


def decode(bits: str) -> Program:
    """The program with exactly this code."""
    if not isinstance(bits, str):  # as a number, it would have lost its leading zeros
        raise expected('a string of bits, such as "010"', bits)
    stream = iter(bits)

    def bit() -> str:
        if (found := next(stream, None)) not in ("0", "1"):
            raise InvalidInput(f"{quoted(bits)} is not the whole code of a program")
        return found

    def program(depth: int) -> Program:
        check_depth(depth)
        word, register = "", 0
        while word not in _OPS:
            word += bit()
        op = _OPS[word]
        while op in _WITH_REGISTER and bit() == "1":
            register += 1
        return Program(op, tuple(program(depth + 1) for _ in range(_ARITY.get(op, 0))), register)

    whole = program(0)
    if next(stream, None) is not None:
        raise InvalidInput(f"{quoted(bits)} goes on after the code of `{whole}`")
    return whole


def weight(program: Program | str) -> Fraction:
    """w(p) = 2^−|p|."""
    return Fraction(1, 2 ** len(encode(program)))


def listing(bits: int) -> Iterator[tuple[Program, int]]:
    """Every program of at most so many bits, with its length, the shorter first."""
    if count(bits := as_bits(bits)) > MAX_LISTED:
        raise LimitExceeded(
            f"bits: {count(bits):,} programs have up to {bits} bits, and the limit is "
            f"{MAX_LISTED:,}; lower it"
        )
    return ((program, length) for length in range(bits + 1) for program in _of_length(length))


def count(bits: int) -> int:
    """How many programs have at most so many bits."""
    return sum(map(_count, _lengths(bits)))


def kraft_sum(bits: int) -> Fraction:
    """Σ w(p) over the programs of at most so many bits."""
    return sum((Fraction(_count(length), 2**length) for length in _lengths(bits)), Fraction(0))


def as_bits(bits: int) -> int:
    with inside("bits"):
        bits = as_whole(bits)
    if bits > MAX_BITS:
        raise LimitExceeded(f"bits: {quoted(bits)} is far past what can be listed; lower it")
    return bits


def _lengths(bits: int) -> range:
    return range(as_bits(bits) + 1)


def _heads(length: int) -> Iterator[tuple[str, int, int]]:
    """Each way to begin a code of this length, with the bits that it leaves for the parts."""
    for op in CODEWORDS:
        for register in range(length if op in _WITH_REGISTER else 1):
            if (left := length - len(_head(op, register))) >= 0:
                yield op, register, left


@cache
def _of_length(length: int) -> list[Program]:
    return [
        Program(op, parts, register)
        for op, register, left in _heads(length)
        for parts in _sequences(_ARITY.get(op, 0), left)
    ]


def _sequences(arity: int, length: int) -> list[tuple[Program, ...]]:
    if arity == 0:
        return [()] if length == 0 else []
    if arity == 1:
        return [(program,) for program in _of_length(length)]
    return [
        (program, *rest)
        for first in range(length)
        for program, rest in product(_of_length(first), _sequences(arity - 1, length - first))
    ]


@cache
def _count(length: int, arity: int = 1) -> int:
    """The sequences of so many programs whose codes have this length together."""
    if arity == 0:
        return int(length == 0)
    if arity == 1:
        return sum(_count(left, _ARITY.get(op, 0)) for op, _, left in _heads(length))
    return sum(_count(k) * _count(length - k, arity - 1) for k in range(length))
