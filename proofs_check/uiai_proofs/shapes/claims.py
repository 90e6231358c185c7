"""The claims on small shapes. Each calls the reference, and says how the results must compare."""

from fractions import Fraction
from itertools import product
from operator import eq, ge, gt, le

from uiai.model import mixture, runs, semimeasure, standard
from uiai.model.history import History, agent, segment, world
from uiai_proofs.kernel.rules import Theorem, show
from uiai_proofs.kernel.terms import implies
from uiai_proofs.shapes.shape import ALPHABET, Free, Relation
from uiai_proofs.shapes.symbolic import term_of
from uiai_proofs.theory.arithmetic import x, y, z

SCALING = show("equals times equals", implies(x == y, x * z == y * z))


def dominance(free: Free) -> list[Relation]:
    M = free.mixture(3, ge)
    return [
        (mixture.mass(M, word), ge, p.weight * semimeasure.prefix_mass(p.generator, word))
        for word in product(ALPHABET, repeat=3)
        for p in M
    ]


def interventional_dominance(free: Free) -> list[Relation]:
    M = free.mixture(3, ge)
    histories = [
        segment(word, gate)
        for word in product(ALPHABET, repeat=2)
        for gate in product((0, 1), repeat=2)
    ]
    return [
        (mixture.interventional_mass(M, h), ge, p.weight * mixture.likelihood(p.generator, h))
        for h in histories
        for p in M
    ]


def mixture_semimeasure(free: Free) -> list[Relation]:
    M = free.mixture(3, ge)
    prefixes = [(), *product(ALPHABET)]
    return [
        (mixture.mass(M, ()), le, 1),
        *(
            (sum(mixture.mass(M, (*word, s)) for s in ALPHABET), le, mixture.mass(M, word))
            for word in prefixes
        ),
    ]


def actions_are_not_evidence(free: Free) -> list[Relation]:
    M = free.mixture(3, gt)
    history = [agent("0"), world("1 0")]
    before, after = (mixture.posterior(M, h) for h in (history, [*history, agent("1 1")]))
    return [(sum(after), eq, 1), *((old, eq, new) for old, new in zip(before, after, strict=True))]


def one_slot(free: Free) -> standard.Instance:
    def rho(history: History) -> Fraction:
        chance = free.number(f"ρ|{_name(history)}")
        free.require(chance, gt, 0)
        free.require(1, gt, chance)
        return chance

    return standard.Instance(ALPHABET, free.mixture(2, gt), "0", 1, standard.Gate(rho))


def _name(history: History) -> str:
    return "".join(symbol for turn in history for symbol in turn.symbols)


def transfer_identity(free: Free) -> list[Relation]:
    instance = one_slot(free)

    def delta(moment: runs.Moment) -> Fraction:
        return free.number(f"Δ|{_name(moment.history)}")

    def odds(moment: runs.Moment) -> Fraction:
        return moment.rho / (1 - moment.rho)

    expectation = free.code(runs.expectation)
    paid = expectation(instance, lambda s: delta(s.moment) if s.scored else 0)
    shown = expectation(
        instance, lambda s: odds(s.moment) * delta(s.moment) if s.role == "world" else 0
    )
    for moment, reach, _ in runs.visits(instance) if free.is_symbolic else ():
        if moment.stage == "slot":
            free.lemmas.append(_reweighted(free, moment.rho, odds(moment), reach * delta(moment)))
    return [(paid, eq, shown)]


def _reweighted(free: Free, *numbers: Fraction) -> Theorem:
    rho, odds, cost = map(term_of, numbers)
    known = free.show("the odds", odds * (1 - rho) == rho)
    scaled = SCALING.at({x: odds * (1 - rho), y: rho, z: cost})
    statement = odds * (1 - rho) * cost == rho * cost
    return free.show("one slot, reweighted", statement, known, scaled, divide=False)
