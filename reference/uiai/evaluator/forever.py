"""The infinite horizon.

With finitely many beliefs a sum is the solution of a linear system. Otherwise the flow is followed
until little is at stake, and a bound on what is still to come closes the bracket from above.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from flint import fmpq, fmpq_mat

from uiai import limits
from uiai.errors import InvalidInput
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array, grown, objects
from uiai.evaluator.coins import AGENT, WORLD, Part
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.evidence import learns_by_bayes, surprise
from uiai.evaluator.flow import Flow, Pruning
from uiai.evaluator.horizon import Horizon, Met
from uiai.evaluator.sheets import ENDS
from uiai.model.quantities import Shares
from uiai.numbers.rational import to_flint

Key = TypeVar("Key", bound=Hashable)
Node: TypeAlias = tuple[Part, int]
"""A part, with a context or a belief."""

FIRST_BITS = 42  # enough for 10 digits of a sum above 1/100
_MOST_NODES = 600


def reaching(goals: Iterable[Key], onward: Mapping[Key, Iterable[Key]]) -> set[Key]:
    """The nodes from which some goal can be reached, the goals among them."""
    earlier = defaultdict(list)
    for node, successors in onward.items():
        for successor in successors:
            earlier[successor].append(node)
    found = set(pending := list(goals))
    while pending:
        pending += (new := set(earlier[pending.pop()]) - found)
        found |= new
    return found


class Ways(NamedTuple):
    """What can follow a context at a stage."""

    shares: Shares
    fixed: list[tuple[fmpq, Node]]
    """The moves whose chance is the same under all weights."""
    chosen: list[Node]
    """Where the agent's other moves lead."""
    world_halts: bool
    agent_may_halt: bool


class Remainder(NamedTuple):
    """From a belief on, a sum still gains at most `factor` times what `at` gives there."""

    name: Hashable
    at: Callable[[Array, list[int], Arithmetic], Numbers]
    factor: Fraction | int = 1


