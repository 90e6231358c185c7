"""The flow where beliefs are few. Arrays are slow to start, so it takes them one by one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from uiai.evaluator.arithmetic import Arithmetic
from uiai.evaluator.asking import Answers
from uiai.evaluator.coins import WORLD, Part
from uiai.evaluator.flow import Chances, Flow
from uiai.evaluator.sheets import ENDS, NOWHERE
from uiai.numbers.doubles import ROUNDING

_FEW_MOVES = 400  # they take as long as one stage does in arrays
_NEW = 15  # a belief's moves take so much longer to find than to follow
_MOST_MOVES = 160_000  # in all, since the bound on the roundings grows with every move
_SHORT_BITS = 20_000


def moves_of(answers: Answers, part: Part, belief: int, ratio: Any) -> list[tuple[int, Any]]:
    """Each next belief, with its chance: (1 − ρ) · T for the world, and ρ · P for the agent."""
    beliefs, contexts = answers.beliefs, answers.contexts
    moves: list[tuple[int, Any]] = []
    share = answers.share(part, belief) if part.share is None else part.share
    rho, context = contexts.coins.ratios[share], beliefs.context(belief)
    for side in contexts.coins.writers(share):
        table = contexts.tables_at[part.stage][side]
        sheet = table.sheets[context]
        targets: Sequence[int] = sheet.targets[side]
        if side == WORLD:
            counts, unit = sheet.written_by_the_world(rho)
        elif not contexts.is_evidence[side] and targets.count(context) == len(targets):
            return [*moves, (belief, ratio(*rho))]  # whatever the agent writes, nothing changes
        else:
            counts, unit = answers.policy(part.stage, sheet, belief)
            counts, unit = [rho[0] * n for n in counts], rho[1] * unit
            targets = [to if n else NOWHERE for to, n in zip(targets, counts)]
        later = beliefs.following(table, side, belief, targets)
        moves += [(to, ratio(n, unit)) for to, n in zip(later, counts) if n]
    return moves


def walk(answers: Answers, arithmetic: Arithmetic, by_slot: bool) -> Flow | None:
    """The whole flow, or None as soon as the beliefs show to be too many."""
    contexts, slots = answers.contexts, answers.contexts.instance.slots
    if slots * max(contexts.bits, 4) > _SHORT_BITS:
        return None
    flow, live, spent = Flow(answers, arithmetic), {0: arithmetic.ratio(1, 1)}, 0
    visits: dict[Part, dict[int, Any]] = defaultdict(lambda: defaultdict(int))
    known: dict[Part, dict[int, list[tuple[int, Any]]]] = defaultdict(dict)
    width = max([table.columns for table in contexts.tables]) + len(answers.beliefs.prior) // 8
    for part, slot, ends_slot in contexts.coins.schedule(slots):
        met = visits[part._replace(slot=slot) if by_slot else part]
        for belief, mass in live.items():
            met[belief] += mass
        if ends_slot and slot == slots:
            flow.last = part
            break
        flow.slot, flow.stages, flow.met = slot, flow.stages + 1, flow.met + len(live)
        new = [*live.keys() - known[part].keys()]
        work = width * (len(live) + _NEW * len(new))
        spent, to_come = spent + work, 2 * (slots - slot) * width * len(live)
        if spent > _FEW_MOVES * (flow.stages + 10) or spent + to_come > _MOST_MOVES:
            answers.beliefs.check_crowd(new)
            return None
        flow.work.charge(50 + max(arithmetic.price, 1) * work)
        moves, earlier, live = known[part], live, defaultdict(int)
        for belief, mass in earlier.items():
            if belief not in moves:
                moves[belief] = moves_of(answers, part, belief, arithmetic.ratio)
            flow.moves += len(moves[belief])
            for target, chance in moves[belief]:
                live[target] += mass * chance
        flow.gone += live.pop(ENDS, 0)
        if not live:
            break
    # Each stage rounds a chance, a product and the sum into the visits, and each move a sum.
    flow.roundings = (3 * flow.stages + flow.moves) * ROUNDING
    answers.beliefs.charge(0)
    flow.visits = {part: _in_arrays(each, arithmetic) for part, each in visits.items()}
    flow.ids, flow.mass = _in_arrays(live, arithmetic)
    return flow.close()


def _in_arrays(chances: dict[int, Any], arithmetic: Arithmetic) -> Chances:
    return np.fromiter(chances, np.intp), np.fromiter(chances.values(), arithmetic.dtype)
