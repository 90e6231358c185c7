"""Put the checks to a subject, and turn what goes wrong into small, diagnosed failures."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from time import monotonic

from uiai.errors import InvalidInput, UiaiError, quoted, unknown
from uiai.oracle.requests import OPERATIONS
from uiai_properties.conformance.cases import Case, Check, Request
from uiai_properties.conformance.diagnosis import Answer, Diagnoser, Diagnosis, parts_of
from uiai_properties.conformance.judging import plain
from uiai_properties.conformance.report import Failure, Report, outcome
from uiai_properties.conformance.requests.fairness import is_fair
from uiai_properties.conformance.requests.generated import families
from uiai_properties.conformance.requests.shrinking import length, shrink, without
from uiai_properties.conformance.subjects.base import Breakdown, Subject
from uiai_properties.conformance.subjects.objects import Implementation
from uiai_properties.conformance.subjects.programs import Program
from uiai_properties.conformance.tolerance import FLOAT64, Tolerance
from uiai_properties.conformance.vectors import fixed_checks

_BREAKDOWNS = 5
"""For one operation. Each costs a restart, and more would say nothing new."""
_SHORT = 2500
_SHRINK_SECONDS = 1.5
_UNSUPPORTED = "unsupported"


def as_subject(subject: object) -> Subject:
    if isinstance(subject, Subject):
        return subject
    return Program(subject) if isinstance(subject, list | tuple | str) else Implementation(subject)


def all_checks(seed: int = 0) -> list[Check]:
    """Operation by operation, the fixed vectors and then the generated families."""
    return sorted(fixed_checks() + families(seed), key=lambda c: list(OPERATIONS).index(c.op))


def chosen(checks: Sequence[Check], only: Iterable[str], expect: Mapping[str, str]) -> list[Check]:
    """The checks whose id or operation matches a pattern, once all names are known to exist."""
    ids = [check.id for check in checks]
    for id, reason in expect.items():
        if id not in ids:
            raise InvalidInput(f"expected failures: {unknown('check', id, ids)}")
        if not reason.strip():
            raise InvalidInput(f"expected failures: {quoted(id)} needs a reason")
    kept = set()
    for pattern in ([only] if isinstance(only, str) else only) or ["*"]:
        found = {c.id for c in checks if c.op == pattern or fnmatchcase(c.id, pattern)}
        if checks and not found:
            raise InvalidInput(f"only: {unknown('check', pattern, [*OPERATIONS, *ids])}")
        kept |= found
    return [check for check in checks if check.id in kept]


@dataclass
class Result:
    """Of one check, which stops at its first wrong answer."""

    run: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    wrong: Answer | None = None


class Examiner:
    def __init__(self, subject: Subject, tolerance: Tolerance) -> None:
        self.subject, self.tolerance = subject, tolerance
        self._breakdowns: Counter[str] = Counter()
        self.has_failed = self._stuck = self._has_replied = False
        self._supported: set[str] = set()
        self._answers: dict[str, Answer] = {}
        self._diagnosers: dict[str, Diagnoser] = {}

    def ask(self, case: Case) -> Answer:
        try:
            answer = Answer(case, self.subject.ask(case.request), self.tolerance)
        except Breakdown as breakdown:
            self._breakdowns[case.op] += 1
            self._stuck |= breakdown.stuck
            return Answer(case, {}, self.tolerance, breakdown)
        self._has_replied = True
        if _UNSUPPORTED not in answer.reply:
            self._supported.add(case.op)
        return answer

    def _given_up(self, op: str) -> bool:
        if not isinstance(self.subject, Program):
            return False
        never_replies = not self._has_replied and self._breakdowns.total() >= 3
        return self._stuck or never_replies or self._breakdowns[op] >= _BREAKDOWNS

    def _fits(self, case: Case) -> bool:
        return self.tolerance.bits >= FLOAT64.bits or is_fair(case, self.tolerance.bits)

    def examine(self, check: Check, excused: bool = False) -> Result:
        """A breakdown that is `excused` is no reason to give up on the checks that follow."""
        result, parts = Result(), parts_of(check.op)
        before, declined = (self._stuck, self._breakdowns.copy()), False
        for index in range(check.count):
            if result.wrong or self._given_up(check.op):
                result.skips["after a failure"] += parts
            elif declined and check.op not in self._supported:
                result.skips[_UNSUPPORTED] += parts
            elif not self._fits(case := check.case(index)):
                result.skips["beyond the precision"] += parts
            else:
                answer = self._answers[check.id] = self.ask(case)
                declined = _UNSUPPORTED in answer.reply
                result.run += answer.parts
                result.skips[_UNSUPPORTED if declined else "left out"] += parts - answer.parts
                result.wrong = answer if answer.wrong else None
        self.has_failed |= result.wrong is not None
        if excused:
            self._stuck, self._breakdowns = before
        return result

    def diagnose(self, answer: Answer) -> Diagnosis | None:
        op = answer.case.op
        if op not in self._diagnosers:
            answers = []
            for check in fixed_checks():
                if check.op == op and (case := check.case(0)).size < _SHORT and self._fits(case):
                    known = self._answers.get(check.id)
                    if known and known.case.request == case.request:
                        answers.append(known)
                    elif not self._given_up(op):
                        answers.append(self.ask(case))
            self._diagnosers[op] = Diagnoser(op, answers)
        return self._diagnosers[op].diagnose(answer)

    def failure(self, checks: list[str], answer: Answer, diagnosis: Diagnosis | None) -> Failure:
        smallest = self._shrunk(answer, diagnosis)
        return failure_of(smallest, diagnosis, self.subject, checks, self._position(smallest))

    def _retry(self, request: Request) -> Answer | None:
        """The answer to a changed request, unless it is invalid or unfair."""
        case = Case(request)
        try:
            fair = not self._stuck and is_fair(case, self.tolerance.bits)
        except UiaiError:
            return None
        before = self._breakdowns.copy()
        answer = self.ask(case) if fair else None
        self._breakdowns = before
        return answer

    def _shrunk(self, answer: Answer, diagnosis: Diagnosis | None) -> Answer:
        found, deadline = [answer], monotonic() + _SHRINK_SECONDS

        def fails(request: Request) -> bool:
            other = self._retry(request)
            if not other or not other.wrong or (other.breakdown and other.breakdown.stuck):
                return False
            if diagnosis.fits(other) if diagnosis else other.kinds == answer.kinds:
                found.append(other)
            return found[-1] is other

        shrink(answer.case.request, fails, lambda: self._stuck or monotonic() > deadline)
        return found[-1]

    def _position(self, answer: Answer) -> int | None:
        """Of a long history, a position where the answer turns from right to wrong."""
        request, count = answer.case.request, length(answer.case.request)
        if answer.case.op in ("divergence", "expectations") or answer.breakdown:
            return None

        def wrong_after(position: int) -> bool:
            other = self._retry(without(request, position, count))
            return bool(other and other.wrong)

        if count > 30:
            return bisect_left(range(count), True, key=wrong_after) or None
        return next(filter(wrong_after, range(count)), count) or None


def failure_of(
    answer: Answer,
    diagnosis: Diagnosis | None,
    subject: Subject | None = None,
    checks: Sequence[str] = (),
    position: int | None = None,
) -> Failure:
    case, first = answer.case, answer.wrong[0]
    place = f"result{'' if first.place.startswith('[') else '.'}{first.place}: "
    return Failure(
        checks=list(checks or [case.op]),
        request=case.request,
        expected=outcome(case.expected),
        got=plain(outcome(answer.reply)),
        problem=(place if first.place else "") + first.text,
        position=position,
        fault=diagnosis.fault if diagnosis else None,
        diagnosis=diagnosis.text if diagnosis else "",
        code=subject.code(case.request) if subject else "",
        error_output=answer.breakdown.output if answer.breakdown else "",
    )


def conform(
    subject: object,
    *,
    seed: int = 0,
    tolerance: Tolerance = FLOAT64,
    expect: Mapping[str, str] | None = None,
    only: Iterable[str] = (),
    checks: Sequence[Check] | None = None,
    progress: Callable[[str], None] = lambda _text: None,
) -> Report:
    """Test an object with any of the six operations, or a command given as a list of words.

    `expect` has a reason for each id that must fail. `only` has operations or patterns of ids.
    """
    expect, report = expect or {}, Report(seed, tolerance)
    examiner = Examiner(as_subject(subject), tolerance)
    wrong: dict[str, Answer] = {}
    try:
        for check in chosen(all_checks(seed) if checks is None else checks, only, expect):
            progress(check.id)
            result = examiner.examine(check, excused=check.id in expect)
            report.ran[check.op] += result.run
            report.skips.update({(check.op, why): n for why, n in result.skips.items()})
            if check.id in expect:
                listed = report.expected_failures if result.wrong else report.unexpected_passes
                listed[check.id] = expect[check.id]
            elif result.wrong:
                wrong[check.id] = result.wrong
        progress("diagnosing and shrinking")
        report.failures = _grouped(examiner, wrong)
    finally:
        examiner.subject.close()
    return report


def _grouped(examiner: Examiner, wrong: Mapping[str, Answer]) -> list[Failure]:
    """One failure for each fault; without a known fault, for each operation and kind of error."""
    groups: dict[object, tuple[list[str], Answer, Diagnosis | None]] = {}
    for id, answer in sorted(wrong.items(), key=lambda item: item[1].case.size):
        diagnosis = examiner.diagnose(answer)
        key = diagnosis.fault if diagnosis else (answer.case.op, answer.wrong[0].kind)
        groups.setdefault(key, ([], answer, diagnosis))[0].append(id)
    ranked = sorted(groups.values(), key=lambda group: (group[2] is None, -len(group[0])))
    return [examiner.failure(*group) for group in ranked]
