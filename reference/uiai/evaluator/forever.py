"""The infinite horizon.

With finitely many beliefs a sum is the solution of a linear system. Otherwise the flow is followed
until little is at stake, and a bound on what is still to come closes the bracket from above.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from flint import fmpq, fmpq_mat

from uiai.evaluator.arithmetic import EXACT, Arithmetic, Balls, Numbers
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.evidence import learns_by_bayes, surprise
from uiai.evaluator.flow import Flow, Part, Pruning
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import objects
from uiai.evaluator.routes import Routes
from uiai.evaluator.situations import Situation
from uiai.evaluator.tokens import Context
from uiai.evaluator.work import Array
from uiai.model.schedule import PROMPT, Stage
from uiai.numbers.precision import DOUBLES

Node = TypeVar("Node", bound=Hashable)

FIRST_BITS = 42  # enough for 10 digits of a sum above 1/100
_MOST_NODES = 600


def reaching(goals: Iterable[Node], onward: Mapping[Node, Iterable[Node]]) -> set[Node]:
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


class Remainder(NamedTuple):
    """A sum still gains at most `factor` times this at a belief."""

    name: Hashable
    at: Callable[[Context, Array, Arithmetic], Numbers]
    factor: Fraction | int = 1


class Forever(Horizon):
    def _first_flow(self, arithmetic: Arithmetic) -> Flow:
        """Up to the slot from which the coin stays as it is."""
        situations = self.situations
        self.settled = max(len(situations.rhos), 1)
        self.stages = [stage for stage, slot in situations.schedule(1) if slot]
        self._stop = 1 + (self.settled - 1) * len(self.stages)
        self.onward = self._later_situations()
        self.endless: dict[Part, Array] | None = None
        """If the beliefs are finitely many, those that a run can meet again and again for ever."""
        start = self.flow(IN_DOUBLES, stop=self._stop)
        with self.task(EXACT, "beliefs"):
            if self.is_closed and (nodes := self._closure(start)) is not None:
                return self._solved(nodes)
        if self.by_evidence:
            return self.until(FIRST_BITS, IN_DOUBLES, self.evidence_to_come())
        return self.some_way()

    @property
    def by_evidence(self) -> bool:
        """Whether the KL still to come is at most ln(1/w(μ | h)), which is the theorem itself."""
        return (
            self.endless is None and learns_by_bayes(self.instance) and self.instance.is_primitive
        )

    def possible_parts(self) -> list[Part]:
        """Where it takes the weights to tell what the agent writes, more than `parts` may occur."""
        if self.endless is not None:
            return list(self.parts())
        return [Part(None, shares) for shares in self.situations.by_shares]

    def rough_flow(self) -> Flow:
        return (
            self.flow(IN_DOUBLES, stop=self._stop + 40) if self.endless is not None else self.first
        )

    def _foresee(self, arithmetic: Arithmetic) -> None:
        """Nothing is refused: a flow that reaches its allowance leaves a wider bracket."""

    def following(self, stage: Stage) -> Stage:
        return self.stages[(self.stages.index(stage) + 1) % len(self.stages)]

    def _later_situations(self) -> dict[Situation, list[Situation]]:
        """Those from the settled slot on, each with the one that each of its moves leads to."""
        situations, onward = self.situations, {}
        with self.task(IN_DOUBLES, "contexts"):
            stages = situations.reached(again=True) if self.is_closed else ()
            pending = next((found for slot, found in stages if slot == self.settled), [])
            while pending:
                if (each := pending.pop()) not in onward:
                    stage = self.following(each.stage)
                    onward[each] = [
                        situations.at(m.target, stage, self.settled) for m in each.moves
                    ]
                    pending += onward[each]
        return onward

    def _closure(self, start: Flow) -> list[tuple[Stage, int]] | None:
        """Each stage and belief that is met from the settled slot on, if they are few."""
        nodes: dict[tuple[Stage, int], None] = {}
        stage, ids = PROMPT, start.ids.tolist()
        while ids := [belief for belief in ids if (stage, belief) not in nodes]:
            nodes |= dict.fromkeys((stage, belief) for belief in ids)
            if len(nodes) > _MOST_NODES:
                return None
            targets = start.routes(stage, self.settled).of(np.array(ids))[0]
            stage, ids = self.following(stage), np.unique(targets[targets >= 0]).tolist()
        return list(nodes)

    def _solved(self, nodes: list[tuple[Stage, int]]) -> Flow:
        """The exact flow, with the expected visits to each belief that runs leave for good."""
        flow = Flow(self.beliefs, EXACT, stop=self._stop)
        routes = {stage: Routes(self.beliefs, stage, self.settled, EXACT) for stage in self.stages}
        onward: dict[Any, dict[Any, fmpq]] = {node: defaultdict(fmpq) for node in nodes}
        for stage, belief in nodes:
            targets, chances = routes[stage].of(np.array([belief]))
            for target, chance in zip(targets[:, 0].tolist(), chances[:, 0], strict=True):
                if target >= 0:
                    onward[stage, belief][self.following(stage), target] += chance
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
        for belief, mass in zip(flow.ids.tolist(), flow.mass, strict=True):
            if (PROMPT, belief) in index:
                arriving[index[PROMPT, belief], 0] = mass
        visits = system.solve(arriving).entries() if index else []
        again: dict[Part, list[int]] = defaultdict(list)
        for node in nodes:
            ids = np.array([node[1]])
            ((part, _),) = flow.parts(node[0], self.settled, ids, by_slot=False)
            flow.tallies[part].add(
                ids, objects([visits[index[node]] if node in index else fmpq(0)])
            )
            again[part] += [node[1]] * (node in endless)
        self.endless = {part: np.array(ids, dtype=int) for part, ids in again.items()}
        return flow

    def evidence_to_come(self) -> Remainder:
        """Hypotheses that never differ from the world count as the world."""
        worlds = {self.instance.world_index}
        if self.is_closed:
            worlds = set(range(len(self.instance.hypotheses)))
            for each in self.onward:
                differs = (each.shown.chances[1:] != each.shown.target).any(axis=1)
                worlds -= set(np.array(each.context.alive)[differs].tolist())
        return Remainder(
            "evidence", lambda *where: partial(surprise, self.beliefs, worlds=worlds)(*where)[:, 0]
        )

    def some_way(self) -> Flow:
        """For sums with no known bound on their remainder, which gives them a lower end."""
        negligible = 2.0**-70 if self.situations.is_steady else 0
        pruning = Pruning(
            lambda _: 1, negligible, 2.0**-70, self.work.limit / 100, self.settled - 1
        )
        return self.cached_flow((IN_DOUBLES, False, None), "some way", pruning)

    def until(self, bits: int, arithmetic: Arithmetic, remainder: Remainder) -> Flow:
        """Until about 2^−bits is at stake, or the work allowed is done."""

        def stakes(ids: Array) -> Array:
            found = np.empty(len(ids))
            for context, places in self.beliefs.by_context(ids):
                most = remainder.at(context, ids[places], IN_DOUBLES)
                found[places] = np.maximum(most.mid, 0) + (most.rad > 1) * most.rad
            return found

        at_stake = partial(self.beliefs.once, remainder.name, compute=stakes)
        enough = 2.0 ** -min(bits, 900)
        pruning = Pruning(at_stake, enough * 2.0**-21, enough, self.allowance, self.settled - 1)
        return self.cached_flow((arithmetic, False, None), (remainder.name, bits), pruning)

    @property
    def allowance(self) -> float:
        return self.work.limit / 6

    def rung(self, bits: int) -> Arithmetic:
        return IN_DOUBLES if bits == DOUBLES else Balls(bits)
