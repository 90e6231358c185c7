"""A Real as text."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpz

from uiai.errors import LimitExceeded, Undecidable
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.terms import Applied, Root, gathered

if TYPE_CHECKING:
    from uiai.numbers.real import Real

READABLE_TERMS = 100


def exact_form(real: Real) -> str:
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
    parts += [("" if c == 1 else "-" if c == -1 else f"{c}*") + _text(t) for t, c in terms]
    return " + ".join(parts).replace("+ -", "- ")


def _text(term: Any) -> str:
    if isinstance(term, Applied):
        return term.operation.template.format(*map(exact_form, term.operands))
    return f"sqrt({fmpq(*term)})" if isinstance(term, Root) else f"ln({fmpz(term)})"


def short(real: Real, length: int) -> str | None:
    with suppress(Undecidable):
        if real.is_cheap and len(real.expanded()._terms) <= READABLE_TERMS:
            text = exact_form(real)
            return text if len(text) <= length else None
    return None


def shown(real: Real, length: int) -> str:
    """The exact form if it is short. Else digits: few enough, if need be, for the first rung."""
    try:
        return short(real, length) or f"{real.decimal(20 if real.is_cheap else 10)}…"
    except (Undecidable, LimitExceeded):
        return "<a Real whose digits are not settled>"
