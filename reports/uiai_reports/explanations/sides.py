"""The two sides of a failed comparison, and the constants in them."""

import re
from collections.abc import Iterator

from uiai import Evaluation, Instance, Real
from uiai_properties import CLAIMS, Judgement
from uiai_reports.formats.blocks import Block, Text
from uiai_reports.formats.latex import equation, tex, typeset

_MOST_WEIGHTS = 8


def failing_sides(judged: Judgement) -> list[str]:
    """Of a chain a <= b <= c, the link that fails. None if the comparison is not the statement."""
    parts, failure = re.split(r"\s*[<>=≤≥]+\s*", judged.claim.symbols), judged.comparisons[-1]
    if len(parts) > 2:
        parts = [] if judged.claim.id in CLAIMS else parts[len(judged.comparisons) - 1 :][:2]
    return parts if len(parts) == 2 and failure.history is None and not failure.note else []


def sides_blocks(judged: Judgement) -> Iterator[Block]:
    failure = judged.comparisons[-1]
    left, right = Real(failure.left), Real(failure.right)
    stated = [typeset(side).tex for side in failing_sides(judged)]
    if failure.note:
        yield Text(f"This is the comparison {failure.note}.")
    yield equation(r"\text{left side}", *stated[:1], value=left)
    yield equation(r"\text{right side}", *stated[1:], value=right)
    order = "less than" if left < right else "greater than" if left > right else "equal to"
    look_alike = left != right and left.decimal(4) == right.decimal(4)
    gap = f", by about {abs(left - right).decimal(3)}" if look_alike else ""
    yield Text(f"The left side is {order} the right{gap}.")


def constants_blocks(statement: str, instance: Instance) -> Iterator[Block]:
    names, totals = set(re.findall(r"\w+", statement)), Evaluation(instance)
    if names & {"W", "total_weight"} or instance.total_weight > 1:
        weights = instance.hypotheses.weights
        parts = list(map(tex, weights[:_MOST_WEIGHTS]))
        if len(weights) > _MOST_WEIGHTS:
            parts.append(r"\dots")
        yield equation("W", " + ".join(parts), value=instance.total_weight)
    if names & {"C", "evidence_budget", "bound"}:
        index = instance.world_index
        weight = tex(0 if index is None else instance.hypotheses[index].weight, flat=True)
        steps = r"\ln \frac{1}{w(\mu)}", rf"\ln \frac{{1}}{{{weight}}}"
        yield equation("C", *steps, value=totals["evidence_budget"])
    if names & {"r", "odds", "bound"}:
        rho = tex(totals.largest_rho, flat=True)
        steps = r"\max \frac{\rho}{1 - \rho}", rf"\frac{{{rho}}}{{1 - {rho}}}"
        yield equation("r", *steps, value=totals["odds"])
    if names & {"ε", "epsilon", "large_deviations"}:
        yield equation(r"\varepsilon", value=instance.epsilon)
