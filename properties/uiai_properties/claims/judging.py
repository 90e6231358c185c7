"""The verdict of a statement on an instance."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from uiai import Instance, InvalidInput, LimitExceeded, Undecidable, Undefined
from uiai.errors import quoted, unknown
from uiai.files.errors import at
from uiai_properties.claims.case import Case
from uiai_properties.claims.catalogue import CLAIMS, CONJECTURES
from uiai_properties.claims.claim import Claim, Comparison
from uiai_properties.claims.inequality import inequality

Verdict: TypeAlias = Literal["holds", "fails", "not-applicable", "undecided"]
Statement: TypeAlias = str | Callable[[Instance], bool | Comparison]
"""A claim's id, an inequality over the quantities, or a predicate.

A predicate that returns a `Comparison` also tells a search how near it is to failing.
"""


@dataclass(frozen=True, repr=False)
class Judgement:
    claim: Claim
    verdict: Verdict
    detail: str
    """How far `holds` reaches, or the reason for another verdict."""
    comparisons: tuple[Comparison, ...] = ()
    """Those that were made. Under `fails`, the last is the one that failed."""
    unmet: tuple[str, ...] = ()
    """The claim's premises that the instance breaks, waived or not."""
    error: Exception | None = None

    def __bool__(self) -> bool:
        """True for `holds` alone, so that `assert judge(...)` cannot pass on a failure."""
        return self.verdict == "holds"

    def __repr__(self) -> str:
        return f"{self.claim.id}: {self.verdict} ({self.detail})"


@lru_cache(maxsize=256)
def claim_for(statement: Statement) -> Claim:
    if callable(statement):
        name = getattr(statement, "__name__", "predicate")

        def check(case: Case) -> list[Comparison]:
            made = statement(case.instance)
            if isinstance(made, Comparison):
                return [made]
            if made not in (True, False):  # None, or an undecided Judgement, refutes nothing
                raise InvalidInput(f"{name} gave {quoted(made)}, not True, False or a Comparison")
            return [Comparison(int(made), "==", 1)]

        return Claim(name, f"{name}(instance)", "A predicate.", "Conjecture", check, Case.whole)
    named = CLAIMS | CONJECTURES
    if statement in named:
        return named[statement]
    if re.fullmatch(r"[\w-]*", statement):
        raise InvalidInput(unknown("claim", statement, named))
    return inequality(statement)


def judge(statement: Statement, instance: Instance | Case) -> Judgement:
    """Whether the statement holds on this instance, decided exactly."""
    claim = claim_for(statement)
    case = instance if isinstance(instance, Case) else Case(instance)
    if claim.setting and not claim.setting.includes(case.instance):
        return Judgement(claim, "not-applicable", f"needs {claim.setting.name}")
    unmet = tuple(premise for premise in claim.premises if not case.meets(premise))
    if excuses := [premise for premise in unmet if premise not in case.instance.waive]:
        return Judgement(claim, "not-applicable", f"needs {', '.join(excuses)}", (), unmet)
    made = []
    try:
        for comparison in claim.check(case):
            made.append(comparison)
            if not comparison.holds:
                if claim.reach is not Case.whole and case.cuts:
                    # What fails once hypotheses or symbols are cut away may hold with them.
                    return judge(statement, case.uncut())
                why = f"without {', '.join(unmet)}" if unmet else claim.symbols
                return Judgement(claim, "fails", why, tuple(made), unmet)
    except (Undecidable, Undefined, LimitExceeded) as error:
        return Judgement(claim, "undecided", str(error), (), unmet, error)
    return Judgement(claim, "holds", claim.reach(case), tuple(made), unmet)


def judge_all(instance: Instance | Case) -> list[Judgement]:
    """Every claim, and the conjectures that the instance carries."""
    case = instance if isinstance(instance, Case) else Case(instance)
    for index, statement in enumerate(case.instance.conjectures):
        with at(f"conjectures[{index}]"):
            claim_for(statement)
    _ = case.evaluation  # an instance past a limit is refused, not left undecided claim by claim
    return [judge(each, case) for each in dict.fromkeys([*CLAIMS, *case.instance.conjectures])]
