"""The effects by which faults with too many forms to list are known."""

from math import inf, isfinite, log

import numpy as np

from uiai.oracle.data import IMPOSSIBLE, leaves
from uiai.oracle.trials.shrinking import row_alone
from uiai_properties.conformance.faults.fault import Retry
from uiai_properties.conformance.judging import Answer, floats
from uiai_properties.conformance.tolerance import FLOAT32


def negative(answer: Answer, _: Retry) -> bool:
    is_close = all(d.kind == "negative" for d in answer.differences)
    return is_close and not answer.question.operation.evidence


def infinity_lost(answer: Answer, _: Retry) -> bool:
    return all(d.kind in ("wrong", "nan") and d.truth == inf for d in answer.differences)


def zero_times_infinity(answer: Answer, retry: Retry) -> bool:
    """In a large request, it may as well be ∞ − ∞ in a chunk."""
    return answer.question.size < 100 and has_nan_from_zero(answer, retry)


def has_nan_from_zero(answer: Answer, _: Retry) -> bool:
    question = answer.question
    if question.op == "divergence":
        return answer.kinds == {"nan"} and any(0 in (*p, 1 - sum(p)) for p in question.arguments)
    if question.operation.enclose:
        return answer.kinds == {"nan"} and any((a == -inf).any() for a in question.arguments)
    return all((d.key, d.truth) == ("bound", 0) and not isfinite(d.got) for d in answer.differences)


def refuted(answer: Answer, _: Retry, as_nan: bool) -> bool:
    is_nan = any(np.isnan(_numbers(answer))) or bool(answer.breakdown)
    divided = answer.breakdown and "zerodivision" in answer.breakdown.output.lower()
    gave = "result" in answer.reply or bool(divided)
    return "error" in answer.question.exact and gave and is_nan == as_nan


def _least(answer: Answer) -> float:
    """The log of the least normal float that the subject may be using."""
    return log({53: 1e-300, 11: 1e-4}.get(answer.tolerance.bits, 1e-37))


def has_tiny_weights(answer: Answer, _: Retry) -> bool:
    if not answer.question.operation.evidence or "shape" in answer.kinds:
        return False
    masses = answer.question.evidence.log_masses
    return bool(((masses < _least(answer)) & (masses > -inf)).any())


def has_far_logits(answer: Answer, _: Retry) -> bool:
    operation = answer.question.operation
    if not operation.enclose or operation.evidence or "shape" in answer.kinds:
        return False
    logits = [np.where(a > -inf, a, 0) for a in answer.question.arguments if a.dtype.kind == "f"]
    return any(2 * abs(a).max() > -_least(answer) for a in logits)


def _is_lost(answer: Answer) -> bool:
    """Whether a number left the range of floats. Any other error or crash says nothing of that."""
    if answer.breakdown:
        return answer.is_undefined or "OverflowError" in answer.breakdown.output
    lost = (d.kind in ("wrong", "nan") and not isfinite(d.got) for d in answer.differences)
    return any(lost) or answer.reply.get("error") == IMPOSSIBLE


def underflows(answer: Answer, retry: Retry) -> bool:
    return has_tiny_weights(answer, retry) and _is_lost(answer)


def leaves_range(answer: Answer, retry: Retry) -> bool:
    return has_far_logits(answer, retry) and _is_lost(answer)


def tiny_tokens_missing(answer: Answer, _: Retry) -> bool:
    return all(d.kind == "missing" and d.truth < 1e-4 for d in answer.differences)


def rows_mixed(answer: Answer, retry: Retry) -> bool:
    """Where floats leave their range, the rows may only share the maximum that is taken out."""
    is_plain = not has_tiny_weights(answer, retry) and not has_far_logits(answer, retry)
    return is_plain and is_right_alone(answer, retry)


def is_right_alone(answer: Answer, retry: Retry) -> bool:
    """The row that is wrong comes out right when it is sent alone."""
    if answer.row is None or len(answer.question.exact["result"].lower) == 1:
        return False
    again = retry(row_alone(answer.question, answer.row))
    return bool(again and "result" in again.reply and not again.differences)


def single_precision(answer: Answer, retry: Retry) -> bool:
    """Every number is a float32, exactly or as it is printed, and is as right as one can be."""
    numbers = _numbers(answer)
    with np.errstate(over="ignore"):
        singles = [(np.float32(x), x) for x in numbers[:100]]
    is_single = all(x in (float(single), float(str(single))) for single, x in singles)
    is_round = all(x == round(x, 5) for x in numbers[:100])
    return is_single and not is_round and _passes_as_single(answer)


def needs_doubles(answer: Answer, _: Retry) -> bool:
    return _passes_as_single(answer) or not answer.question.is_fair(FLOAT32.bits)


def _passes_as_single(answer: Answer) -> bool:
    single = Answer(answer.question, answer.reply, FLOAT32, answer.breakdown)
    return answer.tolerance.bits > FLOAT32.bits and not single.differences


def _numbers(answer: Answer) -> list[float]:
    parts = leaves(floats(answer.reply.get("result", [])))
    return [x for part in parts for x in np.ravel(part).tolist()]
