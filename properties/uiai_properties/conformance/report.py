"""The record of a run. Its text, JSON and Markdown are all drawn from here."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from textwrap import indent
from typing import Any

from uiai.logspace import Bounds
from uiai.oracle import OPERATIONS
from uiai.oracle.data import Reply, Request, written
from uiai_properties.conformance.checks import file_text
from uiai_properties.conformance.domain import Domain
from uiai_properties.conformance.fitting import Fit
from uiai_properties.conformance.judging import Answer
from uiai_properties.conformance.subjects.base import shown
from uiai_properties.conformance.tolerance.presets import Tolerance

_LONG = 1200


@dataclass
class Failure:
    """The smallest request found for the checks that fail, or are inconclusive, in one way."""

    verdict: str
    checks: list[str]
    request: Request
    expected: Any
    """The result, or `{"error": code}`."""
    got: Any
    """The same, or None if the subject gave no reply."""
    problem: str
    error_output: str
    mask: Fit | None = None
    """The positions that the subject counts, if they are not those that it should."""
    position: int | None = None
    """The first such position in `request`, counted from 1."""
    fault: str | None = None
    diagnosis: str = ""
    code: str = ""

    @staticmethod
    def of(answer: Answer, checks: list[str], write: Callable[[Any], Any] = written) -> "Failure":
        judged = answer.earlier or answer
        truth, problem = _outcome(judged.question.exact), answer.differences[0].text
        return Failure(
            "fails" if answer.kinds else "inconclusive",
            checks,
            write(answer.question.request),
            write(truth.middle if isinstance(truth, Bounds) else truth),
            write(_outcome(judged.reply)),
            f"{problem}; {judged.how}" if judged.how else problem,
            answer.breakdown.output if answer.breakdown else "",
        )

    def lines(self, length: int = _LONG) -> list[tuple[str, str]]:
        too_long = "too long to show: see `code` in the JSON, or report.md under --out"
        lines = {
            "diagnosis": self.diagnosis,
            "its mask": str(self.mask or ""),
            "problem": self.problem,
            "request": shown(self.request, length),
            "expected": shown(self.expected, length),
            "got": "no reply" if self.got is None else shown(self.got, length),
            "its errors": self.error_output.rstrip(),
            "to repeat": self.code if len(self.code) <= 2 * length else too_long,
        }
        return [(label, text) for label, text in lines.items() if text]

    def __str__(self) -> str:
        first, *others = self.checks
        lines = self.lines()
        if others:
            more = f" and {len(others) - 4} more" if len(others) > 4 else ""
            lines.append(("also", ", ".join(others[:4]) + more))
        body = (f"  {label:<11}{indent(text, ' ' * 13)[13:]}" for label, text in lines)
        return "\n".join([f"{self.verdict.upper()} {first}", *body])


def _outcome(reply: Reply) -> Any:
    return reply.get("result", reply or None)


@dataclass
class Report:
    seed: int
    tolerance: Tolerance
    domain: Domain
    ran: Counter[str] = field(default_factory=Counter)
    """By operation. A request counts once, but one for `expectations` once for each quantity."""
    skips: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By operation and reason."""
    failures: list[Failure] = field(default_factory=list)
    inconclusive: list[Failure] = field(default_factory=list)
    """Answers that are not close, though rounding may explain them."""
    expected_failures: dict[str, str] = field(default_factory=dict)
    unexpected_passes: dict[str, str] = field(default_factory=dict)

    @property
    def run(self) -> int:
        return self.ran.total()

    @property
    def skipped(self) -> int:
        return self.skips.total()

    @property
    def passes(self) -> bool:
        return self.verdict == "passes"

    def __bool__(self) -> bool:
        return self.passes

    @property
    def verdict(self) -> str:
        if self.failures or self.unexpected_passes:
            return "fails"
        return "inconclusive" if self.inconclusive or not self.run else "passes"

    @property
    def _findings(self) -> list[Failure]:
        return self.failures + self.inconclusive

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "run": self.run,
            "skipped": self.skipped,
            "failures": list(map(asdict, self.failures)),
            "inconclusive": list(map(asdict, self.inconclusive)),
            "expected_failures": self.expected_failures,
            "unexpected_passes": self.unexpected_passes,
            "operations": {
                op: {"run": self.ran[op], "skipped": self._why(op)} for op in OPERATIONS
            },
            "left_out": self.domain.left_out,
            "seed": self.seed,
            "tolerance": asdict(self.tolerance),
        }

    def _why(self, op: str) -> dict[str, int]:
        return {reason: n for (name, reason), n in self.skips.items() if name == op and n}

    def summary(self) -> str:
        lines = [f"fails as expected: {id} ({why})" for id, why in self.expected_failures.items()]
        for id, why in self.unexpected_passes.items():
            lines.append(f"FAILS {id}: it is listed as failing ({why}), but did not; unlist it")
        absent = [
            op for op in OPERATIONS if not self.ran[op] and [*self._why(op)] == ["unsupported"]
        ]
        for op in OPERATIONS:
            skips = "".join(f", {n:,} skipped ({why})" for why, n in self._why(op).items())
            if (skips or self.ran[op]) and op not in absent:
                lines.append(f"{op:<13}{self.ran[op]:>4,} run{skips}")
        if absent:
            lines.append(f"skipped (unsupported): {', '.join(absent)}")
        if self.domain.left_out:
            lines.append(f"left out by the stated domain: {'; '.join(self.domain.left_out)}")
        skipped = sum(n for (op, _), n in self.skips.items() if op not in absent)
        failed = sum(len(failure.checks) for failure in self.failures)
        last = f"{self.verdict}: {self.run:,} run, {skipped:,} skipped, {failed:,} failed"
        if self.inconclusive:
            last += f", {sum(len(each.checks) for each in self.inconclusive):,} inconclusive"
        last += f" (seed {self.seed}, rtol {self.tolerance.rtol:g}, atol {self.tolerance.atol:g})"
        if not self.run:
            last += "; no check was run, so nothing is shown to be right"
        lines.append(last)
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self._findings), self.summary()])

    __repr__ = __str__

    def files(self) -> dict[str, str]:
        """What `--out` writes, by name."""
        saved = (
            {"id": f.checks[0], "fault": f.fault, "request": f.request, "reply": _reply(f.expected)}
            for f in self._findings
        )
        return {
            "report.md": self._markdown(),
            "report.json": json.dumps(self.to_json()) + "\n",
            "failures.json": file_text(saved),
        }

    def _markdown(self) -> str:
        parts = [f"# Conformance: {self.verdict}", _fenced(self.summary())]
        if self._findings:
            parts.append("Try these again with `uiai conform --replay failures.json -- COMMAND`.")
        for number, failure in enumerate(self._findings, 1):
            parts.append(f"## Failure {number}")
            for label, text in [("checks", "\n".join(failure.checks)), *failure.lines()]:
                text = failure.code if label == "to repeat" else text
                parts += [f"{label.capitalize()}:", _fenced(text)]
        return "\n\n".join(parts) + "\n"


def _reply(expected: Any) -> Reply:
    return expected if isinstance(expected, dict) and "error" in expected else {"result": expected}


def _fenced(text: str) -> str:
    """A fence longer than any in the subject's output, which so stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    safe = text.encode(errors="backslashreplace").decode()
    return f"{fence}text\n{safe}\n{fence}"
