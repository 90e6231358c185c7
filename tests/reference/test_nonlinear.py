from fractions import Fraction as F

import pytest

from uiai import INFINITY, LimitExceeded, Real, Undecidable, Undefined, evaluate, limits, ln
from uiai.numbers.nonlinear import divide, log, multiply, power, sqrt
from uiai_properties.bundled import bundled

HIDDEN_ZERO = ln(6) - ln(2) - ln(3)


def test_a_quotient_of_two_deferred_sums_keeps_its_numerator():
    """In the tight family, agent_kl = S ln(1/w) and mismatches = S (1 − w), here with w = 1/4."""
    totals = evaluate(bundled()["tight"])
    quotient = divide(totals.agent_kl, totals.mismatches)
    assert quotient == ln(4) / F(3, 4)
    assert str(quotient) == "8/3*ln(2)"


def test_a_root_over_a_hidden_rational_is_not_taken_for_zero():
    with pytest.raises(Undecidable):
        divide(sqrt(Real(2)), HIDDEN_ZERO + 2).to_fraction()


def test_rational_results_are_written_as_rationals():
    assert repr(sqrt(Real("4/9"))) == "2/3"
    assert repr(log(Real(2))) == "ln(2)"
    assert repr(divide(ln(2), Real(3))) == "1/3*ln(2)"
    assert sqrt(HIDDEN_ZERO).is_plain
    assert repr(power(ln(2), 1)) == "ln(2)"


def test_a_rational_factor_cancels_on_either_side():
    root = sqrt(Real(2))
    assert multiply(root, Real(3)) == multiply(Real(3), root) == root * 3


def test_a_function_of_a_nonlinear_value_is_still_ordered():
    assert sqrt(sqrt(Real(2))).decimal(10) == "1.189207115"
    assert divide(Real(1), sqrt(Real(2))).decimal(10) == "0.7071067812"


def test_quotients_that_only_exact_rules_settle():
    assert divide(ln(2), HIDDEN_ZERO + 3) == ln(2) / 3
    ratio = F(10**30 + 1, 10**30 + 7)
    assert divide(ln(2) * ratio, ln(2)) == ratio


def test_infinite_operands_give_exact_results():
    assert multiply(INFINITY, -ln(2)) == multiply(-ln(2), INFINITY) == -INFINITY
    assert repr(multiply(INFINITY, ln(2))) == repr(multiply(ln(2), INFINITY)) == "inf"
    assert repr(divide(INFINITY, -ln(2))) == "-inf"
    assert repr(divide(ln(2), INFINITY)) == "0"


def test_no_exact_form_is_claimed_for_an_irrational_result():
    for value in (multiply(ln(2), ln(3)), divide(ln(2), ln(3)), log(ln(2)), sqrt(ln(2))):
        with pytest.raises(Undecidable):
            value.expanded()


def test_a_gap_in_the_three_thousandth_bit_is_still_decided():
    root = sqrt(Real(2))
    assert multiply(root, root) < 2 + F(1, 2**3000)


def test_the_logarithm_of_a_negative_irrational_has_no_value():
    with pytest.raises(Undefined):
        log(-ln(2))


def test_a_power_is_refused_just_past_the_limit_on_digits(monkeypatch):
    monkeypatch.setattr(limits, "DIGITS", 3)
    assert power(Real(1000), 2) == 10**6
    for base in (1001, -1001, F(1, 1001)):
        with pytest.raises(LimitExceeded):
            power(Real(base), 2)
