from pathlib import Path

import numpy as np

from uiai import fast, load

BANDIT = Path(__file__).parents[2] / "examples" / "confounded-bandit.toml"


def test_it_writes_the_arrays_of_dataset(uiai, tmp_path):
    options = ["--runs", 20, "--seed", 3, "--from-prior", "--out", tmp_path / "data.npz"]
    done = uiai("dataset", BANDIT, *options)
    assert done.status == 0 and "[20, 16, 4]" in done.out
    with np.load(tmp_path / "data.npz") as saved:
        expected = fast.dataset(load(BANDIT), 20, seed=3, from_prior=True)._asdict()
        assert list(saved) == list(expected)
        assert all(np.array_equal(saved[name], array) for name, array in expected.items())


def test_a_refusal_leaves_the_folder_as_it_was(uiai, tmp_path):
    (mine := tmp_path / "mine.npz").write_text("mine")
    taken = uiai("dataset", BANDIT, "--runs", 2, "--out", mine)
    large = uiai("dataset", BANDIT, "--runs", 10**7, "--out", tmp_path / "new.npz")
    assert (taken.status, large.status) == (2, 2) and "GiB" in large.err
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_path_that_cannot_be_used_is_refused_before_sampling(uiai, tmp_path, monkeypatch):
    monkeypatch.setattr(fast, "dataset", None)
    (mine := tmp_path / "mine.npz").write_text("mine")
    (tmp_path / "link.npz").symlink_to(tmp_path / "nowhere")
    for taken in mine, mine / "data.npz", tmp_path / "link.npz", tmp_path:
        assert uiai("dataset", BANDIT, "--out", taken).status == 2
