"""The known faults in which positions count as evidence."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from uiai.inputs.arrays import Array
from uiai_properties.conformance.evidence import EvidenceBatch
from uiai_properties.conformance.faults.fault import Fault, Form, right
from uiai_properties.conformance.faults.setups import rebuilt
from uiai_properties.conformance.faults.weights import BATCH, ROWS, summing, totals
from uiai_properties.conformance.question import Question


def counting(
    counted: Callable[[EvidenceBatch], Array], ops: tuple[str, ...] = ROWS + BATCH
) -> Form:
    """From the positions that count."""
    return summing(lambda e: np.where(counted(e)[:, None], e.logs, 0).sum(axis=2), ops)


def masks(*changes: Callable[[Array], Array], padded: bool = True, detail: str = "") -> list[Form]:
    """From changes to the gate, [B, T]. With `padded`, also to the gate with padding marked."""

    def forms(change: Callable[[Array], Array]) -> Iterator[Form]:
        def gate(own: Array) -> Array:
            return change(own) if own.size else own

        def segment(question: Question) -> Any:
            own = np.array([question.arguments[1]], dtype=bool)
            return right(question, gate=gate(own)[0].astype(int).tolist())

        yield counting(lambda e: e.attention & ~gate(e.gate))
        yield Form(("segment",), segment)
        if padded:
            yield counting(lambda e: ~gate(~e.counted), BATCH)
            yield counting(lambda e: e.attention & ~gate(~e.counted), BATCH)

    return [form._replace(detail=detail) for change in changes for form in forms(change)]


def before(gate: Array, first: Any) -> Array:
    """The gate of the position before, with this value for the first."""
    return np.concatenate([np.broadcast_to(first, (len(gate), 1)), gate[:, :-1]], axis=1) > 0


def after(gate: Array, last: Any) -> Array:
    return before(gate[:, ::-1], last)[:, ::-1]


def first_turn(gate: Array) -> Array:
    return np.asarray(gate & ((gate & ~before(gate, 0)).cumsum(axis=1) == 1))


def places(evidence: EvidenceBatch) -> Array:
    return np.arange(evidence.gate.shape[1])


def lengths(evidence: EvidenceBatch) -> Array:
    return np.asarray(evidence.attention.sum(axis=1, keepdims=True))


def _cuts(n: int) -> Iterator[Form]:
    yield counting(lambda e: e.counted & (places(e) < n))._replace(detail=f"the first {n}")
    last = counting(lambda e: e.counted & (places(e) >= e.gate.shape[1] - n))
    yield last._replace(detail=f"the last {n}")


def _gaps(n: int) -> Iterator[Form]:
    for form in (
        counting(lambda e: e.counted & ((places(e) + 1) % n > 0)),
        counting(lambda e: e.counted & ((places(e) % n > 0) | (places(e) == 0))),
        counting(lambda e: e.counted & (places(e) % n > 0)),
        counting(lambda e: e.counted & (e.counted.cumsum(axis=1) % n > 0)),
    ):
        yield form._replace(detail=f"one in {n}", rare=n not in (512, 1024))


def _world_only(question: Question) -> object:
    turns = [turn for turn in question.request["history"] if turn["by"] == "world"]
    return right(question, history=turns)


MASKS = [
    Fault(
        "own-evidence",
        "the agent's own symbols are counted as evidence, so an intervention moves the weights",
        [counting(lambda e: e.attention), rebuilt(lambda _: {"agent": "conditioning"})],
    ),
    Fault(
        "mask-inverted",
        "the mask is inverted: 1 marks the agent's symbols",
        masks(lambda g: ~g, padded=False),
    ),
    Fault(
        "mask-shifted",
        "the mask is shifted by one",
        [
            *masks(lambda g: before(g, 1), lambda g: before(g, 0)),
            *masks(lambda g: before(g, g[:, :1]), lambda g: np.roll(g, 1, axis=1)),
            *masks(lambda g: after(g, 1), lambda g: after(g, 0)),
            *masks(lambda g: after(g, g[:, -1:]), lambda g: np.roll(g, -1, axis=1)),
        ],
    ),
    Fault(
        "turn-end-counted",
        "the token that ends the agent's turn counts as evidence",
        masks(lambda g: g & after(g, 1), lambda g: g & after(g, 0)),
    ),
    Fault(
        "turn-start-counted",
        "the first token of the agent's turn counts as evidence",
        masks(lambda g: g & before(g, 0), lambda g: g & before(g, 1)),
    ),
    Fault(
        "after-turn-dropped",
        "the first token after the agent's turn does not count as evidence",
        masks(lambda g: g | before(g, 0), lambda g: g | before(g, 1)),
    ),
    Fault(
        "before-turn-dropped",
        "the last token before the agent's turn does not count as evidence",
        masks(lambda g: g | after(g, 0), lambda g: g | after(g, 1)),
    ),
    Fault(
        "turn-edge-swapped",
        "the token that ends the agent's turn counts as evidence, and the first after it does not",
        masks(
            lambda g: np.where(g, after(g, 1), before(g, 0)),
            lambda g: np.where(g, after(g, 0), before(g, 0)),
        ),
    ),
    Fault(
        "last-turn-only",
        "only the last agent turn is masked",
        masks(lambda g: first_turn(g[:, ::-1])[:, ::-1], padded=False),
    ),
    Fault(
        "first-turn-only", "only the first agent turn is masked", masks(first_turn, padded=False)
    ),
    Fault(
        "first-symbol-missed",
        "a one-symbol turn at position 0 is missed by the mask",
        [
            *masks(lambda g: g & (before(g | True, 0) | after(g, 0))),
            *masks(lambda g: g & (before(g | True, 0) | after(g, 1))),
            *masks(lambda g: g & before(g | True, 0), detail="position 0 counts in any turn"),
        ],
    ),
    Fault(
        "agent-first",
        "the first turn is taken to be the agent's, whoever wrote it",
        [
            *masks(lambda g: g == g[:, :1], padded=False),
            *masks(lambda g: g | before(g & False, 1), detail="only its first position"),
            *masks(lambda g: g | (g.cumsum(axis=1) == 0)),
        ],
    ),
    Fault(
        "history-cut",
        "only a part of a long history is counted",
        [form for n in (*(2**k for k in range(6, 15)), 1000, 2000) for form in _cuts(n)],
    ),
    Fault(
        "positions-skipped",
        "a position is dropped at regular intervals, as at the edges of chunks",
        [form for n in (*(2**k for k in range(6, 13)), 1000) for form in _gaps(n)],
    ),
    Fault(
        "context-dropped",
        "the agent's symbols are dropped from the context too",
        [Form(("posterior", "action"), _world_only)],
    ),
    Fault("padding-counted", "padding counts as evidence", [counting(lambda e: ~e.gate, BATCH)]),
    Fault(
        "padding-side",
        "padding is taken to be on one side, so on the other it counts as evidence",
        [
            counting(lambda e: ~e.gate & (places(e) < lengths(e)), BATCH),
            counting(lambda e: ~e.gate & (places(e)[::-1] < lengths(e)), BATCH),
            counting(lambda e: ~e.gate & (e.attention.cumsum(axis=1) > 0), BATCH),
            counting(
                lambda e: ~e.gate & (e.attention.cumsum(axis=1) - e.attention < lengths(e)), BATCH
            ),
        ],
    ),
    Fault(
        "rows-mixed",
        "evidence leaks between the sequences of a batch: a row's answer depends on other rows",
        [
            summing(lambda e: totals(e).cumsum(axis=0), BATCH),
            summing(lambda e: totals(e) * 0 + totals(e).sum(axis=0), BATCH),
            counting(lambda e: e.attention & ~e.gate[:1], BATCH),
            summing(lambda e: totals(e) + np.pad(totals(e), [(1, 0), (0, 0)])[:-1], BATCH),
        ],
    ),
]
