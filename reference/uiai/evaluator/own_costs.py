"""A user's cost. It is called at each belief while `expected` runs, and its answers are kept."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import cycle
from typing import Any

from uiai.cost_calls import cost_arguments, cost_value
from uiai.errors import FunctionFailed, LimitExceeded, Undecidable
from uiai.evaluator.arithmetic import Numbers
from uiai.evaluator.asking import CALL_MOVES, REPEATS
from uiai.evaluator.costs import Scoring, everywhere, nowhere
from uiai.evaluator.laws import Laws
from uiai.evaluator.sheets import Law, Sheet
from uiai.evaluator.sums import Sum
from uiai.inputs import at_history, check_repeat
from uiai.model.divergence import BOTTOM
from uiai.model.quantities import Cost
from uiai.numbers.rational import ZERO
from uiai.numbers.real import Real

Value = Real | Fraction | int


def call_at_each(cost: Cost, sees_belief: bool, at: Laws) -> list[Value]:
    answers, kind, stage = at.answers, at.table.kind, at.part.stage
    alphabet = answers.contexts.instance.alphabet

    @lru_cache(maxsize=16)
    def spelled_out(context: int) -> tuple[Sheet, dict[object, Fraction]]:
        """The cost gets each token by itself, so those that were merged are listed anew."""
        sheet = at.table.sheets[context]
        if any(label.squares < label.scale**2 for label in sheet.labels):
            sheet = answers.contexts.new_sheet(kind, context, goes_on=False, merges=False)
        return sheet, _by_token(sheet, sheet.target())

    values: list[Value] = []
    with at_history(lambda: answers.history(answers, stage, at.ids.item(len(values)))):
        for context, belief in zip(cycle(at.contexts), at.ids.tolist()):
            sheet, target = spelled_out(context)
            answers.contexts.work.charge(CALL_MOVES * len(sheet.labels), 500)
            policy = _by_token(sheet, answers.policy(stage, sheet, belief))
            now = answers.mixture(belief, kind.on_demand) if sees_belief else None
            arguments = cost_arguments(target, policy, kind.rule, alphabet)
            try:
                value = cost_value(cost, arguments, sees_belief, now)
            except FunctionFailed as error:
                if isinstance(error.__cause__, ArithmeticError):
                    hint = "A chance may be 0, as that of ⊥ often is. T = {}, P = {}"
                    error.add_note(hint.format(*arguments)[:500])
                raise
            if len(values) < REPEATS:
                arguments = cost_arguments(target, policy, kind.rule, alphabet)
                again = cost_value(cost, arguments, sees_belief, now)
                with suppress(Undecidable, LimitExceeded):  # then they agree to many digits
                    if _form(value) != _form(again):
                        check_repeat("cost", cost, value, again)
            values.append(value)
    return values


def _by_token(sheet: Sheet, law: Law) -> dict[object, Fraction]:
    pairs = zip(sheet.labels, law[0])
    return {BOTTOM: ZERO, **{label.token: Fraction(n, law[1]) for label, n in pairs if n}}


def summed(each: Sum, values_at: Callable[[Laws], list[Value]]) -> Real:
    """A sum of the `UNKNOWN` cost, once that has been asked for its values."""
    horizon, values = each.horizon, dict[int, Value]()
    with horizon.work.task("costs"):
        for at in each.exact_laws():
            values.update(zip(at.ids.tolist(), values_at(at)))
    infinities = {k: v for k, v in values.items() if isinstance(v, Real) and not v.is_finite}
    values |= dict.fromkeys(infinities, 0)
    key = *each.key, tuple(map(_form, values.values()))
    if key not in horizon.sums:  # equal answers give one sum, which cancels against itself
        each.scoring = replace(UNKNOWN, values=partial(_looked_up, values))
        is_zero = not any(isinstance(value, Real) or value for value in values.values())
        horizon.sums[key] = Real(0) if is_zero else each.value()
    total: Real = Real.sum([horizon.sums[key], *infinities.values()]) * each.scale
    return total


def _form(value: Value) -> Hashable:
    return value.form if isinstance(value, Real) else value.as_integer_ratio()


def _looked_up(values: dict[int, Value], at: Laws) -> Numbers:
    found: list[Any] = [values[belief] for belief in at.ids.tolist()]
    if any(isinstance(value, Real) for value in found):
        return at.arithmetic.of_reals([Real(value) for value in found])
    return at.arithmetic.rationals(found)


UNKNOWN = Scoring(NotImplemented, everywhere, nowhere, per_kl=None, is_capped=False)
"""A cost of which nothing is known before it is called."""
