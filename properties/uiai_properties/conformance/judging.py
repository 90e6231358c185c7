"""Where a reply differs from the truth, and whether rounding can explain it.

A number passes if it is close and rounding explains it. It fails if rounding cannot. A number that
rounding may explain, but that is not close, leaves the answer inconclusive.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import inf, nan
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from uiai.errors import InvalidInput, unknown
from uiai.inputs.arrays import Array
from uiai.logspace import Bounds
from uiai.numbers.rational import from_flint, to_flint
from uiai.numbers.real import Real
from uiai.oracle.data import Reply, mapped, written
from uiai_properties.conformance.evidence import log_sum
from uiai_properties.conformance.question import Margin, Question
from uiai_properties.conformance.subjects.base import ABSENT, Breakdown, shown
from uiai_properties.conformance.tolerance.bands import (
    CLOSE,
    is_no_posterior,
    widened,
    wrong_and_far,
)
from uiai_properties.conformance.tolerance.presets import Tolerance

Kind = Literal["wrong", "inexact", "negative", "nan", "total", "shape", "error", "breakdown", "far"]

_EXACT = re.compile("(-?[0-9]+)(?:/([0-9]+))?")
_DECIMAL = re.compile(r"[+-]?(?=\.?[0-9])[0-9]*(\.[0-9]*)?([eE][+-]?[0-9]+)?|-?inf")
_NAN = ("nan", "-nan", "none")  # JavaScript and Rust write NaN as null
_REMARKS = {
    "inexact": ', and a "p/q" or integer string claims to be exact',
    "negative": ", which is below 0",
    "shape": ', which is not a number of the protocol; infinity is the string "inf"',
    "far": f", which is over {CLOSE:.0%} off; at this precision and size, rounding may explain "
    "that, and so may a fault. To settle it, compute in float64 and check that result",
}


class Difference(NamedTuple):
    kind: Kind
    text: str
    key: str = ""
    """Of the result, if that is a dict."""
    flat: int = 0
    """The index of the number, in its part laid flat."""


class Misshapen(Exception):
    """The result does not have the shape of its operation."""


class Numbers(NamedTuple):
    """One part of a result, laid flat beside bounds on its truth."""

    lower: Array
    upper: Array
    got: Array
    leaf: Callable[[int], tuple[str, Any, Any]]
    """A number's place, its truth, and what the subject wrote."""


@dataclass(eq=False)
class Answer:
    """What a subject did with a question."""

    question: Question
    reply: Reply
    tolerance: Tolerance
    breakdown: Breakdown | None = None
    earlier: "Answer | None" = None
    """From code that streams: the first wrong answer that it gave on the way, about a prefix."""
    how: str = ""
    """How the request was fed to the subject, if not all at once."""
    _margins: dict[str, Margin] = field(default_factory=dict)

    def instead(self, reply: Reply) -> "Answer":
        return Answer(self.question, reply, self.tolerance, _margins=self._margins)

    @property
    def keys(self) -> list[str]:
        """Those that the subject gave; or "" alone, if the result is all one part."""
        keyed = isinstance(self.question.exact.get("result"), Mapping)
        result = self.reply.get("result")
        return list(result) if keyed and isinstance(result, dict) else [""]

    @cached_property
    def differences(self) -> list[Difference]:
        """The first of each kind in each part."""
        if self.breakdown:
            return [Difference("breakdown", f"the subject {self.breakdown}")]
        if "unsupported" in self.reply:
            return []
        if self.earlier:
            return self.earlier.differences
        replies = self.question.exact, self.reply
        if any("error" in reply for reply in replies):
            truth, got = (
                f"the error {shown(r['error'])}" if "error" in r else "a result" for r in replies
            )
            return [] if truth == got else [Difference("error", f"expected {truth}, got {got}")]
        found: list[Difference] = []
        for key in self.keys:
            try:
                with np.errstate(all="ignore"):
                    found += self._compared(key, self.beside(self.question.exact["result"], key))
            except Misshapen as error:
                found.append(Difference("shape", str(error), key))
        return sorted(found, key=lambda difference: difference.kind == "far")

    @property
    def kinds(self) -> set[Kind]:
        """The ways in which it fails."""
        return {difference.kind for difference in self.differences} - {"far"}

    @property
    def row(self) -> int | None:
        """The first row of a batch in which a number differs."""
        truth = self.question.exact.get("result")
        if not isinstance(truth, Bounds) or self.kinds & {"shape", "error", "breakdown"}:
            return None
        return self.differences[0].flat * len(truth.lower) // truth.lower.size

    def differs_in(self, key: str) -> bool:
        """In this part or as a whole; or with "", anywhere."""
        return any(not key or difference.key in (key, "") for difference in self.differences)

    def beside(self, truth: Any, key: str) -> Numbers:
        got = self.reply["result"]
        if not key:
            return _numbers(truth, got, "result")
        try:
            return _numbers(truth[key], got[key], f"result.{key}")
        except (KeyError, InvalidInput):
            raise Misshapen(f"result: {unknown('key', key, truth)}") from None

    def margin(self, key: str) -> Margin:
        """All that rounding explains, with the tolerance added in."""
        if key not in self._margins:
            with np.errstate(all="ignore"):
                own = self.question.plan.margin(self.question, key, self.tolerance.unit)
            self._margins[key] = widened(own, self.tolerance, self.question.blur)
        return self._margins[key]

    def _compared(self, key: str, numbers: Numbers) -> Iterator[Difference]:
        (lower, upper, got, leaf), plan = numbers, self.question.plan
        in_logs = plan.in_logs
        if self.question.tensors and not plan.evidence:
            # The margin of a softmax costs as much as its truth, and most answers need none.
            bare = widened(Margin(), self.tolerance, 0)
            has_strayed = np.any(wrong_and_far(lower, upper, got, bare, self.tolerance, in_logs))
            if not has_strayed and (in_logs or (got >= 0).all()):
                return
        margin = self.margin(key)
        wrong, far = wrong_and_far(lower, upper, got, margin, self.tolerance, in_logs)
        marks: dict[Kind, Array] = {
            "nan": np.isnan(got),
            "wrong": wrong & ~np.isnan(got),
            "negative": ~wrong & (got < 0) & (not in_logs and not margin.signed),
            "far": far,
        }
        if not self.question.operation.enclose:
            claims = [_is_false_claim(*leaf(index)[1:]) for index in range(len(got))]
            marks["inexact"] = ~wrong & np.array(claims, bool)
        for kind, marked in marks.items():
            for index in np.flatnonzero(marked)[:1].tolist():
                yield _difference(kind, key, index, numbers)
        if margin.total is not None and not wrong.any():
            rows = got.reshape(len(margin.total), -1)
            totals = np.exp(log_sum(rows))[:, 0] if in_logs else rows.sum(axis=1)
            is_off = is_no_posterior(totals, rows.shape[1], margin.total, self.tolerance)
            for row in np.flatnonzero(is_off)[:1].tolist():
                weights = f"the weights of row {row}" if len(rows) > 1 else "the weights"
                text = f"{weights} sum to {totals[row]:.10g}, and not to 1"
                yield Difference("total", text, flat=row * rows.shape[1])


