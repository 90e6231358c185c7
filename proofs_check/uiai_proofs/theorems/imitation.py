"""The system that is built for a function f, or for a partition with a rule in each cell.

Prompts are known by their numbers. After the opening, the world writes the code of the prompt
that is due, a coin of fixed bias gives out the slot, and so on in turn.
"""
# ruff: noqa: SIM300

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import assume, discharge, equals, show
from uiai_proofs.kernel.terms import Function, Term, a, by, implies, when
from uiai_proofs.theorems import tails
from uiai_proofs.theorems.bounds import UNIVERSAL
from uiai_proofs.theorems.dovetailing import dovetail, i, u
from uiai_proofs.theory.arithmetic import by_recursion, n, quotients, unfold
from uiai_proofs.theory.laws import T_HALTS, T
from uiai_proofs.theory.mixture import LETTERS, WORLD, A, h, seen
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import BOUNDED_ODDS, WORLD_MOVES, r, rho, slot, world_move
from uiai_proofs.theory.schedule import IN_TURN, ORDER, bias, prompting, slot_number
from uiai_proofs.theory.sums import fold, same_or_apart

f = Function("f", ("Nat", "Nat"))
code = Function("code", ("Nat",), "Nat")

due = define("due", (h,), dovetail(slot_number(h)))
prompt = when(a == code(due(h)), 1)


def _is_law(chance: Term) -> Term:
    return (chance >= 0) & (Sum(*LETTERS, chance) == 1)


F_IS_LAW = assume("f is a law of tokens", _is_law(f(due(h), a)))
CODE = assume("a prompt's code is a token", code(due(h)) < A(h))
BUILT_GATE = assume(
    "a coin gives out each slot", rho(h) == when(slot(h), bias, when(prompting(h), 0, 1))
)
BUILT_WORLD = assume(
    "the world prompts, and answers by f", T == when(prompting(h), prompt, f(due(h), a))
)
BIAS = premise(
    "the coin has a fixed bias",
    (bias > 0) & (bias < 1) & (r == bias / (1 - bias)),
    "sometimes-shown",
    "bounded-odds",
)

codes = Sum(a, n, prompt)
ONE_CODE = by_recursion(
    "one token is the code",
    codes == when(code(due(h)) < n, 1),
    [codes],
    *same_or_apart(code(due(h)), n),
)
MEASURE = show(
    "the world that is built is a measure",
    (T >= 0) & (T_HALTS == 0),
    fold(
        "its mass is the prompt's or f's",
        LETTERS,
        lambda S: S(T) == when(prompting(h), S(prompt), S(f(due(h), a))),
        BUILT_WORLD,
    ),
    ONE_CODE.at({n: A(h)}),
    CODE,
    F_IS_LAW,
    BUILT_WORLD,
)
PROMPTED = show(
    "before each slot, the world writes the code of its prompt",
    implies(prompting(h), (world_move == prompt) & slot(seen) & (due(seen) == due(h))),
    IN_TURN.at({by: WORLD}),
    *map(unfold, (slot_number(seen), due(seen), due(h))),
    equals(dovetail(i), i, slot_number(seen), slot_number(h)),
    ORDER,
    BUILT_GATE,
    BUILT_WORLD.at({by: WORLD}),
    WORLD_MOVES,
)
TARGET = show(
    "the target at each slot is f", implies(slot(h), T == f(due(h), a)), ORDER, BUILT_WORLD
)
ODDS = show(
    "a fixed bias has bounded odds",
    BOUNDED_ODDS.statement,
    BIAS,
    BUILT_GATE,
    *quotients(BIAS.statement),
)
BOUND, FEW_DEVIATIONS = discharge(UNIVERSAL, ODDS), discharge(tails.DEVIATIONS, ODDS)

cell = Function("cell", ("Nat",), "Nat")
rule = Function("rule", ("Nat", "Nat", "Nat"))
own_rule = rule(cell(due(h)), due(h), a)

RULES_ARE_LAWS = assume("each rule is a law on its cell", _is_law(own_rule))
COMBINED = assume("f is the rule of the prompt's cell", f(u, a) == rule(cell(u), u, a))
PLURAL_MEASURE = discharge(
    MEASURE,
    show(
        "the combined rule is a law",
        F_IS_LAW.statement,
        fold(
            "it has the mass of the cell's rule",
            LETTERS,
            lambda S: S(f(due(h), a)) == S(own_rule),
            COMBINED.at({u: due(h)}),
        ),
        COMBINED.at({u: due(h)}),
        RULES_ARE_LAWS,
    ),
)
PLURAL_TARGET = show(
    "the target at each slot is the rule of the prompt's cell",
    implies(slot(h), T == own_rule),
    TARGET,
    COMBINED.at({u: due(h)}),
)
