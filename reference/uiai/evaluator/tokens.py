"""Contexts, and the tokens that can follow one, merged where nothing tells them apart.

Tokens merge if they lead to the same states and their chances, under the world and under each
hypothesis, are proportional. They then share one ratio T/P, so KL and TV lose nothing.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import Any, NamedTuple, Optional, TypeAlias, get_args

from flint import fmpq

from uiai.evaluator.work import Work
from uiai.inputs import Symbol, Token, check_known, check_tokens
from uiai.model.coins import ByAction, Role
from uiai.model.semimeasure import Generator, advance, intervene, row
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import to_flint

Vector: TypeAlias = tuple[int, ...]
States: TypeAlias = tuple[Hashable, ...]

ROLES: tuple[Role, ...] = get_args(Role)
_SYMBOL_MOVES = 100


def primitive(chances: Sequence[Fraction]) -> tuple[fmpq, Vector]:
    """A scale, and the coprime integers that it multiplies to give these chances."""
    denominator = lcm(*[chance.denominator for chance in chances])
    divisor, vector = reduced([c.numerator * (denominator // c.denominator) for c in chances])
    return fmpq(divisor, denominator), vector


def reduced(integers: Sequence[int]) -> tuple[int, Vector]:
    divisor = gcd(*integers)
    return divisor, tuple(integers) if divisor < 2 else tuple([n // divisor for n in integers])


@dataclass(frozen=True, eq=False)
class Context:
    """All of a belief but its weights. It fixes what each generator does next."""

    number: int
    alive: Vector
    """The places in the class of the unrefuted hypotheses."""
    generators: list[Generator]
    """The world's, then theirs. The states are in the same order."""
    states: States
    coin: Hashable
    cut: bool
    """Whether the agent has yet to finish the world's token."""


class Detail(NamedTuple):
    """What must be known of a token beyond its chances."""

    steps: bool = False
    """The chances of its symbols."""
    spelling: bool = False
    """The token itself, so that none merge."""
    impossible: bool = False
    """It is listed even if no generator writes it."""


class TokenGroup(NamedTuple):
    """What merged tokens have in common."""

    likelihoods: Vector
    """Up to scale, each generator's chance."""
    states: States
    own_states: States
    """The states after it as an intervention."""
    coins: States
    """The coin's state, for each role that the token may have."""
    steps: tuple[Vector, ...] = ()
    token: Token = ()
    peeked: Token | None = ()
    shown: Optional["TokenGroup"] = None
    """The part that the world writes, where the gate is not held to the end."""

    @property
    def is_explained(self) -> bool:
        """Whether the class can write it: some hypothesis all of it, or else each step."""
        return all(any(vector[1:]) for vector in self.steps or [self.likelihoods])


Scales: TypeAlias = tuple[fmpq, fmpq]
"""The sum of the merged tokens' scales, and the sum of their squares."""


class Tokens:
    def __init__(
        self, instance: Instance, context: Context, on_demand: bool, detail: Detail, work: Work
    ) -> None:
        self.instance, self.context, self.on_demand = instance, context, on_demand
        self.detail, self.work = detail, work
        self._learns = any(hasattr(generator, "intervene") for generator in context.generators)
        self._symbols: dict[States, list[tuple[Symbol, fmpq, Vector, Any]]] = {}

    def groups(self, rule: TokenRule) -> dict[TokenGroup, Scales]:
        states, coins = self.context.states, (self.context.coin,) * len(ROLES)
        finished: dict[TokenGroup, Scales] = {}
        unfinished = {TokenGroup((1,) * len(states), states, states, coins): (fmpq(1), fmpq(1))}
        length = 0
        while unfinished:
            length += 1
            prefixes, unfinished = unfinished, {}
            for prefix, scales in prefixes.items():
                for symbol, scale, group in self._longer(prefix, length):
                    stop = to_flint(rule.ending(length, symbol))
                    if stop:
                        _merge(finished, group, scales, scale * stop)
                    if stop != 1:
                        _merge(unfinished, group, scales, scale * (1 - stop))
                check_tokens(len(finished) + len(unfinished))
        return finished

    def _longer(self, prefix: TokenGroup, length: int) -> Iterator[tuple[Symbol, fmpq, TokenGroup]]:
        gate, detail, generators = self.instance.gate, self.detail, self.context.generators
        for symbol, scale, step, states in self._next_symbols(prefix.states):
            divisor, likelihoods = 1, tuple(map(mul, prefix.likelihoods, step))
            if length > 1 and not detail.steps:  # a product of mixed steps needs their own scale
                divisor, likelihoods = reduced(likelihoods)
            bits = max(likelihoods).bit_length()
            self.work.spend(_SYMBOL_MOVES + len(step) * (5 + (bits // 2000) ** 2))
            group = TokenGroup(
                likelihoods,
                states,
                _moved(intervene, generators, prefix.own_states, symbol)
                if self._learns
                else states,
                tuple(map(gate.rho.advance, prefix.coins, ROLES, [symbol] * len(ROLES))),
                tuple(sorted((*prefix.steps, step))) if detail.steps else (),
                (*prefix.token, symbol) if detail.spelling else (),
                gate.rho.follow(prefix.peeked, symbol) if isinstance(gate.rho, ByAction) else (),
                prefix if length - 1 == gate.shown else prefix.shown,
            )
            if likelihoods[0] or detail.impossible or group.is_explained:
                yield symbol, scale * divisor, group

    def _next_symbols(self, states: States) -> list[tuple[Symbol, fmpq, Vector, Any]]:
        if states not in self._symbols:
            generators, alphabet = self.context.generators, self.instance.alphabet
            rows = [row(*pair, self.on_demand) for pair in zip(generators, states, strict=True)]
            possible = set().union(*rows)
            check_known("symbol", sorted(possible.difference(alphabet)), alphabet)
            self._symbols[states] = [
                (
                    symbol,
                    *primitive([chances[symbol] for chances in rows]),
                    _moved(advance, generators, states, symbol),
                )
                for symbol in alphabet
                if symbol in possible or self.detail.impossible
            ]
        return self._symbols[states]


def _moved(move: Any, generators: list[Generator], states: States, symbol: Symbol) -> States:
    return tuple(map(move, generators, states, [symbol] * len(states)))


def _merge(groups: dict[TokenGroup, Scales], group: TokenGroup, scales: Scales, by: fmpq) -> None:
    total, squares = groups.get(group, (0, 0))
    groups[group] = (total + scales[0] * by, squares + scales[1] * by * by)
