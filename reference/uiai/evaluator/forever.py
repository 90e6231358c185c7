"""The infinite horizon.

With finitely many beliefs a sum is the solution of a linear system. Otherwise the flow is followed
until little is at stake, and a bound on what is still to come closes the bracket from above.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np
from flint import arb, fmpq, fmpq_mat

from uiai import limits
from uiai.errors import Undecidable, Undefined
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Balls, Numbers
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.evidence import learns_by_bayes, surprise
from uiai.evaluator.flow import Flow, Part, Pruning, Routes
from uiai.evaluator.horizon import Horizon
from uiai.evaluator.laws import objects
from uiai.evaluator.situations import Situation
from uiai.evaluator.sums import Sum, add, up_to
from uiai.evaluator.tokens import Context
from uiai.evaluator.work import Array
from uiai.model.quantities import agent_halts
from uiai.model.schedule import PROMPT, Stage
from uiai.numbers.certified import Enclosure
from uiai.numbers.precision import DOUBLES
from uiai.numbers.rational import to_flint
from uiai.numbers.real import INFINITY, Real

Node = TypeVar("Node", bound=Hashable)

_MOST_NODES = 600
_MOST_STAGES = 200

LEANS_ON = frozenset(
    {
        *("evidence-identity", "third-party-bound", "universal-bound", "sharp-bound"),
        *("markov-step", "finite-mistakes", "hellinger-bound"),
        *("mistake-bound", "deviation-bound", "deviation-tail"),
    }
)
"""The claims that go into the bound by the evidence still to come, or that say no more than it."""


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
            return self.until_settled(IN_DOUBLES, self.evidence_to_come())
        return self.until_settled(IN_DOUBLES, None)

    @property
    def by_evidence(self) -> bool:
        """Whether the KL still to come is at most ln(1/w(μ | h)), which is the theorem itself."""
        return (
            self.endless is None and learns_by_bayes(self.instance) and self.instance.is_primitive
        )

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
        """The exact flow, with the expected visits to each belief that is left for good in the end."""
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
        again = defaultdict(list)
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
        return Remainder("evidence", lambda *where: surprise(self.beliefs, *where, worlds))

    def until_settled(self, arithmetic: Arithmetic, remainder: Remainder | None) -> Flow:
        """With no bound on the remainder, it only goes some way."""
        if remainder is None:
            pruning = Pruning(
                lambda _: 1,
                2.0**-70 * self.situations.is_steady,
                2.0**-70,
                self.work.limit / 100,
                self.settled - 1,
            )
            return self.cached_flow((IN_DOUBLES, False, None), "some way", pruning)

        def stakes(ids: Array) -> Array:
            found = np.empty(len(ids))
            for context, places in self.beliefs.by_context(ids):
                most = remainder.at(context, ids[places], IN_DOUBLES)
                found[places] = np.maximum(most.mid, 0) + (most.rad > 1) * most.rad
            return found

        def at_stake(ids: Array) -> Array:
            return self.beliefs.once(remainder.name, ids, stakes)

        scale = (
            min(max(at_stake(np.zeros(1, dtype=int))[0], 2.0**-20), 1)
            if remainder.name == "evidence"
            else 1
        )
        enough = max(scale * 2.0 ** (11 - arithmetic.accuracy), 2.0**-900)
        pruning = Pruning(
            at_stake, enough * 2.0**-21, enough, self.work.limit / 2, self.settled - 1
        )
        return self.cached_flow((arithmetic, False, None), remainder.name, pruning)

    def rung(self, bits: int) -> Arithmetic:
        return IN_DOUBLES if bits == DOUBLES else Balls(bits)


class EndlessSum(Sum):
    horizon: Forever

    def whole_flow(self) -> Flow:
        return self.horizon.first

    def settled(self) -> Real:
        horizon = self.horizon
        if horizon.endless is not None:
            return self._solved(horizon.endless.get(self.part, np.zeros(0, dtype=int)))
        every = horizon.situations.by_shares[self.part.shares].values()
        costly = [each for each in every if self.costs(each)]
        endless = self.scoring.ends_run and horizon.by_evidence and horizon.situations.are_measures
        if endless or (not costly and (horizon.is_closed or self._is_opening())):
            return Real(0)
        if (infinite := self.infinite(costly)) is not None:
            return infinite
        return INFINITY if self._diverges() else self.real()

    def _is_opening(self) -> bool:
        """Or another part that lies wholly before the settled slot, where the coin goes by slot."""
        rhos, shares = self.horizon.situations.rhos, self.part.shares
        return bool(
            rhos
            and shares.is_action
            and shares.agent != rhos[-1]
            and not self.horizon.instance.gate.shown
        )

    def _solved(self, endless: Array) -> Real:
        horizon = self.horizon
        if (infinite := self.infinite(list(self.situations.values()))) is not None:
            return infinite
        with horizon.task(EXACT, "costs"):
            values = (v for _, at in self.blocks(endless, EXACT) for v in self.scoring.values(at))
            signs = {Real(value).sign() for value in values} - {0}
            if len(signs) > 1:
                raise Undefined("costs of both signs come for ever, so their sum is not worked out")
            return INFINITY * signs.pop() if signs else self.over(horizon.first)  # type: ignore[no-any-return]

    def _later(self) -> list[Situation]:
        return [s for s in self.horizon.onward if s.shares == self.part.shares and self.costs(s)]

    def _diverges(self) -> bool:
        """Whether runs can go on for ever, with a cost that is bounded below always within reach."""
        horizon, onward = self.horizon, self.horizon.onward
        sure = {
            s: [t for m, t in zip(s.moves, onward[s], strict=True) if not m.columns] for s in onward
        }
        dear = reaching(
            (s for s in self._later() if self.scoring.stays_positive(s.laws(self.by_agent))), sure
        )
        # While the world shows slots, Σ Δ is finite, and the agent goes on with chance Π e^(−Δ).
        lasts = horizon.by_evidence and all(s.shares.world for s in onward)
        unsafe = reaching(
            (
                s
                for s in onward
                if s not in dear or s.world_halts or (s.agent_may_halt and not lasts)
            ),
            onward,
        )
        if horizon.situations.is_steady:
            return len(unsafe) < len(onward)
        halts = any(s.world_halts or s.agent_may_halt for s in horizon.situations)
        return bool(onward) and not unsafe and not halts

    def _remainder(self) -> Remainder | None:
        horizon, scoring, shares = self.horizon, self.scoring, self.part.shares
        later = self._later() if horizon.is_closed else []
        if self._is_opening() or (horizon.is_closed and not later):
            return self._among(set(), 0)
        if horizon.by_evidence and shares.world:
            given = scoring.below_kl is None or (
                later and all(scoring.below_kl(s.shown) for s in later)
            )
            if scoring.per_kl and given:
                return horizon.evidence_to_come()._replace(factor=scoring.per_kl / shares.world)
        useful = reaching(later, horizon.onward)
        bounded = scoring.is_capped and (horizon.situations.is_steady or not scoring.is_logarithmic)
        if bounded and useful and (stages := self._stages_among(useful)):
            cap = (
                horizon.largest_log(3 * limits.SLOTS + 3 + stages) if scoring.is_logarithmic else 2
            )
            return self._among(useful, stages * cap)
        if scoring.ends_run:  # which happens once at most
            return self._among(
                useful or None,
                1 / (shares.agent if self.cost is agent_halts else shares.world_if_halting),
            )
        return None

    @staticmethod
    def _among(useful: set[Situation] | None, most: Fraction | int) -> Remainder:
        contexts = None if useful is None else frozenset(each.context for each in useful)

        def at(context: Context, ids: Array, arithmetic: Arithmetic) -> Numbers:
            top, bottom = (
                most if contexts is None or context in contexts else 0
            ).as_integer_ratio()
            return arithmetic.ratios(objects([top]), bottom)[np.zeros(len(ids), dtype=int)]

        return Remainder((contexts, most), at)

    def _stages_among(self, useful: set[Situation]) -> int | None:
        """A bound on the expected stages until a run leaves these, whatever the agent writes."""
        onward, staying = self.horizon.onward, dict.fromkeys(useful, arb(1))
        for stages in range(1, min(len(useful), _MOST_STAGES) + 1):
            before, staying = staying, {}
            for each in useful:
                pairs = [
                    (m, before.get(t, arb(0)))
                    for m, t in zip(each.moves, onward[each], strict=True)
                ]
                chosen = max((later for move, later in pairs if move.columns), default=arb(0))
                fixed = sum(
                    to_flint(move.chance) * later for move, later in pairs if not move.columns
                )
                staying[each] = (fixed + chosen * to_flint(each.shares.agent)).upper()
            if (most := max(staying.values())) < 1:
                return int((stages / (1 - most)).upper().ceil().unique_fmpz())
        return None

    @property
    def cheap(self) -> bool:
        return False

    def in_arithmetic(self, arithmetic: Arithmetic) -> Any:
        horizon, remainder = self.horizon, self._remainder()
        if not self.scoring.is_capped and remainder is None:
            return Enclosure(arb(0), open_below=True, open_above=True)
        if arithmetic is EXACT:
            raise Undecidable('with slots = "inf", the bracket does not close within the limits')
        if self._values and (remainder is None or self._gave_up):
            return next(reversed(self._values.values()))
        flow = horizon.until_settled(arithmetic, remainder)
        total, self._gave_up = self.over(flow), flow.gave_up
        if remainder is None:
            return Enclosure(total if total.is_finite() else arb(0), open_above=True)
        ids, mass = flow.dropped.result()
        rest = [
            arithmetic.total(
                flow.certified(mass[places]), remainder.at(context, ids[places], arithmetic)
            )
            for context, places in horizon.beliefs.by_context(ids)
        ]
        return total + up_to(add(arithmetic, rest) * to_flint(remainder.factor))
