"""exp, log and log1p on arrays of doubles, with proven bounds on their relative error.

NumPy promises no accuracy for its own. These use only operations that IEEE 754 rounds correctly,
and tables from Arb. In the comments, u is `ROUNDING`.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
from flint import arb
from numpy.typing import ArrayLike, NDArray

from uiai.numbers.precision import working_precision

Doubles: TypeAlias = NDArray[np.float64]

ROUNDING = 2.0**-53
"""The relative error of one operation that neither underflows nor overflows."""
UNDERFLOW = 2.0**-1074
"""The least positive double, and a bound on the absolute error of an operation that underflows."""

EXP_ERROR = 3 * ROUNDING
LOG_ERROR = 5 * ROUNDING
LOG1P_ERROR = 9 * ROUNDING

_BLOCK = 8192  # so that the intermediate arrays stay in the cache


def exp(x: ArrayLike) -> Doubles:
    """Within `EXP_ERROR`·eˣ + `UNDERFLOW` of eˣ, or ∞ where that is past the largest double.

    It is never negative, and is exact at 0 and ±∞.
    """
    return _in_blocks(_exp, x)


def log(x: ArrayLike) -> Doubles:
    """Within `LOG_ERROR`·|ln x| of ln x, for subnormal x too. It is −∞ at 0, and nan below."""
    return _in_blocks(_log, x)


def log1p(x: ArrayLike) -> Doubles:
    """Within `LOG1P_ERROR`·|ln(1 + x)| of ln(1 + x). It is −∞ at −1, and nan below."""
    return _in_blocks(_log1p, x)


def _in_blocks(function: Callable[[Doubles], Doubles], x: ArrayLike) -> Doubles:
    flat = np.asarray(x, np.float64).ravel()
    result = np.empty_like(flat)
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _BLOCK):
            result[start : start + _BLOCK] = function(flat[start : start + _BLOCK])
    return result.reshape(np.shape(x))


def _exp(x: Doubles) -> Doubles:
    # x = k·ln(2)/256 + r, with |r| < 0.0014. As k has 19 bits and `high` 32, their product is
    # exact, and r is off by under 0.003u.
    (high, low), powers = _powers_of_two()
    x = np.minimum(np.maximum(x, -750.0), 750.0)
    k = np.rint(x * (1 / (high + low)))
    r = x - k * high - k * low
    # The series for eʳ − 1 is cut at r⁶/720 < 0.001u, and its roundings add under 0.003u.
    growth = r + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120))))
    # The table and the last sum each add u, which makes under 2.1u. Only `ldexp` can lose more,
    # by underflow.
    steps = k.astype(np.int32)
    power = powers.take(steps & 255)
    result: Doubles = np.ldexp(power + power * growth, steps >> 8)
    return result


def _log(x: Doubles) -> Doubles:
    # 512·x = 2ᵉ·m with m in [256, 512). For the integer c nearest to m, and s = (m − c)/(m + c),
    # ln x = e·ln 2 + ln(c/512) + 2·atanh s.
    highs, lows = _logarithms()
    m, e = np.frexp(x)
    m *= 512
    c = np.rint(m)
    index = c.astype(np.intp) - 256
    # The high parts are multiples of 2⁻⁴⁰, so their sum is exact. Where 2ᵉ·c = 512 the high and
    # the low parts cancel exactly. Elsewhere |ln x| > 0.0009, and the low parts lose under 0.001u.
    high = highs.take(index, mode="clip") - e * highs[0]
    low = lows.take(index, mode="clip") - e * lows[0]
    # m − c is exact, so s is off by 2u. As |s| < 0.001, the series is cut at s⁶/7 < 0.002u.
    s = (m - c) / (m + c)
    square = s * s
    tail = s * square * (2 / 3 + square * (2 / 5))
    # Adding 2s makes 3u of a term that is at most 1.01·|ln x|. With the last sum that is 4.1u.
    result: Doubles = high + (2 * s + (low + tail))
    # Outside (0, ∞) there is nothing to round.
    return np.log(x, out=result, where=~((x > 0) & (x < np.inf)))


def _log1p(x: Doubles) -> Doubles:
    # Kahan's way: ln(1 + z)/z varies so slowly that its value at z = y − 1 is within u of that at
    # x. The three operations after the logarithm each add u to its 4.1u.
    y = 1 + x
    return np.where((y == 1) | (x == np.inf), x, _log(y) * (x / (y - 1)))


@cache
def _powers_of_two() -> tuple[tuple[float, float], Doubles]:
    """ln(2)/256 in two parts, and 2^(j/256) for j from 0 to 255."""
    with working_precision(128):
        step = arb.const_log2() / 256
        return _split(step), np.array([float((j * step).exp()) for j in range(256)])


@cache
def _logarithms() -> Doubles:
    """The high and the low parts of ln(c/512), for c from 256 to 512."""
    with working_precision(128):
        return np.array([_split(arb(c / 512).log()) for c in range(256, 513)]).T.copy()


def _split(number: arb) -> tuple[float, float]:
    """A multiple of 2⁻⁴⁰, and the double nearest to the rest."""
    high = round(float(number) * 2**40) / 2**40
    return high, float(number - high)
