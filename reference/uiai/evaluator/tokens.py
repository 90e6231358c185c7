"""The tokens that can follow each of many contexts, merged where nothing tells them apart.

Tokens merge if they lead to the same states and their chances, under the world and under each
hypothesis, are proportional. They then share one ratio T/P, so KL and TV lose nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from uiai.evaluator.arrays import Array, boxed, filled, first_places, numbered, objects
from uiai.evaluator.states import States
from uiai.evaluator.work import Work
from uiai.inputs import Symbol, Token, check_tokens
from uiai.model.agents import Policy
from uiai.model.coins import Role
from uiai.model.tokens import TokenRule

_LENGTH_MOVES = 400  # of one more symbol, however few tokens get it


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind of token: the rule that ends it, and all that must be known of it."""

    rule: TokenRule
    policy: Policy
    on_demand: bool = False
    coin: Any = None
    """The coin, if it keeps a state or peeks. It is told that the world's token has this `role`."""
    role: Role = "world"
    shown: int | None = None
    """The world writes only so many symbols of it."""
    is_rest: bool = False
    """Whether it is what the agent adds to those. After a token that was whole, it is empty."""
    for_a_cost: bool = False
    """A user's cost gets each token by itself."""

    @cached_property
    def is_called(self) -> bool:
        """Whether it takes a call of the policy to get P."""
        return self.policy.mixes not in ("tokens", "symbols")

    @cached_property
    def writes_anything(self) -> bool:
        """Whether P may give a chance to a token that no generator writes."""
        return self.policy.mixes is None

    @cached_property
    def by_symbol(self) -> bool:
        return self.policy.mixes == "symbols"

    @cached_property
    def is_steady(self) -> bool:
        """Whether the same tokens are possible under all positive weights."""
        return not (self.is_called or self.policy.likeliest)

    @cached_property
    def is_convex(self) -> bool:
        """Whether P is always some average of the hypotheses' laws."""
        return self.policy.mixes == "tokens" and self.policy.likeliest != "token"

    @cached_property
    def is_spelled(self) -> bool:
        """Whether no two tokens may merge."""
        return self.for_a_cost or self.is_called or self.policy.likeliest == "token"

    @cached_property
    def peeks(self) -> bool:
        """Whether the coin sees this token before it decides who writes."""
        return bool(self.coin and self.coin.peeks and self.role == "world" and not self.is_rest)

    @cached_property
    def needs_notes(self) -> bool:
        return bool(self.coin or self.shown or self.by_symbol)


class Note(NamedTuple):
    """What some setups must know of a token, beyond its chances and the generators' states."""

    coins: tuple[Hashable, Hashable]
    """The coin's state if the world writes it, and if the agent does."""
    peeked: Token | None = ()
    steps: tuple[tuple[int, ...], ...] = ()
    """Each symbol's likelihoods, for an agent that mixes symbol by symbol."""
    shown: tuple[tuple[int, ...], tuple[int, ...], Hashable] | None = None
    """Where the world stops early: the likelihoods, the states and the coin's state there."""


class Tokens(NamedTuple):
    """Groups of merged tokens. By generator means the world first, and then each hypothesis."""

    origins: Array
    """The place of the context that each follows."""
    likelihoods: Array
    """By generator. Times the scale, and over the context's denominator, they are chances."""
    scales: Array
    squares: Array
    """A group's scale is the sum of its tokens' scales, and this is the sum of their squares."""
    spellings: Array
    """One token of each group, as a number that `spelled` reads."""
    notes: Array
    states: Array
    """By generator, after the token as evidence."""
    own_states: Array
    """And after it as an intervention."""

    def at(self, places: Array) -> Tokens:
        return Tokens(*[array.take(places, axis=-1) for array in self])

    def scaled(self, factors: Array) -> Tokens:
        return self._replace(scales=self.scales * factors, squares=self.squares * factors * factors)


def spelled(spelling: int, alphabet: Sequence[Symbol]) -> Token:
    """A spelling has a digit from 1 up for each symbol, in the base len(alphabet) + 1."""
    symbols = []
    while spelling:
        spelling, digit = divmod(spelling, len(alphabet) + 1)
        symbols.append(alphabet[digit - 1])
    return tuple(reversed(symbols))


def empty_tokens(starts: Array, coins: list[Hashable] | None) -> Tokens:
    """For each context, given by its generators' states, the token that has no symbol yet."""
    count = starts.shape[1]
    ones = filled(count, 1)
    notes = boxed([Note((coin, coin)) for coin in coins]) if coins else filled(count, None)
    zeros, likelihoods = filled(count, 0), filled(starts.shape, 1)
    return Tokens(np.arange(count), likelihoods, ones, ones, zeros, notes, starts, starts)


