"""A failure worked out by the plain definitions, so that a reader can check it with a pencil."""

import re
from collections import deque
from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import groupby, islice
from typing import NamedTuple

from uiai import BOTTOM, ByAction, Instance, Real, evaluate, kl, tv
from uiai.cost_calls import cost_arguments, cost_value
from uiai.errors import InternalError
from uiai.model.history import History, gate_sequence, stream
from uiai.model.quantities import QUANTITIES, Cost, Quantity, Shares
from uiai.model.runs import Moment, Step, branches
from uiai.model.schedule import SLOT
from uiai.numbers.rational import ONE
from uiai_properties.claims.judging import Judgement
from uiai_reports.explanations.moments import (
    bracketed,
    coin_blocks,
    law_text,
    laws_blocks,
    place,
    posterior_blocks,
)
from uiai_reports.explanations.sides import constants_blocks, sides_blocks
from uiai_reports.explanations.terms import quantities_in
from uiai_reports.explanations.traces import run_table
from uiai_reports.formats.blocks import Block, Cell, Formula, Heading, Table, Text
from uiai_reports.formats.latex import equation, tex, typeset

_MOST_HYPOTHESES, _MOST_TOKENS, _MOST_MOMENTS, _MOST_ROWS = 8, 32, 600, 24
# Statements that speak of a sum without its key.
_SPELLED = {
    "E Σ_agent Δ": "agent_kl",
    "E Σ_world Δ": "third_party_kl",
    "E Σ_world ρ/(1−ρ) Δ": "reweighted_kl",
    "large deviations": "large_deviations",
}


_Reached = tuple[Moment, Fraction]
"""A moment, and the chance of all histories that leave the same posterior, states and coin."""


class _Term(NamedTuple):
    """What some histories add to a quantity."""

    moment: Moment
    chance: Fraction
    weight: Fraction
    cost: Real

    @property
    def value(self) -> Real:
        return self.cost * (self.chance * self.weight)


def working(judged: Judgement, instance: Instance) -> Iterator[Block]:
    statement, failure, gate = judged.claim.symbols, judged.comparisons[-1], instance.gate
    tokens = len(instance.alphabet) ** max(gate.prompt.max_length, gate.action.max_length)
    if len(instance.hypotheses) > _MOST_HYPOTHESES or tokens > _MOST_TOKENS:
        yield Text("This instance has too many hypotheses or tokens to be worked out by hand.")
    elif failure.history is None:
        yield from _totals(statement, instance)
    else:
        yield from _at(statement, instance, failure.history)
    yield Heading("The two sides")
    yield from constants_blocks(statement, instance)
    yield from sides_blocks(judged)


def _totals(statement: str, instance: Instance) -> Iterator[Block]:
    """One moment in full, and then each sum that the statement names, term by term."""
    moments, are_all = _merged(instance)
    keys = quantities_in(statement) + [key for said, key in _SPELLED.items() if said in statement]
    named = (QUANTITIES[key] for key in dict.fromkeys(keys))
    sums = {q: list(_terms(q, moments)) for q in named if isinstance(q, Quantity)}
    if first := next((quantity for quantity, terms in sums.items() if terms), None):
        moment = _costliest(sums[first]).moment
        yield Heading(f"One history in full, at {_the(moment)}")
        yield from posterior_blocks(instance, moment.history)
        yield from laws_blocks(moment, first.over.by_agent, (quantity.cost for quantity in sums))
    if isinstance(instance.gate.rho, ByAction):
        slots = [moment for moment, _ in moments if moment.stage is SLOT]
        yield Heading("The coin that peeks")
        yield from coin_blocks(slots)
    for quantity, terms in sums.items():
        yield Heading(f"The sum {quantity.key}")
        if are_all:
            yield from _sum(quantity, terms, instance)
        else:
            yield Text("It adds up such costs over too many different histories to list them.")
            yield equation(typeset(quantity.key).tex, value=evaluate(instance)[quantity.key])


def _the(moment: Moment) -> str:
    return place(moment) if moment.slot else f"the {place(moment)}"


def _costliest(terms: list[_Term]) -> _Term:
    """In the last slot that costs anything, which is where a smallest counterexample fails."""
    return max(terms, key=lambda term: (term.value > 0, term.moment.slot, term.value))


def _merged(instance: Instance) -> tuple[list[_Reached], bool]:
    """The earliest moments that can be reached, and whether they are all."""
    found: list[_Reached] = []
    layer = [(Moment(instance), ONE)]
    while layer and len(found) + len(layer) <= _MOST_MOMENTS:
        found += layer
        later: dict[Hashable, _Reached] = {}
        for moment, reached in layer:
            for step, chance in branches(moment):
                if not step.is_last:
                    first, so_far = later.get(step.after.outlook, (step.after, 0))
                    later[step.after.outlook] = first, so_far + reached * chance
        layer = list(later.values())
    return found, not layer


