"""Every context that an instance has, with its tokens and the context to which each leads.

A context is all of a belief but its weights: the state of the coin, of the world, and of each
hypothesis that is not refuted. All are found before any belief, and no generator is asked later.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, compress, filterfalse, repeat, starmap
from math import inf, lcm
from operator import mul
from typing import TypeAlias

from uiai import limits
from uiai.errors import AtHistory
from uiai.evaluator.coins import AGENT, IDLE, SIDES, WORLD, Coins, Part
from uiai.evaluator.sheets import ENDS, HALT, NOWHERE, Sheet, Table
from uiai.evaluator.states import States, Vector
from uiai.evaluator.tokens import FEW_SYMBOLS, Group, Key, Kind, labels_of, whole_tokens
from uiai.evaluator.work import Work
from uiai.generators.automata import Automaton
from uiai.inputs import at_history, check_tokens
from uiai.model.coins import ByHistory
from uiai.model.history import History
from uiai.model.schedule import OPENING, PROMPT, REST, SLOT, Stage
from uiai.model.standard import Instance

ByShare: TypeAlias = dict[int, Collection[int]]
"""Contexts, by the number of their shares."""

_CELLS = 10_000  # chances that are worked out at a time
_BELIEF_BYTES = 400  # set aside for each context until all are found, as most will have a belief


class Contexts:
    def __init__(self, instance: Instance, work: Work) -> None:
        self.instance, self.work = instance, work
        self.states, self.coins = States(instance), Coins(instance.gate)
        self.tables_at = _tables(instance)
        """By stage and side. For the agent's, the generators' `demanded` rows apply."""
        self.tables = list(dict.fromkeys([t for both in self.tables_at.values() for t in both]))
        are_steady = all(table.kind.is_steady for table in self.tables)
        self.is_steady = are_steady and not instance.gate.rho.sees_belief
        """Whether the context alone says what can happen next, whatever the weights."""
        self.is_evidence = True, instance.pi.own_tokens_are_evidence
        """By side, whether its tokens move the weights."""
        self.keys: list[Key] = [(instance.gate.rho.start, False, self.states.start)]
        self._numbers = {self.keys[0]: 0}
        self._shares: dict[Stage, dict[int, int]] = {SLOT: {}, REST: {}}
        self.met: dict[Part, ByShare] = {}
        """Unless all is steady, some of these may have no chance."""
        self._entered = self.bits = 0
        """`bits` is the length of the longest denominator."""
        self.last_slot: float = inf
        """If new contexts keep coming, the slot up to which they are known."""

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def is_closed(self) -> bool:
        """Whether no further slot would bring a new context."""
        return self.last_slot == inf

    def hypotheses(self, context: int) -> Vector:
        """The place in the class of each hypothesis that is left."""
        return tuple(map(self.states.owners.__getitem__, self.keys[context][2][1:]))

    def share(self, part: Part, context: int) -> int:
        """The number of the shares. The coin must not see the belief."""
        return self._shares[part.stage][context] if part.share is None else part.share

    def by_share(self, part: Part, contexts: Collection[int]) -> ByShare:
        if part.share is not None:
            return {part.share: contexts}
        found = defaultdict(list)
        for context in contexts:
            found[self.share(part, context)].append(context)
        return dict(found)

    def reached(self, again: bool = False) -> Iterator[tuple[Part, int, bool, list[int]]]:
        """The schedule, with the contexts of each stage: all if `again`, or else the new ones."""
        contexts = {0}
        seen: dict[Part, set[int]] = defaultdict(set)
        for part, slot, ends_slot in self.coins.schedule(self.instance.slots):
            if not again and slot >= len(self.coins.rhos):
                contexts -= seen[part]
                seen[part] |= contexts
            if not (listed := sorted(contexts)):
                return
            self.work.charge(20 + len(listed))
            yield part, slot, ends_slot, listed
            contexts = set()
            for share, some in self.by_share(part, listed).items():
                for side in self.coins.writers(share):
                    sheets = self.tables_at[part.stage][side].sheets
                    contexts.update(*[sheets[context].targets[side] for context in some])
            contexts -= {NOWHERE, ENDS}

    def explore(self, history: Callable[["Contexts", Stage, int], History]) -> None:
        """Find all contexts. `history` leads to one, for the error if a function fails there."""
        slots = self.instance.slots
        found: dict[Part, list[int]] = defaultdict(list)
        keeps_history = type(self.instance.gate.rho) is ByHistory
        are_few = not keeps_history and all(type(g) is Automaton for g in self.states.generators)
        # With no last slot, exploring ends after this much work, unless the contexts run out.
        enough = self.work.limit / (4 if are_few else 1000 if keeps_history else 40)
        for part, slot, ends_slot, contexts in self.reached():
            found[part] += contexts
            goes_on = not (ends_slot and slot == slots)
            try:
                self._enter(part, contexts, goes_on)
            except AtHistory:
                for context in contexts:  # one by one, to find where it failed
                    with at_history(partial(history, self, part.stage, context)):
                        self._enter(part, [context], goes_on)
                raise
            if ends_slot:
                self.work.end_slot(inf if are_few else slots, self._entered, False)
                gives_up = slot > len(self.coins.rhos) and self.work.spent > enough
                if slot == slots or (slots == inf and (gives_up or slot >= limits.SLOTS)):
                    self.last_slot = slot
                    break
        self.met = {part: self.by_share(part, contexts) for part, contexts in found.items()}
        self.states.close(any(table.kind.rule.max_length > 1 for table in self.tables))
        self._numbers.clear()
        self.work.bytes -= _BELIEF_BYTES * self._entered

    def _enter(self, part: Part, contexts: list[int], goes_on: bool) -> None:
        for table in self.tables_at[part.stage]:
            kind, new = table.kind, [*filterfalse(table.sheets.__contains__, contexts)]
            cells = len(self.states.alphabet) * len(self.states.start)
            step = 1 + _CELLS // cells if kind.is_plain else 1
            for some in [new[start : start + step] for start in range(0, len(new), step)]:
                sheets = self._full_sheets(kind, some, goes_on) if len(some) > 3 else []
                sheets = sheets or [self.new_sheet(kind, k, goes_on, kind.may_merge) for k in some]
                table.sheets.update(zip(some, sheets))
                self._charge(table, sheets)
        for context in contexts if part.share is None else ():
            self._shares[part.stage][context] = self._find_share(part.stage, context)

    def _charge(self, table: Table, sheets: list[Sheet]) -> None:
        columns = [len(sheet.labels) for sheet in sheets]
        bits = max([sheet.denominator for sheet in sheets]).bit_length()
        table.columns, self.bits = max(table.columns, *columns), max(self.bits, bits)
        check_tokens(table.columns - 1)
        self._entered += len(sheets)
        cells = sum(columns) * (4 + max([len(sheet.states) for sheet in sheets]))
        size = (700 + _BELIEF_BYTES) * len(sheets) + (40 + bits // 7) * cells
        self.work.charge(40 * len(sheets) + cells * (1 + (bits // 2000) ** 2), size)

    def _find_share(self, stage: Stage, context: int) -> int:
        gate, (state, is_cut, _) = self.instance.gate, self.keys[context]
        if stage is REST:
            return self.coins.number(stage, stage.rho(gate, state, 0)) if is_cut else IDLE
        if gate.rho.sees_belief:  # all that matters here is that either side may write
            return self.coins.number(stage, Fraction(1, 2))
        if gate.rho.peeks:
            counts, unit = self.tables_at[stage][WORLD].sheets[context].written_by_the_world()
            return self.coins.number(stage, 1 - Fraction(sum(counts), unit))
        return self.coins.number(stage, stage.rho(gate, state, 0))

    def new_sheet(self, kind: Kind, context: int, goes_on: bool, merges: bool) -> Sheet:
        _, _, now = key = self.keys[context]
        groups, unit = whole_tokens(kind, self.states, self.work, key, goes_on, merges)
        is_full = sum([sum(group.chances) for group in groups]) == unit * len(now)
        if not is_full or kind.by_symbol or kind.writes_anything:
            by_generator = zip([0] * len(now), *[group.chances for group in groups])
            groups.insert(
                0, Group(tuple([unit - sum(each) for each in by_generator]), (), (), HALT)
            )
        chances, _, _, labels = zip(*groups)
        sheet = Sheet(kind, now, unit, chances, labels)
        for side in SIDES:
            pairs = zip(groups, sheet.writes(side))
            targets = [self._after(side, g, goes_on) if writes else NOWHERE for g, writes in pairs]
            sheet.targets += (tuple(targets),)
        return sheet

    def _after(self, side: int, group: Group, goes_on: bool) -> int:
        """The context after one side has written a token of this group."""
        likelihoods, states, own_states, label = group
        coin, is_cut = label.coins[side], False
        if label is HALT or not goes_on:
            return ENDS
        if not self.is_evidence[side]:
            return self._number(own_states, coin)
        if side == WORLD and label.shown:
            (likelihoods, states, coin), is_cut = label.shown, True
        left = tuple(compress(states[1:], likelihoods[1:])) or (self.states.mute,)
        # Even if the agent takes its own token as evidence, the world does not.
        return self._number((states[0] if side == WORLD else own_states[0], *left), coin, is_cut)

    def _number(self, states: Vector, coin: Hashable = (), is_cut: bool = False) -> int:
        number = self._numbers.setdefault(key := (coin, is_cut, states), count := len(self.keys))
        if number == count:
            self.keys.append(key)
        return number

    def _full_sheets(self, kind: Kind, contexts: list[int], goes_on: bool) -> list[Sheet]:
        """Many at once, if each token is one symbol that all may write, and nobody halts."""
        states, nows = self.states, [self.keys[context][2] for context in contexts]
        numbers, width, symbols = [*chain(*nows)], len(nows[0]), states.alphabet
        is_usual = kind.is_plain and not (kind.writes_anything or self.is_evidence[AGENT])
        may_merge = len(symbols) > FEW_SYMBOLS and not states.learn
        if not is_usual or may_merge or len(set(map(len, nows))) > 1:
            return []
        *by_symbol, totals = states.rows(numbers, kind.on_demand)
        if not all(map(all, by_symbol)) or sum(map(sum, by_symbol)) < sum(totals):
            return []
        units = [*starmap(lcm, _split(totals, width))]
        factors = [units[k // width] // total for k, total in enumerate(totals)]
        chances = zip(*[_split(map(mul, each, factors), width) for each in by_symbol])
        targets: list[Iterable[Vector]] = [repeat((ENDS,) * len(symbols))] * 2
        for side in SIDES if goes_on else ():
            later = states.after(numbers, symbols, states.learn and side == AGENT)
            targets[side] = [*zip(*[map(self._number, _split(each, width)) for each in later])]
        labels = repeat(labels_of(symbols))
        return [*map(Sheet, repeat(kind), nows, units, chances, labels, zip(*targets))]


def _split(values: Iterable[int], width: int) -> Iterator[Vector]:
    """So many at a time."""
    return zip(*[iter(values)] * width)


def _tables(instance: Instance) -> dict[Stage, tuple[Table, Table]]:
    """Stages and sides that have the same tokens share a table."""
    gate, agent, tables = instance.gate, instance.pi, {}
    for stage in (SLOT, REST) if gate.shown else (SLOT,):
        by_world = Table(Kind(instance, stage, False))
        by_agent = by_world if instance.is_primitive else Table(Kind(instance, stage, True))
        tables[stage] = by_world, by_agent
    prompt = tables[SLOT][WORLD]
    if prompt.kind.needs_notes or (gate.prompt, agent.forecast) != (gate.action, agent.act):
        prompt = Table(Kind(instance, PROMPT, False))
    return tables | {OPENING: tables[SLOT], PROMPT: (prompt, prompt)}
