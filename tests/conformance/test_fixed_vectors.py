import json
import re
from pathlib import Path

import jsonschema
import pytest

from uiai_properties.conformance import FAULTS, FLOAT64
from uiai_properties.conformance.checks import all_checks, packaged, vectors_text
from uiai_properties.conformance.judging import Answer

DOCUMENT = json.loads(packaged("vectors.json"))
CHECKS = [check for check in all_checks() if not check.is_family]


def test_the_checked_in_vectors_are_what_the_reference_gives():
    # To renew the replies, write `uiai vectors --out` to a new file and move it over vectors.json.
    assert packaged("vectors.json") == vectors_text()


def test_released_vectors_keep_their_requests_and_replies():
    stored = json.loads((Path(__file__).parents[1] / "data" / "vectors-0.1.json").read_text())
    assert all(vector in DOCUMENT["vectors"] for vector in stored["vectors"])


def test_they_follow_their_schema():
    schema = json.loads(packaged("vectors.schema.json"))
    jsonschema.validate(DOCUMENT, schema)
    broken = {**DOCUMENT["vectors"][0], "request": {"op": "weigh"}}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"format": 1, "vectors": [broken]}, schema)


def test_no_id_is_used_twice_and_each_need_is_a_vector():
    ids = [check.id for check in all_checks()]
    assert len(set(ids)) == len(ids)
    assert {f"{check.op}/{check.needs}" for check in all_checks() if check.needs} <= set(ids)


def test_each_exposes_the_fault_that_it_names():
    for check in CHECKS:
        if check.fault:
            question = check.question(0)
            forms = (form for form in FAULTS[check.fault].forms if check.op in form.ops)
            replies = filter(None, (form.reply(question) for form in forms))
            assert any(Answer(question, reply, FLOAT64).kinds for reply in replies), check.id


def test_doubles_can_answer_them():
    # In each of these a rounding cannot change the answer, which `is_fair` does not see.
    safe = ["divergence/last-bit", "divergence/q-1e-310", "action/greedy-tie", "action/map-tie"]
    safe += [f"expectations/{form}-for-h1" for form in ("dirichlet", "hidden-states", "mixture")]
    assert [check.id for check in CHECKS if not check.question(0).is_fair()] == safe
    requests = json.dumps([v["request"] for v in DOCUMENT["vectors"] if "needs" not in v])
    assert max(map(len, re.findall("[0-9]+", requests))) < 308
