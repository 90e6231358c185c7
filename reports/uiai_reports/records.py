"""Results as plain data. Text, JSON, Markdown and HTML are all drawn from these records."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from uiai import Evaluation, Instance, LimitExceeded, Real, Undecidable
from uiai.model.quantities import QUANTITIES
from uiai.numbers.precision import DOUBLES
from uiai.words import history_text, outwards

if TYPE_CHECKING:
    from uiai_properties import Judgement
    from uiai_properties.claims.case import Case
    from uiai_properties.claims.claim import Comparison, Exact

Record: TypeAlias = dict[str, Any]


def number(value: Exact, digits: int = 30, exact: bool = False) -> Record:
    """One side of a comparison. A user's expression may be 0, or past any exponent."""
    real = Real(value)
    try:
        return _digits(real, digits, exact)
    except (Undecidable, LimitExceeded):
        return {"value": real.ball(DOUBLES).str(digits), "exact": None}


def _digits(real: Real, digits: int, exact: bool) -> Record:
    """`exact` is None where it would be long, unless it is asked for."""
    record = {"value": real.decimal(digits), "exact": None}
    with suppress(Undecidable):
        record["exact"] = real.exact_form() if exact else real.short()
    return record


def quantity(totals: Evaluation, key: str, digits: int, exact: bool) -> Record:
    """Its `value` is None if the enclosures leave the digits open. It then has both its ends."""
    record: Record = {"value": None, "exact": None}
    with suppress(Undecidable):
        record = _digits(totals[key], digits, exact)
    if totals.instance.slots == inf or record["value"] is None:
        record["lower"], record["upper"] = outwards(*totals.bracket(key, digits), digits + 2)
    return record


def comparison(made: Comparison, digits: int = 30) -> Record:
    left, right = Real(made.left), Real(made.right)
    order = "<" if left < right else ">" if left > right else "="
    apart = order != "=" and left.is_finite and right.is_finite
    return {
        "left": number(made.left, digits),
        "relation": made.relation,
        "right": number(made.right, digits),
        "order": order,
        "gap": number(abs(left - right), 6) if apart else None,
        "history": None if made.history is None else history_text(made.history),
        "note": made.note,
    }


def judgement(judged: Judgement, digits: int = 30) -> Record:
    record: Record = {"id": judged.claim.id, "verdict": judged.verdict, "detail": judged.detail}
    if judged.answer != judged.verdict:
        record["answer"] = judged.answer
    if judged.unmet:
        record["unmet"] = list(judged.unmet)
    if judged.verdict == "fails":
        record["failure"] = comparison(judged.comparisons[-1], digits)
    return record


def evaluated(
    totals: Evaluation, keys: Iterable[str], digits: int | None = None, exact: bool = False
) -> Record:
    instance = totals.instance
    digits = digits or _default_digits(instance)
    return {
        "slots": "inf" if instance.slots == inf else instance.slots,
        "hypotheses": len(instance.hypotheses),
        "beliefs": totals.beliefs,
        "quantities": {key: quantity(totals, key, digits, exact) for key in keys},
    }


def _default_digits(instance: Instance) -> int:
    return 10 if instance.slots == inf else 30


def checked(case: Case, digits: int | None = None, exact: bool = False) -> Record:
    """The claims of one instance, and the quantities that are listed or that it names."""
    from uiai_properties.claims.judging import conjectures, judge_all

    named = re.findall(r"\w+", " ".join(c.symbols for c in conjectures(case.instance).values()))
    keys = [key for key, each in QUANTITIES.items() if each.listed or key in named]
    record = evaluated(case.evaluation, keys, digits, exact)  # first, as it may be refused
    digits = digits or _default_digits(case.instance)
    return {**record, "claims": [judgement(judged, digits) for judged in judge_all(case)]}


def answers(record: Record) -> list[str]:
    """The verdicts that set the exit status. A quantity without a value is undecided."""
    open_ = [each for each in record["quantities"].values() if each["value"] is None]
    claims = record.get("claims", [])
    return [*(c.get("answer", c["verdict"]) for c in claims), *["undecided"] * len(open_)]
