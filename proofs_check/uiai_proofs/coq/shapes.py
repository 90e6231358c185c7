"""Definitions in Coq. Recursions of one shape share a definition, so that it is read only once.

Coq checks that each still has the kernel's equations, when it reads the proofs that use them.
"""

import re

from uiai_proofs.coq.syntax import PARTS, Syntax, joined, result
from uiai_proofs.kernel.terms import Function, Term, a, by
from uiai_proofs.theorems import tails
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.laws import kl
from uiai_proofs.theory.mixture import FACTORS, h
from uiai_proofs.theory.process import COSTS

SHARED = {
    "product": """(* the product of a factor for each letter a, which `who` wrote after h *)
Fixpoint product (factor : History -> Writer -> nat -> R) h : R :=
  match h with start => 1 | extend h who a => product factor h * factor h who a end.""",
    "expected": """(* E Σ cost, over the n tokens after h *)
Fixpoint expected (cost : History -> R) n h : R := match n with 0 => 0
  | S n => cost h + (Σ (a < A h) move h agent a * expected cost n (extend h agent a)
                   + Σ (a < A h) move h world a * expected cost n (extend h world a)) end.""",
    "over_agent_slots": "Definition over_agent_slots cost := "
    "expected (fun h => ρ h * (If scored h then cost h else 0)).",
    "over_world_slots": "Definition over_world_slots cost := "
    "expected (fun h => (1 - ρ h) * (If slot h then cost h else 0)).",
    "tail": """(* the chance of k or more events in the n tokens after h; one happens when the
   agent writes a with `hit h a`, or halts with `last h` *)
Fixpoint tail (hit : History -> nat -> Prop) (last : History -> Prop) n h k : R :=
  match n with 0 => ⟦k <= 0⟧
  | S n => Σ (a < A h) move h agent a * tail hit last n (extend h agent a) (k - ⟦hit h a⟧)
    + agent_halts h * ⟦k <= ⟦last h⟧⟧
    + Σ (a < A h) move h world a * tail hit last n (extend h world a) k
    + world_halts h * ⟦k <= 0⟧ end.""",
}
_TAILS = {tail.chance: tail for tail in (tails.deviations, tails.mistakes)}


def definition(function: Function, syntax: Syntax) -> tuple[list[str], str]:
    """What it needs of `SHARED`, and its text. That of a finite part defines the other part too."""
    lefts, rights = zip(*(equation.arguments for equation in function.equations), strict=True)
    parameters = list(lefts[-1].arguments)
    if len(lefts) > 1:
        parameters[0] = parameters[0].arguments[0]
    head = syntax.name(function) + syntax.binders(parameters) + " part" * (function in PARTS)

    def written(body: Term) -> str:
        text = syntax.value(body, function.sort)
        return re.sub(r" fin\b", " part", text) if function in PARTS else text

    if function is kl.real:
        finite, infinite = (syntax.text(part.equations[0].arguments[1]) for part in kl)
        return [], f"Definition {head} := match part with fin => {finite} | inf => {infinite} end."
    if len(lefts) == 1:
        kind = " : nat" * (function.sort == "Nat")
        return [], f"Definition {head}{kind} := {written(rights[0])}."
    if tail := _TAILS.get(function):
        hit = syntax.fun([h, a], syntax.text(tail.on_token))
        last = syntax.fun([h], syntax.text(tail.on_halting))
        return ["tail"], f"Definition {syntax.name(function)} := tail {hit} {last}."
    if function in FACTORS:
        each = syntax.fun([h, by, a], written(FACTORS[function]))
        return ["product"], f"Definition {head} := product {each} {syntax.text(h)}."
    if function in COSTS:
        rule, cost = COSTS[function]
        shared = ["expected", rule]
        body = f"{rule} {syntax.fun([h], written(cost))}"
        if function in PARTS:
            return shared, f"Definition {head} := {body} {syntax.text(n)} {syntax.text(h)}."
        return shared, f"Definition {syntax.name(function)} := {body}."
    first, later = (syntax.argument(x.arguments[0], function.domain[0], level=0) for x in lefts)
    return [], joined(
        f"Fixpoint {head} : {result(function)} := "
        f"match {syntax.text(parameters[0])} with {first} => {written(rights[0])}",
        f"| {later} => {written(rights[1])} end.",
    )
