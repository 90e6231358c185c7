import math
import operator
import pickle
import threading
import time
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from math import gcd, prod

import flint
import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uiai import INFINITY, InvalidInput, LimitExceeded, Real, Undefined, exp, limits, ln, sqrt
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.precision import working_precision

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
    assert repr(number) == str(number) == number.decimal(20) + "…"
    assert number.exact_form().count("ln(") == 298


def test_infinity():
    assert INFINITY * 0 == 0 * INFINITY == 0
    assert INFINITY + 1 == INFINITY == INFINITY * ln(2) == abs(-INFINITY)
    assert INFINITY * -ln(2) == -INFINITY < Real(-(10**99)) < INFINITY
    assert (INFINITY.decimal(), float(INFINITY), (-INFINITY).to_mpmath()) == ("inf", 1e999, -1e999)
    for meaningless in (lambda: INFINITY - INFINITY, INFINITY.enclosure, INFINITY.to_fraction):
        with pytest.raises(Undefined):
            meaningless()


def test_what_has_no_exact_value_is_refused():
    for meaningless in (lambda: ln(0), lambda: ln(2) / 0, ln(2).to_fraction):
        with pytest.raises(Undefined):
            meaningless()
    with pytest.raises(InvalidInput, match="float"):
        ln(2) * 0.7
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


def test_rationals_mix_in_on_either_side():
    assert flint.fmpq(1, 2) * ln(4) == ln(2) == ln(flint.fmpq(2)) < flint.fmpq(1)
    assert repr(3 - ln(2)) == "3 - ln(2)"
    assert repr(ln(2) / 3) == "1/3*ln(2)"
    assert Real(2) * INFINITY == ln(2) * INFINITY == INFINITY
    assert ln(2) <= 1
    assert not ln(3) <= 1
    assert (ln(2) - ln(2)).is_plain


RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge]
HIDDEN_ZERO = ln(6) - ln(2) - ln(3)
OTHERS = [0.1, 0.5, 1.0, 0.0, -0.0, True, 1, math.inf, -math.inf, math.nan, 5e-324]


@pytest.mark.parametrize("value", ["0", "1/10", "1/2", "1"])
@pytest.mark.parametrize("relation", RELATIONS)
def test_it_compares_as_a_fraction_does(value, relation):
    exact, real = Fraction(value), HIDDEN_ZERO + value
    for other in [*OTHERS, Decimal("0.1"), Decimal(1), Decimal("-inf"), Fraction(1, 10)]:
        assert relation(real, other) is relation(exact, other), other
        assert relation(other, real) is relation(other, exact), other
    for other in (np.float32(0.1), np.float16(0.5), np.int64(1), np.float64("nan")):
        assert relation(real, other) == relation(exact, other.item()), other
        assert relation(other, real) == relation(other.item(), exact), other
    assert relation(real, mpmath.mpf(0.1)) is relation(exact, 0.1)
    assert relation(INFINITY, math.inf) is relation(0, 0)


def test_text_is_not_compared():
    assert Real(1) != "1"
    with pytest.raises(TypeError):
        _ = Real(1) < "1"


@given(st.fractions(-99, 99, max_denominator=40), st.integers(-1, 3))
def test_it_rounds_and_hashes_as_a_fraction_does(exact, places):
    real = HIDDEN_ZERO + exact
    for function in (float, hash, int, round, math.floor, math.ceil, lambda x: round(x, places)):
        assert repr(function(real)) == repr(function(exact))


def test_equal_numbers_hash_alike():
    assert len({ln(6), ln(2) + ln(3), sqrt(8), 2 * sqrt(2), exp(1), exp(HIDDEN_ZERO + 1)}) == 3
    assert {math.inf: 1, 2: 2}.keys() == {INFINITY, sqrt(2) * sqrt(2)}


@pytest.mark.parametrize("spec", [".3f", ">12.2e", "+.1%", "g", ".3", "012,.1f"])
def test_it_formats_as_a_float_does(spec):
    for real in (ln(2), -ln(3) * 10**5, sqrt(2) / 10**9, INFINITY):
        assert format(real, spec) == format(float(real), spec)


formats = st.builds(
    "{}{}{}{}{}{}{}{}".format,
    st.sampled_from(["", "<", ">", "^", "=", "*=", "0=", "0<", "f^"]),
    *(st.sampled_from(options) for options in (["", "+", " "], ["", "z"], ["", "#"], ["", "0"])),
    st.sampled_from(["", "9", "14", "14,", "15_", ","]),
    st.sampled_from(["", ".0", ".1", ".4", ".20"]),
    st.sampled_from("eEfFgG"),
)


