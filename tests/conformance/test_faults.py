"""Each known fault is caught, named rightly, and reported once."""

from dataclasses import replace
from functools import cache
from math import inf, log
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from uiai import fast
from uiai_properties.conformance import FAULTS, conform
from uiai_properties.conformance.checks import all_checks

CHECKS = [replace(check, question=cache(check.question)) for check in all_checks()]
SHORT = [check for check in CHECKS if not check.is_family and check.question(0).size < 1000]
NEED_MORE = {
    "history-cut": ["log_weigh/any-4x*"],
    "positions-skipped": ["log_weigh/any-4x*"],
    "hypothesis-lost": ["weigh/back-*", "weigh/faint-*"],
    "top-k": ["logit_kl/[!a]*", "logit_kl/any-11x1031"],
}


def names(fault, form):
    subject, ops = fault.subject(form), fault.forms[form].ops
    if only := NEED_MORE.get(fault.id):
        return [failure.fault for failure in conform(subject, checks=CHECKS, only=only).failures]
    checks = SHORT + [check for check in CHECKS if check.id.endswith("any-small")]
    report = conform(subject, checks=checks, only=ops[:1])
    return [failure.fault for failure in report.failures]


QUICK = ["own-evidence", "renormalised", "padding-side"]
FORMS = [
    pytest.param(f, k, id=f"{f.id}-{k}", marks=[pytest.mark.slow] * bool(k or f.id not in QUICK))
    for f in FAULTS.values()
    for k in range(0, len(f.forms), 1 if len(f.forms) < 5 else len(f.forms) // 6 * 2 + 1)
]


@pytest.mark.parametrize(("fault", "form"), FORMS)
def test_a_known_fault_is_named_once(fault, form):
    assert names(fault, form) == [fault.id if fault.forms[form].names else None]


def masking(change):
    def weigh(prior, likelihoods, gate):
        return fast.weigh(prior, likelihoods, change(np.array(gate, bool)))

    def posterior(alphabet, hypotheses, history):
        symbols = [symbol for turn in history for symbol in turn["symbols"]]
        gate = np.array([turn["by"] == "agent" for turn in history for _ in turn["symbols"]], bool)
        return fast.posterior(alphabet, hypotheses, fast.segment(symbols, change(gate) * 1))

    return SimpleNamespace(weigh=weigh, posterior=posterior)


def test_an_unknown_mask_gets_no_name_but_is_shown_and_reported_once():
    shifted_by_two = masking(lambda gate: np.roll(gate, 2))
    [failure] = conform(shifted_by_two, checks=SHORT).failures
    assert failure.fault is None and {id.split("/")[0] for id in failure.checks} > {"weigh"}
    assert failure.mask.counted == np.roll(failure.mask.should, 2).tolist()
    assert "should count" in str(failure)


@pytest.mark.slow
def test_a_mask_that_is_nearly_a_known_one_does_not_get_its_name():
    def late(gate):
        return np.roll(gate, 1) & (np.arange(len(gate)) != 5)

    assert [failure.fault for failure in conform(masking(late), checks=SHORT).failures] == [None]


@pytest.mark.parametrize("answer", [float("nan"), 0.0, "0", inf])
def test_a_constant_answer_gets_no_name(answer):
    subject = SimpleNamespace(
        divergence=lambda p, q: {"kl": answer}, weigh=lambda prior, *_: [answer] * len(prior)
    )
    assert {failure.fault for failure in conform(subject, checks=SHORT).failures} == {None}


def test_a_ratio_that_overflows_before_its_logarithm():
    def divergence(p, q):
        pairs = zip(*(np.append(law, max(0, 1 - sum(law))).tolist() for law in (p, q)), strict=True)
        return {"kl": max(0, sum(a * log(a / b) if b else inf for a, b in pairs if a))}

    [failure] = conform(SimpleNamespace(divergence=divergence), checks=SHORT).failures
    assert failure.fault == "ratio-overflows"


def test_the_manual_lists_every_fault():
    page = (Path(__file__).parents[2] / "docs" / "conformance.md").read_text()
    assert [id for id in FAULTS if f"`{id}`" not in page] == []
