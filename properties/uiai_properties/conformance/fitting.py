"""Measure which positions a subject counts as evidence, by letting one at a time carry some."""

from bisect import bisect_left
from dataclasses import dataclass
from math import isfinite, nan

import numpy as np

from uiai.inputs.arrays import Array
from uiai_properties.conformance.examiner import Examiner
from uiai_properties.conformance.judging import Answer, floats

_SHOWN = 20
_TELLING = ("..AAWWWAAAWWAWAAWW..", "WWAAWWWAWAAA")
"""Rows in which most faults show: A is the agent's position, W the world's, a dot padding."""


@dataclass
class Fit:
    """For some positions, counted from 1: who wrote each, and the factor that its evidence got."""

    positions: list[int]
    writers: list[str]
    should: list[int]
    counted: list[float]

    @property
    def wrong(self) -> list[int]:
        rows = zip(self.positions, self.should, self.counted, strict=True)
        return [position for position, should, counted in rows if counted != should]

    def __str__(self) -> str:
        rows = {
            "position": map(str, self.positions),
            "writer": self.writers,
            "should count": map(str, self.should),
            "it counted": (f"{factor:g}" for factor in self.counted),
            "": ("^" if position in self.wrong else "" for position in self.positions),
        }
        cells = [list(row) for row in rows.values()]
        width = 1 + max(len(cell) for row in cells for cell in row)
        lines = (
            f"{label:<12}{''.join(cell.rjust(width) for cell in row)}".rstrip()
            for label, row in zip(rows, cells, strict=True)
        )
        legend = "A is the agent, W the world"
        if "." in self.writers:
            legend += ", and a dot is padding"
        return "\n".join([*lines, f"({legend})"])


def fits(examiner: Examiner, answer: Answer) -> tuple[Fit | None, Fit | None]:
    """Where the subject miscounts: on a row that shows it well, and on the row it got wrong."""
    question = answer.question
    if not question.plan.probe or answer.breakdown:
        return None, None
    evidence, row = question.evidence, answer.row or 0
    own = _fit(examiner, answer, evidence.gate[row, None], evidence.attention[row, None])
    if not own and len(evidence.gate) > 1:  # the mask may come from another row
        own = _fit(examiner, answer, evidence.gate, evidence.attention, row)
    for text in _TELLING:
        writers = np.array([list(text)])
        if not (question.tensors and examiner.domain.allows_padding(writers != ".")):
            writers = np.array([list(text.strip("."))])
        if telling := _fit(examiner, answer, writers == "A", writers != "."):
            return telling, own
    return own, own


def _fit(
    examiner: Examiner, answer: Answer, gates: Array, attentions: Array, row: int = 0
) -> Fit | None:
    probe, gate, attention = answer.question.plan.probe, gates[row], attentions[row]
    should, index = attention & ~gate, np.arange(len(gate))
    assert probe

    def counted(marks: Array) -> float:
        # Together the marks carry a few nats, which no type of float loses.
        k = 2 ** (int(marks.sum()) // 16 + 1).bit_length()
        request, read = probe(gate, attention, marks, k)
        if len(gates) > 1:
            logs = request["log_likelihoods"] * (np.arange(len(gates)) == row)[:, None, None]
            request |= {"log_likelihoods": logs, "gate": gates, "attention": attentions}
        probed = examiner.retry(request, fair=False)
        try:
            result = floats(probed.reply["result"] if probed else [])
            return float(read(result[row:] if row else result))
        except (LookupError, TypeError, ValueError, ArithmeticError):
            return nan

    def is_off_within(length: int) -> bool:
        sides = ((should & (index < length), 1), (~should & (index < length), 0))
        return any(abs(counted(marks) - none - each * marks.sum()) > 0.5 for marks, each in sides)

    with np.errstate(all="ignore"):
        if not isfinite(none := counted(index < 0)):
            return None
        start = 0
        if len(gate) > _SHOWN:
            culprit = bisect_left(range(len(gate)), True, key=is_off_within)
            start = max(0, min(culprit - _SHOWN // 4, len(gate) - _SHOWN // 2))
        window = index[start : start + (_SHOWN // 2 if start else _SHOWN)]
        factors = np.array([counted(index == k) - none for k in window])
    noise = max(0.005, 2.0 ** (4 - answer.tolerance.bits))
    is_read = np.isfinite(factors).all()
    factors = np.where(abs(factors - should[window]) > noise, factors.round(2), should[window])
    writers = np.where(attention, np.where(gate, "A", "W"), ".")[window].tolist()
    fit = Fit((window + 1).tolist(), writers, should[window].astype(int).tolist(), factors.tolist())
    return fit if is_read and fit.wrong else None
