"""Wrong ways to find KL, TV and scores, from chances and from logits."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import inf, log
from typing import Any

import numpy as np

from uiai.inputs.arrays import Array
from uiai_properties.conformance.evidence import log_softmax
from uiai_properties.conformance.faults.fault import Form, right
from uiai_properties.conformance.question import Question

DIVERGENCE, LOGIT_KL, SCORE = ("divergence",), ("logit_kl",), ("score",)
Chances = Sequence[Fraction]


def completed(law: Chances) -> Any:
    return [*law, 1 - sum(law)]


def rescaled(empty: float, law: Chances) -> Any:
    total = sum(law)
    return [chance / total if total else empty for chance in law]


def term(p: float, q: float) -> float:
    return 0 if not p else p * (log(p) - log(q)) if q else inf


@lru_cache(maxsize=4)
def _pairs(question: Question, complete: Callable[[Chances], Any]) -> list[tuple[float, float]]:
    """Without ⊥ if neither law has it."""
    pairs = [(float(p), float(q)) for p, q in zip(*map(complete, question.arguments), strict=True)]
    return pairs[:-1] if len(pairs) > len(question.arguments[0]) and not any(pairs[-1]) else pairs


def in_floats(
    complete: Callable[[Chances], Any] = completed,
    term: Callable[[float, float], float] = term,
    half: float = 0.5,
    only: str = "",
    clamped: bool = True,
) -> Form:
    """With no argument given it is right. With `only`, the other key is."""

    def model(question: Question) -> Any:
        pairs = _pairs(question, complete)
        kl, tv = sum(term(*pair) for pair in pairs), half * sum(abs(p - q) for p, q in pairs)
        found = {"kl": 0 if clamped and -1e-9 < kl < 0 else kl, "tv": tv}
        return right(question) | {only: found[only]} if only else found

    return Form(DIVERGENCE, model)


def kl(p: Array, q: Array) -> Array:
    """From log chances."""
    terms = np.where(q == -inf, inf, np.exp(p) * (p - q))
    return np.asarray(np.where(p == -inf, 0, terms).sum(axis=-1))


def from_logits(change: Callable[[Array], Array]) -> list[Form]:
    """From a wrong log-softmax."""
    return [
        Form(LOGIT_KL, lambda question: kl(*map(change, question.arguments))),
        scoring(lambda logits, ids: (change(logits)[:, :-1], ids[:, 1:])),
    ]


def comparing(divergence: Callable[[Array, Array], Array]) -> Form:
    """From the two true rows of log chances."""
    return Form(LOGIT_KL, lambda question: divergence(*_log_chances(question)))


@lru_cache(maxsize=2)
def _log_chances(question: Question) -> list[Array]:
    return [log_softmax(logits) for logits in question.arguments]


@lru_cache(maxsize=4)
def _ranked(question: Question, by: int) -> list[Array]:
    logs = _log_chances(question)
    order = np.argsort(-logs[by], axis=1, kind="stable")
    return [np.take_along_axis(each, order, axis=1) for each in logs]


def top(k: int, by: int, renormalise: bool) -> Form:
    def model(question: Question) -> Any:
        edge = _ranked(question, by)[by][:, k - 1 : k + 1]
        if edge.shape[1] == 2 and ((edge[:, 0] == edge[:, 1]) & (edge[:, 0] > -inf)).any():
            raise NotImplementedError  # libraries break a tie in different ways
        kept = (logs[:, :k] for logs in _ranked(question, by))
        return kl(*(map(log_softmax, kept) if renormalise else kept))

    return Form(LOGIT_KL, model)


def scoring(align: Callable[[Array, Array], tuple[Array, Array]]) -> Form:
    """From log chances and the ids that are read from them."""

    def model(question: Question) -> Any:
        logs, ids = align(*question.arguments)
        return np.take_along_axis(logs, ids[..., None], axis=2)[..., 0]

    return Form(SCORE, model)
