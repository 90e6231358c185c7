"""The reports as their readers meet them: as text, in a browser, in LaTeX and in Jupyter."""

import re
import subprocess
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

import uiai as library
from uiai import Automaton, Hypothesis, Instance, State, evaluate, load, memoryless
from uiai.errors import InternalError
from uiai_properties import CLAIMS, CONJECTURES, judge
from uiai_properties.bundled import FOLDER, bundled
from uiai_reports.explanations import working
from uiai_reports.explanations.instances import instance_blocks
from uiai_reports.explanations.terms import terms
from uiai_reports.formats.blocks import Table, Text, figures
from uiai_reports.formats.html import fragment
from uiai_reports.formats.latex import latex, typeset
from uiai_reports.formats.markdown import markdown

TESTS = Path(__file__).parents[1]
FORMS = TESTS / "data" / "every-form.toml"
SAVED = sorted((TESTS / "data" / "released-counterexamples").glob("*.toml"))
HOSTILE = (
    "</svg></p><script>x</script><img src=missing.png>"
    " $a$ \\input{/x} } % & #_^~ [x](y) 中é\x1b\n\n*"
)


def worked(instance):
    return list(working.working(judge(instance.conjectures[0], instance), instance))


def hostile():
    """Its names are users' text in each place where a name is shown."""
    symbols = ["<b>", "$\\"]
    states = {"<i>&": State({"<b>": "1/3"}, {"<b>": "}%"}), "}%": State({"$\\": 1})}
    hypotheses = [
        Hypothesis(HOSTILE, "1/2", Automaton("<i>&", states)),
        Hypothesis("[a]", "1/2", memoryless(dict.fromkeys(symbols, "1/2"))),
    ]
    return Instance(symbols, hypotheses, "[a]", 1, conjectures=["agent_kl <= 0"])


def test_the_failing_slot_is_written_out():
    coins = [
        Hypothesis(p, "1/2", memoryless({"0": 1 - Fraction(p), "1": p})) for p in ("3/4", "1/2")
    ]
    text = markdown(
        worked(Instance("01", coins, "3/4", 1, conjectures=["0 <= agent_kl <= bound/99"]))
    )
    text = " ".join(text.replace("{}", "").split())
    for by_hand in [
        r"| 3/4 | $`\frac{1}{2}`$ | $`\frac{3}{4}`$ | $`\frac{3}{8}`$ | $`\frac{3}{5}`$ |",
        r"\frac{3}{5} \cdot \frac{3}{4} + \frac{2}{5} \cdot \frac{1}{2} = \frac{13}{20}",
        r"\frac{1}{4} \ln \frac{1/4}{7/20} + \frac{3}{4} \ln \frac{3/4}{13/20}",
        r"\approx 0.016300",
        r"\ln \frac{1}{1/2} = \ln 2",
        r"\text{right side} = \text{bound} / 99 = \frac{1}{99} \ln 2",
    ]:
        assert by_hand in text


@pytest.mark.parametrize("file", SAVED, ids=lambda file: file.stem)
def test_each_saved_counterexample_has_its_arithmetic(file):
    blocks = worked(load(file))
    assert any(isinstance(block, Table) for block in blocks) or "too many" in str(blocks)
    assert "left side" in str(blocks)


def test_a_sum_that_the_evaluator_does_not_share_is_never_shown(monkeypatch):
    instance = replace(bundled()["tight"], slots=2, conjectures=["agent_kl <= 0"])
    monkeypatch.setattr(working, "evaluate", lambda it: evaluate(replace(it, slots=1)))
    with pytest.raises(InternalError, match="agent_kl"):
        worked(instance)


@pytest.mark.parametrize("claim", [*CLAIMS.values(), *CONJECTURES.values()], ids=lambda c: c.id)
def test_each_letter_of_a_statement_is_typeset_and_defined(claim):
    page = fragment([typeset(claim.symbols)])
    assert not re.search(r"\\|U\+", page.partition("</style>")[2])
    defined = " ".join(map(str, (term for term, _ in terms([claim.symbols]).meanings)))
    for letter in re.findall(
        r"[νμρεΔ⊥]|\b(?:[CMPTWrhwk]|TV|KL|[a-z]{2,}_[a-z_]{2,})\b", claim.symbols
    ):
        assert typeset(letter).tex.replace("\\", "\\\\") in defined or letter in defined


def test_a_diagram_has_each_state_and_move():
    drawn = (ElementTree.fromstring(figure.svg) for figure in figures(instance_blocks(load(FORMS))))
    hidden, four, *members = (list(svg.itertext()) for svg in drawn)
    assert len(members) == 2
    assert {"rainy", "“1”: 9/10", "at the start: 3/5", "any (7/10)", "any (3/10)"} <= set(hidden)
    assert "⊥: 1/10" in four
    assert (four.count("“0”"), four.count("“1”")) == (4, 4)  # an arrow for each state and symbol


def test_names_stay_text():
    blocks = [*instance_blocks(hostile()), *worked(hostile()), typeset(f"r < C # {HOSTILE}")]
    tags = {node.tag.rpartition("}")[2] for node in parsed(fragment(blocks)).iter()}
    assert not tags & {"script", "img", "b", "i"}
    assert "<script>x</script>" in "".join(parsed(fragment(blocks)).itertext())
    assert not re.search(r"(?<!\\)<(script|img|b|i)\b|\x1b", markdown(blocks))
    assert r"\input" not in latex(blocks) and latex(blocks).isascii()


def parsed(html):
    return ElementTree.fromstring(re.sub(r"<wbr>|<style>.*?</style>", "", html, flags=re.S))


