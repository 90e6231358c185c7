"""One model of all the assumptions and premises, in which the agent's KL is positive.

There are two symbols, and each token is one of them. Two hypotheses of weight ½ write the first,
except that the one which is not the world answers each slot with the second. One slot then costs
ρ ln 2 = (1 − ρ) · r · ln 2. So a small ρ also shows that the sharp bound has no smaller constant.
"""

from fractions import Fraction

from uiai_proofs.catalogue import PROPOSITIONS, Proposition
from uiai_proofs.kernel.definitions import Sum
from uiai_proofs.kernel.rules import assumptions, show
from uiai_proofs.kernel.terms import START, Function, a, by, implies, when
from uiai_proofs.models import Model
from uiai_proofs.theorems import imitation, tokens, transfer
from uiai_proofs.theorems.dovetailing import j, u
from uiai_proofs.theory import process, schedule, symbols
from uiai_proofs.theory.arithmetic import by_recursion, x, y, z
from uiai_proofs.theory.calculus import AXIOMS, LN_ONE, ln
from uiai_proofs.theory.laws import P, T
from uiai_proofs.theory.logarithm import PRODUCT, TANGENT
from uiai_proofs.theory.mixture import CLASS, A, N, W, h, nu, p, w
from uiai_proofs.theory.process import agent_kl, belief, mu, r, rho, slot
from uiai_proofs.theory.symbols import s, symbol_likelihood, symbol_mass, symbol_posterior

c = Function("c", ())()
_HALF = Fraction(1, 2)
_symbol = when(slot(h) & (p != 0), 1)
_AS_ASSUMED = (
    symbols.TOKEN_LAW,
    process.OPENING_UNSCORED,
    schedule.ORDER,
    imitation.BUILT_GATE,
    imitation.BUILT_WORLD,
    imitation.COMBINED,
)

TIGHT = Model(
    {
        symbols.SIZE: 2,
        N: 2,
        A(h): 3,
        w(p): _HALF,
        mu: 0,
        symbols.emit(p, h, a, s): when((a == 0) & (s == _symbol), 1),
        symbols.spelled(p, h, a): when((a == 0) | (a == _symbol + 1), 1),
        symbols.stop(h, a): when(a == 0, 0, 1),
        symbols.unbroken(h, a): when(a <= 2, 1),
        belief(h, p): when(symbol_mass(h) > 0, symbol_posterior),
        P: Sum(*CLASS, belief(h, p) * nu(p, h, a)),
        process.move(h, by, a): when(by, rho(h) * P, (1 - rho(h)) * T),
        schedule.bias: when((c > 0) & (c < 1), (1 - c) / 2, _HALF),
        r: schedule.bias / (1 - schedule.bias),
        imitation.code(u): 1,
        imitation.rule(j, u, a): when(a == 1, 1),
        process.epsilon: Fraction(1, 4),
        transfer.delta(by, h): 1,
        imitation.cell(u): 0,
        **{each.statement.arguments[0]: each.statement.arguments[1] for each in _AS_ASSUMED},
    },
    tokens.JOINS,
    {
        symbol_likelihood(h, p): by_recursion(
            "symbols have a likelihood",
            symbol_likelihood(h, p) >= 0,
            [symbol_likelihood(h, p)],
            tokens.STRINGS,
        )
    },
)

_cost = agent_kl(3, START)
POSITIVE = TIGHT.show(
    "in the model, one slot costs nearly all of the bound",
    _cost.finite_and((_cost.real > 0) & implies(c < 1, _cost.real > c * r * ln(W / w(mu)))),
    show(
        "ln 2 is positive",
        ln(2) > 0,
        TANGENT.at({x: _HALF}),
        PRODUCT.at({x: 2, y: _HALF, z: 1}),
        LN_ONE,
    ),
)
WITNESSES = {
    assumption: TIGHT.witness(assumption)
    for assumption in assumptions(
        *(theorem for each in PROPOSITIONS.values() for theorem in each.theorems)
    )
    if assumption not in AXIOMS
}
CONSISTENT = Proposition(
    "premises-consistent",
    "one model meets every assumption and premise, and has agent_kl > 0; "
    "for any c < 1, it can have agent_kl > c · r · ln(W/w(μ))",
    (*WITNESSES.values(), POSITIVE),
)
