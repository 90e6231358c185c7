"""The text of the statements. It is what a reader trusts, so it is written to be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from uiai_proofs import glossary
from uiai_proofs.catalogue import PROPOSITIONS
from uiai_proofs.coq.syntax import BUILT_IN, TYPES, Syntax, comment, folded, result
from uiai_proofs.kernel.definitions import SUMMANDS
from uiai_proofs.kernel.rules import Theorem, assumptions
from uiai_proofs.kernel.terms import Function, Term, functions
from uiai_proofs.notation import text
from uiai_proofs.theorems.bounds import UNIVERSAL
from uiai_proofs.theory.calculus import AXIOMS
from uiai_proofs.theory.mixture import N, nu, w
from uiai_proofs.theory.premises import premise_ids

_MEANINGS = {part.head: (part, said) for part, said in glossary.MEANINGS}


def hypotheses(*theorems: Theorem) -> list[Theorem]:
    """The assumptions that Coq does not prove of its own reals."""
    return [each for each in assumptions(*theorems) if each not in AXIOMS]


def _bundles() -> dict[str, list[Theorem]]:
    of_tokens = hypotheses(UNIVERSAL)
    found: dict[str, list[Theorem]] = {"standard_process": [], "tokens_are_spelled": [], "finite_class": []}
    for each in hypotheses(*PROPOSITIONS["universal-bound"].theorems):
        if each not in of_tokens and not premise_ids(each):
            found["tokens_are_spelled"].append(each)
        elif {N.head, w, nu}.isdisjoint(functions(each.statement)):
            found["standard_process"].append(each)
        else:
            found["finite_class"].append(each)
    return found


BUNDLES = _bundles()
"""The assumptions of the universal bound, in three parts. A claim that needs a whole part names it."""

Hypothesis = Theorem | str
"""An assumption, or the name of a bundle."""


def bundled(assumed: Sequence[Theorem]) -> list[Hypothesis]:
    whole = [name for name, members in BUNDLES.items() if set(members) <= set(assumed)]
    return [*whole, *(each for each in assumed if not any(each in BUNDLES[b] for b in whole))]


def shared_and_own(theorems: Sequence[Theorem]) -> tuple[list[Hypothesis], list[list[Hypothesis]]]:
    each = [hypotheses(theorem) for theorem in theorems]
    shared = [one for one in each[0] if all(one in others for others in each)]
    return bundled(shared), [bundled([one for one in own if one not in shared]) for own in each]


def conjunction(proofs: Sequence[str]) -> str:
    return reduce(lambda rest, proof: f"(conj {proof} {rest})", reversed(proofs))


class Vocabulary:
    """Declares each function and assumption once, before its first use."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self._declared: set[object] = {*BUILT_IN}

    def model(self, fields: Iterable[Function]) -> str:
        lines = []
        for field in fields:
            kind = " -> ".join([*(TYPES[sort] for sort in field.domain), result(field)])
            lines += [self._meaning(field, "  "), f"  {self.syntax.name(field)} : {kind};"]
        return "\n".join(["Class Model : Type := {", *filter(None, lines), "}.\n"])

    def definitions(self, *terms: Term) -> Iterator[str]:
        for function in functions(*terms):
            if function.equations and function not in SUMMANDS and self._is_new(function):
                yield from filter(None, [self._meaning(function)])
                yield folded(self.syntax.definition(function))

    def assumptions(self, assumed: Iterable[Hypothesis]) -> Iterator[str]:
        for each in filter(self._is_new, assumed):
            if isinstance(each, str):
                yield from self.assumptions(BUNDLES[each])
                body = " /\\ ".join(map(self.name, BUNDLES[each]))
            else:
                yield from self.definitions(each.statement)
                if ids := sorted(premise_ids(each)):
                    yield comment(f"premise: {', '.join(ids)}")
                body = self.syntax.closed(each.statement)
            yield folded(f"Definition {self.name(each)} := {body}.") + "\n" * isinstance(each, str)

    def name(self, hypothesis: Hypothesis) -> str:
        return hypothesis if isinstance(hypothesis, str) else self.syntax.name(hypothesis)

    def needed_by(self, theorems: Sequence[Theorem]) -> list[str]:
        shared, own = shared_and_own(theorems)
        assumed = self.assumptions([*shared, *(each for some in own for each in some)])
        return [*assumed, *self.definitions(*(theorem.statement for theorem in theorems))]

    def claim(self, theorems: Sequence[Theorem]) -> str:
        """Each theorem, under exactly the assumptions that its proof uses."""
        shared, own = shared_and_own(theorems)
        stated = [
            self._given(assumed) + self.syntax.closed(theorem.statement)
            for theorem, assumed in zip(theorems, own, strict=True)
        ]
        if len(stated) > 1:
            named = zip(theorems, stated, strict=True)
            stated = [" /\\\n  ".join(f"{comment(t.name)}\n  ({each})" for t, each in named)]
        return "\n  ".join(filter(None, [self._given(shared).strip(), *stated]))

    def proof(self, theorems: Sequence[Theorem], lemmas: Mapping[Theorem, str]) -> str:
        """Of `claim`, from a lemma for each theorem that takes the assumptions in `lemmas` order."""
        shared, own = shared_and_own(theorems)
        parts = [
            self._assuming(assumed, lemmas[theorem])
            for theorem, assumed in zip(theorems, own, strict=True)
        ]
        return self._assuming(shared, conjunction(parts))

    def given(self, hypothesis: Hypothesis) -> str:
        """The name of a proof of it."""
        return self.syntax.name((hypothesis, "given"), f"given {self.name(hypothesis)}")

    def _assuming(self, assumed: Sequence[Hypothesis], proof: str) -> str:
        for each in reversed(assumed):
            names = map(self.given, BUNDLES[each] if isinstance(each, str) else [each])
            proof = f"(fun {self.given(each)} : {self.name(each)} => let '{conjunction([*names])} := {self.given(each)} in {proof})" if isinstance(each, str) else f"(fun {self.given(each)} => {proof})"
        return proof

    def _given(self, assumed: Iterable[Hypothesis]) -> str:
        return "".join(f"{self.name(each)} -> " for each in assumed)

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._declared
        self._declared.add(thing)
        return is_new

    def _meaning(self, function: Function, indent: str = "") -> str:
        if function not in _MEANINGS:
            return ""
        part, said = _MEANINGS[function]
        lead = "" if function.equations else f"{self.syntax.text(part).removesuffix(' = agent')}: "
        return indent + comment(lead + said.replace("`by`", "`who`"))
