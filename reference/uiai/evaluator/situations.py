"""What can happen in a context at a stage: who writes, with what chance, and where it leads."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import inf
from typing import NamedTuple, TypeAlias

from uiai.errors import InvalidInput
from uiai.evaluator.laws import ContextLaws, acting
from uiai.evaluator.tokens import ROLES, Context, States, TokenGroup, Vector, reduced
from uiai.evaluator.work import Work
from uiai.inputs import is_built_in
from uiai.model.automata import Automaton, NamedStates, memoryless
from uiai.model.coins import ByAction, BySlot, Role
from uiai.model.divergence import missing_mass
from uiai.model.learners import Dirichlet
from uiai.model.mixture import Mixture
from uiai.model.quantities import Shares
from uiai.model.schedule import OPENING, PROMPT, SLOT, Stage
from uiai.model.semimeasure import Generator
from uiai.model.standard import Gate, Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, ZERO

_SITUATION_MOVES = 1200
_MUTE = memoryless({})
"""It stands in for the class once every hypothesis is refuted, which puts P on ⊥."""


class _Rest(Stage):
    def rule(self, gate: Gate) -> TokenRule:
        return gate.rest


REST = _Rest("rest", True, fixed_rho=ONE)
"""Where the agent finishes a token that the world only began."""


class Update(NamedTuple):
    """Bayes' rule: keep the weights at these places, and multiply them by these likelihoods."""

    kept: Vector
    likelihoods: Vector


@dataclass(frozen=True, eq=False)
class Move:
    """Its chance is `chance`, times the agent's chance of the `columns` if any are given."""

    chance: Fraction
    columns: list[int]
    update: Update
    target: Context


@dataclass(frozen=True, eq=False)
class Situation:
    stage: Stage
    shares: Shares
    shown: ContextLaws
    demanded: ContextLaws
    moves: list[Move]

    @property
    def context(self) -> Context:
        return self.shown.context

    def laws(self, by_agent: bool) -> ContextLaws:
        return self.demanded if by_agent else self.shown

    @cached_property
    def world_halts(self) -> Fraction:
        return self.shown.world_halts and self.shares.world_if_halting * self.shown.world_halts

    @cached_property
    def agent_may_halt(self) -> bool:
        return bool(self.demanded.agent_may_halt and self.shares.agent)

    @cached_property
    def chosen(self) -> dict[int, list[int]]:
        """The columns of each move whose chance depends on P, and under −1 that of halting."""
        columns = {place: move.columns for place, move in enumerate(self.moves) if move.columns}
        return columns | ({-1: [-1]} if self.agent_may_halt else {})


Destination: TypeAlias = tuple[Update, Context]


