import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import uiai as library
from uiai.model.runs import expectation

EXAMPLES = Path(__file__).parents[2] / "examples"
ASKED = {
    "format": 1,
    "alphabet": ["0", "1"],
    "world": "(read+1)",
    "slots": 2,
    "gate": {"rho": "1/2"},
    "programs": {"bits": 10, "steps": 2},
}
LONG = {"program": "if more then read + again else 0", "steps": 9}


@pytest.mark.slow
def test_the_example_checks_against_a_listed_world(uiai):
    done = uiai("check", EXAMPLES / "programs.toml", "--json")
    record = json.loads(done.out)
    assert done.status == 0
    assert {c["id"]: c["verdict"] for c in record["claims"]}["universal-bound"] == "holds"
    assert 0 < float(record["quantities"]["halted"]["value"]) < 1


def test_the_evaluator_agrees_with_the_literal_runs():
    instance = library.from_document(ASKED)
    literal = expectation(instance, lambda step: step.laws.kl if step.scored else 0)
    assert 0 < library.evaluate(instance).agent_kl == literal


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"world": LONG},
        {"world": "mine", "hypotheses": [{"name": "mine", "weight": "1/8", **LONG}]},
        {"hypotheses": [{"name": "coin", "weight": "1/8", "emit": {"1": "1/3"}}]},
    ],
)
@pytest.mark.parametrize("syntax", ["toml", "json"])
def test_a_file_is_written_back_as_it_was_asked_for(changes, syntax):
    text = library.dumps(library.from_document(ASKED | changes), syntax)
    assert library.to_document(library.loads(text)) == ASKED | changes


def test_part_of_a_class_is_written_program_by_program():
    whole = library.from_document(ASKED)
    part = replace(whole, hypotheses=[p for p in whole.hypotheses if p.name != "flip"])
    assert "programs" not in library.to_document(part)
    again = library.loads(library.dumps(part))
    assert library.evaluate(again).agent_kl == library.evaluate(part).agent_kl


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"world": "read + read + 1"}, "world: .* is not listed, as it has 15 bits"),
        ({"world": "reed"}, "world: character 1 .* the nearest is 'read'"),
        ({"world": {"program": "read"}}, "world: give both `program` and `steps`"),
        ({"programs": {"bits": 40, "steps": 2}}, "programs: bits: .* the limit is"),
        ({"programs": {"bits": 10, "steps": -1}}, "programs.steps: .* from 0 up"),
        ({"programs": {"bits": 10, "step": 1}}, "programs: unknown key 'step'.*'steps'"),
        ({"hypotheses": [{"name": "more", "weight": "1/2", "emit": {}}]}, "have the name 'more'"),
    ],
)
def test_errors_name_their_place(changes, cause):
    with pytest.raises(library.UiaiError, match=cause):
        library.from_document(ASKED | changes)


def test_programs_that_number_the_symbols_otherwise_are_not_written():
    with pytest.raises(library.InvalidInput, match="in its order"):
        library.dumps(replace(library.from_document(ASKED), alphabet=["1", "0"]))


def test_an_ordinary_check_loads_none_of_this():
    script = (
        "import sys, uiai, uiai_properties;"
        f"uiai_properties.judge_all(uiai.load({str(EXAMPLES / 'biased-coins.toml')!r}));"
        "print([m for m in ('uiai.universal', 'uiai.imitation', 'hypothesis') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
