"""Name the known fault whose answers a subject's wrong answers match."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, isclose, log
from typing import Any, NamedTuple

from uiai.errors import LimitExceeded
from uiai.evaluator.evaluation import QUANTITIES
from uiai.oracle.operations import Oracle
from uiai_properties.conformance.cases import Case, Reply
from uiai_properties.conformance.faults import FAULTS, faulty_reply
from uiai_properties.conformance.judging import (
    Difference,
    differences,
    floor,
    is_infinite,
    is_nan,
    places,
    value_of,
)
from uiai_properties.conformance.requests.fairness import is_fair
from uiai_properties.conformance.subjects.base import Breakdown
from uiai_properties.conformance.tolerance import FLOAT32, Allowance, Tolerance, allowance, ln

_LONG = 5000
_BY_KEY = ("divergence", "expectations")
"""Their keys are computed apart, so a fault in one need not show in another."""


@dataclass(eq=False)
class Answer:
    """What a subject did with a request."""

    case: Case
    reply: Reply
    tolerance: Tolerance
    breakdown: Breakdown | None = None

    @cached_property
    def allowed(self) -> Allowance:
        return allowance(self.case, self.tolerance)

    @cached_property
    def wrong(self) -> list[Difference]:
        if self.breakdown:
            return [Difference("breakdown", "", f"the subject {self.breakdown}")]
        if "unsupported" in self.reply:
            return []
        return differences(self.case, self.reply, self.allowed)

    @property
    def parts(self) -> int:
        """How many checks this counts as: for `expectations`, one for each quantity given."""
        result = self.reply.get("result")
        if self.case.op == "expectations" and isinstance(result, dict):
            return len(QUANTITIES.keys() & result.keys())
        return 0 if "unsupported" in self.reply else parts_of(self.case.op)

    @property
    def kinds(self) -> set[str]:
        return {difference.kind for difference in self.wrong}


def parts_of(op: str) -> int:
    return len(QUANTITIES) if op == "expectations" else 1


class Diagnosis(NamedTuple):
    fault: str
    text: str
    fits: Callable[[Answer], bool]
    """Whether another wrong answer is explained in the same way."""


class Record(NamedTuple):
    """How one form of a fault compares with all of a subject's answers."""

    explained: int
    otherwise_wrong: int
    """Both are wrong, in different ways."""
    against: int
    """The subject is right where the form is not."""

    @property
    def balance(self) -> int:
        return self.explained - self.otherwise_wrong - self.against


class Diagnoser:
    """Judges by all the subject's `answers` to one operation, since one may match by chance."""

    def __init__(self, op: str, answers: Sequence[Answer]) -> None:
        self.answers = [answer for answer in answers if "unsupported" not in answer.reply]
        self._suspects = [(f, form) for f in FAULTS.values() if op in f.ops for form in f.forms]
        self._records: dict[int, Record] = {}
        self._established: list[Diagnosis] = []
        if sum(map(_nearly_right, self.answers)) >= max(1, len(self.answers) / 5):
            self._established.append(_SINGLE_PRECISION)

    def diagnose(self, answer: Answer) -> Diagnosis | None:
        if known := _first_that_fits([_FALSE_EXACTNESS, *self._established], answer):
            return known
        matching = [
            (self._record(form), fault, form)
            for fault, form in self._suspects
            # A long request costs too much to try on forms that the short ones speak against.
            if (answer.case.size < _LONG or not self._record(form).against)
            and _explains(form, answer)
            and self._record(form).balance >= 0
        ]
        if not matching:
            return _first_that_fits(_SYMPTOMS, answer)
        record, fault, form = max(matching, key=lambda m: (not m[0].against, m[0].balance))
        if record.against:
            partly = Diagnosis(fault.id, f"partly matches: {fault.says}", partial(_explains, form))
            return _first_that_fits([*_SYMPTOMS, partly], answer)
        diagnosis = Diagnosis(fault.id, f"matches: {fault.says}", partial(_explains, form))
        if record.explained > 2 and not record.otherwise_wrong:
            self._established.append(diagnosis)
        return diagnosis

    def _record(self, form: Oracle) -> Record:
        if id(form) not in self._records:
            keys = {difference.place for answer in self.answers for difference in answer.wrong}
            differing = [
                answer
                for answer in self.answers
                if any(
                    answer.case.op not in _BY_KEY or difference.place in keys
                    for difference in _as_given_by(form, answer).wrong
                )
            ]
            wrong = [answer for answer in differing if answer.wrong]
            explained = sum(_explains(form, answer) for answer in wrong)
            against = len(differing) - len(wrong)
            self._records[id(form)] = Record(explained, len(wrong) - explained, against)
        return self._records[id(form)]


def _as_given_by(form: Oracle, answer: Answer) -> Answer:
    try:
        other = Answer(answer.case, faulty_reply(form, answer.case), answer.tolerance)
    except LimitExceeded:
        other = Answer(answer.case, {"unsupported": True}, answer.tolerance)
    other.allowed = answer.allowed
    return other


