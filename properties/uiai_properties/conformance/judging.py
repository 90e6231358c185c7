"""Where a reply differs from the exact one. Every comparison is made in exact arithmetic."""

import json
import re
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from typing import Any, Literal, NamedTuple

from flint import fmpq, fmpz

from uiai.errors import UiaiError
from uiai.files.schema import Unquoted
from uiai.numbers.rational import from_flint, rational, to_flint
from uiai.numbers.real import Real
from uiai.oracle.operations import written
from uiai_properties.conformance.cases import Case, Reply
from uiai_properties.conformance.tolerance import Allowance

Kind = Literal["wrong", "inexact", "negative", "nan", "missing", "shape", "error", "breakdown"]

_EXACT = re.compile("(-?[0-9]+)(?:/([0-9]+))?")
_NAN = ("nan", "-nan", "none")  # JavaScript and Rust write NaN as null


class Difference(NamedTuple):
    kind: Kind
    place: str
    """Such as `[1]`, `kl` or `tokens["0 1"]`; empty for the reply as a whole."""
    text: str


class Misshapen(Exception):
    """The result does not have the shape of its operation."""


def differences(case: Case, reply: Reply, allowed: Allowance) -> list[Difference]:
    """In the order of the exact result. Empty if the reply is right."""
    exact = case.exact
    if "error" in exact or "error" in reply:
        if exact.get("error") == reply.get("error"):
            return []
        sides = (
            f"the error {shown(r['error'])}" if "error" in r else "a result" for r in (exact, reply)
        )
        return [Difference("error", "", "expected {}, got {}".format(*sides))]
    try:
        wanted, got = (places(case, r["result"]) for r in (exact, reply))
    except Misshapen as error:
        return [Difference("shape", "", str(error))]
    found = []
    for place in got if case.op == "expectations" else {**wanted, **got}:
        if case.op == "segment":
            truth, turn = wanted.get(place, "nothing"), got.get(place, "nothing")
            kind: Kind | None = None if truth == turn else "wrong"
            text = f"expected {shown(truth)}, got {shown(turn)}"
        else:
            truth = wanted.get(place, fmpq(0))
            kind = _compare(case, place, truth, got.get(place, 0), allowed)
            kind = "missing" if kind and place not in got else kind
            text = _sentence(kind, truth, got.get(place)) if kind else ""
        if kind:
            found.append(Difference(kind, place, text))
    return found


def places(case: Case, result: Any) -> dict[str, Any]:
    """The parts of a result by place, once its shape is checked."""
    if case.op in ("divergence", "action", "expectations"):
        if not isinstance(result, dict):
            raise Misshapen(f"expected an object, got {shown(result)}")
        truth = case.exact["result"]
        if case.op != "expectations" and (absent := [key for key in truth if key not in result]):
            raise Misshapen(f'the key "{absent[0]}" is missing')
        if case.op != "action":
            return {key: result[key] for key in truth if key in result}
        if not isinstance(result["tokens"], dict):
            raise Misshapen(f"expected an object of tokens, got {shown(result['tokens'])}")
        tokens = {f"tokens[{json.dumps(token)}]": p for token, p in result["tokens"].items()}
        return {**tokens, "halt": result["halt"]}
    if not isinstance(result, list):
        raise Misshapen(f"expected an array, got {shown(result)}")
    if case.op != "segment" and len(result) != (count := len(case.evidence)):
        raise Misshapen(f"expected {count} weights, got {len(result)}")
    return {f"[{index}]": value for index, value in enumerate(result)}


def _compare(case: Case, place: str, truth: Any, got: Any, allowed: Allowance) -> Kind | None:
    finite = not isinstance(truth, Real) or truth.is_finite
    if is_infinite(got):
        return "wrong" if finite else None
    if (number := value_of(got)) is None:
        return "nan" if is_nan(got) else "shape"
    if not finite:
        return "wrong"
    claims = type(got) is str and _EXACT.fullmatch(got) and not isinstance(truth, Decimal)
    truth = truth if isinstance(truth, Real | fmpq) else to_flint(Fraction(truth))
    # Of an irrational truth, a lower bound on its size is enough to scale the allowance.
    size = truth if isinstance(truth, fmpq) else to_flint(min(map(abs, truth.enclosure(30))))
    slack = _exactly(allowed.relative) * size + _exactly(floor(case, place, allowed))
    low, high = number - slack, number + slack
    if not (Real(low) <= truth <= Real(high) if isinstance(truth, Real) else low <= truth <= high):
        return "wrong"
    if number < 0 and case.op != "expectations" and place != "halt":
        return "negative"
    if claims and truth != (from_flint(number) if isinstance(truth, Real) else number):
        return "inexact"
    return None


def floor(case: Case, place: str, allowed: Allowance) -> float:
    subtracts = case.op in ("divergence", "expectations") or place == "halt"
    return allowed.cancellation if subtracts else allowed.underflow


def _exactly(number: float) -> fmpq:
    return fmpq(*number.as_integer_ratio())


def is_infinite(value: Any) -> bool:
    return isinstance(value, str) and value == "inf"


def is_nan(value: Any) -> bool:
    return isinstance(value, str | float | None) and str(value).lower() in _NAN


def value_of(value: Any) -> fmpq | None:
    """The finite number that a reply's value stands for, if any."""
    if isinstance(value, float):
        return _exactly(value) if isfinite(value) else None
    if isinstance(value, str) and (match := _EXACT.fullmatch(value)):
        bottom = fmpz(match[2] or "1")
        return fmpq(fmpz(match[1]), bottom) if bottom else None
    if isinstance(value, str) and "/" in value:
        return None
    try:
        return to_flint(rational(value))
    except UiaiError:
        return _beyond_rationals(value)


def _beyond_rationals(value: Any) -> fmpq | None:
    """A decimal such as 1e-20000 is past the limit for rationals, and within any atol of 0."""
    tiny = isinstance(value, str) and re.fullmatch(r"[0-9](\.[0-9]*)?[eE]-[1-9][0-9]{3,}", value)
    return fmpq(0) if tiny else None


def _sentence(kind: Kind, truth: Any, got: Any) -> str:
    expected = written(truth)
    if len(expected) > 40 and isinstance(truth, fmpq | Fraction):
        expected = Real(truth if isinstance(truth, fmpq) else to_flint(truth)).decimal(20)
    remark = {
        "inexact": ', and a "p/q" or integer string claims to be exact',
        "negative": ", which is below 0",
        "shape": ', which is not a number of the protocol; infinity is the string "inf"',
    }
    return f"expected {expected}, got {'nothing' if kind == 'missing' else shown(got)}" + (
        remark.get(kind, "")
    )


def plain(data: Any) -> Any:
    """A reply as strict JSON data: its bare decimals as floats, NaN and infinity as text."""
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(value) for value in data]
    if isinstance(data, Unquoted | float):
        return float(data) if isfinite(float(data)) else str(data)
    return data


def shown(data: Any, length: int = 100) -> str:
    text = data if isinstance(data, Unquoted) else json.dumps(plain(data))
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters)"
