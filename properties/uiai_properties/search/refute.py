"""The search as a whole: list the small instances, sample larger ones, climb, and shrink."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, cycle, islice
from math import inf
from numbers import Real as Number
from typing import NamedTuple, TypeAlias

from uiai import Instance, InvalidInput, Real, dumps, limits, loads, words
from uiai.errors import InternalError, quoted
from uiai.jupyter import repr_html
from uiai.model.agents import Act, Agent
from uiai_properties.claims import Claim, judge
from uiai_properties.claims.judging import Statement, claim_for
from uiai_properties.leeway import Leeway, leeway_for
from uiai_properties.premises import PREMISES
from uiai_properties.search.families import Family, family_for
from uiai_properties.search.scopes import Scope, corners, opposites
from uiai_properties.search.trials import Tally, Trial, climb, shrink, sweep
from uiai_properties.search.workers import in_order
from uiai_properties.sketch import Sketch

_SAMPLES = 150
_CLIMBS = 10
_STARTS = 5
_CLIMB_BUDGET = 3_000_000
_SHRINK_BUDGET = 12_000_000
_STAGE_BUDGET = 7_500_000
_SHORT = 3_000_000
_CHUNK = 50

Results: TypeAlias = Generator[Tally, None, None]


class Swept(NamedTuple):
    scope: Scope
    instances: int
    cleared: int
    """No instance of the scope with up to so many slots is a counterexample."""


@dataclass
class Search:
    """What a search found, and how far it looked."""

    claim: Claim
    leeway: Leeway
    seed: int
    executor: Executor | None
    report: Callable[[str], None]
    tally: Tally = field(default_factory=Tally)
    swept: list[Swept] = field(default_factory=list)
    method: str = ""
    counterexample: Instance | None = None
    family: Family | None = None
    growth: dict[int, Real] = field(default_factory=dict)
    """For a family that was found, its cost by horizon."""
    interrupted: bool = False

    @property
    def without(self) -> tuple[str, ...]:
        return self.leeway.without

    @property
    def verdict(self) -> str:
        return "refuted" if self.counterexample else "none-found"

    @property
    def closest(self) -> Instance | None:
        """Of the instances on which the statement held, the nearest to failing."""
        trial = self.tally.closest
        return trial.sketch.instance() if trial and trial.margin > -1 else None

    @property
    def is_undecided(self) -> bool:
        outcomes = self.tally.outcomes
        unsure = self.interrupted or outcomes["undecided"] or not outcomes["holds"]
        return not self.counterexample and bool(unsure)

    def __repr__(self) -> str:
        asked = self.claim.id + f" without {' and '.join(self.without)}" * bool(self.without)
        if assumed := [p for p in self.leeway.assuming if p not in self.claim.premises]:
            asked += f", assuming {' and '.join(assumed)}"
        head = f"{asked}: {self.verdict} after {self.tally.outcomes.total():,} instances"
        if self.is_undecided:
            head += ", which leaves it undecided"
        if not (found := self.counterexample):
            return head
        if not isinstance(found.agent, str):
            head += f", with the agent {quoted(found.pi.name)} in place of the one below"
        return f"{head}\n\n{dumps(_with_named_agent(found))}"

    _repr_html_ = repr_html


def refute(
    statement: Statement,
    without: str | Sequence[str] = (),
    *,
    assuming: str | Sequence[str] = (),
    agent: str | Agent | Act | None = None,
    seed: int = 0,
    effort: float = 1,
    scope: Scope | None = None,
    executor: Executor | None = None,
    report: Callable[[str], None] = lambda _text: None,
) -> Search:
    """Look for a smallest instance on which a claim, an inequality or a predicate fails.

    The instances may break the premises in `without`, and those that the `agent` breaks, and meet
    those in `assuming`. With a `scope`, try exactly its instances. Work is counted, not timed, so
    the result depends on the seed and the effort alone. Ctrl-C returns what was found so far.
    """
    claim = claim_for(statement)
    _check_options(seed, effort, scope)
    asked = leeway_for(without, assuming, agent)
    dropped = (*asked.without, *claim.drops)
    needed = [p for p in claim.premises if PREMISES[p].keeps and p not in dropped]
    leeway = leeway_for(dropped, (*asked.assuming, *needed), agent)
    search = Search(claim, leeway, seed, executor, report)
    try:
        if (family := family_for(claim, leeway.without)) and not _fails_at_once(search, statement):
            search.family = family
        goal = search.family.levels_off if search.family else statement
        if claim.setting:
            _sample_setting(search, scope, effort)
        elif scope:
            _sweep(search, goal, scope, None)
        else:
            _explore(search, goal, effort)
    except KeyboardInterrupt:
        search.interrupted = True
    if search.tally.found:
        search.counterexample = _confirmed(search, statement, search.tally.found.instance())
    return search


def _check_options(seed: int, effort: float, scope: Scope | None) -> None:
    if type(seed) is not int:
        raise InvalidInput(f"seed must be a whole number, not {quoted(seed)}")
    if not isinstance(effort, Number) or not 0 < effort < inf:
        raise InvalidInput(f"effort must be a number above 0, not {quoted(effort)}")
    if scope is not None and not isinstance(scope, Scope):
        raise InvalidInput(f"scope must be a Scope, not {quoted(scope)}")


def _fails_at_once(search: Search, statement: Statement) -> bool:
    """Whether a tiny instance refutes it as it stands, so that no family is needed."""
    smallest = Scope(slots=1, denominator=2, length=search.leeway.shortest_action, clocks=True)
    return bool(sweep(statement, islice(smallest.sketches(search.leeway), 200), None).found)


def _explore(search: Search, goal: Statement, effort: float) -> None:
    tally = search.tally
    length = search.leeway.shortest_action
    for clocks in (False, True):
        if not tally.found:
            scope = Scope(slots=3, denominator=2, length=length, clocks=clocks)
            _sweep(search, goal, scope, int(effort * _STAGE_BUDGET))
    if isinstance(search.executor, ProcessPoolExecutor) and not tally.found:
        for _ in range(_CLIMBS):
            search.executor.submit(Tally)  # so that the workers start up meanwhile
    starts, budget, climbs = _grid(search, goal, effort), _CLIMB_BUDGET, round(effort * _CLIMBS)
    early = starts[:climbs] if search.closest else []
    with closing(_climbs(search, goal, early, budget)) as begun:
        starts += _sample(search, goal, effort, max_slots=4)
        if not search.closest:
            # An identity or a plain predicate has no margin to climb, so look widely and wander.
            starts, budget = starts + _sample(search, goal, 2 * effort, max_slots=24), budget // 3
        later = islice(cycle(starts), len(early), climbs)
        _finish(search, begun, _climbs(search, goal, later, budget, len(early)))
    for again in range(3):
        # The best goes on once, and further while it is near but not merely tight in the limit.
        if (
            (best := tally.closest)
            and best.margin > -1
            and (not again or -0.1 < best.margin < -1e-6)
        ):
            _finish(search, _climbs(search, goal, [best.sketch] * 4, int(effort * budget * 3 / 4)))
    if tally.found and not search.family:
        for smaller in shrink(goal, tally.found, search.seed, int(effort * _SHRINK_BUDGET)):
            tally.found = smaller
            search.report(f"shrinking a counterexample of {words.count(smaller.slots, 'slot')}")


def _climbs(
    search: Search, goal: Statement, starts: Iterable[Sketch], budget: int, first: int = 0
) -> Results:
    """Every third climb keeps to readable fractions."""
    seed = f"{search.seed} {search.tally.cost}"
    climbs = (
        partial(climb, goal, start, f"{seed} {i}", budget, i % 3 == 0)
        for i, start in enumerate(() if search.tally.found else starts, first)
    )
    return in_order(climbs, search.executor)


def _finish(search: Search, *climbs: Results) -> None:
    for results in climbs:
        for _ in _added(search, results):
            search.method = "climbing on the margin"
            search.report(f"climbing, {search.tally.outcomes.total():,} instances so far")


def _added(search: Search, results: Results) -> Iterator[Tally]:
    """Up to the first counterexample."""
    with closing(results):
        while not search.tally.found and (result := next(results, None)):
            search.tally.add(result)
            yield result


def _here_at_first(search: Search, tasks: Iterator[Callable[[], Tally]]) -> Results:
    """A search that is still short stays here, as it may end before a worker could start."""
    while search.tally.cost < _SHORT and (task := next(tasks, None)):
        yield task()
    yield from in_order(tasks, search.executor)


def _sweep(search: Search, goal: Statement, scope: Scope, budget: int | None) -> None:
    search.method = "listing every instance of a scope"
    # A function, as the agent or as the statement, may treat the two symbols differently.
    mirrors = not isinstance(search.leeway.agent, str) or (callable(goal) and not search.family)
    listed = scope.sketches(search.leeway, mirrors)
    chunks = iter(lambda: list(islice(listed, _CHUNK)), [])
    search.swept.append(Swept(scope, 0, 0))
    done, histories = Tally(), limits.RUNS if budget is None else None
    tasks = (partial(sweep, goal, chunk, histories) for chunk in chunks)
    for result in _added(search, _here_at_first(search, tasks)):
        done.add(result)
        search.swept[-1] = Swept(
            scope, done.outcomes.total(), _cleared(search, done, done.slots - 1)
        )
        search.report(f"listing, {done.outcomes.total():,} instances so far")
        if done.found or (budget and done.cost > budget):
            return
    if budget is None and not done.outcomes:
        raise InvalidInput(
            f"no instance with {scope} lacks {' and '.join(search.without)}; "
            "raise the length, the hypotheses or the denominator"
        )
    search.swept[-1] = Swept(scope, done.outcomes.total(), _cleared(search, done, scope.slots))


def _cleared(search: Search, done: Tally, slots: int) -> int:
    """A search for a family never judges the claim itself, so it clears nothing."""
    unsure = done.outcomes["undecided"] or done.outcomes["too-large"] or not done.outcomes["holds"]
    return 0 if unsure or done.partial or search.family else max(slots, 0)


class _Stage:
    """Tries sketches until one fails or the budget is spent."""

    def __init__(self, search: Search, goal: Statement, effort: float, method: str) -> None:
        self.tally, self.goal = search.tally, goal
        self.limit = search.tally.cost + effort * _STAGE_BUDGET
        self.trials: dict[Sketch, Trial] = {}
        if not search.tally.found:
            search.method = method
            search.report(method)

    def margin(self, sketch: Sketch) -> float:
        if not self.tally.found and sketch not in self.trials and self.tally.cost < self.limit:
            self.trials[sketch] = self.tally.test(self.goal, sketch)
        return self.trials[sketch].margin if sketch in self.trials else -1.0

    def nearest(self, kind: Callable[[Sketch], object]) -> list[Sketch]:
        """One start of each kind, since the nearest few tend to be variants of each other."""
        kinds: dict[object, Sketch] = {}
        for trial in sorted(self.trials.values(), key=lambda trial: trial.distance):
            if trial.outcome == "holds":
                kinds.setdefault(kind(trial.sketch), trial.sketch)
        return list(kinds.values())[:_STARTS]


def _grid(search: Search, goal: Statement, effort: float) -> list[Sketch]:
    stage = _Stage(search, goal, effort, "trying a coarse grid")
    for sketch in corners(search.leeway):
        stage.margin(sketch)
    starts = stage.nearest(lambda sketch: sketch.machines)
    if search.claim.names("epsilon", "ε"):
        stage.margin(opposites(search.leeway))
    return starts


def _sample(search: Search, goal: Statement, effort: float, max_slots: int) -> list[Sketch]:
    stage = _Stage(search, goal, effort, "sampling with Hypothesis")
    if not search.tally.found:
        from uiai_properties.strategies import draw_examples, sketches  # slow to load

        strategy = sketches(search.leeway, max_slots=max_slots)
        draw_examples(strategy, max(1, int(effort * _SAMPLES)), search.seed, stage.margin)
    return stage.nearest(lambda sketch: (sketch.period, *map(len, sketch.machines)))


def _sample_setting(search: Search, scope: Scope | None, effort: float) -> None:
    from uiai_properties.strategies import draw_examples

    setting = search.claim.setting
    assert setting
    if search.without or search.leeway.assuming or scope:
        raise InvalidInput(
            f"{search.claim.id} is about {setting.name}, which keeps every premise and fits no "
            "scope; try universal-bound"
        )
    search.method = "sampling with Hypothesis"
    for instance in draw_examples(setting.strategy(), max(1, int(effort * 50)), search.seed):
        verdict = judge(search.claim.id, instance).verdict
        search.tally.add(Tally(slots=instance.slots, hypotheses=len(instance.hypotheses)))
        search.tally.outcomes[verdict] += 1
        if verdict == "fails":
            search.counterexample = instance
            return


def _confirmed(search: Search, statement: Statement, instance: Instance) -> Instance:
    """The counterexample with its statement, judged once more as read back from its file."""
    if family := search.family:
        search.growth = family.growth(instance)
        statement = family.statement
        members = (family.member(instance, slots) for slots in count(1))
        instance = next(member for member in members if not judge(statement, member))
    if isinstance(statement, str):
        instance = replace(instance, conjectures=(statement,))
    read_back = replace(loads(dumps(_with_named_agent(instance))), agent=instance.agent)
    if judge(statement, read_back).verdict != "fails":
        by_user = callable(statement) or not isinstance(instance.agent, str)
        error = InvalidInput if by_user else InternalError
        raise error(f"{search.claim.id} gives two answers on one instance")
    return instance


def _with_named_agent(instance: Instance) -> Instance:
    """A file has no place for a function."""
    return instance if isinstance(instance.agent, str) else replace(instance, agent="intervention")
