"""Checks of the claims on masses and on single laws, by the plain definitions."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod
from typing import Any

from uiai import (
    Mixture,
    PrefixRule,
    Real,
    System,
    TokenRule,
    Transcript,
    Turn,
    complete,
    counterfactual_action,
    interventional_mass,
    kl,
    mass,
    prefix_mass,
    segment,
    third_party_action,
    token_law,
    tv,
)
from uiai.inputs import Token
from uiai.model.agents import symbol_law
from uiai.model.divergence import half_l1, missing_mass
from uiai.model.history import History, gate_sequence, stream
from uiai.model.interaction import GateRule
from uiai.model.mixture import likelihood
from uiai.model.runs import Moment
from uiai.model.schedule import SLOT
from uiai.model.semimeasure import resume, row
from uiai.model.tokens import block_law
from uiai.numbers.rational import ZERO
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison, NothingToJudge

_CHAINS = 3


def completion(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        for law in (moment.shown.target, moment.shown.policy):
            yield Comparison(0, "<=", missing_mass(law), moment.history)


def mixture_semimeasure(case: Case) -> Iterator[Comparison]:
    yield Comparison(mass(case.instance.hypotheses, ()), "<=", 1, ())
    mixture = case.sample.hypotheses
    for x, history in _streams(case).items():
        longer = sum(mass(mixture, (*x, symbol)) for symbol in case.sample.alphabet)
        yield Comparison(longer, "<=", mass(mixture, x), history)


def dominance(case: Case) -> Iterator[Comparison]:
    mixture = case.sample.hypotheses
    for x, history in _streams(case).items():
        heaviest = max(p.weight * prefix_mass(p.generator, x) for p in mixture)
        yield Comparison(heaviest, "<=", mass(mixture, x), history)


def interventional_dominance(case: Case) -> Iterator[Comparison]:
    """On the sampled histories, and on the last one's first symbols under every gate sequence."""
    mixture = case.sample.hypotheses
    x = stream(case.moments[-1].history)[:3]
    regated = [segment(x, gate) for gate in product((0, 1), repeat=len(x))]
    for history in [*(moment.history for moment in case.moments), *regated]:
        heaviest = max(p.weight * likelihood(p.generator, history) for p in mixture)
        yield Comparison(heaviest, "<=", interventional_mass(mixture, history), history)


