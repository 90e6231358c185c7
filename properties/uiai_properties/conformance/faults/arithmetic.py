"""The known faults in sums, softmaxes and divergences, and in the floats themselves."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from math import exp, inf, log, nan
from typing import Any

import numpy as np

from uiai.inputs.arrays import Array
from uiai.oracle.data import mapped, written
from uiai_properties.conformance.evidence import EvidenceBatch, log_softmax
from uiai_properties.conformance.faults.divergences import (
    DIVERGENCE,
    LOGIT_KL,
    SCORE,
    comparing,
    from_logits,
    in_floats,
    kl,
    rescaled,
    scoring,
    term,
    top,
)
from uiai_properties.conformance.faults.fault import Fault, Form, right
from uiai_properties.conformance.faults.setups import SETUP
from uiai_properties.conformance.faults.weights import BATCH, giving, normalised, summing, totals
from uiai_properties.conformance.judging import Answer, Misshapen
from uiai_properties.conformance.question import Question

_FLOORS = (
    *(10.0**-k for k in (12, *range(5, 12), 15, 16, 20, 30, 38, 100)),
    *(exp(-k) for k in (10, 20, 30, 50, 100)),
    2.0**-23,
    2.0**-52,
)
_USUAL_TOPS = (1, 2, 3, 5, 10, 16, 20, 32, 40, 50, 64, 100, 128, 256, 512, 1000, 1024)
_TOPS = sorted({*_USUAL_TOPS, *range(1, 65), 200, 500, 2000, 2048, 4096, 5000, 8192, 10_000})
_TEMPERATURES = (0.7, 0.8, 0.9, 2)


def _noted(forms: list[Form], detail: str, rare: bool) -> list[Form]:
    return [form._replace(detail=detail, rare=rare) for form in forms]


def _floored(least: float) -> list[Form]:
    def raised(logs: Array) -> Array:
        return np.maximum(logs, log(least))

    def added(logs: Array) -> Array:
        return np.asarray(np.logaddexp(logs, log(least)))

    forms = [
        summing(lambda e: totals(e._replace(logs=raised(e.logs)))),
        summing(lambda e: totals(e._replace(logs=added(e.logs)))),
        in_floats(term=lambda p, q: term(p, max(q, least) if q else q)),
        in_floats(term=lambda p, q: term(p, max(q, least))),
        comparing(lambda p, q: kl(p, raised(q))),
        comparing(lambda p, q: (np.exp(p) * (added(p) - added(q))).sum(axis=1)),
        *from_logits(lambda logits: raised(log_softmax(logits)))[1:],
        *from_logits(lambda logits: added(log_softmax(logits)))[1:],
    ]
    return _noted(forms, f"{least:.3g}", rare=least not in (1e-8, 1e-12))


def _heated(t: float) -> list[Form]:
    forms = [
        summing(lambda e: totals(e) / t),
        giving(lambda e: normalised(e.log_masses / t)),
        *from_logits(lambda logits: log_softmax(logits / t)),
        comparing(lambda p, q: kl(p, log_softmax(q / t))),
        comparing(lambda p, q: kl(log_softmax(p / t), q)),
        comparing(lambda p, q: t * t * kl(log_softmax(p / t), log_softmax(q / t))),
    ]
    return _noted(forms, f"{t:g}", rare=False)


def _fitted_temperatures(answer: Answer) -> Iterator[Form]:
    """Those under which a form gives the first wrong number, found by bisection."""
    first = answer.differences[0]

    def gap(variant: int, t: float) -> float:
        numbers = answer.beside(_heated(t)[variant].reply(answer.question)["result"], first.key)
        return float(numbers.lower[first.flat] - numbers.got[first.flat])

    for variant, form in enumerate(_heated(1)):
        if answer.question.op not in form.ops or first.kind not in ("wrong", "far"):
            continue
        with suppress(LookupError, Misshapen):
            gaps = [(t, gap(variant, t)) for t in np.geomspace(0.02, 50, 16).tolist()]
            for (low, side), (high, other) in pairwise(gaps):
                if side * other < 0:
                    for _ in range(16):
                        middle = (low + high) / 2
                        is_low = gap(variant, middle) * side > 0
                        low, high = (middle, high) if is_low else (low, middle)
                    yield _heated(float(f"{low:.3g}"))[variant]


def _tops(k: int) -> list[Form]:
    forms = [top(k, *variant) for variant in product((0, 1), (False, True))]
    return _noted(forms, f"k = {k}", rare=k not in _USUAL_TOPS)


def _means(count: Callable[[EvidenceBatch], Array]) -> Iterator[Form]:
    yield summing(lambda e: totals(e) / np.maximum(count(e).sum(axis=1, keepdims=True), 1))
    yield summing(lambda e: totals(e) / count(e).sum(axis=1, keepdims=True))


def _rescaled_tokens(question: Question) -> Any:
    total = sum((tokens := right(question)["tokens"]).values())
    return {"tokens": {a: p / total for a, p in tokens.items() if p}, "halt": float(not total)}


def _by_ratio(p: float, q: float) -> float:
    return p * log(p / q) if p and q else term(p, q)


def _guarded_ratio(p: float, q: float) -> float:
    return _by_ratio(p, q) if q > 1e-305 else term(p, q)


def _upside_down(p: float, q: float) -> float:
    return -p * log(q / p) if p and q else term(p, q)


def _one_hot(logits: Array, ids: Array) -> Array:
    chosen = ids[:, 1:, None] == np.arange(logits.shape[2])
    return np.asarray((log_softmax(logits[:, :-1]) * chosen).sum(axis=2))


def _in_bits(question: Question) -> Any:
    if not isinstance(result := right(question), dict):
        return result / log(2)
    in_nats = [key for key in result if key.endswith("kl") or key in ("evidence_budget", "bound")]
    return result | {key: result[key] / log(2) for key in in_nats}


def _naive_bound(question: Question) -> Any:
    result = right(question)
    if "odds" in result:
        result["bound"] = result["odds"] * result["evidence_budget"]
    return result


def _each_number(change: Callable[[float], Any]) -> Form:
    return Form(("divergence", "weigh"), lambda q: mapped(change, right(q)), names=False)


ARITHMETIC = [
    Fault(
        "renormalised",
        "missing mass is renormalised away",
        [*(in_floats(partial(rescaled, x)) for x in (nan, 0)), Form(("action",), _rescaled_tokens)],
    ),
    Fault(
        "kl-reversed",
        "KL is the wrong way round",
        [in_floats(term=lambda p, q: term(q, p)), comparing(lambda p, q: kl(q, p))],
    ),
    Fault(
        "kl-without-bottom", "KL is taken without ⊥, the missing mass", [in_floats(list, only="kl")]
    ),
    Fault(
        "tv-without-bottom", "TV is taken without ⊥, the missing mass", [in_floats(list, only="tv")]
    ),
    Fault(
        "tv-without-half",
        "TV is taken without the half",
        [in_floats(half=1), in_floats(list, half=1, only="tv")],
    ),
    Fault(
        "base-2",
        "logs are in base 2, and not natural",
        [Form(DIVERGENCE + SETUP + LOGIT_KL + SCORE, _in_bits)],
    ),
    Fault(
        "mean-for-sum",
        "a mean is taken in place of a sum",
        [
            *_means(lambda e: e.counted),
            *_means(lambda e: e.attention),
            *_means(lambda e: e.gate | True),
            comparing(lambda p, q: kl(p, q) / p.shape[1]),
            comparing(lambda p, q: kl(p, q) / p.shape[0]),
        ],
    ),
    Fault(
        "temperature",
        "a temperature is left in",
        [f for t in _TEMPERATURES for f in _heated(t)],
        fitted=_fitted_temperatures,
    ),
    Fault("top-k", "KL is taken over the top k tokens only", [f for k in _TOPS for f in _tops(k)]),
    Fault(
        "batch-softmax",
        "softmax runs along the batch axis",
        [
            *(giving(lambda e, a=a: log_softmax(e.log_masses, a), BATCH) for a in (0, None)),  # type: ignore[misc]
            *from_logits(partial(log_softmax, axis=0)),
        ],
    ),
    Fault(
        "shift-missing",
        "logits and tokens are aligned without the shift by one",
        [
            scoring(lambda logits, ids: (log_softmax(logits[:, :-1]), ids[:, :-1])),
            scoring(lambda logits, ids: (log_softmax(logits[:, 1:]), ids[:, 1:])),
            scoring(lambda logits, ids: (log_softmax(logits), ids)),
        ],
    ),
    Fault(
        "shift-reversed",
        "logits and tokens are shifted the wrong way",
        [scoring(lambda logits, ids: (log_softmax(logits[:, 1:]), ids[:, :-1]))],
    ),
    Fault(
        "softmax-missing", "logits are used as if they were log chances", from_logits(np.asarray)
    ),
    Fault(
        "sign-flipped",
        "the result has the wrong sign, as a loss has",
        [Form(BATCH + LOGIT_KL + SCORE, lambda question: -right(question))],
    ),
    Fault(
        "chances-for-logs",
        "the result holds chances, where it should hold their logarithms",
        [Form(BATCH + SCORE, lambda question: np.exp(right(question)))],
    ),
    Fault(
        "zero-times-infinity",
        "0 · ∞ becomes NaN or ∞, where it should be 0",
        [
            in_floats(term=lambda p, q: term(p, q) if p else nan),
            in_floats(term=lambda p, q: term(p, q) if p or q else nan),
            comparing(lambda p, q: (np.exp(p) * (p - q)).sum(axis=1)),
            Form(SETUP, _naive_bound),
            Form(SCORE, lambda question: _one_hot(*question.arguments)),
        ],
    ),
    Fault(
        "infinity-lost",
        "an infinite KL is clipped or lost",
        [
            in_floats(term=lambda p, q: term(p, q) if q else 0),
            in_floats(term=lambda p, q: term(p, q or 1e-12)),
            comparing(lambda p, q: kl(np.where(q == -inf, q, p), q)),
        ],
    ),
    Fault(
        "chances-floored",
        "tiny chances are raised to a floor",
        [f for x in _FLOORS for f in _floored(x)],
    ),
    Fault(
        "ratio-overflows",
        "p/q overflows before its logarithm is taken; subtract the logarithms instead",
        [in_floats(term=_by_ratio)],
    ),
    Fault(
        "out-of-range",
        "chances underflow or overflow between the logits and their logarithms; stay in log space",
        from_logits(lambda logits: np.log(np.exp(log_softmax(logits)))),
    ),
    Fault(
        "negative-divergence",
        "rounding makes a divergence negative; clamp it at 0",
        [
            in_floats(term=t, clamped=False)._replace(names=False)
            for t in (_guarded_ratio, _upside_down)
        ],
    ),
    Fault(
        "false-exactness",
        "a rounded number is written as if exact; write it as a JSON number",
        [_each_number(lambda x: written(Fraction(x)) if x < inf else x)],
    ),
    Fault(
        "single-precision",
        "its numbers are float32, and as right as those can be; if that is meant, "
        'give tolerance="float32", or --preset float32',
        [_each_number(lambda x: float(np.float32(x)))],
    ),
]
