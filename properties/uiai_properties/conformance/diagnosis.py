"""Name a known fault, but only if its model predicts the subject's answers to other requests."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from uiai_properties.conformance.faults import FAULTS
from uiai_properties.conformance.faults.fault import Fault, Form
from uiai_properties.conformance.judging import Answer, Misshapen
from uiai_properties.conformance.requests.shrinking import row_alone
from uiai_properties.conformance.tolerance.presets import FLOAT32

_TARGETS = 6
_LARGE = 10_000


class Diagnosis(NamedTuple):
    fault: str
    text: str
    fits: Callable[[Answer], bool]
    """Whether another wrong answer is explained in the same way."""


def diagnosed(
    wrong: Sequence[Answer], short: Sequence[Answer], others: Sequence[Answer]
) -> dict[Answer, Diagnosis]:
    """For those of the `wrong` answers to one operation, smallest first, that have a name.

    `short` and `others` are further answers, right and wrong, which a model must predict.
    """
    found: dict[Answer, Diagnosis] = {}
    named: list[tuple[Form, Diagnosis]] = []
    failing = [answer for answer in wrong if answer.kinds and answer.reply]
    failing.sort(key=lambda answer: "nan" in answer.kinds)
    targets = (answer for answer in failing if answer not in found)
    for tried, target in enumerate(islice(targets, _TARGETS)):
        key = target.differences[0].key
        scored = [
            (support, fault, form)
            for fault, form in _suspects(target, rare=not tried or target.question.size < _LARGE)
            if _explains(form, key, _sample(target))
            and _explains(form, key, target)
            and (support := _support(form, target, short, others))
        ]
        if scored:
            _, fault, form = max(scored, key=lambda entry: entry[0])
            diagnosis = Diagnosis(fault.id, _says(fault, form), partial(_explains, form, key))
            named.append((form, diagnosis))
            found |= {a: diagnosis for a in wrong if a not in found and diagnosis.fits(a)}
    # Where a named fault spoils the answer anyway, the check says nothing of any other fault.
    for form, diagnosis in named:
        found |= {a: diagnosis for a in wrong if a not in found and _is_wrong_too(form, "", a)}
    return found


def consistent_faults(answer: Answer) -> list[str]:
    """Those with a model that gives this one answer, where the subject cannot be asked again."""
    if "result" not in answer.question.exact:
        return []
    key, sample = answer.differences[0].key, _sample(answer)
    found: dict[str, str] = {}
    for fault, form in _suspects(answer, rare=answer.question.size < _LARGE):
        if fault.id in found or not _explains(form, key, sample):
            continue
        if _explains(form, key, answer) and _is_far_nearer(form, sample):
            found[fault.id] = _says(fault, form)
    return list(found.values())


def _is_far_nearer(form: Form, answer: Answer) -> bool:
    """Than the truth is. Where all numbers are near 0, rounding alone lets any form agree."""
    if not answer.question.operation.enclose or "shape" in answer.kinds:
        return True
    predicted, _, got, _ = answer.beside(form.reply(answer.question)["result"], "")
    with np.errstate(invalid="ignore"):
        miss = abs(predicted - got) - 2.0**-answer.tolerance.bits * abs(got)
        error = abs(answer.question.exact["result"].lower.ravel() - got)
    return bool(np.nan_to_num(miss).max() <= np.nan_to_num(error).max() / 100)


def _sample(answer: Answer) -> Answer:
    """Of a large batch, the first row that is wrong, on which most suspects fail quickly."""
    question, result = answer.question, answer.reply.get("result")
    if question.size < _LARGE or not isinstance(result, np.ndarray) or answer.row is None:
        return answer
    return Answer(
        row_alone(question, answer.row), {"result": result[answer.row, None]}, answer.tolerance
    )


def _suspects(answer: Answer, rare: bool) -> Iterator[tuple[Fault, Form]]:
    forms = (
        (fault, form)
        for fault in FAULTS.values()
        for form in (*fault.forms, *(fault.fitted(answer) if rare else ()))
    )
    op = answer.question.op
    return ((f, form) for f, form in forms if op in form.ops and form.names and rare >= form.rare)


def _says(fault: Fault, form: Form) -> str:
    return fault.says + (f" ({form.detail})" if form.detail else "")


def _support(form: Form, target: Answer, short: Sequence[Answer], others: Sequence[Answer]) -> int:
    """How many wrong answers a form explains, or 0 if the answers speak against it.

    They do if the subject is right where the form is wrong, or if the two are wrong in different
    ways on a short request. A second fault may spoil a few other answers.
    """
    key, explained, spoilt = target.differences[0].key, set(), set()
    for answer in (*short, *others):
        predicts, question = _predicts(form, key, answer), answer.question
        if predicts is None or answer.breakdown:
            continue
        if not answer.differs_in(key):
            if not predicts and _is_wrong_too(form, key, answer):
                return 0
        elif predicts:
            if _is_wrong_too(form, key, answer):
                explained.add(repr(question.request))
        elif "nan" in answer.kinds | answer.instead(form.reply(question)).kinds:
            if target.kinds & {"nan", "error"}:  # NaN says nothing about a wrong finite number
                spoilt.add(repr(question.request))
        elif answer in others or "error" in answer.kinds or not question.is_fair(FLOAT32.bits):
            spoilt.add(repr(question.request))
        elif _is_wrong_too(form, key, answer):
            return 0
        else:
            spoilt.add(repr(question.request))
    return len(explained) if len(explained) >= max(2, 2 * len(spoilt)) else 0


def _explains(form: Form, key: str, answer: Answer) -> bool:
    """Whether the form is wrong where the subject is, and in the same way."""
    agrees = answer.differs_in(key) and bool(_predicts(form, key, answer))
    return agrees and _is_wrong_too(form, key, answer)


def _is_wrong_too(form: Form, key: str, answer: Answer) -> bool:
    reply = form.reply(answer.question)
    return bool(reply and answer.instead(reply).differs_in(key))


def _predicts(form: Form, key: str, answer: Answer) -> bool | None:
    """Whether the subject's reply is the form's, to within rounding. None if either has none."""
    reply = form.reply(answer.question)
    if not reply or "unsupported" in answer.reply:
        return None
    if "result" not in reply or "result" not in answer.reply:
        return reply == answer.reply
    keys = [key] if key else answer.keys
    if not set(keys) <= set(answer.keys):
        return None
    try:
        return all(_agrees(answer, reply["result"], key) for key in keys)
    except Misshapen:
        return False


def _agrees(answer: Answer, result: Any, key: str) -> bool:
    predicted, _, got, _ = answer.beside(result, key)
    drift, floor = 8 * answer.tolerance.rtol, answer.tolerance.atol
    if "result" in answer.question.exact:
        drift = 8 * np.max(answer.margin(key).drift, initial=0)
        floor = min(4 * np.max(answer.margin(key).absolute, initial=0), 0.01)
    drift, rounding = min(drift, 0.05), 2.0 ** (3 - answer.tolerance.bits)
    if answer.question.plan.in_logs:
        return bool(np.allclose(got, predicted, rtol=rounding, atol=drift, equal_nan=True))
    return bool(np.allclose(got, predicted, rtol=drift + rounding, atol=floor, equal_nan=True))
