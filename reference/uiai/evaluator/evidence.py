"""The evidence identity: its right side, and a way to decide it without its exact totals."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import Arithmetic, Numbers
from uiai.evaluator.beliefs import Beliefs
from uiai.evaluator.costs import BeliefLaws
from uiai.evaluator.flow import Flow
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import objects
from uiai.evaluator.routes import agent_chances, possible
from uiai.evaluator.situations import Situation, Update, unchanged
from uiai.evaluator.sums import Sum, Total, add, dropped_chance, up_to
from uiai.evaluator.tokens import Context, reduced
from uiai.evaluator.work import Array
from uiai.model.agents import mix_tokens
from uiai.model.coins import ByAction
from uiai.model.divergence import kl
from uiai.model.standard import Instance
from uiai.numbers.precision import DOUBLES
from uiai.numbers.rational import ZERO, to_flint
from uiai.numbers.real import INFINITY, Real, ln


def surprise(
    beliefs: Beliefs,
    context: Context,
    ids: Array,
    arithmetic: Arithmetic,
    worlds: Collection[int | None],
    updates: Sequence[Update] = (),
) -> Numbers:
    """ln(1/w) for the weight w of these hypotheses at each belief: a column for each update."""
    updates = updates or [unchanged(context)]
    split = np.zeros((len(context.alive), 2, len(updates)), dtype=object)
    for column, (kept, likelihoods) in enumerate(updates):
        for place, likelihood in zip(kept, likelihoods, strict=True):
            split[place, int(context.alive[place] in worlds), column] = likelihood
    scales = objects([max(update.likelihoods) for update in updates] * 2)
    means = beliefs.mean(
        context, ids, arithmetic, arithmetic.ratios(split.reshape(len(split), -1), scales)
    )
    odds = means[:, : len(updates)] / means[:, len(updates) :]
    return arithmetic.capped(arithmetic.apply("log", arithmetic.one() + odds))


def _last_stage(flow: Flow) -> Iterator[tuple[Situation, Array, BeliefLaws]]:
    beliefs = flow.beliefs
    for context, places in beliefs.by_context(flow.ids) if flow.last else ():
        situation = beliefs.situations.at(context, *flow.last)  # type: ignore[misc]
        every = BeliefLaws(beliefs, situation.demanded, flow.ids[places], flow.arithmetic)
        for block, at in every.blocks():
            yield situation, flow.mass[places][block], at


def _final_surprise(flow: Flow) -> Any:
    """E ln(1/w(μ)) where the flow ends, which for a dropped belief is where it was dropped."""
    beliefs, arithmetic = flow.beliefs, flow.arithmetic
    worlds, parts = [beliefs.situations.instance.world_index], []

    def end(mass: Numbers, context: Context, ids: Array) -> None:
        parts.append(
            arithmetic.total(mass, surprise(beliefs, context, ids, arithmetic, worlds)[:, 0])
        )

    for part, tally in flow.tallies.items():
        ids, mass = tally.result()
        for context, places in beliefs.by_context(ids):
            situation = beliefs.situations.by_shares[part.shares][context]
            if situation.world_halts or situation.agent_may_halt:
                at = BeliefLaws(beliefs, situation.demanded, ids[places], arithmetic)
                halts = agent_chances(situation, at).get(-1, at.constant([situation.world_halts]))
                end(flow.certified(mass[places]) * halts, context, at.ids)
    ids, mass = (flow.ids, flow.mass) if flow.is_stopped else flow.dropped.result()
    for context, places in beliefs.by_context(ids):
        end(flow.certified(mass[places]), context, ids[places])
    for situation, mass, at in _last_stage(flow):
        # A move that refutes the world has no chance, or else the total is −∞.
        moves = {
            k: move for k, move in enumerate(situation.moves) if worlds[0] in move.target.alive
        }
        fixed = {move.update: ZERO for move in moves.values()}
        for move in moves.values():
            fixed[move.update] += 0 if move.columns else move.chance
        if updates := list(fixed):
            logs = surprise(beliefs, situation.context, at.ids, arithmetic, worlds, updates)
            values = logs @ at.constant(list(fixed.values()))
            for place, chance in agent_chances(situation, at).items():
                if place in moves:
                    values = values + chance * logs[:, updates.index(moves[place].update)]
            parts.append(arithmetic.total(flow.certified(mass), values))
    return add(arithmetic, parts)


class _FinalSurprise(Total):
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.horizon,)

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        flow = self.horizon.flow(arithmetic, pruned=True)
        total = _final_surprise(flow)
        if flow.is_whole:
            return total
        unknown = up_to(dropped_chance(flow) * self.horizon.most_to_come)
        return total + unknown - unknown


def final_log_posterior(horizon: Horizon) -> Real:
    """E ln w(μ | last history); −∞ if the world can lose all its weight, or never had any."""
    situations = [each for part in horizon.parts().values() for each in part.values()]
    contexts = [situation.context for situation in situations]
    if horizon.situations.is_steady:
        contexts += [move.target for situation in situations for move in situation.moves]
    else:
        with horizon.task(horizon.first.arithmetic, "costs"):
            for situation, _, at in _last_stage(horizon.first):
                mask = possible(situation, at)
                contexts += [
                    m.target for k, m in enumerate(situation.moves) if mask is None or mask[k].any()
                ]
    if any(horizon.instance.world_index not in context.alive for context in contexts):
        return -INFINITY
    return -_FinalSurprise(horizon).real()


def learns_by_bayes(instance: Instance) -> bool:
    """Whether the agent forecasts by its posterior, which the world's whole tokens alone move."""
    agent, gate = instance.pi, instance.gate
    mixes = agent.act.law is agent.forecast.law is mix_tokens and not agent.own_tokens_are_evidence
    blind = not (gate.shown or isinstance(gate.rho, ByAction))
    return mixes and blind and instance.world_index is not None


