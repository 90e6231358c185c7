"""Generated requests cover every pair of their axes, within the domain that a user states."""

import runpy
from itertools import combinations, product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

import uiai
from uiai.oracle import OPERATIONS
from uiai_properties.conformance import Batched, Domain, assert_matches, conform
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.plans import plan_for

SOUND = runpy.run_path(Path(__file__).parents[2] / "examples/subjects/batched_numpy.py")["Sound"]()
SIZES = ("rows", "hypotheses", "positions", "tokens")
UNCOVERED = ("any-empty", "any-repeated")
SMALL = ["*/[!a]*", "*/any-small"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("op", ["log_weigh", "logit_kl", "score", "weigh"])
def test_every_two_values_meet_unless_the_request_would_be_too_large(op, seed):
    families = plan_for(OPERATIONS[op]).families(Intake(), Random(seed))
    covering = (family for name, family in families.items() if name not in UNCOVERED)
    choices = [make.keywords for family in covering for make in family.makers]
    values = {axis: {choice[axis] for choice in choices} for axis in choices[0]}
    most = 400_000 if op == "weigh" else 7_000_000
    for first, second in combinations(values, 2):
        met = {(choice[first], choice[second]) for choice in choices}
        for x, y in set(product(values[first], values[second])) - met:
            least = {axis: min(values[axis]) for axis in SIZES if axis in values}
            assert {first, second} <= set(least), (first, x, second, y)
            assert np.prod([*(least | {first: x, second: y}).values()]) > most


def weighed(prior, logs, counted):
    return log_softmax(prior + np.where(counted[:, None], logs, 0).sum(axis=2), axis=1)


def multiplies_by_attention(prior, logs, gate, attention):
    return weighed(prior, logs * attention[:, None], ~gate)


def fills_holes(prior, logs, gate, attention):
    between = (attention.cumsum(axis=1) > 0) & (attention[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    return weighed(prior, logs, between & ~gate)


def stops_once_sure(prior, logs, gate, attention):
    for stop in range(64, gate.shape[1] + 64, 64):
        weights = weighed(prior, logs[..., :stop], (attention & ~gate)[:, :stop])
        if (weights.max(axis=1) > -1e-7).all():
            break
    return weights


def reuses_the_first_mask(prior, logs, gate, attention):
    return weighed(prior, logs, (attention & ~gate)[:, np.arange(gate.shape[1]) % 64])


def prunes(prior, logs, gate, attention):
    weights = SOUND.log_weigh(prior, logs, gate, attention)
    return np.where(weights < -100, -np.inf, weights)


def shares_equal_rows(prior, logs, gate, attention):
    first = [
        next(k for k, other in enumerate(logs) if other.tobytes() == x.tobytes()) for x in logs
    ]
    return SOUND.log_weigh(prior, logs, gate, attention)[first]


def caches_by_the_target(target, policy, seen={}):  # noqa: B006
    return seen.setdefault(target.tobytes(), SOUND.logit_kl(target, policy))


def reuses_the_first_ids(logits, ids):
    index = np.arange(ids.shape[1] - 1) % (32 if logits.shape[2] >= 1000 else ids.shape[1])
    return SOUND.score(logits, np.column_stack([ids[:, 0], ids[:, 1 + index]]))


def leaves_the_top_in(logits, ids):
    logs = logits - logsumexp(logits, axis=2, keepdims=True)
    return np.take_along_axis(logs[:, :-1], ids[:, 1:, None], axis=2)[..., 0]


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("only", "function"),
    [
        ("log_weigh/any-small", multiplies_by_attention),
        ("log_weigh/any-small", fills_holes),
        ("log_weigh/any-4x3x257", stops_once_sure),
        ("log_weigh/any-4x3x257", reuses_the_first_mask),
        ("log_weigh/any-small", prunes),
        ("score/any-*x130x1024", reuses_the_first_ids),
        ("score/any-small", leaves_the_top_in),
        ("log_weigh/any-repeated", shares_equal_rows),
        ("logit_kl/any-repeated", caches_by_the_target),
    ],
)
def test_a_fault_that_needs_two_things_at_once_fails_with_no_name(only, function, seed):
    subject = Batched(SimpleNamespace(**{only.partition("/")[0]: function}))
    [failure] = conform(subject, only=[only], seed=seed).failures
    assert failure.fault is None


def test_a_softmax_of_vast_logits_fails_in_any_type():
    given = {"logits": np.full((1, 2, 2), 1e8, np.float32), "ids": np.zeros((1, 2), int)}
    with pytest.raises(AssertionError, match="FAILS"):
        assert_matches("score", leaves_the_top_in(**given), **given)
    subject = Batched(SimpleNamespace(score=leaves_the_top_in), "float64")
    assert conform(subject, only=["score/any-small"]).failures


@pytest.mark.models
def test_rounding_in_bfloat16_is_not_named_after_a_nan_elsewhere():
    import torch
    from torch.nn.functional import kl_div

    def logit_kl(target, policy):
        logs = policy.log_softmax(-1), target.log_softmax(-1)
        return kl_div(*logs, log_target=True, reduction="none").sum(-1)

    subject = Batched(SimpleNamespace(logit_kl=logit_kl), "bfloat16", torch.as_tensor)
    for domain in (Domain(), Domain(finite=True)):
        report = conform(subject, domain=domain)
        assert not report
        for failure in report.failures + report.inconclusive:
            assert (failure.fault == "zero-times-infinity") == ("nan" in failure.got)


def test_an_inconclusive_check_is_not_listed_under_a_fault_that_does_not_touch_it():
    def logit_kl(target, policy):
        """NaN where the target rules a token out, and 3% off in a wide vocabulary."""
        kls = np.where(np.isinf(target).any(axis=1), np.nan, SOUND.logit_kl(target, policy))
        return (kls * (1.03 if target.shape[1] == 200 else 1)).astype(np.float16)

    report = conform(Batched(SimpleNamespace(logit_kl=logit_kl)), only=SMALL)
    [failure], [rough] = report.failures, report.inconclusive
    assert failure.fault == "zero-times-infinity" and rough.fault is None
    assert all("tail" in id for id in rough.checks)


def within_eight(prior, logs, gate, attention):
    return SOUND.log_weigh(prior, logs[..., :8], gate[:, :8], attention[:, :8])


def by_lengths(prior, logs, gate, attention):
    return weighed(prior, logs, ~gate & (np.arange(gate.shape[1]) < attention.sum(1)[:, None]))


@pytest.mark.parametrize(
    ("op", "function", "domain", "words"),
    [
        ("log_weigh", multiplies_by_attention, Domain(finite_padding=True), "padding that is not"),
        ("log_weigh", multiplies_by_attention, Domain(finite=True), "numbers that are not finite"),
        ("log_weigh", fills_holes, Domain(padding="ends"), "padding between tokens"),
        ("log_weigh", by_lengths, Domain(padding="right"), "padding before a token"),
        ("log_weigh", within_eight, Domain(positions=np.int64(8)), "more than 8 positions"),
        ("score", leaves_the_top_in, Domain(magnitude=1e3), "numbers over 1,000 in size"),
    ],
)
def test_code_passes_within_its_domain_and_the_report_says_what_was_left_out(
    op, function, domain, words
):
    subject = Batched(SimpleNamespace(**{op: function}))
    assert not conform(subject, only=SMALL)
    report = conform(subject, only=SMALL, domain=domain)
    assert report and report.run > 25
    assert f"left out by the stated domain: {words}" in str(report)
    assert report.to_json()["left_out"] == domain.left_out


def test_nothing_outside_the_domain_is_sent_even_to_shrink_or_to_diagnose():
    def conditions(prior, logs, gate, attention):
        seen.append(
            np.isfinite(logs).all()
            and abs(logs).max() <= 50
            and logs.shape[2] <= 30
            and (attention[:, 1:] <= attention[:, :-1]).all()
        )
        return weighed(prior, logs, attention)

    seen, domain = [], Domain(finite=True, padding="right", magnitude=50, positions=30, rows=4)
    report = conform(Batched(SimpleNamespace(log_weigh=conditions)), domain=domain)
    [failure] = report.failures
    assert all(seen) and failure.fault == "own-evidence" and failure.mask.wrong
    assert report.skips["log_weigh", "outside the domain"] == 4


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Domain(padding="rigth"), "padding: .* the nearest is 'right'"),
        (lambda: Domain(finite="yes"), "finite: expected true or false"),
        (lambda: Domain(positions=1), "positions: expected an integer from 2 up"),
        (lambda: Domain.from_words(["finit"]), "the nearest is 'finite'"),
        (lambda: conform(SOUND, domain="finite"), "domain: expected a Domain"),
    ],
)
def test_a_bad_domain_is_refused(call, words):
    with pytest.raises(uiai.InvalidInput, match=words):
        call()