def whole_tokens(
    kind: Kind, states: States, work: Work, prefixes: Tokens, contexts: int, goes_on: bool
) -> tuple[Tokens, Array]:
    """Every way to finish these prefixes, and by context the denominator of their chances.

    Unless the run `goes_on`, no generator is asked for its state after a token of full length.
    """
    rule, denominators, ended = kind.rule, filled(contexts, 1), np.zeros(contexts, dtype=int)
    shorter: list[tuple[Tokens, Array]] = []
    stops, whole = _stops(rule, states.alphabet), rule.stop.denominator
    for length in range(1, rule.max_length + 1):
        longer, symbols, common = _longer(kind, states, prefixes, length, contexts)
        denominators = denominators * common
        if goes_on or length < rule.max_length:
            longer = _moved(states, longer, symbols, goes_on)
        if length == rule.max_length or not len(symbols):
            break
        prefixes = longer
        if whole > 1 or np.count_nonzero(stops[symbols]):
            denominators = denominators * whole
            shorter.append((_merged(kind, _times(longer, stops[symbols])), denominators))
            ended += np.bincount(shorter[-1][0].origins, minlength=contexts)
            prefixes = _times(longer, whole - stops[symbols])
        prefixes = _merged(kind, prefixes)
        check_tokens((ended + np.bincount(prefixes.origins, minlength=contexts)).max())
        cells = prefixes.likelihoods.size * len(states.alphabet)
        work.foresee(size=200 * cells)
        work.charge(_LENGTH_MOVES + cells)
    if shorter:
        longer = joined([*(t.scaled((denominators // d)[t.origins]) for t, d in shorter), longer])
    tokens = _merged(kind, longer)
    check_tokens(np.bincount(tokens.origins).max(initial=0))
    return tokens, denominators


@lru_cache(maxsize=16)
def _stops(rule: TokenRule, alphabet: tuple[Symbol, ...]) -> Array:
    """By symbol, the chance that the gate ends a short token there, over `stop`'s denominator."""
    return objects([int(rule.ending(0, symbol) * rule.stop.denominator) for symbol in alphabet])


def joined(parts: list[Tokens]) -> Tokens:
    """All of them, in the order of their contexts."""
    tokens = Tokens(*[np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)])
    return tokens.at(tokens.origins.argsort(kind="stable"))


def _longer(
    kind: Kind, states: States, prefixes: Tokens, length: int, contexts: int
) -> tuple[Tokens, Array, Array]:
    """Each prefix with one more symbol, those symbols, and a factor for each denominator."""
    numerators, totals = states.rows(prefixes.states, kind.on_demand)
    common = filled(contexts, 1)
    np.lcm.at(common, prefixes.origins, np.lcm.reduce(totals))
    steps = numerators * (common[prefixes.origins] // totals)
    products = steps * prefixes.likelihoods if length > 1 else steps
    # The chance of a token that is mixed by symbol needs each step's own likelihoods.
    divisors = np.gcd.reduce(steps if kind.by_symbol else products, axis=1).T
    if kind.writes_anything:
        divisors[divisors == 0] = 1
    parents, symbols = divisors.nonzero()
    divisors, before = divisors[parents, symbols], prefixes.at(parents)
    notes = before.notes
    if kind.needs_notes:
        letters = [states.alphabet[symbol] for symbol in symbols.tolist()]
        last_steps = (steps[symbols, :, parents] // divisors[:, None]).tolist()
        news = enumerate(zip(letters, last_steps, strict=True))
        notes = boxed([_noted(kind, before, length, k, *new) for k, new in news])
    longer = before.scaled(divisors)._replace(
        likelihoods=products[symbols, :, parents].T // divisors,
        spellings=before.spellings * (len(states.alphabet) + 1) + (symbols + 1),
        notes=notes,
    )
    return longer, symbols, common


def _noted(
    kind: Kind, before: Tokens, length: int, k: int, symbol: Symbol, step: list[int]
) -> Note:
    """The note of prefix `k`, after one more symbol."""
    coins, peeked, steps, shown = before.notes[k]
    if length - 1 == kind.shown:
        shown = tuple(before.likelihoods[:, k]), tuple(before.states[:, k].tolist()), coins[0]
    if coin := kind.coin:
        coins = coin.advance(coins[0], kind.role, symbol), coin.advance(coins[1], "agent", symbol)
        if kind.peeks:
            peeked = coin.follow(peeked, symbol)
    if kind.by_symbol:
        steps = tuple(sorted((*steps, tuple(step))))
    return Note(coins, peeked, steps, shown)


def _moved(states: States, tokens: Tokens, symbols: Array, goes_on: bool) -> Tokens:
    later = own = states.after(tokens.states, symbols)
    if goes_on and states.learn:
        own = states.after(tokens.own_states, symbols, is_own=True)
    return tokens._replace(states=later, own_states=own)


def _times(tokens: Tokens, factors: Array) -> Tokens:
    """With the gate's factor, where that is not 0."""
    places = factors.nonzero()[0]
    return tokens.at(places).scaled(factors[places])


def _merged(kind: Kind, tokens: Tokens) -> Tokens:
    """Where no context has more than three, looking for a match costs more than it saves."""
    if kind.is_spelled or not np.count_nonzero(tokens.origins[3:] == tokens.origins[:-3]):
        return tokens
    rows: list[Any] = [tokens.origins.tolist(), tokens.notes.tolist()]
    for table in (tokens.likelihoods, tokens.states, tokens.own_states):
        rows += table.tolist()
    keys: defaultdict[Hashable, int] = defaultdict()
    groups = numbered(keys, zip(*rows, strict=True), 0)
    if len(keys) == len(groups):
        return tokens
    scales, squares = filled(len(keys), 0), filled(len(keys), 0)
    np.add.at(scales, groups, tokens.scales)
    np.add.at(squares, groups, tokens.squares)
    return tokens.at(first_places(groups, 0, len(keys)))._replace(scales=scales, squares=squares)
