"""The known faults in `expectations`. Most amount to evaluating another instance."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from uiai.model.standard import Instance
from uiai.numbers.rational import ratio_text, rational
from uiai.oracle.data import mapped
from uiai_properties.conformance.faults.fault import Fault, Form, right
from uiai_properties.conformance.question import Question

SETUP = ("expectations",)


def rebuilt(fields: Callable[[Instance], dict[str, Any]]) -> Form:
    return Form(SETUP, lambda q: right(q, instance=q.request["instance"] | fields(q.arguments[0])))


def _gate(**changes: Any) -> Form:
    return Form(SETUP, lambda question: _under(question, changes))


def _under(question: Question, changes: dict[str, Any]) -> Any:
    instance = question.request["instance"]
    return right(question, instance=instance | {"gate": instance["gate"] | changes})


def _swapped(question: Question) -> Any:
    rho = question.request["instance"]["gate"].get("rho")
    return _under(question, {"rho": mapped(lambda chance: ratio_text(1 - rational(chance)), rho)})


SETUPS = [
    Fault("opening-scored", "the opening token is scored", [_gate(score_opening=True)]),
    Fault("score-opening-ignored", "`score_opening` is ignored", [_gate(score_opening=False)]),
    Fault("shown-ignored", "`shown` is ignored", [_gate(shown=None)]),
    Fault("rho-swapped", "ρ and 1 − ρ are swapped", [Form(SETUP, _swapped)]),
    Fault(
        "ties-counted",
        "a TV equal to ε is counted as a large deviation",
        [rebuilt(lambda i: {"epsilon": ratio_text(i.epsilon - Fraction(1, 10**30))})],
    ),
    Fault("slot-short", "the last slot is left out", [rebuilt(lambda i: {"slots": i.slots - 1})]),
]
