"""Hypothesis strategies for the model. They shrink towards few states and simple fractions.

Every integer that they draw is below 100. Hypothesis mixes larger constants from whatever source
is imported into its draws, and one seed must give one result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import log
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, settings, target
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from uiai import (
    Automaton,
    Dirichlet,
    Gate,
    Generator,
    HiddenStates,
    Hypothesis,
    Instance,
    InvalidInput,
    Mixture,
    State,
    TokenRule,
    Turn,
    segment,
)
from uiai.inputs import Row
from uiai.model.agents import Act, Agent
from uiai.model.interaction import GateRule
from uiai.model.standard import ONE_SYMBOL
from uiai.numbers.rational import ONE, ZERO
from uiai_properties.claims.case import Case
from uiai_properties.leeway import STANDARD, Leeway, leeway_for
from uiai_properties.options import checked
from uiai_properties.sketch import (
    Cell,
    Chances,
    Item,
    Machine,
    Sketch,
    automaton,
    clock,
    put,
)

BINARY = ("0", "1")

_SIMPLE = list(dict.fromkeys(Fraction(p, q) for q in (2, 3, 4, 5, 10) for p in range(1, q)))
_TINY = [Fraction(1, 10**k) for k in (2, 3, 6, 12)]
_INSIDE = st.sampled_from([*_SIMPLE, *_TINY, *(1 - tiny for tiny in _TINY)])
_CHANCES = st.sampled_from([ONE, ZERO]) | _INSIDE
_MOST_RUNS = 600


@checked
def chances(*, ends: bool = True) -> SearchStrategy[Fraction]:
    """Simple fractions, and ones very near 0 and 1; with `ends`, also 0 and 1."""
    return _CHANCES if ends else _INSIDE


@st.composite
def _rows(draw: DrawFn, size: int, measure: bool) -> Chances:
    """Each symbol takes a share of what is left."""
    full = measure or not draw(st.booleans())
    row, left = [], ONE
    for last in [False] * (size - 1) + [True]:
        row.append(left if last and full else left * draw(_CHANCES))
        left -= row[-1]
    return tuple(row)


@checked
def rows(alphabet: Sequence[str] = BINARY, *, measure: bool = False) -> SearchStrategy[Row]:
    """Laws of one symbol, with missing mass unless `measure`."""
    drawn = _rows(len(alphabet), measure)
    return drawn.map(lambda row: Row(dict(zip(alphabet, row, strict=True))))


@st.composite
def _machines(draw: DrawFn, size: int, measure: bool, max_states: int, period: int) -> Machine:
    shape = draw(st.sampled_from(["memoryless", "clock", "clock", "any"]))
    if shape != "any":
        count = period if shape == "clock" else 1
        return clock([draw(_rows(size, measure)) for _ in range(count)])
    states = draw(st.integers(1, max_states))
    targets = st.tuples(*[st.integers(0, states - 1)] * size)
    return tuple(Cell(draw(_rows(size, measure)), draw(targets)) for _ in range(states))


@checked
def semimeasures(
    alphabet: Sequence[str] = BINARY, *, measure: bool = False, max_states: int = 3
) -> SearchStrategy[Automaton]:
    machines = _machines(len(alphabet), measure, max_states, period=min(2, max_states))
    return machines.map(lambda machine: automaton(machine, alphabet))


@checked
@st.composite
def priors(draw: DrawFn, size: int) -> Chances:
    """Positive weights with W ≤ 1."""
    weights, left = [], draw(_INSIDE) if draw(st.integers(0, 3)) == 3 else ONE
    for remaining in range(size, 1, -1):
        weights.append(left * draw(st.just(Fraction(1, remaining)) | _INSIDE))
        left -= weights[-1]
    return (*weights, left)


@checked
@st.composite
def mixtures(draw: DrawFn, alphabet: Sequence[str] = BINARY, *, max_size: int = 3) -> Mixture:
    weights = draw(priors(draw(st.integers(1, max_size))))
    return Mixture(
        Hypothesis(f"h{i}", w, draw(semimeasures(alphabet))) for i, w in enumerate(weights)
    )


@checked
@st.composite
def dirichlets(draw: DrawFn, alphabet: Sequence[str] = BINARY) -> Dirichlet:
    """Estimators of order 0 to 2, among them KT and Laplace's. Some never predict a symbol."""
    sizes = [Fraction(1, 2), ONE, Fraction(3), Fraction(1, 100)]
    first = draw(st.sampled_from(sizes))
    others = st.just(first) | st.sampled_from([*sizes, ZERO])
    counts = [first, *(draw(others) for _ in alphabet[1:])]
    return Dirichlet(dict(zip(alphabet, counts, strict=True)), draw(st.integers(0, 2)))


