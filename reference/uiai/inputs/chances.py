"""Chances, weights, rows and laws, checked and made exact."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from numbers import Rational
from numbers import Real as Inexact
from typing import Any, Self, TypeAlias

from uiai.errors import InvalidInput, quoted
from uiai.inputs.plain import (
    Key,
    ReadOnly,
    Symbol,
    Token,
    as_list,
    as_name,
    as_symbol,
    as_table,
    as_token,
    read_at,
)
from uiai.numbers.rational import (
    FLOAT_SLACK,
    ZERO,
    Number,
    brief,
    is_allowed_float,
    probability,
    rational,
    total,
)
from uiai.numbers.real import Real
from uiai.numbers.rows import Counts, in_integers

NextState: TypeAlias = str | Mapping[str, Fraction]
"""A state's name, or chances by state."""
GivenLaw: TypeAlias = Mapping[Any, Number] | Sequence[Number]
"""Chances by outcome, or a list, whose outcomes are its indexes."""


class Row(ReadOnly[Symbol, Fraction]):
    """The chances of the next symbol. They sum to at most 1; a symbol left out has chance 0."""

    named: Token
    """The symbols that were listed, with those of chance 0."""
    counts: Counts

    def __init__(self, chances: Mapping[Any, Number], key: Callable[[Any], str] = as_name) -> None:
        exact = as_chances(chances, key)
        numerators, common = self.counts = in_integers(exact)
        dict.update(
            self, exact if len(numerators) == len(exact) else {s: exact[s] for s in numerators}
        )
        self.named = chances.named if isinstance(chances, Row) else tuple(exact)
        if sum(numerators.values()) > common:
            raise _over_one(self.values())

    @classmethod
    def of_counts(cls, numerators: Mapping[Symbol, int], denominator: int) -> Self:
        """The row that a generator of ours has worked out, which needs no check."""
        row = cls.__new__(cls)
        dict.update(row, {symbol: Fraction(n, denominator) for symbol, n in numerators.items()})
        row.named, row.counts = tuple(numerators), (numerators, denominator)
        return row

    def __missing__(self, symbol: Symbol) -> Fraction:
        return ZERO


def as_chances(given: Any, key: Callable[[Any], Key]) -> dict[Key, Fraction]:
    """A table of chances. Where floats are allowed, those that nearly sum to 1 are scaled to it."""
    chances = as_table(given, key, probability)
    if not any(map(is_allowed_float, given.values())):
        return chances
    mass = total(chances.values())
    if mass == 1 or abs(float(mass) - 1) > FLOAT_SLACK:
        return chances
    return {outcome: chance / mass for outcome, chance in chances.items()}


def _over_one(chances: Collection[Fraction]) -> InvalidInput:
    return InvalidInput(f"the chances sum to {brief(total(chances))}, which is over 1")


def as_row(value: Mapping[Any, Number]) -> Row:
    return Row(value, as_symbol)


class AsEmitted(Row):
    """Stands for a `demanded` that was left out, so that a copy with another `emit` has none."""


def as_demanded(value: Mapping[Any, Number] | None, emit: Row) -> Row:
    if value is None or isinstance(value, AsEmitted):
        left_out = AsEmitted.__new__(AsEmitted)
        dict.update(left_out, emit)
        vars(left_out).update(vars(emit))
        return left_out
    return read_at("demanded", as_row, value)


def as_next_state(value: object) -> NextState:
    if isinstance(value, str) or not isinstance(value, Mapping):
        return as_name(value)
    chances = as_table(value, as_name, probability)
    if (mass := total(chances.values())) != 1:
        raise InvalidInput(f"the chances by state sum to {brief(mass)}, and must sum to 1")
    return ReadOnly(chances)


def as_next_states(value: object) -> Mapping[Symbol, NextState]:
    return ReadOnly(as_table(value, as_symbol, as_next_state))


def as_weight(value: Number) -> Fraction:
    if (weight := rational(value)).numerator <= 0:
        raise InvalidInput(f"a weight must be above 0, not {brief(weight)}")
    return weight


def as_prior_counts(value: object) -> Mapping[Symbol, Fraction]:
    counts = as_table(value, as_symbol, as_nonnegative)
    if not any(counts.values()):
        raise InvalidInput("at least one prior count must be above 0")
    return ReadOnly(counts)


def as_nonnegative(value: Number) -> Fraction:
    if (number := rational(value)).numerator < 0:
        raise InvalidInput(f"must not be negative, but is {brief(number)}")
    return number


def as_law(law: GivenLaw) -> dict[Any, Fraction]:
    """Chances by outcome that sum to at most 1."""
    if isinstance(law, Mapping):
        chances = {outcome: probability(chance) for outcome, chance in law.items()}
    else:
        chances = dict(enumerate(as_list(law, probability, "chances, in a dict or a list")))
    if total(chances.values()) > 1:
        raise _over_one(chances.values())
    return chances


def as_two_laws(p: GivenLaw, q: GivenLaw) -> list[dict[Any, Fraction]]:
    """Both laws, with their outcomes written alike."""
    first, second = read_at("p", as_law, p), read_at("q", as_law, q)
    if isinstance(p, Mapping) != isinstance(q, Mapping):
        raise InvalidInput("give both laws as dicts, or both as lists")
    if first.keys() == second.keys():
        return [first, second]
    if not isinstance(p, Mapping):
        raise InvalidInput(f"p has {len(first)} chances, but q has {len(second)}")
    laws = [as_table(law, _as_outcome, probability) for law in (first, second)]
    for given, other in ((first, laws[1]), (second, laws[0])):
        for z in given:
            if isinstance(z, str) and tuple(z) in other and as_token(z) not in other:
                raise InvalidInput(f"{quoted(z)} is one symbol; write {quoted(' '.join(z))}")
    return laws


def _as_outcome(value: object) -> Any:
    """A token however it is written: 0, "0" and ("0",) are one. Other outcomes stay as they are."""
    try:
        return as_token(value)
    except InvalidInput:
        return value


def as_cost(value: Any) -> Real | Fraction | int:
    """What a user's cost gave."""
    if type(value) in (Real, int):
        return value  # type: ignore[no-any-return]
    if isinstance(value, bool) or (getattr(value, "dtype", None) == "bool" and not value.shape):
        return int(value)  # a truth value, of Python's or of NumPy's
    if isinstance(value, Rational):
        return rational(value)  # type: ignore[arg-type]
    kind = "a float, which is inexact" if isinstance(value, Inexact) else "no exact number"
    raise InvalidInput(
        f"{quoted(value)} is {kind}; work with Fractions and integers, and with uiai.ln, "
        "uiai.sqrt and uiai.exp"
    )
