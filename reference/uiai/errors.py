"""Every error that this project raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class UiaiError(Exception):
    """The root: catch this to catch them all."""


class InvalidInput(UiaiError, ValueError):
    """The input breaks a rule of the model or of a format."""


class LimitExceeded(UiaiError):
    """The input is valid, but past one of the limits in `uiai.limits`."""


class ImpossibleEvidence(UiaiError):
    """Every hypothesis gives the evidence chance 0, so there is no posterior."""


class Undefined(UiaiError, ArithmeticError):
    """An expression such as ∞ − ∞ has no value."""


class Undecidable(UiaiError):
    """Two numbers agree to thousands of bits, and no exact method is known for their form."""


def quoted(value: object) -> str:
    """A user's value as it goes into a message: short, with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:50]}…{text[-5:]}"


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a name that is not among the valid ones, with the nearest that is."""
    nearest = get_close_matches(str(name)[:100], list(valid), n=1, cutoff=0)
    hint = f"; the nearest is {quoted(nearest[0])}" if nearest else ""
    return f"unknown {kind} {quoted(name)}{hint}"
