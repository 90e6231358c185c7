"""The beliefs that can be reached at each stage, and the flow of chance between them.

The graph is found once, in integers. Chance can then be sent along it at any precision.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai import limits
from uiai.errors import LimitExceeded
from uiai.evaluator.arithmetic import Arithmetic, Array, Exact, Indices, objects
from uiai.evaluator.beliefs import Budget, Context
from uiai.evaluator.plans import Edge, Plan, Planner, Stage
from uiai.evaluator.table import distinct
from uiai.model.standard import Instance

Frontier: TypeAlias = list[tuple[Context, Indices]]

_EDGE_MOVES = 20  # what an edge costs however few beliefs take it, in the units of `limits.MOVES`
_CELL_BYTES = 200  # one belief's chance of one token, as an integer and as a ball
_CHEAP_BITS = 400_000


class Arrival(NamedTuple):
    """Beliefs that come along an edge from a visit, and their places among those they join."""

    source: int
    edge: Edge
    places: Array


class Layer:
    """The beliefs before one token. Each visit is a context's plan with its weight vectors."""

    def __init__(self, visits: list[tuple[Plan, Indices]]) -> None:
        self.visits = visits
        self.size = sum(len(ids) for _, ids in visits)
        self.moves = sum(len(ids) * len(plan.edges) for plan, ids in visits)
        self.work = self.moves + _EDGE_MOVES * sum(len(plan.edges) for plan, _ in visits)

    @cached_property
    def rows(self) -> list[Indices]:
        """Each visit's rows in its tables. Known only once the whole graph is."""
        return [plan.shown.beliefs.ids.searchsorted(ids) for plan, ids in self.visits]

    @cached_property
    def onward(self) -> tuple[Frontier, list[list[Arrival]]]:
        reached: dict[Context, list[tuple[int, Edge, Indices]]] = defaultdict(list)
        for source, (plan, ids) in enumerate(self.visits):
            for edge in plan.edges:
                later = edge.update.follow(ids) if edge.update else ids
                reached[edge.target].append((source, edge, later))
        frontier, arrivals = [], []
        for context, incoming in reached.items():
            bound = len(context.pool.numbers)
            ids = distinct([later for _, _, later in incoming], bound)
            place = np.empty(bound, dtype=np.int32)
            place[ids] = np.arange(len(ids))
            frontier.append((context, ids))
            arrivals.append([Arrival(source, edge, place[to]) for source, edge, to in incoming])
        return frontier, arrivals


class Graph:
    def __init__(self, instance: Instance, budget: Budget) -> None:
        self.planner = planner = Planner(instance, budget)
        self._chances: dict[tuple[Edge, Arithmetic], Array] = {}
        self.layers: list[tuple[int, Layer]] = []
        opening: list[Stage] = ["opening"]
        stages: list[Stage] = (
            ["prompt", "slot", "rest"] if instance.gate.shown else ["prompt", "slot"]
        )
        seen: dict[Any, Layer] = {}
        frontier: Frontier = [(planner.start(), np.zeros(1, dtype=np.intp))]
        for slot in range(instance.slots + 1):
            budget.slot = slot
            for stage in stages if slot else opening:
                if self.layers:
                    frontier = self.layers[-1][1].onward[0]
                visits = [(planner.plan(context, stage, slot), ids) for context, ids in frontier]
                layer = self._layer(visits, seen)
                work, budget.arithmetic = layer.work + budget.arithmetic, 0
                budget.spend(moves=work, ahead=work * (instance.slots - slot))
                self.layers.append((slot, layer))
        cells = (len(t.beliefs.ids) * (1 + len(t.kinds)) for t in planner.tables.values())
        budget.spend(size=_CELL_BYTES * sum(cells))
        self.plans = list({plan: None for layer in seen.values() for plan, _ in layer.visits})

    @staticmethod
    def _layer(visits: list[tuple[Plan, Indices]], seen: dict[Any, Layer]) -> Layer:
        """A layer that came before is used again, so a settled class costs no more memory."""
        key = tuple((plan, ids.tobytes()) for plan, ids in visits)
        if key not in seen:
            seen[key] = Layer(visits)
            for plan, ids in visits:
                plan.shown.beliefs.visits.append(ids)
        return seen[key]

    @cached_property
    def is_small(self) -> bool:
        """Whether exact totals cost about as little as enclosures."""
        prior = sum(map(int.bit_length, self.layers[0][1].visits[0][0].shown.beliefs.weights[0]))
        bits = max(
            plan.shown.denominator.bit_length() + plan.shares.agent.denominator.bit_length()
            for plan in self.plans
        )
        return sum(layer.moves for _, layer in self.layers) * (64 + bits) + prior < _CHEAP_BITS

    @property
    def belief_count(self) -> int:
        return sum(len(beliefs.ids) for beliefs in self.planner.beliefs.values())

    def flow(self, arithmetic: Arithmetic) -> Iterator[list[Array]]:
        """The chance of each belief, layer by layer, and last on the frontier that follows."""
        zero, ahead = arithmetic.number(0), sum(layer.size for _, layer in self.layers)
        masses = [objects([arithmetic.number(1)])]
        for _, layer in self.layers:
            if isinstance(arithmetic, Exact):
                self._check_length(masses, ahead)
                ahead -= layer.size
            yield masses
            before, masses = masses, []
            for (_, ids), arrivals in zip(*layer.onward, strict=True):
                mass = np.full(len(ids), zero, dtype=object)
                for index, (source, edge, places) in enumerate(arrivals):
                    moved = before[source] * self._chance(layer, source, edge, arithmetic)
                    if index == 0 and edge.is_one_to_one:
                        mass[places] = moved  # adding to 0 would be a third of all additions
                    else:
                        np.add.at(mass, places, moved)
                masses.append(mass)
        yield masses

    def add_to_come(self, layer: Layer, values: list[Array], later: list[Array]) -> None:
        """The flow run backwards: add to each belief's value the mean of its successors'."""
        self._check_length(later, layer.size)
        for arrivals, value in zip(layer.onward[1], later, strict=True):
            for source, edge, places in arrivals:
                chance = self._chance(layer, source, edge, Exact())
                values[source] = values[source] + value[places] * chance

    def _chance(self, layer: Layer, source: int, edge: Edge, arithmetic: Arithmetic) -> Array:
        if (chance := self._chances.get((edge, arithmetic))) is None:
            chance = objects(arithmetic.number(edge.chance))
            if edge.columns:
                policy = layer.visits[source][0].demanded.policy(arithmetic)
                chance = policy[:, edge.columns].sum(axis=1) * chance
            self._chances[edge, arithmetic] = chance
        return chance[layer.rows[source]] if edge.columns else chance

    def _check_length(self, arrays: list[Array], visits_ahead: int) -> None:
        """Exact fractions only get longer, so their length now bounds the work to come."""
        sample = [x.height_bits() for array in arrays for x in array[:: 1 + len(array) // 16]]
        budget, bits = self.planner.budget, sum(sample) // max(len(sample), 1)
        budget.moves += bits * sum(map(len, arrays)) // 16
        limit = limits.EXACT_BITS * budget.max_moves // limits.MOVES
        if bits * visits_ahead > limit:
            raise LimitExceeded(
                f"slots: the exact total needs more than {limit:,} bits of work, the limit; "
                "lower slots, or ask for certified digits and not the exact form"
            )