class Situations:
    """Makes each context and situation of an instance once. They do not depend on the weights."""

    def __init__(self, instance: Instance, work: Work) -> None:
        self.instance, self.work = instance, work
        self.contexts: list[Context] = []
        self.by_shares: dict[Shares, dict[Context, Situation]] = defaultdict(dict)
        self._contexts: dict[Hashable, Context] = {}
        self._laws: dict[Hashable, ContextLaws] = {}
        self._situations: dict[Hashable, Situation] = {}
        self._generators = [*(p.generator for p in instance.hypotheses), _MUTE]
        self._world, self.is_primitive = instance.mu, instance.is_primitive
        gate, agent = instance.gate, instance.pi
        alike = gate.prompt == gate.action and agent.act is agent.forecast
        self._kinds = {OPENING.name: 0, SLOT.name: 0, PROMPT.name: int(not alike), REST.name: 2}
        """Stages of one kind have the same laws."""
        self.is_steady = all(acting(a).is_steady for a in (instance.pi.act, instance.pi.forecast))
        coin = instance.gate.rho
        self.rhos = coin.chances if isinstance(coin, BySlot) else ()
        """The coin's chances, if they go by slot alone."""
        first: dict[tuple[int, int], int] = {}
        self._epochs = [
            first.setdefault(rho.as_integer_ratio(), len(first)) for rho in self.rhos
        ] or [0]
        self._last = REST if instance.gate.shown else SLOT
        states = (self._world.start, *(generator.start for generator in self._generators[:-1]))
        self.start = self._context(
            tuple(range(len(instance.hypotheses))), states, coin.start, False
        )

    def __iter__(self) -> Iterator[Situation]:
        return iter(self._situations.values())

    def __len__(self) -> int:
        return len(self._situations)

    @property
    def are_automata(self) -> bool:
        return all(isinstance(each, Automaton) for each in [self._world, *self._generators])

    @property
    def are_measures(self) -> bool:
        """Whether the generators' forms show that none has missing mass in any state."""
        return all(map(_is_measure, [self._world, *self._generators[:-1]]))

    @property
    def has_open_mind(self) -> bool:
        """Whether some hypothesis gives every symbol a chance in every state."""
        return any(
            type(each) is Dirichlet and all(map(each.counts.get, self.instance.alphabet))
            for each in self._generators
        )

    def schedule(self, slots: int | None = None) -> Iterator[tuple[Stage, int]]:
        stage, slot = OPENING, 0
        while slot <= (slots or self.instance.slots):
            yield stage, slot
            if stage is SLOT and self.instance.gate.shown:
                yield REST, slot
            stage, slot = stage.following(slot)

    def ends_slot(self, stage: Stage) -> bool:
        return stage is self._last or stage is OPENING

    def epoch(self, stage: Stage, slot: int) -> Hashable:
        """Slots of one epoch have the same situations at this stage."""
        return self._epochs[min(slot, len(self._epochs)) - 1] if stage is SLOT else 0

    def reached(self, again: bool = False) -> Iterator[tuple[int, list[Situation]]]:
        """The situations at each stage: all if `again`, else at least the new ones."""
        contexts, seen = [self.start], set()
        for stage, slot in self.schedule():
            found = [self.at(context, stage, slot) for context in contexts]
            if not again and slot >= len(self.rhos):
                found = [situation for situation in found if situation not in seen]
                seen.update(found)
            if not found:
                return
            self.work.spend(2 * len(found))
            yield slot, found
            contexts = list({move.target: None for each in found for move in each.moves})

    def explore(self) -> bool:
        """Make the situations within the horizon, and say whether they came to an end."""
        slots = self.instance.slots
        finite = self.are_automata
        enough = self.work.limit / (4 if finite and self.rhos else 100)
        for slot, found in self.reached():
            if self.ends_slot(found[0].stage):
                self.work.end_slot(None if finite or slots == inf else slots)
            if slots == inf and slot > len(self.rhos) and self.work.spent > enough:
                if self.rhos:
                    return False
                raise InvalidInput(
                    'slots: "inf" needs generators and a coin with few states, or else a rho that '
                    "goes by slot alone"
                )
        return True

    def at(self, context: Context, stage: Stage, slot: int) -> Situation:
        key = (context, stage.name, self.epoch(stage, slot))
        if (situation := self._situations.get(key)) is None:
            rho = stage.rho(self.instance.gate, context.coin, slot)
            situation = self._situations[key] = self._situation(context, stage, rho)
            self.by_shares[situation.shares][context] = situation
            moves = len(situation.moves)
            self.work.spend(_SITUATION_MOVES + 50 * moves, size=1000 + 500 * moves)
        return situation

    def _situation(self, context: Context, stage: Stage, rho: Fraction) -> Situation:
        gate = self.instance.gate
        shown = demanded = self._laws_at(context, stage, on_demand=False)
        if stage is REST and not context.cut:
            stay = Move(ONE, [], unchanged(context), context)
            return Situation(stage, Shares(True, False, ZERO, ZERO, ZERO), shown, shown, [stay])
        if stage.is_action and not self.is_primitive:
            demanded = self._laws_at(context, stage, on_demand=True)
        peeks = stage is SLOT and isinstance(gate.rho, ByAction)
        to_agent, left = rho, 1 - rho
        written: dict[Destination, Fraction | int] = defaultdict(int)
        for group, count in zip(shown.groups, shown.target.tolist(), strict=False):
            if peeks:
                given = gate.rho.rho(group.peeked, 0)
                to_agent += (given - rho) * Fraction(count, shown.denominator)
                count *= 1 - given
            if count and (peeks or left):
                written[self._destination(context, group, stage.role)] += count
        top, bottom = (1, 1) if peeks else left.as_integer_ratio()
        bottom *= shown.denominator
        moves = [Move(Fraction(count * top, bottom), [], *to) for to, count in written.items()]
        if to_agent:
            moves += self._agent_moves(demanded, to_agent)
        shares = Shares(
            stage.is_action, stage.scored(gate), to_agent, 1 - to_agent if peeks else left, left
        )
        return Situation(stage, shares, shown, demanded, moves)

    def _agent_moves(self, laws: ContextLaws, share: Fraction) -> list[Move]:
        columns: dict[Destination, list[int]] = defaultdict(list)
        for column, group in enumerate(laws.groups):
            if laws.acting.detail.impossible or group.is_explained:
                columns[self._destination(laws.context, group, "agent")].append(column)
        certain = len(columns) == 1 and not laws.agent_may_halt
        return [Move(share, [] if certain else these, *to) for to, these in columns.items()]

    def _destination(self, context: Context, group: TokenGroup, role: Role) -> Destination:
        cut = role == "world" and group.shown is not None
        if cut and group.shown:
            group = group.shown
        coin = group.coins[ROLES.index(role)]
        if role == "agent" and not self.instance.pi.own_tokens_are_evidence:
            return unchanged(context), self._context(context.alive, group.own_states, coin, cut)
        world = (group.own_states if role == "agent" else group.states)[0]
        _, likelihoods = reduced(group.likelihoods[1:])
        update = Update(_at(range(len(likelihoods)), likelihoods), _at(likelihoods, likelihoods))
        alive, states = _at(context.alive, likelihoods), _at(group.states[1:], likelihoods)
        if not alive:
            update, alive, states = Update((0,), (1,)), (len(self._generators) - 1,), (_MUTE.start,)
        return update, self._context(alive, (world, *states), coin, cut)

    def _context(self, alive: Vector, states: States, coin: Hashable, cut: bool) -> Context:
        key = alive, states, coin, cut
        if (context := self._contexts.get(key)) is None:
            generators = [self._world, *map(self._generators.__getitem__, alive)]
            context = Context(len(self.contexts), alive, generators, states, coin, cut)
            self._contexts[key] = context
            self.contexts.append(context)
            self.work.spend(size=600 + 100 * len(alive))
        return context

    def _laws_at(self, context: Context, stage: Stage, on_demand: bool) -> ContextLaws:
        key = (context, self._kinds[stage.name], on_demand)
        if (laws := self._laws.get(key)) is None:
            rule = stage.rule(self.instance.gate)
            laws = ContextLaws(self.instance, self.work, context, rule, stage.is_action, on_demand)
            self._laws[key] = laws
        return laws


def _is_measure(generator: Generator) -> bool:
    if not is_built_in(generator):
        return False
    if isinstance(generator, Mixture):
        return all(_is_measure(p.generator) for p in generator)
    if isinstance(generator, NamedStates):
        rows = (row for state in generator.states.values() for row in (state.emit, state.demanded))
        return not any(map(missing_mass, rows))
    return isinstance(generator, Dirichlet)


def unchanged(context: Context) -> Update:
    return Update(tuple(range(len(context.alive))), (1,) * len(context.alive))


def _at(values: "range | States", likelihoods: Vector) -> tuple:  # type: ignore[type-arg]
    return tuple(compress(values, likelihoods))
