"""The tokens that can follow a context, merged where nothing tells them apart.

Tokens merge if they lead to the same states and their chances, under the world and under each
hypothesis, are proportional. They then share one ratio T/P, so KL and TV lose nothing.
"""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple, Optional, TypeAlias, get_args

from uiai.errors import InvalidInput, unknown
from uiai.evaluator.beliefs import Context, Vector, primitive, reduced
from uiai.model.coins import ByAction, Role
from uiai.model.semimeasure import ONE, ZERO, Symbol, Token, row
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule, check_tokens

ROLES: tuple[Role, ...] = get_args(Role)
_PREFIX_MOVES = 100  # what one more symbol costs here, in the units of `limits.MOVES`


class Kind(NamedTuple):
    """What merged tokens have in common."""

    likelihoods: Vector
    """Up to scale: the world's chance, then each unrefuted hypothesis's."""
    steps: tuple[Vector, ...]
    """The same for each symbol, which only the frozen agent needs."""
    states: tuple[Hashable, ...]
    """The world's, then the hypotheses'."""
    coins: tuple[Hashable, ...]
    """The coin's state, for each role that the token may have."""
    peeked: Token | None = ()
    shown: Optional["Kind"] = None
    """The part that the world writes, where the gate is not held to the end."""

    @property
    def agent_can_write(self) -> bool:
        return all(any(vector[1:]) for vector in self.steps or [self.likelihoods])


Scales: TypeAlias = tuple[Fraction, Fraction]
"""The sum of the merged tokens' scales, and the sum of their squares, for `mismatches`."""


class Tokens:
    def __init__(self, instance: Instance, context: Context, on_demand: bool) -> None:
        self.instance, self.context, self.on_demand = instance, context, on_demand
        alive = (instance.hypotheses[index].generator for index in context.pool.alive)
        self.generators = [instance.mu, *alive]
        self._symbols: dict[Hashable, list[tuple[Symbol, Fraction, Vector, Any]]] = {}

    def kinds(self, rule: TokenRule) -> dict[Kind, Scales]:
        context = self.context
        start = Kind(
            likelihoods=(1,) * len(self.generators),
            steps=(),
            states=(context.world, *context.states),
            coins=(context.coin,) * len(ROLES),
        )
        finished: dict[Kind, Scales] = {}
        unfinished = {start: (ONE, ONE)}
        length = 0
        while unfinished:
            length += 1
            prefixes, unfinished = unfinished, {}
            for prefix, scales in prefixes.items():
                for symbol, scale, kind in self._longer(prefix, length):
                    stop = rule.ending(length, symbol)
                    if stop:
                        _merge(finished, kind, scales, scale * stop)
                    if stop != 1:
                        _merge(unfinished, kind, scales, scale * (1 - stop))
                check_tokens(len(finished) + len(unfinished))
        return finished

    def _longer(self, prefix: Kind, length: int) -> Iterator[tuple[Symbol, Fraction, Kind]]:
        gate, frozen = self.instance.gate, self.instance.agent == "frozen"
        coin = gate.rho
        shown = prefix if length - 1 == gate.shown else prefix.shown
        for symbol, scale, step, states in self._next_symbols(prefix.states):
            self.context.pool.budget.spend(
                moves=_PREFIX_MOVES + 5 * len(step), size=100 * len(step)
            )
            divisor, likelihoods = reduced(list(map(mul, prefix.likelihoods, step)))
            if frozen:  # its chance is a product of mixed steps, so these keep their own scale
                divisor, likelihoods = 1, tuple(map(mul, prefix.likelihoods, step))
            kind = Kind(
                likelihoods,
                tuple(sorted((*prefix.steps, step))) if frozen else (),
                states,
                tuple(map(coin.advance, prefix.coins, ROLES, [symbol] * len(ROLES))),
                coin.follow(prefix.peeked, symbol) if isinstance(coin, ByAction) else (),
                shown,
            )
            if likelihoods[0] or kind.agent_can_write:
                yield symbol, scale * divisor, kind

    def _next_symbols(
        self, states: tuple[Hashable, ...]
    ) -> list[tuple[Symbol, Fraction, Vector, Any]]:
        if states not in self._symbols:
            pairs = list(zip(self.generators, states, strict=True))
            rows = [row(generator, state, self.on_demand) for generator, state in pairs]
            possible = set().union(*rows)
            if strange := possible.difference(self.instance.alphabet):
                name = min(strange, key=repr)
                raise InvalidInput(unknown("symbol", name, self.instance.alphabet))
            self._symbols[states] = [
                (
                    symbol,
                    *primitive([chances[symbol] for chances in rows]),
                    tuple(generator.advance(state, symbol) for generator, state in pairs),
                )
                for symbol in self.instance.alphabet
                if symbol in possible
            ]
        return self._symbols[states]


def _merge(kinds: dict[Kind, Scales], kind: Kind, scales: Scales, factor: Fraction) -> None:
    total, squares = kinds.get(kind, (ZERO, ZERO))
    kinds[kind] = (total + scales[0] * factor, squares + scales[1] * factor * factor)
