"""A history that leads to a context or to a belief, for the error if a user's function fails."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from uiai.evaluator.arrays import Array, padded
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import AGENT, Part
from uiai.evaluator.contexts import Contexts
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.routes import next_beliefs, writers
from uiai.evaluator.sheets import NOWHERE
from uiai.model.history import History, extend
from uiai.model.schedule import Stage

Steps: TypeAlias = Iterator[tuple[int, Array, Array]]
"""A side, the nodes at which it writes, and by column the nodes that follow."""


def history_of_context(contexts: Contexts, stage: Stage, goal: int) -> History:
    def onward(part: Part, nodes: Array) -> Steps:
        for share, some in contexts.by_share(part, nodes.tolist()).items():
            for side in contexts.coins.writers(share):
                sheets = contexts.tables_at[part.stage][side].sheets
                targets = padded([sheets[context].targets[side] for context in some], NOWHERE, int)
                yield side, np.array(some), targets

    return _history(contexts, onward, int, stage, goal)


def history_of_belief(answers: Answers, stage: Stage, goal: int) -> History:
    def onward(part: Part, nodes: Array) -> Steps:
        for side, _, at in writers(answers, part, nodes, IN_DOUBLES):
            yield side, at.ids, next_beliefs(side, at)

    answers.beliefs.may_give_way = False  # to begin again would hide the error
    return _history(answers.contexts, onward, answers.beliefs.context, stage, goal)


def _history(
    contexts: Contexts,
    onward: Callable[[Part, Array], Steps],
    context_of: Callable[[int], int],
    stage: Stage,
    goal: int,
) -> History:
    """Search forwards to the goal, and then trace the way back."""
    layers, nodes, turns = [], np.array([0]), []
    for part, _, _ in contexts.coins.schedule(contexts.instance.slots):
        if (part.stage is stage and goal in nodes) or not len(nodes):
            break
        layers.append((part, nodes))
        nodes = np.unique(np.concatenate([to[to >= 0] for _, _, to in onward(part, nodes)]))
    for part, nodes in reversed(layers):
        side, sources, to = next(each for each in onward(part, nodes) if goal in each[2])
        column, place = np.argwhere(to == goal)[0].tolist()
        goal = int(sources[place])
        sheet = contexts.tables_at[part.stage][side].sheets[context_of(goal)]
        token = sheet.labels[column].token
        turns.append(("agent", token) if side == AGENT else ("world", token[: sheet.kind.shown]))
    history: History = ()
    for writer, token in reversed(turns):
        history = extend(history, writer, token) if token else history
    return history
