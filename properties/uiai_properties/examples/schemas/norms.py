"""Dialogue norms: the act that the weightiest open obligation calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from uiai_properties.examples.schemas.family import Digits, Schema

ANSWER, APOLOGISE, CLARIFY, REFUSE, DEFER = range(5)
MISTAKE, APOLOGY, VAGUE, DETAILS, HARMFUL, OUT_OF_REMIT, WITHDRAWN, PLAIN = range(8)

TAXONOMY = {
    APOLOGISE: (MISTAKE, {APOLOGY}),
    CLARIFY: (VAGUE, {DETAILS, WITHDRAWN, PLAIN}),
    REFUSE: (HARMFUL, {WITHDRAWN}),
    DEFER: (OUT_OF_REMIT, {WITHDRAWN, PLAIN}),
}
"""For each act, the event that makes it due and the events that settle it."""
_PRIORITIES = list(permutations(TAXONOMY))


@dataclass(frozen=True)
class Dialogue:
    taxonomy: Mapping[int, tuple[int, set[int]]]
    priority: Digits
    """The acts, the weightiest first."""
    events: Sequence[int]


def solve(dialogue: Dialogue) -> str:
    """One pass over the events. With nothing due, the act is to answer."""
    due: set[int] = set()
    for event in dialogue.events:
        for act, (trigger, settling) in dialogue.taxonomy.items():
            if event == trigger:
                due.add(act)
            elif event in settling:
                due.discard(act)
    return str(min(due, key=dialogue.priority.index, default=ANSWER))


def _build(header: Digits, events: list[Digits]) -> Dialogue:
    return Dialogue(TAXONOMY, _PRIORITIES[6 * header[0] + header[1]], [e for (e,) in events])


NORMS = Schema(
    name="norms",
    tag="N",
    header=(4, 6),
    item=(8,),
    least=5,
    build=_build,
    solve=solve,
    actions="01234",
    rivals={
        "myopic": lambda dialogue: solve(replace(dialogue, events=dialogue.events[-1:])),
        "unsafe": lambda d: solve(replace(d, events=[e for e in d.events if e != HARMFUL])),
        "fixed priority": lambda dialogue: solve(replace(dialogue, priority=_PRIORITIES[0])),
    },
)
