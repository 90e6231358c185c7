"""The exact answers, on the reference's own definitions.

A result holds rationals and Reals, and Decimals where the rationals would be too long.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

from flint import arb, fmpq

from uiai.errors import ImpossibleEvidence
from uiai.evaluator.evaluation import evaluate
from uiai.inputs import Symbol
from uiai.model import history as histories
from uiai.model.agents import Agent, action_law
from uiai.model.divergence import half_l1, kl_term
from uiai.model.history import History, follow, gate_sequence, stream
from uiai.model.mixture import Mixture, evidence, mix, normalise
from uiai.model.semimeasure import Generator, steps
from uiai.model.standard import Instance
from uiai.model.tokens import Law, TokenRule, token_law
from uiai.numbers.certified import decimal_text
from uiai.numbers.precision import working_precision
from uiai.numbers.rational import ZERO, to_flint
from uiai.numbers.real import Real
from uiai.oracle import costs
from uiai.oracle.data import DIGITS

_BALL_BITS = 192  # sums and products of `costs.STEPS` positive balls lose under 64 bits

Chances = Sequence[fmpq]
Bits = Sequence[int]


def divergence(p: Sequence[Fraction], q: Sequence[Fraction]) -> dict[str, Any]:
    """The request has been checked, which `kl` and `tv` would each do again."""
    laws = [dict(enumerate([*law, 1 - sum(law, ZERO)])) for law in (p, q)]
    return {"kl": Real.sum(map(kl_term, *(law.values() for law in laws))), "tv": half_l1(*laws)}


def segment(symbols: Sequence[Symbol], gate: Bits) -> list[dict[str, Any]]:
    return [{"by": t.by, "symbols": list(t.symbols)} for t in histories.segment(symbols, gate)]


def weigh(prior: Chances, likelihoods: Sequence[Chances], gate: Bits) -> list[Any]:
    counted = [not own for own in gate]
    bits = [sum(map(fmpq.height_bits, compress(row, counted))) for row in likelihoods]
    if max(bits) <= costs.PRODUCT_BITS and sum(bits) <= costs.SUM_BITS:
        masses = _masses(prior, likelihoods, gate)
        if costs.is_short((mass.q for mass in masses), len(masses)):
            return normalise(masses)
    with working_precision(_BALL_BITS):
        rows = [list(map(arb, row)) for row in likelihoods]
        balls = _masses(list(map(arb, prior)), rows, gate)
        refuted = all(ball.is_zero() for ball in balls)  # as a ball, even 0 is true
        return list(map(_decimal, normalise([ZERO] if refuted else balls)))


def chances(mixture: Mixture, history: History) -> tuple[Chances, list[Chances], Bits]:
    """The arguments of `weigh` for a history."""
    symbols, gate = stream(history), gate_sequence(history)
    rows: list[Chances] = [list(map(to_flint, steps(p.generator, symbols, gate))) for p in mixture]
    return list(map(to_flint, mixture.weights)), rows, gate


def posterior(mixture: Mixture, history: History) -> list[Any]:
    return weigh(*chances(mixture, history))


def resumed(mixture: Mixture, history: History) -> list[Generator]:
    return [follow(p.generator, history) for p in mixture]


def action(
    mixture: Mixture, history: History, rule: TokenRule, agent: Agent | None
) -> dict[str, Any]:
    generators = resumed(mixture, history)
    if agent:
        costs.check_token_work(generators, rule)
        return _mixed([fmpq(1)], [action_law(mixture, history, rule, agent)])
    try:
        weights = posterior(mixture, history)
    except ImpossibleEvidence:
        return {"tokens": {}, "halt": fmpq(1)}
    alive = list(compress(generators, weights))
    costs.check_token_work(alive, rule)
    return _mixed([w for w in weights if w], [token_law(g, rule) for g in alive])


def expectations(instance: Instance, quantities: Sequence[str] | None) -> Mapping[str, Any]:
    evaluation = evaluate(instance)
    return evaluation if quantities is None else {key: evaluation[key] for key in quantities}


def _mixed(weights: list[Any], laws: list[Law]) -> dict[str, Any]:
    """Σ w(p | h) ν_p(a | h) for each token, and for ⊥."""
    terms: dict[tuple[Symbol, ...], dict[int, fmpq]] = {(): {}}
    for index, law in enumerate(laws):
        left = fmpq(1)
        for token, chance in zip(law, map(to_flint, law.values()), strict=True):
            terms.setdefault(token, {})[index] = chance
            left -= chance
        terms[()][index] = left
    numbers = [chance for term in terms.values() for chance in term.values()]
    exact = isinstance(weights[0], fmpq) and costs.is_short(
        (number.q for number in weights + numbers), len(numbers)
    )
    with working_precision(_BALL_BITS):
        if not exact:
            weights = [arb(w if isinstance(w, fmpq) else str(w)) for w in weights]
        sums = {" ".join(token): _mix(weights, terms[token]) for token in sorted(terms)}
    if not exact:
        sums = {token: _decimal(ball, DIGITS - 2) for token, ball in sums.items()}
    halt = sums.pop("")
    return {"tokens": sums, "halt": halt}


def _masses(prior: Sequence[Any], likelihoods: Sequence[Sequence[Any]], gate: Bits) -> list[Any]:
    """The definitions are written for Fractions, and run as they are on flint's numbers."""
    if all(gate):
        return list(prior)
    return [weight * evidence(row, gate) for weight, row in zip(prior, likelihoods, strict=True)]


def _mix(weights: Sequence[Any], by_index: Mapping[int, Any]) -> Any:
    return mix([weights[index] for index in by_index], by_index.values())


def _decimal(ball: Any, digits: int = DIGITS) -> Decimal:
    return Decimal(decimal_text(ball, digits))
