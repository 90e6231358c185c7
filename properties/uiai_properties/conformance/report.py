"""The record of a run. Its text, JSON and Markdown are all drawn from here."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from textwrap import indent
from typing import Any

from uiai.oracle.requests import OPERATIONS
from uiai_properties.conformance.cases import Reply, Request
from uiai_properties.conformance.judging import shown
from uiai_properties.conformance.tolerance import Tolerance
from uiai_properties.conformance.vectors import file_text

_LONG = 1200


@dataclass
class Failure:
    """The smallest request found for the checks that fail in one way."""

    checks: list[str]
    request: Request
    expected: Any
    """The result, or `{"error": code}`."""
    got: Any
    """The same, or None if the subject gave no reply."""
    problem: str
    position: int | None
    """The first position of the history, counted from 1, after which the answer is wrong."""
    fault: str | None
    diagnosis: str
    code: str
    error_output: str

    def lines(self, length: int = _LONG) -> list[tuple[str, str]]:
        position = f"at position {self.position} of the history, counting from 1"
        too_long = "too long to show: see `code` in the JSON, or report.md under --out"
        lines = {
            "diagnosis": self.diagnosis,
            "problem": self.problem,
            "they part": position if self.position else "",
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
            lines.append(("likewise", ", ".join(others[:4]) + more))
        body = (f"  {label:<11}{indent(text, ' ' * 13).lstrip()}" for label, text in lines)
        return "\n".join([f"FAILS {first}", *body])


def outcome(reply: Reply) -> Any:
    return reply.get("result", reply or None)


@dataclass
class Report:
    seed: int
    tolerance: Tolerance
    ran: Counter[str] = field(default_factory=Counter)
    """By operation. A request counts once, but one for `expectations` once for each quantity."""
    skips: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By operation and reason."""
    failures: list[Failure] = field(default_factory=list)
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
        return self.run > 0 and not self.failures and not self.unexpected_passes

    def __bool__(self) -> bool:
        return self.passes

    @property
    def verdict(self) -> str:
        return "passes" if self.passes else "fails"

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "run": self.run,
            "skipped": self.skipped,
            "failures": list(map(asdict, self.failures)),
            "expected_failures": self.expected_failures,
            "unexpected_passes": self.unexpected_passes,
            "operations": {
                op: {"run": self.ran[op], "skipped": self._why(op)} for op in OPERATIONS
            },
            "seed": self.seed,
            "tolerance": asdict(self.tolerance),
        }

    def _why(self, op: str) -> dict[str, int]:
        return {reason: n for (name, reason), n in self.skips.items() if name == op and n}

    def summary(self) -> str:
        lines = [f"fails as expected: {id} ({why})" for id, why in self.expected_failures.items()]
        for id, why in self.unexpected_passes.items():
            lines.append(f"FAILS {id}: it is listed as failing ({why}), but did not; unlist it")
        for op in OPERATIONS:
            skips = "".join(f", {n:,} skipped ({why})" for why, n in self._why(op).items())
            if skips or self.ran[op]:
                lines.append(f"{op:<13}{self.ran[op]:>4,} run{skips}")
        failed = sum(len(failure.checks) for failure in self.failures)
        lines.append(
            f"{self.verdict}: {self.run:,} run, {self.skipped:,} skipped, {failed:,} failed "
            f"(seed {self.seed}, rtol {self.tolerance.rtol:g}, atol {self.tolerance.atol:g})"
            + ("" if self.run else "; no check was run, so nothing is shown to be right")
        )
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.failures), self.summary()])

    __repr__ = __str__

    def files(self) -> dict[str, str]:
        """What `--out` writes, by name."""
        saved = (
            {
                "id": failure.checks[0],
                "fault": failure.fault,
                "request": failure.request,
                "reply": _as_reply(failure.expected),
            }
            for failure in self.failures
        )
        return {
            "report.md": self._markdown(),
            "report.json": json.dumps(self.to_json()) + "\n",
            "failures.json": file_text(saved),
        }

    def _markdown(self) -> str:
        parts = [f"# Conformance: {self.verdict}", _fenced(self.summary())]
        if self.failures:
            parts.append("Try these again with `uiai conform --replay failures.json -- COMMAND`.")
        for number, failure in enumerate(self.failures, 1):
            parts.append(f"## Failure {number}")
            for label, text in [("checks", "\n".join(failure.checks)), *failure.lines()]:
                text = failure.code if label == "to repeat" else text
                parts += [f"{label.capitalize()}:", _fenced(text)]
        return "\n\n".join(parts) + "\n"


def _as_reply(expected: Any) -> Reply:
    return expected if isinstance(expected, dict) and "error" in expected else {"result": expected}


def _fenced(text: str) -> str:
    """A fence longer than any in the subject's output, which so stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    safe = text.encode(errors="backslashreplace").decode()
    return f"{fence}text\n{safe}\n{fence}"
