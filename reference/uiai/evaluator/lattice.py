"""Keys of fixed width for weight vectors.

Over a coprime base, the odds between hypotheses are a vector of exponents, and Bayes' rule adds to
it. A few of the exponents fix all the others, and those few are packed into one integer.
"""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from flint import fmpq, fmpz_mat

from uiai.evaluator.situations import Move
from uiai.evaluator.tokens import Vector
from uiai.numbers.coprime import divide_out, over_coprime_base

Evidence: TypeAlias = tuple[Vector, Vector]
"""The hypotheses that a move leaves, and the likelihood of each."""

_MOST_EVIDENCE = 64
_MOST_INTEGERS = 5000
_MOST_ENTRIES = 1_000_000


def evidence(move: Move) -> Evidence:
    return move.target.alive, move.update.likelihoods


def shifts(
    moves: Iterable[Move], depth: int, few_states: bool
) -> dict[Vector, dict[Evidence, int]] | None:
    """For each set of hypotheses, what each evidence that leaves them all adds to their key.

    Sums of up to `depth` shifts are equal just if the odds are. With too much different evidence,
    as from a learner, there is nothing to gain, and the answer is None.
    """
    found = list(dict.fromkeys(map(evidence, moves)))
    if len(found) > _MOST_EVIDENCE and not few_states:
        return None
    classes = {alive for alive, _ in found}
    integers = {n for _, likelihoods in found for n in likelihoods}
    entries = len(classes) * sum(len(alive) for alive, _ in found)
    if max(len(found), len(integers)) > _MOST_INTEGERS or entries > _MOST_ENTRIES:
        return None
    base = over_coprime_base((n, fmpq(1)) for n in integers)
    if len(found) * len(base) * min(len(found), len(base)) > 100 * _MOST_ENTRIES:
        return None
    powers = {n: _exponents(n, base) for n in integers}
    result = {}
    for alive in classes:
        rows = {}
        for each in found:
            by_place = dict(zip(*each, strict=True))
            if all(place in by_place for place in alive):
                rows[each] = [powers[by_place[place]] for place in alive]
        result[alive] = dict(zip(rows, _packed(list(rows.values()), depth), strict=True))
    return result


def _exponents(n: int, base: dict[int, fmpq]) -> Counter[int]:
    exponents: Counter[int] = Counter()
    for factor in [n] if n in base else base:
        if n % factor == 0:
            exponents[factor], n = divide_out(n, factor)
    return exponents


def _packed(rows: list[list[Counter[int]]], depth: int) -> list[int]:
    """A row has each hypothesis's exponents. Those of the odds against the first are columns."""
    columns = {
        tuple(row[place][factor] - row[0][factor] for row in rows): None
        for place in range(1, len(rows[0]))
        for factor in set().union(*(row[place] for row in rows), *(row[0] for row in rows))
    }
    packed, unit = [0] * len(rows), 1
    if columns:
        listed = list(columns)
        echelon, _, rank = fmpz_mat(listed).transpose().rref()
        for line in echelon.tolist()[:rank]:
            column = next(column for column, entry in zip(listed, line, strict=True) if entry)
            packed = [key + unit * exponent for key, exponent in zip(packed, column, strict=True)]
            unit *= 2 * depth * max(map(abs, column)) + 1
    return packed
