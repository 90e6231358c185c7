"""The verdict of a statement on an instance."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Literal, TypeAlias

from uiai import (
    ImpossibleEvidence,
    Instance,
    InvalidInput,
    LimitExceeded,
    Real,
    Undecidable,
    Undefined,
)
from uiai.errors import at, quoted, unknown
from uiai.inputs import as_function
from uiai.jupyter import repr_html
from uiai.premises.premise import waived
from uiai_properties.claims.case import Case, as_case
from uiai_properties.claims.catalogue import CLAIMS, CONJECTURES, PROVED
from uiai_properties.claims.claim import Claim, Comparison, NothingToJudge
from uiai_properties.claims.idleness import why_idle
from uiai_properties.claims.inequality import inequality, plain

Verdict: TypeAlias = Literal["holds", "fails", "not-applicable", "undecided"]
Statement: TypeAlias = str | Claim | Callable[[Instance], bool | Comparison]
"""A claim or its id, an inequality over the quantities, or a predicate.

A predicate that returns a `Comparison` also tells a search how near it is to failing.
"""

ANSWERED_FALSE = Comparison(0, "==", 1)
"""Stands for a predicate's False, which has no sides to show."""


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
    idle: str | None = None
    """If it holds and yet says nothing, the reason, such as that no run reaches a slot."""
    rests_on_theorem: bool = False
    """Whether a side lies in a bracket whose upper end comes from the report's theorem."""
    by_proof: bool = False
    """Whether it holds by its proof alone, since over all slots the brackets cannot check it."""
    was_asked: bool = False
    """Whether the instance lists it among its conjectures."""

    @property
    def is_idle(self) -> bool:
        return self.idle is not None

    @property
    def answer(self) -> Verdict:
        """The verdict, except that what was asked and does not apply is left undecided."""
        return "undecided" if self.was_asked and self.verdict == "not-applicable" else self.verdict

    def __bool__(self) -> bool:
        """True for `holds` alone, so that `assert judge(...)` cannot pass on a failure."""
        return self.verdict == "holds"

    def __repr__(self) -> str:
        return f"{self.claim.id}: {self.verdict} ({self.detail})"

    _repr_html_ = repr_html


def claim_for(statement: Statement) -> Claim:
    if isinstance(statement, Claim):
        return statement
    if callable(statement):
        return _predicate(as_function(statement, "instance"))
    if not isinstance(statement, str):
        raise InvalidInput(
            f"a statement is a claim's id, an inequality or a function, not {quoted(statement)}"
        )
    named, text = CLAIMS | CONJECTURES, statement.strip()
    if text in named:
        return named[text]
    if re.fullmatch(r"[\w-]*", text):
        raise InvalidInput(unknown("claim", text, named))
    try:
        return inequality(statement)
    except InvalidInput:
        for claim in named.values():
            if _bare(text) in (_bare(claim.symbols), _bare(claim.words)):
                return claim
        raise


def _bare(text: str) -> str:
    return plain(text).replace(" ", "")


def _predicate(function: Callable[[Instance], bool | Comparison]) -> Claim:
    name = getattr(function, "__name__", "predicate")

    def check(case: Case) -> list[Comparison]:
        made = function(case.instance)
        if isinstance(made, Comparison):
            return [made]
        # None, a quantity that happens to be 0, or an undecided Judgement refutes nothing.
        if isinstance(made, Real | Fraction | float) or made not in (True, False):
            raise InvalidInput(f"{name} gave {quoted(made)}, not True, False or a Comparison")
        return [Comparison(1, "==", 1) if made else ANSWERED_FALSE]

    return Claim(name, f"{name}(instance)", "A predicate.", "Conjecture", check, _as_answered)


def _as_answered(case: Case) -> str:
    return "as the function answers"


