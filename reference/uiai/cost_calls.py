"""How every engine calls a user's cost: what the cost gets, and what it may give."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from uiai import inputs
from uiai.errors import quoted
from uiai.inputs import Symbol, Token
from uiai.model.divergence import BOTTOM, missing_mass
from uiai.model.mixture import Mixture
from uiai.model.quantities import Completed, Cost
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ZERO
from uiai.numbers.real import Real


class _Chances(dict[Any, Fraction]):
    """T or P as a cost gets it. A token that is not listed has chance 0, if it can exist."""

    __slots__ = ("alphabet", "rule")
    alphabet: Sequence[Symbol]
    rule: TokenRule

    def __missing__(self, key: object) -> Fraction:
        if not isinstance(key, tuple):
            raise KeyError(f"{quoted(key)} is no token; write a tuple of symbols, such as ('1',)")
        if not (all(symbol in self.alphabet for symbol in key) and self.rule.allows(key)):
            raise KeyError(f"the alphabet and the token rule never give {quoted(key)}")
        return ZERO


def cost_arguments(
    target: Mapping[Any, Fraction],
    policy: Mapping[Any, Fraction],
    rule: TokenRule,
    alphabet: tuple[Symbol, ...],
) -> tuple[Completed, Completed]:
    """T and P as a user's cost gets them from every engine. They may come with or without ⊥.

    The keys are the tokens that either gives a chance, shortest first and then in the order of
    the alphabet, and last ⊥. Looking up any other token that the rule allows gives 0.
    """
    possible = {a for law in (target, policy) for a, chance in law.items() if chance}
    tokens = _in_order(frozenset(possible), alphabet)

    def completed(law: Mapping[Any, Fraction]) -> Completed:
        chances = _Chances({a: law.get(a, ZERO) for a in tokens})
        chances[BOTTOM] = law[BOTTOM] if BOTTOM in law else missing_mass(law)
        chances.rule, chances.alphabet = rule, alphabet
        return chances

    return completed(target), completed(policy)


@lru_cache(maxsize=64)
def _in_order(outcomes: frozenset[Any], alphabet: tuple[Symbol, ...]) -> list[Token]:
    """Most beliefs of an instance have the same tokens, so the order is kept."""
    return sorted(outcomes - {BOTTOM}, key=lambda a: (len(a), *map(alphabet.index, a)))


def cost_value(
    cost: Cost,
    laws: tuple[Completed, Completed],
    sees_belief: bool = False,
    belief: Mixture | None = None,
    name: str = "",
) -> Real | Fraction | int:
    """cost(T, P), or cost(T, P, belief), with its answer checked. `name` is its quantity's key."""
    arguments = (*laws, inputs.belief_for("cost", cost, belief, name)) if sees_belief else laws
    return inputs.ask("cost", cost, arguments, inputs.as_cost, name)