def _terms(quantity: Quantity, moments: list[_Reached]) -> Iterator[_Term]:
    for moment, chance in moments:
        stage = moment.stage
        sides = moment.rho, 1 - moment.rho, 1 - moment.coin_given(BOTTOM)
        if weight := quantity.over.weight(
            Shares(stage.is_action, stage.scored(moment.instance.gate), *sides)
        ):
            laws = moment.demanded if quantity.over.by_agent else moment.shown
            given = cost_arguments(laws.target, laws.policy, moment.rule, moment.instance.alphabet)
            function = quantity.cost_on(moment.instance)
            cost = cost_value(function, given, quantity.sees_belief, moment.belief, quantity.key)
            yield _Term(moment, chance, weight, Real(cost))


def _sum(quantity: Quantity, terms: list[_Term], instance: Instance) -> Iterator[Block]:
    total = Real.sum(term.value for term in terms)
    if not total.ball(128).overlaps(evaluate(instance)[quantity.key].ball(128)):
        raise InternalError(f"the plain definitions and the evaluator differ on {quantity.key}")
    paying = [term for term in terms if term.cost]
    if not paying:
        yield Text("No history adds anything to it.")
    elif len(paying) <= _MOST_ROWS:
        yield Text(
            "A row pools the histories that leave the same posterior and the same states as the "
            "one shown. Rows that cost 0 are left out."
        )
        rows = [[str(n), *_cost_row(term, quantity)] for n, term in enumerate(paying, 1)]
        yield Table(["row", "at", "history", "T", "P", "cost"], rows)
        yield Text(
            "Each row adds chance · share · cost. Its chance is that of all its histories, with "
            "their tokens and coin tosses. Its share is the weight that this sum gives it, such "
            "as ρ in a sum over the agent's slots."
        )
        rows = [[str(n), *_sum_row(term)] for n, term in enumerate(paying, 1)]
        yield Table(["row", "chance", "share", "cost", "adds"], rows)
    else:
        yield Text(f"It has {len(paying)} terms like the one above. Slot by slot they add up to:")
        by_slot = groupby(paying, key=lambda term: term.moment.slot)
        totals = [(slot, Real.sum(term.value for term in group)) for slot, group in by_slot]
        yield Table(["slot", "adds"], [[str(n), t.decimal(6)] for n, t in totals[:_MOST_ROWS]])
        if len(totals) > _MOST_ROWS:
            rest = Real.sum(value for _, value in totals[_MOST_ROWS:])
            yield Text(f"The later slots add {rest.decimal(6)}.")
    yield equation(typeset(quantity.key).tex, value=total)


def _cost_row(term: _Term, quantity: Quantity) -> list[Cell]:
    moment = term.moment
    laws = moment.demanded if quantity.over.by_agent else moment.shown
    texts = map(law_text, (laws.target, laws.policy))
    return [place(moment), bracketed(moment.history), *texts, Formula(tex(term.cost))]


def _sum_row(term: _Term) -> list[Cell]:
    exact = Formula(tex(term.chance)), Formula(tex(term.weight))
    return [*exact, term.cost.decimal(6), term.value.decimal(6)]


def _at(statement: str, instance: Instance, history: History) -> Iterator[Block]:
    """The run that ends in this history, or the moments that have it."""
    named: dict[Cost, str] = {kl: "KL|Δ|ln", tv: r"TV|\|T"}
    costs = [cost for cost, pattern in named.items() if re.search(pattern, statement)]
    paths = list(islice(_paths(instance, history), 4))
    moments = [path[-1].after if path else Moment(instance) for path in paths if not _ends(path)]
    if not moments and paths:
        run = max(paths, key=lambda path: Real.sum(step.laws.kl for step in path if step.scored))
        yield Heading("The run")
        yield run_table(run)
        step = max(reversed(run), key=lambda step: (step.scored, step.laws.kl))
        yield Heading(f"Its costliest token in full, at {_the(step.moment)}")
        yield from posterior_blocks(instance, step.moment.history)
        yield from laws_blocks(step.moment, step.role == "agent", costs)
        return
    yield Heading("The history at which it fails")
    yield from posterior_blocks(instance, history)
    for moment in {moment.stage: moment for moment in moments}.values():
        for by_agent in [False] if moment.demanded == moment.shown else [False, True]:
            yield from laws_blocks(moment, by_agent, costs)


def _ends(path: tuple[Step, ...]) -> bool:
    return bool(path) and path[-1].is_last


def _paths(instance: Instance, history: History) -> Iterator[tuple[Step, ...]]:
    """Each way to this history, shortest first. Tokens run together, so there may be several."""
    goal = _written(history)
    queue: deque[tuple[Step, ...]] = deque([()])
    for _ in range(_MOST_MOMENTS):
        if not queue:
            return
        path = queue.popleft()
        moment = path[-1].after if path else Moment(instance)
        written = _written(moment.history)
        if written == goal:
            yield path
        if not _ends(path):
            for step, _ in branches(moment):
                longer = _written(step.after.history)
                if longer == goal[: len(longer)]:
                    queue.append((*path, step))


def _written(history: History) -> list[tuple[int, str]]:
    return list(zip(gate_sequence(history), stream(history), strict=True))
