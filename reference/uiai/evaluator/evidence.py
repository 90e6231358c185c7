"""The evidence identity: its right side, and a way to decide it without its exact totals."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import repeat
from operator import mul
from typing import Any

import numpy as np

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.arrays import Array, padded
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.coins import WORLD
from uiai.evaluator.costs import scoring_of
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import Laws
from uiai.evaluator.routes import chances, next_contexts, writers
from uiai.evaluator.sheets import NOWHERE, Sheet
from uiai.evaluator.states import Vector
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
    worlds: Collection[int | None],
    ids: Array,
    contexts: list[int],
    arithmetic: Arithmetic,
    evidence: list[Sequence[Vector]] | None = None,
) -> Numbers:
    """ln(1/w) for the weight w of these hypotheses; by column, if each context's evidence is given.

    A column that would refute them leaves the weights as they are, since it must have no chance.
    """
    height, rows = max(map(len, evidence)) if evidence else 1, []
    for context, given in zip(contexts, evidence or repeat(())):
        is_world = [place in worlds for place in beliefs.contexts.hypotheses(context)]
        is_other = [not each for each in is_world]
        ours, others = [is_world] * height, [is_other] * height
        for column, (_, *likelihoods) in enumerate(given):
            if any(kept := [*map(mul, likelihoods, is_world)]):
                ours[column], others[column] = kept, [*map(mul, likelihoods, is_other)]
        # The mean of the first columns over that of the last is the odds against them.
        rows.append((others + ours, max([1, *map(max, given)])))
    means = beliefs.mean(ids, arithmetic, rows)
    odds = means[:height] / means[height:]
    logs = arithmetic.capped(arithmetic.log(arithmetic.rationals([1]) + odds))
    return logs if evidence else logs[0]


def _endings(flow: Flow) -> Iterator[tuple[int, Laws, Array, Array, bool]]:
    """The moves that end a run. With each side and its laws come the chances of the beliefs, a flag
    by column, and whether those columns are evidence.
    """
    contexts, stages = flow.answers.contexts, []
    for part, (ids, mass) in flow.visits.items():
        tables = contexts.tables_at[part.stage]
        if any(t.where(Sheet.world_halts) or t.where(Sheet.agent_may_halt) for t in tables):
            stages.append((part, ids, mass, True))
    if flow.last:
        stages.append((flow.last, flow.ids, flow.mass, False))
    for part, ids, mass, halts in stages:
        for side, places, at in writers(flow.answers, part, ids, flow.arithmetic):
            targets = next_contexts(side, at)
            is_halt = np.zeros((len(targets), len(at.contexts)), bool)
            is_halt[0] = [sheet.has_halt for sheet in at.sheets]
            if (ends := (targets != NOWHERE) & (is_halt == halts)).any():
                yield side, at, mass[places], ends, contexts.is_evidence[side] and not halts


def _final_surprise(flow: Flow) -> Any:
    """E ln(1/w(μ)) where the flow ends, which for a dropped belief is where it was dropped."""
    beliefs, arithmetic, totals = flow.answers.beliefs, flow.arithmetic, []
    logs = partial(surprise, beliefs, [beliefs.contexts.instance.world_index])
    for side, at, mass, ends, is_evidence in _endings(flow):
        written = arithmetic.where(ends, chances(side, at), arithmetic.rationals([0]))
        evidence = [sheet.evidence(side) for sheet in at.sheets] if is_evidence else None
        means = (written * logs(at.ids, at.contexts, arithmetic, evidence)).sum(axis=0)
        totals.append(flow.total(mass, means))
    for ids, mass in flow.dropped + ([] if flow.last else [(flow.ids, flow.mass)]):
        for places, contexts in beliefs.batches(ids):
            totals.append(flow.total(mass[places], logs(ids[places], contexts, arithmetic)))
    return sum(totals, arithmetic.zero)


def _last_surprise(horizon: Horizon, arithmetic: Arithmetic) -> Any:
    flow = horizon.flow(arithmetic, pruned=True)
    if not flow.dropped:
        return _final_surprise(flow)
    unknown = up_to(dropped_chance(flow) * horizon.most_to_come)
    return _final_surprise(flow) + unknown - unknown


def final_log_posterior(horizon: Horizon) -> Real:
    """E ln w(μ | last history); −∞ if the world can lose all its weight, or never had any."""
    world, contexts = horizon.instance.world_index, horizon.contexts
    if world is None:
        return -INFINITY
    if horizon.instance.pi.own_tokens_are_evidence:  # otherwise nothing that can happen refutes it
        with horizon.work.task("costs"):
            for side, at, _, ends, is_evidence in _endings(horizon.flow(IN_DOUBLES)):
                if not all(world in contexts.hypotheses(context) for context in at.contexts):
                    return -INFINITY
                # The agent's copy of the world counts here, whose state may not be the world's.
                places = [1 + contexts.hypotheses(context).index(world) for context in at.contexts]
                columns = [[e[k] for e in s.evidence(side)] for k, s in zip(places, at.sheets)]
                if is_evidence and (ends & (padded(columns, 1) == 0)).any():
                    return -INFINITY
    return -Total(horizon, partial(_last_surprise, horizon)).real()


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
    for part in (possible := horizon.possible()):
        halting = horizon.shares_where(part, WORLD, Sheet.world_halts, possible)
        if any(WORLD in horizon.coins.writers(share) for share in halting):
            return False
    if (flow := horizon.first).arithmetic is not IN_DOUBLES:  # it was solved, and has no last slot
        run = partial(Flow(horizon.answers, IN_DOUBLES).run, len(horizon.coins.rhos) + 20)
        flow = horizon.kept_flow(IN_DOUBLES, ("some slots",), run)
    with horizon.work.task("costs"):
        sums = [Sum(horizon, part, scoring, world_tokens) for part in flow.visits]
        learned = sum(each.over(flow) * to_flint(each.scale) for each in sums)
        prior = instance.hypotheses[instance.world_index].weight / instance.total_weight
        if not (learned + _final_surprise(flow)).overlaps((-ln(prior)).ball(DOUBLES)):
            raise InternalError("the totals break the evidence identity, which each belief keeps")
    return True
