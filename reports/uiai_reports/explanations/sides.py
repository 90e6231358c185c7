"""The two sides of a failed comparison, with the numbers put in for the names."""

import re
from collections.abc import Iterator
from contextlib import suppress

from uiai import Instance, InvalidInput, Real
from uiai_properties import CLAIMS, Judgement
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison
from uiai_properties.claims.inequality import named, plain
from uiai_reports.formats.blocks import Block, Text
from uiai_reports.formats.latex import equation, tex, typeset

_MOST_WEIGHTS = 8
_NAME = r"w\(μ\)|ε|ρ|(?<![\w.])[A-Za-z]\w*"


def sides_of(statement: str) -> list[str]:
    return re.split(r"\s*[<>=≤≥]+\s*", statement)


def sides_blocks(judged: Judgement, instance: Instance) -> Iterator[Block]:
    statement, failure, case = judged.claim.symbols, judged.comparisons[-1], Case(instance)
    yield from _constants(set(re.findall(_NAME, statement)), case)
    parts = sides_of(statement)
    if len(parts) > 2:  # of a chain a <= b <= c, the link that fails
        parts = parts[len(judged.comparisons) - 1 :][:2] if judged.claim.id not in CLAIMS else []
    if len(parts) == 2 and failure.history is None and not failure.note:
        yield from comparison_blocks(failure, *(_steps(part, case) for part in parts))
    else:
        yield from comparison_blocks(failure, [], [])


def comparison_blocks(made: Comparison, to_left: list[str], to_right: list[str]) -> Iterator[Block]:
    """Each side, after the steps that lead to it."""
    left, right = Real(made.left), Real(made.right)
    if made.note:
        yield Text(f"This is the comparison {made.note}.")
    yield equation(r"\text{left side}", *to_left, value=left)
    yield equation(r"\text{right side}", *to_right, value=right)
    order = "less than" if left < right else "greater than" if left > right else "equal to"
    look_alike = left != right and left.decimal(4) == right.decimal(4)
    gap = f", by about {abs(left - right).decimal(3)}" if look_alike else ""
    yield Text(f"The left side is {order} the right{gap}.")


def _steps(side: str, case: Case) -> list[str]:
    """The side as it is stated, and then with its numbers, if each of its names has one."""
    steps, names = [typeset(side).tex], set(re.findall(_NAME, side)) - {"ln", "log", "sqrt", "exp"}
    if side not in names:
        with suppress(InvalidInput):
            values = {name: f"({tex(named(plain(name))(case), flat=True)})" for name in names}
            steps.append(typeset(side, values).tex)
    return steps


def _constants(names: set[str], case: Case) -> Iterator[Block]:
    instance, totals = case.instance, case.evaluation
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
