"""What a claim is: a statement, its premises, and the comparisons that decide it."""

import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite, isnan
from typing import Any, Literal, TypeAlias

from uiai import INFINITY, QUANTITIES, Instance, InvalidInput, Real, Undecidable, Undefined
from uiai.errors import at, quoted
from uiai.model.history import History
from uiai.numbers.precision import DOUBLES
from uiai.numbers.rational import rational
from uiai_properties.claims.case import Case

Relation: TypeAlias = Literal["<=", "<", "==", ">=", ">"]
Exact: TypeAlias = Real | Fraction | int

_RELATIONS: dict[Relation, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_AS_PRINTED = {"≤": "<=", "=": "==", "≥": ">="}


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two exact numbers, and the history at which they were taken if they are not totals."""

    left: Exact
    relation: Relation
    right: Exact
    history: History | None = None
    terms: tuple[Real, ...] = ()
    """What the two sides add up, where that is known. It sets the scale of their difference."""
    note: str = ""
    """What was compared, where the statement leaves a choice."""

    def __post_init__(self) -> None:
        relation = _AS_PRINTED.get(str(self.relation), str(self.relation))
        if relation not in _RELATIONS:
            raise InvalidInput(f"a relation is one of <=, <, ==, >=, >, not {quoted(relation)}")
        vars(self).update(left=_exact(self.left), relation=relation, right=_exact(self.right))

    @property
    def holds(self) -> bool:
        return _RELATIONS[self.relation](self.left, self.right)

    def __bool__(self) -> bool:
        return self.holds

    @property
    def is_close(self) -> bool:
        """Whether it would take more than the first, cheap enclosures of its totals to decide."""
        left, right = Real(self.left), Real(self.right)
        if not (left.is_finite and right.is_finite) or (gap := left - right).is_cheap:
            return False
        return bool(gap.ball(DOUBLES).contains(0))

    @property
    def is_idle(self) -> bool:
        """Whether it only says that something is at most ∞, or at least −∞."""
        if self.relation not in ("<=", ">="):
            return False
        return not (Real(self.left).is_finite and Real(self.right).is_finite)

    @property
    def rests_on_theorem(self) -> bool:
        """Whether the theorem itself bounds a side, in a part that the other does not cancel."""
        left, right = Real(self.left), Real(self.right)
        if not (left.rests_on_theorem or right.rests_on_theorem):
            return False
        if left.is_finite and right.is_finite:
            with suppress(Undecidable, Undefined):
                return (left - right).rests_on_theorem
        return True


def _exact(side: Any) -> Exact:
    """A float counts as the number that it is, as in a comparison with a Fraction."""
    if isinstance(side, Exact):
        return side
    if isinstance(side, float) and not isnan(side):
        return Fraction(side) if isfinite(side) else INFINITY if side > 0 else -INFINITY
    with at("a side of a comparison"):
        return rational(side)


@dataclass(frozen=True)
class Setting:
    """A kind of instance that a claim is about, where that is not just any."""

    name: str
    includes: Callable[[Instance], bool]
    bundled: Callable[[], dict[str, Instance]]
    draw: Callable[[Callable[[Any], Any]], Instance]
    """Makes a random one, given a function that chooses from a list."""


class NothingToJudge(Exception):
    """Raised by a check when the instance has nothing of the kind that its claim is about."""


@dataclass(frozen=True)
class Claim:
    id: str
    symbols: str
    words: str
    place: str
    """The report's heading for it."""
    check: Callable[[Case], Iterable[Comparison]]
    reach: Callable[[Case], str] = Case.in_expectation
    """How much of an instance `check` covers."""
    premises: tuple[str, ...] = ()
    setting: Setting | None = None
    origin: Literal["report", "reconstructed", "ours"] = "report"
    bounds: tuple[str, str] | None = None
    """For a bound at every horizon: the quantity that it bounds, and what r multiplies."""
    in_tail: bool = False
    """Whether it bounds only k times the chance that this count reaches k, and not its mean."""
    drops: tuple[str, ...] = ()
    """The premises of the standard setup that it is meant to do without."""
    sums: tuple[str, ...] = ()
    """The keys of the quantities that it is about, where its symbols do not spell them out."""
    lesser: tuple[str, ...] = ()
    """For a user's inequality, the keys of the quantities on the side that is said to be less."""

    @property
    def quantities(self) -> list[str]:
        return [key for key in (*self.sums, *re.findall(r"\w+", self.symbols)) if key in QUANTITIES]

    def names(self, *words: str) -> bool:
        return any(word in self.symbols for word in words)
