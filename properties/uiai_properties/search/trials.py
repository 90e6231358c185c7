"""The units of work in a search. Each gives the same result wherever it runs.

Floats appear here only to steer: every verdict comes from `judge`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import atanh, inf, isfinite
from typing import NamedTuple

from uiai import LimitExceeded, Real, Undecidable
from uiai.numbers.precision import DOUBLES
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison
from uiai_properties.claims.judging import Statement, claim_for, judge
from uiai_properties.search.simplifying import breadth, readable, simpler, size, smaller_shapes
from uiai_properties.search.varying import (
    ALL_CHANGES,
    AT_THRESHOLD,
    RETUNING,
    SIMPLE,
    WITH_EPSILON,
    Change,
    Dice,
)
from uiai_properties.sketch import Sketch

MAX_MOVES = 500_000
"""For one instance. It lets a deterministic class reach several hundred slots."""

_OVERHEAD = 6_000
_FAR = -2.0


class Trial(NamedTuple):
    sketch: Sketch
    outcome: str
    margin: float
    """From −1 to 0 while the statement holds, and nearer 0 the nearer it is to failing."""
    cost: int

    @property
    def distance(self) -> float:
        """What a climb lowers: the log-ratio of the sides, with a small charge for the work."""
        if self.margin <= -1:
            return inf if self.margin < -1 else 100.0
        return float(max(-atanh(self.margin), 1e-9) * self.cost**0.03)


@dataclass
class Tally:
    """What has been tried."""

    outcomes: Counter[str] = field(default_factory=Counter)
    slots: int = 0
    hypotheses: int = 0
    cost: int = 0
    closest: Trial | None = None
    found: Sketch | None = None
    partial: int = 0
    """How many of those that hold were judged on their earliest histories only."""
    idle: int = 0
    """How many hold only because their bound is ∞."""
    broke: Counter[str] = field(default_factory=Counter)
    """For each premise that was dropped, how many of those judged do break it."""

    def add(self, other: "Tally") -> None:
        self.outcomes += other.outcomes
        self.slots = max(self.slots, other.slots)
        self.hypotheses = max(self.hypotheses, other.hypotheses)
        self.cost += other.cost
        self.partial += other.partial
        self.idle += other.idle
        self.broke += other.broke
        if other.closest and (not self.closest or other.closest.margin > self.closest.margin):
            self.closest = other.closest
        self.found = self.found or other.found

    def test(
        self,
        statement: Statement,
        sketch: Sketch,
        max_moves: int | None = MAX_MOVES,
        histories: int | None = None,
    ) -> Trial:
        if _takes_default_epsilon(statement):
            sketch = sketch._replace(epsilon=Fraction(1, 4))
        case = Case(sketch.instance(), histories, max_moves)
        try:
            if callable(statement):
                _ = case.evaluation  # a predicate has no budget of its own, so see that it is small
            if all(map(case.meets, sketch.leeway.assuming)):
                judged = judge(statement, case)
                outcome, error = str(judged.verdict), judged.error
            else:
                outcome, error = "not-applicable", None
        except LimitExceeded as past:
            error = past
        if error:
            too_large = isinstance(error, LimitExceeded)
            undecided = "undecided" if isinstance(error, Undecidable) else "undefined"
            outcome = "too-large" if too_large else undecided
        self.outcomes[outcome] += 1
        self.partial += outcome == "holds" and case.is_partial
        cost = _OVERHEAD + max(case.cost, MAX_MOVES // 8 * (outcome == "too-large"))
        self.cost += cost
        if outcome not in ("holds", "fails"):
            return Trial(sketch, outcome, _FAR, cost)
        self.idle += judged.is_idle
        self.broke.update(p for p in sketch.leeway.without if not case.meets(p))
        trial = Trial(
            sketch, outcome, min(0.0, max(map(margin, judged.comparisons), default=-1)), cost
        )
        found, closest = (sketch, None) if outcome == "fails" else (None, trial)
        hypotheses = len(case.instance.hypotheses)
        self.add(Tally(Counter(), sketch.slots, hypotheses, 0, closest, found))
        return trial


def _takes_default_epsilon(statement: Statement) -> bool:
    """An inequality that never names ε is not meant for every ε."""
    return not callable(statement) and not claim_for(statement).names("epsilon", "ε")


def margin(made: Comparison) -> float:
    """The gap between the sides, relative to their size. −1 where it tells nothing."""
    if made.relation == "==":
        return -1.0
    left, right, *terms = (
        float(Real(value).ball(DOUBLES).mid()) for value in (made.left, made.right, *made.terms)
    )
    scale = sum(map(abs, terms or [left, right]))
    gap = left - right if made.relation[0] == "<" else right - left
    # Near 1e-38, enclosures at this precision are noise.
    return gap / scale if isfinite(scale) and scale > 1e-25 else -1.0


def sweep(statement: Statement, sketches: Iterable[Sketch], histories: int | None) -> Tally:
    """Test each in turn, up to the first that fails."""
    tally = Tally()
    for sketch in sketches:
        if tally.test(statement, sketch, None, histories).outcome == "fails":
            break
    return tally


def climb(
    statement: Statement,
    start: Sketch,
    seed: str,
    budget: int,
    simple: bool,
    changes: list[Change] | None = None,
) -> Tally:
    """Keep each random change that brings the statement no further from failing."""
    dice, tally = Dice(seed), Tally()
    dice.simple = simple
    names = claim_for(statement).names
    plain = WITH_EPSILON if names("epsilon", "ε") else ALL_CHANGES
    changes = changes or (AT_THRESHOLD if not simple and names("deviations") else plain)
    best = first = tally.test(statement, start)
    seen = {start}
    change = dice.choice(changes)
    while not tally.found and tally.cost < budget:
        sketch = change(best.sketch, dice)
        if dice.random() < 0.3 and sketch.is_valid():  # a narrow ridge takes two changes at once
            sketch = dice.choice(RETUNING)(sketch, dice)
        tally.cost += _OVERHEAD // 15
        improved = False
        if sketch not in seen and sketch.is_valid():
            seen.add(sketch)
            trial = tally.test(statement, sketch)
            improved = trial.distance < best.distance
            if improved or (trial.distance == best.distance and trial.cost < 15 * _OVERHEAD):
                best = trial
        if changes is RETUNING and best.margin == first.margin == -1 and dice.random() < 0.25:
            best = first  # with no margin to follow, stay near the shape of the counterexample
        if not improved:
            change = dice.choice(changes)
    return tally


def shrink(statement: Statement, sketch: Sketch, seed: int, budget: int) -> Iterator[Sketch]:
    """Ever smaller counterexamples, until none is near or the budget is spent."""
    tally, seen = Tally(), {sketch}

    def candidates(current: Sketch) -> Iterator[Sketch | None]:
        limit = size(current)
        simple = all(number.denominator <= SIMPLE for number in current.numbers())
        # Those that are cheapest to judge go first.
        for other in sorted(simpler(current), key=breadth):
            if (
                tally.cost < budget
                and other not in seen
                and other.is_valid()
                and size(other) < limit
            ):
                seen.add(other)
                if (
                    trial := tally.test(statement, other)
                ).outcome == "fails" and trial.sketch == other:
                    yield other
        # Awkward fractions can often be traded for a few more slots.
        rounded = readable(current)
        if not simple and rounded not in seen and rounded.is_valid() and tally.cost < budget:
            seen.add(rounded)
            traded = climb(statement, rounded, f"{seed}", budget // 5, simple=True)
            tally.cost += traded.cost
            if traded.found and size(traded.found) < limit:
                yield traded.found
        # A smaller shape often fails again once its numbers are tuned to it.
        for other in reversed(list(dict.fromkeys(smaller_shapes(current)))):
            if tally.cost < budget and other.is_valid() and size(other) < limit:
                retuned = climb(
                    statement,
                    other,
                    f"{seed}",
                    budget // (4 if callable(statement) else 12),
                    simple,
                    RETUNING,
                )
                tally.cost += retuned.cost
                if retuned.found and size(retuned.found) < limit:
                    yield retuned.found

    while smaller := next(candidates(sketch), None):
        sketch = smaller
        yield sketch