@checked
@st.composite
def hidden_states(
    draw: DrawFn, alphabet: Sequence[str] = BINARY, *, measure: bool = False, max_states: int = 3
) -> HiddenStates:
    names = [f"s{i}" for i in range(draw(st.integers(min(2, max_states), max_states)))]
    targets = rows(names, measure=True) | st.sampled_from(names)
    moves = st.dictionaries(st.sampled_from(alphabet), targets, max_size=len(alphabet) - 1)
    states = st.builds(State, rows(alphabet, measure=measure), moves, then=targets | st.none())
    return HiddenStates(draw(targets), {name: draw(states) for name in names})


@checked
def learners(
    alphabet: Sequence[str] = BINARY, *, measure: bool = False
) -> SearchStrategy[Generator]:
    """Dirichlet estimators, hidden states, and mixtures of any generators, nested two deep."""
    plain = dirichlets(alphabet) | hidden_states(alphabet, measure=measure)
    members = plain | semimeasures(alphabet, measure=measure)
    return plain | _nested(members | _nested(members))


@st.composite
def _nested(draw: DrawFn, members: SearchStrategy[Generator]) -> Mixture:
    return Mixture(Hypothesis(f"h{i}", w, draw(members)) for i, w in enumerate(draw(priors(2))))


@checked
@st.composite
def token_rules(
    draw: DrawFn, alphabet: Sequence[str] = BINARY, *, min_length: int = 1, max_length: int = 3
) -> TokenRule:
    """Fixed lengths, and ragged ones that end on a symbol or by chance."""
    if min_length > max_length:
        raise InvalidInput(f"min_length is {min_length}, which is over max_length")
    length = draw(st.integers(min_length, max_length))
    if length == 1 or not draw(st.booleans()):
        return TokenRule(length)
    return TokenRule(
        length, draw(st.sampled_from([None, *alphabet[1:]])), draw(st.just(ZERO) | _INSIDE)
    )


@checked
def gates(alphabet: Sequence[str] = BINARY, *, max_length: int = 3) -> SearchStrategy[Gate]:
    """Gates of the standard setup."""
    rules = token_rules(alphabet, max_length=max_length)
    return st.builds(Gate, st.lists(_INSIDE, min_size=1, max_size=3), rules, rules)


@st.composite
def gate_rules(draw: DrawFn) -> GateRule:
    """Any chronological Γ: each past picks, in a fixed way, from a few drawn chances."""
    values, salt = draw(st.lists(_CHANCES, min_size=1, max_size=4)), draw(st.integers(0, 99))
    return lambda bits, symbols: Random(repr((salt, bits, symbols))).choice(values)


@checked
@st.composite
def histories(
    draw: DrawFn, alphabet: Sequence[str] = BINARY, *, max_length: int = 8
) -> tuple[Turn, ...]:
    """Any symbols under any gate sequence, so also what no hypothesis would write."""
    position = st.tuples(st.sampled_from(alphabet), st.sampled_from([1, 0]))
    positions = draw(st.lists(position, max_size=max_length))
    return segment([symbol for symbol, _ in positions], [bit for _, bit in positions])


@st.composite
def _rivals(draw: DrawFn, world: Machine, period: int) -> Machine:
    """A new machine, or the world with one row changed, perhaps by very little."""
    size = len(world[0].emit)
    way = draw(st.sampled_from(["changed", "changed", "nudged", "new"]))
    if way == "new":
        return draw(_machines(size, False, 3, period))
    state, row = draw(st.integers(0, len(world) - 1)), draw(_rows(size, False))
    if way == "nudged":
        step = draw(st.sampled_from(_TINY))
        row = tuple(p + step * (q - p) for p, q in zip(world[state].emit, row, strict=True))
    return put(world, state, world[state]._replace(emit=row))