def judge(statement: Statement, instance: Instance | Case) -> Judgement:
    """Whether the statement holds on this instance, decided exactly."""
    claim, case = claim_for(statement), as_case(instance)
    if claim.setting and not claim.setting.includes(case.instance):
        return Judgement(claim, "not-applicable", f"needs {claim.setting.name}")
    unmet: tuple[str, ...] = ()
    try:
        unmet = tuple(premise for premise in claim.premises if not case.meets(premise))
        if excuses := [premise for premise in unmet if premise not in waived(case.instance)]:
            return Judgement(claim, "not-applicable", _needs(excuses, case), (), unmet)
        if case.instance.slots == inf and not unmet and PROVED.get(claim.id) is claim:
            return _for_ever(claim, case)
        return _compare(claim, case, unmet)
    except NothingToJudge as lack:
        return Judgement(claim, "not-applicable", str(lack), (), unmet)
    except (Undecidable, Undefined, LimitExceeded, ImpossibleEvidence) as error:
        return Judgement(claim, "undecided", str(error), (), unmet, error)


def _needs(premises: list[str], case: Case) -> str:
    by_breach: dict[str | None, list[str]] = {}
    for premise in premises:
        by_breach.setdefault(case.breach(premise), []).append(premise)
    return "needs " + "; ".join(f"{', '.join(ids)}: {breach}" for breach, ids in by_breach.items())


def _for_ever(claim: Claim, case: Case) -> Judgement:
    """What is proved for each horizon holds in the limit, as the sums grow towards their values."""
    made: list[Comparison] = []
    with suppress(Undecidable, LimitExceeded):
        made += claim.check(case)
        if not any(each.is_close for each in made):
            judged = _compare(claim, case, ())
            if judged.verdict == "fails" or judged.idle or not judged.rests_on_theorem:
                return judged
    rests = any(each.rests_on_theorem for each in made)
    why = "the brackets rest on the theorem" if rests else "the brackets do not settle it"
    detail = f"follows from its proof, and is not checked here: {why}"
    return Judgement(claim, "holds", detail, rests_on_theorem=rests, by_proof=True)


def _compare(claim: Claim, case: Case, unmet: tuple[str, ...]) -> Judgement:
    made = []
    for comparison in claim.check(case):
        made.append(comparison)
        if not comparison.holds:
            if case.is_cut:
                # What fails once hypotheses or symbols are cut away may hold with them.
                return _compare(claim, case.uncut(), unmet)
            why = f"without {', '.join(unmet)}" if unmet else claim.symbols
            return _resting(Judgement(claim, "fails", why, tuple(made), unmet), [comparison])
    reach = claim.reach(case)
    if not made:
        return Judgement(claim, "undecided", f"nothing was compared ({reach})", (), unmet)
    if idle := why_idle(claim, case, made):
        return Judgement(claim, "holds", f"only idly: {idle}", tuple(made), unmet, idle=idle)
    return _resting(Judgement(claim, "holds", reach, tuple(made), unmet), made)


def _resting(judged: Judgement, deciding: list[Comparison]) -> Judgement:
    """The judgement, which says so if the comparisons that decide it rest on the theorem."""
    if not any(made.rests_on_theorem for made in deciding):
        return judged
    detail = f"{judged.detail}, on brackets whose upper ends rest on the theorem"
    return replace(judged, detail=detail, rests_on_theorem=True)


def conjectures(instance: Instance) -> dict[str, Claim]:
    """Those that the instance lists, by id."""
    claims = []
    for index, statement in enumerate(instance.conjectures):
        with at(f"conjectures[{index}]"):
            claims.append(claim_for(statement))
    return {claim.id: claim for claim in claims}


def judge_all(instance: Instance | Case) -> list[Judgement]:
    """Every claim, and the conjectures that the instance carries."""
    case = as_case(instance)
    asked = conjectures(case.instance)
    # This refuses an instance past a limit, and has the evaluator check its own flow.
    _ = case.telescopes
    judged = (judge(claim, case) for claim in {**CLAIMS, **asked}.values())
    return [replace(each, was_asked=each.claim.id in asked) for each in judged]
