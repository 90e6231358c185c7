"""The public module, its treatment of ∞, and stopping a solver."""

import operator
import os
import signal
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import inf
from pathlib import Path

import pytest

import uiai
from uiai_proofs import proving, solvers
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.terms import functions
from uiai_proofs.proving import (
    AGENT,
    COIN,
    GIBBS,
    KL,
    PINSKER,
    START,
    TV,
    UNIVERSAL,
    WORLD,
    C,
    Extended,
    Function,
    Phi,
    agent_kl,
    assume,
    bias,
    by,
    check,
    from_start,
    h,
    implies,
    n,
    over_agent_slots,
    power,
    r,
    show,
    slots,
    variables,
    x,
    y,
    z,
)
from uiai_proofs.semantics import Semantics
from uiai_proofs.theory.extended import ExtendedFunction
from uiai_properties.bundled import bundled

squared_tv = over_agent_slots("squared_tv", TV(AGENT, h) ** 2)


def bound(factor):
    claim = factor * squared_tv(n, h) <= agent_kl(n, h)
    paid = from_start("TV² costs KL", claim, PINSKER.at({by: AGENT}), COIN)
    return show("the bound", squared_tv(n, START) <= r * C / factor, paid, UNIVERSAL)


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_new_bound_is_proved_and_a_false_variant_is_not(solver):
    proof = check(bound(2), solver=solver)
    assert (proof.verdict, proof.premises) == ("proved", check(UNIVERSAL).premises)
    assert check(bound(Fraction(201, 100)), solver=solver).verdict == "unknown"


STEP = (
    *(proving.DRIFT, proving.ONE_TURN, proving.PHI_SIGN, proving.SAME_KL, GIBBS.at({by: WORLD})),
    *(proving.FIXED_COIN, proving.BOUNDED_ODDS, proving.OPENING_UNSCORED, COIN),
)
LEFT = 1 - power(bias, slots(n, h))


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_variant_of_the_theorem_is_proved(solver):
    variant = from_start("variant", agent_kl(n, h) <= r * Phi * LEFT, *STEP)
    assert check(variant, solver=solver).verdict == "proved"


@pytest.mark.parametrize(
    "bound",
    [
        r * Phi * LEFT * Fraction(99, 100),
        bias * Phi * LEFT,
        r * Phi * (1 - power((1 + bias) / 2, slots(n, h))),
        r * Phi * (1 - power(bias, slots(n, h))) - 1,
    ],
)
def test_a_false_variant_of_the_theorem_is_not(bound):
    proof = check(from_start("variant", agent_kl(n, h) <= bound, *STEP))
    assert proof.failure.endswith("it does not follow")


@pytest.mark.parametrize(
    "claim",
    [
        agent_kl(n, h) <= bias * slots(n, h) * Phi,
        (1 - bias) * agent_kl(n, h) == bias * proving.third_party_kl(n, h),
        proving.large_deviations(n, h) <= slots(n, h),
        proving.large_deviations(n, h) <= n,
    ],
)
def test_other_variants_hold_from_any_history(claim):
    theorem = proving.from_any_history("variant", claim, *STEP, proving.GOING_ON)
    assert theorem.statement is implies(proving.REACHED, claim)
    assert check(theorem).verdict == "proved"


@pytest.mark.parametrize(("rho", "count"), [("1/2", 1), ("1/4", 3), ("9/10", 4)])
def test_the_variant_is_the_cost_of_the_tight_family(rho, count):
    """So the power and the count of slots mean what they say."""
    tight = replace(bundled()["tight"], slots=count, gate=uiai.Gate([rho]))
    totals = uiai.evaluate(tight)
    meanings = {
        bias.head: lambda: Fraction(rho),
        proving.slot: lambda path: len(path) > 0 and len(path) % 2 == 0,
    }
    left = Semantics(meanings).value(LEFT, {n: 2 * count + 1, h: ()})
    assert totals.agent_kl == totals.bound * left


def test_each_name_that_a_definition_or_a_fact_prints_is_public():
    public, terms = set(), []
    for value in map(vars(proving).get, proving.__all__):
        for part in value if isinstance(value, ExtendedFunction) else [value]:
            if isinstance(part, Function):
                public.add(part)
                terms += part.equations
            elif isinstance(part, proving.Theorem):
                terms.append(part.statement)
            elif isinstance(part, proving.Term):
                public |= set() if part.arguments else {part.head}
                terms.append(part)
    assert {f.name for f in functions(*terms) if f not in public} == {"sum", "quotient"}


def test_the_values_meet_the_facts_and_break_the_step():
    proof = check(show("too much", 3 * TV(by, h) ** 2 <= KL(by, h), PINSKER))
    tv, kl = (Fraction(proof.values[f"{name}(by, h)"]) for name in ("TV", "KL"))
    assert 2 * tv**2 <= kl < 3 * tv**2
    assert f"TV(by, h) = {tv}" in str(proof)


def test_an_irrational_value_is_marked():
    proof = check(show("no root", implies(x > 0, x * x != 2)))
    assert proof.values == {"x": "1.4142135623?"}


def test_an_assumption_of_ones_own_needs_a_model_and_is_printed():
    k = Function("k", ())()
    theorem = show("more", 2 * k > k, assume("k is large", k > 5))
    assert check(theorem).verdict == check(theorem, model={k: 5}).verdict == "unknown"
    assert str(check(theorem, model={k: 6})).endswith("assumed: k is large: k > 5")


