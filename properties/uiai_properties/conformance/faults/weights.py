"""Wrong ways to weigh the hypotheses. Each holds for every operation that weighs them."""

from collections.abc import Callable
from functools import lru_cache
from math import inf, log, nan
from typing import Any

import numpy as np

from uiai.errors import ImpossibleEvidence
from uiai.model.tokens import Law, token_law
from uiai.oracle import Question, answers
from uiai.oracle.data import Array
from uiai.oracle.evidence import Evidence, log_sum
from uiai_properties.conformance.faults.fault import Form, right

ROWS = ("weigh", "posterior", "action")
BATCH = ("log_weigh",)


def normalised(masses: Array, axis: Any = 1) -> Array:
    """Where all are refuted, they stay so."""
    return np.where(masses == -inf, masses, masses - log_sum(masses, axis))


def result(question: Question, log_weights: Array, law: Callable[..., Law] = token_law) -> Any:
    """The operation's result, from these weights."""
    refuted = (log_weights == -inf).all(axis=1, keepdims=True)
    if question.operation.in_logs:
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


def giving(weigh: Callable[[Evidence], Array], ops: tuple[str, ...] = ROWS + BATCH) -> Form:
    """From the log weights."""
    return Form(ops, lambda question: result(question, weigh(question.evidence)))


def summing(total: Callable[[Evidence], Array], ops: tuple[str, ...] = ROWS + BATCH) -> Form:
    """From each hypothesis's total evidence."""
    return giving(lambda e: normalised(e.log_prior + total(e)), ops)


def counting(counted: Callable[[Evidence], Array], ops: tuple[str, ...] = ROWS + BATCH) -> Form:
    """From the positions that count."""
    form = summing(lambda e: np.where(counted(e)[:, None], e.logs, 0).sum(axis=2), ops)
    return form._replace(masks=True)


def masks(*changes: Callable[[Array], Array], padded: bool = True) -> list[Form]:
    """From changes to the gate, [B, T]. With `padded`, also to the gate with padding marked."""
    return [form for change in changes for form in _masks(change)[: 4 if padded else 2]]


def _masks(change: Callable[[Array], Array]) -> list[Form]:
    def gate(own: Array) -> Array:
        return change(own) if own.size else own

    def segment(question: Question) -> Any:
        own = np.array([question.arguments[1]], dtype=bool)
        return right(question, gate=gate(own)[0].astype(int).tolist())

    return [
        counting(lambda e: e.attention & ~gate(e.gate)),
        Form(("segment",), segment),
        counting(lambda e: ~gate(~e.counted), BATCH),
        counting(lambda e: e.attention & ~gate(~e.counted), BATCH),
    ]


def before(gate: Array, first: Any) -> Array:
    """The gate of the position before, with this value for the first."""
    return np.concatenate([np.broadcast_to(first, (len(gate), 1)), gate[:, :-1]], axis=1) > 0


def after(gate: Array, last: Any) -> Array:
    return before(gate[:, ::-1], last)[:, ::-1]


def first_turn(gate: Array) -> Array:
    return np.asarray(gate & ((gate & ~before(gate, 0)).cumsum(axis=1) == 1))


def places(evidence: Evidence) -> Array:
    return np.arange(evidence.gate.shape[1])


def lengths(evidence: Evidence) -> Array:
    return np.asarray(evidence.attention.sum(axis=1, keepdims=True))


def totals(evidence: Evidence) -> Array:
    return np.asarray(evidence.terms.sum(axis=2))


def changing(logs: Callable[[Array], Array]) -> Form:
    """From other log chances than those given."""
    return summing(lambda e: totals(e._replace(logs=logs(e.logs))))


def own_zero(evidence: Evidence) -> Array:
    return np.asarray(((evidence.logs == -inf) & ~evidence.counted[:, None]).any(axis=2))


def when_refuted(instead: Callable[[Array], Array]) -> Form:
    def model(question: Question) -> Any:
        evidence = question.evidence
        if (evidence.log_masses > -inf).any():
            return right(question)
        return result(question, np.log(instead(np.exp(evidence.log_prior)))[None])

    return Form(ROWS, model)


def products(evidence: Evidence, as_nan: bool) -> Array:
    masses = np.log(np.exp(evidence.log_masses))
    lost = (masses == -inf).all() and (evidence.log_masses > -inf).any()
    return masses * nan if lost and as_nan else normalised(masses)


def rescaling(least: float, evidence: Evidence) -> Array:
    """Normalises at each step, and loses a weight that falls below `least`."""
    weights = evidence.log_prior[None]
    for step in np.moveaxis(evidence.terms[:, :, evidence.counted.any(axis=0)], 2, 0):
        weights = normalised(weights + step)
        weights[weights < log(least)] = -inf
    return normalised(weights)


def learning_from_own(question: Question) -> Any:
    turns = [turn | {"by": "world"} for turn in question.request["history"]]
    other = Question(question.request | {"history": turns})
    return result(
        other, normalised(other.evidence._replace(gate=question.evidence.gate).log_masses)
    )
