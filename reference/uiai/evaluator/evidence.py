"""The right side of the evidence identity, and a way to decide the identity without it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic, Array, Indices
from uiai.evaluator.beliefs import Context, Pool
from uiai.evaluator.graph import Graph
from uiai.evaluator.ledger import Total
from uiai.evaluator.plans import Planner
from uiai.evaluator.table import Table
from uiai.model.coins import ByAction
from uiai.numbers.real import INFINITY, Real


def final_log_posterior(graph: Graph) -> Real:
    """E ln w(μ | last history); −∞ if the world can lose all its weight, or never had any."""
    world = graph.planner.instance.world_index
    pools = [plan.shown.beliefs.pool for plan in graph.plans]
    pools += [context.pool for context, _ in graph.layers[-1][1].onward[0]]
    if any(world not in pool.alive for pool in pools):
        return -INFINITY
    return _FinalLogPosterior(graph).real()


class _FinalLogPosterior(Total):
    def parts(self, arithmetic: Arithmetic) -> list[Any]:
        parts = []
        for pool, ids, mass in self._endings(arithmetic):
            weights = pool.weights[ids]
            own = weights[:, pool.alive.index(self.graph.planner.instance.world_index)]
            parts += [arithmetic.log_sum(mass, own), arithmetic.log_sum(-mass, weights.sum(axis=1))]
        return parts

    def _endings(self, arithmetic: Arithmetic) -> Iterator[tuple[Pool, Indices, Array]]:
        flow = self.graph.flow(arithmetic)
        for (_, layer), masses in zip(self.graph.layers, flow, strict=False):
            for (plan, ids), rows, mass in zip(layer.visits, layer.rows, masses, strict=True):
                pool, shares = plan.shown.beliefs.pool, plan.shares
                if chance := shares.world_if_halting * plan.shown.world_halts:
                    yield pool, ids, mass * arithmetic.number(chance)
                if shares.agent and plan.demanded.agent_can_halt:
                    halts = plan.demanded.policy(arithmetic)[rows, -1]
                    yield pool, ids, mass * halts * arithmetic.number(shares.agent)
        last = self.graph.layers[-1][1].onward[0]
        for (context, ids), mass in zip(last, next(flow), strict=True):
            yield context.pool, ids, mass


def telescopes(graph: Graph) -> bool:
    """Whether, at every belief, each world token multiplies w(μ | h) by exactly T/P.

    If the agent's tokens also leave the weights alone, `world_kl` is a telescoping sum.
    """
    planner = graph.planner
    gate = planner.instance.gate
    if gate.shown or isinstance(gate.rho, ByAction) or planner.instance.agent != "intervention":
        return False
    written = {plan.shown for plan in graph.plans if plan.shares.world}
    tables = ((key[0], table) for key, table in planner.tables.items() if table in written)
    return all(_bayes_holds(planner, context, table) for context, table in tables)


def _bayes_holds(planner: Planner, context: Context, table: Table) -> bool:
    world, beliefs = planner.instance.world_index, table.beliefs
    if table.world_halts or world not in context.pool.alive:
        return False
    # T/P = w′/w with the denominators cleared, where w = own/Z and P = count/(Z · denominator).
    own = beliefs.weights[:, context.pool.alive.index(world)]
    for column, (kind, chance) in enumerate(zip(table.kinds, table.target, strict=True)):
        if chance:
            update, _ = planner.destination(context, kind, "world")
            later, totals = (
                update.share_after(beliefs.ids, world) if update else (own, beliefs.totals)
            )
            left = own * totals * int(chance * table.denominator)
            if not np.array_equal(left, table.counts[:, column] * later):
                return False
    return True
