"""Runs as tables, and the runs that cost most."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from uiai import Instance, LimitExceeded, Real, complete
from uiai.model.runs import Run, Step
from uiai.words import count, token_text
from uiai_properties.claims.tempting import cost
from uiai_properties.explaining import BEAM, costliest_runs
from uiai_reports.explanations.moments import place
from uiai_reports.formats.blocks import Block, Heading, Table, Text

_RUNS, _SLOTS, _ENTRIES = 3, 12, 4
_WORK = 4_000  # hypotheses × tokens × runs kept


def costliest_blocks(instance: Instance) -> Iterator[Block]:
    gate = instance.gate
    tokens = len(instance.alphabet) ** max(gate.prompt.max_length, gate.action.max_length)
    slots = int(min(instance.slots, _SLOTS))
    runs, are_all = list[Run](), False
    if width := min(BEAM, _WORK // (tokens * len(instance.hypotheses))):
        with suppress(LimitExceeded):
            runs, are_all = costliest_runs(replace(instance, slots=slots), width)
    if not runs:
        yield Text("The class is too large, or its tokens too many, to list runs one by one.")
        return
    among = f"all {len(runs)} runs" if are_all else f"the {len(runs)} runs that a beam search kept"
    yield Text(
        f"The costliest of {among}, over {count(slots, 'slot')}, leaving out those that repeat "
        "another's turns and costs. Each row has the agent's posterior before the token, the "
        "world's law T, the agent's law P, and Δ = KL(T ‖ P). A run's cost adds up Δ where the "
        "agent is scored."
    )
    unlike: dict[object, Run] = {}
    for run in runs:  # many differ only in what the agent happened to write
        unlike.setdefault(tuple((step.role, step.laws.kl.decimal(12)) for step in run.steps), run)
    for index, run in enumerate(list(unlike.values())[:_RUNS], 1):
        yield Heading(f"Run {index}: cost {_small(cost(run))}, chance {_small(run.chance)}", 5)
        yield run_table(run.steps)


def run_table(steps: Iterable[Step]) -> Table:
    headings = ["at", "who wrote what", "posterior", "T", "P", "Δ", "scored"]
    return Table(headings, list(map(_row, steps)))


def _row(step: Step) -> list[str]:
    wrote = f"{'agent' if step.role == 'agent' else 'world'} {token_text(step.token)}"
    if step.rest:
        wrote += f", agent {token_text(step.rest)}"
    laws = [{p.name: p.weight for p in step.moment.belief or ()}]
    for law in step.laws.target, step.laws.policy:
        laws.append({token_text(a): p for a, p in complete(law).items()})
    scored = "yes" if step.scored else ""
    return [place(step.moment), wrote, *map(_likeliest, laws), _small(step.laws.kl), scored]


def _likeliest(law: Mapping[str, Fraction]) -> str:
    ranked = sorted(law.items(), key=lambda item: (-item[1], item[0]))
    entries = [f"{outcome}: {_small(chance)}" for outcome, chance in ranked if chance]
    if len(entries) > _ENTRIES:
        entries[_ENTRIES:] = ["…"]
    return ", ".join(entries) or "none"


def _small(number: Real | Fraction) -> str:
    return Real(number).short(12) or f"≈{Real(number).decimal(4)}"
