"""What a proof rests on, as a tree of lemmas and as SMT-LIB files that stand alone."""

from collections.abc import Iterable, Iterator, Sequence

from uiai_proofs.checking import Proof, obligations
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.definitions import SUMMANDS
from uiai_proofs.kernel.rules import Theorem, ancestors
from uiai_proofs.kernel.terms import Function, Term, subterms
from uiai_proofs.notation import text

TRUSTED = (
    "the kernel, which chains the lemmas",
    "the solver's answer unsat",
    "ln 1 = 0, ln′ = 1/x, the rules of differentiation and the mean value theorem",
    "that the definitions say what the report means; tests hold them equal to the reference",
    "the limits to an infinite KL, an infinite horizon and a countable class, which are on paper",
)


def assumptions(proof: Proof) -> dict[str, list[str]]:
    """Each assumption's name, with what it says."""
    found: dict[str, list[str]] = {}
    for step in ancestors(*proof.theorems):
        if step.rule == "assume":
            found.setdefault(step.name, []).append(text(step.statement))
    return found


def definitions(proof: Proof) -> list[str]:
    """The equations of each defined function that the theorems and their assumptions name."""
    assumed = [step for step in ancestors(*proof.theorems) if step.rule == "assume"]
    found: dict[Function, None] = {}

    def visit(*terms: Term) -> None:
        for part in subterms(*terms):
            if isinstance(part.head, Function) and part.head not in found:
                found[part.head] = None
                visit(*part.head.equations)

    visit(*(theorem.statement for theorem in (*proof.theorems, *assumed)))
    return [text(equation) for f in found if f not in SUMMANDS for equation in f.equations]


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


def export(proofs: Sequence[Proof]) -> dict[str, str]:
    """One file for each obligation of each proof. A lemma that two proofs share is in both."""
    files = {}
    for proof in proofs:
        kind = "every" if proof.scope == "every" else "shape"
        for number, step in enumerate(obligations(proof.theorems), 1):
            script = smtlib.obligation(step)
            notes = [
                f"{proof.claim}, scope: {proof.scope}; obligation {number} of {proof.obligations}",
                f"Shows {step.name}:",
                f"  {text(step.statement)}",
                "From these facts, asserted in order before the conditions and the negated goal:",
                *(f"  [{fact.name}] {text(fact.statement)}" for fact in step.parents),
                "The unknowns stand for:",
                *(f"  {name}: {text(part)}" for name, part in script.unknowns.items()),
                "The expected answer is unsat.",
            ]
            header = "".join(f"; {note}\n" for note in notes)
            files[f"{proof.claim}.{kind}.{number:03}.smt2"] = header + script.text
    return files
