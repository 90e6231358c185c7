"""Every context that an instance has, with its tokens and the context to which each leads.

A context is all of a belief but its weights: the state of the coin, of the world, and of each
hypothesis that is not refuted. All are found before any belief, and no generator is asked later.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import pairwise
from math import inf

import numpy as np

from uiai import limits
from uiai.errors import AtHistory
from uiai.evaluator.arrays import Array, Memo, filled, first_places, grouped, numbered
from uiai.evaluator.coins import AGENT, SIDES, WORLD, Coins, Part
from uiai.evaluator.sheets import Sheet, sheet_of, side_by_side
from uiai.evaluator.states import States
from uiai.evaluator.tokens import Kind, Tokens, empty_tokens, joined, whole_tokens
from uiai.evaluator.work import Work
from uiai.generators.automata import Automaton
from uiai.inputs import at_history
from uiai.model.coins import ByHistory, BySlot
from uiai.model.history import History
from uiai.model.schedule import OPENING, PROMPT, REST, SLOT, Stage
from uiai.model.standard import Instance

NOWHERE, ENDS = -1, -2
"""In place of a context or a belief: the move has no chance, or it ends the run."""

_CELLS = 200_000  # chances that are worked out at a time
_BELIEF_BYTES = 900  # set aside for each context until all are found, as most will have a belief
_BATCH_MOVES = 1000  # of a batch of contexts, however few


class Table:
    """What one kind of token does in each context."""

    def __init__(self, kind: Kind, work: Work) -> None:
        self.kind, self.has_halt = kind, False
        self.targets = Memo(work, np.int32, NOWHERE)
        """By side, column and context, the next context. The first column is that of ⊥."""
        self.places = Memo(work, np.int32)
        """By context, its place in its sheet."""
        self.sheets: dict[int, Sheet] = {}
        """By the number of hypotheses left."""
        self.members: dict[int, list[int]] = defaultdict(list)
        """The contexts of each sheet."""
        self.alone: dict[int, Sheet] = {}
        """The sheets of single contexts, which are asked for again at each stage."""
        self.columns = 0
        """The most that a sheet has."""
        self._found: dict[int, list[Sheet]] = defaultdict(list)

    def add(self, contexts: Array, sheet: Sheet, targets: Array) -> None:
        width = len(sheet.states) - 1
        self._found[width].append(sheet)
        self.has_halt |= bool((targets[:, 0] == ENDS).any() or sheet.world_halts.any())
        self.columns = max(self.columns, len(sheet.spellings))
        self.places[contexts] = len(self.members[width]) + np.arange(len(contexts))
        self.members[width] += contexts.tolist()
        self.targets[contexts] = targets

    def close(self) -> None:
        while self._found:
            width, sheets = self._found.popitem()
            self.sheets[width] = side_by_side(sheets, self.first_column)
        self.columns = max(self.columns - self.first_column, 0)

    @property
    def first_column(self) -> int:
        """Of `targets`, the first that the sheets have."""
        return 0 if self.has_halt else 1

    def targets_in(self, sheet: Sheet, side: int, contexts: Array | int) -> Array:
        """By column of this sheet."""
        first = self.first_column
        return self.targets.values[side, first : first + len(sheet.spellings)].take(contexts, -1)


class Contexts:
    def __init__(self, instance: Instance, work: Work) -> None:
        self.instance, self.work = instance, work
        self.states, self.coins = States(instance, work), Coins(instance.gate)
        self._tables = _tables(instance, work)
        self.tables = list(dict.fromkeys(self._tables.values()))
        self.is_steady = not instance.gate.rho.sees_belief and all(
            table.kind.is_steady for table in self.tables
        )
        """Whether the context alone says what can happen next, whatever the weights."""
        self._coins: dict[tuple[Hashable, bool], int] = {(instance.gate.rho.start, False): 0}
        """A number for each state of the coin, with whether the world's token was cut short."""
        self._coin_list = list(self._coins)
        self._keys: list[bytes] = []
        """A context is that number and its generators' states, as an array of 32-bit integers."""
        self._numbers: defaultdict[bytes, int] = defaultdict()
        self.widths = Memo(work, np.int32)
        """By context, the hypotheses that are left."""
        self._shares: dict[Stage, Memo] = {stage: Memo(work, np.intp) for stage in (SLOT, REST)}
        self._number([np.array([0, *self.states.start], np.int32).tobytes()])
        self.met: dict[Part, Array] = {}
        """The contexts of each part. Unless all is steady, some may have no chance."""
        self._flags: dict[tuple[Table, object], Array] = {}
        self._entered = 0
        self.bits = 0
        """Of the longest denominator."""
        self.last_slot: float = inf
        """If new contexts keep coming, the slot up to which they are known."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_flags": {}}

    def __len__(self) -> int:
        return len(self._keys)

    @property
    def is_closed(self) -> bool:
        """Whether no further slot would bring a new context."""
        return self.last_slot == inf

    def table(self, stage: Stage, by_agent: bool = False) -> Table:
        """With `by_agent`, the generators' `demanded` rows apply."""
        return self._tables[stage, by_agent]

    def explore(self, history: Callable[[Stage, int], History]) -> None:
        """Find all contexts. `history` leads to one, for the error if a function fails there."""
        slots, found = self.instance.slots, defaultdict(list)
        keeps_history = isinstance(self.instance.gate.rho, ByHistory)
        are_few = not keeps_history and all(
            isinstance(g, Automaton) for g in self.states.generators
        )
        for part, slot, contexts in self.reached():
            found[part].append(contexts)
            ends_slot = self.coins.ends_slot(part.stage)
            goes_on = not (ends_slot and slot == slots)
            try:
                self._enter(part, contexts, goes_on)
            except AtHistory:
                for context in contexts.tolist():  # one by one, to find where it failed
                    with at_history(partial(history, part.stage, context)):
                        self._enter(part, np.array([context]), goes_on)
                raise
            if not ends_slot:
                continue
            self.work.end_slot(None if are_few or slots == inf else slots, self._entered, False)
            enough = self.work.limit / (4 if are_few else 1000 if keeps_history else 40)
            gives_up = slot > len(self.coins.rhos) and self.work.spent > enough
            if slot == slots or (slots == inf and (gives_up or slot >= limits.SLOTS)):
                self.last_slot = slot
                break
        self.met = {part: np.concatenate(each) for part, each in found.items()}
        self.states.check_unchanged()
        self._numbers.clear()
        self.work.bytes -= _BELIEF_BYTES * self._entered
        for table in self.tables:
            table.close()

    def reached(self, again: bool = False) -> Iterator[tuple[Part, int, Array]]:
        """The contexts at each stage: all if `again`, and otherwise those new to its part."""
        contexts = np.zeros(1, dtype=np.intp)
        seen: dict[Part, Memo] = defaultdict(lambda: Memo(self.work, bool))
        for part, slot in self.coins.schedule(self.instance.slots):
            if not again and slot >= len(self.coins.rhos):
                contexts = seen[part].missing(contexts)
                seen[part].finish(contexts)
            if not len(contexts):
                return
            self.work.charge(100 + len(contexts) / 4)
            yield part, slot, contexts
            targets = self.targets(part, contexts)
            contexts = np.array(sorted(set(targets[targets >= 0].tolist())), np.intp)

    def targets(self, part: Part, contexts: Array) -> Array:
        """By side, column and context, the next context, where that side may write."""
        found = [self.table(part.stage, side == AGENT).targets[contexts][side] for side in SIDES]
        targets = filled((2, max(map(len, found)), len(contexts)), NOWHERE, np.int32)
        for side in SIDES:
            targets[side, : len(found[side])] = found[side]
            if not (part.stage is SLOT and self.instance.gate.rho.sees_belief):
                writes = self.coins.writes(side, self.shares(part, contexts))
                np.copyto(targets[side], NOWHERE, where=~writes)
        return targets

    def shares(self, part: Part, contexts: Array) -> Array:
        """The number of each context's shares, or one for all. The coin must not see the belief."""
        return self._shares[part.stage][contexts] if part.share is None else np.array([part.share])

    def _enter(self, part: Part, contexts: Array, goes_on: bool) -> None:
        stage, coin = part.stage, self.instance.gate.rho
        for table in dict.fromkeys(self.table(stage, by_agent) for by_agent in (False, True)):
            for some in self._batches(table, table.targets.missing(contexts)):
                sheet, tokens, columns = self.new_sheet(table.kind, some, goes_on)
                table.add(some, sheet, self._targets(sheet, tokens, columns, goes_on))
                bits = int(sheet.denominators.max()).bit_length()
                self.bits = max(self.bits, bits)
                cells = sheet.chances.size * (1 + (bits // 2000) ** 2)
                size = (600 + _BELIEF_BYTES) * len(some) + (50 + bits // 7) * sheet.chances.size
                self._entered += len(some)
                self.work.charge(_BATCH_MOVES + 20 * len(some) + 3 * cells, size)
        if part.share is None and not (stage is SLOT and coin.sees_belief):
            table = self.table(stage)
            for some in self._batches(table, self._shares[stage].missing(contexts)):
                self._shares[stage][some] = np.array(self._find_shares(table.kind, stage, some))

    def _find_shares(self, kind: Kind, stage: Stage, contexts: Array) -> list[int]:
        gate, number = self.instance.gate, self.coins.number
        if stage is SLOT and gate.rho.peeks:
            sheet = self.new_sheet(kind, contexts, goes_on=False)[0]
            return [number(stage, 1 - left) for left in sheet.world_share()]
        return [
            number(stage, stage.rho(gate, state, 0)) if stage is SLOT or cut else self.coins.idle
            for state, cut in self._unpacked(contexts)[0]
        ]

    def _batches(self, table: Table, contexts: Array) -> Iterator[Array]:
        """Contexts that can share a sheet, so few at a time that their tokens fit in memory."""
        for places in grouped(self.widths[contexts]):
            left = contexts[places]
            while len(left):
                cells = table.columns * (1 + self.widths.values.item(left[0]))
                step = 1 + _CELLS // cells if cells else 4
                yield left[:step]
                left = left[step:]

    def _unpacked(self, contexts: Array) -> tuple[list[tuple[Hashable, bool]], Array]:
        """For contexts of one width: each one's coin and cut, and their states by generator."""
        keys = b"".join([self._keys[context] for context in contexts.tolist()])
        numbers = np.frombuffer(keys, np.int32).reshape(len(contexts), -1).T
        return [self._coin_list[number] for number in numbers[0].tolist()], numbers[1:]

    def new_sheet(self, kind: Kind, contexts: Array, goes_on: bool) -> tuple[Sheet, Tokens, Array]:
        """For contexts of one width: their sheet, their tokens, and the column of each token."""
        coins, starts = self._unpacked(contexts)
        empty = empty_tokens(starts, [state for state, _ in coins] if kind.needs_notes else None)
        is_cut = np.array([cut for _, cut in coins]) if kind.is_rest else None
        prefixes = empty if is_cut is None else empty.at(is_cut.nonzero()[0])
        tokens, denominators = whole_tokens(
            kind, self.states, self.work, prefixes, len(contexts), goes_on
        )
        if is_cut is not None:
            tokens = joined([tokens, empty.scaled(denominators).at((~is_cut).nonzero()[0])])
        sheet, columns = sheet_of(kind, starts, tokens, denominators)
        return sheet, tokens, columns

    def _targets(self, sheet: Sheet, tokens: Tokens, columns: Array, goes_on: bool) -> Array:
        written = sheet.target > 0
        if sheet.kind.peeks:
            written &= sheet.left_to_the_world() > 0
        targets = np.where([written, sheet.possible], ENDS, NOWHERE)
        for side in SIDES if goes_on else ():
            places = (targets[side, columns, tokens.origins] == ENDS).nonzero()[0]
            if len(places):
                keys = self._keys_after(sheet.kind, side, tokens.at(places))
                targets[side, columns[places], tokens.origins[places]] = self._number(keys)
        return targets

    def _keys_after(self, kind: Kind, side: int, tokens: Tokens) -> list[bytes]:
        keys = np.zeros((1 + len(tokens.states), len(tokens.origins)), np.int32)
        keys[1:] = tokens.states if side == WORLD else tokens.own_states
        likelihoods = tokens.likelihoods.copy()
        if kind.needs_notes:
            for k, note in enumerate(tokens.notes):
                coin = note.coins[side], False
                if side == WORLD and note.shown:
                    likelihoods[:, k], keys[1:, k], state = note.shown
                    coin = state, True
                keys[0, k] = self._coins.setdefault(coin, len(self._coins))
                if len(self._coins) > len(self._coin_list):
                    self._coin_list.append(coin)
        kept = np.ones(keys.shape, dtype=bool)
        if self.is_evidence(side):
            kept[2:] = likelihoods[1:] > 0
            if side == AGENT:
                keys[2:] = tokens.states[1:]
            none_left = ~kept[2:].any(axis=0)
            kept[2, none_left], keys[2, none_left] = True, self.states.mute
        flat, ends = keys.T[kept.T].tobytes(), 4 * kept.sum(axis=0).cumsum()
        return [flat[start:stop] for start, stop in pairwise([0, *ends.tolist()])]

    def is_evidence(self, side: int) -> bool:
        """Whether that side's tokens move the weights."""
        return side == WORLD or self.instance.pi.own_tokens_are_evidence

    def _number(self, keys: list[bytes]) -> Array:
        before, numbers = len(self), numbered(self._numbers, keys, len(self))
        if len(self._numbers) > before:
            new = [keys[k] for k in first_places(numbers, before, len(self._numbers)).tolist()]
            self._keys += new
            self.widths.append(np.array([len(key) // 4 - 2 for key in new]))
        return numbers

    def sheet_in(self, table: Table, contexts: Array) -> Sheet:
        """For contexts of one width."""
        sheet = table.sheets[self.widths.values.item(contexts[0])]
        if len(contexts) > 1:
            return sheet.at(table.places[contexts])
        if (context := int(contexts[0])) not in table.alone:
            table.alone[context] = sheet.at(table.places[contexts])
        return table.alone[context]

    def where(self, table: Table, test: Callable[[Sheet], Array]) -> Array:
        """By context, what a test says of its sheet in this table."""
        if (table, test) not in self._flags:
            flags = np.zeros(len(self), dtype=bool)
            for width, sheet in table.sheets.items():
                flags[table.members[width]] = test(sheet)
            self._flags[table, test] = flags
        return self._flags[table, test]

    def generators_states(self, contexts: Array) -> Array:
        """For contexts of one width, by generator. The world comes first."""
        return self._unpacked(contexts)[1]

    def hypotheses(self, contexts: Array) -> Array:
        """For contexts of one width, the place in the class of each hypothesis that is left."""
        states = self.generators_states(contexts)[1:]
        owners = map(self.states.owners.__getitem__, states.ravel().tolist())
        return np.fromiter(owners, np.intp, states.size).reshape(states.shape)


def _tables(instance: Instance, work: Work) -> dict[tuple[Stage, bool], Table]:
    """By stage, and by whether the agent writes. Stages that have the same tokens share one."""
    gate, agent = instance.gate, instance.pi
    coin = None if isinstance(gate.rho, BySlot) or gate.rho.sees_belief else gate.rho
    tables: dict[tuple[Stage, bool], Table] = {}
    for by_agent in (False, True):
        if by_agent and instance.is_primitive:
            tables |= {(stage, True): table for (stage, _), table in tables.items()}
            break
        action = Table(Kind(gate.action, agent.act, by_agent, coin, shown=gate.shown), work)
        tables[OPENING, by_agent] = tables[SLOT, by_agent] = action
        if gate.shown:
            rest = Kind(gate.rest, agent.act, by_agent, coin, is_rest=True)
            tables[REST, by_agent] = Table(rest, work)
    prompt = Table(Kind(gate.prompt, agent.forecast, coin=coin, role="prompt"), work)
    if gate.prompt == gate.action and agent.act == agent.forecast and not (coin or gate.shown):
        prompt = tables[SLOT, False]
    return tables | {(PROMPT, False): prompt, (PROMPT, True): prompt}
