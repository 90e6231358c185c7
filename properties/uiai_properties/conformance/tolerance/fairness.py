"""Which requests any sound floating-point implementation can answer, and in good time.

KL jumps from finite to infinite with the last bit of a missing mass, and `large_deviations`
jumps at a tie. No tolerance covers a jump, so requests keep away from them.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np
from flint import fmpq

from uiai import evaluate
from uiai.generators.automata import Automaton
from uiai.inputs import Row
from uiai.inputs.arrays import Array
from uiai.model.agents import action_law
from uiai.model.divergence import tv
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import rational
from uiai.oracle.data import is_ratio, leaves
from uiai_properties.conformance.evidence import log_softmax
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.tolerance import margins

_SINGLE = 24
_PLAIN_MASS = Fraction(1, 1000)
_LEAST_MASS = Fraction(1, 10**11)  # doubles may take a missing mass up to 1e-12 for rounding
_ANSWER_BITS = 13_000  # Python will not print an integer of over 4,300 digits
_RUNS = 5000


def divergence(question: Question, bits: int) -> bool:
    def settled(law: Sequence[Fraction]) -> bool:
        missing = 1 - sum(law)
        least = _LEAST_MASS if bits > _SINGLE else _PLAIN_MASS
        return missing >= _PLAIN_MASS or (_binary(law, bits) and not 0 < missing < least)

    p, q = question.arguments
    infinite = any(a and not b for a, b in zip(p, q, strict=True))
    is_clear = infinite or 1 - sum(q) >= _PLAIN_MASS or (settled(p) and settled(q))
    return bool(p) and is_clear and _in_range(question, bits)


def weights(question: Question, bits: int) -> bool:
    whole = np.exp(question.evidence.log_prior).sum() < 1 + 1e-9
    return whole and _fair_belief(question, bits, question.exact.get("result", []))


def action(question: Question, bits: int) -> bool:
    law, (mixture, history, rule, agent) = question.exact["result"], question.arguments
    if agent:  # one that takes the likeliest jumps at a tie
        weights = np.exp(log_softmax(question.evidence.log_masses[0]))
        for chances in (weights, action_law(mixture, history, rule).values()):
            leaders = sorted(map(float, chances))[-2:]
            if len(leaders) == 2 and leaders[0] > 0.99 * leaders[1]:
                return False
    return _fair_belief(question, bits, [*law["tokens"].values(), law["halt"]])


def log_weigh(question: Question, _bits: int) -> bool:
    return "result" in question.exact


def logit_kl(question: Question, _bits: int) -> bool:
    """No KL is so small that rounding shows in it, nor infinite by a chance that may underflow."""
    target, policy = question.arguments
    is_lost = (policy == -inf) & (target > -inf)
    if is_lost.any() and (log_softmax(target)[is_lost] < -40).any():
        return False
    return bool((question.exact["result"].lower >= least_kl(target, policy)).all())


def least_kl(target: Array, policy: Array) -> Array:
    """For each row, a KL that single precision finds to well within 2%."""
    size = np.maximum(abs(target.max(axis=1)), abs(policy.max(axis=1)))
    return np.asarray(2e-4 + 4e-6 * target.shape[1] + 2e-5 * np.minimum(size, 1000))


def score(question: Question, _bits: int) -> bool:
    return bool(min(question.arguments[0].shape[1:]) > 1)


def _in_range(question: Question, bits: int) -> bool:
    ratios = filter(is_ratio, leaves(question.request)) if bits <= _SINGLE else ()
    return not any(0 < rational(text) < 1e-30 for text in set(ratios))


def _fair_belief(question: Question, bits: int, values: Iterable[Any]) -> bool:
    short = all(isinstance(x, fmpq) and x.height_bits() <= _ANSWER_BITS for x in values)
    steady = bits > _SINGLE or margins.drift(question.evidence, 2.0**-bits).max() <= 0.05
    return short and steady and _in_range(question, bits)


def _binary(chances: Iterable[Fraction], bits: int) -> bool:
    """Whether they add up without rounding, in any order."""
    return all(2**bits % chance.denominator == 0 for chance in chances)


def expectations(question: Question, bits: int) -> bool:
    instance = question.arguments[0]

    def rows_of(generator: Any) -> list[Row]:
        if isinstance(generator, Automaton):
            return [state.emit for state in generator.states.values()]
        # A learner may give any symbol any chance.
        return [Row(dict.fromkeys(instance.alphabet, Fraction(1, 3 * len(instance.alphabet))))]

    if not isinstance(instance.mu, Automaton) or instance.slots == inf:
        return False
    gate, world = instance.gate, rows_of(instance.mu)
    rows = [row for p in instance.hypotheses for row in rows_of(p.generator)]
    stops = [gate.prompt.stop, gate.action.stop]
    if not _binary([*stops, *(chance for row in world for chance in row.values())], 4):
        return False
    if _runs(instance, world, rows) > _RUNS or not _in_range(question, bits):
        return False
    halves = len(instance.hypotheses) == 1 and all(_binary(r.values(), 1) for r in rows + world)
    if halves and gate.prompt.max_length == gate.action.max_length == 1:  # nothing is rounded
        return True
    if any(sum(row.values()) < 1 for row in world):
        # The agent's chance of ⊥ is then divided by, and must not be lost in 1 − Σ.
        symbols = instance.slots * (gate.prompt.max_length + gate.action.max_length)
        in_class = instance.world_index is not None and instance.agent == "intervention"
        if not in_class or 4 * symbols > bits - 12:
            return False
    margin = Fraction(1, 2 ** (bits * 2 // 3))
    below, above = max(instance.epsilon - margin, Fraction(0)), instance.epsilon + margin
    near_ties = evaluate(instance).expected(lambda t, p: int(below < tv(t, p) <= above))
    return near_ties == 0


def _runs(instance: Instance, world: list[Row], rows: list[Row]) -> int:
    """A bound on the runs that a subject must list if it merges none."""

    def tokens(rule: TokenRule, rows: list[Row]) -> int:
        symbols = set[str]().union(*rows)
        going_on = len(symbols - {rule.end})
        lengths = range(rule.max_length - 1)
        early = sum(going_on**k for k in lengths) * (len(symbols) if rule.stop else bool(rule.end))
        return int(early + going_on ** (rule.max_length - 1) * len(symbols))

    gate = instance.gate
    slot = tokens(gate.prompt, world) * (tokens(gate.action, world) + tokens(gate.action, rows))
    return int(tokens(gate.action, rows) * slot**instance.slots)
