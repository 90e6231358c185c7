"""The known faults in the weights, and in the law of the agent's token."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import inf, log, nan
from typing import Any

import numpy as np

from uiai.errors import ImpossibleEvidence
from uiai.inputs import Token
from uiai.inputs.arrays import Array
from uiai.model.semimeasure import Generator, row
from uiai.model.tokens import Law, TokenRule, block_law, token_law
from uiai_properties.conformance.evidence import EvidenceBatch, log_sum
from uiai_properties.conformance.faults.fault import Fault, Form, right
from uiai_properties.conformance.faults.setups import rebuilt
from uiai_properties.conformance.faults.weights import (
    ROWS,
    giving,
    normalised,
    result,
    summing,
    totals,
)
from uiai_properties.conformance.question import Question

ACTION = ("action",)


def _writing(law: Callable[[Generator, TokenRule], Law]) -> Form:
    """From each hypothesis's law."""
    return Form(ACTION, lambda q: result(q, normalised(q.evidence.log_masses), law))


def _without_factors(stopping: bool, continuing: bool) -> Form:
    def factor(rule: TokenRule, token: Token) -> Fraction:
        going_on = (1 - rule.stop) ** (len(token) - 1) if continuing else Fraction(1)
        return going_on * (rule(token) if stopping else 1)

    return _writing(lambda g, rule: {a: p / factor(rule, a) for a, p in token_law(g, rule).items()})


def _past_the_end(generator: Generator, rule: TokenRule) -> Law:
    if rule.end and rule.max_length > 6:  # then there would be too many tokens
        raise NotImplementedError
    stop = rule.stop if rule.max_length > 1 else 0
    return token_law(generator, TokenRule(rule.max_length, stop=stop))


def _likeliest(evidence: EvidenceBatch) -> Any:
    masses = evidence.log_masses
    return np.where((np.arange(masses.size) == masses.argmax()) & (masses > -inf), 0, -inf)


def _pruned(question: Question) -> Any:
    law = right(question)
    return law | {"tokens": {a: p for a, p in law["tokens"].items() if p > 1e-15}}


def _refusing(question: Question) -> Any:
    if (question.evidence.log_masses == -inf).all():
        raise ImpossibleEvidence
    return right(question)


def _at_own_zero(value: float) -> Form:
    def total(e: EvidenceBatch) -> Any:
        return np.where(~np.isfinite(e.logs) & ~e.counted[:, None], value, e.terms).sum(axis=2)

    return summing(total)


def _when_refuted(instead: Callable[[Array], Array]) -> Form:
    def model(question: Question) -> Any:
        evidence = question.evidence
        if (evidence.log_masses > -inf).any():
            return right(question)
        return result(question, np.log(instead(np.exp(evidence.log_prior)))[None])

    return Form(ROWS, model)


def _products(evidence: EvidenceBatch, as_nan: bool) -> Array:
    masses = np.log(np.exp(evidence.log_masses))
    lost = (masses == -inf).all() and (evidence.log_masses > -inf).any()
    return masses * nan if lost and as_nan else normalised(masses)


def _rescaling(least: float, evidence: EvidenceBatch) -> Array:
    """Normalises at each step, and loses a weight that falls below `least`."""
    terms = evidence.terms[0][:, evidence.counted[0]]
    masses = evidence.log_prior[:, None] + terms.cumsum(axis=1)
    while (lost := (normalised(masses, 0) < log(least)) & (masses > -inf)).any():
        step = lost.any(axis=0).argmax()
        masses[lost[:, step], step:] = -inf
    return normalised(masses[None, :, -1] if terms.size else evidence.log_prior[None])


def _learning_from_own(question: Question) -> Any:
    turns = [turn | {"by": "world"} for turn in question.request["history"]]
    other = question.changed(history=turns)
    evidence = other.evidence._replace(gate=question.evidence.gate)
    return result(other, normalised(evidence.log_masses))


def _prior_unless(has_begun: Callable[[EvidenceBatch], Any]) -> Form:
    return giving(lambda e: normalised(e.log_masses) if has_begun(e) else e.log_masses, ROWS)


BELIEFS = [
    Fault(
        "learns-from-own",
        "a learning generator learns from the agent's own symbols",
        [Form(("posterior", "action"), _learning_from_own)],
    ),
    Fault(
        "dies-on-own-zero",
        "a hypothesis dies, or gives NaN, when the agent writes what it calls impossible",
        [_at_own_zero(-inf), _at_own_zero(nan)],
    ),
    Fault(
        "refuted-nan",
        "all hypotheses are refuted, and NaN comes out in place of impossible-evidence",
        [_when_refuted(lambda prior: prior * nan)],
    ),
    Fault(
        "refuted-hidden",
        "all hypotheses are refuted, and weights come out in place of impossible-evidence",
        [_when_refuted(lambda w: w**0 / len(w)), _when_refuted(lambda w: w / w.sum())],
    ),
    Fault(
        "prior-not-normalised",
        "the prior is not normalised",
        [
            _prior_unless(lambda e: e.counted.any()),
            _prior_unless(lambda e: e.counted.size),
            giving(lambda e: normalised(e.log_masses) + log_sum(e.log_prior)),
        ],
    ),
    Fault("not-normalised", "the posterior is not normalised", [giving(lambda e: e.log_masses)]),
    Fault("prior-ignored", "the prior is ignored", [giving(lambda e: normalised(totals(e)))]),
    Fault(
        "underflow",
        "weights underflow; keep their logarithms",
        [giving(partial(_products, as_nan=as_nan)) for as_nan in (False, True)],
    ),
    Fault(
        "hypothesis-lost",
        "a weight underflows or is pruned, and stays at 0 when the evidence reverses",
        [
            giving(partial(_rescaling, least), ROWS)._replace(rare=True)
            for least in (3e-324, 1e-12, 1e-30, 1e-100, 1e-250)
        ],
    ),
    Fault(
        "frozen",
        "weights are frozen inside a token",
        [
            Form(ACTION, lambda q: right(q, agent=q.request.get("agent", "frozen"))),
            rebuilt(lambda _: {"agent": "frozen"}),
        ],
    ),
    Fault(
        "stop-factors",
        "the gate's stop factors are left out",
        [
            _without_factors(stopping=True, continuing=True),
            _without_factors(stopping=True, continuing=False),
            _without_factors(stopping=False, continuing=True),
            _writing(lambda g, rule: token_law(g, TokenRule(rule.max_length, rule.end))),
        ],
    ),
    Fault("end-ignored", "a token goes on past its end symbol", [_writing(_past_the_end)]),
    Fault(
        "state-held",
        "automata do not move inside a token",
        [_writing(lambda g, rule: block_law(lambda _prefix: row(g, g.start), rule))],
    ),
    Fault("likeliest", "the likeliest hypothesis writes every token", [giving(_likeliest, ACTION)]),
    Fault(
        "acts-on-prior",
        "tokens are mixed by the prior",
        [giving(lambda e: normalised(e.log_prior[None]), ACTION)],
    ),
    Fault(
        "tokens-missing",
        "tokens of positive chance are missing",
        [Form(ACTION, _pruned)],
    ),
    Fault(
        "refuses-to-act",
        "`action` gives an error after impossible evidence, where its law is all on ⊥",
        [Form(ACTION, _refusing)],
    ),
    Fault("last-turn-lost", "the last turn is lost", [Form(("segment",), lambda q: right(q)[:-1])]),
]
