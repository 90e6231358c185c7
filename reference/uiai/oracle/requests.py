"""Read the fields of a request, check them against each other, and make its answer's arguments."""

from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from flint import fmpq

from uiai.errors import InvalidInput, LimitExceeded, inside
from uiai.files.reading import read_mixture
from uiai.generators.automata import Automaton
from uiai.inputs import as_list, as_name, check_gate, check_known
from uiai.model.agents import Agent
from uiai.model.history import Turn
from uiai.model.quantities import QUANTITIES
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import brief, probability, rational, to_flint
from uiai.oracle import costs
from uiai.oracle.data import levels

Arguments = tuple[Any, ...]


def as_chances(value: object) -> tuple[Fraction, ...]:
    return as_list(value, probability)


def as_factors(value: object) -> tuple[fmpq, ...]:
    """Chances, of which there may be millions, so plain "p/q" goes straight to flint."""
    return as_list(value, lambda x: _factor(x) if type(x) is str else to_flint(probability(x)))


@lru_cache(maxsize=1024)
def _factor(text: str) -> fmpq:
    if len(text) < 100 and text.isascii():
        top, _, bottom = text.partition("/")
        if top.isdigit() and bottom.isdigit() and (p := int(top)) <= (q := int(bottom)) > 0:
            return fmpq(p, q)
    return to_flint(probability(text))


def as_quantities(value: object) -> tuple[str, ...]:
    return as_list(value, lambda key: QUANTITIES[as_name(key)].key)


def divergence(p: tuple[Fraction, ...], q: tuple[Fraction, ...]) -> Arguments:
    if len(p) != len(q):
        raise InvalidInput(f"p has {len(p)} chances, but q has {len(q)}")
    costs.check_sum([chance.denominator for chance in p + q])
    for name, law in (("p", p), ("q", q)):
        _check_total(name, "chances", law)
    return p, q


def _check_total(key: str, kind: str, numbers: Any) -> None:
    if sum(map(to_flint, numbers)) > 1:
        total = brief(sum(numbers, Fraction(0)))
        raise InvalidInput(f"{key}: the {kind} sum to {total}, which is over 1")


def weigh(prior: Arguments, likelihoods: Arguments, gate: tuple[int, ...]) -> Arguments:
    if not prior or len(prior) != len(likelihoods):
        raise InvalidInput(
            f"prior has {len(prior)} weights and likelihoods has "
            f"{len(likelihoods)} rows; each hypothesis needs one of both"
        )
    costs.check_steps(len(prior), len(gate))
    for chances in likelihoods:
        check_gate(gate, len(chances))
    return prior, likelihoods, gate


def posterior(alphabet: tuple[str, ...], tables: Any, history: tuple[Turn, ...]) -> Arguments:
    symbols = dict.fromkeys(alphabet)
    for index, turn in enumerate(history):
        with inside("history", index, "symbols"):
            check_known("symbol", turn.symbols, symbols)
    with inside("hypotheses"):
        _check_tables(tables)
        mixture = read_mixture(tables, alphabet)
    costs.check_sum([weight.denominator for weight in mixture.weights])
    _check_total("hypotheses", "weights", mixture.weights)
    positions = sum(len(turn.symbols) for turn in history)
    costs.check_steps(len(mixture), positions)
    learners = sum(not isinstance(p.generator, Automaton) for p in mixture)
    if learners * positions**2 > costs.LEARNING:
        raise LimitExceeded(
            "history: the limit for learning generators times the square of the "
            f"positions is {costs.LEARNING:,}"
        )
    return mixture, history


def _check_tables(tables: Any) -> None:
    """Before they are read, which adds up each row."""

    for table in (x for level in islice(levels(tables), 50) for x in level if isinstance(x, dict)):
        if table.get("program") is not None and "weight" in table:
            raise InvalidInput("this operation takes no programs")
        if isinstance(row := table.get("emit"), dict) and len(row) > 10:
            costs.check_sum([rational(chance).denominator for chance in row.values()])


def action(
    alphabet: tuple[str, ...], tables: Any, history: Any, rule: TokenRule, agent: Agent | None
) -> Arguments:
    with inside("action", "end"):
        check_known("symbol", [] if rule.end is None else [rule.end], alphabet)
    return *posterior(alphabet, tables, history), rule, agent
