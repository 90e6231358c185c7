import math
import operator
import pickle
from fractions import Fraction as F

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uiai import (
    INFINITY,
    InvalidInput,
    LimitExceeded,
    Real,
    Undecidable,
    Undefined,
    evaluate,
    exp,
    ln,
    sqrt,
)
from uiai_properties.bundled import bundled

HIDDEN_ZERO = ln(6) - ln(2) - ln(3)
ONE = HIDDEN_ZERO + 1

UNARY = [
    (lambda x: sqrt(abs(x)), lambda x: mpmath.sqrt(abs(x))),
    (lambda x: ln(x**2 + 1), lambda x: mpmath.log(x**2 + 1)),
    (lambda x: exp(-abs(x)), lambda x: mpmath.exp(-abs(x))),
    (lambda x: x**3, lambda x: x**3),
    (lambda x: (1 + x * x) ** F(-2, 3), lambda x: (1 + x * x) ** (mpmath.mpf(-2) / 3)),
]
BINARY = [operator.add, operator.sub, operator.mul, lambda x, y: x / (1 + abs(y))]
leaves = st.fractions(0, 4, max_denominator=4).flatmap(
    lambda q: st.sampled_from([(Real, mpmath.mpmathify), *UNARY[:2]]).map(
        lambda pair: lambda side: pair[side](mpmath.mpf(q.numerator) / q.denominator if side else q)
    )
)
expressions = st.recursive(
    leaves,
    lambda inner: (
        st.builds(lambda f, x: lambda side: f[side](x(side)), st.sampled_from(UNARY), inner)
        | st.builds(
            lambda f, x, y: lambda side: f(x(side), y(side)), st.sampled_from(BINARY), inner, inner
        )
    ),
    max_leaves=5,
)


@given(expressions)
def test_enclosures_and_exact_rules_agree_with_mpmath(expression):
    try:
        number = expression(0)
    except Undecidable:
        return
    with mpmath.workdps(200):
        truth = expression(1)
        for form in (number, number.reduced()):
            ball = form.ball(400)
            assert abs(mpmath.mpf(ball.mid().str(90, radius=False)) - truth) < 1e-50 * (
                1 + abs(truth)
            )


def test_a_quotient_of_two_deferred_sums_keeps_its_numerator():
    """In the tight family, agent_kl = S ln(1/w) and mismatches = S (1 − w), here with w = 1/4."""
    totals = evaluate(bundled()["tight"])
    quotient = totals.agent_kl / totals.mismatches
    assert quotient == ln(4) / F(3, 4)
    assert str(quotient) == "8/3*ln(2)"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt("1/3") - sqrt("1/3"), 0),
        (sqrt("1/3") ** 2, F(1, 3)),
        (sqrt(8), 2 * sqrt(2)),
        (sqrt(2) * sqrt(3), sqrt(6)),
        ((sqrt("1/2") - sqrt("1/3")) ** 2, F(5, 6) - sqrt("2/3")),
        (1 / sqrt(2), sqrt(2) / 2),
        (sqrt(ln(2)) ** 2, ln(2)),
        (sqrt(ln(2)) * sqrt(ln(2)), ln(2)),
        (sqrt(ONE * F(4, 9)), F(2, 3)),
        (sqrt(HIDDEN_ZERO), 0),
        (exp(1), exp(ONE)),
        (exp(HIDDEN_ZERO), 1),
        (exp(ln(3) - 2 * ln(2)), F(3, 4)),
        (exp(ln(ln(3))), ln(3)),
        (ln(exp("1/3")), F(1, 3)),
        (ln(sqrt(2)), ln(2) / 2),
        (ln(2) * ln(3), ln(3) * ln(2)),
        (ln(2) * ONE, ln(2) / ONE),
        (ln(8) / ln(4), F(3, 2)),
        (ln(2) * F(10**30 + 1, 10**30 + 7) / ln(2), F(10**30 + 1, 10**30 + 7)),
        (Real(8) ** F(-2, 3), F(1, 4)),
        (Real(2) ** F(3, 2), sqrt(8)),
        (sqrt(2) ** 10, 32),
        (2 ** (ln(8) / ln(2)), 8),
        (ln(2) ** 0, 1),
        (Real(0) ** ln(2), 0),
    ],
)
def test_ties_that_an_exact_rule_settles(left, right):
    assert left == right
    assert left < right + F(1, 2**3000)


