"""The units of work in a search. Each gives the same result wherever it runs."""

import gc
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any, NamedTuple

from uiai import ImpossibleEvidence, LimitExceeded, Undecidable, Undefined
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Claim
from uiai_properties.claims.idleness import NO_SLOT
from uiai_properties.claims.judging import Judgement, judge
from uiai_properties.search.goals import FLAT, Refuting
from uiai_properties.search.simplifying import breadth, readable, simpler, size, smaller_shapes
from uiai_properties.search.varying import (
    RETUNING,
    SIMPLE,
    Change,
    Dice,
    bolder,
    changes_for,
    deeper,
)
from uiai_properties.sketch import Sketch

MAX_MOVES = 250_000
"""For one instance. It lets a deterministic class reach several hundred slots."""
DEEP_MOVES = 6_000_000
"""For one instance with a long horizon."""

_SMALL_MOVES = 4_000  # what a climb lets any instance take
_OVERHEAD = 1_500  # of one instance, however small
_LEAST_GAIN = 0.003
_STEADY_GAIN = 0.3  # a ratio that grows by a third at each doubling is not levelling off
_OUTCOMES = {
    LimitExceeded: "too-large",
    Undecidable: "undecided",
    Undefined: "undefined",
    ImpossibleEvidence: "undefined",
}


class Trial(NamedTuple):
    sketch: Sketch
    outcome: str
    height: float
    """How near it came to the goal, or −∞ if it was not judged."""
    cost: int


