from hashlib import sha256
from pathlib import Path

from uiai.files.saving import RECEIPT, one_result, write_folder


def shown(folder):
    paths = (path for path in folder.rglob("*") if path.name != RECEIPT)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def command(folder, *results, sparing=()):
    with one_result(sparing):
        for files in results:
            write_folder(folder, files)


def test_a_folder_shows_one_result_and_keeps_what_is_not_ours(tmp_path):
    command(tmp_path, {"report": "1", "old": "2", "edited": "3", "deep/er/old": "4"})
    (tmp_path / "edited").write_text("mine now")
    (tmp_path / "copy").write_text("2")
    command(tmp_path, {"report": "5"}, {"more": "6"})
    assert shown(tmp_path) == ["copy", "edited", "more", "report"]
    (tmp_path / "old").write_text("2")
    command(tmp_path, {"report": "7"})
    assert shown(tmp_path) == ["copy", "edited", "old", "report"]


def test_outside_a_command_files_add_up(tmp_path):
    write_folder(tmp_path, {"a": "1"})
    write_folder(tmp_path, {"b": "2"})
    assert shown(tmp_path) == ["a", "b"]


def test_a_folder_of_version_0_1_is_still_ours(tmp_path):
    names = ["report.md", "counterexample.toml", "cost-2.svg", "dominance.every.001.smt2"]
    for name in names:
        (tmp_path / name).write_text(name)
    digests = sorted(sha256(name.encode()).hexdigest() for name in names)
    (tmp_path / RECEIPT).write_text("\n".join(digests))
    (tmp_path / "keep.toml").write_text("counterexample.toml")
    command(tmp_path, {"report.md": "new"})
    assert shown(tmp_path) == ["keep.toml", "report.md"]


def test_a_receipt_reaches_nothing_outside_its_folder(tmp_path):
    folder, outside = tmp_path / "out", tmp_path / "outside"
    folder.mkdir()
    outside.write_text("x")
    (folder / "link").symlink_to(tmp_path)
    names = "../outside", outside, "link/outside"
    (folder / RECEIPT).write_text("".join(f"{sha256(b'x').hexdigest()}  {n}\n" for n in names))
    command(folder, {"a": "1"})
    assert outside.exists()


def test_a_command_never_removes_its_own_input(uiai, tmp_path):
    coins = (Path(__file__).parents[2] / "examples/biased-coins.toml").read_text()
    command(tmp_path, {"counterexample.toml": coins, "counterexample.svg": ""})
    assert uiai("check", tmp_path / "counterexample.toml", "--out", tmp_path).status == 0
    assert {"counterexample.toml", "report.html"} <= set(shown(tmp_path))
    assert "counterexample.svg" not in shown(tmp_path)
