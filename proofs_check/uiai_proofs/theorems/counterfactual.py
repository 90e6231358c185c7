"""A counterfactual action has the law of a third-party action. A letter is a symbol here."""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import induct, show
from uiai_proofs.theorems.tokens import gate, gate_factors
from uiai_proofs.theory.arithmetic import n, unfold
from uiai_proofs.theory.laws import PRIMITIVE, Ta, Tw, Tw_HALTS
from uiai_proofs.theory.mixture import LETTERS, by_length, h, longer, product, seen
from uiai_proofs.theory.sums import fold

counterfactual = product("counterfactual", Ta * gate(longer))
"""The chance of the token h when the gate is forced to the agent, and the world draws for it."""

real = product("real", Tw)
transcripts = recursive(
    "transcripts", (n, h), real(h), lambda rest: real(h) * Tw_HALTS + Sum(*LETTERS, rest(seen))
)
"""The chance of all that the world really writes in n more positions after h, or halts in."""

MARGINAL = induct(
    "what the world writes later does not matter",
    n,
    transcripts(n, h) == real(h),
    [unfold(transcripts(0, h))],
    lambda shorter: [
        unfold(transcripts(n + 1, h)),
        fold(
            "the transcripts after one more symbol",
            LETTERS,
            lambda S: S(transcripts(n, seen)) == real(h) * S(Tw),
            shorter.at({h: seen}),
            unfold(real(seen)),
        ),
    ],
)
SAME_LAW = show(
    "the counterfactual action is the third-party action",
    counterfactual(h) == transcripts(n, h) * gate_factors(h),
    MARGINAL,
    by_length(
        "drawing and cutting can be done in turn",
        counterfactual(h) == real(h) * gate_factors(h),
        [counterfactual(h), real(h), gate_factors(h)],
        PRIMITIVE,
    ),
)
