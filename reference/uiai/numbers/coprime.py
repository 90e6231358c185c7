"""Sums of logarithms over a coprime base, where they are 0 only if no term is left."""

from collections import Counter
from collections.abc import Iterable
from math import gcd

from flint import fmpq, fmpz

from uiai import limits
from uiai.errors import LimitExceeded


def over_coprime_base(terms: Iterable[tuple[int, fmpq]]) -> dict[int, fmpq]:
    """Rewrite Σ c·ln n so that the n are pairwise coprime and above 1, and no c is 0."""
    base: dict[int, fmpq] = {}
    product = fmpz(1)  # one gcd with this spares a pass over the base
    pending = list(terms)
    if len(pending) > limits.LOGARITHMS:
        raise LimitExceeded(
            f"an exact tie between more than {limits.LOGARITHMS:,} logarithms is past the limit; "
            "lower slots"
        )
    while pending:
        n, c = pending.pop()
        if n == 1 or not c:
            continue
        shared = int(product.gcd(fmpz(n)))
        if shared == 1:
            base[n] = c
            product *= n
            continue
        m = next(m for m in base if gcd(m, shared) > 1)
        d = base.pop(m)
        product //= m
        g = gcd(m, n)
        (i, m), (j, n) = divide_out(m, g), divide_out(n, g)
        pending += [(m, d), (n, c), (g, i * d + j * c)]
    return base


def divide_out(n: int, g: int) -> tuple[int, int]:
    """The i and the rest with n = gⁱ · rest, by repeated squaring."""
    if n % g:
        return 0, n
    i, rest = divide_out(n // g, g * g)
    return (2 * i + 1, rest) if rest % g else (2 * i + 2, rest // g)


def as_powers(integers: set[int]) -> dict[int, Counter[int]]:
    """Each positive integer as powers of one coprime base."""
    if max(integers, default=0) < 2**48:
        return {n: Counter({int(p): k for p, k in fmpz(n).factor()}) for n in integers}
    base = over_coprime_base((n, fmpq(1)) for n in integers)
    powers: dict[int, Counter[int]] = {n: Counter() for n in integers}
    for n, exponents in powers.items():
        for factor in [n] if n in base else base:
            if n % factor == 0:
                exponents[factor] = divide_out(n, factor)[0]
    return powers
