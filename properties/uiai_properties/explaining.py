"""Why an instance behaves as it does: its costliest runs, and the first step of the proof to go."""

from dataclasses import replace
from fractions import Fraction

from uiai import Automaton, ByAction, Gate, Hypothesis, Instance, State, evaluate
from uiai.model.coins import BySlot
from uiai.model.runs import Moment, Run, branches
from uiai.model.semimeasure import ONE, Generator
from uiai.model.standard import PREMISES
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
    gate, hypotheses, world = instance.gate, list(instance.hypotheses), instance.world
    rho = gate.rho
    if "world-in-class" in premises and not isinstance(world, str):
        hypotheses, world = (
            [Hypothesis("world", instance.total_weight, world), *hypotheses],
            "world",
        )
    if isinstance(rho, ByAction) and "blind-coin" in premises:
        odds = evaluate(instance).odds
        rho = BySlot([odds.to_fraction() / (1 + odds.to_fraction()) if odds.is_finite else 1])
    if "bounded-odds" in premises:
        rho = BySlot([Fraction(1, 2)])
    scale = max(ONE, sum((p.weight for p in hypotheses), Fraction(0)))
    mended = (
        Hypothesis(p.name, p.weight / scale, _mended(p.generator, premises, p.name == world))
        for p in hypotheses
    )
    right_agent = {"intervention", "whole-token"} & set(premises)
    return Instance(
        instance.alphabet,
        mended,
        world,
        instance.slots,
        Gate(
            rho,
            gate.prompt,
            gate.action,
            None if "held-gate" in premises else gate.shown,
            gate.score_opening and "opening-unscored" not in premises,
        ),
        instance.epsilon,
        "intervention" if right_agent else instance.agent,
        tuple(PREMISES),
    )


def _mended(generator: Generator, premises: tuple[str, ...], is_world: bool) -> Generator:
    if not isinstance(generator, Automaton):
        return generator
    states = {}
    for name, state in generator.states.items():
        emit, total = dict(state.emit), sum(state.emit.values())
        if is_world and "world-is-measure" in premises:
            emit = {s: chance / total for s, chance in emit.items()} if total else {"0": ONE}
        sees_holder = state.demanded != state.emit and "primitive" not in premises
        states[name] = State(emit, state.next, state.demanded if sees_holder else None)
    return Automaton(generator.start, states)
