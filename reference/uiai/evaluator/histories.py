"""A history that leads to a context or to a belief, for the error if a user's function fails."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from uiai.evaluator.arrays import Array
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import AGENT, SIDES, WORLD, Part
from uiai.evaluator.contexts import Contexts
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.routes import next_beliefs, writers
from uiai.evaluator.tokens import spelled
from uiai.model.history import History, extend
from uiai.model.schedule import Stage

Onward: TypeAlias = Callable[[Part, Array], Iterator[tuple[int, Array, Array]]]
"""For some nodes: a side, the nodes at which it writes, and by column the nodes that follow."""


def history_of_context(contexts: Contexts, stage: Stage, goal: int) -> History:
    def onward(part: Part, nodes: Array) -> Iterator[tuple[int, Array, Array]]:
        targets = contexts.targets(part, nodes)
        return ((side, nodes, targets[side]) for side in SIDES)

    return _history(contexts, list(_path(contexts, onward, stage, goal)))


def history_of_belief(answers: Answers, stage: Stage, goal: int) -> History:
    def onward(part: Part, nodes: Array) -> Iterator[tuple[int, Array, Array]]:
        for side, _, at in writers(answers, part, nodes, IN_DOUBLES):
            no_halt = np.full((at.table.first_column, len(at.ids)), -1)
            yield side, at.ids, np.concatenate([no_halt, next_beliefs(side, at)])

    contexts, context = answers.beliefs.contexts, answers.beliefs.context.values
    path = _path(contexts, onward, stage, goal)
    return _history(contexts, [(at, context[node], side, c) for at, node, side, c in path])


def _path(
    contexts: Contexts, onward: Onward, stage: Stage, goal: int
) -> Iterator[tuple[Stage, int, int, int]]:
    """From the goal back to the start: each stage, the node there, the side and the column."""
    layers, nodes = [], np.array([0])
    for part, _ in contexts.coins.schedule(contexts.instance.slots):
        if (part.stage is stage and goal in nodes) or not len(nodes):
            break
        layers.append((part, nodes))
        nodes = np.unique(np.concatenate([to[to >= 0] for _, _, to in onward(part, nodes)]))
    for part, nodes in reversed(layers):
        side, sources, to = next(each for each in onward(part, nodes) if goal in each[2])
        column, place = np.argwhere(to == goal)[0].tolist()
        goal = int(sources[place])
        yield part.stage, goal, side, column


def _history(contexts: Contexts, path: list[tuple[Stage, int, int, int]]) -> History:
    history: History = ()
    for stage, context, side, column in reversed(path):
        kind = contexts.table(stage, side == AGENT).kind
        sheet = contexts.new_sheet(kind, np.array([context]), goes_on=True)[0]
        token = spelled(sheet.spellings[column, 0], contexts.instance.alphabet)
        if side == AGENT:
            history = extend(history, "agent", token)
        elif side == WORLD and token:
            history = extend(history, "world", token[: kind.shown])
    return history
