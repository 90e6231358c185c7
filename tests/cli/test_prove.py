import json

import pytest

from uiai_proofs import checking, solvers


def test_all_claims_in_one_table(uiai):
    result = uiai("prove")
    assert result.status == 0
    rows = [line.split() for line in result.out.splitlines()]
    assert any(row[:2] == ["universal-bound", "proved"] and row[3:] == ["every"] for row in rows)
    assert any(row[:2] == ["premises-consistent", "proved"] for row in rows)


def test_one_claim_shows_its_scope_lemmas_and_what_is_trusted(uiai):
    result = uiai("prove", "pinsker")
    assert result.status == 0
    for part in ("Scope: every", "2·TV(by, h)·TV(by, h) ≤ KL(by, h)", "the Padé bound", "Trusted"):
        assert part in result.out


def test_the_formulas_come_with_their_notation_and_one_mean_value_theorem(uiai):
    out = uiai("prove", "gibbs").out
    assert "T(by, h, a): the world's law" in out
    assert "move(" not in out
    assert out.count("[mean value theorem]") == 1


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_json(uiai, solver):
    result = uiai("prove", "markov-step", "markov-step", "--json", "--solver", solver)
    (proof,) = json.loads(result.out)["proofs"]
    expected = {"claim": "markov-step", "verdict": "proved", "scope": "every", "solver": solver}
    assert result.status == 0
    assert expected.items() <= proof.items()


def test_export_writes_one_standalone_file_per_obligation(uiai, tmp_path):
    for _again in range(2):
        result = uiai("prove", "gibbs", "--json", "--export", tmp_path)
        assert result.status == 0
    files = [path.read_text("utf-8") for path in tmp_path.glob("*.smt2")]
    assert len(files) == json.loads(result.out)["proofs"][0]["obligations"]
    for content in files:
        assert content.startswith("; gibbs")
        assert "(set-logic QF_NRA)" in content
        assert solvers.z3_answer(content) == "unsat"
    for source in ("[induction hypothesis]", "[assumed: division]", "[definition of kl]"):
        assert source in "".join(files)


def test_export_leaves_other_files_alone(uiai, tmp_path):
    mine = tmp_path / "gibbs.every.001.smt2"
    mine.write_text("mine")
    assert uiai("prove", "gibbs", "--export", tmp_path).status == 2
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pinsk"], "the nearest is 'pinsker'"),
        (["--solver", "cvc4"], "the nearest is 'cvc5'"),
        (["pathwise-bound"], "uiai refute pathwise-bound"),
    ],
)
def test_bad_input(uiai, arguments, message):
    result = uiai("prove", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(("solver", "package"), [("cvc5", "cvc5"), ("z3", "z3-solver")])
def test_a_missing_solver_is_named(uiai, monkeypatch, solver, package):
    monkeypatch.setattr(checking, "checker", checking.Checker)
    monkeypatch.setattr(solvers, "find_spec", lambda name: None)
    result = uiai("prove", "--solver", solver)
    assert result.status == 2
    assert f"`pip install {package}`" in result.err


def test_a_solver_that_gives_up_exits_with_3(uiai, monkeypatch):
    monkeypatch.setattr(checking, "checker", checking.Checker)
    monkeypatch.setattr(solvers, "Z3_STEPS", (1,))
    result = uiai("prove", "gibbs")
    assert result.status == 3
    assert "gibbs: unknown" in result.out
    assert "z3 gave up" in result.out
