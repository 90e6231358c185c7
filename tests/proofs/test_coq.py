"""Coq accepts the project, and refuses what is false, contradictory or merely assumed."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from uiai import InvalidInput
from uiai_proofs import coq, prove
from uiai_proofs import proving as P
from uiai_proofs.coq import running
from uiai_proofs.coq.project import OPTIONS, project
from uiai_proofs.coq.steps import Steps
from uiai_proofs.coq.syntax import Syntax
from uiai_proofs.proving import (
    AGENT,
    KL,
    TV,
    assume,
    by,
    check,
    h,
    implies,
    n,
    show,
    x,
    y,
    z,
)
from uiai_properties import CLAIMS

LIMITS = [
    "posterior-sampling",
    "counterfactual-is-third-party",
    "transfer-identity",
    "transfer-inequality",
    "third-party-bound",
    "universal-bound",
    "markov-step",
    "finite-mistakes",
    "deviation-bound",
    "deviation-tail",
    "mistake-bound",
    "function-imitation",
    "preference-pluralism",
    "premises-consistent",
]
COIN_ONLY = {P.rho(h): 0}
"""A model of one's own keeps the built-in one's positive KL, and its cost, out of a project."""


def gaps(statement):
    steps = Steps(Syntax())
    steps.applied(show("it", statement))
    return steps.gaps


@pytest.mark.parametrize(
    "true, false",
    [
        (implies((x < y) & (y <= z), x < z), implies((x <= y) & (y <= z), x < z)),
        (implies((z > 0) & (x * z == y * z), x == y), implies((z >= 0) & (x * z == y * z), x == y)),
        (abs(x * y) == abs(x) * abs(y), abs(x + y) == abs(x) + abs(y)),
        (x * x + x * y + y * y >= 0, x * x + 3 * x * y + y * y >= 0),
        (x * x - x + 1 > 0, x * x - 2 * x + 1 > 0),
        (implies((x >= 0) & (x * x * x < 1), x < 1), implies(x * x * x < 1, x * x < 1)),
        (implies(x * x + y * y <= 1, 2 * x * y <= 1), implies(x * x + y * y <= 1, 3 * x * y <= 1)),
        (n * n + n >= 0, n > 0),
    ],
)
def test_only_a_true_step_gets_a_certificate(true, false):
    assert gaps(true) == []
    assert gaps(false) == ["it: it does not follow"]


def test_what_is_no_list_of_proofs_is_refused(tmp_path):
    own = check(P.COIN, model=COIN_ONLY)
    for given in ([], ["pinsker"], own, [own, *prove(["pinsker"])]):
        with pytest.raises(InvalidInput, match="proofs: "):
            coq.export(given, tmp_path / "project")
    assert not (tmp_path / "project").exists()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, coq.export(prove(), folder)


@pytest.mark.coq
def test_coq_accepts_every_claim_and_the_limits(whole):
    folder, outcome = whole
    assert (outcome.verdict, outcome.failure) == ("accepted", None)
    assert {(p.verdict, p.solver) for p in outcome.proofs} == {("proved", "coq")}
    assert {p.claim for p in outcome.proofs if p.scope == "every"} >= set(CLAIMS)
    assert [p.claim for p in outcome.proofs if p.scope == "infinite"] == LIMITS
    for path in folder.glob("*.v"):
        assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Unset)\b", path.read_text("utf-8"))


@pytest.mark.coq
def test_the_rows_quote_the_file_in_the_repository(whole):
    folder, outcome = whole
    kept = Path(coq.__file__).with_name("Report.v")
    assert (folder / "Report.v").read_bytes() == kept.read_bytes()
    rows = {p.claim: p for p in outcome.proofs if p.scope == "infinite"}
    assert all(f"\n{row.statement}\n" in coq.REPORT for row in rows.values())
    assert rows["universal-bound"].statement.endswith("mean_at_most agent_kl (r * C).")
    assert "mean_at_most agent_kl D" in rows["preference-pluralism"].statement
    assert "world-in-class" in rows["finite-mistakes"].premises


@pytest.mark.coq
def test_each_theorem_is_the_one_stated(whole):
    folder, outcome = whole
    script = ["Require Import Uiai.Claims.", "Check premises_consistent."]
    for name in (claim.replace("-", "_") for claim in CLAIMS):
        script.append(f"Check {name} : forall model : Model, Statements.{name}.")
    for row in outcome.proofs:
        if row.scope == "infinite":
            name = row.claim.replace("-", "_")
            quoted = re.findall(r"Definition (\w+)", row.statement)[-1]
            script.append(f"Check {name}_infinite : Report.{quoted}.")
    (folder / "Each.v").write_text("\n".join(script))
    done = subprocess.run(["coqc", *OPTIONS, "Each.v"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.coq
def test_a_theorem_of_ones_own(tmp_path):
    """Its names clash with Coq's and ours, and its terms take each of the rarer ways across."""
    m, (other,) = P.variables("m", "Nat")[0], P.variables("in", "Bool")
    limit = P.Function("sum", ("Nat", "Bool"))
    enough = assume('the limit is *) "enough"', limit(m, other) >= m)
    whole = P.when(x > 0, 2 * n, n + 3)
    division = P.define("division", (x,), x / 2)
    facts = enough.at({m: whole, other: AGENT}), P.unfold(division(x)), P.equals(P.ln(y), y, n, z)
    goal = (limit(whole, AGENT) >= n) & (2 * division(x) == x) & implies(z == n, P.ln(n) == P.ln(z))
    disc = show("it takes a square", implies(x * x + y * y <= 1, 2 * x * y <= 1))
    (k,) = P.variables("k", "Nat")
    count = P.Sum(P.a, k, 1)
    unfolded = [P.unfold(count.at({k: at})) for at in (0, k + 1)]
    counted = P.induct("a count", k, count == k, unfolded, lambda less: [less, *unfolded])
    goal &= disc.statement & counted.statement
    first = show("universal-bound", goal, *facts, disc, counted)
    proof = check(first, model={limit(m, other): m})
    outcome = coq.export([proof], tmp_path)
    assert (proof.verdict, outcome.verdict, outcome.failure) == ("proved", "accepted", None)
    assert [p.scope for p in outcome.proofs] == ["every"]


