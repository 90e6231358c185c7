from collections import Counter
from fractions import Fraction
from itertools import pairwise, product

import pytest

from uiai import InvalidInput, LimitExceeded
from uiai.model.semimeasure import resume, row
from uiai.universal import (
    ProgramGenerator,
    count,
    decode,
    encode,
    kraft_sum,
    listing,
    parse,
    weight,
)
from uiai.universal.code import CODEWORDS
from uiai.universal.machine import may_halt


def law(program, prefix="", steps=8, alphabet="01"):
    generator = ProgramGenerator(program, alphabet, steps)
    return dict(row(generator, resume(generator, prefix).start))


class Stopped(Exception):
    pass


def with_coins(program, prefix, steps, coins):
    """A second interpreter: one run, with mutable state and a fixed tape of coins."""
    unread, registers, coins, left = list(map(int, prefix)), Counter(), list(coins), [steps]

    def value(node):
        if node.op == "again":
            if not left[0]:
                raise Stopped
            left[0] -= 1
            return value(program)
        if node.op == "if":
            return value(node.parts[1] if value(node.parts[0]) else node.parts[2])
        if node.op == "set":
            registers[node.register] = value(node.parts[0])
            return value(node.parts[1])
        return {
            "0": lambda: 0,
            "1": lambda: 1,
            "read": lambda: unread.pop() if unread else 0,
            "more": lambda: int(bool(unread)),
            "flip": coins.pop,
            "get": lambda: registers[node.register],
            "+": lambda: value(node.parts[0]) + value(node.parts[1]),
            "-": lambda: max(0, value(node.parts[0]) - value(node.parts[1])),
        }[node.op]()

    return value(parse("again"))


def by_enumeration(program, prefix, steps, symbols):
    chances, tapes = Counter(), [()]
    while tapes:
        tape = tapes.pop()
        try:
            written = with_coins(program, prefix, steps, reversed(tape)) % symbols
            chances[str(written)] += Fraction(1, 2 ** len(tape))
        except IndexError:
            tapes += [(*tape, 0), (*tape, 1)]
        except Stopped:
            pass
    return dict(chances)


@pytest.mark.slow
def test_listed_programs_agree_with_an_enumeration_of_their_coins():
    programs = [program for program, _ in listing(24)]
    looping = [p for p in programs if may_halt(p) and "again" in str(p)]
    for program in [*programs[:300], *programs[::307], *looping[::23]]:
        for prefix, steps, alphabet in (("", 1, "01"), ("1101", 4, "01"), ("21012", 3, "012")):
            expected = by_enumeration(program, prefix, steps, len(alphabet))
            assert law(program, prefix, steps, alphabet) == expected, program


def test_simple_rules():
    assert law("read", "01") == {"1": 1}
    assert law("1 + read", "01") == {"0": 1}
    assert law("if flip then read else flip", "1") == {"0": Fraction(1, 4), "1": Fraction(3, 4)}
    for bits in product("01", repeat=6):
        assert law("if more then read + again else 0", bits) == {str(bits.count("1") % 2): 1}


def test_a_loop_of_flips_approaches_a_chance_that_is_not_dyadic():
    chance = law("if flip then 1 + again else 0", steps=40)["1"]
    assert 0 < Fraction(1, 3) - chance < Fraction(1, 2**39)


@pytest.mark.parametrize(
    "text", ["again", "if flip then again else 1 + again", "if 1 then again else 0"]
)
def test_a_program_that_never_halts_is_all_missing_mass(text):
    assert law(text, "01", steps=2000) == {}


def test_a_program_that_may_not_halt_loses_just_that_chance():
    assert law("if r0 + flip then (set r0 = 1 in again) else 1", steps=50) == {"1": Fraction(1, 2)}


def compiled(instructions):
    """Any register machine as one program, with r0 as its program counter."""

    def numeral(n):
        return " + ".join("1" * n) or "0"

    def goto(line):
        return f"(set r0 = {numeral(line)} in again)"

    def translated(op, register, *lines):
        match op:
            case "inc":
                return f"(set {register} = {register} + 1 in {goto(lines[0])})"
            case "dec":
                lowered = f"(set {register} = {register} - 1 in {goto(lines[0])})"
                return f"(if {register} then {lowered} else {goto(lines[1])})"
            case "test":
                return f"(if {register} then {goto(lines[0])} else {goto(lines[1])})"
        return register

    text = translated(*instructions[-1])
    for line in reversed(range(len(instructions) - 1)):
        text = f"if ({numeral(line + 1)}) - r0 then {translated(*instructions[line])} else {text}"
    return text


def test_a_register_machine_decides_whether_the_count_of_ones_is_a_square():
    # It takes 1, 3, 5, … from r1. No finite automaton and no stack can do this.
    program = compiled(
        [
            ("test", "more", 1, 3),
            ("test", "read", 2, 0),
            ("inc", "r1", 0),
            ("dec", "r1", 4, 11),
            ("dec", "r2", 5, 7),
            ("dec", "r1", 6, 12),
            ("inc", "r3", 4),
            ("dec", "r3", 8, 9),
            ("inc", "r2", 7),
            ("inc", "r2", 10),
            ("inc", "r2", 3),
            ("halt", "1"),
            ("halt", "0"),
        ]
    )
    squares = [n for n in range(27) if law(program, "10" * n, steps=400) == {"1": 1}]
    others = [n for n in range(27) if law(program, "10" * n, steps=400) == {"0": 1}]
    assert squares == [0, 1, 4, 9, 16, 25]
    assert len(others) == 21


def test_the_listing_is_every_bit_string_that_decodes():
    valid = set()
    for length in range(15):
        for bits in map("".join, product("01", repeat=length)):
            try:
                valid.add((decode(bits), length))
            except InvalidInput:
                continue
    assert Counter(listing(14)) == Counter(valid)


def test_the_code_is_prefix_free_and_kraft_holds_exactly():
    programs = list(listing(22))
    codes = sorted(encode(program) for program, _ in programs)
    assert len(codes) == count(22) == 56_190 > 50_000 > count(21)
    assert not any(longer.startswith(shorter) for shorter, longer in pairwise(codes))
    assert sum(Fraction(1, 2 ** len(bits)) for bits in codes) == kraft_sum(22)
    assert [length for _, length in programs] == sorted(map(len, codes))
    assert sum(Fraction(1, 2 ** len(word)) for word in CODEWORDS.values()) == 1
    assert all(a < b < 1 for a, b in pairwise(map(kraft_sum, range(10, 201, 10))))
    assert weight(parse("1 + read")) == Fraction(1, 2**9)


def test_text_and_code_give_the_program_back():
    for program, _ in list(listing(24))[::29]:
        assert parse(str(program)) == decode(encode(program)) == program


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "character 1 of the program: expected a value, not the end"),
        ("reed", "unknown word 'reed'; the nearest is 'read'"),
        ("if flip then 1", "expected 'else', not the end"),
        ("read read", "character 6 of the program: expected the end"),
        ("set x = 1 in 0", "expected a register"),
        ("r1000", "expected a register from r0 to r999"),
    ],
)
def test_errors_name_their_place(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse(text)


@pytest.mark.parametrize("bits", [-1, "eight", 26, 10**9])
def test_budgets_out_of_range_are_refused(bits):
    with pytest.raises((InvalidInput, LimitExceeded), match="bits: "):
        listing(bits)