@settings(max_examples=400)
@given(st.floats(allow_nan=False).filter(bool) | st.floats(-2e6, 2e6).filter(bool), formats)
def test_every_format_gives_what_it_gives_for_the_same_float(number, spec):
    real = Real(Fraction(number)) if math.isfinite(number) else INFINITY * (1 if number > 0 else -1)
    assert format(real, spec) == format(number, spec)
    assert format(Real(0), spec) == format(0.0, spec)


@pytest.mark.parametrize("spec", ["08", "+", " ", "=+6", ",", "_", "d", "#x", "*^7", "7", ""])
def test_an_integer_is_formatted_as_one(spec):
    for n in (-5, 5, 0, 1234567):
        assert format(Real(n), spec) == format(HIDDEN_ZERO + n, spec) == format(n, spec)


def test_a_form_takes_a_sign_and_a_width_but_no_zeros():
    assert f"{Real(10**5000):>30}".strip() == str(Real(10**5000))
    assert f"{Real(10**300):,}" == f"{10**300:,}"
    assert f"{ln(2):+}|{Real('-1/3'):+6}|{ln(2):<6}|{-INFINITY:6}" == "+ln(2)|  -1/3|ln(2) |  -inf"
    for spec in ("08", ",", "d", "=8", ".3d", "?"):
        with pytest.raises(InvalidInput, match=r"'\.3f'"):
            format(ln(2), spec)


def test_formats_give_thousands_of_digits():
    with mpmath.workdps(5100):
        for real, truth in ((ln(2), mpmath.log(2)), (exp(-1), mpmath.exp(-1))):
            digits = str(flint.fmpz(int(mpmath.nint(truth * 10**5000))))
            assert format(real, ".5000f") == f"0.{digits}"
            assert format(real, ".4999e") == f"{digits[0]}.{digits[1:]}e-01"
            assert round(real, 5000) * 10**5000 == int(flint.fmpz(digits))
    assert format(Real(10**5001), ",.0f") == "1" + ",000" * 1667
    with pytest.raises(LimitExceeded):
        format(ln(2), f".{limits.DIGITS + 1}f")


def test_formatted_digits_are_those_of_the_exact_value():
    assert f"{HIDDEN_ZERO + '0.15':.1f} {Real('0.25'):.1f} {ln(2):>7}" == "0.2 0.2   ln(2)"
    assert f"{ln(2):.30f}" == ln(2).decimal(30)


def test_a_float_is_rounded_once():
    assert repr((float(exp(-(10**30))), float(-exp(-(10**9))))) == "(0.0, -0.0)"
    halfway = 1 + Fraction(1, 2**53)
    assert float(HIDDEN_ZERO + halfway) == 1
    assert float(halfway + ln(1 + TINY)) == 1 + 2**-52
    assert float(halfway + Fraction(1, 2**52) - ln(1 + TINY)) == 1 + 2**-52


def test_it_pickles():
    for real in (ln(6) / 7 + 1, -INFINITY, sqrt(2), exp(ln(2) * ln(3)) / (1 + sqrt(5))):
        assert pickle.loads(pickle.dumps(real)) == real


def test_threads_do_not_share_a_precision():
    inside, seen = threading.Event(), []

    def intrude():
        inside.wait()
        with working_precision(2):
            seen.append(flint.ctx.prec)
            time.sleep(0.1)

    other = threading.Thread(target=intrude)
    other.start()
    with working_precision(500):
        inside.set()
        time.sleep(0.05)
        seen.append(flint.ctx.prec)
    other.join()
    assert seen == [500, 2]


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


@pytest.mark.parametrize("operation", [operator.floordiv, operator.mod, divmod])
@pytest.mark.parametrize("x", [Fraction(7, 2), Fraction(-7, 2), 3])
def test_it_divides_with_a_remainder_as_a_fraction_does(operation, x):
    for y in (Fraction(3, 2), -2):
        assert operation(Real(x), y) == operation(x, y) == operation(x, Real(y))
    assert divmod(ln(9), ln(2)) == (3, ln(Fraction(9, 8)))


def test_a_truth_value_counts_as_0_or_1():
    assert ln(2) * (ln(2) > 0) + False == True * ln(2) == ln(2)
