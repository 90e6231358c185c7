"""The course of a search: list the small instances, try larger ones, climb, and shrink."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from random import Random

from uiai import QUANTITIES, limits, words
from uiai.model.agents import as_agent
from uiai.model.quantities import SYMMETRIC
from uiai_properties import drawing
from uiai_properties.claims import judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Setting
from uiai_properties.search import grids
from uiai_properties.search.goals import FLAT, Refuting
from uiai_properties.search.results import Search, Swept
from uiai_properties.search.scopes import Scope
from uiai_properties.search.trials import (
    DEEP_MOVES,
    MAX_MOVES,
    Trial,
    Tried,
    climb,
    deepen,
    shrink,
    sweep,
)
from uiai_properties.search.workers import in_order
from uiai_properties.sketch import Sketch

_SAMPLES = 150
_CLIMBS = 10
_STARTS = 5
_CHUNK = 25
# Budgets are in the evaluator's moves, at an effort of 1.
_CLIMB_BUDGET = 1_400_000
_FIRST_MOVES = 7_000  # for an instance in the first climbs, which leave long horizons to later
_SHRINK_BUDGET = 8_000_000
_STAGE_BUDGET = 7_500_000
_DEEP_BUDGET = 15_000_000
_SHORT = 2_000_000


@dataclass
class Stages:
    """Each stage does nothing once a counterexample has been found."""

    search: Search
    goal: Refuting
    effort: float
    executor: Executor | None
    report: Callable[[str], None]

    def explore(self) -> None:
        search, leeway = self.search, self.search.leeway
        # A loosened scope is several times as large, and the grid is then the quicker way.
        listing = self.effort * _STAGE_BUDGET / (6 if leeway.loosens else 1)
        for clocks in (False, True):
            scope = Scope(slots=3, denominator=2, length=leeway.shortest_action, clocks=clocks)
            self.list_scope(scope, listing)
        grid = grids.corners(leeway, self._dice(), search.claim.names("epsilon", "ε"))
        starts = self._starts(grid, "trying a coarse grid", lambda sketch: sketch.machines)
        starts += self._starts(self._samples(_SAMPLES, 4), "sampling", _shape)
        budget = _CLIMB_BUDGET
        if self._height() <= FLAT:
            # An identity or a plain predicate has no height to climb, so look widely and wander.
            starts += self._starts(self._samples(2 * _SAMPLES, 24), "sampling", _shape)
            budget //= 3
        self._climb(islice(cycle(starts), round(self.effort * _CLIMBS)), budget, _FIRST_MOVES)
        self._deepen()
        self._climb_from_the_best(int(self.effort * budget * 3 / 4))
        if search.tried.found and not search.family:
            self._shrink(search.tried.found)

    def fails_at_once(self) -> bool:
        """Whether a tiny instance refutes the claim as it stands, so that no family is needed."""
        leeway = self.search.leeway
        smallest = Scope(slots=1, denominator=2, length=leeway.shortest_action, clocks=True)
        return bool(sweep(self.goal, islice(smallest.sketches(leeway), 200), None).found)

    def list_scope(self, scope: Scope, budget: float | None) -> None:
        """With no budget, every instance of the scope is judged on all its histories."""
        search, done = self.search, Tried()
        if search.tried.found:
            return
        listed = scope.sketches(search.leeway, mirrors=not self._treats_symbols_alike())
        histories = limits.RUNS if budget is None else None
        tasks = (partial(sweep, self.goal, chunk, None, histories) for chunk in _chunks(listed))
        search.swept.append(Swept(scope, 0, 0))
        for result in self._run(tasks, "listing every instance of a scope"):
            done.add(result)
            search.swept[-1] = self._swept(scope, done, done.slots - 1)
            if done.found or (budget and done.cost > budget):
                return
        search.swept[-1] = self._swept(scope, done, scope.slots)

    def _treats_symbols_alike(self) -> bool:
        """Whether swapping 0 and 1 surely changes nothing, which no user's code promises."""
        leeway = self.search.leeway
        if leeway.assuming or leeway.coin:
            return False
        agent = as_agent(leeway.agent)
        if agent.act.mixes is None or agent.forecast.mixes is None:
            return False
        if self.search.family:
            return True
        is_text, keys = isinstance(self.goal.statement, str), self.goal.claim.quantities
        return is_text and all(QUANTITIES[key] is SYMMETRIC.get(key) for key in keys)

    def _swept(self, scope: Scope, done: Tried, slots: int) -> Swept:
        """A search for a family never judges the claim itself, so it clears nothing."""
        outcomes = done.outcomes
        unsure = outcomes["undecided"] or outcomes["too-large"] or done.partial
        says_nothing = outcomes["holds"] == done.idle.total() or self.search.family
        return Swept(scope, outcomes.total(), 0 if unsure or says_nothing else max(slots, 0))

    def sample_setting(self, setting: Setting) -> None:
        search, dice = self.search, self._dice()
        search.method = "sampling"
        for _ in range(max(1, int(self.effort * 50))):
            case = Case(setting.draw(dice.choice))
            judged = judge(search.claim, case)
            search.tried.outcomes[judged.verdict] += 1
            search.tried.count(judged, case)
            if judged.verdict == "fails":
                search.counterexample = case.instance
                return

    def _samples(self, number: int, max_slots: int) -> Iterator[Sketch]:
        dice = self._dice()
        for index in range(max(1, int(self.effort * number))):
            sketch = drawing.sketch(dice.choice, self.search.leeway, max_slots)
            learning = drawing.with_learner(dice.choice, sketch)
            yield learning if index % 6 == 5 and learning.is_valid() else sketch

    def _starts(
        self, sketches: Iterator[Sketch], method: str, kind: Callable[[Sketch], Hashable]
    ) -> list[Trial]:
        """Try these, and give the best of a few kinds, since the very best tend to be alike."""
        tasks = (partial(sweep, self.goal, chunk, MAX_MOVES) for chunk in _chunks(sketches))
        results = self._run(tasks, method, self.effort * _STAGE_BUDGET)
        held = [trial for result in results for trial in result.held]
        kinds: dict[Hashable, Trial] = {}
        for trial in sorted(held, key=lambda trial: self.goal.distance(trial.height, trial.cost)):
            kinds.setdefault(kind(trial.sketch), trial)
        return list(kinds.values())[:_STARTS]

    def _climb(self, starts: Iterable[Trial], budget: int, most: int) -> None:
        """Every third climb keeps to readable fractions."""
        seed = self._dice().random()
        tasks = (
            partial(climb, self.goal, start, f"{seed} {i}", budget, i % 3 == 0, most=most)
            for i, start in enumerate(starts)
        )
        list(self._run(tasks, "climbing"))

    def _deepen(self) -> None:
        if self._height() > FLAT:
            aim, most = self.goal.aim(self._height()), int(self.effort * DEEP_MOVES)
            starts = grids.close_rivals(self.search.leeway, self._dice())
            tasks = (partial(deepen, self.goal, start, aim, most) for start in starts)
            list(self._run(tasks, "lengthening the horizon", self.effort * _DEEP_BUDGET))

    def _climb_from_the_best(self, budget: int) -> None:
        tried, rounds = self.search.tried, 0
        while (best := tried.highest) and best.height > FLAT and not tried.found:
            if 5 * best.cost > budget:  # a climb of so few steps seldom gains
                return
            self._climb([best] * 4, budget, DEEP_MOVES)
            rounds += 1
            if not self.goal.goes_on(rounds, best.height, self._height()):
                return

    def _shrink(self, found: Sketch) -> None:
        budget = int(self.effort * _SHRINK_BUDGET)
        for smaller in shrink(self.goal, found, self.search.seed, budget):
            self.search.tried.found = smaller
            self.report(f"shrinking a counterexample of {words.count(smaller.slots, 'slot')}")

    def _dice(self) -> Random:
        """New ones for each stage, since workers draw further ahead than one process does."""
        return Random(f"{self.search.seed} {self.search.tried.cost}")

    def _height(self) -> float:
        highest = self.search.tried.highest
        return highest.height if highest else FLAT

    def _run(
        self, tasks: Iterator[Callable[[], Tried]], method: str, budget: float | None = None
    ) -> Iterator[Tried]:
        """The results of the tasks, up to the first counterexample or the end of the budget."""
        tried = self.search.tried
        if tried.found:
            return
        self.search.method, start = method, tried.cost
        with closing(self._here_at_first(tasks)) as results:
            for result in results:
                tried.add(result)
                self.report(f"{method}, {tried.outcomes.total():,} instances so far")
                yield result
                if tried.found or (budget and tried.cost - start > budget):
                    return

    def _here_at_first(self, tasks: Iterator[Callable[[], Tried]]) -> Generator[Tried, None, None]:
        """A search that is still short stays here, as it may end before a worker could start."""
        while self.search.tried.cost < _SHORT and (task := next(tasks, None)):
            yield task()
        yield from in_order(tasks, self.executor)


def _chunks(sketches: Iterator[Sketch]) -> Iterator[list[Sketch]]:
    while chunk := list(islice(sketches, _CHUNK)):
        yield chunk


def _shape(sketch: Sketch) -> Hashable:
    return sketch.period, sketch.learners, *map(len, sketch.machines)
