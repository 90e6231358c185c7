"""Conformance inside a user's own tests."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

from uiai.oracle.data import Request, mapped, size, written
from uiai_properties.conformance.checks import Check, all_checks, chosen
from uiai_properties.conformance.diagnosis import consistent_faults
from uiai_properties.conformance.domain import Domain
from uiai_properties.conformance.examiner import Examiner
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.plans import question_for
from uiai_properties.conformance.report import Failure
from uiai_properties.conformance.suite import explained
from uiai_properties.conformance.tolerance.presets import as_tolerance, precision
from uiai_properties.conformance.values import as_data, as_question


class Inconclusive(AssertionError):
    """The answer is not close, but rounding may explain that."""


def conformance_tests(
    subject: object,
    *,
    seed: int = 0,
    tolerance: Any = None,
    domain: Domain | None = None,
    expect: Mapping[str, str] | None = None,
    only: Iterable[str] = (),
) -> Callable[..., None]:
    """A pytest test for each check: write `test_mine = conformance_tests(mine)` in a test file."""
    import pytest  # here, since only this function needs it

    examiner = Examiner(subject, tolerance, domain)
    checks = chosen(all_checks(seed, examiner.intake), only, expect or {})
    reasons = dict(expect or {})  # a copy, since the tests run later

    def test(check: Check | None) -> None:
        __tracebackhide__ = True
        if check is None:
            # It asks for itself, because the other tests may run elsewhere or not at all.
            with closing(examiner.subject):
                ran = examiner.has_failed or any(examiner.examine(c).run for c in checks)
            if not ran:
                pytest.fail("no check was run: the subject supports none of them", pytrace=False)
            return
        outcome = examiner.examine(check, excused=check.id in reasons)
        if check.id in reasons:
            if outcome.worst:
                pytest.xfail(reasons[check.id])
            pytest.fail(f"listed as failing ({reasons[check.id]}), but it did not", pytrace=False)
        if outcome.worst:
            pytest.fail(str(explained(examiner, {check.id: outcome.worst})[0]), pytrace=False)
        if not outcome.run:
            pytest.skip(f"{check.op}: {', '.join(+outcome.skips)}")

    ids = [*(check.id for check in checks), "some-check-ran"]
    return pytest.mark.parametrize("check", [*checks, None], ids=ids)(test)


def assert_answers(subject: object, request: Request, *, tolerance: Any = None) -> None:
    """Put one request to a subject, as a failure's code does."""
    __tracebackhide__ = True
    question, examiner = question_for(request), Examiner(subject, tolerance)
    _ = question.exact  # an invalid request is the caller's error, and not the subject's
    with closing(examiner.subject):
        _assert_right(examiner.ask(examiner.rounded(question)), request)


def assert_matches(op: str, got: Any, *, tolerance: Any = None, **fields: Any) -> None:
    """Compare a result with the truth for these fields, which may be arrays of any library.

    Without `tolerance`, that follows from the type of float in the result.

    >>> assert_matches("weigh", [0.5, 0.5], prior=[0.1, 0.1], likelihoods=[[0.9], [0.2]], gate=[1])
    """
    __tracebackhide__ = True
    tolerance = precision(got) if tolerance is None else as_tolerance(tolerance)
    question = as_question(op, fields, tolerance)
    result = as_data(got, arrays=bool(question.operation.enclose))
    _assert_right(Answer(question, {"result": result}, tolerance), {"op": op, **fields})


def _assert_right(answer: Answer, request: Request) -> None:
    __tracebackhide__ = True
    if not answer.keys or "unsupported" in answer.reply:
        raise AssertionError("the subject gave nothing to compare")
    if not answer.differences:
        return
    failure = Failure.of(answer, [answer.question.op], _in_brief)
    failure.request = _in_brief(as_data(request, arrays=True))
    if texts := consistent_faults(answer):
        if len(texts) > 3:
            texts[3:] = [f"and {len(texts) - 3} more known faults"]
        heading = "one answer cannot tell, and `conform` can; it is consistent with:"
        failure.diagnosis = "\n- ".join([heading, *texts])
    raise (AssertionError if answer.kinds else Inconclusive)(str(failure))


def _in_brief(data: Any) -> Any:
    """The caller has the large arrays already."""
    return written(
        mapped(lambda x: f"an array of shape {list(x.shape)}" if size(x) > 60 else x, data)
    )