def _numbers(truth: Any, got: Any, place: str) -> Numbers:
    if isinstance(truth, Bounds | np.ndarray):
        lower, upper = truth if isinstance(truth, Bounds) else (truth, truth)
        try:
            array = np.asarray(floats(got), float)
        except (ValueError, TypeError):
            raise Misshapen(f"{place}: expected rows of equal length, got {shown(got)}") from None
        if array.shape != lower.shape:
            shapes = list(lower.shape), list(array.shape)
            raise Misshapen("{}: expected the shape {}, got {}".format(place, *shapes))

        def leaf(index: int) -> tuple[str, Any, Any]:
            at = np.unravel_index(index, lower.shape)
            middle = float(f"{Bounds(lower[at], upper[at]).middle:.12g}")
            return f"{place}{list(map(int, at))}", middle, float(array[at])

        return Numbers(lower.ravel(), upper.ravel(), array.ravel(), leaf)
    pairs = list(_paired(truth, got, place))
    near = np.array([number(pair[1]) for pair in pairs])
    step = np.where(np.isfinite(near) & (near != 0), np.spacing(abs(near)), 0)
    given = np.array([0.0 if pair[2] is ABSENT else number(pair[2]) for pair in pairs])
    return Numbers(near - step, near + step, given, pairs.__getitem__)


def _paired(truth: Any, got: Any, place: str) -> Iterator[tuple[str, Any, Any]]:
    """The numbers in both. All else must be equal. A number that a dict lacks is 0."""
    if isinstance(truth, Mapping):
        if not isinstance(got, dict):
            raise Misshapen(f"{place}: expected an object, got {shown(got)}")
        for key in {**truth, **got}:
            inner = f"{place}[{json.dumps(key)}]"
            yield from _paired(truth.get(key, 0), got.get(key, ABSENT), inner)
    elif isinstance(truth, list):
        if not isinstance(got, list):
            raise Misshapen(f"{place}: expected an array, got {shown(got)}")
        if len(got) != len(truth):
            raise Misshapen(f"{place}: expected {len(truth)} items, got {len(got)}")
        for index, pair in enumerate(zip(truth, got, strict=True)):
            yield from _paired(*pair, f"{place}[{index}]")
    elif not isinstance(truth, str | bool | None):
        yield place, truth, got
    elif truth != got:
        raise Misshapen(f"{place}: expected {shown(truth)}, got {shown(got)}")


def number(value: Any) -> float:
    """The double nearest to a truth or to a number of the protocol. Anything else is NaN."""
    if isinstance(value, str):
        exact = _claimed(value)
        value = value if exact is None and _DECIMAL.fullmatch(value) else exact
    if isinstance(value, bool) or (not isinstance(value, str) and not hasattr(value, "__float__")):
        return nan
    try:
        return int(value.p) / int(value.q) if isinstance(value, fmpq) else float(value)
    except OverflowError:
        return inf if value > 0 else -inf


def floats(data: Any) -> Any:
    """With each number as a double. Arrays stay as they are."""
    return mapped(lambda x: x if isinstance(x, np.ndarray) else number(x), data)


def _claimed(value: Any) -> fmpq | None:
    """The number that a value claims to be exactly."""
    match = _EXACT.fullmatch(value) if type(value) is str else None
    return fmpq(fmpz(match[1]), bottom) if match and (bottom := fmpz(match[2] or "1")) else None


def _is_false_claim(truth: Any, got: Any) -> bool:
    if (claim := _claimed(got)) is None or isinstance(truth, Decimal | float):
        return False
    return bool(truth != (claim if isinstance(truth, fmpq) else from_flint(claim)))


def _difference(kind: Kind, key: str, index: int, numbers: Numbers) -> Difference:
    place, truth, got = numbers.leaf(index)
    if kind == "nan" and str(got).lower() not in _NAN:
        kind = "shape"
    expected = str(written(truth))
    if len(expected) > 20 and isinstance(truth, fmpq | Fraction):
        expected = Real(truth if isinstance(truth, fmpq) else to_flint(truth)).decimal(20)
    text = f"{place}: expected {expected}, got {shown(got)}{_REMARKS.get(kind, '')}"
    return Difference(kind, text, key, index)
