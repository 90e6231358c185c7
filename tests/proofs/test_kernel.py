"""The kernel refuses what does not follow, and its text means what its terms mean."""

import operator
from dataclasses import FrozenInstanceError, replace
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uiai_proofs import solvers
from uiai_proofs.catalogue import Proposition
from uiai_proofs.checking import Checker
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import (
    Theorem,
    ancestors,
    assume,
    assumptions,
    definition,
    discharge,
    equals,
    induct,
    show,
)
from uiai_proofs.kernel.terms import (
    FALSE,
    START,
    TRUE,
    Function,
    Term,
    Unsound,
    a,
    build,
    by,
    implies,
    subterms,
    term,
    then,
    variables,
    when,
)
from uiai_proofs.semantics import Semantics
from uiai_proofs.theory.arithmetic import m, n, quotients, unfold, x, y
from uiai_proofs.theory.calculus import derivative, ln, mean_value
from uiai_proofs.theory.mixture import h, w
from uiai_proofs.theory.sums import fold, one_term

f = Function("f", ("Nat",))


def checked(theorem, solver="z3"):
    return Checker(solver).check(Proposition("test", "", (theorem,)))


def test_a_theorem_comes_only_from_a_rule():
    with pytest.raises(Unsound):
        Theorem(object(), "assume", "forged", x > 0)
    with pytest.raises((TypeError, ValueError)):
        replace(show("true", x == x), statement=x > 0)


def test_an_equation_comes_only_from_a_definition():
    with pytest.raises(TypeError):
        Function("forged", (), "Real", (term(0) == 1,))
    c = define("c", (), term(0))
    with pytest.raises(FrozenInstanceError):
        c.equations = (c() == 1,)
    assert replace(c, name="copy").equations == f.equations == ()
    assert definition(c).statement is (c() == 0)


def test_a_term_cannot_be_given_another_sort():
    # Either would turn n ≥ 0 into −1 ≥ 0.
    with pytest.raises(TypeError):
        Term(Fraction(-1), (), "Nat", frozenset())
    with pytest.raises(TypeError):
        replace(term(-1), sort="Nat")


@pytest.mark.parametrize("theorems", [[], [assume("anything", FALSE)]])
def test_a_proof_without_obligations_is_not_a_proof(theorems):
    proof = Checker().check(Proposition("test", "", theorems))
    assert (proof.verdict, proof.obligations) == ("unknown", 0)
    assert "no obligation" in proof.failure


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: bool(x == 0),
        lambda: x + 0.5,
        lambda: x & y,
        lambda: f(x),
        lambda: f(n - 1),
        lambda: f(-1),
        lambda: f(Fraction(1, 2)),
        lambda: f(n + x),
        lambda: f(n / m),
        lambda: f(n, n),
        lambda: f(),
        lambda: f(True),
        lambda: f(when(by, -1)),
        lambda: define("partial", (x, x * x), x),
        lambda: recursive("over a sum", (n + m,), 0, lambda _: n),
        lambda: ~x,
        lambda: h == START,
        lambda: by + 1,
        lambda: by < by,
        lambda: when(x, 1),
        lambda: when(by, by, by),
        lambda: build("/", x, y),
        lambda: equals(f(n), n, x, y),
        lambda: induct("over a sum", n + 1, n >= 0, [], lambda less: [less]),
        lambda: recursive("loose start", (n,), n, lambda rest: rest()),
        lambda: recursive("loose step", (n,), 0, lambda rest: rest() + x),
        lambda: recursive("two letters", (h, a), 0, lambda rest: rest(a)),
        lambda: (n >= 0).at({n: x}),
        lambda: (f(n) > 0).at({f(n): 1}),
        lambda: show("not a formula", x + 1),
        lambda: induct("over the reals", x, x >= 0, [], lambda less: [less]),
        lambda: define("loose", (x,), x + y),
        lambda: define("twice", (x, x), x),
        lambda: define("pattern", (x * x,), x),
        lambda: mean_value(abs(x)),
        lambda: recursive("not whole", (n,), 0, lambda rest: rest() - 1, "Nat"),
        lambda: recursive("not whole at first", (n,), -1, lambda rest: rest(), "Nat"),
        lambda: recursive("not a truth value", (n,), 0, lambda rest: rest(), "Bool"),
        lambda: f(n * x),
        lambda: x**0,
        lambda: x**65,
        lambda: x ** Fraction(1, 2),
        lambda: variables("v", "real"),
        lambda: show("a fact that is no theorem", x > 0, x > 0),
        lambda: assume(x > 0, x > 0),
        lambda: unfold(f(n)),
    ],
)
def test_ill_formed_steps_are_refused(attempt):
    with pytest.raises(Unsound):
        attempt()


