import operator
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from math import gcd, prod

import flint
import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uiai import INFINITY, InvalidInput, LimitExceeded, Real, Undecidable, Undefined, limits, ln
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.nonlinear import divide, log, multiply, power, sqrt

TINY = Fraction(1, 10**100)
small = st.fractions(-9, 9, max_denominator=9)
terms = st.lists(
    st.tuples(small, st.fractions(Fraction(1, 50), 60, max_denominator=50)), max_size=4
)


def as_mpf(q):
    return mpmath.mpf(q.numerator) / q.denominator


@given(small, terms, st.integers(1, 60))
def test_digits_and_enclosures_agree_with_mpmath(constant, logs, digits):
    number = Real.sum([constant, *(ln(q) * c for c, q in logs)])
    with mpmath.workdps(150):
        truth = as_mpf(constant) + sum(as_mpf(c) * mpmath.log(as_mpf(q)) for c, q in logs)
        if abs(truth) < 1e-120:
            assert (number.decimal(), number.sign()) == ("0", 0)
            return
        printed = Decimal(number.decimal(digits))
        assert len(printed.as_tuple().digits) == digits
        assert abs(mpmath.mpf(str(printed)) - truth) < mpmath.mpf(10) ** printed.as_tuple().exponent
        low, high = map(as_mpf, number.enclosure(200))
        assert low <= truth <= high <= low + abs(truth) * 2**-198
        assert number.sign() == mpmath.sign(truth)
        assert abs(number.to_mpmath() - truth) <= abs(truth) * 1e-140


@given(st.lists(st.tuples(st.integers(1, 10**4), st.integers(-3, 3)), max_size=6))
def test_a_coprime_base_keeps_the_product(powers):
    base = over_coprime_base((n, flint.fmpq(k)) for n, k in powers)
    assert all(gcd(m, n) == 1 for m, n in combinations(base, 2))
    assert all(n > 1 and k != 0 for n, k in base.items())
    assert prod(Fraction(n) ** int(k) for n, k in base.items()) == prod(
        Fraction(n) ** k for n, k in powers
    )


def test_equality_needs_no_factoring():
    p, q = 2**521 - 1, 2**607 - 1
    assert ln(p * q * q) == ln(p) + ln(q) * 2
    assert ln(2**5000 * 3) - ln(6) == ln(4) * Fraction(4999, 2)
    assert hash(ln(6) - ln(2) - ln(3) + Fraction(1, 2)) == hash(Fraction(1, 2))


@pytest.mark.parametrize("gap", [TINY, TINY**30], ids=["1e-100", "1e-3000"])
def test_a_hair_decides_the_order(gap):
    left, right = ln(6), ln(2) + ln(3)
    assert left < right + gap
    assert left > right - gap
    assert left != right + ln(1 + gap)
    assert (left <= right, left >= right, left < right, left > right) == (True, True, False, False)


def test_a_logarithm_near_one_keeps_its_digits():
    assert ln(1 + Fraction(1, 10**40)).decimal() == "1.00000000000000000000000000000e-40"
    x = Fraction(3, 2**38)
    low, high = ln(1 + x).enclosure(128)
    assert x - x**2 / 2 < low < high < x - x**2 / 2 + x**3 / 3


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (ln(8) / 4, "3/4*ln(2)"),
        (ln("2/3"), "ln(2) - ln(3)"),
        (1 - ln(4), "1 - 2*ln(2)"),
        (-ln(5), "-ln(5)"),
        (ln(6) - ln(2) - ln(3), "0"),
        (Real("-1/2"), "-1/2"),
        (INFINITY, "inf"),
        (-INFINITY, "-inf"),
    ],
)
def test_the_readable_form(number, text):
    assert str(number) == repr(number) == number.short() == text


def test_a_long_form_is_withheld_unless_asked_for():
    number = Real.sum(ln(n) / n for n in range(2, 300))
    assert number.short(10**6) is None
    assert ln(3).short(4) is None
    assert repr(number) == number.decimal(20) + "…"
    assert str(number).count("ln(") == 298


def test_infinity():
    assert INFINITY * 0 == 0 * INFINITY == 0
    assert INFINITY + 1 == INFINITY == INFINITY * ln(2) == abs(-INFINITY)
    assert INFINITY * -ln(2) == -INFINITY < Real(-(10**99)) < INFINITY
    assert (INFINITY.decimal(), float(INFINITY), (-INFINITY).to_mpmath()) == ("inf", 1e999, -1e999)
    for meaningless in (lambda: INFINITY - INFINITY, INFINITY.enclosure, INFINITY.to_fraction):
        with pytest.raises(Undefined):
            meaningless()


