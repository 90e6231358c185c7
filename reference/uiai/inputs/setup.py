"""The parts of a history and of an instance, checked where they enter."""

from collections.abc import Sequence
from random import Random
from typing import Any, Literal, TypeAlias

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.inputs.plain import Symbol, as_a, as_alphabet, as_list, read_at

MAX_NESTING = 20


Side: TypeAlias = Literal["agent", "world"]


def as_side(value: Side) -> Side:
    if not isinstance(value, str) or value not in ("agent", "world"):
        raise InvalidInput(f'a turn is by "agent" or "world", not {quoted(value)}')
    return value


def as_gate(value: object) -> tuple[int, ...]:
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


def check_alphabet(alphabet: object) -> tuple[Symbol, ...]:
    return read_at("alphabet", as_alphabet, alphabet)


def check_tokens(count: int) -> None:
    if count > limits.TOKENS:
        raise LimitExceeded(
            f"max_length: one slot has more than {limits.TOKENS:,} tokens, the limit; "
            "lower max_length, or give the tokens an `end` symbol"
        )


def as_random(value: object) -> Random:
    return as_a(Random, value, "a source of randomness, such as random.Random(0)")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitExceeded(f"mixtures are nested more than {MAX_NESTING} deep, the limit")