@pytest.mark.parametrize(
    "later",
    [
        lambda rest: rest().at({n: n + 1}) + 1,
        lambda rest: Sum(a, n + 2, rest().at({n: a})),
        lambda rest: Sum(n, n + 2, rest()),
        lambda rest: define("hidden", (n,), rest())(n + 1) + 1,
        lambda rest: Sum(a, 1, rest().at({n: a + n + 1})),
        lambda rest: Sum(a, 1, Sum(m, 1, a * m * rest().at({n: m}))),
        lambda rest: recursive("hidden start", (m, n), rest(), lambda less: less(n))(0, n + 1),
        lambda rest: recursive("hidden step", (m, n), 0, lambda _: rest() + 1)(1, n + 1),
    ],
)
def test_a_circular_definition_is_refused(later):
    with pytest.raises(Unsound, match="predecessor"):
        recursive("circular", (n,), 0, later)


def test_a_sum_may_call_the_recursion_on_the_predecessor_only():
    def later(shift):
        return lambda rest: Sum(a, 2, rest(a).at({n: n + shift}) if shift else rest(a))

    doubling = recursive("doubling", (n, m), 1, later(0))
    assert Semantics({}).value(doubling(3, 0), {}) == 8
    with pytest.raises(Unsound, match="predecessor"):
        recursive("circular", (n, m), 1, later(1))


def test_an_induction_hypothesis_is_not_the_next_case():
    with pytest.raises(Unsound, match="one value"):
        induct("all numbers are 0", n, n == 0, [], lambda less: [less.at({n: n + 1})])


def test_an_inner_induction_cannot_generalise_the_outer_variable():
    def step(outer):
        inner = induct("inner", n, n <= 0, [], lambda _: [outer])
        return [inner.at({n: n + 1})]

    with pytest.raises(Unsound, match="one value"):
        induct("all numbers are 0", n, n == 0, [], step)


def test_an_inner_hypothesis_holds_only_for_the_outer_variable_as_it_is():
    # Read for all n, this hypothesis gives m = 0; the step would restore it for n = 0 alone.
    invariant = implies(n == 0, m <= 1) & implies(n >= 1, m == 0)

    def step(outer):
        inner = induct("inner", m, invariant, [], lambda less: [outer, less.at({n: n + 1})])
        return [outer, inner.at({m: 2})]

    with pytest.raises(Unsound, match="one value"):
        induct("all numbers are 0", n, n == 0, [], step)


def test_a_lemma_or_an_induction_does_not_free_a_hypothesis():
    for passed_on in (
        lambda less: show("a lemma", n == 0, less),
        lambda less: less.at({m: 0}),
        lambda less: induct("in the base", m, n == 0, [less], lambda inner: [inner]),
        lambda less: induct("in the step", m, n == 0, [], lambda _: [less]),
    ):
        with pytest.raises(Unsound, match="one value"):
            induct("false", n, n == 0, [], lambda less, f=passed_on: [f(less).at({n: n + 1})])


@pytest.mark.parametrize("case", ["base", "step"])
def test_a_varied_variable_is_remembered_through_each_rule(case):
    def middle(less):
        varied = show("a lemma", m == m, less.at({n: n + 1}).at({x: 0}))
        base, step = ([varied], []) if case == "base" else ([], [varied])
        return induct("innermost", a, a >= 0, base, lambda _: step)

    def step(outer):
        return [induct("middle", m, m + n == 0, [], lambda less: [outer, middle(less)])]

    with pytest.raises(Unsound, match="one value"):
        induct("all numbers are 0", n, n == 0, [], step)


def test_an_induction_on_histories_cannot_vary_a_fixed_letter():
    def step(outer):
        return [induct("inner", h, TRUE, [], lambda _: [outer])]

    with pytest.raises(Unsound, match="one value"):
        induct("outer", a, a == 0, [], step)


def test_induction_on_histories_covers_each_letter_and_writer():
    g = Function("g", ("History",), "Bool")
    base, step = induct("g", h, g(h), [], lambda less: [less]).parents
    assert base.statement is g(START)
    assert step.statement is g(then(h, by, a))
    assert step.parents[0].statement is g(h)


