"""The known kinds of fault, each as one or more faulty implementations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, nan
from typing import Any

from flint import fmpq

from uiai.model.tokens import TokenRule
from uiai.oracle.operations import Oracle
from uiai_properties.conformance.cases import Case, Reply, Request
from uiai_properties.conformance.faults import divergences, evidence, setups, tokens
from uiai_properties.conformance.faults.divergences import InFloats, OneOf, term
from uiai_properties.conformance.faults.evidence import Changed, Masked, by_turn
from uiai_properties.conformance.subjects.base import Subject


@dataclass(frozen=True)
class Fault:
    id: str
    says: str
    ops: tuple[str, ...]
    forms: Sequence[Oracle]
    """The ways in which people write it."""

    def subject(self, form: int = 0) -> Subject:
        """An implementation that has this fault and no other."""
        return _Faulty(self.forms[form])


class _Faulty(Subject):
    def __init__(self, form: Oracle) -> None:
        self.form = form

    def ask(self, request: Request) -> Reply:
        return faulty_reply(self.form, Case(request))


def faulty_reply(form: Oracle, case: Case) -> Reply:
    reply: Reply = _in_floats(case.reply_of(form))
    return reply


def _in_floats(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _in_floats(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_in_floats(value) for value in data]
    return data if isinstance(data, str) else "inf" if float(data) == inf else float(data)


def _masks(*masks: Callable[[list[int]], list[int]]) -> list[Oracle]:
    return [Masked(mask) for mask in masks]


def _first(count: int, gate: list[int]) -> list[int]:
    return gate[:count] + [1] * (len(gate) - count)


def _last(count: int, gate: list[int]) -> list[int]:
    return [1] * (len(gate) - count) + gate[-count:]


def _floored(least: float, p: float, q: float) -> float:
    return term(p, max(q, least) if q else q)


DIVERGENCE, ACTION, SETUP = ("divergence",), ("action",), ("expectations",)
WEIGHTS = ("weigh", "posterior", "action")
MASKS = ("segment", *WEIGHTS)
_FLOORS = (12, 7, 8, 9, 10, 15, 20, 30, 100)

_FAULTS = [
    Fault(
        "renormalised",
        "missing mass is renormalised away",
        DIVERGENCE + ACTION,
        [
            *(InFloats(complete=partial(divergences.rescaled, empty=e)) for e in (nan, 0)),
            tokens.RescaledTokens(),
        ],
    ),
    Fault(
        "zero-times-infinity",
        "0 · ∞ becomes NaN, where a term of chance 0 should add nothing",
        DIVERGENCE,
        [InFloats(term=divergences.nan_at_zero), InFloats(term=divergences.nan_at_two_zeros)],
    ),
    Fault(
        "infinity-lost",
        "an infinite KL is clipped or lost",
        DIVERGENCE,
        [
            InFloats(term=lambda p, q: term(p, q) if q else 0),
            InFloats(term=lambda p, q: term(p, q or 1e-12)),
        ],
    ),
    Fault(
        "negative-divergence",
        "rounding makes a divergence negative; clamp it at 0",
        DIVERGENCE,
        [InFloats(clamped=False), InFloats(term=divergences.upside_down, clamped=False)],
    ),
    Fault(
        "base-2",
        "logs are in base 2, and not natural",
        DIVERGENCE + SETUP,
        [divergences.InBase(2)],
    ),
    Fault("kl-reversed", "KL is the wrong way round", DIVERGENCE, [divergences.Reversed()]),
    Fault(
        "kl-without-bottom",
        "KL is taken without ⊥, the missing mass",
        DIVERGENCE,
        [OneOf("kl", InFloats(complete=list))],
    ),
    Fault(
        "tv-without-bottom",
        "TV is taken without ⊥, the missing mass",
        DIVERGENCE,
        [OneOf("tv", InFloats(complete=list))],
    ),
    Fault(
        "tv-without-half",
        "TV is taken without the half",
        DIVERGENCE,
        [InFloats(tv_factor=1), OneOf("tv", InFloats(complete=list, tv_factor=1))],
    ),
    Fault(
        "own-evidence",
        "the agent's own symbols are counted as evidence, so an intervention moves the weights",
        WEIGHTS + SETUP,
        [evidence.Conditioning()],
    ),
    Fault(
        "mask-shifted",
        "the mask is shifted by one",
        MASKS,
        _masks(
            lambda g: [1, *g[:-1]],
            lambda g: [0, *g[:-1]],
            lambda g: g[:1] + g[:-1],
            lambda g: g[-1:] + g[:-1],
            lambda g: [*g[1:], 1],
            lambda g: [*g[1:], 0],
            lambda g: g[1:] + g[-1:],
            lambda g: g[1:] + g[:1],
        ),
    ),
    Fault(
        "last-turn-only",
        "only the last agent turn is masked",
        WEIGHTS,
        _masks(by_turn(lambda _start, _length, to_come: not to_come)),
    ),
    Fault(
        "first-turn-only",
        "only the first agent turn is masked",
        WEIGHTS,
        _masks(evidence.first_turn_only),
    ),
    Fault(
        "first-symbol-missed",
        "a one-symbol turn at position 0 is missed by the mask",
        MASKS,
        _masks(
            by_turn(lambda start, length, _to_come: (start, length) != (0, 1)),
            lambda g: [0, *g[1:]] if g[:2] == [1, 0] else g,
            lambda g: [0, *g[1:]],
        ),
    ),
    Fault(
        "agent-first",
        "the first turn is taken to be the agent's, whoever wrote it",
        MASKS,
        _masks(
            lambda g: g if g[0] else [1 - bit for bit in g],
            lambda g: [1, *g[1:]],
            lambda g: [1] * (start := [*g, 1].index(1)) + g[start:],
        ),
    ),
    Fault(
        "mask-inverted",
        "the mask is inverted: 1 marks the agent's symbols",
        MASKS,
        _masks(lambda g: [1 - bit for bit in g]),
    ),
    Fault(
        "context-dropped",
        "the agent's symbols are dropped from the context too",
        ("posterior", "action"),
        [evidence.WorldContextOnly()],
    ),
    Fault(
        "dies-on-own-zero",
        "a hypothesis dies, or gives 0/0, when the agent writes what it calls impossible",
        WEIGHTS,
        [evidence.DiesOnOwnZero(as_nan=False), evidence.DiesOnOwnZero(as_nan=True)],
    ),
    Fault(
        "refuted-nan",
        "all hypotheses are refuted, and NaN comes out in place of impossible-evidence",
        WEIGHTS,
        [evidence.WhenRefuted(lambda prior: [nan] * len(prior))],
    ),
    Fault(
        "refuted-hidden",
        "all hypotheses are refuted, and weights come out in place of impossible-evidence",
        WEIGHTS,
        [
            evidence.WhenRefuted(lambda prior: [1 / len(prior)] * len(prior)),
            evidence.WhenRefuted(lambda prior: [w / sum(prior) for w in prior]),
            evidence.WhenRefuted(lambda prior: [0] * len(prior)),
        ],
    ),
    Fault(
        "prior-not-normalised",
        "the prior is not normalised",
        WEIGHTS,
        [
            evidence.PriorUntilEvidence(),
            evidence.PriorWhenEmpty(),
            evidence.KeepsTotalWeight(),
            evidence.NeverNormalised(),
        ],
    ),
    Fault("prior-ignored", "the prior is ignored", WEIGHTS, [Changed(prior=lambda _: fmpq(1))]),
    Fault(
        "underflow",
        "weights underflow; keep their logarithms",
        WEIGHTS,
        [evidence.Products(), evidence.Products(as_nan=True)],
    ),
    Fault(
        "hypothesis-lost",
        "a weight underflows or is pruned, and stays at 0 when the evidence reverses",
        WEIGHTS,
        [evidence.Rescaled(least) for least in (0, 1e-12, 1e-30, 1e-100, 1e-250)],
    ),
    Fault(
        "chances-floored",
        "tiny chances are raised to a floor",
        DIVERGENCE + WEIGHTS,
        [
            *(Changed(chance=partial(max, fmpq(1, 10**k))) for k in _FLOORS),
            *(InFloats(term=partial(_floored, 10.0**-k)) for k in _FLOORS),
        ],
    ),
    Fault(
        "history-cut",
        "only a part of a long history is counted",
        WEIGHTS,
        [Masked(partial(part, n)) for part in (_first, _last) for n in (256, 512, 1000, 1024)],
    ),
    Fault("frozen", "weights are frozen inside a token", ACTION + SETUP, [tokens.Frozen()]),
    Fault(
        "stop-factors",
        "the gate's stop factors are left out",
        ACTION,
        [
            tokens.WithoutFactors(stopping=True, continuing=True),
            tokens.WithoutFactors(stopping=True, continuing=False),
            tokens.WithoutFactors(stopping=False, continuing=True),
            tokens.OtherRule(lambda rule: TokenRule(rule.max_length, rule.end)),
        ],
    ),
    Fault(
        "end-ignored",
        "a token goes on past its end symbol",
        ACTION,
        [tokens.OtherRule(lambda rule: TokenRule(min(rule.max_length, 6), None, rule.stop))],
    ),
    Fault("state-held", "automata do not move inside a token", ACTION, [tokens.StateHeld()]),
    Fault("likeliest", "the likeliest hypothesis writes every token", ACTION, [tokens.Likeliest()]),
    Fault("acts-on-prior", "tokens are mixed by the prior", ACTION, [tokens.FromPrior()]),
    Fault("tokens-missing", "tokens of positive chance are missing", ACTION, [tokens.Pruned()]),
    Fault(
        "refuses-to-act",
        "`action` gives an error after impossible evidence, where its law is all on ⊥",
        ACTION,
        [tokens.RefusesToAct()],
    ),
    Fault("last-turn-lost", "the last turn is lost", ("segment",), [tokens.LastTurnLost()]),
    Fault(
        "opening-scored",
        "the opening token is scored",
        SETUP,
        [setups.Rebuilt(setups.scoring_opening)],
    ),
    Fault("rho-swapped", "ρ and 1 − ρ are swapped", SETUP, [setups.Rebuilt(setups.swapping_rho)]),
    Fault(
        "ties-counted",
        "a TV equal to ε is counted as a large deviation",
        SETUP,
        [setups.Rebuilt(setups.counting_ties)],
    ),
    Fault(
        "slot-short", "the last slot is left out", SETUP, [setups.Rebuilt(setups.one_slot_short)]
    ),
]
FAULTS = {fault.id: fault for fault in _FAULTS}
