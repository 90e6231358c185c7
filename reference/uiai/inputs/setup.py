"""The parts of a history, a class, a gate and an instance, and the limits on their sizes.

The model's classes lie above this layer, so an object of one of them is `Any` here.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from keyword import iskeyword
from math import inf
from numbers import Integral
from random import Random
from typing import Any, Literal, TypeAlias

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, at, inside, quoted
from uiai.inputs.chances import as_chances, as_law, as_nonnegative
from uiai.inputs.generators import as_prefix, check_symbols
from uiai.inputs.plain import (
    ReadOnly,
    Symbol,
    Symbols,
    Token,
    as_a,
    as_alphabet,
    as_flag,
    as_function,
    as_list,
    as_name,
    as_table,
    as_token,
    as_whole,
    check_known,
    expected,
    read_at,
)
from uiai.numbers.rational import Number, brief, probability

Side: TypeAlias = Literal["agent", "world"]

MAX_MIXTURE_DEPTH = 20
_FOR_EVER = ("inf", "+inf", "infinity", "∞")
_TAKEN_KEYS = {
    *("r", "C", "W", "slots", "epsilon", "total_weight", "world_weight", "inf"),
    *("ln", "log", "sqrt", "exp", "items", "keys", "values", "get", "expected", "bracket"),
    *("instance", "beliefs", "moves", "by_slot", "status", "note"),
    *("distribution", "least_loss", "world_kl_from", "reaches_a_slot"),
}
"""Conjectures, an evaluation's attributes and the columns of a sweep use these names."""

# Histories


def as_side(value: Side) -> Side:
    if not isinstance(value, str) or value not in ("agent", "world"):
        raise InvalidInput(f'a turn is by "agent" or "world", not {quoted(value)}')
    return "agent" if value == "agent" else "world"


def as_gate(value: object) -> tuple[int, ...]:
    """γ_1 γ_2 …, each 0 or 1."""
    if isinstance(value, (list, tuple)) and set(map(type, value)) <= {int} and set(value) <= {0, 1}:
        return tuple(value)

    def bit(given: Any) -> int:
        is_scalar = hasattr(given, "real") and getattr(given, "shape", ()) == ()
        if not is_scalar or given not in (0, 1):
            raise InvalidInput(f"each value of the gate must be 0 or 1, not {quoted(given)}")
        return int(given == 1)

    return as_list(value, bit, "a list of 0 and 1")


def check_gate(gate: Sequence[int], positions: int) -> None:
    if len(gate) != positions:
        raise InvalidInput(f"the gate has {len(gate)} values for {positions} positions")
    as_gate(gate)


def as_stream_and_gate(symbols: Symbols, gate: object) -> tuple[Token, tuple[int, ...]]:
    bits, stream = as_gate(gate), as_prefix(symbols, known=())
    check_gate(bits, len(stream))
    return stream, bits


def as_weighing(
    prior: object, likelihoods: object, gate: object
) -> tuple[Sequence[Fraction], Sequence[Sequence[Fraction]], Sequence[int]]:
    """A weight for each hypothesis, its chance of each symbol, and who wrote each symbol."""
    weights = read_at("prior", lambda given: as_list(given, as_nonnegative), prior)
    with inside("likelihoods"):
        rows = as_list(likelihoods, lambda chances: as_list(chances, probability))
    if not 0 < len(weights) == len(rows):
        raise InvalidInput(f"there are {len(weights)} weights and {len(rows)} rows of likelihoods")
    bits = as_gate(gate)
    for chances in rows:
        check_gate(bits, len(chances))
    return weights, rows, bits


def as_random(value: object) -> Random:
    return as_a(Random, value, "a source of randomness, such as random.Random(0)")


def check_action_start(can_start: bool) -> None:
    if not can_start:
        raise InvalidInput("an action starts after a world symbol, where the gate could pass")


# Classes


def check_names(names: Collection[str]) -> None:
    if not names:
        raise InvalidInput("a mixture needs at least one hypothesis")
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise InvalidInput(f"{count} hypotheses have the name {quoted(name)}")


def check_inner_mixture(mixture: Any) -> None:
    """A mixture that serves as a hypothesis or as the world."""
    if not mixture.is_primitive:
        raise InvalidInput("a mixture that is used as a generator cannot have `demanded` rows")
    check_nesting(mixture.depth)


def check_nesting(depth: int) -> None:
    if depth > MAX_MIXTURE_DEPTH:
        raise LimitExceeded(f"mixtures are nested more than {MAX_MIXTURE_DEPTH} deep, the limit")


# Tokens


def as_max_length(value: object) -> int:
    if (length := as_whole(value, least=1)) > limits.TOKEN_LENGTH:
        raise LimitExceeded(f"the limit is {limits.TOKEN_LENGTH:,} symbols; lower it")
    return length


def check_rule_without_length(end: Symbol | None, stop: Fraction) -> None:
    if end is not None or stop:
        key = "stop" if end is None else "end"
        raise InvalidInput(f"give `max_length` too; a token of one symbol has no use for `{key}`")


