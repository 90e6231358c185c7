"""Conformance inside a user's own tests."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

from uiai.oracle import Question
from uiai.oracle.data import Request, mapped, size, written
from uiai_properties.conformance.checks import Check, all_checks, chosen
from uiai_properties.conformance.diagnosis import guesses, was_summed_in_doubles
from uiai_properties.conformance.examiner import Examiner
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.report import Failure
from uiai_properties.conformance.suite import explained
from uiai_properties.conformance.tolerance import as_tolerance
from uiai_properties.conformance.values import as_data, as_question, precision


class Inconclusive(AssertionError):
    """The answer is not close, but rounding may explain that."""


def conformance_tests(
    subject: object,
    *,
    seed: int = 0,
    tolerance: Any = None,
    expect: Mapping[str, str] | None = None,
    only: Iterable[str] = (),
) -> Callable[..., None]:
    """A pytest test for each check: write `test_mine = conformance_tests(mine)` in a test file."""
    import pytest  # here, since only this function needs it

    reasons = expect or {}
    checks = chosen(all_checks(seed), only, reasons)
    examiner = Examiner(subject, tolerance)

    def test(check: Check | None) -> None:
        __tracebackhide__ = True
        if check is None:
            # It asks for itself, because the other tests may run elsewhere or not at all.
            with closing(examiner.subject):
                ran = examiner.has_failed or any(examiner.examine(c).run for c in checks)
            if not ran:
                pytest.fail("no check was run: the subject supports none of them", pytrace=False)
            return
        tally = examiner.examine(check, excused=check.id in reasons)
        if check.id in reasons:
            if tally.worst:
                pytest.xfail(reasons[check.id])
            pytest.fail(f"listed as failing ({reasons[check.id]}), but it did not", pytrace=False)
        if tally.worst:
            pytest.fail(str(explained(examiner, {check.id: tally.worst})[0]), pytrace=False)
        if not tally.run:
            pytest.skip(f"{check.op}: {', '.join(+tally.skips)}")

    ids = [*(check.id for check in checks), "some-check-ran"]
    return pytest.mark.parametrize("check", [*checks, None], ids=ids)(test)


def assert_answers(subject: object, request: Request, *, tolerance: Any = None) -> None:
    """Put one request to a subject, as a failure's code does."""
    __tracebackhide__ = True
    question, examiner = Question(request), Examiner(subject, tolerance)
    _ = question.exact  # an invalid request is the caller's error, and not the subject's
    with closing(examiner.subject):
        _assert_right(examiner.ask(question), request)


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
    if not answer.kinds and was_summed_in_doubles(answer):
        answer = Answer(answer.question, answer.reply, as_tolerance("float64"))
    failure = Failure.of(answer, [answer.question.op], _in_brief)
    failure.request = _in_brief(as_data(request, arrays=True))
    if texts := guesses(answer):
        failure.diagnosis = (
            "one answer cannot tell, and `conform` can; it is consistent with:\n"
            + "\n".join(f"- {text}" for text in texts[:3])
            + f"\n- and {len(texts) - 3} more known faults" * (len(texts) > 3)
        )
    raise (AssertionError if answer.kinds else Inconclusive)(str(failure))


def _in_brief(data: Any) -> Any:
    """The caller has the large arrays already."""
    return written(
        mapped(lambda x: f"an array of shape {list(x.shape)}" if size(x) > 60 else x, data)
    )
