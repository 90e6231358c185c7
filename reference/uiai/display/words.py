"""Small pieces of sentences."""

from collections.abc import Iterable
from math import inf

from uiai.model.divergence import BOTTOM, Bottom
from uiai.model.semimeasure import Token

_MOST_LISTED = 24


def token_text(token: Token | Bottom) -> str:
    return "⊥" if token is BOTTOM else f"“{' '.join(token)}”"


def count(n: float, one: str, many: str = "") -> str:
    return f"{'infinitely many' if n == inf else f'{n:,}'} {one if n == 1 else many or one + 's'}"


def listed(words: Iterable[str]) -> str:
    *first, last = words
    if len(first) > _MOST_LISTED:
        return f"{', '.join(first[:_MOST_LISTED])}, …, {last}"
    return f"{', '.join(first)} and {last}" if first else last
