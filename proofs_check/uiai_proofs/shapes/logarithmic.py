"""The claims with logarithms, on small shapes. Here the solver needs to be told the steps."""

from operator import gt, le
from typing import Any

from uiai.model import divergence, mixture, runs, standard
from uiai_proofs.kernel.rules import Theorem, show
from uiai_proofs.kernel.terms import Term, implies, term, variables
from uiai_proofs.shapes.claims import one_slot
from uiai_proofs.shapes.shape import Free, Relation
from uiai_proofs.shapes.symbolic import term_of
from uiai_proofs.theorems.pinsker import FIRST, SCALED, Triple, added, cone
from uiai_proofs.theory.arithmetic import quotients, x, y, z
from uiai_proofs.theory.calculus import ln
from uiai_proofs.theory.logarithm import MONOTONE, PRODUCT, RATIO, TANGENT


def _kl(free: Free, p: Any, q: Any) -> Any:
    return free.code(divergence.kl, kl_term=free.code(divergence.kl_term))(p, q)


def _triple(x: Term, y: Term) -> Triple:
    return abs(x - y), x + 2 * y, x * ln(x / y) - x + y


IN_CONE = show(
    "an outcome of positive chances lies in the cone",
    implies((x > 0) & (y > 0), cone(*_triple(x, y))),
    SCALED.at({z: x / y}),
    *quotients(x / y),
)


SUMMED = show(
    "a sum in the cone of size 3",
    implies(cone(*FIRST) & (FIRST[0] == 2 * x) & (FIRST[1] == 3) & (FIRST[2] == y), 2 * x * x <= y),
)


def pinsker(free: Free) -> list[Relation]:
    p, q = free.row("p", gt), free.row("q", gt)
    distance, kl = divergence.tv(p, q), _kl(free, p, q)
    if free.is_symbolic:
        free.lemmas += _pinsker_steps(free, p, q, term_of(distance), term_of(kl))
    return [(2 * distance * distance, le, kl)]


def _pinsker_steps(free: Free, p: Any, q: Any, distance: Term, kl: Term) -> list[Theorem]:
    total, steps = (term(0), term(0), term(0)), []
    for outcome, chance in divergence.complete(p).items():
        s, t = term_of(chance), term_of(divergence.complete(q)[outcome])
        triple = _triple(s, t)
        positive = free.show("both chances are positive", (s > 0) & (t > 0))
        steps += [positive, IN_CONE.at({x: s, y: t}), added(total, triple)]
        total = total[0] + triple[0], total[1] + triple[1], total[2] + triple[2]
    return [
        *steps,
        free.show("the distances sum to 2 TV", (total[0] == 2 * distance) & (total[1] == 3)),
        free.show("the gaps sum to KL", total[2] == kl, divide=False),
        SUMMED.at({**dict(zip(FIRST, total, strict=True)), x: distance, y: kl}),
    ]


DOMINATED = show(
    "a dominated ratio",
    implies((x > 0) & (z > 0) & (y >= z * x), ln(x / y) <= -ln(z)),
    RATIO,
    PRODUCT.at({x: z, y: x, z: z * x}),
    MONOTONE.at({x: z * x}),
)
CONCAVE = show(
    "the tangent at y",
    implies((x > 0) & (y > 0), ln(y) - ln(x) <= y / x - 1),
    RATIO.at({x: y, y: x}),
    TANGENT.at({x: y / x}),
)
c, d = variables("c d")
MEAN = show(
    "a mean of two bounded costs",
    implies(
        (c >= 0) & (d >= 0) & (c + d <= 1) & (x <= z) & (y <= z) & (z >= 0), c * x + d * y <= z
    ),
)