def test_what_has_no_exact_value_is_refused():
    for meaningless in (lambda: ln(0), lambda: ln(2) * ln(3), ln(2).to_fraction):
        with pytest.raises(Undefined):
            meaningless()
    with pytest.raises(TypeError):
        _ = ln(2) < 0.7
    with pytest.raises(InvalidInput):
        ln(2).decimal(0)
    with pytest.raises(LimitExceeded):
        ln(2).decimal(limits.DIGITS + 1)


def test_a_tie_among_too_many_logarithms_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LOGARITHMS", 3)
    assert ln(6) == ln(2) + ln(3)
    with pytest.raises(LimitExceeded):
        _ = ln(30) == ln(2) + ln(3) + ln(5)


def test_mpmath_goes_in_and_out_and_precisions_stay_as_they_were():
    before = flint.ctx.prec, mpmath.mp.prec
    assert ln(2) > mpmath.mpf("0.69")
    assert mpmath.almosteq(mpmath.exp(ln(3)), 3)
    assert len(ln(2).decimal(500)) == 502
    assert (flint.ctx.prec, mpmath.mp.prec) == before


def test_nonlinear_values_are_ordered_and_exact_where_they_can_be():
    one = ln(6) - ln(2) - ln(3) + 1
    assert multiply(ln(2), ln(3)).decimal(10) == "0.7615000104"
    assert multiply(one, ln(2)) == multiply(ln(2), one) == divide(ln(2), one) == ln(2)
    assert divide(ln(8), ln(4)) == Fraction(3, 2)
    assert divide(ln(2), INFINITY) == sqrt(Real(0)) == log(one) == 0
    assert divide(INFINITY, Real(-1)) == log(Real(0)) == -INFINITY
    assert sqrt(INFINITY) == log(INFINITY) == INFINITY
    assert sqrt(one * Fraction(4, 9)) == Fraction(2, 3)
    assert Fraction(14142, 10000) < sqrt(Real(2)) < Fraction(14143, 10000)
    assert log(ln(2)).decimal(6) == "-0.366513"
    assert power(Real(2), 3) == 8


def test_a_nonlinear_tie_is_undecidable_and_never_equal():
    with pytest.raises(Undecidable):
        _ = multiply(sqrt(Real(2)), sqrt(Real(2))) == 2
    for meaningless in (
        lambda: divide(ln(2), ln(6) - ln(2) - ln(3)),
        lambda: divide(INFINITY, INFINITY),
        lambda: sqrt(-ln(2)),
        lambda: log(Real(-1)),
    ):
        with pytest.raises(Undefined):
            meaningless()


def test_rationals_mix_in_on_either_side():
    assert repr(3 - ln(2)) == "3 - ln(2)"
    assert repr(ln(2) / 3) == "1/3*ln(2)"
    assert Real(2) * INFINITY == ln(2) * INFINITY == INFINITY
    assert ln(2) <= 1
    assert not ln(3) <= 1
    assert (ln(2) - ln(2)).is_plain


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
def test_only_exact_numbers_are_compared(compare):
    assert Real(1).__eq__(mpmath.mpf(1)) is True
    assert Real(1) != "1"
    for inexact in (0.5, "1"):
        with pytest.raises(TypeError):
            compare(Real(1), inexact)


def test_limits_on_length_include_their_last_value(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 5)
    assert ln(2).decimal(5) == "0.69315"
    assert ln(3).short(5) == "ln(3)"


def test_a_float_is_the_nearest_one():
    assert float(Real("1/3")) == 1 / 3
    assert float(-ln(2)) == -0.6931471805599453


def test_mpmath_gets_every_bit_despite_cancellation():
    for bits in range(60, 90):
        with mpmath.workprec(300):
            truth = mpmath.log(1 + mpmath.mpf(2) ** -bits / 3)
        with mpmath.workprec(53):
            assert ln(1 + Fraction(1, 3 * 2**bits)).to_mpmath() == +truth


def test_a_ball_around_infinity_has_its_sign():
    assert (-INFINITY).ball(64) < -(10**99) < 10**99 < INFINITY.ball(64)
