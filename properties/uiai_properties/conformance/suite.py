"""Run the checks, and turn what goes wrong into small, diagnosed failures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from uiai_properties.conformance.checks import Check, all_checks, as_seed, chosen
from uiai_properties.conformance.diagnosis import Diagnosis, diagnosed
from uiai_properties.conformance.domain import Domain
from uiai_properties.conformance.examiner import Examiner
from uiai_properties.conformance.fitting import fits
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.report import Failure, Report
from uiai_properties.conformance.requests.shrinking import simplifiers

_TRIES = 250
_WORK = 60
"""Shrinking may send so many times the numbers of the failing request, or of a small one."""


def conform(
    subject: object,
    *,
    seed: int = 0,
    tolerance: Any = None,
    domain: Domain | None = None,
    expect: Mapping[str, str] | None = None,
    only: Iterable[str] = (),
    checks: Sequence[Check] | None = None,
    progress: Callable[[str], None] = lambda _text: None,
) -> Report:
    """Test an object with any of the operations, or a command given as a list of words.

    `tolerance` is a Tolerance, or a preset's name such as "float32". `domain` says which tensors
    the code is meant for. `expect` has a reason for each id that must fail. `only` has operations
    or patterns of ids.
    """
    examiner, expect = Examiner(subject, tolerance, domain), expect or {}
    report, wrong = Report(as_seed(seed), examiner.tolerance, examiner.domain), {}
    checks = all_checks(seed, examiner.intake) if checks is None else checks
    with closing(examiner.subject):
        for check in chosen(checks, only, expect):
            progress(check.id)
            outcome = examiner.examine(check, excused=check.id in expect)
            report.ran[check.op] += outcome.run
            report.skips.update({(check.op, why): n for why, n in outcome.skips.items()})
            if check.id in expect:
                listed = report.expected_failures if outcome.worst else report.unexpected_passes
                listed[check.id] = expect[check.id]
            elif outcome.worst:
                wrong[check.id] = outcome.worst
        progress("diagnosing and shrinking")
        report.tolerance = examiner.loosest
        for failure in explained(examiner, wrong):
            (report.failures if failure.verdict == "fails" else report.inconclusive).append(failure)
    return report


def explained(examiner: Examiner, wrong: Mapping[str, Answer]) -> list[Failure]:
    """One failure for each named fault, and one for all else that is not right in each operation.

    The operations that weigh hypotheses go together, as they usually share their code.
    """
    ranked = sorted(wrong.items(), key=lambda item: (not item[1].kinds, item[1].question.size))
    names: dict[Answer, Diagnosis] = {}
    for op in dict.fromkeys(answer.question.op for _, answer in ranked if answer.kinds):
        answers = [answer for _, answer in ranked if answer.question.op == op]
        names |= diagnosed(answers, *examiner.further_answers(op))
    groups: dict[tuple[str, str], dict[str, Answer]] = {}
    for id, answer in ranked:
        if answer in names:
            key = ("fault", names[answer].fault)
        else:
            key = ("operation", "weighing" if answer.question.plan.evidence else answer.question.op)
        groups.setdefault(key, {})[id] = answer
    failures = [_failure(examiner, group, names) for group in groups.values()]
    return sorted(failures, key=lambda failure: (not failure.fault, -len(failure.checks)))


def _failure(
    examiner: Examiner, group: Mapping[str, Answer], names: Mapping[Answer, Diagnosis]
) -> Failure:
    telling = (id for id, answer in group.items() if answer in names and names[answer].fits(answer))
    first = next(telling, next(iter(group)))
    answer, diagnosis = group[first], names.get(group[first])
    if answer.kinds:
        answer = _shrunk(examiner, answer, diagnosis)
    failure = Failure.of(answer, [first, *(id for id in group if id != first)])
    if diagnosis:
        failure.fault, failure.diagnosis = diagnosis.fault, f"matches: {diagnosis.text}"
    failure.mask, own = fits(examiner, answer)
    failure.position = own.wrong[0] if own else None
    failure.code = examiner.subject.code(failure.request, examiner.given)
    return failure


def _shrunk(examiner: Examiner, answer: Answer, diagnosis: Diagnosis | None) -> Answer:
    """Greedily, and within a count of work, so that a seed gives the same request anywhere."""
    tries, work, before = _TRIES, _WORK * max(answer.question.size, 2000), None
    fits_too = diagnosis.fits if diagnosis else lambda other: other.kinds == answer.kinds
    while answer is not before:
        before = answer
        for simplify in simplifiers(answer.question.plan):
            candidates = simplify(answer.question.request)
            while min(tries, work) > 0 and (candidate := next(candidates, None)):
                other = examiner.retry(candidate)
                work -= other.question.size if other else answer.question.size // 2
                tries -= (10 if other.breakdown else 1) if other else 0
                if other and other.kinds and not examiner.is_stuck and fits_too(other):
                    answer, candidates = other, simplify(other.question.request)
    return answer
