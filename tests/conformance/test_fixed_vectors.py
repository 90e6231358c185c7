import json
import re

import jsonschema
import pytest

from uiai_properties.conformance import FAULTS, FLOAT64, conform
from uiai_properties.conformance.cases import Case
from uiai_properties.conformance.diagnosis import Answer
from uiai_properties.conformance.requests.fairness import is_fair
from uiai_properties.conformance.requests.generated import families
from uiai_properties.conformance.vectors import fixed_checks, packaged, vectors_text

DOCUMENT = json.loads(packaged("vectors.json"))
CHECKS = fixed_checks()


def test_the_checked_in_vectors_are_what_the_reference_gives():
    # To renew them, remove vectors.json and write it again with `uiai vectors --out`.
    assert packaged("vectors.json") == vectors_text()


def test_they_follow_their_schema():
    schema = json.loads(packaged("vectors.schema.json"))
    jsonschema.validate(DOCUMENT, schema)
    broken = {**DOCUMENT["vectors"][0], "request": {"op": "weigh"}}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"format": 1, "vectors": [broken]}, schema)


def test_no_id_is_used_twice():
    ids = [check.id for check in CHECKS + families(0)]
    assert len(set(ids)) == len(ids)


def test_each_exposes_the_fault_that_it_names():
    for vector in DOCUMENT["vectors"]:
        if fault := FAULTS.get(vector["fault"]):
            case = Case(vector["request"])
            replies = (fault.subject(k).ask(case.request) for k in range(len(fault.forms)))
            assert any(Answer(case, reply, FLOAT64).wrong for reply in replies), vector["id"]
    assert [v["id"] for v in DOCUMENT["vectors"] if v["fault"] not in FAULTS] == ["segment/empty"]


def test_doubles_can_answer_them():
    # Its 1 − x is not a double, but rounds to ½, and no missing mass of p comes of that.
    assert [c.id for c in CHECKS if not is_fair(c.case(0))] == ["divergence/last-bit"]
    requests = json.dumps([vector["request"] for vector in DOCUMENT["vectors"]])
    assert max(map(len, re.findall("[0-9]+", requests))) < 308


FORMS = [(fault, k) for fault in FAULTS.values() for k in range(len(fault.forms))]


@pytest.mark.parametrize(("fault", "form"), FORMS, ids=[f"{f.id}-{k}" for f, k in FORMS])
def test_each_fault_is_caught_and_named_by_the_vectors_alone(fault, form):
    reports = (conform(fault.subject(form), checks=CHECKS, only=[op]) for op in fault.ops)
    failure = next(report for report in reports if not report).failures[0]
    assert (failure.fault, failure.diagnosis) == (fault.id, f"matches: {fault.says}")
