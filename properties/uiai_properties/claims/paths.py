"""Statements about each run, worked out on runs that merge where they have the same future."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from math import inf
from typing import TypeAlias, TypeVar

from uiai import LimitExceeded, Real, limits
from uiai.model.history import History
from uiai.model.runs import Moment, Run, Step, branches, runs
from uiai_properties.claims.case import Case

Value = TypeVar("Value")
_Path: TypeAlias = tuple[Real, tuple[Step, ...]]

_FEW_RUNS = 200


def over_runs(
    case: Case,
    start: Value,
    extend: Callable[[Value, Step, Fraction], Value],
    merge: Callable[[Value, Value], Value],
) -> Iterator[Value]:
    """A value carried along every run, step by step, as it stands at each way to end."""
    instance, most = case.instance, limits.RUNS // 4
    if instance.slots == inf:
        raise LimitExceeded('slots: with "inf" no run ends; give a number to judge each run')
    layer, visited = [(Moment(instance), start)], 0
    while layer:
        slots_left = instance.slots - layer[0][0].slot
        if max(case.evaluation.beliefs, visited + len(layer) * (2 * slots_left + 1)) > most:
            raise LimitExceeded(
                f"slots: judging each run takes over {most:,} beliefs, the limit; lower it"
            )
        visited += len(layer)
        case.charge(len(layer))
        later: dict[Hashable, tuple[Moment, Value]] = {}
        for moment, value in layer:
            for step, chance in branches(moment):
                extended = extend(value, step, chance)
                if step.is_last:
                    yield extended
                    continue
                key, rooted = _future(step.after)
                if key in later:
                    later[key] = later[key][0], merge(later[key][1], extended)
                else:
                    later[key] = rooted(), extended
        layer = list(later.values())


def _future(moment: Moment) -> tuple[Hashable, Callable[[], Moment]]:
    """All that the future depends on, and the moment with that in place of its history."""
    if (now := moment.belief) is None:
        return (None, moment.mu.start, moment.coin), lambda: moment
    held = tuple((p.name, p.weight, p.generator.start) for p in now)
    return (held, moment.mu.start, moment.coin), lambda: replace(
        moment, instance=replace(moment.instance, hypotheses=now, world=moment.mu), history=()
    )


def costliest(case: Case, cost: Callable[[Step], Real | int]) -> tuple[Real, History]:
    """The largest sum of a cost along a run, and that run's history."""

    def extend(path: _Path, step: Step, _: Fraction) -> _Path:
        return path[0] + cost(step), (*path[1], step)

    def larger(first: _Path, second: _Path) -> _Path:
        return second if second[0] > first[0] else first

    empty: _Path = Real(0), ()
    total, steps = reduce(larger, over_runs(case, empty, extend, larger))
    last = reduce(lambda at, step: replace(step, moment=at).after, steps, Moment(case.instance))
    return total, last.history


def count_law(case: Case, counts: Callable[[Step], bool]) -> dict[int, Fraction]:
    """The law of how many steps of a run count."""

    def extend(law: dict[int, Fraction], step: Step, chance: Fraction) -> dict[int, Fraction]:
        more = counts(step)
        return {count + more: p * chance for count, p in law.items()}

    def merge(first: dict[int, Fraction], second: dict[int, Fraction]) -> dict[int, Fraction]:
        return first | {count: p + first.get(count, 0) for count, p in second.items()}

    return reduce(merge, over_runs(case, {0: Fraction(1)}, extend, merge))


def each_run(case: Case) -> Iterator[Run]:
    """Every run. After the first few they are counted, so that too many are refused early."""

    def counted(*counts: int) -> int:
        if sum(counts) > limits.RUNS:
            raise LimitExceeded(f"slots: there are more than {limits.RUNS:,} runs; lower it")
        return sum(counts)

    for index, run in enumerate(runs(case.instance)):
        if index == _FEW_RUNS:
            reduce(counted, over_runs(case, 1, lambda count, *_: count, counted))
        case.charge(len(run.steps) // 3)
        yield run
