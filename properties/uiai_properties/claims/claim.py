"""What a claim is: a statement, its premises, and the comparisons that decide it."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from uiai import Instance, Real
from uiai.model.history import History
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

    @property
    def holds(self) -> bool:
        return _RELATIONS[self.relation](self.left, self.right)


@dataclass(frozen=True)
class Setting:
    """A kind of instance that a claim is about, where that is not just any."""

    name: str
    includes: Callable[[Instance], bool]
    bundled: Callable[[], dict[str, Instance]]
    strategy: Callable[[], Any]
    """Gives a Hypothesis strategy for its instances."""


@dataclass(frozen=True)
class Claim:
    id: str
    symbols: str
    words: str
    place: str
    """Where the report has it."""
    check: Callable[[Case], Iterable[Comparison]]
    reach: Callable[[Case], str]
    """How much of an instance `check` covers."""
    premises: tuple[str, ...] = ()
    setting: Setting | None = None
