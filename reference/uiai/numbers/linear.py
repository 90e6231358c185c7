"""A rational plus rational multiples of terms, or ±∞: sums of them, enclosures and exact forms."""

import math
from collections.abc import Collection, Hashable, Iterable
from fractions import Fraction
from typing import Any, Self, TypeAlias, TypeVar

from flint import arb, fmpq

from uiai.errors import Undecidable, Undefined
from uiai.numbers.certified import Certified, Enclosure
from uiai.numbers.coprime import over_coprime_base
from uiai.numbers.precision import DOUBLES, START_BITS, working_precision
from uiai.numbers.rational import Number, from_flint, pairwise_sum, rational, to_flint
from uiai.numbers.terms import (
    MAX_SIZE,
    Applied,
    RealOperation,
    RealTerm,
    Root,
    gathered,
    may_diverge,
)

RealLike: TypeAlias = "LinearForm | Number | fmpq"
Linear = TypeVar("Linear", bound="LinearForm")

READABLE_TERMS = 100

_ZERO, _ONE = fmpq(0), fmpq(1)


class LinearForm(Certified):
    """How a `Real` is stored. Its methods give objects of the same class as they are called on."""

    __slots__ = ("_constant", "_infinite", "_terms")
    _constant: fmpq
    _terms: dict[RealTerm, fmpq]
    _infinite: int
    """The sign of ±∞, and otherwise 0."""

    @classmethod
    def _make(cls, constant: fmpq, terms: dict[RealTerm, fmpq], infinite: int = 0) -> Self:
        number = object.__new__(cls)
        number._constant, number._terms, number._infinite = constant, terms, infinite
        return number

    @classmethod
    def _of(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        exact = fmpq(value) if isinstance(value, (int, fmpq)) else to_flint(rational(value))
        return cls._make(exact, {})

    @classmethod
    def _of_term(cls, term: RealTerm) -> Self:
        return cls._make(_ZERO, {term: _ONE})

    @classmethod
    def _infinity(cls, sign: int) -> Self:
        """sign · ∞, which is 0 if the sign is."""
        return cls._make(_ZERO, {}, sign)

    @classmethod
    def sum(cls, values: Iterable[RealLike]) -> Self:
        """Like `sum`, in time linear in the number of terms."""
        numbers = [cls._of(value) for value in values]
        if signs := {number._infinite for number in numbers} - {0}:
            if any(number._reaches(-min(signs)) for number in numbers):
                raise Undefined("∞ − ∞ has no value")
            return cls._infinity(*signs)
        terms: dict[RealTerm, fmpq] = {}
        for number in numbers:
            cls._add_into(terms, number._terms)
        return cls._make(pairwise_sum([number._constant for number in numbers]), terms)

    def _plus(self, other: Self, assumed_finite: Collection[RealTerm] = ()) -> Self:
        if self._infinite or other._infinite:
            return self.sum((self, other))
        terms = self._add_into(self._terms.copy(), other._terms, assumed_finite)
        return self._make(self._constant + other._constant, terms)

    @classmethod
    def _add_into(
        cls,
        terms: dict[RealTerm, fmpq],
        more: dict[RealTerm, fmpq],
        assumed_finite: Collection[RealTerm] = (),
    ) -> dict[RealTerm, fmpq]:
        for term, c in more.items():
            if term not in terms:
                terms[term] = c
                continue
            cancels = may_diverge(term) and terms[term] * c < 0 and term not in assumed_finite
            if cancels and cls._of_term(term)._diverges():
                raise Undefined("∞ − ∞ has no value")
            if total := terms[term] + c:
                terms[term] = total
            else:
                del terms[term]
        return terms

    def _scaled(self, c: fmpq) -> Self:
        """c times this number, where 0 · ∞ is 0."""
        if not c:
            return self._make(_ZERO, {})
        terms = {term: d * c for term, d in self._terms.items()}
        return self._make(self._constant * c, terms, self._infinite if c > 0 else -self._infinite)

    def __neg__(self) -> Self:
        return self._make(-self._constant, {t: -c for t, c in self._terms.items()}, -self._infinite)

    def _reaches(self, side: int) -> bool:
        """Whether this is side · ∞, as a sum that diverges is, though it is not written so."""

        def answer(number: Self, bits: int) -> bool | None:
            if number._infinite or number.is_cheap:
                return number._infinite == side
            ball, open_below, open_above = number._enclose(bits)
            closed = ball.is_finite() and not (open_above if side > 0 else open_below)
            return False if closed else None

        return self._climb(answer)

    def _diverges(self) -> bool:
        return self._reaches(1) or self._reaches(-1)

    @property
    def form(self) -> Hashable:
        """How it is written. Numbers with equal forms are equal, and forms are quick to compare."""
        terms = [
            ((t.operation, *[x.form for x in t.operands]) if type(t) is Applied else t, c.p, c.q)
            for t, c in self._terms.items()
        ]
        return self._infinite, self._constant.p, self._constant.q, *terms

    @property
    def is_finite(self) -> bool:
        """Whether this is not written as ±∞."""
        return not self._infinite

    @property
    def is_plain(self) -> bool:
        """Whether this is written as a rational alone."""
        return not (self._infinite or self._terms)

    @property
    def is_cheap(self) -> bool:
        """Whether the exact form is quick to find. If not, it may run to millions of digits."""
        others = [term for term in self._terms if not isinstance(term, int)]
        few = len(others) <= READABLE_TERMS
        return few and all(isinstance(term, Root) or term.cheap for term in others)

    @property
    def rests_on_theorem(self) -> bool:
        """Whether some part has a bracket with an end that comes from the report's theorem."""
        return any(getattr(term, "rests_on_theorem", False) for term in self._terms)

    @property
    def _is_linear(self) -> bool:
        return all(isinstance(term, int | Root) for term in self._terms)

    def _plain_value(self) -> Fraction | float | None:
        if self._infinite:
            return math.inf * self._infinite
        return None if self._terms else from_flint(self._constant)

    def _of_type(self, kind: Any) -> list[tuple[Any, fmpq]]:
        return [(term, c) for term, c in self._terms.items() if isinstance(term, kind)]

    def expanded(self) -> Self:
        """The same number with every deferred sum worked out, and every exact rule applied."""
        if self._is_linear:
            return self
        parts = [self._make(self._constant, dict(self._of_type(int | Root)))]
        for term, c in self._terms.items():
            if not isinstance(term, int | Root):
                exact = self._settle(term) if isinstance(term, Applied) else term.exact().expanded()
                parts.append(exact._scaled(c))
        return self.sum(parts)

    @classmethod
    def _settle(cls, term: Applied) -> Any:
        """The simplest form that an exact rule finds for an operation."""
        if term.settled is None:
            if term.size > MAX_SIZE:
                raise Undecidable(
                    f"no exact form is sought for over {MAX_SIZE:,} nested operations"
                )
            operands = [x.reduced() for x in term.operands]
            if not all(x.is_finite for x in operands):
                raise Undecidable("a function of a sum that diverges is not worked out")
            if (simpler := term.operation.on_exact(*operands)) is None:
                term.settled = cls._unsimplified(term.operation, *operands)
            else:
                term.settled = simpler.expanded()
        return term.settled

    @classmethod
    def _unsimplified(cls, operation: RealOperation, *operands: Self) -> Self:
        """The result of an operation that is known to have no simpler form."""
        term = Applied(operation, *operands)
        term.settled = result = cls._of_term(term)
        return result

    def reduced(self) -> Self:
        """The same number in independent terms: a logarithm or root is left only if irrational."""
        number = self.expanded()
        if number._infinite:
            return number
        constant, terms = gathered(number._constant, number._of_type(Root | Applied))
        terms.update(over_coprime_base(number._of_type(int)).items())
        return self._make(constant, {term: c for term, c in terms.items() if c})

    def _reduces_to(self, other: Self) -> bool:
        """Whether the exact rules show the two equal."""
        return self._plus(-other).reduced()._plain_value() == 0

    def to_fraction(self) -> Fraction:
        number = self.reduced()
        if not number._is_linear:
            raise Undecidable(f"{number.decimal(6)} is not known to be rational")
        if not number.is_plain:
            raise Undefined(f"{number.decimal(6)} is not rational")
        return from_flint(number._constant)

    def _enclose(self, bits: int) -> Enclosure:
        with working_precision(START_BITS if bits == DOUBLES else bits):
            return self._sum(bits)

    def _sum(self, bits: int) -> Enclosure:
        """The enclosure, for a caller that has set the working precision."""
        if self._infinite:
            return Enclosure(arb(math.inf * self._infinite))
        total, below, above = arb(self._constant), False, False
        for term, c in self._terms.items():
            if isinstance(term, Root):
                ball = (arb(term.numerator) / term.denominator).sqrt()
            elif isinstance(term, int):
                ball = arb(term).log()
            elif isinstance(found := term.enclose(bits), Enclosure):
                ball, down, up = found
                below, above = below or (down if c > 0 else up), above or (up if c > 0 else down)
            else:
                ball = found
            total += ball * c
        return Enclosure(total, below, above)
