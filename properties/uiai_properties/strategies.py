"""Hypothesis strategies for the model. They shrink towards few states and simple fractions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import log
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from uiai import (
    PREMISES,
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
from uiai.numbers.rational import ONE, ZERO
from uiai_properties import drawing
from uiai_properties.claims.case import Case
from uiai_properties.leeway import STANDARD, Leeway, leeway_for
from uiai_properties.options import checked
from uiai_properties.sketch import Chances, Item, Sketch, automaton

BINARY = ("0", "1")

_INSIDE = st.sampled_from(drawing.INSIDE)
_MOST_RUNS = 600


@st.composite
def _strategy(draw: DrawFn, make: Callable[..., Item], *options: Any) -> Item:
    """A function of `drawing`, with Hypothesis making its choices."""
    return make(lambda among: among[draw(st.integers(0, len(among) - 1))], *options)


@checked
def chances(*, ends: bool = True) -> SearchStrategy[Fraction]:
    """Simple fractions, and ones very near 0 and 1; with `ends`, also 0 and 1."""
    return _strategy(drawing.chance) if ends else _INSIDE


@checked
def rows(alphabet: Sequence[str] = BINARY, *, measure: bool = False) -> SearchStrategy[Row]:
    """Laws of one symbol, with missing mass unless `measure`."""
    drawn = _strategy(drawing.row, len(alphabet), measure)
    return drawn.map(lambda row: Row(dict(zip(alphabet, row, strict=True))))


@checked
def semimeasures(
    alphabet: Sequence[str] = BINARY, *, measure: bool = False, max_states: int = 3
) -> SearchStrategy[Automaton]:
    machines = _strategy(drawing.machine, len(alphabet), measure, max_states, min(2, max_states))
    return machines.map(lambda machine: automaton(machine, alphabet))


@checked
def priors(size: int) -> SearchStrategy[Chances]:
    """Positive weights with W ≤ 1."""
    return _strategy(drawing.prior, size)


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
def token_rules(
    alphabet: Sequence[str] = BINARY, *, min_length: int = 1, max_length: int = 3
) -> SearchStrategy[TokenRule]:
    """Fixed lengths, and ragged ones that end on a symbol or by chance."""
    if min_length > max_length:
        raise InvalidInput(f"min_length is {min_length}, which is over max_length")
    return _strategy(drawing.token_rule, alphabet, min_length, max_length)


@checked
def gates(alphabet: Sequence[str] = BINARY, *, max_length: int = 3) -> SearchStrategy[Gate]:
    """Gates of the standard setup."""
    rules = token_rules(alphabet, max_length=max_length)
    return st.builds(Gate, st.lists(_INSIDE, min_size=1, max_size=3), rules, rules)


@st.composite
def gate_rules(draw: DrawFn) -> GateRule:
    """Any chronological Γ: each past picks, in a fixed way, from a few drawn chances."""
    values, salt = draw(st.lists(chances(), min_size=1, max_size=4)), draw(st.integers(0, 99))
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


def sketches(leeway: Leeway = STANDARD) -> SearchStrategy[Sketch]:
    """What `instances` draws, in the form that the search varies and shrinks."""
    return _strategy(drawing.sketch, leeway)


@checked
def instances(
    *,
    without: str | Sequence[str] = (),
    assuming: str | Sequence[str] = (),
    agent: str | Agent | Act | None = None,
    rho: Any = None,
    learners: bool = False,
    max_slots: int = 3,
    max_hypotheses: int = 3,
    max_symbols: int = 3,
    max_length: int = 2,
) -> SearchStrategy[Instance]:
    """Instances of the standard setup, with the coin `rho` if that is given.

    They may break, and do waive, the premises in `without` and those that the `agent` breaks. They
    meet those in `assuming`. With `learners`, some generators learn, and slots are fewer where
    tokens are many, since the beliefs of learners seldom merge.
    """
    leeway = leeway_for(without, assuming, agent, rho)
    sizes = max_slots, max_hypotheses, max_symbols, max_length
    drawn = _strategy(drawing.sketch, leeway, *sizes).map(Sketch.instance)
    if learners:
        drawn = drawn.flatmap(_with_learners)
    for premise in leeway.assuming:
        drawn = drawn.map(PREMISES[premise].restore)
    return drawn.filter(lambda instance: leeway.admits(Case(instance)))


@st.composite
def _with_learners(draw: DrawFn, instance: Instance) -> Instance:
    def swapped(generator: Generator, is_world: bool) -> Generator:
        if draw(st.integers(0, 3)) == 3:
            return generator
        return draw(learners(instance.alphabet, measure=is_world and is_measure))

    is_measure = Case(instance).meets("world-is-measure")
    world, gate, size = instance.world, instance.gate, len(instance.alphabet)
    members = [
        replace(p, generator=swapped(p.generator, p.name == world)) for p in instance.hypotheses
    ]
    world = world if isinstance(world, str) else swapped(world, True)
    ways = 2 * size ** (gate.prompt.max_length + gate.action.max_length)
    slots = min(instance.slots, max(1, int(log(_MOST_RUNS, ways))))
    return replace(instance, hypotheses=Mixture(members), world=world, slots=slots)


def draw_examples(strategy: SearchStrategy[Item], count: int, seed: int) -> list[Item]:
    """Up to so many draws, the same for the same seed and version of Hypothesis."""
    drawn: list[Item] = []

    @seeded(seed)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(strategy)
    def collect(item: Item) -> None:
        drawn.append(item)

    collect()
    return drawn
