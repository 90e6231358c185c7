"""The precision ladder, and all that it tells of a number: sign, order, digits and roundings."""

from __future__ import annotations

import math
import operator
from abc import abstractmethod
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeVar, overload

from flint import arb, fmpq

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, Undecidable, Undefined, quoted
from uiai.numbers.digits import as_format, laid_out, rounded_text
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.rational import from_flint

T = TypeVar("T")

_DOUBLES_ACCURACY = 44
_RUNGS = (1, 3, 9, 27)
_LONG = 10**4300  # from here on, Python refuses to format an integer


class Enclosure(NamedTuple):
    """A ball, which may lack an end: with `open_above`, the number is in it or anywhere above."""

    ball: arb
    open_below: bool = False
    open_above: bool = False

    def closed(self) -> arb:
        return arb(0, math.inf) if self.open_below or self.open_above else self.ball


class Certified:
    """A number that is known through enclosures, and in the end through its exact form."""

    __slots__ = ()

    @abstractmethod
    def _enclose(self, bits: int) -> Enclosure: ...

    @abstractmethod
    def reduced(self) -> Self: ...

    @abstractmethod
    def _plain_value(self) -> Fraction | float | None:
        """The number, if it is written as a rational or as ±∞."""

    @property
    @abstractmethod
    def is_cheap(self) -> bool: ...

    @property
    @abstractmethod
    def _is_linear(self) -> bool:
        """Whether all terms are logarithms and roots of rationals."""

    def ball(self, bits: int) -> arb:
        """A certified enclosure, from this rung of the ladder."""
        return self._enclose(bits).closed()

    def _climb(self, answer: Callable[[Self, int], T | None], accuracy: int = 0) -> T:
        """The first answer that a rung gives. `accuracy` is the least number of bits it needs."""
        if accuracy <= _DOUBLES_ACCURACY and (found := answer(self, DOUBLES)) is not None:
            return found
        rungs = [max(START_BITS, accuracy + 16) * factor for factor in _RUNGS]
        radius = None
        for bits in rungs:
            if (found := answer(self, bits)) is not None:
                return found
            if self.is_cheap:
                break
            before, ball = radius, self.ball(bits)
            radius = None if ball.is_nan() else ball.rad()
            if before is not None and radius is not None and not radius * 2 < before:
                break  # the width is not rounding's, so more bits will not help
        # It may lie exactly on a boundary, such as 0, which no enclosure would ever show.
        number = self.reduced()
        while (found := answer(number, bits)) is None:
            if bits >= rungs[-1] and not number._is_linear:
                raise Undecidable(
                    f"enclosures of {bits:,} bits do not settle this, and no exact rule does: "
                    "it may be an exact tie"
                )
            bits *= 3  # this ends, as a reduced linear form with a term is irrational
        return found

    def sign(self) -> int:
        """−1, 0 or 1."""

        def answer(number: Self, bits: int) -> int | None:
            ball, open_below, open_above = number._enclose(bits)
            if ball > 0 and not open_below:
                return 1
            if ball < 0 and not open_above:
                return -1
            return 0 if ball.is_zero() and not (open_below or open_above) else None

        return self._climb(answer)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def _stepwise(self, step: Callable[[Any], T], accuracy: int = 0) -> T:
        """The value of a monotone step function: it is known once both ends have the same."""

        def answer(number: Self, bits: int) -> T | None:
            if (value := number._plain_value()) is not None:
                return step(value)
            if not (ball := number.ball(bits)).is_finite():
                return None
            low, high = map(step, ends(ball))
            return low if low == high else None

        return self._climb(answer, accuracy)

    def _accurate(self, accuracy: int) -> arb:
        def answer(number: Self, bits: int) -> arb | None:
            ball = number.ball(bits)
            if isinstance(number._plain_value(), float):
                return ball
            return ball if ball.is_finite() and ball.rel_accuracy_bits() >= accuracy else None

        return self._climb(answer, accuracy)

    def enclosure(self, bits: int = 100) -> tuple[Fraction, Fraction]:
        """Rationals on both sides of this number, which agree with it to so many bits."""
        ball = self._accurate(operator.index(bits))
        if not ball.is_finite():
            raise Undefined("no rational lies beyond ∞")
        return ends(ball)

    def decimal(self, digits: int = 30) -> str:
        """So many significant digits, off by less than one unit in the last; or "0" or "inf"."""
        if not hasattr(digits, "__index__") or digits < 1:
            raise InvalidInput(f"digits must be a whole number from 1 up, not {quoted(digits)}")
        if (digits := operator.index(digits)) > limits.DIGITS:
            raise LimitExceeded(f"digits: the limit is {limits.DIGITS:,}; ask for fewer")
        accuracy = digits * 10 // 3 + 1

        def answer(number: Self, bits: int) -> str | None:
            if isinstance(value := number._plain_value(), float):
                return str(value)
            if not (ball := number.ball(bits)).is_finite():
                return None
            text = decimal_text(ball, digits)
            with working_precision(accuracy + START_BITS):
                unit = arb(10) ** (Decimal(text).adjusted() - digits + 1)
                close = ball.is_zero() if text == "0" else abs(ball - arb(text)) < unit
            return text if close else None

        return self._climb(answer, accuracy)

    def to_mpmath(self) -> Any:
        """An `mpmath.mpf` at mpmath's current precision."""
        import mpmath  # here, so that the commands start without it

        ball = self._accurate(mpmath.mp.prec + 10)
        if not ball.is_finite():
            return mpmath.inf * self.sign()
        return mpmath.mpf(tuple(map(int, ball.mid().man_exp())))

    def _mpmath_(self, _precision: int, _rounding: str) -> Any:
        return self.to_mpmath()

    def __float__(self) -> float:
        try:
            return self._stepwise(float, accuracy=53)
        except LimitExceeded:
            if not abs(self.ball(START_BITS)) < arb(fmpq(1, 2**1100)):
                raise
            return 0.0 * self.sign()  # too small to write as a fraction

    def __floor__(self) -> int:
        return int(self._stepwise(math.floor))

    def __ceil__(self) -> int:
        return int(self._stepwise(math.ceil))

    def __trunc__(self) -> int:
        return int(self._stepwise(math.trunc))

    __int__ = __trunc__

    @overload
    def __round__(self) -> int: ...
    @overload
    def __round__(self, places: int) -> Fraction: ...
    def __round__(self, places: int | None = None) -> int | Fraction:
        if places is None:
            return int(self._stepwise(round))
        whole = operator.index(places)
        rounded: Fraction = self._stepwise(lambda value: round(value, whole), _bits_for(whole))
        return rounded

    def __format__(self, specification: str) -> str:
        """As a float or an integer is formatted, but with the digits of the exact value."""
        form = as_format(specification)
        if form.rounds:
            return self._stepwise(lambda value: rounded_text(value, form), _bits_for(form.places))
        value = self._plain_value()
        if specification and isinstance(value, Fraction) and value % 1 == 0 and abs(value) < _LONG:
            return format(int(value), specification)  # `str` would shorten one of 200 digits
        return laid_out(str(self), form)


def _bits_for(places: int) -> int:
    """Where the ladder starts for a rounding. With few places, the first rung may be enough."""
    return min(places, limits.DIGITS) * 10 // 3 if places > 30 else 0


def ends(ball: arb) -> tuple[Fraction, Fraction]:
    """Both ends of a finite ball, exactly."""
    if any(abs(part.man_exp()[1]) > 1000 * limits.DIGITS for part in (ball.mid(), ball.rad())):
        raise LimitExceeded("this number is too large or too small to write as a fraction")
    middle, radius = from_flint(ball.mid().fmpq()), from_flint(ball.rad().fmpq())
    return middle - radius, middle + radius


def decimal_text(ball: arb, digits: int) -> str:
    """The middle of an enclosure, rounded to so many significant digits."""
    if ball.mid().is_zero():
        return "0"
    if abs(ball.mid().man_exp()[1]) > MAX_EMAX:
        raise LimitExceeded("this number is too large or too small to write as a decimal")
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    value = context.plus(Decimal(ball.mid().str(digits + 5, radius=False)))
    unit = Decimal((0, (1,), value.adjusted() - digits + 1))
    return str(context.quantize(value, unit)).replace("E", "e")