class Forever(Horizon):
    def _first_flow(self) -> Flow:
        contexts, coins = self.contexts, self.coins
        self.first_regular = max(len(coins.rhos), 1)
        """From this slot on, every slot has the same parts."""
        stages = coins.schedule(self.first_regular)
        self.parts = [part for part, slot, _ in stages if slot == self.first_regular]
        self.endless: dict[Part, list[int]] | None = None
        """If the beliefs are finitely many, those that a run can meet again and again for ever."""
        self.last_slot = min(contexts.last_slot, limits.SLOTS)
        if contexts.is_closed and (nodes := self._closure()) is not None:
            return self.kept_flow(EXACT, ("solved",), partial(self._solved, nodes))
        if self.instance.gate.rho.sees_belief or not (contexts.is_closed or coins.rhos):
            raise InvalidInput(
                'slots: with "inf", this coin meets ever new beliefs or histories, so nothing '
                "bounds what it will do; give a number of slots, or a rho that goes by slot alone"
            )
        if self.by_evidence:
            return self.until(FIRST_BITS, IN_DOUBLES, self.evidence_to_come())
        flow = self.some_way()
        if any(table.kind.is_called for table in contexts.tables):
            self.last_slot = flow.slot - 1  # the agent is not asked again, so no flow goes further
        return flow

    @property
    def by_evidence(self) -> bool:
        """Whether the KL still to come is at most ln(1/w(μ | h)), which is the theorem itself."""
        instance = self.instance
        return self.endless is None and learns_by_bayes(instance) and instance.is_primitive

    def possible(self, by_slot: bool = False) -> Met:
        return self.contexts.met if self.endless is None else self.met()

    def _following(self, part: Part) -> Part:
        return self.parts[(self.parts.index(part) + 1) % len(self.parts)]

    @cached_property
    def ways(self) -> dict[Node, Ways]:
        """For the contexts from the first regular slot on, if all of them are known."""
        with self.work.task("contexts"):
            stages = self.contexts.reached() if self.contexts.is_closed else ()
            later = [(part, found) for part, slot, _, found in stages if slot >= self.first_regular]
            return {(part, k): self._ways(part, k) for part, found in later for k in found}

    @cached_property
    def onward(self) -> dict[Node, list[Node]]:
        return {node: [to for _, to in w.fixed] + w.chosen for node, w in self.ways.items()}

    def _ways(self, part: Part, context: int) -> Ways:
        number, following = self.contexts.share(part, context), self._following(part)
        shares, sides = self.coins.shares[number], self.coins.writers(number)
        sheets = [table.sheets[context] for table in self.contexts.tables_at[part.stage]]
        targets = [sheet.targets[k] if k in sides else () for k, sheet in enumerate(sheets)]
        counts, unit = sheets[WORLD].written_by_the_world(self.coins.ratios[number])
        by_world = zip(counts, targets[WORLD])
        fixed = [(fmpq(n, unit), (following, to)) for n, to in by_world if to >= 0]
        chosen = [(following, to) for to in dict.fromkeys(targets[AGENT]) if to >= 0]
        if len(chosen) == 1 and ENDS not in targets[AGENT]:
            fixed.append((to_flint(shares.agent), chosen.pop()))
        return Ways(shares, fixed, chosen, ENDS in targets[WORLD], ENDS in targets[AGENT])

    def _closure(self) -> list[Node] | None:
        """Each part and belief that is met from the first regular slot on, if they are few."""
        nodes: dict[Node, None] = {}
        with self.work.task("beliefs"):
            flow = Flow(self.answers, IN_DOUBLES).run(self.first_regular - 1)
            part, ids = self.parts[0], flow.ids.tolist()
            while ids := [belief for belief in ids if (part, belief) not in nodes]:
                nodes |= dict.fromkeys((part, belief) for belief in ids)
                if len(nodes) > _MOST_NODES:
                    return None
                targets = flow.routes(part).of(np.array(ids))[0]
                part, ids = self._following(part), np.unique(targets[targets >= 0]).tolist()
        return list(nodes)

    def _solved(self, nodes: list[Node]) -> Flow:
        """The exact flow, with the expected visits to each belief that runs leave for good."""
        flow = Flow(self.answers, EXACT).run(self.first_regular - 1)
        onward: dict[Node, dict[Node, Any]] = {node: defaultdict(fmpq) for node in nodes}
        for part, belief in nodes:
            targets, chances = flow.routes(part).of(np.array([belief]))
            for target, chance in zip(targets[:, 0].tolist(), chances[:, 0]):
                if target >= 0:
                    onward[part, belief][self._following(part), target] += chance
        leaking = reaching((n for n in nodes if sum(onward[n].values()) != 1), onward)
        sources = {node: reaching([node], onward) for node in nodes if node not in leaking}
        # A node is met for ever if each one that it reaches leads back to it.
        endless = {a for a in sources if all(b in sources[a] for b in sources if a in sources[b])}
        index = {node: k for k, node in enumerate(n for n in nodes if n not in endless)}
        system, arriving = fmpq_mat(len(index), len(index)), fmpq_mat(len(index), 1)
        for node, k in index.items():
            system[k, k] = 1
            for target in onward[node].keys() & index.keys():
                system[index[target], k] -= onward[node][target]
        for belief, mass in zip(flow.ids.tolist(), flow.mass):
            if (self.parts[0], belief) in index:
                arriving[index[self.parts[0], belief], 0] = mass
        visits = dict(zip(index, system.solve(arriving).entries() if index else []))
        for part, belief in nodes:
            flow.visit(part, np.array([belief]), objects([visits.get((part, belief), fmpq(0))]))
        self.endless = {part: sorted(k for p, k in endless if p == part) for part in self.parts}
        return flow.close()

    def evidence_to_come(self) -> Remainder:
        """Hypotheses that never again differ from the world count as the world."""
        contexts, worlds = self.contexts, {self.instance.world_index}
        if contexts.is_closed:
            worlds = set(range(len(self.instance.hypotheses)))
            for part, context in self.ways:
                sheet = contexts.tables_at[part.stage][WORLD].sheets[context]
                target, *laws = zip(*sheet.chances)
                pairs = zip(contexts.hypotheses(context), laws)
                worlds -= {place for place, law in pairs if law != target}
        return Remainder("evidence", partial(surprise, self.beliefs, worlds))

    def some_way(self) -> Flow:
        """For sums with no known bound on their remainder, which gives them a lower end."""
        negligible = 2.0**-70 if self.contexts.is_steady else 0
        pruning = Pruning(lambda _: 1, negligible, 2.0**-70, self.work.limit / 100)
        return self._pruned(IN_DOUBLES, "some way", pruning)

    def until(self, bits: int, arithmetic: Arithmetic, remainder: Remainder) -> Flow:
        """Until about 2^−bits is at stake, or the work allowed is done."""
        known = np.zeros(0)

        def stakes(ids: Array) -> Array:
            nonlocal known
            known = grown(known, (len(self.beliefs),), -1, self.work)
            for places, contexts in self.beliefs.batches(new := ids[known[ids] < 0]):
                most = remainder.at(new[places], contexts, IN_DOUBLES)
                known[new[places]] = np.maximum(most.mid, 0) + np.where(most.rad > 1, most.rad, 0)
            return known[ids]

        enough = 2.0 ** -min(bits, 900)
        pruning = Pruning(stakes, enough / 2**21, enough, self.work.limit / 6)
        return self._pruned(arithmetic, (remainder.name, bits), pruning)

    def _pruned(self, arithmetic: Arithmetic, name: Hashable, pruning: Pruning) -> Flow:
        pruning = pruning._replace(first_slot=self.first_regular, last_slot=self.last_slot)
        run = partial(Flow(self.answers, arithmetic).run, self.instance.slots, pruning=pruning)
        return self.kept_flow(arithmetic, (name,), run)
