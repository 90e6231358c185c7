"""Small pieces of sentences."""

from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from math import inf

from uiai.inputs import Token
from uiai.model.divergence import BOTTOM, Bottom
from uiai.model.history import History
from uiai.numbers.real import Real

_MOST_LISTED = 24


def token_text(token: Token | Bottom) -> str:
    return "⊥" if token is BOTTOM else f"“{' '.join(token)}”"


def history_text(history: History) -> str:
    return ", ".join(f"{turn.by} {token_text(turn.symbols)}" for turn in history) or "no symbols"


def outwards(lower: Real, upper: Real, digits: int) -> tuple[str, str]:
    """The ends of a bracket as decimals that still enclose it."""

    def rounded(end: Real, rounding: str) -> str:
        if not end.is_finite:
            return str(end)
        context = Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
        return str(context.divide(*end.to_fraction().as_integer_ratio())).lower()

    return rounded(lower, ROUND_FLOOR), rounded(upper, ROUND_CEILING)


def count(n: float, one: str, many: str = "") -> str:
    return f"{'infinitely many' if n == inf else f'{n:,}'} {one if n == 1 else many or one + 's'}"


def listed(words: Iterable[str]) -> str:
    *first, last = words
    if len(first) > _MOST_LISTED:
        return f"{', '.join(first[:_MOST_LISTED])}, …, {last}"
    return f"{', '.join(first)} and {last}" if first else last
