"""The tokens that can follow a context, merged where nothing tells them apart.

Tokens merge if they lead to the same states and their chances, under the world and under each
hypothesis, are proportional. They then share one ratio T/P, so KL and TV lose nothing.
"""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import compress
from math import gcd, lcm
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from uiai.evaluator.states import States, Vector
from uiai.evaluator.work import Work
from uiai.inputs import Symbol, Token, check_tokens
from uiai.model.coins import BySlot
from uiai.model.schedule import REST, SLOT, Stage
from uiai.model.standard import Instance

FEW_SYMBOLS = 8  # among so few, looking for a match costs more than it saves


class Kind:
    """The kind of token that is written at a stage, and all that must be known of it."""

    def __init__(self, instance: Instance, stage: Stage, on_demand: bool) -> None:
        gate, policy = instance.gate, instance.pi.act if stage.is_action else instance.pi.forecast
        self.stage, self.rule, self.policy = stage, stage.rule(gate), policy
        self.on_demand, self.shown = on_demand, gate.shown if stage is SLOT else None
        self.coin: Any = None if type(gate.rho) is BySlot or gate.rho.sees_belief else gate.rho
        """The coin, if it keeps a state or peeks."""
        self.peeks = stage is SLOT and gate.rho.peeks
        self.is_called = policy.mixes not in ("tokens", "symbols")
        """Whether it takes a call of the policy to get P."""
        self.writes_anything = policy.mixes is None
        self.by_symbol = policy.mixes == "symbols" and self.rule.max_length > 1
        self.is_steady = not (self.is_called or policy.likeliest)
        """Whether the same tokens are possible under all positive weights."""
        self.may_merge = not (self.is_called or policy.likeliest == "token")
        self.is_convex = self.may_merge and not self.by_symbol
        """Whether P is always some average of the hypotheses' laws."""
        self.needs_notes = bool(self.coin or gate.shown or self.by_symbol)
        self.is_plain = self.rule.max_length == 1 and not self.needs_notes


class Label(NamedTuple):
    """Of a group of tokens. Each token's chances are the group's likelihoods times a scale."""

    token: Any
    """One of them, or ⊥."""
    scale: int = 1
    squares: int = 1
    """The sum of the tokens' scales, and that of their squares. The rest are notes."""
    coins: tuple[Hashable, Hashable] = (), ()
    """The coin's state if the world writes it, and if the agent does."""
    peeked: Token | None = ()
    steps: tuple[Vector, ...] = ()
    """Each symbol's likelihoods, for an agent that mixes symbol by symbol."""
    shown: tuple[Vector, Vector, Hashable] | None = None
    """Where the world stops early: the likelihoods, the states and the coin's state there."""


Key: TypeAlias = tuple[Hashable, bool, Vector]
"""A context: the coin's state, whether the world's token was cut short, and the other states."""


class Group(NamedTuple):
    """Merged tokens. Each vector is by generator, so the world comes first."""

    chances: Vector
    """While the token is under way, they are in lowest terms, and the label has their scale."""
    states: Vector
    own_states: Vector
    """After the token as evidence, and as an intervention."""
    label: Label


