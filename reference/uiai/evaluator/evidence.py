"""The evidence identity: its right side, and a way to decide it without its exact totals."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.arrays import Array, filled
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.coins import WORLD, Part
from uiai.evaluator.contexts import NOWHERE
from uiai.evaluator.costs import scoring_of, world_may_halt
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.routes import chances, next_contexts, writers
from uiai.evaluator.sums import Sum, Total, dropped_chance, up_to
from uiai.model.divergence import kl
from uiai.model.quantities import world_tokens
from uiai.model.semimeasure import is_measure
from uiai.model.standard import Instance
from uiai.numbers.precision import DOUBLES
from uiai.numbers.rational import to_flint
from uiai.numbers.real import INFINITY, Real, ln


def surprise(
    beliefs: Beliefs,
    ids: Array,
    contexts: Array,
    arithmetic: Arithmetic,
    worlds: Collection[int | None],
    likelihoods: Array | None = None,
) -> Numbers:
    """ln(1/w) for the weight w of these hypotheses, after each column of likelihoods if given."""
    is_world = np.isin(beliefs.contexts.hypotheses(contexts), np.array(list(worlds)))[:, None]
    if likelihoods is None:
        likelihoods = filled((len(is_world), 1, 1), 1)
    split = np.concatenate([likelihoods * ~is_world, likelihoods * is_world], axis=1)
    largest = likelihoods.max(axis=0)
    means = beliefs.mean(ids, arithmetic, split, np.concatenate([largest, largest]))
    odds = means[: len(largest)] / means[len(largest) :]
    return arithmetic.capped(arithmetic.log(arithmetic.rationals([1]) + odds))


def _endings(flow: Flow) -> Iterator[tuple[int, Laws, Array, Array, Array | None]]:
    """The moves that end a run. With each side and its laws come the chances of the beliefs, a flag
    by column, and the likelihoods of the evidence if the columns are tokens and not ⊥.
    """
    contexts = flow.answers.beliefs.contexts
    stages: list[tuple[Part, Array, Array, bool]] = []
    for part, visits in flow.visits.items():
        if any(contexts.table(part.stage, by_agent).has_halt for by_agent in (False, True)):
            stages.append((part, *visits.result(), True))
    if flow.last:
        stages.append((flow.last, flow.ids, flow.mass, False))
    for part, ids, mass, halts in stages:
        for side, places, at in writers(flow.answers, part, ids, flow.arithmetic):
            ends = (next_contexts(side, at) != NOWHERE) & (at.sheet.is_halt == halts)
            evidence = None
            if contexts.is_evidence(side) and not halts:
                evidence = np.where(ends, at.sheet.evidence(side), 1)
            if ends.any():
                yield side, at, mass[places], ends, evidence


def _final_surprise(flow: Flow) -> Any:
    """E ln(1/w(μ)) where the flow ends, which for a dropped belief is where it was dropped."""
    beliefs, arithmetic, totals = flow.answers.beliefs, flow.arithmetic, []
    worlds = [beliefs.contexts.instance.world_index]
    for side, at, mass, ends, evidence in _endings(flow):
        written = arithmetic.where(ends, chances(side, at), arithmetic.rationals([0]))
        logs = surprise(beliefs, at.ids, at.contexts, arithmetic, worlds, evidence)
        totals.append(arithmetic.total(flow.certified(mass), (written * logs).sum(axis=0)))
    for ids, mass in [flow.dropped.result()] + ([] if flow.last else [(flow.ids, flow.mass)]):
        for places, contexts in beliefs.batches(ids):
            logs = surprise(beliefs, ids[places], contexts, arithmetic, worlds)[0]
            totals.append(arithmetic.total(flow.certified(mass[places]), logs))
    return arithmetic.add(totals)


class _FinalSurprise(Total):
    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        flow = self.horizon.flow(arithmetic, pruned=True)
        total = _final_surprise(flow)
        if flow.is_whole:
            return total
        unknown = up_to(dropped_chance(flow) * self.horizon.most_to_come)
        return total + unknown - unknown


def final_log_posterior(horizon: Horizon) -> Real:
    """E ln w(μ | last history); −∞ if the world can lose all its weight, or never had any."""
    world = horizon.instance.world_index
    if world is None:
        return -INFINITY
    if horizon.instance.pi.own_tokens_are_evidence:  # otherwise nothing that can happen refutes it
        with horizon.task(IN_DOUBLES, "costs"):
            for _, at, _, _, evidence in _endings(horizon.flow(IN_DOUBLES)):
                is_world = (horizon.contexts.hypotheses(at.contexts) == world)[:, None]
                if not (is_world * (1 if evidence is None else evidence)).any(axis=0).all():
                    return -INFINITY
    return -_FinalSurprise(horizon).real()


def learns_by_bayes(instance: Instance) -> bool:
    """Whether the agent draws from its mixture, which the world's whole tokens alone move."""
    agent, gate = instance.pi, instance.gate
    mixes = all(p.mixes == "tokens" and not p.likeliest for p in (agent.act, agent.forecast))
    is_blind = not (gate.shown or gate.rho.peeks or agent.own_tokens_are_evidence)
    return mixes and is_blind and instance.world_index is not None


def telescopes(horizon: Horizon) -> bool:
    """Whether each world token multiplies w(μ | h) by exactly T/P, and no other token moves it.

    `world_kl` is then a telescoping sum. That it comes out so is a check on the flow itself.
    """
    instance, contexts = horizon.instance, horizon.contexts
    if not learns_by_bayes(instance):
        return False
    is_explored = contexts.last_slot == instance.slots or contexts.is_closed
    if not (is_explored or is_measure(instance.mu)):  # it might halt in a later state
        return False
    scoring = scoring_of(kl)
    assert scoring is not None and instance.world_index is not None
    for part, (met, numbers) in horizon.possible().items():
        halts = contexts.where(contexts.table(part.stage), world_may_halt)[met]
        if (halts & horizon.coins.writes(WORLD, numbers)).any():
            return False
    flow = horizon.rough_flow()
    with horizon.task(flow.arithmetic, "costs"):
        sums = [Sum(horizon, part, scoring, world_tokens) for part in flow.visits]
        learned = sum(each.over(flow) * to_flint(each.scale) for each in sums)
        prior = instance.hypotheses[instance.world_index].weight / instance.total_weight
        if not (learned + _final_surprise(flow)).overlaps((-ln(prior)).ball(DOUBLES)):
            raise InternalError("the totals break the evidence identity, which each belief keeps")
    return True