def total_variation(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        gap = largest_gap(complete(moment.shown.target), complete(moment.shown.policy))
        yield Comparison(gap, "==", moment.shown.tv, moment.history)


def largest_gap(p: dict[Any, Fraction], q: dict[Any, Fraction]) -> Fraction:
    """sup |p(E) − q(E)|: over all events if they are few, else over the two that can reach it."""
    gaps = [p.get(z, ZERO) - q.get(z, ZERO) for z in {**p, **q}]
    if len(gaps) > 5:
        gaps = [sum((g for g in gaps if g > 0), ZERO), sum((g for g in gaps if g < 0), ZERO)]
    return max(abs(sum(e, ZERO)) for k in range(len(gaps) + 1) for e in combinations(gaps, k))


def gibbs(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        laws = moment.shown
        yield Comparison(0, "==" if laws.target == laws.policy else "<", laws.kl, moment.history)


def chain_rule(case: Case) -> Iterator[Comparison]:
    """For the next few symbols, as the world and as the agent's mixture would go on."""
    length = _chain_length(case)
    note = f"over the next {length} symbols" if length > 1 else "over the next symbol"
    for moment in case.moments[:_CHAINS]:
        world, now = moment.mu, moment.belief
        sequences = token_law(world, TokenRule(length))
        # A world that is not an automaton is known to be a measure only where runs take it.
        if now is None or (missing_mass(sequences) and case.meets("world-is-measure")):
            continue
        prefixes = [(), *(x for k in range(1, length) for x in token_law(world, TokenRule(k)))]
        one_step = Real.sum(
            kl(row(world, resume(world, x).start), symbol_law(now, x)) * prefix_mass(world, x)
            for x in prefixes
        )
        whole = kl(
            sequences, {x: mass(now, x) for x in product(case.sample.alphabet, repeat=length)}
        )
        yield Comparison(whole, "==", one_step, moment.history, note=note)


def _chain_length(case: Case) -> int:
    size = len(case.sample.alphabet)
    return 3 if size <= 2 else 2 if size <= 30 else 1


def chain_rule_reach(case: Case) -> str:
    return f"{_chain_length(case)} symbols on from {case.sampled(_CHAINS)}"


def pinsker(case: Case, constant: Fraction = Fraction(2)) -> Iterator[Comparison]:
    for moment in case.moments:
        yield Comparison(constant * moment.shown.tv**2, "<=", moment.shown.kl, moment.history)


def segmentation(case: Case) -> Iterator[Comparison]:
    for history in (moment.history for moment in case.moments):
        symbols, gate = stream(history), gate_sequence(history)
        turns = segment(symbols, gate)
        faults = [
            any(turn.by != "agent" for turn in turns[:1]),
            any(first.by == second.by for first, second in pairwise(turns)),
            (stream(turns), gate_sequence(turns)) != (symbols, gate),
        ]
        note = "where the left side counts how many of the three conditions the tokens break"
        yield Comparison(sum(faults), "==", 0, history, note=note)


def actions_are_not_evidence(case: Case) -> Iterator[Comparison]:
    """Also for tokens that no hypothesis would write."""
    for moment in case.moments:
        before = _weights(moment)
        symbols = [(symbol,) for symbol in case.sample.alphabet[:2]]
        for token in dict.fromkeys([*symbols, *list(moment.shown.policy)[:2]]):
            history = (*moment.history, Turn("agent", token))
            after = _weights(replace(moment, history=history))
            between = "the posteriors before and after the agent's last token"
            yield _same_law(before, after, history, between)


def posterior_sampling(case: Case) -> Iterator[Comparison]:
    for moment in case.moments:
        if moment.belief is not None:
            yield from _three_readings(moment, moment.belief)


def _three_readings(moment: Moment, now: Mixture) -> Iterator[Comparison]:
    def gate_factors(token: Token) -> Fraction:
        goes_on = (1 - moment.rule(token[:k]) for k in range(1, len(token)))
        return prod(goes_on, start=moment.rule(token))

    by_symbol = block_law(lambda prefix: symbol_law(now, prefix), moment.rule)
    one_hypothesis = {token: mass(now, token) * gate_factors(token) for token in by_symbol}
    for law, how in ((by_symbol, "symbol by symbol"), (one_hypothesis, "of one drawn hypothesis")):
        yield _same_law(moment.shown.policy, law, moment.history, f"P and the law {how}")


def counterfactual_is_third_party(case: Case) -> Iterator[Comparison]:
    slots = [moment for moment in case.moments if moment.stage is SLOT]
    if not slots and case.is_complete:
        raise NothingToJudge("needs a slot, and no run reaches one")
    for moment in slots:
        past = Transcript(gate_sequence(moment.history), stream(moment.history))
        length = moment.rule.max_length
        counterfactual = counterfactual_action(_system(moment, on_demand=True), past, length)
        third_party = third_party_action(_system(moment, on_demand=False), past, length)
        yield _no_distance(half_l1(counterfactual, third_party), moment.history, "the two laws")


def _system(moment: Moment, on_demand: bool) -> System:
    """The standard setup from this moment on, where a learner has already taken in the history."""
    mu, written = resume(moment.mu, (), on_demand), len(stream(moment.history))
    world = PrefixRule(lambda x: row(mu, resume(mu, x[written:]).start))
    return System(_ending_by(moment.rule), world, world)


def _ending_by(rule: TokenRule) -> GateRule:
    """A gate that can pass to the agent anywhere, and then follows the token rule."""

    def gate(bits: tuple[int, ...], symbols: Token) -> Fraction:
        last = segment(symbols, bits)[-1]
        return 1 - rule(last.symbols) if last.by == "agent" else Fraction(1, 2)

    return gate


def _same_law(
    p: dict[Any, Fraction], q: dict[Any, Fraction], history: History, between: str
) -> Comparison:
    return _no_distance(ZERO if p == q else tv(p, q), history, between)


def _no_distance(distance: Fraction, history: History, between: str) -> Comparison:
    note = f"where the left side, which should be 0, is the TV distance between {between}"
    return Comparison(distance, "==", 0, history, note=note)


def _streams(case: Case) -> dict[Token, History]:
    return {stream(moment.history): moment.history for moment in case.moments}


def _weights(moment: Moment) -> dict[str, Fraction]:
    return {p.name: p.weight for p in moment.belief or ()}
