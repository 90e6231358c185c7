"""One run of a lesson. The coin and the actions are drawn; all else about it is exact."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from heapq import nlargest
from random import Random
from typing import cast

from flint import fmpq

from uiai.errors import LimitExceeded, inside
from uiai.imitation.frame import Answers
from uiai.imitation.lesson import Lesson
from uiai.imitation.rules import Framed, Memory
from uiai.inputs import Side, as_whole, expected
from uiai.model.divergence import BOTTOM, kl, mismatch
from uiai.model.tokens import draw
from uiai.numbers.rational import from_flint, to_flint
from uiai.numbers.real import Real

LEADERS = 5
MAX_HALTED = 200


@dataclass(frozen=True)
class Slot:
    """The scores and the leaders are those from before the action is written."""

    number: int
    prompt: str
    is_new: bool
    """Whether no earlier slot had this prompt, shown or demanded."""
    by: Side
    action: str
    kl: Real
    mismatch: Fraction
    memoriser_mismatch: Fraction | None
    """For an agent whose class is the memoriser alone, and that has seen the same run."""
    world_weight: Fraction
    leaders: list[tuple[str, Fraction]]


@dataclass(frozen=True)
class SampledRun:
    slots: list[Slot]
    halted: int
    """How many earlier draws ended on ⊥, and were dropped."""

    @property
    def agent_kl(self) -> Real:
        """Σ Δ over the agent's slots. The bound is on its expectation, not on one run."""
        return Real.sum(slot.kl for slot in self.slots if slot.by == "agent")

    @property
    def late_and_new(self) -> list[Slot]:
        """The slots of the last quarter whose prompts had never come before."""
        return [slot for slot in self.slots[len(self.slots) * 3 // 4 :] if slot.is_new]


def sample_run(lesson: Lesson, slots: int, seed: int = 0) -> SampledRun:
    """The first run that reaches its last slot. A run ends early if anyone draws ⊥."""
    if not isinstance(lesson, Lesson):
        raise expected("a Lesson", lesson)
    lesson, slots = lesson.afresh(), lesson.as_slots(slots)
    with inside("seed"):
        rng = Random(as_whole(seed, least=-(2**1000)))
    for halted in range(MAX_HALTED):
        if (whole := _attempt(lesson, slots, rng)) is not None:
            return SampledRun(whole, halted)
    raise LimitExceeded(f"slots: {MAX_HALTED} runs in a row ended on ⊥ before slot {slots:,}")


def _attempt(lesson: Lesson, slots: int, rng: Random) -> list[Slot] | None:
    """Every hypothesis writes the same prompts, so only shown actions move the weights."""
    rules = {p.name: cast(Framed, p.generator) for p in lesson.hypotheses}
    weights = {p.name: to_flint(p.weight) for p in lesson.hypotheses}
    memoriser, memory = lesson.memoriser, cast(Memory, ())
    seen, done = set(), []
    for number in range(1, slots + 1):
        prompt = lesson.frame.prompt(number)
        laws = {name: rules[name].answers(prompt, memory) for name in weights}
        total = sum(weights.values(), fmpq(0))
        target, policy = laws[lesson.world], _mixed(weights, laws, total)
        by: Side = "agent" if draw({True: lesson.rho}, rng) is True else "world"
        action = draw(policy if by == "agent" else target, rng)
        if action is BOTTOM:
            return None
        leaders = nlargest(LEADERS, weights, key=weights.__getitem__)
        done.append(
            Slot(
                number,
                prompt,
                prompt not in seen,
                by,
                action,
                kl(target, policy),
                mismatch(target, policy),
                mismatch(target, memoriser.answers(prompt, memory)) if memoriser else None,
                from_flint(weights[lesson.world] / total),
                [(name, from_flint(weights[name] / total)) for name in leaders],
            )
        )
        seen.add(prompt)
        memory = memoriser.remember(memory, prompt, action) if memoriser else memory
        if by == "world":
            weights = {
                n: w * laws[n].exact[action] for n, w in weights.items() if action in laws[n]
            }
    return done


def _mixed(weights: dict[str, fmpq], laws: dict[str, Answers], total: fmpq) -> dict[str, Fraction]:
    """M(a | h). Thousands of programs share a few laws, so their weights are added first."""
    shares: dict[int, fmpq] = defaultdict(fmpq)
    for name, weight in weights.items():
        shares[id(laws[name])] += weight
    masses: dict[str, fmpq] = defaultdict(fmpq)
    for key, law in {id(law): law for law in laws.values()}.items():
        for action, chance in law.exact.items():
            masses[action] += shares[key] * chance
    return {action: from_flint(mass / total) for action, mass in sorted(masses.items())}
