"""Why an instance behaves as it does: its costliest runs, and the first step of the proof to go."""

from dataclasses import replace

from uiai import PREMISES, Instance
from uiai.model.runs import Moment, Run, branches
from uiai.numbers.rational import ONE
from uiai_properties.claims import Judgement, judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.tempting import cost

PROOF = (
    "mixture-semimeasure",
    "interventional-dominance",
    "actions-are-not-evidence",
    "posterior-sampling",
    "counterfactual-is-third-party",
    "gibbs",
    "evidence-identity",
    "third-party-bound",
    "transfer-identity",
    "transfer-inequality",
    "universal-bound",
)
"""The steps to the main theorem, in order."""

BEAM = 64


def proof_steps(instance: Instance) -> list[Judgement]:
    """Each step, judged whatever premises the instance breaks."""
    case = Case(replace(instance, waive=tuple(PREMISES)))
    return [judge(step, case) for step in PROOF]


def costliest_runs(instance: Instance, width: int = BEAM) -> tuple[list[Run], bool]:
    """Runs by falling cost, and whether they are all: only `width` go on from each token."""
    runs, complete = [Run((), ONE)], True
    while not all(run.steps and run.steps[-1].is_last for run in runs):
        longer = [later for run in runs for later in _continuations(instance, run)]
        longer.sort(key=lambda run: (float(cost(run)), run.chance), reverse=True)
        runs, complete = longer[:width], complete and len(longer) <= width
    return runs, complete


def _continuations(instance: Instance, run: Run) -> list[Run]:
    if run.steps and run.steps[-1].is_last:
        return [run]
    moment = run.steps[-1].after if run.steps else Moment(instance)
    return [Run((*run.steps, step), run.chance * chance) for step, chance in branches(moment)]


def restored(instance: Instance, premises: tuple[str, ...]) -> Instance:
    """The nearest instance that keeps these premises."""
    instance = replace(instance, waive=tuple(PREMISES))
    for premise in premises:
        instance = PREMISES[premise].restore(instance)
    return instance
