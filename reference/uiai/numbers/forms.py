"""A Real as text."""

from contextlib import suppress
from typing import Any

from flint import fmpq, fmpz

from uiai.errors import LimitExceeded, Undecidable
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.linear import READABLE_TERMS, LinearForm
from uiai.numbers.terms import Applied, Root, gathered


def exact_form(real: LinearForm) -> str:
    number = real.expanded()
    if not number.is_finite:
        return str(number._plain_value())
    logs = number._of_type(int)
    if len(logs) <= READABLE_TERMS:
        factors = ((int(p), c * k) for n, c in logs for p, k in fmpz(n).factor_smooth(10))
        logs = list(over_coprime_base(factors).items())
    constant, others = gathered(number._constant, number._of_type(Root | Applied))
    terms = [(term, c) for term, c in [*sorted(logs), *others.items()] if c]
    parts = [str(constant)] if constant or not terms else []
    parts += [_coefficient(c) + _text(term) for term, c in terms]
    return " + ".join(parts).replace("+ -", "- ")


def _coefficient(c: fmpq) -> str:
    if abs(c) == 1:
        return "" if c > 0 else "-"
    return f"{c}*"


def _text(term: Any) -> str:
    if isinstance(term, Applied):
        return term.operation.template.format(*map(exact_form, term.operands))
    return f"sqrt({fmpq(*term)})" if isinstance(term, Root) else f"ln({fmpz(term)})"


def short(real: LinearForm, length: int) -> str | None:
    with suppress(Undecidable):
        if real.is_cheap and len(real.expanded()._terms) <= READABLE_TERMS:
            text = exact_form(real)
            return text if len(text) <= length else None
    return None


def shown(real: LinearForm, length: int) -> str:
    """The exact form if it is short. Else digits: few enough, if need be, for the first rung."""
    try:
        return short(real, length) or f"{real.decimal(20 if real.is_cheap else 10)}…"
    except (Undecidable, LimitExceeded):
        return "<a Real whose digits are not settled>"