@st.composite
def sketches(
    draw: DrawFn,
    leeway: Leeway = STANDARD,
    *,
    max_slots: int = 3,
    max_hypotheses: int = 3,
    max_symbols: int = 3,
    max_length: int = 2,
) -> Sketch:
    """What `instances` draws, in the form that the search varies."""
    size = draw(st.sampled_from([2, 2, *range(2, max_symbols + 1)]))
    alphabet = [str(symbol) for symbol in range(size)]
    shortest = leeway.shortest_action
    rules = token_rules(alphabet, min_length=shortest, max_length=max(shortest, max_length))
    action = draw(rules)
    prompt = draw(rules) if draw(st.integers(0, 3)) == 3 else ONE_SYMBOL
    period = action.max_length + prompt.max_length
    measure = not leeway.leaking_world
    world = draw(_machines(size, measure, 3, period))
    if leeway.certain_target:
        action = replace(action, stop=ZERO)
        world = tuple(cell._replace(emit=_likeliest(cell.emit)) for cell in world)
    members = draw(st.sampled_from([*range(2, max_hypotheses + 1)] * 3 + [1]))
    count = members + leeway.world_outside
    machines = [world, *(draw(_rivals(world, period)) for _ in range(count - 1))]
    if draw(st.integers(0, 5)) == 5:
        # The bound is nearest when all agree on the prompts, and the rivals are surely wrong.
        certain = (ONE,) + (ZERO,) * (size - 1)
        rival = clock([certain[::-1], *[certain] * (period - 1)])
        machines = [clock([certain] * period), *[rival] * (count - 1)]
    if leeway.rows_on_demand:
        machines = [
            tuple(
                cell._replace(demanded=draw(st.none() | _rows(size, measure))) for cell in machine
            )
            for machine in machines
        ]
    heavy: SearchStrategy[Any] = st.tuples(*[st.just(ONE) | _INSIDE] * members)
    coins = st.just(ONE) | _INSIDE if leeway.sure_coin else _INSIDE
    coin = "special" if leeway.peeking_coin else draw(st.integers(0, 5))
    return Sketch(
        tuple(machines),
        draw(heavy if leeway.heavy_weights else priors(members)),
        draw(st.integers(1, max_slots)),
        tuple(draw(coins) for _ in range(2 if coin == 4 else 1)),
        draw(coins) if coin in (5, "special") else None,
        action,
        prompt,
        draw(st.sampled_from([Fraction(1, 4), Fraction(1, 4), Fraction(1, 2), Fraction(1, 10)])),
        leeway,
        draw(st.integers(1, action.max_length - 1)) if leeway.cut_tokens else 1,
    )


def _likeliest(row: Chances) -> Chances:
    return put((ZERO,) * len(row), row.index(max(row)), ONE)


@checked
def instances(
    *,
    without: str | Sequence[str] = (),
    assuming: str | Sequence[str] = (),
    agent: str | Agent | Act | None = None,
    learners: bool = False,
    max_slots: int = 3,
    max_hypotheses: int = 3,
    max_symbols: int = 3,
    max_length: int = 2,
) -> SearchStrategy[Instance]:
    """Instances of the standard setup.

    They may break, and do waive, the premises in `without` and those that the `agent` breaks. They
    meet those in `assuming`. With `learners`, some generators learn, and slots are fewer where
    tokens are many, since the beliefs of learners seldom merge.
    """
    leeway = leeway_for(without, assuming, agent)
    drawn = sketches(
        leeway,
        max_slots=max_slots,
        max_hypotheses=max_hypotheses,
        max_symbols=max_symbols,
        max_length=max_length,
    ).map(Sketch.instance)
    if learners:
        drawn = drawn.flatmap(partial(_with_learners, leeway))
    return drawn.filter(lambda instance: all(map(Case(instance).meets, leeway.assuming)))


@st.composite
def _with_learners(draw: DrawFn, leeway: Leeway, instance: Instance) -> Instance:
    def swapped(generator: Generator, is_world: bool) -> Generator:
        if (is_world and leeway.certain_target) or draw(st.integers(0, 3)) == 3:
            return generator
        return draw(learners(instance.alphabet, measure=is_world and not leeway.leaking_world))

    world, gate, size = instance.world, instance.gate, len(instance.alphabet)
    members = [
        replace(p, generator=swapped(p.generator, p.name == world)) for p in instance.hypotheses
    ]
    world = world if isinstance(world, str) else swapped(world, True)
    ways = 2 * size ** (gate.prompt.max_length + gate.action.max_length)
    slots = min(instance.slots, max(1, int(log(_MOST_RUNS, ways))))
    return replace(instance, hypotheses=Mixture(members), world=world, slots=slots)


def draw_examples(
    strategy: SearchStrategy[Item],
    count: int,
    seed: int,
    score: Callable[[Item], float] | None = None,
) -> list[Item]:
    """Up to so many draws, the same for the same seed. Hypothesis steers towards a high score."""
    drawn: list[Item] = []

    @seeded(seed)
    @settings(
        max_examples=count,
        phases=[Phase.generate, Phase.target],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(strategy)
    def collect(item: Item) -> None:
        drawn.append(item)
        if score:
            target(score(item))

    collect()
    return drawn
