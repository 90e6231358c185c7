"""Why a statement that holds on an instance may yet say nothing there."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf

from uiai import PREMISES, QUANTITIES, LimitExceeded, Quantity, Undecidable
from uiai.model.quantities import large_deviation
from uiai.premises.premise import Growth, waived
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Claim, Comparison

NO_SLOT = "no run reaches a slot"


def why_idle(claim: Claim, case: Case, made: list[Comparison]) -> str | None:
    if empty := _why_sums_are_empty(claim, case):
        return empty
    for premise in claim.premises if claim.bounds and case.instance.waive else ():
        growth = PREMISES[premise].growth
        if claim.bounds and growth and _grows_without(premise, growth, case):
            return (
                f"{growth.idle}; what fails without {premise} is that some constant bounds "
                f"{claim.bounds[0]} at every horizon"
            )
    return "the bound is ∞" if all(each.is_idle for each in made) else None


def _why_sums_are_empty(claim: Claim, case: Case) -> str | None:
    """Whether no run has a moment at which any sum that the claim bounds would be charged."""
    sums = _sums(claim.lesser) or _sums(claim.quantities)
    if not sums:
        return None
    if all(each.cost is large_deviation for each in sums) and case.instance.epsilon >= 1:
        return "ε is at least 1, and no TV is above that"
    totals = case.evaluation
    with suppress(Undecidable, LimitExceeded):  # which only a sum with many terms can be
        if 0 < totals.largest_rho < 1 or any(totals.expected(_one, q.over) > 0 for q in sums):
            return None
        if not totals.reaches_a_slot:
            return NO_SLOT
        return f"the {'world' if totals.largest_rho else 'agent'} never gets a slot"
    return None


def _sums(keys: Iterable[str]) -> list[Quantity]:
    return [each for key in keys if isinstance(each := QUANTITIES[key], Quantity)]


def _one(target: object, policy: object) -> int:
    return 1


def _grows_without(premise: str, growth: Growth, case: Case) -> bool:
    """Whether this is an instance of the kind that the premise's growth describes."""
    instance = case.instance
    if premise not in waived(instance):
        return False
    if not case.meets(premise):
        return True
    patterns = filter(None, (growth, growth.steady))
    slots = instance.slots
    return 1 < slots < inf and any(instance.gate.rho == p.coin(int(slots)) for p in patterns)
