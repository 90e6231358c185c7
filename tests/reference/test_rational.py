from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest

from uiai import InvalidInput, LimitExceeded
from uiai.numbers.rational import probability, ratio_text, rational


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.1", Fraction(1, 10)),
        (" 3 / 4 ", Fraction(3, 4)),
        ("-3/4", Fraction(-3, 4)),
        ("+.5", Fraction(1, 2)),
        ("5.", 5),
        ("-2.5E+2", -250),
        ("25e-3", Fraction(1, 40)),
        ("1e-10000", Fraction(1, 10**10000)),
        (Decimal("0.3"), Fraction(3, 10)),
        (7, 7),
        (mpmath.mpf("-0.375"), Fraction(-3, 8)),
        (mpmath.mpf(0), 0),
        (mpmath.mpf(48), 48),
    ],
    ids=range(13),
)
def test_numbers_are_read_exactly(typed, value):
    assert rational(typed) == value


@pytest.mark.parametrize(
    "typed", ["", ".", "1/0", "1/2/3", "0,5", "1e", "nan", "inf", "٣", True, None, 0.1, mpmath.inf]
)
def test_other_things_are_refused(typed):
    with pytest.raises(InvalidInput):
        rational(typed)


@pytest.mark.parametrize(
    "typed",
    ["1e-999999999", "1e10001", "1" * 10_001, mpmath.mpf("1e-99999")],
    ids=range(4),
)
def test_huge_numbers_are_past_the_limit(typed):
    with pytest.raises(LimitExceeded, match="10,000 digits"):
        rational(typed)


def test_a_number_longer_than_python_prints_goes_there_and_back():
    value = Fraction(1, 7**6000)
    assert rational(ratio_text(value)) == value


def test_a_chance_lies_between_0_and_1():
    assert (probability(0), probability(1)) == (0, 1)
    for outside in ("-1e-99", "1.0000000000000000000000001"):
        with pytest.raises(InvalidInput, match="between 0 and 1"):
            probability(outside)


def test_a_float_is_refused_with_the_way_to_write_it():
    with pytest.raises(InvalidInput, match=r'inexact; write "0\.1"'):
        rational(0.1)


def test_a_binary_exponent_counts_a_digit_for_four_bits():
    assert rational(mpmath.ldexp(1, -40_000)) == Fraction(1, 2**40_000)
    with pytest.raises(LimitExceeded):
        rational(mpmath.ldexp(1, -40_004))
