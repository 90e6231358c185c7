"""Prove your own: the theory's terms, the rules of proof, and the theorems to build on.

`docs/proving.md` is the guide.
"""

from collections.abc import Mapping

from uiai.errors import InvalidInput, quoted
from uiai_proofs import checking
from uiai_proofs.catalogue import Proposition
from uiai_proofs.checking import Proof
from uiai_proofs.consistency import TIGHT
from uiai_proofs.kernel.definitions import Sum, define, recursive
from uiai_proofs.kernel.rules import Theorem, assume, equals, induct, show
from uiai_proofs.kernel.terms import (
    START,
    Function,
    Operand,
    Term,
    Unsound,
    a,
    by,
    implies,
    then,
    variables,
    when,
)
from uiai_proofs.theorems.bounds import BUDGET, SHARP, THIRD_PARTY, UNIVERSAL, C
from uiai_proofs.theorems.hellinger import H2, HELLINGER_BOUND, hellinger
from uiai_proofs.theorems.mistakes import DEVIATION_BOUND, MISTAKE_BOUND
from uiai_proofs.theorems.pinsker import NONNEGATIVE as GIBBS
from uiai_proofs.theorems.pinsker import PINSKER
from uiai_proofs.theorems.tokens import from_symbols
from uiai_proofs.theory.arithmetic import n, quotients, unfold, x, y, z
from uiai_proofs.theory.calculus import LN_ONE, ROOT, ln, sqrt
from uiai_proofs.theory.extended import Extended, by_parts
from uiai_proofs.theory.laws import CHANCES, COMPLETED, KL, P_HALTS, T_HALTS, TV, P, T, kl, mismatch
from uiai_proofs.theory.logarithm import MONOTONE, PRODUCT, RATIO, TANGENT
from uiai_proofs.theory.mixture import (
    AGENT,
    CLASS,
    LETTERS,
    WEIGHT,
    WEIGHTS,
    WORLD,
    W,
    h,
    p,
    posterior,
    w,
)
from uiai_proofs.theory.process import (
    BOUNDED_ODDS,
    COIN,
    REACHED,
    agent_kl,
    epsilon,
    from_start,
    large_deviations,
    mismatches,
    mu,
    over_agent_slots,
    over_world_slots,
    r,
    rho,
    third_party_kl,
    world_kl,
)
from uiai_proofs.theory.sums import fold, one_term

# fmt: off
__all__ = [  # noqa: RUF022
    "check", "Proof", "Theorem", "Term", "Operand", "Extended", "Function", "Unsound",
    # terms
    "a", "by", "h", "n", "p", "x", "y", "z", "variables", "AGENT", "WORLD", "START", "then",
    "implies", "when", "ln", "sqrt", "Sum", "LETTERS", "CLASS",
    "T", "P", "T_HALTS", "P_HALTS", "kl", "KL", "TV", "H2", "mismatch",
    "w", "W", "mu", "posterior", "rho", "r", "C", "epsilon", "REACHED",
    "agent_kl", "third_party_kl", "world_kl", "mismatches", "large_deviations", "hellinger",
    # definitions and rules
    "define", "recursive", "over_agent_slots", "over_world_slots", "by_parts",
    "show", "assume", "equals", "induct", "unfold", "quotients", "fold", "one_term", "from_start",
    "from_symbols",
    # facts
    "CHANCES", "COMPLETED", "COIN", "BOUNDED_ODDS", "WEIGHT", "WEIGHTS", "BUDGET",
    "LN_ONE", "PRODUCT", "RATIO", "TANGENT", "MONOTONE", "ROOT",
    "GIBBS", "PINSKER", "THIRD_PARTY", "UNIVERSAL", "SHARP", "DEVIATION_BOUND", "MISTAKE_BOUND",
    "HELLINGER_BOUND",
]
# fmt: on


def check(
    theorem: Theorem, *, solver: str = "z3", model: Mapping[Term, Operand] | None = None
) -> Proof:
    """Ask the solver about each step, and see that all the assumptions hold in one model.

    `model` changes or adds to the built-in one, where your own assumptions need that.
    """
    if not isinstance(theorem, Theorem):
        raise InvalidInput(f"expected a theorem, as `show` makes, not {quoted(theorem)}")
    proposition = Proposition(theorem.name, repr(theorem.statement), (theorem,))
    within = TIGHT if model is None else TIGHT.changed(model)
    return checking.checker(solver).check(proposition, within)
