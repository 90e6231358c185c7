"""The claims as tests: on the bundled instances, on generated ones, and in your own test suite."""

import re
import shlex
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random

from hypothesis import currently_in_test_context, event

from uiai import PREMISES, Instance, InvalidInput, dumps
from uiai.files.saving import write_file
from uiai_properties import drawing
from uiai_properties.bundled import bundled
from uiai_properties.claims import Claim, Judgement, judge
from uiai_properties.claims.case import Case
from uiai_properties.claims.judging import Statement
from uiai_properties.leeway import STANDARD, leeway_for
from uiai_properties.search.goals import Refuting
from uiai_properties.search.trials import shrink
from uiai_properties.sketch import Sketch
from uiai_properties.strategies import draw_examples, instances

EXAMPLES = 300
SAVED = Path(".counterexamples")


@dataclass(frozen=True)
class SampleVerdict:
    """How a claim fared on some instances. Those that break its premises are not counted."""

    verdict: str
    instances: int
    """How many bear it out, which those that are idle do not."""
    culprit: Instance | None = None
    """The instance on which it failed or was left undecided."""
    idle: int = 0
    """On how many more it held only idly."""


def on_bundled(claim: Claim) -> SampleVerdict:
    cases = [*map(Case, claim.setting.bundled().values())] if claim.setting else _bundled_cases()
    return _over(claim, cases)


def on_generated(claim: Claim, examples: int = EXAMPLES, seed: int = 0) -> SampleVerdict:
    if claim.setting:
        choose = Random(seed).choice
        drawn = (claim.setting.draw(choose) for _ in range(max(1, examples // 8)))
        return _over(claim, map(Case, drawn))
    cases = _generated_cases(examples, seed)
    sampled = _over(claim, cases)
    if sampled.verdict != "fails":
        return sampled
    sketch = next(sketch for case, sketch in cases.items() if case.instance is sampled.culprit)
    if not sketch or set(sketch.leeway.without) & set(claim.premises):  # which it would waive
        return sampled
    *_, smallest = sketch, *shrink(Refuting(claim), sketch, seed, budget=10_000_000)
    return replace(sampled, culprit=smallest.instance())


def _over(claim: Claim, cases: Iterable[Case]) -> SampleVerdict:
    held = idle = 0
    for case in cases:
        judged = judge(claim, case)
        if judged.verdict in ("fails", "undecided"):
            return SampleVerdict(judged.verdict, held + 1, case.instance, idle)
        if judged.idle:
            idle += 1
        elif judged:
            held += 1
    return SampleVerdict("holds" if held else "undecided", held, idle=idle)


@cache
def _bundled_cases() -> list[Case]:
    return [Case(replace(instance, waive=())) for instance in bundled().values()]


@cache
def _generated_cases(examples: int, seed: int) -> dict[Case, Sketch | None]:
    """A third break one premise, which the claims that do not list it must survive.

    A tenth have learners, and no sketch to shrink.
    """
    choose = Random(seed).choice
    broken = [leeway_for(p.id) for p in PREMISES.values() if p.loosen or p.frees or p.agent]
    cases: dict[Case, Sketch | None] = {}
    for index in range(examples - examples // 10):
        sketch = drawing.sketch(choose, choose(broken) if index % 3 == 2 else STANDARD)
        instance = sketch.instance()
        if instance.total_weight <= 1:  # otherwise it cannot be made without its waiver
            cases[Case(replace(instance, waive=()), histories=12)] = sketch
    learning = draw_examples(
        instances(learners=True, max_slots=2, max_symbols=2), examples // 10 or 1, seed
    )
    return cases | {Case(instance, histories=12): None for instance in learning}


def assert_holds(statement: Statement, instance: Instance) -> None:
    """Fail unless the statement holds, with the instance saved and the command that replays it.

    Each instance has a file of its own, and Hypothesis reports the smallest that fails. A pass
    that is idle, or rests on the theorem, is a warning; under Hypothesis, a counted event.
    """
    __tracebackhide__ = True
    judged = judge(statement, instance)
    if not judged:
        raise AssertionError(f"{judged!r}\n{save_for_replay(judged, instance, statement)}")
    if judged.idle or judged.rests_on_theorem or judged.by_proof:
        if currently_in_test_context():
            event(repr(judged))
        else:
            warnings.warn(repr(judged), stacklevel=2)


def save_for_replay(judged: Judgement, instance: Instance, statement: Statement) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", judged.claim.id).strip("-")[:80]
    try:
        if isinstance(statement, str):
            instance = replace(instance, conjectures=(statement,))
        text = dumps(instance)
        path = SAVED.resolve() / f"{name}-{sha256(text.encode()).hexdigest()[:10]}.toml"
        write_file(path, text)
    except (InvalidInput, OSError) as error:
        return f"The instance was not saved: {error}"
    if isinstance(statement, str):
        return f"Replay it with: uiai check {shlex.quote(str(path))}"
    return f"Replay it with: {judged.claim.id}(uiai.load({str(path)!r}))"
