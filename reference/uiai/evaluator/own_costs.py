"""A user's cost. It is called at each belief while `expected` runs, and its answers are kept."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from uiai.cost_calls import cost_arguments, cost_value
from uiai.errors import FunctionFailed, LimitExceeded, Undecidable
from uiai.evaluator.arithmetic import EXACT, Numbers
from uiai.evaluator.arrays import Array, boxed, filled
from uiai.evaluator.asking import CALL_MOVES, REPEATS
from uiai.evaluator.costs import Scoring, nowhere
from uiai.evaluator.doubles import IN_DOUBLES
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import HALT, Sheet
from uiai.evaluator.sums import Sum
from uiai.evaluator.tokens import spelled
from uiai.inputs import at_history, check_repeat
from uiai.model.divergence import BOTTOM
from uiai.model.quantities import Cost
from uiai.numbers.real import Real

Value = Real | Fraction | int

_CELLS = 100_000  # chances that are listed at a time


def call_at_each(cost: Cost, sees_belief: bool, at: Laws) -> list[Value]:
    """The cost gets each token by itself, so those that were merged are listed anew."""
    if at.sheet.kind.is_spelled:
        return _call(cost, sees_belief, at)
    contexts, kind = at.answers.beliefs.contexts, replace(at.sheet.kind, for_a_cost=True)
    values: list[Value] = []
    step = 1
    while (start := len(values)) < len(at.ids):
        some = at.among(np.arange(start, min(start + step, len(at.ids))))
        sheet = contexts.new_sheet(kind, some.contexts, goes_on=False)[0]
        values += _call(cost, sees_belief, replace(some, sheet=sheet))
        step = 1 + _CELLS // (len(sheet.states) * len(sheet.spellings))
    return values


def _call(cost: Cost, sees_belief: bool, at: Laws) -> list[Value]:
    kind, alphabet = at.sheet.kind, at.answers.beliefs.contexts.instance.alphabet
    counts, units = at.exact_policy
    at.answers.beliefs.work.charge(CALL_MOVES * counts.size, 500 * len(at.ids))
    outcomes = {
        spelling: BOTTOM if spelling < 0 else spelled(spelling, alphabet)
        for spelling in at.sheet.spellings.ravel().tolist()
    }

    def laws(numerators: Array, denominators: Array) -> list[dict[object, Fraction]]:
        spellings = np.broadcast_to(at.sheet.spellings, numerators.shape).T.tolist()
        rows = zip(spellings, numerators.T.tolist(), denominators.tolist(), strict=True)
        return [
            {outcomes[s]: Fraction(n, unit) for s, n in zip(row, ns, strict=True) if n or s == HALT}
            for row, ns, unit in rows
        ]

    targets, policies = laws(at.sheet.target, at.sheet.denominators), laws(counts, units)
    beliefs = at.answers.mixtures(at.ids, kind.on_demand) if sees_belief else iter(())
    values: list[Value] = []
    with at_history(lambda: at.answers.history(at.part.stage, at.ids[len(values)])):
        for k, policy in enumerate(policies):
            arguments = cost_arguments(targets[k % len(targets)], policy, kind.rule, alphabet)
            belief = next(beliefs, None)
            try:
                value = cost_value(cost, arguments, sees_belief, belief)
            except FunctionFailed as error:
                if isinstance(error.__cause__, ArithmeticError):
                    hint = "A chance may be 0, as that of ⊥ often is. T = {}, P = {}"
                    error.add_note(hint.format(*arguments)[:500])
                raise
            if k < REPEATS:
                arguments = cost_arguments(targets[k % len(targets)], policy, kind.rule, alphabet)
                again = cost_value(cost, arguments, sees_belief, belief)
                with suppress(Undecidable, LimitExceeded):  # then they agree to many digits
                    if _form(value) != _form(again):
                        check_repeat("cost", cost, value, again)
            values.append(value)
    return values


def summed(each: Sum, values_at: Callable[[Laws], list[Value]]) -> Real:
    """A sum of the `UNKNOWN` cost, once that has been asked for its values."""
    horizon, ids = each.horizon, each.paying_beliefs()
    values = filled(len(ids), 0)
    with horizon.task(IN_DOUBLES, "costs"):
        for places, at in each.laws(ids, EXACT):
            values[places] = boxed(values_at(at))
    infinite = [k for k, v in enumerate(values) if isinstance(v, Real) and not v.is_finite]
    infinities, values[infinite] = list(values[infinite]), 0
    key = *each.key, tuple(map(_form, values))
    if key not in horizon.sums:  # equal answers give one sum, which cancels against itself
        each.scoring = replace(UNKNOWN, values=partial(_looked_up, ids, values))
        is_zero = not any(isinstance(value, Real) or value for value in values)
        horizon.sums[key] = Real(0) if is_zero else each.value()
    total: Real = Real.sum([horizon.sums[key], *infinities]) * each.scale
    return total


def _form(value: Value) -> Hashable:
    return value.form if isinstance(value, Real) else value.as_integer_ratio()


def _looked_up(ids: Array, values: Array, at: Laws) -> Numbers:
    found = values[ids.searchsorted(at.ids)].tolist()
    if any(isinstance(value, Real) for value in found):
        return at.arithmetic.of_reals([Real(value) for value in found])
    return at.arithmetic.rationals(found)


def _everywhere(sheet: Sheet) -> Array:
    return ~nowhere(sheet)


UNKNOWN = Scoring(NotImplemented, _everywhere, nowhere, per_kl=None, is_capped=False)
"""A cost of which nothing is known before it is called."""
