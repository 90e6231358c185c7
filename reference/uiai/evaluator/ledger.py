"""Expected scores as Reals that defer their work.

A quantity is a combination of a few sums, each over the beliefs where the writers have the same
shares. Two sides of an identity that weigh every belief alike therefore cancel exactly, and
neither total is ever formed.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from uiai.evaluator.arithmetic import Arithmetic, Array, Balls, Exact, Indices
from uiai.evaluator.graph import Graph
from uiai.evaluator.plans import Plan, Shares
from uiai.evaluator.table import Score, Table, distinct
from uiai.numbers.real import INFINITY, Real


class Account(NamedTuple):
    slot: int | None
    shares: Shares


@dataclass(eq=False)
class Entry:
    """The visits to one plan that go into one account."""

    plan: Plan
    visits: dict[int, Indices] = field(default_factory=dict)
    rows: Indices = field(init=False)


class Total:
    """A deferred Real that is summed in either arithmetic, once in each."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._values: dict[Arithmetic, Any] = {}

    def parts(self, arithmetic: Arithmetic) -> list[Any]:
        raise NotImplementedError

    def _value(self, arithmetic: Arithmetic) -> Any:
        if arithmetic not in self._values:
            with arithmetic.context():
                self._values[arithmetic] = arithmetic.total(self.parts(arithmetic))
        return self._values[arithmetic]

    @property
    def cheap(self) -> bool:
        return self.graph.is_small

    def enclose(self, bits: int) -> arb:
        ball: arb = self._value(Balls(bits))
        return ball

    def exact(self) -> Real:
        real: Real = self._value(Exact())
        return real

    def real(self) -> Real:
        return Real(0, {self: fmpq(1)})


class Ledger:
    """The chance of meeting each belief, added up over all slots or kept slot by slot."""

    def __init__(self, graph: Graph, by_slot: bool) -> None:
        self.graph, self.by_slot = graph, by_slot
        self.accounts: dict[Account, list[Entry]] = defaultdict(list)
        self.entries: list[list[Entry]] = []
        entries: dict[tuple[int | None, Plan], Entry] = {}
        for slot, layer in graph.layers:
            self.entries.append([])
            for (plan, _), rows in zip(layer.visits, layer.rows, strict=True):
                key = (slot if by_slot else None, plan)
                if key not in entries:
                    entries[key] = Entry(plan)
                    self.accounts[Account(key[0], plan.shares)].append(entries[key])
                entries[key].visits[id(rows)] = rows
                self.entries[-1].append(entries[key])
        for entry in entries.values():
            entry.rows = distinct([*entry.visits.values()], len(entry.plan.shown.beliefs.ids))
        self._masses: dict[tuple[Arithmetic, int], tuple[dict[Entry, Array], list[Array]]] = {}
        self._sums: dict[tuple[Account, Score, bool], Real] = {}

    def masses(self, arithmetic: Arithmetic, stop: int) -> tuple[dict[Entry, Array], list[Array]]:
        """The chances added up over the layers before `stop`, and those in that layer."""
        if (arithmetic, stop) not in self._masses:
            zero = arithmetic.number(0)
            totals: dict[Entry, Array] = {}
            flow = self.graph.flow(arithmetic)
            for (_, layer), entries in zip(self.graph.layers[:stop], self.entries, strict=False):
                for entry, rows, mass in zip(entries, layer.rows, next(flow), strict=True):
                    if entry not in totals:
                        totals[entry] = np.full(len(entry.rows), zero, dtype=object)
                    np.add.at(totals[entry], entry.rows.searchsorted(rows), mass)
            self._masses[arithmetic, stop] = totals, next(flow) if stop < len(self.entries) else []
        return self._masses[arithmetic, stop]

    @cached_property
    def meeting(self) -> int:
        """The layer from which exact rational sums are taken backwards.

        Where the agent's chances depend on its weights, a belief's own chance gathers the
        denominators of all its ancestors. Working from both ends keeps the fractions short.
        """
        graph = self.graph
        grows = any(edge.columns for plan in graph.plans for edge in plan.edges)
        worth_it = grows and not self.by_slot and not graph.is_small
        return len(graph.layers) * 4 // 5 if worth_it else len(graph.layers)

    def expected(self, account: Account, score: Score, factor: Fraction, demanded: bool) -> Real:
        """factor · E Σ score over an account, in the agent's slots if `demanded`."""
        if not factor:
            return Real(0)
        key = (account, score, demanded and not self.graph.planner.is_primitive)
        if key not in self._sums:
            entries = self.accounts[account]
            tables = {e: e.plan.demanded if key[2] else e.plan.shown for e in entries}
            if score == "kl" and any(table.is_infinite for table in tables.values()):
                self._sums[key] = INFINITY
            else:
                tables = {e: table for e, table in tables.items() if table.can_score(score)}
                self._sums[key] = _Sum(self, tables, score).real() if tables else Real(0)
        return self._sums[key] * factor


class _Sum(Total):
    def __init__(self, ledger: Ledger, tables: dict[Entry, Table], score: Score) -> None:
        super().__init__(ledger.graph)
        self.ledger, self.tables, self.score = ledger, tables, score

    def parts(self, arithmetic: Arithmetic) -> list[Any]:
        rational = isinstance(arithmetic, Exact) and self.score != "kl"
        stop = self.ledger.meeting if rational else len(self.graph.layers)
        totals, masses = self.ledger.masses(arithmetic, stop)
        parts = [
            table.total(self.score, arithmetic, entry.rows, totals[entry])
            for entry, table in self.tables.items()
            if entry in totals
        ]
        return parts + list(map(arithmetic.dot, masses, self._still_to_come(stop)))

    def _still_to_come(self, first: int) -> list[Array]:
        """The exact expected score from each belief of this layer on."""
        later: list[Array] = []
        for index in reversed(range(first, len(self.graph.layers))):
            _, layer = self.graph.layers[index]
            values = [
                self.tables[entry].scores(self.score, Exact())[rows]
                if entry in self.tables
                else np.full(len(rows), fmpq(0), dtype=object)
                for entry, rows in zip(self.ledger.entries[index], layer.rows, strict=True)
            ]
            if later:
                self.graph.add_to_come(layer, values, later)
            later = values
        return later
