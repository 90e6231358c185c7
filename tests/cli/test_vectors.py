import json

from uiai_properties.conformance.checks import packaged


def test_it_writes_the_checked_in_vectors(uiai, tmp_path):
    assert uiai("vectors", "--out", tmp_path / "v.json").status == 0
    assert (tmp_path / "v.json").read_text() == packaged("vectors.json")


def test_it_prints_the_schema(uiai):
    assert json.loads(uiai("vectors", "--schema").out)["title"] == "uiai test vectors"


def test_it_leaves_another_file_alone(uiai, tmp_path):
    (tmp_path / "mine").write_text("mine")
    assert uiai("vectors", "--schema", "--out", tmp_path / "mine").status == 2
    assert (tmp_path / "mine").read_text() == "mine"
