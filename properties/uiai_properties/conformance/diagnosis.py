"""Name a known fault, but only if its model predicts the subject's answers to other requests."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from uiai.oracle import Question
from uiai.oracle.trials.shrinking import row_alone
from uiai_properties.conformance.faults import FAULTS
from uiai_properties.conformance.faults.fault import Fault, Form, Retry
from uiai_properties.conformance.judging import Answer, Misshapen, has_nan
from uiai_properties.conformance.tolerance import FLOAT32, FLOAT64

_TARGETS = 6
_LARGE = 10_000


class Diagnosis(NamedTuple):
    fault: str
    text: str
    fits: Callable[[Answer], bool]
    """Whether another wrong answer is explained in the same way."""


def diagnosed(
    wrong: Sequence[Answer], short: Sequence[Answer], others: Sequence[Answer], retry: Retry
) -> dict[Answer, Diagnosis]:
    """For those of the `wrong` answers to one operation, smallest first, that have a name.

    `short` and `others` are further answers, right and wrong, which a model must predict.
    """
    found: dict[Answer, Diagnosis] = {}
    named: list[tuple[Form, Diagnosis]] = []
    ranked = sorted(wrong, key=lambda answer: answer.is_undefined)
    targets = (a for a in ranked if a not in found and (a.reply or a.is_undefined))
    for tried, target in zip(range(_TARGETS), targets, strict=False):
        key = target.differences[0].key
        sieve = [a for a in short[::-1] if not a.differences][: 3 * (target.question.size > 1000)]
        scored = [
            (support, fault, form)
            for fault, form in _suspects(target, rare=not tried or target.question.size < _LARGE)
            if all(_predicts(form, key, answer) is not False for answer in sieve)
            and _explains(form, key, target)
            and (support := _support(form, target, short, others))
        ]
        if scored:
            _, fault, form = max(scored, key=lambda entry: entry[0])
            diagnosis = Diagnosis(fault.id, _says(fault, form), partial(_explains, form, key))
            named.append((form, diagnosis))
            found |= {a: diagnosis for a in wrong if a not in found and diagnosis.fits(a)}
    # Where a named fault spoils the answer anyway, what else is wrong cannot be told.
    for form, diagnosis in named:
        unsure = (a for a in wrong if not form.reply(a.question) or _is_wrong_too(form, "", a))
        found = dict.fromkeys(unsure, diagnosis) | found
    left = [answer for answer in wrong if answer not in found]
    also = [answer for answer in short if answer.kinds and not named]
    return found | _by_symptom(left, also, retry)


def guesses(answer: Answer) -> list[str]:
    """The faults that one answer is consistent with, where the subject cannot be asked again."""
    key, sample = answer.differences[0].key, _sample(answer)
    found: dict[str, str] = {}
    for fault, form in _suspects(answer, rare=answer.question.size < _LARGE):
        is_new = fault.id not in found and "result" in answer.question.exact
        if is_new and all(_explains(form, key, a) for a in (sample, answer)):
            found |= {fault.id: _says(fault, form)} if _is_far_nearer(form, sample) else {}
    symptoms = _by_symptom([answer], [], lambda _: None).values()
    return list(found.values()) or [diagnosis.text for diagnosis in symptoms]


def _is_far_nearer(form: Form, answer: Answer) -> bool:
    """Than the truth is. Where all numbers are near 0, rounding alone lets any form agree."""
    if not answer.question.operation.enclose or "shape" in answer.kinds:
        return True
    predicted, _, got, _ = answer.beside(form.reply(answer.question)["result"], "")
    with np.errstate(invalid="ignore"):
        miss = abs(predicted - got) - 2.0**-answer.tolerance.bits * abs(got)
        error = abs(answer.question.exact["result"].lower.ravel() - got)
    return bool(np.nan_to_num(miss).max() <= np.nan_to_num(error).max() / 100)


def was_summed_in_doubles(answer: Answer) -> bool:
    """Whether the digits of a posterior show it, so that no coarser rounding explains its error."""
    if not answer.question.operation.evidence:
        return False
    return _has_fine_odds(answer) or (answer.tolerance.bits >= FLOAT32.bits and _is_a_mask(answer))


def _has_fine_odds(answer: Answer) -> bool:
    """Coarse sums leave log odds on a coarse grid, even if the rest is then done in doubles."""
    if answer.keys != [""]:
        return False
    evidence, row = answer.question.evidence, answer.row or 0
    got = answer.beside(answer.question.exact["result"], "").got.reshape(len(evidence.gate), -1)[
        row
    ]
    with np.errstate(all="ignore"):
        logs = got if answer.question.operation.in_logs else np.log(got)
        live = logs > -80
        size = abs(evidence.log_masses[row, live]).max(initial=1)
        grid = np.spacing(np.float32(size)) / 2**12  # which leaves room for sums taken in chunks
        odds = np.diff([logs[live], (logs - evidence.log_prior)[live]]) / grid
        is_off_grid = (abs(odds - odds.round()) > 0.01).any(axis=1).all()
        return bool(is_off_grid) and any(
            float(f"{x:.9g}") != x != float(np.float32(x)) for x in got
        )


def _is_a_mask(answer: Answer) -> bool:
    """Whether it is, to nine digits, what a known wrong mask gives."""
    strict = Answer(answer.question, answer.reply, FLOAT64)
    key, sample = answer.differences[0].key, _sample(strict)
    forms = (form for _, form in _suspects(strict, rare=False) if form.masks)
    return any(all(_explains(form, key, a) for a in (sample, strict)) for form in forms)


def _sample(answer: Answer) -> Answer:
    """Of a large batch, the first row that is wrong, on which most suspects fail quickly."""
    question, result = answer.question, answer.reply.get("result")
    if question.size < _LARGE or not isinstance(result, np.ndarray) or answer.row is None:
        return answer
    alone = Question(row_alone(question, answer.row))
    return Answer(alone, {"result": result[answer.row, None]}, answer.tolerance)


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

    A second fault may spoil a few, but only where the form is right, or the request is hard. If
    the form explains numbers, then NaN on either side counts for nothing.
    """
    key, explained, spoilt = target.differences[0].key, set(), set()
    for answer in (*short, *others):
        predicts, question = _predicts(form, key, answer), answer.question
        if predicts is None or (answer.breakdown and not answer.is_undefined):
            continue
        if not answer.differs_in(key):
            if not predicts:
                return 0
        elif predicts:
            explained |= {repr(question.request)} if _is_wrong_too(form, key, answer) else set()
        elif answer.is_undefined or has_nan(form.reply(question), key):
            spoilt |= {repr(question.request)} if target.is_undefined else set()
        elif (
            answer in others
            or "error" in answer.kinds
            or not question.is_fair(FLOAT32.bits)
            or not _is_wrong_too(form, key, answer)
        ):
            spoilt.add(repr(question.request))
        else:
            return 0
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
    if has_nan(reply, key):
        return answer.is_undefined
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
    if answer.question.operation.in_logs:
        return bool(np.allclose(got, predicted, rtol=rounding, atol=drift))
    return bool(np.allclose(got, predicted, rtol=drift + rounding, atol=floor))


def _by_symptom(
    wrong: Sequence[Answer], also: Sequence[Answer], retry: Retry
) -> dict[Answer, Diagnosis]:
    """Faults with too many forms to list are known by their effect, if that covers all answers."""
    answers = [*wrong, *also] if wrong else []
    seen = [f for f in FAULTS.values() if any(f.is_shown(a, retry) for a in answers)]
    seen.sort(key=lambda fault: -sum(fault.covers(answer, retry) for answer in answers))
    found = {}
    for answer in answers:
        if not (fault := next((f for f in seen if f.covers(answer, retry)), None)):
            return {}
        found[answer] = Diagnosis(fault.id, fault.says, partial(fault.is_shown, retry=retry))
    return {answer: found[answer] for answer in wrong}
