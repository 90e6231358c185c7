"""Assumptions that are premises of the report, and so may be false of an instance."""

from uiai import PREMISES
from uiai_proofs.kernel.rules import Theorem, assume
from uiai_proofs.kernel.terms import Term

_IDS: dict[Theorem, frozenset[str]] = {}


def premise(name: str, statement: Term, *ids: str) -> Theorem:
    """An assumption that the premises with these ids together give."""
    assert set(ids) <= set(PREMISES), ids
    assumption = assume(name, statement)
    _IDS[assumption] = frozenset(ids)
    return assumption


def premise_ids(*assumptions: Theorem) -> frozenset[str]:
    return frozenset[str]().union(*(_IDS.get(each, ()) for each in assumptions))
