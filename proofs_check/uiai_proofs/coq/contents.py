"""What goes into a project: its claims, their assumptions, and the model that meets those."""

from collections.abc import Sequence

from uiai.errors import InvalidInput
from uiai_proofs import consistency, glossary
from uiai_proofs.catalogue import Proposition
from uiai_proofs.checking import Proof
from uiai_proofs.coq.bundles import hypotheses
from uiai_proofs.coq.report import LIMITS
from uiai_proofs.kernel.rules import ancestors
from uiai_proofs.kernel.terms import START, functions, then
from uiai_proofs.theory.calculus import AXIOMS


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
        asked = [Proposition(p.claim, p.statement, p.theorems) for p in proofs]

        has_limits = any(limit.extends(proof) for limit in LIMITS for proof in proofs)
        self.limits = LIMITS if has_limits else ()
        """They share their proofs, so they come all or none."""
        self.claims = [each for each in dict.fromkeys(asked) if each != consistency.CONSISTENT]
        self.theorems = [theorem for each in self.claims for theorem in each.theorems]

        everything = consistency.WITNESSES if consistency.CONSISTENT in asked else ()
        self.assumed = hypotheses(*self.theorems, *everything)
        self.witnesses = {each: self.model.witness(each) for each in self.assumed}
        self.positive = [consistency.POSITIVE] if self.model is consistency.TIGHT else []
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
