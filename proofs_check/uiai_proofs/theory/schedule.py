"""The order of a run: the opening, and then prompts and slots in turn. So slots can be counted."""

from uiai_proofs.kernel.definitions import recursive
from uiai_proofs.kernel.rules import assume, induct, show
from uiai_proofs.kernel.terms import FALSE, START, Function, a, by, implies, then, when
from uiai_proofs.theory.arithmetic import by_recursion, m, n, unfold
from uiai_proofs.theory.mixture import WORLD, h, longer
from uiai_proofs.theory.process import rho, slot
from uiai_proofs.theory.sums import same_or_apart

prompting = recursive("prompting", (h,), FALSE, lambda before: ~before(), "Bool")
slot_number = recursive(
    "slot_number", (h,), 0, lambda before: before() + when(prompting(h), 0, 1), "Nat"
)
ORDER = assume("a slot follows each prompt", slot(h) == (~prompting(h) & (slot_number(h) > 0)))

bias = Function("bias", ())()
FIXED_COIN = assume(
    "each slot has the same coin", (bias >= 0) & (bias <= 1) & implies(slot(h), rho(h) == bias)
)

IN_TURN = show(
    "prompts and slots come in turn",
    (slot(longer) == prompting(h)) & (prompting(longer) == ~prompting(h)),
    by_recursion(
        "no prompt comes before the opening",
        implies(prompting(h), slot_number(h) > 0),
        [prompting(h), slot_number(h)],
    ),
    unfold(prompting(longer)),
    unfold(slot_number(longer)),
    ORDER.at({h: longer}),
)

NEXT = then(h, WORLD, 0)
"""One history that follows h. `SAME_COUNT` shows that any other has as many slots ahead."""
slots = recursive("slots", (n, h), 0, lambda rest: when(slot(h), 1) + rest(NEXT), "Nat")

_spare = n + when(slot(h), 1) - 2 * slots(n, h)
HALF = induct(
    "after the opening, every other token is a slot",
    n,
    implies(slot(h) != prompting(h), (_spare >= 0) & (_spare <= 1)),
    [unfold(slots(0, h))],
    lambda fewer: [fewer.at({h: NEXT}), unfold(slots(n + 1, h)), IN_TURN.at({by: WORLD, a: 0})],
)
SAME_COUNT = show(
    "no move changes how many slots are ahead",
    slots(n, longer) == slots(n, NEXT),
    HALF.at({h: longer}),
    HALF.at({h: NEXT}),
    IN_TURN,
    IN_TURN.at({by: WORLD, a: 0}),
    *same_or_apart(slots(n, longer), slots(n, NEXT)),
)
_opened = NEXT.at({h: START})
COUNT = show(
    "2m + 1 tokens hold m slots",
    slots(2 * m + 1, START) == m,
    *map(unfold, (slots(2 * m + 1, START), prompting(START), slot_number(START))),
    ORDER.at({h: START}),
    IN_TURN.at({h: START, by: WORLD, a: 0}),
    HALF.at({h: _opened, n: 2 * m}),
    *same_or_apart(slots(2 * m, _opened), m),
)
