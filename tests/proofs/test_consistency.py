"""The assumptions hold together, and a slip in any of them is refused."""

import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import uiai
import uiai_proofs
from uiai_proofs import prove
from uiai_proofs.catalogue import PROPOSITIONS
from uiai_proofs.consistency import CONSISTENT, TIGHT, WITNESSES, c
from uiai_proofs.kernel.rules import assumptions
from uiai_proofs.proving import (
    START,
    Function,
    W,
    agent_kl,
    assume,
    check,
    h,
    n,
    p,
    r,
    show,
    w,
    when,
    x,
    y,
)
from uiai_proofs.semantics import Semantics
from uiai_proofs.theory import calculus
from uiai_proofs.theory.premises import premise_ids


def test_one_model_meets_every_assumption_and_premise():
    assert (prove()[-1].claim, prove()[-1].verdict) == ("premises-consistent", "proved")
    used = assumptions(*(theorem for each in PROPOSITIONS.values() for theorem in each.theorems))
    shown = {theorem.statement for theorem in CONSISTENT.theorems}
    assert all(each in calculus.AXIOMS or each.statement in shown for each in used)
    assert set(assumptions(*CONSISTENT.theorems)) <= {*TIGHT.pins.values(), *calculus.AXIOMS}
    assert premise_ids(*WITNESSES) == set(uiai.model.standard.PREMISES)


def test_the_model_has_the_tight_familys_cost():
    def meaning(left, right):
        return lambda *at: semantics.value(right, dict(zip(left.arguments, at, strict=True)))

    sides = [pin.statement.arguments for pin in TIGHT.pins.values()]
    meanings = {left.head: meaning(left, right) for left, right in sides}
    semantics = Semantics(meanings | {c.head: lambda: Fraction(1, 3)})
    rho = Fraction(1, 3)
    assert semantics.value(agent_kl.real(5, START), {}) == (rho + rho**2) * uiai.ln(2)


@pytest.mark.parametrize("assumption", WITNESSES, ids=lambda each: each.name)
def test_an_assumption_and_its_opposite_prove_nothing(assumption):
    opposite = assume("opposite", ~assumption.statement)
    proof = check(show("0 = 1", x == x + 1, assumption, opposite))
    assert proof.verdict == "unknown"
    assert proof.failure.startswith("the assumption [opposite]")


def test_a_contradiction_that_no_single_step_sees_is_refused():
    slip = assume("each weight is above the next", w(p) >= w(p + 1) + 1)
    proof = check(show("falling", w(n) > w(n + 1), slip.at({p: n})))
    assert "may contradict" in proof.failure


def test_a_slip_in_a_fact_about_the_reals_is_refused():
    slip = assume("division", x / y * y == x)
    calculus.AXIOMS.append(slip)
    try:
        proof = check(show("0 = 1", r == r + 1, slip.at({x: 1, y: 0})))
    finally:
        calculus.AXIOMS.pop()
    assert (proof.failure, proof.values["y"]) == ("division: it is false of the real numbers", "0")


f, g = Function("f", ("Nat",)), Function("g", (), "Nat")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({f(n): f(n) + 1}, "circular"),
        ({f(n): g(), g(): when(f(0) > 0, 0, 1)}, "circular"),
        ({w(p): W}, "circular"),
        ({f(n): 0, f(p): 1}, "twice"),
        ({f(0): 1}, "distinct variables"),
        ({f(n): p}, "no other variable"),
        ({g(): -1}, "Nat"),
        ({calculus.ln(x): 0}, "not an undefined function"),
        ({agent_kl.real(n, h): 0}, "not an undefined function"),
        ([f(n)], "dict"),
    ],
)
def test_a_model_cannot_itself_be_contradictory(model, message):
    with pytest.raises(uiai.InvalidInput, match=message):
        check(show("true", x == x), model=model)


SLIPS = [
    ("theory/mixture.py", "w(p) > 0)", "(w(p) > 0) & (w(p) > 2 * w(p + 1) + 1))"),
    ("theory/mixture.py", "row <= 1)", "row <= nu(p + 1, h, a) - 1)"),
    ("theory/process.py", "(mu < N)", "(mu < N) & (p < N)"),
    ("theory/process.py", "agent_move) <= rho(h))", "agent_move) < rho(h))"),
    ("theory/arithmetic.py", "implies(y != 0, x / y * y == x)", "x / y * y == x"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("file", "right", "wrong"), SLIPS)
def test_the_command_fails_after_a_slip_in_the_source(file, right, wrong, tmp_path):
    copy = shutil.copytree(Path(uiai_proofs.__file__).parent, tmp_path / "uiai_proofs")
    source = (copy / file).read_text("utf-8")
    assert right in source
    (copy / file).write_text(source.replace(right, wrong), "utf-8")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-m", "uiai_cli", "prove", "premises-consistent", "universal-bound"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert done.returncode == 3
    assert b"premises-consistent: unknown" in done.stdout
    assert b"universal-bound: unknown" in done.stdout
