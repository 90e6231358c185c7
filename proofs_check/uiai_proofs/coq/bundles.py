"""Names for assumptions that many claims make together. A claim that needs all of one names it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from uiai_proofs.coq.syntax import conjunction
from uiai_proofs.kernel.rules import Theorem, assumptions
from uiai_proofs.theorems import imitation
from uiai_proofs.theory import laws, mixture, process, schedule, symbols
from uiai_proofs.theory.calculus import AXIOMS


class Bundle:
    def __init__(self, name: str, *members: Theorem | Bundle) -> None:
        self.name, self.members = name, members
        self.assumed: frozenset[Theorem] = frozenset().union(
            *(each.assumed if isinstance(each, Bundle) else {each} for each in members)
        )


Hypothesis = Theorem | Bundle

LAWS = Bundle("T_and_P_are_laws", laws.CHANCES, laws.COMPLETED)
GATED = Bundle(
    "gated_process", LAWS, process.COIN, process.MOVE, process.WORLD_MOVES, process.AGENT_MOVES
)
STANDARD = Bundle(
    "standard_process", GATED, laws.PRIMITIVE, process.OPENING_UNSCORED, process.BOUNDED_ODDS
)
STRINGS = Bundle(
    "tokens_are_strings",
    *(symbols.ALPHABET, symbols.EMIT, symbols.SPELLED),
    *(symbols.STOP, symbols.UNBROKEN, symbols.TOKEN_LAW),
)
SPELLED = Bundle("tokens_are_spelled", STRINGS, symbols.EMIT_ROW)
BAYESIAN = Bundle(
    "bayesian_agent",
    *(mixture.WEIGHT, process.IN_CLASS, symbols.SYMBOL_INTERVENTION, process.WHOLE_TOKEN),
)
FINITE_CLASS = Bundle("finite_class", BAYESIAN, mixture.WEIGHTS)
BUILT = Bundle("built_for_f", schedule.ORDER, imitation.BUILT_GATE, imitation.BUILT_WORLD)

BUNDLES = STANDARD, GATED, LAWS, SPELLED, STRINGS, FINITE_CLASS, BAYESIAN, BUILT
"""Each stands before those that it holds."""


@cache
def hypotheses(*theorems: Theorem) -> list[Theorem]:
    """The assumptions that are not facts about the reals, which Coq proves."""
    return [each for each in assumptions(*theorems) if each not in AXIOMS]


def bundled(assumed: Sequence[Theorem]) -> list[Hypothesis]:
    """Exactly these assumptions, under as few names as may be."""
    whole, left = [], set(assumed)
    for bundle in BUNDLES:
        if bundle.assumed <= left:
            whole.append(bundle)
            left -= bundle.assumed
    return [*whole, *(each for each in assumed if each in left)]


def assembled(hypothesis: Hypothesis, proof: Callable[[Theorem], str]) -> str:
    """Its proof from those of its assumptions, or the pattern that takes one apart."""
    if isinstance(hypothesis, Theorem):
        return proof(hypothesis)
    return conjunction([assembled(each, proof) for each in hypothesis.members])
