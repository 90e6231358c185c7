from hashlib import sha256
from pathlib import Path

import pytest

from uiai import InvalidInput, load, save
from uiai.files.saving import RECEIPT, replace_result, write_folder
from uiai_properties.bundled import FOLDER

COST = "--quantity", "agent_kl"


def shown(folder):
    paths = (path for path in folder.rglob("*") if path.name != RECEIPT)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_folder_shows_one_result_and_keeps_what_is_not_ours(tmp_path):
    replace_result(tmp_path, {"report": "1", "old": "2", "edited": "3", "deep/er/old": "4"})
    (tmp_path / "edited").write_text("mine now")
    (tmp_path / "copy").write_text("2")
    replace_result(tmp_path, {"report": "5"})
    assert shown(tmp_path) == ["copy", "edited", "report"]
    (tmp_path / "old").write_text("2")
    replace_result(tmp_path, {"report": "7"})
    assert shown(tmp_path) == ["copy", "edited", "old", "report"]


@pytest.mark.parametrize("write", [replace_result, write_folder])
def test_a_users_file_does_not_become_ours_by_having_our_bytes(tmp_path, write):
    (tmp_path / "mine").write_text("1")
    write(tmp_path, {"mine": "1"})
    with pytest.raises(InvalidInput, match="did not write"):
        write(tmp_path, {"new": "", "mine": "2"})
    write(tmp_path, {"other": "3"})
    assert (shown(tmp_path), (tmp_path / "mine").read_text()) == (["mine", "other"], "1")


@pytest.mark.parametrize("name", ["counterexample.toml", "failures.json", "corrected.jsonl"])
def test_what_a_command_can_read_again_is_never_lost(tmp_path, name):
    kept = [replace_result(tmp_path, files) for files in ({name: "1"}, {name: "1"}, {})]
    assert kept == [[], [], [tmp_path / name]]
    (first,), (second,) = (replace_result(tmp_path, {name: text}) for text in "23")
    replace_result(tmp_path, {})
    assert [path.read_text() for path in (first, second, tmp_path / name)] == ["1", "2", "3"]


def test_a_receipt_reaches_nothing_outside_its_folder(tmp_path):
    folder, outside = tmp_path / "out", tmp_path / "outside"
    folder.mkdir()
    outside.write_text("x")
    (folder / "link").symlink_to(tmp_path)
    names = "../outside", outside, "link/outside"
    (folder / RECEIPT).write_text("".join(f"{sha256(b'x').hexdigest()}  {n}\n" for n in names))
    replace_result(folder, {"a": "1"})
    assert outside.exists()


def test_a_saved_instance_outlives_two_checks_into_its_folder(uiai, tmp_path):
    save(load(FOLDER / "coins.toml"), mine := tmp_path / "instance.toml")
    before = mine.read_bytes()
    assert uiai("check", mine, *COST, "--out", tmp_path).status == 0
    refused = uiai("check", FOLDER / "tight.toml", *COST, "--out", tmp_path)
    assert (refused.status, mine.read_bytes()) == (2, before)
    assert "instance.toml: it exists" in refused.err
    assert "agent_kl" in refused.out


def test_a_later_command_keeps_a_counterexample_and_says_so(uiai, tmp_path):
    write_folder(tmp_path, {"counterexample.toml": "found", "counterexample.svg": ""})
    result = uiai("check", FOLDER / "tight.toml", *COST, "--out", tmp_path)
    assert f"Kept from an earlier result: {tmp_path / 'counterexample.toml'}" in result.err
    assert (tmp_path / "counterexample.toml").read_text() == "found"
    assert "counterexample.svg" not in shown(tmp_path)


def test_a_search_that_is_cut_short_changes_no_file(uiai, tmp_path, monkeypatch):
    from uiai_properties import search

    def interrupt(_text):
        raise KeyboardInterrupt

    write_folder(tmp_path, {"counterexample.toml": "found", "report.md": "how", "a.svg": ""})
    before, refute = contents(tmp_path), search.refute
    monkeypatch.setattr(search, "refute", lambda *a, **k: refute(*a, **k | {"report": interrupt}))
    result = uiai("refute", "universal-bound", "--jobs=1", "--out", tmp_path)
    assert contents(tmp_path) == before
    assert Path(result.err.split()[-1]) == tmp_path / "interrupted-1/report.html"
    assert "Interrupted" in (tmp_path / "interrupted-1/report.md").read_text()


def test_a_counterexample_is_printed_even_if_its_folder_is_refused(uiai, tmp_path):
    (tmp_path / "report.md").write_text("mine")
    result = uiai("refute", "agent_kl <= 0", "--jobs=1", "--out", tmp_path)
    assert (result.status, "[[hypotheses]]" in result.out) == (2, True)