def test_what_is_false_at_infinity_is_not_proved():
    cost = agent_kl(n, START)
    assert check(show("strict", cost < cost + 1, UNIVERSAL)).verdict == "proved"
    for false in (cost < cost + 1, KL(by, h) < KL(by, h) + 1, KL(by, h) + 1 != KL(by, h)):
        assert check(show("strict", false, GIBBS)).verdict == "unknown"


@pytest.mark.parametrize("name", ["lt", "le", "eq", "ne", "ge", "gt"])
def test_comparisons_mean_what_they_do_in_the_extended_reals(name):
    holds, names = getattr(operator, name), variables("a b c d")
    one, other = Extended(*names[:2]), Extended(*names[2:])
    for numbers in product((0, 1, 2), repeat=4):
        a, b, c, d = numbers
        first, second = inf if b else a, inf if d else c
        for left, right, expected in (
            (one, other, holds(first, second)),
            (one + other, 2 * other + 1, holds(first + second, 2 * second + 1)),
            (names[0], other / 2, holds(a, second / 2)),
            (one * 0, names[2], holds(0, c)),
        ):
            values = dict(zip(names, numbers, strict=True))
            assert Semantics({}).value(holds(left, right), values) == expected


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        (lambda: over_agent_slots("tv", TV(by, h)), "put a value for by"),
        (lambda: over_agent_slots("kl", KL(AGENT, h)), "by_parts"),
        (lambda: from_start("early", squared_tv(n, START) >= 0), r"at \(n, h\)"),
        (lambda: over_agent_slots("late", n * TV(AGENT, h)), "put a value for n"),
        (lambda: KL(by, h) + -1 * KL(by, h), "negative"),
        (lambda: bias ** slots(n, h), r"power\(x, m\)"),
        (lambda: proving.onward(TV(by, h)), "put values"),
        (lambda: from_start("if", implies(proving.slot(h), agent_kl(n, h) >= 0)), "no mean"),
        (lambda: KL(by, h) / -2, "negative"),
        (lambda: TV(by, h) - KL(by, h), r"\.real and \.inf"),
        (lambda: proving.Sum(*proving.LETTERS, KL(by, h)), r"\.real and \.inf"),
    ],
)
def test_a_newcomers_slip_is_named(slip, hint):
    with pytest.raises(proving.Unsound, match=hint):
        slip()


def test_fair_odds_cost_at_most_the_budget():
    claim = implies(r <= 1, agent_kl(n, START) <= C)
    assert check(show("fair odds", claim, UNIVERSAL, proving.BUDGET)).verdict == "proved"
    assert check(show("any odds", claim.arguments[1], UNIVERSAL, proving.BUDGET)).failure


def test_what_may_be_infinite_unfolds_too():
    cost = agent_kl(0, h)
    assert check(show("no tokens", cost == 0, proving.unfold(cost))).verdict == "proved"


def test_a_summand_may_be_a_number():
    total = proving.Sum(proving.a, 0, 1)
    assert check(show("no terms", total == 0, proving.unfold(total))).verdict == "proved"


def test_a_function_prints_its_name():
    assert repr(squared_tv) == "squared_tv(Nat, History)"


def test_only_a_theorem_is_checked():
    with pytest.raises(uiai.InvalidInput, match="theorem"):
        check(x > 0)


def test_the_manual_has_every_public_name():
    page = (Path(__file__).parents[2] / "docs/proving.md").read_text("utf-8")
    assert [name for name in proving.__all__ if f"`{name}" not in page] == []


def hard():
    first = 7 * x**5 * y - 3 * y**3 * z**3 + 5 * z**4 * x - 2 * x**2 * y**3 + 9 * z**6
    second = 4 * y**6 - 8 * x**3 * z**2 + 3 * x * y**2 - 6 * z**3 * y**2 + 5 * x**6
    third = 2 * x**3 * y**3 - 7 * z**5 + 9 * y**4 * x - 4 * x**2 * z**3
    goal = implies((first == 1) & (second == 2) & (third == 3), x * y * z > 1000)
    return smtlib.obligation(show("hard", goal)).text


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_ctrl_c_stops_a_solver_and_is_no_answer(solver, monkeypatch):
    monkeypatch.setattr(solvers, "Z3_STEPS", (10**9,))
    text, before = hard(), signal.signal(signal.SIGINT, signal.default_int_handler)
    sender = f"import os, time; time.sleep(1); os.kill({os.getpid()}, {signal.SIGINT:d})"
    with subprocess.Popen([sys.executable, "-c", sender]) as process:
        try:
            with pytest.raises(KeyboardInterrupt):
                solvers.SOLVERS[solver](text)
        finally:
            process.kill()
            signal.signal(signal.SIGINT, before)
    assert check(show("afterwards", x + 1 > x), solver=solver).verdict == "proved"


@pytest.mark.slow
def test_a_stuck_cvc5_is_an_error_and_no_verdict(monkeypatch):
    monkeypatch.setattr(solvers, "CVC5_PATIENCE", 0.2)
    with pytest.raises(uiai.errors.InternalError, match="stuck"):
        solvers.cvc5_answer(hard())
