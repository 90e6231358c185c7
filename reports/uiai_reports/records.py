"""Results as plain data. Text, JSON, Markdown and HTML are all drawn from these records."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from uiai import INFINITY, Evaluation, Instance, LimitExceeded, Real, Undecidable
from uiai.model.quantities import QUANTITIES
from uiai.numbers.precision import DOUBLES
from uiai.words import history_text, outwards

if TYPE_CHECKING:
    from uiai_properties import Judgement
    from uiai_properties.claims.case import Case
    from uiai_properties.claims.claim import Comparison, Exact

Record: TypeAlias = dict[str, Any]

DIGITS_TO_READ, DIGITS_AS_DATA = 10, 30


class Question(NamedTuple):
    """What `uiai check` is asked about each instance."""

    keys: Sequence[str] = ()
    """If there are any, only these quantities are given, and no claim is judged."""
    digits: int | None = None
    exact: bool = False
    histories: int | None = None
    distributions: Sequence[str] = ()

    def digits_for(self, instance: Instance) -> int:
        return self.digits or (DIGITS_TO_READ if instance.slots == inf else DIGITS_AS_DATA)


def number(value: Exact, digits: int = DIGITS_AS_DATA, exact: bool = False) -> Record:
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
        value = totals[key]
        if value.rests_on_theorem:
            record["rests_on_theorem"] = True
        record |= _digits(value, digits, exact)
    if totals.instance.slots == inf or record["value"] is None:
        record["lower"], record["upper"] = outwards(*totals.bracket(key, digits), digits + 2)
    return record


def bounds(totals: Evaluation, costs: Iterable[str]) -> dict[str, Record]:
    """For a plot: the `name` and the `value` of the bound on each of these costs that has one."""
    budget = "agnostic_budget" if totals.instance.world_index is None else "evidence_budget"
    name = "agnostic_budget" if totals.instance.world_index is None else "C"
    found: dict[str, Record] = {}
    for cost in costs:
        with suppress(Undecidable, LimitExceeded):
            is_mistake = cost == "mismatches" and totals.targets_are_certain
            if cost in ("agent_kl", "reweighted_kl", "hellinger") or is_mistake:
                found[cost] = {"name": f"r · {name}", **number(totals["odds"] * totals[budget], 6)}
            elif cost in ("third_party_kl", "world_kl"):
                found[cost] = {"name": name, **number(totals[budget], 6)}
            elif cost == "large_deviations" and totals.instance.epsilon:
                value = totals["odds"] * totals[budget] / (2 * totals.instance.epsilon**2)
                found[cost] = {"name": f"r · {name} / (2ε²)", **number(value, 6)}
    return found


def comparison(made: Comparison, digits: int = DIGITS_AS_DATA) -> Record:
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


def judgement(judged: Judgement, digits: int = DIGITS_AS_DATA) -> Record:
    record: Record = {"id": judged.claim.id, "verdict": judged.verdict, "detail": judged.detail}
    if judged.answer != judged.verdict:
        record["answer"] = judged.answer
    if judged.is_idle:
        record["idle"] = True
    if judged.rests_on_theorem:
        record["rests_on_theorem"] = True
    if judged.by_proof:
        record["by_proof"] = True
    if judged.unmet:
        record["unmet"] = list(judged.unmet)
    if judged.verdict == "fails":
        record["failure"] = comparison(judged.comparisons[-1], digits)
    return record


def check(instance: Instance, question: Question) -> tuple[Record, Evaluation]:
    """The record of `uiai check` for one instance, and the evaluation that it came from."""
    if question.keys:
        totals = Evaluation(instance)
        return _evaluated(totals, question.keys, question), totals
    from uiai_properties.claims.case import Case  # quantities alone start sooner without it

    case = Case(instance, question.histories)
    return judged_case(case, question), case.evaluation


def _evaluated(totals: Evaluation, keys: Iterable[str], question: Question) -> Record:
    instance = totals.instance
    digits = question.digits_for(instance)
    record: Record = {
        "slots": "inf" if instance.slots == inf else instance.slots,
        "hypotheses": len(instance.hypotheses),
        "beliefs": totals.beliefs,
        "quantities": {key: quantity(totals, key, digits, question.exact) for key in keys},
    }
    for key in question.distributions:
        chances = totals.distribution(key)
        numbers = [number(chance, digits, question.exact) for chance in chances]
        record.setdefault("distributions", {})[key] = numbers
        if key == "large_deviations":
            record["deviation_tail"] = _tail(totals, chances, digits)
    return record


def _tail(totals: Evaluation, chances: list[Real], digits: int) -> list[Record]:
    """For each k from 1 up: the chance of k or more, and what `deviation-tail` allows."""
    epsilon = totals.instance.epsilon
    most = totals["bound"] / (2 * epsilon**2) if epsilon else INFINITY
    tails = reversed(list(accumulate(reversed(chances[1:]))))
    return [
        {"k": k, "chance": number(tail, digits), "bound": number(most / k, digits)}
        for k, tail in enumerate(tails, 1)
    ]


def judged_case(case: Case, question: Question) -> Record:
    """The claims of one instance, and the quantities that are listed or that it names."""
    from uiai_properties.claims.judging import conjectures, judge_all

    named = re.findall(r"\w+", " ".join(c.symbols for c in conjectures(case.instance).values()))
    keys = [key for key, each in QUANTITIES.items() if each.listed or key in named]
    record = _evaluated(case.evaluation, keys, question)  # first, as it may be refused
    digits = question.digits_for(case.instance)
    if case.instance.world_index is None:  # C is then infinite, and this takes its place
        with suppress(LimitExceeded, Undecidable):
            budget = case.evaluation["agnostic_budget"]
            record["quantities"]["agnostic_budget"] = _digits(budget, digits, question.exact)
    return {**record, "claims": [judgement(judged, digits) for judged in judge_all(case)]}


def answers(record: Record) -> list[str]:
    """The verdicts that set the exit status. A quantity without a value is undecided."""
    unknown = ["undecided" for each in record["quantities"].values() if each["value"] is None]
    return [*map(answer, record.get("claims", [])), *unknown]


def answer(claim: Record) -> str:
    return str(claim.get("answer", claim["verdict"]))
