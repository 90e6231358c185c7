"""Put checks to a subject, and keep count of what it supports and how often it breaks down."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from uiai.errors import InternalError, UiaiError, at
from uiai.inputs import as_a
from uiai.oracle import OPERATIONS
from uiai.oracle.data import Request
from uiai_properties.conformance.checks import Check, families, vectors
from uiai_properties.conformance.domain import Domain, Intake
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.plans import plan_for, question_for
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.subjects import streams
from uiai_properties.conformance.subjects.base import UNSUPPORTED, Breakdown, Read, Subject
from uiai_properties.conformance.subjects.objects import Batched, Implementation
from uiai_properties.conformance.subjects.programs import Program
from uiai_properties.conformance.tolerance.presets import FLOAT64, as_tolerance, coarsest
from uiai_properties.conformance.values import in_dtype

_BREAKDOWNS = 5
"""For one operation. Each costs a restart, and more would say nothing new."""
_DECLINED = 5
"""After so many, no large batch is sent for an operation that the subject has never answered."""
_SHORT = 400
"""The most numbers in a request that a diagnosis must predict."""


def as_subject(subject: Any) -> Subject:
    if isinstance(subject, Subject):
        return subject
    if isinstance(subject, list | tuple | str):
        return Program(subject)
    offered = [operation for operation in OPERATIONS.values() if hasattr(subject, operation.name)]
    if (offered or not streams.lacking(subject)) and all(each.enclose for each in offered):
        return Batched(subject, "float64")
    return Implementation(subject)


@dataclass
class CheckOutcome:
    """Of one check, which stops at its first wrong answer."""

    run: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    worst: Answer | None = None
    """That wrong answer, or else the first that is inconclusive."""


class Examiner:
    def __init__(self, subject: Any, tolerance: Any = None, domain: Domain | None = None) -> None:
        self.subject = as_subject(subject)
        self.given = None if tolerance is None else as_tolerance(tolerance)
        self.tolerance = self.loosest = self.given or self.subject.tolerance
        self._sent = as_tolerance(self.subject.dtype or self.tolerance)
        with at("domain"):
            self.domain = as_a(Domain, Domain() if domain is None else domain, "a Domain")
        self.intake = Intake(self.domain, self._sent.dtype, self.subject.is_program)
        self.has_failed = self.is_stuck = self._has_replied = False
        self._breakdowns: Counter[str] = Counter()
        self._declined: Counter[str] = Counter()
        self._supported: set[str] = set()
        self._reads: dict[tuple[str, str], bool] = {}
        self._fresh: dict[str, list[Answer]] = {}
        self._last: dict[str, tuple[Check, int, Answer]] = {}
        """By its id, each check with the number of its last request, and the answer to that."""

    def ask(self, question: Question) -> Answer:
        try:
            reply = self.subject.ask(question)
        except Breakdown as breakdown:
            self.is_stuck |= breakdown.stuck
            return Answer(question, {}, self.tolerance, breakdown)
        self._has_replied = True
        suited, reads = reply.pop("precision", self.tolerance), reply.pop("reads", [])
        self.loosest = self.given or coarsest(self.loosest, suited)
        answer = Answer(question, reply, self.given or suited)
        return _with_reads(answer, reads) if "result" in reply else answer

    def retry(self, request: Request, fair: bool = True) -> Answer | None:
        """The answer to a changed request, unless that is invalid, or unfair if that matters."""
        try:
            question = self.rounded(question_for(request))
            if self.is_stuck or not self._is_inside(question):
                return None
            if fair and not (question.exact and question.is_fair(self._bits)):
                return None
        except InternalError:
            raise
        except UiaiError:
            return None
        return self.ask(question)

    def rounded(self, question: Question) -> Question:
        return in_dtype(question, self._sent.dtype)

    @property
    def _bits(self) -> int:
        return min(self.tolerance.bits, self._sent.bits, FLOAT64.bits)

    def _is_inside(self, question: Question) -> bool:
        return self.domain.holds(question.tensors, question.operation.axes)

    def _reason_not_to_send(self, question: Question) -> str:
        if not self._is_inside(question):
            return "outside the domain"
        if self._bits < FLOAT64.bits and not question.is_fair(self._bits):
            return "beyond the precision"
        return ""

    def examine(self, check: Check, excused: bool = False) -> CheckOutcome:
        """A breakdown that is `excused` is no reason to give up on the checks that follow."""
        outcome, parts = CheckOutcome(), plan_for(OPERATIONS[check.op]).parts
        before = self.is_stuck, self._breakdowns.copy()
        if reason := self.subject.lacks(check.op):
            return CheckOutcome(skips=Counter({reason: check.count * parts}))
        for index in range(check.count):
            if reason := self._reason_to_skip(check, index, outcome):
                outcome.skips[reason] += parts
                continue
            question = self.rounded(check.question(index))
            if reason := self._reason_not_to_send(question):
                outcome.skips[reason] += parts
            else:
                self._count(check, index, self.ask(question), outcome)
        self.has_failed |= outcome.worst is not None
        if excused:
            self.is_stuck, self._breakdowns = before
        return outcome

    def _reason_to_skip(self, check: Check, index: int, outcome: CheckOutcome) -> str:
        op, declined = check.op, self._declined[check.op]
        if (outcome.worst and outcome.worst.kinds) or self._has_given_up(op):
            return "after a failure"
        is_enough = index or (OPERATIONS[op].enclose and declined >= _DECLINED)
        if declined and op not in self._supported and is_enough:
            return UNSUPPORTED
        if check.needs and not self._does_read(op, check.needs):
            return f"it does not pass {op}/{check.needs}" if op in self._supported else UNSUPPORTED
        return ""

    def _has_given_up(self, op: str) -> bool:
        never_replies = not self._has_replied and self._breakdowns.total() >= 3
        spent = self.is_stuck or never_replies or self._breakdowns[op] >= _BREAKDOWNS
        return spent and self.subject.is_program

    def _does_read(self, op: str, name: str) -> bool:
        """A subject that knows only the earlier forms may do anything with a later one."""
        if (op, name) not in self._reads and not self.is_stuck:
            trials = (c for c in vectors(OPERATIONS[op]) if c.id == f"{op}/{name}")
            answers = [self.ask(check.question(0)) for check in trials]
            self._reads[op, name] = all("result" in a.reply and not a.kinds for a in answers)
            self.is_stuck = False
        return self._reads.get((op, name), False)

    def _count(self, check: Check, index: int, answer: Answer, outcome: CheckOutcome) -> None:
        parts = answer.question.plan.parts
        if UNSUPPORTED in answer.reply or self._cannot_decline(answer):
            self._declined[check.op] += 1
            outcome.skips[UNSUPPORTED] += parts
            return
        self._supported.add(check.op)
        self._breakdowns[check.op] += answer.breakdown is not None
        self._last[check.id] = check, index, answer
        outcome.run += min(len(answer.keys), parts)
        truth = answer.question.exact.get("result")
        if isinstance(truth, Mapping) and answer.keys != [""]:
            absent = [key for key in truth if key not in answer.keys]
            outcome.skips[f"it leaves out {', '.join(absent)}"] += len(absent)
        if answer.kinds or (answer.differences and not outcome.worst):
            outcome.worst = answer

    def _cannot_decline(self, answer: Answer) -> bool:
        """Whether a program treats this operation just as it does one that does not exist."""
        if answer.question.plan.is_core or answer.question.op in self._supported:
            return False
        if not isinstance(self.subject, Program) or "result" in answer.reply:
            return False
        if not self._has_replied or self.is_stuck:
            return False
        try:
            return UNSUPPORTED not in self.subject.send({"op": "no_such_operation"})
        except Breakdown:
            return True

    def further_answers(self, op: str) -> tuple[list[Answer], list[Answer]]:
        """To try a diagnosis on: answers to short requests, most of them fresh; and to others."""
        if op not in self._fresh:
            self._fresh[op] = self._answers(self._short_questions(op))
        last = [entry for entry in self._last.values() if entry[0].op == op]
        last.sort(key=lambda entry: entry[2].question.size)
        failing = [(c, index) for c, index, answer in last if answer.kinds and c.is_family]
        # Past its count a family starts over, with the same kinds of request and other numbers.
        again = [c.question(index + k * c.count) for c, index in failing[:3] for k in (1, 2)]
        return self._fresh[op], [*self._answers(again), *(answer for _, _, answer in last)]

    def _short_questions(self, op: str) -> list[Question]:
        """Fresh tensors have moderate numbers, so that overflow cannot blur what a fault does."""
        operation = OPERATIONS[op]
        moderate = replace(self.domain, finite=True, magnitude=min(self.domain.magnitude or 40, 40))
        fresh = families(operation, "fresh", self.intake._replace(domain=moderate))
        # Only short requests come in families of many.
        checks = [*vectors(operation), *(check for check in fresh if check.count >= 20)]
        questions: list[Question] = []
        for check in checks:
            is_read = not check.needs or self._does_read(op, check.needs)
            if is_read and check.question(0).size < _SHORT:
                count = min(check.count, 12 // plan_for(operation).parts + 3)
                questions += map(check.question, range(count))
        return questions

    def _answers(self, questions: list[Question]) -> list[Answer]:
        answers: list[Answer] = []
        restarts = 0
        for question in map(self.rounded, questions):
            if self.is_stuck or restarts == _BREAKDOWNS:
                break
            if not self._reason_not_to_send(question):
                answers.append(self.ask(question))
                if answers[-1].breakdown and self.subject.is_program:
                    restarts += 1
        return [answer for answer in answers if UNSUPPORTED not in answer.reply]


def _with_reads(answer: Answer, reads: list[Read]) -> Answer:
    """The answer, with the first read that fails, or else the first that is inconclusive."""
    question, found = answer.question, []
    for read in reads:
        prefix = question.changed(
            **{
                key: array[..., : read.positions]
                for key, array in question.tensors.items()
                if "T" in question.operation.axes[key]
            }
        )
        found.append(Answer(prefix, {"result": read.result}, answer.tolerance, how=read.how))
        if found[-1].kinds:
            return replace(answer, earlier=found[-1])
    if reads and not answer.kinds:
        return replace(answer, earlier=next((each for each in found if each.differences), None))
    return answer
