"""The six operations, on the reference's own definitions."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

from flint import arb, ctx, fmpq

from uiai.errors import ImpossibleEvidence
from uiai.evaluator.evaluation import evaluate
from uiai.model.divergence import kl, tv
from uiai.model.history import History, gate_sequence, segment, stream
from uiai.model.mixture import Mixture, evidence, mix, normalise
from uiai.model.semimeasure import ZERO, Generator, Symbol, resume, steps
from uiai.model.standard import Instance
from uiai.model.tokens import Law, TokenRule, token_law
from uiai.numbers.rational import to_flint
from uiai.numbers.real import Real, decimal_text
from uiai.oracle import costs

DIGITS = 30
_BALL_BITS = 192  # sums and products of `costs.STEPS` positive balls lose under 64 bits

Chances = Sequence[fmpq]
Gate = Sequence[int]


class Oracle:
    """A result holds rationals and Reals; Decimals where the rationals would be too long."""

    def divergence(self, p: Sequence[Fraction], q: Sequence[Fraction]) -> dict[str, Any]:
        laws = dict(enumerate(p)), dict(enumerate(q))
        return {"kl": kl(*laws), "tv": tv(*laws)}

    def segment(self, symbols: Sequence[Symbol], gate: Gate) -> list[dict[str, Any]]:
        return [{"by": turn.by, "symbols": list(turn.symbols)} for turn in segment(symbols, gate)]

    def weigh(self, prior: Chances, likelihoods: Sequence[Chances], gate: Gate) -> list[Any]:
        counted = [not own for own in gate]
        bits = [sum(map(fmpq.height_bits, compress(row, counted))) for row in likelihoods]
        if max(bits) <= costs.PRODUCT_BITS and sum(bits) <= costs.SUM_BITS:
            masses = _masses(prior, likelihoods, gate)
            if costs.is_short((mass.q for mass in masses), len(masses)):
                return normalise(masses)
        with ctx.workprec(_BALL_BITS):
            rows = [list(map(arb, row)) for row in likelihoods]
            balls = _masses(list(map(arb, prior)), rows, gate)
            refuted = all(ball.is_zero() for ball in balls)  # as a ball, even 0 is true
            return list(map(_decimal, normalise([ZERO] if refuted else balls)))

    def posterior(self, mixture: Mixture, history: History) -> list[Any]:
        likelihoods = [self.likelihoods(p.generator, history) for p in mixture]
        return self.weigh(list(map(to_flint, mixture.weights)), likelihoods, gate_sequence(history))

    def action(self, mixture: Mixture, history: History, rule: TokenRule) -> dict[str, Any]:
        try:
            weights = self.posterior(mixture, history)
        except ImpossibleEvidence:
            return {"tokens": {}, "halt": fmpq(1)}
        context = self.context(history)
        alive = [resume(p.generator, context) for p in compress(mixture, weights)]
        costs.check_token_work(alive, rule)
        return self.mixed([w for w in weights if w], [self.law(g, rule) for g in alive])

    def expectations(self, instance: Instance) -> dict[str, Any]:
        return dict(evaluate(instance))

    def likelihoods(self, generator: Generator, history: History) -> Chances:
        return list(map(to_flint, steps(generator, stream(history))))

    def context(self, history: History) -> Sequence[Symbol]:
        return stream(history)

    def law(self, generator: Generator, rule: TokenRule) -> Law:
        return token_law(generator, rule)

    def mixed(self, weights: list[Any], laws: list[Law]) -> dict[str, Any]:
        """Σ w(p | h) ν_p(a | h) for each token, and for ⊥."""
        terms: dict[tuple[Symbol, ...], dict[int, fmpq]] = {(): {}}
        for index, law in enumerate(laws):
            left = fmpq(1)
            for token, chance in zip(law, map(to_flint, law.values()), strict=True):
                terms.setdefault(token, {})[index] = chance
                left -= chance
            terms[()][index] = left
        chances = [chance for term in terms.values() for chance in term.values()]
        exact = isinstance(weights[0], fmpq) and costs.is_short(
            (number.q for number in weights + chances), len(chances)
        )
        with ctx.workprec(_BALL_BITS):
            if not exact:
                weights = [arb(w if isinstance(w, fmpq) else str(w)) for w in weights]
            sums = {" ".join(token): _mix(weights, terms[token]) for token in sorted(terms)}
        if not exact:
            sums = {token: _decimal(ball, DIGITS - 2) for token, ball in sums.items()}
        halt = sums.pop("")
        return {"tokens": sums, "halt": halt}


def _masses(prior: Sequence[Any], likelihoods: Sequence[Sequence[Any]], gate: Gate) -> list[Any]:
    """The definitions are written for Fractions, and run as they are on flint's numbers."""
    if all(gate):
        return list(prior)
    return [weight * evidence(row, gate) for weight, row in zip(prior, likelihoods, strict=True)]


def _mix(weights: Sequence[Any], chances: Mapping[int, Any]) -> Any:
    return mix([weights[index] for index in chances], chances.values())


def _decimal(ball: Any, digits: int = DIGITS) -> Decimal:
    return Decimal(decimal_text(ball, digits))


def written(result: Any) -> Any:
    """A result as JSON data, with its numbers as the protocol writes them."""
    if isinstance(result, dict):
        return {key: written(value) for key, value in result.items()}
    if isinstance(result, list):
        return [written(value) for value in result]
    if isinstance(result, Real):
        return result.decimal(DIGITS)
    if isinstance(result, Fraction):
        result = to_flint(result)
    return str(result).replace("E", "e") if isinstance(result, fmpq | Decimal) else result
