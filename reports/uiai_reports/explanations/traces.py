"""The runs that cost most, as numbered traces."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from uiai import Instance, LimitExceeded, complete
from uiai.model.runs import Run, Step
from uiai.words import count, token_text
from uiai_properties.claims.tempting import cost
from uiai_properties.explaining import BEAM, costliest_runs
from uiai_reports import records, tables
from uiai_reports.formats.blocks import Block, Fold, Heading, Table, Text
from uiai_reports.records import Record

_RUNS = 3
_SLOTS = 12
_ENTRIES = 4
_WORK = 4_000  # hypotheses × tokens × runs kept


def traces_record(instance: Instance) -> Record:
    gate = instance.gate
    tokens = len(instance.alphabet) ** max(gate.prompt.max_length, gate.action.max_length)
    width = min(BEAM, _WORK // (tokens * len(instance.hypotheses)))
    slots = int(min(instance.slots, _SLOTS))
    runs, every = list[Run](), False
    if width:
        with suppress(LimitExceeded):
            runs, every = costliest_runs(replace(instance, slots=slots), width)
    unlike: dict[object, Run] = {}
    for run in runs:  # many differ only in what the agent happened to write
        unlike.setdefault(tuple((step.role, step.laws.kl.decimal(12)) for step in run.steps), run)
    return {
        "slots": slots,
        "compared": len(runs),
        "complete": every,
        "runs": [
            {
                "chance": records.number(run.chance),
                "cost": records.number(cost(run)),
                "steps": [_step(step) for step in run.steps],
            }
            for run in list(unlike.values())[:_RUNS]
        ],
    }


def _step(step: Step) -> Record:
    moment = step.moment
    return {
        "slot": moment.slot,
        "stage": moment.stage.name,
        "by": "agent" if step.role == "agent" else "world",
        "token": token_text(step.token),
        "rest": token_text(step.rest) if step.rest else "",
        "posterior": _law({p.name: p.weight for p in moment.belief or ()}),
        "target": _law({token_text(a): p for a, p in complete(step.laws.target).items()}),
        "policy": _law({token_text(a): p for a, p in complete(step.laws.policy).items()}),
        "delta": records.number(step.laws.kl),
        "scored": step.scored,
    }


def _law(chances: Mapping[str, Fraction]) -> Record:
    ranked = sorted(chances.items(), key=lambda item: (-item[1], item[0]))
    return {outcome: records.number(chance) for outcome, chance in ranked if chance}


def traces_fold(record: Record) -> Fold:
    return Fold("The runs that cost most", list(_blocks(record)))


def _blocks(record: Record) -> Iterator[Block]:
    if not record["runs"]:
        yield Text("The class is too large, or its tokens too many, to list runs one by one.")
        return
    among = "all {} runs" if record["complete"] else "the {} runs that a beam search kept"
    yield Text(
        f"The costliest of {among.format(record['compared'])}, over "
        f"{count(record['slots'], 'slot')}, leaving out those that repeat another's "
        "turns and costs. Each row has the agent's posterior before the "
        "token, the world's law T, the agent's law P, and Δ = KL(T ‖ P). A run's cost adds up Δ "
        "where the agent is scored."
    )
    for index, run in enumerate(record["runs"], 1):
        chance, total = tables.compact(run["chance"]), tables.compact(run["cost"])
        yield Heading(f"Run {index}: cost {total}, chance {chance}", 5)
        rows = [[str(i), *_row(step)] for i, step in enumerate(run["steps"], 1)]
        yield Table(["#", "at", "who wrote what", "posterior", "T", "P", "Δ", "scored"], rows)


def _row(step: Record) -> list[str]:
    at = "opening" if step["stage"] == "opening" else f"{step['stage']} {step['slot']}"
    wrote = f"{step['by']} {step['token']}" + (f", agent {step['rest']}" if step["rest"] else "")
    laws = [_law_text(step[key]) for key in ("posterior", "target", "policy")]
    return [at, wrote, *laws, _small(step["delta"]), "yes" if step["scored"] else ""]


def _law_text(law: Record) -> str:
    entries = [f"{outcome}: {_small(chance)}" for outcome, chance in law.items()]
    if len(entries) > _ENTRIES:
        entries[_ENTRIES:] = ["…"]
    return ", ".join(entries) or "none"


def _small(number: Record) -> str:
    exact: str = number["exact"] or ""
    return exact if 0 < len(exact) <= 12 else f"≈{tables.rounded(number, 4)}"
