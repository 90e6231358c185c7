"""What `uiai prove --coq` says, whatever coqc does. Scripts stand in for coqc here."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from uiai_proofs.coq import running
from uiai_proofs.coq.project import Project
from uiai_properties import CLAIMS

AXIOMS = "printf 'Axioms:\\nClassical_Prop.classic : forall P,\\n  P\\n%s'"
ERROR = "printf 'File \"./Claims.v\", line 7, characters 0-5:\\nError:\\n%s\\n' >&2; exit 1"
STATED = "Definition universal_bound_on_actions := whatever\n  the file says."


@pytest.fixture
def coqc(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "coqc").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "coqc").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


@pytest.fixture
def prove(uiai, coqc, tmp_path, monkeypatch):
    files = {"Claims.v": "", "Report.v": f"(* before *)\n{STATED}\nDefinition after := 0.\n"}
    monkeypatch.setattr(running, "project", lambda _: Project(files, ()))
    return lambda *more: uiai("prove", "universal-bound", "--coq", tmp_path / "project", *more)


def scopes(result):
    return [(p["scope"], p["solver"], p["verdict"]) for p in json.loads(result.out)["proofs"]]


def test_without_coq_no_scope_is_infinite_and_the_command_says_how(uiai):
    result = uiai("prove")
    rows = [line.split() for line in result.out.splitlines() if " proved " in line]
    assert {row[0] for row in rows} >= set(CLAIMS)
    assert {row[-1] for row in rows} == {"every"}
    assert "uiai prove --coq DIR" in result.out


def test_the_scope_is_infinite_once_coq_has_accepted(prove, coqc):
    coqc(AXIOMS % "")
    result = prove("--json")
    assert result.status == 0
    assert scopes(result) == [("every", "z3", "proved"), ("infinite", "coq", "proved")]
    trusted = str(json.loads(result.out)["trusted"])
    assert "Report.v" in trusted and "Statements.v" in trusted


def test_a_row_quotes_the_file_that_coq_read(prove, coqc):
    coqc(AXIOMS % "")
    assert json.loads(prove("--json").out)["proofs"][-1]["statement"] == STATED
    assert " ".join(STATED.split()) in " ".join(prove().out.split())


def test_with_no_coqc_the_project_is_only_written(prove, tmp_path):
    result = prove("--json")
    assert (result.status, scopes(result)) == (0, [("every", "z3", "proved")])
    assert json.loads(result.out)["coq"]["verdict"] == "not-run"
    assert (tmp_path / "project/Claims.v").exists()
    assert "Coq has checked nothing" in prove().out


@pytest.mark.parametrize(
    "script, where",
    [
        (ERROR % "No such goal.", "Claims.v, line 7: No such goal."),
        (AXIOMS % "Bounds.wish : False", "rest on Bounds.wish"),
    ],
)
def test_a_refusal_is_undecided(prove, coqc, script, where):
    coqc(script)
    result = prove("--json")
    assert (result.status, scopes(result)) == (3, [("every", "z3", "proved")])
    assert where in prove().out


@pytest.mark.parametrize(
    "script",
    ["exit 0", "exit 1", "kill -9 $$", ERROR % "Out of memory.", ERROR % "Cannot find a library"],
)
def test_a_coqc_that_breaks_gives_no_verdict(prove, coqc, script):
    coqc(script)
    result = prove()
    assert (result.status, result.out) == (4, "")
    assert "coqc" in result.err


def test_other_files_are_left_alone(prove, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/Claims.v").write_text("mine")
    assert prove().status == 2
    assert (tmp_path / "project/Claims.v").read_text() == "mine"


def test_coq_checks_what_this_run_wrote(prove, coqc, tmp_path):
    """Another run into the same folder must not lend this one its verdict."""
    other = (
        "import pathlib, uiai.files.saving as saving; "
        f"saving.write_folder(pathlib.Path('{tmp_path}/project'), {{'Claims.v': 'true'}})"
    )
    verdict = f"if test -s Claims.v; then {AXIOMS % ''}; else {ERROR % 'No.'}; fi"
    coqc(f'{sys.executable} -c "{other}"; {verdict}')
    assert scopes(prove("--json")) == [("every", "z3", "proved")]


def test_no_compiled_file_outlives_its_source(prove, tmp_path):
    prove()
    (tmp_path / "project/Claims.vo").write_text("of an earlier run")
    assert prove().status == 0
    assert not (tmp_path / "project/Claims.vo").exists()


def test_coq_does_not_vouch_for_a_file_that_was_edited_meanwhile(prove, coqc, tmp_path):
    coqc(f"echo edited > {tmp_path}/project/Claims.v; {AXIOMS % ''}")
    result = prove()
    assert (result.status, result.out) == (2, "")
    assert "Claims.v" in result.err


@pytest.mark.slow
def test_a_signal_stops_coqc_too(coqc, tmp_path):
    coqc(f"echo $$ > {tmp_path}/pid; exec {sys.executable} -c 'import time; time.sleep(600)'")
    command = [
        sys.executable,
        "-m",
        "uiai_cli",
        "prove",
        "dominance",
        "--coq",
        tmp_path / "project",
    ]
    pid = tmp_path / "pid"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode in (-signal.SIGTERM, 128 + signal.SIGTERM)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_a_compiled_file_of_the_users_own_is_kept(prove, coqc, tmp_path):
    coqc(AXIOMS % "")
    (tmp_path / "project").mkdir()
    (mine := tmp_path / "project/Claims.vo").write_text("mine")
    assert (prove().status, mine.read_text()) == (2, "mine")