def test_a_tie_that_no_rule_settles_is_undecidable_but_a_hair_is_not():
    tie = exp(1) * exp(2) - exp(3)
    for question in (tie.sign, tie.decimal, lambda: tie == 0, exp(1).to_fraction):
        with pytest.raises(Undecidable):
            question()
    assert -F(1, 2**3000) < tie < F(1, 2**3000)
    assert "not settled" in repr(tie * ln(2) ** 30 + Real.sum(map(exp, range(200))) * tie)


def test_roots_are_told_from_rationals_at_any_distance():
    below = sqrt(2).enclosure(20_000)[0]
    assert below < sqrt(2) != below


def test_digits_and_forms():
    assert (ln(2) * ln(3)).decimal(10) == "0.7615000104"
    assert (ln(2) / ln(3)).decimal(10) == "0.6309297536"
    assert sqrt(sqrt(2)).decimal(10) == "1.189207115"
    assert ln(ln(2)).decimal(6) == "-0.366513"
    assert exp(-(10**9)).decimal(3) == "1.25e-434294482"
    assert [str(x) for x in (sqrt("4/9"), 1 - sqrt(2) / 2, exp(1), ln(Real(2)), ln(2) ** 1)] == [
        *("2/3", "1 - 1/2*sqrt(2)", "exp(1)", "ln(2)", "ln(2)")
    ]


def test_infinite_operands_give_exact_results():
    assert INFINITY * -ln(2) == INFINITY / -ln(2) == (-INFINITY) ** 3 == -INFINITY
    assert sqrt(INFINITY) == ln(INFINITY) == exp(INFINITY) == (-INFINITY) ** 2 == INFINITY
    assert repr(ln(2) / INFINITY) == repr(exp(-INFINITY)) == "0"


@pytest.mark.parametrize(
    "meaningless",
    [
        lambda: ln(2) / HIDDEN_ZERO,
        lambda: INFINITY / INFINITY,
        lambda: sqrt(-1),
        lambda: sqrt(-ln(2)),
        lambda: ln(-ln(2)),
        lambda: ln(HIDDEN_ZERO),
        lambda: Real(-8) ** F(1, 3),
        lambda: Real(0) ** -1,
    ],
)
def test_what_has_no_value(meaningless):
    with pytest.raises(Undefined):
        meaningless()


@pytest.mark.parametrize("function", [sqrt, exp, ln, ln(2).__pow__, ln(2).__add__])
def test_a_float_is_refused(function):
    with pytest.raises(InvalidInput, match="float"):
        function(0.5)


@pytest.mark.parametrize(
    "huge", [lambda: Real(3) ** 10**9, lambda: round(exp(10**9)), exp(10**30).decimal]
)
def test_what_is_too_long_to_write_is_refused(huge):
    with pytest.raises(LimitExceeded):
        huge()


def test_nesting_is_limited_to_what_can_be_worked_out():
    deepest = math.prod([sqrt(2)] * 101)
    assert (deepest == sqrt(2**101), hash(deepest)) == (True, hash(sqrt(2**101)))
    assert pickle.loads(pickle.dumps(deepest)) > 1
    with pytest.raises(LimitExceeded, match="100 deep"):
        deepest * deepest


def test_a_shared_part_is_worked_out_once():
    x, y = exp(1), math.e
    for _ in range(45):
        x, y = sqrt(x * x + 1), math.sqrt(y * y + 1)
    assert (str(x), hash(x)) == (f"{y:.9f}…", hash(x + 0))
