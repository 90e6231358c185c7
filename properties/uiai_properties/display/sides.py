"""The two sides of a failed comparison, with the numbers put in for the names."""

import re
from collections.abc import Iterator

from uiai import Instance, Real, evaluate
from uiai.display.blocks import Block, Text
from uiai.display.latex import equation, tex, typeset
from uiai_properties import CLAIMS, Judgement
from uiai_properties.claims.claim import Comparison
from uiai_properties.display.terms import quantities_in

_MOST_WEIGHTS = 8
_NAME = r"w\(μ\)|ε|[A-Za-z][A-Za-z_]*"


def sides_blocks(judged: Judgement, instance: Instance) -> Iterator[Block]:
    statement, failure = judged.claim.symbols.partition("#")[0], judged.comparisons[-1]
    yield from _constants(set(re.findall(_NAME, statement)), instance)
    parts = re.split("[<>=≤≥]+", statement)
    if len(parts) > 2:  # of a chain a <= b <= c, the link that fails
        parts = parts[len(judged.comparisons) - 1 :][:2] if judged.claim.id not in CLAIMS else []
    if len(parts) == 2 and failure.history is None and not failure.note:
        values = _values(statement, instance)
        yield from compared(failure, *(_steps(part.strip(), values) for part in parts))
    else:
        yield from compared(failure, [], [])


def compared(made: Comparison, to_left: list[str], to_right: list[str]) -> Iterator[Block]:
    """Each side, after the steps that lead to it."""
    left, right = Real.sum([made.left]), Real.sum([made.right])
    if made.note:
        yield Text(f"This is the comparison {made.note}.")
    yield equation(r"\text{left side}", *to_left, value=left)
    yield equation(r"\text{right side}", *to_right, value=right)
    order = "less than" if left < right else "greater than" if left > right else "equal to"
    look_alike = left != right and left.decimal(4) == right.decimal(4)
    gap = f", by about {abs(left - right).decimal(3)}" if look_alike else ""
    yield Text(f"The left side is {order} the right{gap}.")


def _values(statement: str, instance: Instance) -> dict[str, str]:
    """Each in brackets, so that it can stand in a product or a power."""
    totals, index = evaluate(instance), instance.world_index
    keys = {"r": "odds", "C": "evidence_budget"} | {key: key for key in quantities_in(statement)}
    values = {name: totals[key] for name, key in keys.items()}
    values |= dict.fromkeys(["ε", "epsilon"], Real(instance.epsilon))
    values |= dict.fromkeys(["W", "total_weight"], Real(instance.total_weight))
    if index is not None:
        values["w(μ)"] = Real(instance.hypotheses[index].weight)
    return {name: f"({tex(value, flat=True)})" for name, value in values.items()}


def _steps(side: str, values: dict[str, str]) -> list[str]:
    """The side as it is stated, and then with its numbers, if each of its names has one."""
    names = set(re.findall(_NAME, side)) - {"ln", "sqrt", "exp"}
    known = names <= values.keys() and side not in values
    return [typeset(side).tex, *[typeset(side, values).tex] * known]


def _constants(named: set[str], instance: Instance) -> Iterator[Block]:
    totals = evaluate(instance)
    if named & {"W", "total_weight"} or instance.total_weight > 1:
        weights = instance.hypotheses.weights
        parts = [*map(tex, weights[:_MOST_WEIGHTS]), *[r"\dots"] * (len(weights) > _MOST_WEIGHTS)]
        yield equation("W", " + ".join(parts), value=instance.total_weight)
    if named & {"C", "evidence_budget", "bound"}:
        index = instance.world_index
        weight = tex(0 if index is None else instance.hypotheses[index].weight, flat=True)
        steps = r"\ln \frac{1}{w(\mu)}", rf"\ln \frac{{1}}{{{weight}}}"
        yield equation("C", *steps, value=totals["evidence_budget"])
    if named & {"r", "odds", "bound"}:
        r = totals["odds"]
        rho = tex(r.to_fraction() / (1 + r.to_fraction()) if r.is_finite else 1, flat=True)
        yield equation("r", r"\max \frac{\rho}{1 - \rho}", rf"\frac{{{rho}}}{{1 - {rho}}}", value=r)
    if named & {"ε", "epsilon", "large_deviations"}:
        yield equation(r"\varepsilon", value=instance.epsilon)