def test_an_induction_hypothesis_cannot_escape():
    leaked = []
    induct("anything", n, n < 0, [], lambda less: leaked.append(less) or [less])
    with pytest.raises(Unsound, match="escaped"):
        ancestors(show("a number below 0", n < 0, *leaked))
    with pytest.raises(Unsound, match="one value"):
        induct("anything", n, n < 0, leaked, lambda less: [less])


def test_an_invariant_of_histories_cannot_name_the_new_letter():
    with pytest.raises(Unsound, match="last letter"):
        induct("about a", h, a >= 0, [], lambda less: [less])


@pytest.mark.parametrize(("invariant", "case"), [(n >= 1, "base"), (n <= 5, "step")])
def test_induction_needs_both_cases(invariant, case):
    proof = checked(induct("false", n, invariant, [], lambda less: [less]))
    assert (proof.verdict, proof.failure) == ("unknown", f"false: {case}: it does not follow")


def test_gauss_sum():
    total = Sum(a, n, a)
    base, step = (unfold(total.at({n: k})) for k in (0, n + 1))

    def gauss(right):
        return checked(induct("Gauss", n, 2 * total == right, [base], lambda less: [less, step]))

    assert gauss(n * (n - 1)).verdict == "proved"
    assert gauss(n * (n + 1)).verdict == "unknown"


def test_substitution_is_simultaneous():
    assert (x - 2 * y).at({x: y, y: x}) is y - 2 * x
    assert assume("positive", f(n) > x).at({n: m + 1}).statement is (f(m + 1) > x)


def test_each_part_is_listed_once_and_after_its_own_parts():
    assert list(map(str, subterms(x * y + x, y - x))) == ["x", "y", "x·y", "x·y + x", "y − x"]


def test_equals_stand_for_equals_only():
    same = equals(f(a), a, m, n)
    assert same.statement is implies(m == n, f(m) == f(n))
    assert checked(show("with the rule", same.statement, same)).verdict == "proved"
    assert checked(show("without it", same.statement)).verdict == "unknown"


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (n >= 0, "proved"),
        (n > 0, "unknown"),
        (x >= 0, "unknown"),
        (by | ~by, "proved"),
        (by & ~by, "unknown"),
        (TRUE, "proved"),
        (FALSE, "unknown"),
        (f(0) == Function("f", ("Nat",))(0), "unknown"),
        (implies(variables("n")[0] == -1, n == -1), "unknown"),
        (variables("x1")[0] == variables("x0")[0], "unknown"),
        (variables("true", "Bool")[0], "unknown"),
    ],
)
def test_names_and_sorts_reach_the_solver_unconfused(statement, verdict, solver):
    assert checked(show("a statement", statement), solver).verdict == verdict


def test_shared_parts_are_written_once():
    doubled = x
    for _ in range(40):
        doubled = doubled + doubled
    lemma = show("doubling", doubled == 2**40 * x)
    assert len(smtlib.obligation(lemma).text) < 10_000
    assert checked(lemma).verdict == "proved"


def test_a_definition_keeps_its_sort():
    assert [define("d", (), body)().sort for body in (TRUE, term(1), term(-1))] == [
        "Bool",
        "Nat",
        "Real",
    ]


def test_each_operator_builds_what_it_says():
    arithmetic = [x + 1, x - 1, 1 - x, x * 2, 2 * x, x / 2, 2 / x, -x, abs(x), abs(-x), 1 + x, x**3]
    values = [Semantics({}).value(part, {x: 4}) for part in arithmetic]
    assert values == [5, 3, -3, 8, 8, 2, Fraction(1, 2), -4, 4, 4, 5, 64]
    for holds in (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt):
        for at in (0, 1, 2):
            assert Semantics({}).value(holds(x, 1), {x: at}) == holds(at, 1)


def test_substitution_into_a_sum_captures_nothing():
    inner = Sum(a, n, a * m).at({m: a})
    assert Semantics({}).value(inner, {n: 4, a: 10}) == 60
    assert str(inner) == "Σ[a′<n] a′·a"
    assert Sum(a, n, f(a) * x).at({x: y + 1}) is Sum(a, n, f(a) * (y + 1))


def test_the_rules_for_sums_need_their_facts():
    positive = assume("positive", w(a) >= 0)
    for facts, verdict in (([positive], "proved"), ([], "unknown")):
        assert checked(fold("sum", (a, n), lambda S: S(w(a)) >= 0, *facts)).verdict == verdict
        assert checked(one_term("term", (a, n), w(a), *facts)).verdict == verdict