def universal_bound(free: Free) -> list[Relation]:
    instance, r = one_slot(free), free.number("r")

    def cost(step: runs.Step) -> Any:
        if not step.scored:
            return 0
        free.require(step.moment.rho, le, r * (1 - step.moment.rho))
        return _kl(free, step.laws.target, step.laws.policy)

    agent_kl = free.code(runs.expectation)(instance, cost)
    budget = free.code(standard.evidence_budget)(instance)
    if free.is_symbolic:
        free.lemmas += _from_the_opening(free, instance, term_of(r), term_of(budget))
    return [(agent_kl, le, budget * r)]


def _weight(moment: runs.Moment) -> Term:
    return term_of(mixture.posterior(moment.instance.hypotheses, moment.history)[0])


def _next(moment: runs.Moment) -> list[tuple[runs.Moment, Term]]:
    return [(step.after, term_of(p)) for step, p in runs.branches(moment) if not step.halts]


def _at_slot(free: Free, slot: runs.Moment, r: Term) -> tuple[Term, Theorem]:
    """The agent's expected KL in the slot, and that it is at most −r ln π."""
    pi, laws = _weight(slot), slot.demanded
    target, policy = (divergence.complete(law) for law in (laws.target, laws.policy))
    ratios = []
    for outcome in target:
        s, t = term_of(target[outcome]), term_of(policy[outcome])
        dominated = free.show("P ≥ π T", (s > 0) & (pi > 0) & (pi <= 1) & (t >= pi * s))
        ratios += [dominated, DOMINATED.at({x: s, y: t, z: pi})]
    kl = term_of(_kl(free, laws.target, laws.policy))
    bounded = free.show(
        "KL ≤ −ln π", (kl <= -ln(pi)) & (ln(pi) <= 0), *ratios, TANGENT.at({x: pi}), divide=False
    )
    paid = term_of(slot.rho) * kl
    return paid, free.show("one slot", (paid <= r * -ln(pi)) & (r > 0), bounded, divide=False)


def _at_prompt(free: Free, prompt: runs.Moment, r: Term, budget: Term) -> tuple[Term, Theorem]:
    """The same from the prompt on, where the bound is r C."""
    pi, halts = _weight(prompt), term_of(divergence.missing_mass(prompt.shown.target))
    paid = surprise = ratio = term(0)
    slots, tangents = [], [TANGENT.at({x: pi})]
    for slot, chance in _next(prompt):
        there, bounded = _at_slot(free, slot, r)
        later = _weight(slot)
        paid, surprise = paid + chance * there, surprise - chance * ln(later)
        ratio = ratio + chance * (pi / later)
        slots.append(bounded)
        tangents += [CONCAVE.at({x: later, y: pi}), free.show("π > 0", later > 0)]
    w = term_of(prompt.instance.hypotheses[0].weight)
    prior = free.show("π starts at w(μ) or above", pi >= w)
    martingale = free.show("the mean of 1/π does not rise", ratio <= 1 - pi * halts)
    falls = free.show(
        "the mean of −ln π does not rise",
        surprise <= -ln(pi),
        prior,
        martingale,
        *tangents,
        divide=False,
    )
    within = free.show(
        "−ln π ≤ C",
        (surprise <= budget) & (budget >= 0),
        falls,
        prior,
        MONOTONE.at({x: w, y: pi}),
        TANGENT.at({x: w}),
        divide=False,
    )
    statement = (paid <= r * budget) & (r * budget >= 0)
    return paid, free.show("one prompt and slot", statement, within, *slots, divide=False)


def _from_the_opening(
    free: Free, instance: standard.Instance, r: Term, budget: Term
) -> list[Theorem]:
    (zero, first), (one, second) = _next(runs.Moment(instance))
    after_zero, zero_bounded = _at_prompt(free, zero, r, budget)
    after_one, one_bounded = _at_prompt(free, one, r, budget)
    whole = free.show(
        "the whole run",
        first * after_zero + second * after_one <= r * budget,
        free.show("the opening has a law", (first >= 0) & (second >= 0) & (first + second <= 1)),
        zero_bounded,
        one_bounded,
        MEAN.at({c: first, d: second, x: after_zero, y: after_one, z: r * budget}),
        divide=False,
    )
    return [whole]
