"""The instances that the benchmarks share."""

from fractions import Fraction
from string import ascii_lowercase

from uiai import Automaton, Dirichlet, Gate, Hypothesis, Instance, State, TokenRule, memoryless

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


def learner(slots):
    return uniform([memoryless(bit("1/4")), Dirichlet(bit("1/2"))], slots)
