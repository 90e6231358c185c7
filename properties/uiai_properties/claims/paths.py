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
from uiai.model.schedule import OPENING, Stage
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
    instance, most = case.instance, limits.RUNS // 10
    if instance.slots == inf:
        raise LimitExceeded('slots: with "inf" no run ends; give a number to judge each run')
    futures, stage, slot = _Futures(), OPENING, 0
    layer, visited = {futures.number(Moment(instance)): start}, 0
    while layer:
        to_come = len(layer) * (2 * (instance.slots - slot) + 1)
        if case.evaluation.beliefs > most or visited + to_come > limits.RUNS:
            raise LimitExceeded(
                f"slots: judging each run takes over {most:,} beliefs or {limits.RUNS:,} visits "
                "to them, the limits; lower it"
            )
        visited += len(layer)
        case.charge(len(layer))
        following = stage.following(slot)
        later: dict[int, Value] = {}
        for number, value in layer.items():
            for step, chance in futures.branches(number, stage, slot):
                extended = extend(value, step, chance)
                if step.halts or following[1] > instance.slots:
                    yield extended
                else:
                    after = futures.number(step.after)
                    later[after] = merge(later[after], extended) if after in later else extended
        layer, (stage, slot) = later, following


class _Futures:
    """Numbers the moments by all that their future depends on, and finds their branches once."""

    def __init__(self) -> None:
        self._moments: list[Moment] = []
        self._numbers: dict[Hashable, int] = {}
        self._branches: dict[Hashable, list[tuple[Step, Fraction]]] = {}

    def number(self, moment: Moment) -> int:
        if moment not in self._numbers:
            new = len(self._moments)
            self._numbers[moment] = self._numbers.setdefault(moment.outlook, new)
            if self._numbers[moment] == new:
                self._moments.append(_without_history(moment))
        return self._numbers[moment]

    def branches(self, number: int, stage: Stage, slot: int) -> list[tuple[Step, Fraction]]:
        moment = self._moments[number]
        key = number, stage, stage.rho(moment.instance.gate, moment.coin, slot)
        if key not in self._branches:
            self._branches[key] = list(branches(replace(moment, stage=stage, slot=slot)))
        return self._branches[key]


def _without_history(moment: Moment) -> Moment:
    """With the belief as its prior, so that no later step has to go through the history again."""
    if moment.belief is None:
        return moment
    instance = replace(moment.instance, hypotheses=moment.belief, world=moment.mu)
    return replace(moment, instance=instance, history=())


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
