"""The claims as tests: on the bundled instances, on generated ones, and in your own test suite."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from uiai import Instance, InvalidInput, dumps
from uiai.files.saving import write_folder
from uiai_properties.bundled import bundled
from uiai_properties.claims import Claim, Judgement, judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.judging import Statement
from uiai_properties.leeway import leeway_for
from uiai_properties.premises import PREMISES
from uiai_properties.search.trials import shrink
from uiai_properties.sketch import Sketch
from uiai_properties.strategies import draw_examples, instances, sketches

EXAMPLES = 300
SAVED = Path(".counterexamples")


@dataclass(frozen=True)
class Evidence:
    """How a claim fared on some instances. Those that break its premises are not counted."""

    verdict: str
    instances: int
    culprit: Instance | None = None
    """The instance on which it failed or was left undecided."""


def on_bundled(claim: Claim) -> Evidence:
    cases = [*map(Case, claim.setting.bundled().values())] if claim.setting else _bundled_cases()
    return _evidence(claim, cases)


def on_generated(claim: Claim, examples: int = EXAMPLES, seed: int = 0) -> Evidence:
    if claim.setting:
        drawn = draw_examples(claim.setting.strategy(), max(1, examples // 8), seed)
        return _evidence(claim, map(Case, drawn))
    cases = _generated_cases(examples, seed)
    evidence = _evidence(claim, cases)
    if evidence.verdict != "fails":
        return evidence
    sketch = next(sketch for case, sketch in cases.items() if case.instance is evidence.culprit)
    if not sketch or set(sketch.leeway.without) & set(claim.premises):  # which it would waive
        return evidence
    *_, smallest = sketch, *shrink(claim, sketch, seed, budget=10_000_000)
    return replace(evidence, culprit=smallest.instance())


def _evidence(claim: Claim, cases: Iterable[Case]) -> Evidence:
    held = 0
    for case in cases:
        verdict = judge(claim, case).verdict
        if verdict in ("fails", "undecided"):
            return Evidence(verdict, held + 1, case.instance)
        held += verdict == "holds"
    return Evidence("holds" if held else "undecided", held)


@cache
def _bundled_cases() -> list[Case]:
    return [Case(replace(instance, waive=())) for instance in bundled().values()]


@cache
def _generated_cases(examples: int, seed: int) -> dict[Case, Sketch | None]:
    """A third break one premise, which the claims that do not list it must survive.

    A tenth have learners, and no sketch to shrink.
    """
    leeways = [leeway_for(p.id) for p in PREMISES.values() if p.breaks]
    leeways += [leeway_for(assuming=p.id) for p in PREMISES.values() if p.keeps]
    # An instance with weights over 1 cannot be made without its waiver.
    broken = st.sampled_from([leeway for leeway in leeways if not leeway.heavy_weights])
    drawn = draw_examples(sketches(), examples - examples // 3 - examples // 10, seed)
    drawn += draw_examples(broken.flatmap(sketches), examples // 3 or 1, seed)
    made = [(replace(sketch.instance(), waive=()), sketch) for sketch in dict.fromkeys(drawn)]
    learning = draw_examples(
        instances(learners=True, max_slots=2, max_symbols=2), examples // 10 or 1, seed
    )
    cases: dict[Case, Sketch | None] = {Case(it, histories=12): sketch for it, sketch in made}
    return cases | {Case(instance, histories=12): None for instance in learning}


def assert_holds(statement: Statement, instance: Instance) -> None:
    """Fail unless the statement holds, with the instance saved and the command that replays it.

    Hypothesis runs its smallest failing example last, so that is the one left on disk.
    """
    __tracebackhide__ = True
    judged = judge(statement, instance)
    if not judged:
        raise AssertionError(f"{judged!r}\n{save_for_replay(judged, instance, statement)}")


def save_for_replay(judged: Judgement, instance: Instance, statement: Statement) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", judged.claim.id).strip("-")[:80] + ".toml"
    try:
        if isinstance(statement, str):
            instance = replace(instance, conjectures=(statement,))
        write_folder(SAVED, {name: dumps(instance)})
    except (InvalidInput, OSError) as error:
        return f"The instance was not saved: {error}"
    path = (SAVED / name).resolve()
    if isinstance(statement, str):
        return f"Replay it with: uiai check {shlex.quote(str(path))}"
    return f"Replay it with: {judged.claim.id}(uiai.load({str(path)!r}))"
