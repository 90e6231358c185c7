import json

import pytest

from uiai import save
from uiai_properties.bundled import bundled


@pytest.fixture
def saved(tmp_path):
    def write(name):
        save(bundled()[name], path := tmp_path / f"{name}.toml")
        return path

    return write


def test_it_shows_a_transcript_and_calls_its_figures_estimates(uiai, saved):
    done = uiai("simulate", saved("coins"), "--runs", 500)
    assert done.status == 0
    for words in ("opening", "Estimates from 500 runs", "standard error", "agent_kl"):
        assert words in done.out


def test_the_seed_decides_the_result(uiai, saved):
    path = saved("coins")
    first, again, other = (
        uiai("simulate", path, "--runs", 50, "--seed", s).out for s in (1, 1, -1)
    )
    assert first == again != other


def test_json_is_strict_also_with_infinities_and_a_refuted_class(uiai, saved):
    done = uiai("simulate", saved("outside-class"), "--runs", 50, "--transcripts", 20, "--json")
    record = json.loads(done.out, parse_constant=pytest.fail)
    assert record["estimates"]["agent_kl"] == {"mean": "inf", "standard_error": None}
    assert len(record["transcripts"]) == 20
    assert any(entry["posterior"] is None for run in record["transcripts"] for entry in run)


@pytest.mark.parametrize("options", [["--runs", 10**9], ["--runs", 2, "--transcripts", 3]])
def test_counts_out_of_range_are_refused(uiai, saved, options):
    done = uiai("simulate", saved("coins"), *options)
    assert (done.status, done.out) == (2, "") and "runs" in done.err


def test_only_the_quantities_asked_for_are_estimated(uiai, saved):
    options = ["--quantity", "hellinger", "--quantity", "halted", "--runs", 50, "--json"]
    record = json.loads(uiai("simulate", saved("coins"), *options).out)
    assert list(record["estimates"]) == ["hellinger", "halted"]
    done = uiai("simulate", saved("coins"), "--quantity", "odds")
    assert (done.status, done.out) == (2, "") and "odds" in done.err
