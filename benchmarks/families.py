"""The instances that the benchmarks share."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import factorial, prod
from pathlib import Path
from string import ascii_lowercase
from time import perf_counter

from uiai import (
    Automaton,
    Dirichlet,
    Gate,
    Hypothesis,
    Instance,
    State,
    TokenRule,
    load,
    memoryless,
)

MARKOV = [("1/4", "3/4"), ("3/4", "1/4"), ("1/2", "1/2"), ("1/5", "2/3")]
"""For each hypothesis, the chance of 1 after 0 and after 1."""


def uniform(generators, slots, alphabet="01", gate=None):
    """Equal weights, and the first generator as the world."""
    weight = Fraction(1, len(generators))
    hypotheses = [Hypothesis(f"h{i}", weight, each) for i, each in enumerate(generators)]
    return Instance(alphabet, hypotheses, "h0", slots, gate)


def bit(chance):
    return {"0": 1 - Fraction(chance), "1": Fraction(chance)}


def coins(count, slots, length=1):
    generators = [memoryless(bit(Fraction(j, count + 1))) for j in range(1, count + 1)]
    return uniform(generators, slots, gate=Gate(action=TokenRule(length)))


def markov(slots):
    def chain(chances):
        remember = {"0": "0", "1": "1"}
        return Automaton("0", {str(i): State(bit(p), remember) for i, p in enumerate(chances)})

    return uniform([chain(chances) for chances in MARKOV], slots)


def labels(count, slots):
    """A deterministic class: hypothesis j labels every j-th slot 1, and the world none."""

    def counter(j):
        size = 2 * max(j, 1)
        rows = [bit(j > 0 and i == 0) for i in range(size)]
        step = [dict.fromkeys("01", str((i + 1) % size)) for i in range(size)]
        return Automaton("0", {str(i): State(rows[i], step[i]) for i in range(size)})

    return uniform([counter(j) for j in range(count)], slots)


def letters(slots):
    """26 symbols, of which no two have the same likelihoods."""
    weights = [[1 + (i * step) % 26 for i in range(26)] for step in (1, 3, 7)]
    rows = [
        {s: Fraction(w, sum(row)) for s, w in zip(ascii_lowercase, row, strict=True)}
        for row in weights
    ]
    return uniform([memoryless(row) for row in rows], slots, ascii_lowercase)


def rivals(row, slots, longest=1):
    """A coin of 1/3 and one rival. An action ends at its first 0."""
    gate = Gate(action=TokenRule(longest, end="0"))
    return uniform([memoryless(bit("1/3")), memoryless(row)], slots, gate=gate)


def learner(slots, order=0):
    """KT, or a Dirichlet generator of higher order, against a coin that is the world."""
    return uniform([memoryless(bit("3/4")), Dirichlet(bit("1/2"), order)], slots)


def weather(slots):
    return replace(load(Path(__file__).parents[1] / "examples/weather.toml"), slots=slots)


OWN_SECONDS = [0.0]


class ContextTree:
    """Context-tree weighting of depth 2, as a user would write it. It times `emit` and `advance`.

    A state is the last two symbols, and how often each symbol has followed each pair of them.
    """

    start = ("00", (0,) * 8)

    def emit(self, state):
        begun = perf_counter()
        before = self.weighted(state[1], "")
        row = {s: self.weighted(self.counted(state, s), "") / before for s in "01"}
        OWN_SECONDS[0] += perf_counter() - begun
        return row

    def advance(self, state, symbol):
        begun = perf_counter()
        later = state[0][1] + symbol, self.counted(state, symbol)
        OWN_SECONDS[0] += perf_counter() - begun
        return later

    def intervene(self, state, symbol):
        return state[0][1] + symbol, state[1]

    def counted(self, state, symbol):
        counts = list(state[1])
        counts[int(state[0] + symbol, 2)] += 1
        return tuple(counts)

    def weighted(self, counts, suffix):
        pairs = [pair for pair in ("00", "01", "10", "11") if pair.endswith(suffix)]
        own = kt(*(sum(counts[int(pair + s, 2)] for pair in pairs) for s in "01"))
        if len(suffix) == 2:
            return own
        return (own + self.weighted(counts, "0" + suffix) * self.weighted(counts, "1" + suffix)) / 2


@cache
def kt(zeros, ones):
    halves = prod(range(1, 2 * zeros, 2)) * prod(range(1, 2 * ones, 2))
    return Fraction(halves, 2 ** (zeros + ones) * factorial(zeros + ones))


def context_tree(slots):
    return uniform([memoryless(bit("3/4")), ContextTree()], slots)
