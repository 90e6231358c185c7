"""The two kinds of number that the evaluator runs on: certified balls, and exact rationals."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import NDArray

from uiai.numbers.rational import to_flint
from uiai.numbers.real import Real, Term, pairwise_sum

Array: TypeAlias = NDArray[Any]
"""Of Python integers, balls or rationals. NumPy only runs the loops: no entry is a float."""

Indices: TypeAlias = NDArray[np.intp]

_BLOCK = 2048
_balls: Any = np.frompyfunc(arb, 1, 1)
_logs: Any = np.frompyfunc(arb.log, 1, 1)
_rationals: Any = np.frompyfunc(fmpq, 2, 1)


def objects(values: Any) -> Array:
    return np.array(values, dtype=object)


def in_blocks(function: Callable[..., Array], *arrays: Array) -> Array:
    """Apply a function of rows a few rows at a time, so that its temporaries stay in the cache."""
    step = 1 + _BLOCK * len(arrays[0]) // arrays[0].size
    if len(arrays[0]) <= step:
        return function(*arrays)
    starts = range(0, len(arrays[0]), step)
    return np.concatenate([function(*(array[i : i + step] for array in arrays)) for i in starts])


@dataclass(frozen=True)
class Balls:
    bits: int

    def context(self) -> AbstractContextManager[Any]:
        return ctx.workprec(self.bits)

    def number(self, value: Fraction | int) -> arb:
        return arb(to_flint(value))

    def shares(self, counts: Array) -> Array:
        """Each row of integers, divided by its sum."""
        balls: Array = _balls(counts)
        shares: Array = balls / balls.sum(axis=1)[:, None]
        return shares

    def logs(self, values: Array) -> Array:
        logs: Array = _logs(values)
        return logs

    def dot(self, left: Array, right: Array) -> Any:
        return left @ right

    def log_sum(self, factors: Array, integers: Array) -> Any:
        """Σ factor · ln integer."""
        return self.dot(factors, self.logs(_balls(integers)))

    def total(self, parts: list[Any]) -> arb:
        return sum(parts, arb(0))


@dataclass(frozen=True)
class Exact:
    def context(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def number(self, value: Fraction | int) -> fmpq:
        return to_flint(value)

    def shares(self, counts: Array) -> Array:
        shares: Array = _rationals(counts, counts.sum(axis=1)[:, None])
        return shares

    def dot(self, left: Array, right: Array) -> Real:
        return Real(pairwise_sum((left * right).tolist()))

    def log_sum(self, factors: Array, integers: Array) -> Real:
        terms: dict[Term, fmpq] = {}
        for factor, integer in zip(factors.tolist(), integers.tolist(), strict=True):
            terms[integer] = terms[integer] + factor if integer in terms else factor
        return Real(0, terms)

    def total(self, parts: list[Any]) -> Real:
        return Real.sum(parts)


Arithmetic: TypeAlias = Balls | Exact
