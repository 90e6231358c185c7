"""What goes into a project: its claims, their assumptions, and the model that meets those."""

from collections.abc import Sequence
from functools import cache

from uiai.errors import InvalidInput
from uiai_proofs import consistency, glossary
from uiai_proofs.catalogue import PROPOSITIONS, Proposition
from uiai_proofs.checking import Proof
from uiai_proofs.coq import limits
from uiai_proofs.kernel.rules import Theorem, ancestors, assumptions
from uiai_proofs.kernel.terms import START, functions, then
from uiai_proofs.theorems.bounds import UNIVERSAL
from uiai_proofs.theory.calculus import AXIOMS
from uiai_proofs.theory.premises import premise_ids

Hypothesis = Theorem | str
"""An assumption, or the name of a bundle of them."""


@cache
def hypotheses(*theorems: Theorem) -> list[Theorem]:
    """The assumptions that are not facts about the reals, which Coq proves."""
    return [each for each in assumptions(*theorems) if each not in AXIOMS]


def _bundle(assumption: Theorem) -> str:
    if assumption not in hypotheses(UNIVERSAL) and not premise_ids(assumption):
        return "tokens_are_spelled"
    is_of_class = any(function in limits.CLASS for function in functions(assumption.statement))
    return "finite_class" if is_of_class else "standard_process"


_STANDARD = hypotheses(*PROPOSITIONS["universal-bound"].theorems)
BUNDLES = {
    name: [each for each in _STANDARD if _bundle(each) == name]
    for name in ("standard_process", "tokens_are_spelled", "finite_class")
}
"""The universal bound's assumptions in three parts. A claim that needs a whole part names that."""


def bundled(assumed: Sequence[Theorem]) -> list[Hypothesis]:
    whole = [name for name, members in BUNDLES.items() if set(members) <= set(assumed)]
    return [*whole, *(each for each in assumed if not any(each in BUNDLES[b] for b in whole))]


class Contents:
    def __init__(self, proofs: Sequence[Proof]) -> None:
        is_list = isinstance(proofs, Sequence) and all(isinstance(p, Proof) for p in proofs)
        if not (is_list and proofs and all(proof.theorems for proof in proofs)):
            raise InvalidInput("proofs: give a list of what `prove` or `proving.check` returns")
        self.model = proofs[0].model
        if any(proof.model is not self.model for proof in proofs):
            raise InvalidInput(
                "proofs: those with a model of their own each need their own project"
            )
        asked = dict.fromkeys(Proposition(p.claim, p.statement, p.theorems) for p in proofs)
        is_tight = self.model is consistency.TIGHT

        main, last = (
            [PROPOSITIONS[limit.claim] for limit in some]
            for some in (limits.LIMITS, limits.COROLLARIES)
        )
        if not (is_tight and any(each in asked for each in (*main, *last))):
            main = last = []
        self.main = main
        """The claims that stand before the limits. Those that have limits come all or none."""
        others = (each for each in asked if each not in (*main, *last, consistency.CONSISTENT))
        self.rest = [*others, *last]
        self.finite = limits.FINITE if self.main else {}
        claimed = [theorem for each in (*self.main, *self.rest) for theorem in each.theorems]
        self.theorems = [*claimed, *self.finite.values()]

        everything = consistency.WITNESSES if consistency.CONSISTENT in asked else ()
        self.assumed = hypotheses(*self.theorems, *everything)
        self.witnesses = {each: self.model.witness(each) for each in self.assumed}
        self.positive = [consistency.POSITIVE] if is_tight else []
        self.of_model = [*self.witnesses.values(), *self.positive]
        self.pins = hypotheses(*self.of_model)

        steps = ancestors(*self.theorems, *self.assumed, *self.of_model)
        self.terms = [step.statement for step in steps]
        self.functions = functions(*self.terms)
        fixed = {*functions(*(axiom.statement for axiom in AXIOMS)), START.head, then}
        undefined = [f for f in self.functions if not f.equations and f not in fixed]
        places = {part.head: i for i, (part, _) in enumerate(glossary.MEANINGS)}
        self.fields = sorted(
            (f for f in undefined if f is not consistency.c.head),
            key=lambda field: places.get(field, len(places)),
        )
        """The functions that a model gives a meaning."""
