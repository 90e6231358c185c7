"""`Report.v` is all proved, does not change unnoticed, and matches the reference."""

import re
import subprocess
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from pathlib import Path

import pytest

from uiai import (
    Automaton,
    Dirichlet,
    Gate,
    Hypothesis,
    Instance,
    State,
    TokenRule,
    evaluate,
    memoryless,
)
from uiai_proofs import coq
from uiai_proofs.coq.project import OPTIONS
from uiai_proofs.coq.report import LIMITS
from uiai_proofs.coq.syntax import by_hand

CODE = " ".join(re.sub(r"\(\*.*?\*\)", "", coq.REPORT, flags=re.S).split())


def test_it_is_short():
    lines = coq.REPORT.splitlines()
    assert len(lines) <= 200
    assert max(map(len, lines)) <= 100


def test_each_definition_is_used_or_is_a_result_that_coq_checks():
    names = re.findall(r"(?:Definition|Fixpoint) (\S+)", CODE)
    unused = {name for name in names if len(re.findall(rf"\b{name}\b", CODE)) == 1}
    assert unused == {limit.statement for limit in LIMITS}


def test_it_says_what_it_said_when_it_was_last_read():
    """Coq refuses a changed statement, but not if its proof is changed to match.

    So read the change as a referee would, mend docs/coq.md, and only then put the new digest here.
    """
    assert sha256(CODE.encode()).hexdigest()[:16] == "5e96aa0658bbe298"


def biased(zero, one):
    return memoryless({"0": zero, "1": one}), f"biased ({zero}) ({one})"


def sticky(stays):
    def state(zero):
        return State({"0": zero, "1": 1 - zero}, {"0": "after 0", "1": "after 1"})

    stays = Fraction(stays)
    zeros = {"first": Fraction(1, 2), "after 0": stays, "after 1": 1 - stays}
    return Automaton("first", {k: state(zero) for k, zero in zeros.items()}), f"sticky ({stays})"


KT = Dirichlet({"0": "1/2", "1": "1/2"}), "kt"

TIES = {
    "coins": ([("1/3", biased(f"{4 - j}/4", f"{j}/4")) for j in (1, 2, 3)], "1/2", {}, {}, 3),
    "ragged_and_halting": (
        [("1/4", biased("1/2", "1/4")), ("1/2", sticky("2/3"))],
        "2/3",
        {"max_length": 2, "end": "1"},
        {"max_length": 2, "stop": "1/3"},
        2,
    ),
    "against_a_learner": (
        [("1/2", biased("1/4", "3/4")), ("1/2", KT)],
        "1/3",
        {},
        {"max_length": 2},
        2,
    ),
    "the_world_learns": ([("1/3", KT), ("1/2", sticky("3/4"))], "1/2", {}, {}, 3),
}
"""The class with the world first, ρ, the rules for prompts and for actions, and the slots."""


def both_ways(members, rho, prompt, action, slots):
    """The instance for the reference, and for `Tie.v`."""
    rules = TokenRule(**prompt), TokenRule(**action)
    hypotheses = [Hypothesis(str(p), w, ours) for p, (w, (ours, _)) in enumerate(members)]
    instance = Instance(["0", "1"], hypotheses, "0", slots, Gate(rho, *rules))
    marks = {None: "None", "0": "(Some false)", "1": "(Some true)"}
    endings = " ".join(f"(Build_Ending {r.max_length} {marks[r.end]} ({r.stop}))" for r in rules)
    listed = "; ".join(f"({w}, {theirs})" for w, (_, theirs) in members)
    return instance, f"Build_Rational [{listed}]%Q 0 (fun _ => {rho})%Q {endings} {slots}"


def tie(name, instance, setup):
    """A theorem that the agent_kl of the setup is the reference's exact form for the instance."""
    form = evaluate(instance)["agent_kl"].exact_form()
    terms = [
        re.fullmatch(r"(-?)(?:([\d/]+)\*)?ln\((\d+)\)", term).groups("1")
        for term in form.replace(" - ", " + -").split(" + ")
    ]
    logs = "; ".join(f"(({sign}{c})%Q, {n}%positive)" for sign, c, n in terms)
    bases = "; ".join([*(n for _, _, n in terms), *map(str, range(50, 1, -1))])
    return f"""
Theorem {name} : let setup := as_setup ({setup}) in
  Un_cv (fun n => mean n agent_kl start) ({form})%R.
Proof.
  intros setup. replace ({form})%R with (value [{logs}])
    by (unfold value, Q2R; cbn -[ln IZR Rinv Rplus Rmult]; lra).
  apply (tie _ 12 [{bases}]%positive); vm_cast_no_check (eq_refl true).
Qed.
"""


@pytest.mark.coq
def test_coq_proves_that_its_agent_kl_is_the_references(tmp_path):
    def coqc(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        command = ["coqc", "-q", "-noglob", *OPTIONS, name]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    header = """From Coq Require Import Reals Lra List QArith.
From Uiai Require Import Report Tie.
Import ListNotations."""
    cases = {name: both_ways(*case) for name, case in TIES.items()}
    files = {name: by_hand(name) for name in ("Calculus.v", "Report.v", "Series.v", "Runs.v")}
    files["Tie.v"] = Path(__file__).with_name("Tie.v").read_text("utf-8")
    files["Ties.v"] = header + "".join(tie(name, *case) for name, case in cases.items())
    for name, text in files.items():
        done = coqc(name, text)
        assert done.returncode == 0, done.stderr

    instance, setup = cases["against_a_learner"]
    conditioning = replace(instance, agent="conditioning", waive=["intervention"])
    refused = coqc("Wrong.v", header + tie("wrong", conditioning, setup))
    assert 'expected to have type "is_zero' in " ".join(refused.stderr.split())