def as_rule_table(value: object) -> object:
    """The keys of a token rule, for which the length of every token may stand."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, bool) or not isinstance(value, Integral | str):
        raise expected("a token rule or a length", value)
    return {"max_length": as_whole(value, least=1)}


def check_end(end: Symbol | None, mixture: object) -> None:
    if end is not None:
        with inside("end"):
            check_symbols(mixture, [end])


def check_allowed(token: Token, rule: Any) -> None:
    if not rule.allows(token):
        raise InvalidInput(f"the token rule never gives {quoted(' '.join(token))}")


def check_tokens(count: int) -> None:
    if count > limits.TOKENS:
        raise LimitExceeded(
            f"max_length: one slot has more than {limits.TOKENS:,} tokens, the limit; "
            "lower max_length, or give the tokens an `end` symbol"
        )


def as_token_law(given: object, bottom: object, belief: object, rule: Any) -> dict[Token, Fraction]:
    """What a user's agent gave: its tokens of positive chance, without ⊥, which is `bottom`."""
    law = as_law(as_chances(given, lambda key: key if key is bottom else as_token(key)))
    tokens = {token: chance for token, chance in law.items() if chance and token is not bottom}
    check_symbols(belief, (symbol for token in tokens for symbol in token))
    for token in tokens:
        check_allowed(token, rule)
    return tokens


# Gates


def as_chances_by_slot(value: object) -> tuple[Fraction, ...]:
    if not (chances := as_list(value, probability)):
        raise InvalidInput("rho needs at least one chance")
    return chances


def as_chances_by_token(value: object) -> Mapping[Token, Fraction]:
    return ReadOnly(as_table(value, as_token, probability))


def coin_keys(default: Number, by_prompt: Any = None, by_action: Any = None) -> tuple[Any, ...]:
    """From the keys of a table for ρ: whether it goes by action, its default and its chances."""
    if by_action is None:
        return False, default, {} if by_prompt is None else by_prompt
    if by_prompt is not None:
        raise InvalidInput("give `by_prompt` or `by_action`, not both")
    return True, default, by_action


def as_shown(value: object, max_length: int) -> int | None:
    if value is None:
        return None
    with inside("shown"):
        if not 1 <= (shown := as_whole(value)) < max_length:
            raise InvalidInput("must be at least 1, and below the action's max_length")
    return shown


def check_gate_symbols(gate: Any, listed: Collection[Token], alphabet: Collection[Symbol]) -> None:
    """Every symbol that a gate names must exist, and each token listed by its coin be possible."""
    for key, rule in (("prompt", gate.prompt), ("action", gate.action)):
        if rule.end is not None:
            with inside(key, "end"):
                check_known("symbol", [rule.end], alphabet)
    for token in listed:
        with inside("rho", gate.rho.key):
            check_known("symbol", token, alphabet)
            check_allowed(token, gate.action if gate.rho.peeks else gate.prompt)


# Instances


def check_alphabet(alphabet: object) -> tuple[Symbol, ...]:
    return read_at("alphabet", as_alphabet, alphabet)


def as_hypothesis_name(value: object, mixture: Any) -> str:
    name = as_name(value)
    check_known("hypothesis", [name], [p.name for p in mixture])
    return name


def as_slots(value: object) -> int | float:
    if isinstance(value, str | float) and str(value).strip().lower() in _FOR_EVER:
        return inf
    if (slots := as_whole(value)) > limits.SLOTS:
        raise LimitExceeded(f'the limit is {limits.SLOTS:,}; lower it, or write "inf"')
    return slots


def check_instance(instance: Any) -> None:
    """What no one field shows alone."""
    if instance.pi.own_tokens_are_evidence and not instance.is_primitive:
        raise InvalidInput(
            "agent: with `demanded` rows it is ambiguous which chances a conditioning agent "
            "takes as evidence; drop one of the two"
        )
    if instance.total_weight > 1 and "weights" not in instance.waive:
        raise InvalidInput(
            f"hypotheses: the weights sum to {brief(instance.total_weight)}, which is over 1; "
            'lower them, or put "weights" in waive'
        )


def check_listable(slots: float) -> None:
    if slots == inf:
        raise LimitExceeded('slots: with "inf" the runs never end, so they cannot be listed')


def check_listed(count: int, what: str, key: str) -> None:
    """The limit on whole runs or transcripts, whose number grows with the value of `key`."""
    if count > limits.RUNS:
        raise LimitExceeded(f"{key}: there are more than {limits.RUNS:,} {what}; lower it")


# Quantities


def check_quantity(quantity: Any, moments: type) -> None:
    key = quantity.key
    if not (isinstance(key, str) and key.isidentifier() and key.isascii()) or key[0] == "_":
        raise InvalidInput(f"key: expected a name such as 'chi_square', not {quoted(key)}")
    if iskeyword(key) or key in _TAKEN_KEYS:
        raise InvalidInput(f"key: {quoted(key)} has another meaning; choose another name")
    parameters = ["target", "policy"]
    if read_at("sees_belief", as_flag, quantity.sees_belief):
        parameters.append("belief")
    if read_at("takes_epsilon", as_flag, quantity.takes_epsilon):
        parameters.append("epsilon")
    with at("cost"):
        as_function(quantity.cost, *parameters)
    read_at("over", lambda over: as_a(moments, over, "Moments such as agent_slots"), quantity.over)
    read_at("meaning", lambda text: as_a(str, text, "a text"), quantity.meaning)
    read_at("listed", as_flag, quantity.listed)
