"""What can happen next in a context: who writes, with what chance, and where it leads."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Literal, NamedTuple, TypeAlias

from uiai.evaluator.arithmetic import objects
from uiai.evaluator.beliefs import Budget, Context, Pool, Update, primitive, reduced
from uiai.evaluator.table import Beliefs, Table
from uiai.evaluator.tokens import ROLES, Kind, Tokens
from uiai.model.coins import ByAction, Role
from uiai.model.semimeasure import ONE, ZERO
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule

Stage: TypeAlias = Literal["opening", "prompt", "slot", "rest"]
Destination: TypeAlias = tuple[Update | None, Context]


class Shares(NamedTuple):
    """How a stage divides between the writers. Each side's is summed over its own branches."""

    stage: Stage
    agent: Fraction
    world: Fraction
    world_if_halting: Fraction


@dataclass(frozen=True, eq=False)
class Edge:
    """Its chance is `chance` times the agent's chance of the `columns`, if any are given."""

    chance: Fraction
    columns: list[int]
    update: Update | None
    target: Context

    @property
    def is_one_to_one(self) -> bool:
        """Different weights stay different, unless a hypothesis is refuted."""
        return self.update is None or self.update.target is self.update.source


@dataclass(frozen=True, eq=False)
class Plan:
    shares: Shares
    shown: Table
    demanded: Table
    edges: list[Edge]


class Planner:
    """Makes each pool, table and plan of an instance once."""

    def __init__(self, instance: Instance, budget: Budget) -> None:
        self.instance = instance
        self.budget = budget
        self.is_primitive = instance.is_primitive
        self.beliefs: dict[Context, Beliefs] = {}
        self.tables: dict[tuple[Context, TokenRule, bool], Table] = {}
        self._pools: dict[tuple[int, ...], Pool] = {}
        self._plans: dict[tuple[Context, Stage, Fraction], Plan] = {}

    def start(self) -> Context:
        """The first context. The prior is weight vector 0 of its pool."""
        hypotheses = self.instance.hypotheses
        pool = self._pool(tuple(range(len(hypotheses))))
        pool.add(objects([primitive(hypotheses.weights)[1]]))
        states = tuple(p.generator.start for p in hypotheses)
        return Context(pool, states, self.instance.mu.start, self.instance.gate.rho.start)

    def plan(self, context: Context, stage: Stage, slot: int) -> Plan:
        coin = self.instance.gate.rho
        rho = (
            coin.rho(context.coin, slot) if stage == "slot" else ZERO if stage == "prompt" else ONE
        )
        key = (context, stage, rho)
        if (plan := self._plans.get(key)) is None:
            plan = self._plans[key] = self._plan(context, stage, rho)
        return plan

    def _plan(self, context: Context, stage: Stage, rho: Fraction) -> Plan:
        gate = self.instance.gate
        rule = gate.prompt if stage == "prompt" else gate.rest if stage == "rest" else gate.action
        shown = self._table(context, rule, on_demand=False)
        demanded = self._table(context, rule, stage != "prompt" and not self.is_primitive)
        if stage == "rest" and not context.cut:
            return Plan(
                Shares(stage, ZERO, ZERO, ZERO), shown, shown, [Edge(ONE, [], None, context)]
            )
        peeks = stage == "slot" and isinstance(gate.rho, ByAction)
        to_agent = shown.world_halts * rho
        to_world: dict[Destination, Fraction] = defaultdict(Fraction)
        for kind, chance in zip(shown.kinds, shown.target, strict=True):
            given = gate.rho.rho(kind.peeked, 0) if peeks else rho
            to_agent += chance * given
            if chance and given != 1:
                role: Role = "prompt" if stage == "prompt" else "world"
                to_world[self.destination(context, kind, role)] += chance * (1 - given)
        edges = [Edge(chance, [], *destination) for destination, chance in to_world.items()]
        world = sum(to_world.values(), shown.world_halts * (1 - rho))
        if to_agent:
            edges += self._agent_edges(context, demanded, to_agent)
        return Plan(Shares(stage, to_agent, world, 1 - rho), shown, demanded, edges)

    def _agent_edges(self, context: Context, table: Table, share: Fraction) -> list[Edge]:
        columns: dict[Destination, list[int]] = defaultdict(list)
        for column, kind in enumerate(table.kinds):
            if kind.agent_can_write:
                columns[self.destination(context, kind, "agent")].append(column)
        certain = len(columns) == 1 and not table.agent_can_halt
        return [Edge(share, [] if certain else these, *to) for to, these in columns.items()]

    def destination(self, context: Context, kind: Kind, role: Role) -> Destination:
        cut = role == "world" and kind.shown is not None
        if cut and kind.shown:
            kind = kind.shown
        pool, states, update = context.pool, kind.states[1:], None
        if role != "agent" or self.instance.agent == "conditioning":
            _, likelihoods = reduced(kind.likelihoods[1:])
            if any(factor != 1 for factor in likelihoods):
                if likelihoods not in pool.updates:
                    target = self._pool(tuple(compress(pool.alive, likelihoods)))
                    pool.updates[likelihoods] = Update(pool, likelihoods, target)
                update = pool.updates[likelihoods]
                pool, states = update.target, tuple(compress(states, likelihoods))
        return update, Context(pool, states, kind.states[0], kind.coins[ROLES.index(role)], cut)

    def _pool(self, alive: tuple[int, ...]) -> Pool:
        return self._pools.setdefault(alive, Pool(alive, self.budget))

    def _table(self, context: Context, rule: TokenRule, on_demand: bool) -> Table:
        key = (context, rule, on_demand)
        if key not in self.tables:
            beliefs = self.beliefs.setdefault(context, Beliefs(context.pool))
            kinds = Tokens(self.instance, context, on_demand).kinds(rule)
            self.tables[key] = Table(beliefs, kinds, self.instance.epsilon)
        return self.tables[key]
