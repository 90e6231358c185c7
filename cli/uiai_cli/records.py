"""Results as plain data. Text, JSON, Markdown and HTML are all drawn from these records."""

from decimal import DecimalException
from typing import Any, TypeAlias

from uiai import Real, Undecidable
from uiai.model.history import History
from uiai_properties import Judgement, judge_all
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison, Exact

Record: TypeAlias = dict[str, Any]


def number(value: Exact, digits: int = 30, exact: bool = False) -> Record:
    """`exact` is None where it would be long, unless it is asked for."""
    real = Real.sum([value])
    try:
        return {"value": real.decimal(digits), "exact": str(real) if exact else real.short()}
    except (Undecidable, DecimalException):  # a user's expression may be 0, or past any exponent
        return {"value": real.ball(4 * digits).str(digits), "exact": None}


def history_text(history: History) -> str:
    return ", ".join(f"{turn.by} “{' '.join(turn.symbols)}”" for turn in history) or "no symbols"


def comparison(made: Comparison, digits: int = 30) -> Record:
    left, right = Real.sum([made.left]), Real.sum([made.right])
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
    if judged.unmet:
        record["unmet"] = list(judged.unmet)
    if judged.verdict == "fails":
        record["failure"] = comparison(judged.comparisons[-1], digits)
    return record


def checked(case: Case, digits: int = 30, exact: bool = False) -> Record:
    """The quantities and the claims of one instance."""
    claims = [judgement(judged, digits) for judged in judge_all(case)]
    totals = case.evaluation
    return {
        "slots": case.instance.slots,
        "hypotheses": len(case.instance.hypotheses),
        "beliefs": totals.beliefs,
        "quantities": {key: number(value, digits, exact) for key, value in totals.items()},
        "claims": claims,
    }