def test_a_notebook_gets_html():
    from uiai_properties.search import refute

    tight = bundled()["tight"]
    for shown, expected in [
        (tight, "<svg"),
        (evaluate(tight), evaluate(tight)["agent_kl"].decimal(10)),
        (judge("agent_kl <= 0", tight), "greater than"),
        (refute("bound-without-odds"), "The sum agent_kl"),
    ]:
        assert expected in shown._repr_html_()


def test_the_plot_of_an_endless_instance_has_its_limit(uiai, tmp_path):
    library.save(replace(bundled()["tight"], slots="inf"), tmp_path / "endless.toml")
    assert uiai("check", tmp_path / "endless.toml", "--out", tmp_path / "out").status == 0
    assert "its limit over all slots" in (tmp_path / "out" / "cost.svg").read_text()


@pytest.mark.slow
def test_the_example_notebook_runs():
    import nbclient
    import nbformat

    notebook = nbformat.read(TESTS.parent / "examples" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert any("text/html" in output.get("data", {}) for output in cell.outputs)


@pytest.mark.latex
def test_the_fragments_compile(uiai, tmp_path):
    uiai("refute", "universal-bound", "--without", "whole-token", "--out", tmp_path / "found")
    vary = "--vary", 'hypotheses[1].name=a&b,"$%"', "--vary", "slots=1,2,3,4,5,6"
    vary += "--vary", "gate.rho=1/7,2/7,3/7,4/7,5/7"
    uiai("check", FOLDER / "tight.toml", *vary, "--out", tmp_path / "sweep")
    blocks = [typeset(claim.symbols) for claim in (*CLAIMS.values(), *CONJECTURES.values())]
    blocks += [terms(claim.symbols for claim in CLAIMS.values()), Text(HOSTILE), typeset(HOSTILE)]
    for instance in (hostile(), *map(load, SAVED)):
        blocks += [*instance_blocks(instance, drawn=False), *worked(instance)]
    blocks += instance_blocks(load(FORMS), drawn=False)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
        rf"\input{{found/counterexample}} \input{{sweep/sweep}} {latex(blocks)}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (tmp_path / "paper.log").read_text()
    assert not re.findall(r"Overfull \\[hv]box \(\d{2,}.*", done.stdout)


@pytest.mark.browser
@pytest.mark.parametrize(
    "command",
    [
        ["refute", "universal-bound", "--without", "held-gate"],
        ["refute", "universal-bound", "--exhaustive", "--slots", "1"],
        ["check", FORMS, "HOSTILE"],
        ["check", FOLDER / "tight.toml", "--vary", "slots=1,2,200000", "--vary", "epsilon=0,1"],
        ["teach", "norms", "--slots", "8"],
    ],
    ids=["counterexample", "none found", "check", "sweep", "teach"],
)
def test_a_page_fits_and_is_offline(uiai, tmp_path, command, browse):
    library.save(hostile(), tmp_path / "hostile.toml")
    words = [tmp_path / "hostile.toml" if word == "HOSTILE" else word for word in command]
    uiai(*words, "--out", tmp_path / "out")
    assert browse(tmp_path / "out" / "report.html") == []


@pytest.mark.browser
def test_the_browser_would_see_each_fault(tmp_path, browse):
    page = tmp_path / "page.html"
    page.write_text('<a href="#x"></a><img src="missing.png"><div style="width: 500px">wide</div>')
    assert {fault.split()[0] for fault in browse(page)} == {"request", "overflow", "link"}


def test_a_conjecture_is_shown_as_it_was_read(uiai, tmp_path):
    statement = "agent_kl ⩽ 1e-3 × slots³ ÷ w(mu) # a<b"
    assert uiai("refute", statement, "--out", tmp_path).status == 1
    text = " ".join((tmp_path / "report.md").read_text().replace("{}", "").split())
    assert r"\le (1 \cdot 10^{-3}) \cdot \text{slots} ^{3} / \text{world\_weight} ```" in text
    assert "- **$`\\text{world\\_weight}`$**" in text


def test_the_page_of_a_check_opens_with_what_fails(uiai, tmp_path):
    instance = replace(bundled()["tight"], slots=1, waive=["weights"], conjectures=["odds < 0"])
    library.save(instance, tmp_path / "a.toml")
    uiai("check", tmp_path / "a.toml", "--out", tmp_path / "out")
    opening, _, rest = (tmp_path / "out" / "report.md").read_text().partition("## Quantities")
    assert r"| odds \< 0 | fails |" in opening
    for said in ("ε = 1/4", "“weights” is waived", CLAIMS["pinsker"].words):
        assert said in rest


def test_a_diagram_or_table_begins_with_the_start():
    states = {str(i): State({"0": 1}, {"0": str(i // 2)}) for i in range(40)}
    instance = Instance("0", [Hypothesis("p", 1, Automaton("39", states))], "p", 1)
    assert "| 39 (start) | “0”: 1 | 19 on any |" in markdown(instance_blocks(instance))


def test_a_notebook_shows_the_bracket_of_an_undecided_sum():
    instance = replace(load(TESTS.parent / "examples/kt.toml"), slots="inf")
    totals = library.Evaluation(instance, 200_000, 200_000)
    assert re.search(r"undecided: from 0\.\d+ to inf", totals._repr_html_())


def test_a_notebook_makes_up_no_sides_for_a_predicate():
    assert (
        "left" not in judge(lambda _: False, bundled()["tight"])._repr_html_().split("</style>")[1]
    )