def telescopes(horizon: Horizon) -> bool:
    """Whether each world token multiplies w(μ | h) by exactly T/P, and no other token moves it.

    `world_kl` is then a telescoping sum. That it comes out so is a check on the flow itself.
    """
    instance = horizon.instance
    if not (horizon.is_closed or horizon.situations.are_measures):  # it might halt in a later state
        return False
    if not (learns_by_bayes(instance) and all(_is_bayes(s, instance) for s in horizon.situations)):
        return False
    flow = horizon.rough_flow()
    with horizon.task(flow.arithmetic, "costs"):
        learned = sum(
            Sum(horizon, part, kl, by_agent=False).over(flow) * to_flint(part.shares.world)
            for part in list(flow.tallies)
            if part.shares.world
        )
        prior = instance.hypotheses[instance.world_index].weight / instance.total_weight  # type: ignore[index]
        if not (learned + _final_surprise(flow)).overlaps((-ln(prior)).ball(DOUBLES)):
            raise InternalError("the totals break the evidence identity, which each belief keeps")
    return True


def _is_bayes(situation: Situation, instance: Instance) -> bool:
    """The moves that the situation has, against those that the laws call for."""
    laws, alive, share = situation.shown, situation.context.alive, situation.shares.world
    if instance.world_index not in alive:
        return False
    own = laws.chances[1 + alive.index(instance.world_index)]
    if share and (laws.world_halts or (own != laws.target).any()):
        return False
    expected: dict[tuple[int, ...], Fraction] = {}
    for column in laws.chances.T.tolist() if share else ():
        if column[0]:
            likelihoods = reduced(column[1:])[1]
            expected[likelihoods] = expected.get(likelihoods, 0) + share * Fraction(
                column[0], laws.denominator
            )
    for move in situation.moves:
        spread = objects([0] * len(alive))
        spread[list(move.update.kept)] = move.update.likelihoods
        expected[tuple(spread)] = expected.get(tuple(spread), 0) - move.chance
    expected.pop((1,) * len(alive), None)  # these move no weight, whoever writes them
    return not any(expected.values())
