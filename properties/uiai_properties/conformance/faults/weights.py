"""Wrong ways to weigh the hypotheses. Each holds for every operation that weighs them."""

from collections.abc import Callable
from functools import lru_cache
from math import inf, nan
from typing import Any

import numpy as np

from uiai.errors import ImpossibleEvidence
from uiai.inputs.arrays import Array
from uiai.model.tokens import Law, token_law
from uiai.oracle import answers
from uiai_properties.conformance.evidence import EvidenceBatch, log_sum
from uiai_properties.conformance.faults.fault import Form
from uiai_properties.conformance.question import Question

ROWS = ("weigh", "posterior", "action")
BATCH = ("log_weigh",)


def normalised(masses: Array, axis: Any = 1) -> Array:
    """Where all are refuted, they stay so."""
    return np.where(masses == -inf, masses, masses - log_sum(masses, axis))


def result(question: Question, log_weights: Array, law: Callable[..., Law] = token_law) -> Any:
    """The operation's result, from these weights."""
    refuted = (log_weights == -inf).all(axis=1, keepdims=True)
    if question.plan.in_logs:
        return np.where(refuted, nan, log_weights)
    weights = np.exp(log_weights[0]).tolist()
    if question.op != "action":
        if refuted:
            raise ImpossibleEvidence
        return weights
    tokens: dict[str, float] = {}
    for weight, chances in zip(weights, _laws(question, law), strict=True):
        for token, chance in chances.items() if weight else ():
            tokens[token] = tokens.get(token, 0) + weight * chance
    return {"tokens": tokens, "halt": 1 - sum(tokens.values())}


@lru_cache(maxsize=256)
def _laws(question: Question, law: Callable[..., Law]) -> list[dict[str, float]]:
    mixture, history, rule, agent = question.arguments
    if agent:
        raise NotImplementedError
    laws = (law(generator, rule) for generator in answers.resumed(mixture, history))
    return [{" ".join(token): float(p) for token, p in each.items()} for each in laws]


def giving(weigh: Callable[[EvidenceBatch], Array], ops: tuple[str, ...] = ROWS + BATCH) -> Form:
    """From the log weights."""
    return Form(ops, lambda question: result(question, weigh(question.evidence)))


def summing(total: Callable[[EvidenceBatch], Array], ops: tuple[str, ...] = ROWS + BATCH) -> Form:
    """From each hypothesis's total evidence."""
    return giving(lambda e: normalised(e.log_prior + total(e)), ops)


def totals(evidence: EvidenceBatch) -> Array:
    return np.asarray(evidence.terms.sum(axis=2))
