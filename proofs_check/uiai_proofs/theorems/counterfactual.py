"""A counterfactual action has the law of a third-party action. A letter is a symbol here.

The two are built apart. One draws a symbol and asks the gate, in turn, and stops when the gate
does. The other lets the world really write n symbols or halt, and cuts each transcript afterwards.
They give every function of the token the same mean, and so have one law.
"""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import induct, show
from uiai_proofs.kernel.terms import START, Function, Term
from uiai_proofs.theory.arithmetic import n, unfold
from uiai_proofs.theory.laws import PRIMITIVE, T_mass, Ta, Tw, Tw_HALTS
from uiai_proofs.theory.mixture import LETTERS, h, longer, product, seen
from uiai_proofs.theory.sums import fold

returns = Function("returns", ("History",))
test = Function("test", ("History",))


def _drawn(rest: Term) -> Term:
    return Ta * (returns(seen) * test(seen) + (1 - returns(seen)) * rest)


counterfactual = recursive(
    "counterfactual", (n, h), 0, lambda rest: Sum(*LETTERS, _drawn(rest(seen)))
)

uncut = product("uncut", 1 - returns(longer))
cut = recursive("cut", (h,), 0, lambda before: before() + uncut(h) * returns(longer) * test(longer))
kept = T_mass(h) * cut(h)
third_party = recursive(
    "third_party", (n, h), kept, lambda rest: Tw_HALTS * kept + Sum(*LETTERS, rest(seen))
)

under_way = T_mass(h) * uncut(h)
FROM_ANY_TRANSCRIPT = induct(
    "a transcript is cut already, or goes on as the branch would",
    n,
    third_party(n, h) == kept + under_way * counterfactual(n, h),
    [unfold(third_party(0, h)), unfold(counterfactual(0, h))],
    lambda shorter: [
        unfold(third_party(n + 1, h)),
        unfold(counterfactual(n + 1, h)),
        fold(
            "the transcripts after one more symbol",
            LETTERS,
            lambda S: (
                S(third_party(n, seen))
                == S(Tw) * kept + under_way * S(_drawn(counterfactual(n, seen)))
            ),
            show(
                "one of them",
                third_party(n, seen) == Tw * kept + under_way * _drawn(counterfactual(n, seen)),
                shorter.at({h: seen}),
                *(unfold(f(seen)) for f in (T_mass, cut, uncut)),
                PRIMITIVE,
            ),
        ),
    ],
)
SAME_LAW = show(
    "the counterfactual action has the law of the third-party action",
    counterfactual(n, START) == third_party(n, START),
    FROM_ANY_TRANSCRIPT.at({h: START}),
    *(unfold(f(START)) for f in (T_mass, cut, uncut)),
)
