"""Beliefs. One is a context and a posterior, and it gets a number when it is first reached."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from math import gcd, lcm
from operator import mul
from typing import TypeAlias

import numpy as np

from uiai.errors import InternalError
from uiai.evaluator.arithmetic import EXACT, Arithmetic, Numbers
from uiai.evaluator.arrays import Array, Memo, are_equal, grouped, objects
from uiai.evaluator.coins import AGENT, SIDES, Part
from uiai.evaluator.contexts import Contexts, Table
from uiai.evaluator.sheets import Sheet
from uiai.evaluator.work import Work
from uiai.numbers.rational import lowest_terms

Vector: TypeAlias = tuple[int, ...]

_CELLS = 30_000  # numbers at a time, which stay in the cache
_CROWD = 32
_FEW_WEIGHTS = 50
_SHORT_BITS = 4000


def bayes(weights: Vector, likelihoods: Sequence[int]) -> Vector:
    """The products in lowest terms, without the refuted. One weight stays for the mute stand-in."""
    products = [*filter(None, map(mul, weights, likelihoods))]
    # A common factor divides the lcm of the likelihoods, which is far shorter than the weights.
    divisor = gcd(lcm(*likelihoods) if len(weights) < 10 else 0, *products)
    return tuple([n // divisor for n in products]) or (1,)


class Beliefs:
    """A belief is known by its context and its weights, as integers in lowest terms."""

    rounds_weights = False
    """Whether a mean in doubles or in balls is taken with weights of that kind."""

    def __init__(self, contexts: Contexts) -> None:
        self.contexts, self.work = contexts, contexts.work
        self.prior = tuple(lowest_terms(contexts.instance.hypotheses.weights))
        self.context = Memo(Work(None), np.int32)  # its own account, so that no birth is refused
        """By belief, the number of its context."""
        self.context.append(np.array([0]))
        self._keys = [(0, self.prior)]
        self._numbers = {self._keys[0]: 0}
        self._later: dict[tuple[Table, int], dict[int, Vector]] = defaultdict(dict)
        self._is_torn = False
        """Whether Ctrl-C came while beliefs were being born."""

    def __len__(self) -> int:
        return len(self.context)

    def after(self, table: Table, side: int, sheet: Sheet, ids: Array, targets: Array) -> Array:
        """By column and belief, the belief that follows, given the context that does."""
        if self._is_torn:
            raise InternalError("this evaluation was interrupted; make a new one")
        is_evidence = self.contexts.is_evidence(side)
        if not (is_evidence or np.count_nonzero((targets != self.context[ids]) & (targets >= 0))):
            return np.where(targets < 0, targets, ids)
        return self._after(table, side, sheet, ids, targets)

    def _after(self, table: Table, side: int, sheet: Sheet, ids: Array, targets: Array) -> Array:
        known, beliefs = self._later[table, side], ids.tolist()
        if not all(map(known.__contains__, beliefs)):
            self._is_torn = True
            contexts, evidence = targets.T.tolist(), self._evidence(side, sheet)
            for k, belief in enumerate(beliefs):
                if belief not in known:
                    moves = contexts[k % len(contexts)], evidence[k % len(evidence)]
                    known[belief] = self._follow(belief, *moves)
            self._end_births(targets.shape[0] * len(ids))
        return np.array([known[belief] for belief in beliefs], np.int32).T

    def _evidence(self, side: int, sheet: Sheet) -> list[list[list[int]] | None]:
        """By context, column and hypothesis."""
        if not self.contexts.is_evidence(side):
            return [None]
        return list(sheet.evidence(side).T.tolist())

    def _follow(self, belief: int, contexts: list[int], evidence: list[list[int]] | None) -> Vector:
        """By column, the belief that follows this one. A new one is born here."""
        weights, later = self._keys[belief][1], []
        for context, likelihoods in zip(contexts, evidence or repeat(None), strict=False):
            if context < 0:
                later.append(context)
                continue
            key = context, bayes(weights, likelihoods) if likelihoods else weights
            later.append(self._numbers.setdefault(key, len(self._keys)))
            if later[-1] == len(self._keys):
                self._keys.append(key)
        return tuple(later)

    def _end_births(self, moves: int) -> None:
        born, weights = self._keys[len(self) :], max((w for _, w in self._keys[-4:]), key=max)
        self.context.append(np.array([context for context, _ in born], np.int32))
        self._is_torn = False
        price = 3 + len(weights) * (1 + (max(weights).bit_length() // 2000) ** 2)
        size = 450 + sum(40 + weight.bit_length() // 7 for weight in weights)
        self.work.charge(price * moves, size * len(born), len(born))

    def all_if_few(self) -> dict[Part, Array] | None:
        """By part, the beliefs that move in it, if each stage has only a few new ones.

        Arrays are slow to start, so these are found one by one, and later moved all together.
        """
        contexts, coins, slots = self.contexts, self.contexts.coins, self.contexts.instance.slots
        if not contexts.is_steady or sum(len(t.members) for t in contexts.tables) > _FEW_WEIGHTS:
            return None
        found: dict[Part, set[int]] = defaultdict(set)
        beliefs, moves = {0}, {}
        for part, slot in coins.schedule(slots):
            if slot >= len(coins.rhos):
                beliefs -= found[part]
            if not beliefs or (slot == slots and coins.ends_slot(part.stage)):
                break
            weights = [n for belief in beliefs for n in self._keys[belief][1]]
            is_few = len(weights) * contexts.table(part.stage).columns <= 2 * _FEW_WEIGHTS
            if not is_few or max(weights).bit_length() > _SHORT_BITS or part.share is None:
                self._end_births(len(self._keys))
                return None
            found[part] |= beliefs
            earlier, beliefs = beliefs, set()
            for side in SIDES:
                table = contexts.table(part.stage, side == AGENT)
                known = self._later[table, side]
                for belief in earlier if coins.may_write[side][part.share] else ():
                    if belief not in known:
                        if (key := (table, side, self._keys[belief][0])) not in moves:
                            moves[key] = self._moves(*key)
                        known[belief] = self._follow(belief, *moves[key])
                    beliefs.update(later for later in known[belief] if later >= 0)
        self._end_births(2 * len(self._keys))
        return {part: np.array(sorted(ids)) for part, ids in found.items() if ids}

    def _moves(
        self, table: Table, side: int, context: int
    ) -> tuple[list[int], list[list[int]] | None]:
        sheet = self.contexts.sheet_in(table, np.array([context]))
        return table.targets_in(sheet, side, context).tolist(), self._evidence(side, sheet)[0]

    def batches(self, ids: Array, columns: int = 1) -> Iterator[tuple[Array, Array]]:
        """Places among these beliefs that have one width, and the context of each.

        Where a batch has only one context, that is given once, and broadcasts.
        """
        contexts, widths = self.context[ids], self.contexts.widths
        labels = contexts if len(self.contexts) == 1 else widths[contexts]
        if self.rounds_weights and len(ids) > _CROWD and len(self.contexts) > 1:
            is_crowded = np.bincount(contexts) > _CROWD
            labels = np.where(is_crowded.take(contexts), ~contexts, labels)
        for places in grouped(labels):
            step = max(_CELLS // (widths.values.item(contexts.item(places[0])) + columns), 100)
            for start in range(0, len(places), step):
                some = contexts.take(block := places[start : start + step])
                yield block, some[:1] if are_equal(some) else some

    def weights(self, ids: Array, arithmetic: Arithmetic = EXACT) -> Array:
        """By hypothesis and belief, up to scale, for beliefs of one width."""
        return objects([self._keys[belief][1] for belief in ids.tolist()]).T

    def mean(self, ids: Array, arithmetic: Arithmetic, numerators: Array, units: Array) -> Numbers:
        """Under each belief, the mean of ratios given by hypothesis, column and context."""
        weights = self.weights(ids)
        sums = (numerators * weights[:, None]).sum(axis=0)
        return arithmetic.ratios(sums, weights.sum(axis=0) * units)
