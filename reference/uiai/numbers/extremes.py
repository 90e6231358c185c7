"""The least of some Reals, and rationals on both sides of one, without asking for exact forms."""

from contextlib import suppress
from math import inf
from typing import Any

from flint import arb, fmpq

from uiai.errors import Undecidable
from uiai.numbers.certified import Enclosure, ends
from uiai.numbers.precision import DOUBLES, START_BITS
from uiai.numbers.real import INFINITY, Real


class _Least:
    def __init__(self, values: list[Real]) -> None:
        self._rivals = values

    @property
    def cheap(self) -> bool:
        return all(value.is_cheap for value in self._rivals)

    @property
    def rests_on_theorem(self) -> bool:
        return any(value.rests_on_theorem for value in self._rivals)

    @property
    def may_diverge(self) -> bool:
        return isinstance(self.enclose(DOUBLES), Enclosure)

    def enclose(self, bits: int) -> Any:
        found = [value._enclose(bits) for value in self._rivals]
        closed = [each.ball.upper() for each in found if not each.open_above]
        lower = min(each.ball.lower() for each in found)
        if not all(each.ball.is_finite() for each in found):
            return arb(0, inf)
        return lower.union(min(closed)) if closed else Enclosure(lower, open_above=True)

    def exact(self) -> Real:
        return min(self._rivals).expanded()


def least(values: list[Real]) -> Real:
    """The least of some values. Where they may tie, that is left open until it matters."""
    found = [(value, value._enclose(DOUBLES)) for value in values if value.is_finite]
    balls = (each.closed() for _, each in found)
    best = min((ball.upper() for ball in balls if ball.is_finite()), default=arb(inf))
    left = [value for value, each in found if not each.ball > best]
    return Real(0, {_Least(left): fmpq(1)}) if len(left) > 1 else (left or values)[0]


def bracket(value: Real, digits: int) -> tuple[Real, Real]:
    """Rationals or ±∞ around a value, to so many digits if the limits allow."""
    lower, upper, bits = -INFINITY, INFINITY, digits * 10 // 3 + 1
    if not value.is_finite:
        return value, value
    for rung in DOUBLES, max(START_BITS, bits + 16):
        with suppress(Undecidable):
            ball, open_below, open_above = value._enclose(rung)
            if ball.is_finite():
                low, high = map(Real, ends(ball))
                lower = lower if open_below else max(lower, low)
                upper = upper if open_above else min(upper, high)
        if upper.is_finite and lower.is_finite and (upper - lower) * 10**digits <= abs(lower):
            break
    with suppress(Undecidable):
        if not upper.is_finite and value == INFINITY:  # as the theorem may show
            return INFINITY, INFINITY
    return lower, upper