def test_nothing_is_known_of_a_quotient_by_zero():
    assert checked(show("x/x", x / x == 1, *quotients(x / x))).verdict == "unknown"
    assert checked(show("x/x", implies(x > 0, x / x == 1), *quotients(x / x))).verdict == "proved"


@pytest.mark.parametrize("rough", [1 / (x - 2), ln(x - 2)])
def test_the_mean_value_theorem_needs_a_smooth_function(rough):
    assert "smooth" in checked(mean_value(rough)[0]).failure


def test_a_vacuous_proof_is_not_a_proof():
    proof = checked(show("about nothing", implies(x * x < 0, x > 0)))
    assert proof.verdict == "unknown"
    assert "satisfiable" in proof.failure


def test_discharge_replaces_an_assumption_by_its_proof_and_nothing_else():
    square, other = assume("a square", x * x >= 0), assume("other", w(n) > 0)
    theorem = show("both", y * y + w(n) > 0, square.at({x: y}), other)
    freed = discharge(theorem, show("unrelated", w(n) == w(n)), show("proved", x * x >= 0))
    assert (freed.statement is theorem.statement, assumptions(freed)) == (True, [other])
    assert checked(freed).verdict == "proved"
    assert discharge(theorem) is theorem


def test_discharge_keeps_the_obligations_of_the_new_proof():
    theorem = show("false", x + 1 > 0, assume("positive", x > 0))
    assert checked(discharge(theorem, show("wrong", x > 0))).failure == "wrong: it does not follow"


def test_an_induction_hypothesis_discharges_nothing():
    closed = show("all numbers are 0", n == 0, assume("zero", n == 0)).at({n: n + 1})
    with pytest.raises(Unsound, match="escaped"):
        induct("false", n, n == 0, [], lambda less: [discharge(closed, less)])


def test_each_rule_records_what_it_was_given():
    assert assume("a", x > 0).at({x: 1}).values == ((x, term(1)),)
    same = equals(f(a), a, m, n)
    assert (same.context, same.values) == (f(a), ((a, m), (a, n)))
    whole = induct("whole", n, n >= 0, [], lambda less: [less])
    assert whole.variable is whole.parents[1].parents[0].variable is n


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_solver_that_runs_out_of_steps_has_proved_nothing(solver, monkeypatch):
    (z,) = variables("z")
    square = show("a square", implies((x > y) & (z > 0), x * z * z > y * z * z))
    assert checked(square, solver).verdict == "proved"
    monkeypatch.setattr(solvers, "Z3_STEPS", (1,))
    monkeypatch.setattr(solvers, "CVC5_STEPS", 1)
    proof = checked(square, solver)
    assert (proof.verdict, proof.failure) == ("unknown", f"a square: {solver} gave up")


numbers = st.fractions(-3, 3, max_denominator=5)
relations = st.sampled_from([operator.lt, operator.le, operator.gt, operator.ge, operator.ne])


def _compound(parts):
    operations = st.sampled_from([operator.add, operator.sub, operator.mul])
    return (
        st.builds(lambda do, s, t: do(s, t), operations, parts, parts)
        | st.builds(lambda holds, s, t: when(holds(s, t), s, -t), relations, parts, parts)
        | parts.map(abs)
    )


terms = st.recursive(
    st.sampled_from(["x", "y"]).map(lambda v: variables(v)[0]) | numbers.map(term),
    _compound,
    max_leaves=12,
)


@given(terms, numbers, numbers)
def test_the_solver_reads_a_term_as_the_semantics_do(formula, at_x, at_y):
    value = Semantics({}).value(formula, {x: at_x, y: at_y})
    statement = implies((x == at_x) & (y == at_y), formula == value)
    assert checked(show("the value", statement)).verdict == "proved"


@pytest.mark.parametrize(
    "function",
    [
        lambda x, ln: ln(x) - (x - 1) * (5 * x + 1) / (2 * x * (x + 2)),
        lambda x, ln: ln(x * 3) + x * x - ln(1 / x),
    ],
)
def test_derivatives_agree_with_numerical_ones(function):
    slope = Semantics({}).value(derivative(function(x, ln)), {x: Fraction(7, 4)})
    assert float(slope) == pytest.approx(mpmath.diff(lambda t: function(t, mpmath.log), 1.75))
