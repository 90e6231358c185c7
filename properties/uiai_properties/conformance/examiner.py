"""Put checks to a subject, and keep count of what it supports and how often it breaks down."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from math import inf
from typing import Any

from uiai.errors import InternalError, UiaiError
from uiai.oracle import OPERATIONS, Operation, Question
from uiai.oracle.data import Request
from uiai_properties.conformance.checks import Check, families, vectors
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.subjects.base import UNSUPPORTED, Breakdown, Subject
from uiai_properties.conformance.subjects.objects import Batched, Implementation
from uiai_properties.conformance.subjects.programs import Program
from uiai_properties.conformance.tolerance import FLOAT64, as_tolerance
from uiai_properties.conformance.values import coarsest, in_dtype

_BREAKDOWNS = 5
"""For one operation. Each costs a restart, and more would say nothing new."""
_DECLINED = 5
"""After so many, no large batch is sent for an operation that the subject has never answered."""
_SHORT = 400


def as_subject(subject: Any) -> Subject:
    if isinstance(subject, Subject):
        return subject
    if isinstance(subject, list | tuple | str):
        return Program(subject)
    offered = [operation for operation in OPERATIONS.values() if hasattr(subject, operation.name)]
    if offered and all(operation.enclose for operation in offered):
        return Batched(subject, "float64")
    return Implementation(subject)


@cache
def _fresh_families(operation: Operation) -> list[Check]:
    """Every diagnosis is tried on the same few of their requests, so those are drawn once."""
    return [replace(c, question=cache(c.question)) for c in families(operation, "fresh")]


@dataclass
class Tally:
    """Of one check, which stops at its first wrong answer."""

    run: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    worst: Answer | None = None
    """That wrong answer, or else the first that is inconclusive."""


class Examiner:
    def __init__(self, subject: Any, tolerance: Any = None) -> None:
        self.subject = as_subject(subject)
        self.given = None if tolerance is None else as_tolerance(tolerance)
        self.tolerance = self.loosest = self.given or self.subject.tolerance
        self._sent = as_tolerance(self.subject.dtype or self.tolerance)
        self.has_failed = self.is_stuck = self._has_replied = False
        self._breakdowns: Counter[str] = Counter()
        self._declined: Counter[str] = Counter()
        self._supported: set[str] = set()
        self._reads: dict[tuple[str, str], bool] = {}
        self._fresh: dict[str, list[list[Answer]]] = {}
        self._last: dict[str, tuple[Check, Answer]] = {}

    def ask(self, question: Question) -> Answer:
        question = in_dtype(question, self._sent.dtype)
        try:
            reply = self.subject.ask(question.request)
        except Breakdown as breakdown:
            self.is_stuck |= breakdown.stuck
            return Answer(question, {}, self.tolerance, breakdown)
        self._has_replied = True
        suited = reply.pop("precision", self.tolerance)
        self.loosest = self.given or coarsest(self.loosest, suited)
        return Answer(question, reply, self.given or suited)

    def retry(self, request: Request, fair: bool = True) -> Answer | None:
        """The answer to a changed request, unless that is invalid, or unfair if that matters."""
        try:
            question = in_dtype(Question(request), self._sent.dtype)
            if self.is_stuck or (fair and not (question.exact and self._fits(question, True))):
                return None
        except InternalError:
            raise
        except UiaiError:
            return None
        return self.ask(question)

    def _fits(self, question: Question, changed: bool = False) -> bool:
        bits = min(self.tolerance.bits, self._sent.bits)
        return (bits >= FLOAT64.bits and not changed) or question.is_fair(min(bits, FLOAT64.bits))

    def examine(self, check: Check, excused: bool = False) -> Tally:
        """A breakdown that is `excused` is no reason to give up on the checks that follow."""
        tally, parts = Tally(), OPERATIONS[check.op].parts
        before = self.is_stuck, self._breakdowns.copy()
        if reason := self.subject.lacks(check.op):
            return Tally(skips=Counter({reason: check.count * parts}))
        for index in range(check.count):
            if reason := self._reason_to_skip(check, index, tally):
                tally.skips[reason] += parts
            elif not self._fits(question := check.question(index)):
                tally.skips["beyond the precision"] += parts
            else:
                self._count(check, self.ask(question), tally)
        self.has_failed |= tally.worst is not None
        if excused:
            self.is_stuck, self._breakdowns = before
        return tally

    def _reason_to_skip(self, check: Check, index: int, tally: Tally) -> str:
        op, declined = check.op, self._declined[check.op]
        if (tally.worst and tally.worst.kinds) or self._has_given_up(op):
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
        return spent and isinstance(self.subject, Program)

    def _does_read(self, op: str, name: str) -> bool:
        """A subject that knows only the earlier forms may do anything with a later one."""
        if (op, name) not in self._reads and not self.is_stuck:
            trials = (c for c in vectors(OPERATIONS[op]) if c.id == f"{op}/{name}")
            answers = [self.ask(check.question(0)) for check in trials]
            self._reads[op, name] = all("result" in a.reply and not a.kinds for a in answers)
            self.is_stuck = False
        return self._reads.get((op, name), False)

    def _count(self, check: Check, answer: Answer, tally: Tally) -> None:
        operation = answer.question.operation
        if UNSUPPORTED in answer.reply or self._cannot_decline(answer):
            self._declined[check.op] += 1
            tally.skips[UNSUPPORTED] += operation.parts
            return
        self._supported.add(check.op)
        self._breakdowns[check.op] += answer.breakdown is not None
        self._last[check.id] = check, answer
        tally.run += min(len(answer.keys), operation.parts)
        truth = answer.question.exact.get("result")
        if isinstance(truth, Mapping) and answer.keys != [""]:
            absent = [key for key in truth if key not in answer.keys]
            tally.skips[f"it leaves out {', '.join(absent)}"] += len(absent)
        if answer.kinds or (answer.differences and not tally.worst):
            tally.worst = answer

    def _cannot_decline(self, answer: Answer) -> bool:
        """Whether a program treats this operation just as it does one that does not exist."""
        if answer.question.operation.is_core or answer.question.op in self._supported:
            return False
        is_program = isinstance(self.subject, Program)
        if not is_program or "result" in answer.reply or not self._has_replied or self.is_stuck:
            return False
        try:
            return UNSUPPORTED not in self.subject.ask({"op": "no_such_operation"})
        except Breakdown:
            return True

    def further_answers(self, op: str) -> tuple[list[Answer], list[Answer]]:
        """To try a diagnosis on: answers to short requests, most of them fresh; and to others."""
        if op not in self._fresh:
            self._fresh[op] = [self._answers(self._fresh_questions(op, u)) for u in (True, False)]
        short, others = self._fresh[op]
        known = [pair for pair in self._last.values() if pair[0].op == op]
        known.sort(key=lambda pair: pair[1].question.size)
        failing = [check for check, answer in known if answer.kinds][:2]
        again = [c.question(c.count + k) for c in failing if c.is_family for k in (0, 1)]
        return short, [*others, *self._answers(again), *(answer for _, answer in known)]

    def _fresh_questions(self, op: str, usual: bool) -> list[Question]:
        """The more requests a family has, the shorter they are."""
        operation, (least, most) = OPERATIONS[op], (20, inf) if usual else (10, 19)
        checks = [c for c in _fresh_families(operation) if least <= c.count <= most]
        questions = [
            check.question(index)
            for check in vectors(operation) * usual + checks
            if not check.needs or self._does_read(op, check.needs)
            for index in range(min(check.count, 12 // operation.parts + 3 if usual else 2))
        ]
        return [question for question in questions if not usual or question.size < _SHORT]

    def _answers(self, questions: list[Question]) -> list[Answer]:
        answers: list[Answer] = []
        for question in filter(self._fits, questions):
            restarts = sum(bool(a.breakdown) for a in answers) * isinstance(self.subject, Program)
            if not self.is_stuck and restarts < _BREAKDOWNS:
                answers.append(self.ask(question))
        return [answer for answer in answers if UNSUPPORTED not in answer.reply]