def _explains(form: Oracle, answer: Answer) -> bool:
    """Whether this form is wrong where the subject is, and in the same way."""
    case, other = answer.case, _as_given_by(form, answer)
    if not other.wrong or "shape" in answer.kinds:
        return False
    if _has_nan(other.reply):  # where floats give NaN, some languages raise
        return _has_nan(answer.reply) or _raised(answer)
    if "result" not in answer.reply or "result" not in other.reply or case.op == "segment":
        return answer.reply == other.reply
    if "error" in case.exact and not isinstance(answer.reply["result"], list):
        return False
    if "error" in case.exact and len(answer.reply["result"]) != len(case.evidence):
        return False
    got, theirs = (places(case, a.reply["result"]) for a in (answer, other))
    wrong = [d.place for d in answer.wrong if d.place] or list(got)
    if case.op not in _BY_KEY:
        wrong = [place for place in wrong if place != "halt"] or wrong
    shared = {difference.place for difference in other.wrong} & {"", *wrong}
    return bool(shared) and all(
        isclose(
            _float(got.get(place, 0)),
            _float(theirs.get(place, 0)),
            rel_tol=max(1e-9, answer.allowed.relative),
            abs_tol=floor(case, place, answer.allowed),
        )
        for place in wrong
    )


def _float(value: Any) -> float:
    number = value_of(value)
    if number is None or abs(number) > 10**300:
        return inf if is_infinite(value) else float("nan")
    return float(number)


def _has_nan(data: Any) -> bool:
    if isinstance(data, dict | list):
        return any(map(_has_nan, data.values() if isinstance(data, dict) else data))
    return is_nan(data)


def _raised(answer: Answer) -> bool:
    output = answer.breakdown.output.lower() if answer.breakdown else ""
    return any(words in output for words in ("zerodivision", "by zero", "domain error"))


def _nearly_right(answer: Answer) -> bool:
    """In relative terms: a tiny number that is simply lost says nothing of precision."""
    if answer.kinds != {"wrong"} or answer.tolerance.bits <= FLOAT32.bits:
        return False
    loose = allowance(answer.case, FLOAT32)._replace(underflow=answer.allowed.underflow)
    return not differences(answer.case, answer.reply, loose)


def _needs_doubles(answer: Answer) -> bool:
    if not is_fair(answer.case, FLOAT32.bits):
        return True
    return not Answer(answer.case, answer.reply, FLOAT32, answer.breakdown).wrong


def _infinity_lost(answer: Answer) -> bool:
    return answer.case.op in _BY_KEY and all(
        d.kind in ("wrong", "nan") and d.text.startswith("expected inf,") for d in answer.wrong
    )


def _underflows(answer: Answer) -> bool:
    """All products are out of range, and the answer is none, or has lost a weight."""
    sizes = [sum(map(ln, factors)) for factors in answer.case.evidence if all(factors)]
    least = log(1e-308 if answer.tolerance.bits > FLOAT32.bits else 1e-38)
    failed = answer.kinds & {"nan", "error"} or _raised(answer)
    return bool(sizes and max(sizes) < least and failed)


def _tiny_tokens_missing(answer: Answer) -> bool:
    if answer.case.op != "action" or answer.kinds != {"missing"}:
        return False
    return not differences(answer.case, answer.reply, answer.allowed._replace(underflow=1e-4))


_FALSE_EXACTNESS = Diagnosis(
    "false-exactness",
    "matches: a rounded number is written as if exact; write it as a JSON number",
    lambda answer: answer.kinds == {"inexact"},
)
_SINGLE_PRECISION = Diagnosis(
    "single-precision",
    "matches: only a few digits are right, as in single precision; "
    "if that is meant, use the float32 preset",
    _needs_doubles,
)
_SHOWS: dict[str, Callable[[Answer], bool]] = {
    "negative-divergence": lambda a: a.case.op == "divergence" and a.kinds == {"negative"},
    "infinity-lost": _infinity_lost,
    "zero-times-infinity": lambda a: a.case.op == "divergence" and a.kinds == {"nan"},
    "refuted-nan": lambda a: "error" in a.case.exact and _has_nan(a.reply),
    "refuted-hidden": lambda a: "error" in a.case.exact and "result" in a.reply,
    "underflow": _underflows,
    "tokens-missing": _tiny_tokens_missing,
}
_SYMPTOMS = [Diagnosis(id, f"matches: {FAULTS[id].says}", shows) for id, shows in _SHOWS.items()]
"""Faults with too many forms to list are known by what they do to an answer."""


def _first_that_fits(diagnoses: Iterable[Diagnosis], answer: Answer) -> Diagnosis | None:
    return next((diagnosis for diagnosis in diagnoses if diagnosis.fits(answer)), None)