def assert_refused(proof, folder, where):
    outcome = coq.export([proof], folder)
    assert outcome.verdict == "refused"
    assert where in outcome.failure
    assert [(p.verdict, p.scope) for p in outcome.proofs] == [("unknown", "every")]


@pytest.mark.coq
def test_a_false_variant_is_refused_whatever_the_solver_said(tmp_path):
    false = show("a better constant", 3 * TV(by, h) ** 2 <= KL(by, h), P.PINSKER)
    proof = check(false, model={})
    assert proof.verdict == "unknown"
    assert_refused(replace(proof, verdict="proved", failure=None), tmp_path, "a better constant")


@pytest.mark.coq
def test_a_contradictory_assumption_is_refused_whatever_the_solver_said(tmp_path):
    slip = assume("ρ is large", P.rho(h) > 1)
    proof = check(show("absurd", x == x + 1, slip, P.COIN), model=COIN_ONLY)
    assert proof.verdict == "unknown"
    assert_refused(replace(proof, verdict="proved", failure=None), tmp_path, "ρ is large")


@pytest.mark.coq
@pytest.mark.parametrize(
    "name, old, new, where",
    [
        ("Statements.v", "ρ h <= 2.", "ρ h <= 1/2.", "Claims.v, line"),
        (
            "Claims.v",
            r"Proof\. exact \(\(fun c.*",
            "Admitted.",
            "rest on Claims.premises_consistent",
        ),
    ],
)
def test_a_proof_of_less_than_is_stated_is_refused(name, old, new, where, tmp_path, monkeypatch):
    proof = check(show("a bound", P.rho(h) <= 2, P.COIN), model=COIN_ONLY)
    made = project([proof])
    text, changes = re.subn(old, new, made.files[name])
    assert changes == 1
    changed = replace(made, files={**made.files, name: text})
    monkeypatch.setattr(running, "project", lambda _: changed)
    assert_refused(proof, tmp_path, where)


MANUAL = (Path(__file__).parents[2] / "docs/coq.md").read_text("utf-8")


@pytest.mark.coq
def test_the_manual_quotes_the_project(whole):
    *limits, finite = re.findall(r"```coq\n(.*?)```", MANUAL, re.S)
    assert limits and all(quoted in coq.REPORT for quoted in limits)
    assert finite in (whole[0] / "Claims.v").read_text("utf-8")
    assert all(f"`{axiom.split('.')[-1]}`" in MANUAL for axiom in whole[1].axioms)


@pytest.mark.coq
def test_the_example_in_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```py\n(.*?)```", MANUAL, re.S)
    exec(example, {})
    assert "Theorem squared_tv_bound :" in Path("mine/Claims.v").read_text("utf-8")
