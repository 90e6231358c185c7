"""The known faults in `expectations`. Most amount to evaluating another instance."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from uiai.model.standard import Instance
from uiai.numbers.rational import ratio_text, rational
from uiai.oracle import Question
from uiai.oracle.data import mapped
from uiai_properties.conformance.faults.fault import Fault, Form, right

SETUP = ("expectations",)


def rebuilt(fields: Callable[[Instance], dict[str, Any]]) -> Form:
    def model(question: Question) -> Any:
        return right(
            question, instance=question.request["instance"] | fields(question.arguments[0])
        )

    return Form(SETUP, model)


def _gate(key: str, change: Callable[[Any], Any]) -> Form:
    def model(question: Question) -> Any:
        instance = question.request["instance"]
        gate = instance["gate"] | {key: change(instance["gate"].get(key))}
        return right(question, instance=instance | {"gate": gate})

    return Form(SETUP, model)


def _complement(rho: Any) -> Any:
    return mapped(lambda chance: ratio_text(1 - rational(chance)), rho)


SETUPS = [
    Fault(
        "opening-scored", "the opening token is scored", [_gate("score_opening", lambda _: True)]
    ),
    Fault(
        "score-opening-ignored",
        "`score_opening` is ignored",
        [_gate("score_opening", lambda _: False)],
    ),
    Fault("shown-ignored", "`shown` is ignored", [_gate("shown", lambda _: None)]),
    Fault("rho-swapped", "ρ and 1 − ρ are swapped", [_gate("rho", _complement)]),
    Fault(
        "ties-counted",
        "a TV equal to ε is counted as a large deviation",
        [rebuilt(lambda i: {"epsilon": ratio_text(i.epsilon - Fraction(1, 10**30))})],
    ),
    Fault("slot-short", "the last slot is left out", [rebuilt(lambda i: {"slots": i.slots - 1})]),
]