def whole_tokens(
    kind: Kind, states: States, work: Work, key: Key, goes_on: bool, merges: bool
) -> tuple[list[Group], int]:
    """With their denominator. Unless the run `goes_on`, no state is asked for after the longest."""
    rule, (coin, is_cut, now) = kind.rule, key
    if kind.is_plain and len(states.alphabet) <= FEW_SYMBOLS:
        return _symbols(kind, states, now, now, goes_on, goes_on)
    prefixes, denominator = [Group((1,) * len(now), now, now, Label((), 1, 1, (coin, coin)))], 1
    if kind.stage is REST and not is_cut:
        return prefixes, denominator
    ended: list[tuple[Group, int]] = []
    for length in range(1, rule.max_length + 1):
        price, moves = 20 + len(now) + length // 8, goes_on or length < rule.max_length
        work.foresee(size=50 * price * len(prefixes) * len(states.alphabet))
        starts = dict.fromkeys([(prefix.states, prefix.own_states) for prefix in prefixes])
        steps = {start: _symbols(kind, states, *start, moves, goes_on) for start in starts}
        common = lcm(*[total for _, total in steps.values()])
        denominator *= common * rule.stop.denominator
        stopping, longer = [], []
        for prefix in prefixes:
            symbols, total = steps[prefix.states, prefix.own_states]
            for group in _extended(kind, prefix, symbols, common // total):
                stop, unit = rule.ending(length, group.label.token[-1]).as_integer_ratio()
                if stop:
                    stopping.append(_scaled(group, rule.stop.denominator // unit * stop))
                if stop < unit:
                    longer.append(_scaled(group, unit - stop))
        work.charge(price * (len(stopping) + len(longer)))
        prefixes = _merged(longer, merges)
        ended += [(group, denominator) for group in _merged(stopping, merges)]
        check_tokens(len(ended) + len(prefixes))
        if not prefixes:
            break
    groups = _merged([_scaled(group, denominator // earlier) for group, earlier in ended], merges)
    scaled = [tuple([n * group.label.scale for n in group.chances]) for group in groups]
    return [Group(chances, *group[1:]) for chances, group in zip(scaled, groups)], denominator


def _symbols(
    kind: Kind, states: States, now: Vector, own: Vector, moves: bool, intervenes: bool
) -> tuple[list[Group], int]:
    """Each next symbol as a token by itself. The flags say which states after it are needed."""
    *by_symbol, totals = states.rows(now, kind.on_demand)
    symbols, denominator = states.alphabet, lcm(*totals)
    if not (kind.writes_anything or all(map(any, by_symbol))):
        symbols = tuple(compress(symbols, map(any, by_symbol)))
        by_symbol = [*filter(any, by_symbol)]
    factors = [denominator // total for total in totals]
    chances = [tuple(map(mul, each, factors)) for each in by_symbol]
    later = [*states.after(now, symbols, False)] if moves else [()] * len(symbols)
    own_later = states.after(own, symbols, True) if intervenes and states.learn else later
    return [*map(Group, chances, later, own_later, labels_of(symbols))], denominator


@lru_cache(maxsize=64)
def labels_of(symbols: tuple[Symbol, ...]) -> list[Label]:
    return [Label((symbol,)) for symbol in symbols]


def _extended(kind: Kind, prefix: Group, symbols: list[Group], factor: int) -> Iterator[Group]:
    """The prefix with each symbol that can follow it. Its likelihoods stay in lowest terms."""
    likelihoods, now, _, before = prefix
    shown = (likelihoods, now, before.coins[0]) if len(before.token) == kind.shown else before.shown
    for step, later, own, label in symbols:
        products, (symbol,) = [*map(mul, likelihoods, step)], label.token
        # The chance of a token that is mixed by symbol needs each step's own likelihoods.
        divisor = gcd(*(step if kind.by_symbol else products)) or int(kind.writes_anything)
        if not divisor:
            continue
        token, scale, squares, coins, peeked, steps, _ = before
        if coin := kind.coin:
            by_world = coin.advance(coins[0], kind.stage.role, symbol)
            coins = by_world, coin.advance(coins[1], "agent", symbol)
            peeked = coin.follow(peeked, symbol) if kind.peeks else ()
        if kind.by_symbol:
            steps = tuple(sorted((*steps, tuple([n // divisor for n in step]))))
        scale, squares = scale * divisor * factor, squares * (divisor * factor) ** 2
        longer = Label((*token, symbol), scale, squares, coins, peeked, steps, shown)
        yield Group(tuple([n // divisor for n in products]), later, own, longer)


def _scaled(group: Group, factor: int) -> Group:
    if factor == 1:
        return group
    return _with_scales(group, group.label.scale * factor, group.label.squares * factor**2)


def _with_scales(group: Group, scale: int, squares: int) -> Group:
    chances, states, own_states, (token, _, _, *notes) = group
    return Group(chances, states, own_states, Label._make((token, scale, squares, *notes)))


def _merged(groups: list[Group], merges: bool) -> list[Group]:
    if not merges or len(groups) < 4:
        return groups
    merged: dict[Hashable, Group] = {}
    for group in groups:
        *vectors, (_, scale, squares, *notes) = group
        if (first := merged.setdefault(key := (*vectors, *notes), group)) is not group:
            merged[key] = _with_scales(
                first, first.label.scale + scale, first.label.squares + squares
            )
    return list(merged.values())
