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
from uiai_proofs.theorems.bayes import BAYES, IN_RANGE, POSSIBLE, SAME_POSTERIOR
from uiai_proofs.theorems.bounds import AGNOSTIC, BUDGET, SHARP, THIRD_PARTY, UNIVERSAL, C
from uiai_proofs.theorems.evidence import DRIFT, NEVER_REFUTED, ONE_TURN, PHI_SIGN, PHI_START, Phi
from uiai_proofs.theorems.hellinger import H2, HELLINGER_BOUND, hellinger
from uiai_proofs.theorems.mistakes import DEVIATION_BOUND, MISTAKE_BOUND
from uiai_proofs.theorems.pinsker import GIBBS, PINSKER
from uiai_proofs.theorems.potential import DRIFT_FROM, potential, refuted
from uiai_proofs.theorems.tokens import from_symbols
from uiai_proofs.theorems.transfer import SAME_KL, TRANSFER
from uiai_proofs.theory.arithmetic import m, n, power, powers, quotients, repeated, unfold, x, y, z
from uiai_proofs.theory.calculus import LN_ONE, ROOT, ln, sqrt
from uiai_proofs.theory.extended import Extended, by_parts
from uiai_proofs.theory.horizon import averaged, from_any_history, from_start
from uiai_proofs.theory.laws import (
    CHANCES,
    COMPLETED,
    KL,
    P_HALTS,
    PRIMITIVE,
    T_HALTS,
    TV,
    KL_from,
    P,
    T,
    kl,
    mismatch,
    policy,
    target,
)
from uiai_proofs.theory.logarithm import MONOTONE, PRODUCT, RATIO, TANGENT
from uiai_proofs.theory.mixture import (
    AGENT,
    CHANCE,
    CLASS,
    LETTERS,
    ROW,
    WEIGHT,
    WEIGHTS,
    WORLD,
    A,
    N,
    W,
    h,
    interventional_mass,
    likelihood,
    nu,
    p,
    posterior,
    w,
)
from uiai_proofs.theory.process import (
    AGENT_MOVES,
    BOUNDED_ODDS,
    COIN,
    GOING_ON,
    IN_CLASS,
    INTERVENTION,
    MOVE,
    OPENING_UNSCORED,
    REACHED,
    WHOLE_TOKEN,
    WORLD_MOVES,
    agent_kl,
    belief,
    epsilon,
    expected,
    large_deviations,
    mismatches,
    move,
    mu,
    onward,
    over_agent_slots,
    over_world_slots,
    r,
    reach,
    rho,
    scored,
    slot,
    third_party_kl,
    world_kl,
    world_kl_from,
)
from uiai_proofs.theory.schedule import COUNT, FIXED_COIN, NEXT, SAME_COUNT, bias, slots
from uiai_proofs.theory.sums import fold, one_term

# fmt: off
__all__ = [  # noqa: RUF022
    "check", "Proof", "Theorem", "Term", "Operand", "Extended", "Function", "Unsound",
    # terms
    "a", "by", "h", "m", "n", "p", "x", "y", "z", "variables", "AGENT", "WORLD", "START", "then",
    "implies", "when", "ln", "sqrt", "power", "repeated", "Sum", "LETTERS", "CLASS", "A", "N",
    "T", "P", "T_HALTS", "P_HALTS", "target", "policy", "kl", "KL", "KL_from",
    "TV", "H2", "mismatch",
    "w", "W", "mu", "nu", "likelihood", "interventional_mass", "posterior", "belief", "POSSIBLE",
    "potential", "refuted", "Phi", "rho", "bias", "r", "C", "epsilon",
    "move", "onward", "reach", "REACHED", "slot", "scored", "slots", "NEXT",
    "agent_kl", "third_party_kl", "world_kl", "world_kl_from",
    "mismatches", "large_deviations", "hellinger",
    # definitions and rules
    "define", "recursive", "expected", "over_agent_slots", "over_world_slots", "by_parts",
    "show", "assume", "equals", "induct", "unfold", "quotients", "powers", "fold", "one_term",
    "averaged", "from_any_history", "from_start", "from_symbols",
    # facts
    "CHANCES", "COMPLETED", "CHANCE", "ROW", "WEIGHT", "WEIGHTS", "BUDGET",
    "COIN", "BOUNDED_ODDS", "FIXED_COIN", "MOVE", "AGENT_MOVES", "WORLD_MOVES", "GOING_ON",
    "OPENING_UNSCORED", "PRIMITIVE", "IN_CLASS", "INTERVENTION", "WHOLE_TOKEN",
    "COUNT", "SAME_COUNT",
    "LN_ONE", "PRODUCT", "RATIO", "TANGENT", "MONOTONE", "ROOT", "GIBBS", "PINSKER", "SAME_KL",
    "NEVER_REFUTED", "IN_RANGE", "BAYES", "SAME_POSTERIOR",
    "PHI_SIGN", "PHI_START", "DRIFT", "DRIFT_FROM", "ONE_TURN",
    "TRANSFER", "THIRD_PARTY", "UNIVERSAL", "SHARP", "AGNOSTIC",
    "DEVIATION_BOUND", "MISTAKE_BOUND", "HELLINGER_BOUND",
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
