"""Conformance inside a user's own tests."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from fractions import Fraction
from typing import Any

from uiai.errors import InvalidInput
from uiai.numbers.rational import ratio_text
from uiai_properties.conformance.cases import Case, Check, Request
from uiai_properties.conformance.diagnosis import Answer, Diagnoser
from uiai_properties.conformance.subjects.objects import as_data
from uiai_properties.conformance.suite import (
    Examiner,
    all_checks,
    as_subject,
    chosen,
    failure_of,
)
from uiai_properties.conformance.tolerance import FLOAT64, Tolerance


def conformance_tests(
    subject: object,
    *,
    seed: int = 0,
    tolerance: Tolerance = FLOAT64,
    expect: Mapping[str, str] | None = None,
    only: Iterable[str] = (),
) -> Callable[..., None]:
    """A pytest test for each check: write `test_mine = conformance_tests(mine)` in a test file."""
    import pytest  # here, since only this function needs it

    reasons = expect or {}
    checks = chosen(all_checks(seed), only, reasons)
    examiner = Examiner(as_subject(subject), tolerance)

    def test(check: Check | None) -> None:
        __tracebackhide__ = True
        if check is None:
            # It asks for itself, because the other tests may run elsewhere or not at all.
            try:
                ran = examiner.has_failed or any(examiner.examine(c).run for c in checks)
            finally:
                examiner.subject.close()
            if not ran:
                pytest.fail("no check was run: the subject supports none of them", pytrace=False)
            return
        result = examiner.examine(check, excused=check.id in reasons)
        if check.id in reasons:
            if result.wrong:
                pytest.xfail(reasons[check.id])
            pytest.fail(f"listed as failing ({reasons[check.id]}), but it did not", pytrace=False)
        if wrong := result.wrong:
            failure = examiner.failure([check.id], wrong, examiner.diagnose(wrong))
            pytest.fail(str(failure), pytrace=False)
        if not result.run:
            pytest.skip(f"{check.op}: {', '.join(+result.skips)}")

    ids = [*(check.id for check in checks), "some-check-ran"]
    return pytest.mark.parametrize("check", [*checks, None], ids=ids)(test)


def assert_answers(subject: object, request: Request, *, tolerance: Tolerance = FLOAT64) -> None:
    """Put one request to a subject, as a failure's code does."""
    __tracebackhide__ = True
    case, asked = Case(request), as_subject(subject)
    _ = case.exact  # an invalid request is the caller's error, and not the subject's
    with closing(asked):
        _assert_right(Examiner(asked, tolerance).ask(case))


def assert_matches(op: str, got: Any, *, tolerance: Tolerance = FLOAT64, **fields: Any) -> None:
    """Compare a result with the exact one for these fields, in which each float is exact.

    >>> assert_matches("weigh", [0.5, 0.5], prior=[0.1, 0.1], likelihoods=[[0.9], [0.2]], gate=[1])
    """
    __tracebackhide__ = True
    request = {"op": op, **{key: _exactly(as_data(value)) for key, value in fields.items()}}
    if isinstance(gate := request.get("gate"), list):
        request["gate"] = [int(bit) if bit in (0, 1, "0", "1") else bit for bit in gate]
    _assert_right(Answer(Case(request), {"result": as_data(got)}, tolerance))


def _assert_right(answer: Answer) -> None:
    __tracebackhide__ = True
    if answer.wrong:
        diagnosis = Diagnoser(answer.case.op, [answer]).diagnose(answer)
        raise AssertionError(str(failure_of(answer, diagnosis)))
    if not answer.parts:
        raise AssertionError("the subject gave nothing to compare")


def _exactly(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _exactly(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_exactly(value) for value in data]
    if not isinstance(data, float):
        return data
    try:
        return ratio_text(Fraction(data))
    except (ValueError, OverflowError):
        raise InvalidInput(f"{data} is not a chance") from None
