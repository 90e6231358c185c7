"""The precision ladder, with deferred terms that stand in for the evaluator's sums."""

from decimal import Decimal
from fractions import Fraction as F

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

from uiai import INFINITY, LimitExceeded, Real, Undecidable, Undefined
from uiai.numbers.certified import Enclosure
from uiai.numbers.precision import DOUBLES
from uiai.numbers.rational import to_flint


class Sum:
    cheap = False

    def __init__(self, enclose, exact=None):
        self._enclose, self._exact, self.asked = enclose, exact, []
        self.real = Real(0, {self: fmpq(1)})

    def enclose(self, bits):
        if bits not in self.asked:
            self.asked.append(bits)
        return self._enclose(bits)

    def exact(self):
        if self._exact is None:
            raise Undecidable("the bracket does not close")
        return self._exact


def third():
    return Sum(lambda bits: arb(1) / 3 + arb(0, 3e-12 if bits == DOUBLES else 0), Real("1/3"))


@pytest.mark.parametrize(
    ("question", "answer", "rungs"),
    [
        (lambda x: x.decimal(10), "0.3333333333", [53]),
        (lambda x: (x * x).decimal(9), "0.111111111", [53]),
        (lambda x: x.decimal(13), "0.3333333333333", [53, 128]),
        (lambda x: x.decimal(14), "0.33333333333333", [128]),
        (lambda x: x < 0.34, True, [53]),
        (lambda x: x > 1 / 3, True, [53, 128]),
        (lambda x: x == F(1, 3), True, [53, 128, 384, 1152, 3456]),
        (lambda x: f"{x:.3f}", "0.333", [53]),
        (float, 1 / 3, [128]),
    ],
)
def test_it_climbs_no_higher_than_it_must(question, answer, rungs):
    term = third()
    assert (question(term.real), term.asked) == (answer, rungs)


def test_the_first_rung_adds_in_balls_of_128_bits():
    assert Sum(lambda bits: arb(ctx.prec)).real.ball(DOUBLES) == 128


@given(st.fractions(F(1, 2), 11, max_denominator=10**4), st.integers(0, 300), st.integers(1, 3))
def test_printed_digits_are_within_a_unit_of_the_whole_ball(middle, thousandths, digits):
    radius = F(thousandths, 1000)
    try:
        text = Sum(lambda _: arb(to_flint(middle), to_flint(radius))).real.decimal(digits)
    except Undecidable:
        assert radius > middle / 10**digits / 3
    else:
        assert abs(F(text) - middle) + radius < F(10) ** Decimal(text).as_tuple().exponent


def test_a_bracket_that_does_not_close_ends_the_ladder_early():
    term = Sum(lambda _: arb(1, 1e-6))
    assert (term.real.decimal(5), term.real < 2) == ("1.0000", True)
    with pytest.raises(Undecidable, match="does not close"):
        term.real.decimal(10)
    assert term.asked == [53, 128, 384]


def test_a_sum_that_may_diverge_has_only_a_lower_end():
    x = Sum(lambda _: Enclosure(arb(5), open_above=True)).real
    assert x > 4
    assert 4 - x < 0
    assert x <= INFINITY
    assert x + INFINITY == INFINITY
    for question in (lambda: x < 6, lambda: x == 5, lambda: x < INFINITY, lambda: INFINITY - x):
        with pytest.raises(Undecidable):
            question()
    for question in (x.decimal, (x * x).sign, lambda: x / INFINITY, lambda: round(x)):
        with pytest.raises(Undecidable):
            question()
    assert third().real < INFINITY


def test_a_sum_may_turn_out_to_diverge():
    x = Sum(lambda _: Enclosure(arb(5), open_above=True), INFINITY).real
    assert (x.decimal(), float(-x), x > 6) == ("inf", -1e999, True)
    assert x == INFINITY
    assert not x < INFINITY


def test_a_limit_in_a_term_ends_the_ladder():
    def enclose(bits):
        if bits > DOUBLES:
            raise LimitExceeded("too many beliefs")
        return arb(1, 1e-12)

    assert str(Sum(enclose).real) == "1.000000000…"
    with pytest.raises(LimitExceeded, match="beliefs"):
        Sum(enclose).real.decimal(30)


def endless(exact=None, open_above=True):
    term = Sum(lambda _: Enclosure(arb(5, 1), open_above=open_above), exact)
    term.may_diverge = True
    return term.real


def test_a_sum_that_may_diverge_does_not_cancel():
    x = endless()
    assert (x == x, x <= 2 * x, x + 1 >= x, x > 2 * x, x > -x) == (True, True, True, False, True)
    square = x * x
    for question in (
        *(lambda: 2 * x > x, lambda: x + 1 == x, lambda: x + 1 <= x, lambda: x - x),
        *(lambda: Real.sum([2 * x, -x]), lambda: square - square, lambda: square + 1 > square),
    ):
        with pytest.raises(Undecidable):
            question()


def test_until_it_is_shown_to_be_finite_or_infinite():
    finite, infinite = endless(open_above=False), endless(INFINITY)
    assert (2 * finite > finite, repr(finite - finite)) == (True, "0")
    assert (2 * infinite > infinite, infinite + 1 == infinite) == (False, True)
    with pytest.raises(Undefined):
        infinite - infinite
