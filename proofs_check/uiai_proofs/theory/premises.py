"""Assumptions that are premises of the report, and so may be false of an instance."""

from uiai.model.standard import PREMISES
from uiai_proofs.kernel.rules import Theorem, assume
from uiai_proofs.kernel.terms import Term


def premise(statement: Term, *ids: str) -> Theorem:
    """An assumption that is named by the ids of the premises that together give it."""
    assert set(ids) <= set(PREMISES), ids
    return assume(", ".join(ids), statement)


def premise_ids(assumption: Theorem) -> frozenset[str]:
    return frozenset(assumption.name.split(", ")).intersection(PREMISES)
