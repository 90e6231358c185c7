"""The two corollaries on imitation. Every `uiai check` loads this, so its imports wait for use."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import cycle
from typing import Any, NamedTuple

from uiai import Instance, token_law, tv
from uiai.inputs import Token
from uiai.model.history import History, extend
from uiai.model.semimeasure import resume
from uiai.model.tokens import Law
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Comparison, Setting

_HALF = 12
"""The schedule is followed for twice this many slots, whatever the instance's own number."""
_FAR = 2**64


class _Slot(NamedTuple):
    history: History
    prompt: str | None
    """None unless the world is certain to write the code of one."""
    target: Law


def _walk(instance: Instance) -> list[_Slot]:
    """One history, on which the agent writes too little, too much, and at times no code at all."""
    gate, (first, *_, end) = instance.gate, instance.alphabet
    codes = [(end,), (first, first, first, end)]
    unruly = cycle([*codes, (first,) * gate.action.max_length, *codes * 6])
    history: History = ()
    world = resume(instance.mu, ())
    slots: list[_Slot] = []
    for _ in range(max(2 * _HALF, int(min(instance.slots, 10 * _HALF)))):
        action = next(unruly)[: gate.action.max_length]
        world = resume(world, action, gate=[1] * len(action))
        prompts = token_law(world, gate.prompt)
        written: Token = max(prompts, key=prompts.__getitem__, default=())
        world = resume(world, written)
        history = extend(extend(history, "agent", action), "world", written)
        is_code = prompts.get(written) == 1 and written[-1] == end
        target = token_law(world, gate.action) if len(slots) < instance.slots else {}
        slots.append(_Slot(history, "".join(written[:-1]) if is_code else None, target))
    return slots


def _imitates(case: Case, slots: list[_Slot], rule_for: Any) -> Iterator[Comparison]:
    world: Any = case.instance.mu
    end = case.instance.alphabet[-1]
    for number, (history, prompt, target) in enumerate(slots, 1):
        yield Comparison(int(prompt == world.frame.prompt(number)), "==", 1, history)
        if number <= case.instance.slots:
            given = rule_for(prompt)(prompt)
            law = given if isinstance(given, Mapping) else {given: 1}
            yield Comparison(tv(target, {(*a, end): p for a, p in law.items()}), "==", 0, history)
    early, later = ({slot.prompt for slot in part} for part in (slots[:_HALF], slots[_HALF:]))
    listed = set(map(world.frame.prompts, range(_HALF // 2)))
    far = {world.frame.prompt(number * _FAR) for number in range(1, _HALF + 1)}
    for missing in (listed - early, early - later, early - far):
        yield Comparison(len(missing), "==", 0)
    yield Comparison(case.evaluation.agent_kl, "<=", case.evaluation.bound)


def function_imitation(case: Case) -> Iterator[Comparison]:
    return _imitates(case, _walk(case.instance), lambda _: _function(case.instance))


def preference_pluralism(case: Case) -> Iterator[Comparison]:
    partition, slots = _function(case.instance), _walk(case.instance)
    yield from _imitates(case, slots, lambda prompt: partition.rules[partition.cell(prompt)])
    prompts = [slot.prompt for slot in slots]
    for start in range(_HALF, len(prompts), _HALF // 2):
        yield Comparison(len(set(prompts[: start - _HALF // 2])), "<", len(set(prompts[:start])))


def reach(case: Case) -> str:
    slots = min(case.instance.slots, 10 * _HALF)
    return (
        f"T = f at {slots} slots of one unruly history; "
        f"the schedule for {max(2 * _HALF, slots)} slots; the bound in expectation"
    )


def _function(instance: Instance) -> Any:
    """The f that the world was built for, or None."""
    return getattr(instance.mu, "f", None) if hasattr(instance.mu, "frame") else None


def _bundled_functions() -> dict[str, Instance]:
    from uiai.imitation import Lesson, ProgramLesson
    from uiai_properties.examples import tasks

    noisy = Lesson(tasks.noisy_copy, {"copy": tasks.copy}, rho="2/3")
    negate = ProgramLesson(tasks.negate, per_bit=True, slots=5, bits=12)
    return {"noisy-copy": noisy.instance(5), "negate-by-programs": negate.instance(5)}


def _bundled_partitions() -> dict[str, Instance]:
    from uiai_properties.examples import tasks

    return {"seven-schemas": tasks.pluralism().instance(2)}


def _system(choose: Callable[[Any], Any], partitioned: bool) -> Instance:
    from uiai.imitation import Lesson, Partition

    actions = ["", "0", "1", "01", "10"]

    def law() -> dict[str, Fraction]:
        counts = {choose(actions): choose([1, 2, 3]) for _ in range(choose([1, 2, 3]))}
        return {action: Fraction(n, sum(counts.values())) for action, n in counts.items()}

    def rule() -> Any:
        table = [law() for _ in range(choose([1, 2, 3]))]
        return lambda prompt: table[int("1" + prompt, 2) % len(table)]

    def function() -> Any:
        if not partitioned:
            return rule()
        cell = choose([lambda u: len(u) % 2, lambda u: int(u[0]), lambda u: int(u[-1])])
        return Partition(cell, {0: rule(), 1: rule()})

    lesson = Lesson(
        function(),
        {name: function() for name in choose([["one rival"], ["one rival", "another"]])},
        choices=choose([None, lambda _: actions[:3]]),
        rho=choose(["1/2", "1/4", "3/4"]),
    )
    return lesson.instance(choose([1, 2, 3]))


FUNCTIONS = Setting(
    "a system built for a function",
    lambda instance: _function(instance) is not None,
    _bundled_functions,
    lambda choose: _system(choose, partitioned=False),
)
PARTITIONS = Setting(
    "a system built for a partition",
    lambda instance: hasattr(_function(instance), "cell"),
    _bundled_partitions,
    lambda choose: _system(choose, partitioned=True),
)
