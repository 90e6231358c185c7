"""Which requests any sound floating-point implementation can answer, and in good time.

KL jumps from finite to infinite with the last bit of a missing mass, and `large_deviations`
jumps at a tie. No tolerance covers a jump, so requests keep away from them.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from uiai.evaluator.evaluation import evaluate
from uiai.model.semimeasure import Automaton, Row
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule
from uiai_properties.conformance.cases import Case, with_numbers
from uiai_properties.conformance.faults.setups import changed
from uiai_properties.conformance.tolerance import FLOAT32, FLOAT64, drift

_PLAIN_MASS = Fraction(1, 1000)
_LEAST_MASS = Fraction(1, 10**11)  # doubles may take a missing mass up to 1e-12 for rounding
_ANSWER_BITS = 13_000  # Python will not print an integer of over 4,300 digits
_RUNS = 5000


def is_fair(case: Case, bits: int = FLOAT64.bits) -> bool:
    """For a subject whose significands have so many bits."""
    if bits <= FLOAT32.bits:
        numbers: list[Fraction] = []
        with_numbers(case.request, numbers.append)
        if any(0 < n < FLOAT32.atol for n in numbers) or drift(case) * 2.0**-bits > 0.05:
            return False
    if case.op == "divergence":
        return _fair_laws(case.arguments[0], case.arguments[1], bits)
    if case.op == "expectations":
        return _fair_instance(case.arguments[0], bits)
    if case.op == "weigh" and sum(case.arguments[0]) > 1:
        return False
    result = case.exact.get("result", [])
    values = [*result["tokens"].values(), result["halt"]] if case.op == "action" else result
    return case.op == "segment" or all(
        isinstance(value, fmpq) and value.height_bits() <= _ANSWER_BITS for value in values
    )


def _fair_laws(p: Sequence[Fraction], q: Sequence[Fraction], bits: int) -> bool:
    def settled(law: Sequence[Fraction]) -> bool:
        missing = 1 - sum(law)
        least = _LEAST_MASS if bits > FLOAT32.bits else _PLAIN_MASS
        return missing >= _PLAIN_MASS or (_binary(law, bits) and not 0 < missing < least)

    infinite = any(a and not b for a, b in zip(p, q, strict=True))
    return bool(p) and (infinite or 1 - sum(q) >= _PLAIN_MASS or (settled(p) and settled(q)))


def _binary(chances: Iterable[Fraction], bits: int) -> bool:
    """Whether they add up without rounding, in any order."""
    return all(2**bits % chance.denominator == 0 for chance in chances)


def _rows(generator: Any) -> list[Row]:
    return [state.emit for state in generator.states.values()]


def _fair_instance(instance: Instance, bits: int) -> bool:
    generators = [instance.mu, *(p.generator for p in instance.hypotheses)]
    if not all(isinstance(generator, Automaton) for generator in generators):
        return False
    gate, world = instance.gate, _rows(instance.mu)
    rows = [row for p in instance.hypotheses for row in _rows(p.generator)]
    stops = [gate.prompt.stop, gate.action.stop]
    if not _binary([*stops, *(chance for row in world for chance in row.values())], 4):
        return False
    if _runs(instance, world, rows) > _RUNS:
        return False
    halves = len(instance.hypotheses) == 1 and all(_binary(r.values(), 1) for r in rows + world)
    if halves and gate.prompt.max_length == gate.action.max_length == 1:  # nothing is rounded
        return True
    if any(sum(row.values()) < 1 for row in world):
        # The agent's chance of ⊥ is then divided by, and must not be lost in 1 − Σ.
        symbols = instance.slots * (gate.prompt.max_length + gate.action.max_length)
        in_class = instance.world_index is not None and instance.agent == "intervention"
        if not in_class or 4 * symbols > bits - 12:
            return False
    margin = Fraction(1, 2 ** (bits * 2 // 3))
    below, above = (
        evaluate(changed(instance, epsilon=instance.epsilon + shift)).large_deviations
        for shift in (-margin, margin)
    )
    return below == above


def _runs(instance: Instance, world: list[Row], rows: list[Row]) -> int:
    """A bound on the runs that a subject must list if it merges none."""

    def tokens(rule: TokenRule, rows: list[Row]) -> int:
        symbols = set[str]().union(*rows)
        going_on = len(symbols - {rule.end})
        lengths = range(rule.max_length - 1)
        early = sum(going_on**k for k in lengths) * (len(symbols) if rule.stop else bool(rule.end))
        return int(early + going_on ** (rule.max_length - 1) * len(symbols))

    gate = instance.gate
    slot = tokens(gate.prompt, world) * (tokens(gate.action, world) + tokens(gate.action, rows))
    return int(tokens(gate.action, rows) * slot**instance.slots)
