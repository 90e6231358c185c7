"""Name the known fault whose answers a subject's wrong answers match."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, isclose, log
from typing import Any, NamedTuple

from uiai.errors import LimitExceeded
from uiai.oracle.operations import Oracle
from uiai_properties.conformance.cases import Case, Reply
from uiai_properties.conformance.faults import FAULTS, Fault, faulty_reply
from uiai_properties.conformance.judging import (
    Difference,
    differences,
    floor,
    is_infinite,
    is_nan,
    places,
    value_of,
)
from uiai_properties.conformance.subjects.base import Breakdown
from uiai_properties.conformance.tolerance import FLOAT32, Allowance, Tolerance, allowance, ln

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
    def kinds(self) -> set[str]:
        return {difference.kind for difference in self.wrong}


class Diagnosis(NamedTuple):
    fault: str
    text: str
    fits: Callable[[Answer], bool]
    """Whether another wrong answer is explained in the same way."""


class Diagnoser:
    """Judges by all the subject's `answers` to one operation, since one may match by chance."""

    def __init__(self, op: str, answers: Sequence[Answer]) -> None:
        self.answers = [answer for answer in answers if "unsupported" not in answer.reply]
        self._suspects = [(f, form) for f in FAULTS.values() if op in f.ops for form in f.forms]
        self._records: dict[int, tuple[int, int]] = {}

    def diagnose(self, answer: Answer) -> Diagnosis | None:
        if answer.kinds == {"inexact"}:
            return _by_symptom(answer, [_INEXACT])
        if _single_precision(answer) and not _consistent(self._matching(answer)):
            return _by_symptom(answer, [_SINGLE])
        matching = self._matching(answer)
        best = max(_consistent(matching) or matching, key=lambda m: m[0] - m[1], default=None)
        if (best is None or best[1]) and (found := _by_symptom(answer, _SYMPTOMS)):
            return found
        if best is None or best[1] >= best[0]:
            return None
        _, against, fault, form = best
        text = f"{'partly matches' if against else 'matches'}: {fault.says}"
        return Diagnosis(fault.id, text, lambda other: _explains(form, other))

    def _matching(self, answer: Answer) -> list[tuple[int, int, Fault, Oracle]]:
        """The forms that give this answer, with how many answers speak for and against each."""
        return [
            (*self._record(form), fault, form)
            for fault, form in self._suspects
            # A long request costs too much to try on forms that the short ones speak against.
            if (answer.case.size < 5000 or not self._record(form)[1]) and _explains(form, answer)
        ]

    def _record(self, form: Oracle) -> tuple[int, int]:
        if id(form) not in self._records:
            wrong = [answer for answer in self.answers if answer.wrong]
            keys = {difference.place for answer in wrong for difference in answer.wrong}
            against = sum(
                any(
                    a.case.op not in _BY_KEY or d.place in keys for d in _as_given_by(form, a).wrong
                )
                for a in self.answers
                if not a.wrong
            )
            self._records[id(form)] = max(1, sum(_explains(form, a) for a in wrong)), against
        return self._records[id(form)]


def _consistent(matching: list[tuple[int, int, Fault, Oracle]]) -> list[Any]:
    return [match for match in matching if not match[1]]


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


def _single_precision(answer: Answer) -> bool:
    """Close in relative terms: a tiny number that is simply lost says nothing of precision."""
    if answer.kinds != {"wrong"} or answer.tolerance.bits <= FLOAT32.bits:
        return False
    loose = allowance(answer.case, FLOAT32)
    if loose.relative > 0.01:
        return False
    return not differences(answer.case, answer.reply, loose._replace(underflow=answer.allowed[1]))


def _infinity_lost(answer: Answer) -> bool:
    return answer.case.op in _BY_KEY and all(
        d.kind == "wrong" and d.text.startswith("expected inf,") for d in answer.wrong
    )


def _underflows(answer: Answer) -> bool:
    """All products are out of range, and the answer is none, or has lost a weight."""
    sizes = [sum(map(ln, factors)) for factors in answer.case.evidence if all(factors)]
    least = log(1e-308 if answer.tolerance.bits > FLOAT32.bits else 1e-38)
    failed = answer.kinds & {"nan", "error"} or _raised(answer)
    return bool(sizes and max(sizes) < least and failed)


_Symptom = tuple[str, str, Callable[[Answer], bool]]

_INEXACT: _Symptom = (
    "false-exactness",
    "a rounded number is written as if exact; write it as a JSON number",
    lambda answer: answer.kinds == {"inexact"},
)
_SINGLE: _Symptom = (
    "single-precision",
    "right to a few digits only, as in single precision; if that is meant, use the float32 preset",
    _single_precision,
)
_SYMPTOMS: list[_Symptom] = [
    (fault, FAULTS[fault].says, shows)
    for fault, shows in {
        "negative-divergence": lambda a: a.case.op == "divergence" and a.kinds == {"negative"},
        "infinity-lost": _infinity_lost,
        "zero-times-infinity": lambda a: a.case.op == "divergence" and a.kinds == {"nan"},
        "refuted-nan": lambda a: "error" in a.case.exact and _has_nan(a.reply),
        "refuted-hidden": lambda a: "error" in a.case.exact and "result" in a.reply,
        "underflow": _underflows,
        "tokens-missing": lambda a: {d.kind for d in a.wrong if d.place != "halt"} == {"missing"},
    }.items()
]
"""Faults with too many forms to list are known by what they do to an answer."""


def _by_symptom(answer: Answer, symptoms: Iterable[_Symptom]) -> Diagnosis | None:
    found = (Diagnosis(fault, f"matches: {says}", shows) for fault, says, shows in symptoms)
    return next((diagnosis for diagnosis in found if diagnosis.fits(answer)), None)
