"""A pass means that the answer is close, at any length and under any preset."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import rel_entr, softmax

import uiai
from uiai import fast
from uiai_properties.conformance import (
    FLOAT32,
    Inconclusive,
    Tolerance,
    assert_matches,
    conform,
)


def outcome(*given, **named):
    try:
        assert_matches(*given, **named)
    except AssertionError as error:
        assert "--preset" not in str(error)
        return "inconclusive" if isinstance(error, Inconclusive) else "fails"
    return "passes"


def weighing(dtype=np.float32, drop=lambda position: False, total=np.sum):
    def weigh(prior, likelihoods, gate):
        counted = np.equal(gate, 0) & ~np.asarray(drop(np.arange(len(gate))), bool)
        with np.errstate(all="ignore"):
            logs = total(np.log(np.asarray(likelihoods, dtype))[:, counted], axis=1)
            logs = logs + np.log(np.asarray(prior, dtype))
        if logs.max() == -np.inf:
            raise uiai.ImpossibleEvidence
        return softmax(logs)

    return SimpleNamespace(weigh=weigh)


def one_by_one(terms, axis):
    return np.cumsum(np.pad(terms, [(0, 0), (1, 0)]), axis)[:, -1]


def even(length):
    return {"prior": [0.5, 0.5], "likelihoods": [[0.05] * length] * 2, "gate": [0] * length}


@pytest.mark.parametrize(
    ("length", "got", "verdict"),
    [
        (2048, [0.0, 0.0], "fails"),
        (2048, [1.0, 0.0], "fails"),
        (2048, [0.55, 0.45], "inconclusive"),
        (2048, [0.505, 0.495], "passes"),
        (2048, [0.505, 0.505], "fails"),
        (32_768, [0.0, 0.0], "fails"),
        (32_768, [1.0, 0.0], "inconclusive"),
        (2, [0.505, 0.495], "fails"),
    ],
)
def test_the_three_outcomes(length, got, verdict):
    assert outcome("weigh", got, tolerance=FLOAT32, **even(length)) == verdict


def test_an_inconclusive_answer_says_what_would_settle_it():
    with pytest.raises(Inconclusive, match="compute in float64"):
        assert_matches("weigh", np.float32([0.55, 0.45]), **even(2048))
    assert outcome("weigh", [0.55, 0.45], tolerance=Tolerance(0.5), **even(1)) == "inconclusive"


@pytest.mark.parametrize("tolerance", [None, "float32", "float16", "bfloat16", np.float32])
def test_how_a_sum_was_done_is_not_read_from_its_digits(tolerance):
    """A mask error of 15%, summed in doubles. It fails unless a coarser type is stated."""
    likelihoods, gate = np.full((2, 4096), 0.05), np.arange(4096) == 100
    likelihoods[0, 100] *= 1.35
    got = fast.weigh([0.5, 0.5], likelihoods, np.roll(gate, 1))
    fields = {"prior": [0.5, 0.5], "likelihoods": likelihoods, "gate": gate}
    verdict = outcome("weigh", got, tolerance=tolerance, **fields)
    assert verdict == ("inconclusive" if tolerance else "fails")


@pytest.mark.parametrize(("length", "first"), [(800, 0.5), (1400, 0.85)])
def test_a_weight_does_not_pay_twice_for_its_own_rounding(length, first):
    got, fields = np.float32([first * 0.85, 1 - first * 0.85]), even(length)
    assert outcome("weigh", got, **fields | {"prior": [first, 1 - first]}) == "fails"


def test_a_sound_long_sum_in_single_precision_can_be_15_percent_off():
    fields = even(3000) | {"likelihoods": [[0.02] * 3000, [0.005, 0.08] * 1500]}
    got = weighing(total=one_by_one).weigh(**fields)
    assert abs(got[0] / 0.5 - 1) > 0.15
    assert outcome("weigh", got, **fields) == "inconclusive"


@pytest.mark.parametrize("prior_type", [np.float32, np.float64])
def test_a_coarse_sum_that_is_finished_in_doubles_does_not_fail(prior_type):
    logs = np.float32([[[-3.1] * 8192, [-2.2, -4] * 4096]])
    given = {"log_prior": np.log([0.3, 0.7]), "log_likelihoods": logs, "gate": np.zeros((1, 8192))}
    masses = given["log_prior"].astype(prior_type) + logs.cumsum(axis=2)[..., -1]
    got = np.log(softmax(masses.astype(float), axis=1))
    assert outcome("log_weigh", got, tolerance="float32", **given) == "inconclusive"


def test_half_precision_sums_that_round_to_a_tie_are_not_taken_for_a_mask():
    logs = np.float16([[[-4] * 1024, [-4] * 1023 + [-4.5]]])
    given = {"log_prior": [0, 0], "log_likelihoods": logs, "gate": np.zeros((1, 1024))}
    assert np.ptp(logs.sum(axis=2)) == 0
    got = np.log([[0.5, 0.5]])
    assert outcome("log_weigh", got, tolerance="float16", **given) == "inconclusive"


def test_a_weight_of_0_is_not_put_down_to_a_temperature():
    with pytest.raises(AssertionError) as error:
        assert_matches(
            "weigh", np.float32([0, 1]), prior=[1, 1], likelihoods=[[1e-9], [1]], gate=[0]
        )
    assert "temperature" not in str(error.value)


def test_a_small_fault_is_not_put_down_to_single_precision():
    def smoothed(prior, likelihoods, gate):
        weights = fast.weigh(prior, likelihoods, gate) ** (1 + 1e-6)
        return weights / weights.sum()

    report = conform(SimpleNamespace(weigh=smoothed), only=["weigh/gate-*"])
    assert not report and "float32" not in str(report)


def test_single_precision_fails_by_default_and_passes_its_preset():
    [failure] = conform(weighing(), only=["weigh/gate-*", "weigh/tiny-*"]).failures
    assert failure.fault is None
    report = conform(weighing(total=one_by_one), tolerance="float32", only=["weigh"])
    assert report and report.run > 100 and report.skips["weigh", "beyond the precision"]


DROPS = {"history-cut": lambda k: k >= 2048, "positions-skipped": lambda k: k % 512 == 511}


@pytest.mark.parametrize(
    "fault", ["positions-skipped", pytest.param("history-cut", marks=pytest.mark.slow)]
)
def test_rounding_does_not_hide_a_dropped_position(fault):
    subject = weighing(drop=DROPS[fault])
    [failure] = conform(subject, tolerance=FLOAT32, only=["weigh/any-*x4200"]).failures
    assert failure.fault == fault and DROPS[fault](failure.position - 1)
    with pytest.raises(AssertionError, match="FAILS weigh"):
        exec(failure.code, {"subject": subject})


def laws(dtype, size):
    rng = np.random.default_rng(size)
    return [softmax(rng.normal(0, 3, (2, size)).astype(dtype), axis=1) for _ in range(2000 // size)]


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ([0.7, 0.3], [0.5, 0.5]),
        ([0.1, 0.9], [0.5, 0.5]),
        ([0.5, 0.5], [0.1, 0.9]),
        *laws(np.float64, 250),
        *laws(np.float32, 200),
        *laws(np.float32, 5)[:10],
    ],
)
def test_a_row_that_sums_to_1_within_its_rounding_is_a_measure(p, q):
    kl, tv = rel_entr(p, q).sum(), np.abs(np.subtract(p, q)).sum() / 2
    assert_matches("divergence", {"kl": kl, "tv": tv}, p=p, q=q)
    assert outcome("divergence", {"kl": kl * 1.001}, p=p, q=q) == "fails"


def test_missing_mass_beyond_rounding_still_counts():
    assert_matches("divergence", {"kl": np.inf}, p=[0.7, 0.3 - 1e-12], q=[0.5, 0.5])
    with pytest.raises(uiai.InvalidInput, match="over 1"):
        assert_matches("divergence", {"kl": 0}, p=[0.7, 0.3 + 1e-12], q=[0.5, 0.5])


def test_rows_and_weights_of_hypotheses_are_measures_too():
    tables = [{"name": k, "weight": 0.1, "emit": {"0": 0.1, "1": 0.9}} for k in range(10)]
    fields = {"alphabet": ["0", "1"], "hypotheses": tables, "history": [uiai.world("1")]}
    assert_matches("posterior", [0.1] * 10, **fields)
    law = {"tokens": {"0": 0.1, "1": 0.9}, "halt": 0.0}
    assert_matches("action", law, action={"max_length": 1}, **fields)
