"""Behaviour of the kernel that mutation testing found unchecked by the other quick tests."""

from fractions import Fraction

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import ancestors, assume, definition, equals, induct, show
from uiai_proofs.kernel.smtlib import script
from uiai_proofs.kernel.terms import _sort, subterms, term, variables
from uiai_proofs.semantics import Semantics

i, m, n = variables("i m n", "Nat")
x, y = variables("x y")


def test_a_number_is_natural_if_it_is_whole_and_not_negative():
    # `term` would answer from its cache.
    sorts = [_sort(Fraction(number), []) for number in ("0", "7", "-7", "1/2")]
    assert sorts == ["Nat", "Nat", "Real", "Real"]


def test_a_new_variable_is_free_in_what_is_built_from_it():
    (new,) = variables("never-seen-before")
    assert (new + 1).variables == {new}


def test_a_sum_keeps_its_parameters_apart():
    total = Sum(i, 3, (i + x) * y)
    assert Semantics({}).value(total, {x: 10, y: 2}) == (10 + 11 + 12) * 2
    assert total.head.name == "sum"


def test_the_absolute_value_of_a_fraction():
    for value in (Fraction(1, 2), Fraction(-1, 2)):
        assert Semantics({}).value(abs(x), {x: value}) == Fraction(1, 2)


def test_parts_are_listed_from_left_to_right():
    assert list(map(id, subterms(x - y))) == list(map(id, [x, y, x - y]))


def test_each_theorem_records_its_rule():
    facts = [
        assume("assumed", x > 0).at({x: y}),
        definition(define("defined", (), term(0))),
        equals(x, x, x, y),
    ]
    whole = induct("whole", n, n >= 0, facts, lambda less: [less])
    rules = [theorem.rule for theorem in ancestors(whole)]
    assert rules == [
        "assume",
        "substitute",
        "define",
        "equals",
        "show",
        "hypothesis",
        "show",
        "induct",
    ]


def test_a_finished_lemma_may_have_varied_the_variable_of_a_later_induction():
    by_substitution = show("lemma", n >= 0).at({n: n + 1})
    by_induction = induct("lemma", n, n >= 0, [], lambda less: [less])

    def step(outer):
        return [induct("inner", m, m >= 0, [by_substitution, by_induction], lambda _: [outer])]

    assert not induct("outer", n, n >= 0, [], step).pending


def test_the_text_is_standard_smtlib():
    """The standard has no negative literals, though our two solvers read them."""
    text = script(x * Fraction(-2, 3) + 0 <= n * Fraction(1, 2) + 5).text
    assert text.splitlines() == [
        "(set-logic QF_NRA)",
        "(declare-const x0 Real)",
        "(declare-const x1 Real)",
        "(assert (>= x1 0.0))",
        "(assert (<= (+ (* x0 (/ (- 2.0) 3.0)) 0.0) (+ (* x1 (/ 1.0 2.0)) 5.0)))",
        "(check-sat)",
    ]