@dataclass
class Tried:
    """An account of the instances that have been tried."""

    outcomes: Counter[str] = field(default_factory=Counter)
    slots: int = 0
    hypotheses: int = 0
    cost: int = 0
    highest: Trial | None = None
    found: Sketch | None = None
    partial: int = 0
    """How many of those that hold were judged on their earliest histories only."""
    idle: Counter[str] = field(default_factory=Counter)
    """How many hold only idly, for each reason."""
    broke: Counter[str] = field(default_factory=Counter)
    """For each premise that was dropped, how many of those judged do break it."""
    learners: int = 0
    """How many of those judged have a generator that learns."""
    held: list[Trial] = field(default_factory=list)
    """Those of a sweep on which the statement held, for climbs to start from."""

    def add(self, other: "Tried") -> None:
        self.outcomes += other.outcomes
        self.slots = max(self.slots, other.slots)
        self.hypotheses = max(self.hypotheses, other.hypotheses)
        self.cost += other.cost
        self.partial += other.partial
        self.idle += other.idle
        self.broke += other.broke
        self.learners += other.learners
        if other.highest:
            self._keep_if_highest(other.highest)
        self.found = self.found or other.found

    def _keep_if_highest(self, trial: Trial) -> None:
        if not self.highest or trial.height > self.highest.height:
            self.highest = trial

    def test(
        self, goal: Refuting, sketch: Sketch, max_moves: int | None, histories: int | None = None
    ) -> Trial:
        gc.collect(0)  # the last evaluation is cheapest to free while it is in the cache
        claim = goal.claim
        if not callable(goal.statement) and not claim.names("epsilon", "ε"):
            sketch = sketch._replace(epsilon=Fraction(1, 4))  # it is not meant for every ε
        case = Case(sketch.instance(), histories, max_moves)
        judged = _judged(goal, claim, sketch, case)
        outcome: str = judged.verdict
        if judged.error:
            outcome = next(v for kind, v in _OUTCOMES.items() if isinstance(judged.error, kind))
        self.outcomes[outcome] += 1
        cost = _OVERHEAD + case.cost
        if outcome == "too-large":
            cost = max(cost, (max_moves or MAX_MOVES) // 2)
        self.cost += cost
        if outcome not in ("holds", "fails"):
            return Trial(sketch, outcome, -inf, cost)
        self.count(judged, case)
        self.broke.update(p for p in sketch.leeway.without if not case.meets(p))
        self.learners += bool(sketch.learners)
        if outcome == "fails":
            self.found = self.found or sketch
            return Trial(sketch, outcome, 0, cost)
        if callable(goal.statement) and not (judged.idle or case.evaluation.reaches_a_slot):
            self.idle[NO_SLOT] += 1
        trial = Trial(sketch, outcome, max(map(goal.height, judged.comparisons)), cost)
        self._keep_if_highest(trial)
        return trial

    def count(self, judged: Judgement, case: Case) -> None:
        """Take note of how far a verdict reaches."""
        self.slots = max(self.slots, int(case.instance.slots))
        self.hypotheses = max(self.hypotheses, len(case.instance.hypotheses))
        self.partial += bool(judged) and case.is_partial
        if judged.idle:
            self.idle[judged.idle] += 1


def _judged(goal: Refuting, claim: Claim, sketch: Sketch, case: Case) -> Judgement:
    try:
        if callable(goal.statement):
            _ = case.evaluation  # a function has no budget of its own, so see that this is small
        if not sketch.leeway.admits(case):
            return Judgement(claim, "not-applicable", "it breaks a premise that is kept")
    except (LimitExceeded, ImpossibleEvidence) as error:
        return Judgement(claim, "undecided", str(error), error=error)
    return judge(claim, case)


def sweep(
    goal: Refuting, sketches: Iterable[Sketch], max_moves: int | None, histories: int | None = None
) -> Tried:
    """Test each in turn, up to the first that fails."""
    tried = Tried()
    for sketch in sketches:
        trial = tried.test(goal, sketch, max_moves, histories)
        if tried.found:
            break
        if trial.outcome == "holds":
            tried.held.append(trial)
    return tried


def deepen(goal: Refuting, start: Sketch, aim: float, max_moves: int) -> Tried:
    """Raise the odds or lower the world's prior, with more slots, while that may reach the aim."""
    tried = Tried()
    best, steps = tried.test(goal, start, max_moves), deque([bolder, deeper])
    while steps and not tried.found and best.height > FLAT:
        step = steps.popleft()
        if not (sketch := step(best.sketch)).is_valid():
            continue
        trial = tried.test(goal, sketch, max_moves)
        # Gains that level off tend to halve at each step, so the rest add up to the last one.
        gain = trial.height - best.height
        needed = max(1.1 * (aim - trial.height), _LEAST_GAIN)
        if gain >= min(needed, _STEADY_GAIN):
            best = trial
            steps.append(step)
    return tried


def climb(
    goal: Refuting,
    start: Trial,
    seed: str,
    budget: int,
    simple: bool,
    changes: list[Change] | None = None,
    most: int = DEEP_MOVES,
) -> Tried:
    """Keep each random change that brings the goal no further away. `most` is for one instance."""
    dice, tried = Dice(seed), Tried()
    dice.simple = simple
    changes = changes or changes_for(goal.claim, simple)
    best, seen = start, {start.sketch}
    change = dice.choice(changes)
    while not tried.found and tried.cost < budget:
        sketch = change(best.sketch, dice)
        if dice.random() < 0.3 and sketch.is_valid():  # a narrow ridge takes two changes at once
            sketch = dice.choice(RETUNING)(sketch, dice)
        tried.cost += _OVERHEAD // 5
        improved = False
        if sketch not in seen and sketch.is_valid():
            seen.add(sketch)
            trial = tried.test(goal, sketch, min(most, max(_SMALL_MOVES, 3 * best.cost)))
            after, before = (goal.distance(each.height, each.cost) for each in (trial, best))
            improved = after < before
            if improved or (after == before and trial.cost < 40 * _OVERHEAD):
                best = trial
        if changes is RETUNING and best.height == start.height == FLAT and dice.random() < 0.25:
            best = start  # with no height to follow, stay near the shape of the counterexample
        if not improved:
            change = dice.choice(changes)
    return tried


def shrink(goal: Refuting, sketch: Sketch, seed: int, budget: int) -> Iterator[Sketch]:
    """Ever smaller counterexamples, until none is near or the budget is spent."""
    tried, roundings = Tried(), {sketch}

    @cache
    def tested(other: Sketch) -> Trial:
        return tried.test(goal, other, DEEP_MOVES)

    def candidates(current: Sketch) -> Iterator[Sketch]:
        limit = size(current)

        def is_worth_trying(other: Sketch) -> bool:
            return tried.cost < budget and other.is_valid() and size(other) < limit

        def retuned(other: Sketch, share: int, simple: bool, *how: Any) -> list[Sketch]:
            if (start := tested(other)).outcome == "fails":
                return [start.sketch] if size(start.sketch) < limit else []
            climbed = climb(goal, start, f"{seed}", budget // share, simple, *how)
            tried.cost += climbed.cost
            return [climbed.found] if climbed.found and size(climbed.found) < limit else []

        # Those that are cheapest to judge go first.
        for other in sorted(simpler(current), key=breadth):
            if is_worth_trying(other):
                trial = tested(other)
                if trial.outcome == "fails" and trial.sketch == other:
                    yield other
        # Awkward fractions can often be traded for a few more slots.
        simple = all(number.denominator <= SIMPLE for number in current.numbers())
        rounded = readable(current)
        if not simple and rounded not in roundings and is_worth_trying(rounded):
            roundings.add(rounded)
            yield from retuned(rounded, 5, True)
        # A smaller shape often fails again once its numbers are tuned to it.
        share = 4 if callable(goal.statement) else 12
        for other in reversed(list(dict.fromkeys(smaller_shapes(current)))):
            if is_worth_trying(other):
                yield from retuned(other, share, simple, RETUNING)

    while smaller := next(candidates(sketch), None):
        sketch = smaller
        yield sketch
