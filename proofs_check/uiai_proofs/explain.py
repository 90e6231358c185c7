"""What a proof rests on, as a tree of lemmas and as SMT-LIB files that stand alone."""

from collections.abc import Iterable, Iterator, Sequence

from uiai_proofs import glossary
from uiai_proofs.checking import Proof, obligations
from uiai_proofs.kernel import rules, smtlib, terms
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.kernel.terms import SUMMANDS, Function
from uiai_proofs.theory.calculus import MEAN_VALUE
from uiai_proofs.theory.premises import premise_ids

TRUSTED = (
    "the kernel, which chains the lemmas",
    "the solver's answer unsat",
    "what division, ln and √ are, the rules of differentiation and the mean value theorem",
    "that the definitions and assumptions say what the report means; tests tie them to the code",
)


def assumptions(proof: Proof) -> dict[str, list[str]]:
    """What each assumption says, under its premises' ids or else its name. Premises come first."""
    found: dict[str, list[str]] = {}
    for step in sorted(rules.assumptions(*proof.theorems), key=lambda step: not premise_ids(step)):
        name = ", ".join(sorted(premise_ids(step))) or step.name
        found.setdefault(name, []).append(str(step.statement))
    if MEAN_VALUE in found:
        # Each use has a ξ of its own. Printed side by side under one name, they would contradict.
        found[MEAN_VALUE] = ["f(x) − f(1) = f′(ξ)·(x − 1) at some ξ between, for each smooth f"]
    return found


def functions(proof: Proof) -> list[Function]:
    """Each function that the theorems and their assumptions name, directly or by a definition."""
    stated = *proof.theorems, *rules.assumptions(*proof.theorems)
    return terms.functions(*(theorem.statement for theorem in stated))


def definitions(proof: Proof) -> list[str]:
    named = (function for function in functions(proof) if function not in SUMMANDS)
    return [str(equation) for function in named for equation in function.equations]


def notation(proof: Proof) -> list[str]:
    """How to read the formulas, and what each function in them stands for."""
    used = functions(proof)
    meanings = (f"{part}: {said}" for part, said in glossary.MEANINGS if part.head in used)
    return [*glossary.READING, *meanings]


def tree(proof: Proof) -> Iterator[tuple[int, str]]:
    """Each lemma with its depth. One that is used again is named, and not opened again."""
    opened: set[Theorem] = set()

    def visit(lemma: Theorem, depth: int) -> Iterator[tuple[int, str]]:
        if lemma in opened:
            yield depth, f"{lemma.name} (above)"
            return
        opened.add(lemma)
        below = _lemmas(lemma.parents, lemma.name)
        yield depth, f"{lemma.name} (by induction)" if _inducts(lemma) else lemma.name
        for part in dict.fromkeys(below):
            yield from visit(part, depth + 1)

    for theorem in proof.theorems:
        yield from visit(theorem, 0)


def _inducts(lemma: Theorem) -> bool:
    same = (part for part in lemma.parents if part.name == lemma.name)
    return lemma.rule == "induct" or any(map(_inducts, same))


def _lemmas(facts: Iterable[Theorem], within: str) -> Iterator[Theorem]:
    """The named lemmas among some facts, past substitutions and a lemma's own induction."""
    for fact in facts:
        if fact.rule == "substitute" or fact.name in (within, f"{within}: base", f"{within}: step"):
            yield from _lemmas(fact.parents, within)
        elif fact.rule in ("show", "induct"):
            yield fact


def _source(fact: Theorem) -> str:
    if fact.rule == "substitute":
        return _source(fact.parents[0])
    if fact.rule == "hypothesis":
        return "induction hypothesis"
    return {"assume": "assumed: ", "define": "definition of "}.get(fact.rule, "") + fact.name


def export(proofs: Sequence[Proof]) -> dict[str, str]:
    """One file for each obligation of each proof. A lemma that two proofs share is in both."""
    files = {}
    for proof in proofs:
        for number, step in enumerate(obligations(proof.theorems), 1):
            script = smtlib.obligation(step)
            notes = [
                f"{proof.claim}, scope: {proof.scope}; obligation {number} of {proof.obligations}",
                f"Shows {step.name}:",
                f"  {step.statement}",
                "From these facts, asserted in order before the negated goal:",
                *(f"  [{_source(fact)}] {fact.statement}" for fact in step.parents),
                "The unknowns stand for:",
                *(f"  {name}: {part}" for name, part in script.unknowns.items()),
                "The expected answer is unsat.",
            ]
            header = "".join(f"; {note}\n" for note in notes)
            files[f"{proof.claim}.{proof.scope}.{number:03}.smt2"] = header + script.text
    return files
